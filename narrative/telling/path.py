"""The one path from data to words: notice, rank, plan, write."""

import dataclasses
import importlib
from collections.abc import Sequence
from typing import Any, TypeAlias

from narrative.data.log import EventLog
from narrative.data.series import Series
from narrative.data.shown import DatesShown
from narrative.errors import InputError
from narrative.mining.routine import Routine
from narrative.options import Options
from narrative.planning.ranking import ranked
from narrative.reading.masking import as_read
from narrative.showing.results import Incident, Overview, Results, Story
from narrative.telling.topic import Topic, tell

Data: TypeAlias = EventLog | Series | Sequence[Series]
History: TypeAlias = Data | Routine | None
_OF_PARTS = ("day", "most_unusual", "threshold", "earlier_only")


def narrate(log: Data, routine: History = None, **options: Any) -> Results[Story]:
    """Tells each period or case, subject by subject and in time order.

    Args:
        log: What happened: a log of events or of a server, or metrics from `read_series`.
        routine: What is usual, if not `log` itself: a routine, or earlier data of the same kind.
            Whatever part of it overlaps a period is left out when that period is judged.
        **options: Those of `narrative.options.Options`.

    >>> starts = [f"2024-05-{day:02}T08:00" for day in range(1, 11)] + ["2024-05-08T03:10"]
    >>> log = EventLog.from_events(starts, ["backup"] * 11)
    >>> [story.date.day for story in narrate(log) if story.unusual]
    [8]
    """
    return _told("periods", log, routine, Options(**options))


def incidents(log: Data, routine: History = None, **options: Any) -> Results[Incident]:
    """Tells each episode of trouble once, in time order. `day` keeps those that touch that date.

    A list of one log and of series is told on one timeline.

    >>> days = [day for day in range(1, 31) if day not in (12, 13)]
    >>> starts = [f"2024-05-{day:02}T08:00" for day in days]
    >>> starts += [f"2024-05-{day:02}T{hour}:00" for day in range(1, 31) for hour in (10, 18)]
    >>> log = EventLog.from_events(starts, ["backup"] * 28 + ["report"] * 60)
    >>> [(one.start.day, one.end.day) for one in incidents(log)]
    [(12, 13)]
    """
    if isinstance(log, list | tuple) and any(isinstance(one, EventLog) for one in log):
        return _of_several_sources(log, routine, Options(**options))
    return _told("incidents", log, routine, Options(**options))


def _of_several_sources(data: Sequence[Any], history: History, options: Options) -> Results[Any]:
    """The log and the metrics are each judged on their own, with the options that they take."""
    from narrative.telling import sources
    from narrative.telling.consequences import with_consequences
    from narrative.telling.feeds import feed_of

    logs = [one for one in data if isinstance(one, EventLog)]
    series = [one for one in data if not isinstance(one, EventLog)]
    if len(logs) > 1 or not series:
        raise InputError("Give one log, or one log and series. read_log reads several logs as one.")
    for_one = {"subject": options.subject, "name": options.name, "history": history}
    for name, given in for_one.items():
        if given is not None:
            raise InputError(f"--{name} cannot serve both logs and metrics. Drop it.")
    found, warnings = [], list[str]()
    for own, kind in ((logs[0], "servers"), (series, "metrics")):
        topic = _topic_named(kind)
        unused: dict[str, Any] = {
            name: getattr(Options, name) for name in (*topic.refuses, "most_unusual")
        }
        heading = sources.name_of(logs[0].source).split(".")[0] if own is logs[0] else None
        told = _told(
            "incidents", own, None, dataclasses.replace(options, **unused, heading=heading)
        )
        found.append([sources.sourced(one, own) for one in told])
        warnings += told.warnings
    if logs[0].messages is not None:
        feed = feed_of(logs[0], None, options)
        found[1] = with_consequences(found[1], feed, options.earlier_only)
    every = list(sources.on_one_timeline(found[0], found[1], options.earlier_only))
    most = options.most_unusual
    return Results(every if most is None else ranked(every, most), warnings, options.lang)


def overview(log: Data, routine: History = None, **options: Any) -> Results[Overview]:
    """What is normal in a log and what has changed: for each subject, or for all cases together.

    >>> starts = [f"2024-05-{day:02}T08:00" for day in range(1, 29)]
    >>> (told,) = overview(EventLog.from_events(starts, ["backup"] * 28))
    >>> told.paragraphs[0]
    'On a usual day, “backup” is recorded around 8 AM.'
    """
    chosen = Options(**options)
    for name in (name for name in chosen.given() if name in _OF_PARTS):
        raise InputError(f"--overview tells the whole log. Drop it, or --{name}.")
    return _told("overviews", log, routine, chosen)


def topic_of(data: Data, history: History, options: Options) -> Topic:
    """The data picks its detectors. Only a domain or a preset has a server's log told as events."""
    if isinstance(data, EventLog):
        of_events = data.messages is None or options.domain is not None or options.preset
        name, subjects = "events" if of_events else "servers", data.subject_names
        history = history.beside(data) if isinstance(history, Routine) else history
    else:
        name, data = "metrics", _as_series(data)
        history = None if history is None else _as_series(history)
        subjects = tuple(one.name for one in data)
    if options.subject is not None:
        options = dataclasses.replace(options, subject=as_read(options.subject, subjects))
    topic = _topic_named(name)
    for option in (option for option in options.given() if option in topic.refuses):
        raise InputError(f"--{option} does not apply to {topic.noun}. {topic.refuses[option]}")
    found = topic(data, history, options)
    if name == "events" and getattr(data, "messages", None) is not None:
        found.warnings.append(
            "With --domain or --preset, a server's templates are told as events, and the levels "
            "of its lines are not judged. Drop that flag to hear of its errors."
        )
    return found


def _topic_named(name: str) -> type[Topic]:
    """Imported only now, so that a short file does not wait for the other kinds' detectors."""
    return importlib.import_module(f"narrative.telling.{name}").TOPIC


def _told(job: str, data: Data, history: History, options: Options) -> Results[Any]:
    if options.preset and job != "periods":
        raise InputError("--preset is for single periods. Drop it.")
    topic = topic_of(data, history, options)
    shown = DatesShown.of(_parts(data) + _parts(history))
    with shown.applied():
        found, most = getattr(topic, job)(), options.most_unusual
        accounts = list(found) if most is None else ranked(found, most)
        doubts = *warnings_of(data), *warnings_of(history), *topic.warnings
        warnings = tuple(dict.fromkeys(doubts))
        return Results((tell(one, warnings) for one in accounts), warnings, options.lang)


def warnings_of(data: History) -> list[str]:
    """What was in doubt when it was read."""
    doubts = (warning for part in _parts(data) for warning in getattr(part, "warnings", ()))
    return list(dict.fromkeys(doubts))


def _parts(data: History) -> list[object]:
    return list(data) if isinstance(data, Sequence) else [data]


def _as_series(data: Any) -> list[Series]:
    found = list(data) if isinstance(data, list | tuple) else [data]
    if not found or not all(isinstance(one, Series) for one in found):
        raise InputError(
            "Give a log from narrative.read_log, or series from narrative.reading.read_series. "
            "The history of series must be series too."
        )
    return found
