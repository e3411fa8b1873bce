"""Claims about a chart that someone has drawn, which are run on what was read from it.

A layer of data is a `Series` with the values that its axis shows, and with its positions along the
other axis as steps.
"""

from collections.abc import Sequence
from typing import Any, Protocol, Self

import numpy as np

from narrative.claims.claim import Claim, unstated
from narrative.claims.series import SeriesClaim
from narrative.data.series import Series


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


class DrawnAxis(Protocol):
    label: str

    def samples(self) -> np.ndarray:
        """The numbers at evenly spaced places, from the left or from the bottom."""


class Axis(Claim):
    kind = "axis"
    side: str
    label: str | None = None
    scale: str | None = None  # "log" or "uneven"
    reversed: bool | None = None
    drawn: DrawnAxis = unstated()

    def holds(self) -> bool:
        numbers = self.drawn.samples()
        steps = np.diff(np.log(np.abs(numbers)) if self.scale == "log" else numbers)
        even = np.allclose(steps, steps[0], atol=0)
        return (
            self.label in (None, self.drawn.label.strip())
            and self.scale in (None, "log" if even else "uneven")
            and self.reversed in (None, numbers[0] > numbers[-1])
        )


class Clipped(Claim):
    """Some of the `heights` at which data are drawn lie outside this range."""

    kind = "clipped"
    low: float
    high: float
    heights: np.ndarray = unstated()

    def holds(self) -> bool:
        return bool(np.nanmin(self.heights) < self.low or np.nanmax(self.heights) > self.high)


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
            or np.allclose(self.correlation, np.corrcoef(_ranks(at), _ranks(values))[0, 1])
        )


class Leader(Claim):
    """The layer that is alone the highest in the most `of` the shared categories has these wins."""

    kind = "leader"
    name: str | None
    wins: int
    of: int
    layers: Sequence[Series] = unstated()

    def holds(self) -> bool:
        heights = [dict(zip(one.steps, one.values, strict=True)) for one in self.layers]  # type: ignore[arg-type]
        rows = [np.array([own.get(at, np.nan) for own in heights]) for at in heights[0]]
        rows = [row for row in rows if not np.isnan(row).any()]
        best = [
            self.layers[int(row.argmax())].name for row in rows if (row == row.max()).sum() == 1
        ]
        most = max(map(best.count, best), default=0)
        return (self.wins, self.of) == (most, len(rows)) and (
            self.name is None or best.count(self.name) == most
        )


class Smaller(Claim):
    """So many layers are not `told`, and each of them is smaller on average than all that are."""

    kind = "smaller"
    count: int
    told: Sequence[Series] = unstated()
    layers: Sequence[Series] = unstated()

    def holds(self) -> bool:
        sizes = {one: np.nanmean(np.abs(one.values)) for one in self.layers}
        least = min(sizes.pop(one) for one in self.told)
        return self.count == len(sizes) and all(size < least for size in sizes.values())


def _ranks(values: np.ndarray) -> np.ndarray:
    """Equal values share the mean of their ranks."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2
