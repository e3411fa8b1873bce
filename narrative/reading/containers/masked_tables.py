"""A table without its secrets. Cells are masked once they are split, so no delimiter is lost."""

import dataclasses

import numpy as np

from narrative.data.log import Categories
from narrative.reading.masking import masked_text
from narrative.reading.masking.cues import MASK
from narrative.reading.masking.names import names_a_secret
from narrative.reading.values.cells import Cells
from narrative.reading.values.kinds import TYPED, CellKind, cell_kind, column_kinds
from narrative.reading.values.table import Column, Table, Times, as_cells, distinct_names

_BETWEEN = "\n\0\n"  # no cell holds it, and no mask reaches across it
_SHORTEST_CARD = 15


def masked_table(table: Table) -> Table:
    kinds = column_kinds(table)
    return dataclasses.replace(
        table,
        names=distinct_names(_masked_all(table.names)),
        columns=[_masked_column(table, index, kind) for index, kind in enumerate(kinds)],
        units={column: masked_text(unit) for column, unit in table.units.items()},
        warnings=_masked_all(table.warnings),
        flaws=_masked_all(table.flaws),
    )


def _masked_column(table: Table, index: int, kind: CellKind) -> Column:
    column, name = table.columns[index], table.names[index]
    if isinstance(column, Times):
        return column
    of_digits = kind is CellKind.NUMBER
    if (kind not in TYPED or of_digits) and (
        names_a_secret(name, of_digits=of_digits) or _are_cards(table, index)
    ):
        # Numbered, since they may be all that tells subjects apart.
        found = table.categories(index)
        return _cells(found, [f"{MASK.decode()}{n + 1}" for n in range(len(found.names))])
    # Among numbers and times, only a subject's address can reach a text without being quoted.
    if not isinstance(column, Cells) or (kind in TYPED and not _has_at_sign(column)):
        return column
    found = column.categories()
    # One number in ten has a card's check digit, so one alone in its cell shows nothing.
    texts = [
        text if hidden != text and cell_kind(text) in TYPED else hidden
        for text, hidden in zip(found.names, _masked_all(found.names), strict=True)
    ]
    if texts == list(found.names):
        return column
    return _cells(found, distinct_names(texts) if name == "series" else texts)


def _are_cards(table: Table, index: int) -> bool:
    sample = set(as_cells(table.sample(index)).texts())
    long = [text for text in sample if len(text) >= _SHORTEST_CARD and text[0].isdigit()]
    return _masked_all(long).count(MASK.decode()) * 2 > len(sample)


def _has_at_sign(cells: Cells) -> bool:
    if b"@" not in cells.data:
        return False
    signs = np.flatnonzero(np.frombuffer(cells.data, np.uint8) == ord("@"))
    return bool((signs.searchsorted(cells.starts) < signs.searchsorted(cells.ends)).any())


def _masked_all(texts: list[str] | tuple[str, ...]) -> list[str]:
    whole = _BETWEEN.join(["", *(text.replace("\0", " ") for text in texts)])
    return masked_text(whole).split(_BETWEEN)[1:]


def _cells(found: Categories, texts: list[str]) -> Cells:
    return Cells.of([*texts, ""])[found.codes]
