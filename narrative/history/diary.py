"""A log summed up period by period: how often and how long each label was, by day and by night."""

import functools
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from narrative.data.times import weekday_of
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
    def _by_label(self) -> tuple[np.ndarray, np.ndarray]:
        labels = self.timeline.label[self._own]
        narrow = labels.astype(np.min_scalar_type(len(self.timeline.labels)))  # sorts far faster
        sizes = np.bincount(labels, minlength=len(self.timeline.labels))
        return self._own.start + np.argsort(narrow, kind="stable"), np.append(0, sizes.cumsum())

    @property
    def sizes(self) -> np.ndarray:
        """How many events each label has."""
        return np.diff(self._by_label[1])

    @functools.cached_property
    def owners(self) -> np.ndarray:
        """The period of each of the positions that the periods own."""
        return np.repeat(np.arange(len(self.periods)), self.periods.stop - self.periods.first)

    def events(self, label: int, at_night: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The positions of a label's events, and the period that each counts for."""
        order, edges = self._by_label
        positions = order[edges[label] : edges[label + 1]]
        if not at_night:
            return positions, self.owners[positions - self._own.start]
        slept = np.flatnonzero(self.bed != NONE)
        if not len(slept):
            return positions[:0], positions[:0]
        owners = slept[np.maximum(self.bed[slept].searchsorted(positions, "right") - 1, 0)]
        inside = (self.bed[owners] <= positions) & (positions <= self.rise[owners])
        return positions[inside], owners[inside]

    def values(self, measure: Measure) -> np.ndarray:
        """Each period's figure, whole or not. It is NaN where it cannot be known."""
        positions, owners = self.events(measure.label, measure.at_night)
        size, seconds = len(self.periods), self.timeline.seconds[positions]
        if measure.statistic == "longest":
            values = np.full(size, np.nan)
            if len(owners):
                heads = np.flatnonzero(np.diff(owners, prepend=-1))
                values[owners[heads]] = np.fmax.reduceat(seconds, heads)
        else:
            weights = seconds if measure.statistic == "total" else None
            values = np.bincount(owners, weights, size).astype(float)
        return np.where(self.bed == NONE, np.nan, values) if measure.at_night else values

    def complete(self, measure: Measure) -> np.ndarray:
        """The periods whose figure is final. A night is over once the person is up and about."""
        if measure.at_night:
            return (self.bed != NONE) & (self.rise + 1 < self._own.stop)
        return self.whole

    def has_any(self, labels: Sequence[int]) -> np.ndarray:
        """The periods with an event of one of the labels."""
        present = np.zeros(len(self.periods), bool)
        for label in labels:
            present[self.events(label)[1]] = True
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
