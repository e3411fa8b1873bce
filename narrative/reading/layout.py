"""Finds the table in a grid: under titles and a header, above totals and footnotes."""

import dataclasses
import re

import numpy as np

from narrative.errors import InputError
from narrative.reading import conventions, limits
from narrative.reading.cells import Cells
from narrative.reading.grid import SPACED, Grid
from narrative.reading.headers import is_period_header, is_rule, read_header
from narrative.reading.kinds import TYPED, Kind, cell_kind, commonest_kind
from narrative.reading.table import Column, Table, distinct_names, rows_note, spread

_MOST_PREAMBLE_ROWS = 2000
_MOST_HEADER_ROWS = 12
_MOST_FOOTER_ROWS = 200
_PROFILED_COLUMNS = 300


@dataclasses.dataclass(frozen=True)
class _Body:
    """What the rows of data look like."""

    width: int
    kinds: dict[int, Kind]  # of the columns that hold numbers or times

    @classmethod
    def of(cls, grid: Grid) -> "_Body":
        start = len(grid) // 4
        rows = [grid.row(start + row) for row in spread(len(grid) - start, 80)]
        typed = [row for row in rows if any(cell_kind(c) in TYPED for c in row[:_PROFILED_COLUMNS])]
        widths = [len(row) for row in typed or rows]
        width = max(reversed(widths), key=widths.count)
        rows = [row for row in typed if len(row) >= width]
        kinds = {
            column: commonest_kind(cell_kind(row[column]) for row in rows)
            for column in range(min(width, _PROFILED_COLUMNS))
        }
        return cls(width, {column: kind for column, kind in kinds.items() if kind in TYPED})

    def tally(self, row: list[str]) -> tuple[int, int]:
        """How many cells are of their column's kind, and how many of another. Dates weigh most."""
        right = wrong = 0
        for column, expected in self.kinds.items():
            kind = cell_kind(row[column]) if column < len(row) else Kind.EMPTY
            weight = len(self.kinds) if expected is Kind.DATE else 1
            right += weight * (kind is expected)
            wrong += weight * (kind not in (expected, Kind.EMPTY))
        return right, wrong

    def fits(self, row: list[str]) -> bool:
        right, wrong = self.tally(row)
        return right > wrong


def find_table(grid: Grid, header_line: int | None, place_word: str = "line") -> Table:
    grid, warnings = _without_empty_rows(grid)
    if not len(grid):
        raise InputError("is empty. Check the export that made it.")
    if len(grid) == 1 and all(cell_kind(c) in (Kind.NUMBER, Kind.EMPTY) for c in grid.row(0)[:99]):
        cells = grid.cells[grid.firsts[0] : grid.firsts[0] + grid.widths[0]]
        cells = cells[: np.flatnonzero(cells.filled).max(initial=0) + 1]
        return Table(["value"], [cells], None, "item", False, grid.delimiter)
    if grid.widths.max() > limits.MAX_COLUMNS:
        raise InputError(
            f"{place_word} {grid.lines[grid.widths.argmax()]} is over the limit of "
            f"{limits.MAX_COLUMNS:,} columns. Put one row on each line."
        )
    if header_line is None:
        body = _Body.of(grid)
        header, first = _find_header(grid, body)
    else:
        first = int(np.searchsorted(grid.lines, header_line, side="right"))
        if header_line and (not first or grid.lines[first - 1] != header_line):
            raise InputError(f"--header_line: {place_word} {header_line} is empty or past the end.")
        header = [first - 1] if header_line else []
        body = _Body.of(grid[first:] if first < len(grid) else grid)
    names, units, unused = read_header([_uncommented(grid.row(row), body) for row in header])
    table = Table([], [], None, place_word, bool(header), grid.delimiter, units, warnings)
    _note(table, grid[np.array(header, int)[unused]], "under the header, but not data")
    stray = [row for row in range(header[0] if header else first) if _is_stray(grid.row(row), body)]
    _note(
        table, grid[np.array(stray, int)], "above the header; pass --header_line if that is wrong"
    )
    rows = _without_notes(table, grid[first:], body)
    if not len(rows):
        raise InputError("has no rows of data. Check the export that made it, or --header_line.")
    _fill(table, rows, names, body)
    return table


def _without_empty_rows(grid: Grid) -> tuple[Grid, list[str]]:
    kept = grid.filled_counts() > 0
    if kept.all():
        return grid, []
    warnings = []
    if kept.any() and grid.widths.max() == 1:
        if grid.cells.doubled_quotes:  # In one column, "" is a missing value, not an empty row.
            kept |= np.frombuffer(grid.cells.data, np.uint8)[grid.cells.ends] == ord('"')
        inner = np.flatnonzero(~kept[1:-1] & kept[:-2]) + 1
        inner = inner[inner < np.flatnonzero(kept)[-1]]
        inner = inner[[cell_kind(t) is Kind.NUMBER for t in grid.cells[inner - 1].texts()]]
        if len(inner):
            what = "left out: empty. Write NA for a missing value"
            warnings.append(rows_note(len(inner), f"line {grid.lines[inner[0]]}", what))
    return grid[kept], warnings


