"""Claims about a table of series. Their times are its columns, and their spans include both ends.

What a sentence says of a single series is a claim of `narrative.claims.series`.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from narrative.claims.claim import Claim, unstated
from narrative.claims.series import SeriesClaim, Stretch
from narrative.claims.years import Growth
from narrative.data.alignment import Table, clock_of
from narrative.data.series import Point, Series
from narrative.data.units import is_definite

LEAST_RETURN = 0.75  # of its range: how far a series that "rose and then fell" went each way
_SAME_SHAPE = 0.98  # a correlation, a little above the one at which no series is called odd
# A total may be off by the rounding of its parts, which is at least that to three significant
# digits. Where the values are so coarse that it is off by more on average, a match means little.
_ROUNDING, _MOST_OFF = 0.005, 0.05
_FEWEST_MATCHES = 3


class Cited(NamedTuple):
    """A point of the series with this name."""

    name: str
    point: Point

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, **self.point.to_json()}


class Period(NamedTuple):
    start: int
    end: int


class Unchanged(Stretch):
    kind = "unchanged"
    value: float

    def holds(self) -> bool:
        return self.value == self.at(self.start) == self.at(self.end)


class NoTrend(Stretch):
    """A straight line explains less than half of its variance."""

    kind = "no_trend"

    def holds(self) -> bool:
        return bool(_is_trendless(self.values))


class TableClaim(Claim):
    """Each makes one sentence. Its `cases` are about the series that it names or rests on."""

    table: Table = unstated()
    cases: Sequence[SeriesClaim] = unstated(default=())

    def evidence(self) -> list[Point]:
        return [point for case in self.cases for point in case.evidence()]

    def as_fact(self) -> Any:
        cited = (Cited(case.series.name, point) for case in self.cases for point in case.evidence())
        return super().as_fact() | {"evidence": tuple(dict.fromkeys(cited))}

    def written(self, name: str, field: Any) -> Any:
        if isinstance(field, Lead | Period):
            return {part: self.written(part, one) for part, one in field._asdict().items()}
        if isinstance(field, list):
            return [self.written(name, one) for one in field]
        if name in ("start", "end"):
            return self.table.time_at(field)
        return field.name if isinstance(field, Series) else field


class Count(TableClaim):
    """It counts some `of` the series, by what they did over a span."""

    fact = "crowd"
    start: int
    end: int
    of: int
    median: float | None = None  # of their changes
    by: str | None = None  # whether that is a "ratio" or a "difference"
    base: float = unstated(default=0.0)  # a typical value before them

    @property
    def held(self) -> np.ndarray:
        return self.table.held[:, self.start : self.end + 1]

    def is_median(self, before: np.ndarray, after: np.ndarray) -> bool:
        sizes = changes_of(before, after, self.by)
        return self.median is None or math.isclose(self.median, np.median(sizes))


class Crowd(Count):
    """So many ended above, below and at their start. The `median` is of the largest group."""

    kind = "crowd"
    rose: int
    fell: int
    same: int
    periods: list[Period] | None = None  # whose means stand for the start and the end

    def holds(self) -> bool:
        first, last = ends_of(self.table, self.periods) if self.periods else self.held.T[[0, -1]]
        groups = last > first, last < first, last == first
        counts, largest = [*map(sum, groups), len(first)], max(groups, key=sum)
        stated = [self.rose, self.fell, self.same, self.of]
        return stated == counts and self.is_median(first[largest], last[largest])


class TrendlessCrowd(Count):
    """At least so many pass the test of `NoTrend`, which is looser than the detector's."""

    kind = "trendless_crowd"
    trendless: int

    def holds(self) -> bool:
        return self.trendless <= sum(map(_is_trendless, self.held)) <= self.of == len(self.held)


class Reversal(Count):
    """So many rose to a "peak" and then fell, or fell to a "low" and then rose."""

    kind = "reversal"
    pattern: str
    count: int

    def holds(self) -> bool:
        turned = reversed_at(self.pattern, self.held)
        return (self.count, self.of) == (int(turned.sum()), len(turned))


