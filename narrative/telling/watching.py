"""One run of a watch over some files: what has changed in them since the last."""

import contextlib
import dataclasses
import datetime
import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from narrative.claims.claim import plain
from narrative.data.log import EventLog
from narrative.data.times import HOUR, instant_of, on_the_clock
from narrative.errors import InputError
from narrative.history.kept import Kept
from narrative.reading.readers import holds_metrics
from narrative.reading.rotation import with_rotated
from narrative.showing.results import Incident, Results
from narrative.telling.memory import Memory
from narrative.telling.path import History, incidents

_LEAD = HOUR  # the longest lull in an incident, or in a run of failed logins


@contextlib.contextmanager
def watched(
    paths: Sequence[str],
    state: str | os.PathLike[str],
    read: Callable[[list[Any]], Any],
    history: History = None,
    reading: str = "",
    **options: Any,
) -> Iterator[Results[Incident]]:
    """The incidents that are news. They count as told only once the block has ended well.

    `reading` names the settings of `read`, since what was read under others cannot be used.
    """
    with Memory.opened(state) as memory:
        # An older export of metrics would pass for other series, whose values have stopped.
        files = with_rotated(paths, memory.run or math.inf)
        if not (paths := [one for one in files if one in paths or not holds_metrics(one)]):
            yield Results()
            return
        store, day = Path(f"{memory.path}.lines"), options.pop("day", None)
        kept = None if memory.run is None else Kept.load(store)
        kept = kept if kept and kept.reading == reading else None
        for data in _readings(paths, read, kept):
            log, alone, past = _lines_in(data), isinstance(data, EventLog), history
            if kept and log and alone and not (history or options.get("subject")):
                past = kept.history(log)
            # Only the first run keeps to a day. A later one must tell all that came since the last.
            since = None
            if memory.until is None and day:
                chosen = incidents(data, past, day=day, **options)
                ends = (instant_of(one.end) for one in chosen if one.severity and one.end)
                since = min(ends, default=sys.maxsize)
            found, draft = incidents(data, past, **options), dataclasses.replace(memory)
            news = draft.news(found, _reach(data, options.get("now")), since)
            if not log or all(_has_its_text(one, log) for one in news):
                break
        memory.until, memory.seen = draft.until, draft.seen
        if log and (kept is None or kept.is_stale(log)):
            Kept.of(log, paths, reading, kept).save(store)
        yield news


def _readings(
    paths: list[str], read: Callable[[list[Any]], Any], kept: Kept | None
) -> Iterator[Any]:
    """The kept lines with the ends of their files, if those fit them, and then the files whole."""
    with contextlib.suppress(InputError):  # The end of a file may not show how to read it.
        if kept and (ends := kept.ends(paths)):
            data = read(ends)
            if (log := _lines_in(data)) and (whole := kept.resumed(log)):
                yield whole if data is log else [whole, *data[1:]]
    yield read(paths)


def _lines_in(data: Any) -> EventLog | None:
    log = data[0] if isinstance(data, list) else data
    return log if getattr(log, "messages", None) else None


def _has_its_text(incident: Incident, log: EventLog) -> bool:
    """Whether the whole files would give the same. Only they can show that a message is new."""
    if log.text_from is None:
        return True
    facts = [plain(dict(fact)) for fact in incident.facts]
    starts = [
        datetime.datetime.fromisoformat(fact.get("since") or fact["start"])
        for fact in facts
        if fact.get("start")
    ]
    return (
        bool(facts)
        and all(instant_of(start) >= log.text_from + _LEAD for start in starts)
        and all(fact.get("quote") and "oddity" not in fact for fact in facts)
    )


def _reach(data: Any, now: Any) -> int:
    """The last time that was judged. To within a day is enough, so zones do not matter."""
    parts = data if isinstance(data, list) else [data]
    times = (one.starts if isinstance(one, EventLog) else one.times for one in parts)
    last = max(int(own.max().astype("datetime64[us]").astype(np.int64)) for own in times)
    return last if now is None else min(last, instant_of(on_the_clock(now, None, 0)))
