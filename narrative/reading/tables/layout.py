"""Finds the table in a grid: under titles and a header, above totals and footnotes."""

import itertools
import re

import numpy as np

from narrative.errors import InputError
from narrative.reading.tables.body import Body, fill_columns
from narrative.reading.tables.grid import Grid
from narrative.reading.tables.headers import (
    is_period_header,
    is_rule,
    is_units,
    names_time,
    read_header,
)
from narrative.reading.tables.stacks import one_table
from narrative.reading.values import conventions, limits
from narrative.reading.values.kinds import TYPED, CellKind, cell_kind
from narrative.reading.values.table import Table

_MOST_PREAMBLE_ROWS = 2000
_MOST_HEADER_ROWS = 12
_MOST_NOTES = 3  # rows between the header and the data
_MOST_FOOTER_ROWS = 200
_COMMENT = re.compile(r"^(#[# ]*|% )(?P<label>(columns?|fields|colonnes|header) *: *)?", re.I)
_NOTES_UNDER = 10  # rows at the end that may say what stands for missing


def find_table(grid: Grid, header_line: int | None, place_word: str = "line") -> Table:
    table = Table([], [], None, place_word, delimiter=grid.delimiter)
    grid = _without_empty_rows(table, grid)
    if not len(grid):
        raise InputError("is empty. Check the export that made it.")
    if len(grid) == 1 and set(map(cell_kind, grid.row(0, 99))) <= {CellKind.NUMBER, CellKind.EMPTY}:
        cells = grid.cells_of(0)
        cells = cells[: np.flatnonzero(cells.filled).max(initial=0) + 1]
        return Table(["value"], [cells], None, "item", False, grid.delimiter)
    if grid.widths.max() > limits.MAX_COLUMNS:
        raise InputError(
            f"{place_word} {grid.lines[grid.widths.argmax()]} is over the limit of "
            f"{limits.MAX_COLUMNS:,} columns. Put one row on each line."
        )
    grid, preamble = one_table(table, grid, header_line)
    if header_line is None:
        body = Body.of(grid[preamble:])
        header, first = _find_header(grid, body, preamble)
    else:
        first = int(np.searchsorted(grid.lines, header_line, side="right"))
        if header_line and (not first or grid.lines[first - 1] != header_line):
            raise InputError(f"--header_line: {place_word} {header_line} is empty or past the end.")
        header = [first - 1] if header_line else []
        body = Body.of(grid[first:] if first < len(grid) else grid)
    names, table.units, unused = read_header([_uncommented(grid.row(row), body) for row in header])
    table.named = bool(header)
    table.warn_at(grid.lines[header][unused], "left out: under the header, but not data")
    stray = [row for row in range(header[0] if header else first) if _is_stray(grid.row(row), body)]
    why = "left out: above the header; pass --header_line if that is wrong"
    table.warn_at(grid.lines[stray], why)
    prose = [*range(first), *range(max(len(grid) - _NOTES_UNDER, first), len(grid))]
    lines = (grid.row(row) for row in prose)
    table.notes = "\n".join(" ".join(cells) for cells in lines if not body.fits(cells))
    table.lost += grid.lines[stray].tolist()
    rows = _without_notes(table, grid[first:], body)
    if not len(rows):
        raise InputError("has no rows of data. Check the export that made it, or --header_line.")
    fill_columns(table, rows, names, body)
    return table


def _without_empty_rows(table: Table, grid: Grid) -> Grid:
    if grid.cells.filled.all() or (kept := grid.filled_counts() > 0).all():
        return grid
    if kept.any() and grid.widths.max() == 1:
        if grid.cells.doubled_quotes:  # In one column, "" is a missing value, not an empty row.
            kept |= np.frombuffer(grid.cells.data, np.uint8)[grid.cells.ends] == ord('"')
        inner = np.flatnonzero(~kept[1:-1] & kept[:-2]) + 1
        inner = inner[inner < np.flatnonzero(kept)[-1]]
        inner = inner[[cell_kind(t) is CellKind.NUMBER for t in grid.cells[inner - 1].texts()]]
        table.warn_at(grid.lines[inner], "left out: empty. Write NA for a missing value")
    return grid[kept]


def _find_header(grid: Grid, body: Body, preamble: int) -> tuple[list[int], int]:
    """The rows of the header, and the first row of data."""
    rows = range(preamble, len(grid))[:_MOST_PREAMBLE_ROWS]
    first = next((row for row in rows if _opens_data(grid, body, row)), None)
    if first is None:
        row = next((r for r in range(min(len(grid), 99)) if grid.widths[r] == body.width), 0)
        return [row], row + 1
    cells = grid.row(first)
    if first + 1 < len(grid) and _is_header_of_numbers(cells, body):
        return [first], first + 1
    last = _last_header_row(grid, body, first)
    if last is None:
        while first and _is_all_missing(grid.row(first - 1), body):
            first -= 1
        return [], first
    header = [last]
    while header[0] and len(header) < _MOST_HEADER_ROWS and _extends_header(grid, body, header[0]):
        header.insert(0, header[0] - 1)
    return header, next(row for row in range(last + 1, first + 1) if not is_rule(grid.row(row)))


