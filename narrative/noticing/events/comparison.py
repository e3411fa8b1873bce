"""The periods of a log that share one routine, beside that routine's own periods."""

import dataclasses
import functools

import numpy as np

from narrative.data.calendar import PeriodKind
from narrative.data.times import DAY, HOUR
from narrative.history.coverage import Coverage, Rhythm
from narrative.history.diary import Diary
from narrative.history.periods import Periods, cut
from narrative.history.record import HeldOut
from narrative.history.timeline import NONE, Span, Timeline
from narrative.noticing.events.amounts import Amounts
from narrative.noticing.events.essentials import Essentials
from narrative.noticing.events.habits import Habits
from narrative.noticing.events.period import JudgedPeriod
from narrative.noticing.events.setup import Setup
from narrative.noticing.events.waits import Waits

_LATELY = 14 * DAY
_ADJOINING = 3 * HOUR  # a cut at the usual bedtime is only near the real one


class Comparison:
    """One subject's periods, or all the cases: those that are `told`, and the routine's `known`.

    It holds the tables that the detectors build once and use for each period.
    """

    def __init__(self, setup: Setup, subject: int, through: int | None) -> None:
        self.setup, self.record, self.watchlist = setup, setup.record, setup.watchlist
        self._subject, self._through, timeline = subject, through, setup.record.timeline
        naps = set(setup.record.domain.elsewhere.codes(timeline.labels)) - {setup.scheme.sleep}
        self._scheme = dataclasses.replace(setup.scheme, naps=tuple(naps))
        self.periods = cut(timeline, subject, self._scheme, through)
        self.positions = timeline.positions(subject)  # of no use for cases
        known, name = setup.known, timeline.subjects[subject]
        unnamed = len(known.subjects) == 1 and "" in (*known.subjects, name)
        pooled = len(known) and (self.periods.are_cases or unnamed)
        self._match = 0 if pooled else setup.known_subjects.get(name)  # the routine's subject

    def subject(self, index: int = 0) -> str | None:
        number = index if self.periods.are_cases else self._subject
        return self.record.timeline.subjects[number] or None

    @functools.cached_property
    def coverage(self) -> Coverage:
        since, through = self._adjoining_history()
        timeline = self.record.timeline
        return Coverage(timeline, self.periods, self._rhythm, since, self._through or through)

    @functools.cached_property
    def told(self) -> Diary:
        return self._diary(self.record.timeline, self._subject, self.periods, self.coverage)

    @functools.cached_property
    def known(self) -> Diary:
        """Where the routine lacks the subject, `held_out` leaves none of these periods in."""
        known, scheme = self.setup.known, self._scheme
        is_its_own = known is self.record.timeline and self._through is None and not scheme.paper
        if self._match is None or is_its_own:
            return self.told
        scheme = dataclasses.replace(scheme, kind=self.periods.kind, paper=False)
        periods = cut(known, self._match, scheme)
        return self._diary(known, self._match, periods, Coverage(known, periods, self._rhythm))

    @functools.cached_property
    def habits(self) -> Habits:
        return Habits(self.known)

    @functools.cached_property
    def essentials(self) -> Essentials:
        return Essentials(self.known, self.watchlist)

    @functools.cached_property
    def amounts(self) -> Amounts:
        return Amounts(self.setup, self.known, self.essentials.share)

    @functools.cached_property
    def waits(self) -> Waits:
        return Waits(self.record.timeline, self.known.timeline, self.setup.now)

    def held_out(self, indices: range) -> HeldOut:
        """The routine's periods that overlap these, and with `earlier_only` all that follow."""
        known = self.known.periods
        if self._match is None:
            return HeldOut(0, len(known))
        start, end = self.periods.start[indices[0]], self.periods.end[indices[-1]]
        same = self.setup.known_subjects.get(self.subject(indices[0]) or "")
        if not self.periods.are_cases:
            first = int(known.end.searchsorted(start, "right"))
            stop = max(int(known.start.searchsorted(end)), first)
        elif same is not None and known.start[same] <= end and start <= known.end[same]:
            first, stop = same, same + 1
        else:
            first = stop = int(known.start.searchsorted(start))
        return HeldOut(first, len(known) if self.setup.options.earlier_only else stop)

    def span(self, held: HeldOut) -> Span:
        """The positions of the routine's events, less those `held`."""
        if self._match is None:
            return Span.whole(0, 0)
        periods, owned = self.known.periods, self.known.periods.owned
        skip, resume = (int(periods.first[at]) if at < len(periods) else owned.stop for at in held)
        return Span(owned.start, skip, resume, owned.stop)

    def judged(self, index: int, held: HeldOut) -> JudgedPeriod:
        return JudgedPeriod(
            record=self.record,
            positions=range(self.periods.first[index], self.periods.stop[index]),
            index=index,
            day=int(self.periods.day[index]),
            known=self.known,
            held=held,
            told=self.told,
            coverage=self.coverage,
            habits=self.habits,
            setup=self.setup,
        )

    @functools.cached_property
    def _rhythm(self) -> Rhythm:
        """From the routine, unless the told log is the longer of the two."""
        timeline, own = self.record.timeline, self.positions
        if self._match is not None:
            known = self.setup.known.positions(self._match)
            if known.stop - known.start >= own.stop - own.start:
                timeline, own = self.setup.known, known
        return Rhythm(timeline, own)

    def _adjoining_history(self) -> tuple[int | None, int | None]:
        """Where a history stops just before the log's periods, and resumes just after them.

        The two are then one recording, and today's file does not "start late" at its first event.
        """
        if self.periods.are_cases or self._match is None:
            return None, None
        known, pool = self.setup.known, self.setup.known.positions(self._match)
        own = self.record.timeline.start[self.positions]
        before = known.end[pool][known.start[pool] < own[0]]
        after = known.start[pool][known.start[pool] > own[-1]]
        slack = _ADJOINING if self.periods.kind is PeriodKind.SLEEP else HOUR // 2
        reach = min(self._rhythm.longest_silence.min(), DAY)
        stops = len(before) and -reach <= before.max() - self.periods.start[0] <= slack
        resumes = len(after) and -slack <= after.min() - self.periods.end[-1] <= reach
        return int(before.max()) if stops else None, int(after.min()) if resumes else None

    def _diary(self, timeline: Timeline, subject: int, periods: Periods, seen: Coverage) -> Diary:
        scheme, nights = self._scheme, periods
        if scheme.kind is PeriodKind.DAY and scheme.sleep != NONE:
            nights = cut(timeline, subject, dataclasses.replace(scheme, kind=PeriodKind.SLEEP))
        return Diary(timeline, periods, seen.whole, nights, self.record.domain)


def comparisons(setup: Setup, *, to_the_end: bool = False) -> list[Comparison]:
    """With `to_the_end`, a subject that has lately fallen silent runs on to the log's end."""
    timeline = setup.record.timeline
    if setup.scheme.kind is PeriodKind.CASE:
        return [Comparison(setup, 0, setup.now)]
    lasts = np.maximum.reduceat(timeline.start, timeline.bounds[:-1])
    end = int(lasts.max())
    silent = (to_the_end and setup.now is None) & (lasts < end) & (lasts >= end - _LATELY)
    return [Comparison(setup, i, end if silent[i] else setup.now) for i in range(len(lasts))]
