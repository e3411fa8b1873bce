"""From a table to its series: in columns, stacked under a column of names, or in rows."""

import dataclasses
import re
import shlex

import numpy as np

from narrative.data.series import Series
from narrative.errors import InputError
from narrative.reading.series.axis import row_axis
from narrative.reading.series.choices import Choice, matching, pick
from narrative.reading.series.long_tables import (
    Group,
    groups,
    name_columns,
    stated_unit,
    unit_columns,
)
from narrative.reading.series.mixtures import unmixed
from narrative.reading.series.wide_tables import (
    calendar_unfolded,
    period_columns,
    series_in_rows,
    undated_columns,
)
from narrative.reading.tables.headers import unit_in
from narrative.reading.tables.spellings import judge_columns
from narrative.reading.values import conventions
from narrative.reading.values.durations import is_duration, measured_durations
from narrative.reading.values.kinds import CellKind, cell_kind, column_kinds
from narrative.reading.values.missing import CodeFinder
from narrative.reading.values.numerals import Numbers, is_missing, read_numbers
from narrative.reading.values.options import NONE, Options
from narrative.reading.values.table import Table, as_cells, distinct_names, listed, quoted


def series_in(table: Table, options: Options) -> list[Series]:
    if table.secret_numbers:
        table.warn_of_columns(
            table.secret_numbers, "the numbers look secret. If not, pass --reveal"
        )
        table.flaws += table.warnings[-1:]
    with table.explaining_errors():
        judge_columns(table, options)
        parts = [] if options.time_column == NONE else unmixed(table)
        return _series_of_parts(parts, options) if parts else _series(table, options)


def _series_of_parts(parts: list[tuple[str, Table]], options: Options) -> list[Series]:
    whole = dataclasses.replace(options, column=None, time_column=None)
    found = [(s, suffix) for suffix, part in parts for s in _series(_judged(part), whole)]
    names = distinct_names([series.name + suffix for series, suffix in found])
    choices = [
        Choice(name, (series.name, suffix.strip(" ()")), index, slice(None))
        for index, (name, (series, suffix)) in enumerate(zip(names, found, strict=True))
    ]
    choices = pick(choices, options.column)
    return [dataclasses.replace(found[c.column][0], name=c.name) for c in choices]


def _judged(table: Table) -> Table:
    return dataclasses.replace(table, kinds=column_kinds(table))


def _series(table: Table, options: Options) -> list[Series]:
    if options.time_column is None:
        if periods := period_columns(table):
            return series_in_rows(table, periods, options)
        wanted = None if options.column is None else table.lookup(options.column)
        if wanted is None and (unfolded := calendar_unfolded(table)) is not None:
            table = _judged(unfolded)
        elif wanted is None and (points := undated_columns(table)):
            return series_in_rows(table, points, options)
    axis = row_axis(table, options)
    others = [column for column in range(len(table.kinds)) if column not in axis.columns]
    free = [column for column in others if column not in axis.spare]
    keys = name_columns(table, free, axis, options)
    stacked = groups(table, keys, axis, options)
    choices = _chosen(table, [c for c in free if c not in keys], stacked, options.column, others)
    numbers = {c: _numbers(table, c, options) for c in dict.fromkeys(x.column for x in choices)}
    # A column of units belongs to the values only where there is one column of them.
    measured = [c for c in table.of_kind(CellKind.NUMBER, among=free) if c not in keys]
    units = unit_columns(table) if len(measured) == 1 else {}
    keys += [column for column in units if table.names[column] in conventions.UNIT]
    finder, found = CodeFinder(table, options), []
    for choice in choices:
        own, title = numbers[choice.column], table.names[choice.column]
        unit = own.unit or table.units.get(choice.column) or unit_in(title)
        unit = unit or stated_unit(table, units, choice.rows)
        rows = np.arange(len(table))[choice.rows] if isinstance(choice.rows, slice) else choice.rows
        values = finder.cleaned(own.values[choice.rows], rows, choice.name, unit)
        found.append(
            axis.series(choice.name, values, own.unreadable[choice.rows], choice.rows, unit)
        )
    finder.warn()
    if options.column is None:
        _note_unused(table, [c for c in others if c not in numbers and c not in keys])
    if axis.times is not None and axis.times.period is not None:
        _note_shared_dates(table, found)
    return found


def _note_unused(table: Table, unused: list[int]) -> None:
    unnamed = ("column 1", "index")  # pandas' row numbers, in a file or in a frame
    unused = [
        c for c in unused if table.names[c] not in unnamed or table.kinds[c] is not CellKind.NUMBER
    ]
    numeric = table.of_kind(CellKind.NUMBER, CellKind.CLOCK, among=unused)
    table.warn_of_columns(numeric, "not taken for measurements. To read one, pass --column")
    table.warn_of_columns(unused, "no numbers to tell")


