"""Which segments of a table account for the change between two windows of time.

A figure is a volume of rows times their rate. For every segment of up to three columns, each of
the two gets a chi-squared for its `own` move, and one for its `contrast` with all other rows:

    evidence = volume / noise of volumes + rate / noise of rates

The noise is measured between earlier windows. A segment stands out if its contrast passes
-2 log(its share of the false alarms), so a segment of more columns needs more evidence.
"""

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from narrative.data.sums import Sums, numbered

MOST_COLUMNS, _MOST_FOUND = 3, 3
NOW, BEFORE = 0, 1
Pair = tuple[int, int]  # of windows
# These were chosen on seeded tables: docs/reports.md says how.
_FALSE_ALARMS = 0.02
_USUAL_BEST = 0.6  # of the bar: how far the best segment gets by chance, where tails are light
# These are judgements.
_LEAST_SHARE = 0.1  # of the change, for an excess to count
_LEAST_OF_WHOLE = 0.001  # of the figure, likewise
_STARK = 0.25  # An excess of this share of the figure counts even in a restless table.
_BLIND = 0.8  # of the figure, over the number of cells
_SURE = 6.6  # the chi-squared of one chance in 100
_QUIETEST, _ROUNDS = 1e-9, 8
_MEDIAN = 0.455  # of a chi-squared


class Found(NamedTuple):
    segment: dict[str, int]  # the code of its value in each column
    blamed: bool  # False for an exception to a move of the other rows


class Search(NamedTuple):
    found: list[Found]  # the best first; no two share a row
    rest_moved: bool  # whether the other rows moved by more than their noise


class Parts(NamedTuple):
    """Each segment's part of a change: that of its volume, which is the mix, and of its rate."""

    volume: np.ndarray
    rate: np.ndarray

    @property
    def change(self) -> np.ndarray:
        return self.volume + self.rate


def parts(own: np.ndarray, whole: np.ndarray, adds_up: bool) -> Parts:
    """Both are [value and weight, now and before, segments]. Parts add up over any partition.

    Each factor's move is weighed by the other's midpoint. In a ratio, a segment whose share grows
    counts only for how far its rate lies from the whole's.
    """
    values, weights = own[0, :2], own[1, :2]
    with np.errstate(all="ignore"):
        if not adds_up:
            values, weights = values / whole[1, :2], weights / whole[1, :2]
        rates = values / weights
        middle = np.where((weights != 0).all(0), rates.mean(0), values.sum(0) / weights.sum(0))
    grown = weights[NOW] - weights[BEFORE]
    volume = np.nan_to_num(middle, posinf=0, neginf=0) * grown
    centre = 0 if adds_up else (whole[0, :2] / whole[1, :2]).mean(0)
    return Parts(volume - centre * grown, values[NOW] - values[BEFORE] - volume)


def search(cells: Sums, quiet: Sequence[Pair], adds_up: bool) -> Search:
    """`cells` has a `window` and the fields of `Measure.fields`. `quiet` pairs show the noise."""
    with np.errstate(all="ignore"):
        return _Scan(cells, quiet, adds_up).run()


@dataclasses.dataclass(frozen=True, eq=False)
class _Split:
    """The segments of one combination of columns."""

    columns: tuple[str, ...]
    sums: np.ndarray  # [value, weight, level and scale; windows; segments]
    of_cells: np.ndarray  # the segment of each cell of the two compared windows
    bar: float


