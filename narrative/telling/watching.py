"""One run of a watch over some files: what has changed in them since the last."""

import contextlib
import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from narrative.data.log import EventLog
from narrative.data.times import instant_of, on_the_clock
from narrative.reading.readers import holds_metrics
from narrative.reading.rotation import with_rotated
from narrative.showing.results import Incident, Results
from narrative.telling.memory import Memory
from narrative.telling.path import History, incidents


@contextlib.contextmanager
def watched(
    paths: Sequence[str],
    state: str | os.PathLike[str],
    read: Callable[[list[str]], Any],
    history: History = None,
    **options: Any,
) -> Iterator[Results[Incident]]:
    """The incidents that are news. They count as told only once the block has ended well."""
    with Memory.opened(state) as memory:
        # An older export of metrics would pass for other series, whose values have stopped.
        files = with_rotated(paths, memory.run or math.inf)
        if not (paths := [one for one in files if one in paths or not holds_metrics(one)]):
            yield Results()
            return
        data, day = read(paths), options.pop("day", None)
        if isinstance(data, EventLog) and data.messages and not (history or options.get("subject")):
            history = memory.earlier_lines(data)
        # Only the first run keeps to a day. A later one must tell all that came since the last.
        since = None
        if memory.until is None and day:
            chosen = incidents(data, history, day=day, **options)
            ends = (instant_of(one.end) for one in chosen if one.severity and one.end)
            since = min(ends, default=sys.maxsize)
        found = incidents(data, history, **options)
        yield memory.news(found, _reach(data, options.get("now")), since)


def _reach(data: Any, now: Any) -> int:
    """The last time that was judged. To within a day is enough, so zones do not matter."""
    parts = data if isinstance(data, list) else [data]
    times = (one.starts if isinstance(one, EventLog) else one.times for one in parts)
    last = max(int(own.max().astype("datetime64[us]").astype(np.int64)) for own in times)
    return last if now is None else min(last, instant_of(on_the_clock(now, None, 0)))
