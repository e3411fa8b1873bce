"""Tables of other shapes, rewritten with a point on each row and one kind of time."""

import dataclasses
import re
from typing import Any

import numpy as np

from narrative.errors import InputError
from narrative.reading.series.axis import Axis, period_axis
from narrative.reading.series.choices import Choice, pick, unit_columns
from narrative.reading.tables.headers import period_text
from narrative.reading.values import conventions, fiscal
from narrative.reading.values.cells import Cells, shape_of
from narrative.reading.values.kinds import FILLED, CellKind, cell_kind, column_kinds
from narrative.reading.values.numerals import read_numbers
from narrative.reading.values.options import NONE, Options
from narrative.reading.values.table import Table, as_cells, distinct_names, quoted
from narrative.reading.values.time_shapes import MONTHS, plain_word, time_shape

_PERIODS = ("year", "quarter", "month")


def side_by_side(table: Table) -> list[tuple[str, Table]]:
    """As in date, x, date, y: where times come again, under one name or after an empty column."""
    name = table.names[0]
    again = {c for c, own in enumerate(table.names) if own.rpartition(" (")[0] == name}
    firsts = sorted({0, *again, *table.of_kind(CellKind.DATE, among=table.after_gaps)})
    bounds = list(zip(firsts, [*firsts[1:], len(table.kinds)], strict=True))
    timed = table.kinds[0] is CellKind.DATE or name in conventions.TIME
    valued = all(CellKind.NUMBER in table.kinds[first + 1 : end] for first, end in bounds)
    parts = []
    for first, end in bounds if len(firsts) > 1 and timed and valued else ():
        part = dataclasses.replace(
            table,
            names=[name if first in again else table.names[first], *table.names[first + 1 : end]],
            columns=table.columns[first:end],
            units={c - first: unit for c, unit in table.units.items()},
            fiscal={c - first: naming for c, naming in table.fiscal.items()},
        )
        filled = np.logical_or.reduce([as_cells(cells).filled for cells in part.columns])
        parts.append(("", _judged(part.at(filled))))
    return parts


def by_period(table: Table) -> list[tuple[str, Table]]:
    """A table for the years, the quarters and the months in one column, and a word for each."""
    column = (table.called(conventions.TIME, range(len(table.names))[:30]) or [0])[0]
    cells = table.columns[column]
    sample = table.sample_texts(column) if isinstance(cells, Cells) else []
    if len({_period_of(shape_of(text)) for text in sample} - {-1}) < 2:
        return []
    periods = np.empty(len(cells), int)
    for shape, rows, _ in as_cells(cells).shapes():
        periods[rows] = _period_of(shape)
    counts = np.bincount(periods + 1)[1:]
    kinds = np.flatnonzero(counts > 1)
    periods[~np.isin(periods, kinds)] = counts.argmax()  # to be refused there
    names = [*table.names[:column], "period", *table.names[column + 1 :]]
    whole = dataclasses.replace(table, names=names, named=True)
    parts = [(f" ({_PERIODS[kind]}s)", _judged(whole.at(periods == kind))) for kind in kinds]
    return parts if len(parts) > 1 else []


def _period_of(shape: bytes) -> int:
    """0 for a year, 1 for a quarter, 2 for a month, and otherwise -1."""
    form = time_shape(shape)
    period = "year" if shape == b"0000" else form and form.period
    return _PERIODS.index(period) if period in _PERIODS else -1


def period_columns(table: Table) -> list[int]:
    """The columns named by years or dates, if they are most of the table's numbers."""
    if not table.named or CellKind.DATE in table.kinds:
        return []
    periods = {c: text for c, name in enumerate(table.names) if (text := period_text(name))}
    if len(periods) <= max(len(table.of_kind(CellKind.NUMBER) - periods.keys()), 1):
        return []
    # Where yearly totals stand among months, the commonest period is read.
    sizes = [_period_of(shape_of(text)) for text in periods.values()]
    usual = max(set(sizes), key=sizes.count)
    return [column for column, size in zip(periods, sizes, strict=True) if size == usual]


def undated_columns(table: Table) -> list[int]:
    """The points of series that lie in rows: under names of months, or after each row's name."""
    if CellKind.DATE in table.kinds:
        return []
    if table.named:
        months = [column for column, word in enumerate(_words(table)) if word in MONTHS]
        return months if len(months) >= 4 else []
    points = list(range(1, len(table.kinds)))
    labelled = table.of_kind(CellKind.TEXT) == [0] and len(set(table.sample_texts(0))) == len(table)
    return points if labelled and len(points) > max(len(table), 3) else []


