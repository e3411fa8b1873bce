"""Rows that a file holds twice, because it was joined from exports that overlap."""

import numpy as np

from narrative.data.times import HOUR
from narrative.errors import InputError
from narrative.reading.values import conventions
from narrative.reading.values.kinds import CellKind, cell_kind
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table, Times, as_cells

_LONG_STRETCH = 8  # times in a row; by chance, so many hardly ever have each of their rows twice


class LoneRepeat(InputError):
    """One time that has two rows, and is all that is amiss. A clock's jitter can cause it."""


def counted_once(
    table: Table, times: Times, groups: np.ndarray, options: Options, *, events: bool
) -> np.ndarray:
    """A mask of the rows to keep. `groups` numbers each row's series or subject."""
    kept = np.ones(len(table), bool)
    rows = np.argsort((groups + 1).astype(np.min_scalar_type(groups.max() + 1)), kind="stable")
    instants, owners = times.instants.view(np.int64)[rows], groups[rows]
    steps = np.where(owners[1:] == owners[:-1], np.diff(instants), 0)
    turns = steps < 0 if (steps < 0).sum() <= (steps > 0).sum() else steps > 0
    # A shuffled file has no exports to tell apart, and its like rows may be chance.
    if options.overlap == "all" or turns.sum() * 3 > np.count_nonzero(steps):
        return kept
    if times.offsets is None and turns.any():
        turns[turns] = ~clocks_go_back(times.wall[rows], np.flatnonzero(turns) + 1)
    by_time = np.lexsort((instants, owners)) if (steps < 0).any() else slice(None)
    new = (np.diff(instants[by_time]) != 0) | (np.diff(owners[by_time]) != 0)
    if new.all():
        return kept
    if events and not turns.any():  # Most logs end here, before any cell is compared.
        sizes = np.diff(np.flatnonzero(new), prepend=-1, append=len(new))
        if not _in_long_stretch(sizes % 2 == 0).any():
            return kept
    moments = np.empty(len(rows), int)
    moments[by_time] = np.cumsum(np.append(0, new))
    # An export runs for as long as the time keeps its direction.
    exports = np.cumsum(np.append(0, turns | (owners[1:] != owners[:-1])))
    contents = _contents(table, rows, moments)
    copies, doubtful = _across_exports(exports, moments, contents, events)
    twins, stretch = _side_by_side(moments, contents)
    revising = np.zeros(len(rows), bool)
    if not events and _is_sampled_evenly(table, steps, moments[~copies & ~twins]):
        copies |= twins
        tied = np.flatnonzero(~copies & (np.bincount(moments, ~copies)[moments] > 1))
        tied = tied[_have_numbers(table, rows[tied])]  # A row without any disagrees with none.
        revising[tied] = _firsts(moments[tied]) < np.arange(len(tied))
        if times.offsets is None and np.median(np.abs(steps)) <= HOUR:
            revising &= ~_on_a_night_of_change(times.wall[rows], (3, 4, 10, 11))
    else:
        doubtful |= twins & stretch
    if (asked := doubtful | revising).any() and options.overlap is None:
        count = f"{asked.sum():,} rows repeat" if asked.sum() > 1 else "1 row repeats"
        raise (LoneRepeat if (asked | copies).sum() == 1 else InputError)(
            f"{table.place(rows[asked].min())}: {count} an earlier time, as where two exports "
            "overlap or one was corrected. Pass --overlap=once to keep only the later rows, or "
            "--overlap=all if they all count."
        )
    if doubtful.any():
        latest = np.zeros(len(rows), int)
        np.maximum.at(latest, moments[doubtful | copies], exports[doubtful | copies])
        copies = (exports < latest[moments]) | (twins & (stretch | copies))
    last = np.zeros(len(rows), int)
    np.maximum.at(last, moments[revising], np.flatnonzero(revising))
    copies |= np.arange(len(rows)) < last[moments]
    kept[rows[copies]] = False
    table.warn(rows[copies], "left out: exports overlap there. To count them, pass --overlap=all")
    return kept


