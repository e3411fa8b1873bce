"""How far the values lie from what was expected, at several time scales.

At each scale, a departure is measured as a multiple of the typical period's largest one, and so is
the bar for an alert. The bar is higher where tails are heavy, or where several other periods go as
far. So a metric that always spikes or wanders is not told for doing so.
"""

import dataclasses
import math
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.analysis import robust
from narrative.noticing.metrics.expectation import FEWEST, Expectation
from narrative.noticing.metrics.grid import Grid
from narrative.noticing.metrics.weights import ALERT

NEIGHBOURS = 60  # periods
HABIT = 4  # What this many of them have too is no emergency.
JUMP = 3  # slots on each side of a jump
AROUND = 5  # slots on each side of a spike
# These were tuned: docs/metrics.md says on what.
LOWEST_BAR, _HEAVIEST_BAR = 2.5, 6.0
_PERIOD_BARS = (3.0, 4.0)  # the lowest and the highest, for the mean of a whole period
_MARGIN = 1.5  # times what is a habit
_RARITY = 110  # how much rarer than the typical period's largest spike an alert must be
# The bar for three values in a row: in their own yardstick, and at least in that of their mean.
_HELD_BARS = (5.0, 3.0)
_CALM = 1.3  # Those yardsticks are at most this many times the lower quartile of the periods.


@dataclasses.dataclass(frozen=True)
class Departure:
    """The slots of one scale's window, where it lies furthest out."""

    slots: range
    sign: int  # 0 if the values swing to both sides
    times: float  # the typical period's largest
    score: float  # -log10 of its probability
    jump: bool = False  # the window's second half against its first


