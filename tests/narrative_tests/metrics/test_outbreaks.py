"""Spells, and incidents of many metrics."""

import dataclasses

import numpy as np
import pytest

import narrative
from narrative.mining.companions import Companions
from narrative.reading import read_series
from tests.narrative_tests.metrics.made_up import office, series, without
from tests.trials import shop


def level(count, seed=0):
    return np.random.default_rng(seed).normal(100, 2, count)


def fleet(rises, services="abcdefgh"):
    """Twelve hours of minutes. `rises` holds a name, a first minute, a length and a height."""
    names = [f"{service}: {kind}" for service in services for kind in ("cpu", "latency", "memory")]
    values = {name: level(720, seed) for seed, name in enumerate(names)}
    for name, first, length, height in rises:
        values[name][first : first + length] += height
    return [series(own, 1, name) for name, own in values.items()]


def alerts(metrics, **options):
    return [one for one in narrative.incidents(metrics, **options) if one.severity == "alert"]


def spans(incidents):
    return [(f"{one.start:%H:%M}", f"{one.end:%H:%M}") for one in incidents]


def test_two_spells_are_two_incidents_each_with_its_own_span():
    values = level(14 * 48)
    values[[448, 449, 458, 459]] += 100
    values[457] += 5  # This much is noise, and no part of the second.
    told = alerts([series(values, 30)])
    assert spans(told) == [("08:00", "09:00"), ("13:00", "14:00")]
    assert all("lasted 1 hour," in one.text for one in told)


def test_a_brief_lapse_ends_no_spell():
    values = level(14 * 48)
    values[[448, 449, 450, 452, 453, 454]] += 100
    assert spans(alerts([series(values, 30)])) == [("08:00", "11:30")]


def test_a_metric_that_keeps_coming_and_going_is_one_short_incident():
    values = level(14 * 288)
    for first in range(2000, 2200, 30):
        values[first : first + 4] += 100
    (told,) = alerts([series(values, 5)])
    assert len(told.facts) == 7 and len(told.text.split()) <= 120


def test_a_lesser_spell_is_not_lost_beside_a_great_one():
    metrics = fleet([("a: cpu", 320, 4, 600), ("a: cpu", 345, 4, 40)], services="a")
    assert spans(alerts(metrics)) == [("05:20", "05:24"), ("05:45", "05:49")]


def test_three_values_in_a_row_stand_out_among_everyday_spikes():
    rng, values = np.random.default_rng(1), level(720)
    spiked = np.arange(5, 720, 9)
    values[spiked] += 10 * rng.pareto(1.5, len(spiked))
    values[403:406] += 70
    assert ("06:43", "06:46") in spans(alerts([series(values, 1)]))


def test_faults_a_few_minutes_apart_are_each_led_by_their_service():
    rises = []
    for n, service in enumerate("bcd"):
        first = 300 + 9 * n
        rises += [(f"{service}: cpu", first, 4, 400), (f"{service}: latency", first + 1, 4, 200)]
        rises += [(f"{other}: memory", first + 1, 3, -40) for other in "efgh"]
    told = alerts(fleet(rises))
    assert [one.subject for one in told] == ["b: cpu", "c: cpu", "d: cpu"]
    assert spans(told) == [("05:00", "05:05"), ("05:09", "05:14"), ("05:18", "05:23")]
    first = told[0]
    assert first.title == "b: cpu and 5 other metrics: Monday 4 March 2024 at 5:00 AM"
    assert len(first.paragraphs) == 1 and len(first.subjects) == len(first.facts) == 6
    assert "“b: cpu” was the first to become unusual, at 5 AM." in first.text
    assert "The incident ran from 5 AM to 5:05 AM, and is over." in first.text
    for one in (*told, *alerts(fleet(rises), lang="fr")):
        assert len(one.text.split()) <= 120


def test_what_departed_well_before_leads_what_went_further():
    rises = [("a: cpu", 300, 9, 200), ("b: latency", 304, 5, 600)]
    (told,) = alerts(fleet(rises, services="ab"))
    assert told.subjects == ("a: cpu", "b: latency")


