"""The series of a table on common times, as a comparison has them."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np

from narrative.claims import comparisons as claims
from narrative.claims.series import Value
from narrative.data.alignment import Table, align
from narrative.data.series import Series
from narrative.data.units import share_a_unit
from truce_jax.captioning.comparison.noticing import Detector
from truce_jax.captioning.comparison.totals import total_in
from truce_jax.checking.terms.lines import Line, Unchecked
from truce_jax.checking.terms.statements import Statement


def _aligned(series: list[Series]) -> Table | None:
    return align(series) if len({one.times is None for one in series}) == 1 else None


class Tables:
    """Nothing is aligned until a statement needs it. A total is not among its parts."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self._series = [line.series for line in lines if line.last >= 0]

    @functools.cached_property
    def total(self) -> claims.Sum | None:
        table = _aligned(self._series) if len(self._series) > 2 else None
        return total_in(table) if table else None

    @functools.cached_property
    def _table(self) -> Table | None:
        parts = [one for one in self._series if not (self.total and one is self.total.series)]
        return _aligned(parts) if len(parts) > 1 else None

    @property
    def table(self) -> Table:
        if self._table is None:
            raise Unchecked("time")
        return self._table

    @functools.cached_property
    def share_a_unit(self) -> bool:
        return share_a_unit(self.table.series, alike=True)

    @functools.cached_property
    def detector(self) -> Detector:
        return Detector(self.table, None)

    @functools.cached_property
    def clock(self) -> Line:
        """Its rows are the table's columns."""
        table, first = self.table, self.table.series[0]
        blank = functools.partial(dataclasses.replace, first, values=np.zeros(table.last + 1))
        if first.times is None:
            return Line(blank(steps=np.asarray(table.times)))
        local = first.offsets is not None and list(map(table.place, range(table.last + 1)))
        return Line(blank(times=np.asarray(local or table.times, "M8[us]"), offsets=None))

    def number(self, line: int) -> int:
        series = self.lines[line].series
        if series not in self.table.series:
            raise Unchecked("time")
        return self.table.series.index(series)

    def point(self, number: int, column: int) -> Value:
        series, row = self.table.series[number], self.table.row(number, column)
        return Value(series=series, time=row, value=float(series.values[row]))

    def columns(self, statement: Statement) -> range:
        if "end" in statement.qualifiers:
            return range(self.table.last, self.table.last + 1)
        return self.clock.span(statement.start or statement.since, statement.end, statement.time)

    def ends(self, statement: Statement) -> tuple[np.ndarray, np.ndarray, int, int]:
        """Each series' value at the two ends of a move, or NaN, and those columns."""
        table = self.table
        if statement.qualifiers & {"like", "mean"} and self.detector.ends.periods:
            before, after = claims.ends_of(table, self.detector.ends.periods)
            return before, after, 0, table.last
        columns = self.columns(statement)
        first, last = columns[0] - (bool(statement.time) and len(columns) == 1), columns[-1]
        if first < 0 or first == last:
            raise Unchecked("when")
        values = table.held if (first, last) == (0, table.last) else table.values
        return values[:, first], values[:, last], first, last
