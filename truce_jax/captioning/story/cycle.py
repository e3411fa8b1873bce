"""The season in a reader's terms: a day, a week or a year, with its usual peak and low."""

import numpy as np

from narrative.analysis import periods, seasons
from narrative.analysis.scalars import median, quantiles
from narrative.claims.cycles import PART_OF, PERIODS, Cycle, Cyclic, Turns, parts_of, period_of
from narrative.claims.series import Stretch
from truce_jax.captioning.phases import Tile
from truce_jax.captioning.story.course import Leg
from truce_jax.captioning.story.stretches import is_flat, is_restless
from truce_jax.captioning.story.trace import Trace
from truce_jax.model.intervals import FLAT, VOLATILE

_MANY = 8  # programs
_USUALLY = 0.7  # the share of the cycles in which the usual peak is high, and the usual low is low

# The part of the cycle, and the median point among those at its usual peak and at its usual low.
_Turning = tuple[str | None, int, int | None]


def tiles_of(trace: Trace) -> list[Tile]:
    """The model's programs, unless they are only some swings of a cycle that keeps no strict time.

    No season can take such a cycle out of what the model reads.
    """
    tiles = list(trace.outline.tiles)
    level = max(
        (one.last - one.first for one in tiles if one.pattern in (FLAT, VOLATILE)), default=0
    )
    swings = len(tiles) >= _MANY or (len(tiles) > 1 and 2 * level > trace.last)
    if swings and not trace.season and periods.loose(trace.values[: seasons.MOST_CHECKED]):
        return [tiles[0]._replace(pattern=VOLATILE, last=trace.last, probability=1.0)]
    return tiles


def cycles_of(trace: Trace, legs: list[Leg], detail: str) -> list[Cyclic]:
    """Each cycle, followed by its turns. One that is all the series does gets a span and values."""
    claims: list[Cyclic] = []
    for period, length, turning in _found(trace, swings=len(legs) == 1 and is_restless(legs[0])):
        whole = (
            not claims and len(legs) == 1 and isinstance(legs[0], Stretch) and not is_flat(legs[0])
        )
        span = {"start": trace.first, "end": trace.row(trace.last)}
        claims.append(trace.claim(Cycle, period=period, length=length, **(span if whole else {})))
        if turning and (period or whole) and detail != "brief":
            part, *places = turning
            peak, low = (None if place is None else trace.row(place) for place in places)
            fields = {"length": length, "part": part, "peak": peak, "low": low}
            for name, row in (("peak_value", peak), ("low_value", low)):
                fields[name] = trace.at(row) if whole and row is not None else None
            claims.append(trace.claim(Turns, **fields))
    return claims


def _found(trace: Trace, *, swings: bool) -> list[tuple[str | None, float, _Turning | None]]:
    """The season, and within a week the day too, if that has its own peak and low.

    A line that only `swings` about one level may also have a cycle that keeps no strict time.
    """
    points = trace.season.points if trace.season else 0
    if swings and not points:
        points = periods.loose(trace.values[trace.calm[: seasons.MOST_CHECKED]])
    if not (length := points * trace.spacing * trace.duration):
        return []
    # Five trading days make a week, and about 252 a year.
    lengths = (
        (length, points * trace.duration / trace.last) if trace.series.times is not None else ()
    )
    name = next(filter(None, map(period_of, lengths)), None)
    share = (PERIODS[name] if name else length) / trace.duration
    if not seasons.repeats(trace.time, trace.values, share):
        return []
    if len(trace.calm) <= trace.last:  # Two spikes that happen to lie a cycle apart make no cycle.
        calm = np.interp(trace.time, trace.time[trace.calm], trace.values[trace.calm])
        if not seasons.repeats(trace.time, calm, share):
            return []
    if name is None:
        return [(None, float(f"{length:.9g}"), _unnamed(trace, share))]
    fine = name == "weekly" and length / points <= 3 * PERIODS["hourly"]
    daily = _placed(trace, "daily") if fine else None
    own = name, PERIODS[name], _placed(trace, name)
    return [("daily", PERIODS["daily"], daily), own] if daily else [own]


def _unnamed(trace: Trace, cycle: float) -> _Turning:
    """The median of the cycles' highest points, and of their lowest."""
    edges = np.searchsorted(trace.time[trace.calm], np.arange(0, 1, cycle)[:1000])
    whole = [part for part in np.split(trace.calm, edges)[1:-1] if len(part)] or [trace.calm]
    peak, low = (
        trace.typical(np.array([part[pick(trace.values[part])] for part in whole]))
        for pick in (np.argmax, np.argmin)
    )
    return None, peak, low


def _placed(trace: Trace, name: str) -> _Turning | None:
    """The parts of the cycle at which the values lie furthest above and below their trend."""
    length, part, series = PERIODS[name], PART_OF[name], trace.series
    told = slice(trace.last + 1)  # Spikes count, since those that recur are part of the cycle.
    assert series.times is not None
    keys = parts_of(series.times[trace.chart.rows[told]], part)
    turns = np.floor(trace.time[told] * trace.duration / length + 1e-3).astype(np.int32)
    seen = np.flatnonzero(np.bincount(keys) >= 2)
    if len(seen) < 2:
        return None
    values = trace.values[told]
    if trace.span < trace.full_span / 10:  # A towering one would bend the trend of its whole cycle.
        least, most = quantiles(values, 0.005, 0.995)
        values = np.clip(values, least, most)
    departures = seasons.less_trend(trace.time[told], values, length / trace.duration)
    usual = np.array([median(departures[keys == key]) for key in seen])
    at_peak, at_low = keys == seen[usual.argmax()], keys == seen[usual.argmin()]
    if part == "weekday" and len(seen) == 7 and series.dates_shown == "whole":
        # If the weekend stands apart, which of its days or of the others leads is a matter of luck.
        rest, work = usual[2:4], np.delete(usual, [2, 3])  # 1970 began on a Thursday.
        if max(work.min() - rest.max(), rest.min() - work.max()) > np.ptp(usual) / 2:
            part, weekend = "weekend", (keys == 2) | (keys == 3)
            at_peak, at_low = (weekend, ~weekend) if rest[0] > work[0] else (~weekend, weekend)
    # Where the floor of a cycle is flat, its lowest part is a matter of luck, and is left out.
    heights = _ranks_within(turns, departures)
    if not _is_usual(turns[at_peak], heights[at_peak]):
        return None
    if part == "month" and series.resolution == "quarter":
        part = "quarter"
    peak, low = (trace.typical(np.flatnonzero(at)) for at in (at_peak, at_low))
    has_low = _is_usual(turns[at_low], -heights[at_low])
    return part, peak, low if has_low else None


def _ranks_within(turns: np.ndarray, values: np.ndarray) -> np.ndarray:
    """How many places each value stands above the median of its own turn of the cycle."""
    ranks = np.empty(len(values))
    ranks[np.lexsort((values.astype(np.float32), turns))] = np.arange(len(values))
    counts = np.bincount(turns)
    ranks -= np.repeat(counts.cumsum() - (counts + 1) / 2, counts)
    return ranks


def _is_usual(turns: np.ndarray, heights: np.ndarray) -> bool:
    """Whether these points are high on average in most of the turns that have any."""
    return bool(np.mean(np.bincount(turns, heights)[np.unique(turns)] > 0) >= _USUALLY)
