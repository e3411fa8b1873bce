"""Turns that many series share: a peak, a low, or a period in which they moved against habit."""

from typing import Any

import numpy as np

from narrative.claims.comparisons import Turn
from narrative.data.alignment import Table
from narrative.mining.binomial import probability_between
from truce_jax.captioning.comparison.courses import MOST, MOST_NAMED, Courses, values_at

_WINDOW = 0.1  # Most of the series must peak within this share of the span.
_FEWEST_PERIODS, _MOST_PERIODS = 5, 1024
_CHANCE = 0.005  # that any period of a table without a shared move is told as one
_ABOVE_USUAL = 0.25  # how much the share that moved must exceed the usual share
_RIVALS = 0.1  # the share of other periods in which nearly as many may have moved
_LEAST_MOVE = 0.03  # of a series' range, for the median of those that moved
_LONGER_BY = 1.25  # how much larger a move over a longer period must be, to be told instead


def shared_turns(table: Table, courses: Courses) -> list[Turn]:
    """In time order. A move is left out if it only leads to or from a shared peak or low."""
    turns = [turn for way in (1, -1) if (turn := _extreme(table, courses, way))]
    move = _move(table)
    if move and not any(move.start <= turn.end and turn.start <= move.end for turn in turns):
        turns.append(move)
    return sorted(turns, key=lambda turn: turn.start)


def _extreme(table: Table, courses: Courses, way: int) -> Turn | None:
    columns = table.values
    at = np.nanargmax(columns, axis=1) if way > 0 else np.nanargmin(columns, axis=1)
    turning, margin = courses.rises & courses.falls, _WINDOW / 2 * table.last
    inner = np.sort(at[turning & (at > margin) & (at < table.last - margin)])
    if len(inner) < max(MOST * len(table), 2):
        return None
    stops = inner.searchsorted(inner + _WINDOW * table.last, "right")
    first = np.argmax(stops - np.arange(len(inner)))
    if stops[first] - first < max(MOST * len(table), 2):
        return None
    start, end = int(inner[first]), int(inner[stops[first] - 1])
    members = np.flatnonzero((at >= start) & (at <= end))
    return _turn(table, "peak" if way > 0 else "low", [start, end], members, len(table), at)


def _move(table: Table) -> Turn | None:
    """The largest move that far more series made than usual, over periods of doubling length."""
    best, largest = None, _LEAST_MOVE / _LONGER_BY
    half_range = np.maximum(table.held.max(1) / 2 - table.held.min(1) / 2, np.finfo(float).tiny)
    length = -(-table.last // _MOST_PERIODS)
    while table.last // length >= _FEWEST_PERIODS:
        ends = np.arange(table.last % length, table.last + 1, length)
        values = table.values[:, table.last % length :: length]
        before, after = values[:, :-1], values[:, 1:]
        among = (np.isfinite(before) & np.isfinite(after)).sum(0)
        for pattern, moved in (("fall", after < before), ("rise", after > before)):
            for period in _against_habit(moved.sum(0), among, len(table)):
                members = np.flatnonzero(moved[:, period])
                sizes = np.abs(after[members, period] / 2 - before[members, period] / 2)
                if (size := np.median(sizes / half_range[members])) > _LONGER_BY * largest:
                    span = ends[period : period + 2].tolist()
                    best, largest = _turn(table, pattern, span, members, int(among[period])), size
        length *= 2
    return best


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


def _turn(
    table: Table, pattern: str, span: list[int], members: np.ndarray, of: int, at: Any = None
) -> Turn:
    """Its evidence is the first few members' points: `at` their extremes, or else at its ends."""
    (start, end), count, few = span, len(members), members[:MOST_NAMED]
    cases = [case for n in few for case in values_at(table, n, *(span if at is None else [at[n]]))]
    return Turn(table=table, pattern=pattern, start=start, end=end, count=count, of=of, cases=cases)
