"""A routine's statistics by label, gathered once, from which any run of periods can be left out."""

import functools

import numpy as np

from narrative.data.times import DAY, SLOT, SLOTS, weekday_of
from narrative.history.diary import Diary, Measure
from narrative.history.record import HeldOut

REACH = 6  # slots: a start counts towards the times less than an hour and a half from it
_APART = np.abs((np.arange(SLOTS)[:, None] - np.arange(SLOTS) + SLOTS // 2) % SLOTS - SLOTS // 2)
_NEARNESS = np.maximum(REACH - _APART, 0.0)  # of each slot to each other
WORKDAYS, WEEKEND = (0, 1, 2, 3, 4), (5, 6)


class Sample:
    """Values in rising order, each with its period. The other periods `among` some count as 0."""

    def __init__(
        self, values: np.ndarray, periods: np.ndarray, among: np.ndarray | None = None
    ) -> None:
        known = np.flatnonzero(~np.isnan(values))
        order = known[np.argsort(values[known])]
        self._values, self._periods, self._among = values[order], periods[order], among

    def without(self, held: HeldOut) -> np.ndarray:
        values = self._values[held.spares(self._periods)]
        if self._among is None:
            return values
        return np.concatenate([np.zeros(held.spared(self._among) - len(values)), values])


class DaySlots:
    """A row of slots for each period that has a label, and their sum."""

    def __init__(self, rows: np.ndarray, periods: np.ndarray) -> None:
        self.rows, self._periods = rows, periods
        self._sum = rows.sum(axis=0, dtype=np.int64)

    def without(self, held: HeldOut) -> np.ndarray:
        first, stop = self._periods.searchsorted(held)
        return self._sum - self.rows[first:stop].sum(axis=0, dtype=np.int64)


class Habit:
    """One label in the routine: when its events start, and how long they last."""

    def __init__(self, diary: Diary, label: int, weekdays: tuple[int, ...]) -> None:
        positions, owners = diary.events(label)
        if weekdays:
            kept = np.bincount(weekdays, minlength=7)[diary.weekdays[owners]] > 0
            positions, owners = positions[kept], owners[kept]
        timeline = diary.timeline
        self._start, self._end = timeline.start[positions], timeline.end[positions]
        self._seconds, self._owners = timeline.seconds[positions], owners
        self._heads = np.flatnonzero(owners != np.append(-1, owners[:-1]))
        self.periods = owners[self._heads]  # those that have the label, whole or not
        self._delays = self._start[self._heads] - diary.periods.start[self.periods]
        self._first_slots = self._start[self._heads] % DAY // SLOT
        self._first_counts = np.bincount(self._first_slots, minlength=SLOTS)
        self._diary, self._positions = diary, positions

    def successors(self, held: HeldOut) -> np.ndarray:
        """How often each label comes next and, after those, how often the period ends instead."""
        return self._all_successors - self._successors(slice(*self._owners.searchsorted(held)))

    @functools.cached_property
    def _all_successors(self) -> np.ndarray:
        return self._successors(slice(None))

    def _successors(self, own: slice) -> np.ndarray:
        timeline, following = self._diary.timeline, self._positions[own] + 1
        inside = following[following < self._diary.periods.stop[self._owners[own]]]
        counts = np.bincount(timeline.label[inside], minlength=len(timeline.labels))
        return np.append(counts, len(following) - len(inside))

    def at_least_near(self, held: HeldOut) -> np.ndarray:
        """A bound from below on `nearness`, from each period's first start. It costs far less."""
        own = self._first_slots[slice(*self.periods.searchsorted(held))]
        return (self._first_counts - np.bincount(own, minlength=SLOTS)) @ _NEARNESS

    @functools.cached_property
    def durations(self) -> Sample:
        return Sample(self._seconds, self._owners)

    @functools.cached_property
    def delays(self) -> Sample:
        """The time from a period's start to the label's first event in it."""
        return Sample(self._delays.astype(float), self.periods)

    @functools.cached_property
    def starts(self) -> DaySlots:
        """Whether an event starts in the slot."""
        return DaySlots(self.nearness.rows == REACH, self.periods)

    @functools.cached_property
    def nearness(self) -> DaySlots:
        """`REACH` less the slots to the period's nearest start, or 0."""
        rows = np.zeros((len(self.periods), SLOTS), np.uint8)
        own, slots = self.periods.searchsorted(self._owners), self._start % DAY // SLOT
        for apart in reversed(range(REACH)):  # The nearer starts are written last.
            rows[own, (slots - apart) % SLOTS] = rows[own, (slots + apart) % SLOTS] = REACH - apart
        return DaySlots(rows, self.periods)

    @functools.cached_property
    def ongoing(self) -> DaySlots:
        """Whether an event starts or goes on in the slot."""
        first, last = self._start[:, None] // SLOT, self._end[:, None] // SLOT
        going = (np.arange(SLOTS) - first) % SLOTS <= last - first
        return DaySlots(np.logical_or.reduceat(going, self._heads), self.periods)


class Habits:
    """The habits of one subject, or of all cases."""

    def __init__(self, diary: Diary) -> None:
        self.diary, self._labels = diary, len(diary.timeline.labels)
        # A cell is a label in a period.
        cells = diary.owners * self._labels + diary.timeline.label[diary.periods.owned]
        cells, self._cell_counts = np.unique(cells, return_counts=True)
        self._cell_periods, self._cell_labels = np.divmod(cells, self._labels)
        self._all = self._sums(HeldOut(0, len(diary.periods)))
        self.habit, self.sample = functools.cache(self._habit), functools.cache(self._sample)
        self._final = functools.cache(self._final_periods)

    def _habit(self, label: int, weekdays: tuple[int, ...]) -> Habit:
        """A label's habit on some weekdays, or on all."""
        return Habit(self.diary, label, weekdays)

    def _sample(self, measure: Measure, weekdays: tuple[int, ...]) -> Sample:
        """A measure's final figures. A longest event is known even if its period is not whole."""
        periods, values = self.diary.figures(measure)
        if measure.statistic == "longest":
            return Sample(values, periods)
        final, among = self._final(measure._replace(label=0), weekdays)
        values = np.where(final[periods], values, np.nan)
        return Sample(values, periods, among if measure.statistic == "count" else None)

    def _final_periods(self, measure: Measure, weekdays: tuple[int, ...]) -> tuple[np.ndarray, ...]:
        final = self.diary.complete(measure) & np.isin(self.diary.weekdays, weekdays or range(7))
        return final, np.flatnonzero(final)

    def sums_without(self, held: HeldOut) -> list[np.ndarray]:
        return [every - part for every, part in zip(self._all, self._sums(held), strict=True)]

    def _sums(self, run: HeldOut) -> tuple[np.ndarray, ...]:
        """Over a run of periods: the whole ones by weekday; those with any record; those with each
        label; and by weekday and label, the sums of 1, x and x² for x = log(1 + count)."""
        diary, own, size = self.diary, slice(*run), self._labels
        days = np.bincount(diary.weekdays[own][diary.whole[own]], minlength=7)
        recorded = np.sum((diary.periods.stop[own] > diary.periods.first[own]) | diary.whole[own])
        cells = slice(*self._cell_periods.searchsorted(run))
        owners, labels = self._cell_periods[cells], self._cell_labels[cells]
        keys, logs = diary.weekdays[owners] * size + labels, np.log1p(self._cell_counts[cells])
        sums = [np.bincount(keys, diary.whole[owners] * logs**n, 7 * size) for n in range(3)]
        return days, recorded, np.bincount(labels, minlength=size), np.reshape(sums, (3, 7, size))


class Presence:
    """How many of the routine's periods have each label, on the weekdays that are like `day`."""

    def __init__(self, habits: Habits, held: HeldOut, day: int) -> None:
        # `anywhere` counts among the `recorded` periods, whole or not.
        days, recorded, self.anywhere, moments = habits.sums_without(held)
        choices = (tuple(range(7)), part_of_week(day), (int(weekday_of(day)),))
        sizes = np.array([days[list(chosen)].sum() for chosen in choices])
        sums = np.stack([moments[:, list(chosen)].sum(axis=1) for chosen in choices])
        choice = np.zeros(len(self.anywhere), int)
        if not habits.diary.periods.are_cases:
            choice[_stands_apart(sizes[1], sums[1], sizes[0], sums[0])] = 1
            choice[_stands_apart(sizes[2], sums[2], sizes[1], sums[1])] = 2
        self._weekdays, self._choice = ((), *choices[1:]), choice
        self.recorded, self.whole = int(recorded), int(sizes[0])
        self.peers = sizes[choice]  # how many whole periods fall on each label's weekdays
        self.seen = np.rint(sums[choice, 0, np.arange(len(choice))]).astype(int)  # among those

    def weekdays_of(self, label: int) -> tuple[int, ...]:
        """All (empty), or else the part of the week or the one weekday on which it differs."""
        return self._weekdays[self._choice[label]]


def part_of_week(day: int) -> tuple[int, ...]:
    return WEEKEND if weekday_of(day) in WEEKEND else WORKDAYS


def _stands_apart(size: int, part: np.ndarray, out_of: int, whole: np.ndarray) -> np.ndarray:
    """For each label, whether some days' counts differ from the rest by three standard errors."""
    if size < 3 or out_of - size < 3:
        return np.zeros(part.shape[1], bool)
    variance = whole[2] / out_of - (whole[1] / out_of) ** 2
    difference = part[1] / size - (whole[1] - part[1]) / (out_of - size)
    return (variance > 1e-9) & (difference**2 > 9 * variance * (1 / size + 1 / (out_of - size)))
