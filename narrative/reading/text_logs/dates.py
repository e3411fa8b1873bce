"""What one stamp cannot show: the order of day and month, and a year or a date left out."""

import calendar
import datetime
from collections.abc import Sequence

import numpy as np

from narrative.reading.text_logs.stamps import NO_DATE, NO_YEAR, Stamps
from narrative.reading.values.times import DAY

_ORDERS = {"ymd": (0, 1, 2), "mdy": (2, 0, 1), "dmy": (2, 1, 0)}  # where year, month and day stand
_ORDER_WORDS = {"ymd": "year, month, day", "mdy": "month, day, year", "dmy": "day, month, year"}
_LEAP_YEAR = 2000
_EPOCH = datetime.date(1970, 1, 1)
# A log runs forwards, so a step back of over half a year is New Year. A step forward of ten months
# or more is a line that was written late, just after it.
_NEW_YEAR_MONTHS, _LATE_LINE_MONTHS = -7, 10


def day_numbers(dates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Days since 1970 for rows of years, months and days, and which of those dates exist."""
    year, month, day = dates
    year = np.where(year == NO_YEAR, _LEAP_YEAR, year)
    year = year + (year < 100) * np.where(year < 69, 2000, 1900)  # as POSIX reads two digits
    firsts = np.arange("1900-01", "2200-02", dtype="datetime64[M]").astype("datetime64[D]")
    index = np.clip((year - 1900) * 12 + month - 1, 0, len(firsts) - 2)
    days = firsts.view(np.int64)[index] + day - 1
    exists = (month >= 1) & (month <= 12) & (day >= 1) & (days < firsts.view(np.int64)[index + 1])
    return days, exists & (year >= 1900) & (year < 2200)


def put_in_order(stamps: Stamps, asked: str | None, today: datetime.date) -> str | None:
    """Rearranges dates such as 17/06/09 as year, month and day. Returns a warning if it guessed.

    The order that fits the most lines wins, then the one that draws them closest together.
    """
    written = stamps.dates[:, stamps.unordered]
    if not written.size:
        return None
    yearless = bool((written[2] == NO_YEAR).all())
    short = bool((written[2] < 100).all()) and not yearless
    readings = {}
    for order in _ORDERS if short else ("mdy", "dmy"):
        days, exists = day_numbers(written[list(_ORDERS[order])])
        days = days[exists] if exists.any() else days
        steps = np.abs(np.diff(days))
        spread = int((np.minimum(steps, 366 - steps) if yearless else steps).sum())
        readings[order] = (int((~exists).sum()), spread, int(days.max()))
    best = min(reading[:2] for reading in readings.values())
    rivals = [order for order, reading in readings.items() if reading[:2] == best]
    now = (today - _EPOCH).days + 1
    # Most logs are recent. Without a year, the month comes first, as Android writes it.
    recent = min(rivals, key=lambda order: (readings[order][2] > now, -readings[order][2]))
    chosen = asked if asked in readings else rivals[0] if yearless else recent
    stamps.dates[:, stamps.unordered] = written[list(_ORDERS[chosen])]
    others = [order for order in rivals if readings[order][2] != readings[chosen][2]]
    if asked in readings or not others:
        return None
    words = _ORDER_WORDS[chosen].removesuffix(", year" if yearless else "")
    flags = " or ".join(f"--date_order={order}" for order in others)
    return f"The dates do not show their order, and are read as {words}. If not, pass {flags}."


def supply_dates(stamps: Stamps, written: datetime.date) -> str | None:
    """Dates the stamps that are times of day alone, so that they end on the day `written`."""
    rows = np.flatnonzero(stamps.dates[2] == NO_DATE)
    if not len(rows):
        return None
    midnights = np.cumsum(np.diff(stamps.micros[rows], prepend=0) < -DAY // 2)
    days = [written - datetime.timedelta(int(n)) for n in range(midnights[-1], -1, -1)]
    stamps.dates[:, rows] = np.array([(day.year, day.month, day.day) for day in days])[midnights].T
    return (
        f"The lines give no date, so the last is assumed to be of {written}, when the file was "
        "last written. For true dates, add the date to the logger's pattern."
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
