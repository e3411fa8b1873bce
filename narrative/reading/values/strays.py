"""Times that cannot be true: at a clock's zero or in the future, and cut off from the others."""

import numpy as np

from narrative.data.log import iso_time
from narrative.data.times import DAY
from narrative.reading.values.table import Table, Times


def _micros(*dates: str) -> np.ndarray:
    return np.array(dates, "datetime64[us]").view(np.int64)


# What Windows, SQL Server, spreadsheets and Unix write for a time of zero.
_ZEROS = _micros("1601", "1753", "1899-12-31", "1904", "1970")
_RESET_UNTIL, _LAST_PROJECTION = _micros("1971", "2101").tolist()
# These are judgements, not fitted values.
_YEAR_OFF = 300 * DAY  # a mistyped year, less the length of a short file
_JUMP = 5  # A gap cuts rows off if it is this many times as wide as any among the others.
_FEW = 3  # More dates than this are a series of their own, such as a forecast.
_ANOTHER_ERA = 20  # A clock that was set wrong runs for less than this part of its error.
_WAY_OUT = "Mend it, or pass --keep_strays"


def without_strays(table: Table, times: Times) -> Times:
    """Drops the rows whose times cannot be true."""
    if not (strays := stray_rows(table, times)).any():
        return times
    example = iso_time(times.wall[strays.argmax()])
    table.keep(~strays, f"{example} cannot be a true time. {_WAY_OUT}")
    return times[~strays]


def stray_rows(table: Table, times: Times) -> np.ndarray:
    """Marks the times that cannot be true, and points out a lone one that may be wrong."""
    keys, known = times.wall.view(np.int64), ~np.isnat(times.wall)
    real = keys if known.all() else keys[known]
    if len(real) < 3 or np.ptp(real) < _YEAR_OFF:
        return np.zeros(len(keys), bool)
    distinct = _distinct(real)
    coarse = times.period in ("year", "quarter", "month") or _is_yearly(distinct)
    true = _believable(distinct, coarse)
    for lone, rest in ((true[:1], true[1:]), (true[-1:], true[:-1])):
        if not coarse and _gap(lone, rest):
            rows = np.flatnonzero(keys == lone[0])
            example = iso_time(times.wall[rows[0]])
            table.warn(rows, f"kept, though {example} is far from all the other times. Check it")
    return known & ((keys < true[0]) | (keys > true[-1]))


def forget_stray_ends(table: Table, rows: np.ndarray, starts: Times, ends: Times) -> None:
    """Makes unknown each end that cannot be true. `rows` gives each event's row."""
    lasted = (ends.wall - starts.wall).view(np.int64)  # NaT is the lowest number.
    if lasted.max() <= DAY:
        return
    distinct = _distinct(np.append(starts.wall, ends.wall[lasted >= 0]).view(np.int64))
    last = max(_believable(distinct, _is_yearly(distinct))[-1], starts.wall.view(np.int64).max())
    stray = ends.wall.view(np.int64) > last
    others = np.sort(lasted[lasted > 0])[:-1]
    if stray.any():
        example = iso_time(ends.wall[stray.argmax()])
        what = f"with an end that cannot be true, {example}: the duration is unknown"
        table.warn(rows[stray], f"{what}. {_WAY_OUT}")
        ends.wall[stray] = np.datetime64("NaT")
    elif len(others) > _FEW and lasted.max() > _JUMP * others[-1]:
        what = "kept, though it lasts far longer than any other. Check its end"
        table.warn(rows[lasted == lasted.max()], what)


def _distinct(times: np.ndarray) -> np.ndarray:
    """As `np.unique`, which hashes them, and so is many times slower."""
    times = np.sort(times)
    return times[np.append(True, times[1:] != times[:-1])]


def _believable(times: np.ndarray, coarse: bool) -> np.ndarray:
    """Distinct, ascending times, less the strays at each end.

    `coarse` data has benchmark years and targets, so there only a time after 2100 is a stray.
    """
    early = times[times < _RESET_UNTIL]
    at_zero = np.abs(early[:, None] - _ZEROS).min(axis=1) <= DAY
    reset = (at_zero | ((early > 0) & _is_ticking(early))).all()
    tomorrow = int(np.datetime64("now", "us").astype(np.int64)) + DAY
    end = len(times)
    for horizon in (_LAST_PROJECTION, tomorrow)[: 1 if coarse else 2]:
        cut = int(times[:end].searchsorted(horizon))
        if _are_strays(times[cut:end], times[len(early) * reset : cut]):
            end = cut
    stray_start = reset and not coarse and _are_strays(early, times[len(early) : end])
    return times[len(early) * stray_start : end]


def _are_strays(far: np.ndarray, rest: np.ndarray) -> bool:
    gap = _gap(far, rest)
    wrong_clock = gap and _is_ticking(far) and gap > _ANOTHER_ERA * np.ptp(far)
    return bool(wrong_clock or (gap and len(far) <= _FEW))


def _gap(far: np.ndarray, rest: np.ndarray) -> int:
    """The gap that cuts some times off from more numerous others, or 0 if it is no such gap."""
    if not 0 < len(far) < len(rest):
        return 0
    gap = int(max(far[0] - rest[-1], rest[0] - far[-1]))
    return gap if gap > max(_YEAR_OFF, _JUMP * int(np.diff(rest).max())) else 0


def _is_ticking(times: np.ndarray) -> bool:
    return bool((times % DAY).any())


def _is_yearly(distinct: np.ndarray) -> bool:
    return len(distinct) > 1 and bool(np.quantile(np.diff(distinct), 0.25) >= _YEAR_OFF)
