"""A log summed up period by period: how often and how long each label was, by day and by night."""

import functools
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from narrative.data.times import DAY, SLOT, weekday_of
from narrative.history.nights import hours_from, usual_time
from narrative.history.periods import Periods
from narrative.history.timeline import NONE, Timeline


class Measure(NamedTuple):
    """One figure that each period has."""

    label: int
    statistic: Literal["count", "total", "longest"]  # events, or their seconds
    at_night: bool = False  # only from bedtime to getting up


class Diary:
    """One subject's periods, or all cases.

    Attributes:
        bed: For each period, the position of the first sleep of the night that ends in it, or NONE.
        rise: Likewise, that night's last sleep.
    """

    def __init__(
        self, timeline: Timeline, periods: Periods, whole: np.ndarray, nights: Periods
    ) -> None:
        """`nights` are the same events cut from sleep to sleep, where the log has nights."""
        self.timeline, self.periods, self.whole = timeline, periods, whole
        self._own = periods.owned
        self.bed, self.rise = np.full((2, len(periods)), NONE)
        slept = np.flatnonzero(nights.waking != NONE)
        owners = slept if nights is periods else periods.day.searchsorted(nights.day[slept])
        slept, owners = slept[owners < len(periods)], owners[owners < len(periods)]
        self.bed[owners], self.rise[owners] = nights.first[slept], nights.waking[slept]

    @functools.cached_property
    def weekdays(self) -> np.ndarray:
        return weekday_of(self.periods.day)

    @functools.cached_property
    def _by_label(self) -> dict[int, np.ndarray]:
        return self.timeline.by_label(self._own.start, self._own.stop)

    @functools.cached_property
    def sizes(self) -> np.ndarray:
        """How many events each label has."""
        return np.bincount(self.timeline.label[self._own], minlength=len(self.timeline.labels))

    @functools.cached_property
    def owners(self) -> np.ndarray:
        """The period of each of the positions that the periods own."""
        return np.repeat(np.arange(len(self.periods)), self.periods.stop - self.periods.first)

    def events(self, label: int, at_night: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The positions of a label's events, and the period that each counts for."""
        positions = self._by_label.get(label, np.zeros(0, int))
        if not at_night:
            return positions, self.owners[positions - self._own.start]
        slept = np.flatnonzero(self.bed != NONE)
        if not len(slept):
            return positions[:0], positions[:0]
        owners = slept[np.maximum(self.bed[slept].searchsorted(positions, "right") - 1, 0)]
        inside = (self.bed[owners] <= positions) & (positions <= self.rise[owners])
        return positions[inside], owners[inside]

    def figures(self, measure: Measure) -> tuple[np.ndarray, np.ndarray]:
        """The periods that have the label, whole or not, and the figure of each."""
        positions, owners = self.events(measure.label, measure.at_night)
        heads = np.flatnonzero(owners != np.append(NONE, owners[:-1]))
        if measure.statistic == "count":
            return owners[heads], np.bincount(owners)[owners[heads]]
        join = np.fmax if measure.statistic == "longest" else np.add
        return owners[heads], join.reduceat(self.timeline.seconds[positions], heads)

    def values(self, measure: Measure) -> np.ndarray:
        """Every period's figure. It is NaN where it cannot be known."""
        values = np.full(len(self.periods), np.nan if measure.statistic == "longest" else 0.0)
        values.put(*self.figures(measure))
        return np.where(self.bed == NONE, np.nan, values) if measure.at_night else values

    def complete(self, measure: Measure) -> np.ndarray:
        """The periods whose figure is final. A night is over once the person is up and about."""
        if measure.at_night:
            return (self.bed != NONE) & (self.rise + 1 < self._own.stop)
        return self.whole

    def has_any(self, labels: Sequence[int], slots: np.ndarray | None = None) -> np.ndarray:
        """The periods with an event of one of the labels, at any time of day or in some `slots`."""
        present = np.zeros(len(self.periods), bool)
        for positions, owners in map(self.events, labels):
            kept = ... if slots is None else slots[self.timeline.start[positions] % DAY // SLOT]
            present[owners[kept]] = True
        return present

    @functools.cached_property
    def usual_bedtime(self) -> int:
        return usual_time(self.timeline.start[self.bed[self.bed != NONE]])

    @functools.cached_property
    def bedtimes(self) -> np.ndarray:
        """When each night began, on a scale that does not break at midnight. NaN without one."""
        hours = hours_from(self.timeline.start[self.bed], self.usual_bedtime)
        return np.where(self.bed == NONE, np.nan, hours)

    @functools.cached_property
    def risings(self) -> np.ndarray:
        """Likewise, when each night ended."""
        known = (self.rise != NONE) & ~np.isnan(self.timeline.seconds[self.rise])
        times = self.timeline.end[self.rise]
        return np.where(known, hours_from(times, usual_time(times[known])), np.nan)
