"""Setting a log beside a routine: one set of labels, one way of cutting, and what to hold out."""

import dataclasses
import functools

import numpy as np

from narrative.data.calendar import PeriodKind
from narrative.data.log import EventLog
from narrative.data.times import DAY, HOUR
from narrative.domains import Domain
from narrative.errors import InputError
from narrative.history.coverage import Coverage, Rhythm
from narrative.history.diary import Diary
from narrative.history.knowledge import Knowledge
from narrative.history.periods import Periods, Scheme, cut
from narrative.history.record import HeldOut, Record
from narrative.history.terms import boundary_label, in_shared_terms
from narrative.history.timeline import NONE, Timeline
from narrative.mining import Counts
from narrative.mining.routine import Routine, is_paper
from narrative.noticing.events.habits import Habits
from narrative.noticing.events.lapses import Lapses
from narrative.noticing.events.scene import FEWEST_PERIODS, Scene
from narrative.noticing.events.troubles import Troubles
from narrative.noticing.events.waits import Waits
from narrative.noticing.events.watchlist import Watchlist
from narrative.options import Options

_LATELY = 14 * DAY
_ADJOINING = 3 * HOUR  # a cut at the usual bedtime is only near the real one


class Comparison:
    """A log and a routine, in the same terms."""

    def __init__(
        self,
        log: EventLog,
        routine: Routine | None,
        domain: Domain,
        options: Options,
        now: int | None = None,
    ) -> None:
        """Without a `routine`, the log is its own. `now` is a time after its last event."""
        own, paper, day_start = Timeline.of(log), is_paper(options.preset), options.day_start
        period = PeriodKind(options.period) if options.period else None
        self._routine = routine = routine or Routine(own, log.subjects_are_cases)
        self.known, told = in_shared_terms(routine.timeline, own, domain, outings=not paper)
        self.now, self.watchlist = (
            now,
            Watchlist(domain, told.labels, options.watch, options.ignore),
        )
        self.record = Record(log, told, Knowledge(domain, log, told))
        sleep = boundary_label(self.known, domain, by_words=not paper)
        if told.dates_only:
            _check_dates_alone(period, day_start, log)
            sleep = NONE  # a date does not show where a night begins
        _check(period, day_start, sleep, log)
        kind = period
        if kind in (None, PeriodKind.WEEK, PeriodKind.MONTH):
            kind = PeriodKind.SLEEP if sleep != NONE and day_start is None else PeriodKind.DAY
        if period is None and day_start is None and sleep == NONE and log.has_subjects:
            cases = log.subjects_are_cases or routine.of_cases or _short_lived(self.known)
            kind = PeriodKind.CASE if cases else kind
        self.scheme = Scheme(
            kind=PeriodKind(kind or PeriodKind.DAY),
            day_start=round((day_start or 0) * HOUR),
            sleep=sleep,
            shortest_sleep=domain.boundary_duration,
            spacing=domain.boundary_spacing,
            paper=paper,
        )
        self.known_subjects = {name: i for i, name in enumerate(self.known.subjects)}
        if len(self.known_subjects) > 1 and not log.has_subjects:
            raise InputError(
                f"{log.source}: the history has {len(self.known_subjects)} subjects, but this log "
                "has none. Name its subject column with --subject_column."
            )

    @functools.cached_property
    def counts(self) -> Counts:
        routine = self._routine
        return routine.counts if self.known is routine.timeline else Counts(self.known)

    def strands(self, *, to_the_end: bool = False) -> list["Strand"]:
        """With `to_the_end`, a subject that has lately fallen silent runs on to the log's end."""
        timeline = self.record.timeline
        if self.scheme.kind is PeriodKind.CASE:
            return [Strand(self, 0, self.now)]
        if self.now is not None:
            return [Strand(self, i, self.now) for i in range(len(timeline.subjects))]
        lasts = np.maximum.reduceat(timeline.start, timeline.bounds[:-1])
        end = int(lasts.max())
        silent = to_the_end & (lasts < end) & (lasts >= end - _LATELY)
        return [Strand(self, i, end if silent[i] else None) for i in range(len(lasts))]


