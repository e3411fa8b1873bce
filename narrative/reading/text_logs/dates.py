"""What one stamp cannot show: the order of day and month, and a year or a date left out."""

import calendar
import datetime
from collections.abc import Sequence

import numpy as np

from narrative.data.times import DAY
from narrative.errors import InputError
from narrative.reading.text_logs.stamps import NO_DATE, NO_YEAR, Stamps

_ORDERS = {"ymd": (0, 1, 2), "mdy": (2, 0, 1), "dmy": (2, 1, 0)}  # where year, month and day stand
_LEAP_YEAR = 2000
_CENTURY_TURN = 69  # POSIX reads two digits from here on as of the 1900s
_EPOCH = datetime.date(1970, 1, 1)
# A log runs forwards, so a step back of over half a year is New Year. A step forward of ten months
# or more is a line that was written late, just after it.
_NEW_YEAR_MONTHS, _LATE_LINE_MONTHS = -7, 10


def day_numbers(dates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Days since 1970 for rows of years, months and days, and which of those dates exist."""
    year, month, day = dates
    year = np.where(year == NO_YEAR, _LEAP_YEAR, year)
    year = year + (year < 100) * np.where(year < _CENTURY_TURN, 2000, 1900)
    firsts = np.arange("1900-01", "2200-02", dtype="datetime64[M]").astype("datetime64[D]")
    index = np.clip((year - 1900) * 12 + month - 1, 0, len(firsts) - 2)
    days = firsts.view(np.int64)[index] + day - 1
    exists = (month >= 1) & (month <= 12) & (day >= 1) & (days < firsts.view(np.int64)[index + 1])
    return days, exists & (year >= 1900) & (year < 2200)


def put_in_order(files: Sequence[Stamps], asked: str | None, today: datetime.date) -> str | None:
    """Rearranges dates such as 17/06/09 as year, month and day. Returns a warning if in doubt.

    Where two orders are possible, and put different times between the lines, it asks.
    """
    unordered = [stamps for stamps in files if stamps.unordered.any()]
    if not unordered:
        return None
    possible = [_possible_orders(stamps, asked, today) for stamps in unordered]
    shared = [order for order in _ORDERS if all(order in own for own in possible)]
    possible = [shared or own for own in possible]
    others = [stamps.dates[:, ~stamps.unordered & (stamps.micros >= 0)][:, :1] for stamps in files]
    readings = []
    for pick in (0, 1, -1):
        orders = (own[pick % len(own)] for own in possible)
        dates = [
            _as(_written(stamps), order) for stamps, order in zip(unordered, orders, strict=True)
        ]
        days, exists = day_numbers(np.concatenate(dates + others, axis=1))
        readings.append(days[exists])
    doubtful, orders_left = max(
        zip(unordered, possible, strict=True), key=lambda pair: len(pair[1])
    )
    flags = " or ".join(f"--date_order={order}" for order in orders_left)
    example = "/".join(f"{part:02}" for part in _written(doubtful)[:, 0] if part != NO_YEAR)
    if not all(np.array_equal(np.diff(days), np.diff(readings[0])) for days in readings):
        raise InputError(f"dates such as {example} do not show their order. Pass {flags}.")
    for stamps, own in zip(unordered, possible, strict=True):
        stamps.dates[:, stamps.unordered] = _as(stamps.dates[:, stamps.unordered], own[0])
    if all(np.array_equal(days, readings[0]) for days in readings):
        return None
    return f"The date {example} does not show its order, so the text names no date. Pass {flags}."


def _written(stamps: Stamps) -> np.ndarray:
    """The dates in doubt, with one for each run of lines."""
    written = stamps.dates[:, stamps.unordered]
    return written[:, np.append(True, (written[:, 1:] != written[:, :-1]).any(axis=0))]


def _as(written: np.ndarray, order: str) -> np.ndarray:
    return written[list(_ORDERS[order])]


def _possible_orders(stamps: Stamps, asked: str | None, today: datetime.date) -> list[str]:
    """Those by which the most dates exist, lie in the past, and run one way. The latest is first.

    A log is not written on one day of each year, so that rules an order out too.
    """
    written = _written(stamps)
    yearless = bool((written[2] == NO_YEAR).all())
    orders = list(_ORDERS) if (written[2] < 100).all() and not yearless else ["mdy", "dmy"]
    if asked in orders:
        return [asked]
    if stamps.unordered.mean() < 0.5:  # These few are torn or foreign, and lie near the others.
        known = np.median(day_numbers(stamps.dates[:, ~stamps.unordered])[0])
        return [min(orders, key=lambda own: abs(day_numbers(_as(written, own))[0] - known).min())]
    faults, latest = {}, {}
    for order in orders:
        dates = _as(written, order)
        days, exists = day_numbers(dates)
        steps = np.diff(days[exists])
        future = not yearless and bool((days[exists] > (today - _EPOCH).days + 1).any())
        turns = 0 if yearless else min((steps < 0).sum(), (steps > 0).sum())
        yearly = bool(steps.any() and (dates[1:] == dates[1:, :1]).all())
        faults[order], latest[order] = ((~exists).sum(), future, turns, yearly), days.max()
    best = [order for order in orders if faults[order] == min(faults.values())]
    return best if yearless else sorted(best, key=lambda order: -latest[order])


def doubt_century(files: Sequence[Stamps], today: datetime.date) -> str | None:
    """A warning if years of two digits lie in the future. Their century only names the dates."""
    for years in (stamps.dates[0] for stamps in files):
        if ((years > today.year % 100 + 1) & (years < _CENTURY_TURN)).mean() > 0.5:
            return "The years have two digits and would lie in the future, so the text names none."
    return None


def supply_dates(stamps: Stamps, written: datetime.date) -> str | None:
    """Dates the stamps that are times of day alone, so that they end on the day `written`."""
    rows = np.flatnonzero(stamps.dates[2] == NO_DATE)
    if not len(rows):
        return None
    midnights = np.cumsum(np.diff(stamps.micros[rows], prepend=0) < -DAY // 2)
    days = [written - datetime.timedelta(int(n)) for n in range(midnights[-1], -1, -1)]
    stamps.dates[:, rows] = np.array([(day.year, day.month, day.day) for day in days])[midnights].T
    return (
        f"The lines give no date, so the text names none. Elsewhere, the last is taken to be of "
        f"{written}, when the file was last written. Add the date to the logger's pattern."
    )


def supply_years(files: Sequence[Stamps], asked: int | None, today: datetime.date) -> str | None:
    """Gives a year to the stamps without one. Returns a warning if it had to assume one.

    `asked` is the year of the earliest line. Without it, the log ends as near `today` as it can.
    """
    lacking = [(stamps, np.flatnonzero(stamps.dates[0] == NO_YEAR)) for stamps in files]
    lacking = [(stamps, rows) for stamps, rows in lacking if len(rows)]
    if not lacking:
        return None
    parts = [stamps.dates.take(rows, axis=1) for stamps, rows in lacking]
    years = [_years_passed(part[1]) for part in parts]
    for index, later in enumerate(_start_a_year_later(parts, years)):
        years[index] += later
    passed = np.concatenate(years)
    _, month, day = np.concatenate(parts, axis=1)
    first = asked
    if first is None:
        tomorrow = today + datetime.timedelta(days=1)  # the log's clock may be ahead of ours
        last = int((passed * 10_000 + month * 100 + day).max())
        first = (
            tomorrow.year - last // 10_000 - (last % 10_000 > tomorrow.month * 100 + tomorrow.day)
        )
        leap_days = passed[(month == 2) & (day == 29)]
        while len(leap_days) and not calendar.isleap(first + int(leap_days[0])):
            first -= 1
    for (stamps, rows), own in zip(lacking, years, strict=True):
        stamps.dates[0][rows] = first + own
    if asked is not None:
        return None
    ending = f" and to end in {first + passed.max()}" if passed.any() else ""
    return (
        f"The lines give no year, so the log is assumed to start in {first}{ending}. "
        "If it does not, pass --year with the year of its first line."
    )


def wall_times(stamps: Stamps) -> np.ndarray:
    """The stamps as times, with NaT for those that are none."""
    # The date seldom changes from one line to the next, so each run of lines is worked out once.
    changes = (stamps.dates[:, 1:] != stamps.dates[:, :-1]).any(axis=0)
    firsts = np.flatnonzero(np.append(True, changes))
    lengths = np.diff(firsts, append=len(stamps.micros))
    days, exists = (own.repeat(lengths) for own in day_numbers(stamps.dates[:, firsts]))
    times = (days * DAY + stamps.micros).view("datetime64[us]")
    times[~exists | (stamps.micros < 0)] = np.datetime64("NaT")
    return times


def _years_passed(months: np.ndarray) -> np.ndarray:
    steps = np.diff(months, prepend=months[0])
    passed = np.cumsum((steps <= _NEW_YEAR_MONTHS).astype(int) - (steps >= _LATE_LINE_MONTHS))
    return passed - passed.min()


def _start_a_year_later(parts: list[np.ndarray], years: list[np.ndarray]) -> list[bool]:
    """Files come in any order. The first is the one that lets them all fit the shortest time."""
    spans = []
    for (_, month, day), passed in zip(parts, years, strict=True):
        days = (passed * 12 + month) * 31 + day
        spans.append((int(days.min()), int(days.max())))

    def length(start: int) -> int:
        return max(last + 12 * 31 * (first < start) for first, last in spans) - start

    opening = min((first for first, _ in spans), key=length)
    return [first < opening for first, _ in spans]
