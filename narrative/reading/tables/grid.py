"""Text split into rows of cells, before anything is known about headers."""

import bisect
import dataclasses
import itertools
import re
from collections.abc import Sequence

import numpy as np

from narrative.errors import InputError
from narrative.reading.values import limits
from narrative.reading.values.cells import Cells
from narrative.reading.values.table import spread

# Ways to split on white space, beside the delimiters of one character.
GAPS = "gaps"  # at tabs and at runs of spaces
WORDS = "words"  # at every space
STAMPED_WORDS = "stamped words"  # at every space but those inside "2024-01-31 9:30 PM"
LINES = "lines"  # not at all
SPACED = (GAPS, WORDS, STAMPED_WORDS)

_BLOCK = 1 << 20
_MOST_ALIGNED = 200  # columns
_NEWLINE, _QUOTE, _SPACE = b'\n" '


@dataclasses.dataclass(frozen=True, eq=False)
class Grid:
    cells: Cells  # every cell, row after row
    firsts: np.ndarray  # each row's first cell
    widths: np.ndarray
    lines: np.ndarray
    delimiter: str | None = None

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "Grid":
        widths = np.array([len(row) or 1 for row in rows], np.int64)
        cells = Cells.of([cell for row in rows for cell in row or [""]])
        return cls(cells, np.cumsum(widths) - widths, widths, np.arange(1, len(rows) + 1))

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, rows: slice | np.ndarray) -> "Grid":
        return Grid(
            self.cells, self.firsts[rows], self.widths[rows], self.lines[rows], self.delimiter
        )

    def cells_of(self, row: int) -> Cells:
        return self.cells[self.firsts[row] : self.firsts[row] + self.widths[row]]

    def row(self, row: int, most: int | None = None) -> list[str]:
        return self.cells_of(row)[:most].texts()

    def initials(self, cells: np.ndarray) -> np.ndarray:
        """The first byte of each of these cells."""
        text = np.frombuffer(self.cells.data or b" ", np.uint8)
        return text.take(self.cells.starts.take(cells), mode="clip")

    def filled_counts(self, skipping: int = 0) -> np.ndarray:
        """How many cells of each row hold something, after its first `skipping`."""
        totals = np.zeros(len(self.cells) + 1, np.int32)
        np.cumsum(self.cells.filled, out=totals[1:])
        skipped = totals[self.firsts + np.minimum(skipping, self.widths)]
        return totals[self.firsts + self.widths] - skipped

    def column(self, column: int, *, to_line_end: bool = False) -> Cells:
        step = int(self.widths.max(initial=0))
        if column < step and (self.widths == step).all() and (np.diff(self.firsts) == step).all():
            first, end = self.firsts[0], self.firsts[-1] + step
            starts = self.cells.starts[first + column : end : step]
            ends = self.cells.ends[first + (step - 1 if to_line_end else column) : end : step]
            return dataclasses.replace(self.cells, starts=starts.copy(), ends=ends.copy())
        present = self.widths > column
        index = self.firsts + np.minimum(column, self.widths - 1)
        starts = self.cells.starts[index]
        ends = self.cells.ends[self.firsts + self.widths - 1 if to_line_end else index]
        ends = ends if present.all() else np.where(present, ends, starts)
        return dataclasses.replace(self.cells, starts=starts, ends=ends)

    def with_empty_cells(self) -> "Grid":
        """Among spaces, pads each short row whose cells lie clearly under the full rows'."""
        if self.delimiter not in SPACED:
            return self
        width = np.flatnonzero(np.bincount(self.widths) >= max(2, len(self) // 20)).max(initial=0)
        short = np.flatnonzero((self.widths < width) & (self.filled_counts() > 0))
        if not len(short) or width > _MOST_ALIGNED or width * len(self) > 20 * len(self.cells):
            return self
        full = np.flatnonzero(self.widths == width)
        known = np.array([_extents(self.cells_of(row)) for row in full[spread(len(full), 200)]])
        left, right = known[:, 0].min(axis=0).tolist(), known[:, 1].max(axis=0).tolist()
        if np.less(left[1:], right[:-1]).any():
            return self
        firsts, widths = self.firsts.copy(), self.widths.copy()
        added: list[tuple[int, int]] = []
        for row in short.tolist():
            begins, stops = _extents(own := self.cells_of(row))
            columns = [bisect.bisect_right(right, begin) for begin in begins]
            lasts = [bisect.bisect_left(left, stop) - 1 for stop in stops]
            if columns != lasts or any(a >= b for a, b in itertools.pairwise(columns)):
                continue
            firsts[row], widths[row] = len(self.cells) + len(added), width
            # An empty cell sits where the one before it ends, so that a span over several is whole.
            spans = {c: (own.starts[n], own.ends[n]) for n, c in enumerate(columns)}
            for column in range(width):
                edge = added[-1][1] if column else own.starts[0]
                added.append(spans.get(column, (edge, edge)))
        more = np.array(added, self.cells.starts.dtype).reshape(-1, 2).T
        starts, ends = np.hstack([[self.cells.starts, self.cells.ends], more])
        cells = dataclasses.replace(self.cells, starts=starts, ends=ends)
        return dataclasses.replace(self, cells=cells, firsts=firsts, widths=widths)


def _extents(cells: Cells) -> list[list[int]]:
    """Where a row's cells start, and where they end, in characters from the start of the line."""
    line = cells.data.rfind(b"\n", 0, cells.starts[0]) + 1
    return [
        [len(cells.data[line:edge].decode(errors="replace").expandtabs()) for edge in edges]
        for edges in (cells.starts.tolist(), cells.ends.tolist())
    ]


def split(data: bytes, delimiter: str) -> Grid:
    """Splits UTF-8 text. Quoted cells may hold delimiters and line breaks."""
    if not data.endswith(b"\n"):
        data += b"\n"
    text = np.frombuffer(data, np.uint8)
    marks = b" \t" if delimiter in SPACED else b"" if delimiter == LINES else delimiter.encode()
    ends = _positions(text, b"\n" + marks)
    at_newline = text[ends] == _NEWLINE
    newlines = ends[at_newline]
    _check_lines(newlines)
    quoted = b'"' in data
    if quoted:
        outside = np.searchsorted(_quotes(data, text, marks), ends) % 2 == 0
        ends, at_newline = ends[outside], at_newline[outside]
    starts = np.empty_like(ends)
    starts[0], starts[1:] = 0, ends[:-1] + 1
    row_starts = starts[np.concatenate([[True], at_newline[:-1]])]
    if delimiter in SPACED:
        starts, ends, at_newline = _between_spaces(text, starts, ends, at_newline, delimiter)
    _trim(text, starts, ends)
    if quoted:
        wrapped = (text[starts] == _QUOTE) & (text[ends - 1] == _QUOTE) & (ends - starts > 1)
        starts += wrapped
        ends -= wrapped
        _trim(text, starts, ends)
    lasts = np.flatnonzero(at_newline).astype(np.int32)
    widths = np.diff(lasts, prepend=np.int32(-1))
    lines = np.arange(1, len(lasts) + 1, dtype=np.int32)
    if len(lasts) != len(newlines):  # Quoted cells hold line breaks.
        lines = np.searchsorted(newlines, row_starts) + 1
    return Grid(Cells(data, starts, ends, quoted), lasts - widths + 1, widths, lines, delimiter)


def _positions(text: np.ndarray, wanted: bytes) -> np.ndarray:
    found = []
    for start in range(0, len(text), _BLOCK):
        block = text[start : start + _BLOCK]
        mask = block == wanted[0]
        for byte in wanted[1:]:
            mask |= block == byte
        found.append(np.flatnonzero(mask).astype(np.int32) + np.int32(start))
    return np.concatenate(found)


def _check_lines(newlines: np.ndarray) -> None:
    lengths = np.diff(newlines, prepend=np.int32(0))
    if lengths.max() > limits.MAX_LINE_BYTES:
        raise InputError(
            f"line {lengths.argmax() + 1} is over the limit of {limits.MAX_LINE_BYTES:,} bytes. "
            "Put one row on each line."
        )


def _quotes(data: bytes, text: np.ndarray, marks: bytes) -> np.ndarray:
    """The quotation marks that open and close cells, without strays such as that of 5" disk."""
    quotes = _positions(text, b'"')
    borders = np.zeros(256, bool)
    borders[list(marks + b'\n"')] = True
    # Position -1 holds the final line end, which suits a quotation mark at position 0.
    if len(quotes) % 2 == 0 and borders[text[np.append(quotes[::2] - 1, quotes[1::2] + 1)]].all():
        return quotes
    border = re.escape(marks + b"\n")
    padding = b"" if b" " in marks else b" *+"
    cell = re.compile(
        rb'(?<![^%b])%b("(?:[^"]++|"")*+")%b(?=[%b])' % (border, padding, padding, border)
    )
    spans = [edge for match in cell.finditer(data) for edge in (match.start(1), match.end(1) - 1)]
    return np.array(spans, np.int32)


def _between_spaces(
    text: np.ndarray, starts: np.ndarray, ends: np.ndarray, at_newline: np.ndarray, mode: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Drops the empty cells between spaces, and rejoins words that belong to one cell."""
    rows = np.cumsum(at_newline, dtype=np.int32) - at_newline
    kept = ends > starts
    has_words = np.zeros(rows[-1] + 1, bool)
    has_words[rows[kept]] = True
    kept |= at_newline & ~has_words[rows]
    starts, ends, rows = starts[kept], ends[kept], rows[kept]
    same_row = rows[1:] == rows[:-1]
    joined = same_row & (starts[1:] - ends[:-1] == 1) & (text[ends[:-1]] == _SPACE)
    if mode == WORDS:
        joined[:] = False
    elif mode == STAMPED_WORDS:
        first, second, third = (text.take(starts + i, mode="clip") for i in range(3))
        lengths = ends - starts
        numeric = first - np.uint8(ord("0")) < 10
        clock = numeric & (lengths > 3) & ((second == ord(":")) | (third == ord(":")))
        half = (lengths == 2) & np.isin(first, list(b"APap")) & np.isin(second, list(b"Mm"))
        date = numeric & ~clock & (lengths >= 6)
        # A header has no numbers, and if it has wide gaps, only they part its names.
        with_numbers, with_gaps = np.zeros((2, rows[-1] + 1), bool)
        with_numbers[rows[numeric]] = True
        with_gaps[rows[1:][same_row & ~joined]] = True
        joined &= (with_gaps & ~with_numbers)[rows[1:]]
        joined |= same_row & ((date[:-1] & clock[1:]) | (clock[:-1] & half[1:]))
    opens, closes = np.append(True, ~joined), np.append(~joined, True)
    return starts[opens], ends[closes], np.append(~same_row, True)[closes]


def _trim(text: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> None:
    for edge, inside, step in ((starts, 0, 1), (ends, -1, -1)):
        padded = np.flatnonzero(_is_blank(text.take(edge + inside)) & (starts < ends))
        for _ in range(256):  # What is left is stripped when the cell is decoded.
            if not len(padded):
                break
            edge[padded] += step
            blank = _is_blank(text[edge[padded] + inside])
            padded = padded[blank & (starts[padded] < ends[padded])]


def _is_blank(characters: np.ndarray) -> np.ndarray:
    """Spaces and control characters, but not the escape that opens a colour code."""
    return (characters <= _SPACE) & (characters != 0x1B)