class Strand:
    """The part of a log that shares one routine: one subject's periods, or all the cases.

    It holds the tables that the detectors build once and use for each of those periods. Names that
    start with `known` are about the routine, and the others about the log that is told.
    """

    def __init__(self, comparison: Comparison, subject: int, through: int | None = None) -> None:
        self.comparison, self._subject, self._through = comparison, subject, through
        self.record = comparison.record
        self.periods = cut(self.record.timeline, subject, comparison.scheme, through)
        self._is_cases = self.periods.are_cases
        known = comparison.known
        self._match = comparison.known_subjects.get(self.record.timeline.subjects[subject])
        unnamed = len(known.subjects) == 1 and "" in (*known.subjects, self.subject(0) or "")
        if len(known) and (self._is_cases or unnamed):
            self._match = 0

    def subject(self, index: int) -> str | None:
        return self.record.timeline.subjects[index if self._is_cases else self._subject] or None

    @property
    def has_routine(self) -> bool:
        return self._match is not None

    @functools.cached_property
    def _rhythm(self) -> Rhythm:
        """From the routine, unless the told log is the longer of the two."""
        if self._is_cases:
            return Rhythm(activity=np.zeros(0), longest_silence=np.zeros(0))
        timeline, own = self.record.timeline, self.record.timeline.positions(self._subject)
        if self._match is not None:
            known = self.comparison.known.positions(self._match)
            if known.stop - known.start >= own.stop - own.start:
                timeline, own = self.comparison.known, known
        return Rhythm.of(timeline, own)

    @functools.cached_property
    def coverage(self) -> Coverage:
        since, through = self._adjoining_history()
        through = self._through or through
        timeline = self.record.timeline
        return Coverage(timeline, self.periods, self._rhythm, since=since, through=through)

    def _adjoining_history(self) -> tuple[int | None, int | None]:
        """Where a history stops just before the log's periods, and resumes just after them.

        The two are then one recording, and today's file does not "start late" at its first event.
        """
        if self._is_cases or self._match is None:
            return None, None
        known, pool = self.comparison.known, self.pool()
        own = self.record.timeline.start[self.record.timeline.positions(self._subject)]
        starts, before = known.start[pool], known.start[pool] < own[0]
        after = starts[starts > own[-1]]
        slack = _ADJOINING if self.periods.kind is PeriodKind.SLEEP else HOUR // 2
        reach = min(self._rhythm.longest_silence.min(), DAY)
        since = through = None
        if before.any():
            stopped = int(known.end[pool][before].max())
            since = stopped if -reach <= stopped - self.periods.start[0] <= slack else None
        if len(after) and -slack <= after.min() - self.periods.end[-1] <= reach:
            through = int(after.min())
        return since, through

    @functools.cached_property
    def habits(self) -> Habits:
        return Habits(self.known_diary)

    @functools.cached_property
    def diary(self) -> Diary:
        return self._diary(self.record.timeline, self._subject, self.periods, self.coverage.whole)

    @functools.cached_property
    def known_diary(self) -> Diary:
        if self._match is None:  # `held_out` leaves none of these periods in
            return self.diary
        known = self.comparison.known
        scheme = dataclasses.replace(self.comparison.scheme, kind=self.periods.kind, paper=False)
        periods = cut(known, self._match, scheme)
        whole = Coverage(known, periods, self._rhythm).whole
        return self._diary(known, self._match, periods, whole)

    @functools.cached_property
    def troubles(self) -> Troubles:
        watchlist, sleep = self.comparison.watchlist, self.comparison.scheme.sleep
        return Troubles(self.diary, self.known_diary, watchlist, sleep, self.lapses.staples)

    @functools.cached_property
    def lapses(self) -> Lapses:
        return Lapses(self.diary, self.known_diary, self.comparison.watchlist)

    @functools.cached_property
    def waits(self) -> Waits:
        return Waits(self.record.timeline, self.known_diary.timeline, self.comparison.now)

    def _diary(
        self, timeline: Timeline, subject: int, periods: Periods, whole: np.ndarray
    ) -> Diary:
        scheme = self.comparison.scheme
        nights = periods if periods.kind is PeriodKind.SLEEP else None
        if scheme.kind is PeriodKind.DAY and scheme.sleep != NONE:
            nights = cut(timeline, subject, dataclasses.replace(scheme, kind=PeriodKind.SLEEP))
        return Diary(timeline, periods, whole, nights)

    def pool(self) -> slice:
        """The routine's positions."""
        known = self.comparison.known
        if self._match is None:
            return slice(0, 0)
        return slice(0, len(known)) if self._is_cases else known.positions(self._match)

    def held_out(self, indices: range, *, earlier_only: bool) -> HeldOut:
        """The routine's periods that overlap these, and with `earlier_only` all that follow."""
        known = self.habits.periods
        if self._match is None:
            return HeldOut(0, len(known))
        start, end = self.periods.start[indices[0]], self.periods.end[indices[-1]]
        if self._is_cases:
            first, stop = self._same_case(known, indices[0])
        else:
            first = int(known.end.searchsorted(start, "right"))
            stop = max(int(known.start.searchsorted(end)), first)
        return HeldOut(first, len(known) if earlier_only else stop)

    def scene(self, index: int, held: HeldOut, threshold: float | None) -> Scene:
        return Scene(
            record=self.record,
            periods=self.periods,
            coverage=self.coverage,
            positions=range(self.periods.first[index], self.periods.stop[index]),
            index=index,
            day=int(self.periods.day[index]),
            known=self.known_diary,
            counts=self.comparison.counts,
            habits=self.habits,
            held=held,
            threshold=threshold,
        )

    def _same_case(self, known: Periods, index: int) -> tuple[int, int]:
        same = self.comparison.known_subjects.get(self.subject(index) or "")
        start, end = self.periods.start[index], self.periods.end[index]
        if same is not None and known.start[same] <= end and start <= known.end[same]:
            return same, same + 1
        place = int(known.start.searchsorted(start))
        return place, place


