"""Cycles that repeat, found and removed so that they are not told as many turns.

The spectrum or the calendar suggests a period. The series less its trend is folded at that period,
and the mean cycle is a season if it explains enough, shows on a chart, and makes it turn back.

>>> week = np.array([5.0, 6, 6, 7, 9, 2, 1])
>>> remove(np.tile(week, 8)[None] + np.arange(56) / 20, None, np.array([7.0])).period
array([7.])
"""

from typing import NamedTuple

import numpy as np

from narrative.analysis import periods

_MOST_SEASONS = 2  # such as a day and a week
# These six lines were chosen on simulated noise, walks, steps and cycles of 8 to 2,000 points.
# Evidence is twice the log-likelihood ratio. A longer series offers chance more periods to try,
# unless the period is one of the calendar's, and a longer cycle more slots to fit.
_LEAST_EVIDENCE, _MORE_FOR_LOG_POINTS, _MORE_FOR_SLOTS = 11.0, 3.4, 2.6
_LEAST_STRENGTH, _MORE_FOR_FEW_CYCLES = 0.12, 0.8
_BEYOND_DOUBT = 0.93  # A strength that chance does not reach, however smooth the rest is.
_CLIFF, _CYCLES_FOR_A_CLIFF = 1.6, 2.5  # times any other move; in fewer cycles, noise has cliffs
_ERRORS, _MOST_FACTOR = 3, 2  # Beyond so many standard errors, a cycle's size follows the level.
_CYCLES_FOR_DRIFT = 10  # so that the five around a point are local
_LEAST_SWING = 0.02  # of the range
_LEAST_RETURN = 0.3  # of the swing. A staircase has a mean cycle too, but never turns back.
_ALIKE = 0.33  # the correlation of values one cycle apart, from reading plots
MOST_CHECKED = 1_000_000  # points


class Seasons(NamedTuple):
    """The strongest season of each series, as arrays [series]."""

    period: np.ndarray  # in sampling steps; NaN where there is none
    strength: np.ndarray  # the share of the variance about the trend that it explains
    swing: np.ndarray  # from its low to its peak


def remove(heights: np.ndarray, steps: np.ndarray | None, calendar: np.ndarray) -> Seasons:
    """Finds the seasons of `heights` [series, points], and takes them out in place.

    `steps` places each point in sampling steps, unless they are even. `calendar` has the lengths,
    in steps, that need less evidence. No height may be missing.
    """
    found = np.full((4, len(heights)), [[np.nan], [0], [0], [0]])  # `Seasons`, and their variance
    active, span = np.arange(len(heights)), None
    for _ in range(_MOST_SEASONS if heights.shape[1] >= periods.FEWEST_POINTS else 0):
        tame = _tamed((heights if span is None else heights[active]).astype(np.float32))
        span = np.maximum(np.ptp(tame, axis=1, keepdims=True), 1e-30) if span is None else span
        tame /= span[active]
        left = np.ones(len(active), bool)
        for period in periods.candidates(_on_a_grid(tame, steps), calendar):
            if len(tried := np.flatnonzero(left & np.isfinite(period))):
                holds, facts, season = _fold(tame[tried], steps, period[tried, None], calendar)
                left[tried[holds]], rows = False, active[tried[holds]]
                heights[rows] -= season * span[rows]
                facts[2] *= span[rows, 0]
                found[:, rows] = np.where(facts[3] > found[3, rows], facts, found[:, rows])
        if not len(active := active[~left]):
            break
    # The calendar's cycles are people's habits, whose shape changes over a long series.
    many = _CYCLES_FOR_DRIFT * found[0] <= heights.shape[1]
    for row in np.flatnonzero(many & periods.are_dated(found[0], calendar)):
        heights[row] -= _drift(_on_a_grid(heights[None, row], steps), found[0, row])[_near(steps)]
    return Seasons(*found[:3])


def repeats(time: np.ndarray, values: np.ndarray, cycle: float) -> bool:
    """Whether values one cycle apart are alike, in size or in rank, once the trend is removed.

    `time` runs from 0 to 1, and `cycle` is a share of it.
    """
    if cycle <= time[:MOST_CHECKED][-1] / 2:  # A long series' start will do, if it is long enough.
        time = time[:MOST_CHECKED]
    early = time + cycle <= time[-1]
    departures = less_trend(time / time[-1], values[: len(time)], cycle / time[-1])
    # A cycle too short to span two points leaves only rounding, whose ranks would seem alike.
    if np.abs(departures[1:-1]).max(initial=0) <= 1e-9 * np.ptp(values):
        return False
    for own in (departures, departures.argsort().argsort()):
        now, later = own[early], np.interp(time[early] + cycle, time, own)
        if len(now) > 2 and now.std() * later.std() > 0 and np.corrcoef(now, later)[0, 1] >= _ALIKE:
            return True
    return False


