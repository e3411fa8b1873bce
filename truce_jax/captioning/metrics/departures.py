"""How far a period strays from its peers, in several ways, and how rare that much is.

Each way is a row of signed differences, one a slot. A row is divided by its usual size in the
neighbouring periods, and its largest entry is then ranked among theirs. So the many looks at one
period, and a metric's own habit of spiking or wandering, are both allowed for.
"""

import dataclasses
import functools
from typing import NamedTuple

import numpy as np

from narrative.noticing.tails import heavy_tail
from truce_jax.captioning.metrics import robust
from truce_jax.captioning.metrics.grid import HIGH, LOW, MEAN, Grid
from truce_jax.captioning.metrics.peers import FEWEST, Peers

SPIKE_SIDE = 3  # A spike stands out from this many slots on each side.
_QUARTILE_OF_NORMAL = 1.15  # of its absolute value
_LEAST_SCALE = 0.002  # of the axis
# For pure noise the largest entry is about this, and varies by about that share of it.
_LEAST_TYPICAL, _LEAST_VARIATION = 2.0, 0.13
_FEWEST_FOR_SCALE, _FAR = 12, 8
_COMMON = 0.2  # What this share of periods come near is not unusual, however large.


class Row(NamedTuple):
    way: str  # "level", "spike", "dip", "shift" or "move"
    size: int  # in slots


class _Measures(NamedTuple):
    peers: np.ndarray
    residual: np.ndarray  # the slots' means less the expected ones, with margins
    signal: np.ndarray  # [rows, slots]
    noise: np.ndarray  # what gives each row its scale
    spread: np.ndarray  # [rows, 1]: how much the peers differ among themselves


@dataclasses.dataclass(frozen=True, eq=False)
class Departures:
    period: int
    peers: np.ndarray
    residual: np.ndarray
    margin: int
    rows: tuple[Row, ...]
    signal: np.ndarray  # [rows, slots], in the metric's unit
    scores: np.ndarray  # the same, in usual sizes; 0 where unknown
    distance: float  # the mean distance from the expected curve, over the neighbours' median one
    precedents: dict[str, np.ndarray]  # for each way, the neighbours' largest scores

    def strongest(self, way: str, sign: int) -> tuple[int, int, float]:
        """The size, the slot and the score of the largest departure in one direction."""
        rows = [n for n, row in enumerate(self.rows) if row.way == way]
        scores = sign * self.scores[rows]
        row, slot = np.unravel_index(scores.argmax(), scores.shape)
        return self.rows[rows[row]].size, int(slot), float(scores[row, slot])

    def row(self, way: str) -> np.ndarray:
        return self.scores[[row.way for row in self.rows].index(way)]

    def height(self, sign: int, slot: int) -> float:
        """How far a slot's extreme stands out from those beside it, once the cycle is removed."""
        return float(self.signal[self.rows.index(Row("spike" if sign > 0 else "dip", 1)), slot])

    def chance(self, way: str, score: float) -> float:
        """That an ordinary period has such a score somewhere."""
        others = self.precedents[way]
        low, median = np.quantile(others, [0.25, 0.5]).tolist()
        typical = max(median, _LEAST_TYPICAL)
        scale = _LEAST_VARIATION * typical * (1 + 3 / len(others))
        if len(others) >= _FEWEST_FOR_SCALE:
            # Gumbel's scale, from the lower half, so that odd periods cannot hide each other; then
            # from how far the upper half reaches, less the periods that are odd by that measure.
            scale = max(scale, (median - low) / 0.69)
            upper = others[(others > median) & (others < typical + _FAR * scale)]
            scale = max(scale, float((upper - median).mean()) / 1.1 if len(upper) else 0.0)
        matched = int((others >= 0.8 * score).sum())
        common = matched / (len(others) + 1) if matched > max(_COMMON * len(others), 3) else 0.0
        return max(heavy_tail((score - typical) / scale), common)


