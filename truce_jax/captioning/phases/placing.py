"""Puts the best story on points: a turn on its extreme, and a step where its levels part."""

from typing import Any, NamedTuple

import numpy as np

from truce_jax.captioning.phases.inference import Beliefs
from truce_jax.model.intervals import FALL, FLAT, LEAST_MOVE, RISE, STEP
from truce_jax.series.panel import Panel

# These come from reading plots.
_REACH = 4  # bins: how far a clear turn may move. Any other corner moves by one or two,
_PULL = 0.4  # and must gain this many times the noise by that.
# A turn leans this far towards a side that is so much steeper, so that a shock ends where it did.
_LEANING, _SHOCK = 0.15, 10
_TAKE_OFF = 3  # A level that ends at this factor squared took off where it passed this factor.
_OVERSHOOT = 0.25  # of a step's size
_SLIVER = 0.3  # of a bin
_QUICK = 3  # Over so few bins, only the points can tell a move from a step.
_NEAR = 200  # A step is measured over one in so many of the points, on either side.
# The share of a move that makes it a step, and the share that confirms a step of the model's.
_AT_ONCE, _AS_EXPECTED = 0.8, 0.5


class Tiles(NamedTuple):
    """Arrays with an item for each program, by series and then by time."""

    series: np.ndarray
    pattern: np.ndarray
    first: np.ndarray  # Each starts at the point where the one before ends.
    last: np.ndarray
    up: np.ndarray
    probability: np.ndarray


def place(panel: Panel, beliefs: Beliefs) -> Tiles:
    series, order = np.nonzero(beliefs.pattern >= 0)
    pattern, end = beliefs.pattern[series, order], beliefs.end[series, order]
    start, level = np.where(order, _previous(end), 0), panel.bins.level
    up, steps = level[series, end] > level[series, start], pattern == STEP
    pattern = np.where(steps, np.where(up, RISE, FALL), pattern)
    tiles = Tiles(series, pattern, start, end, up, beliefs.probability[series, order])
    binned = len(panel.edges) <= len(panel.places)
    return _with_take_offs(panel, (_from_bins if binned else _from_points)(panel, tiles, steps))


def _from_points(panel: Panel, tiles: Tiles, steps: np.ndarray) -> Tiles:
    # Among so few points, two levels with no move between them are one.
    level = tiles.pattern > FALL
    kept = ~(level & _previous(level) & (tiles.first > 0))
    tiles, steps = _joined(tiles, kept), steps[kept]
    _, pattern, start, end, *_ = tiles
    before, after = _previous(pattern), _next(pattern)
    steps = steps | ((end - start == 1) & (pattern <= FALL) & (np.minimum(before, after) > FALL))
    steps &= _are_inner(start) & ~_previous(steps)
    steps[steps] = ~_hide_turns(panel, tiles, np.flatnonzero(steps), end[steps])
    turns = (pattern + after == RISE + FALL) & ~steps & ~_next(steps)
    last = _corners(panel, tiles, end.copy(), turns)
    first = _firsts(start, last)
    return tiles._replace(pattern=np.where(steps, STEP, pattern), first=first, last=last)


def _from_bins(panel: Panel, tiles: Tiles, steps: np.ndarray) -> Tiles:
    # A quick move that the bins cut in two is one move, and a level may be only a corner's bin.
    _, pattern, start, end, *_ = tiles
    last = _corners(panel, tiles, panel.centres[end], end > 0)
    length = (last - _firsts(start, last)) * len(panel.centres) / len(panel.places)
    brief = (pattern <= FALL) & (length < _QUICK - 1)
    kept = ~(brief & _previous(brief) & (pattern == _previous(pattern)) & (start > 0))
    kept &= (pattern <= FALL) | (length > _SLIVER) | (start == 0)
    _, pattern, start, end, *_ = tiles = _joined(tiles, kept)

    quick = np.flatnonzero(_are_inner(start) & (pattern <= FALL) & (end - start <= _QUICK))
    parting, share = _partings(panel, Tiles(*(column[quick] for column in tiles)))
    abrupt = share >= np.where(steps[kept][quick], _AS_EXPECTED, _AT_ONCE)
    abrupt[abrupt] = ~_hide_turns(panel, tiles, quick[abrupt], parting[abrupt])
    at, parting, last = quick[abrupt], parting[abrupt], panel.centres[end]
    pattern[at], last[at - 1], last[at] = STEP, parting - 1, parting
    last = _corners(panel, tiles, last, (pattern != STEP) & (_next(pattern) != STEP))
    first = _firsts(start, last)
    first[at] = parting - 1
    tiles = tiles._replace(first=first, last=last)
    # Between two steps lies a level that was too short for the bins.
    gaps = at[1:][np.diff(at) == 1]
    return _inserted(tiles, gaps, FLAT, last[gaps - 1], first[gaps])


def _hide_turns(panel: Panel, tiles: Tiles, at: np.ndarray, parting: np.ndarray) -> np.ndarray:
    """Whether the line turns well beyond either side of each step, which is then part of a move."""
    turns = tiles.pattern + _next(tiles.pattern) == RISE + FALL
    beside = np.isin(np.arange(len(turns)), [at - 1, at]) & turns & ~panel.rough[tiles.series]
    if not beside.any():
        return np.zeros(len(at), bool)
    extremes, series = _corners(panel, tiles, panel.centres[tiles.last], beside), tiles.series[at]
    sides = panel.heights[series, [parting - 1, parting]]
    beyond = np.abs(panel.heights[series, extremes[[at - 1, at]]] - sides) * beside[[at - 1, at]]
    noise = np.median(panel.bins.roughness[series, : len(panel.centres)], axis=1)
    return beyond.max(0) > np.maximum(_OVERSHOOT * np.abs(sides[1] - sides[0]), 2 * noise)


