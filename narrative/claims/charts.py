"""Claims about a chart that someone has drawn, which are run on what was read from it.

A layer of data is a `Series` with the values that its axis shows, and with its positions along the
other axis as steps.
"""

import itertools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from narrative.analysis.shifts import ranks
from narrative.claims.claim import Claim, unstated
from narrative.claims.series import SeriesClaim

# The meanings that docs/alt-text.md gives to words.
HUMP_VALLEY = 0.75  # the most that the lowest bar between two humps may be of the lower one's top
_GROUPS_APART = 4  # standard deviations. The halves of an even spread are 3.5 apart.


class Shows(Claim):
    """The chart has `count` of some `part`, such as titles or bars, and these `items` are some."""

    kind = "shows"
    part: str
    count: int
    items: Sequence[Any]
    drawn: Sequence[Any] = unstated()

    @classmethod
    def of(cls, part: str, drawn: Sequence[Any], most: int | None = None) -> Self:
        return cls(part=part, count=len(drawn), items=drawn[:most], drawn=drawn)

    def holds(self) -> bool:
        return self.count == len(self.drawn) and all(item in self.drawn for item in self.items)


class Axis(Claim):
    kind = "axis"
    side: str
    label: str | None = None
    scale: str | None = None  # "log" or "uneven"
    reversed: bool | None = None
    text: str = unstated()  # that is drawn beside it
    numbers: np.ndarray = unstated()  # at evenly spaced places, from the left or from the bottom

    def holds(self) -> bool:
        numbers = self.numbers
        steps = np.diff(np.log(np.abs(numbers)) if self.scale == "log" else numbers)
        even = np.allclose(steps, steps[0], atol=0)
        return (
            self.label in (None, self.text.strip())
            and self.scale in (None, "log" if even else "uneven")
            and self.reversed in (None, numbers[0] > numbers[-1])
        )


class Rank(SeriesClaim):
    """So many values, with those that it `quotes`, are its "highest", its "lowest" or "all"."""

    kind = "rank"
    rank: str
    value: float
    count: int

    def holds(self) -> bool:
        values = self.known()
        beyond = {"highest": values > self.value, "lowest": values < self.value}
        return (
            not beyond.get(self.rank, values != self.value).any()
            and 0 < self.count == (values == self.value).sum()
            and all(self.at(row) == self.value for row in self.quotes)
        )


class Cloud(SeriesClaim):
    """Its points lie between two positions, and have this range and this rank correlation."""

    kind = "cloud"
    count: int
    start: int
    end: int
    low: float
    high: float
    correlation: float | None = None

    def holds(self) -> bool:
        assert self.series.steps is not None
        at, values = self.series.steps[~np.isnan(self.series.values)], self.known()
        stated = self.count, *self.series.steps[[self.start, self.end]], self.low, self.high
        return stated == (len(at), at.min(), at.max(), values.min(), values.max()) and (
            self.correlation is None
            or np.allclose(self.correlation, np.corrcoef(ranks(at), ranks(values))[0, 1])
        )


class Humps(SeriesClaim):
    """The bars that it `quotes` are the highest between its `valleys`, and stand well apart."""

    kind = "humps"
    count: int
    valleys: Sequence[int]

    def holds(self) -> bool:
        heights = self.series.values
        tops = [heights[row] for row in self.quotes]
        return (
            self.count == len(tops)
            and tops == [hump.max() for hump in np.split(heights, self.valleys)]
            and all(
                heights[left:right].min() <= HUMP_VALLEY * min(heights[left], heights[right])
                for left, right in itertools.pairwise(self.quotes)
            )
        )


class Groups(Claim):
    """The points fall into groups, and each two are far apart for their spread (Mahalanobis)."""

    kind = "groups"
    count: int
    rows: Sequence[np.ndarray] = unstated()  # of each group
    points: np.ndarray = unstated()  # [points, 2], as the axes' scales place them

    def holds(self) -> bool:
        scaled = self.points / self.points.std(0, keepdims=True)
        for one, other in itertools.combinations((scaled[rows] for rows in self.rows), 2):
            gap, spread = one.mean(0) - other.mean(0), (np.cov(one.T) + np.cov(other.T)) / 2
            if gap @ np.linalg.pinv(spread) @ gap < _GROUPS_APART**2:
                return False
        return self.count == len(self.rows) and sum(map(len, self.rows)) == len(scaled)


class Box(Claim):
    """One box of a box plot has these five levels, and so many outliers are drawn beside it."""

    kind = "box"
    levels: Sequence[float]  # the lower whisker's end, the quartiles, and the upper whisker's end
    outliers: int
    farthest: Sequence[float]  # the lowest and the highest of them, if there are any
    strokes: np.ndarray = unstated()  # the levels that its lines reach, in any order
    dots: np.ndarray = unstated()

    def holds(self) -> bool:
        dots = sorted(self.dots)
        drawn = sorted(self.strokes), len(dots), dots[:1] + dots[-1:]
        return (list(self.levels), self.outliers, list(self.farthest)) == drawn


class Leader(Claim):
    """The layer that is alone the highest in the most `of` the shared categories has these wins."""

    kind = "leader"
    name: str | None
    wins: int
    of: int
    names: Sequence[str] = unstated()
    table: np.ndarray = unstated()  # [layers, shared categories]

    def holds(self) -> bool:
        rows = self.table.T
        best = [self.names[row.argmax()] for row in rows if (row == row.max()).sum() == 1]
        most = max(map(best.count, best), default=0)
        return (self.wins, self.of) == (most, len(rows)) and (
            self.name is None or best.count(self.name) == most
        )
