"""A metric's claims can fail, and agree with a series' story about jumps."""

import dataclasses

import numpy as np
import pytest

import narrative
from narrative.claims.claim import Usual
from narrative.claims.metrics import OfMetric
from narrative.data.readings import Readings
from narrative.reading import read_series
from tests.narrative_tests.metrics.made_up import office, series

FALSE = {
    "figure": {"count": 1},
    "period_change": {"percent": 12345.0},
    "out_of_range": {"value": 1e6},
    "outlier": {"value": 1e6},
    "shift": {"before": -1.0},
    "still_shifted": {"before": -1.0},
    "stuck": {"value": -1.0},
    "gap": {"start": 0},
    "bounds": {"low": -1.0},
    "ending": {"start": 2**62, "end": 0},
}


@pytest.fixture(scope="module")
def claims():
    values = np.tile(office().ravel(), 2) + np.random.default_rng(0).normal(0, 0.3, 1008) + 50
    values[200] += 400
    values[300:310] += 200
    values[400:412] = np.nan
    values[500:540] = values[500]
    values[800:] += 300
    metric = [series(values)]
    told = (*narrative.narrate(metric), *narrative.incidents(metric))
    return [claim for one in told for claim in one.claims if isinstance(claim, OfMetric)]


@pytest.mark.parametrize("kind", FALSE)
def test_a_falsified_claim_does_not_hold(claims, kind):
    own = [claim for claim in claims if claim.kind == kind]
    assert own and all(claim.holds() for claim in own)
    assert not any(dataclasses.replace(claim, **FALSE[kind]).holds() for claim in own)


@pytest.mark.parametrize("kind", ["out_of_range", "outlier"])
def test_a_usual_range_is_checked_against_the_file(claims, kind):
    own = [claim for claim in claims if claim.kind == kind and claim.like]
    assert own
    for claim in own:
        narrower = Usual(low=claim.usual.low + 0.01, high=claim.usual.high - 0.01)
        assert not dataclasses.replace(claim, usual=narrower).holds()


def test_a_usual_range_is_that_of_the_same_hour_on_other_days():
    values = office(11)
    values[5, 12] += 300
    (story,) = narrative.narrate([series(values.ravel())], most_unusual=1)
    others = np.sort(np.delete(values[:, 12], 5))
    assert story.facts[0]["usual"] == {"low": others[1], "high": others[-2]}


@pytest.mark.parametrize("name", ["orders", "latency"])
def test_a_fault_in_a_detector_is_not_repeated_by_the_check(monkeypatch, name):
    (story,) = narrative.narrate([series(office().ravel(), name=name)], day="last")
    (figure,) = (claim for claim in story.claims if claim.kind == "figure")
    for method in ("figure", "mean"):
        monkeypatch.setattr(Readings, method, lambda *_: 1.0)
    assert figure.holds() and not dataclasses.replace(figure, value=1.0).holds()


def test_a_jump_that_stays_is_no_spike(shared_data):
    cpu = read_series(shared_data / "anomalies" / "ec2_cpu_utilization_ac20cd.csv.gz")
    (day,) = narrative.narrate(cpu, day="2014-04-04")
    assert [fact["label"] for fact in day.facts] == ["low"]
