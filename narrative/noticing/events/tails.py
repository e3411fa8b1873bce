"""How extreme a value is among a few others.

A rank alone cannot tell the longest sleep in two weeks from one twice as long. So beyond the
sample's top tenth, probability falls off exponentially, at the rate seen from its median to there.
"""

import math

import numpy as np

from narrative.claims.claim import Usual

SMALLEST = 1e-12
_TAIL = 0.1
_FAR_OUT = 1e-3


def usual_range(ordered: np.ndarray) -> Usual:
    """The range of sorted values, less a tenth of them at each end."""
    trimmed = len(ordered) // 10
    return Usual(low=float(ordered[trimmed]), high=float(ordered[-1 - trimmed]))


def chance_of_at_least(value: float, ordered: np.ndarray, *, least_scale: float) -> float:
    """The estimated probability of `value` or more, given sorted values.

    `least_scale` keeps a sample that hardly varies from making every small excess a surprise.
    """
    size = len(ordered)
    as_high = size - int(ordered.searchsorted(value))
    edge = float(ordered[-1 - size // 10])
    if value <= edge:
        return (as_high + 1) / (size + 1)
    scale = max((edge - float(ordered[size // 2])) / math.log(0.5 / _TAIL), least_scale)
    chance = _TAIL * math.exp((edge - value) / scale)
    if not as_high:
        chance = min(chance, math.exp((float(ordered[-1]) - value) / scale) / (size + 1))
    # One other outlier does not make a wild value ordinary.
    precedents = as_high - (chance < _FAR_OUT)
    return max(chance, precedents / (size + 1), SMALLEST)


def chance_of_at_most(value: float, ordered: np.ndarray, *, least_scale: float) -> float:
    return chance_of_at_least(-value, -ordered[::-1], least_scale=least_scale)
