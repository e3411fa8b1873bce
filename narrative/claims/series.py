"""Claims about one series, whoever makes them: one of our detectors, or a person's prose.

In Python a claim's times are rows of its series. Its JSON writes them as a point's time is written.
Spans include both ends. Figures are exact, and it is the writer that rounds them.

>>> sales = Series(name="sales", values=np.array([4.0, 6.0, 5.0]))
>>> claim = Rise(series=sales, start=0, end=1, percent=50)
>>> claim.holds(), claim.to_json()
(True, {'kind': 'rise', 'series': 'sales', 'start': 0, 'end': 1, 'percent': 50})
"""

import math
from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np

from narrative.analysis.scalars import greatest, least, quantiles
from narrative.claims.claim import Claim, unstated
from narrative.data.series import Point, Series

# The meanings that docs/captions.md gives to words.
MOSTLY, NEARLY_ALL = 0.75, 0.9  # the shares of the points that "mostly" and "near" speak for
NEAR = 0.12  # of the chart's height, on either side
FAINT = 0.1  # of the chart's height: a smaller change is no clear trend
_SLACK = 1e-5  # of the chart, for rounding
_ERRORS = 2.5  # standard errors, within which a slope may be noise
_BRIEF = 0.04  # of the points: the greatest width of a spike, at half its height
_RARE = 0.2  # the most of the values around a spike that may go as far
_TIMES = ("since", "previous", "start", "time", "end")


