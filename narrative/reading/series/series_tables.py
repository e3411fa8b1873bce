"""From a table to its series. Every layout comes down to an axis, and rows of a column for each."""

import dataclasses
import re
import shlex

import numpy as np

from narrative.data.series import Series
from narrative.errors import InputError
from narrative.reading.series import reshaping, transactions
from narrative.reading.series.axis import Axis, row_axis
from narrative.reading.series.choices import (
    Choice,
    groups,
    matching,
    name_columns,
    pick,
    stated_unit,
    unit_columns,
)
from narrative.reading.tables.headers import unit_in
from narrative.reading.tables.spellings import judge_columns
from narrative.reading.values import conventions
from narrative.reading.values.durations import is_duration, measured_durations
from narrative.reading.values.kinds import CellKind, cell_kind
from narrative.reading.values.missing import CodeFinder
from narrative.reading.values.numerals import Numbers, is_missing, read_numbers
from narrative.reading.values.options import NONE, Options
from narrative.reading.values.table import Table, as_cells, distinct_names, listed, quoted


def series_in(table: Table, options: Options) -> list[Series]:
    judge_columns(table, options)
    timed = options.time_column != NONE
    if not (parts := timed and (reshaping.side_by_side(table) or reshaping.by_period(table))):
        return _series(table, options)
    whole = dataclasses.replace(options, column=None, time_column=None)
    found = [(series, suffix) for suffix, part in parts for series in _series(part, whole)]
    names = distinct_names([series.name + suffix for series, suffix in found])
    choices = [
        Choice(name, (series.name, suffix.strip(" ()")), column=index)
        for index, (name, (series, suffix)) in enumerate(zip(names, found, strict=True))
    ]
    choices = pick(choices, options.column)
    return [dataclasses.replace(found[one.column][0], name=one.name) for one in choices]


def _series(table: Table, options: Options) -> list[Series]:
    if options.time_column is None:
        points = reshaping.period_columns(table)
        if not points and (options.column is None or table.lookup(options.column) is None):
            table = reshaping.calendar_unfolded(table) or table
            points = reshaping.undated_columns(table)
        if points:
            table, axis, choices = reshaping.rows_unfolded(table, points, options)
            found = _read(table, axis, choices, unit_columns(table), options)
            pairs = zip(found, choices, strict=True)  # A row with nothing on it is no series.
            return [one for one, own in pairs if any(own.aliases) or np.isfinite(one.values).any()]
    axis = row_axis(table, options)
    others = [column for column in range(len(table.kinds)) if column not in axis.columns]
    free = [column for column in others if column not in axis.spare]
    keys = name_columns(table, free, axis, options)
    if itemised := transactions.is_itemised(table, free, keys, axis, options):
        keys = keys if options.name_column else []
    free = [column for column in free if column not in keys]
    choices = _chosen(table, free, groups(table, keys, axis, options), options.column, others)
    if itemised:
        return _amounts(table, axis, choices, options)
    if options.name_column != NONE and transactions.come_at_will(table, free, axis):
        table.warnings.append(transactions.MAY_BE)
    # A column of units belongs to the values only where there is one column of them.
    units = unit_columns(table, keys) * (len(table.of_kind(CellKind.NUMBER, among=free)) == 1)
    found = _read(table, axis, choices, units, options)
    if options.column is None:
        stating = [column for column in units if table.names[column] not in conventions.INDICATOR]
        used = {*keys, *stating, *(one.column for one in choices)}
        _note_unused(table, [column for column in others if column not in used])
    if axis.times is not None and axis.times.period is not None:
        _note_shared_dates(table, found)
    return found


def _amounts(table: Table, axis: Axis, choices: list[Choice], options: Options) -> list[Series]:
    """The amounts of a table of transactions. An order's total counts once."""
    amounts = transactions.amounts(table)
    kept = [one for one in choices if one.column in amounts]
    for column in {one.column for one in kept}:
        numbers = numbers_in(table, column, options)
        repeated = transactions.repeated_totals(table, column, numbers.values)
        transactions.blank(table, column, repeated)
    found = _read(table, axis, kept, unit_columns(table) * (len(kept) == 1), options)
    table.warnings.append(transactions.POINTER)
    return [dataclasses.replace(one, itemised=True) for one in found]


def _read(
    table: Table, axis: Axis, choices: list[Choice], units: list[int], options: Options
) -> list[Series]:
    numbers = {
        c: numbers_in(table, c, options) for c in dict.fromkeys(one.column for one in choices)
    }
    finder, found, every = CodeFinder(table, options), [], np.arange(len(table))
    for name, _, rows, column in choices:
        own = numbers[column]
        unit = own.unit or table.units.get(column) or unit_in(table.names[column])
        unit = unit or stated_unit(table, units, rows)
        values = finder.cleaned(own.values[rows], every[rows], name, unit)
        found.append(axis.series(Series(name=name, values=values, unit=unit), own.unreadable, rows))
    finder.warn()
    return found


