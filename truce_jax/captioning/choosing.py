"""From the programs that the model believes, most salient first, to those that are said.

The check can only refuse a claim. It never adds one, and never changes their order.
"""

from collections.abc import Callable, Sequence

import numpy as np

from truce_jax.captioning.repertoire import Program
from truce_jax.claims import Claim, redundancy
from truce_jax.series.profile import Profile


def choose(
    programs: Sequence[Program], salience: np.ndarray, top: int, passes: Callable[[Claim], bool]
) -> list[int]:
    """Up to `top` programs for one series, none of which repeats another."""
    chosen: list[int] = []
    for index in np.argsort(-salience, kind="stable").tolist():
        if len(chosen) == top or salience[index] == -np.inf:
            break
        claim = programs[index].claim
        if not any(redundancy.overlap(claim, programs[c].claim) for c in chosen) and passes(claim):
            chosen.append(index)
    return chosen


def choose_first(
    programs: Sequence[Program], salience: np.ndarray, heights: np.ndarray
) -> np.ndarray:
    """What `choose` gives first, for each of many evenly spaced series; -1 for nothing.

    Series that put the same program forward are checked together. `salience` is overwritten.
    """
    chosen = np.full(len(heights), -1)
    waiting = np.arange(len(heights))
    offers = salience.argmax(1)
    columns = np.ascontiguousarray(heights.T)
    while (offered := salience[waiting, offers] > -np.inf).any():
        waiting, offers = waiting[offered], offers[offered]
        for index in np.flatnonzero(np.bincount(offers)).tolist():
            rows = waiting[offers == index]
            profile = Profile(columns.take(rows, axis=1).T)
            chosen[rows[programs[index].claim.holds(profile)]] = index
        refused = chosen[waiting] < 0
        waiting = waiting[refused]
        salience[waiting, offers[refused]] = -np.inf
        offers = salience[waiting].argmax(1)
    return chosen
