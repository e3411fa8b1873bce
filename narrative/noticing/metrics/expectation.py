"""What was expected of each slot: a level with its trend, and the cycles around it.

A period's cycle is the median of the nearest like periods, and its level comes from the periods
just before it.
"""

import dataclasses
import functools
import itertools
from collections.abc import Sequence

import numpy as np

from narrative.analysis import robust
from narrative.data.times import DAY, weekday_of
from narrative.noticing.metrics.grid import Grid

FEWEST = 3  # With fewer other periods, a period is not judged.
PEERS = 16
_MEMORIES = (15, 7, 3, 1)  # periods that the level may be taken from
_SLOPE_MEMORY = 14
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
    recent: bool = False  # whether only the latest few periods are peers
    breaks: tuple[int, ...] = ()  # the slots at which a new normal starts

    @classmethod
    def of(cls, grid: Grid, earlier_only: bool) -> "Model":
        """The simplest model that predicts held-out periods about as well as any."""
        best = cls(grid)
        least = best._cycle_error
        for groups in (_ALIKE, *_WEEKS) if grid.calendar.period == "day" else (_ALIKE,):
            richer = dataclasses.replace(best, groups=groups)
            enough = min(map(len, richer.members)) > (FEWEST if len(groups) != 2 else 2)
            error = richer._cycle_error if enough else np.inf
            if groups == _ALIKE and error >= _BETTER * least:  # It may hold for a part of the time.
                error = min(error, dataclasses.replace(richer, recent=True)._cycle_error)
            if enough and error < _BETTER * least:
                best, least = richer, error
        if grid.readings.limits[0] > 0:
            levels = robust.median(robust.windows(robust.mean(grid.table(grid.mean)), 2, 2))
            relative = dataclasses.replace(best, relative=True)
            if np.nanmax(levels) > 1.5 * np.nanmin(levels):
                (error, uneven), (other, less) = best._fit_of_scale(), relative._fit_of_scale()
                if other < _BETTER * error or (_BETTER * other < error and less < uneven):
                    best = relative
        return dataclasses.replace(best, yearly=best._yearly, earlier_only=earlier_only)

    def glance(self) -> Expectation:
        """From the last few periods alone, so that a lasting change bends few others."""
        hasty = dataclasses.replace(self, memory=FEWEST, recent=True)
        values = self.scaled(self.grid.mean)
        cycle = hasty._cycles(values)
        return Expectation(hasty, cycle, hasty._level(values - cycle))

    def fit(self, odd: Sequence[range]) -> Expectation:
        """Learns nothing from the `odd` slots, and takes the level in the way that errs least."""
        values = self.scaled(self.grid.mean).copy()
        for slots in odd:
            values[slots.start : slots.stop] = np.nan
        cycle, best, least = self._cycles(values), self, np.inf
        for memory, sloped in itertools.product(_MEMORIES, (False, True)):
            other = dataclasses.replace(self, memory=memory, sloped=sloped)
            error = robust.median(self._errors(values - cycle - other._level(values - cycle)))
            if error < _BETTER * least:
                best, least = other, float(error)
        return Expectation(best, cycle, best._level(values - cycle))

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(values, 1e-300)) if self.relative else values

    def restored(self, values: np.ndarray) -> np.ndarray:
        return np.exp(values) if self.relative else values

    @functools.cached_property
    def recorded(self) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self.grid.table(self.grid.mean)).all(1))

    @functools.cached_property
    def members(self) -> list[np.ndarray]:
        """The recorded periods of each group that has any."""
        found = (self.recorded[self._within(self.recorded, g)] for g in self.groups or _ALIKE)
        return [periods for periods in found if len(periods)]

    @functools.cached_property
    def _alike(self) -> np.ndarray:
        every, count = np.arange(len(self.grid.periods)), FEWEST if self.recent else PEERS
        peers = np.empty((len(every), count), int)
        for group in self.groups or _ALIKE:
            own, alike = (some[self._within(some, group)] for some in (every, self.recorded))
            peers[own] = robust.nearest(own, alike, count, self.earlier_only)
            if self.recent:
                late = own[np.searchsorted(alike, own) >= count]
                peers[late] = robust.nearest(late, alike, count, earlier_only=True)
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
        return next((group for group in groups if self._within(period, group)), ())

    @functools.cached_property
    def reach(self) -> np.ndarray:
        """[2, slots]: how far above and below its mean a slot's values usually go, in a cycle."""
        grid = self.grid
        if self.groups is None or not (grid.high > grid.low).any():
            return np.zeros((2, len(grid.mean)))
        return np.nan_to_num([self._typical(abs(one - grid.mean)) for one in (grid.high, grid.low)])

    def _typical(self, slots: np.ndarray) -> np.ndarray:
        """For each slot, the median of the same slot in like periods."""
        across = robust.padded(self.grid.table(slots))[self.peers].transpose(0, 2, 1)
        return robust.median(np.ascontiguousarray(across)).ravel()

    def _within(self, periods: np.ndarray | int, group: tuple[int, ...]) -> np.ndarray:
        members = np.array([day in group for day in range(7)])
        return members[weekday_of(periods + self.grid.periods.start)]

    def _cycles(self, values: np.ndarray) -> np.ndarray:
        cycle = np.zeros(len(values))
        if self.groups is not None:
            table = self.grid.table(values)
            counts = (~np.isnan(table)).sum(1)
            low, high = robust.quantiles(table, 0.05, 0.95)
            table = np.clip(table, low[:, None], high[:, None])
            means = robust.mean(table, least=0.8 * np.median(counts[self.recorded]))
            if self.groups != _ALIKE:  # A weekday's own level is a part of the week's cycle.
                around = (6, 0) if self.earlier_only else (3, 3)
                rough = means - robust.median(robust.windows(means, *around))
                means -= np.nan_to_num(robust.median(robust.padded(rough)[self._alike]))
                means = robust.median(robust.windows(means, *around))
            if not np.isnan(means).all():
                shapes = values - _joined(means, self.grid.size, self.earlier_only or self.recent)
                cycle = self._typical(shapes)
        return (
            cycle + self._years(values - cycle, self.yearly)[0]
            if self.yearly is not None
            else cycle
        )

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

    @property
    def _yearly(self) -> int | None:
        """A holiday shows on its date alone, and a season best with the days around it."""
        grid = self.grid
        span = len(self.recorded) * grid.size * grid.calendar.slot_length
        if grid.calendar.period not in ("day", "week", "quarter") or span < 1.95 * _YEAR:
            return None
        values, shares = self.scaled(grid.mean), {}
        values = values - self._cycles(values)
        for reach in (0, 1 if grid.size == 13 else 3):
            expected, left = self._years(values, reach)
            shares[reach] = robust.mean((left - expected) ** 2) / (robust.mean(left**2) + 1e-300)
        best = min(shares, key=shares.__getitem__)
        return best if shares[best] < 0.6 else None

    def _level(self, values: np.ndarray) -> np.ndarray:
        size, level = self.grid.size, np.full(len(values), np.nan)
        edges = sorted({0, *self.breaks, len(values)})
        for first, stop in itertools.pairwise(edges):
            lead = first % size
            own = np.pad(values[first:stop], (lead, -stop % size), constant_values=np.nan)
            line = self._forecast(self.grid.table(own), opening=not first)
            level[first:stop] = line.ravel()[lead:][: stop - first]
        return level

    def _forecast(self, table: np.ndarray, opening: bool) -> np.ndarray:
        """The first few periods have too few before them, and share one level."""
        counts, size = (~np.isnan(table)).sum(1), self.grid.size
        known = np.flatnonzero(counts >= max(counts.max() / 4, 1))
        if not len(known):
            return np.full(table.shape, np.nan)
        levels, every = robust.padded(robust.median(table)), np.arange(len(table))
        place = np.searchsorted(known, every)

        def latest(count: int) -> np.ndarray:
            near = robust.nearest(every, known, count, earlier_only=True)
            if not (opening and self.earlier_only):
                first = known[: min(count, FEWEST)]
                near[place < len(first)] = np.pad(
                    first, (count - len(first), 0), constant_values=-1
                )
            return near

        slope = np.zeros((len(table), 1))
        if self.sloped:
            # The median of all pairs' slopes (Theil and Sen).
            old, new = (latest(_SLOPE_MEMORY)[:, n] for n in np.triu_indices(_SLOPE_MEMORY, 1))
            slopes = (levels[new] - levels[old]) / np.maximum(new - old, 1)
            slope = np.nan_to_num(robust.median(slopes))[:, None]
        near = latest(self.memory)
        ahead = np.clip(every[:, None] - near, -FEWEST, self.memory + _SLOPE_MEMORY // 2)
        middle = robust.median(levels[near] + slope * ahead)
        return middle[:, None] + slope * ((np.arange(size) + 0.5) / size - 0.5)[None]

    @property
    def _cycle_error(self) -> float:
        """Within a period, and from one to the next: a level that wanders must not hide a cycle."""
        values = self.grid.table(self.grid.mean - self._cycles(self.grid.mean))
        levels = robust.median(values)
        within = (values - levels[:, None]).ravel()
        between = np.repeat(np.diff(levels, prepend=np.nan), self.grid.size)
        errors = self._errors(within) + np.nan_to_num(self._errors(between)) / 2
        # In a geometric mean, every period has a say and no odd one has the last word.
        return float(np.exp(robust.mean(np.log(errors + robust.median(errors) / 10 + 1e-300))))

    def _fit_of_scale(self) -> tuple[float, float]:
        """The mean error within a period, and how unlike it is at high levels and at low ones."""
        values = self.scaled(self.grid.mean)
        left = self.grid.table(values - self._cycles(values))[self.recorded]
        errors = robust.mean(np.abs(left - robust.median(left)[:, None]))
        levels = robust.mean(self.grid.table(self.grid.mean))[self.recorded]
        ordered, third = errors[np.argsort(levels)], max(len(errors) // 3, 1)
        low, high = (float(robust.median(part)) for part in (ordered[:third], ordered[-third:]))
        table = self.grid.table(self.grid.mean)[self.recorded]
        fitted = self.restored(self.scaled(table) - left + robust.median(left)[:, None])
        error = float(robust.mean(np.abs(table - fitted).ravel()))
        return error, abs(low - high) / (low + high) if low + high else 0.0

    def _errors(self, left: np.ndarray) -> np.ndarray:
        return robust.mean(np.abs(self.grid.table(left)))


def _joined(means: np.ndarray, size: int, stepwise: bool) -> np.ndarray:
    """A line through the periods' means, with a value for each slot."""
    known, slots = np.flatnonzero(~np.isnan(means)), np.arange(len(means) * size)
    if stepwise:  # A line would draw on the periods beside it.
        return np.repeat(means, size)
    return np.interp(slots, (known + 0.5) * size - 0.5, means[known])
