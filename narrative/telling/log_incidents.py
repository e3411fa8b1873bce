"""The episodes of trouble in a log of people or of cases, each told once."""

import dataclasses
import datetime
import functools
import itertools
from typing import Any

from narrative.data.calendar import PeriodKind
from narrative.data.log import EventLog
from narrative.errors import InputError
from narrative.mining.routine import Routine
from narrative.noticing.events.weighing import possible_alerts, total_surprise
from narrative.planning.chapters import Chapter, on_day
from narrative.planning.default import Planner
from narrative.planning.episodes import Episode, episodes_of
from narrative.planning.ranking import ranked
from narrative.telling.legacy import Incident
from narrative.telling.log_options import Setup, chosen_chapters


def incidents(
    log: EventLog,
    routine: Routine | None = None,
    *,
    period: str | None = None,
    day: datetime.date | str | None = None,
    subject: str | None = None,
    most_unusual: int | None = None,
    threshold: float | None = None,
    earlier_only: bool = False,
    **options: Any,
) -> list[Any]:
    """Each alert, gap and lasting note, with the consecutive days of one trouble told as one.

    The keywords are those of `narrate`. `day` keeps the incidents that touch that date.

    >>> days = [day for day in range(1, 31) if day not in (12, 13)]
    >>> starts = [f"2024-05-{day:02}T08:00" for day in days]
    >>> starts += [f"2024-05-{day:02}T{hour}:00" for day in range(1, 31) for hour in (10, 18)]
    >>> log = EventLog.from_events(starts, ["backup"] * 28 + ["report"] * 60)
    >>> [(one.start.day, one.end.day) for one in incidents(log)]
    [(12, 13)]
    """
    if period in (PeriodKind.WEEK, PeriodKind.MONTH):
        raise InputError(f"An incident lasts as many days as it does. Drop --period={period}.")
    setup = Setup(log, routine, period, False, **options)
    chapters = chosen_chapters(setup.comparison, period, None, subject, most_unusual)
    wanted = {chapter.day for chapter in on_day(chapters, day, log.source)} if day else None
    if setup.comparison.scheme.kind is PeriodKind.CASE:
        possible = possible_alerts(chapters[0].strand)
        chapters = [chapter for chapter in chapters if possible[chapter.indices[0]]]
    found = []
    for _, own in itertools.groupby(chapters, lambda chapter: chapter.strand):
        planners = [Planner(chapter, threshold, earlier_only=earlier_only) for chapter in own]
        for episode in episodes_of(planners):
            if wanted is None or wanted & {one.planner.chapter.day for one in episode.sightings}:
                found.append(_told(episode, setup))
    if most_unusual is not None:
        return ranked(found, most_unusual)
    return sorted(found, key=lambda one: one.start)


def _told(episode: Episode, setup: Setup) -> Any:
    plan, sightings = episode.plan(), episode.sightings
    first, last = sightings[0], sightings[-1]
    days = Chapter(first.planner.chapter.strand, range(first.index, last.index + 1))
    margin = datetime.timedelta(hours=0 if plan.period is PeriodKind.CASE else 6)
    drawn = dataclasses.replace(plan, start=plan.start - margin, end=plan.end + margin)
    return Incident(
        **setup.worded(plan),
        charts=functools.partial(setup.charts.chart, drawn, days.rows, {}),
        start=plan.start,
        end=plan.end,
        severity=episode.severity,
        surprise=total_surprise(one.finding for one in sightings),
        over=bool(plan.over),
    )
