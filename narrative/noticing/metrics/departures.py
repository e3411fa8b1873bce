"""How far the values lie from what was expected, at several time scales.

At each scale, a departure is measured against the largest ones of other periods. So a metric that
always spikes or wanders is not told for doing so.
"""

import dataclasses
import statistics
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.noticing.metrics import robust
from narrative.noticing.metrics.expectation import FEWEST, Expectation
from narrative.noticing.metrics.grid import Grid

NEIGHBOURS = 60  # periods
JUMP = 3  # slots on each side of a jump
_LONG = 24  # slots
AROUND = 5  # slots on each side of a spike
# One unit of score adds up these shares of: the typical period's largest departure, the distance
# from that to the upper quartile, and the typical period's largest spike. docs/metrics.md says how
# they were chosen.
_OF_TYPICAL, _OF_SPREAD, _OF_SPIKE = 0.14, 0.3, 0.035
# Where tails are heavy, what a lone spike scores beyond the first is divided by up to the second.
_MILD, _MOST_HEAVY = 3.5, 4.0


@dataclasses.dataclass(frozen=True)
class Departure:
    """The slots of one scale's window, where it lies furthest out."""

    slots: range
    sign: int
    score: float  # the excess that `tails.heavy_tail` takes
    jump: bool = False  # the window's second half against its first


