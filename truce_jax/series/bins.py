"""A series of any length as at most `BINS` bins, which is what the interval model reads."""

from typing import Any, NamedTuple

import numpy as np

BINS = 64


class Bins(NamedTuple):
    """Arrays [..., BINS]. A short series has a bin for each point, and then empty ones."""

    points: Any  # how many fall in the bin
    time: Any  # their mean place, from -0.5 to 0.5
    level: Any  # their mean height, from -0.5 to 0.5
    variance: Any  # of their heights
    roughness: Any  # the noise from one point to the next, as a standard deviation


def edges_of(places: np.ndarray) -> np.ndarray:
    """The row at which each bin starts, and then the number of rows.

    Bins are halfway between equal in time and equal in points, so that neither a sparse stretch
    nor a dense one is left with too few.
    """
    count = len(places)
    if count <= BINS:
        return np.arange(count + 1)
    progress = (places + 0.5 + np.linspace(0, 1, count)) / 2
    starts = np.searchsorted(progress, np.arange(BINS) / BINS)
    return np.unique(np.concatenate([[0], starts, [count]]))


def to_bins(heights: np.ndarray, places: np.ndarray, edges: np.ndarray) -> Bins:
    """`heights` is [series, points], from -0.5 to 0.5."""
    points = np.diff(edges)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, edges[:-1], axis=-1) / points

    bends = np.zeros(heights.shape, np.float32)
    if heights.shape[1] > 2:
        np.abs(np.diff(heights.astype(np.float32), 2), out=bends[:, 1:-1])
        bends[:, 0], bends[:, -1] = bends[:, 1], bends[:, -2]
    level = mean(heights)
    # For normal noise, the mean absolute second difference is 1.95 standard deviations.
    columns = (points, mean(places), level, mean(heights**2) - level**2, mean(bends) / 1.95)
    table = np.zeros((len(columns), len(heights), BINS), np.float32)
    for padded, column in zip(table, columns, strict=True):
        padded[:, : len(points)] = column
    return Bins(*table)


def stack(parts: list[Bins]) -> Bins:
    return Bins(*(np.concatenate(column) for column in zip(*parts, strict=True)))
