"""A table as a report sees it: a source of sums. This one holds its rows; `engines` need not."""

import abc
import collections
import dataclasses
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from narrative.data.log import Categories
from narrative.data.readings import LARGEST
from narrative.data.sums import Sums, numbered
from narrative.errors import InputError
from narrative.reading.series import transactions
from narrative.reading.series.axis import row_axis
from narrative.reading.series.series_tables import numbers_in
from narrative.reading.tables.headers import unit_in
from narrative.reading.tables.overlaps import counted_once
from narrative.reading.tables.spellings import judge_columns
from narrative.reading.values import conventions
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.missing import CodeFinder
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table, as_cells, quoted, renamed, single_spaced
from truce_jax.transactions.roles import Asked, Roles, roles_of

_ALL = conventions.Names(r"(grand |sub )?totals?( general)?|all|overall|tous|ensemble")


class Window(NamedTuple):
    """In microseconds on the wall clock. The `end` is not part of it."""

    start: int
    end: int


class Row(NamedTuple):
    time: int
    weight: float
    label: str | None


class Ledger(abc.ABC):
    """Only rows with a time and a value count. A row's `weight` is its `per`, or else 1."""

    roles: Roles
    unit: str | None
    warnings: list[str]

    @abc.abstractmethod
    def by_time(self, length: int, offset: int = 0) -> Sums:
        """The `first` and `last` time, `rows`, `value` and `weight` of each minute, hour or day.

        Each is cut in two at the `offset` from its start.
        """

    @abc.abstractmethod
    def sizes(self, windows: Sequence[Window], columns: Sequence[str]) -> list[int]:
        """How many values each column has in those windows."""

    @abc.abstractmethod
    def row(self, window: Window, value: float) -> Row:
        """The first that has this value."""

    @abc.abstractmethod
    def targets(self, window: Window) -> Sums:
        """The `value`, `rows`, `low`, `high` and `last` time of the column of targets, if any."""

    @abc.abstractmethod
    def _pieces(self, edges: Sequence[int], kept: Sequence[Window], columns: Sequence[str]) -> Sums:
        """As `cells`, where a row's `window` is the number of `edges` that it has reached."""

    def cells(self, windows: Sequence[Window], columns: Sequence[str]) -> Sums:
        """For each window and combination of columns: `rows`, `low`, `high`, `Measure.fields`"""
        edges = sorted({*itertools.chain(*windows)})
        pieces = self._pieces(edges, windows, columns)
        starts = np.array(edges)[pieces["window"] - 1]
        inside = [np.flatnonzero((one.start <= starts) & (starts < one.end)) for one in windows]
        cells = pieces.take(np.concatenate(inside))
        numbers = np.arange(len(windows)).repeat(list(map(len, inside)))
        return Sums({**cells.fields, "window": numbers}, cells.columns).joined("window")