class Departures:
    """The remainders of `grid`, scored against those of the model's own grid."""

    def __init__(self, grid: Grid, expected: Expectation, odd: Sequence[range] = ()) -> None:
        """The `odd` slots are known to be unusual, and do not raise the bar."""
        self.grid, self.expected, model, size = grid, expected, expected.model, grid.size
        self.sizes = [*sorted({1, 3, *(max(size // part, 3) for part in (24, 4, 1))}), 2 * JUMP]
        self.left, own = self._measured(grid)
        self.usual_left, usual = (
            (self.left, own) if model.grid is grid else self._measured(model.grid)
        )
        usual, self.usual_left = np.fmax(*usual), self.usual_left.copy()
        for slots in odd:
            usual[:, slots] = self.usual_left[slots] = np.nan
        counts = (~np.isnan(grid.table(self.usual_left))).sum(1)
        enough = max(np.median(counts[model.recorded]) / 2, 1)
        every, full = np.arange(len(counts)), np.flatnonzero(counts >= enough)
        near = robust.nearest(every, full, NEIGHBOURS, model.earlier_only)
        self.others = (near >= 0).sum(1)
        self.judged = (self.others >= FEWEST) & ~np.isnan(grid.table(self.left)).all(1)

        largest = np.fmax.reduce(usual.reshape(len(self.sizes), -1, size), axis=-1)
        theirs = np.moveaxis(robust.padded(largest.T)[near], -1, 0)
        middle, upper, top = robust.quantiles(theirs, 0.5, 0.75, 0.85)  # [scales, periods]
        # Where most periods have no departure at all, the others show what is no surprise.
        self.typical = np.where(middle > 1e-9 * top, middle, 0.35 * top)
        unit = _OF_TYPICAL * self.typical + _OF_SPREAD * np.minimum(
            upper - middle, 2 * self.typical
        )
        unit += _OF_SPIKE * self.typical[:1] + self._least()[None]
        table = own.reshape(2, *largest.shape, size)
        scores = (table - self.typical[None, ..., None]) / unit[None, ..., None]
        heaviness = self._heaviness(usual[0], near, 2 * enough)[None, :, None]
        # Where everyday spikes linger, a few slots in a row are little more than one.
        lingers = np.interp(self.typical[1] / (self.typical[0] + 1e-300), (0.7, 1), (0, 0.5))
        for scale, share in enumerate((1, lingers[None, :, None], lingers[None, :, None] / 3)):
            kept = 1 / (1 + share * (heaviness - 1))
            scores[:, scale] -= np.maximum(scores[:, scale] - _MILD, 0) * (1 - kept)
        scores[:, :, ~self.judged] = np.nan
        # A level that wanders hides a step from the other scales. Elsewhere, jumps add nothing.
        scores[:, -1, ~(self.typical[-1] < self.typical[1] / 2)] = np.nan
        self.scores = scores.reshape(own.shape)  # [up | down, scales, slots]

    def beyond(self, least: float) -> Iterator[Departure]:
        for sign, rows in zip((1, -1), self.scores, strict=True):
            for n, (size, scores) in enumerate(zip(self.sizes, rows, strict=True), 1):
                for run in robust.runs(scores > least):
                    last = run.start + int(scores[run.start : run.stop].argmax())
                    slots = range(max(last + 1 - size, 0), last + 1)
                    yield Departure(slots, sign, float(scores[last]), jump=n == len(rows))

    def largest(self, slots: range) -> float:
        """The highest score of the windows that lie within these slots."""
        rows = (
            self.scores[:, n, slots.start + size - 1 : slots.stop]
            for n, size in enumerate(self.sizes)
        )
        return float(max(np.fmax.reduce(row, axis=None, initial=-9) for row in rows))

    def _measured(self, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
        """The remainders, and the departure of each scale's window that ends at each slot."""
        curve, unit, reach = self.expected.curve, self.expected.unit, self.expected.model.reach
        left = (grid.mean - curve) / unit
        nearby = robust.median(robust.windows(left, AROUND, AROUND))
        up = (grid.high - reach[0] - curve) / unit - nearby
        down = nearby - (grid.low + reach[1] - curve) / unit
        # A median of three keeps a lone spike, however tall, out of the longer scales.
        known, smooth = ~np.isnan(left), np.zeros(len(left))
        padded = np.pad(left[known], 1)
        before, after = padded[:-2], padded[2:]
        smooth[known] = np.clip(padded[1:-1], np.minimum(before, after), np.maximum(before, after))
        # Over the longest scales many spikes add up, each counted as no more than an everyday one.
        spikes = np.fmax.reduce(np.abs(grid.table(left - smooth)), axis=1)
        most = np.nan_to_num(robust.median(spikes))
        spiky = smooth + np.clip(left - smooth, -most, most)
        means = [
            np.where(known, robust.running_mean(spiky if n >= _LONG else smooth, n), np.nan)
            for n in self.sizes[1:-1]
        ]
        steady = self.expected.model.scaled(grid.mean) - self.expected.cycle
        halves = np.median(robust.windows(steady, JUMP - 1, 0), axis=1)
        means.append(halves - robust.windows(halves, JUMP, 0)[:, 0])
        return left, np.array([[up, *means], [down, *(-mean for mean in means)]])

    def _least(self) -> np.ndarray:
        """A unit for metrics that hardly vary, so that not every small change is a surprise."""
        table, readings = self.grid.table, self.grid.readings
        unit = table(self.expected.unit)[:, 0]
        level = robust.mean(table(np.abs(self.expected.curve))) / unit
        level = np.where(level > 0, level, np.ptp(readings.limits))
        still = np.where(self.typical[0] > 1e-9 * level, 0, 1e-3 * level)
        return np.fmax(still, 0.1 * readings.grain / unit) + 1e-100

    def _heaviness(self, spikes: np.ndarray, near: np.ndarray, count: float) -> np.ndarray:
        """From 1, if a period's largest spike is what normal noise would give, to `_MOST_HEAVY`."""
        usual = robust.median(robust.padded(robust.median(self.grid.table(spikes)))[near])
        normal = statistics.NormalDist().inv_cdf
        expected = normal((1 + 0.5 ** (1 / count)) / 2) / normal(0.75) * usual
        ratio = np.minimum(self.typical[0], 2 * expected) / np.maximum(expected, 1e-300)
        return np.clip(
            np.where(expected > 0, ratio, 2 * (self.typical[0] > 0)) ** 5, 1, _MOST_HEAVY
        )
