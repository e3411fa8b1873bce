"""Files that hold several tables, one under another."""

import dataclasses
import itertools

import numpy as np

from narrative.errors import InputError
from narrative.reading.tables.grid import Grid
from narrative.reading.tables.headers import is_period_header, names_time
from narrative.reading.values import conventions
from narrative.reading.values.kinds import TYPED, CellKind, cell_kind
from narrative.reading.values.table import Table, fold, listed, spread

_MOST_HEADERS = 300  # rows that are looked at one by one
_MOST_CELLS = 40  # of each such row
# Above the first header, more rows of numbers or of dates than these are data. They are judgements.
_MOST_SETTINGS, _MOST_DATES = 8, 3


@dataclasses.dataclass
class _Block:
    top: int  # its first row, which may be a title
    header: int
    first: int  # its first row of data
    end: int = 0
    repeats: list[int] = dataclasses.field(default_factory=list)  # rows that repeat the header


def one_table(table: Table, grid: Grid, header_line: int | None) -> tuple[Grid, int]:
    """The rows of the table that `header_line` picks, or of the only one with times.

    Also how many of them are a preamble, in which a row of numbers is no data.
    """
    blocks = _tables(grid, _blocks(grid))
    if not blocks or (header_line == 0 and blocks[0].header >= 0):
        return grid, 0
    if header_line is not None:
        chosen = next((b for b in blocks[::-1] if grid.lines[b.top] <= header_line), blocks[0])
    else:
        chosen, *rivals = [block for block in blocks if _is_timed(grid, block)] or blocks
        if rivals:
            raise InputError(f"holds {len(blocks)} tables. Pick one with {_offers(grid, blocks)}.")
        if others := [block for block in blocks if block is not chosen]:
            table.warnings.append(
                f"The table at {table.place_word} {grid.lines[max(chosen.header, 0)]} is read. "
                f"For another, pass {_offers(grid, others)}."
            )
    table.warn_at(grid.lines[chosen.repeats], "left out: the header, repeated")
    start = 0 if chosen is blocks[0] else chosen.top
    settings = (row for row in range(start, chosen.top) if _typed(grid, row))
    short = not any(itertools.islice(settings, _MOST_SETTINGS, None))
    grid = grid[: chosen.end]
    if chosen.repeats:
        grid = grid[np.delete(np.arange(chosen.end), chosen.repeats)]
    return grid[start:], (chosen.top - start) * short


def _offers(grid: Grid, blocks: list[_Block]) -> str:
    offers = [
        f"--header_line={grid.lines[block.header] * (block.header >= 0)} for "
        + listed([name for name in grid.row(max(block.header, 0)) if name], 4)
        for block in blocks[:20]
    ]
    return "; or ".join(offers) + "; and so on" * (len(blocks) > 20)


def _kinds(grid: Grid, row: int) -> list[CellKind]:
    return [cell_kind(text) for text in grid.row(row, _MOST_CELLS)]


def _typed(grid: Grid, row: int) -> dict[int, CellKind]:
    """The kinds of a row's numbers and times, by column. A comment has none."""
    if grid.cells.text(grid.firsts[row]).startswith("# "):
        return {}
    return {column: kind for column, kind in enumerate(_kinds(grid, row)) if kind in TYPED}


def _candidates(grid: Grid) -> np.ndarray:
    """The rows that could be headers, found without a look at each: wordy, or after a gap."""

    def cells(rows: np.ndarray, column: int) -> np.ndarray:
        widths = grid.widths.take(rows, mode="clip")
        return grid.firsts.take(rows, mode="clip") + np.minimum(column, widths - 1)

    def numeric(cells: np.ndarray) -> np.ndarray:
        return grid.initials(cells) - np.uint8(ord("0")) < 10

    rows = np.flatnonzero(~numeric(grid.firsts[:-1]))
    for column in spread(int(grid.widths.max()), 40 if len(rows) < 10_000 else 4)[1:].tolist():
        rows = rows[~numeric(cells(rows, column))]
        over_numbers = numeric(cells(rows + 1, column)) | numeric(cells(rows + 2, column))
        rows = rows[grid.cells[cells(rows, column)].filled | ~over_numbers]
    apart = _after_gaps(grid)
    if len(rows) > _MOST_HEADERS:
        rows = rows[np.isin(rows, apart) | (grid.widths[rows] != grid.widths[rows - 1])]
    starts = np.append(0, apart[:_MOST_HEADERS])  # A header of years may come under a title.
    rows = np.union1d(rows[:_MOST_HEADERS], starts[:, None] + np.arange(3))
    return rows[rows < len(grid) - 1]


def _after_gaps(grid: Grid) -> np.ndarray:
    steps = np.diff(grid.lines, prepend=grid.lines[0] - 1)
    return np.flatnonzero(steps > np.median(steps[:1000]))


