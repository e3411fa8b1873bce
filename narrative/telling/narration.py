"""The whole pipeline, from a log to its stories."""

import datetime
import functools
import os

from narrative.data.calendar import PeriodKind
from narrative.data.log import EventLog
from narrative.data.times import Now
from narrative.domains import Domain
from narrative.errors import InputError
from narrative.mining.routine import Routine, is_paper
from narrative.noticing.events.habits import HeldOut
from narrative.noticing.events.watchlist import Names
from narrative.plan import Plan
from narrative.planning.chapters import Chapter
from narrative.planning.default import Planner
from narrative.planning.paper import PaperPlanner
from narrative.showing.charts import Rows
from narrative.telling.log_options import Setup, chosen_chapters
from narrative.telling.story import Story
from narrative.telling.story_chart import StoryCharts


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
    now: Now | None = None,
    watch: Names = (),
    ignore: Names = (),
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
        period: "sleep", "day", "week", "month" or "case". The default is sleep to sleep if the
            log has the domain's boundary, cases if its subjects are cases, and otherwise days.
        day_start: The hour at which days and weeks start.
        day: Only the periods that go by this date, or by the "last" one.
        subject: Only this subject or case.
        most_unusual: Only this many periods, those that matter most first.
        threshold: The highest probability of a fact that is told as unusual.
        earlier_only: Judge each period by the earlier ones alone.
        now: The present, or "now" for the clock's. Later events are left out, and the time since
            the last one is judged: a long silence, or an open case that is stuck, is an alert.
        watch: Labels, categories or words of labels that matter, besides the domain's concerns.
        ignore: Those, or concerns, of which nothing is to be told.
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
    if paper and (earlier_only or now is not None or watch or ignore):
        raise InputError(
            "The paper's preset holds nothing out and raises no alerts. Drop it, or else "
            "--earlier_only, --now, --watch and --ignore."
        )
    setup = Setup(
        log,
        routine,
        period,
        paper,
        domain=domain,
        day_start=day_start,
        now=now,
        watch=watch,
        ignore=ignore,
        lang=lang,
        name=name,
        pronouns=pronouns,
        heading=heading,
        seed=seed,
    )
    chapters = chosen_chapters(setup.comparison, period, day, subject, most_unusual)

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
        held = getattr(planner, "held", None)
        story = Story(
            **setup.worded(plan),
            charts=functools.partial(_chart, setup.charts, plan, chapter, held),
            date=chapter.date,
            severity=planner.severity,
            surprise=planner.surprise,
            plan=plan,
            _planner=planner_of(chapter),  # a fresh one: the used one holds tables of every label
        )
        stories.append(story)
    return stories


def _chart(charts: StoryCharts, plan: Plan, chapter: Chapter, held: HeldOut | None) -> list[Rows]:
    usual = {} if plan.period is PeriodKind.CASE else chapter.usual_timeline(held)
    return charts.chart(plan, chapter.rows, usual)