def less_trend(time: np.ndarray, values: np.ndarray, cycle: float) -> np.ndarray:
    """Each value less the mean over the cycle around it."""
    values = values - values[0]
    sums, starts = np.append(0, np.cumsum(values)), np.clip(time - cycle / 2, 0, max(1 - cycle, 0))
    first, stop = np.searchsorted(time, starts), np.searchsorted(time, starts + cycle)
    return values - (sums[stop] - sums[first]) / np.maximum(stop - first, 1)


def _tamed(heights: np.ndarray) -> np.ndarray:
    """Clips `heights` in place, so that no rare value lies far outside the others."""
    rare = max(heights.shape[1] // 100, 1)
    ordered = np.sort(heights, axis=1)
    low, high = ordered[:, rare, None], ordered[:, -1 - rare, None]
    return np.clip(heights, low - (high - low) / 4, high + (high - low) / 4, out=heights)


def _on_a_grid(heights: np.ndarray, steps: np.ndarray | None) -> np.ndarray:
    if steps is None:
        return heights
    grid = np.arange(round(steps[-1]) + 1)
    return np.array([np.interp(grid, steps, row) for row in heights], np.float32)


def _near(steps: np.ndarray | None) -> np.ndarray | slice:
    """Each point's place on the grid."""
    return slice(None) if steps is None else steps.round().astype(np.intp)


def _fold(
    heights: np.ndarray, steps: np.ndarray | None, period: np.ndarray, calendar: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which series have a season of their `period`, and for those its facts and its heights."""
    trend, climb = _trend(_on_a_grid(heights, steps), period.round().astype(np.intp))
    trend, count, points = trend[:, _near(steps)], trend.shape[1], heights.shape[1]
    rest = _tamed(heights - trend)
    rest -= rest.mean(1, keepdims=True)
    # A short period that is not whole meets its points at ever new phases, and needs finer slots.
    slots = np.where(period % 1, np.maximum(np.ceil(period), min(24, points // 6)), period)
    cycle, counts, usual = _means(
        rest, _slot(np.arange(count) if steps is None else steps, period, slots)
    )
    used, whole = np.count_nonzero(counts, axis=1), _dot(rest, rest)
    rest -= usual
    left = _dot(rest, rest)
    # Noise that wanders holds fewer independent points: n (1 - r) / (1 + r), for correlation r.
    # However smooth it is, each cycle holds a few.
    roughness = np.minimum(_dot(moves := np.diff(rest), moves) / left, 2)
    cycles = np.minimum(count / period[:, 0], points / used)
    independent = np.maximum(points * roughness / (4 - roughness), np.minimum(used, 4) * cycles)

    # The cycle's size is 1 + gain * level, by least squares. Where it is small, points count less.
    level, share = trend - trend.mean(1, keepdims=True), np.ones(len(trend))
    pull, weight = _dot(lever := level * usual, rest), _dot(lever, lever)
    gain = np.where(pull**2 * independent > _ERRORS**2 * weight * left, pull / weight, 0)
    own = np.flatnonzero(gain)
    slope, off = gain[own, None].astype(np.float32), heights[own] - trend[own]
    sizes = 1 + slope * level[own]
    del trend, rest, moves, level, lever  # A very long series needs their memory.
    share[own] = _dot(sizes, sizes) ** 2 / _dot(sizes**2, sizes**2) / points
    # Dividing each point by its factor leaves a cliff sharp. A closed day has none to divide by.
    factor = np.clip(1 + slope * usual[own], 1 / _MOST_FACTOR, _MOST_FACTOR)
    usual[own] = off - (off - sizes * usual[own]) / factor

    freedom = np.maximum(share * points - used - (gain != 0), 1e-9) / np.maximum(
        share * points - 1, 1
    )
    strength = 1 - (left - gain * pull) / whole / freedom
    evidence = -np.log(np.maximum(1 - strength, 1e-30)) * independent * share
    choices = np.where(periods.are_dated(period[:, 0], calendar), min(points / 2, 12), points)
    chance = _MORE_FOR_LOG_POINTS * np.log(choices) + _MORE_FOR_SLOTS * np.minimum(used, 36) ** 0.5
    # A long cycle's swing is judged on about 25 parts, which have less noise than its slots.
    size, place = np.maximum(slots // 25, 1).astype(np.intp), np.arange(cycle.shape[1])
    parts = _means(cycle, np.where(place < slots, place // size, len(place)))[0]
    swing, fall = np.ptp(parts, axis=1), (parts.argmin(1) - parts.argmax(1)) * (size / slots)[:, 0]
    holds = (
        ((evidence >= _LEAST_EVIDENCE + chance) | (strength >= _BEYOND_DOUBT))
        & (strength >= _LEAST_STRENGTH + _MORE_FOR_FEW_CYCLES / cycles)
        & (swing > _LEAST_SWING)
        & (swing - np.abs(climb) * (np.sign(climb) * fall % 1) >= _LEAST_RETURN * swing)
    )
    facts = np.array([period[:, 0], strength, swing, strength * whole])
    return holds, facts[:, holds], usual[holds]


def _slot(steps: np.ndarray, period: np.ndarray, slots: np.ndarray) -> np.ndarray:
    own = slice(1 if (period == period[0]).all() else None)  # One row may do for all.
    turns = steps / period[own]
    turns += 0.5 / slots[own]
    turns -= (whole := turns.astype(np.int32))
    return np.multiply(turns, slots[own], out=whole, casting="unsafe")


def _means(values: np.ndarray, slot: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each series' mean and count in each slot, and the mean that each of its values went into."""
    shape = len(values), int(slot.max()) + 1
    slot = slot + shape[1] * np.arange(len(values))[:, None]
    counts = np.bincount(slot.ravel(), minlength=shape[0] * shape[1])
    means = np.bincount(slot.ravel(), values.ravel(), len(counts)) / np.maximum(counts, 1)
    return means.reshape(shape), counts.reshape(shape), means.astype(np.float32).take(slot)


def _dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right).astype(float) + 1e-30


def _trend(grid: np.ndarray, window: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the `window` [series, 1] points around each, and its climb in a window.

    It runs straight at the ends. A cliff, which is a lone move far beyond the rest, stays sharp.
    """
    moves, rows, count = np.diff(grid), np.arange(len(grid))[:, None], grid.shape[1]
    at = np.stack([moves.argmax(1), moves.argmin(1)], axis=1)
    twin = np.where(at < window, at + window, at - window) % (count - 1)  # has the season's part
    largest, like = moves[rows, at], moves[rows, twin]
    moves[rows, at] = 0
    lone = np.abs(largest) > _CLIFF * np.abs(moves).max(1, keepdims=True)
    lone &= _CYCLES_FOR_A_CLIFF * window <= count
    own = np.flatnonzero(lone.any(1))
    cliffs = np.einsum(
        "ij,ijk->ik", ((largest - like) * lone)[own], np.arange(count) > at[own, :, None]
    )
    sums, trend = np.zeros((len(grid), count + 1)), grid.copy()
    trend[own] -= cliffs
    np.cumsum(trend, axis=1, dtype=float, out=sums[:, 1:])
    for size in set(window[:, 0].tolist()):
        alike, lead = np.flatnonzero(window == size), size // 2
        means, ramp = sums if len(alike) == len(sums) else sums[alike], np.arange(1, size) / size
        totals = np.empty((len(alike), count + 1 - size), np.float32)
        means = np.subtract(means[:, size:], means[:, :-size], out=totals, casting="same_kind")
        means /= size
        first, last, stop = means[:, :1], means[:, -1:], lead + means.shape[1]
        trend[alike, lead:stop] = means
        trend[alike, :lead] = first + (first - means[:, [size]]) * ramp[lead - 1 :: -1]
        trend[alike, stop:] = last + (last - means[:, [-1 - size]]) * ramp[: size - 1 - lead]
    climb = (trend[:, -1] - trend[:, 0]) / count * window[:, 0]
    trend[own] += cliffs
    return trend, climb


def _drift(grid: np.ndarray, period: float) -> np.ndarray:
    """What still repeats in one series, as the median of the five cycles around each point."""
    size = round(period)
    (rest,) = grid - _trend(grid, np.array([[size]]))[0]
    if rest[size:] @ rest[:-size] <= _ALIKE * rest @ rest:
        return np.zeros_like(rest)
    padded = np.concatenate([rest[size : 3 * size], rest, rest[-3 * size : -size]])
    return np.sort([padded[turn * size :][: len(rest)] for turn in range(5)], axis=0)[2]
