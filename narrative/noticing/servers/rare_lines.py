"""Lines that matter one by one: the fatal, the watched, and those never seen before."""

import numpy as np

from narrative.claims.findings import Finding, Severity, alert_if
from narrative.claims.servers.signs import RareLines
from narrative.data.log import Level
from narrative.data.times import DAY, HOUR
from narrative.history.feed import REFERENCE_DAYS, Feed
from narrative.noticing.servers.weighing import HABIT, weighed

# Everything is new at a log's start. A message counts as new after this much. In a log of under a
# day, a warning or worse does after the larger number of lines.
_TIME_BEFORE_NEW, _LINES_BEFORE_NEW, _LINES_ALONE = DAY, 20, 500


def is_new(feed: Feed, position: int) -> bool:
    """Whether a line is the first of its template, in a record long enough for that to be news."""
    if feed.firsts[feed.templates.codes[position]] != position or position < _LINES_BEFORE_NEW:
        return False
    time = int(feed.times[position])
    if feed.history(time) < _TIME_BEFORE_NEW:
        return bool(feed.levels[position] >= Level.WARNING) and position >= _LINES_ALONE
    return bool(feed.recorded(int(feed.times[0]), time) >= _TIME_BEFORE_NEW)


def rare_lines(feed: Feed) -> list[Finding]:
    firsts = np.sort(feed.firsts[feed.firsts < len(feed.times)]).tolist()
    news = np.array([first for first in firsts if is_new(feed, first)], int)
    # When new messages came, at each level or above.
    news_at = [feed.times[news[feed.levels[news] >= level]] for level in Level]
    is_news = set(news.tolist())
    found: list[Finding] = []
    for template, level, positions in feed.streams:
        always = level is Level.FATAL or feed.watched[template]
        new = int(positions[0]) in is_news
        if not (always or new):
            continue
        times = feed.times[positions]
        if always:  # Lines within an hour of each other, on one day, are told together.
            breaks = (np.diff(times) > HOUR) | (np.diff(feed.day(times)) != 0)
            runs = np.split(positions, np.flatnonzero(breaks) + 1)
        else:
            runs = [positions[: times.searchsorted(times[0] + HOUR)]]
        for run in runs:
            first = new and run is runs[0]
            days = 0 if first else feed.precedents(int(feed.times[run[0]]), times)
            sign = RareLines.of(
                feed, run, level=level, template=template, new=first, other_days=days
            )
            if always:
                severity: Severity | None = alert_if(feed.watched[template] or days < HABIT)
            else:
                severity = _severity_of_news(feed, sign, news_at[level])
            chance = (days + 1) / (REFERENCE_DAYS + 2) / (1 + first)
            found.append(weighed(sign, severity, chance, bar=1))
    return found


def _severity_of_news(feed: Feed, sign: RareLines, others: np.ndarray) -> Severity | None:
    """A new message matters by its level, and less where new messages come every day."""
    days = feed.precedents(sign.start, others)
    if sign.level is Level.ERROR:
        settled = feed.recorded(int(feed.times[0]), sign.start) >= HABIT * DAY
        return alert_if(bool(settled) and not days)
    return Severity.NOTE if sign.level is Level.WARNING or days < REFERENCE_DAYS // 2 else None