def clocks_go_back(wall: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Which `rows` are under an hour from the row before, on a night when clocks may go back."""
    near = np.abs((wall[rows] - wall[rows - 1]).astype(np.int64)) < HOUR
    return near & _on_a_night_of_change(wall[rows], (4, 10, 11))


def _on_a_night_of_change(wall: np.ndarray, months: tuple[int, ...]) -> np.ndarray:
    days = wall.astype("datetime64[D]")
    night = np.is_busday(days, weekmask="Sun") & (wall - days < np.timedelta64(4, "h"))
    return night & np.isin(days.astype("datetime64[M]").astype(int) % 12 + 1, months)


def _contents(table: Table, rows: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """For each row, the first one with the same time and cells. Row numbers do not count."""
    alike, keys = np.arange(len(rows)), moments
    for name, column in zip(table.names, table.columns, strict=True):
        tied = np.bincount(keys)[keys] > 1
        alike, keys = alike[tied], keys[tied]
        numbered = name in conventions.ROW_INDEX or (table.named and name == "column 1")
        if len(alike) and not (numbered or isinstance(column, Times)):
            codes = as_cells(column[rows[alike]]).categories().codes
            keys = np.unique(keys * (len(rows) + 1) + codes, return_inverse=True)[1]
    contents = np.arange(len(rows))
    contents[alike] = alike[_firsts(keys)]
    return contents


def _have_numbers(table: Table, rows: np.ndarray) -> np.ndarray:
    found = np.zeros(len(rows), bool)
    for column in table.of_kind(CellKind.NUMBER):
        texts = as_cells(table.columns[column][rows[~found]]).texts()
        found[~found] = [cell_kind(text) is CellKind.NUMBER for text in texts]
    return found


def _firsts(keys: np.ndarray) -> np.ndarray:
    """For each key, the place at which it first occurs."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first[inverse]


def _across_exports(
    exports: np.ndarray, moments: np.ndarray, contents: np.ndarray, events: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that surely repeat an earlier export, and those that may revise one."""
    shared, same = exports > exports[_firsts(moments)], exports > exports[contents]
    places = np.flatnonzero(shared)
    first, last = np.full(exports[-1] + 1, len(exports)), np.zeros(exports[-1] + 1, int)
    np.minimum.at(first, exports[places], places)
    np.maximum.at(last, exports[places], places)
    length = (last + 1 - first)[exports]
    exact = np.bincount(exports, same)[exports] == length
    # A series has one value for each time, whereas events may well happen together.
    mostly = np.bincount(exports, same if events else shared)[exports] * 2 > length
    return same & exact & (length > 1), shared & mostly & ~exact & (length > 1)


def _side_by_side(moments: np.ndarray, contents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The second rows of times whose rows all come twice, and the rows in long such stretches."""
    ties = np.cumsum(np.diff(moments, prepend=0) != 0)
    paired = np.bincount(contents, ties == ties[contents])[contents] == 2
    doubled = np.bincount(moments, ~paired) == 0
    seconds = doubled[moments] & (contents != np.arange(len(contents)))
    return seconds, _in_long_stretch(doubled)[moments]


def _in_long_stretch(marked: np.ndarray) -> np.ndarray:
    stretches = np.cumsum(~marked)
    return (np.bincount(stretches, marked) >= _LONG_STRETCH)[stretches]


def _is_sampled_evenly(table: Table, steps: np.ndarray, moments: np.ndarray) -> bool:
    """Whether most times have one row, about a step from the next, and none is a transaction."""
    pauses, sizes = np.abs(steps[steps != 0]), np.bincount(moments)
    transactions = np.median(sizes[sizes > 0]) > 1 or table.called(conventions.TRANSACTION)
    if len(pauses) < _LONG_STRETCH or transactions:
        return False
    return bool(np.mean(np.abs(pauses / np.median(pauses) - 1) < 0.15) > 0.75)
