"""Where a level changes, and how far that is beyond the noise. Callers set the thresholds.

A shift is measured by the values' correlation with a shape: a step, a ramp or a line. The tests
work on ranks, so that a few wild values prove nothing. That for a shift allows for having tried
every step (Miller and Siegmund, 1982) and for neighbours that resemble each other.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from narrative.analysis import robust

_BINS = 200
_RAMP_ENDS = 17
_GRADUAL_BY = 8.0  # variances of squared error that a ramp must save over a step
_LEAST_DEVIATE = 2  # Nothing smaller is ever told.
_HOLDS = 0.3  # of the shift, which must show at both ends of the series


class Shift(NamedTuple):
    split: int  # the first index after it
    chance: float
    strength: float  # the difference between the sides, in standard deviations
    ramp: tuple[int, int] | None  # for a gradual one, the indices at which it starts and ends


def fit(values: np.ndarray, shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along the last axis, the known values' correlation with a shape, and their slope on it.

    >>> np.round(fit(np.array([5, 3, np.nan, -1]), np.arange(4)), 6)
    array([-1., -2.])
    """
    both = np.where(np.isnan(values), np.nan, shapes), values
    x, y = (np.nan_to_num(one - robust.mean(one)[..., None]) for one in both)
    xx, xy, yy = ((a * b).sum(-1) for a, b in ((x, x), (x, y), (y, y)))
    return xy / np.maximum(np.sqrt(xx) * np.sqrt(yy), 1e-300), xy / np.maximum(xx, 1e-300)


def best_split(values: np.ndarray, shortest: int) -> tuple[int, float]:
    """Where two levels fit best, with `shortest` values or more each, and how clearly they differ.

    That is the first index of the second level, and the difference between the two over
    sqrt(1/n1 + 1/n2), which is a normal deviate if the values have a variance of 1.

    >>> best_split(np.array([1.0, 1.0, 4.0, 4.0]), 1)
    (2, 3.0)
    """
    size = len(values)
    splits = np.arange(shortest, size - shortest + 1)
    excess = np.cumsum(values - values.mean())[splits - 1]
    contrasts = np.abs(excess) / np.sqrt(splits * (size - splits) / size)
    return int(splits[contrasts.argmax()]), float(contrasts.max())


def steadiness(values: np.ndarray) -> float:
    """Kendall's tau against time: 1 if the values only rise, and -1 if they only fall."""
    rises = np.triu(np.sign(values[None, :] - values[:, None])).sum()
    return float(rises) / math.comb(len(values), 2)


def drift_score(values: np.ndarray) -> float:
    """How far `steadiness` is beyond chance, as a normal deviate (the Mann-Kendall test)."""
    size = len(values)
    return steadiness(values) * math.sqrt(9 * size * (size - 1) / (4 * size + 10))


