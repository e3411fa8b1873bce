"""Brief, large departures from the level around them.

>>> load = np.array([[3.0, 4, 3, 3, 20, 4, 3, 4, 3, 4, 3, 4]])
>>> spikes, heights = set_apart(load)
>>> spikes.row, heights
(array([4]), array([16.]))
"""

from typing import NamedTuple

import numpy as np

_FEWEST_POINTS = 6
_BLOCKS = 150  # A spike is at most two blocks wide: 1.3% of a long series, or two points.
# A spike leaves the band of the levels near it by more than each of these.
_TIMES_THE_NOISE = 3.0  # the distance from the level that one point in twenty exceeds
_TIMES_THE_MOVE = 4.0  # the median move from one point to the next
_TIMES_THE_BAND = 2.0  # so that the tip of a rise and a fall is no spike
_SHARE_OF_RANGE = 0.25


class Spikes(NamedTuple):
    """Arrays with an item for each spike, by series and then by time."""

    series: np.ndarray
    row: np.ndarray  # of its extreme
    first: np.ndarray
    last: np.ndarray


def block_medians(values: np.ndarray, size: int) -> np.ndarray:
    """The median of each `size` points in turn. The last block may overlap the one before."""
    whole = values.shape[1] // size * size
    medians = _median(values[:, :whole].reshape(len(values), -1, size))
    if whole == values.shape[1]:
        return medians
    return np.column_stack([medians, _median(values[:, -size:])])


def set_apart(heights: np.ndarray) -> tuple[Spikes, np.ndarray]:
    """Finds the spikes of `heights` [series, points], and puts the level in their place.

    It also gives how far each stood above that level. What is odd at either end has not been seen
    to come back, and is no spike.
    """
    count = heights.shape[1]
    none = Spikes(*np.zeros((4, 0), np.intp)), np.zeros(0)
    if count < _FEWEST_POINTS:
        return none
    size, reach = max(count // _BLOCKS, 1), 1 if count < 20 else 2
    level = _median(np.moveaxis(_around(block_medians(heights, size), reach), 0, -1))
    near = _around(level, 2)
    low, high = near.min(0), near.max(0)
    distance = np.repeat(level.astype(np.float32), size, axis=1)[:, :count]
    distance = np.abs(heights.astype(np.float32) - distance)
    rank = count - max(count // 20, 3)
    least = np.maximum(
        _TIMES_THE_NOISE * np.partition(distance, rank, axis=1)[:, rank],
        _SHARE_OF_RANGE * np.ptp(level, axis=1),
    )
    if size == 1:  # Most points of a smooth series are their own level, so its moves count too.
        moves = np.sort(np.abs(np.diff(heights)), axis=1)
        least = np.maximum(least, _TIMES_THE_MOVE * moves[:, count // 2 - 1])

    # A spike's flanks are the points beside it that leave the band by a third as much.
    series, row = np.divmod(
        np.flatnonzero(distance > (least / 3).astype(np.float32)[:, None]), count
    )
    at, height = (series, row // size), heights[series, row]
    beyond = height - np.clip(height, low[at], high[at])
    needed = np.maximum(least[series], _TIMES_THE_BAND * (high[at] - low[at]))
    out = np.abs(beyond) > needed / 3
    series, row, beyond, needed = series[out], row[out], beyond[out], needed[out]
    if not (np.abs(beyond) > needed).any():
        return none
    opens = np.append(True, (np.diff(row) != 1) | (np.diff(series) != 0))
    opens[1:] |= np.diff(beyond > 0)
    starts, run = np.flatnonzero(opens), np.cumsum(opens) - 1
    kept = np.logical_or.reduceat(np.abs(beyond) > needed, starts)
    extreme = np.lexsort((-np.sign(beyond) * heights[series, row], run))[starts]
    ends = np.append(starts[1:], len(row)) - 1
    kept &= (row[starts] > 0) & (row[ends] < count - 1)
    found = Spikes(*(part[kept] for part in (series[starts], row[extreme], row[starts], row[ends])))
    tips, inside = heights[found.series, found.row], kept[run]
    heights[series[inside], row[inside]] = level[series[inside], row[inside] // size]
    return found, tips - heights[found.series, found.row]


def _median(values: np.ndarray) -> np.ndarray:
    """The upper median along the last axis."""
    return np.sort(values)[..., values.shape[-1] // 2]


def _around(values: np.ndarray, reach: int) -> np.ndarray:
    """Each point with its neighbours, mirrored at the ends: [2 reach + 1, series, points]."""
    padded = np.concatenate([values[:, reach:0:-1], values, values[:, -2 : -reach - 2 : -1]], 1)
    return np.array([padded[:, n : n + values.shape[1]] for n in range(2 * reach + 1)])
