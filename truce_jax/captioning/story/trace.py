"""The line that a story is about: a series' known points, with the model's story of them."""

import bisect
import functools
import math
from typing import Any, TypeVar

import numpy as np

from narrative.analysis.scalars import greatest, least, median
from narrative.claims.series import SeriesClaim
from narrative.data.series import Series
from truce_jax.captioning.phases import Outline
from truce_jax.captioning.story.changes import Scale, scale_of

ClaimT = TypeVar("ClaimT", bound=SeriesClaim)
_FAINT = 0.3  # A cycle that explains less of the scatter about the trend is hard to see.
_SIGMA_PER_BEND = 1.4826 / math.sqrt(6)  # from the median second difference of white noise
_DAYS = {"day": (1, 1), "week": (7, 7), "month": (28, 31), "quarter": (90, 92), "year": (365, 366)}


def noise_of(values: np.ndarray) -> float:
    """The standard deviation of what changes from one point to the next, whatever the trend."""
    return _SIGMA_PER_BEND * median(np.abs(np.diff(values, 2))) if len(values) > 2 else 0


def outer_thirds(values: np.ndarray) -> tuple[float, float]:
    """The medians of the first and the last third."""
    third = max(len(values) // 3, 1)
    return median(values[:third]), median(values[-third:])


class Trace:
    """Indices count the known points, as those of a `Chart` do.

    Attributes:
        values: The known values, over a power of two that keeps every sum finite.
        last: The last index.
        first, final: The rows of the first and the last value.
        axis: Two values that the chart shows, besides these.
        calm: The indices that are in no spike.
        low, high: The least and the greatest of `values`.
        span, full_span: The height of a chart of the calm points, and of them all.
        half_range: Half the range of the calm points, in the data's own units.
    """

    def __init__(self, series: Series, outline: Outline, beyond: float | None = None) -> None:
        """The chart also shows a value `beyond` the last, that of an unfinished period."""
        self.series, self.outline, self.chart = series, outline, outline.chart
        self.axis = self.chart.axis
        if beyond is not None:
            self.axis = _ends(np.array([beyond, *(self.axis or ())]))
        self.last, known = len(self.chart) - 1, outline.values
        self.first, self.final = (self.row(0), self.row(-1)) if len(known) else (0, 0)
        self.calm, calm_ends = np.arange(len(known)), (ends := _ends(known))
        if outline.spikes:
            calm = np.ones(len(known), bool)
            for spike in outline.spikes:
                calm[spike.first : spike.last + 1] = False
            self.calm, calm_ends = self.calm[calm], _ends(known[calm])
        self._exponent = -math.frexp(max(-ends[0], ends[1]))[1]
        self.values = self.scaled(known)
        self.low, self.high = (math.ldexp(end, self._exponent) for end in ends)
        self.full_span = self._height(*ends)
        self.span = self._height(*calm_ends) or self.full_span
        self.half_range = calm_ends[1] / 2 - calm_ends[0] / 2
        self.season = (
            outline.season if outline.season and outline.season.strength >= _FAINT else None
        )

    @functools.cached_property
    def scale(self) -> Scale | None:
        return scale_of(self.series, self.outline.values)

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return np.ldexp(values, self._exponent, dtype=np.float64)

    def index(self, row: int) -> int:
        return int(row if self.chart.whole else self.chart.rows.searchsorted(row))

    def row(self, index: int | np.integer) -> int:
        return self.chart.rows.item(index)

    def at(self, row: int) -> float:
        return float(self.series.values.item(row))

    def claim(self, kind: type[ClaimT], **fields: Any) -> ClaimT:
        return kind(series=self.series, axis=self.axis, **fields)

    def point(self, kind: type[ClaimT], row: int, **fields: Any) -> ClaimT:
        """A claim that quotes the value at one time."""
        return self.claim(kind, time=row, value=self.at(row), quotes=(row,), **fields)

    def calm_between(self, first: int, last: int) -> np.ndarray:
        return self.calm[self.calm.searchsorted(first) : self.calm.searchsorted(last + 1)]

    def typical(self, indices: np.ndarray) -> int:
        """The one of `indices` that has their median value, or the lower of the two middle ones."""
        middle = (len(indices) - 1) // 2
        return int(indices[np.argpartition(self.values[indices], middle)[middle]])

    def average(self, indices: np.ndarray) -> int:
        """The one of `indices` that is nearest to their mean."""
        values = self.values[indices]
        return int(indices[np.abs(values - values.mean()).argmin()])

    @property
    def time(self) -> np.ndarray:
        return self.chart.time

    @property
    def spacing(self) -> float:
        return self.chart.spacing

    @property
    def duration(self) -> float:
        return self.chart.duration

    def shares_times(self, first: int, last: int) -> bool:
        """Whether some of these points have the same time, so that no date tells them apart."""
        shared = self.chart.shared
        return bisect.bisect_left(shared, first) < bisect.bisect_left(shared, last)

    @property
    def cycle(self) -> float:
        """The season's length as a share of the whole time, or 0."""
        return self.season.points * self.spacing if self.season else 0.0

    def period(self, first: int, last: int) -> str | None:
        """The period of the calendar that lies between each of these points and the next."""
        if (times := self.series.times) is None:
            return None
        days = np.diff(times[self.chart.rows[first : last + 1]]) / np.timedelta64(1, "D")
        low, high = _ends(days)
        return next((name for name, (a, b) in _DAYS.items() if a <= low and high <= b), None)

    def _height(self, low: float, high: float) -> float:
        ends = [math.ldexp(low, self._exponent), math.ldexp(high, self._exponent)]
        if self.axis:
            with np.errstate(over="ignore"):
                ends += np.clip(self.scaled(np.array(self.axis)), -1e100, 1e100).tolist()
        return max(ends) - min(ends)


def _ends(values: np.ndarray) -> tuple[float, float]:
    return (least(values), greatest(values)) if len(values) else (0.0, 0.0)