class Departures:
    """The remainders of `grid`, scored against those of the model's own grid."""

    def __init__(self, grid: Grid, expected: Expectation, odd: Sequence[range] = ()) -> None:
        """The `odd` slots are known to be unusual, and do not raise the bar."""
        self.grid, self.expected, model, size = grid, expected, expected.model, grid.size
        self.sizes = [*sorted({1, 3, max(size // 24, 3), max(size // 4, 3)}), size, 2 * JUMP]
        self.left, self._signed = own = self._measured(grid)
        left, signed = own if model.grid is grid else self._measured(model.grid)
        self.usual_left, usual = left.copy(), abs(signed)
        for slots in odd:
            self.usual_left[slots] = np.nan
            for row, reach in zip(usual, self.sizes, strict=True):
                row[slots.start : slots.stop + reach - 1] = np.nan
        counts = (~np.isnan(grid.table(self.usual_left))).sum(1)
        full = np.flatnonzero(counts >= max(np.median(counts[model.grid.filled]) / 2, 1))
        near = robust.nearest(np.arange(len(counts)), full, NEIGHBOURS, model.earlier_only)
        self.near, self.others = near, (near >= 0).sum(1)
        self.judged = (self.others >= FEWEST) & ~np.isnan(grid.table(self.left)).all(1)

        largest = np.fmax.reduce(usual.reshape(len(self.sizes), -1, size), axis=-1)
        theirs = np.moveaxis(robust.padded(largest.T)[near], -1, 0)
        middle, top = robust.quantiles(theirs, 0.5, 0.85)  # [scales, periods]
        # Where most periods have no departure at all, the others show what is no surprise.
        self.typical = np.fmax(np.where(middle > 1e-9 * top, middle, top / 3), self._least())
        # However steady means and steps are, one that is lost in the noise is no news.
        self.typical[-2:] = np.fmax(self.typical[-2:], [self.typical[-3] / 2, self.typical[0]])
        self._times = abs(self._signed) / np.repeat(self.typical, size, axis=1)
        self.scores = _scores(self._times, np.repeat(self._bars(theirs, usual[0], near), size, 1))
        # The least of three is scored with their mean, whose multiple stays the one reported.
        self.scores[1] = np.maximum(self.scores[1], self._held(theirs[1]))
        self.scores[:, np.repeat(~self.judged, size)] = np.nan
        # A level that wanders hides a step from the other scales. Elsewhere, jumps add nothing.
        self.scores[-1, np.repeat(self.typical[-1] >= 0.7 * self.typical[1], size)] = np.nan

    def beyond(self, least: float) -> Iterator[Departure]:
        for n, (size, scores) in enumerate(zip(self.sizes, self.scores, strict=True)):
            for sign in (1, -1):
                for run in robust.runs((scores > least) & (sign * self._signed[n] > 0)):
                    last = run.start + int(scores[run.start : run.stop].argmax())
                    slots, jump = range(max(last + 1 - size, 0), last + 1), n == len(self.sizes) - 1
                    side = sign if jump or not _swings(self.left[slots]) else 0
                    yield Departure(slots, side, self._times[n, last], float(scores[last]), jump)

    def strongest(self, slots: range, sign: int) -> Departure:
        """Of a single value or of three, among the windows that end in these slots."""
        scores = np.nan_to_num(self.scores[:2, slots]) * (sign * self._signed[:2, slots] > 0)
        n, at = divmod(int(scores.argmax()), len(slots))
        window = range(max(slots[at] + 1 - self.sizes[n], 0), slots[at] + 1)
        return Departure(window, sign, self._times[n, slots[at]], float(scores[n, at]))

    def chance(self, slots: range) -> float:
        """The least probability of the windows that lie within these slots."""
        rows = zip(self.scores, self.sizes, strict=True)
        within = np.concatenate([row[slots.start + size - 1 : slots.stop] for row, size in rows])
        return 10 ** -float(np.fmax.reduce(within, initial=0))

    def _held(self, means: np.ndarray) -> np.ndarray:
        """The scores of three values in a row that are all out.

        Everyday spikes seldom come in threes, so their heavy tails need not raise this bar.
        `means` holds the largest mean of three values in each `near` period.
        """
        size, usual = self.grid.size, _least_of_three(self.usual_left, self.expected.model.grid)
        largest, (bar, bar_of_mean) = self.grid.table(usual).max(1), _HELD_BARS
        # The calmer periods show what is usual, even where nearly half are troubled.
        low, middle = robust.quantiles(robust.padded(largest)[self.near], 0.25, 0.5)
        calm = _CALM * robust.quantiles(means, 0.25)[0]
        mean = np.where(calm > 1e-9 * self.typical[1], calm, np.inf).clip(
            self._least(), self.typical[1]
        )
        typical = np.fmax(np.minimum(middle, _CALM * low), mean * bar_of_mean / bar)
        peaks = largest
        if self.grid.within_days:  # Bad hours that come in a row are one bad time, and no habit.
            peaks = largest * (largest >= np.fmax.reduce(robust.windows(largest, 2, 2), axis=1))
        habit = _MARGIN * _nth_largest(robust.padded(peaks)[self.near], HABIT) / typical
        times = _least_of_three(self.left, self.grid) / np.repeat(typical, size)
        return _scores(times, np.repeat(np.fmax(habit, bar), size))

    def _measured(self, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
        """The remainders, and for each scale the signed departure of the window up to each slot."""
        curve, unit, reach = self.expected.curve, self.expected.unit, self.expected.model.reach
        left = (grid.mean - curve) / unit
        nearby = robust.median(robust.windows(left, AROUND, AROUND))
        up = (grid.high - reach[0] - curve) / unit - nearby
        down = (grid.low + reach[1] - curve) / unit - nearby
        spikes = np.where(up > -down, up, down)
        # A spike that is expected, such as a nightly job's, is never quite the same height.
        slack = abs(curve + reach[0] - _middle(curve + reach[0])) / unit / 4
        spikes -= np.nan_to_num(np.clip(spikes, -slack, slack))
        # In a mean, a lone value counts as no more than an everyday spike, however long it stands.
        read, smooth = ~np.isnan(left) & grid.read, np.zeros(len(left))
        smooth[read] = _middle(left[read])
        smooth = smooth[np.maximum.accumulate(np.arange(len(left)) * read)]
        most = np.nan_to_num(robust.median(np.fmax.reduce(abs(grid.table(left - smooth)), axis=1)))
        capped = smooth + np.clip(left - smooth, -most, most)
        # Distances show wider swings too. Over a whole period, the plain mean shows a faint move.
        means = [
            np.copysign(robust.running_mean(abs(capped), n), robust.running_mean(capped, n))
            for n in self.sizes[1:-2]
        ] + [robust.running_mean(capped, grid.size)]
        steady = self.expected.model.scaled(grid.mean) - self.expected.cycle
        halves = robust.windows(_middle(steady), 1, 0)[:, 0]
        jumps = halves - robust.windows(halves, JUMP, 0)[:, 0]
        rows = np.array([spikes, *means, jumps])
        return left, np.where(np.isnan(left)[None], np.nan, rows)

    def _least(self) -> np.ndarray:
        """For metrics that hardly vary, so that not every small change is a surprise."""
        table, readings = self.grid.table, self.grid.readings
        level = robust.mean(table(np.abs(self.expected.curve)))
        level = np.where(level > 0, level, np.ptp(readings.limits))
        still = 1e-3 * level * (robust.median(abs(self.usual_left)) <= 1e-9 * level)
        return np.fmax(still, 0.3 * readings.grain) / table(self.expected.unit)[:, 0] + 1e-100

    def _bars(self, theirs: np.ndarray, spikes: np.ndarray, near: np.ndarray) -> np.ndarray:
        """[scales, periods]. `theirs` holds the largest departure of each `near` period."""
        # The tail from a period's sixth largest spike to its largest is extended as a power law.
        # The median of the n-th largest is exceeded n - 1/3 times a period, of the largest ln 2.
        rank = min(6, self.grid.size // 4 + 2, self.grid.size)
        lesser = robust.median(robust.padded(_nth_largest(self.grid.table(spikes), rank))[near])
        power = math.log(_RARITY, max(rank - 1 / 3, 1) / math.log(2))
        tail = np.fmin(self.typical[0] / (lesser + 1e-100), _HEAVIEST_BAR ** (1 / power)) ** power
        # A mean has lighter tails, as far as everyday spikes are lost in it.
        tails = tail[None] ** np.sqrt(np.minimum(self.typical / self.typical[:1], 1))
        bars = np.fmax(tails, _MARGIN * _nth_largest(theirs, HABIT) / self.typical)
        bars[-2] = np.clip(bars[-2], *_PERIOD_BARS)  # One shift fills periods, and is no habit.
        return np.fmax(bars, LOWEST_BAR)


def _scores(times: np.ndarray, bars: np.ndarray) -> np.ndarray:
    """-log10 of a probability that falls as a power, from a half at 1 to `ALERT` at the bar."""
    own, bars = np.log(times + 1e-300), np.log(bars)
    # Beyond their bars, all scales rise alike.
    share = np.maximum(own / bars, 1 + (own - bars) / math.log(LOWEST_BAR))
    return np.clip(math.log10(2) + share * math.log10(0.5 / ALERT), 0, 300)


def _least_of_three(left: np.ndarray, grid: Grid) -> np.ndarray:
    """How far out the three values up to each slot all lie, on one side."""
    three = robust.windows(np.where(grid.read, left, np.nan), 2, 0)
    return np.nan_to_num(np.maximum(three.min(1), -three.max(1)).clip(0))


def _nth_largest(values: np.ndarray, rank: int) -> np.ndarray:
    return -np.sort(-values)[..., rank - 1]


def _middle(values: np.ndarray) -> np.ndarray:
    """The median of each value and its two neighbours."""
    padded = np.pad(values, 1, "reflect" if len(values) else "constant")
    before, after = padded[:-2], padded[2:]
    return np.clip(values, np.minimum(before, after), np.maximum(before, after))


def _swings(left: np.ndarray) -> bool:
    """Whether values lie on both sides in turn, and not high at first and low later."""
    left = left[~np.isnan(left)]
    turns = np.count_nonzero(np.diff(left > 0))
    return bool(turns >= max(3, len(left) / 5) and abs(left.sum()) < abs(left).sum() / 2)
