"""A series on its calendar: the mean, the highest and the lowest value of each slot."""

import datetime
import functools
from typing import cast

import numpy as np

from narrative.errors import InputError
from narrative.reading import Series
from truce_jax.captioning.metrics.periods import Calendar, sampling_step

MEAN, HIGH, LOW = range(3)
_MOST_SLOTS = 5_000_000
_LARGEST = 1e150
_OFF_AXIS = 0.005


class Grid:
    """`times` and `values` hold the known points, in the order of the wall clock."""

    def __init__(self, series: Series, calendar: Calendar) -> None:
        assert series.times is not None
        self.series, self.calendar = series, calendar
        known = np.flatnonzero(~np.isnan(series.values))
        self.rows = known[np.argsort(series.times[known], kind="stable")]
        self.times, self.values = series.times[self.rows], series.values[self.rows]
        self.slot = calendar.slot_of(self.times)
        # Empty cells after the last value are a gap, whereas the end of the file is none.
        self.last_slot = int(calendar.slot_of(series.times).max())
        size = calendar.slots
        self.periods = range(int(self.slot[0]) // size, self.last_slot // size + 1)
        self._check()
        filled, starts, counts = np.unique(self.slot, return_index=True, return_counts=True)
        self._table = np.full((3, len(self.periods) * size + 2), np.nan)  # NaN at both ends
        self._table[:, filled - self.periods.start * size + 1] = [
            np.add.reduceat(self.values, starts) / counts,
            np.maximum.reduceat(self.values, starts),
            np.minimum.reduceat(self.values, starts),
        ]
        self.recorded = np.unique(filled // size)  # the periods that have a value

    def _check(self) -> None:
        where = f"{self.series.source}: {self.series.name!r}"
        if len(self.periods) * self.calendar.slots > _MOST_SLOTS:
            raise InputError(
                f"{where} runs from {self.series.time_at(0)} to {self.series.time_at(-1)}, which "
                f"is too many {self.calendar.period}s. Look for a stray time, or split the file."
            )
        if np.abs(self.values).max() > _LARGEST:
            raise InputError(f"{where} has values beyond {_LARGEST:g}. Give it a larger unit.")

    @functools.cached_property
    def step(self) -> int:
        return sampling_step(self.times)

    @functools.cached_property
    def axis(self) -> tuple[float, float]:
        """One scale for the whole series. A few wild values do not flatten the rest."""
        low, high = np.quantile(self.values, [_OFF_AXIS, 1 - _OFF_AXIS], method="nearest")
        if low == high:
            low, high = self.values.min(), self.values.max()
        return float(low), float(high if high > low else low + max(abs(low), 1.0))

    def slots_of(self, periods: np.ndarray | int, margin: int = 0) -> np.ndarray:
        """[..., slots]: each period's slots, with `margin` more on each side."""
        size = self.calendar.slots
        offsets = np.arange(-margin, size + margin)
        return np.add.outer(np.asarray(periods) * size, offsets)

    def at(self, slots: np.ndarray) -> np.ndarray:
        """[MEAN | HIGH | LOW, ...]; NaN where a slot is empty."""
        places = slots - self.periods.start * self.calendar.slots + 1
        return self._table[:, np.clip(places, 0, self._table.shape[1] - 1)]

    def points(self, first: int, stop: int) -> slice:
        """The points in the slots from `first` up to `stop`."""
        return slice(*np.searchsorted(self.slot, [first, stop]).tolist())

    def moment(self, point: int) -> datetime.datetime:
        return self._zoned(self.times[point], point)

    def edge(self, slot: int) -> datetime.datetime:
        """When a slot starts."""
        time = self.calendar.start_of(slot)
        if self.series.timezone and self.series.offsets is not None:
            from narrative.zones import zone_named

            return _naive(time).replace(tzinfo=zone_named(self.series.timezone))
        return self._zoned(time, min(self.points(slot, slot).start, len(self.rows) - 1))

    def _zoned(self, time: np.datetime64, point: int) -> datetime.datetime:
        if self.series.offsets is None:
            return _naive(time)
        offset = datetime.timedelta(seconds=int(self.series.offsets[self.rows[point]]))
        return _naive(time).replace(tzinfo=datetime.timezone(offset))


def _naive(time: np.datetime64) -> datetime.datetime:
    return cast(datetime.datetime, time.item())
