"""Setting a log beside its routine: the options checked, one set of labels, one way of cutting."""

import functools

import numpy as np

from narrative.data.calendar import PeriodKind
from narrative.data.log import EventLog
from narrative.data.times import DAY, HOUR, Now, on_the_clock
from narrative.domains import Domain, load_domain
from narrative.errors import InputError
from narrative.history.periods import Scheme
from narrative.history.record import Record
from narrative.history.terms import boundary_label, in_shared_terms
from narrative.history.timeline import NONE, Timeline
from narrative.mining import Counts
from narrative.mining.routine import Routine, is_paper, mine
from narrative.noticing.events.watchlist import Watchlist
from narrative.options import Options

FEWEST_PERIODS = 5  # that show what is usual
_LONGEST_SILENCE = 100 * 365 * DAY


class Setup:
    """What all texts about a log share: its `record` as of `now`, and the `known` routine."""

    def __init__(self, log: EventLog, routine: Routine | None, options: Options) -> None:
        """Without a `routine`, the log is its own."""
        self.options, domain, paper = options, options.domain, is_paper(options.preset)
        domain = domain if isinstance(domain, Domain) else load_domain(domain)
        domain = domain.for_labels(() if paper else log.label_names)
        log, self.now = _as_of(log, options.now)
        own = mine(log)
        self._routine = routine = routine or own
        self.known, told = in_shared_terms(routine.timeline, own.timeline, domain, not paper)
        self.record = Record(log, told, domain)
        self.watchlist = Watchlist(domain, told.labels, options.watch, options.ignore)
        # A date does not show where a night begins.
        sleep = NONE if told.dates_only else boundary_label(self.known, domain, by_words=not paper)
        self.scheme = Scheme(
            kind=self._period_kind(has_sleep=sleep != NONE),
            day_start=round((options.day_start or 0) * HOUR),
            sleep=sleep,
            shortest_sleep=domain.boundary_duration,
            spacing=domain.boundary_spacing,
            paper=paper,
        )
        self.known_subjects = {name: i for i, name in enumerate(self.known.subjects)}
        self._check_subjects()

    @functools.cached_property
    def counts(self) -> Counts:
        return self._routine.counts if self.known is self._routine.timeline else Counts(self.known)

    def _period_kind(self, has_sleep: bool) -> PeriodKind:
        """Weeks and months are made of days, or of periods from sleep to sleep."""
        log, period, day_start = self.record.log, self.options.period, self.options.day_start
        if self.record.timeline.dates_only and (day_start or period == PeriodKind.SLEEP):
            raise InputError(
                f"{log.source}: the log has dates but no times of day, so it can only be cut at "
                f"midnight. Drop {'--day_start' if day_start else '--period=sleep'}."
            )
        match period:
            case PeriodKind.HOUR:
                raise InputError(
                    f"{log.source}: an hour holds too little of a routine to judge. Use "
                    "--period=day, with --now for the day so far."
                )
            case PeriodKind.SLEEP | PeriodKind.CASE if day_start is not None:
                raise InputError(
                    "--day_start applies to days and weeks. Drop it, or change --period."
                )
            case PeriodKind.SLEEP if not has_sleep:
                raise InputError(
                    f"{log.source}: no label is the domain's boundary, so the log cannot be cut "
                    "from sleep to sleep. Give a domain with a [boundary], such as --domain=adl, "
                    "or use --period=day."
                )
            case PeriodKind.CASE if not log.has_subjects:
                raise InputError(
                    f"{log.source}: cases need a column that names them: --subject_column."
                )
            case PeriodKind.SLEEP | PeriodKind.DAY | PeriodKind.CASE:
                return PeriodKind(period)
            case _ if day_start is None and has_sleep:
                return PeriodKind.SLEEP
            case None if day_start is None and log.has_subjects:
                if log.subjects_are_cases or self._routine.of_cases or _short_lived(self.known):
                    return PeriodKind.CASE
        return PeriodKind.DAY

    def _check_subjects(self) -> None:
        log, subject, names = self.record.log, self.options.subject, self.record.timeline.subjects
        if len(self.known_subjects) > 1 and not log.has_subjects:
            raise InputError(
                f"{log.source}: the history has {len(self.known_subjects)} subjects, but this log "
                "has none. Name its subject column with --subject_column."
            )
        if subject is not None and subject not in names:
            some = f"It has {', '.join(map(repr, names[:5]))}{', …' * (len(names) > 5)}."
            way_out = some if log.has_subjects else "Name their column with --subject_column."
            raise InputError(f"{log.source}: the log has no subject {subject!r}. {way_out}")


def _short_lived(timeline: Timeline) -> bool:
    """Whether there are many subjects, and most are active on too few days to have a routine."""
    if len(timeline.subjects) <= FEWEST_PERIODS:
        return False
    new_day = (np.diff(timeline.start // DAY, prepend=0) != 0) | (timeline.depth == 0)
    return bool(np.median(np.add.reduceat(new_day, timeline.bounds[:-1])) <= FEWEST_PERIODS)


def _as_of(log: EventLog, now: Now | None) -> tuple[EventLog, int | None]:
    """The log without the events after `now`, and that moment on its clock."""
    if not len(log):
        raise InputError(f"{log.source}: the log has no events, so there is nothing to tell.")
    if now is None:
        return log, None
    offset = None if log.start_offsets is None else log.start_offsets[-1]
    moment = np.datetime64(on_the_clock(now, log.timezone, offset), "us")
    later, present = np.flatnonzero(log.starts > moment), int(moment.astype(np.int64))
    if log.starts[0] > moment or present - log.starts[-1].astype(np.int64) > _LONGEST_SILENCE:
        raise InputError(
            f"{log.source}: --now is {now}, but the log runs from {log.start_iso(0)} to "
            f"{log.start_iso(len(log) - 1)}. Give a time within it, or soon after it."
        )
    return log.take(slice(later[0])) if len(later) else log, present