def reversed_at(pattern: str, held: np.ndarray) -> np.ndarray:
    """Whether each row went to a "peak" or a "low", and came most of the way back."""
    rows = held / (2 if pattern == "peak" else -2)  # Halves cannot overflow.
    return rows.max(1) - rows[:, [0, -1]].max(1) > LEAST_RETURN * np.ptp(rows, axis=1)


class Turn(Count):
    """So many had their "peak" or their "low" in the span, or made a "rise" or a "fall" over it.

    The `median` is of those moves, or of the changes from those peaks or lows to the table's end.
    """

    kind = fact = "turn"
    pattern: str
    count: int

    def holds(self) -> bool:
        table, sign = self.table, 1 if self.pattern in ("peak", "rise") else -1
        if self.pattern in ("peak", "low"):
            at = (sign * table.held).argmax(1)
            before, after = table.held[np.arange(len(at)), at], table.held[:, -1]
            turned = (self.start <= at) & (at <= self.end)
        else:
            pairs = table.values[:, [self.start, self.end]]
            before, after = pairs[np.isfinite(pairs).all(1)].T
            turned = sign * before < sign * after
        counted = (self.count, self.of) == (turned.sum(), len(turned))
        return counted and self.is_median(before[turned], after[turned])


class Sum(TableClaim):
    """This series is the total of so many others, which are all the rest."""

    kind = "sum"
    series: Series
    count: int

    def holds(self) -> bool:
        number = [*self.table.series, *self.table.left_out].index(self.series)
        rows = laid_out(self.table, np.arange(len(self.table.times)))
        return self.count == len(rows) - 1 and adds_up(rows, number)


class Odd(TableClaim):
    """At least so many, these `series` among them, do not have the shape of the crowd's median."""

    kind = "odd"
    count: int
    series: list[Series]

    def holds(self) -> bool:
        rows = _centred(self.table.held)
        shapes = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
        crowd = np.median(shapes, axis=0)
        apart = shapes @ crowd <= _SAME_SHAPE * np.linalg.norm(crowd)
        named = [self.table.series.index(one) for one in self.series]
        return bool(apart[named].all() and len(named) <= self.count <= apart.sum())


class Changes(TableClaim):
    """These series alone are at the `top` and the `bottom` of a ranking by change, with signs."""

    kind, fact = "change_ranks", "change"
    by: str  # "ratio" or "difference"
    top: Series | None = None
    bottom: Series | None = None
    periods: list[Period] | None = None

    def holds(self) -> bool:
        first, last = ends_of(self.table, self.periods)
        return _are_ends(self.table, changes_of(first, last, self.by), self.top, self.bottom)


class Levels(TableClaim):
    """These series alone ended highest and lowest."""

    kind, fact = "level_ranks", "level"
    highest: Series | None = None
    lowest: Series | None = None

    def holds(self) -> bool:
        return _are_ends(self.table, self.table.held[:, -1], self.highest, self.lowest)


class Lead(NamedTuple):
    series: Series
    start: int
    end: int


class Leads(TableClaim):
    """Each series was above all the others throughout its span."""

    kind = "lead"
    leads: list[Lead]

    def holds(self) -> bool:
        return all(
            _are_ends(self.table, values, series, None)
            for series, start, end in self.leads
            for values in self.table.held[:, start : end + 1].T
        )


class Units(TableClaim):
    """The series do not all state one definite unit."""

    kind = "units"

    def holds(self) -> bool:
        units = {series.unit for series in self.table.series}
        return len(units) > 1 or not is_definite(units.pop())


class SharedSpan(TableClaim):
    """All but so many series cover a span. They differ in their "start" or "end", or have gaps."""

    kind = "span"
    start: int
    end: int
    left_out: int
    differ: list[str]

    def holds(self) -> bool:
        clocks = [_known_times(one) for one in (*self.table.series, *self.table.left_out)]
        ends = {"start": {clock[0] for clock in clocks}, "end": {clock[-1] for clock in clocks}}
        start, end = self.table.times[[self.start, self.end]]
        kept = len(clocks) - self.left_out
        uncovered = [clock[0] > start or clock[-1] < end for clock in clocks]
        return (
            kept == len(self.table)
            and not any(uncovered[:kept] if self.differ else uncovered)
            and all(len(ends[name]) > 1 for name in self.differ)
        )


