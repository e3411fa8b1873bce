"""The line that a story is about: a series' known points, with the model's story of them."""

import functools
import math
from typing import Any, TypeVar

import numpy as np

from narrative.claims.series import SeriesClaim
from narrative.data.series import Series
from truce_jax.captioning.phases import Outline
from truce_jax.captioning.story.changes import Scale, scale_of

ClaimT = TypeVar("ClaimT", bound=SeriesClaim)
_FAINT = 0.3  # A cycle that explains less of the scatter about the trend is hard to see.
_SIGMA_PER_BEND = 1.4826 / math.sqrt(6)  # from the median second difference of white noise
_DAYS = {"day": (1, 1), "week": (7, 7), "month": (28, 31), "quarter": (90, 92), "year": (365, 366)}


def quantiles(values: np.ndarray, *shares: float) -> list[float]:
    """As `np.quantile`, which takes ten times as long over a few values."""
    ordered, found = np.sort(values), []
    for share in shares:
        part, whole = math.modf(share * (len(values) - 1))
        low, high = ordered[int(whole)], ordered[int(whole) + (part > 0)]
        found.append(float(low + part * (high - low)))
    return found


def median(values: np.ndarray) -> float:
    return quantiles(values, 0.5)[0]


def noise_of(values: np.ndarray) -> float:
    """The standard deviation of what changes from one point to the next, whatever the trend."""
    return _SIGMA_PER_BEND * median(np.abs(np.diff(values, 2))) if len(values) > 2 else 0


class Trace:
    """Indices count the known points, as those of a `Chart` do.

    Attributes:
        values: The known values, over a power of two that keeps every sum finite.
        last: The last index.
        first, final: The rows of the first and the last value.
        calm: The indices that are in no spike.
    """

    def __init__(self, series: Series, outline: Outline) -> None:
        self.series, self.outline, self.chart = series, outline, outline.chart
        self._exponent = -math.frexp(
            max(outline.values.max(initial=0), -outline.values.min(initial=0))
        )[1]
        self.values = self.scaled(outline.values)
        self.first, self.final = (self.row(0), self.row(-1)) if len(self.chart) else (0, 0)
        self.season = (
            outline.season if outline.season and outline.season.strength >= _FAINT else None
        )
        calm, self.last = np.ones(len(self.chart), bool), len(self.chart) - 1
        for spike in outline.spikes:
            calm[spike.first : spike.last + 1] = False
        self.calm = np.flatnonzero(calm)

    @functools.cached_property
    def scale(self) -> Scale | None:
        return scale_of(self.series, self.outline.values)

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return np.ldexp(values, self._exponent, dtype=np.float64)

    def index(self, row: int) -> int:
        return int(self.chart.rows.searchsorted(row))

    def row(self, index: int | np.integer) -> int:
        return int(self.chart.rows[index])

    def at(self, row: int) -> float:
        return float(self.series.values[row])

    def claim(self, kind: type[ClaimT], **fields: Any) -> ClaimT:
        return kind(series=self.series, axis=self.chart.axis, **fields)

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

    @functools.cached_property
    def time(self) -> np.ndarray:
        """Each point's place from 0 to 1. Points that share a time are set just apart."""
        even = np.linspace(0, 1, len(self.values))
        if self.chart.positions is None:
            return even
        return self.chart.positions + 1e-6 * (even - self.chart.positions)

    @functools.cached_property
    def spacing(self) -> float:
        """The usual time from one point to the next, as a share of the whole."""
        steps = np.diff(self.time)
        return median(steps[steps > 2e-6 / len(steps)]) if len(steps) else 0.0

    @functools.cached_property
    def finest(self) -> float:
        """The seconds that it takes to tell all the points apart."""
        # Between points that are minutes apart, seconds tell nothing.
        jitter = 60 * (self.spacing * self.duration >= 120)
        return max(np.diff(self.time).min(initial=1) * self.duration, jitter)

    def shares_times(self, first: int, last: int) -> bool:
        """Whether some of these points have the same time, so that no date tells them apart."""
        return bool(np.diff(self.time[first : last + 1]).min() < 2e-6 / len(self.time))

    @functools.cached_property
    def span(self) -> float:
        """The height of a chart of the calm points."""
        return self._height(self.values[self.calm]) or self.full_span

    @functools.cached_property
    def full_span(self) -> float:
        return self._height(self.values)

    @functools.cached_property
    def half_range(self) -> float:
        """Half the range of the calm points, in the data's own units."""
        calm = self.outline.values[self.calm]
        return float(calm.max() / 2 - calm.min() / 2)

    @functools.cached_property
    def duration(self) -> float:
        """From the first point to the last: seconds or, without times, steps or rows."""
        series, ends = self.series, self.chart.rows[[0, -1]]
        if (instants := series.instants) is not None:
            return float(np.ptp(instants[ends]) / np.timedelta64(1, "s"))
        return float(np.ptp(ends if series.steps is None else series.steps[ends]))

    @functools.cached_property
    def cycle(self) -> float:
        """The season's length as a share of the whole time, or 0."""
        return self.season.points * self.spacing if self.season else 0.0

    def period(self, first: int, last: int) -> str | None:
        """The period of the calendar that lies between each of these points and the next."""
        if (times := self.series.times) is None:
            return None
        days = np.diff(times[self.chart.rows[first : last + 1]]) / np.timedelta64(1, "D")
        fits = (name for name, (a, b) in _DAYS.items() if a <= days.min() and days.max() <= b)
        return next(fits, None)

    def _height(self, values: np.ndarray) -> float:
        ends = [values.min(), values.max()]
        if self.chart.axis:
            with np.errstate(over="ignore"):
                ends += np.clip(self.scaled(np.array(self.chart.axis)), -1e100, 1e100).tolist()
        return float(max(ends) - min(ends))