def _find_header(grid: Grid, body: _Body) -> tuple[list[int], int]:
    """The rows of the header, and the first row of data."""
    first = _first_data_row(grid, body)
    if first is None:
        row = next((r for r in range(min(len(grid), 99)) if grid.widths[r] == body.width), 0)
        return [row], row + 1
    cells = grid.row(first)
    if first + 1 < len(grid) and _is_header_of_numbers(cells, body):
        return [first], first + 1
    header: list[int] = []
    for row in range(first - 1, -1, -1):
        cells = _uncommented(grid.row(row), body)
        if is_rule(cells):
            continue
        wrong = body.tally(cells)[1]
        if not wrong and not header:  # A row of data whose values are all missing, or a title.
            if len(cells) >= body.width and (
                sum(map(bool, cells)) > 1 or not cells[0] or cell_kind(cells[0]) is Kind.EMPTY
            ):
                first = row
            continue
        commented = grid.row(row)[0].startswith("#")
        short = grid.delimiter in (*SPACED, "\t") or not header
        wide_enough = len(cells) >= max(body.width - short, min(body.width, 2))
        if (
            body.width == 2
            and len(cells) == 1
            and grid.delimiter in SPACED
            and grid.cells.data[grid.cells.starts[grid.firsts[row]] - 1] == 32
        ):
            wide_enough = True  # A printed data frame has no name over its index.
        if commented and not header and len(cells) != body.width:
            continue
        if not wide_enough or not wrong or (header and (commented or body.width == 1)):
            if header or sum(map(bool, cells)) > 1 or row < first - 3:
                break
            continue
        if header and (
            grid.lines[header[0]] - grid.lines[row] > 2 or len(header) >= _MOST_HEADER_ROWS
        ):
            break
        header.insert(0, row)
    if header:
        between = range(header[-1] + 1, first)
        first = next((row for row in between if not is_rule(grid.row(row))), first)
    return header, first


def _first_data_row(grid: Grid, body: _Body) -> int | None:
    for row in range(min(len(grid), _MOST_PREAMBLE_ROWS)):
        cells = grid.row(row)
        if not body.fits(cells) or (cells[0].startswith("#") and len(cells) != body.width):
            continue
        # A title may be a date, and "Exported,2024-01-31" may fit: then a header is still to come.
        partial = sum(map(bool, cells)) < max(body.width, 2)
        following = [grid.row(r) for r in range(row + 1, min(row + 6, len(grid) - 1))]
        headed = row > 0 and _is_names(grid.row(row - 1), body)
        if headed or not partial or not any(_is_names(other, body) for other in following):
            return row
    return None


def _is_names(cells: list[str], body: _Body) -> bool:
    if len(cells) < body.width:
        return False
    return all(cell_kind(cells[column]) is Kind.TEXT for column in body.kinds)


def _is_header_of_numbers(cells: list[str], body: _Body) -> bool:
    counting = ["", *map(str, range(len(cells) - 1))]
    return (len(cells) > 1 and cells == counting) or (
        Kind.DATE not in body.kinds.values() and is_period_header(cells)
    )


def _is_stray(cells: list[str], body: _Body) -> bool:
    return len(cells) == body.width and all(cells) and body.fits(cells)


def _uncommented(cells: list[str], body: _Body) -> list[str]:
    if cells[0] == "#" and len(cells) > body.width:
        return cells[1:]
    return [cells[0].lstrip("# "), *cells[1:]]


def _without_notes(table: Table, rows: Grid, body: _Body) -> Grid:
    """Drops comments and rules among the rows, and totals and footnotes under them."""
    end = len(rows)
    while (
        body.kinds
        and end > max(len(rows) - _MOST_FOOTER_ROWS, 1)
        and _is_footer(rows.row(end - 1), body)
    ):
        end -= 1
    notes = [row for row in range(end, len(rows)) if not is_rule(rows.row(row))]
    kept = np.arange(len(rows)) < end
    text = np.frombuffer(rows.cells.data or b" ", np.uint8)
    initials = text.take(rows.cells.starts[rows.firsts[:end]], mode="clip")
    hashed = np.flatnonzero(initials == ord("#"))
    if len(hashed) * 2 < end:  # Otherwise they are names, as in #1042.
        for row in hashed.tolist():
            cells = rows.row(row)
            as_data = (
                len(cells) == body.width and not cells[0].startswith("# ") and body.fits(cells)
            )
            if not as_data and not re.fullmatch(r"#[A-Z/0]+[!?]?", cells[0]):
                kept[row] = False
                notes.append(row)
    _note(table, rows[np.array(sorted(notes), int)], "a comment, a total or a footnote")
    return rows if kept.all() else rows[kept]


