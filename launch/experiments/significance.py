"""Intervals over seeds, and paired tests between two systems."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

# How to pick the worst of several seeds, for each score
WORST = {"true": min, "true_of_others": max, "distinct_claims": min, "bleu4": min, "cider": min}
_RESAMPLES = 10_000


def mean_and_interval(values: Sequence[float], style: str) -> str:
    """The mean and, of several values, the half-width of Student's 95% interval for it."""
    mean = format(np.mean(values), style)
    if len(values) == 1:
        return mean
    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return f"{mean} ± {format(half, '.1f' if style.endswith('g') else style).rstrip('%')}"


class Difference(NamedTuple):
    mean: float
    low: float
    high: float
    p: float  # two-sided


def paired(ours: np.ndarray, theirs: np.ndarray) -> Difference:
    """Of scores [seeds, series]. Each resample draws the same series for both, and their own seeds.

    So the 95% interval allows for the luck of the test split, and for that of training.
    """
    random = np.random.default_rng(0)

    def shares(count: int) -> np.ndarray:
        return random.multinomial(count, np.full(count, 1 / count), _RESAMPLES) / count

    by_series = shares(len(ours)) @ ours - shares(len(theirs)) @ theirs
    draws = (by_series * shares(ours.shape[1])).sum(axis=1)
    beyond = min(np.count_nonzero(draws <= 0), np.count_nonzero(draws >= 0))
    p = min(2 * (beyond + 1) / (_RESAMPLES + 1), 1.0)
    low, high = np.quantile(draws, [0.025, 0.975])
    return Difference(ours.mean() - theirs.mean(), low, high, p)