def _note_shared_dates(table: Table, found: list[Series]) -> None:
    """Many points on one date may be several series, or times that were only partly read."""
    for series in found:
        assert series.times is not None
        shared = np.flatnonzero(series.times[1:] == series.times[:-1])
        if len(shared):
            table.warnings.append(
                f"{quoted(series.name)} has several points for {series.time_at(int(shared[0]))}, "
                "kept in the order of the file. If a column tells them apart, pass --name_column."
            )
            return


def _numbers(table: Table, column: int, options: Options) -> Numbers:
    if _holds_durations(table, column):
        numbers = measured_durations(table, column)
    else:
        numbers = read_numbers(table, column, options.decimal)
    bad = np.flatnonzero(numbers.unreadable)
    if len(bad):
        name, example = quoted(table.names[column]), table.quote(column, bad[0])
        if np.isnan(numbers.values).all():
            raise InputError(
                f"column {name} holds no numbers: {table.place(bad[0])} has {example}. Choose "
                "another with --column."
            )
        if options.missing is None:
            _refuse_lost_peaks(table, column, numbers)
        table.warn(bad, f"taken as missing in {name}: {example} is not a finite number")
    return numbers


def _refuse_lost_peaks(table: Table, column: int, numbers: Numbers) -> None:
    """A cell such as ">1000" or "3 million" may hold the very value that matters most."""
    bad = np.flatnonzero(numbers.unreadable)
    low, high = np.nanmin(numbers.values), np.nanmax(numbers.values)
    texts = as_cells(table.columns[column][bad]).categories()
    for code, text in enumerate(texts.names):
        figure = re.match(r"\D{0,8}?(-?\d[\d,]*(?:\.\d+)?)(?![.,]?\d|e[-+]?\d)", text)
        if figure and text[0] != "#" and not low <= float(figure[1].replace(",", "")) <= high:
            raise InputError(
                f"{table.place(bad[(texts.codes == code).argmax()])}: {quoted(text)} in "
                f"{quoted(table.names[column])} is no plain number, and may lie beyond all the "
                f"others. Write it as one, or pass --missing={shlex.quote(text)}."
            )


def _chosen(
    table: Table, free: list[int], stacked: list[Group], wanted: str | None, allowed: list[int]
) -> list[Choice]:
    empty = [table.names[column] for column in table.of_kind(CellKind.EMPTY, among=free)]
    numeric = [c for c in free if table.kinds[c] is CellKind.NUMBER or _is_timed(table, c)]
    values = [column for column in numeric if not _only_counts(table, column)]
    if not values and not empty:
        values = numeric

    def choices(columns: list[int]) -> list[Choice]:
        found = []
        for group, aliases, rows in stacked:
            for column in columns:
                title = table.names[column]
                name = group if values == [column] else f"{group}: {title}"
                found.append(Choice(name if group else title, (title, *aliases), column, rows))
        return found

    if wanted is not None:
        column = table.lookup(wanted)
        if column is not None and column in allowed and not matching(choices(values), wanted):
            return choices([column])
        return pick(choices(values), wanted, [table.names[c] for c in free])
    if not values:
        if empty and (numeric or len(empty) == len(free)):
            raise InputError(f"has no values in {listed(empty)}.")
        pointer = (
            " If it is a log of events, use truce-narrate." if CellKind.DATE in table.kinds else ""
        )
        raise InputError(
            f"has no column of numbers among {listed(table.names)}; {table.place(0)} ends with "
            f"{table.quote(len(table.kinds) - 1, 0)}. Check --delimiter and --header_line.{pointer}"
        )
    for column in table.of_kind(CellKind.TEXT, among=free):
        if table.named and column not in values:
            texts = table.sample_texts(column)
            if sum(cell_kind(text) is CellKind.NUMBER for text in texts) * 5 > len(texts):
                table.warnings.append(
                    f"Column {quoted(table.names[column])} is left out, since most of it is not "
                    "numbers. Pass --column to read it all the same."
                )
    return choices(values)


def _holds_durations(table: Table, column: int) -> bool:
    if table.kinds[column] not in (CellKind.CLOCK, CellKind.TEXT):
        return False
    texts = [text for text in table.sample_texts(column) if not is_missing(text)]
    return sum(map(is_duration, texts)) * 2 > len(texts)


def _is_timed(table: Table, column: int) -> bool:
    """Whether a column measures how long something took. A sunrise or a bedtime does not."""
    meanings = (conventions.DURATION, conventions.TIMED, conventions.CLOCK, conventions.VALUE)
    named = table.is_called(column, *meanings)
    return named and _holds_durations(table, column)


def _only_counts(table: Table, column: int) -> bool:
    name = table.names[column]
    row_names = table.named and name == "column 1"
    return row_names or conventions.is_identifier(name) or conventions.STEP.rank(name) == 0
