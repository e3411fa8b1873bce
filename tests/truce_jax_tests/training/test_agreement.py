import itertools

import jax
import numpy as np
import pytest

from tests.truce_jax_tests.model.stories import binned, every_story, totals
from truce_jax.model import intervals
from truce_jax.model.intervals import FALL, PATTERNS, RISE, STEP
from truce_jax.training.agreement import Examples, Teller, known, loss

SERIES, LAST = binned([0, 3, 5, 4, 2, 1.5, 3]), 6
WEIGHTS = intervals.initial_weights(0, 4)
SCORES = intervals.score(WEIGHTS, SERIES)
STORIES = list(every_story(len(PATTERNS), LAST))
TOTALS, LENGTHS = totals(SCORES.programs, STORIES), np.array(list(map(len, STORIES)))
compiled = jax.jit(loss)


def loss_of(teller, moments=(), moves=()):
    given = known(teller, np.arange(LAST + 2), SERIES.spike, moments, moves)
    return float(compiled(WEIGHTS, jax.tree.map(np.float32, Examples(SERIES, given, teller))))


def cost(story, teller, moments, moves):
    """What a teller holds against a story, in nats."""
    corners, total = [end for _, _, end in story[:-1]], 0.0
    if not all(any(abs(node - one) <= 1 for node in (0, *corners, LAST)) for one in moments):
        return np.inf
    for corner in corners:
        apart = min((abs(corner - one) for one in moments), default=2)
        total += (0, teller.off_by_one, teller.unnamed)[min(apart, 2)]
    for (first, last, patterns), (pattern, start, end) in itertools.product(moves, story):
        shared = max(min(last, end) - max(first, start), 0)
        total += teller.opposed * shared / (last - first) * (pattern not in patterns)
    return total


@pytest.mark.parametrize(
    ("moments", "moves"),
    [
        ([2], []),
        ([4], [(1, 4, (RISE, STEP))]),
        ([2, 5], [(0, 2, (RISE, STEP)), (2, 5, (FALL, STEP))]),
    ],
)
def test_a_description_costs_the_logarithm_of_the_total_of_the_stories_that_agree(moments, moves):
    teller = Teller(unnamed=3, off_by_one=1, opposed=2, sharpness=0.2, reticence=1.5)
    weights = np.exp(teller.sharpness * TOTALS - teller.reticence * LENGTHS)
    possible = np.flatnonzero(weights)
    costs = np.array([cost(STORIES[n], teller, moments, moves) for n in possible])
    expected = -np.log(weights[possible] @ np.exp(-costs) / weights.sum())
    found = loss_of(teller, [(one, one) for one in moments], moves)
    assert expected > 0.1 and found == pytest.approx(expected, abs=2e-3)


def test_a_teller_who_says_nothing_costs_nothing():
    assert loss_of(Teller()) == pytest.approx(0, abs=1e-3)


def test_redrawing_costs_the_cross_entropy_from_the_plain_objective_s_stories():
    teller, possible = Teller(redrawing=1, sharpness=0.1), np.isfinite(TOTALS)
    plain = totals(intervals.score({}, SERIES).programs, STORIES)
    target, own = (np.exp(teller.sharpness * one[possible]) for one in (plain, TOTALS))
    expected = -(target / target.sum()) @ np.log(own / own.sum())
    assert loss_of(teller) == pytest.approx(expected, abs=2e-3)
