import itertools

import jax
import numpy as np
import pytest
from jax.test_util import check_grads

from truce_jax.model import tiling

PATTERNS, BINS = 3, 6


def random_scores(seed):
    return np.random.default_rng(seed).normal(0, 2, (PATTERNS, BINS + 1, BINS + 1)).astype("f4")


def every_story(length):
    for count in range(length):
        for inner in itertools.combinations(range(1, length), count):
            for patterns in itertools.product(range(PATTERNS), repeat=count + 1):
                yield list(zip(patterns, (0, *inner), (*inner, length), strict=True))


@jax.jit
def infer(scores, length):
    best = tiling.best_story(scores, length)
    return (
        tiling.log_partition(scores, length),
        tiling.posteriors(scores, length),
        tiling.pattern_chances(scores, length),
        best,
        tiling.log_probability(scores, length, best),
    )


@pytest.mark.parametrize("length", range(1, BINS + 1))
@pytest.mark.parametrize("forbidden", [0, 0.4])
def test_inference_equals_enumeration(length, forbidden):
    scores = random_scores(length)
    scores[np.random.default_rng(0).random(scores.shape) < forbidden] = tiling.IMPOSSIBLE
    scores[0, 0, length] = 0.5
    stories = list(every_story(length))
    weights = np.exp([sum(float(scores[program]) for program in story) for story in stories])
    posteriors, chances = np.zeros(scores.shape), np.zeros((PATTERNS, BINS))
    for story, chance in zip(stories, weights / weights.sum(), strict=True):
        for pattern, start, end in story:
            posteriors[pattern, start, end] += chance
            chances[pattern, start:end] += chance

    log_z, found, by_bin, best, log_p = jax.device_get(infer(scores, length))

    assert log_z == pytest.approx(np.log(weights.sum()), abs=1e-4)
    np.testing.assert_allclose(found, posteriors, atol=1e-5)
    np.testing.assert_allclose(by_bin, chances, atol=1e-5)
    programs = [(best.pattern[i], i, best.end[i]) for i in np.flatnonzero(best.pattern >= 0)]
    assert programs == stories[weights.argmax()]
    assert log_p == pytest.approx(np.log(weights.max() / weights.sum()), abs=1e-4)


def test_the_gradient_of_log_z_is_the_posterior_and_matches_finite_differences():
    scores = random_scores(9)
    log_z = jax.jit(lambda own: tiling.log_partition(own, 5))
    np.testing.assert_allclose(jax.grad(log_z)(scores), infer(scores, 5)[1], atol=1e-5)
    check_grads(log_z, (scores,), order=1, modes=["rev"], eps=1e-2)
