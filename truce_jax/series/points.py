"""A series' known points, placed in time and on an axis."""

import functools
from typing import Any, NamedTuple

import numpy as np

from narrative.data.series import Series
from truce_jax.series import scaling

FEWEST_POINTS = 3


class Point(NamedTuple):
    """One of the series' own points."""

    time: str | int | float  # ISO 8601, or else a step, or else a row number from 0
    value: float
    row: int  # its place in `Description.series`

    @classmethod
    def of(cls, series: Series, row: int) -> "Point":
        return cls(series.time_at(row), float(series.values[row]), row)

    def to_json(self) -> dict[str, Any]:
        return {"time": self.time, "value": self.value}


def place_of(series: Series, rows: Any) -> Any:
    """Where some rows lie along a chart: at their times, their steps or their numbers."""
    along = series.times if series.times is not None else series.steps
    return rows if along is None else along[rows]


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

    def point(self, index: int) -> Point:
        return Point.of(self.series, index if self._rows is None else int(self._rows[index]))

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