class NoSharedSpan(Claim):
    """There is no span that every series covers, with two values of each in it."""

    kind = "no_shared_span"
    series: Sequence[Series] = unstated()

    def holds(self) -> bool:
        clocks = [np.unique(_known_times(one)) for one in self.series]
        start, end = max(clock[0] for clock in clocks), min(clock[-1] for clock in clocks)
        return any(((start <= clock) & (clock <= end)).sum() < 2 for clock in clocks)

    def as_fact(self) -> dict[str, Any]:
        return {"kind": "span", "evidence": ()}


def way_of(case: SeriesClaim) -> str:
    """Its kind. A growth is a "rise", a "fall" or "unchanged"."""
    return ("unchanged", "rise", "fall")[case.sign] if isinstance(case, Growth) else case.kind


def ends_of(table: Table, periods: Sequence[Period] | None) -> np.ndarray:
    """[2, series]: the first and the last values, or the means of two periods."""
    if not periods:
        return table.held.T[[0, -1]]
    means = []
    for start, end in periods:
        known = np.isfinite(table.values[:, start : end + 1])
        known |= ~known.any(1, keepdims=True)
        means.append((table.held[:, start : end + 1] * (known / known.sum(1)[:, None])).sum(1))
    first, last = means
    return np.array([first, np.where(np.isclose(first, last, rtol=1e-9, atol=0), first, last)])


def changes_of(before: np.ndarray, after: np.ndarray, by: str | None) -> np.ndarray:
    with np.errstate(all="ignore"):
        return after / before if by == "ratio" else after - before


def values_on(series: Series, times: np.ndarray) -> np.ndarray:
    """NaN where it has none."""
    rows = clock_of(series).searchsorted(times, "right") - 1
    return np.where(clock_of(series)[rows] == times, series.values[rows], np.nan)


def laid_out(table: Table, columns: np.ndarray) -> np.ndarray:
    """Some columns of the table, and below them the series that it leaves out."""
    times = table.times[columns]
    return np.vstack([table.values[:, columns], *(values_on(one, times) for one in table.left_out)])


def adds_up(rows: np.ndarray, number: int) -> bool:
    """Whether a row is the sum of two or more others, as far as rounding shows.

    Where a part is missing, the total may count it or not, so only a match means something.
    """
    sizes, rounding = np.abs(np.nan_to_num(rows)), np.zeros(len(rows))
    with np.errstate(all="ignore"):
        for digit in 10.0 ** np.arange(-3, 1):  # the last that each row is written to
            rounding[(np.abs(sizes / digit - np.round(sizes / digit)) < 1e-6).all(1)] = digit / 2
    top = sizes.max() or 1  # Shares of it cannot overflow.
    off, size = np.abs(np.nansum(rows / top, 0) - rows[number] / top * 2), (sizes / top).sum(0) / 2
    fits = off <= np.maximum(rounding.sum() / max(top, 1e-6), _ROUNDING * size)
    return bool(
        len(rows) > 2
        and fits[np.isfinite(rows).all(0)].all()
        and (fits & (size > 0)).sum() >= _FEWEST_MATCHES
        and off[fits].sum() <= _MOST_OFF * size[fits].sum()
    )


def _are_ends(table: Table, sizes: np.ndarray, top: Series | None, bottom: Series | None) -> bool:
    """Whether every other series' size is below that of `top`, and above that of `bottom`."""
    return all(
        (own >= own[table.series.index(series)]).sum() == 1
        for series, own in ((top, sizes), (bottom, -sizes))
        if series is not None
    )


def _is_trendless(values: np.ndarray) -> bool:
    own, line = _centred(values), np.linspace(-1, 1, len(values))
    return bool(2 * (own @ line) ** 2 <= (own @ own) * (line @ line))


def _centred(values: np.ndarray) -> np.ndarray:
    """Scaled too, so that no square overflows."""
    scaled = values / np.maximum(np.abs(values).max(-1, keepdims=True), np.finfo(float).tiny)
    return scaled - scaled.mean(-1, keepdims=True)


def _known_times(series: Series) -> np.ndarray:
    return clock_of(series)[np.isfinite(series.values)]
