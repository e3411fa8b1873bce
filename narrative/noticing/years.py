"""Finds the change on the same period last year, for a metric's period or a series' end."""

from collections.abc import Iterator

import numpy as np

from narrative.claims.figures import Figure
from narrative.claims.years import YearOnYear
from narrative.data.calendar import JITTER, LENGTHS, Calendar
from narrative.data.readings import LARGEST, Readings
from narrative.data.series import Series
from narrative.noticing.figures import change, figure_of

A_YEAR = {"day": 364, "week": 52, "month": 12, "quarter": 4}  # Days keep their weekday.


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