def _short_lived(timeline: Timeline) -> bool:
    """Whether there are many subjects, and most are active on too few days to have a routine."""
    if len(timeline.subjects) <= FEWEST_PERIODS:
        return False
    new_day = (np.diff(timeline.start // DAY, prepend=0) != 0) | (timeline.depth == 0)
    return bool(np.median(np.add.reduceat(new_day, timeline.bounds[:-1])) <= FEWEST_PERIODS)


def _check_dates_alone(period: PeriodKind | None, day_start: float | None, log: EventLog) -> None:
    if day_start or period is PeriodKind.SLEEP:
        flag = "--day_start" if day_start else "--period=sleep"
        raise InputError(
            f"{log.source}: the log has dates but no times of day, so it can only be cut at "
            f"midnight. Drop {flag}."
        )


def _check(period: PeriodKind | None, day_start: float | None, sleep: int, log: EventLog) -> None:
    if period is PeriodKind.HOUR:
        raise InputError(
            f"{log.source}: an hour holds too little of a routine to judge. Use --period=day, "
            "with --now for the day so far."
        )
    if day_start is not None and period in (PeriodKind.SLEEP, PeriodKind.CASE):
        raise InputError("--day_start applies to days and weeks. Drop it, or change --period.")
    if period is PeriodKind.SLEEP and sleep == NONE:
        raise InputError(
            f"{log.source}: no label is the domain's boundary, so the log cannot be cut from sleep "
            "to sleep. Give a domain with a [boundary], such as --domain=adl, or use --period=day."
        )
    if period is PeriodKind.CASE and not log.has_subjects:
        raise InputError(f"{log.source}: cases need a column that names them: --subject_column.")
