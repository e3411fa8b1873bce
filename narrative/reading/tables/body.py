"""The rows of data in a grid: what they look like, and how they become columns."""

import dataclasses

import numpy as np

from narrative.errors import InputError
from narrative.reading.tables.grid import SPACED, Grid
from narrative.reading.tables.headers import period_text
from narrative.reading.values import conventions, limits
from narrative.reading.values.kinds import TYPED, CellKind, cell_kind, commonest_kind
from narrative.reading.values.table import Table, distinct_names, quoted, spread

_PROFILED_COLUMNS = 300


@dataclasses.dataclass(frozen=True)
class Body:
    """What the rows of data look like."""

    width: int
    kinds: dict[int, CellKind]  # of the columns that hold numbers or times
    spaced: bool

    @classmethod
    def of(cls, grid: Grid) -> "Body":
        start = len(grid) // 4
        rows = [grid.row(start + row) for row in spread(len(grid) - start, 80)]
        typed = [row for row in rows if any(cell_kind(c) in TYPED for c in row[:_PROFILED_COLUMNS])]
        spaced = grid.delimiter in SPACED
        width = usual_width(typed or rows, spaced=spaced)
        rows = [row for row in typed if len(row) >= width]
        kinds = {
            column: commonest_kind(cell_kind(row[column]) for row in rows)
            for column in range(min(width, _PROFILED_COLUMNS))
        }
        return cls(width, {column: kind for column, kind in kinds.items() if kind in TYPED}, spaced)

    def tally(self, row: list[str]) -> tuple[int, int]:
        """How many cells are of their column's kind, and how many of another. Dates weigh most."""
        right = wrong = 0
        for column, expected in self.kinds.items():
            kind = cell_kind(row[column]) if column < len(row) else CellKind.EMPTY
            if expected is CellKind.DATE and kind is CellKind.NUMBER and period_text(row[column]):
                kind = expected  # a year among months
            weight = len(self.kinds) if expected is CellKind.DATE else 1
            right += weight * (kind is expected)
            wrong += weight * (kind not in (expected, CellKind.EMPTY))
        return right, wrong

    def fits(self, row: list[str]) -> bool:
        right, wrong = self.tally(row)
        return right > wrong or self.is_dated(row)

    def is_dated(self, row: list[str]) -> bool:
        return CellKind.DATE in map(cell_kind, self.over_dates(row))

    def over_dates(self, row: list[str]) -> list[str]:
        """A row's cells in the columns of dates."""
        return [row[c] for c, kind in self.kinds.items() if kind is CellKind.DATE and c < len(row)]


def usual_width(rows: list[list[str]], *, spaced: bool) -> int:
    """The commonest count of cells. Among spaces, the words that end a row may be one cell."""
    widths = [len(row) for row in rows]
    width = max(reversed(widths), key=widths.count)
    shortest = sorted(widths)[len(widths) // 10]
    if not spaced or shortest >= width:
        return width
    usual = [row for row in rows if len(row) == width]
    tail = range(max(shortest - 1, 0), min(width, _PROFILED_COLUMNS))
    worded = all(commonest_kind(cell_kind(row[c]) for row in usual) is CellKind.TEXT for c in tail)
    return shortest if worded else width


def fill_columns(table: Table, rows: Grid, names: list[str], body: Body) -> None:
    spaced = body.spaced
    one_short = 0 < len(names) == body.width - 1 and rows.delimiter in (*SPACED, "\t")
    if one_short and len(names) in body.kinds and names[0] not in conventions.TIME:
        names = ["", *names]  # R and pandas print no name over the row names.
        table.units = {column + 1: unit for column, unit in table.units.items()}
    widest = int(rows.widths.max())
    width = len(names) or (min(widest, body.width + 1) if spaced else widest)
    if width * len(rows) > max(min(limits.MAX_CELLS, 50 * len(rows.cells)), 1_000_000):
        raise InputError(
            f"has {len(rows):,} uneven rows of up to {width:,} cells. Check --delimiter."
        )
    names = names or [""] * width
    if widest > width and (not spaced or width - 1 in body.kinds):
        rows, names = _fitted(table, rows, names, body)
        width = len(names)
    worded = width - 1 if spaced and width - 1 not in body.kinds else None
    columns = [rows.column(c, to_line_end=c == worded) for c in range(width)]
    table.places = rows.lines
    if spaced and any(names):
        _check_short_rows(table, rows, width, body)
    used = [c for c in range(width) if names[c] or columns[c].filled.any()]
    table.names = distinct_names([names[c] for c in used])
    table.columns = [columns[c] for c in used]
    table.after_gaps = {n for n in range(1, len(used)) if used[n] > used[n - 1] + 1}
    table.units = {n: table.units[c] for n, c in enumerate(used) if c in table.units}


def _fitted(table: Table, rows: Grid, names: list[str], body: Body) -> tuple[Grid, list[str]]:
    """Rows with more cells than the header: words that follow the data are kept or passed over."""
    width = len(names)
    extra = rows.filled_counts(skipping=width) > 0
    longer = rows[extra]
    sample = [longer.row(row) for row in spread(len(longer), 200)]
    # A delimiter inside a cell would have shifted a number or a time, or come from the last cell.
    worded = all(cell_kind(cell) not in TYPED for row in sample for cell in row[width:])
    times = [c for c, name in enumerate(names) if conventions.TIME.rank(name) == 0]
    in_place = sample and worded and set(times) <= body.kinds.keys() and all(map(body.fits, sample))
    usual = extra if body.spaced else rows.widths == width + 1
    if in_place and usual.mean() > 0.9:
        table.warnings.append("The last column has no name in the header, and is called 'message'.")
        return rows, [*names, "message"]
    if in_place and width - 1 in body.kinds and not any(body.tally(r)[1] for r in sample):
        note = quoted(" ".join(sample[0][width:]))
        table.warn_at(longer.lines, f"read without the note after the last column, as in {note}")
        return rows, names
    if len(longer) > max(len(rows) // 10, 1) or extra.all():
        raise InputError(
            f"{table.place_word} {longer.lines[0]} has {longer.widths[0]} cells under a header of "
            f"{width}. Quote the cells that hold the delimiter, or name every column."
        )
    table.lost += longer.lines.tolist()
    table.warn_at(longer.lines, "left out: more cells than the header has")
    return rows[~extra], names


def _check_short_rows(table: Table, rows: Grid, width: int, body: Body) -> None:
    """Among spaces, a cell that is left out would shift the next ones into the wrong columns."""
    short = np.flatnonzero((rows.widths < width) & (rows.widths > 1))
    for row in short[:1000].tolist():
        cells = rows.row(row)
        right, wrong = body.tally(cells)
        if (right and wrong) or (right and body.kinds.get(len(cells)) is cell_kind(cells[-1])):
            raise InputError(
                f"{table.place(row)} has {len(cells)} of {width} cells, and the spacing does not "
                "show which are missing. Write NA in them, or pass --delimiter."
            )
