"""The lines of a server's log that the options choose, after those of its history."""

import dataclasses
import datetime

import numpy as np

from narrative.data.log import EventLog
from narrative.data.times import instant_of, on_the_clock
from narrative.errors import InputError
from narrative.history.feed import Feed
from narrative.mining.routine import Routine
from narrative.options import Options


def feed_of(log: EventLog, history: EventLog | Routine | None, options: Options) -> Feed:
    """A subject's lines end where the whole log does, so that its silence is seen."""
    if not len(log):
        raise InputError(f"{log.source}: the log has no events, so there is nothing to tell.")
    end = int(log.start_instants.view(np.int64)[-1])
    if options.now is not None:
        offset = None if log.start_offsets is None else int(log.start_offsets[-1])
        wall = np.datetime64(on_the_clock(options.now, log.timezone, offset), "us")
        end = instant_of(datetime.datetime.fromisoformat(log.iso(wall)))
    if options.subject is not None:
        if isinstance(history, Routine):
            raise InputError(
                "A saved routine keeps no hosts or sources, so it cannot serve --subject. "
                "Pass the older log as --history."
            )
        log = _lines_of(options.subject, log)
        history = None if history is None else _lines_of(options.subject, history)
    if end < log.start_instants.view(np.int64)[0]:
        raise InputError(
            f"{log.source}: --now is before the first line, of {log.start_iso(0)}. Give a "
            "later time, or if the log's year is wrong, pass --year."
        )
    past = history.timeline if isinstance(history, Routine) else history
    return Feed.of(log, past, end, options.earlier_only, options.watch or (), options.ignore or ())


def _lines_of(subject: str, log: EventLog) -> EventLog:
    """Those of a host or a source. Any line that could not be read may have been among them."""
    columns = [log.attributes[name] for name in ("host", "source") if name in log.attributes]
    names = [name for column in columns for name in column.names]
    if log.messages is None or not names:
        raise InputError(f"{log.source}: its lines name no host or source. Drop --subject.")
    own = np.zeros(len(log), bool)
    for column in (column for column in columns if subject in column.names):
        own |= column.codes == column.names.index(subject)
    if not own.any():
        some = ", ".join(map(repr, names[:8])) + ", …" * (len(names) > 8)
        raise InputError(f"{log.source}: no host or source is called {subject!r}. There is {some}.")
    unread = np.bincount(np.maximum(own.cumsum() - 1, 0), log.messages.unread_after)
    messages = dataclasses.replace(log.messages.take(own), unread_after=unread.astype(np.int32))
    return dataclasses.replace(log.take(own), messages=messages)
