"""Claims about a series' course: where it stepped, and what it kept to.

docs/captions.md gives the meaning of each word, and with it the numbers here.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from narrative.analysis.scalars import median
from narrative.claims.claim import unstated
from narrative.claims.remarks import NothingBetween
from narrative.claims.series import FAINT, MOSTLY, Excursion, SeriesClaim, Stretch
from narrative.data.series import Point

TALLER = 1.5  # A wave's peak is so many times its feet.


class Step(SeriesClaim):
    """It went from one level to another at once. `time` is the first point at the new one."""

    sign: ClassVar[int]
    time: int
    from_: float
    to: float
    sides: tuple[int, int] = unstated()  # the points that give the two levels

    def evidence(self) -> list[Point]:
        return [Point.of(self.series, row) for row in sorted({*self.sides, self.time})]

    def holds(self) -> bool:
        """The points around it, few or many, lie near the two levels, which best part here."""
        values, place = self.known(), len(self.known(0, self.time)) - 1
        heights = self.heights(np.append(values, (self.from_, self.to)))
        heights, (old, new) = heights[:-2], heights[-2:].tolist()
        given = all(map(self.agrees, (self.from_, self.to), map(self.at, self.sides)))
        if not (given and place and self.sign * (new - old) > 0):
            return False
        if self.sign * (heights[place] - (old + new) / 2) < 0:  # It is not yet half way there.
            return False
        for width in {1, 5, *(len(values) // share + 1 for share in (100, 24, 8))}:
            first = max(place - width, 0)
            near = heights[first : place + width]
            levels = median(near[: place - first]), median(near[place - first :])
            off = max(abs(levels[0] - old), abs(levels[1] - new))
            if off <= abs(new - old) / 3 and _parts_best(near, place - first):
                return True
        return False


def _parts_best(values: np.ndarray, place: int) -> bool:
    """Whether two levels that part here fit nearly as well as any two, and better than a slope."""
    values, count = values - values.mean(), len(values)
    before, along = np.arange(1, count), np.arange(count) - (count - 1) / 2
    stairs = np.cumsum(values)[:-1] ** 2 * count / (before * (count - before))
    slope = (along @ values) ** 2 / (along @ along)
    return bool(stairs[place - 1] >= max(0.9 * stairs.max(), 0.99 * slope))


class Jump(Step):
    kind, sign = "jump", 1


class Drop(Step):
    kind, sign = "drop", -1


class Steepest(SeriesClaim):
    """No change that way from one point to the next was larger, `within` a first and a last row."""

    kind = "largest_change"
    start: int
    end: int
    from_: float
    to: float
    within: tuple[int, int] = unstated()

    def holds(self) -> bool:
        own, steps = self.known(self.start, self.end), np.diff(self.known(*self.within) / 2)
        step = self.to / 2 - self.from_ / 2
        return own.tolist() == [self.from_, self.to] and step in (steps.max(), steps.min())


class Constant(Stretch):
    """It had one value throughout, or `mostly`."""

    kind = "constant"
    value: float
    mostly: bool = False

    def holds(self) -> bool:
        same = np.isclose(self.values, self.value, rtol=self.tolerance, atol=0)
        return bool(same.mean() >= (MOSTLY if self.mostly else 1))


class Range(Stretch):
    """It kept between two values, wholly or `mostly`. If it `swings`, it turns at least twice."""

    kind = "range"
    low: float | None = None
    high: float | None = None
    mostly: bool = False
    swings: bool | None = None  # None where the text gives only the bounds
    waves: int | None = None

    def holds(self) -> bool:
        values = self.values
        if self.swings and not turns_twice(self.heights(values)):
            return False
        if self.waves and count_waves(self.heights(values)) != self.waves:
            return False
        if self.low is None or self.high is None:
            return True
        if self.mostly:
            return bool(np.mean((values >= self.low) & (values <= self.high)) >= MOSTLY)
        return self.agrees(self.low, values.min()) and self.agrees(self.high, values.max())


class Trendless(Stretch):
    """The best straight line changes little, or by no more than noise would make it."""

    kind = "trendless"

    def holds(self) -> bool:
        return not self.drifts(FAINT)


class Several(SeriesClaim):
    """It spiked, or dipped, so many times. The one at `time` went furthest."""

    kind = "several"
    of: str  # "spike" or "dip"
    count: int
    time: int
    value: float
    each: Sequence[Excursion] = unstated()

    def holds(self) -> bool:
        furthest = max(self.each, key=lambda one: one.sign * one.value)
        true = sum(one.kind == self.of and one.holds() for one in self.each)
        return true == self.count and self.value == furthest.value == self.at(self.time)


class Missing(NothingBetween, Stretch):
    def times_around(self) -> tuple[np.ndarray, int, int]:
        return np.flatnonzero(~np.isnan(self.series.values)), self.start, self.end


class Count(SeriesClaim):
    """It has so many values in all."""

    kind = "value_count"
    count: int

    def holds(self) -> bool:
        return len(self.known()) == self.count


class Wave(Stretch):
    """It rose to its highest of the span at `time`, from well below, and went back as far."""

    kind = "wave"
    time: int
    value: float

    def holds(self) -> bool:
        sides = self.known(self.start, self.time), self.known(self.time, self.end)
        peaks = self.value == self.at(self.time) == self.values.max()
        return bool(peaks and all(0 <= side.min() <= self.value / TALLER for side in sides))


class Zeros(SeriesClaim):
    """So many of its values are 0."""

    kind = "zeros"
    count: int
    of: int

    def holds(self) -> bool:
        return (int((self.known() == 0).sum()), len(self.known())) == (self.count, self.of)


def count_waves(values: np.ndarray) -> int:
    """How often the values rise from the lowest third of their range to the highest, and return."""
    third = np.ptp(values) / 3 * (1 + 1e-9)  # Counts often lie right on a third.
    high, low = values >= values.max() - third, values <= values.min() + third
    sides = np.trim_zeros(low[high | low].astype(int))
    return int(np.count_nonzero(np.diff(sides) > 0))


def turns_twice(values: np.ndarray) -> bool:
    ways = np.sign(np.diff(values))
    return bool(np.count_nonzero(np.diff(ways[ways != 0])) >= 2)
