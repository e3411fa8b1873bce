"""What a reader sees of a plotted series: its level and its extremes over time, and its noise."""

import functools
import math

import numpy as np

from truce_jax.series import scaling

CELLS = 24
_FEWEST_POINTS_OF_NOISE = 8  # Fewer points cannot be told from noise, and are taken as they are.
_SIGMA_PER_MEDIAN_DEVIATION = 1.4826
_BY_CELL = {"level", "low", "high"}
_BY_SERIES = {"heights", "span", "thickness", "orderly", *_BY_CELL}


class Profile:
    """Series that share their times, cut into cells of equal duration.

    Up to `CELLS` points are a cell each, and cells without a point are left out. Arrays are
    [time, series], so that each step of a rule runs over all series at once.
    """

    def __init__(self, heights: np.ndarray, positions: np.ndarray | None = None) -> None:
        """Takes `heights` [B, T] from `to_axis`, at `positions` [T] rising from 0 to 1."""
        self.heights = np.ascontiguousarray(heights.T)
        count = len(self.heights)
        self.position = functools.partial(scaling.positions_at, count=count, positions=positions)
        if count <= CELLS:
            self.bounds = np.arange(count + 1)
            self.level = self.low = self.high = self.heights
        else:
            self.bounds = np.array(sorted({*scaling.cut(count, positions, CELLS).tolist()}))
            starts = self.bounds[:-1]
            self.level = scaling.means(self.heights, self.bounds).astype(np.float32)
            self.low = np.minimum.reduceat(self.heights, starts)
            self.high = np.maximum.reduceat(self.heights, starts)
        self.opens = self.position(self.bounds[:-1])
        self.closes = self.position(self.bounds[1:] - 1)
        self.centres = (self.opens + self.closes) / 2
        self._across: dict[tuple[float, float], slice] = {}  # Its parts share this.
        self.span = self.high.max(0) - self.low.min(0)

    def of(self, some: np.ndarray | slice) -> "Profile":
        """That of some of its series."""
        part = object.__new__(Profile)
        vars(part).update(vars(self))
        short = len(self.heights) <= CELLS
        for name in vars(self).keys() & (_BY_SERIES - _BY_CELL if short else _BY_SERIES):
            whole = getattr(self, name)
            own = whole[..., some] if isinstance(some, slice) else whole.take(some, -1)
            setattr(part, name, own)
        if short:
            part.level = part.low = part.high = part.heights
        return part

    def rows(self, cells: slice) -> slice:
        """The points in a run of cells."""
        return slice(int(self.bounds[cells.start]), int(self.bounds[cells.stop]))

    def within(self, start: float, end: float) -> slice:
        """The cells whose centres lie in a stretch of time. Adjoining stretches share none."""
        first = int(self.centres.searchsorted(start, side="right")) if start else 0
        return slice(first, int(self.centres.searchsorted(end, side="right")))

    def across(self, start: float, end: float) -> slice:
        """The cells from the one nearest `start` to the one nearest `end`, if those are near."""
        if (start, end) in self._across:
            return self._across[start, end]
        reach = (end - start) / 2 + 1e-9
        inside = self.within(start, end)
        first, last = (int(np.abs(self.centres - edge).argmin()) for edge in (start, end))
        # Points may share a time.
        stop = int(self.centres.searchsorted(self.centres[last], side="right"))
        cells = self._across[start, end] = slice(
            first if abs(self.centres[first] - start) <= reach else inside.start,
            stop if abs(self.centres[last] - end) <= reach else inside.stop,
        )
        return cells

    def unseen(self, cells: slice, start: float, end: float) -> float:
        """The longest time without a point between `start` and `end`."""
        edges = np.append(self.opens[cells], end) - np.append(start, self.closes[cells])
        return float(edges.max())

    @functools.cached_property
    def thickness(self) -> np.ndarray:
        """How far the line typically strays within a cell: the width of its band on a chart."""
        if len(self.heights) <= CELLS:
            return np.zeros_like(self.span)
        return _median(self.high - self.low)

    @functools.cached_property
    def orderly(self) -> np.ndarray:
        """Whether neighbours are more alike than in white noise, by von Neumann's ratio.

        For noise, the sum of squared steps is about twice the sum of squared deviations.
        The longer the series, the stricter the test: 1.6 standard errors at 12 points, 3 at 10,000.
        """
        count = len(self.heights)
        if count < _FEWEST_POINTS_OF_NOISE:
            return np.ones(self.span.shape, bool)
        error = math.sqrt(4 * (count - 2) / (count**2 - 1))
        steps = _sum_of_squares(np.diff(self.heights, axis=0))
        deviations = _sum_of_squares(self.heights - self.heights.mean(0, dtype=np.float64))
        return steps < (2 - error * math.sqrt(math.log(count))) * deviations

    def stands_out(self, extreme: np.ndarray) -> np.ndarray:
        """Whether each series' `extreme` is more than the luck of white noise."""
        result = self.orderly.copy()
        if not result.all():
            noisy = self.heights[:, ~result]
            centre = _median(noisy)
            sigma = _SIGMA_PER_MEDIAN_DEVIATION * _median(np.abs(noisy - centre))
            luck = math.sqrt(2 * math.log(len(noisy))) + 1.5
            result[~result] = np.abs(extreme[~result] - centre) > luck * sigma
        return result

    def swings(self, cells: slice, size: np.ndarray) -> np.ndarray:
        """How many moves of at least `size`, up and down in turn, a run of cells makes."""
        path = self.level[cells]
        if len(self.heights) > CELLS:
            rising = self.heights[self.bounds[1:] - 1] >= self.heights[self.bounds[:-1]]
            ends = np.where(rising, self.low, self.high), np.where(rising, self.high, self.low)
            path = np.stack([end[cells] for end in ends], axis=1).reshape(-1, len(size))
        # A fall is a rise upside down. The way that it last went has no foot, until it turns.
        count, feet = np.zeros(size.shape, int), np.stack([path[0], -path[0]])
        for heights in np.stack([path[1:], -path[1:]], axis=1):
            turns, feet = heights - feet >= size, np.minimum(feet, heights)
            if np.count_nonzero(turns):
                count += turns[0] | turns[1]
                feet = np.where(turns, np.nan, np.where(turns[::-1], heights, feet))
        return count


def _median(values: np.ndarray) -> np.ndarray:
    """Along the first axis. For many short series, sorting is several times faster."""
    ranked = np.sort(values.T)
    return (ranked[:, (len(values) - 1) // 2] + ranked[:, len(values) // 2]) / 2


def _sum_of_squares(values: np.ndarray) -> np.ndarray:
    return np.einsum("tb,tb->b", values, values, dtype=np.float64)