def _blocks(grid: Grid) -> list[_Block]:
    """Each row of names that stands over a row of numbers or times."""
    blocks: list[_Block] = []
    apart = set(_after_gaps(grid).tolist())
    for row in _candidates(grid).tolist():
        names, kinds = grid.row(row), _kinds(grid, row)
        periods = CellKind.DATE not in kinds and is_period_header(names[:_MOST_CELLS])
        if names[0].startswith("#") or (any(kind in TYPED for kind in kinds) and not periods):
            continue
        first = next((r for r in range(row + 1, min(row + 4, len(grid))) if _typed(grid, r)), row)
        typed = _typed(grid, first)
        worded = {column for column, kind in enumerate(kinds) if kind is CellKind.TEXT}
        over = periods or (typed.keys() & worded and typed.keys() <= worded | {0})
        if not over or first == row or sum(map(bool, names)) < min(grid.widths[first], 2):
            continue
        if blocks and row <= blocks[-1].first:  # Of a header's rows, one has the names.
            if len(names) == 1 or names_time(names) > names_time(grid.row(blocks[-1].header)):
                blocks[-1].header, blocks[-1].first = row, first
            continue
        top = row
        while top > max(row - 20, 0) and not _typed(grid, top - 1):
            top -= 1
        top = next((r for r in range(top, row + 1) if r in apart), top)  # Footnotes stay above.
        block = _Block(top, row, first)
        if not top or top in apart or not _typed(grid, top - 1) or _is_set_off(grid, block, blocks):
            blocks.append(block)
    if blocks and blocks[0].top > _MOST_DATES and _is_dated(grid, blocks[0].top - 2):
        # A first table whose header is a comment, or absent.
        first = next(row for row in range(len(grid)) if _is_dated(grid, row))
        blocks.insert(0, _Block(0, first - 1, first))
    return blocks


def _is_set_off(grid: Grid, block: _Block, earlier: list[_Block]) -> bool:
    """Whether words among rows of data are a header, and not a row that has gone wrong."""
    names, typed = grid.row(block.header), _typed(grid, block.first)
    if names_time(names) or (earlier and names[0] == grid.row(earlier[-1].header)[0]):
        return True
    if typed != _typed(grid, block.top - 1):
        return len(names) == grid.widths[block.first]
    varied = len({names[column] for column in typed if column < len(names)}) > 1
    worded = varied or block.top < block.header
    return len(names) > 1 and worded and CellKind.DATE not in typed.values()


def _is_dated(grid: Grid, row: int) -> bool:
    return _typed(grid, row).get(0) is CellKind.DATE


def _tables(grid: Grid, blocks: list[_Block]) -> list[_Block]:
    """The blocks without a preamble of settings, and joined where one only continues another."""
    tables: list[_Block] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        block.end = following.top if following else len(grid)
        if tables and _continues(grid, tables[-1], block):
            tables[-1].end = block.end
            tables[-1].repeats.append(block.header)
        else:
            tables.append(block)
    while len(tables) > 1 and not tables[0].repeats and not _has_like_rows(grid, tables[0]):
        del tables[0]
    return tables


def _has_like_rows(grid: Grid, block: _Block) -> bool:
    first, *others = (_typed(grid, row) for row in range(block.first, block.end)[:2])
    return any(first.items() & other.items() for other in others)


def _continues(grid: Grid, table: _Block, block: _Block) -> bool:
    """Whether a block repeats a table's header without starting its times again."""
    names, old, new = map(grid.row, (block.header, table.first, block.first))
    if list(map(fold, grid.row(table.header))) != list(map(fold, names)):
        return False
    kinds = list(enumerate(map(cell_kind, new)))
    times = (c for c, kind in kinds if kind is CellKind.DATE or names_time(names[c : c + 1]))
    time = next(times, 0)
    labels = [c for c, kind in kinds if c == time or kind is not CellKind.NUMBER]
    if len(old) == len(new) and all(old[c] == new[c] for c in labels):
        return False
    titled = any(not grid.row(r)[0].startswith("#") for r in range(block.top, block.header))
    recent = grid[max(table.first, table.end - 2000) : table.end]
    return not (titled and new[time] in recent.column(time).texts())


def _is_timed(grid: Grid, block: _Block) -> bool:
    names, kinds = grid.row(block.header), _kinds(grid, block.first)
    if kinds[0] is CellKind.TEXT and sum(map(bool, names)) == 2 and block.end < len(grid):
        return names[1] in conventions.TIME  # Otherwise these are settings, such as From and To.
    return CellKind.DATE in kinds or names_time(names) or is_period_header(names[:_MOST_CELLS])
