"""Where a period stands among those before it: on a slow slide, or at a record.

The expectation follows a slow change, so no departure shows it. These checks do, and a period is
called ordinary only if they find nothing.
"""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.analysis import robust, shifts
from narrative.claims.findings import Finding
from narrative.claims.metrics import Record, Trend
from narrative.noticing.metrics.departures import Departures
from narrative.noticing.metrics.episodes import Excursion
from narrative.noticing.metrics.grid import Grid
from narrative.noticing.metrics.weights import as_note, weighed

# A record must beat this many periods, or all that there are if they are at least the first number.
_LONG_TIME = {
    "day": (60, 365),
    "week": (26, 52),
    "quarter": (8, 8),
    "year": (5, 5),
    "decade": (2, 2),
}
_SPANS = (7, 14, 28, 56, 112, 224)  # periods over which a trend is looked for
_SHORT_SPANS = (2, 4)
# A trend changes the level by a twentieth. It fits a line so closely that noise could not.
_LEAST_CHANGE, _LEAST_CORRELATION, _LEAST_T = 0.05, 0.8, 8.0
_MILESTONE = 0.25  # Growth that has long gone on is news again after this much more.


def records(grid: Grid, slides: Sequence[Finding[Trend]]) -> Iterator[Finding]:
    """Of a single value or, failing that, of a period's mean. Ordinary growth sets many highs."""
    readings, growing = grid.readings, {one.claim.start for one in slides if not one.severity}
    fewest, long = _LONG_TIME.get(grid.calendar.period, (60, 60))
    first, edges = grid.recorded.start // grid.size, grid.edges[:: grid.size].tolist()
    means = np.array([readings.mean(*ends) for ends in itertools.pairwise(edges)], float)
    # Only a whole period's mean sets a record. One with as many values can have matched it.
    slots, points = (~np.isnan(grid.table(grid.mean))).sum(1), readings.times.searchsorted(edges)
    whole, counts = slots >= 0.9 * np.median(slots[grid.filled]), np.diff(points)
    means[~whole & (counts + 1 < counts[whole].min(initial=len(readings.times)))] = np.nan
    for sign in (1, -1):
        tops = np.full(len(means), np.nan)
        tops[counts > 0] = np.maximum.reduceat(sign * readings.values, points[:-1][counts > 0])
        both = tops, sign * means
        beats = [own > np.fmax.reduce(robust.windows(own, long, 0)[:, :-1], axis=1) for own in both]
        for period in np.flatnonzero(beats[0] | beats[1]).tolist():
            start, end = edges[period : period + 2]
            quoted = readings.extreme(start, end, sign) if beats[0][period] else ()
            # A value at a change of clocks is not judged.
            quoted = tuple(one for one in quoted if not np.isnan(grid.mean[grid.slot_of(one.time)]))
            if period - first < fewest or not (quoted or (beats[1][period] and whole[period])):
                continue
            own, value = (both[0], quoted[0].value) if quoted else (both[1], float(means[period]))
            matched = np.flatnonzero(own[:period] >= own[period]).max(initial=first - 1)
            since = edges[matched] if matched >= first else None
            if quoted and since is not None:
                then = readings.points(since, edges[matched + 1])
                since = int(readings.times[then][sign * readings.values[then] >= sign * value][-1])
            claim = Record(
                readings=readings,
                sign=sign,
                start=start,
                end=end,
                value=value,
                since=since,
                edges=edges,
                quoted=quoted,
            )
            beaten, ordinary = period - int(matched) - 1, sign > 0 and start in growing
            reason = f"none of the {beaten} {grid.calendar.period}s before it went as far"
            yield weighed(claim, 1 if ordinary else as_note(beaten / long), reason)


