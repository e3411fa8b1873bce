"""The whole pipeline, from a log to its stories."""

import datetime
import os

from narrative.domains import Domain, load_domain
from narrative.errors import InputError
from narrative.log import EventLog
from narrative.microplanning import tell
from narrative.mining.routine import Routine, is_paper, mine
from narrative.noticing.comparison import Comparison
from narrative.plan import PeriodKind
from narrative.planning.chapters import Chapter, chapters_of, on_day, without_long_silences
from narrative.planning.default import Planner
from narrative.planning.paper import PaperPlanner
from narrative.realization import get_language
from narrative.telling.story import Story


def narrate(
    log: EventLog,
    routine: Routine | None = None,
    *,
    domain: Domain | str | os.PathLike[str] | None = None,
    preset: str | None = None,
    period: str | None = None,
    day_start: float | None = None,
    day: datetime.date | str | None = None,
    subject: str | None = None,
    most_unusual: int | None = None,
    threshold: float | None = None,
    earlier_only: bool = False,
    lang: str = "en",
    name: str | None = None,
    pronouns: str | None = None,
    heading: str | None = None,
    seed: int = 0,
) -> list[Story]:
    """Tells each period of a log, subject by subject and in time order.

    Args:
        log: What happened.
        routine: What is usual; by default, mined from `log`. Whatever part of it overlaps a
            period is left out when that period is judged.
        domain: Wording and world knowledge: "adl", "services", a TOML file or a `Domain`.
        preset: "paper" for the paper's counting, selection and thread, with nothing held out.
        period: "sleep", "day", "week" or "case". The default is sleep to sleep if the log has the
            domain's boundary, cases if its subjects are cases, and otherwise days.
        day_start: The hour at which days and weeks start.
        day: Only the periods that go by this date, or by the "last" one.
        subject: Only this subject or case.
        most_unusual: Only this many periods, the most surprising first.
        threshold: The highest probability of a fact that is told as unusual.
        earlier_only: Judge each period by the earlier ones alone.
        lang: "en" or "fr".
        name: What to call the subject.
        pronouns: "they", "she", "he" or "it".
        heading: What the title calls a subject that has no name.
        seed: Varies the discourse markers, and no fact.

    >>> starts = [f"2024-05-{day:02}T08:00" for day in range(1, 11)] + ["2024-05-08T03:10"]
    >>> log = EventLog.from_events(starts, ["backup"] * 11)
    >>> [story.date.day for story in narrate(log) if story.unusual]
    [8]
    """
    paper = is_paper(preset)
    _check(period, most_unusual, threshold, paper and earlier_only)
    get_language(lang)
    domain = domain if isinstance(domain, Domain) else load_domain(domain)
    if not len(log):
        raise InputError(f"{log.source}: the log has no events, so there is nothing to tell.")
    kind = None if period is None else PeriodKind(period)
    comparison = Comparison(
        log, routine or mine(log), domain, period=kind, day_start=day_start, paper=paper
    )
    chapters = _chosen(comparison, weeks=kind is PeriodKind.WEEK, day=day, subject=subject)

    def planner_of(chapter: Chapter) -> Planner | PaperPlanner:
        if paper:
            return PaperPlanner(chapter, threshold)
        return Planner(chapter, threshold, earlier_only=earlier_only)

    if most_unusual is not None:
        chapters = sorted(chapters, key=lambda c: -planner_of(c).surprise)[:most_unusual]
    stories = []
    for chapter in chapters:
        planner = planner_of(chapter)
        plan = planner.plan()
        text = tell(
            plan, domain, lang=lang, name=name, pronouns=pronouns, seed=seed, heading=heading
        )
        story = Story(
            title=text.title,
            paragraphs=text.paragraphs,
            date=chapter.date,
            surprise=planner.surprise,
            plan=plan,
            _planner=planner_of(chapter),  # a fresh one: the used one holds tables of every label
        )
        stories.append(story)
    return stories


def _chosen(
    comparison: Comparison, *, weeks: bool, day: datetime.date | str | None, subject: str | None
) -> list[Chapter]:
    log, names = comparison.record.log, comparison.record.timeline.subjects
    if subject is not None and subject not in names:
        some = ", ".join(map(repr, names[:5])) + (", …" if len(names) > 5 else "")
        known = (
            f"It has {some}." if log.has_subjects else "Name their column with --subject_column."
        )
        raise InputError(f"{log.source}: the log has no subject {subject!r}. {known}")
    chapters: list[Chapter] = []
    for strand in comparison.strands(to_the_end=day is not None and not comparison.scheme.paper):
        own = chapters_of(strand, weeks=weeks)
        if subject is not None:
            own = [chapter for chapter in own if strand.subject(chapter.indices[0]) == subject]
        chapters += without_long_silences(own) if day is None else own
    return chapters if day is None else on_day(chapters, day, log.source)


def _check(
    period: str | None, most_unusual: int | None, threshold: float | None, clash: bool
) -> None:
    if period is not None and period not in list(PeriodKind):
        raise InputError(f"There is no period {period!r}. Use one of {', '.join(PeriodKind)}.")
    if most_unusual is not None and most_unusual < 1:
        raise InputError(f"--most_unusual is {most_unusual}. Give 1 or more.")
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"The threshold {threshold} is not a probability. Give one from 0 to 1.")
    if clash:
        raise InputError("The paper's preset holds nothing out. Drop it, or --earlier_only.")
