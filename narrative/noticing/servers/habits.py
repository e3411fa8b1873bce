"""What is normal in a whole log, and what has lastingly changed."""

from collections.abc import Iterator

import numpy as np

from narrative.analysis.shifts import best_split
from narrative.claims.servers.figures import BusiestHour, Change, Common, Regular, Size
from narrative.data.times import DAY, HOUR, SECOND
from narrative.history.feed import ENOUGH_HISTORY, Feed
from narrative.noticing.servers.jobs import Job

MOST = 3  # of each kind of fact
_LEAST_DAYS = 3  # in each third of a log that changed
_TIMES = 2
_LEAST_LINES = 30  # in the busier third


def size_of(feed: Feed) -> Size:
    last, templates = int(feed.times[feed.own[-1]]), np.unique(feed.templates.codes[feed.own])
    lines = feed.count(feed.own)
    return Size(feed=feed, start=feed.start, end=last, lines=lines, templates=len(templates))


def habits(size: Size, jobs: list[Job]) -> Iterator[BusiestHour | Common | Regular]:
    feed, start, end = size.feed, size.start, size.end
    days, hours = np.divmod(feed.log.starts.view(np.int64) // HOUR, 24)
    cells = np.bincount(feed.days.searchsorted(days) * 24 + hours, minlength=len(feed.days) * 24)
    typical = np.median(cells.reshape(-1, 24), axis=0)  # so that one burst is not taken for a habit
    if end - start >= ENOUGH_HISTORY and typical.max() >= 1.5 * typical.mean() + 3:
        hour = int(typical.argmax())
        share = feed.count(feed.own[hours == hour]) / size.lines
        yield BusiestHour(feed=feed, start=start, end=end, hour=hour, share=share)
    commonest = feed.commonest(feed.own[feed.heeded[feed.own]], least=2)
    for rank, (template, own) in enumerate(commonest[:MOST], 1):
        share = feed.count(own) / size.lines
        yield Common.of(feed, own, start=start, end=end, template=template, rank=rank, share=share)
    # A job often writes several lines at once, and one of them is enough.
    distinct = {(job.period, int(feed.times[job.positions[0]]) // HOUR): job for job in jobs}
    for job in sorted(distinct.values(), key=lambda job: -job.period)[:MOST]:
        if (feed.rows[job.positions] >= 0).any():
            yield Regular.of(feed, job.positions, template=job.template, every=job.period / SECOND)


def changes(size: Size) -> Iterator[Change]:
    """Compares the first third of the whole days with the last. Every late day must lie on one
    side of every early day, and the typical day twice as far."""
    feed = size.feed
    days = feed.days[(feed.days > feed.day(size.start)) & (feed.days < feed.day(size.end))]
    if (third := len(days) // 3) < _LEAST_DAYS:
        return
    starts, ends = feed.instant(days * DAY), feed.instant((days + 1) * DAY)
    templates = feed.commonest(np.flatnonzero(feed.heeded), least=_LEAST_LINES)
    templates.sort(key=lambda one: -feed.levels[one[1]].max())
    for template, positions in [(None, feed.errors), *templates]:
        counts = feed.lines(starts, ends, positions)
        values = counts / feed.lines(starts, ends) if template is None else counts
        early, late = values[:third], values[-third:]
        low, high = sorted((early, late), key=np.median)
        enough = max(counts[:third].sum(), counts[-third:].sum()) >= _LEAST_LINES
        # A short third may be a weekend, so it takes a wider margin.
        times = _TIMES if third >= 7 else 2 * _TIMES
        if enough and high.min() > low.max() and np.median(high) >= times * np.median(low):
            yield Change(
                feed=feed,
                start=int(starts[0]),
                end=int(ends[-1]) - 1,
                template=template,
                before=float(np.median(early)),
                after=float(np.median(late)),
                days=third,
                since=int(starts[best_split(values, third)[0]]),
            )
