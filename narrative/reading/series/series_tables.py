"""From a table to its series: in columns, stacked under a column of names, or in rows."""

import re

import numpy as np

from narrative.errors import InputError
from narrative.reading.series.axis import row_axis
from narrative.reading.series.choices import Choice, pick
from narrative.reading.series.long_tables import groups, name_columns
from narrative.reading.series.wide_tables import (
    calendar_unfolded,
    period_columns,
    series_in_rows,
    undated_columns,
)
from narrative.reading.tables.clock_columns import spell_out_clocks
from narrative.reading.tables.headers import unit_in
from narrative.reading.values import conventions
from narrative.reading.values.kinds import CellKind, cell_kind, column_kinds
from narrative.reading.values.numerals import Numbers, read_numbers
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table, listed, offer, quoted
from narrative.series import Series


def series_in(table: Table, options: Options) -> list[Series]:
    with table.explaining_errors():
        return _series(table, options)


def _series(table: Table, options: Options) -> list[Series]:
    spell_out_clocks(table)
    kinds = column_kinds(table)
    if options.time_column is None:
        if periods := period_columns(table, kinds):
            return series_in_rows(table, kinds, periods, options)
        unfolded = calendar_unfolded(table, kinds)
        if unfolded is not None and (
            options.column is None or table.lookup(options.column) is None
        ):
            table, kinds = unfolded, column_kinds(unfolded)
        elif unfolded is None and (points := undated_columns(table, kinds)):
            return series_in_rows(table, kinds, points, options)
    axis = row_axis(table, kinds, options)
    free = [column for column in range(len(kinds)) if column not in axis.columns]
    keys = name_columns(table, kinds, free, axis, options)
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
    _note_placeholders(table, column, numbers.values)
    return numbers


def _chosen(
    table: Table, kinds: list[CellKind], free: list[int], keys: list[int], wanted: str | None
) -> list[Choice]:
    numeric = [column for column in free if kinds[column] is CellKind.NUMBER]
    values = [column for column in numeric if not _only_counts(table, column)] or numeric
    stacked = groups(table, keys)

    def choices(columns: list[int]) -> list[Choice]:
        found = []
        for group, aliases, rows in stacked:
            for column in columns:
                title = table.names[column]
                name = (
                    title
                    if not group
                    else group
                    if len(values) == 1 and column in values
                    else f"{group}: {title}"
                )
                found.append(Choice(name, (title, *aliases), column, rows))
        return found

    if wanted is not None:
        picked = pick(choices(values), wanted)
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
        if free and all(kinds[column] is CellKind.EMPTY for column in free):
            raise InputError(f"has no values in {listed([table.names[c] for c in free])}.")
        pointer = " If it is a log of events, use truce-narrate." if CellKind.DATE in kinds else ""
        raise InputError(
            f"has no column of numbers among {listed(table.names)}; {table.place(0)} ends with "
            f"{table.quote(len(kinds) - 1, 0)}. Check --delimiter and --header_line.{pointer}"
        )
    for column in free:
        if kinds[column] is CellKind.TEXT and table.named:
            texts = table.sample_texts(column)
            if sum(cell_kind(text) is CellKind.NUMBER for text in texts) * 5 > len(texts):
                table.warnings.append(
                    f"Column {quoted(table.names[column])} is left out, since most of it is not "
                    "numbers. Pass --column to read it all the same."
                )
    return choices(values)


def _only_counts(table: Table, column: int) -> bool:
    name = table.names[column]
    row_names = table.named and name == "column 1"
    return row_names or conventions.is_identifier(name) or conventions.STEP.rank(name) == 0


def _note_placeholders(table: Table, column: int, values: np.ndarray) -> None:
    """Some exports write -999 for missing. It may be a true value, so it is only pointed out."""
    lowest = np.fmin.reduce(values)
    if re.fullmatch(r"-(9{3,}(\.9+)?|99\.9+)", f"{lowest:.10g}"):
        table.warn(
            np.flatnonzero(values == lowest),
            f"with {lowest:.10g} in {quoted(table.names[column])}, read as a value. If it stands "
            "for missing, replace it with NA",
        )