@pytest.mark.parametrize("rise", [("a: cpu", 300, 1, 30), ("a: cpu", 300, 30, 9)])
def test_among_many_metrics_a_lone_moment_or_slight_move_is_a_note(rise):
    assert alerts(fleet([rise], services="a"))
    (told,) = (
        one
        for one in narrative.incidents(fleet([rise], "abcdefghijklmnop"))
        if one.subject == "a: cpu"
    )
    assert told.severity == "note" and {fact["severity"] for fact in told.facts} == {"note"}


def test_among_many_metrics_a_stopped_feed_is_an_alert_and_is_named():
    metrics = fleet([])
    metrics[:2] = (without(one, slice(700, None)) for one in metrics[:2])
    (told,) = alerts(metrics, now="2024-03-04T12:00")
    assert not told.over and "For “a: cpu”, the feed has stopped" in told.text


def test_an_incident_is_not_over_while_one_of_its_metrics_is_out():
    (told,) = alerts(fleet([("a: cpu", 700, 4, 900), ("b: cpu", 701, 19, 60)]))
    assert not told.over and "was not over" in told.sentences[-1].text


FOLLOWED = [
    *(("b: cpu", first, 4, 300) for first in (100, 130, 160, 190)),
    *(("a: latency", first, 4, 60) for first in (100, 130, 160)),
    ("c: cpu", 400, 4, 300),
    ("b: cpu", 400, 4, 60),
    ("a: latency", 400, 4, 400),
]


def test_a_metric_that_usually_follows_does_not_lead():
    assert alerts(fleet(FOLLOWED))[-1].subject == "c: cpu"
    with shop.without_rules():
        told = alerts(fleet(FOLLOWED))
    assert told[-1].subject == "a: latency" and not any(
        "usually is too" in one.text for one in told
    )


def test_a_rule_is_told_with_its_record_in_the_other_incidents():
    first = alerts(fleet(FOLLOWED))[0]
    assert first.sentences[-1].text == (
        "When “b: cpu” is unusual, “a: latency” usually is too, as in 3 of 4 other incidents."
    )
    (rule,) = first.sentences[-1].claims
    for false in ({"together": 4}, {"incidents": 3}, {"other": "c: cpu"}):
        assert not dataclasses.replace(rule, **false).holds()
    assert "3 autres incidents sur 4" in alerts(fleet(FOLLOWED), lang="fr")[0].text


def test_days_that_are_not_told_still_give_the_record():
    cpu, latency = (office(28, seed).ravel() for seed in range(2))
    for first in (130, 300, 500):
        cpu[first : first + 4] += 500
        latency[first : first + 4] += 300
    metrics = [series(cpu, name="cpu"), series(latency, name="latency")]
    (told,) = alerts(metrics, day="2024-03-09")
    assert "2 of 2 other incidents" in told.text
    assert "usually is too" not in alerts(metrics, day="2024-03-09", earlier_only=True)[0].text


def test_what_chance_explains_is_no_rule():
    departed = np.array([[True, True]] * 3 + [[False, True]] * 6)
    assert Companions(departed, windows=100).usual.tolist() == [[False, True], [False, False]]
    assert not Companions(departed, windows=10).usual.any()


def test_only_the_first_metric_is_said_to_be_first():
    (told,) = alerts(fleet([("a: cpu", 300, 5, 200), ("b: cpu", 301, 4, 200)]))
    (claim,) = (one for one in told.claims if one.kind == "moved_first")
    later = max((one.claim for one in claim.found), key=lambda one: one.start)
    assert not dataclasses.replace(claim, readings=later.readings, start=later.start).holds()
    (tied,) = alerts(fleet([("a: cpu", 300, 5, 200), ("b: cpu", 300, 4, 200)]))
    assert "first" not in tied.text


def test_the_shop_meets_its_targets(shared_data):
    folder = shared_data / "incidents"
    told = narrative.incidents(read_series(folder / "shop_metrics.csv.gz"))
    found = shop.score(told, shop.faults_in(folder / "shop_faults.jsonl"))
    assert found["found"] >= 0.75 * found["faults"] > 0 and found["led"] >= 0.58 * found["faults"]
    assert found["quiet"] <= 5 and found["words"] <= 120
