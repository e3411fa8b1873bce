"""Columns of written times, and of numbers that stand for times."""

import dataclasses
import datetime
import functools

import numpy as np

from narrative.data.log import TIME_DTYPE
from narrative.data.times import DAY, SECOND
from narrative.data.zones import abbreviation_offset
from narrative.errors import InputError
from narrative.reading.values import conventions
from narrative.reading.values.cells import Cells, read_digits
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table, Times, quoted
from narrative.reading.values.time_shapes import TimeShape, time_shape

NO_OFFSET = np.iinfo(np.int32).min  # on a row without one, where other rows have one
_NAT = np.iinfo(np.int64).min
_PERIODS = (None, "day", "week", "month", "quarter")
_LAST_SHORT_YEAR = 2049  # No forecast that writes two digits is taken to reach further.


class AmbiguousDates(InputError):
    """Dates that read as well day first as month first."""


@dataclasses.dataclass
class _Parts:
    """The digits of a column. Where `unordered`, the date is as written: day, month, year."""

    year: np.ndarray
    month: np.ndarray
    day: np.ndarray
    micros: np.ndarray  # since midnight
    period: np.ndarray  # into _PERIODS; 0 where unreadable
    unordered: np.ndarray
    short_year: np.ndarray
    offsets: np.ndarray | None = None
    has_clock: bool = False
    dotted: bool = True


def parse_times(table: Table, cells: Cells, name: str, options: Options) -> Times:
    """The times in `cells`, with NaT for what is not one. `table` gives places for messages."""
    parts, date_order = _read_parts(cells, options.timezone), options.date_order
    period = int(np.bincount(parts.period, minlength=2)[1:].argmax()) + 1
    readable = parts.period == period
    unordered = np.flatnonzero(parts.unordered)
    if len(unordered):
        date_order = date_order or _date_order(table, cells, name, parts, unordered)
        arranged = _arranged(parts, unordered, date_order)
        parts.year[unordered], parts.month[unordered], parts.day[unordered] = arranged
    short = np.flatnonzero(parts.short_year & readable)
    if len(short):
        if _PERIODS[period] == "month":
            _check_years_are_not_days(table, cells, parts, short)
        parts.year[short] = _full_years(parts.year[short], name, options.century)
    if _PERIODS[period] == "week":
        days, valid = _week_starts(table, name, parts.year * readable, parts.month)
    else:
        month = parts.month * 3 - 2 if _PERIODS[period] == "quarter" else parts.month
        days, valid = _days(parts.year, month, parts.day)
    wall = parts.micros
    wall += days.astype(np.int64) * DAY
    wall[~(valid & readable)] = _NAT
    written = None if parts.has_clock else "day" if period <= 2 else _PERIODS[period]
    return Times(wall.view(TIME_DTYPE), parts.offsets, written, date_order)


def parse_clocks(cells: Cells, timezone: str | None) -> Times:
    """Times of day, as times on 1 January 1970."""
    micros, known = np.zeros(len(cells), np.int64), np.zeros(len(cells), bool)
    offsets = np.full(len(cells), NO_OFFSET, np.int32)
    for shape, rows, matrix in cells.shapes():
        form = time_shape(shape)
        if form is not None and form.clock and form.period is None:
            micros[rows], known[rows] = _clock(form, matrix)
            if form.zone_sign or form.zone:
                offsets[rows] = np.clip(_offsets(form, matrix, timezone), -18 * 3600, 18 * 3600)
    return _masked(micros, known, offsets if (offsets != NO_OFFSET).any() else None, None)


def are_whole_days(cells: Cells) -> bool:
    """Whether the dates are of days, with no time of day but midnight."""
    return all(
        form.period == "day" and not _clock(form, matrix)[0].any()
        for shape, _, matrix in cells.shapes()
        if (form := time_shape(shape))
    )


