"""What each column of a table is to a report: its time, its measure, or a way to split it."""

import dataclasses
import numbers
from collections.abc import Sequence

import numpy as np

from narrative.data.readings import named_as
from narrative.data.series import Series
from narrative.data.sums import Measure
from narrative.errors import InputError
from narrative.reading.series import transactions
from narrative.reading.series.axis import Axis
from narrative.reading.series.series_tables import numbers_in
from narrative.reading.values import conventions
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.options import NONE, Options
from narrative.reading.values.table import Table, as_cells, offer, quoted

AGGREGATES = ("sum", "mean", "count")
SAMPLE = 2000  # Only these first rows are looked at, so that every engine picks the same.
_MOST_CODES = 30  # Whole numbers with more values than this measure something; a judgement.
FEW_VALUES = 20  # A column with no more than these is no id, however few the rows; a judgement.


@dataclasses.dataclass(frozen=True, kw_only=True)
class Asked:
    """What the user has said about the columns. Each is as `truce_jax.report` takes it."""

    column: str | None = None
    per: str | None = None
    aggregate: str | None = None
    by: Sequence[str] | str | None = None
    target: str | float | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Roles:
    time: str
    measure: Measure
    splits: tuple[str, ...]  # those that may be worth it, or else all that were `asked` for
    asked: bool
    target: str | float | None  # a column or a number
    label: str | None  # a column that names a single row
    currency: str | None  # a column


def roles_of(table: Table, axis: Axis, asked: Asked, options: Options) -> Roles:
    sample = table.at(np.arange(len(table)) < SAMPLE)
    sample.warnings = []
    free = [c for c in range(len(table.names)) if c not in (*axis.columns, *axis.spare)]
    column, per = (_found(table, getattr(asked, flag), flag) for flag in ("column", "per"))
    target = _target(table, asked.target)
    free = [c for c in free if c not in (column, per) and table.names[c] != target]
    numeric = [c for c in sample.of_kind(CellKind.NUMBER, among=free) if not _is_id(sample, c)]
    codes = [c for c in numeric if _holds_codes(sample, c, options)]
    if column is None and asked.aggregate != "count":
        column = _likeliest(sample, [c for c in numeric if c not in codes], asked.aggregate)
    texts = [c for c in sample.of_kind(CellKind.TEXT, among=free) if not _is_id(sample, c)]
    splits = sorted(texts + codes) if asked.by is None else _named(table, asked.by)
    ids = [transactions.order_column(sample), *(c for c in free if transactions.is_id(sample, c))]
    label = next((c for c in ids if c is not None), None)
    money = column in transactions.money(sample) and asked.aggregate != "count"
    currencies = sample.called(conventions.MONEY, texts) if money else []
    return Roles(
        time=axis.name or "",
        measure=_measure(sample, column, per, asked.aggregate),
        splits=tuple(table.names[c] for c in splits),
        asked=asked.by is not None,
        target=target,
        label=None if label is None else table.names[label],
        currency=table.names[currencies[0]] if currencies else None,
    )


def _found(table: Table, name: str | None, flag: str) -> int | None:
    if name is not None and (column := table.lookup(str(name))) is None:
        raise InputError(
            f"--{flag}: no column is named {quoted(str(name))}. {offer(str(name), table.names)}"
        )
    return None if name is None else column


def _named(table: Table, by: Sequence[str] | str) -> list[int]:
    if isinstance(by, str):
        by = [by] if table.lookup(by) is not None else [] if by in (NONE, "") else by.split(",")
    found = (_found(table, name, "by") for name in by)
    return list(dict.fromkeys(column for column in found if column is not None))


def _target(table: Table, target: str | float | None) -> str | float | None:
    if target is None or target in table.names:
        return target
    try:
        number = float(target if isinstance(target, numbers.Real) else str(target))
    except ValueError:
        return table.names[_found(table, str(target), "target") or 0]
    if not np.isfinite(number):
        raise InputError(f"--target is {target}. Give a number, or the name of a column.")
    return number


def _measure(sample: Table, column: int | None, per: int | None, aggregate: str | None) -> Measure:
    if aggregate not in (None, *AGGREGATES):
        raise InputError(f"--aggregate is {aggregate!r}. Use one of: {', '.join(AGGREGATES)}.")
    if aggregate == "mean" and per is not None:
        raise InputError("--per divides one sum by another. Drop it, or --aggregate=mean.")
    if column is None and aggregate in ("sum", "mean"):
        raise InputError(f"has no column of numbers to take the {aggregate} of. Pass --column.")
    if aggregate is None:
        counted = column is None or transactions.is_id(sample, column)
        averaged = column is not None and per is None and _is_a_level(sample, column)
        aggregate = "count" if counted else "mean" if averaged else "sum"
    name, other = (None if c is None else sample.names[c] for c in (column, per))
    return Measure(column=name, per=other, aggregate=aggregate)


def _likeliest(sample: Table, numeric: list[int], aggregate: str | None) -> int | None:
    """An amount. Levels such as prices are told only of a table that has nothing to count."""
    numeric = [c for c in numeric if not sample.is_called(c, conventions.PLAN)]
    plain = [c for c in numeric if not _is_a_level(sample, c)]
    any_will_do = aggregate is not None or CellKind.TEXT not in sample.kinds
    return next(iter(transactions.amounts(sample, numeric) + plain + numeric * any_will_do), None)


def _is_a_level(sample: Table, column: int) -> bool:
    if transactions.amounts(sample, [column]):
        return False
    name, texts = sample.names[column], sample.sample_texts(column)
    named = "levels" in named_as(Series(name=name, values=np.zeros(0)))
    meanings = conventions.NO_AMOUNT, conventions.DURATION
    return named or sample.is_called(column, *meanings) or "%" in name + "".join(texts[:1])


def _is_id(sample: Table, column: int) -> bool:
    """By its name or, for text, because most rows have a value of their own."""
    if transactions.is_id(sample, column):
        return True
    values = len(as_cells(sample.columns[column]).categories().names)
    return sample.kinds[column] is CellKind.TEXT and values > max(len(sample) / 2, FEW_VALUES)


def _holds_codes(sample: Table, column: int, options: Options) -> bool:
    """A few whole numbers that recur, under a name that shows no measure, such as a shop's."""
    named = named_as(Series(name=sample.names[column], values=np.zeros(0)), "s")
    meanings = conventions.AMOUNT, conventions.VALUE, conventions.PLAN
    if "counts" in named or _is_a_level(sample, column) or sample.is_called(column, *meanings):
        return False
    try:
        values = numbers_in(sample, column, options).values
    except InputError:
        return False
    values = np.unique(values[~np.isnan(values)])
    alone = len(sample.of_kind(CellKind.NUMBER)) == 1
    return not (alone or (values % 1).any()) and len(values) <= min(_MOST_CODES, len(sample) / 4)
