"""The options that a log's stories, incidents and overviews share: checked, and put to work."""

import numpy as np

from narrative.data.calendar import PeriodKind
from narrative.data.log import EventLog
from narrative.data.times import DAY, Now, on_the_clock
from narrative.domains import Domain, load_domain
from narrative.errors import InputError
from narrative.mining.routine import Routine
from narrative.noticing.events.comparison import Comparison
from narrative.noticing.events.weighing import likeliest_cases
from narrative.options import Options
from narrative.planning.chapters import Chapter, chapters_of, on_day, without_long_silences
from narrative.telling.story_chart import StoryCharts

_MOST_CASES_JUDGED_IN_FULL = 500
_LONGEST_SILENCE = 100 * 365 * DAY


class Setup:
    """A log as it stood at `now`, beside its routine and its domain."""

    def __init__(self, log: EventLog, routine: Routine | None, options: Options) -> None:
        self.options, domain = options, options.domain
        domain = domain if isinstance(domain, Domain) else load_domain(domain)
        self.domain = domain.for_labels(() if options.preset else log.label_names)
        self.log, now = _as_of(log, options.now)
        self.warnings: list[str] = []
        if later := len(log) - len(self.log):
            events = "1 event comes" if later == 1 else f"{later:,} events come"
            self.warnings.append(
                f"{log.source}: {events} after --now, and nothing after that time is told. "
                f"The log runs until {log.start_iso(len(log) - 1)}."
            )
        self.comparison = Comparison(self.log, routine, self.domain, options, now)
        self._check_subject()
        self.charts = StoryCharts(self.log, self.comparison.known, self.domain)

    def chapters(self, *, every_day: bool = False) -> list[Chapter]:
        """The periods to tell or to rank. With `every_day`, `--day` does not narrow them.

        Of many cases, only those that look worst at a glance are ranked in full.
        """
        options, scheme = self.options, self.comparison.scheme
        day, subject, period = None if every_day else options.day, options.subject, options.period
        stretch = PeriodKind(period) if period in (PeriodKind.WEEK, PeriodKind.MONTH) else None
        at_a_glance = day is None and subject is None and not scheme.paper
        chapters: list[Chapter] = []
        for strand in self.comparison.strands(to_the_end=day is not None and not scheme.paper):
            many = strand.periods.are_cases and len(strand.periods) > _MOST_CASES_JUDGED_IN_FULL
            if many and options.most_unusual and at_a_glance:
                chosen = likeliest_cases(strand, 3 * options.most_unusual + 30).tolist()
                return [Chapter(strand, range(index, index + 1)) for index in chosen]
            own = chapters_of(strand, stretch)
            if subject is not None:
                own = [chapter for chapter in own if strand.subject(chapter.indices[0]) == subject]
            chapters += without_long_silences(own) if day is None else own
        return chapters if day is None else on_day(chapters, day, self.log.source)

    def _check_subject(self) -> None:
        log, subject = self.log, self.options.subject
        names = self.comparison.record.timeline.subjects
        if subject is None or subject in names:
            return
        some = ", ".join(map(repr, names[:5])) + (", …" if len(names) > 5 else "")
        known = (
            f"It has {some}." if log.has_subjects else "Name their column with --subject_column."
        )
        raise InputError(f"{log.source}: the log has no subject {subject!r}. {known}")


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
