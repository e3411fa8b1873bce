"""A metric's figures, worked out again from the file's rows by none of the detectors' code."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from narrative.claims.claim import Usual
from narrative.data.readings import Readings

Recount = Callable[[Readings, int, int], float]  # from a start up to an end; NaN with no value


class Like(NamedTuple):
    """The stretches of other periods that show what is usual."""

    readings: Readings
    stretches: Sequence[tuple[int, int]]

    def figures(self, recount: Recount) -> list[float]:
        return sorted(recount(self.readings, *ends) for ends in self.stretches)

    def give(self, usual: Usual, recount: Recount) -> bool:
        """Whether that is the range of their figures, less a tenth of them at each end."""
        figures, tenth = self.figures(recount), len(self.stretches) // 10
        return same(usual.low, figures[tenth]) and same(usual.high, figures[-1 - tenth])


def values(readings: Readings, start: int, end: int) -> np.ndarray:
    """Those that were read in a stretch. A counter's are its rates, and angles are turned."""
    return _values_at(readings, slice(*readings.times.searchsorted([start, end])))


def standing(readings: Readings, start: int, end: int) -> np.ndarray:
    """As `values`, with any earlier one that still stood."""
    own, weights = _weighed(readings, start, end)
    return own[weights > 0]


def mean(readings: Readings, start: int, end: int) -> float:
    own, weights = _weighed(readings, start, end)
    if not weights.any():
        return math.nan
    if readings.measure != "angle":
        return float(np.average(own, weights=weights))
    middle = readings.limits[0] + 180 - 1e-6  # of the turn in which the angles lie
    return middle + float(np.angle(weights @ np.exp(1j * np.radians(own - middle)), deg=True))


def figure(readings: Readings, start: int, end: int) -> float:
    """The total of counts or of a counter's rises, or else the mean."""
    if readings.measure in ("mean", "angle"):
        return mean(readings, start, end)
    own, weights = _weighed(readings, start, end)
    return math.fsum(own * weights) / (readings.per if readings.measure == "rate" else 1)


def pace(readings: Readings, start: int, end: int) -> float:
    """How far one value is from the next, on average."""
    return float(abs(np.diff(values(readings, start, end))).mean())


def same(stated: float, found: float) -> bool:
    return math.isclose(stated, found, rel_tol=1e-9, abs_tol=1e-12)


def _weighed(readings: Readings, start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
    """Uneven values stand for a time, so the one before the stretch may reach into it."""
    first, stop = readings.times.searchsorted([start, end])
    near = slice(max(first - 1, 0), stop)
    times = readings.times[near]
    until = times + (1 if readings.holds is None else readings.holds[near])
    return _values_at(readings, near), (until.clip(start, end) - times.clip(start, end)) * 1.0


def _values_at(readings: Readings, points: slice) -> np.ndarray:
    as_read = readings.measure in ("sum", "mean")
    return readings.series.values[readings.rows[points]] if as_read else readings.values[points]
