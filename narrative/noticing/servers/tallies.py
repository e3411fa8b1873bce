"""A period's own figures: its lines, their levels, its errors, and what was not judged."""

from collections.abc import Iterator

import numpy as np

from narrative.claims.findings import Finding, Severity
from narrative.claims.servers.figures import (
    Errors,
    Levels,
    ShortHistory,
    Unjudged,
    Volume,
    by_level,
)
from narrative.claims.servers.lines import Stretch
from narrative.claims.servers.rules import Aftermath
from narrative.claims.servers.signs import Burst, Silence
from narrative.data.log import Doubt, Level
from narrative.data.times import DAY, SECOND
from narrative.history.feed import ENOUGH_HISTORY, Feed
from narrative.noticing.servers.survey import Survey
from narrative.noticing.servers.weighing import weighed

_MOST_ERRORS, _MOST_IN_A_SHORT_LOG = 2, 3
_LEAST_DAYS, _LEAST_DIFFERENCE = 4, 30


def volume(feed: Feed, start: int, end: int, told: list[Finding]) -> Finding[Volume]:
    """The period's lines. Half the fewest of other days, or twice the most, is a note."""
    start, end = max(start, feed.start), min(end, feed.end + 1)
    count = int(feed.lines(start, end))
    reference = feed.reference(np.array([start]), np.array([end]))
    others = feed.lines(start + reference.shifts, end + reference.shifts)[reference.valid]
    comparable = len(others) >= 2 and end - start <= DAY * 25 // 24
    usual = float(np.median(others)) if comparable else None
    claim = Volume(
        feed=feed, start=start, end=end - 1, positions=np.arange(0), amount=count, usual_lines=usual
    )
    explained = any(isinstance(one.claim, Aftermath | Burst | Silence) for one in told)
    if comparable and len(others) >= _LEAST_DAYS and not explained:
        low, high = others.min(), others.max()
        outside = count * 2 < low or count > high * 2
        if outside and min(abs(count - low), abs(count - high)) >= _LEAST_DIFFERENCE:
            return weighed(claim, Severity.NOTE, 1 / (len(others) + 1), bar=1)
    return Finding(claim)


def commonest_errors(period: Stretch, told: list[Finding], short: bool) -> Iterator[Finding]:
    """Those that no sign tells. With a `short` history, nothing excuses them, so they are notes."""
    feed = period.feed
    edges = feed.times.searchsorted([period.start, period.end + 1])
    errors = feed.errors[slice(*feed.errors.searchsorted(edges).tolist())]
    for one in told:
        if one.claim.level >= Level.ERROR and len(errors):
            errors = errors[~np.isin(errors, one.claim.positions, assume_unique=True)]
    most = _MOST_IN_A_SHORT_LOG if short else _MOST_ERRORS
    for rank, (template, own) in enumerate(feed.commonest(errors)[:most], 1):
        claim = Errors.of(
            feed, own, level=Level.ERROR, template=template, rank=rank, period=period, told=told
        )
        severity, probability = (Severity.NOTE, 1 / (1 + len(own))) if short else (None, 1.0)
        yield weighed(claim, severity, probability, bar=1)


def levels_of(period: Stretch) -> Levels:
    feed, own = period.feed, period.within
    counts, unnamed = by_level(feed, own), feed.count(own[~feed.messages.stated[feed.rows[own]]])
    return Levels(feed=feed, start=period.start, end=period.end, counts=counts, unnamed=unnamed)


def short_history(feed: Feed, time: int) -> list[ShortHistory]:
    """Says so, if the record is too short to know what is usual at `time`."""
    length = feed.history(time)
    if length >= ENOUGH_HISTORY:
        return []
    days, needed = length // DAY, ENOUGH_HISTORY // DAY
    return [
        ShortHistory(periods=days, needed=needed, seconds=length / SECOND, feed=feed, time=time)
    ]


def unjudged(survey: Survey, start: int, end: int) -> tuple[list[Unjudged], int]:
    """What was not judged from `start` up to `end`, and how many lines may hide trouble."""
    feed, messages = survey.feed, survey.feed.messages
    edges = feed.times.searchsorted([max(start, feed.start), min(end, feed.end + 1)])
    own = survey.doubted[slice(*survey.doubted.searchsorted(edges))]
    rows, counts = feed.rows[own], feed.counts[own]
    lines = {"unread": messages.unread_after[rows], "share": counts * survey.unjudged[own]}
    for doubt in (Doubt.LEVEL, Doubt.MESSAGE, Doubt.TAIL):
        lines[str(doubt.name).lower()] = counts * (messages.doubts[rows] & doubt.value > 0)
    spans = {reason: feed.times[own[count > 0]] for reason, count in lines.items()}
    hiding = int(sum(count.sum() for count in lines.values()))
    if end > feed.end:
        lines["later"], spans["later"] = np.ones(len(feed.later), int), np.array([feed.end])
        hiding += int(np.count_nonzero(feed.later >= Level.ERROR))
    return [
        Unjudged(
            feed=feed,
            start=int(spans[reason][0]),
            end=int(spans[reason][-1]),
            reason=reason,
            count=int(count.sum()),
            rows=count,
        )
        for reason, count in lines.items()
        if count.any()
    ], hiding
