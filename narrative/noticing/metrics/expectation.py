"""What was expected of each slot: a level with its trend, and the cycles around it.

A period's cycle is the median of the nearest like periods, and its level comes from the periods
just before it.
"""

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.analysis import robust, seasons
from narrative.data.times import DAY, weekday_of
from narrative.noticing.metrics.grid import Grid

FEWEST = 3  # With fewer other periods, a period is not judged.
PEERS = 16
# How many periods the level may be taken from, and whether it has a slope. The simplest come first.
_WAYS = list(itertools.product((15, 7, 3, 1), (False, True)))
_SLOPE_MEMORY = 14
_PAIRS = np.array(np.triu_indices(_SLOPE_MEMORY, 1))
_PARTS = 24  # of a cycle, when it is looked for
_BETTER = 0.93  # A richer model must leave at most this share of the held-out error.
_YEAR = 365.2425 * DAY

Groups = tuple[tuple[int, ...], ...]
_ALIKE: Groups = (tuple(range(7)),)
_WEEKS: tuple[Groups, ...] = (((0, 1, 2, 3, 4), (5, 6)), tuple((day,) for day in range(7)))


@dataclasses.dataclass(frozen=True, eq=False)
class Expectation:
    """The arrays have a value for each slot, and are logarithms where the model is `relative`."""

    model: "Model"
    cycle: np.ndarray
    level: np.ndarray

    @functools.cached_property
    def curve(self) -> np.ndarray:
        return self.model.restored(self.cycle + self.level)

    @functools.cached_property
    def unit(self) -> np.ndarray:
        """What a remainder is divided by, so that it compares with those of other times."""
        return np.exp(self.level) if self.model.relative else np.ones(len(self.level))


