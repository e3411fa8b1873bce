"""The options that a log's stories, incidents and overviews share: checked, and put to work."""

import datetime
import os
from collections.abc import Iterable

import numpy as np

from narrative.domains import Domain, load_domain
from narrative.errors import InputError
from narrative.history.timeline import DAY
from narrative.log import EventLog
from narrative.microplanning import Text, tell
from narrative.mining.routine import Routine
from narrative.noticing.comparison import Comparison
from narrative.noticing.watchlist import Names
from narrative.noticing.weighing import likeliest_cases
from narrative.plan import PeriodKind, Plan
from narrative.planning.chapters import Chapter, chapters_of, on_day, without_long_silences
from narrative.realization import get_language
from narrative.telling.now import Now, on_the_clock

_MOST_CASES_JUDGED_IN_FULL = 500
_LONGEST_SILENCE = 100 * 365 * DAY


class Voice:
    """How texts are worded."""

    def __init__(
        self,
        domain: Domain | str | os.PathLike[str] | None,
        lang: str,
        name: str | None,
        pronouns: str | None,
        heading: str | None,
        seed: int,
        labels: Iterable[str] = (),
    ) -> None:
        get_language(lang)
        self.domain = domain if isinstance(domain, Domain) else load_domain(domain)
        self.domain = self.domain.for_labels(labels)
        self.lang, self.name, self.pronouns, self.heading = lang, name, pronouns, heading
        self.seed = seed

    def tell(self, plan: Plan) -> Text:
        return tell(
            plan,
            self.domain,
            lang=self.lang,
            name=self.name,
            pronouns=self.pronouns,
            seed=self.seed,
            heading=self.heading,
        )


def compare(
    log: EventLog,
    routine: Routine | None,
    domain: Domain,
    period: str | None,
    day_start: float | None,
    now: Now | None,
    watch: Names,
    ignore: Names,
    *,
    paper: bool = False,
) -> Comparison:
    """The log as it stood at `now`, beside its routine."""
    if period == PeriodKind.HOUR:
        raise InputError(
            f"{log.source}: an hour holds too little of a routine to judge. Use --period=day, "
            "with --now for the day so far."
        )
    if period is not None and period not in list(PeriodKind):
        raise InputError(f"There is no period {period!r}. Use one of {', '.join(PeriodKind)}.")
    if not len(log):
        raise InputError(f"{log.source}: the log has no events, so there is nothing to tell.")
    present = None
    if now is not None:
        offset = None if log.start_offsets is None else log.start_offsets[-1]
        moment = np.datetime64(on_the_clock(now, log.timezone, offset), "us")
        later = np.flatnonzero(log.starts > moment)
        present = int(moment.astype(np.int64))
        if log.starts[0] > moment or present - log.starts[-1].astype(np.int64) > _LONGEST_SILENCE:
            raise InputError(
                f"{log.source}: --now is {now}, but the log runs from {log.start_iso(0)} to "
                f"{log.start_iso(len(log) - 1)}. Give a time within it, or soon after it."
            )
        log = log.take(slice(later[0])) if len(later) else log
    return Comparison(
        log,
        routine,
        domain,
        period=None if period is None else PeriodKind(period),
        day_start=day_start,
        paper=paper,
        now=present,
        watch=watch,
        ignore=ignore,
    )


def check_limits(most_unusual: int | None, threshold: float | None) -> None:
    if most_unusual is not None and most_unusual < 1:
        raise InputError(f"--most_unusual is {most_unusual}. Give 1 or more.")
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"The threshold {threshold} is not a probability. Give one from 0 to 1.")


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
