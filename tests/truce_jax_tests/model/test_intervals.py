import jax
import numpy as np
import pytest

from truce_jax.model import intervals, tiling
from truce_jax.series import bins

score = jax.jit(intervals.score)


def binned(heights):
    places = np.linspace(-0.5, 0.5, len(heights))
    found = bins.to_bins(heights[None], places, bins.edges_of(places))
    return bins.Bins(*(column[0] for column in found))


def test_without_its_networks_a_score_is_the_least_squares_error_of_that_interval():
    heights = np.random.default_rng(0).uniform(-0.5, 0.5, bins.BINS)
    silent = {name: np.zeros(shape, "f4") for name, shape in intervals.shapes(4).items()}
    scores = np.asarray(score(silent, binned(heights)))
    errors = np.zeros(scores.shape)
    for start, end in zip(*np.triu_indices(bins.BINS + 1, 2), strict=True):
        rows = np.arange(start, end)
        for degree, patterns in ((1, slice(0, 2)), (0, slice(2, 4))):
            line = np.polyval(np.polyfit(rows, heights[rows], degree), rows)
            errors[patterns, start, end] = ((heights[rows] - line) ** 2).sum()
    possible = scores > tiling.IMPOSSIBLE
    assert (possible == np.triu(np.ones(scores.shape, bool), 2)).all()
    found = scores / scores[0, 0, -1] * errors[0, 0, -1]
    np.testing.assert_allclose(found[possible], errors[possible], atol=2e-3)


def test_a_short_series_has_no_programs_beyond_its_end():
    scores = np.asarray(score(intervals.initial_weights(0, 4), binned(np.linspace(-0.5, 0.5, 9))))
    assert np.argwhere(scores > tiling.IMPOSSIBLE)[:, 2].max() == 9
    assert np.isfinite(scores).all()


def test_each_matrix_has_the_gradient_that_finite_differences_give():
    random = np.random.default_rng(1)
    series, weights = binned(random.uniform(-0.5, 0.5, 20)), intervals.initial_weights(0, 4)
    both = jax.jit(jax.value_and_grad(lambda w: tiling.log_partition(score(w, series), 20)))
    for name, gradient in both(weights)[1].items():
        size = float(np.linalg.norm(gradient))
        nudge = 2e-3 * np.asarray(gradient) / size
        up, down = (both(weights | {name: weights[name] + s * nudge})[0] for s in (1, -1))
        assert (up - down) / 4e-3 == pytest.approx(size, rel=0.03), name
