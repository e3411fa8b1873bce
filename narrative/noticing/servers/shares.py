"""Errors as a rising share of the lines, whether at once or over days."""

import dataclasses

import numpy as np

from narrative.analysis.spans import joined
from narrative.claims.findings import alert_if
from narrative.data.log import Level
from narrative.data.times import DAY
from narrative.noticing.servers.feed import REFERENCE_DAYS, UNKNOWN_LEVEL, Feed
from narrative.noticing.servers.signs import HABIT, Sign, Weighed, What, chance_of_share, lines_in

_TIMES_USUAL = 2
_TIMES_FOR_ALERT = 5
_LEAST_ERRORS = 5
_LEAST_OTHER_LINES = 20  # With fewer, a burst of errors is bound to be most of the lines.
_DAILY_BAR = 1e-4  # one test a day


def as_share(feed: Feed, burst: Weighed) -> Weighed | None:
    """A burst of errors of all kinds as a share of the lines, if that share rose too."""
    sign = burst.fact
    first, stop = feed.times.searchsorted([sign.start, sign.end + 1]).tolist()
    low, high = feed.times.searchsorted(feed.window(sign.start)).tolist()
    others = np.concatenate([feed.levels[low:first], feed.levels[stop:high]])
    if stop - first - sign.count < _LEAST_OTHER_LINES or not len(others):
        return None
    errors = np.diff(feed.errors.searchsorted([low, first, stop, max(high, stop)]))
    usual = (errors[0] + errors[2]) / len(others)
    if sign.count < _TIMES_USUAL * usual * (stop - first) or (others == UNKNOWN_LEVEL).any():
        return None
    share = dataclasses.replace(sign, what=What.SHARE, usual=float(usual), total=stop - first)
    return dataclasses.replace(burst, fact=share)


def daily_rises(feed: Feed, told: list[Weighed]) -> list[Weighed]:
    """Days whose share of errors is far above that of a week or two before, bursts aside."""
    edges = feed.times.searchsorted(feed.instant(np.append(feed.days, feed.days[-1] + 1) * DAY))
    lines, errors = np.maximum(np.diff(edges), 1), np.diff(feed.errors.searchsorted(edges))
    quiet = ~lines_in(told, len(feed.times))
    untold = np.diff(feed.errors[quiet[feed.errors]].searchsorted(edges))
    risen = []
    for day in np.flatnonzero(untold >= _LEAST_ERRORS).tolist():
        # The older half of the reference, so that a slow rise cannot drag the usual along.
        first = max(day - REFERENCE_DAYS, 0)
        older = slice(first, first + max((day - first) // 2, HABIT))
        if older.stop > day or UNKNOWN_LEVEL in feed.levels[edges[first] : edges[older.stop]]:
            continue
        usual = errors[older].sum() / lines[older].sum()
        share, highest = untold[day] / lines[day], (errors[older] / lines[older]).max()
        if share >= _TIMES_USUAL * usual and share >= 1.5 * highest:
            expected = max(usual, 1 / lines[older].sum())
            chance = float(chance_of_share(untold[day], np.float64(lines[day]), expected))
            if chance < _DAILY_BAR:
                risen.append((day, float(usual), chance))
    found = []
    for run in joined(risen, lambda one: (one[0], one[0]), 1):
        for day, _, chance in run:
            usual, first, stop = run[0][1], edges[day], edges[day + 1]
            sign = Sign(
                what=What.SHARE,
                start=int(feed.times[first]),
                end=int(feed.times[stop - 1]),
                positions=feed.errors[slice(*feed.errors.searchsorted([first, stop]))],
                count=int(errors[day]),
                level=Level.ERROR,
                over=day < len(lines) - 1,
                probability=chance,
                usual=usual,
                total=int(lines[day]),
                daily=True,
            )
            steep = untold[day] >= max(_TIMES_FOR_ALERT * usual * lines[day], 2 * _LEAST_ERRORS)
            found.append(Weighed(fact=sign, bar=_DAILY_BAR, severity=alert_if(steep)))
    return found
