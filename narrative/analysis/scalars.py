"""Statistics of one array, as Python floats. Over a few values, numpy's own take far longer."""

import math

import numpy as np


def quantiles(values: np.ndarray, *shares: float) -> list[float]:
    ordered, found = values.copy(), []
    ordered.sort()
    for share in shares:
        part, whole = math.modf(share * (len(values) - 1))
        low, high = ordered.item(int(whole)), ordered.item(int(whole) + (part > 0))
        found.append(low + part * (high - low))
    return found


def median(values: np.ndarray) -> float:
    return quantiles(values, 0.5)[0]


def lower_median(values: np.ndarray) -> float:
    """Always one of the values."""
    middle = (len(values) - 1) // 2
    return np.partition(values, middle).item(middle)


def least(values: np.ndarray) -> float:
    return values.item(values.argmin())


def greatest(values: np.ndarray) -> float:
    return values.item(values.argmax())
