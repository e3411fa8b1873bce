"""A column of text as spans of one buffer, so that a million cells cost no Python objects.

Numbers and times are parsed by *shape*: a cell with each digit replaced by 0. A column has few
shapes, so each is worked out once in Python, and its digits are then read for all rows at once.
"""

import dataclasses
import functools
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.data.log import Categories

WIDEST = 128  # bytes; a longer cell is neither a number nor a time
_CHUNK = 1 << 16  # rows handled at once, to stay in the cache
TO_SHAPE = bytes.maketrans(b"123456789", b"0" * 9)
_HASH_BITS = np.uint64(18)


def shape_of(text: str) -> bytes:
    return text.encode("utf-8", "replace").translate(TO_SHAPE)


def read_digits(matrix: np.ndarray, positions: Sequence[int]) -> np.ndarray:
    """The whole number that each row of `matrix` spells at up to 18 `positions`."""
    total: np.ndarray = np.zeros(len(matrix), np.int32 if len(positions) < 9 else np.int64)
    for position in positions:
        total *= 10
        total += matrix[:, position]
    total -= ord("0") * int("1" * len(positions) or 0)
    return total


@dataclasses.dataclass(frozen=True, eq=False)
class Cells:
    data: bytes  # UTF-8, without NUL
    starts: np.ndarray
    ends: np.ndarray
    doubled_quotes: bool = False  # whether "" stands for one quotation mark

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Cells":
        encoded = [text.strip().encode(errors="replace") for text in texts]
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        ends = np.cumsum(lengths)
        return cls(b"".join(encoded).replace(b"\0", b" "), ends - lengths, ends)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: slice | np.ndarray) -> "Cells":
        return Cells(self.data, self.starts[rows], self.ends[rows], self.doubled_quotes)

    @property
    def filled(self) -> np.ndarray:
        return self.ends > self.starts

    def text(self, row: int) -> str:
        text = self.data[self.starts[row] : self.ends[row]].decode("utf-8", "replace").strip()
        return text.replace('""', '"') if self.doubled_quotes else text

    def raw(self) -> list[bytes]:
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [self.data[start:end] for start, end in spans]

    def texts(self) -> list[str]:
        texts = [cell.decode("utf-8", "replace").strip() for cell in self.raw()]
        return [text.replace('""', '"') for text in texts] if self.doubled_quotes else texts

    def shapes(self) -> Iterator[tuple[bytes, slice | np.ndarray, np.ndarray]]:
        """Groups of cells of one shape: the shape, their rows, and their bytes as a matrix."""
        for first in range(0, len(self), _CHUNK):
            chunk = slice(first, first + _CHUNK)
            matrix = self[chunk]._matrix()
            digits = matrix - np.uint8(ord("0"))
            shapes = matrix - digits * (digits < 10)
            words = shapes.view(np.uint64)
            if (words[1:] == words[:-1]).all():
                yield shapes[0].tobytes().rstrip(b"\0"), chunk, matrix
                continue
            leaders = _first_equal_rows(words)
            order = np.argsort(leaders.astype(np.uint16), kind="stable")
            for rows in np.split(order, np.flatnonzero(np.diff(leaders[order])) + 1):
                shape = shapes[rows[0]].tobytes().rstrip(b"\0")
                yield shape, rows + first, matrix.take(rows, axis=0)

    def categories(self) -> Categories:
        """Codes in order of first appearance; -1 for empty cells."""
        return self._categories

    @functools.cached_property
    def _categories(self) -> Categories:
        codes = np.empty(len(self), np.int32)
        found = {"": -1}
        for first in range(0, len(self), _CHUNK):
            chunk = self[first : first + _CHUNK]
            own = np.arange(len(chunk))
            leaders = _first_equal_rows(chunk._matrix().view(np.uint64))
            leaders = np.where(chunk.ends - chunk.starts > WIDEST, own, leaders)
            distinct = np.flatnonzero(leaders == own)
            local = np.empty(len(chunk), np.int32)
            local[distinct] = [found.setdefault(t, len(found) - 1) for t in chunk[distinct].texts()]
            codes[first : first + _CHUNK] = local[leaders]
        return Categories(codes, tuple(found)[1:])

    def joined(self, separator: str, other: "Cells") -> "Cells":
        """Each cell followed by `other`'s, with `separator` where both are filled."""
        pieces, lengths = [], [np.zeros(0, np.int64)]
        for first in range(0, len(self), _CHUNK):
            left, right = self[first : first + _CHUNK], other[first : first + _CHUNK]
            between = (left.filled & right.filled).astype(np.uint8) * np.uint8(ord(separator))
            matrix = np.hstack([left._matrix(), between[:, None], right._matrix()])
            used = matrix != 0
            pieces.append(matrix[used].tobytes())
            lengths.append(np.count_nonzero(used, axis=1))
        sizes = np.concatenate(lengths)
        ends = np.cumsum(sizes)
        return Cells(b"".join(pieces), ends - sizes, ends, self.doubled_quotes)

    def _matrix(self) -> np.ndarray:
        """A row of bytes for each cell, padded with zeros. Overlong cells become 0xFF."""
        lengths = self.ends - self.starts
        longest = int(lengths.max(initial=1))
        width = min(-(-longest // 8) * 8, WIDEST)
        data = self.data.ljust(width, b"\0")
        last = len(data) - width
        windows: np.ndarray = np.ndarray((last + 1,), f"V{width}", data, strides=(1,))
        matrix = windows[np.minimum(self.starts, last)].view(np.uint8).reshape(-1, width)
        for row in np.flatnonzero((self.starts > last) & (lengths > 0)):
            tail = np.frombuffer(data[self.starts[row] :], np.uint8)
            matrix[row, : len(tail)] = tail
        matrix &= _masks(width).take(np.minimum(lengths, width), axis=0)
        if longest > WIDEST:
            matrix[lengths > WIDEST] = 0xFF
        return matrix


@functools.cache
def _masks(width: int) -> np.ndarray:
    return np.tri(width + 1, width, -1, np.uint8) * np.uint8(0xFF)


def _first_equal_rows(words: np.ndarray) -> np.ndarray:
    """For each row, the first row equal to it. Hashing proposes one, and comparing confirms it."""
    mixed = np.zeros(len(words), np.uint64)
    for column in words.T:
        mixed ^= column
        mixed ^= mixed >> np.uint64(29)
        mixed *= np.uint64(0x9E3779B97F4A7C15)
    slots = (mixed >> (np.uint64(64) - _HASH_BITS)).astype(np.intp)
    table = np.full(1 << int(_HASH_BITS), len(words), np.int32)
    np.minimum.at(table, slots, np.arange(len(words), dtype=np.int32))
    leaders = table[slots]
    differ = words != words.take(leaders, axis=0)
    if differ.any():
        clashes = np.flatnonzero(differ.any(axis=1))
        rows = words[clashes].view(f"V{words.shape[1] * 8}").ravel()
        _, first, inverse = np.unique(rows, return_index=True, return_inverse=True)
        leaders[clashes] = clashes[first][inverse]
    return leaders