def _is_footer(cells: list[str], body: _Body) -> bool:
    filled = [cell for cell in cells if cell]
    if (
        filled
        and filled[0] in conventions.TOTAL
        and not any(cell_kind(c) is Kind.DATE for c in filled)
    ):
        return True
    right, wrong = body.tally(cells)
    if right or wrong:
        return right <= wrong and (not right or Kind.DATE in body.kinds.values())
    return len(filled) == 1 and cell_kind(filled[0]) is Kind.TEXT


def _note(table: Table, rows: Grid, why: str) -> None:
    if len(rows):
        place = f"{table.place_word} {rows.lines[0]}"
        table.warnings.append(rows_note(len(rows), place, f"left out: {why}"))


def _fill(table: Table, rows: Grid, names: list[str], body: _Body) -> None:
    spaced = rows.delimiter in SPACED
    if names and len(names) == body.width - 1 and rows.delimiter in (*SPACED, "\t"):
        # R and pandas print no name over the row names.
        unnamed_index = body.width - 1 in body.kinds and names[0] not in conventions.TIME
        if unnamed_index:
            names = ["", *names]
            table.units = {column + 1: unit for column, unit in table.units.items()}
    widest = int(rows.widths.max())
    width = len(names) or (min(widest, body.width + 1) if spaced else widest)
    if width * len(rows) > max(min(limits.MAX_CELLS, 50 * len(rows.cells)), 1_000_000):
        raise InputError(
            f"has {len(rows):,} uneven rows of up to {width:,} cells. Check --delimiter."
        )
    if widest > width and (not spaced or width - 1 in body.kinds):
        extra = rows.filled_counts(skipping=width) > 0
        if extra.sum() > max(len(rows) // 10, 1) or extra.all():
            row = int(extra.argmax())
            raise InputError(
                f"{table.place_word} {rows.lines[row]} has {rows.widths[row]} cells under a header "
                f"of {width}. Quote the cells that hold the delimiter, or pass --delimiter or "
                "--header_line."
            )
        _note(table, rows[extra], "more cells than the header has")
        rows = rows[~extra]
    columns = [rows.column(c, to_line_end=spaced and c == width - 1) for c in range(width)]
    table.places = rows.lines
    if spaced and names:
        _place_short_rows(table, rows, columns)
    names = names or [""] * width
    used = [c for c in range(width) if names[c] or columns[c].filled.any()]
    kept: list[Column] = [columns[c] for c in used]
    table.names, table.columns = distinct_names([names[c] for c in used]), kept
    table.units = {used.index(c): unit for c, unit in table.units.items() if c in used}


def _place_short_rows(table: Table, rows: Grid, columns: list[Cells]) -> None:
    """Spaces do not show which cell of a short row is empty, but its place on the line does."""
    short = np.flatnonzero(rows.widths < len(columns))
    full = np.flatnonzero(rows.widths == len(columns))[:50]
    data = rows.cells.data

    def extents(row: int) -> np.ndarray:
        cells = rows.cells[rows.firsts[row] : rows.firsts[row] + rows.widths[row]]
        line = data.rfind(b"\n", 0, cells.starts[0]) + 1
        edges = np.stack([cells.starts, cells.ends], axis=1).ravel().tolist()
        texts = (data[line:edge].decode(errors="replace").expandtabs() for edge in edges)
        return np.array([len(text) for text in texts]).reshape(-1, 2)

    if not len(short) or (
        len(columns) <= 2 and cell_kind(columns[0].text(short[0])) is not Kind.NUMBER
    ):
        return
    known = np.array([extents(row) for row in full]).reshape(-1, len(columns), 2)
    left, right = known[:, :, 0].min(axis=0, initial=1 << 30), known[:, :, 1].max(axis=0, initial=0)
    aligned = len(full) and (left[1:] >= right[:-1]).all()
    for row in short.tolist():
        own = extents(row)
        overlaps = (own[:, :1] < right) & (own[:, 1:] > left)
        targets = overlaps.argmax(axis=1)
        if not aligned or (overlaps.sum(axis=1) != 1).any() or (np.diff(targets) <= 0).any():
            raise InputError(
                f"{table.place(row)} has {len(own)} of {len(columns)} cells, and the spacing does "
                "not show which are missing. Write NA in them, or pass --delimiter."
            )
        for column in columns:
            column.ends[row] = column.starts[row]
        for cell, target in enumerate(targets, rows.firsts[row]):
            columns[target].starts[row] = rows.cells.starts[cell]
            columns[target].ends[row] = rows.cells.ends[cell]
