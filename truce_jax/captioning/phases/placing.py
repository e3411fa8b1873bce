"""Moves the model's boundaries from the edges of bins to rows, and tells steps from turns."""

from typing import NamedTuple

import numpy as np

from truce_jax.captioning.phases.checking import visible
from truce_jax.captioning.phases.cuts import FALL, RISE, VOLATILE, Cuts, direction
from truce_jax.series.bins import BINS
from truce_jax.series.lines import Lines, Sums
from truce_jax.series.panel import Panel

_REACH = 2  # in bins: how far least squares may move a boundary
_CORNER_REACH = 4  # in bins: how far a peak or a trough may move to the extreme
_OFFSETS = np.arange(-8, 9)  # the rows that one round of the search tries, in strides
_LEAST_STEP, _LEAST_MOVE = 0.06, 0.25  # of the range


class _Gaps(NamedTuple):
    """How the lines on either side of each boundary meet."""

    step: np.ndarray  # 1 for up, -1 for down, or 0
    move: np.ndarray  # the gap, if it is wide and takes some rows to cross; else 0
    closed: np.ndarray  # whether they nearly meet
    noise: np.ndarray  # the scatter about them, or 0 if the series wanders


def place(panel: Panel, sums: Sums, cuts: Cuts) -> Cuts:
    """`cuts` is changed on the way."""
    count = len(panel.places)
    cuts = visible(panel, sums, cuts)
    if not cuts.start.any():
        return cuts
    _search(panel, sums, cuts, np.flatnonzero(cuts.start), joined=False)
    if count > BINS:
        # A step inside a bin can look like a short phase, which on the rows shrinks to nothing.
        stop, before = cuts.stop(count), np.bincount(cuts.series)
        sliver = np.append(
            False, ((stop - cuts.start <= 2) & (cuts.start > 0) & (stop < count))[:-1]
        )
        cuts.pattern[np.roll(sliver, -1)] = cuts.pattern[sliver]
        cuts = visible(panel, sums, cuts.where(~sliver))
        changed = (np.bincount(cuts.series) < before)[cuts.series]
        _search(panel, sums, cuts, np.flatnonzero(changed & (cuts.start > 0)), joined=False)
    inner = np.flatnonzero(cuts.start)
    gaps = _gaps(panel, sums, cuts, inner)
    cuts.step[inner], turns = gaps.step, gaps.step == 0
    _search(panel, sums, cuts, inner[turns & gaps.closed], joined=True)
    _to_extremes(panel, cuts, inner[turns], gaps.noise[turns])
    return _with_quick_moves(panel, cuts, inner[gaps.move != 0], gaps.move[gaps.move != 0])


def _search(panel: Panel, sums: Sums, cuts: Cuts, moving: np.ndarray, *, joined: bool) -> None:
    """Moves each boundary to its best row, in ever finer strides. Neighbours take turns."""
    bin_of, reach = panel.edges.searchsorted(cuts.start), _REACH if len(panel.places) > BINS else 1
    bounds = [panel.edges.take(bin_of + side, mode="clip") for side in (-reach, reach)]
    stride, strides = int(np.diff(panel.edges).max()) * reach // 8 + 1, [1]
    while stride > 1:
        strides.insert(-1, stride)
        stride = stride // 4 + 1 if stride > 4 else 1
    order = moving - cuts.series.searchsorted(cuts.series[moving])
    halves = [half for odd in (1, 0) if len(half := moving[order % 2 == odd])]
    for stride in strides:
        for half in halves:
            at = half[:, None]
            before, stop = cuts.start[at - 1], cuts.stop(len(panel.places))[at]
            rows = np.clip(
                cuts.start[at] + stride * _OFFSETS,
                np.maximum(bounds[0][at], before + 2),
                np.minimum(bounds[1][at], stop - 2),
            )
            left, right = _sides(sums, cuts, at, before, rows, stop)
            cost = left.error + right.error
            if joined:  # The price of making the two lines meet at the corner.
                corner = panel.places[rows - 1]
                gap = right.at(corner) - left.at(corner)
                cost += gap**2 / (left.leverage(corner) + right.leverage(corner))
            by_noise = (cuts.pattern[at] == VOLATILE) != (cuts.pattern[at - 1] == VOLATILE)
            if by_noise.any():
                logs = (
                    side.points * np.log(side.error / side.points + 1e-4) for side in (left, right)
                )
                cost = np.where(by_noise, sum(logs), cost)
            cuts.start[half] = rows[np.arange(len(half)), cost.argmin(1)]


