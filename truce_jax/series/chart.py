"""Series that share their times and their gaps. Captions and phases are found a chart at a time."""

import functools
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from narrative.analysis.scalars import median
from narrative.data.groups import by_key
from narrative.data.series import Series
from truce_jax.series import scaling
from truce_jax.series.profile import Profile

FEWEST_POINTS = 3
_APART = 1e-6  # of the whole time
_MOST_THREADS, _MOST_VALUES_IN_THREADS = 4, 8_000_000


class Chart:
    """Only the known points count, and time runs from the first of them to the last.

    Attributes:
        numbers: Each series' place among all that were given.
        values: [series, known points]
        times: Each point's time, or None if the points are consecutive rows and have no other.
        whole: Whether no value is missing.
    """

    def __init__(
        self,
        numbers: np.ndarray,
        values: np.ndarray,
        times: np.ndarray | None,
        axis: scaling.Axis | None,
    ) -> None:
        self.numbers, self.values, self.times, self.axis = numbers, values, times, axis
        self._known = np.isfinite(values[0])
        self.whole = bool(self._known.all())
        if not self.whole:
            self.values = values.take(self.rows, axis=1)
            self.times = self.rows if times is None else times[self.rows]

    def __len__(self) -> int:
        return self.values.shape[1]

    @functools.cached_property
    def rows(self) -> np.ndarray:
        """Each point's row in the series."""
        return np.flatnonzero(self._known)

    @functools.cached_property
    def positions(self) -> np.ndarray | None:
        """Each point's place from 0 to 1, or None if they are evenly spaced or share one time."""
        if (times := self.times) is None or ((steps := np.diff(times)) == steps[:1]).all():
            return None
        return (times - times[0]) / (times[-1] - times[0])

    @functools.cached_property
    def time(self) -> np.ndarray:
        """As `positions`, but always given. Points that share a time are set just apart."""
        even = np.linspace(0, 1, len(self))
        return even if self.positions is None else self.positions + _APART * (even - self.positions)

    @functools.cached_property
    def waits(self) -> np.ndarray:
        """The `time` from each point to the next."""
        return np.diff(self.time)

    @functools.cached_property
    def shared(self) -> np.ndarray:
        """The points that have the time of the next."""
        return np.flatnonzero(self.waits < 2 * _APART / len(self))

    @functools.cached_property
    def spacing(self) -> float:
        """The usual time from one point to the next, as a share of the whole."""
        waits = self.waits
        return median(waits[waits > 2 * _APART / len(waits)]) if len(waits) else 0.0

    @functools.cached_property
    def duration(self) -> float:
        """From the first point to the last: seconds or, without dates, steps or rows."""
        times = self.rows if self.times is None else self.times
        length = abs(times[-1] - times[0])
        return float(length / np.timedelta64(1, "s") if times.dtype.kind == "m" else length)

    @functools.cached_property
    def finest(self) -> float:
        """The seconds that it takes to tell all the points apart."""
        # Between points that are minutes apart, seconds tell nothing.
        jitter = 60 * (self.spacing * self.duration >= 120)
        return max(float(self.waits.min(initial=1)) * self.duration, jitter)

    @functools.cached_property
    def heights(self) -> np.ndarray:
        """The values, from 0 to 100."""
        # numpy reduces many short rows slowly, unless the series are contiguous in each column.
        short = len(self) <= scaling.POINTS
        return scaling.to_axis(np.asfortranarray(self.values) if short else self.values, self.axis)

    @functools.cached_property
    def profile(self) -> Profile:
        return Profile(self.heights, self.positions)


def charts_of(series: Sequence[Series], axis: scaling.Axis | None = None) -> list[Chart]:
    """The fewest charts that hold them all."""
    times, alike, charts = list(map(_times, series)), defaultdict(list), []
    for n, own in enumerate(times):
        key = len(series[n]) if own is None or len(series) == 1 else (own.dtype, own.tobytes())
        alike[key].append(n)
    for numbers in alike.values():
        rows = [series[n].values for n in numbers]
        values = np.asarray(rows if len(rows) > 1 else rows[0][None], float)  # One is not copied.
        charts += by_gaps(np.array(numbers), values, times[numbers[0]], axis)
    return charts


def by_gaps(
    numbers: np.ndarray, values: np.ndarray, times: np.ndarray | None, axis: scaling.Axis | None
) -> list[Chart]:
    """The charts of `values` [series, points], which share their times."""
    known = np.isfinite(values)
    if known.all():
        return [Chart(numbers, values, times, axis)]
    alike = by_key(np.flatnonzero(~known.all(1)), lambda n: known[n].tobytes())
    groups: list[Any] = [*alike.values(), np.flatnonzero(known.all(1))]
    return [Chart(numbers[own], values[own], times, axis) for own in groups if len(own)]


def by_shape(charts: list[Chart]) -> list[Chart]:
    """Joins the evenly spaced charts of each length, for work that needs no dates."""
    alike = by_key(charts, lambda one: len(one) if one.whole and one.positions is None else one)

    def joined(some: list[Chart]) -> Chart:
        numbers = np.concatenate([one.numbers for one in some])
        return Chart(numbers, np.vstack([one.values for one in some]), None, some[0].axis)

    return [joined(some) if len(some) > 1 else some[0] for some in alike.values()]


def in_blocks(
    work: Callable[[list[Chart]], None],
    values: np.ndarray,
    at_once: tuple[int, int],
    *,
    times: np.ndarray | None = None,
    axis: scaling.Axis | None = None,
) -> None:
    """Gives `work` the charts of each block of `values` [series, points].

    A block has about so many series or values `at_once`, whichever is less. Blocks run in threads,
    so that one is checked while the model scores the next.
    """
    size = min(at_once[0], at_once[1] // max(values.shape[1], 1) + 1)

    def run(start: int) -> None:
        block = values[start : start + size]
        work(by_gaps(np.arange(start, start + len(block)), block, times, axis))

    by_memory = _MOST_VALUES_IN_THREADS // (values.shape[1] + 1) + 1
    with ThreadPoolExecutor(min((os.cpu_count() or 1) + 1, _MOST_THREADS, by_memory)) as threads:
        list(threads.map(run, range(0, len(values), size)))


def apart(charts: list[Chart], *arrays: np.ndarray) -> Iterator[tuple]:
    """Each chart with its part of each array, which has a row for every series of them all."""
    stop = 0
    for chart in charts:
        start, stop = stop, stop + len(chart.values)
        yield chart, *(array[start:stop] for array in arrays)


def _times(series: Series) -> np.ndarray | None:
    """Dates count from the first, so that windows of one shape share a chart."""
    if (instants := series.instants) is None:
        return series.steps
    return instants - instants[:1]
