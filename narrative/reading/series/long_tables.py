"""Tables that stack several series, with a column that names the series of each row."""

import re

import numpy as np

from narrative.data.log import Categories
from narrative.errors import InputError
from narrative.files import one_line
from narrative.reading.series.axis import Axis
from narrative.reading.tables.overlaps import counted_once
from narrative.reading.values import conventions
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table, combined, listed, quoted, renamed, single_spaced

_MOST_NAME_COLUMNS = 4
Group = tuple[str, tuple[str, ...], slice | np.ndarray]  # a name, other names, and rows


def groups(table: Table, keys: list[int], axis: Axis, options: Options) -> list[Group]:
    """Each series of a long table, or the only one of another."""
    # Spacing is made regular, but case is kept: mW is not MW.
    parts = [renamed(table.categories(key), single_spaced) for key in keys]
    whole = combined(parts, ", ") if keys else Categories(np.zeros(len(table), np.int32), ())
    kept = np.ones(len(table), bool)
    if axis.times is not None:
        kept = counted_once(table, axis.times, whole.codes, options, events=False)
    if not keys:
        return [("", (), slice(None) if kept.all() else np.flatnonzero(kept))]
    order = np.argsort(whole.codes, kind="stable")
    order = order[kept[order]]
    found: list[Group] = []
    for rows in np.split(order, np.flatnonzero(np.diff(whole.codes[order])) + 1):
        own = [part.name(rows[0]) or "" for part in parts]
        pairs = [f"{table.names[key]}={name}" for key, name in zip(keys, own, strict=True)]
        name = whole.name(rows[0]) or "unnamed"
        found.append((", ".join(pairs) if name.isdecimal() else name, (name, *own, *pairs), rows))
    return found


def name_columns(table: Table, free: list[int], axis: Axis, options: Options) -> list[int]:
    """The columns that tell one series of a long table from another."""
    if options.name_column is not None:
        return table.find(options.name_column, "name_column")
    texts = table.of_kind(CellKind.TEXT, among=free)
    numeric = table.of_kind(CellKind.NUMBER, among=free)
    codes_of_names = numeric if len(numeric) > 1 else []  # A lone column of numbers is the values.
    named = table.called(conventions.SERIES_NAME, texts + codes_of_names)
    ids = [c for c in codes_of_names if conventions.is_identifier(table.names[c])]
    ids = [c for c in ids if table.names[c] not in conventions.ROW_INDEX]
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
        sure = moments is not None and conventions.SERIES_NAME.rank(table.names[column]) == 0
        recurs = sure or count - 1 <= len(table) / 2
        if column in constant or not recurs or len(keys) == _MOST_NAME_COLUMNS:
            continue
        finer_group, finer_cell = (_renumbered(coarse * count + codes) for coarse in (group, cell))
        before, after = int(cell.max()) + 1, int(finer_cell.max()) + 1
        repeats = len(table) - before
        separates = (
            moments is not None
            and repeats * 10 >= len(table)
            and (after >= 1.5 * before or (after - before) >= 0.9 * repeats)
        )
        by_name = column in named and column in texts and not keys
        if finer_group.max() > group.max() and (
            separates or by_name or (not keys and _stacked(codes, moments))
        ):
            keys.append(column)
            group, cell = finer_group, finer_cell
    sole = [c for c in constant if c in named and c in texts and table.categories(c).names]
    unnamed_values = table.called(conventions.VALUE, free)
    return keys or (sole[:1] if unnamed_values else [])


def _renumbered(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_inverse=True)[1]


def _stacked(codes: np.ndarray, moments: np.ndarray | None) -> bool:
    """Whether the time starts again just where the name changes."""
    if moments is None:
        return False
    changes = codes[1:] != codes[:-1]
    if changes.sum() >= min(codes.max() + 1, len(codes) // 2):
        return False
    steps = np.diff(moments)
    return any(
        (turns & changes).any() and not (turns & ~changes).any() for turns in (steps < 0, steps > 0)
    )


def stated_unit(
    table: Table, columns: dict[int, Categories], rows: slice | np.ndarray
) -> str | None:
    """The unit that all of a series' rows give, in one of `unit_columns`."""
    for column, texts in columns.items():
        names = tuple(texts.names[code] for code in np.unique(texts.codes[rows]) if code >= 0)
        if table.names[column] in conventions.INDICATOR:
            names = tuple(re.findall(r"\(([^()]+)\)$", names[0])) if len(names) == 1 else ()
        elif len(names) > 1:
            raise InputError(
                f"the rows of one series have different units ({listed(names, 4)}). To part them, "
                f"add {quoted(table.names[column])} to --name_column."
            )
        if len(names) == 1:
            return one_line(names[0])
    return None


def unit_columns(table: Table) -> dict[int, Categories]:
    """Columns of units, and then of indicators such as "GDP (current US$)"."""
    texts = table.of_kind(CellKind.TEXT)
    meanings = (conventions.UNIT, conventions.INDICATOR)
    return {c: table.categories(c) for names in meanings for c in table.called(names, texts)}