class _Scan:
    def __init__(self, cells: Sums, quiet: Sequence[Pair], adds_up: bool) -> None:
        self._adds_up, windows = adds_up, cells["window"].astype(np.intp)
        count = max(int(windows.max()), BEFORE, *itertools.chain(*quiet)) + 1
        fields = [cells[name] for name in ("value", "weight", "level", "scale")]

        def summed(segments: np.ndarray, size: int) -> np.ndarray:
            keys = windows * size + segments
            return np.reshape([np.bincount(keys, f, count * size) for f in fields], (4, count, -1))

        compared = windows <= BEFORE
        self._cells, self._whole = cells.take(compared), summed(np.zeros_like(windows), 1)
        self._splits = []
        depths = range(1, min(MOST_COLUMNS, len(cells.columns)) + 1)
        for depth in depths:
            peers = len(depths) * math.comb(len(cells.columns), depth)
            for columns in itertools.combinations(cells.columns, depth):
                segments, size = numbered(cells.columns[one].codes + 1 for one in columns)
                own = segments[compared].astype(np.int32)
                bar = 2 * math.log(peers * size / _FALSE_ALARMS)
                self._splits.append(_Split(columns, summed(segments, size), own, bar))
        self._quiet = [pair for pair in quiet if (self._whole[1, list(pair)] > 0).all()]

    def run(self) -> Search:
        found: list[tuple[dict[str, int], np.ndarray]] = []
        rest, taken = self._whole, np.zeros(len(self._cells), bool)
        while self._splits and len(found) < _MOST_FOUND:
            scores = list(self._scores(rest, taken))
            best = int(np.argmax([one.max() for one in scores]))
            if scores[best].max() == -np.inf:
                break
            split, segment = self._splits[best], int(scores[best].argmax())
            own, cells = split.sums[..., [segment]], split.of_cells == segment
            rest, taken = rest - own, taken | cells
            codes = {c: int(self._cells.columns[c].codes[cells.argmax()]) for c in split.columns}
            found.append((codes, own))
        told, whole_change = [], self._change(self._whole).item()
        for codes, own in found:
            change = self._change(own).item()
            counts = change * whole_change > 0 or abs(change) > _STARK * abs(whole_change)
            excess = self._beyond_the_rest(own, self._whole).sum(0).item()
            leads = self._moved(own) and change * excess > 0
            told.append(Found(codes, leads and counts))
        return Search(told, self._moved(rest))

    def _scores(self, whole: np.ndarray, taken: np.ndarray) -> Iterator[np.ndarray]:
        """For each split, those of its segments that stand out from the rest of `whole`."""
        figure = self._whole[0, :2] / (1 if self._adds_up else self._whole[1, :2])
        # Without a history, a few segments show little of the noise, so more is asked of them.
        of_whole = max(_LEAST_OF_WHOLE, _BLIND * (not self._quiet) / len(self._cells))
        least = max(_LEAST_SHARE * np.ptp(figure), of_whole * abs(figure).max())
        for split, noise in zip(self._splits, self._noises, strict=True):
            own, contrast = _tests(split.sums, whole, (NOW, BEFORE))
            beyond = self._beyond_the_rest(split.sums, whole)
            change, excess, bearing = self._change(split.sums), beyond.sum(0), _halves(beyond)
            stark = abs(excess) > _STARK * abs(figure[BEFORE])
            noise = np.where(stark, self._noise, noise * self._tail)
            stands_out = (bearing * contrast / noise).sum(0) > split.bar
            stands_out &= abs(excess) > least
            stands_out[split.of_cells[taken]] = False
            # Of two that contrast alike, the one that moved explains the change.
            own = np.where(change * excess > 0, own, 0)
            fit = (bearing * (contrast + np.minimum(own, 2 * contrast)) / self._noise).sum(0) / 2
            yield np.where(stands_out, fit - split.bar, -np.inf)

    def _change(self, own: np.ndarray) -> np.ndarray:
        return parts(own, self._whole, self._adds_up).change

    def _beyond_the_rest(self, own: np.ndarray, whole: np.ndarray) -> np.ndarray:
        """[volume and rate, segments]: each part, less what a move like the rest's would give."""
        mine, theirs = (np.array(parts(x, self._whole, self._adds_up)) for x in (own, whole - own))
        sizes = [abs(x[0, :2]).sum(0) for x in (own, whole - own)]
        shared = np.nan_to_num(theirs * sizes[0] / sizes[1], posinf=0, neginf=0)
        shared[0] *= self._adds_up  # A shift in the mix has no part that all segments share.
        return np.where(
            abs(whole - own)[1, :2].sum(0) > 1e-9 * whole[1, :2].sum(), mine - shared, 0
        )

    def _moved(self, own: np.ndarray) -> bool:
        moves = _moves(own, (NOW, BEFORE))[0] / self._noise
        own_parts = np.array(parts(own, self._whole, self._adds_up))
        return bool((moves * _halves(own_parts)).sum() > _SURE)

    @functools.cached_property
    def _contrasts(self) -> list[np.ndarray]:
        """For each split, [pairs, volume and rate, segments]. NaN where nothing is tested."""

        def of(sums: np.ndarray) -> np.ndarray:
            if self._quiet:
                return np.array(
                    [_tests(sums, self._whole, pair, np.nan)[1] for pair in self._quiet]
                )
            # The change itself must serve. A segment that stood still shows the noise too.
            return np.minimum(*_tests(sums, self._whole, (NOW, BEFORE), np.nan))[None]

        return [of(split.sums) for split in self._splits]

    @functools.cached_property
    def _noise(self) -> np.ndarray:
        if not self._splits:
            return np.ones((2, 1))
        return np.fmax(self._usual(np.concatenate(self._contrasts, -1)), _QUIETEST)

    @functools.cached_property
    def _noises(self) -> list[np.ndarray]:
        """Large segments often swing more than their rows explain, so each split has its own."""
        return [np.fmax(self._usual(one), self._noise) for one in self._contrasts]

    def _usual(self, contrasts: np.ndarray) -> np.ndarray:
        known = np.ma.masked_invalid(contrasts)
        if not self._quiet:
            ordered, middle = np.sort(contrasts[0]), (known[0].count(-1)[:, None] - 1) // 2
            return np.take_along_axis(ordered, middle, -1) / _MEDIAN
        usual = known.mean(-1, keepdims=True)
        for _ in range(_ROUNDS):  # What stood out then was no noise.
            usual = np.ma.minimum(known, _SURE * usual).mean(-1, keepdims=True)
        return np.ma.median(usual, 0).filled(np.nan)

    @functools.cached_property
    def _tail(self) -> float:
        """The bar rises where some segment usually gets near it."""
        if not self._quiet:
            return 1.0
        each = zip(self._splits, self._contrasts, self._noises, strict=True)
        best = [np.nansum(own / noise, 1).max(-1) / split.bar for split, own, noise in each]
        return max(float(np.median(np.max(best, 0))) / _USUAL_BEST, 1.0)


