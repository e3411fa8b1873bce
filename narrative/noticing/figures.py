"""A period's total or mean, and its change on the same part of an earlier period."""

from typing import TypeVar

import numpy as np

from narrative.claims.figures import Change, Figure
from narrative.data.calendar import Calendar
from narrative.data.readings import Readings

ChangeT = TypeVar("ChangeT", bound=Change)


def figure_of(
    readings: Readings, calendar: Calendar, start: int, until: int, back: int = 0
) -> Figure | None:
    """That of a period from its `start` up to `until`, or of the same part some periods `back`."""
    number = int(calendar.slot_of(start))
    first, end, own_end = calendar.start_of(
        np.array([number - back, number - back + 1, number + 1])
    ).tolist()
    end = end if until == own_end else min(first + until - start, end)
    whole = not back or readings.times[0] < first + readings.step
    if not (whole and first < end) or (value := readings.figure(first, end)) is None:
        return None
    points = readings.points(first, end)
    return Figure(
        readings=readings, start=first, end=end, value=value, count=points.stop - points.start
    )


def change(kind: type[ChangeT], own: Figure, earlier: Figure) -> ChangeT:
    return kind(
        readings=own.readings,
        start=own.start,
        end=own.end,
        value=own.value,
        before=earlier.value,
        percent=None if own.is_unlike(earlier) else own.readings.percent(own.value, earlier.value),
        earlier=earlier,
    )
