"""Cycles that repeat, found and removed so that they are not told as many turns.

The spectrum suggests a period. The series less its moving average is folded at that period, and
the mean cycle is a season if it explains enough, shows on a chart, and makes the series turn back.

`remove` finds the seasons of many series at once. `repeats` asks only whether a length that
is already known is a cycle, and `less_trend` gives the values whose parts can be compared.

>>> week = np.array([5.0, 6, 6, 7, 9, 2, 1])
>>> remove(np.tile(week, 8)[None] + np.arange(56) / 20, None, np.array([7.0])).period
array([7.])
"""

from typing import NamedTuple

import numpy as np

from narrative.analysis import periods

_FEWEST_POINTS = 12
_MOST_SEASONS = 2  # such as a day and a week
# The next three lines were chosen on simulated white noise and random walks of 12 to 2,000 points.
# Evidence is twice the log-likelihood ratio. A longer series offers chance more periods to try,
# unless the period is one of the calendar's, and a longer cycle more slots to fit.
_LEAST_EVIDENCE, _MORE_FOR_LOG_POINTS, _MORE_FOR_SLOTS = 11.0, 3.4, 2.6
_LEAST_STRENGTH, _MORE_FOR_FEW_CYCLES = 0.12, 0.8
_BEYOND_DOUBT = 0.93  # A strength that chance does not reach, however smooth the rest is.
_LEAST_SWING = 0.02  # of the range
_LEAST_RETURN = 0.3  # of the swing. A staircase has a mean cycle too, but never turns back.
_ALIKE = 0.33  # the correlation of values one cycle apart, from reading plots
MOST_CHECKED = 1_000_000  # points


class Seasons(NamedTuple):
    """The strongest season of each series, as arrays [series]."""

    period: np.ndarray  # in sampling steps; NaN where there is none
    strength: np.ndarray  # the share of the variance about the trend that it explains
    swing: np.ndarray  # from its low to its peak


class _Fold(NamedTuple):
    holds: np.ndarray
    strength: np.ndarray
    cycle: np.ndarray  # [series, slots]: the mean cycle, and then zeros
    swing: np.ndarray
    variance: np.ndarray  # of the cycle, with less noise
    slots: np.ndarray  # [series, 1]: how many each cycle has


def remove(heights: np.ndarray, steps: np.ndarray | None, calendar: np.ndarray) -> Seasons:
    """Finds the seasons of `heights` [series, points], and subtracts them in place.

    `steps` places each point in sampling steps, unless they are even. `calendar` has the lengths,
    in steps, that need less evidence. No height may be missing.
    """
    total, count = heights.shape
    found = Seasons(np.full(total, np.nan), *np.zeros((2, total)))
    active, variance = np.arange(total), np.zeros(total)
    span = None
    for _ in range(_MOST_SEASONS if count >= _FEWEST_POINTS else 0):
        grid, seen = _on_a_grid(_tamed(heights.astype(np.float32)[active]), steps)
        span = np.maximum(np.ptp(grid, axis=1, keepdims=True), 1e-30) if span is None else span
        grid /= span[active]
        period = periods.likeliest(grid, calendar)[:, None]
        some = np.isfinite(period[:, 0])
        active, period, grid = active[some], period[some], grid[some]
        if not len(active):
            break
        fold = _fold(grid, seen, period, calendar)
        active, period = active[fold.holds], period[fold.holds]
        if not len(active):
            break
        fold = _Fold(*(part[fold.holds] for part in fold))
        places = np.arange(count) if steps is None else steps
        slot = _slot(places, period, fold.slots, fold.cycle.shape[1])
        heights[active] -= (fold.cycle * span[active]).take(slot)
        del places, slot  # In a very long series, the next round needs their memory.
        stronger = fold.variance > variance[active]
        facts = period[:, 0], fold.strength, fold.swing * span[active, 0], fold.variance
        for column, fact in zip((*found, variance), facts, strict=True):
            column[active[stronger]] = fact[stronger]
    return found


def repeats(time: np.ndarray, values: np.ndarray, cycle: float) -> bool:
    """Whether values one cycle apart are alike, in size or in rank, once the trend is removed.

    `time` runs from 0 to 1, and `cycle` is a share of it.
    """
    if cycle <= time[:MOST_CHECKED][-1] / 2:  # A long series' start will do, if it is long enough.
        time = time[:MOST_CHECKED]
    early = time + cycle <= time[-1]
    departures = less_trend(time / time[-1], values[: len(time)], cycle / time[-1])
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


