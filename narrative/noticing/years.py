"""Finds changes that compare like with like: on the same period last year, or over a stretch."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.analysis import robust
from narrative.claims.cycles import PERIODS, period_of
from narrative.claims.figures import Figure
from narrative.claims.years import Growth, YearOnYear, wall_clock
from narrative.data.calendar import JITTER, LENGTHS, Calendar
from narrative.data.readings import LARGEST, Readings
from narrative.data.series import Series
from narrative.noticing.figures import change, figure_of

A_YEAR = {"day": 364, "week": 52, "month": 12, "quarter": 4}  # Days keep their weekday.
# For each of the calendar's cycles: what a whole one is called, and the cells that it is cut into.
_CELLS = {
    "yearly": ("twelve_months", "M", 12),
    "weekly": ("week", "D", 7),
    "daily": ("day", "D", 1),
    "hourly": ("hour", "h", 1),
}
_FULL = 0.85  # of a cell's usual count of values. February and a month with holidays reach it.
_THIN = 0.6  # The last resort, which lets a month lack one or two of its weeks.
_WHOLE = 0.95  # of a cycle's cells must be full, which is all of a year's months or a week's days.
_FEWEST_MONTHS = 0.25  # of the year. Fewer say little of it, so twelve months are taken instead.
_MOST_CELLS_A_POINT = 8  # so that cost follows the number of values

_Cells = tuple[range, range]  # of the earlier span and of the later


def year_on_year(own: Figure, calendar: Calendar) -> Iterator[YearOnYear]:
    back = A_YEAR.get(calendar.period)
    if back and (earlier := figure_of(own.readings, calendar, own.start, own.end, back)):
        yield change(YearOnYear, own, earlier)


def latest(series: Series) -> Iterator[YearOnYear]:
    """For the mean of the last whole month or, where the values are sparser, quarter."""
    known = series.values[~np.isnan(series.values)]
    dated = series.times is not None and series.dates_shown == "whole"
    if not dated or len(known) < 2 or np.abs(known).max() > LARGEST:
        return
    readings = Readings.of(series, "mean")
    for period in ("month", "quarter"):
        if readings.step <= JITTER * LENGTHS[period]:
            calendar = Calendar(period)
            number = calendar.slot_of(readings.last)
            number += calendar.slot_of(readings.last + int(1.2 * readings.step)) > number
            start, end = calendar.start_of(number + np.array([-1, 0])).tolist()
            if own := figure_of(readings, calendar, start, end):
                yield from year_on_year(own, calendar)
            return


def growth(series: Series, first_row: int, last_row: int, cycle: float) -> Growth | None:
    """The change over a stretch of a seasonal series, or None if two like spans do not fit in it.

    `cycle` is in seconds, or without times in steps or rows. Years are set against each other
    whole, or in the months that both have. Otherwise the spans are the first and last whole cycles.

    >>> sales = Series(name="sales", values=np.array([1.0, 5, 3, 2, 6, 4, 3, 7]))
    >>> claim = growth(sales, 0, 7, 3)
    >>> claim.spans, claim.from_
    (((0, 2), (5, 7)), 3.0)
    """
    known = np.flatnonzero(~np.isnan(series.values))
    inside = (first_row <= known) & (known <= last_row)
    time = wall_clock(series, known)
    if not inside.any() or not 0 < cycle <= 1.01 * np.ptp(time[inside]):
        return None
    span, cycle, cells, size = _cut(series, known, time, cycle)
    cells -= cells[inside][0] // size * size - size  # with an empty cycle on either side
    counts = np.bincount(cells[inside], minlength=(cells[inside][-1] // size + 2) * size)
    usual = _usual_counts(counts, size)
    expected = np.tile(usual, len(counts) // size)
    expected[np.intersect1d(cells[inside], cells[~inside])] = np.inf  # The stretch cuts these.
    full = counts >= (_FULL if size > 1 else 1) * expected  # A cell that is a cycle can lack none.

    choices = [
        (span, _whole_cycles(counts, own, size)) for own in (full, counts >= _THIN * expected)
    ]
    if span == "twelve_months" and (months := _same_months(counts, full)):
        share = np.count_nonzero(counts[months[0]]) / (np.count_nonzero(usual) or 1)
        name = "year" if len(months[0]) == size else "months"
        choices.insert(int(share < _FEWEST_MONTHS), (name, months))
    for name, pair in choices:
        sides = [known[inside & (own.start <= cells) & (cells < own.stop)] for own in pair or ()]
        if sides:
            ends = [int(side[end]) for side in sides for end in (0, -1)]
            from_, to = (float((series.values[side] / len(side)).sum()) for side in sides)
            rows: dict[str, Any] = dict(zip(Growth.times, ends, strict=True))
            claim = Growth(series=series, **rows, from_=from_, to=to, length=cycle, span=name)
            if claim.holds():
                return claim
    return None


def _cut(
    series: Series, known: np.ndarray, time: np.ndarray, cycle: float
) -> tuple[str, float, np.ndarray, int]:
    """A whole cycle's name and exact length, each known row's cell, and the cells in a cycle."""
    if series.times is not None and (period := period_of(cycle)):
        span, unit, size = _CELLS[period]
        cells = series.times[known].astype(f"datetime64[{unit}]").astype(np.int64)
        return span, PERIODS[period], cells, size
    gaps = np.diff(np.unique(time))
    step = max(gaps[gaps <= 1.25 * np.median(gaps)].mean(), gaps.mean() / _MOST_CELLS_A_POINT)
    cells = np.round((time - time[0]) / step).astype(np.int64)
    return "cycle", cycle, cells, max(round(cycle / step), 1)


def _usual_counts(counts: np.ndarray, size: int) -> np.ndarray:
    """How many values each cell of the cycle has as a rule. A weekend may have none."""
    filled = np.flatnonzero(counts)
    within = np.full(len(counts), np.nan)
    within[filled[0] : filled[-1] + 1] = counts[filled[0] : filled[-1] + 1]
    return np.fmin(robust.median(within.reshape(-1, size).T), np.median(counts[filled]))


def _whole_cycles(counts: np.ndarray, full: np.ndarray, size: int) -> _Cells | None:
    whole = robust.running_mean(full, size)[size - 1 :] >= _WHOLE  # by their first cells
    opening = np.flatnonzero(whole & (counts[: len(whole)] > 0))
    closing = np.flatnonzero(whole & (counts[size - 1 :] > 0))
    if not len(opening) or not len(closing):
        return None
    return range(opening[0], opening[0] + size), range(closing[-1], closing[-1] + size)


def _same_months(counts: np.ndarray, full: np.ndarray) -> _Cells | None:
    """The longest run of months that the first year and the last both have in full."""
    first, last = np.flatnonzero(counts)[[0, -1]] // 12 * 12
    filled = (counts[first : first + 12] > 0) & (counts[last : last + 12] > 0)
    runs = robust.runs(full[first : first + 12] & full[last : last + 12])
    run = max(runs, key=lambda run: filled[run].sum(), default=range(0))
    if not filled[run].any():
        return None
    return range(first + run.start, first + run.stop), range(last + run.start, last + run.stop)
