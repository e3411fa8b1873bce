"""Puts back the lines that syslog only counted, in "message repeated 400 times"."""

import dataclasses

import numpy as np

from narrative.data.log import Doubt, EventLog
from narrative.reading.text_logs.parsing import LAST_REPEATED

# The rows made for repeats, in all and at least for each count. Past these, a row stands for
# several lines, so that cost follows the file. The least is enough to show as a burst.
_MOST_ROWS, _LEAST_ROWS = 100_000, 20


def with_repeats(log: EventLog) -> EventLog:
    """Repeats are spread evenly from the line that they repeat to the line that counts them."""
    assert log.messages is not None
    messages, rows = log.messages, np.arange(len(log))
    repeats = messages.doubts & Doubt.TIME.value > 0
    if not repeats.any():
        return log
    codes = messages.wordings.codes
    unnamed = np.array([bool(LAST_REPEATED.match(name)) for name in messages.wordings.names])[codes]
    models = np.maximum.accumulate(rows * ~unnamed)
    sources = log.attributes["source"].codes[models] if "source" in log.attributes else rows * 0
    order, before = np.argsort(sources, kind="stable"), rows.copy()
    before[order[1:]] = order[:-1]
    gaps = np.maximum((log.start_instants - log.start_instants[before]).view(np.int64), 0)
    gaps *= codes[models] == codes[models[before]]
    copies = np.minimum(messages.counts, max(_MOST_ROWS // repeats.sum(), _LEAST_ROWS))
    own = rows.repeat(copies)
    left = np.cumsum(copies)[own] - np.arange(len(own)) - 1  # copies still to come
    share, extra = np.divmod(messages.counts, copies)
    made = dataclasses.replace(
        messages.take(models[own]),
        counts=share[own] + (left < extra[own]),
        doubts=(messages.doubts | messages.doubts[models])[own],
        unread_after=messages.unread_after[own] * (left == 0),
    )
    offsets = None if log.start_offsets is None else log.start_offsets[own]
    return dataclasses.replace(
        log.take(models[own]),
        starts=log.starts[own] - ((gaps // copies)[own] * left).astype("timedelta64[us]"),
        start_offsets=offsets,
        end_offsets=offsets,
        messages=made,
    )