def _on_a_grid(heights: np.ndarray, steps: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The heights at every sampling step, and which steps have a point near them."""
    if steps is None:
        return heights, np.ones(heights.shape[1], bool)
    grid = np.arange(round(steps[-1]) + 1)
    seen = np.zeros(len(grid), bool)
    seen[steps.round().astype(np.intp)] = True
    return np.array([np.interp(grid, steps, row) for row in heights], np.float32), seen


def _slot(steps: np.ndarray, period: np.ndarray, slots: np.ndarray, width: int) -> np.ndarray:
    """Where each step falls in a flattened table [series, width] of cycles."""
    turns = (steps + period / slots / 2) / period
    turns -= np.floor(turns)
    turns *= slots
    slot = turns.astype(np.intp)
    slot += width * np.arange(len(period))[:, None]
    return slot


def _fold(grid: np.ndarray, seen: np.ndarray, period: np.ndarray, calendar: np.ndarray) -> _Fold:
    total, count = grid.shape
    trend = _moving_average(grid, period.round().astype(np.intp))
    rest = _tamed((grid - trend)[:, seen] if not seen.all() else grid - trend)
    points = rest.shape[1]
    # A short period that is not whole meets its points at ever new phases, and needs finer slots.
    finer = np.maximum(np.ceil(period), np.minimum(24, points // 6))
    slots = np.where(period % 1 == 0, period, finer).astype(np.intp)
    width = slots.max()
    slot = _slot(np.flatnonzero(seen), period, slots, width).ravel()
    counts = np.bincount(slot, minlength=total * width).reshape(total, width)
    rest -= rest.mean(1, keepdims=True)
    totals = np.bincount(slot, rest.ravel(), total * width).reshape(total, width)
    cycle = totals / np.maximum(counts, 1)

    used = np.count_nonzero(counts, axis=1)
    whole = _energy(rest)
    rest -= cycle.astype(np.float32).take(slot).reshape(rest.shape)
    left = _energy(rest)
    strength = 1 - left / whole * (points - 1) / np.maximum(points - used, 1e-9)
    # Noise that wanders holds fewer independent points: n (1 - r) / (1 + r), for correlation r.
    # However smooth it is, each cycle holds a few.
    roughness = np.minimum(_energy(np.diff(rest)) / left, 2)
    cycles = np.minimum(count / period[:, 0], points / used)
    independent = np.maximum(points * roughness / (4 - roughness), np.minimum(used, 4) * cycles)
    evidence = -np.log(np.maximum(1 - strength, 1e-30)) * independent
    dated = np.isclose(period, calendar, atol=0.1).any(1)
    chance = _MORE_FOR_LOG_POINTS * np.log(np.where(dated, 12, points))
    convincing = (
        evidence >= _LEAST_EVIDENCE + chance + _MORE_FOR_SLOTS * np.minimum(used, 36) ** 0.5
    )
    smooth = _smoothed(cycle, counts, slots)
    peak = np.where(counts > 0, smooth, -np.inf).argmax(1)
    low = np.where(counts > 0, smooth, np.inf).argmin(1)
    swing = smooth[np.arange(total), peak] - smooth[np.arange(total), low]
    climb = (trend[:, -1] - trend[:, 0]) / count * period[:, 0]  # in each cycle
    against = np.sign(climb) * (low - peak) / slots[:, 0] % 1  # the part that opposes the trend
    holds = (
        (convincing | (strength >= _BEYOND_DOUBT))
        & (strength >= _LEAST_STRENGTH + _MORE_FOR_FEW_CYCLES / cycles)
        & (swing > _LEAST_SWING)
        & (swing - np.abs(climb) * against >= _LEAST_RETURN * swing)
    )
    return _Fold(holds, strength, cycle, swing, (smooth**2 * counts).sum(1) / points, slots)


def _energy(values: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", values, values).astype(float) + 1e-30


def _moving_average(grid: np.ndarray, window: np.ndarray) -> np.ndarray:
    """The mean of the `window` [series, 1] points around each, continued straight at the ends."""
    count = grid.shape[1]
    sums = np.zeros((len(grid), count + 1))
    np.cumsum(grid, axis=1, dtype=float, out=sums[:, 1:])
    trend = np.empty_like(grid)
    for size in np.unique(window).tolist():
        rows, lead = window[:, 0] == size, size // 2
        own = sums if rows.all() else sums[rows]
        means, ramp = (own[:, size:] - own[:, :-size]) / size, np.arange(1, size) / size
        first, last, stop = means[:, :1], means[:, -1:], lead + means.shape[1]
        trend[rows, lead:stop] = means
        trend[rows, :lead] = first + (first - means[:, [size]]) * ramp[lead - 1 :: -1]
        trend[rows, stop:] = last + (last - means[:, [-1 - size]]) * ramp[: size - 1 - lead]
    return trend


def _smoothed(cycle: np.ndarray, counts: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """Each slot averaged with those within a fiftieth of the cycle."""
    reach, place = slots // 50, np.arange(cycle.shape[1])
    if not reach.any():
        return cycle
    around = (np.arange(cycle.shape[1] + 2 * reach.max() + 1) - reach - 1) % slots

    def total(values: np.ndarray) -> np.ndarray:
        sums = np.take_along_axis(values, around, 1).cumsum(1)
        return np.take_along_axis(sums, place + 2 * reach + 1, 1) - sums[:, place]

    return total(cycle * counts) / np.maximum(total(counts), 1)
