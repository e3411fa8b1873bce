"""The episodes of trouble in a log of people or of cases, each told once."""

import dataclasses
import datetime
import functools
import itertools
import os

from narrative.domains import Domain
from narrative.errors import InputError
from narrative.log import EventLog
from narrative.mining.routine import Routine
from narrative.noticing.ranking import ranked
from narrative.noticing.watchlist import Names
from narrative.noticing.weighing import possible_alerts, total_surprise
from narrative.plan import PeriodKind
from narrative.planning.chapters import Chapter, on_day
from narrative.planning.default import Planner
from narrative.planning.episodes import Episode, episodes_of
from narrative.telling.accounts import Incident
from narrative.telling.log_options import Voice, check_limits, chosen_chapters, compare
from narrative.telling.now import Now
from narrative.telling.story_chart import StoryCharts


def incidents(
    log: EventLog,
    routine: Routine | None = None,
    *,
    domain: Domain | str | os.PathLike[str] | None = None,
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
) -> list[Incident]:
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
    voice = Voice(domain, lang, name, pronouns, heading, seed, log.label_names)
    comparison = compare(log, routine, voice.domain, period, day_start, now, watch, ignore)
    check_limits(most_unusual, threshold)
    chapters = chosen_chapters(comparison, period, None, subject, most_unusual)
    wanted = {chapter.day for chapter in on_day(chapters, day, log.source)} if day else None
    if comparison.scheme.kind is PeriodKind.CASE:
        possible = possible_alerts(chapters[0].strand)
        chapters = [chapter for chapter in chapters if possible[chapter.indices[0]]]
    charts = StoryCharts(comparison.record.log, comparison.known, voice.domain, lang)
    found = []
    for _, own in itertools.groupby(chapters, lambda chapter: chapter.strand):
        planners = [Planner(chapter, threshold, earlier_only=earlier_only) for chapter in own]
        for episode in episodes_of(planners):
            if wanted is None or wanted & {one.planner.chapter.day for one in episode.sightings}:
                found.append(_told(episode, voice, charts))
    if most_unusual is not None:
        return ranked(found, most_unusual)
    return sorted(found, key=lambda one: one.start)


def _told(episode: Episode, voice: Voice, charts: StoryCharts) -> Incident:
    plan, sightings = episode.plan(), episode.sightings
    text = voice.tell(plan)
    days = Chapter(
        sightings[0].planner.chapter.strand, range(sightings[0].index, sightings[-1].index + 1)
    )
    margin = datetime.timedelta(hours=0 if plan.period is PeriodKind.CASE else 6)
    drawn = dataclasses.replace(plan, start=plan.start - margin, end=plan.end + margin)
    return Incident(
        title=text.title,
        subject=plan.subject,
        sentences=[[charts.sentence(*one) for one in own] for own in text.sentences],
        facts=plan.facts,
        lang=voice.lang,
        charts=functools.partial(charts.chart, drawn, days.rows, {}),
        start=plan.start,
        end=plan.end,
        severity=episode.severity,
        surprise=total_surprise(one.finding for one in sightings),
        over=bool(plan.over),
    )
