"""The times of a series' known points, as the search for phases and seasons needs them."""

from typing import NamedTuple

import numpy as np

_CALENDAR_SECONDS = np.array([3600, 86_400, 7 * 86_400, 365.2425 * 86_400])
_WIDEST_GAP = 0.25  # of the span. A wider one is narrowed, so that it cannot hide the rest.
_MOST_STEPS_A_POINT = 8  # A series that is sparser than this has no usable sampling step.


class Clock(NamedTuple):
    places: np.ndarray  # [points] rising from -0.5 to 0.5
    steps: np.ndarray | None  # [points] sampling steps since the first; None if they are 0, 1, 2...
    calendar: np.ndarray  # the lengths of an hour, a day, a week and a year in steps, if known


def even_clock(points: int) -> Clock:
    return Clock(np.linspace(-0.5, 0.5, points), None, np.zeros(0))


def clock_of(times: np.ndarray) -> Clock:
    """The clock for ascending `times`, which are numbers, dates or durations, and may repeat."""
    if times[0] == times[-1]:
        return even_clock(len(times))
    dated = times.dtype.kind in "Mm"
    elapsed = (times - times[0]) / np.timedelta64(1, "s") if dated else times / 2 - times[0] / 2
    gaps = np.diff(elapsed)
    if not gaps.all():
        elapsed = _spread_out(elapsed)
        gaps = np.diff(elapsed)
    # Months differ in length, so the step is the mean of the gaps that are near the median.
    median = np.partition(gaps, middle := (len(gaps) - 1) // 2)[middle]
    step = gaps[np.abs(gaps - median) <= median / 4].mean()
    calendar = _CALENDAR_SECONDS / step if dated else np.zeros(0)
    if np.abs(gaps - step).max() < step / 8 or elapsed[-1] > _MOST_STEPS_A_POINT * len(gaps) * step:
        return Clock(_places(gaps), None, calendar)
    counts = np.round(gaps / step)
    on_a_grid = counts.all() and np.abs(gaps / step - counts).max() < 0.25
    return Clock(_places(gaps), _from_zero(counts) if on_a_grid else elapsed / step, calendar)


def _spread_out(elapsed: np.ndarray) -> np.ndarray:
    """Spaces points that share a time over the usual distance between times."""
    distinct, first, counts = np.unique(elapsed, return_index=True, return_counts=True)
    gaps = np.diff(distinct)
    room = np.minimum(np.append(gaps, np.inf), np.median(gaps))
    later = np.arange(len(elapsed)) - np.repeat(first, counts)
    return elapsed + later * np.repeat(room / counts, counts)


def _places(gaps: np.ndarray) -> np.ndarray:
    wide = gaps > _WIDEST_GAP * gaps.sum()
    if wide.any() and not wide.all():
        rest = gaps[~wide]
        gaps = np.minimum(gaps, max(rest.max(), rest.sum() * _WIDEST_GAP / (1 - _WIDEST_GAP)))
    return _from_zero(gaps) / gaps.sum() - 0.5


def _from_zero(gaps: np.ndarray) -> np.ndarray:
    return np.concatenate([[0.0], np.cumsum(gaps)])
