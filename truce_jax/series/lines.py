"""Least-squares lines over any stretches of many series, in constant time for each."""

from typing import NamedTuple

import numpy as np


class Lines(NamedTuple):
    """Arrays of one shape, with an item for each stretch."""

    points: np.ndarray
    slope: np.ndarray
    spread: np.ndarray  # the sum of the places' squared distances from their mean
    error: np.ndarray  # the sum of the squared distances from the line


class Sums:
    """Prefix sums of `heights` [series, points] at `places` [points]."""

    def __init__(self, heights: np.ndarray, places: np.ndarray) -> None:
        self._t, self._tt = _prefix(places, 1), _prefix(places, places)
        self._y, self._ty, self._yy = (_prefix(heights, by) for by in (1, places, heights))
        self._width = len(places) + 1
        self._rounding = 1e-15 * len(places)

    def lines(self, series: np.ndarray, start: np.ndarray, stop: np.ndarray) -> Lines:
        """The lines through rows `start` to `stop` - 1. The arguments broadcast together."""
        points = stop - start
        t, tt = (sums[stop] - sums[start] for sums in (self._t, self._tt))
        start, stop = start + series * self._width, stop + series * self._width
        y, ty, yy = (sums.take(stop) - sums.take(start) for sums in (self._y, self._ty, self._yy))
        centre, level = t / points, y / points
        spread, covariance = tt - t * centre, ty - t * level
        slope = np.where(spread > self._rounding, covariance, 0)
        spread = np.maximum(spread, self._rounding)
        slope /= spread
        error = np.maximum(yy - y * level - slope * covariance, 0)
        return Lines(points, slope, spread, error)


def _prefix(values: np.ndarray, factor: np.ndarray | float) -> np.ndarray:
    return np.insert(np.cumsum(values * factor, axis=-1), 0, 0, axis=-1)
