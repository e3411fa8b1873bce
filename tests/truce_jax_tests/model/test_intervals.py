import jax
import numpy as np
import pytest

from tests.truce_jax_tests.model.stories import binned
from truce_jax.model import interval_features, intervals, tiling
from truce_jax.model.intervals import FALL, FLAT, RISE, STEP, VOLATILE
from truce_jax.series import bins


def walk(count):
    random = np.random.default_rng(count)
    values = random.normal(size=count).cumsum()
    values[count // 3] += 30 * (count > 20)
    return binned(values, random.uniform(0.5, 2, count).cumsum())


def weights_of_every_kind():
    weights = intervals.initial_weights(0, 4)
    naming = np.random.default_rng(0).normal(0, 0.3, weights["naming"].shape)
    return weights | {"naming": naming.astype("f4")}


def told(weights, series):
    """The scores that mean something, and the best story."""
    xp, scores = series.level.__array_namespace__(), intervals.score(weights, series)
    forwards = ~np.tri(series.level.shape[-1], dtype=bool)
    programs = xp.where(xp.broadcast_to(forwards, scores.programs.shape), scores.programs, -np.inf)
    return programs, scores.spikes, *tiling.best_story(programs, (series.points > 0).sum(-1) - 1, 8)


def assert_alike(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=2e-3, atol=0.05)


@pytest.mark.parametrize("count", [9, 32, 700])
def test_the_plain_objective_is_a_price_and_the_error_of_a_redrawing(count):
    series = walk(count)
    programs, *_ = told({}, series)
    nodes, errors = np.count_nonzero(series.points), np.full(programs.shape, np.nan)
    for start, end in zip(*np.triu_indices(nodes, 1), strict=True):
        points, time, level = (column[start : end + 1].astype(float) for column in series[:3])
        line = np.interp(time, time[[0, -1]], level[[0, -1]])
        way, mean = RISE if level[-1] > level[0] else FALL, np.average(level, weights=points)
        for pattern, drawn in ((way, line), (FLAT, mean), (VOLATILE, mean)):
            gaps = np.abs(level - drawn)
            errors[pattern, start, end] = gaps @ points / count
            errors[pattern, start, end] += interval_features._WIDEST * gaps.max()
        errors[STEP, start, end] = 0 if end - start <= 2 else np.nan

    allowed = np.isfinite(programs)
    prices = (-programs / intervals.SCALE - errors)[allowed]
    assert prices.min() > 0 and np.ptp(prices) < 1e-4  # A NaN is a program that would be false.
    assert allowed.any((1, 2)).all()
    assert allowed[FLAT][np.triu_indices(nodes, 2)].all()  # So there is always a story.


@pytest.mark.parametrize("weights", [{}, weights_of_every_kind()], ids=["plain", "learned"])
def test_numpy_and_jax_agree_on_one_series_and_on_many(weights):
    each = [bins.widened(walk(count), bins.BINS) for count in (3, 11, 30, 48, 500)]
    many = bins.Bins(*np.stack(each, axis=1))
    expected = [np.stack(part) for part in zip(*(told(weights, one) for one in each), strict=True)]
    assert all(type(part) is np.ndarray for part in told(weights, many))
    assert np.isfinite(expected[1]).any()
    assert_alike(told(weights, many), expected)
    assert_alike(jax.jit(jax.vmap(told, (None, 0)))(weights, many), expected)


@pytest.mark.parametrize("count", [2, 5, 16, 25, 32])
def test_padding_changes_nothing(count):
    series, weights = walk(count), weights_of_every_kind()
    programs, spikes, *story = told(weights, bins.widened(series, bins.BINS))
    width = len(series.level)
    assert width < bins.BINS and np.isinf(programs[..., count:]).all()
    assert_alike((programs[:, :width, :width], spikes[:width], *story), told(weights, series))


def test_each_matrix_has_the_gradient_that_finite_differences_give():
    series, weights = walk(16), weights_of_every_kind()

    def log_z(weights, series):
        return tiling.log_partition(intervals.score(weights, series).programs, 15)

    for name, gradient in jax.jit(jax.grad(log_z))(weights, series).items():
        size = float(np.linalg.norm(gradient))
        nudge = 1e-5 * np.asarray(gradient, float) / size  # in 64 bits, so as to cross no kink
        up, down = (log_z(weights | {name: weights[name] + s * nudge}, series) for s in (1, -1))
        assert (up - down) / 2e-5 == pytest.approx(size, rel=0.03), name


@pytest.mark.parametrize("count", [9, 32, 700])
def test_float32_keeps_the_digits_on_which_devices_must_agree(count):
    series = walk(count)
    exact = jax.tree.map(lambda array: array.astype(np.float64), series)
    ours, expected = (
        np.sqrt(interval_features.lines_of(one).about_line) for one in (series, exact)
    )
    np.testing.assert_allclose(ours, expected, atol=3e-5)