def _halves(own: np.ndarray) -> np.ndarray:
    """Volume or rate counts in full if it makes half of their sum, and less if less."""
    return np.nan_to_num(2 * own / own.sum(0)).clip(0, 1)


def _moves(sums: np.ndarray, pair: Pair) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The chi-squareds of volume and of rate; then the rate's relative move, and its variance."""
    _, weights, levels, scales = sums[:, list(pair)]
    total = weights.sum(0)
    volume = 2 * np.where(weights > 0, weights * np.log(2 * weights / total), 0).sum(0)
    size = np.maximum(abs(levels.sum(0)) / total, 1e-150)
    move = np.subtract(*(levels / weights)) / size
    variance = scales.sum(0) / total * (1 / weights).sum(0) / size**2
    rate = np.nan_to_num(move**2 / variance, posinf=0)
    return np.array([volume, np.where((weights > 0).all(0), rate, 0)]), move, variance


def _tests(
    own: np.ndarray, whole: np.ndarray, pair: Pair, untested: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """[volume and rate, segments]: their own moves, and their contrasts with the rest."""
    rest = np.where(abs(whole - own) > 1e-12 * abs(whole), whole - own, 0)
    (mine, move, variance), (theirs, other, spread) = _moves(own, pair), _moves(rest, pair)
    volume = np.maximum(mine[0] + theirs[0] - _moves(whole, pair)[0][0], 0)
    # Where the rest has no rate to move, as when it stays at zero, the segment's own move counts.
    rate = np.where(spread > 0, (move - other) ** 2 / (variance + spread), mine[1])
    present = np.array([one[1, list(pair)] > 0 for one in (own, rest)])
    tested = np.array([present.any(1).all(0), present.all((0, 1)) & (variance > 0)])
    return mine, np.where(tested, [volume, rate], untested)
