"""Binomial p-values, good to about six digits for tens of millions of trials."""

import math

import numpy as np

_TERMS_AT_ONCE = 32


def probability_between(
    low: np.ndarray, high: np.ndarray, trials: np.ndarray, chance: np.ndarray
) -> np.ndarray:
    """P(low ≤ X ≤ high) for X ~ Binomial(trials, chance), elementwise.

    Terms are added outwards from the largest one in the range, so nothing is ever subtracted.
    """
    shape = np.broadcast(low, high, trials, chance).shape
    low, high, n, p = (
        np.broadcast_to(np.asarray(x, float), shape).ravel() for x in (low, high, trials, chance)
    )
    high = np.minimum(high, n)
    result = ((low <= n * p) & (n * p <= high)).astype(float)  # right where X is certain
    open_ = (p > 0) & (p < 1) & (n > 0)
    result[open_] = 0.0
    open_ &= low <= high
    low, high, n, p = low[open_], high[open_], n[open_], p[open_]
    peak = np.clip(np.floor((n + 1) * p), low, high)
    odds = p / (1 - p)
    # Going down from k is going up from n - k with success and failure swapped.
    sides = _sum_of_ratios(
        np.concatenate([peak, n - peak]),
        np.concatenate([high, n - low]),
        np.concatenate([n, n]),
        np.concatenate([odds, 1 / odds]),
    )
    result[open_] = _mass(peak, n, p) * (1 + sides[: len(n)] + sides[len(n) :])
    return np.minimum(result, 1.0).reshape(shape)


def _sum_of_ratios(k: np.ndarray, last: np.ndarray, n: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The sum of P(X = j) / P(X = k) for j from k + 1 to `last`, where the terms only fall."""
    total, term = np.zeros(len(k)), np.ones(len(k))
    active = np.flatnonzero(k < last)
    steps = np.arange(_TERMS_AT_ONCE)
    while len(active):
        j = k[active, None] + steps
        ratios = (n[active, None] - j) / (j + 1) * odds[active, None] * (j < last[active, None])
        terms = term[active, None] * np.cumprod(ratios, axis=1)
        total[active] += terms.sum(axis=1)
        term[active] = terms[:, -1]
        active = active[terms[:, -1] > 1e-18]
        steps = steps + _TERMS_AT_ONCE
    return total


def _mass(k: np.ndarray, n: np.ndarray, p: np.ndarray) -> np.ndarray:
    """P(X = k), for 0 < p < 1."""
    counts, places = np.unique(np.concatenate([n, k, n - k]), return_inverse=True)
    log_factorials = np.array([math.lgamma(count + 1) for count in counts.tolist()])
    trials, hits, misses = log_factorials[places].reshape(3, -1)
    return np.exp(trials - hits - misses + k * np.log(p) + (n - k) * np.log1p(-p))
