"""A claim about a log fails if one of its fields is falsified, and calm has to be earned."""

import dataclasses
import datetime
import functools
import io

import numpy as np
import pytest

import narrative
from narrative.claims.claim import Usual
from tests.narrative_tests.logs import at, clockwork, household, is_ordinary, log_of, random_log

HOUR = datetime.timedelta(hours=1)
EVERYTHING = Usual(low=0, high=1e9)


@functools.cache
def claims():
    """By the name of their class."""
    home, ragged = household(56, sleep_drift=2, bad_day=30), random_log(0, most=500)
    gaps = log_of(e for e in clockwork(30) if e[0] not in (10, 12))
    steps = {f"T{i}": ["open", "fix", "close"] for i in range(90)}
    steps |= {"T5": ["open", "close"], "T6": ["open", "fix", "close", "fix"], "T7": ["open"]}
    events = [
        (i, h / 9, step) for i, own in enumerate(steps.values()) for h, step in enumerate(own)
    ]
    cases = log_of(events, subjects=[name for name, own in steps.items() for _ in own])
    results = [
        *narrative.narrate(home, domain="adl"),
        *narrative.narrate(home, domain="adl", period="week"),
        *narrative.narrate(ragged, domain="adl", threshold=0.3),
        *narrative.narrate(log_of([*clockwork(20), (9, 3, "alarm"), (12, 3, "backup")])),
        *narrative.incidents(log_of(e for e in clockwork(40) if e[0] < 38 or e[2] != "backup")),
        *narrative.narrate(gaps),
        *narrative.narrate(log_of(clockwork(3))),
        *narrative.incidents(gaps, now=at(32, 0)),
        *narrative.incidents(gaps),
        *narrative.narrate(cases, now=at(99, 0)),
    ]
    found = {}
    for claim in (claim for result in results for claim in result.claims):
        found.setdefault(type(claim).__name__, []).append(claim)
    return found


@pytest.mark.parametrize(
    ("kind", "field", "falsified"),
    [
        ("Event", "start", lambda start: start + HOUR),
        ("Event", "label", lambda _: "other"),
        ("Event", "repeats", lambda count: count + 1),
        ("OddLabel", "seen", lambda seen: (seen[0] + 1, seen[1])),
        ("OddTime", "nearby", lambda count: count + 1),
        ("OddTime", "usual", lambda _: Usual(low=0, high=86399.9)),
        ("OddBedtime", "late", lambda late: late + 600),
        ("OddOrder", "after", lambda _: "other"),
        ("OddOrder", "endings", lambda ends: (ends[0] - 1, ends[1])),
        ("Instead", "label", lambda _: "other"),
        ("Missing", "seen", lambda seen: (seen[0] - 1, seen[1])),
        ("Missing", "period", lambda one: dataclasses.replace(one, positions=range(50))),
        ("Count", "amount", lambda count: count + 1),
        ("Count", "usual", lambda _: EVERYTHING),
        ("Duration", "amount", lambda seconds: seconds + 60),
        ("Duration", "night", lambda night: night + 24 * HOUR),
        ("Drift", "before", lambda before: before + 60),
        ("Wait", "amount", lambda seconds: seconds + 60),
        ("Wait", "after", lambda _: "other"),
        ("Silence", "start", lambda start: start - 5 * HOUR),
        ("Silence", "usual", lambda _: EVERYTHING),
        ("Silences", "repeats", lambda count: count + 1),
        ("Run", "last", lambda last: last + 24 * HOUR),
        ("ShortHistory", "periods", lambda count: count + 1),
        ("Empty", "positions", lambda _: range(1)),
        ("NotOver", "later", lambda _: np.ones(1, bool)),
    ],
)
def test_a_falsified_claim_does_not_hold(kind, field, falsified):
    claim = next(one for one in claims()[kind] if getattr(one, field) is not None)
    assert claim.holds()
    assert not dataclasses.replace(claim, **{field: falsified(getattr(claim, field))}).holds()


def test_evidence_is_a_few_of_the_logs_own_events():
    log = log_of([*clockwork(20), *[(9, 13 + i / 100, "alarm") for i in range(50)]])
    (story,) = narrative.narrate(log, day="2024-03-13")
    (sentence,) = story.to_dict()["sentences"]
    times = [at(9, 13 + i / 100).isoformat() for i in (0, 1, 2, 3, 49)]
    assert sentence["evidence"] == [{"time": time, "label": "alarm"} for time in times]


def test_no_day_is_ordinary_if_an_unread_row_may_belong_to_it():
    rows = [f"{at(day, hour)},{label}" for day, hour, label in clockwork(40)]
    clean, damaged = (
        narrative.read_log(io.StringIO("\n".join(["time,event", *own])))
        for own in (rows, [*rows[:50], "later on,alarm", *rows[50:]])
    )
    assert all(map(is_ordinary, narrative.narrate(clean)))
    (story,) = (one for one in narrative.narrate(damaged) if not is_ordinary(one))
    assert story.date == at(12, 0).date() and "ordinary" not in story.text
    assert story.text.endswith("One row of the file could not be read, and was not judged.")
    shuffled = narrative.read_log(
        io.StringIO("\n".join(["time,event", *rows[1::2], "later on,alarm", *rows[::2]]))
    )
    assert not any(map(is_ordinary, narrative.narrate(shuffled)))


def test_events_after_now_are_reported():
    log = log_of(clockwork(10))
    (warning,) = narrative.narrate(log, now=at(9, 13)).warnings
    assert "2 events come after --now" in warning
    assert not narrative.narrate(log, now=at(9, 20)).warnings


def test_a_silence_across_a_change_of_clocks_lasts_the_time_that_passed():
    rows = "".join(f"{at(day, hour)},{label}\n" for day, hour, label in clockwork(27))
    log = narrative.read_log(io.StringIO("time,event\n" + rows), timezone="Europe/Paris")
    (incident,) = narrative.incidents(log, now="2024-03-31T20:00")
    assert "nothing has been recorded for 23 hours" in incident.text


def test_a_silence_within_the_usual_range_of_a_short_history_is_no_alert():
    log = random_log(14, subjects=2, most=500)
    told = narrative.overview(log, domain="adl", now=log.starts[-1].item() + 48 * HOUR)
    assert {one.subject: one.severity for one in told}["p1"] is None


@pytest.mark.parametrize("seed", [1, 2, 5])
def test_days_in_a_row_are_consecutive_dates_however_ragged_the_nights(seed):
    told = narrative.incidents(random_log(seed, most=500), domain="adl", threshold=0.3)
    runs = [claim for one in told for claim in one.claims if claim.kind == "run"]
    assert runs
    assert all(run.first < run.last and run.holds() for run in runs)
