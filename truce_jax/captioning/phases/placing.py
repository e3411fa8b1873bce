"""Puts the best story on points: a turn on its extreme, and a step where its levels part."""

from typing import NamedTuple

import numpy as np

from truce_jax.captioning.phases.inference import Beliefs
from truce_jax.model.intervals import FALL, FLAT, RISE, STEP
from truce_jax.series.panel import Panel

# These come from reading plots.
_REACH, _PULL = 4, 1.5  # A corner may move so many bins, if each gains so many times the noise.
_QUICK = 3  # Over so few bins, only the points can tell a move from a step.
_NEAR = 200  # A step is measured over one in so many of the points, on either side.
_AT_ONCE, _AS_EXPECTED = (
    0.8,
    0.5,
)  # the share of the move that makes it one, or confirms the model's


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
    start, level = np.where(order, np.roll(end, 1), 0), panel.bins.level
    up, steps = level[series, end] > level[series, start], pattern == STEP
    pattern = np.where(steps, np.where(up, RISE, FALL), pattern)
    tiles = Tiles(series, pattern, start, end, up, beliefs.probability[series, order])
    # A step needs a phase on either side. Without one, it is a rise or a fall.
    inner = (order > 0) & (np.roll(order, -1) > 0)
    if len(panel.edges) > len(panel.places):
        turns = (
            (pattern <= FALL)
            & (np.roll(pattern, -1) == RISE + FALL - pattern)
            & ~steps
            & ~np.roll(steps, -1)
        )
        last = np.where(turns, _corners(panel, tiles), end)
        return tiles._replace(
            first=np.where(order, np.roll(last, 1), 0),
            last=last,
            pattern=np.where(steps & inner & ~np.roll(steps, 1), STEP, pattern),
        )

    # A quick move that the bins cut in two is one move.
    brief = (pattern <= FALL) & (end - start < _QUICK)
    goes_on = brief & np.roll(brief, 1) & (pattern == np.roll(pattern, 1)) & (order > 0)
    end[np.flatnonzero(~goes_on)] = end[~np.roll(goes_on, -1)]
    tiles, steps = Tiles(*(column[~goes_on] for column in tiles)), steps[~goes_on]
    series, pattern, start, end, *_ = tiles
    inner = (start > 0) & (np.roll(start, -1) > 0)
    quick = np.flatnonzero(inner & (pattern <= FALL) & (end - start <= _QUICK))
    parting, share = _partings(panel, Tiles(*(column[quick] for column in tiles)))
    abrupt = share >= np.where(steps[quick], _AS_EXPECTED, _AT_ONCE)
    at, parting, last = quick[abrupt], parting[abrupt], _corners(panel, tiles)
    pattern[at], last[at - 1], last[at] = STEP, parting - 1, parting
    first = np.where(start, np.roll(last, 1), 0)
    first[at] = parting - 1
    tiles = tiles._replace(first=first, last=last)
    # Between two steps lies a level that was too short for the bins.
    gaps = at[1:][np.diff(at) == 1]
    levels = series[gaps], FLAT, last[gaps - 1], first[gaps], False, tiles.probability[gaps]
    return Tiles(*(np.insert(own, gaps, added) for own, added in zip(tiles, levels, strict=True)))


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


def _corners(panel: Panel, tiles: Tiles) -> np.ndarray:
    """The point at which each program ends.

    A turn goes to its extreme, and a change of pace to its knee. Both are where a line with a slope
    between the two first touches the series.
    """
    (series, pattern, start, end, *_), bins, centres = tiles, panel.bins, panel.centres
    slope = (bins.level[series, end] - bins.level[series, start]) * (pattern <= FALL)
    slope /= np.maximum(bins.time[series, end] - bins.time[series, start], 1e-9)
    last, at = centres[end], np.flatnonzero(np.roll(start, -1) > 0)
    own, node, before, after = series[at], end[at], slope[at, None], slope[at + 1, None]

    # Each corner keeps to its own side of the middles of its two programs, so none can cross.
    middle = (centres[start] + centres[end]) // 2
    low = np.maximum(middle[at] + 1, centres.take(node - _REACH, mode="clip"))
    high = np.minimum(middle[at + 1], centres.take(node + _REACH, mode="clip"))
    points = np.minimum(low[:, None] + np.arange((high - low).max(initial=0) + 1), high[:, None])
    gentler = np.where(np.abs(before) < np.abs(after), before, after)
    touching = np.where(before * after < 0, 0, (2 * gentler + before + after) / 4)
    merit = np.sign(before - after) * (
        panel.heights[own[:, None], points] - touching * panel.places[points]
    )
    # Where the line is clear, a reader sees its extreme, however near the next highest is.
    doubt = np.where(panel.rough[own] | (before * after >= 0)[:, 0], bins.roughness[own, node], 0)
    pull = (_PULL * doubt + 1e-6) * len(centres) / len(panel.places)
    merit -= pull[:, None] * np.abs(points - centres[node, None])
    last[at] = points[np.arange(len(at)), merit.argmax(1)]
    return last