def _with_take_offs(panel: Panel, tiles: Tiles) -> Tiles:
    """Growth by factors starts while the chart still looks level, and is dated from there."""
    series, pattern, first, last, *_ = tiles
    grown = panel.heights[series, last] - panel.heights[series, first] >= LEAST_MOVE
    leads_on = (_next(first) > 0) & (_next(pattern) == RISE) & ~panel.rough[series]
    ends = last.copy()
    for at in np.flatnonzero((pattern > FALL) & (pattern < STEP) & grown & leads_on):
        values = panel.values[series[at], first[at] : last[at] + 1]
        if 0 < (base := np.median(values)) < values[-1] / _TAKE_OFF**2:
            last[at] = first[at] + np.flatnonzero(values / _TAKE_OFF <= base)[-1]
    cut = np.flatnonzero(last < ends)
    return _inserted(tiles, cut + 1, RISE, last[cut], ends[cut])


def _joined(tiles: Tiles, kept: np.ndarray) -> Tiles:
    """Each program that is not `kept` becomes part of the one before."""
    return Tiles(*(column[kept] for column in tiles))._replace(last=tiles.last[_next(kept)])


def _inserted(
    tiles: Tiles, at: np.ndarray, pattern: int, first: np.ndarray, last: np.ndarray
) -> Tiles:
    """With a program before each of those `at`, whose series and probability it takes."""
    if not len(at):
        return tiles
    added: Any = tiles.series[at], pattern, first, last, pattern == RISE, tiles.probability[at]
    return Tiles(*(np.insert(own, at, new) for own, new in zip(tiles, added, strict=True)))


def _previous(column: np.ndarray) -> np.ndarray:
    """As `np.roll(column, 1)`, which takes several times as long over a few programs."""
    return np.concatenate((column[-1:], column[:-1]))


def _next(column: np.ndarray) -> np.ndarray:
    return np.concatenate((column[1:], column[:1]))


def _firsts(start: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Each program begins where the one before ends, unless its `start` node opens a series."""
    return np.where(start, _previous(last), 0)


def _are_inner(start: np.ndarray) -> np.ndarray:
    """A step needs a phase on either side. Without one, it is a rise or a fall."""
    return (start > 0) & (_next(start) > 0)


def _partings(panel: Panel, tiles: Tiles) -> tuple[np.ndarray, np.ndarray]:
    """Where each move's two levels part best, and the share of the move that is made there."""
    series, count = tiles.series[:, None], len(panel.places)
    old, new = (panel.bins.level[series, nodes[:, None]] for nodes in (tiles.first, tiles.last))
    low, high = panel.centres[tiles.first, None], panel.centres[tiles.last, None]
    points = low + np.arange((high - low).max(initial=1))
    progress = (panel.heights[series, points.clip(max=count - 1)] - old) / (new - old)
    fits = np.where(points < high, np.cumsum(0.5 - progress, axis=1), -np.inf)
    parting, near = low + 1 + fits.argmax(1, keepdims=True), np.arange(count // _NEAR + 1)
    sides = (
        panel.heights[series, (parting + side).clip(0, count - 1)] for side in (near, -1 - near)
    )
    return parting[:, 0], (np.subtract(*sides) / (new - old)).mean(1)


def _corners(panel: Panel, tiles: Tiles, last: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Moves the `last` point of each `free` program to where it best gives way to the next.

    A turn goes to its extreme, and a change of pace to its knee. Both are where a line with a slope
    between the two first touches the series.
    """
    (series, pattern, start, end, *_), bins, centres = tiles, panel.bins, panel.centres
    move = (bins.level[series, end] - bins.level[series, start]) * (pattern <= FALL)
    inner = np.flatnonzero(free & (_next(start) > 0))
    order = inner - series.searchsorted(series[inner])
    # Neighbours take turns, and go twice, since a shock proves steeper than its bins.
    for at in filter(len, [inner[order % 2 == odd] for odd in (1, 0)] * 2):
        own, node, first = series[at], end[at], _firsts(start, last)
        slope = move / np.maximum(panel.places[last] - panel.places[first], 1e-9)
        before, after, rough = slope[at], slope[at + 1], panel.rough[own]
        gentler, turns = np.where(np.abs(before) < np.abs(after), before, after), before * after < 0
        # Where the line is clear, a reader sees its extreme, however near the next highest is.
        reach = np.where(turns & ~rough, _REACH, np.where(gentler == 0, 2, 1))
        doubt = np.where(turns & ~rough, 0, bins.roughness[own, node])
        low = np.maximum(first[at] + 1, centres.take(node - reach, mode="clip"))
        high = np.minimum(last[at + 1] - 1, centres.take(node + reach, mode="clip"))
        points = np.minimum(
            low[:, None] + np.arange((high - low).max(initial=0) + 1), high[:, None]
        )

        shocks = rough | (np.abs(before + after) > _SHOCK * np.abs(gentler))
        knee = (2 * gentler + before + after) / 4
        touching = np.where(turns, _LEANING * (before + after) * shocks, knee)
        # A level ends where it is last reached, and not at a wobble that goes beyond it.
        outwards = np.sign(before - after)[:, None]
        limit = np.where(rough & (gentler == 0), outwards[:, 0] * bins.level[own, node], np.inf)
        merit = np.minimum(outwards * panel.heights[own[:, None], points], limit[:, None])
        merit -= outwards * touching[:, None] * panel.places[points]
        pull = (_PULL * doubt + 1e-6) * len(centres) / len(panel.places)
        merit -= pull[:, None] * np.abs(points - last[at, None])
        last[at] = points[np.arange(len(at)), merit.argmax(1)]
    return last