def numeric_times(values: np.ndarray, day_zero: str | None = None) -> Times | None:
    """Numbers as years, 20240131, 202401, epoch times or days from `day_zero`, if they look so."""
    known = np.isfinite(values)
    if not known.any():
        return None
    numbers = values[known]
    middle = float(np.median(numbers[:: max(len(numbers) // 1000, 1)]))
    whole = bool((numbers == np.floor(numbers)).all())
    safe = np.where(known & (np.abs(values) < 9e18), values, 0)
    if whole and (calendar := _calendar_digits(safe.astype(np.int64), known, middle)):
        return calendar
    if day_zero and 10_000 <= middle < 80_000:
        known &= (safe > 0) & (safe < 2e6)
        days = np.where(known, safe, 0) + np.datetime64(day_zero, "D").astype(np.int64)
        micros = np.rint(days * 86_400).astype(np.int64) * SECOND
        return _masked(micros, known, None, "day" if whole else None)
    for per_second in (1, 10**3, 10**6, 10**9):
        if 1e8 <= middle / per_second < 5e9:
            known &= (safe > -2e9 * per_second) & (safe < 1e10 * per_second) & (safe != 0)
            safe = np.where(known, safe, 0)
            if whole and per_second > SECOND:
                micros = safe.astype(np.int64) // (per_second // SECOND)
            else:
                micros = np.rint(safe * (SECOND / per_second)).astype(np.int64)
            return _masked(micros, known, np.zeros(len(values), np.int32), None)
    return None


def _calendar_digits(numbers: np.ndarray, known: np.ndarray, middle: float) -> Times | None:
    for extra, period in ((0, "year"), (2, "month"), (4, "day"), (6, None), (8, None), (10, None)):
        if not (1000 if extra == 0 else 1800) <= middle / 10**extra < 2200:
            continue
        padding = {0: 101_000_000, 2: 1_000_000}.get(extra, 0)
        full = np.clip(numbers, 0, 10 ** (extra + 4) - 1) * 10 ** (10 - extra) + padding
        month, day, hour, minute, second = (full // 10**p % 100 for p in (8, 6, 4, 2, 0))
        days, valid = _days(full // 10**10, month, day)
        valid &= known & (hour < 24) & (minute < 60) & (second < 60) & (full // 10**10 < 9999)
        # Epoch times from 2027 on have as many digits, but few of them spell a date.
        if valid.sum() >= known.sum() * (1 if extra >= 6 else 0.9):
            micros = days.astype(np.int64) * DAY + (hour * 3600 + minute * 60 + second) * SECOND
            return _masked(micros, valid, None, period)
    return None


def _masked(
    micros: np.ndarray, known: np.ndarray, offsets: np.ndarray | None, period: str | None
) -> Times:
    return Times(np.where(known, micros, _NAT).view(TIME_DTYPE), offsets, period)


def _read_parts(cells: Cells, timezone: str | None) -> _Parts:
    count = len(cells)
    parts = _Parts(
        year=np.ones(count, np.int16),
        month=np.ones(count, np.int16),
        day=np.ones(count, np.int16),
        micros=np.zeros(count, np.int64),
        period=np.zeros(count, np.int8),
        unordered=np.zeros(count, bool),
        short_year=np.zeros(count, bool),
    )
    targets = {"y": parts.year, "m": parts.month, "d": parts.day}
    targets |= {"c": parts.year, "b": parts.month, "a": parts.day}
    for shape, rows, matrix in cells.shapes():
        form = time_shape(shape)
        if form is None or form.period is None:
            continue
        for role, span in form.date.items():
            targets[role][rows] = read_digits(matrix, span)
        if form.month:
            parts.month[rows] = form.month
        if "a" in form.date:
            parts.unordered[rows] = True
            parts.dotted &= form.dotted
        parts.short_year[rows] = len(form.date.get("y") or form.date["c"]) == 2
        valid: np.ndarray | bool = True
        if form.clock:
            parts.has_clock = True
            parts.micros[rows], valid = _clock(form, matrix)
        if form.zone_sign or form.zone:
            if parts.offsets is None:
                parts.offsets = np.full(count, NO_OFFSET, np.int32)
            offsets = _offsets(form, matrix, timezone)
            valid = valid & (np.abs(offsets) <= 18 * 3600)
            parts.offsets[rows] = offsets * valid
        parts.period[rows] = valid * _PERIODS.index(form.period)
    return parts


def _clock(form: TimeShape, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    hour, minute, second = (
        read_digits(matrix, form.clock.get(name, ())) for name in ("hour", "minute", "second")
    )
    valid = (minute < 60) & (second <= 60)
    if form.half:
        valid &= (hour <= 12) | (form.half == "p")
        hour = np.where(hour > 12, hour, hour % 12 + 12 * (form.half == "p"))
    seconds = hour * 3600 + minute * 60 + second
    micros = seconds.astype(np.int64) * SECOND
    if fraction := form.clock.get("fraction", ())[:6]:
        micros += read_digits(matrix, fraction) * 10 ** (6 - len(fraction))
    return micros, valid & (seconds <= 86_400)


def _offsets(form: TimeShape, matrix: np.ndarray, timezone: str | None) -> np.ndarray:
    if not form.zone_sign:
        return np.full(len(matrix), abbreviation_offset(form.zone, timezone), np.int32)
    minutes = read_digits(matrix, form.clock.get("zone_minute", ()))
    return form.zone_sign * (read_digits(matrix, form.clock["zone_hour"]) * 3600 + minutes * 60)


@functools.cache
def _month_starts() -> np.ndarray:
    """Days from 1970 to the first of each month since the year 0."""
    months = np.arange(-1970 * 12, (10_000 - 1970) * 12 + 1).astype("datetime64[M]")
    return months.astype("datetime64[D]").astype(np.int32)


def _days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Days from 1970, and which dates exist. The years 1 and 9999 stand for "none" in exports."""
    valid = (year > 1) & (year < 9999) & (month >= 1) & (month <= 12) & (day >= 1)
    index = (year.astype(np.int32) * 12 + month - 1) * valid
    days = _month_starts().take(index) + day - 1
    return days, valid & (days < _month_starts()[1:].take(index))


def _week_starts(
    table: Table, name: str, year: np.ndarray, week: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The Mondays of ISO weeks; or, if ISO has no such weeks, those counted from 1 January."""
    ones, weeks = np.ones_like(year), (week.astype(np.int32) - 1) * 7
    (first, valid), (following, _) = _days(year, ones, ones), _days(year + 1, ones, ones)
    valid &= week <= 54
    mondays = first + 3 - (first + 6) % 7 + weeks
    odd = valid & ((week == 0) | (mondays + 3 >= following))
    if not odd.any():
        return mondays, valid
    table.warnings.append(
        f"Column {quoted(name)} has a week {week[odd][0]} in {year[odd][0]}, which ISO 8601 does "
        "not, so weeks are counted from 1 January. Their dates may be some days off."
    )
    anchor = first + 6 * (week[valid] == 0).any()  # strftime's week 1 starts on the first Monday.
    return np.clip(anchor - (anchor + 3) % 7 + weeks, first, following - 1), valid


def _arranged(parts: _Parts, rows: np.ndarray, order: str) -> tuple[np.ndarray, ...]:
    """Year, month and day, if the numbers as written are in this order."""
    written = dict(zip(order, (parts.day[rows], parts.month[rows], parts.year[rows]), strict=True))
    return written["y"], written["m"], written["d"]


def _date_order(table: Table, cells: Cells, name: str, parts: _Parts, rows: np.ndarray) -> str:
    short = parts.short_year[rows]
    readings, exists, firsts = {}, {}, []
    for order in ("dmy", "mdy", "ymd") if short.all() else ("dmy", "mdy"):
        year, month, day = _arranged(parts, rows, order)
        century = np.where(year > _LAST_SHORT_YEAR % 100, 1900, 2000)
        readings[order], exists[order] = _days(year + century * short, month, day)
        # Within one year, the first of each month reads as well as the first days of January.
        settled = np.ptp(year) or name in conventions.DATE_PARTS["month"]
        if (day == 1).all() and settled and not parts.micros[rows].any():
            firsts.append(order)
    possible = np.logical_or.reduce(list(exists.values()))
    orders = [order for order in readings if exists[order][possible].all()]
    if not possible.any():
        return "dmy"

    def example(mask: np.ndarray) -> str:
        row = int(rows[mask.argmax()])
        return f"{quoted(cells.text(row))} at {table.place(row)}"

    def span(order: str) -> int:
        return int(np.ptp(readings[order][possible]))

    if not orders:
        raise InputError(
            f"column {quoted(name)} mixes day-first and month-first dates: "
            f"{example(possible & ~exists['mdy'])} and {example(possible & ~exists['dmy'])}. "
            "Write them all one way."
        )
    if monthly := [order for order in orders if order in firsts]:
        return monthly[0]
    if parts.dotted and "dmy" in orders and "mdy" in orders:
        orders.remove("mdy")
    # A year seldom comes first, unless that draws the dates much closer together.
    if len(orders) > 1 and "ymd" in orders and span("ymd") * 2 >= span(orders[0]):
        orders.remove("ymd")
    differ = possible & (readings[orders[0]] != readings[orders[-1]])
    if differ.any():
        flags = " or ".join(f"--date_order={order}" for order in orders)
        raise AmbiguousDates(
            f"column {quoted(name)} does not show the order of day, month and year, as in "
            f"{example(differ)}. Pass {flags}."
        )
    return orders[0]


def _full_years(years: np.ndarray, name: str, century: int | None) -> np.ndarray:
    """Two-digit years as one run, which starts after the longest stretch that has none."""
    present = np.flatnonzero(np.bincount(years))
    if len(present) >= 100:
        raise InputError(
            f"column {quoted(name)} has two-digit years for a century or more. Write the "
            "years with four digits."
        )
    first = int(present[np.diff(present, prepend=present[-1] - 100).argmax()])
    years = years + 100 * (years < first)
    if century is not None:
        return years + century
    years += 1900 if years.max() >= 100 else 2000
    start, end, coming = int(years.min()), int(years.max()), datetime.date.today().year + 1
    if end <= coming:
        return years
    if start > coming and end > _LAST_SHORT_YEAR:
        return years - 100
    raise InputError(
        f"column {quoted(name)} has two-digit years, which may run from {start - 100} to "
        f"{end - 100} or from {start} to {end}. Pass --century={start // 100 * 100 - 100} or "
        f"--century={start // 100 * 100}."
    )


def _check_years_are_not_days(table: Table, cells: Cells, parts: _Parts, rows: np.ndarray) -> None:
    """Jan-02 is January 2002, but not in a column that goes on with Jan-03 and Jan-04."""
    same_month = np.diff(parts.month[rows]) == 0
    moved = np.diff(parts.year[rows]) != 0
    years = parts.year[rows]
    in_one_month = (same_month & moved).sum() > max((~same_month).sum(), 1)
    if in_one_month and years.min() >= 1 and years.max() <= 31:
        raise InputError(
            f"{table.place(int(rows[0]))}: {quoted(cells.text(int(rows[0])))} seems to be a day "
            "without a year. Pass --year."
        )
