"""A stretch of a server's log as counts of lines by level."""

import numpy as np

from narrative.data.log import Level
from narrative.data.times import DAY, HOUR, MINUTE, SECOND
from narrative.history.feed import Feed
from narrative.language import Phrasebook
from narrative.showing.charts import Chart, Counts, Layer

_WIDTHS = (SECOND, 10 * SECOND, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 2 * HOUR, 6 * HOUR, DAY)
_MOST_BINS = 130


def counts_by_level(feed: Feed, start: int, end: int, lang: str) -> list[Chart]:
    say = Phrasebook(lang, "servers")
    start = max(start, min(int(feed.times[0]), end))  # The time before the log was not a silence.
    days = -(-(end - start) // (_MOST_BINS * DAY)) * DAY
    width = next((width for width in _WIDTHS if end - start <= _MOST_BINS * width), days)
    first, last = (time + int(feed.offset(time)) for time in (start, end))
    walls = np.arange(first - first % min(width, DAY), max(last, first + 1) + width, width)
    low, high = feed.times.searchsorted(feed.instant(walls[[0, -1]])).tolist()
    own = np.flatnonzero(feed.rows[low:high] >= 0) + low
    bins = np.clip((feed.times[own] + feed.offsets[own] - walls[0]) // width, 0, len(walls) - 2)
    layers = [
        Layer(
            level.name,
            np.bincount(bins[chosen], minlength=len(walls) - 1),
            "alert" if level >= Level.ERROR else "note" if level is Level.WARNING else None,
            say.text(f"layer.{level.name.lower()}"),
        )
        for level in reversed(Level)
        if (chosen := feed.levels[own] == level).any() or level is Level.INFO
    ]
    name = say.language.phrase(say("chart", duration=say.language.duration(width / SECOND)))
    return [Counts(edges=walls.view("datetime64[us]"), layers=layers, y_name=name)]
