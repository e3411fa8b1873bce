import itertools

import numpy as np
import pytest

from tests.trials import caption_quality
from truce_jax import Captioner
from truce_jax.captioning import choosing
from truce_jax.captioning.inputs import as_series
from truce_jax.data import shapes_curves

SIGNS = {"increase": 1, "decrease": -1, "ends_higher": 1, "ends_lower": -1}


@pytest.fixture(scope="module")
def curves():
    """Whole numbers, so that ties are common, with gaps in a third of the series."""
    rng = np.random.default_rng(11)
    found = [c for n in (3, 4, 7, 12, 25, 90, 700) for c in shapes_curves.curves(30, n, rng)]
    found = [np.round(curve * 40) for curve in found]
    for curve in found[::3]:
        start = rng.integers(len(curve))
        curve[start : start + len(curve) // 4] = np.nan
    return found


@pytest.fixture(scope="module")
def described(curves):
    return Captioner.load().caption(curves, top=31)


def test_evidence_is_in_the_data_in_order_and_shows_the_claim(curves, described):
    assert sum(len(description.captions) for description in described) > 2 * len(curves)
    for values, description in zip(curves, described, strict=True):
        for caption in description.captions:
            rows = [point.time for point in caption.evidence]
            shown = [point.value for point in caption.evidence]
            assert rows == sorted(set(rows)) and shown == values[rows].tolist()
            if caption.pattern in SIGNS:
                assert SIGNS[caption.pattern] * (shown[-1] - shown[0]) > 0
            if caption.pattern in ("peak", "highest"):
                assert shown[len(shown) // 2] == np.nanmax(values)
            if caption.pattern in ("dip", "lowest"):
                assert shown[len(shown) // 2] == np.nanmin(values)


@pytest.mark.parametrize(("scale", "offset"), [(1.8, 32), (1e-9, 0), (3e12, -7e14), (0.1, 1e4)])
def test_units_change_no_caption(curves, described, scale, offset):
    def told(description):
        return [(c.text, [point.row for point in c.evidence]) for c in description.captions]

    converted = Captioner.load().caption([scale * curve + offset for curve in curves], top=31)
    assert list(map(told, converted)) == list(map(told, described))


def test_the_negated_series_never_gets_the_same_direction(curves, described):
    negated = Captioner.load().caption([-curve for curve in curves], top=31)
    for upright, flipped in zip(described, negated, strict=True):
        for one, other in itertools.product(upright.captions, flipped.captions):
            if one.pattern in SIGNS and one.pattern == other.pattern:
                assert one.locate != other.locate
                assert "throughout" not in (one.locate, other.locate)


def test_no_caption_repeats_another(described):
    for description in described:
        told = [(caption.pattern, caption.locate) for caption in description.captions]
        for pattern, locate in told:
            assert told.count((pattern, locate)) == 1
            assert locate == "throughout" or (pattern, "throughout") not in told
            assert pattern != "peak" or ("highest", locate) not in told


def test_no_two_captions_contradict_each_other():
    rng = np.random.default_rng(5)
    shapes = [one for n in (6, 12, 40, 170) for one in shapes_curves.curves(150, n, rng)]
    for one in shapes[::2]:  # A spike and a dip near each other put both extremes in one third.
        row = rng.integers(len(one) - 2)
        one[[row, row + 2]] += np.ptp(one) * rng.uniform(0.5, 2, 2) * rng.permutation([1, -1])
    opposed = [
        *itertools.product(("peak", "highest"), ("dip", "lowest")),
        *itertools.product(["flat"], ("increase", "decrease", "volatile", "peak", "dip")),
        *itertools.combinations(("ends_higher", "ends_lower", "ends_same"), 2),
        ("increase", "decrease"),
    ]
    ends = {"highest": ("ends_higher", "ends_lower"), "lowest": ("ends_lower", "ends_higher")}
    found = choosing.shown(
        Captioner.load().repertoire, as_series(shapes, None, None)[0], None, 31, "en"
    )
    assert sum(len(claims) > 1 for claims in found.values()) > 300
    for claims in found.values():
        for one, other in itertools.permutations(claims, 2):
            if one.locate in (other.locate, "throughout") or other.locate == "throughout":
                assert (one.pattern, other.pattern) not in opposed
            if one.pattern in ends and one.locate != "middle":
                assert other.pattern != ends[one.pattern][one.locate == "end"]


def test_a_third_with_both_extremes_is_known_by_the_more_marked():
    values = np.tile([60.0, 52, 50, 50, 48, 44, 40, 37], 12)
    values[:3], values[15] = (101, 84, 80), 33
    told = [caption.text for caption in Captioner.load().caption(values, top=31).captions]
    assert "is highest at the beginning" in told and "is lowest at the beginning" not in told


def test_white_noise_has_no_trend():
    assert caption_quality.trends_in_noise(Captioner.load(), 300, seed=1) < 0.05


def test_captions_of_real_windows_are_true_varied_and_calibrated(shared_data):
    paths = [path for path in sorted((shared_data / "series").iterdir()) if path.suffix != ".tsv"]
    windows = list(caption_quality.cut_windows(paths, 1000, seed=1))
    scores = caption_quality.measure(Captioner.load(), windows)
    printed = scores["printed"]
    assert printed["first captions true"] >= 0.98 and printed["all captions true"] >= 0.95
    assert scores["before the check"]["first captions true"] >= 0.93
    assert printed["windows with a caption"] >= 0.9
    assert printed["distinct first claims"] >= 10
    assert printed["share of the commonest first claim"] <= 0.35
    assert printed["first captions true"] - printed["first captions true of other windows"] >= 0.4
    assert printed["calibration error"] <= 0.05