def _sides(
    sums: Sums, cuts: Cuts, at: np.ndarray, before: np.ndarray, rows: np.ndarray, stop: np.ndarray
) -> tuple[Lines, Lines]:
    """The lines on either side of a boundary. That of a phase with no direction is level."""
    left, right = sums.lines(cuts.series[at], before, rows), sums.lines(cuts.series[at], rows, stop)
    return (
        left.levelled(direction(cuts.pattern[at - 1]) == 0),
        right.levelled(direction(cuts.pattern[at]) == 0),
    )


def _gaps(panel: Panel, sums: Sums, cuts: Cuts, at: np.ndarray) -> _Gaps:
    """A gap that the noise cannot explain is a step if it is crossed at once, or else a move."""
    count, series, row = len(panel.places), cuts.series[at], cuts.start[at]
    before, stop = cuts.start[at - 1], cuts.stop(count)[at]
    left, right = _sides(sums, cuts, at, before, row, stop)
    middle = (panel.places[row - 1] + panel.places[row]) / 2
    gap = right.at(middle) - left.at(middle)
    sign, size = np.sign(gap), np.abs(gap)
    scatter = np.sqrt((left.error + right.error) / (stop - before))
    doubt = scatter * np.sqrt(left.leverage(middle) + right.leverage(middle))
    # Lines through a series that wanders often miss each other, so it takes a wider gap.
    steady = scatter < 1.5 * np.median(panel.bins.roughness[series, : len(panel.edges) - 1], axis=1)
    clear = (size > 3 * scatter) | (steady & (size > 3 * doubt))

    near = np.where(steady, count // 100, count // 1000) + 1  # Only noise needs averaging out.
    starts = np.clip(row + near * np.arange(-2, 2)[:, None], before, stop - 1)
    stops = np.clip(row + near * np.arange(-1, 3)[:, None], before + 1, stop)
    leading, jump, following = np.diff(sums.lines(series, starts, stops).level, axis=0)
    by_slope = np.maximum(np.abs(left.slope), np.abs(right.slope)) * near / count
    beside = np.maximum(np.abs(leading), np.abs(following)) * ~(steady & (count > BINS))
    abrupt = sign * jump > np.maximum(size / 2, np.maximum(2.5 * by_slope, 1.5 * beside))
    shown = np.sign(panel.values[series, row] / 2 - panel.values[series, row - 1] / 2) == sign
    ways = direction(cuts.pattern[at - 1]), direction(cuts.pattern[at])
    wide = size > np.maximum(4 * scatter, _LEAST_MOVE)
    moves = wide & ~abrupt & (ways[0] * ways[1] >= 0) & (count > BINS)
    is_step = np.where((ways[0] == 0) & (ways[1] == 0), size > 3 * doubt, clear & abrupt) & ~moves
    return _Gaps(
        step=sign * (is_step & shown & (size > _LEAST_STEP)),
        move=gap * moves,
        closed=(size < _LEAST_STEP) | (size < np.maximum(2 * scatter, 3 * doubt)),
        noise=steady * scatter,
    )


def _to_extremes(panel: Panel, cuts: Cuts, turns: np.ndarray, noise: np.ndarray) -> None:
    """A rise ends at its peak, unless the peak is only noise some way from the corner."""
    count, ways = len(panel.places), direction(cuts.pattern)
    near, far = count // 100 + 1, _CORNER_REACH * (count // BINS + 1)
    stops = cuts.stop(count)
    reverses = ways[turns] * ways[turns - 1] < 0
    for at, doubt in zip(turns[reverses].tolist(), noise[reverses].tolist(), strict=True):
        series, corner = cuts.series[at], cuts.start[at] - 1
        first = max((cuts.start[at - 1] + corner + 1) // 2, corner - far)
        last = min((corner + stops[at]) // 2, stops[at] - 2, corner + far)
        merit = ways[at - 1] * panel.heights[series, first : last + 1]
        merit[max(corner - near - first, 0) : corner + near - first + 1] += 2 * doubt
        cuts.start[at] = first + merit.argmax() + 1


def _with_quick_moves(panel: Panel, cuts: Cuts, moves: np.ndarray, gaps: np.ndarray) -> Cuts:
    """A crash or a surge that is over within a few bins becomes a phase, from knee to knee."""
    count, added = len(panel.places), []
    reach = _REACH * (count // BINS + 1)
    for at, gap in zip(moves.tolist(), gaps.tolist(), strict=True):
        series, row, stop = cuts.series[at], cuts.start[at], cuts.stop(count)[at]
        first = max((cuts.start[at - 1] + row) // 2, row - reach)
        rows = np.arange(first, min((row + stop) // 2, row + reach))
        merit = panel.heights[series, rows] / gap - rows / reach / 3
        before, after = merit[: row - first], merit[row - first :]
        if len(before) > 1 and len(after) > 1:
            added.append((series, first + before.argmin() + 1, RISE if gap > 0 else FALL, 0))
            cuts.start[at] = row + after.argmax() + 1
    return cuts.including(added, by_rule=False)
