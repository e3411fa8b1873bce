"""Stretches without lines, where there are usually many."""

import numpy as np

from narrative.claims.findings import Finding, alert_if
from narrative.claims.servers.signs import Silence
from narrative.data.times import DAY, HOUR, MINUTE, SECOND, weekday_of
from narrative.history.feed import ENOUGH_HISTORY, Feed, quantile
from narrative.noticing.servers.weighing import HABIT, weighed

_SHORTEST = 5 * MINUTE
LEAST_EXPECTED = 16  # lines, on a quiet day; by chance, none come once in nine million
_QUIET_DAY = 0.25  # the quantile of the reference days
# Lines come in clumps, so on other days they must also be spread over this many of its slices.
_SLICES, _LEAST_SLICES = 20, 8
_LEAD = 6 * HOUR
_TIMES_LONGEST = 4
_LEAST_GAPS = 20


def silences(
    feed: Feed, positions: np.ndarray, template: int | None, by_days: bool = False
) -> list[Finding]:
    """The silences among some lines, or the notes that one template stopped.

    With `by_days`, or for a template, it is not enough that a pause is far longer than the others.
    """
    lately = max(int(positions.searchsorted(feed.times.searchsorted(feed.since))) - 1, 0)
    if np.diff(feed.times[positions[lately:]], append=feed.end).max() < _SHORTEST:
        return []
    times = feed.times[positions]
    starts, ends = times, np.append(times[1:], max(feed.end, times[-1]))
    gaps = ends - starts
    own = np.flatnonzero((gaps >= _SHORTEST) & (starts >= feed.start) & (ends <= feed.end))
    own = own[gaps[own] >= 3 * np.median(gaps[gaps > 0])] if len(own) else own
    if not len(own):
        return []
    longest = gaps[own] >= _TIMES_LONGEST * _longest_others(feed, gaps)[own]
    longest &= template is None and not by_days
    starts, ends = starts[own] + 1, np.minimum(ends[own], starts[own] + 7 * DAY)
    reference = feed.reference(starts, ends)
    counts = reference.counts(times, starts, ends)
    weekly = quantile(np.where(reference.same_weekday, counts, np.nan), 1)
    expected = np.fmin(quantile(counts, _QUIET_DAY), weekly)
    # On a quiet day, such as a first Sunday, less is expected of the next minutes too.
    before = starts - _LEAD, starts
    lately = np.diff(times.searchsorted(before), axis=0)[0]
    expected *= np.fmin((lately + 1) / (quantile(reference.counts(times, *before), 0.5) + 1), 1)
    busy = (expected >= LEAST_EXPECTED) & (reference.valid.sum(axis=1) >= 2)
    for row in np.flatnonzero(busy).tolist():
        edges = np.linspace(starts[row], ends[row], _SLICES + 1).astype(np.int64)
        lines = np.diff(times.searchsorted(edges + reference.shifts[row, :, None]))
        slices = np.count_nonzero(lines, axis=1)
        spread = np.quantile(slices[reference.valid[row]], _QUIET_DAY)
        spread = min(spread, max(slices[reference.same_weekday[row]], default=spread))
        busy[row] = spread >= _LEAST_SLICES
    usual = quantile(counts, 0.5)
    chosen = np.flatnonzero(busy | (longest & (usual != 0) & (weekly != 0)))
    found: list[Finding] = []
    for row, index in zip(chosen.tolist(), own[chosen].tolist(), strict=True):
        start = int(times[index])
        sign = Silence.of(
            feed,
            positions[index : index + 1],
            end=start + int(gaps[index]),
            amount=0,
            template=template,
            over=index < len(times) - 1,
            usual_lines=float(usual[row]) if usual[row] > 0 and gaps[index] <= DAY else None,
        )
        chance = float(np.exp(-np.clip(np.nan_to_num(expected[row]), LEAST_EXPECTED, 600)))
        alike = starts[chosen][gaps[own[chosen]] * 2 >= gaps[index]]
        habit = feed.precedents(start, alike) >= HABIT
        known = feed.history(start) >= ENOUGH_HISTORY or not sign.over
        grave = known and not habit and not _may_be_the_calendar(feed, sign, weekly[row])
        if template is None or not habit:
            found.append(weighed(sign, alert_if(grave and template is None), chance))
    return found


def _longest_others(feed: Feed, gaps: np.ndarray) -> np.ndarray:
    """For each gap, how long the others get. In a long log, two other outages do not count."""
    if feed.earlier_only:
        enough = np.cumsum(gaps > SECOND) > _LEAST_GAPS
        return np.where(enough, np.maximum.accumulate(np.append(0, gaps[:-1])), np.inf)
    count = np.count_nonzero(gaps)
    rank = 2 if count < 5 * _LEAST_GAPS else 4
    return np.full(len(gaps), np.partition(gaps, -rank)[-rank] if count > _LEAST_GAPS else np.inf)


def _may_be_the_calendar(feed: Feed, sign: Silence, weekly: float) -> bool:
    """A first whole weekend, or the hour that clocks skip in spring in a log without a zone."""
    day, hour = divmod(sign.end + int(feed.offset(sign.end)), DAY)
    weekday, length = int(weekday_of(day)), sign.end - sign.start
    if sign.over and np.isnan(weekly) and weekday == 0 and 2 * DAY < length < 3 * DAY:
        return True
    month = np.datetime64(day, "D").item().month
    skipped = weekday == 6 and month in (3, 9, 10) and hour // HOUR in (2, 3, 4)
    return skipped and feed.log.start_offsets is None and HOUR <= length < HOUR + 3 * _SHORTEST
