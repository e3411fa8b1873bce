"""Stretches in which no request succeeded, or in which requests were slow."""

import numpy as np

from narrative.claims.findings import Finding, alert_if
from narrative.claims.servers.requests import (
    FIRST_FAILING,
    LEAST_TIMED,
    Slow,
    Unserved,
    successes,
    usual_took,
)
from narrative.data.times import MINUTE
from narrative.history.feed import Feed
from narrative.noticing.servers.bursts import LEAST_LINES
from narrative.noticing.servers.silences import silences
from narrative.noticing.servers.weighing import BAR, HABIT, chance_of_share, weighed

# These are judgements, checked on made-up logs with long-tailed times.
_TIMES_SLOWER = 5
_NOTICEABLE = 0.25  # seconds; nobody waits for less
_NEIGHBOURS, _SLOW_NEIGHBOURS = 11, 8  # requests in a row, and the slow ones that make a spell
_LEAST_SLOW_SHARE = 0.01  # that chance is credited with
_LULL = 2 * MINUTE  # does not part two spells, as for a burst
_LASTING = MINUTE  # A shorter spell is a note.
_MOST_ROUTES = 20


def unserved(feed: Feed) -> list[Finding]:
    """The silences of the successful requests, where other requests came."""
    served, found = successes(feed), []
    failing = np.flatnonzero((feed.outcomes >= FIRST_FAILING) & feed.heeded)
    if not len(served) or len(failing) < LEAST_LINES:
        return []
    for gap in silences(feed, served, None):
        edges = feed.times.searchsorted([gap.claim.start + 1, gap.claim.end + (not gap.claim.over)])
        own = np.arange(*edges)[feed.outcomes[slice(*edges)] >= FIRST_FAILING]
        lasted = np.ptp(feed.times[own]) if len(own) else 0
        if feed.heeded[own].sum() >= LEAST_LINES and 2 * lasted >= gap.claim.end - gap.claim.start:
            sign = Unserved.of(feed, own, over=gap.claim.over)
            found.append(weighed(sign, gap.severity, gap.probability))
    return found


def slow_spells(feed: Feed) -> list[Finding]:
    """Of all requests together, and of any common route that was slow at another time."""
    timed = np.flatnonzero(~np.isnan(feed.took) & feed.heeded)
    routes = feed.commonest(timed, LEAST_TIMED)[:_MOST_ROUTES]
    found = _slow(feed, timed, None) if routes else []
    for template, own in routes if len(routes) > 1 else []:
        told = [one.claim for one in found if one.claim.template is None]
        found += [
            one
            for one in _slow(feed, own, template)
            if not any(one.claim.start <= it.end and it.start <= one.claim.end for it in told)
        ]
    return found


def _slow(feed: Feed, timed: np.ndarray, template: int | None) -> list[Finding]:
    took, times = feed.took[timed], feed.times[timed]
    # Slowness that sets in and never stops may fill most of the log.
    opening = took[: len(took) // 3 + 1]
    slow = took >= max(_TIMES_SLOWER * min(np.median(took), np.median(opening)), _NOTICEABLE)
    share = np.maximum(min(slow.mean(), slow[: len(opening)].mean()), _LEAST_SLOW_SHARE)
    spells = _spells(slow, times)
    starts, found = times[[first for first, _ in spells]], []
    lengths = times[[last for _, last in spells]] - starts
    for first, last in spells:
        start, end = int(times[first]), int(times[last])
        own = slice(*times.searchsorted([start, end + 1]).tolist())
        count = np.count_nonzero(slow[own])
        if count < LEAST_LINES or end < feed.start:
            continue
        chance = float(chance_of_share(np.array(count), np.float64(len(slow[own])), share))
        if chance >= BAR:
            continue
        median, usual = float(np.median(took[own])), usual_took(feed, timed, start, end)
        if median >= _TIMES_SLOWER * usual:
            over = len(took) - last > _NEIGHBOURS - _SLOW_NEIGHBOURS + 1
            sign = Slow.of(
                feed, timed[own], template=template, over=over, took=median, usual_took=usual
            )
            habit = feed.precedents(start, starts[2 * lengths >= end - start]) >= HABIT
            found.append(weighed(sign, alert_if(end - start >= _LASTING and not habit), chance))
    return found


def _spells(slow: np.ndarray, times: np.ndarray) -> list[tuple[int, int]]:
    """The first and last slow request of each stretch in which most are slow."""
    own = np.flatnonzero(slow)
    firsts, lasts = own[: 1 - _SLOW_NEIGHBOURS], own[_SLOW_NEIGHBOURS - 1 :]
    dense = lasts - firsts < _NEIGHBOURS
    firsts, lasts = firsts[dense], lasts[dense]
    apart = (firsts[1:] - lasts[:-1] > _NEIGHBOURS) & (
        times[firsts[1:]] - times[lasts[:-1]] > _LULL
    )
    if not len(firsts):
        return []
    edges = firsts[np.append(True, apart)].tolist(), lasts[np.append(apart, True)].tolist()
    return list(zip(*edges, strict=True))
