"""What lastingly changed between the first third of a log's whole days and the last."""

import dataclasses

import numpy as np

from narrative.analysis.shifts import best_split
from narrative.data.times import DAY
from narrative.noticing.servers.feed import Feed

_LEAST_DAYS = 3  # in each third
_TIMES = 2
_LEAST_LINES = 30  # in the busier third


@dataclasses.dataclass(frozen=True, kw_only=True)
class Change:
    template: int | None  # None for the share of errors
    before: float  # a typical day's lines, or share
    after: float
    days: int  # in each third
    since: int  # the start of the day that best parts the two


def changes(feed: Feed) -> list[Change]:
    """Every late day must lie on one side of every early day, and the typical day twice as far."""
    first, last = feed.day(np.array([feed.start, int(feed.times[feed.rows >= 0][-1])])).tolist()
    days = feed.days[(feed.days > first) & (feed.days < last)]
    third = len(days) // 3
    if third < _LEAST_DAYS:
        return []
    starts, ends = feed.instant(days * DAY), feed.instant((days + 1) * DAY)

    def daily(times: np.ndarray) -> np.ndarray:
        return times.searchsorted(ends) - times.searchsorted(starts)

    errors = daily(feed.times[feed.errors])
    series: list[tuple[int | None, np.ndarray, np.ndarray]] = [
        (None, errors / daily(feed.times), errors)
    ]
    for template, _, positions in sorted(feed.streams, key=lambda one: (-one[1], -len(one[2]))):
        if len(positions) >= _LEAST_LINES:
            counts = daily(feed.times[positions])
            series.append((template, counts, counts))
    found = []
    for label, values, counts in series:
        early, late = values[:third], values[-third:]
        low, high = sorted((early, late), key=np.median)
        enough = max(counts[:third].sum(), counts[-third:].sum()) >= _LEAST_LINES
        # A short third may be a weekend, so it takes a wider margin.
        times = _TIMES if third >= 7 else 2 * _TIMES
        if enough and high.min() > low.max() and np.median(high) >= times * np.median(low):
            before, after = float(np.median(early)), float(np.median(late))
            since = int(starts[best_split(values, third)[0]])
            found.append(
                Change(template=label, before=before, after=after, days=third, since=since)
            )
    return found