class Rows(Ledger):
    """A table that is read as every other file is. It is `mended` if a plain sum would be wrong."""

    def __init__(self, table: Table, asked: Asked, options: Options) -> None:
        judge_columns(table, options)
        axis = row_axis(table, options)
        if axis.times is None:
            raise InputError("has no column of dates. Name one with --time_column.")
        self.roles, self.warnings = roles_of(table, axis, asked, options), table.warnings
        self._table, self._options, self.unit = table, options, None
        measure, before = self.roles.measure, len(table.warnings)
        self._times = axis.times.wall.astype("datetime64[us]").view(np.int64)
        values, weights = self._values(), self._numbers(measure.per)
        kept = counted_once(table, axis.times, np.zeros(len(table), int), options, events=True)
        self._kept = kept & ~self._subtotals(values)
        self._known = np.flatnonzero(self._kept & ~np.isnan(values + weights))
        self._leave_out_lines(values)
        self.mended = len(table.warnings) > before
        if not len(self._known):
            raise InputError(f"has no values in {quoted(measure.column or '')}.")
        lacking = np.flatnonzero(self._kept & np.isnan(values + weights))
        table.warn(lacking, f"left out: {lacks(measure.column, measure.per)}")
        self._rows = Sums({"time": self._times, "value": values, "weight": weights}).take(
            self._known
        )

    def _numbers(self, name: str | None) -> np.ndarray:
        table = self._table
        if name is None:
            return np.ones(len(table))
        column = table.names.index(name)
        numbers = numbers_in(table, column, self._options)
        unit = numbers.unit or table.units.get(column) or unit_in(name)
        if name == self.roles.measure.column and self.roles.measure.per is None:
            self.unit = unit
        finder = CodeFinder(table, self._options)
        values = finder.cleaned(numbers.values, np.arange(len(table)), name, unit)
        finder.warn()
        if (abs(values) > LARGEST).any():
            raise InputError(
                f"{quoted(name)} has values beyond {LARGEST:g}. Give it a larger unit."
            )
        return values

    def _values(self) -> np.ndarray:
        table, measure = self._table, self.roles.measure
        if measure.column is None:
            return np.ones(len(table))
        column = table.names.index(measure.column)
        if measure.aggregate == "count":
            return np.where(as_cells(table.columns[column]).filled, 1.0, np.nan)
        values = self._numbers(measure.column)
        return np.where(transactions.repeated_totals(table, column, values), np.nan, values)

    def _subtotals(self, values: np.ndarray) -> np.ndarray:
        """Marks the rows, such as those of a region named Total, that sum up the others."""
        table, summing = self._table, np.zeros(len(values), bool)
        for column in table.of_kind(CellKind.TEXT):
            if any(text in _ALL for text in set(table.sample_texts(column))):
                own = table.categories(column)
                rows = np.isin(own.codes, [n for n, name in enumerate(own.names) if name in _ALL])
                theirs, others = (np.nansum(values[side & ~summing]) for side in (rows, ~rows))
                if np.isclose(theirs, others, 0.01):
                    summing |= rows
        table.warn(np.flatnonzero(summing), "left out: they are totals of the other rows")
        return summing

    def _leave_out_lines(self, values: np.ndarray) -> None:
        """A total that stands once for an order cannot be split by what its lines differ in."""
        table, lines = self._table, np.isnan(values)
        if not lines.any() or (order := transactions.order_column(table)) is None:
            return
        orders = table.categories(order).codes + 1
        if (
            np.bincount(orders, ~lines).max() > 1
            or not np.isin(orders[lines], orders[~lines]).all()
        ):
            return
        self._kept &= ~lines
        differing = []
        for name in self.roles.splits:
            codes = self._column(name).codes
            own = (codes >= 0) | ~lines
            if numbered([orders[own], codes[own] + 1])[1] > numbered([orders])[1]:
                differing.append(name)
        if differing and self.roles.asked:
            raise InputError(
                f"--by: each order has one {quoted(self.roles.measure.column or '')}, and its "
                f"lines differ in {quoted(differing[0])}. Drop it, or report another column."
            )
        splits = tuple(name for name in self.roles.splits if name not in differing)
        self.roles = dataclasses.replace(self.roles, splits=splits)
        table.warn(np.flatnonzero(lines), "not counted: they are further lines of an order")

    def _column(self, name: str) -> Categories:
        return self._table.categories(self._table.names.index(name))

    def _within(self, windows: Sequence[Window]) -> np.ndarray:
        times = self._rows["time"]
        return np.flatnonzero(np.any([(a <= times) & (times < b) for a, b in windows], axis=0))

    def by_time(self, length: int, offset: int = 0) -> Sums:
        times = self._rows["time"]
        fields = {"first": times, "last": times, "rows": np.ones(len(times))}
        fields |= {name: self._rows[name] for name in ("value", "weight")}
        found = Sums(fields | {"key": times // length + (times - offset) // length}).joined("key")
        return found.take(np.argsort(found["key"]))

    def sizes(self, windows: Sequence[Window], columns: Sequence[str]) -> list[int]:
        rows = self._known[self._within(windows)]
        return [numbered([self._column(name).codes[rows] + 1])[1] for name in columns]

    def row(self, window: Window, value: float) -> Row:
        rows = self._within([window])
        place = rows[(self._rows["value"][rows] == value).argmax()]
        label = self.roles.label and self._column(self.roles.label).name(self._known[place])
        return Row(int(self._rows["time"][place]), float(self._rows["weight"][place]), label)

    def targets(self, window: Window) -> Sums:
        values, times = self._numbers(str(self.roles.target)), self._times
        rows = self._kept & ~np.isnan(values) & (window.start <= times) & (times < window.end)
        ones = np.ones(len(values))
        fields = {"value": values, "low": values, "high": values, "last": times, "rows": ones}
        return Sums(fields | {"key": ones}).take(np.flatnonzero(rows)).joined("key")

    def _pieces(self, edges: Sequence[int], kept: Sequence[Window], columns: Sequence[str]) -> Sums:
        rows = self._rows.take(places := self._within(kept))
        fields = self.roles.measure.fields(rows["value"], rows["weight"])
        fields |= {"low": rows["value"], "high": rows["value"], "rows": np.ones(len(rows))}
        fields["window"] = np.searchsorted(edges, rows["time"], "right")
        named = {name: self._column(name).take(self._known[places]) for name in columns}
        return Sums(fields, {name: one_spelling(own) for name, own in named.items()}).joined(
            "window"
        )


def one_spelling(column: Categories, rows: np.ndarray | None = None) -> Categories:
    """Values that differ only in case or spacing take their commonest spelling, in sorted order."""
    counts = np.bincount(column.codes + 1, rows, len(column.names) + 1)[1:]
    spellings = collections.defaultdict[str, collections.Counter[str]](collections.Counter)
    for name, count in sorted(zip(map(single_spaced, column.names), counts.tolist(), strict=True)):
        spellings[name.casefold()][name] += count
    best = {folded: own.most_common(1)[0][0] for folded, own in spellings.items()}
    order = np.argsort(column.names, kind="stable")
    ranks = np.append(np.argsort(order), -1).astype(np.int32)
    in_order = Categories(ranks[column.codes], tuple(column.names[n] for n in order))
    return renamed(in_order, lambda name: best[single_spaced(name).casefold()])


def lacks(*columns: str | None) -> str:
    return "no value in " + " or ".join(quoted(name) for name in columns if name)
