"""Times far from all the others, as from a clock that was reset or a mistyped year."""

import numpy as np

from narrative.log import iso_time
from narrative.reading.values.table import Table, Times
from narrative.reading.values.times import DAY

# These are judgements, not fitted values. Every row that they set aside gets a warning.
_FEWEST_ROWS = 5
_JUMP = 5  # A gap stands out if it is this many times as wide as every gap inside it.
_YEAR_OFF = 300 * DAY  # a mistyped year, less the length of a short file
_ANOTHER_ERA = 20  # spans of the data; this far off, even a run of rows is a reset clock
_LAST_PROJECTION = int(np.datetime64("2101", "us").astype(np.int64))
_WAY_OUT = "Mend it, or pass --keep_strays"


def without_strays(table: Table, times: Times) -> Times:
    """Drops the rows whose times cannot be right, and points out those that are only doubtful."""
    keys = times.wall.view(np.int64)
    if len(keys) < _FEWEST_ROWS:
        return times
    stray, doubtful = np.zeros((2, len(keys)), bool)
    steps = np.diff(keys)
    falls, rises = np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)
    ordered = np.sort(keys) if falls else keys
    gaps = np.diff(ordered) if falls else steps
    some = gaps[:: max(len(gaps) // 1000, 1)]
    step = float(np.median(some[some > 0])) if some.any() else 0.0
    if 0 < min(falls, rises) <= max(len(keys) // 100, 1):
        _mark_misplaced(keys if falls <= rises else -keys, step, stray, doubtful)
    for sign in (1, -1):
        for edge, sure in _far_edges(ordered[::sign], gaps[::sign], step >= _YEAR_OFF):
            (stray if sure else doubtful)[keys >= edge if sign > 0 else keys <= edge] = True
    rows = np.flatnonzero(doubtful & ~stray)
    if len(rows):
        example = iso_time(times.wall[rows[0]])
        table.warn(rows, f"kept, though {example} is far from the times around it. Check it")
    if not stray.any():
        return times
    example = iso_time(times.wall[stray.argmax()])
    table.keep(~stray, f"{example} is far from all the other times. {_WAY_OUT}")
    return times[~stray]


def forget_stray_ends(table: Table, rows: np.ndarray, starts: Times, ends: Times) -> None:
    """Makes unknown each end that lies a year or more off. `rows` gives each event's row."""
    if np.isnat(ends.wall).all():
        return
    lasted = (ends.wall - starts.wall).view(np.int64)  # NaT is the lowest number.
    if lasted.max() <= DAY or len(known := np.sort(lasted[lasted > 0])) < _FEWEST_ROWS:
        return
    longest = known[-max(len(known) // 10, 1) - 1 :]
    jumps = longest[1:][(longest[1:] > _JUMP * longest[:-1]) & (longest[1:] > DAY)]
    if not len(jumps):
        return
    stray = (lasted >= max(jumps[0], _YEAR_OFF)) & (ends.wall > starts.wall.max())
    if stray.any():
        example = iso_time(ends.wall[stray.argmax()])
        what = f"with an end far from all the other times, {example}: the duration is unknown"
        table.warn(rows[stray], f"{what}. {_WAY_OUT}")
        ends.wall[stray] = np.datetime64("NaT")
    elif jumps[-1] == longest[-1]:
        what = "kept, though it lasts far longer than any other. Check its end"
        table.warn(rows[lasted == jumps[-1]], what)


def _far_edges(ordered: np.ndarray, gaps: np.ndarray, yearly: bool) -> list[tuple[int, bool]]:
    """Each time at which the last tenth of `ordered` breaks away, and whether it is a stray."""
    outer = max(len(ordered) // 10, 1)
    span = abs(int(ordered[-outer - 1] - ordered[outer]))
    widest = np.maximum.accumulate(np.append(gaps[outer:-outer].max(), gaps[-outer:-1]))
    found = []
    for index in np.flatnonzero(gaps[-outer:] > _JUMP * widest).tolist() if span else ():
        beyond, gap = ordered[index - outer :], int(gaps[index - outer])
        edge, spread = int(beyond[0]), abs(int(beyond[-1] - beyond[0]))
        future = edge >= _LAST_PROJECTION > int(ordered[-outer - 1])
        far = gap > max(span, _YEAR_OFF)
        if far and not future and (yearly or spread * 10 > gap):
            # Sparse data, such as 1500, 1700, 1800 and then every year.
            found += [(edge, False)] * (spread == 0)
        elif far or len(beyond) == 1:
            few = len(np.unique(beyond)) <= 3
            found.append((edge, future or (far and (few or gap > _ANOTHER_ERA * span))))
    return found


def _mark_misplaced(keys: np.ndarray, step: float, stray: np.ndarray, doubtful: np.ndarray) -> None:
    """In ascending keys, marks the rows that are far from two neighbours which agree."""
    falls = np.flatnonzero(keys[1:] < keys[:-1])
    rows = np.union1d(falls, falls + 1)
    padded = np.concatenate([keys[1:2], keys, keys[-2:-1]])
    before, own, after = padded[rows], keys[rows], padded[rows + 2]
    early, late = before - own, own - after
    early[rows == 0], late[rows == len(keys) - 1] = 0, 0
    least = max(_JUMP * step, DAY / 12)  # more than a change of the clocks
    rows = rows[(before <= after) & (np.maximum(early, late) > least)]
    others = np.delete(keys, rows)
    low, high = others.min(), others.max()
    outside = np.maximum(low - keys[rows], keys[rows] - high)
    doubtful[rows] = True
    stray[rows] = outside > max(least, min(high - low, _YEAR_OFF))