class Yardstick:
    """Measures the periods of any grid against one routine."""

    def __init__(self, peers: Peers) -> None:
        self.peers, calendar = peers, peers.grid.calendar
        size = calendar.slots
        self.margin = max(7, size // 2)
        shortest = 2 if size >= 24 else 1
        lengths = sorted({shortest, max(size // 8, 1), max(size // 3, 1), size})
        self.rows = (
            *(Row("level", length) for length in lengths),
            Row("spike", 1),
            Row("dip", 1),
            Row("shift", max(4, size // 8)),
            Row("shift", self.margin),
            Row("move", calendar.window),
        )
        self._least_scale = _LEAST_SCALE * (peers.grid.axis[1] - peers.grid.axis[0])
        self._own = functools.lru_cache(256)(functools.partial(self._measure, peers.grid))

    def departures(self, grid: Grid, period: int) -> Departures | None:
        """None where the history is too short."""
        own = self._own(period) if grid is self.peers.grid else self._measure(grid, period)
        measured = (self._own(other) for other in self.peers.neighbours(period).tolist())
        others = [other for other in measured if other is not None]
        if own is None or len(others) < FEWEST:
            return None
        scale = self._scale(np.stack([other.noise for other in others]))
        signal = np.stack([one.signal for one in (own, *others)])
        spread = np.stack([one.spread for one in (own, *others)])
        scores = np.nan_to_num(signal / np.fmax(scale[None], spread))
        largest = np.abs(scores[1:]).max(-1)
        ways = np.array([row.way for row in self.rows])
        precedents = {way: largest[:, ways == way].max(1) for way in set(ways.tolist())}
        residuals = np.stack([one.residual for one in (own, *others)])
        distances = robust.mean(np.abs(residuals[:, self.margin : -self.margin]))
        typical = np.fmax(robust.quantile(distances[1:]), self._least_scale)
        return Departures(
            period=period,
            peers=own.peers,
            residual=own.residual,
            margin=self.margin,
            rows=self.rows,
            signal=own.signal,
            scores=scores[0],
            distance=float(np.nan_to_num(distances[0] / typical)),
            precedents=precedents,
        )

    def _scale(self, noise: np.ndarray) -> np.ndarray:
        count, rows, size = noise.shape
        by_slot = robust.quantile(np.abs(noise), 0.75) / _QUARTILE_OF_NORMAL
        scale = np.broadcast_to(robust.mean(by_slot)[:, None], (rows, size))
        if self.peers.cyclic:  # Busy hours are often noisier.
            reach, trust = size // 16, count / (count + 8)
            padded = np.pad(by_slot, ((0, 0), (reach, reach)), constant_values=np.nan)
            local = robust.running_mean(padded, 2 * reach + 1)
            scale = np.where(np.isnan(local), scale, trust * local + (1 - trust) * scale)
        return np.fmax(scale, self._least_scale)

    def _measure(self, grid: Grid, period: int) -> _Measures | None:
        size, margin = grid.calendar.slots, self.margin
        inside = slice(margin, margin + size)
        own = grid.at(grid.slots_of(period, margin))
        if self.peers.earlier_only:
            own[:, inside.stop :] = np.nan
        peers = self.peers.choose(period, own[MEAN, inside])
        if len(peers) < FEWEST:
            return None
        curves = self.peers.curves(period, peers, margin)
        expected = self.peers.expected(curves, margin)
        left = own - expected
        signal = np.full((len(self.rows), size), np.nan)
        noise, spread = signal.copy(), np.zeros((len(self.rows), 1))
        together = np.vstack([left[MEAN], curves[MEAN] - expected[MEAN][None]])[:, inside]
        for n, (way, length) in enumerate(self.rows):
            if way == "level":
                means = robust.running_mean(together, length)
                signal[n, : means.shape[1]] = noise[n, : means.shape[1]] = means[0]
                spread[n] = robust.quantile(np.abs(means[1:]).ravel())
            elif way == "shift":
                before, after = _sides(left[MEAN], inside, length, skip=0)
                signal[n] = noise[n] = after - before
            elif way == "move":
                windows = left[MEAN, inside].reshape(-1, length)
                signal[n, ::length] = noise[n, ::length] = np.ptp(
                    np.nan_to_num(windows - robust.mean(windows)[:, None]), axis=1
                )
            else:
                values = left[HIGH] if way == "spike" else -left[LOW]
                before, after = _sides(values, inside, SPIKE_SIDE, skip=1)
                signal[n] = np.maximum(values[inside] - np.fmax(before, after), 0)
                noise[n] = values[inside] - before
        return _Measures(peers, left[MEAN], signal, noise, spread)


def _sides(values: np.ndarray, inside: slice, size: int, skip: int) -> tuple[np.ndarray, ...]:
    """For each slot, the median of the `size` before it, and of those from `skip` after it."""
    medians = robust.running_median(values, size)
    return tuple(medians[inside.start + by : inside.stop + by] for by in (-size, skip))