def _chosen(
    table: Table, free: list[int], named: list[Choice], wanted: str | None, allowed: list[int]
) -> list[Choice]:
    """Each column of values, in each `named` group of rows."""
    empty = [table.names[column] for column in table.of_kind(CellKind.EMPTY, among=free)]
    numeric = [c for c in free if table.kinds[c] is CellKind.NUMBER or _is_timed(table, c)]
    values = [column for column in numeric if not _only_counts(table, column)]
    values = values if values or empty else numeric

    def choice(group: Choice, column: int) -> Choice:
        title = table.names[column]
        name = group.name if values == [column] else f"{group.name}: {title}"
        return Choice(name if group.name else title, (title, *group.aliases), group.rows, column)

    choices = [choice(group, column) for group in named for column in values]
    if wanted is not None:
        column = table.lookup(wanted)
        if column is not None and column in allowed and not matching(choices, wanted):
            return [choice(group, column) for group in named]
        return pick(choices, wanted, [table.names[c] for c in free])
    if not values and empty and (numeric or len(empty) == len(free)):
        raise InputError(f"has no values in {listed(empty)}.")
    if not values:
        pointer = " If it is a log of events, use truce-narrate." * (CellKind.DATE in table.kinds)
        raise InputError(
            f"has no column of numbers among {listed(table.names)}; {table.place(0)} ends with "
            f"{table.quote(len(table.kinds) - 1, 0)}. Check --delimiter and --header_line.{pointer}"
        )
    return choices


def _is_timed(table: Table, column: int) -> bool:
    """Whether a column measures how long something took. A sunrise or a bedtime does not."""
    meanings = (conventions.DURATION, conventions.TIMED, conventions.CLOCK, conventions.VALUE)
    return table.is_called(column, *meanings) and _holds_durations(table, column)


def _holds_durations(table: Table, column: int) -> bool:
    if table.kinds[column] not in (CellKind.CLOCK, CellKind.TEXT):
        return False
    texts = [text for text in table.sample_texts(column) if not is_missing(text)]
    return sum(map(is_duration, texts)) * 2 > len(texts)


def _only_counts(table: Table, column: int) -> bool:
    name = table.names[column]
    row_names = table.named and name == "column 1"
    return row_names or conventions.is_identifier(name) or conventions.STEP.rank(name) == 0


def numbers_in(table: Table, column: int, options: Options) -> Numbers:
    if _holds_durations(table, column):
        numbers = measured_durations(table, column)
    else:
        numbers = read_numbers(table, column, options.decimal)
    if not len(bad := np.flatnonzero(numbers.unreadable)):
        return numbers
    name, example = quoted(table.names[column]), table.quote(column, bad[0])
    if np.isnan(numbers.values).all():
        raise InputError(
            f"column {name} holds no numbers: {table.place(bad[0])} has {example}. Choose "
            "another with --column."
        )
    # A cell such as ">1000" or "3 million" may hold the very value that matters most.
    low, high = np.nanmin(numbers.values), np.nanmax(numbers.values)
    texts = as_cells(table.columns[column][bad]).categories()
    for code, text in enumerate(texts.names if options.missing is None else ()):
        figure = re.match(r"\D{0,8}?(-?\d[\d,]*(?:\.\d+)?)(?![.,]?\d|e[-+]?\d)", text)
        if figure and text[0] != "#" and not low <= float(figure[1].replace(",", "")) <= high:
            raise InputError(
                f"{table.place(bad[(texts.codes == code).argmax()])}: {quoted(text)} in {name} is "
                "no plain number, and may lie beyond all the others. Write it as one, or pass "
                f"--missing={shlex.quote(text)}."
            )
    table.warn(bad, f"taken as missing in {name}: {example} is not a finite number")
    return numbers


def _note_unused(table: Table, unused: list[int]) -> None:
    counts = table.of_kind(CellKind.NUMBER, among=unused)  # pandas' row numbers need no word.
    unused = [c for c in unused if c not in counts or table.names[c] not in ("column 1", "index")]
    kinds = {column: set(map(cell_kind, table.sample_texts(column))) for column in unused}
    numeric = [c for c in unused if kinds[c] & {CellKind.NUMBER, CellKind.CLOCK}]
    table.warn_of_columns(numeric, "not taken for measurements. To read one, pass --column")
    table.warn_of_columns(unused, "no numbers to tell")


def _note_shared_dates(table: Table, found: list[Series]) -> None:
    """Many points on one date may be several series, or times that were only partly read."""
    for series in found:
        assert series.times is not None
        if len(shared := np.flatnonzero(series.times[1:] == series.times[:-1])):
            table.warnings.append(
                f"{quoted(series.name)} has several points for {series.time_at(int(shared[0]))}, "
                "kept in the order of the file. If a column tells them apart, pass --name_column."
            )
            return
