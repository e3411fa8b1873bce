"""What one stamp cannot show: the order of day and month, and a year or a date left out."""

import calendar
import datetime
from collections.abc import Sequence
from typing import Any

import numpy as np

from narrative.data.times import DAY, day_number
from narrative.errors import InputError
from narrative.reading.text_logs.stamps import stamp_shape
from narrative.reading.values import time_parts
from narrative.reading.values.cells import Cells
from narrative.reading.values.table import Times
from narrative.reading.values.time_parts import CLOCK_ALONE, DATED, NO_YEAR, ORDERS, TimeParts

_LEAP_YEAR = 2000
_YEAR = 12 * 31  # places for the dates of a year that is not known
_CENTURY_TURN = 69  # POSIX reads two digits from here on as of the 1900s
# A log runs forwards, so a step back of over half a year is New Year. A step forward of ten months
# or more is a line that was written late, just after it.
_NEW_YEAR_MONTHS, _LATE_LINE_MONTHS = -7, 10


def read_stamps(cells: Cells) -> TimeParts:
    # Lines without a stamp borrow one, since cells of one shape are the quickest to read.
    if not (filled := cells.filled).all():
        first = filled.argmax()
        starts, ends = (np.where(filled, own, own[first]) for own in (cells.starts, cells.ends))
        cells = Cells(cells.data, starts, ends)
    stamps = TimeParts(cells, stamp_shape, last_hour=23)  # Java's "kk" writes 24 for a day's start.
    stamps.periods *= filled
    stamps.unordered &= filled
    if stamps.unordered.any() and _are_few(stamps, yearless := stamps.dates[0] == NO_YEAR):
        torn = stamps.unordered & yearless  # as 2024-03-23 is cut to 03-23
        stamps.periods[torn], stamps.unordered[torn] = 0, False
    return stamps


def _are_few(stamps: TimeParts, rows: np.ndarray) -> bool:
    return bool(np.count_nonzero(stamps.periods * rows) * 2 < np.count_nonzero(stamps.periods))


def times_of(stamps: TimeParts, timezone: str | None) -> Times:
    """The stamps as times, with NaT for those that are none."""
    named = sum(len(stamps.offsets[rows]) for _, rows in stamps.zones)
    if named * 2 < np.count_nonzero(stamps.offsets == time_parts.NO_OFFSET):
        stamps.zones.clear()  # On a few lines only, such a word is no zone.
    days, exists = _days(stamps.dates)
    wall = time_parts.as_times(days, stamps.micros, exists & (stamps.periods > 0))
    return Times(wall, stamps.offsets_in(timezone))


