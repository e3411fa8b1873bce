"""A table without its secrets. Cells are masked once they are split, so no delimiter is lost."""

import dataclasses
import operator
import re
from collections.abc import Sequence

import numpy as np

from narrative.reading.masking import masked_text
from narrative.reading.masking.cues import MASK
from narrative.reading.masking.names import Telling, telling
from narrative.reading.values.cells import Cells
from narrative.reading.values.durations import is_duration
from narrative.reading.values.kinds import TYPED, CellKind, column_kinds
from narrative.reading.values.table import Column, Table, Times, distinct_names

_BETWEEN = "\n\0\n"  # no cell holds it, and no mask reaches across it
_MASK = MASK.decode()
_SHORTEST_TOKEN = 8  # characters; shorter ones are words, or the symbols of coins
_SHORTEST_CARD = 12  # digits
_FEWEST_CARDS = 4  # One number in ten has the right check digit by chance.
# Numbers under any other name, such as failed_password, are a measure.
_CODE = re.compile(
    r"(?:(?:user|account|admin|db|card).?)?(?:(?:pass(?:word|wd|code)|pwd)=\d{4,}|cv[vc]2?=\d+)",
    re.IGNORECASE,
)
_LETTERS = str.maketrans("0123456789", "jabcdefghi")  # since ***1 would be read as a number


def masked_table(table: Table) -> Table:
    kinds = column_kinds(table)
    secret = [_holds_only_secrets(table, index, kind) for index, kind in enumerate(kinds)]
    # The columns of a file share its text, which is searched once.
    texts = {id(one.data): one.data for one in table.columns if isinstance(one, Cells)}
    signs = {key: _at_signs(text) for key, text in texts.items()}
    # Among numbers and times, only a subject's address can reach a text without being quoted.
    columns = [
        _masked_column(table, c, kinds[c], secret[c])
        if secret[c] or kinds[c] not in TYPED or _has_any(column, signs)
        else column
        for c, column in enumerate(table.columns)
    ]
    return dataclasses.replace(
        table,
        names=distinct_names(_masked_all(table.names)),
        columns=columns,
        kinds=kinds if all(map(operator.is_, columns, table.columns)) else [],
        secret_numbers=[c for c, kind in enumerate(kinds) if secret[c] and kind in TYPED],
        units={column: masked_text(unit) for column, unit in table.units.items()},
        warnings=_masked_all(table.warnings),
        flaws=_masked_all(table.flaws),
    )


def _masked_column(table: Table, index: int, kind: CellKind, whole: bool) -> Column:
    column, name = table.columns[index], table.names[index]
    if isinstance(column, Times):
        return column
    found = table.categories(index)
    hidden = [_MASK] * len(found.names) if whole else _masked_all(found.names)
    if hidden == list(found.names):
        return column
    texts = []
    for number, (text, shown) in enumerate(zip(found.names, hidden, strict=True), 1):
        if shown == _MASK != text:  # It may be all that tells subjects apart.
            shown = f"{_MASK}{number}".translate(_LETTERS) if whole or kind not in TYPED else text
        texts.append(shown)
    return Cells.of([*(distinct_names(texts) if name == "series" else texts), ""])[found.codes]


def _holds_only_secrets(table: Table, index: int, kind: CellKind) -> bool:
    if kind not in (CellKind.TEXT, CellKind.NUMBER):
        return False
    name, cells = table.names[index], table.sample(index)
    short = isinstance(cells, Cells) and (cells.ends - cells.starts < _SHORTEST_CARD).all()
    if kind is CellKind.NUMBER and short and not _CODE.fullmatch(f"{name}=0000"):
        return False
    sample = set(table.sample_texts(index))
    is_telling = telling(name) >= Telling.SECRET
    if name.lower() == "token" and max(map(len, sample), default=0) < _SHORTEST_TOKEN:
        return False
    if kind is CellKind.TEXT and (is_telling or name.endswith("_KEY")):
        return not all(map(is_duration, sample))
    if sum(bool(_CODE.fullmatch(f"{name}={text}")) for text in sample) * 2 > len(sample):
        return True
    card = "card " if re.search(r"(?i)card(?![a-z]|.id)|^pan$", name) else ""
    long = [card + text for text in sample if len(text) >= _SHORTEST_CARD and text[0].isdigit()]
    cards = _masked_all(long).count(card + _MASK) if long else 0
    return cards * 2 > len(sample) and (bool(card) or cards >= _FEWEST_CARDS)


def _at_signs(text: bytes) -> np.ndarray:
    return np.flatnonzero(np.frombuffer(text if b"@" in text else b"", np.uint8) == ord("@"))


def _has_any(cells: Column, places: dict[int, np.ndarray]) -> bool:
    if not isinstance(cells, Cells) or not len(own := places[id(cells.data)]):
        return False
    return bool((own.searchsorted(cells.starts) < own.searchsorted(cells.ends)).any())


def _masked_all(texts: Sequence[str]) -> list[str]:
    whole = _BETWEEN.join(["", *(text.replace("\0", " ") for text in texts)])
    return masked_text(whole).split(_BETWEEN)[1:]
