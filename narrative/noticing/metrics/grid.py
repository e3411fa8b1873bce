"""Readings on a calendar: the mean, the highest and the lowest value of each slot."""

import functools

import numpy as np

from narrative.data.calendar import Calendar
from narrative.data.readings import Readings
from narrative.errors import InputError

_MOST_SLOTS = 3_000_000


class Grid:
    """Slots are counted from the start of the first of `periods`. An empty one is NaN."""

    def __init__(self, readings: Readings, calendar: Calendar, periods: range) -> None:
        self.readings, self.calendar, self.periods = readings, calendar, periods
        self.size, series = calendar.slots, readings.series
        count, self._first = len(periods) * self.size, periods.start * self.size
        if count > _MOST_SLOTS:
            raise InputError(
                f"{series.source}: {series.name!r} runs from {series.time_at(0)} to "
                f"{series.time_at(-1)}, which is too many {calendar.period}s. Look for a stray "
                "time, or split the file."
            )
        self.edges = calendar.start_of(self._first + np.arange(count + 1))
        slot, values = self.slot_of(readings.times), readings.values
        starts = np.flatnonzero(np.diff(slot, prepend=-1))
        self.recorded = range(int(slot[0]), int(slot[-1]) + 1)
        self.mean, self.high, self.low = np.full((3, count), np.nan)
        self.high[slot[starts]] = np.maximum.reduceat(values, starts)
        self.low[slot[starts]] = np.minimum.reduceat(values, starts)
        self.read = ~np.isnan(self.high)  # The other slots can only hold an earlier value.
        if readings.holds is None:
            counts = np.diff(starts, append=len(slot))
            self.mean[slot[starts]] = np.add.reduceat(values, starts) / counts
        else:
            self._weigh(readings.holds)
        if readings.holds is not None and readings.even:  # A counter's rate is unknown in a gap.
            for at in np.flatnonzero(
                readings.holds > 1.5 * max(readings.step, calendar.slot_length)
            ):
                self.blank(readings.times[at], readings.times[at] + readings.holds[at])

    def _weigh(self, holds: np.ndarray) -> None:
        """A value stands until the next, through any slots that have no reading of their own."""
        times, values = self.readings.times, self.readings.values
        last = np.maximum(times.searchsorted(self.edges, "right") - 1, 0)
        unspent = holds[last] - np.clip(self.edges - times[last], 0, holds[last])
        base = float(np.median(values))  # Small sums keep their precision.
        time = np.diff(np.cumsum(holds)[last] - unspent)
        area = np.diff(np.cumsum((values - base) * holds)[last] - (values[last] - base) * unspent)
        held = np.where(time > 0, values[last[:-1]], np.nan)
        held[self.recorded.stop :] = np.nan
        carried = np.where(times[last[:-1]] < self.edges[:-1], held, np.nan)
        mean = np.where(time > 0, base + area / np.maximum(time, 1), self.high)
        self.mean = np.clip(mean, np.fmin(self.low, carried), np.fmax(self.high, carried))
        self.high, self.low = np.fmax(self.high, self.mean), np.fmin(self.low, self.mean)

    @functools.cached_property
    def filled(self) -> np.ndarray:
        """The periods that have a value."""
        return np.flatnonzero(~np.isnan(self.table(self.mean)).all(1))

    @property
    def within_days(self) -> bool:
        """Whether its periods are shorter than a day, so that one trouble may fill several."""
        return self.calendar.period in ("minute", "hour")

    def blank(self, start: int, end: int) -> None:
        for slots in (self.mean, self.high, self.low):
            slots[int(self.slot_of(start)) : int(self.slot_of(end))] = np.nan

    def slot_of(self, times: np.ndarray | int) -> np.ndarray:
        return self.calendar.slot_of(times) - self._first

    def slots(self, start: int, end: int) -> range:
        """Those that a stretch touches, as far as there are any."""
        first, last = self.slot_of(np.array([start, end - 1])).tolist()
        return range(max(first, 0), min(last + 1, len(self.mean)))

    def times(self, slots: range) -> tuple[int, int]:
        return int(self.edges[slots.start]), int(self.edges[slots.stop])

    def table(self, slots: np.ndarray) -> np.ndarray:
        """[periods, slots of a period]."""
        return slots.reshape(-1, self.size)