def _days(dates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Days since 1970, and which of the dates a log can have."""
    year, month, day = dates
    if year.min(initial=100) < 100:
        year = np.where(year == NO_YEAR, _LEAP_YEAR, year)
        year = year + (year < 100) * np.where(year < _CENTURY_TURN, 2000, 1900)
    days, exists = time_parts.day_numbers(year, month, day)
    return days, exists & (year >= 1900) & (year < 2200)


def put_in_order(files: Sequence[TimeParts], asked: str | None, today: datetime.date) -> str | None:
    """Rearranges dates such as 17/06/09 as year, month and day. Returns a warning if in doubt.

    Where two orders are possible, and put different times between the lines, it asks.
    """
    written = {stamps: _written(stamps) for stamps in files if stamps.unordered.any()}
    if not written:
        return None
    possible = {own: _possible_orders(own, dates, asked, today) for own, dates in written.items()}
    shared = [order for order in ORDERS if all(order in own for own in possible.values())]
    possible = {stamps: shared or own for stamps, own in possible.items()}
    # Beside any sure date, even a shift of all the others changes the time between lines.
    sure = any((stamps.periods[~stamps.unordered] == DATED).any() for stamps in files)
    readings = []
    for pick in (0, 1, -1):
        dates = [written[stamps][ORDERS[own[pick % len(own)]]] for stamps, own in possible.items()]
        days, exists = _days(np.concatenate(dates, axis=1))
        readings.append(np.append(days[exists], [0] * sure))
    doubtful = max(possible, key=lambda stamps: len(possible[stamps]))
    flags = " or ".join(f"--date_order={order}" for order in possible[doubtful])
    example = "/".join(f"{part:02}" for part in written[doubtful][::-1, 0] if part != NO_YEAR)
    if not all(np.array_equal(np.diff(days), np.diff(readings[0])) for days in readings):
        raise InputError(f"dates such as {example} do not show their order. Pass {flags}.")
    for stamps, own in possible.items():
        stamps.arrange(own[0])
    if all(np.array_equal(days, readings[0]) for days in readings):
        return None
    return f"The date {example} does not show its order, so the text names no date. Pass {flags}."


def _written(stamps: TimeParts) -> np.ndarray:
    """The dates in doubt, with one for each run of lines."""
    written = stamps.dates.compress(stamps.unordered, axis=1)
    return written[:, np.append(True, (written[:, 1:] != written[:, :-1]).any(axis=0))]


def _possible_orders(
    stamps: TimeParts, written: np.ndarray, asked: str | None, today: datetime.date
) -> list[str]:
    """Those by which the most dates exist, lie in the past, and run one way, the latest first."""
    yearless = bool((written[0] == NO_YEAR).all())
    orders = list(ORDERS) if (written[0] < 100).all() and not yearless else ["mdy", "dmy"]
    if asked in orders:
        return [asked]
    readings = {order: _days(written[ORDERS[order]]) for order in orders}
    if _are_few(stamps, stamps.unordered):  # They are torn or foreign, and lie near the others.
        others = (stamps.periods > 0) & ~stamps.unordered
        known = np.median((_days(stamps.dates)[0] + stamps.micros // DAY)[others])
        return [min(orders, key=lambda order: abs(readings[order][0] - known).min())]
    faults = {}
    for order, (days, exists) in readings.items():
        steps = np.diff(days[exists])
        future = not yearless and bool((days[exists] > day_number(today) + 1).any())
        turns = 0 if yearless else min((steps < 0).sum(), (steps > 0).sum())
        faults[order] = (~exists).sum(), future, turns
    best = [order for order in orders if faults[order] == min(faults.values())]
    return best if yearless else sorted(best, key=lambda order: -readings[order][0].max())


def doubt_century(files: Sequence[TimeParts], today: datetime.date) -> str | None:
    """A warning if years of two digits lie in the future. Their century only names the dates."""
    for stamps in files:
        ahead = (stamps.dates[0] > today.year % 100 + 1) & (stamps.dates[0] < _CENTURY_TURN)
        if ahead.any() and _are_few(stamps, ~ahead):
            return "The years have two digits and would lie in the future, so the text names none."
    return None


def supply_dates(stamps: TimeParts, written: datetime.date) -> str | None:
    """Dates the stamps that are times of day alone, so that they end on the day `written`."""
    rows = np.flatnonzero(stamps.periods == CLOCK_ALONE)
    if not len(rows):
        return None
    midnights = np.cumsum(np.diff(stamps.micros[rows], prepend=0) < -DAY // 2)
    stamps.dates[:, rows] = [[written.year], [written.month], [written.day]]
    stamps.micros[rows] += (midnights - midnights[-1]) * DAY
    return (
        f"The lines give no date, so the text names none. Elsewhere, the last is taken to be of "
        f"{written}, when the file was last written. Add the date to the logger's pattern."
    )


def supply_years(files: Sequence[TimeParts], asked: int | None, today: datetime.date) -> str | None:
    """Gives a year to the stamps without one. Returns a warning if it had to assume one.

    `asked` is the year of the earliest line. Without it, the log ends as near `today` as it can.
    """
    lacking = {own: (own.dates[0] == NO_YEAR) & (own.periods == DATED) for own in files}
    lacking = {stamps: rows for stamps, rows in lacking.items() if rows.any()}
    if not lacking:
        return None
    dates = _in_one_run([_counted_from_the_first_year(own, rows) for own, rows in lacking.items()])
    first, last = asked, max(int(own.max()) for own in dates)
    if first is None:
        tomorrow = today + datetime.timedelta(days=1)  # the log's clock may be ahead of ours
        first = tomorrow.year + int(_place(tomorrow.month, tomorrow.day) - last) // _YEAR
        leap_days = np.concatenate([own[own % _YEAR == _place(2, 29)] for own in dates])
        while len(leap_days) and not calendar.isleap(first + int(leap_days[0]) // _YEAR):
            first -= 1
    for (stamps, rows), own in zip(lacking.items(), dates, strict=True):
        stamps.dates[0][rows] = first + own // _YEAR
    if asked is not None:
        return None
    ending = f" and to end in {first + last // _YEAR}" if last >= _YEAR else ""
    return (
        f"The lines give no year, so the log is assumed to start in {first}{ending}. "
        "If it does not, pass --year with the year of its first line."
    )


def _place(month: Any, day: Any) -> Any:
    return np.clip((month - 1) * 31 + day - 1, 0, _YEAR - 1)


def _counted_from_the_first_year(stamps: TimeParts, rows: np.ndarray) -> np.ndarray:
    """Each date's place in its year, plus a `_YEAR` for each New Year that has passed."""
    months, days = stamps.dates[1][rows], stamps.dates[2][rows]
    steps = np.diff(months, prepend=months[0])
    turns = (steps <= _NEW_YEAR_MONTHS).astype(np.int32) - (steps >= _LATE_LINE_MONTHS)
    years = np.cumsum(turns, dtype=np.int32)
    return (years - years.min()) * _YEAR + _place(months, days)


def _in_one_run(files: list[np.ndarray]) -> list[np.ndarray]:
    """Files come in any order. The first is the one that lets them all fit the shortest time."""
    spans = [(int(dates.min()), int(dates.max())) for dates in files]

    def length(start: int) -> int:
        return max(last + _YEAR * (first < start) for first, last in spans) - start

    opening = min((first for first, _ in spans), key=length)
    return [dates + _YEAR * int(dates.min() < opening) for dates in files]