class SeriesClaim(Claim):
    """Its evidence is the points at its times, and any others that it `quotes` or gives `rough`."""

    times: ClassVar[tuple[str, ...]] = _TIMES  # the fields that hold rows
    series: Series
    quotes: tuple[int, ...] = unstated(default=())
    rough: tuple[int, ...] = unstated(default=())  # These stand for others.
    # The share by which a stated figure may be off, as a person's rounded one is.
    tolerance: float = unstated(default=1e-9)
    axis: tuple[float, float] | None = unstated(default=None)  # the chart's

    def written(self, name: str, field: Any) -> Any:
        if name == "series":
            return field.name
        return self.series.time_at(int(field)) if name in self.times else field

    def evidence(self) -> list[Point]:
        rows: set[Any] = {*map(vars(self).get, self.times), *self.quotes, *self.rough} - {None}
        series, at = self.series, self.series.values.item
        return [Point.of(series, int(row)) for row in sorted(rows) if not math.isnan(at(row))]

    def having(self, **fields: Any) -> Self:
        """As `dataclasses.replace`, at a fraction of the cost."""
        return type(self)(**vars(self) | fields)

    def at(self, row: int) -> float:
        return float(self.series.values.item(row))

    def known(self, start: int | None = None, end: int | None = None) -> np.ndarray:
        """The values of a span that are not missing."""
        values = self.series.values[start : None if end is None else end + 1]
        return values[~np.isnan(values)]

    def line(self, start: int = 0, end: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The known points of a span as a chart has them: their places and heights, from 0 to 1."""
        (rows,) = (~np.isnan(self.series.values)).nonzero()
        clock = self.series.steps if self.series.times is None else self.series.instants
        time = rows if clock is None or clock[rows[0]] == clock[rows[-1]] else clock[rows]
        inside = slice(*rows.searchsorted([start, (rows[-1] if end is None else end) + 1]))
        places = (time[inside] - time[0]) / (time[-1] - time[0])
        return places, self.heights(self.series.values[rows[inside]])

    def heights(self, values: Any) -> Any:
        """Some values as shares of the chart's height, which no sum can make overflow."""
        known = self.known()
        ends = [least(known), greatest(known), *(self.axis or ())]
        size = _power_below(max(map(abs, ends)))
        low, high = min(ends) / size, max(ends) / size
        return (values / size - low) / (high - low or 1)

    def agrees(self, stated: float | None, found: float) -> bool:
        return stated is None or math.isclose(stated, found, rel_tol=self.tolerance)


class Value(SeriesClaim):
    kind = "value"
    time: int
    value: float

    def holds(self) -> bool:
        return self.agrees(self.value, self.at(self.time))


class Movement(SeriesClaim):
    """It moved one way between two times. Its sizes have no sign, so halving is a factor of 2."""

    sign: ClassVar[int]
    start: int
    end: int
    from_: float | None = None
    to: float | None = None
    change: float | None = None
    percent: float | None = None
    factor: float | None = None
    manner: str | None = None  # such as "sharply"
    previous: int | None = None  # the start of the move before, if that went the same way
    about: int | None = None  # how many points each end stands for, if more than itself

    def holds(self) -> bool:
        first, last = self.at(self.start), self.at(self.end)
        low, high = sorted((first, last))
        return (
            self.start < self.end
            and self.sign * (last - first) > 0
            and self.agrees(self.from_, first)
            and self.agrees(self.to, last)
            and self.agrees(self.change, high - low)
            and self.agrees(self.percent, 100 * abs(last / first - 1) if first > 0 else math.nan)
            and self.agrees(self.factor, high / low if low > 0 else math.nan)
            and (self.manner is None or bool(self._has_its_manner()))
        )

    def _has_its_manner(self) -> bool:
        time, _ = self.line(self.start, self.end)
        scale = _power_below(np.abs([*self.known(), *(self.axis or ())]).max())
        values, earlier = self.known(self.start, self.end) / scale, None
        if self.previous is not None:
            before = self.line(self.previous, self.start)[0]
            earlier = (values[0] - self.at(self.previous) / scale) / np.ptp(before)
        chart = (values[-1] - values[0]) / np.diff(self.heights(values[[0, -1]] * scale))[0]
        return dict(_manners(time, values, chart, earlier)).get(str(self.manner), -1) >= -_SLACK


def _power_below(size: float) -> float:
    """A power of two, so that dividing by it loses no digit and lets no sum overflow."""
    return math.ldexp(0.5, math.frexp(size)[1])


def manner_of(time: np.ndarray, values: np.ndarray, chart: float, pace: float | None) -> str | None:
    """The most telling word for a move, on a `chart` so high and after a move of that `pace`."""
    return next((name for name, margin in _manners(time, values, chart, pace) if margin >= 0), None)


def _manners(
    time: np.ndarray, values: np.ndarray, chart: float, pace: float | None
) -> Iterator[tuple[str, float]]:
    """Each word, with the share of the chart by which it holds. Time runs from 0 to 1."""
    first, start = values.item(0), time.item(0)
    change, length = values.item(-1) - first, time.item(-1) - start
    size = abs(change) / chart
    # A move of 1% is not sharp, however closely the chart is cropped.
    felt = size - 0.1 * first / chart if min(first, first + change) > 0 else 1
    sharp = min(size - max(0.25, 5 * length), felt)
    if pace is not None:
        before = pace * math.copysign(length, change) / chart
        yield "sharply", min(sharp, size - 1.5 * before, before)
        yield from (("faster", size - 1.5 * before), ("slower", before - 1.5 * size))
        yield "further", before
    gain = (values - first) / change
    back = greatest(np.maximum.accumulate(gain) - gain)
    yield "unevenly", min(back - 0.5, back * size - 0.2)
    yield from (("sharply", sharp), ("slightly", min(0.15 - size, -felt)))
    if len(values) < 5 or back > 0.1 + _SLACK:
        return
    share = (time - start) / length
    if 0 < 4 * min(first, first + change) < max(first, first + change) and values.min() > 0:
        logs = np.log(values / first) / math.log(1 + change / first)
        yield (
            "compounding",
            0.1 - max(np.abs(logs - share).max(), (np.maximum.accumulate(logs) - logs).max()),
        )
    if len(values) >= 9:
        a, b, c, d = np.interp([0, 1 / 3, 2 / 3, 1], share, gain).tolist()
        early, middle, late = b - a, c - b, d - c
        yield "accelerating", min(middle - 1.2 * early, late - 1.2 * middle)
        yield "slowing", min(early - 1.2 * middle, middle - 1.2 * late)
    yield "steadily", 0.1 - greatest(np.abs(gain - share))


class Rise(Movement):
    kind, sign = "rise", 1


class Fall(Movement):
    kind, sign = "fall", -1


class Stretch(SeriesClaim):
    start: int
    end: int

    @property
    def values(self) -> np.ndarray:
        return self.known(self.start, self.end)

    def drifts(self, share: float) -> bool:
        """Whether its best straight line moves by this share of the chart, and beyond noise."""
        time, heights = self.line(self.start, self.end)
        if not (length := greatest(time) - least(time)):
            return False
        time = (time - time.sum() / len(time)) / length
        change = time @ heights / (time @ time)
        rest = heights - change * time - heights.sum() / len(time)
        error = math.sqrt(rest @ rest / len(time) / (time @ time))
        return bool(abs(change) > max(share, _ERRORS * error) * (1 + 1e-4))


class Level(Stretch):
    """It stayed `near` a value, or else varied about it with no direction. None allows either."""

    kind = "level"
    value: float
    near: bool | None = None

    def holds(self) -> bool:
        if not len(values := self.values):
            return False
        heights = self.heights(np.append(values, self.value))
        off = heights[:-1] - heights[-1]
        near = np.count_nonzero(np.abs(off) <= NEAR + 1e-9) / len(off) >= NEARLY_ALL
        if self.near or (near and self.near is None):
            return bool(near)
        lowest, low, high, highest = quantiles(off, 0, 1 - MOSTLY, MOSTLY, 1)
        return low <= 0 <= high and not self.drifts(max(MOSTLY * (highest - lowest), FAINT))


class Total(Stretch):
    kind = "total"
    value: float

    def holds(self) -> bool:
        return len(self.values) > 0 and self.agrees(self.value, self.values.sum())


class Mean(Stretch):
    kind = "mean"
    value: float

    def holds(self) -> bool:
        return len(self.values) > 0 and self.agrees(self.value, self.values.mean())


class Extreme(SeriesClaim):
    """No value goes beyond the one at `time`: in a span, or as far back as `since`, or at all."""

    sign: ClassVar[int]
    time: int
    value: float | None = None
    start: int | None = None
    end: int | None = None
    since: int | None = None  # the last value that went as far

    def holds(self) -> bool:
        if self.since is not None:
            rivals = self.sign * self.known(self.since, self.time) >= self.sign * self.at(self.time)
            return bool(rivals[0] and rivals.sum() == 2)
        inside = (self.start or 0) <= self.time <= (self.time if self.end is None else self.end)
        own, others = self.at(self.time), self.known(self.start, self.end)
        beaten = math.isnan(own) or (self.sign * others > self.sign * own).any()
        return inside and not beaten and self.agrees(self.value, own)


class Highest(Extreme):
    kind, sign = "highest", 1


class Lowest(Extreme):
    kind, sign = "lowest", -1


class Excursion(SeriesClaim):
    """It left its course and came back: from `start` to `end`, or else briefly.

    The course is the median of a tenth of the series on either side. The value must stand further
    from it than the middle half of the quieter side is wide.
    """

    sign: ClassVar[int]
    time: int
    value: float
    start: int | None = None
    end: int | None = None

    def holds(self) -> bool:
        first = self.time if self.start is None else self.start
        last = self.time if self.end is None else self.end
        count = len(self.known())
        reach = min(max(count // 10, 3), 10_000)
        sides = self.known(0, first)[-2::-1][:reach], self.known(last + 1)[:reach]
        if not (first <= self.time <= last and all(map(len, sides))):
            return False
        depths = [self.sign * (self.heights(self.at(self.time)) - self.heights(s)) for s in sides]
        quartiles = [quantiles(side, 0.25, 0.5, 0.75) for side in depths]
        height = min(middle for _, middle, _ in quartiles)
        scatter = min(high - low for low, _, high in quartiles)
        width = 1 + sum(np.argmax(side > height / 2 + 1e-12) for side in depths)
        brief = width <= max(_BRIEF * count, 2)
        rare = np.mean(np.concatenate(depths) <= 0) <= _RARE
        return bool(height > scatter and brief and rare) and self.agrees(
            self.value, self.at(self.time)
        )


class Spike(Excursion):
    kind, sign = "spike", 1


class Dip(Excursion):
    kind, sign = "dip", -1
