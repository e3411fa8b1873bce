"""The options that a log's stories, incidents and overviews share: checked, and put to work."""

import datetime
import functools
import os
from typing import Any

import numpy as np

from narrative.data.calendar import PeriodKind
from narrative.data.log import EventLog
from narrative.data.times import DAY, Now, on_the_clock
from narrative.domains import Domain, load_domain
from narrative.errors import InputError
from narrative.language import get_language
from narrative.mining.routine import Routine
from narrative.noticing.events.comparison import Comparison
from narrative.noticing.events.watchlist import Names
from narrative.noticing.events.weighing import likeliest_cases
from narrative.plan import Plan
from narrative.planning.chapters import Chapter, chapters_of, on_day, without_long_silences
from narrative.telling.story_chart import StoryCharts
from narrative.writing.events import tell

_MOST_CASES_JUDGED_IN_FULL = 500
_LONGEST_SILENCE = 100 * 365 * DAY


class Setup:
    """A log as it stood at `now`, beside its routine, and how its texts are worded."""

    def __init__(
        self,
        log: EventLog,
        routine: Routine | None,
        period: str | None,
        paper: bool,
        *,
        domain: Domain | str | os.PathLike[str] | None = None,
        day_start: float | None = None,
        now: Now | None = None,
        watch: Names = (),
        ignore: Names = (),
        lang: str = "en",
        name: str | None = None,
        pronouns: str | None = None,
        heading: str | None = None,
        seed: int = 0,
    ) -> None:
        """The keywords are those of `narrate`."""
        get_language(lang)
        domain = domain if isinstance(domain, Domain) else load_domain(domain)
        self.domain = domain.for_labels(() if paper else log.label_names)
        self.lang, self.name, self.pronouns, self.heading = lang, name, pronouns, heading
        self.tell = functools.partial(
            tell,
            domain=self.domain,
            lang=lang,
            name=name,
            pronouns=pronouns,
            seed=seed,
            heading=heading,
        )
        kind = _period_kind(log, period)
        log, present = _as_of(log, now)
        self.comparison = Comparison(
            log,
            routine,
            self.domain,
            period=kind,
            day_start=day_start,
            paper=paper,
            now=present,
            watch=watch,
            ignore=ignore,
        )
        self.charts = StoryCharts(log, self.comparison.known, self.domain, lang)

    def worded(self, plan: Plan) -> dict[str, Any]:
        """The fields that a plan gives to a story or an incident alike."""
        text = self.tell(plan)
        return {
            "title": text.title,
            "subject": plan.subject,
            "body": [[self.charts.sentence(*one) for one in own] for own in text.sentences],
            "facts": plan.facts,
            "lang": self.lang,
        }


def _period_kind(log: EventLog, period: str | None) -> PeriodKind | None:
    if period == PeriodKind.HOUR:
        raise InputError(
            f"{log.source}: an hour holds too little of a routine to judge. Use --period=day, "
            "with --now for the day so far."
        )
    if period is not None and period not in list(PeriodKind):
        raise InputError(f"There is no period {period!r}. Use one of {', '.join(PeriodKind)}.")
    return None if period is None else PeriodKind(period)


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


def check_subject(comparison: Comparison, subject: str | None) -> None:
    log, names = comparison.record.log, comparison.record.timeline.subjects
    if subject is not None and subject not in names:
        some = ", ".join(map(repr, names[:5])) + (", …" if len(names) > 5 else "")
        known = (
            f"It has {some}." if log.has_subjects else "Name their column with --subject_column."
        )
        raise InputError(f"{log.source}: the log has no subject {subject!r}. {known}")


def chosen_chapters(
    comparison: Comparison,
    period: str | None,
    day: datetime.date | str | None,
    subject: str | None,
    most_unusual: int | None,
) -> list[Chapter]:
    """The periods to tell or, with `most_unusual`, to rank.

    Of many cases, only those that look worst at a glance are ranked in full.
    """
    check_subject(comparison, subject)
    scheme = comparison.scheme
    stretch = PeriodKind(period) if period in (PeriodKind.WEEK, PeriodKind.MONTH) else None
    chapters: list[Chapter] = []
    for strand in comparison.strands(to_the_end=day is not None and not scheme.paper):
        many = scheme.kind is PeriodKind.CASE and len(strand.periods) > _MOST_CASES_JUDGED_IN_FULL
        if many and most_unusual and day is None and subject is None and not scheme.paper:
            chosen = likeliest_cases(strand, 3 * most_unusual + 30).tolist()
            return [Chapter(strand, range(index, index + 1)) for index in chosen]
        own = chapters_of(strand, stretch)
        if subject is not None:
            own = [chapter for chapter in own if strand.subject(chapter.indices[0]) == subject]
        chapters += without_long_silences(own) if day is None else own
    return chapters if day is None else on_day(chapters, day, comparison.record.log.source)
