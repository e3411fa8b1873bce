"""A period's own figures: how many lines it has, and which errors."""

import numpy as np

from narrative.claims.findings import Severity
from narrative.data.log import Level
from narrative.data.times import DAY
from narrative.history.timeline import grouped
from narrative.noticing.servers.feed import ENOUGH_HISTORY, Feed
from narrative.noticing.servers.signs import Sign, Weighed, What

_MOST_ERRORS, _MOST_IN_A_SHORT_LOG = 2, 3
_LEAST_DAYS, _LEAST_DIFFERENCE = 4, 30


def commonest_errors(feed: Feed, start: int, end: int, told: list[Weighed]) -> list[Weighed]:
    """The commonest errors that no sign tells. With no history to excuse them, they are notes."""
    edges = feed.times.searchsorted([max(start, feed.start), min(end, feed.end + 1)])
    errors = feed.errors[slice(*feed.errors.searchsorted(edges).tolist())]
    for one in told:
        if one.fact.level >= Level.ERROR and len(errors):
            errors = errors[~np.isin(errors, one.fact.positions, assume_unique=True)]
    short = feed.history(start) < ENOUGH_HISTORY
    groups = sorted(grouped(feed.templates.codes[errors]), key=lambda group: -len(group[1]))
    return [
        Weighed(
            fact=Sign(
                what=What.ERRORS,
                start=int(feed.times[errors[own[0]]]),
                end=int(feed.times[errors[own[-1]]]),
                positions=errors[own],
                count=int(feed.counts[errors[own]].sum()),
                level=Level.ERROR,
                template=template,
                probability=1 / (1 + len(own)) if short else 1.0,
            ),
            bar=1,
            severity=Severity.NOTE if short else None,
        )
        for template, own in groups[: _MOST_IN_A_SHORT_LOG if short else _MOST_ERRORS]
    ]


def volume(feed: Feed, start: int, end: int, told: list[Weighed]) -> Weighed:
    """The period's lines. Half the fewest of other days, or twice the most, is a note."""
    start, end = max(start, feed.start), min(end, feed.end + 1)
    span = np.array([start]), np.array([end])
    count = int(feed.lines(start, end))
    reference = feed.reference(*span)
    others = feed.lines(start + reference.shifts, end + reference.shifts)[reference.valid]
    comparable = len(others) >= 2 and end - start <= DAY * 25 // 24
    unusual, explained = False, any(one.fact.what in (What.BURST, What.SILENCE) for one in told)
    if comparable and len(others) >= _LEAST_DAYS and not explained:
        low, high = others.min(), others.max()
        outside = count * 2 < low or count > high * 2
        unusual = outside and min(abs(count - low), abs(count - high)) >= _LEAST_DIFFERENCE
    sign = Sign(
        what=What.VOLUME,
        start=start,
        end=end - 1,
        positions=np.zeros(0, int),
        count=count,
        probability=1 / (len(others) + 1) if unusual else 1.0,
        usual=float(np.median(others)) if comparable else None,
    )
    return Weighed(fact=sign, bar=1, severity=Severity.NOTE if unusual else None)
