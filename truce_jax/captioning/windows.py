"""A series cut into windows, each of which is described on its own."""

import itertools

import numpy as np

from narrative.data.calendar import Calendar
from narrative.data.series import Series
from narrative.errors import InputError
from truce_jax.captioning import inputs
from truce_jax.series.chart import FEWEST_POINTS

PERIODS = ("day", "week", "month", "quarter", "year")


def windows(series: Series, window: int | str) -> list[Series]:
    """Consecutive stretches of so many points, or the periods of the calendar that have a row.

    A rest of points that is too short to caption joins the last stretch.
    """
    if isinstance(window, str):
        starts = _period_starts(series, window)
    else:
        size = inputs.checked_count("window", window, FEWEST_POINTS)
        starts = list(range(0, max(len(series) - FEWEST_POINTS + 1, 1), size))
    return [series.take(slice(*ends)) for ends in itertools.pairwise([*starts, len(series)])]


def _period_starts(series: Series, period: str) -> list[int]:
    if period not in PERIODS:
        raise InputError(
            f"window is {period!r}: give a number of points, or one of {', '.join(PERIODS)}"
        )
    if series.times is None:
        raise InputError(
            f"{series.name!r} has no dates to cut into {period}s: give the window as a number of "
            "points, or name the column of times"
        )
    numbers = Calendar(period).slot_of(series.times.astype("datetime64[us]").astype(np.int64))
    starts = [0, *(np.flatnonzero(np.diff(numbers)) + 1).tolist()]
    if len(starts) == len(series) > 1:
        raise InputError(f"no {period} of {series.name!r} has two points: give a longer window")
    return starts
