"""Stretches with no value, or with one value over and over, where the routine has neither."""

import math
from collections.abc import Iterator

import numpy as np

from narrative.history.timeline import weekday_of
from narrative.noticing.tails import heavy_tail
from truce_jax.captioning.metrics import robust
from truce_jax.captioning.metrics.findings import Finding
from truce_jax.captioning.metrics.grid import HIGH, LOW, MEAN, Grid
from truce_jax.captioning.metrics.peers import FEWEST, Peers

_DUE = 0.6  # A slot is due if this share of the other periods have a value in it.
_FEWEST_REPEATS = 6


def gaps(grid: Grid, peers: Peers, period: int) -> Iterator[Finding]:
    """Closing hours, weekends and a metric's everyday dropouts are no gaps."""
    slots, others = grid.slots_of(period), peers.neighbours(period)
    empty = _empty(grid, slots)
    if not empty.any():
        return
    due, habitual = np.ones(len(slots), bool), 0.0
    if len(others):
        theirs = _empty(peers.grid, peers.grid.slots_of(others))
        due = theirs.mean(0) <= 1 - _DUE
        habitual = _habitual(theirs & due[None])
    if grid.calendar.period == "day":
        weeks = np.arange(-8, 0 if peers.earlier_only else 9)
        same = [d for d in (period + 7 * weeks).tolist() if d != period and d in peers.grid.periods]
        # Two weeks show a weekend, but one other outage does not make a habit.
        if len(same) >= (1 if weekday_of(period) >= 5 else 2):
            theirs = _empty(peers.grid, peers.grid.slots_of(np.array(same)))
            due &= theirs.mean(0) <= _DUE
    for first, stop in robust.runs(empty):
        lost = int(due[first:stop].sum())
        after = grid.points(slots[first], slots[first]).start
        ends = after < len(grid.times)
        if lost <= habitual or (ends and not _is_pause(grid, after)):
            continue
        yield Finding(
            label="gap",
            slots=range(slots[first], slots[stop - 1] + 1),
            start=grid.moment(after - 1),
            end=grid.moment(after) if ends else None,
            probability=_chance(lost - habitual, len(slots)),
            reason=f"{lost} of the {grid.calendar.period}'s {len(slots)} slots are empty in a "
            f"row; most of {len(others)} others have at most {habitual:.0f}",
        )


def stuck(grid: Grid, peers: Peers, period: int) -> Iterator[Finding]:
    slots, others = grid.slots_of(period), peers.neighbours(period)
    repeats = robust.runs(_repeats(grid, slots))
    if not repeats or len(others) < FEWEST:
        return
    first, last = max(repeats, key=lambda run: run[1] - run[0])
    points = grid.points(slots[first], slots[last] + 1)
    count = points.stop - points.start
    if count < _FEWEST_REPEATS:
        return
    # Runs of equal values come by chance too, so this one must be far longer than the others.
    habitual = _habitual(_repeats(peers.grid, peers.grid.slots_of(others)))
    if (excess := last - first - 3 * habitual) > 0:
        yield Finding(
            label="stuck",
            slots=range(slots[first], slots[last] + 1),
            start=grid.moment(points.start),
            end=grid.moment(points.stop - 1),
            probability=_chance(excess / 2, len(slots)),
            reason=f"{count} values in a row are equal, over {last - first + 1} slots; most of "
            f"{len(others)} other {grid.calendar.period}s have at most {habitual + 1:.0f}",
            value=float(grid.values[points.start]),
        )


def _empty(grid: Grid, slots: np.ndarray) -> np.ndarray:
    return np.isnan(grid.at(slots)[MEAN]) & (slots > grid.slot[0]) & (slots <= grid.last_slot)


def _repeats(grid: Grid, slots: np.ndarray) -> np.ndarray:
    """Whether each slot and the next hold one and the same value."""
    table = grid.at(slots)
    high, low = table[HIGH], table[LOW]
    return (high[..., :-1] == low[..., 1:]) & (low[..., :-1] == high[..., 1:])


def _habitual(masks: np.ndarray) -> float:
    """The longest run that ordinary periods have."""
    longest = [max((b - a for a, b in robust.runs(mask)), default=0) for mask in masks]
    share = 0.9 if len(longest) >= 40 else 0.75
    return float(np.quantile(longest, share, method="lower"))


def _is_pause(grid: Grid, point: int) -> bool:
    """Whether a value is lacking before `point`. Jitter or a change of clocks can empty a slot."""
    instants = grid.series.instants
    assert instants is not None
    elapsed = instants[grid.rows[point]] - instants[grid.rows[point - 1]]
    return int(elapsed.astype(np.int64)) > 1.5 * max(grid.step, grid.calendar.slot_length / 1.5 - 1)


def _chance(excess: float, slots: int) -> float:
    """One empty slot more than usual is just unusual; in a period of few slots it weighs more."""
    return heavy_tail(6 * excess * math.sqrt(max(48 / slots, 1)))
