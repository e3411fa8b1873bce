"""From a table to its series: in columns, stacked under a column of names, or in rows."""

import dataclasses
import re

import numpy as np

from narrative.errors import InputError
from narrative.log import Categories
from narrative.reading import conventions
from narrative.reading.axis import Axis, period_axis, row_axis
from narrative.reading.headers import period_text, unit_in
from narrative.reading.kinds import Kind, cell_kind, column_kinds
from narrative.reading.numerals import Numbers, read_numbers
from narrative.reading.options import NONE, Options
from narrative.reading.series import Series
from narrative.reading.table import (
    Table,
    as_cells,
    combined,
    distinct_names,
    fold,
    listed,
    offer,
    quoted,
    rows_note,
)

_MOST_NAME_COLUMNS = 4


@dataclasses.dataclass(frozen=True)
class _Choice:
    """A series that the table holds, before its numbers are read."""

    name: str
    aliases: tuple[str, ...]
    column: int
    rows: slice | np.ndarray


def series_in(table: Table, options: Options) -> list[Series]:
    kinds = column_kinds(table)
    periods = [c for c, name in enumerate(table.names) if table.named and period_text(name)]
    numeric = [c for c, kind in enumerate(kinds) if kind is Kind.NUMBER]
    wide = len(periods) > 1 and len(periods) > len(set(numeric) - set(periods))
    if wide and options.time_column is None and Kind.DATE not in kinds:
        return _series_in_rows(table, kinds, periods, options)
    axis = row_axis(table, kinds, options)
    free = [column for column in range(len(kinds)) if column not in axis.columns]
    keys = _name_columns(table, kinds, free, axis, options)
    choices = _chosen(table, kinds, [c for c in free if c not in keys], keys, options.column)
    numbers = {c: _numbers(table, c, options) for c in dict.fromkeys(x.column for x in choices)}
    return [
        axis.series(
            choice.name,
            numbers[choice.column].values,
            choice.rows,
            numbers[choice.column].unit
            or table.units.get(choice.column)
            or unit_in(table.names[choice.column]),
        )
        for choice in choices
    ]


def _numbers(table: Table, column: int, options: Options) -> Numbers:
    numbers = read_numbers(table, column, options.decimal)
    bad = np.flatnonzero(numbers.unreadable)
    if len(bad):
        name, example = quoted(table.names[column]), table.quote(column, bad[0])
        if np.isnan(numbers.values).all():
            raise InputError(
                f"column {name} holds no numbers: {table.place(bad[0])} has {example}. Choose "
                "another with --column."
            )
        table.warn(bad, f"taken as missing in {name}: {example} is not a finite number")
    return numbers


def _chosen(
    table: Table, kinds: list[Kind], free: list[int], keys: list[int], wanted: str | None
) -> list[_Choice]:
    numeric = [column for column in free if kinds[column] is Kind.NUMBER]
    values = [c for c in numeric if not _numbers_rows(table, c)] or numeric
    groups = _groups(table, keys)

    def choices(columns: list[int]) -> list[_Choice]:
        found = []
        for group, aliases, rows in groups:
            for column in columns:
                title = table.names[column]
                name = (
                    title
                    if not group
                    else group
                    if len(values) == 1 and column in values
                    else f"{group}: {title}"
                )
                found.append(_Choice(name, (title, *aliases), column, rows))
        return found

    if wanted is not None:
        picked = _pick(choices(values), wanted)
        column = table.lookup(wanted)
        if not picked and column in free:
            picked = choices([column]) if column is not None else []
        if not picked:
            names = [choice.name for choice in choices(values)] or [table.names[c] for c in free]
            raise InputError(
                f"--column: no series is named {quoted(wanted)}. {offer(wanted, names)}"
            )
        return picked
    if not values:
        pointer = " If it is a log of events, use truce-narrate." if Kind.DATE in kinds else ""
        raise InputError(
            f"has no column of numbers among {listed(table.names)}; {table.place(0)} ends with "
            f"{table.quote(len(kinds) - 1, 0)}. Check --delimiter and --header_line.{pointer}"
        )
    for column in free:
        if kinds[column] is Kind.TEXT and table.named:
            texts = table.sample_texts(column)
            if sum(cell_kind(text) is Kind.NUMBER for text in texts) * 5 > len(texts):
                table.warnings.append(
                    f"Column {quoted(table.names[column])} is left out, since most of it is not "
                    "numbers. Pass --column to read it all the same."
                )
    return choices(values)


def _pick(choices: list[_Choice], wanted: str) -> list[_Choice]:
    return (
        [choice for choice in choices if choice.name == wanted]
        or [choice for choice in choices if fold(choice.name) == fold(wanted)]
        or [choice for choice in choices if fold(wanted) in map(fold, choice.aliases)]
    )


def _numbers_rows(table: Table, column: int) -> bool:
    name = table.names[column]
    return name in conventions.ROW_NUMBER or bool(re.search(r"\sid$", conventions.words_of(name)))


def _groups(table: Table, keys: list[int]) -> list[tuple[str, tuple[str, ...], slice | np.ndarray]]:
    """Each series of a long table: its name, its other names, and its rows."""
    if not keys:
        return [("", (), slice(None))]
    parts = [_spelled_once(table.categories(key)) for key in keys]
    whole = combined(parts, ", ")
    order = np.argsort(whole.codes, kind="stable")
    groups: list[tuple[str, tuple[str, ...], slice | np.ndarray]] = []
    for rows in np.split(order, np.flatnonzero(np.diff(whole.codes[order])) + 1):
        own = [part.name(rows[0]) or "" for part in parts]
        pairs = [f"{table.names[key]}={name}" for key, name in zip(keys, own, strict=True)]
        name = whole.name(rows[0]) or "unnamed"
        groups.append((", ".join(pairs) if name.isdecimal() else name, (name, *own, *pairs), rows))
    return groups