def rows_unfolded(
    table: Table, periods: list[int], options: Options
) -> tuple[Table, Axis, list[Choice]]:
    """A table with a series on each row, and a point in each of the columns `periods`."""
    others = sorted(set(table.of_kind(*FILLED)).difference(periods))
    texts = [as_cells(table.columns[column]).texts() for column in others]
    cells = np.arange(len(periods) * len(table)).reshape(len(periods), len(table))
    choices = [
        Choice(name, tuple(own[row] for own in texts), cells[:, row])
        for row, name in enumerate(_row_names(table, texts, options))
    ]
    choices = pick(choices, options.column)
    dates = [date for column in periods if (date := period_text(table.names[column]))]
    axis = period_axis(table, dates, options) if dates else Axis()
    whole = _melted(table, periods, unit_columns(table))
    if not table.of_kind(*FILLED, among=periods):
        raise InputError("has periods as columns, but no numbers under them.")
    table.warn_of_columns(
        table.of_kind(CellKind.NUMBER, among=others), "not a period like the others"
    )
    return whole, axis, choices


def _row_names(table: Table, texts: list[list[str]], options: Options) -> list[str]:
    keys = table.find(options.name_column or NONE, "name_column")
    parts, distinct = [as_cells(table.columns[key]).texts() for key in keys], 0
    worded = [cells for cells in texts if CellKind.TEXT in map(cell_kind, cells)]
    for cells in [] if keys else worded or texts:
        count = len(set(zip(*parts, cells, strict=True)))
        if count > distinct and (count > 1 or len(table) == 1):
            parts, distinct = [*parts, cells], count
    joined = [", ".join(filter(None, (part[row] for part in parts))) for row in range(len(table))]
    return distinct_names([name or table.place(row) for row, name in enumerate(joined)])


def calendar_unfolded(table: Table) -> Table | None:
    """A table with a year on each row, and its months or quarters as columns."""
    words = _words(table)
    months = [column for column, word in enumerate(words) if word in MONTHS]
    parts = months or [c for c, word in enumerate(words) if re.fullmatch("[qt][1-4]", word)]
    year, *_ = *table.fiscal, *table.called(conventions.DATE_PARTS["year"]), 0
    if len(parts) < 4 or table.kinds[year] is not CellKind.NUMBER or year in parts:
        return None
    numbers = read_numbers(table, year, None).values
    dated = (numbers >= 1000) & (numbers < 9999) & (numbers % 1 == 0)
    if dated.mean() <= 0.5:
        return None
    table.keep(dated, f"no year in {quoted(table.names[year])}", unread=False)
    places = np.repeat(np.arange(len(parts)), len(table))
    starts = np.array([MONTHS[words[c]] - 1 if months else int(words[c][1]) * 3 - 3 for c in parts])
    numbers, naming = np.tile(numbers[dated], len(parts)), table.fiscal.get(year)
    for run in (starts, starts[::-1]):
        if (np.diff(run) < 0).any() and (np.diff(run) % 12 == (1 if months else 3)).all():
            numbers += fiscal.year_shifts(table, starts, int(run[0]), naming)[places]
            naming = None
    spare = [c for c in table.of_kind(CellKind.NUMBER) if c not in (year, *parts)]
    table.warn_of_columns(spare, "not one of the year's periods. To read one, pass --column")
    whole = _melted(table, parts, [c for c in table.of_kind(CellKind.TEXT) if c not in parts])
    whole.names[:1] = ["period", "value"]
    within = Cells.of([words[column] for column in parts])[places]
    whole.columns.insert(0, as_cells(numbers).joined(" ", within))
    whole.fiscal = {0: naming} if naming else {}
    return _judged(whole)


def _melted(table: Table, columns: list[int], texts: list[int]) -> Table:
    """A row for each cell of `columns`, which also has its own row's `texts`."""
    rows = np.tile(np.arange(len(table)), len(columns))
    title = f"{table.names[columns[0]]} to {table.names[columns[-1]]}"
    return dataclasses.replace(
        table,
        names=[title, *(table.names[column] for column in texts)],
        columns=[_stacked(table, columns), *(table.columns[column][rows] for column in texts)],
        kinds=[CellKind.NUMBER, *[CellKind.TEXT] * len(texts)],
        places=table.places_of(rows),
        units={},
        row_word="cell",
    )


def _stacked(table: Table, columns: list[int]) -> Cells | np.ndarray:
    parts: list[Any] = [table.columns[column] for column in columns]
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts)
    parts = list(map(as_cells, parts))
    if any(part.data is not parts[0].data for part in parts):
        return Cells.of([text for part in parts for text in part.texts()])
    starts, ends = np.hstack([[part.starts, part.ends] for part in parts])
    return dataclasses.replace(parts[0], starts=starts, ends=ends)


def _words(table: Table) -> list[str]:
    return [plain_word(name).rstrip(".") for name in table.names]


def _judged(table: Table) -> Table:
    return dataclasses.replace(table, kinds=column_kinds(table))
