"""From the programs that the model believes, most salient first, to those that are said.

The check can only refuse a claim. It never adds one, and never changes their order.
"""

from collections.abc import Callable, Sequence

import numpy as np

from truce_jax.captioning.repertoire import Program
from truce_jax.patterns import Claim, redundancy
from truce_jax.patterns.checks import VISIBLE
from truce_jax.patterns.places import STRETCHES
from truce_jax.series.profile import Profile


def holds(claim: Claim, profile: Profile) -> np.ndarray:
    """The check, for each series of `profile`.

    Beside a boom or a spike, a stretch may look flat and yet have a course of its own, such as a
    rise from 1 to 48. So on a chart that is not flat throughout, a flat stretch holds only noise.
    """
    true = claim.holds(profile)
    if claim.pattern != "flat" or not true.any():
        return true
    own = profile.heights[profile.rows(profile.across(*STRETCHES[claim.locate]))].astype(float)
    # Von Neumann's ratio is 2 for noise, and under 1 where neighbours correlate by over a half.
    orderly = (np.diff(own, axis=0) ** 2).sum(0) < own.var(0) * len(own)
    return true & ~(orderly & (profile.span >= VISIBLE))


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
            chosen[rows[holds(programs[index].claim, profile)]] = index
        refused = chosen[waiting] < 0
        waiting = waiting[refused]
        salience[waiting, offers[refused]] = -np.inf
        offers = salience[waiting].argmax(1)
    return chosen
