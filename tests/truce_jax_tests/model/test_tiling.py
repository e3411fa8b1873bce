import jax
import numpy as np
import pytest
from jax.test_util import check_grads

from tests.truce_jax_tests.model.stories import every_story, totals
from truce_jax.model import tiling

PATTERNS, NODES, CAPS = 3, 7, (1, 2, 6)


def random_scores(seed, forbidden=0.0):
    random = np.random.default_rng(seed)
    scores = random.normal(0, 2, (PATTERNS, NODES, NODES)).astype("f4")
    return np.where(random.random(scores.shape) < forbidden, -np.inf, scores)


def infer(scores, last, mask):
    return (
        tiling.log_partition(scores, last),
        tiling.log_agreement(scores, last, mask),
        tiling.posteriors(scores, last),
        tiling.pattern_chances(scores, last),
        [tiling.best_story(scores, last, most) for most in CAPS],
    )


def chances_of_programs(stories, weights):
    chances = np.zeros((PATTERNS, NODES, NODES))
    for story, chance in zip(stories, weights / weights.sum(), strict=True):
        for program in story:
            chances[program] += chance
    return chances


@pytest.mark.parametrize("run", [infer, jax.jit(infer)], ids=["numpy", "jax"])
@pytest.mark.parametrize("last", range(1, NODES))
@pytest.mark.parametrize("forbidden", [0, 0.4])
def test_inference_equals_enumeration(run, last, forbidden):
    scores, mask = random_scores(last, forbidden), np.minimum(random_scores(last + 9, 0.3), 0)
    scores[0, 0, last], mask[0, 0, last] = -3, -1
    stories = list(every_story(PATTERNS, last))
    weights = np.exp(totals(scores, stories))
    expected = chances_of_programs(stories, weights)

    log_z, agreement, posteriors, chances, best = jax.device_get(run(scores, last, mask))

    assert log_z == pytest.approx(np.log(weights.sum()), abs=1e-4)
    agreeing = weights @ np.exp(totals(mask, stories)) / weights.sum()
    assert agreement == pytest.approx(np.log(agreeing), abs=1e-4)
    np.testing.assert_allclose(posteriors, expected, atol=1e-5)
    across = [expected[:, : node + 1, node + 1 :].sum((1, 2)) for node in range(NODES - 1)]
    np.testing.assert_allclose(chances.T, across, atol=1e-5)
    for most, (pattern, end) in zip(CAPS, best, strict=True):
        story = stories[np.argmax(weights * [len(one) <= most for one in stories])]
        padded = story + [(-1, last, last)] * (most - len(story))
        assert list(zip(pattern, (0, *end[:-1]), end, strict=True)) == padded


def test_each_series_of_a_batch_has_its_own_last_node():
    scores = np.stack([random_scores(seed) for seed in range(6)])
    lasts, masks = np.arange(1, 7), np.minimum(scores[::-1], 0)
    each = [infer(*one) for one in zip(scores, lasts, masks, strict=True)]
    expected = jax.tree.map(lambda *parts: np.stack(parts), *each)
    for run in (infer, jax.jit(jax.vmap(infer))):
        found = run(scores, lasts, masks)
        jax.tree.map(lambda *both: np.testing.assert_allclose(*both, atol=1e-5), found, expected)


def test_the_gradient_of_log_z_is_the_posterior_and_matches_finite_differences():
    scores = random_scores(9)
    log_z = jax.jit(lambda own: tiling.log_partition(own, 5))
    np.testing.assert_allclose(jax.grad(log_z)(scores), tiling.posteriors(scores, 5), atol=1e-5)
    check_grads(log_z, (scores,), order=1, modes=["rev"], eps=1e-2)


def test_under_a_mask_of_minus_infinity_the_gradient_is_finite_and_exact():
    scores, stories = random_scores(3, 0.2), list(every_story(PATTERNS, 5))
    mask = np.zeros_like(scores)
    mask[:, :3, 4:] = mask[:, :, 2] = -np.inf  # Node 3 is a corner, and no story reaches node 2.
    slope = jax.jit(jax.grad(lambda own, mask: tiling.log_agreement(own, 5, mask)))
    masked, free = (
        chances_of_programs(stories, np.exp(totals(own, stories)))
        for own in (scores + mask, scores)
    )
    np.testing.assert_allclose(slope(scores, mask), masked - free, atol=1e-5)

    nothing = np.full_like(scores, -np.inf)
    assert np.exp(tiling.log_agreement(scores, 5, nothing)) == 0
    assert np.isfinite(slope(scores, nothing)).all()
