import datetime

import numpy as np
import pytest

import narrative
from narrative.reading import read_series
from tests.narrative_tests.metrics.made_up import office, series, without


def spans(incidents):
    return [(f"{one.start:%d %H}", f"{one.end:%d %H}", one.severity, one.over) for one in incidents]


def test_each_episode_is_one_incident_with_its_ends():
    values = office(28).ravel()
    values[5 * 24 + 20 : 8 * 24 + 3] += 200
    values[-5:] += 300
    incidents = narrative.incidents([series(values)])
    assert spans(incidents) == [
        ("09 20", "12 03", "alert", True),
        ("31 19", "31 23", "alert", False),
    ]
    assert incidents[0].text.endswith("The incident lasted 2 days and 7 hours, and is over.")
    assert incidents[0].facts[0]["value"] == values[5 * 24 + 20 : 8 * 24 + 3].mean()
    assert "n'était pas terminé" in narrative.incidents([series(values)], lang="fr")[1].text
    assert spans(narrative.incidents([series(values)], day="2024-03-10")) == spans(incidents[:1])


def test_a_lasting_shift_becomes_the_normal_against_which_a_spike_is_found():
    values = office(40).ravel()
    values[15 * 24 + 9 :] += 400
    values[20 * 24 + 3] += 150
    shift, spike = narrative.incidents([series(values)])
    assert (shift.start, shift.over) == (datetime.datetime(2024, 3, 19, 9), True)
    assert "new normal" in shift.text and spike.facts[0]["label"] == "spike"


def test_a_cycle_that_stops_is_one_shift():
    values = office().ravel()
    values[9 * 24 :] = np.random.default_rng(0).normal(100, 5, 12 * 24)
    (alert,) = (one for one in narrative.incidents([series(values)]) if one.severity == "alert")
    assert (alert.facts[0]["label"], alert.start.day) == ("shift down", 13)


def test_growth_that_stops_is_no_shift():
    values = office(40, seed=1).ravel() + 20 * np.minimum(np.arange(40 * 24) / 24, 28)
    labels = [fact["label"] for one in narrative.incidents([series(values)]) for fact in one.facts]
    assert "trend up" in labels and "shift down" not in labels


def test_a_high_stretch_does_not_run_through_a_low_one():
    values = office(40).ravel()
    values[20 * 24 : 22 * 24] += 200
    values[21 * 24 - 3 : 21 * 24 + 3] -= 290
    (incident,) = narrative.incidents([series(values)])
    assert [fact["label"] for fact in incident.facts] == ["high", "low", "high"]


def test_one_huge_spike_hides_no_other():
    values = office().ravel()
    values[[100, 300]] = 1e9, 2000
    assert [one.severity for one in narrative.incidents([series(values)])] == ["alert"] * 2


def test_a_step_is_found_in_a_level_that_wanders():
    values = 500 + np.random.default_rng(0).normal(size=30 * 288).cumsum()
    values[4000:] += 25
    (step,) = (one for one in narrative.incidents([series(values, 5)]) if one.severity == "alert")
    assert step.facts[0]["label"] == "shift up" and f"{step.start:%d %H}" == "17 21"


def test_rare_errors_are_routine_and_a_burst_of_them_is_not():
    values = np.random.default_rng(0).poisson(0.015, 60 * 24)
    values[700:704] = 9
    (burst,) = (one for one in narrative.incidents([series(values)]) if one.start < one.end)
    assert (burst.severity, burst.facts[0]["value"]) == ("alert", 9)


def test_metrics_that_break_together_are_told_together():
    cpu, latency, disk = (office(seed=seed).ravel() for seed in range(3))
    cpu[250:256] += 300
    latency[251:257] += 900
    disk[400] += 300
    metrics = [series(v, name=n) for v, n in ((cpu, "cpu"), (latency, "latency"), (disk, "disk"))]
    both, alone = narrative.incidents(metrics)
    assert (both.subjects, alone.subjects) == (("latency", "cpu"), ())
    assert both.sentences[0].text == "“latency” and “cpu” were unusual together."
    assert (
        "“latency” was unusual at the same time"
        in narrative.incidents(metrics, subject="cpu")[0].text
    )


def test_a_short_gap_is_a_note_and_a_long_one_or_a_stopped_feed_an_alert():
    whole = series(office().ravel())
    assert spans(narrative.incidents([without(whole, slice(50, 53))])) == [
        ("06 01", "06 05", "note", True)
    ]
    assert [one.severity for one in narrative.incidents([without(whole, slice(50, 99))])] == [
        "alert"
    ]
    assert not narrative.incidents([whole], now="2024-03-25T00:40")
    assert spans(narrative.incidents([whole], now="2024-03-25T04:00")) == [
        ("24 23", "25 04", "alert", False)
    ]
    (story,) = narrative.narrate([whole], day="last", now="2026-01-01T12:00")
    assert (story.severity, str(story.date)) == ("alert", "2026-01-01") and "stopped" in story.text


def test_a_feed_that_rests_at_weekends_has_not_stopped():
    weekdays = without(series(office(26).ravel()), np.arange(26 * 24) // 24 % 7 >= 5)
    assert not narrative.incidents([weekdays], now="2024-03-31T20:00")
    assert narrative.incidents([weekdays], now="2024-04-01T05:00")[0].severity == "alert"


def test_a_slide_is_one_incident(shared_data):
    orders = read_series(shared_data.parent / "cases" / "metrics" / "slow_slide.csv")
    (slide,) = narrative.incidents(orders)
    assert (slide.severity, slide.over, slide.facts[0]["kind"]) == ("note", False, "trend")
    assert f"{slide.start:%Y-%m}" in ("2024-03", "2024-04")


@pytest.mark.parametrize(
    ("name", "start", "end", "labels"),
    [
        ("productcatalogservice: PodServerLatencyP90(s)", "06:19", "06:23", ["high"]),  # and a tip
        ("recommendationservice: PodServerLatencyP95(s)", "07:06", "07:09", []),  # between bursts
        ("shippingservice: MemoryUsage(Mi)", "04:30", "05:50", []),  # It stands still.
    ],
)
def test_bursts_and_calm_in_a_shop(shared_data, name, start, end, labels):
    every = read_series(shared_data / "incidents" / "shop_metrics.csv.gz")
    incidents = narrative.incidents([one for one in every if one.name == name])
    facts = (fact for one in incidents for fact in one.to_dict()["facts"])
    assert [fact["label"] for fact in facts if start <= fact["start"][11:16] < end] == labels
