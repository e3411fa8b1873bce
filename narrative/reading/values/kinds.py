"""What a cell or a column holds, judged from a sample."""

import enum
import functools
from collections.abc import Iterable

import numpy as np

from narrative.reading.values.cells import WIDEST, shape_of
from narrative.reading.values.numerals import is_missing, number_shape
from narrative.reading.values.table import Table, Times
from narrative.reading.values.time_shapes import time_shape


class CellKind(enum.Enum):
    EMPTY = enum.auto()  # or a sign for missing
    NUMBER = enum.auto()
    DATE = enum.auto()  # with or without a time of day
    CLOCK = enum.auto()  # a time of day alone
    TEXT = enum.auto()


TYPED = (CellKind.NUMBER, CellKind.DATE, CellKind.CLOCK)
FILLED = (*TYPED, CellKind.TEXT)


def cell_kind(text: str) -> CellKind:
    if not text:
        return CellKind.EMPTY
    return CellKind.TEXT if len(text) > WIDEST else _shape_kind(shape_of(text))


def commonest_kind(kinds: Iterable[CellKind]) -> CellKind:
    """The kind of at least half the filled cells, or else text."""
    every = list(kinds)
    if not (filled := len(every) - every.count(CellKind.EMPTY)):
        return CellKind.EMPTY
    best = max(TYPED, key=every.count)
    return best if every.count(best) * 2 >= filled else CellKind.TEXT


def column_kinds(table: Table) -> list[CellKind]:
    kinds = []
    for index, column in enumerate(table.columns):
        if isinstance(column, Times):
            kinds.append(CellKind.DATE)
        elif isinstance(column, np.ndarray):
            kinds.append(CellKind.EMPTY if np.isnan(column).all() else CellKind.NUMBER)
        else:
            sample = table.sample_texts(index)
            shapes = shape_of("\0".join(sample)).split(b"\0")  # A wide table has many samples.
            known = {shape: cell_kind(shape.decode()) for shape in {*shapes}}
            kind = commonest_kind(map(known.__getitem__, shapes))
            if kind is CellKind.EMPTY:  # The sample may have missed a few values among many NA.
                kind = commonest_kind(_shape_kind(shape) for shape, _, _ in column.shapes())
            kinds.append(kind)
    return kinds


@functools.lru_cache(maxsize=8192)
def _shape_kind(shape: bytes) -> CellKind:
    if is_missing(shape.decode(errors="replace")):
        return CellKind.EMPTY
    if b"0" not in shape:
        return CellKind.TEXT
    if number_shape(shape):
        return CellKind.NUMBER
    if form := time_shape(shape):
        return CellKind.DATE if form.period else CellKind.CLOCK
    return CellKind.TEXT
