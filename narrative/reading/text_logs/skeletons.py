"""Finds the lines that are alike, with array operations on a block of text at a time.

A line's *shape* hides its digits and keeps its length, so lines of one shape have their fields in
the same places. Its *skeleton* cuts each word that holds a digit down to 0. A million lines have
some thousands of shapes and far fewer skeletons, and only the skeletons are parsed in Python.
"""

import io
import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from narrative.files import one_line
from narrative.reading.values.cells import Cells

_NUMBERED_WORD = r"-*+(?=[\w-]*?\d)\w[\w-]*+"
_NUMBERED_WORDS = re.compile(rf"(?<![\w-]){_NUMBERED_WORD}(?:[./:]{_NUMBERED_WORD})*+", re.ASCII)
LONGEST_MESSAGE = 2000  # characters; what follows plays no part in grouping
LONGEST_LINE = 1 << 20  # bytes of a line that are looked at
REMEMBERED_BYTES = 100_000_000  # of shapes or skeletons; past this, they are found afresh
_BLOCK = 1 << 18  # bytes handled at once, to stay in the cache
_FEW_SHAPES = 20_000
_MIRROR = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Shaped(NamedTuple):
    lines: Cells  # without their line ends
    models: np.ndarray  # for each line, the row of one with its shape
    coarse_from: int  # From this row on, shapes hide whole words.


def wording_of(message: str) -> str:
    """One message's skeleton, as text.

    >>> wording_of("user  alice-7 took 35ms")
    'user 0 took 0'
    """
    return " ".join(_NUMBERED_WORDS.sub("0", one_line(message[:LONGEST_MESSAGE])).split())


def blocks(data: bytes) -> Iterator[tuple[int, np.ndarray]]:
    """Whole lines, and where they start. A line over the limit comes alone, and cut short."""
    text, start = np.frombuffer(data, np.uint8), 0
    while start < len(data):
        end = data.rfind(b"\n", start, start + _BLOCK) + 1 or data.index(b"\n", start) + 1
        block = text[start:end]
        yield (
            start,
            np.append(block[:LONGEST_LINE], block[-1]) if end - start > LONGEST_LINE else block,
        )
        start = end


def shaped(data: bytes) -> Shaped:
    """`data` ends with a line end."""
    known: dict[bytes, int] = {}
    starts: list[Any] = []
    models, count = [], 0
    # Hiding digits is quickest. While ids with letters keep making new shapes, more is hidden.
    ways, tried_from = [_digits, _hexadecimal_ids, _numbered_words], 0
    for start, block in blocks(data):
        if len(ways) > 1 and len(known) > max(_FEW_SHAPES, (count - tried_from) // 4):
            ways, tried_from = ways[1:], count
            known.clear()
        if len(known) * (start // max(count, 1) + 150) > REMEMBERED_BYTES:
            known.clear()
        lines = io.BytesIO(_hiding(ways[0](block), block)).readlines()
        firsts = map(known.setdefault, lines, itertools.count(count))
        models.append(np.fromiter(firsts, np.int32, len(lines)))
        starts += [start], np.flatnonzero(block[:-1] == ord("\n")) + (start + 1)
        count += len(lines)
    edges = np.concatenate([*starts, [len(data)]], dtype=np.int32)
    coarse_from = tried_from if len(ways) == 1 else count
    return Shaped(Cells(data, edges[:-1], edges[1:] - 1), np.concatenate(models), coarse_from)


def shapes_of(text: bytes) -> bytes:
    """The lines' shapes, with the ids hidden too."""
    block = np.frombuffer(text, np.uint8)
    return _hiding(_hexadecimal_ids(block), block)


def _hiding(marked: np.ndarray, block: np.ndarray) -> bytes:
    """The text with masking's `HIDDEN`, which has every bit set, for each marked byte."""
    shapes = np.negative(marked.view(np.uint8), out=marked.view(np.uint8))
    shapes |= block
    return shapes.tobytes()


def skeletons_of(block: np.ndarray) -> tuple[list[bytes], np.ndarray, np.ndarray]:
    """Each line's skeleton; where their bytes came from in `block`; and each line's first byte.

    In all lines of one skeleton, a field starts and ends at the same bytes of that skeleton.
    """
    numbered = _numbered_words(block)
    origins = np.flatnonzero(~(numbered & np.roll(numbered, 1)))
    text = np.where(numbered.take(origins), np.uint8(ord("0")), block.take(origins))
    firsts = np.append(0, np.flatnonzero(text == ord("\n"))[:-1] + 1)
    return text.tobytes().split(b"\n")[:-1], origins, firsts


def _digits(block: np.ndarray) -> np.ndarray:
    return block - np.uint8(ord("0")) < 10


def _hexadecimal_ids(block: np.ndarray) -> np.ndarray:
    """Marks the runs of 0 to 9 and a to f, which dashes may join, that hold a digit."""
    digit = _bits(_digits(block))
    run = digit | _bits(block - np.uint8(ord("a")) < 6)
    dashes = _bits(block == ord("-")) & _after(run) & _before(run)
    return _marks(_whole_runs(digit, run | dashes) & run, len(block))


def _numbered_words(block: np.ndarray) -> np.ndarray:
    """Marks the bytes of words that hold a digit, such as 35ms, blk_7, 10.0.0.1 or a whole UUID."""
    digit = _bits(_digits(block))
    hexadecimal = digit | _bits(block - np.uint8(ord("a")) < 6)
    word = (
        digit | _bits((block | np.uint8(32)) - np.uint8(ord("a")) < 26) | _bits(block == ord("_"))
    )
    word |= _bits(block == ord("-")) & _after(hexadecimal) & _before(hexadecimal)
    word |= _bits(block - np.uint8(ord("-")) < 14) & _after(digit) & _before(digit)  # - . / and :
    return _marks(_whole_runs(digit, word), len(block))


def _bits(marked: np.ndarray) -> np.ndarray:
    """A bit for each byte, so that one operation serves 64 of them."""
    bits = np.zeros(len(marked) // 64 + 1, "<u8")
    bits.view(np.uint8)[: -(-len(marked) // 8)] = np.packbits(marked, bitorder="little")
    return bits


def _marks(bits: np.ndarray, size: int) -> np.ndarray:
    return np.unpackbits(bits.view(np.uint8), count=size, bitorder="little").view(bool)


def _whole_runs(marks: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """The runs of bits that hold a mark."""
    return _spread(marks, runs) | _reversed(_spread(_reversed(marks), _reversed(runs)))


def _after(bits: np.ndarray) -> np.ndarray:
    moved = bits << 1
    moved[1:] |= bits[:-1] >> 63
    return moved


def _before(bits: np.ndarray) -> np.ndarray:
    moved = bits >> 1
    moved[:-1] |= bits[1:] << 63
    return moved


def _reversed(bits: np.ndarray) -> np.ndarray:
    return np.frombuffer(bits[::-1].byteswap().tobytes().translate(_MIRROR), "<u8")


def _spread(marks: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Extends each marked bit to the high end of its run of bits, by the carry of a sum."""
    marks = (((marks + runs) ^ runs) | marks) & runs
    # The carry is passed on once, so a digit hides at least 64 letters. Any others only cost time.
    marks[1:] |= (marks[:-1] >> 63) & runs[1:]
    return (((marks + runs) ^ runs) | marks) & runs
