"""Overviews of cases: which are closed, which a log leaves out, and which are slow."""

import dataclasses
import itertools

import numpy as np
import pandas as pd
import pytest

import narrative
from narrative import EventLog
from tests.narrative_tests.logs import at
from tests.narrative_tests.noticing.test_case_rules import cases


def tickets(starts, days, **attributes):
    """Each is opened, and closed so many days later. An attribute is on its first row alone."""
    size, seconds = len(starts), 86400 * np.concatenate([starts, starts + days])
    log = EventLog.from_events(
        np.datetime64("2022-01-01", "s") + seconds.astype("m8[s]"),
        ["Open"] * size + ["Close"] * size,
        subjects=[f"t{number}" for number in range(size)] * 2,
        attributes={name: [*values, *[None] * size] for name, values in attributes.items()},
    )
    return dataclasses.replace(log, subjects_are_cases=True)


def told(log, kind, **options):
    (overview,) = narrative.overview(log, **options)
    return [claim for claim in overview.claims if claim.kind == kind]


@pytest.mark.parametrize("steps", ["Check Send", "Check Send Bill"])
def test_a_case_with_all_its_steps_in_another_order_is_not_stuck(steps):
    orders = [" ".join(("Receive", *order)) for order in itertools.permutations(steps.split())]
    log = cases((1, "Receive Check"), (20, orders[0]), *((15, order) for order in orders))
    (stuck,) = told(log, "stuck_cases", now=at(200, 0))
    assert (stuck.cases, stuck.worst) == (1, "c0")


def test_cases_that_all_stop_at_one_early_step_are_stuck():
    log = cases((8, "Receive Split Check"), (60, "Receive Check Send"))
    assert [one.cases for one in told(log, "stuck_cases", now=at(200, 0))] == [8]


def export(since, until, slower=1):
    """The tickets that closed in a window. Those opened from day 550 on take `slower` as long."""
    rng = np.random.default_rng(3)
    starts = rng.uniform(0, 730, 1000 * 730 // (until - since))
    days = rng.lognormal(2, 1.1, len(starts)) * np.where(starts < 550, 1, slower)
    kept = (since <= starts + days) & (starts + days < until)
    return starts[kept], days[kept]


@pytest.mark.parametrize("window", [(700, 730), (550, 730), (365, 730)])
def test_an_export_of_the_cases_closed_in_a_window_shows_no_trend(window):
    starts, days = export(*window)
    log = tickets(starts, days)
    assert told(log, "change") == []
    (late,) = told(log, "late_endings")
    day = (late.time - pd.Timestamp("2022-01-01").date()).days
    assert 0 <= day - window[0] < 7
    assert (late.started, late.ended) == (np.sum(starts < day), np.sum(starts + days < day))
    assert not dataclasses.replace(late, started=late.started + 1).holds()


def test_a_few_cases_that_ended_earlier_do_not_hide_the_window():
    starts, days = export(700, 730)
    log = tickets(np.append(starts, [20, 300]), np.append(days, [1, 2]))
    assert told(log, "change") == []
    assert "only 2 ended before that date" in narrative.overview(log)[0].text
    assert "seuls 2 se sont terminés" in narrative.overview(log, lang="fr")[0].text


def test_a_change_within_an_export_is_told_by_the_later_cases_alone():
    log = tickets(*export(365, 730, slower=0.3))
    (change,) = (one for one in told(log, "change") if one.measure == "duration")
    assert change.direction == "down"
    assert change.before_start >= told(log, "late_endings")[0].time


def test_early_cases_that_really_were_slow_are_a_change():
    rng = np.random.default_rng(0)
    starts = rng.uniform(0, 730, 1000)
    log = tickets(starts, rng.lognormal(2, 0.2, 1000) * np.where(starts < 200, 10, 1))
    assert told(log, "late_endings") == []
    assert "duration" in [one.measure for one in told(log, "change")]


def desk(seed, slow=None):
    """Tickets with eight attributes. Those that match the query `slow` take thrice as long."""
    rng, size = np.random.default_rng(seed), 600
    values = {"team": "ABCD", "channel": ["mail", "phone", "web"], "paid": ["yes", "no"]}
    values |= {f"tag{number}": "xyz" for number in range(5)}
    table = pd.DataFrame({name: rng.choice(list(own), size) for name, own in values.items()})
    days = rng.lognormal(1, 0.9, size) * (np.where(table.eval(slow), 3, 1) if slow else 1)
    return table, days, tickets(rng.uniform(0, 365, size), days, **table)


@pytest.mark.parametrize(
    ("slow", "words"),
    [
        ("team == 'B'", "whose “team” is “B” account for"),
        ("team != 'B'", "whose “team” is other than “B” account for"),
        ("paid == 'no'", "whose “paid” is “no” account for"),
        ("team == 'A' and channel == 'web'", "whose “team” is “A” and “channel” is “web” account"),
    ],
)
def test_a_slow_segment_is_named_with_its_figures(slow, words):
    table, days, log = desk(0, slow)
    (claim,) = told(log, "slow_segment")
    assert words in narrative.overview(log)[0].text
    assert "représentent" in narrative.overview(log, lang="fr")[0].text
    inside, beyond = table.eval(slow).to_numpy(), np.maximum(days - np.median(days), 0)
    medians = [86400 * np.median(days[side]) for side in (inside, ~inside)]
    assert [claim.cases, claim.median, claim.others, claim.excess] == pytest.approx(
        [inside.sum(), *medians, beyond[inside].sum() / beyond.sum()], rel=1e-4
    )
    for wrong in ({"excess": 0.1}, {"negated": not claim.negated}, {"others": claim.others / 2}):
        assert not dataclasses.replace(claim, **wrong).holds()


def test_no_segment_is_named_by_chance():
    assert [seed for seed in range(12) if told(desk(seed)[2], "slow_segment")] == []


def test_one_very_slow_case_does_not_make_its_segment_slow():
    table, days, _ = desk(0)
    days[0] = 3000
    assert told(tickets(np.arange(len(days)) / 2, days, **table), "slow_segment") == []
