"""From anyone's series to the model's input: 12 points on an axis from 0 to 100."""

import enum
import math
from typing import Any

import numpy as np

from narrative.errors import InputError

POINTS = 12
KNOTS = np.linspace(0.0, 1.0, POINTS)
# Values this close, relative to their size, differ by rounding alone, as 0.1 + 0.2 and 0.3 do.
_ROUNDING = 4 * np.finfo(np.float64).eps

Axis = tuple[float, float]


class Reduction(enum.IntEnum):
    """Ways to keep one value for each twelfth of the time. A mean alone would hide a spike."""

    LEVEL = 0  # the mean
    HIGH = 1  # the highest value
    LOW = 2  # the lowest value
    SWING = 3  # the highest and the lowest in turn


def checked_axis(axis: object) -> Axis | None:
    """`axis` as two finite numbers in rising order."""
    if axis is None:
        return None
    try:
        low, high = (float(end) for end in axis)  # type: ignore[attr-defined]
    except (TypeError, ValueError):
        low = high = math.nan
    if isinstance(axis, str) or not (math.isfinite(low) and math.isfinite(high) and low < high):
        raise InputError(
            f"the axis {axis!r} is not a range: give two finite numbers, the lower first, "
            "such as 0,100"
        )
    return low, high


def is_constant(low: Any, high: Any) -> np.ndarray:
    """Whether a series' least and greatest values differ by rounding alone."""
    return high - low <= _ROUNDING * np.maximum(abs(low), abs(high))


def to_axis(values: np.ndarray, axis: Axis | None = None) -> np.ndarray:
    """Finite values [..., T] as float32 heights on a chart that runs from 0 to 100.

    The chart is `axis`, widened to hold the series, or else the series' own range.
    A constant series lies at 50 on a chart of its own.

    >>> to_axis(np.array([2.0, 3.0, 6.0])).tolist()
    [0.0, 25.0, 100.0]
    >>> to_axis(np.array([2.0, 3.0, 6.0]), (0, 10)).tolist()
    [20.0, 30.0, 60.0]
    """
    # Halved, so that the range of the largest floats does not overflow.
    values = np.asarray(values)
    low, high = (
        np.multiply(end(values, axis=-1, keepdims=True), 0.5, dtype=np.float64)
        for end in (np.min, np.max)
    )
    if axis is not None:
        low, high = np.minimum(low, axis[0] / 2), np.maximum(high, axis[1] / 2)
    span, constant = high - low, is_constant(low, high)
    shares = np.multiply(values, 0.5, dtype=np.float64)
    shares -= low
    shares /= np.where(constant, 1.0, span)
    # Rounding to float32 also removes what a change of unit does to the last digits.
    heights = np.multiply(shares, 100, out=np.empty_like(values, np.float32), casting="same_kind")
    heights[constant[..., 0]] = 50.0
    return heights


def cut(count: int, positions: np.ndarray | None, parts: int) -> np.ndarray:
    """The first row of each of `parts` equal stretches of time, and then `count`."""
    edges = np.arange(1, parts) / parts
    if positions is None:
        before = np.floor(edges * (count - 1)).astype(int)
        inner = before + (positions_at(before, count, None) < edges)
    else:
        inner = np.searchsorted(positions, edges)
    return np.concatenate([[0], inner, [count]])


def positions_at(rows: np.ndarray, count: int, positions: np.ndarray | None) -> np.ndarray:
    """Where some rows lie from 0 to 1. Without `positions`, the rows are evenly spaced."""
    if positions is not None:
        return positions[rows]
    return np.minimum(rows * (1 / max(count - 1, 1)), 1.0)


def means(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The mean of each run of rows, along the first axis, in float64."""
    return (np.add.reduceat(values, bounds[:-1], dtype=np.float64).T / (bounds[1:] - bounds[:-1])).T


def interpolation(at: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The weights [centres, at] of a straight line between neighbouring `centres`."""
    numbers = np.arange(len(centres))
    return np.maximum(1 - np.abs(np.interp(at, centres, numbers) - numbers[:, None]), 0)


def reductions(heights: np.ndarray, positions: np.ndarray | None = None) -> np.ndarray:
    """Series [B, T] at shared `positions` (rising from 0 to 1) as [len(Reduction), B, POINTS].

    Each of the model's points stands for one twelfth of the time. Across a gap, and
    between the points of a short series, it lies on the line that a chart would draw.
    """
    count = heights.shape[-1]
    bounds = cut(count, positions, POINTS)
    filled = np.flatnonzero(bounds[1:] > bounds[:-1])
    starts = bounds[filled]
    bounds = np.append(starts, count)
    if positions is None:
        centres = positions_at((starts + bounds[1:] - 1) / 2, count, None)
    else:
        centres = means(positions, bounds)

    views = np.empty((len(Reduction), len(heights), POINTS), np.float32)
    views[:] = means(heights.T, bounds).T @ interpolation(KNOTS, centres)
    views[Reduction.HIGH][:, filled] = np.maximum.reduceat(heights, starts, axis=-1)
    views[Reduction.LOW][:, filled] = np.minimum.reduceat(heights, starts, axis=-1)
    views[Reduction.SWING][:, 0::2] = views[Reduction.HIGH][:, 0::2]
    views[Reduction.SWING][:, 1::2] = views[Reduction.LOW][:, 1::2]
    return views