@dataclasses.dataclass(frozen=True, eq=False)
class Model:
    """Which parts the expectation has. `grid` holds the values that show what is usual."""

    grid: Grid
    earlier_only: bool = False
    groups: Groups | None = None  # the weekdays that share a cycle; None if there is no cycle
    relative: bool = False  # whether the cycles and the noise grow with the level
    memory: int = 7
    sloped: bool = False
    yearly: int | None = None  # how many days each side of a date show its yearly cycle
    breaks: tuple[int, ...] = ()  # the slots at which a new normal starts

    @classmethod
    def of(cls, grid: Grid, earlier_only: bool) -> "Model":
        """It has the cycles that the values repeat, in the simplest form that predicts them."""
        best = cls(grid)
        for groups in (_ALIKE, *_WEEKS) if grid.calendar.period == "day" else (_ALIKE,):
            enough = FEWEST if len(groups) == 2 else FEWEST + 1  # Under two weekends will do.
            scarce = any(0 < _within(grid, one)[grid.filled].sum() < enough for one in groups)
            if not scarce and _repeats(best._left, grid.size * (1 if groups == _ALIKE else 7)):
                richer = dataclasses.replace(best, groups=groups)
                # A few weeks can repeat by chance, and so can values that mostly stand still.
                plain = groups == _ALIKE and robust.mean(np.sign(abs(np.diff(grid.mean)))) > 0.5
                if plain or richer._error(0.5) < _BETTER * best._error(0.5):
                    best = richer
        levels = robust.median(robust.windows(robust.mean(grid.table(grid.mean)), 2, 2))
        if grid.readings.limits[0] > 0 and np.nanmax(levels) > 1.5 * np.nanmin(levels):
            best = min(best, dataclasses.replace(best, relative=True), key=cls._error)
        return dataclasses.replace(best, yearly=best._yearly(), earlier_only=earlier_only)

    def fit(self, odd: Sequence[range]) -> Expectation:
        """Learns nothing from the `odd` slots, and takes the level in the way that errs least."""
        values = self.scaled(self.grid.mean).copy()
        for slots in odd:
            values[slots.start : slots.stop] = np.nan
        cycle = self._cycles(values)
        levels = self._levels(values - cycle)
        misses = (self.grid.table(abs(values - cycle - one)) for one in levels)
        errors, best = [robust.median(robust.mean(one)) for one in misses], 0
        for way, error in enumerate(errors):
            best = way if error < _BETTER * errors[best] else best
        model = dataclasses.replace(self, memory=_WAYS[best][0], sloped=_WAYS[best][1])
        return Expectation(model, cycle, levels[best])

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(values, 1e-300)) if self.relative else values

    def restored(self, values: np.ndarray) -> np.ndarray:
        return np.exp(values) if self.relative else values

    @functools.cached_property
    def _alike(self) -> np.ndarray:
        every = np.arange(len(self.grid.periods))
        peers = np.empty((len(every), PEERS), int)
        for group in self.groups or _ALIKE:
            within, filled = _within(self.grid, group), self.grid.filled
            peers[within] = robust.nearest(
                every[within], filled[within[filled]], PEERS, self.earlier_only
            )
        return peers

    @functools.cached_property
    def peers(self) -> np.ndarray:
        """[periods, PEERS]: the nearest like periods, or -1. A break parts them, if enough stay."""
        every, peers = np.arange(len(self.grid.periods)), self._alike
        side = np.searchsorted(np.array(self.breaks) / self.grid.size, every + 0.5)
        same = (peers >= 0) & (side[peers] == side[:, None])
        return np.where(same | (same.sum(1, keepdims=True) < FEWEST), peers, -1)

    def weekdays(self, period: int) -> tuple[int, ...]:
        """The weekdays that a period is judged against; none if all are alike."""
        groups = self.groups if self.groups in _WEEKS else ()
        weekday = weekday_of(self.grid.periods.start + period)
        return next((group for group in groups if weekday in group), ())

    @functools.cached_property
    def reach(self) -> np.ndarray:
        """[2, slots]: how far above and below its mean a slot's values usually go, in a cycle."""
        grid = self.grid
        if self.groups is None or not (grid.high > grid.low).any():
            return np.zeros((2, len(grid.mean)))
        return np.nan_to_num([self._typical(abs(one - grid.mean)) for one in (grid.high, grid.low)])

    def _typical(self, slots: np.ndarray) -> np.ndarray:
        """For each slot, the median of the same slot in like periods."""
        across = robust.padded(self.grid.table(slots)).T.take(self.peers, axis=1)
        return robust.median(across).T.ravel()

    def _cycles(self, values: np.ndarray) -> np.ndarray:
        cycle = np.zeros(len(values)) if self.groups is None else self._shapes(values)
        return cycle if self.yearly is None else cycle + self._years(values - cycle, self.yearly)[0]

    def _shapes(self, values: np.ndarray) -> np.ndarray:
        """How far each slot lies, in like periods, from a line through the periods' means."""
        table, size = self.grid.table(values), self.grid.size
        counts = (~np.isnan(table)).sum(1)
        tamed = np.clip(table.T, *robust.quantiles(table, 0.05, 0.95)).T
        means = robust.mean(tamed, least=0.8 * np.median(counts[self.grid.filled]))
        if self.groups != _ALIKE:  # A weekday's own level is a part of the week's cycle.
            around = (6, 0) if self.earlier_only else (3, 3)
            rough = means - robust.median(robust.windows(means, *around))
            means -= np.nan_to_num(robust.median(robust.padded(rough)[self._alike]))
            means = robust.median(robust.windows(means, *around))
        if not len(known := np.flatnonzero(~np.isnan(means))):
            return np.zeros(len(values))
        if self.earlier_only:  # A line would draw on the next period.
            return self._typical(values - np.repeat(means, size))
        line = np.interp(np.arange(len(values)), (known + 0.5) * size - 0.5, means[known])
        return self._typical(values - line)

    def _years(self, values: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
        """What the same time of other years leads one to expect, and what it has to explain."""
        grid, length = self.grid, self.grid.calendar.slot_length
        day = max(DAY // length, 1)
        year = 52.0 if grid.size == 13 else _YEAR / (length * day)
        days = robust.mean(values.reshape(-1, day))
        every, half = np.arange(len(days)), round(year / 2)
        trend = robust.mean(robust.windows(days, half, half - 1), least=half)[half:-half]
        ends = [trend[0] - (trend[half] - trend[0]), trend[-1] + (trend[-1] - trend[-half - 1])]
        left = days - np.interp(
            every, [0, *every[half:-half], every[-1]], [ends[0], *trend, ends[1]]
        )
        years = np.array([[n for n in range(-5, 0 if self.earlier_only else 6) if n]])
        others = every[:, None] + 52 * years
        if grid.size != 13:
            dates = (grid.edges[:-1:day] // DAY).astype("datetime64[D]")[:, None]
            months = dates.astype("datetime64[M]")
            others = (months + 12 * years + (dates - months) - dates[0, 0]).astype(int)
        others = np.add.outer(others, np.arange(-reach, reach + 1)).reshape(len(days), -1)
        known = (others >= 0) & (others < len(days))
        expected = robust.median(robust.padded(left)[np.where(known, others, -1)])
        return np.repeat(np.nan_to_num(expected), day), np.repeat(left, day)

    @functools.cached_property
    def _left(self) -> np.ndarray:
        """What is left of each slot by the cycle that other periods show."""
        values = self.scaled(self.grid.mean)
        return values - self._cycles(values)

    def _error(self, between: float = 0) -> float:
        """Within a period and, with this weight, `between` its level and the one before."""
        grid = self.grid
        values, left = (grid.table(one)[grid.filled] for one in (grid.mean, self._left))
        levels = robust.median(left)[:, None]
        unit = np.exp(levels) if self.relative else np.ones_like(levels)
        within = abs(values - self.restored(self.scaled(values) - left + levels)) / unit
        errors = robust.mean(within + between * abs(np.diff(levels, axis=0, prepend=levels[:1])))
        # No odd period has the last word. Shares of the level are given back their size.
        typical, high = robust.quantiles(errors, 0.5, 0.9)
        tamed = np.minimum(errors, max(3 * typical, high))
        return float(robust.mean(tamed) * np.exp(robust.mean(np.log(unit[:, 0]))))

    def _yearly(self) -> int | None:
        """A holiday shows on its date alone, and a season best with the days around it."""
        grid = self.grid
        span = len(grid.filled) * grid.size * grid.calendar.slot_length
        if grid.calendar.period not in ("day", "week", "quarter") or span < 1.95 * _YEAR:
            return None
        shares = {}
        for reach in (0, 1 if grid.size == 13 else 3):
            expected, own = self._years(self._left, reach)
            shares[reach] = robust.mean((own - expected) ** 2) / (robust.mean(own**2) + 1e-300)
        best = min(shares, key=shares.__getitem__)
        return best if shares[best] < 0.6 else None

    def _levels(self, values: np.ndarray) -> np.ndarray:
        """[ways, slots]. After a break, the level starts afresh."""
        size, levels = self.grid.size, np.empty((len(_WAYS), len(values)))
        for first, stop in itertools.pairwise(sorted({0, *self.breaks, len(values)})):
            lead = first % size
            own = np.pad(values[first:stop], (lead, -stop % size), constant_values=np.nan)
            lines = _forecasts(self.grid.table(own), self.earlier_only and not first)
            for level, line in zip(levels, lines, strict=True):
                level[first:stop] = line.ravel()[lead:][: stop - first]
        return levels


def _forecasts(table: np.ndarray, earlier_only: bool) -> Iterator[np.ndarray]:
    """In each way, a period's level from those before it. The first few periods share one."""
    counts, size = (~np.isnan(table)).sum(1), table.shape[1]
    known = np.flatnonzero(counts >= max(counts.max() / 4, 1))
    levels, every = robust.padded(robust.median(table)), np.arange(len(table))

    def latest(count: int) -> np.ndarray:
        first = known[: 0 if earlier_only else min(count, FEWEST)]
        return robust.nearest(np.maximum(every, first.max(initial=-1) + 1), known, count, True)

    # The median of all pairs' slopes (Theil and Sen).
    old, new = latest(_SLOPE_MEMORY)[:, _PAIRS].swapaxes(0, 1)
    pace = np.nan_to_num(robust.median((levels[new] - levels[old]) / np.maximum(new - old, 1)))
    for memory, sloped in _WAYS:
        near, slope = latest(memory), sloped * pace[:, None]
        ahead = np.clip(every[:, None] - near, -FEWEST, memory + _SLOPE_MEMORY // 2)
        middle = robust.median(levels[near] + slope * ahead)
        yield middle[:, None] + slope * ((np.arange(size) + 0.5) / size - 0.5)[None]


def _within(grid: Grid, group: tuple[int, ...]) -> np.ndarray:
    """For each period, whether it falls on one of these weekdays."""
    return np.isin(weekday_of(np.arange(grid.periods.start, grid.periods.stop)), group)


def _repeats(values: np.ndarray, length: int) -> bool:
    """Whether they have a cycle of so many slots. In coarser parts, a faint one shows too."""
    part = max(length // _PARTS, 1)
    means = robust.mean(robust.windows(values, 0, part - 1)[::part])
    means = np.clip(means, *robust.quantiles(means, 0.03, 0.97))
    known = np.flatnonzero(~np.isnan(means))
    if len(known) < 2:
        return False
    span = known[-1] - known[0]
    return seasons.repeats((known - known[0]) / span, means[known], length / part / span)
