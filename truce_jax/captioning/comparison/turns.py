"""Turns that many series share: a peak, a low, or a period in which they moved against habit."""

from typing import Any

import numpy as np

from narrative.claims.comparisons import Turn
from narrative.mining.binomial import probability_between
from truce_jax.captioning.comparison.courses import MOST, MOST_NAMED, Courses, values_at
from truce_jax.captioning.comparison.ends import Ends

_WINDOW = 0.1  # Most of the series must peak within this share of the span.
_FEWEST_PERIODS, _MOST_PERIODS = 5, 1024
_CHANCE = 0.005  # that any period of a table without a shared move is told as one
_ABOVE_USUAL = 0.25  # how much the share that moved must exceed the usual share
_RIVALS = 0.1  # the share of other periods in which nearly as many may have moved
_LEAST_MOVE = 0.03  # of a series' range, for the median of those that moved
_LONGER_BY = 1.25  # how much larger a move over a longer period must be, to be told instead


def shared_turns(ends: Ends, courses: Courses) -> list[Turn]:
    """In time order. A move is left out if it only leads to or from a shared peak or low."""
    turning = courses.rises & courses.falls
    turns = [turn for pattern in ("peak", "low") if (turn := _extreme(ends, turning, pattern))]
    move = _move(ends)
    if move and not any(move.start <= turn.end and turn.start <= move.end for turn in turns):
        turns.append(move)
    return sorted(turns, key=lambda turn: turn.start)


def _extreme(ends: Ends, turning: np.ndarray, pattern: str) -> Turn | None:
    """Its size is the way back from it, unless that would set one season against another."""
    table, margin = ends.table, _WINDOW / 2 * ends.table.last
    at = table.held.argmax(1) if pattern == "peak" else table.held.argmin(1)
    inner = np.sort(at[turning & (at > margin) & (at < table.last - margin)])
    counts = inner.searchsorted(inner + _WINDOW * table.last, "right") - np.arange(len(inner))
    if counts.max(initial=0) < max(MOST * len(table), 2):
        return None
    start, end = inner[counts.argmax() + np.array([0, counts.max() - 1])].tolist()
    members = np.flatnonzero((at >= start) & (at <= end))
    heights, sized = table.held[members, at[members]], len(members) > MOST_NAMED and not ends.like
    cases = [case for n in _quoted(members, heights) for case in values_at(table, n, at[n])]
    size = ends.median(heights, table.held[members, -1]) if sized else {}
    counted = {"start": start, "end": end, "count": len(members), "of": len(table)}
    return Turn(table=table, pattern=pattern, cases=cases, **(size | counted))


def _move(ends: Ends) -> Turn | None:
    """The largest move that far more series made than usual, over periods of doubling length."""
    table, best, largest = ends.table, None, _LEAST_MOVE / _LONGER_BY
    half_range = np.maximum(table.held.max(1) / 2 - table.held.min(1) / 2, np.finfo(float).tiny)
    length = -(-table.last // _MOST_PERIODS)
    while table.last // length >= _FEWEST_PERIODS:
        values = table.values[:, table.last % length :: length]
        known, before, after = np.isfinite(values), values[:, :-1], values[:, 1:]
        among = (known[:, :-1] & known[:, 1:]).sum(0)
        for pattern, moved in (("fall", after < before), ("rise", after > before)):
            for period in _against_habit(moved.sum(0), among, len(table)):
                members = np.flatnonzero(moved[:, period])
                sizes = np.abs(after[members, period] / 2 - before[members, period] / 2)
                if (size := np.median(sizes / half_range[members])) > _LONGER_BY * largest:
                    start = table.last % length + period * length
                    best = pattern, start, start + length, members, int(among[period]), sizes
                    largest = size
        length *= 2
    if best is None:
        return None
    pattern, start, end, members, of, sizes = best
    cases = [case for n in _quoted(members, sizes) for case in values_at(table, n, start, end)]
    before, after = table.values[members, start], table.values[members, end]
    median = ends.median(before, after) if len(members) > MOST_NAMED else {}
    counted: dict[str, Any] = {"start": start, "end": end, "count": len(members), "of": of}
    return Turn(table=table, pattern=pattern, cases=cases, **(median | counted))


def _against_habit(moved: np.ndarray, among: np.ndarray, total: int) -> list[int]:
    """The periods in which surprisingly many series moved, the greatest share first."""
    share, usable = moved / np.maximum(among, 1), among >= total / 2
    usual = (moved.sum() - moved + 1) / (among.sum() - among + 2)
    rivals = usable.sum() - 1 - np.sort(share[usable]).searchsorted(0.9 * share)
    periods = np.flatnonzero(
        usable & (share >= usual + _ABOVE_USUAL) & (rivals <= _RIVALS * usable.sum())
    )
    chance = probability_between(moved[periods], among[periods], among[periods], usual[periods])
    periods = periods[chance * len(moved) * 4 < _CHANCE]  # two ways, and longer periods too
    return periods[np.argsort(-share[periods], kind="stable")].tolist()


def _quoted(members: np.ndarray, sizes: np.ndarray) -> list[int]:
    """All of a few, or else the one of middle size."""
    middle = members[np.argsort(sizes)[[len(members) // 2]]]
    return list((members if len(members) <= MOST_NAMED else middle).tolist())
