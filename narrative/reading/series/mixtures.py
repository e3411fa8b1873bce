"""Several tables in one: side by side, or with years, quarters and months in one column."""

import dataclasses

import numpy as np

from narrative.reading.values import conventions
from narrative.reading.values.cells import Cells, shape_of
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.table import Table, as_cells
from narrative.reading.values.time_shapes import time_shape

_PERIODS = ("year", "quarter", "month")


def unmixed(table: Table) -> list[tuple[str, Table]]:
    """Each table within this one, with what to add to the names of its series; or none."""
    return _side_by_side(table) or _by_period(table)


def _side_by_side(table: Table) -> list[tuple[str, Table]]:
    """As in date, x, date, y: where times come again, under one name or after an empty column."""
    name = table.names[0]
    again = {c for c, own in enumerate(table.names) if own.rpartition(" (")[0] == name}
    firsts = sorted({0} | again | {c for c in table.after_gaps if table.kinds[c] is CellKind.DATE})
    timed = table.kinds[0] is CellKind.DATE or name in conventions.TIME
    bounds = list(zip(firsts, [*firsts[1:], len(table.kinds)], strict=True))
    if (
        len(firsts) < 2
        or not timed
        or not all(CellKind.NUMBER in table.kinds[a + 1 : b] for a, b in bounds)
    ):
        return []
    parts = []
    for first, end in bounds:
        columns = table.columns[first:end]
        part = dataclasses.replace(
            table,
            names=[name if first in again else table.names[first], *table.names[first + 1 : end]],
            columns=columns,
            units={c - first: unit for c, unit in table.units.items()},
            fiscal={c - first: naming for c, naming in table.fiscal.items()},
        )
        parts.append(("", part.at(np.logical_or.reduce([as_cells(c).filled for c in columns]))))
    return parts


def _by_period(table: Table) -> list[tuple[str, Table]]:
    column = (table.called(conventions.TIME, range(len(table.names))[:30]) or [0])[0]
    cells = table.columns[column]
    if not isinstance(cells, Cells):
        return []
    if len({period_of(shape_of(text)) for text in table.sample_texts(column)} - {-1}) < 2:
        return []
    periods = np.empty(len(cells), int)
    for shape, rows, _ in cells.shapes():
        periods[rows] = period_of(shape)
    counts = np.bincount(periods + 1, minlength=len(_PERIODS) + 1)[1:]
    if (counts > 1).sum() < 2:
        return []
    periods[~np.isin(periods, np.flatnonzero(counts > 1))] = counts.argmax()  # to be refused there
    names = [*table.names[:column], "period", *table.names[column + 1 :]]
    return [
        (f" ({word}s)", dataclasses.replace(table, names=names, named=True).at(periods == period))
        for period, word in enumerate(_PERIODS)
        if counts[period] > 1
    ]


def period_of(shape: bytes) -> int:
    """0 for a year, 1 for a quarter, 2 for a month, and otherwise -1."""
    form = time_shape(shape)
    period = "year" if shape == b"0000" else form and form.period
    return _PERIODS.index(period) if period in _PERIODS else -1
