import dataclasses

import numpy as np
import pytest

from narrative.claims import series as claims
from narrative.data.series import Series

VALUES = np.array([10, 11, 10, 40, 10, 11, np.nan, 20, 30, 31, 30, 5, 30, 31, 30.0])
DAYS = np.arange("2024-05-01", "2024-05-16", dtype="datetime64[D]").astype("datetime64[us]")
SALES = Series(name="sales", values=VALUES, times=DAYS, resolution="day")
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
]


@pytest.mark.parametrize(("kind", "true", "false"), CASES)
def test_a_falsified_field_makes_a_claim_fail(kind, true, false):
    claim = kind(series=SALES, **true)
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
