"""Empty cells in columns aligned with spaces: only the place of the others shows where they are."""

import bisect
import dataclasses
import itertools

import numpy as np

from narrative.reading.tables.grid import SPACED, Grid
from narrative.reading.values.table import spread

_MOST_COLUMNS = 200


def with_empty_cells(grid: Grid) -> Grid:
    """Pads each short row whose cells lie clearly under the columns of the full rows."""
    if grid.delimiter not in SPACED:
        return grid
    counts = np.bincount(grid.widths)
    width = int(np.flatnonzero(counts >= max(2, len(grid) // 20)).max(initial=0))
    short = np.flatnonzero((grid.widths < width) & (grid.filled_counts() > 0))
    if not len(short) or width > _MOST_COLUMNS or width * len(grid) > 20 * len(grid.cells):
        return grid
    full = np.flatnonzero(grid.widths == width)
    known = np.array([_extents(grid, row) for row in full[spread(len(full), 200)]])
    left, right = known[:, :, 0].min(axis=0).tolist(), known[:, :, 1].max(axis=0).tolist()
    if any(start < end for start, end in zip(left[1:], right, strict=False)):
        return grid
    placed = {}
    for row in short.tolist():
        spans = _extents(grid, row)
        firsts = [bisect.bisect_right(right, start) for start, _ in spans]
        lasts = [bisect.bisect_left(left, end) - 1 for _, end in spans]
        if firsts == lasts and all(a < b for a, b in itertools.pairwise(firsts)):
            placed[row] = firsts
    return _padded(grid, placed, width) if placed else grid


def _extents(grid: Grid, row: int) -> list[tuple[int, int]]:
    """Where a row's cells start and end, in characters from the start of the line."""
    cells = grid.cells[grid.firsts[row] : grid.firsts[row] + grid.widths[row]]
    line = cells.data.rfind(b"\n", 0, cells.starts[0]) + 1

    def place(byte: int) -> int:
        return len(cells.data[line:byte].decode(errors="replace").expandtabs())

    spans = zip(cells.starts.tolist(), cells.ends.tolist(), strict=True)
    return [(place(start), place(end)) for start, end in spans]


def _padded(grid: Grid, placed: dict[int, list[int]], width: int) -> Grid:
    rows = np.array(list(placed))
    old = np.concatenate(
        [grid.firsts[row] + np.arange(len(columns)) for row, columns in placed.items()]
    )
    new = np.concatenate(
        [n * width + np.array(columns) for n, columns in enumerate(placed.values())]
    )
    starts = np.repeat(grid.cells.starts[grid.firsts[rows]], width)
    ends = starts.copy()
    starts[new], ends[new] = grid.cells.starts[old], grid.cells.ends[old]
    # An empty cell sits where the one before it ends, so that a span over several stays whole.
    empty = starts == ends
    ends = np.maximum.accumulate(ends.reshape(-1, width), axis=1).ravel()
    starts[empty] = ends[empty]
    firsts, widths = grid.firsts.copy(), grid.widths.copy()
    firsts[rows], widths[rows] = len(grid.cells) + np.arange(len(rows)) * width, width
    cells = dataclasses.replace(
        grid.cells,
        starts=np.append(grid.cells.starts, starts),
        ends=np.append(grid.cells.ends, ends),
    )
    return dataclasses.replace(grid, cells=cells, firsts=firsts, widths=widths)
