"""A log summed up period by period: how often and how long each label was, by day and by night."""

import functools
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from narrative.data.times import DAY, SLOT, weekday_of
from narrative.domains import Domain
from narrative.history.acts import Acts
from narrative.history.nights import adjoining, hours_from, usual_time
from narrative.history.periods import Periods
from narrative.history.timeline import NONE, Timeline


class Measure(NamedTuple):
    """One figure that each period has."""

    label: int
    statistic: Literal["count", "total", "longest"]  # acts, or their seconds
    at_night: bool = False  # only from bedtime to getting up


class Diary:
    """One subject's periods, or all cases.

    Attributes:
        bed: For each period, the position of the first sleep of the night that ends in it, or NONE.
        rise: Likewise, that night's last sleep.
    """

    def __init__(
        self,
        timeline: Timeline,
        periods: Periods,
        whole: np.ndarray,
        nights: Periods,
        domain: Domain,
    ) -> None:
        """`nights` are the same events cut from sleep to sleep, where the log has nights."""
        self.timeline, self.periods, self.whole = timeline, periods, whole
        self._own, self._domain = periods.owned, domain
        self.parts = Acts(timeline, domain)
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

    def acts(self, labels: Sequence[int], at_night: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Like `events`, for labels taken together, but with only the first part of each act."""
        found = np.concatenate([self.events(label, at_night) for label in labels], axis=1)
        positions, owners = found[:, found[0].argsort(kind="stable")]
        kept = self.parts.begun_by(positions) | (np.diff(owners, prepend=NONE) != 0)
        return positions[kept], owners[kept]

    @functools.cached_property
    def naps(self) -> np.ndarray:
        """The positions of all sleep out of bed."""
        codes = self._domain.elsewhere.codes(self.timeline.labels)
        own = [self.events(code)[0] for code in codes if code != self._sleep]
        return np.sort(np.concatenate([np.zeros(0, int), *own]))

    @functools.cached_property
    def night_naps(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions of those that belong to a night, and the period in which that ends."""
        if self._sleep == NONE or not len(self.naps):
            return self.naps[:0], self.naps[:0]
        sleeps, owners = self.events(self._sleep, at_night=True)
        naps, anchors = adjoining(self.timeline, sleeps, self.naps)
        return naps, owners[sleeps.searchsorted(anchors)]

    def naps_of(self, measure: Measure, index: int) -> np.ndarray:
        """Those that count towards a period's figure, which only the night's sleep has."""
        naps, owners = self.night_naps
        return naps[(owners == index) & (measure == Measure(self._sleep, "total", at_night=True))]

    @functools.cached_property
    def _sleep(self) -> int:
        beds = self.bed[self.bed != NONE]
        return int(self.timeline.label[beds[0]]) if len(beds) else NONE

    def figures(self, measure: Measure) -> tuple[np.ndarray, np.ndarray]:
        """The periods that have the label, whole or not, and the figure of each."""
        positions, owners = self.events(measure.label, measure.at_night)
        if measure.statistic == "count" and measure.label in self.parts.joined:
            positions, owners = self.acts([measure.label], measure.at_night)
        heads = np.flatnonzero(owners != np.append(NONE, owners[:-1]))
        if measure.statistic == "count":
            return owners[heads], np.bincount(owners)[owners[heads]]
        join = np.fmax if measure.statistic == "longest" else np.add
        seconds = join.reduceat(self.timeline.seconds[positions], heads)
        if measure == Measure(self._sleep, "total", at_night=True):
            naps, nights = self.night_naps
            added = np.bincount(nights, self.timeline.seconds[naps], len(self.periods))
            seconds += added[owners[heads]]
        return owners[heads], seconds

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
    def attended(self) -> np.ndarray:
        """The periods with any act of the subject's own, whole or not."""
        others = self._domain.others.codes(self.timeline.labels)
        own = ~np.isin(self.timeline.label[self._own], others)
        return np.bincount(self.owners[own], minlength=len(self.periods)) > 0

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