def _spelled_once(column: Categories) -> Categories:
    """Names with their spacing made regular. Case is kept: mW is not MW."""
    names = Categories.of([" ".join(name.split()) for name in column.names])
    return Categories(np.append(names.codes, np.int32(-1))[column.codes], names.names)


def _name_columns(
    table: Table, kinds: list[Kind], free: list[int], axis: Axis, options: Options
) -> list[int]:
    """The columns that tell one series of a long table from another."""
    if options.name_column is not None:
        return [] if options.name_column == NONE else table.find(options.name_column, "name_column")
    texts = [column for column in free if kinds[column] is Kind.TEXT]
    several_numbers = sum(kinds[column] is Kind.NUMBER for column in free) > 1
    named = conventions.SERIES_NAME.best(
        table.names,
        [c for c in free if c in texts or (kinds[c] is Kind.NUMBER and several_numbers)],
    )
    ids = [
        c for c in free if several_numbers and kinds[c] is Kind.NUMBER and _numbers_rows(table, c)
    ]
    candidates = list(dict.fromkeys(named + texts + ids))[:20]
    if not candidates:
        return []
    moments = axis.keys
    cell = np.zeros(len(table), np.int64) if moments is None else _renumbered(moments)
    keys: list[int] = []
    group = np.zeros(len(table), np.int64)
    constant = []
    for column in candidates:
        codes = table.categories(column).codes.astype(np.int64) + 1
        count = int(codes.max()) + 1
        if (codes == codes[0]).all():
            constant.append(column)
        if column in constant or count - 1 > len(table) / 2 or len(keys) == _MOST_NAME_COLUMNS:
            continue
        finer_group, finer_cell = (
            _renumbered(group * count + codes),
            _renumbered(cell * count + codes),
        )
        before, after = int(cell.max()) + 1, int(finer_cell.max()) + 1
        repeats = len(table) - before
        separates = (
            moments is not None
            and repeats * 10 >= len(table)
            and (after >= 1.5 * before or (after - before) >= 0.9 * repeats)
        )
        by_name = column in named and kinds[column] is Kind.TEXT and not keys
        if finer_group.max() > group.max() and (
            separates or by_name or (not keys and _stacked(codes, moments))
        ):
            keys.append(column)
            group, cell = finer_group, finer_cell
    sole = [c for c in constant if c in named and c in texts and table.categories(c).names]
    unnamed_values = conventions.VALUE.best(table.names, free)
    return keys or (sole[:1] if unnamed_values else [])


def _renumbered(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_inverse=True)[1]


def _stacked(codes: np.ndarray, moments: np.ndarray | None) -> bool:
    """Whether the time starts again just where the name changes."""
    if moments is None:
        return False
    changes = codes[1:] != codes[:-1]
    if changes.sum() >= codes.max() + 1:
        return False
    steps = np.diff(moments)
    return any(
        (turns & changes).any() and not (turns & ~changes).any() for turns in (steps < 0, steps > 0)
    )


def _series_in_rows(
    table: Table, kinds: list[Kind], periods: list[int], options: Options
) -> list[Series]:
    others = [c for c in range(len(kinds)) if c not in periods and kinds[c] is not Kind.EMPTY]
    texts = {column: as_cells(table.columns[column]).texts() for column in others}
    names = _row_names(table, texts, options)
    choices = [
        _Choice(name, tuple(cells[row] for cells in texts.values()), row, slice(None))
        for row, name in enumerate(names)
    ]
    if options.column is not None:
        choices = _pick(choices, options.column)
        if not choices:
            raise InputError(
                f"--column: no row is named {quoted(options.column)}. "
                + offer(options.column, names)
            )
    axis = period_axis(table, [period_text(table.names[c]) or "" for c in periods], options)
    numbers = read_numbers(table.stacked(periods), 0, options.decimal)
    values = numbers.values.reshape(len(periods), len(table))
    if np.isnan(values).all():
        raise InputError("has periods as columns, but no numbers under them.")
    bad = np.flatnonzero(numbers.unreadable.reshape(values.shape).any(axis=0))
    if len(bad):
        what = "with cells that are not numbers, taken as missing"
        table.warnings.append(rows_note(len(bad), table.place(bad[0]), what))
    return [axis.series(c.name, values[:, c.column].copy(), c.rows, numbers.unit) for c in choices]


def _row_names(table: Table, texts: dict[int, list[str]], options: Options) -> list[str]:
    if options.name_column not in (None, NONE):
        keys = table.find(options.name_column or "", "name_column")
        parts = [as_cells(table.columns[key]).texts() for key in keys]
    else:
        worded = [
            cells for cells in texts.values() if any(cell_kind(c) is Kind.TEXT for c in cells)
        ]
        parts, distinct = [], 0
        for cells in worded or texts.values():
            count = len(set(zip(*parts, cells, strict=True)))
            if count > distinct and (count > 1 or len(table) == 1):
                parts.append(cells)
                distinct = count
    joined = [", ".join(filter(None, (part[row] for part in parts))) for row in range(len(table))]
    return distinct_names([name or table.place(row) for row, name in enumerate(joined)])
