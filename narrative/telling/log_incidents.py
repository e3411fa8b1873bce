"""The episodes of trouble in a log of people or of cases, each told once."""

import dataclasses
import datetime
import functools
import itertools
from typing import Any

from narrative.data.calendar import PeriodKind
from narrative.noticing.events.weighing import possible_alerts, total_surprise
from narrative.planning.chapters import Chapter, on_day
from narrative.planning.default import Planner
from narrative.planning.episodes import Episode, episodes_of
from narrative.planning.ranking import ranked
from narrative.telling.legacy import Incident
from narrative.telling.log_options import Setup


def incidents(setup: Setup) -> list[Any]:
    o = setup.options
    day, threshold, earlier_only, most_unusual = o.day, o.threshold, o.earlier_only, o.most_unusual
    chapters = setup.chapters(every_day=True)
    wanted = {chapter.day for chapter in on_day(chapters, day, setup.log.source)} if day else None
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
