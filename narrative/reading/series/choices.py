"""The series that a table holds, before their numbers are read: their names, rows and units."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from narrative.data.log import Categories
from narrative.errors import InputError
from narrative.files import one_line
from narrative.reading.series.axis import Axis
from narrative.reading.tables.overlaps import counted_once
from narrative.reading.values import conventions
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.options import Options
from narrative.reading.values.table import (
    Table,
    combined,
    fold,
    listed,
    offer,
    quoted,
    renamed,
    single_spaced,
)

_MOST_NAME_COLUMNS = 4


class Choice(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    rows: slice | np.ndarray = slice(None)
    column: int = 0


def pick(choices: list[Choice], wanted: str | None, others: Sequence[str] = ()) -> list[Choice]:
    """Those that --column asks for. A refusal offers their names, or else the `others`."""
    if wanted is None or (picked := matching(choices, wanted)):
        return choices if wanted is None else picked
    names = [choice.name for choice in choices] or others
    raise InputError(f"--column: no series is named {quoted(wanted)}. {offer(wanted, names)}")


def matching(choices: list[Choice], wanted: str) -> list[Choice]:
    return (
        [choice for choice in choices if choice.name == wanted]
        or [choice for choice in choices if fold(choice.name) == fold(wanted)]
        or [choice for choice in choices if fold(wanted) in map(fold, choice.aliases)]
    )


def groups(table: Table, keys: list[int], axis: Axis, options: Options) -> list[Choice]:
    """The rows of each name in the columns `keys`. Without any, all rows, which have no name."""
    # Spacing is made regular, but case is kept: mW is not MW.
    parts = [renamed(table.categories(key), single_spaced) for key in keys]
    whole = combined(parts, ", ") if keys else Categories(np.zeros(len(table), np.int32), ())
    kept = np.ones(len(table), bool)
    if axis.times is not None:
        kept = counted_once(table, axis.times, whole.codes, options, events=False)
    if not keys:
        return [Choice("", (), slice(None) if kept.all() else np.flatnonzero(kept))]
    order = np.argsort(whole.codes, kind="stable")
    order, found = order[kept[order]], []
    for rows in np.split(order, np.flatnonzero(np.diff(whole.codes[order])) + 1):
        own = [part.name(rows[0]) or "" for part in parts]
        pairs = [f"{table.names[key]}={name}" for key, name in zip(keys, own, strict=True)]
        name = whole.name(rows[0]) or "unnamed"
        title = ", ".join(pairs) if name.isdecimal() else name
        found.append(Choice(title, (name, *own, *pairs), rows))
    return found


def name_columns(table: Table, free: list[int], axis: Axis, options: Options) -> list[int]:
    """The columns that tell one series of a long table from another."""
    if options.name_column is not None:
        return table.find(options.name_column, "name_column")
    texts, numeric = (table.of_kind(kind, among=free) for kind in (CellKind.TEXT, CellKind.NUMBER))
    coded = numeric if len(numeric) > 1 else []  # A lone column of numbers is the values.
    named = table.called(conventions.SERIES_NAME, texts + coded)
    ids = [c for c in coded if conventions.is_identifier(table.names[c])]
    ids = [c for c in ids if table.names[c] not in conventions.ROW_INDEX]
    if not (candidates := list(dict.fromkeys(named + texts + ids))[:20]):
        return []
    moments, keys, sole = axis.keys, list[int](), []
    group = np.zeros(len(table), np.int64)  # each row's series, and its series and time together
    cell = group if moments is None else _renumbered(moments)
    for column in candidates:
        codes = table.categories(column).codes.astype(np.int64) + 1
        count, by_name = int(codes.max()) + 1, column in named and column in texts
        if (codes == codes[0]).all():
            sole += [column] * (by_name and count > 1)
            continue
        sure = moments is not None and conventions.SERIES_NAME.rank(table.names[column]) == 0
        if not (sure or count - 1 <= len(table) / 2) or len(keys) == _MOST_NAME_COLUMNS:
            continue
        finer_group, finer_cell = (_renumbered(coarse * count + codes) for coarse in (group, cell))
        before, after = int(cell.max()) + 1, int(finer_cell.max()) + 1
        repeats = len(table) - before
        parts_ties = after >= 1.5 * before or after - before >= 0.9 * repeats
        separates = moments is not None and repeats * 10 >= len(table) and parts_ties
        leads = not keys and (by_name or (moments is not None and _restart(codes, moments)))
        if finer_group.max() > group.max() and (separates or leads):
            keys.append(column)
            group, cell = finer_group, finer_cell
    return keys or (sole[:1] if table.called(conventions.VALUE, free) else [])


def _renumbered(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_inverse=True)[1]


def _restart(codes: np.ndarray, moments: np.ndarray) -> bool:
    """Whether the time starts again just where the name changes."""
    changes, steps = codes[1:] != codes[:-1], np.diff(moments)
    few = changes.sum() < min(codes.max() + 1, len(codes) // 2)
    return few and any(turns.any() and changes[turns].all() for turns in (steps < 0, steps > 0))


def unit_columns(table: Table, keys: Sequence[int] = ()) -> list[int]:
    """Columns of units, of indicators such as "GDP (current US$)", and of currencies."""
    texts = table.of_kind(CellKind.TEXT)
    units = table.called(conventions.UNIT, texts) + table.called(conventions.INDICATOR, texts)
    return units + [c for c in table.called(conventions.MONEY, texts) if c not in keys]


def stated_unit(table: Table, columns: list[int], rows: slice | np.ndarray) -> str | None:
    """The unit that all of a series' rows give, in one of `unit_columns`."""
    for column in columns:
        texts = table.categories(column)
        names = [texts.names[code] for code in np.unique(texts.codes[rows]) if code >= 0]
        if table.names[column] in conventions.INDICATOR:
            names = re.findall(r"\(([^()]+)\)$", names[0]) if len(names) == 1 else []
        elif len(names) > 1:
            raise InputError(
                f"the rows of one series have different units ({listed(names, 4)}). To part them, "
                f"add {quoted(table.names[column])} to --name_column."
            )
        if len(names) == 1:
            return one_line(names[0])
    return None
