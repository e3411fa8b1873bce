"""Finds the lines that are alike, with array operations on a block of text at a time.

A line's *shape* hides its digits and keeps its length, so lines of one shape have their fields in
the same places. Its *skeleton* cuts each word that holds a digit down to 0. A million lines have
some thousands of shapes and far fewer skeletons, and only the skeletons are parsed in Python.
"""

import collections
import io
import itertools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from narrative.files import one_line
from narrative.reading.values.cells import Cells

_NUMBERED_WORD = r"-*+(?=[\w-]*?\d)\w[\w-]*+"
_NUMBERED_WORDS = re.compile(rf"(?<![\w-]){_NUMBERED_WORD}(?:[./:]{_NUMBERED_WORD})*+", re.ASCII)
LONGEST_MESSAGE = 2000  # characters; what follows plays no part in grouping
LONGEST_LINE = 1 << 20  # bytes of a line that are looked at
REMEMBERED_BYTES = 100_000_000  # of skeletons; past this, they are found afresh
_BLOCK = 1 << 18  # bytes handled at once, to stay in the cache
_FEW_SHAPES = 20_000
# Each 16 bits in the opposite order
_MIRROR = np.packbits(np.unpackbits(np.arange(1 << 16, dtype=">u2").view("u1")), bitorder="little")


class Shaped(NamedTuple):
    lines: Cells  # without their line ends
    codes: np.ndarray  # for each line, the number of its shape
    shapes: list[bytes]  # with line ends, and with masking's `HIDDEN` for each hidden byte


def wording_of(message: str) -> str:
    """One message's skeleton, as text.

    >>> wording_of("user  alice-7 took 35ms")
    'user 0 took 0'
    """
    return " ".join(_NUMBERED_WORDS.sub("0", one_line(message[:LONGEST_MESSAGE])).split())


def blocks(data: bytes) -> Iterator[np.ndarray]:
    """Some whole lines at a time."""
    text, start = np.frombuffer(data, np.uint8), 0
    while start < len(data):
        end = data.rfind(b"\n", start, start + _BLOCK) + 1 or data.index(b"\n", start) + 1
        yield text[start:end]
        start = end


def shaped(data: bytes) -> Shaped:
    """The lines of a text that ends with a line end."""
    found = finely_shaped(data) or _shaped(data, _numbered_words, len(data))
    assert found
    return found


def finely_shaped(data: bytes) -> Shaped | None:
    """With only digits hidden, which is quickest, or ids too. None if that leaves many shapes."""
    return _shaped(data, _digits, _FEW_SHAPES) or _shaped(data, _hexadecimal_ids, _FEW_SHAPES)


def _shaped(data: bytes, hidden: Callable[[np.ndarray], np.ndarray], few: int) -> Shaped | None:
    known: dict[bytes, int] = collections.defaultdict(itertools.count().__next__)
    parts, count = [], 0
    for block in blocks(data):
        shapes = hidden(block).view(np.uint8)
        np.negative(shapes, out=shapes)
        shapes |= block
        parts.append(np.fromiter(map(known.__getitem__, io.BytesIO(shapes.tobytes())), np.int32))
        count += len(parts[-1])
        if len(known) > max(few, count // 4):
            return None
    codes = np.concatenate(parts)
    lengths = np.fromiter(map(len, known), np.int32).take(codes)
    return Shaped(lines_of(data, lengths), codes, list(known))


def lines_of(data: bytes, lengths: np.ndarray) -> Cells:
    """The lines that have these lengths with their line ends."""
    ends = np.cumsum(lengths, dtype=np.int32)
    return Cells(data, ends - lengths, ends - 1)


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
    return _MIRROR.view("<u2").take(bits.view("<u2")[::-1], mode="wrap").view("<u8")


def _spread(marks: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Extends each marked bit to the high end of its run of bits, by the carry of a sum."""
    marks = (((marks + runs) ^ runs) | marks) & runs
    # The carry is passed on once, so a digit hides at least 64 letters. Any others only cost time.
    marks[1:] |= (marks[:-1] >> 63) & runs[1:]
    return (((marks + runs) ^ runs) | marks) & runs