def trends(departures: Departures, episodes: Sequence[Excursion]) -> Iterator[Finding]:
    """Each period that ends a steady rise or fall of the level, cycles and episodes apart."""
    grid, model = departures.grid, departures.expected.model
    slots = model.scaled(grid.mean) - np.nan_to_num(departures.expected.cycle)
    every = np.arange(len(grid.periods))
    afresh = np.zeros_like(every)  # A shift is no slide, unless the level wanders.
    for one in episodes if model.memory > 1 or model.sloped else ():
        if one.shift and not one.slides:
            afresh[one.slots.start // grid.size :] = one.slots.start // grid.size + 1
        elif not one.shift and len(one.slots) < _SPANS[0] * grid.size:
            slots[one.slots] = np.nan
    left, known = ((~np.isnan(grid.table(one))).sum(1) for one in (slots, grid.mean))
    levels = np.where(2 * left > known, model.restored(robust.median(grid.table(slots))), np.nan)
    # A steep slide is plain long before a line fits it, and its start is as grave as a shift.
    signs, onsets = dict[int, int](), dict[int, float]()
    for one in (one for one in episodes if one.slides):
        first, last = one.slots.start // grid.size, one.slots[-1] // grid.size
        moves = one.sign * np.diff(levels[first - 1 : last + 1])
        steep = 2 + int(np.append(moves[2:] > np.fmax.reduce(moves[:2]) / 3, False).argmin())
        if len(moves) > 2 * steep and np.nansum(moves[steep:]) < np.nansum(moves[:steep]) / 3:
            ended = first + steep
            afresh[ended:] = np.maximum(afresh[ended:], ended)
        onsets[first] = 1 if first - 1 in signs else 10**-one.strongest.score
        signs |= dict.fromkeys(every[first : first + steep].tolist(), one.sign)
    best = _steadiest(departures, slots, levels, afresh)
    for period, sign in signs.items():
        if sign * best[0, period] <= 0:
            best[:, period] = sign * 1e-9, _SPANS[0]
    noted, growing = 0.0, False
    for period in np.flatnonzero((best[1] > 0) & ~np.isnan(levels) & (afresh < every)).tolist():
        share, span = best[:, period].tolist()
        earliest = max(period - 2 * int(span), afresh[period])
        first = earliest + _bend(np.sign(share) * model.scaled(levels[earliest : period + 1]))
        # A rise is ordinary once it has lasted twice as long as the time before it.
        if not 0 < earliest == afresh[period]:
            growing = share > 0 and period - first >= 2 * (first - earliest)
        probability = min(1 if growing else onsets.get(period, 1), as_note(abs(share)))
        if growing and share > 0 and abs(levels[period] - noted) < _MILESTONE * abs(noted):
            probability = 1
        if model.weekdays(period) and period - first >= 7:  # Like is quoted against like.
            first += (period - first) % 7
        stop = min((period + 1) * grid.size, grid.recorded.stop)
        start, end = grid.times(range(period * grid.size, stop))
        since, until = grid.times(range(first * grid.size, stop - (period - first) * grid.size))
        value, before = grid.readings.mean(start, end), grid.readings.mean(since, until)
        if value is not None and before is not None and share * (value - before) > 0:
            noted = noted if probability == 1 else levels[period] * (share > 0)
            claim = Trend(
                readings=grid.readings,
                sign=1 if share > 0 else -1,
                until=until,
                start=start,
                end=end,
                over=stop < grid.recorded.stop,
                value=value,
                before=before,
                since=since,
            )
            reason = f"the level has moved steadily for {period - first} {grid.calendar.period}s"
            yield weighed(claim, probability, reason)


def _steadiest(
    departures: Departures, slots: np.ndarray, levels: np.ndarray, afresh: np.ndarray
) -> np.ndarray:
    """[2, periods]: the largest steady change up to each, as a share of the level, and its span."""
    grid, model = departures.grid, departures.expected.model
    known = np.flatnonzero(~np.isnan(levels))
    best = np.zeros((2, len(levels)))
    # A level that wanders draws lines by chance, so a trend must go twice as far as it would.
    paces = np.abs(np.diff(robust.median(grid.table(slots))))
    pace = 2 * 1.25 * float(robust.mean(paces)) * (model.memory == 1 and not model.sloped)
    # Seven quarters or years are too long to wait, so their slots are looked at too.
    coarse = grid.calendar.period in ("quarter", "year")
    looks = [(model.restored(slots), grid.size, span) for span in _SHORT_SPANS if coarse]
    for values, size, span in (*looks, *((levels, 1, span) for span in _SPANS)):
        window = robust.windows(values, span * size - 1, 0)[size - 1 :: size][known]
        back = np.arange(-span * size, 0) // size + 1
        window[known[:, None] + back[None] < afresh[known, None]] = np.nan
        known_at = ~np.isnan(window)
        count, places = known_at.sum(1), np.arange(span * size)
        correlation, slope = shifts.fit(window, places)
        change = slope * (places[-1] - known_at[:, ::-1].argmax(1) - known_at.argmax(1))
        t_squared = correlation**2 * (count - 2) / np.maximum(1 - correlation**2, 1e-9)
        share = change / np.maximum(robust.mean(np.abs(window)), 1e-300)
        steady = (abs(correlation) >= _LEAST_CORRELATION) & (t_squared >= _LEAST_T**2)
        steady &= count >= max(span * size / 2, 6)
        steady &= abs(share) > np.maximum(abs(best[0, known]), _LEAST_CHANGE)
        steady &= abs(share if model.relative else change) > pace * np.sqrt(count) * (size == 1)
        best[0, known[steady]], best[1, known[steady]] = share[steady], span
    return best


def _bend(levels: np.ndarray) -> int:
    """Where a flat line and then a rising one fit the levels best."""
    known = np.flatnonzero(~np.isnan(levels))
    tried = known[: max(len(known) - 2, 1)][:: 1 + len(known) // 64]
    return int(tried[shifts.fit(levels[known], np.maximum(known, tried[:, None]))[0].argmax()])
