"""A series' known points, placed in time and on an axis."""

import functools

import numpy as np

from narrative.data.series import Point, Series
from truce_jax.series import scaling

FEWEST_POINTS = 3


class KnownPoints:
    """Time runs from the first known point to the last. Indices count the known points only."""

    def __init__(self, series: Series, axis: scaling.Axis | None) -> None:
        self.series, self.axis = series, axis
        known = np.isfinite(series.values)
        self._rows = None if known.all() else np.flatnonzero(known)
        self.values = series.values if self._rows is None else series.values[self._rows]

    def __len__(self) -> int:
        return len(self.values)

    @functools.cached_property
    def rows(self) -> np.ndarray:
        """Each known point's row in the series."""
        return np.arange(len(self)) if self._rows is None else self._rows

    def index(self, point: Point) -> int:
        return int(np.searchsorted(self.rows, point.row))

    @functools.cached_property
    def positions(self) -> np.ndarray | None:
        """Each point's place from 0 to 1, or None where they are evenly spaced."""
        clock = self.series.instants if self.series.times is not None else self.series.steps
        if self._rows is not None:
            clock = self._rows if clock is None else clock[self._rows]
        if clock is None:
            return None
        steps = np.diff(clock)
        if (steps == steps[:1]).all():  # This includes points that all share one time.
            return None
        return (clock - clock[0]) / (clock[-1] - clock[0])
