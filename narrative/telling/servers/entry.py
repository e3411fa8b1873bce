"""`narrate`, `incidents` and `overview` for a server's log."""

import datetime
from collections.abc import Sequence
from typing import Any

import numpy as np

from narrative.data.calendar import PeriodKind
from narrative.data.log import EventLog
from narrative.data.times import Now, on_the_clock
from narrative.errors import InputError
from narrative.language import get_language
from narrative.mining.routine import Routine
from narrative.noticing.servers.feed import Feed
from narrative.noticing.servers.survey import survey
from narrative.planning.ranking import ranked
from narrative.telling.servers.overviews import overview_of
from narrative.telling.servers.periods import Calendar
from narrative.telling.servers.stories import Period, story_of
from narrative.telling.servers.teller import Teller, episodes_of
from narrative.telling.story import Story

_PERIODS = (PeriodKind.HOUR, PeriodKind.DAY, PeriodKind.WEEK, PeriodKind.MONTH)
History = EventLog | Routine | None
Day = datetime.date | str | None


def narrate(log: EventLog, history: History = None, **options: Any) -> list[Story]:
    """A story for each period. The options are those of `narrative.narrate`."""
    teller, calendar, day, most_unusual = _chosen(log, history, **options)
    spans = np.array([one.fact.told_span for one in teller.found]).reshape(-1, 2)
    numbers = calendar.chosen(teller.feed, teller.found, day)
    periods = [Period.of(teller, calendar, number, spans) for number in numbers]
    if most_unusual is not None:
        periods = ranked(periods, most_unusual)
    return [story_of(teller, one) for one in periods]


def incidents(log: EventLog, history: History = None, **options: Any) -> list[Any]:
    """Each incident once. With `day`, those that touch the periods that go by it."""
    teller, calendar, day, most_unusual = _chosen(log, history, **options)
    episodes = episodes_of(teller.found)
    start, end = teller.feed.start, teller.feed.end + 1
    if day is not None:
        numbers = calendar.chosen(teller.feed, [], day)
        start, end = (
            int(teller.feed.instant(calendar.start(n))) for n in (numbers[0], numbers[-1] + 1)
        )
        episodes = [
            episode
            for episode in episodes
            if any(one.fact.start < end and one.fact.end >= start for one in episode.found)
        ]
    if most_unusual is not None:
        episodes = ranked(episodes, most_unusual)
    return [teller.incident(episode) for episode in episodes] or teller.unjudged(start, end)


def overview(log: EventLog, history: History = None, **options: Any) -> list[Any]:
    """The options are `now`, `earlier_only`, `watch`, `ignore`, `lang`, `name` and `heading`."""
    return [overview_of(_teller(log, history, **options))]


def _teller(
    log: EventLog,
    history: History,
    *,
    now: Now | None = None,
    earlier_only: bool = False,
    watch: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    lang: str = "en",
    name: str | None = None,
    heading: str | None = None,
) -> Teller:
    get_language(lang)
    if not len(log):
        raise InputError(f"{log.source}: the log has no events, so there is nothing to tell.")
    assert log.messages is not None
    end, stop, levels = None, len(log), log.messages.levels
    if now is not None:
        end = _instant(log, now)
        stop = int(log.start_instants.view(np.int64).searchsorted(end, side="right"))
        if not stop:
            raise InputError(
                f"{log.source}: --now is before the first line, of {log.start_iso(0)}. Give a "
                "later time, or if the log's year is wrong, pass --year."
            )
        log = log.take(slice(stop))
    feed = Feed.of(
        log, history, end=end, earlier_only=earlier_only, watch=watch or (), ignore=ignore or ()
    )
    found, jobs = survey(feed)
    return Teller(
        feed=feed, found=found, jobs=jobs, later=levels[stop:], lang=lang, heading=name or heading
    )


def _instant(log: EventLog, now: Now) -> int:
    offset = None if log.start_offsets is None else int(log.start_offsets[-1])
    wall = np.datetime64(on_the_clock(now, log.timezone, offset), "us")
    zoned = datetime.datetime.fromisoformat(log.iso(wall))
    return int((wall - np.timedelta64(zoned.utcoffset() or datetime.timedelta())).astype(int))


def _chosen(
    log: EventLog,
    history: History,
    *,
    period: str | None = None,
    day_start: float | None = None,
    day: Day = None,
    most_unusual: int | None = None,
    **options: Any,
) -> tuple[Teller, Calendar, Day, int | None]:
    """The teller, and the options that choose among periods."""
    if period is not None and period not in _PERIODS:
        raise InputError(
            f"A server's log has no period {period!r}. Use one of {', '.join(_PERIODS)}."
        )
    calendar = Calendar(PeriodKind(period or PeriodKind.DAY), day_start or 0)
    return _teller(log, history, **options), calendar, day, most_unusual
