"""Tables whose columns are periods: a series on each row, or a year on each row."""

import re

import numpy as np

from narrative.data.series import Series
from narrative.errors import InputError
from narrative.reading.series.axis import Axis, period_axis
from narrative.reading.series.choices import Choice, pick
from narrative.reading.series.long_tables import stated_unit, unit_columns
from narrative.reading.series.mixtures import period_of
from narrative.reading.tables.headers import period_text
from narrative.reading.values import conventions, fiscal
from narrative.reading.values.cells import Cells, shape_of
from narrative.reading.values.kinds import FILLED, CellKind, cell_kind
from narrative.reading.values.missing import CodeFinder
from narrative.reading.values.numerals import read_numbers
from narrative.reading.values.options import NONE, Options
from narrative.reading.values.table import Table, as_cells, distinct_names, quoted
from narrative.reading.values.time_shapes import MONTHS, plain_word


def period_columns(table: Table) -> list[int]:
    """The columns named by years or dates, if they are most of the table's numbers."""
    if not table.named or CellKind.DATE in table.kinds:
        return []
    periods = [column for column, name in enumerate(table.names) if period_text(name)]
    others = set(table.of_kind(CellKind.NUMBER)).difference(periods)
    if len(periods) <= max(len(others), 1):
        return []
    # Where yearly totals stand among months, the commonest period is read.
    sizes = [period_of(shape_of(period_text(table.names[column]) or "")) for column in periods]
    usual = max(set(sizes), key=sizes.count)
    return [column for column, size in zip(periods, sizes, strict=True) if size == usual]


def undated_columns(table: Table) -> list[int]:
    """The points of series that lie in rows: under names of months, or after each row's name."""
    if CellKind.DATE in table.kinds:
        return []
    if table.named:
        months = [c for c, name in enumerate(table.names) if plain_word(name).rstrip(".") in MONTHS]
        return months if len(months) >= 4 else []
    points = list(range(1, len(table.kinds)))
    names = table.sample_texts(0)
    labelled = table.of_kind(CellKind.TEXT) == [0] and len(set(names)) == len(table)
    return points if labelled and len(points) > max(len(table), 3) else []


def calendar_unfolded(table: Table) -> Table | None:
    """A table of years by months or quarters, rewritten with a row for each period."""
    words = [plain_word(name).rstrip(".") for name in table.names]
    parts = [c for c, word in enumerate(words) if word in MONTHS or re.fullmatch("[qt][1-4]", word)]
    months = [column for column in parts if words[column] in MONTHS]
    parts = months or parts
    year, *_ = *table.fiscal, *table.called(conventions.DATE_PARTS["year"]), 0
    if len(parts) < 4 or table.kinds[year] is not CellKind.NUMBER or year in parts:
        return None
    numbers = read_numbers(table, year, None).values
    dated = (numbers >= 1000) & (numbers < 9999) & (numbers % 1 == 0)
    if dated.mean() <= 0.5:
        return None
    table.keep(dated, f"no year in {quoted(table.names[year])}", unread=False)
    rows = np.tile(np.arange(len(table)), len(parts))
    places = np.repeat(np.arange(len(parts)), len(table))
    starts = np.array([MONTHS[words[c]] - 1 if months else int(words[c][1]) * 3 - 3 for c in parts])
    numbers = numbers[dated][rows]
    naming = table.fiscal.get(year)
    for run in (starts, starts[::-1]):
        if (np.diff(run) < 0).any() and (np.diff(run) % 12 == (1 if months else 3)).all():
            numbers += fiscal.year_shifts(table, starts, int(run[0]), naming)[places]
            naming = None
    spare = [c for c in table.of_kind(CellKind.NUMBER) if c not in (year, *parts)]
    table.warn_of_columns(spare, "not one of the year's periods. To read one, pass --column")
    unfolded = table.stacked(parts)
    texts = [column for column in table.of_kind(CellKind.TEXT) if column not in parts]
    unfolded.names = ["period", "value", *(table.names[column] for column in texts)]
    within = Cells.of([words[column] for column in parts])[places]
    unfolded.columns.insert(0, as_cells(numbers).joined(" ", within))
    unfolded.columns += [table.columns[column][rows] for column in texts]
    unfolded.units, unfolded.fiscal = {}, {0: naming} if naming else {}
    return unfolded


def series_in_rows(table: Table, periods: list[int], options: Options) -> list[Series]:
    others = sorted(set(table.of_kind(*FILLED)).difference(periods))
    texts = {column: as_cells(table.columns[column]).texts() for column in others}
    names = _row_names(table, texts, options)
    choices = [
        Choice(name, tuple(cells[row] for cells in texts.values()), row, slice(None))
        for row, name in enumerate(names)
    ]
    choices = pick(choices, options.column)
    dates = [date for column in periods if (date := period_text(table.names[column]))]
    axis = period_axis(table, dates, options) if dates else Axis()
    numbers = read_numbers(table.stacked(periods), 0, options.decimal)
    values = numbers.values.reshape(len(periods), len(table))
    if np.isnan(values).all():
        raise InputError("has periods as columns, but no numbers under them.")
    choices = [c for c in choices if any(c.aliases) or not np.isnan(values[:, c.column]).all()]
    unreadable = numbers.unreadable.reshape(values.shape)
    bad = np.flatnonzero(unreadable.any(axis=0))
    table.warn(bad, "with cells that are not numbers, taken as missing")
    units = unit_columns(table)
    finder, found = CodeFinder(table, options), []
    for choice in choices:
        row = choice.column
        unit = numbers.unit or stated_unit(table, units, slice(row, row + 1))
        own = finder.cleaned(values[:, row].copy(), np.full(len(periods), row), choice.name, unit)
        found.append(axis.series(choice.name, own, unreadable[:, row], slice(None), unit))
    finder.warn()
    table.warn_of_columns(
        table.of_kind(CellKind.NUMBER, among=others), "not a period like the others"
    )
    return found


def _row_names(table: Table, texts: dict[int, list[str]], options: Options) -> list[str]:
    if keys := table.find(options.name_column or NONE, "name_column"):
        parts = [as_cells(table.columns[key]).texts() for key in keys]
    else:
        worded = [
            cells for cells in texts.values() if any(cell_kind(c) is CellKind.TEXT for c in cells)
        ]
        parts, distinct = [], 0
        for cells in worded or texts.values():
            count = len(set(zip(*parts, cells, strict=True)))
            if count > distinct and (count > 1 or len(table) == 1):
                parts.append(cells)
                distinct = count
    joined = [", ".join(filter(None, (part[row] for part in parts))) for row in range(len(table))]
    return distinct_names([name or table.place(row) for row, name in enumerate(joined)])
