"""Which character, or which spacing, separates the columns of a text file."""

import itertools
import re

import numpy as np

from narrative.errors import InputError
from narrative.reading.tables import grid
from narrative.reading.tables.body import usual_width
from narrative.reading.values.kinds import TYPED, CellKind, cell_kind
from narrative.reading.values.options import Options
from narrative.reading.values.table import quoted

_SAMPLE_BYTES = 1 << 16
_SAMPLE_ROWS = 60
_CLEAR = 2.2  # the score of dated rows that all agree, under a header: no spacing need be tried
# In order of preference, where two split a file equally well.
_CANDIDATES = ("\t", ";", "|", ",", grid.LINES, grid.GAPS, grid.STAMPED_WORDS, grid.WORDS)
# What shows a split to be wrong, if it is left in the rows: a likelier delimiter, or for commas,
# the "10:00:00,747 INFO" of a log, whose comma marks milliseconds.
_LEFT_OVER = dict.fromkeys(grid.SPACED, r"[;|]|,(?![\d _])")
_LEFT_OVER[","] = r"[;|\t]|:\d\d,\d{3} \D|\d  +\S"
_NAMED = {"none": [grid.LINES], "tab": "\t", "\\t": "\t", "space": grid.SPACED, " ": grid.SPACED}


def find_delimiter(data: bytes, options: Options) -> str:
    given = options.delimiter
    if given is not None and given not in _NAMED:
        if len(given.encode(errors="replace")) != 1 or given in '"\n\r':
            raise InputError("--delimiter takes one ASCII character, 'tab', 'space' or 'none'.")
        return given
    if given is None and (declared := re.match(rb'"?sep=([\t!#-~])"?\n', data)):
        return declared[1].decode()
    sample = _sample(data)
    candidates = _NAMED[given] if given else _CANDIDATES
    rows, scores = {}, {}
    for candidate in candidates:
        if given or len(candidate) > 1 or candidate.encode() in sample:
            rows[candidate] = _rows(sample, candidate)
            scores[candidate] = _score(rows[candidate], candidate)
        if candidate == "," and max(scores.values(), default=0) == scores.get(",", -1) >= _CLEAR:
            return ","
    best = max(scores, key=scores.__getitem__)
    if given is None and best in (",", grid.LINES, *grid.SPACED):
        lines = [row[0] for row in rows[grid.LINES]]
        return _one_column_or_more(lines, best, options)
    return best


def _sample(data: bytes) -> bytes:
    """The first lines and some from the middle, since a preamble may be long."""
    if len(data) <= 2 * _SAMPLE_BYTES:
        return data
    head = data[:_SAMPLE_BYTES]
    middle = data[len(data) // 2 : len(data) // 2 + _SAMPLE_BYTES].partition(b"\n")[2]
    return (head[: head.rfind(b"\n") + 1] or head + b"\n") + middle[: middle.rfind(b"\n") + 1]


def _rows(sample: bytes, delimiter: str) -> list[list[str]]:
    whole = grid.split(sample, delimiter)
    whole = whole[whole.filled_counts() > 0]
    step = max((len(whole) - _SAMPLE_ROWS) // _SAMPLE_ROWS, 1)
    chosen = [*range(min(len(whole), _SAMPLE_ROWS)), *range(_SAMPLE_ROWS, len(whole), step)]
    whole = whole[np.array(chosen, int)].with_empty_cells()
    rows = [whole.row(row, 1000) for row in range(len(whole))]
    return [row for row in rows if not re.match(r"#(?!N/?A|\d)|[-=+| ]{3,}$", row[0])] or rows


def _score(rows: list[list[str]], delimiter: str) -> float:
    """High where rows yield dates and numbers, in equal counts of cells, under a header."""
    kinds = [[cell_kind(cell) for cell in row[:40]] for row in rows]
    # Prose has a number here and there; a row of data has a date, or many numbers.
    share = 0.2 if delimiter in grid.SPACED else 0
    typed = [
        i
        for i, row in enumerate(kinds)
        if CellKind.DATE in row or sum(kind in TYPED for kind in row) > share * len(row)
    ]
    if not rows:
        return 0
    spaced = delimiter in grid.SPACED
    body = typed or list(range(len(rows)))
    width = usual_width([rows[i] for i in body], spaced=spaced)
    if width == 1 and delimiter != grid.LINES:
        return -1
    exact = [i for i in body if len(rows[i]) == width]
    longer = [i for i in body if spaced and len(rows[i]) > width and kinds[i][-1] is CellKind.TEXT]
    agreeing = len(exact) + 0.95 * len(longer)
    if not typed:
        return len(exact) / len(rows) * (0.2 if len(delimiter) == 1 else 0.1)
    first = min(exact + longer)
    headers = rows[max(first - 3, 0) : first]
    # R names no column of row names, and a tab too few would pass for aligned text.
    above = [width - (delimiter == "\t") <= len(row) <= width for row in headers]
    dated = sum(CellKind.DATE in kinds[i] for i in typed)
    score = (max(dated, agreeing) + 0.5 * dated + 0.5 * agreeing) / len(rows)
    score += 0.2 * any(above[-1:]) + 0.1 * any(above)
    if spaced:  # Any text has spaces, so they need a better case.
        score -= 0.02
    if len(delimiter) > 1:  # A mark that a header shares with the rows is their delimiter.
        names = [" ".join(row) for row in headers if not re.search(r"\d|[,;] ", " ".join(row))]
        cells = "".join(rows[first])
        score -= 2 * any(0 < n.count(m) <= cells.count(m) for n in names[-1:] for m in ",;")
    if left_over := _LEFT_OVER.get(delimiter):
        joint = "," if delimiter == "," else "_"
        wrong = sum(bool(re.search(left_over, joint.join(rows[i]))) for i in typed)
        score -= 0.6 * wrong / len(typed)
    return score


def _one_column_or_more(lines: list[str], best: str, options: Options) -> str:
    """Lines such as "12,5" and "12 500" are one number each, or two."""
    filled = [line for line in lines if cell_kind(line) is not CellKind.EMPTY]
    numeric = [line for line in filled if cell_kind(line) is CellKind.NUMBER]
    first = filled.index(numeric[0]) if numeric else 0
    if not numeric or len(numeric) < 0.9 * (len(filled) - first):
        return best
    header = filled[first - 1] if first else None
    mark, parted = (" ", grid.WORDS) if re.search(r"\d \d", "|".join(numeric)) else (",", ",")
    if not any(mark in line for line in numeric):
        return grid.LINES
    if mark == "," and (numeric[0] == ",0" or "," in (header or "")):  # pandas writes the first.
        return ","
    uneven = not all(mark in line for line in numeric)
    if uneven or (mark == "," and options.decimal == "comma"):
        return grid.LINES
    if header is not None and header.count(mark) != numeric[0].count(mark):
        return grid.LINES
    leading = [line.partition(mark)[0] for line in numeric[: _SAMPLE_ROWS // 2]]
    if all(text.isdecimal() for text in leading):
        steps = {int(b) - int(a) for a, b in itertools.pairwise(leading)}
        counted = len(steps) == 1 and 0 not in steps and len(leading) > 2
        if counted or len(numeric) == 1 or all(len(text) in (8, 10, 13) for text in leading):
            return parted
    one, several = ("--decimal=comma", ",") if mark == "," else ("--delimiter=none", "space")
    raise InputError(
        f"a line such as {quoted(numeric[0])} could be one number or several. Pass {one} for one, "
        f"or --delimiter={several} for several."
    )
