import dataclasses

import numpy as np
import pytest

from narrative.claims import courses, cycles, standings
from narrative.claims import series as claims
from narrative.data.series import Series

VALUES = np.array([10, 11, 10, 40, 10, 11, np.nan, 20, 30, 31, 30, 5, 30, 31, 30.0])
DAYS = np.arange("2024-05-01", "2024-05-16", dtype="datetime64[D]").astype("datetime64[us]")
SALES = Series(name="sales", values=VALUES, times=DAYS, resolution="day")
WEEKS = np.arange(70).astype("datetime64[D]").astype("datetime64[us]")
VISITS = Series(name="visits", values=np.tile([5.0, 9, 6, 1, 4, 5, 6], 10), times=WEEKS)
SQUARES = Series(name="area", values=np.arange(12.0) ** 2)
COUNTS = Series(name="errors", values=np.array([0, 0, 5, 0, 0, 0, 7, 0, 0, 0, 6, 0, 0.0]))
WEEK = {"series": VISITS, "length": cycles.PERIODS["weekly"]}
SPIKES = [claims.Spike(series=COUNTS, time=n, value=COUNTS.values[n]) for n in (2, 6, 10)]
# Each kind, fields that are true, and changes of which each makes it false.
CASES = [
    (claims.Value, {"time": 1, "value": 11}, {"time": 6, "value": 12}),
    (
        claims.Rise,
        {"start": 4, "end": 8, "from_": 10, "to": 30, "change": 20, "percent": 200, "factor": 3},
        {"start": 3, "end": 6, "from_": 9, "to": 31, "change": 2, "percent": 300, "factor": 2},
    ),
    (claims.Fall, {"start": 3, "end": 7, "percent": 50, "factor": 2}, {"start": 2, "end": 2}),
    (claims.Level, {"start": 8, "end": 10, "value": 30}, {"value": 20}),
    (claims.Level, {"start": 0, "end": 2, "value": 10, "near": True}, {"end": 3}),
    (claims.Highest, {"time": 3, "value": 40}, {"time": 9, "value": 41, "start": 4}),
    (claims.Lowest, {"time": 0, "start": 0, "end": 7}, {"time": 6, "end": 11}),
    (claims.Spike, {"time": 3, "value": 40}, {"time": 4, "value": 30}),
    (claims.Dip, {"time": 11, "value": 5, "start": 10, "end": 12}, {"time": 12, "end": 14}),
    (claims.Total, {"start": 5, "end": 7, "value": 31}, {"end": 8, "value": 30}),
    (claims.Mean, {"start": 5, "end": 7, "value": 15.5}, {"start": 6, "value": 31 / 3}),
    (
        claims.Fall,
        {"start": 10, "end": 11, "manner": "sharply"},
        {"manner": "slightly", "start": 7},
    ),
    (
        claims.Rise,
        {"series": SQUARES, "start": 7, "end": 11, "manner": "steadily"},
        {"manner": "unevenly", "start": 0},
    ),
    (courses.Zeros, {"series": COUNTS, "count": 10, "of": 13}, {"count": 9, "of": 12}),
    (courses.Range, {"series": COUNTS, "start": 0, "end": 12, "waves": 3}, {"waves": 2, "end": 9}),
    (
        claims.Rise,
        {"series": SQUARES, "start": 1, "end": 11, "manner": "accelerating"},
        {"manner": "slowing"},
    ),
    (
        claims.Rise,
        {"series": SQUARES, "previous": 0, "start": 5, "end": 11, "manner": "faster"},
        {"manner": "slower"},
    ),
    (courses.Jump, {"time": 8, "from_": 20, "to": 30, "sides": (7, 8)}, {"time": 2, "to": 31}),
    (
        courses.Constant,
        {"series": COUNTS, "start": 0, "end": 12, "value": 0, "mostly": True},
        {"mostly": False, "value": 5, "end": 2},
    ),
    (
        courses.Range,
        {"start": 0, "end": 2, "low": 10, "high": 11},
        {"low": 9, "end": 3, "swings": True},
    ),
    (courses.Trendless, {"series": COUNTS, "start": 0, "end": 11}, {"series": SQUARES}),
    (
        courses.Several,
        {"series": COUNTS, "of": "spike", "count": 3, "time": 6, "value": 7, "each": SPIKES},
        {"of": "dip", "count": 4, "time": 2, "value": 6},
    ),
    (courses.Missing, {"start": 5, "end": 7}, {"start": 4, "end": 8}),
    (courses.Count, {"count": 14}, {"count": 15}),
    (cycles.Cycle, WEEK, {"length": 2 * 86_400, "period": "daily"}),
    (
        cycles.Turns,
        WEEK | {"part": "weekday", "peak": 8, "low": 3, "peak_value": 9},
        {"peak": 2, "low": 4, "peak_value": 6},
    ),
    (claims.Highest, {"time": 9, "since": 3}, {"time": 10, "since": 1}),
    (claims.Lowest, {"time": 11}, {"time": 0}),
    (
        standings.Standing,
        {"time": 14, "value": 30, "standing": "usual"},
        {"standing": "near_highest"},
    ),
    (
        standings.CycleEarlier,
        {"period": "weekly", "start": 7, "end": 14, "from_": 20, "to": 30},
        {"period": "daily", "end": 12, "from_": 30},
    ),
    (standings.BelowPeak, {"start": 3, "end": 14}, {"start": 9}),
    (
        standings.Unfinished,
        {"series": SALES.take(slice(12)), "start": 10, "end": 11, "period": "day"},
        {"series": SALES, "start": 9},
    ),
]


@pytest.mark.parametrize(("kind", "true", "false"), CASES)
def test_a_falsified_field_makes_a_claim_fail(kind, true, false):
    claim = kind(**{"series": SALES} | true)
    assert claim.holds()
    assert [n for n in false if dataclasses.replace(claim, **{n: false[n]}).holds()] == []


def test_a_step_is_no_spike_and_a_slope_is_no_level():
    assert not claims.Spike(series=SALES, time=9, value=31).holds()
    assert not claims.Level(series=SALES, start=4, end=9, value=20).holds()


def test_a_rounded_figure_holds_within_its_tolerance():
    assert claims.Value(series=SALES, time=9, value=30, tolerance=0.05).holds()


def test_json_gives_the_name_and_the_times_as_points_have_them():
    claim = claims.Rise(series=SALES, start=4, end=8, from_=10, to=30)
    times = {"start": "2024-05-05", "end": "2024-05-09"}
    assert claim.to_json() == {"kind": "rise", "series": "sales", "from": 10, "to": 30} | times
    assert claim.evidence() == [("2024-05-05", 10, 4), ("2024-05-09", 30, 8)]
