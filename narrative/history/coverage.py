"""Which parts of its periods a log covers: it starts, it stops, and it may have gaps."""

import numpy as np

from narrative.data.calendar import PeriodKind
from narrative.data.times import DAY, HOUR, MINUTE, SLOT, SLOTS, weekday_of
from narrative.history.periods import Periods
from narrative.history.timeline import NONE, Timeline

LONGEST_ACTIVITY = 18 * HOUR
_FEWEST_DAYS = 4
_SHORTEST_GAP = HOUR
_SHORTEST_GAP_BETWEEN_ACTIVITIES = 4 * HOUR  # labelled activities leave more time unaccounted for
_MARGIN = _SHORTEST_GAP // 2  # by which a gap may reach into a period without touching it
_NEGLIGIBLE_ACTIVITY = 0.1


class Rhythm:
    """When a subject's log is busy, and how long it is ordinarily silent."""

    def __init__(self, timeline: Timeline, own: slice) -> None:
        slots = timeline.start[own] % DAY // SLOT
        self.activity = np.bincount(slots, minlength=SLOTS) / max(len(slots), 1)
        # By the weekday on which it begins. More is a gap.
        self.longest_silence = np.full(7, 2.0 * DAY)
        begins, lengths = _silences(timeline, own)
        days, heads = np.unique(np.maximum.accumulate(begins) // DAY, return_index=True)
        if len(days) < _FEWEST_DAYS:
            return
        longest = np.maximum.reduceat(lengths, heads)
        weekdays = weekday_of(days)
        weekly = np.zeros(7)  # a silence that comes every week, such as a weekend, is no gap
        for weekday in range(7):
            same = longest[weekdays == weekday]
            weekly[weekday] = np.quantile(same, 0.5, method="lower") if len(same) > 1 else 0
        plain = longest[weekly[weekdays] <= 2 * np.median(longest)]
        low, high = np.quantile(plain, [0.25, 0.75], method="lower")
        # The more the days' silences vary, as a sparse log's do, the longer a gap has to be.
        factor = np.clip((high / max(low, 1)) ** 1.5, 2, 8)
        lasting = np.mean(timeline.length[own] >= MINUTE) > 0.5
        floor = _SHORTEST_GAP_BETWEEN_ACTIVITIES if lasting else _SHORTEST_GAP
        self.longest_silence = np.maximum(1.5 * weekly, max(floor, factor * high))


class Coverage:
    """The gaps in one subject's log, and the periods that it covers whole.

    Attributes:
        begins: The first event's start, or the first period's if recording ran until `since`.
        ends: The last event's end, or `through` if recording is known to have gone on.
        outlasts_the_subject: Whether `ends` is later than the subject's own last event.
        gaps: For each gap, its start and its end.
        whole: For each period, whether it can stand for a full one.
    """

    def __init__(
        self,
        timeline: Timeline,
        periods: Periods,
        rhythm: Rhythm,
        since: int | None = None,
        through: int | None = None,
    ) -> None:
        self._periods, self._rhythm = periods, rhythm
        self._dates_only = timeline.dates_only
        own = slice(int(periods.first[0]), int(periods.stop[-1] + periods.closes[-1]))
        first, last = int(timeline.start[own].min()), int(timeline.end[own].max())
        self.begins = first if since is None else int(periods.start[0])
        self.ends = last if through is None else max(through, last)
        self.outlasts_the_subject = self.ends > last
        since = first if since is None else min(since, first)
        self.gaps = np.zeros((0, 2), np.int64)
        self.whole = np.ones(len(periods), bool)
        if periods.are_cases:
            return
        starts, lengths = _silences(timeline, own)
        starts = np.concatenate([[since], starts, [last]])
        lengths = np.concatenate([[first - since], lengths, [self.ends - last]])
        ends = np.append(timeline.start[own], self.ends)
        long = lengths > rhythm.longest_silence[weekday_of(starts // DAY)]
        self.gaps = np.stack([starts[long], ends[long]], axis=1)
        for start, end in self.gaps:
            first = periods.end.searchsorted(start + _MARGIN, "right")
            self.whole[first : periods.start.searchsorted(end - _MARGIN)] = False
        self.whole[0] &= not self.starts_late(0)
        self.whole[-1] &= not self.stops_early(len(periods) - 1)

    def gaps_in(self, index: int) -> list[tuple[int, int]]:
        first = np.searchsorted(self.gaps[:, 1], self._periods.start[index] + _MARGIN, "right")
        stop = np.searchsorted(self.gaps[:, 0], self._periods.end[index] - _MARGIN)
        return [(start, end) for start, end in self.gaps[first:stop].tolist()]

    def brief_gaps_in(self, index: int) -> list[tuple[int, int]]:
        """Its gaps, if one activity could fill each and the log lacks nothing else of it."""
        gaps = self.gaps_in(index)
        brief = gaps and all(end - start <= LONGEST_ACTIVITY for start, end in gaps)
        return gaps if brief and not (self.starts_late(index) or self.stops_early(index)) else []

    def starts_late(self, index: int) -> bool:
        """Whether the log starts after a fair part of the period's usual activity."""
        periods = self._periods
        if periods.are_cases or periods.start[index] >= self.begins:
            return False
        without_its_night = periods.kind is PeriodKind.SLEEP and periods.waking[index] == NONE
        return bool(without_its_night) or self._matters(periods.start[index], self.begins)

    def stops_early(self, index: int) -> bool:
        periods = self._periods
        if periods.are_cases:
            return False
        return self._is_under_way(index) or self._matters(self.ends, periods.end[index])

    def _is_under_way(self, index: int) -> bool:
        """In a log of dates alone, whether the present moment falls within a period."""
        inside = self._periods.start[index] < self.ends < self._periods.end[index]
        return bool(self._dates_only and self.outlasts_the_subject and inside)

    def covered_slots(self, index: int) -> np.ndarray | None:
        """The times of day that the log covers in a period; None if it covers them all."""
        start, end = int(self._periods.start[index]), int(self._periods.end[index])
        last = self.ends
        if self._dates_only:  # A date stands for its whole day, unless that day is still going on.
            last = last - last % DAY if self._is_under_way(index) else last + DAY
        holes = [(start, self.begins), (last, end), *self.gaps_in(index)]
        unseen = np.any([slots_between(max(a, start), min(b, end)) for a, b in holes], axis=0)
        return ~unseen if unseen.any() else None

    def activity_between(self, start: int, end: int) -> float:
        """The share of a usual day's events that start in the hours of a silence."""
        # The slots at either edge hold recorded events, which must not count as unseen.
        return float(self._rhythm.activity[slots_between(start + SLOT, end - SLOT)].sum())

    def _matters(self, start: int, end: int) -> bool:
        return self.activity_between(start, end) >= _NEGLIGIBLE_ACTIVITY


def _silences(timeline: Timeline, own: slice) -> tuple[np.ndarray, np.ndarray]:
    """After each event but the last: when all events so far are over, and the wait from then."""
    # Days away from home are as unseen as days with no record.
    absent = (timeline.label[own] == timeline.away) & (timeline.length[own] > LONGEST_ACTIVITY)
    length = timeline.length[own] * ~absent
    over = np.maximum.accumulate(timeline.instant[own] + length)[:-1]
    waits = np.maximum(timeline.instant[own][1:] - over, 0)
    return np.maximum.accumulate(timeline.start[own] + length)[:-1], waits


def slots_between(start: int, end: int) -> np.ndarray:
    """The slots of the day that a stretch of time touches."""
    touched = np.zeros(SLOTS, bool)
    if end > start:
        first = start // SLOT
        touched[np.arange(first, min((end - 1) // SLOT + 1, first + SLOTS)) % SLOTS] = True
    return touched
