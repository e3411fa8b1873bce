"""From anyone's series to the model's input: 12 points on an axis from 0 to 100."""

import enum
import math

import numpy as np

from narrative.errors import InputError

POINTS = 12
KNOTS = np.linspace(0.0, 1.0, POINTS)
# Values this close, relative to their size, differ by rounding alone, as 0.1 + 0.2 and 0.3 do.
_ROUNDING = 4 * np.finfo(np.float64).eps

Axis = tuple[float, float]


class View(enum.IntEnum):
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
    heights = np.multiply(values, 0.5, dtype=np.float64)
    low, high = heights.min(-1, keepdims=True), heights.max(-1, keepdims=True)
    if axis is not None:
        low, high = np.minimum(low, axis[0] / 2), np.maximum(high, axis[1] / 2)
    span = high - low
    constant = span <= _ROUNDING * np.maximum(np.abs(low), np.abs(high))
    heights -= low
    heights /= np.where(constant, 1.0, span)
    heights *= 100
    if constant.any():
        heights = np.where(constant, 50.0, heights)
    # Rounding to float32 also removes what a change of unit does to the last digits.
    return heights.astype(np.float32)


def to_views(heights: np.ndarray, positions: np.ndarray | None = None) -> np.ndarray:
    """Series [B, T] at shared `positions` (rising from 0 to 1) as [len(View), B, POINTS].

    Each of the model's points stands for one twelfth of the time. Across a gap, and
    between the points of a short series, it lies on the line that a chart would draw.
    """
    if positions is None:
        positions = np.linspace(0.0, 1.0, heights.shape[-1])
    bounds = np.searchsorted(positions, np.arange(1, POINTS) / POINTS)
    bounds = np.concatenate([[0], bounds, [len(positions)]])
    filled = np.flatnonzero(np.diff(bounds))
    starts, counts = bounds[filled], np.diff(bounds)[filled]
    centres = np.add.reduceat(positions, starts) / counts
    means = np.add.reduceat(heights, starts, axis=-1, dtype=np.float64) / counts
    weights = np.array([np.interp(KNOTS, centres, unit) for unit in np.eye(len(filled))])

    views = np.empty((len(View), len(heights), POINTS), np.float32)
    views[:] = means @ weights
    views[View.HIGH][:, filled] = np.maximum.reduceat(heights, starts, axis=-1)
    views[View.LOW][:, filled] = np.minimum.reduceat(heights, starts, axis=-1)
    views[View.SWING][:, 0::2] = views[View.HIGH][:, 0::2]
    views[View.SWING][:, 1::2] = views[View.LOW][:, 1::2]
    return views


def to_model_points(heights: np.ndarray) -> np.ndarray:
    """One evenly spaced series [T] as the model's points [POINTS]: its level over time."""
    return to_views(np.asarray(heights, np.float32)[None])[View.LEVEL, 0]
