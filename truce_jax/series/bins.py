"""A series of any length as a few dozen bins, which are the nodes of the interval model."""

from typing import Any, NamedTuple

import numpy as np

BINS = 48  # The kernel's work grows with the cube of this. 64 redrew real series only 3% better.
_WIDTHS = 16, 32, BINS  # Arrays are padded to one of these, so that JAX compiles few shapes.


class Bins(NamedTuple):
    """Arrays [..., bins]. Padding has no points, and repeats the last time and level."""

    points: Any  # how many fall in the bin
    time: Any  # their mean place, from -0.5 to 0.5
    level: Any  # their mean height, from -0.5 to 0.5
    variance: Any  # of their heights
    roughness: Any  # the noise from one point to the next, as a standard deviation
    leap: Any  # the largest change by which one of them is reached
    spike: Any  # how far its tallest spike stands above the level, or below it; 0 if it has none


def edges_of(places: np.ndarray) -> np.ndarray:
    """The row at which each bin starts, and then the number of rows.

    Bins are halfway between equal in time and equal in points, so that neither a sparse stretch
    nor a dense one is left with too few. The two at the ends are half as wide.
    """
    count = len(places)
    if count <= BINS:
        return np.arange(count + 1)
    progress = (places + 0.5 + np.linspace(0, 1, count)) / 2
    starts = np.searchsorted(progress, (np.arange(1, BINS) - 0.5) / (BINS - 1))
    return np.unique(np.concatenate([[0], starts, [count]]))


def to_bins(heights: np.ndarray, places: np.ndarray, edges: np.ndarray) -> Bins:
    """`heights` is [series, points], from -0.5 to 0.5. The bins have no spikes yet."""
    points, heights = np.diff(edges), heights.astype(np.float32)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, edges[:-1], axis=-1) / points

    changes, bends = np.zeros((2, *heights.shape), np.float32)
    np.subtract(heights[:, 1:], heights[:, :-1], out=changes[:, 1:])
    if heights.shape[1] > 2:
        np.abs(np.diff(changes[:, 1:]), out=bends[:, 1:-1])
        bends[:, 0], bends[:, -1] = bends[:, 1], bends[:, -2]
    level, leap = mean(heights), np.maximum.reduceat(np.abs(changes), edges[:-1], axis=-1)
    # For normal noise, the mean absolute second difference is 1.95 standard deviations.
    columns = points, mean(places), level, mean(heights**2) - level**2, mean(bends) / 1.95, leap
    table = np.zeros((len(Bins._fields), len(heights), len(points)), np.float32)
    for filled, column in zip(table, columns, strict=False):
        filled[:] = column
    return widened(Bins(*table), next(width for width in _WIDTHS if width >= len(points)))


def widened(bins: Bins, width: int) -> Bins:
    count = bins.points.shape[-1]
    table = np.stack(bins).take(np.arange(width), axis=-1, mode="clip")
    table[[0, *range(3, len(table))], ..., count:] = 0
    return Bins(*table)