def find_shift(
    values: np.ndarray, *, shortest: int, level: float, cycle: np.ndarray | None = None
) -> Shift | None:
    """The one lasting shift, if its chance is at most `level`.

    Each side has `shortest` values or more. Differences between the phases of a `cycle`, such as
    weekdays, are taken out first.
    """
    size = len(values)
    if size < 2 * shortest:
        return None
    scores = ranks(values)
    if cycle is not None:
        means = np.bincount(cycle, scores) / np.maximum(np.bincount(cycle), 1)
        scores = scores - means[cycle]
    if scores.std() < 1e-9:
        return None
    scores = (scores - scores.mean()) / scores.std()
    split, contrast = best_split(scores, shortest)
    if _chance_of_best_split(contrast, size, shortest) > level:
        return None
    before, after = scores[:split], scores[split:]
    step = after.mean() - before.mean()
    first, last = before[: max(shortest, split // 3)], after[-max(shortest, len(after) // 3) :]
    # An episode that has passed is no lasting change.
    if min((last.mean() - before.mean()) / step, (after.mean() - first.mean()) / step) < _HOLDS:
        return None
    left, ramp = _step_or_ramp(scores, split)
    z = _contrast(before, after) / math.sqrt(_dependence(left))
    chance = _chance_of_best_split(z, size, shortest)
    return Shift(split, chance, abs(float(step)), ramp) if chance <= level else None


def chance_of_difference(values: np.ndarray, group: np.ndarray) -> float:
    """The chance that a group's values differ this much from the rest, in either direction."""
    scores = ranks(values)
    if not 0 < group.sum() < len(group) or scores.std() < 1e-9:
        return 1.0
    scores = (scores - scores.mean()) / scores.std()
    return math.erfc(_contrast(scores[group], scores[~group]) / math.sqrt(2))


def ranks(values: np.ndarray) -> np.ndarray:
    """From 0 to 1. Equal values share the middle of their ranks."""
    if values.dtype == bool:
        return values.astype(float)
    _, places, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - sizes / 2)[places] / len(values)


def _contrast(one: np.ndarray, other: np.ndarray) -> float:
    """The difference between two groups of standard scores, as a normal deviate.

    Where nearly all values are equal, a few others make a large difference by chance. So it is
    held to what Chernoff's bound allows for these very scores.
    """
    normal = abs(one.mean() - other.mean()) / math.sqrt(1 / len(one) + 1 / len(other))
    if normal < _LEAST_DEVIATE:
        return float(normal)
    levels, sizes = np.unique(np.round(np.append(one, other), 2), return_counts=True)
    tilts = np.geomspace(1e-3, 20, 150)
    tilts = np.append(-tilts, tilts)
    cumulants = np.logaddexp.reduce(np.outer(tilts, levels) + np.log(sizes / sizes.sum()), axis=1)
    bound = sum(len(side) * np.max(tilts * side.mean() - cumulants) for side in (one, other))
    return min(float(normal), math.sqrt(2 * max(bound, 0)))


def _chance_of_best_split(z: float, size: int, shortest: int) -> float:
    """The chance that some split of a series without a shift reaches `z`."""
    if z < _LEAST_DEVIATE:
        return 1.0
    density = math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
    # Splits fall between values and not everywhere, which is Siegmund's correction for overshoot.
    discrete = math.exp(-0.583 * 2 * z / math.sqrt(size))
    return density * ((z - 1 / z) * 2 * math.log(size / shortest - 1) * discrete + 4 / z)


def _step_or_ramp(scores: np.ndarray, split: int) -> tuple[np.ndarray, tuple[int, int] | None]:
    """What the step leaves or, where a ramp is clearly better, what that leaves and its ends."""
    size, places = len(scores), np.arange(len(scores))
    heads = np.unique(np.linspace(0, size, _BINS, endpoint=False).astype(int))
    means = np.add.reduceat(scores, heads) / np.diff(heads, append=size)
    ends = np.unique(np.linspace(0, size - 1, _RAMP_ENDS).astype(int)).tolist()
    pairs = list(itertools.combinations(ends, 2))
    ramp = pairs[abs(fit(means, np.array([heads.clip(*one) for one in pairs]))[0]).argmax()]
    shapes = np.array([places >= split, places.clip(*ramp)])
    stepped, ramped = scores - fit(scores, shapes)[1][:, None] * (shapes - shapes.mean(1)[:, None])
    saved = size * (stepped.var() - ramped.var())
    gradual = saved > _GRADUAL_BY * ramped.var() and ramp[1] - ramp[0] > size / 5
    return (ramped, ramp) if gradual else (stepped, None)


def _dependence(residuals: np.ndarray) -> float:
    """How many times more a mean of neighbours varies than one of independent values.

    It is the largest of a few estimates: from each value's likeness to the next, and from how much
    the means of consecutive batches differ, for short batches and for long ones.
    """
    size, variance = len(residuals), float(np.var(residuals))
    if variance < 1e-9:
        return 1.0
    likeness = min(float(residuals[1:] @ residuals[:-1]) / size / variance + 2 / size, 0.9)
    estimates = [1.0, (1 + likeness) / (1 - likeness)]
    for batch in {max(7, round(math.sqrt(size) / 2)), max(7, size // 24)}:
        means = residuals[: size // batch * batch].reshape(-1, batch).mean(axis=1)
        if len(means) >= 8:
            ratio = float(batch * np.mean(np.diff(means) ** 2) / 2 / variance)
            # Few batches make a noisy estimate, so it only counts by what exceeds its own error.
            estimates.append(ratio / (1 + math.sqrt(3 / len(means))))
    return max(estimates)
