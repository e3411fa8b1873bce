"""Tables with a row for each sale, ticket or visit: their amounts, their ids and their totals."""

import dataclasses
import re
from collections.abc import Iterable

import numpy as np

from narrative.data.sums import members, numbered
from narrative.data.times import DAY
from narrative.reading.series.axis import Axis
from narrative.reading.values import conventions
from narrative.reading.values.cells import Cells
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.options import NONE, Options
from narrative.reading.values.table import Table, quoted

POINTER = (
    "The rows look like transactions, so the amounts of those that share a time are summed. "
    "truce-report tells their totals, and what moved them. To tell each row, pass "
    "--name_column=none."
)
MAY_BE = "If the rows are transactions, truce-report tells their totals, and what moved them."
_NUMBERED = re.compile(r"#\w*\d{3,}")  # as shops name their orders
# These are judgements.
_SHARED = 0.02  # If this share of a table's points fall on the same day as another, it is itemised.
_FEWEST_ROWS = 20
_FEWEST_ORDERS = 5  # of several lines, to show that each line repeats its order's total


def amounts(table: Table, among: Iterable[int] | None = None) -> list[int]:
    """The columns whose names show that they add up, the most telling first."""
    numeric = table.of_kind(CellKind.NUMBER, among=among)
    others = conventions.NO_AMOUNT, conventions.PLAN
    named = table.called(conventions.AMOUNT, numeric)
    return [c for c in named if not (table.is_called(c, *others) or is_id(table, c))]


def money(table: Table, among: Iterable[int] | None = None) -> list[int]:
    return [c for c in amounts(table, among) if table.names[c] not in conventions.QUANTITY]


def is_id(table: Table, column: int) -> bool:
    name = table.names[column]
    named = conventions.is_identifier(name) or (table.named and name in conventions.FIRST)
    return named or name in conventions.CODE or column == order_column(table, [column])


def order_column(table: Table, among: Iterable[int] | None = None) -> int | None:
    """The column that says which transaction a row belongs to."""
    filled = table.of_kind(CellKind.NUMBER, CellKind.TEXT, among=among)
    texts = table.of_kind(CellKind.TEXT, among=filled)[:30]
    numbers = (c for c in texts if all(map(_NUMBERED.fullmatch, table.sample_texts(c))))
    return next(iter(table.called(conventions.TRANSACTION, filled) or numbers), None)


def is_itemised(
    table: Table, free: list[int], keys: list[int], axis: Axis, options: Options
) -> bool:
    """Whether rows are transactions: each names its own, or days recur in the series of `keys`."""
    summed = amounts(table, free)
    wanted = None if options.column is None else table.lookup(options.column)
    if axis.times is None or options.name_column == NONE or not summed:
        return False
    if options.column is not None and wanted not in summed:
        return False
    if order_column(table, free) is not None:
        return True
    if (axis.times.wall.view(np.int64) % DAY).any():
        return False
    days = np.unique(axis.times.wall, return_inverse=True)[1]
    _, points = numbered([days, *(table.categories(key).codes + 1 for key in keys)])
    return len(table) - points > max(_SHARED * len(table), 3)


def come_at_will(table: Table, free: list[int], axis: Axis) -> bool:
    """Whether rows have sums of money, and come several times a day with no even step."""
    if axis.times is None or not money(table, free) or len(table) < _FEWEST_ROWS:
        return False
    pauses = np.diff(np.unique(axis.times.wall).view(np.int64))
    low, middle, high = np.quantile(pauses, [0.25, 0.5, 0.75]) if len(pauses) else (0, 0, 0)
    return bool(2 * low < high and middle < DAY / 2)


def repeated_totals(table: Table, column: int, values: np.ndarray) -> np.ndarray:
    """Marks the lines that only repeat their order's total, if every order's lines do."""
    repeats = np.zeros(len(values), bool)
    if (order := order_column(table)) is None or "total" not in table.names[column].lower():
        return repeats
    orders = table.categories(order).codes
    rows = np.flatnonzero((orders >= 0) & ~np.isnan(values))[::-1]
    groups, count = numbered([orders[rows]])
    firsts = rows[members(groups, count)][groups]
    several = len(np.unique(groups[rows != firsts]))
    if several >= _FEWEST_ORDERS and (values[rows] == values[firsts]).all():
        repeats[rows] = rows != firsts
        said = f"only repeat their order's {quoted(table.names[column])}, which counts once"
        table.warn(np.flatnonzero(repeats), said)
    return repeats


def blank(table: Table, column: int, rows: np.ndarray) -> None:
    if isinstance(cells := table.columns[column], Cells):
        ends = np.where(rows, cells.starts, cells.ends)
        table.columns[column] = dataclasses.replace(cells, ends=ends)
    elif isinstance(cells, np.ndarray):
        table.columns[column] = np.where(rows, np.nan, cells)