def _last_header_row(grid: Grid, body: Body, first: int) -> int | None:
    """The nearest row above the data that has words over its numbers or times, and is no note."""
    rows = ((row, _uncommented(grid.row(row), body)) for row in reversed(range(first)))
    worded = ((row, cells) for row, cells in rows if body.tally(cells)[1] and not is_rule(cells))
    for row, cells in itertools.islice(worded, _MOST_NOTES + 1):
        if grid.row(row)[0].startswith("#"):
            prose = body.spaced and any(cell in conventions.LINKING for cell in cells[1:-1])
            named = len(cells) == body.width and not (prose or any(":" in cell for cell in cells))
        else:
            timed = len(cells) > 1 and 0 in map(conventions.TIME.rank, body.over_dates(cells))
            start = grid.cells_of(row).starts[0]
            indented = body.spaced and grid.cells.data[start - 1 : start] in (b" ", b"\t")
            # R and pandas print no name over their row names, and a last column may have none.
            named = len(cells) >= max(body.width - 1, min(body.width, 2)) or timed or indented
        if named:
            return row
    return None


def _is_all_missing(cells: list[str], body: Body) -> bool:
    """Whether a row is data without a value, rather than a title."""
    if len(cells) < body.width or any(body.tally(cells)) or is_rule(cells):
        return False
    return sum(map(bool, cells)) > 1 or cell_kind(cells[0]) is CellKind.EMPTY


def _extends_header(grid: Grid, body: Body, top: int) -> bool:
    """Whether the row above the header's `top` belongs to the header too."""
    cells, below = grid.row(top - 1), grid.row(top)
    if cells[0].startswith("#") and below[0].startswith("#"):  # names over units, both as comments
        return len(cells) == len(below) and is_units(_uncommented(below, body))
    apart = grid.lines[top] - grid.lines[top - 1] > 1 and _is_names(below, body)
    if apart or body.width == 1 or cells[0].startswith("#") or is_rule(cells):
        return False
    wider = any(cells[max(len(below), body.width) :])
    return len(cells) >= body.width - body.spaced and not wider and body.tally(cells)[1] > 0


def _opens_data(grid: Grid, body: Body, row: int) -> bool:
    cells = grid.row(row)
    if not body.fits(cells) or (cells[0].startswith("#") and len(cells) != body.width):
        return False
    # A title may be a date, and "Exported,2024-01-31" may fit: then a header is still to come.
    above, below = (
        [names for other in rows if _is_names(names := grid.row(other), body)]
        for rows in (range(row)[-4:], range(row + 1, len(grid) - 1)[:7])
    )
    if any(map(names_time, below)) and not any(map(names_time, above)):
        return False
    whole = sum(map(bool, cells)) >= max(body.width, 2)
    return whole or not below or (row > 0 and _is_names(grid.row(row - 1), body))


def _is_names(cells: list[str], body: Body) -> bool:
    kinds = (cell_kind(cells[column]) for column in body.kinds)
    return len(cells) >= body.width and all(kind is CellKind.TEXT for kind in kinds)


def _is_header_of_numbers(cells: list[str], body: Body) -> bool:
    counting = ["", *map(str, range(len(cells) - 1))]
    years = CellKind.DATE not in body.kinds.values() and is_period_header(cells)
    return years or (len(cells) > 1 and cells == counting)


def _is_stray(cells: list[str], body: Body) -> bool:
    typed = all(cell_kind(cell) in TYPED for cell in cells)
    return len(cells) == body.width and all(cells) and (typed or body.fits(cells))


def _uncommented(cells: list[str], body: Body) -> list[str]:
    """A row without the mark that makes it a comment, and without a label such as Columns:."""
    if body.spaced and (mark := _COMMENT.match(line := " ".join(cells))):
        # The mark shifts the names out of their columns, so spacing no longer tells them apart.
        words = line[mark.end() :].split()
        if words and (len(words) == body.width or mark["label"]):
            return words
    if cells[0] == "#" and len(cells) > body.width:
        return cells[1:]
    return [_COMMENT.sub("", cells[0]) if cells[0].startswith("#") else cells[0], *cells[1:]]


def _without_notes(table: Table, rows: Grid, body: Body) -> Grid:
    """Drops comments and rules among the rows, and totals and footnotes under them."""
    end, earliest = len(rows), max(len(rows) - _MOST_FOOTER_ROWS, 1)
    while body.kinds and end > earliest and _is_footer(rows.row(end - 1), body):
        end -= 1
    notes = [row for row in range(end, len(rows)) if not is_rule(rows.row(row))]
    kept = np.arange(len(rows)) < end
    hashed = np.flatnonzero(rows.initials(rows.firsts[:end]) == ord("#"))
    if len(hashed) * 2 < end:  # Otherwise they are names, as in #1042.
        for row in hashed.tolist():
            cells = rows.row(row)
            as_data = len(cells) == body.width and cells[0][:2] != "# " and body.fits(cells)
            if not as_data and not re.fullmatch(r"#[A-Z/0]+[!?]?", cells[0]):
                kept[row] = False
                notes.append(row)
    table.lost += [int(rows.lines[row]) for row in notes if _is_damaged(rows.row(row), body)]
    table.warn_at(rows.lines[notes], "left out: a comment, a total or a footnote")
    return rows if kept.all() else rows[kept]


def _is_damaged(cells: list[str], body: Body) -> bool:
    """Whether a row that is no data was meant to be, as when a file is cut short in a time."""
    is_note = cells[0].startswith("#") or any(cell in conventions.TOTAL for cell in cells[:3])
    return not is_note and (body.tally(cells)[0] > 0 or bool(re.match(r"\d[-\d/:]{3}", cells[0])))


def _is_footer(cells: list[str], body: Body) -> bool:
    filled = [cell for cell in cells if cell]
    if filled and filled[0] in conventions.TOTAL and CellKind.DATE not in map(cell_kind, filled):
        return True
    right, wrong = body.tally(cells)
    if right or wrong:
        return not body.is_dated(cells) if CellKind.DATE in body.kinds.values() else not right
    return len(filled) == 1 and cell_kind(filled[0]) is CellKind.TEXT
