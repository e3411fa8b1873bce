"""Columns of written times, and of numbers that stand for times."""

import datetime

import numpy as np

from narrative.data.times import SECOND
from narrative.errors import InputError
from narrative.reading.values import conventions
from narrative.reading.values.cells import Cells
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table, Times, quoted
from narrative.reading.values.time_parts import (
    CLOCK_ALONE,
    DATED,
    ORDERS,
    PERIODS,
    TimeParts,
    as_times,
    day_numbers,
)

_LAST_SHORT_YEAR = 2049  # No forecast that writes two digits is taken to reach further.


class NoYear(InputError):
    """Dates that lack only their year."""


class AmbiguousDates(InputError):
    """Dates that read as well day first as month first."""


def parse_times(table: Table, cells: Cells, name: str, options: Options) -> Times:
    """The times in `cells`, with NaT for what is not one. `table` gives places for messages."""
    parts, date_order = TimeParts(cells), options.date_order
    offsets = parts.offsets_in(options.timezone)
    commonest = DATED + int(np.bincount(parts.periods, minlength=2)[DATED:CLOCK_ALONE].argmax())
    period, readable = PERIODS[commonest], parts.periods == commonest
    if parts.unordered.any():
        date_order = date_order or _date_order(table, cells, name, parts)
        parts.arrange(date_order)
    year, month, day = parts.dates
    if len(short := np.flatnonzero(parts.short_years & readable)):
        if period == "month" and _are_days(year[short], month[short]):
            raise NoYear(
                f"{table.place(short[0])}: {quoted(cells.text(short[0]))} seems to be a day "
                "without a year. Pass --year."
            )
        year[short] = _full_years(year[short], name, options.century)
    if period == "week":
        days, valid = _week_starts(table, name, year * readable, month)
    else:
        days, valid = day_numbers(year, month * 3 - 2 if period == "quarter" else month, day)
    written = None if parts.has_clock else "day" if period == "week" else period
    return Times(as_times(days, parts.micros, valid & readable), offsets, written, date_order)


def parse_clocks(cells: Cells, timezone: str | None) -> Times:
    """Times of day, as times on 1 January 1970."""
    parts = TimeParts(cells)
    wall = as_times(0, parts.micros, parts.periods == CLOCK_ALONE)
    return Times(wall, parts.offsets_in(timezone))


def are_whole_days(cells: Cells) -> bool:
    """Whether the dates are of days, with no time of day but midnight."""
    parts = TimeParts(cells)
    return not ((parts.periods > DATED).any() or parts.micros.any())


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
        return Times(as_times(0, micros, known), None, "day" if whole else None)
    for per_second in (1, 10**3, 10**6, 10**9):
        if 1e8 <= middle / per_second < 5e9:
            known &= (safe > -2e9 * per_second) & (safe < 1e10 * per_second) & (safe != 0)
            safe = np.where(known, safe, 0)
            if whole and per_second > SECOND:
                micros = safe.astype(np.int64) // (per_second // SECOND)
            else:
                micros = np.rint(safe * (SECOND / per_second)).astype(np.int64)
            return Times(as_times(0, micros, known), np.zeros(len(values), np.int32))
    return None


def _calendar_digits(numbers: np.ndarray, known: np.ndarray, middle: float) -> Times | None:
    for extra, period in ((0, "year"), (2, "month"), (4, "day"), (6, None), (8, None), (10, None)):
        if not (1000 if extra == 0 else 1800) <= middle / 10**extra < 2200:
            continue
        padding = {0: 101_000_000, 2: 1_000_000}.get(extra, 0)
        full = np.clip(numbers, 0, 10 ** (extra + 4) - 1) * 10 ** (10 - extra) + padding
        month, day, hour, minute, second = (full // 10**p % 100 for p in (8, 6, 4, 2, 0))
        days, valid = day_numbers(full // 10**10, month, day)
        valid &= known & (hour < 24) & (minute < 60) & (second < 60) & (full // 10**10 < 9999)
        # Epoch times from 2027 on have as many digits, but few of them spell a date.
        if valid.sum() >= known.sum() * (1 if extra >= 6 else 0.9):
            micros = (hour * 3600 + minute * 60 + second) * SECOND
            return Times(as_times(days, micros, valid), None, period)
    return None


def _week_starts(
    table: Table, name: str, year: np.ndarray, week: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The Mondays of ISO weeks; or, if ISO has no such weeks, those counted from 1 January."""
    weeks = (week.astype(np.int32) - 1) * 7
    (first, valid), (following, _) = day_numbers(year, 1, 1), day_numbers(year + 1, 1, 1)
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


def _date_order(table: Table, cells: Cells, name: str, parts: TimeParts) -> str:
    rows = np.flatnonzero(parts.unordered)
    short, dates = parts.short_years[rows], parts.dates.take(rows, axis=1)
    readings, exists, firsts = {}, {}, []
    for order in ("dmy", "mdy", "ymd") if short.all() else ("dmy", "mdy"):
        year, month, day = dates[ORDERS[order]]
        century = np.where(year > _LAST_SHORT_YEAR % 100, 1900, 2000)
        readings[order], exists[order] = day_numbers(year + century * short, month, day)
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


def _are_days(years: np.ndarray, months: np.ndarray) -> bool:
    """Jan-02 is January 2002, but not in a column that goes on with Jan-03 and Jan-04."""
    same_month, moved = np.diff(months) == 0, np.diff(years) != 0
    in_one_month = (same_month & moved).sum() > max((~same_month).sum(), 1)
    return bool(in_one_month and years.min() >= 1 and years.max() <= 31)
