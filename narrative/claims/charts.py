"""Claims about a chart that someone has drawn, which are run on what was read from it.

A layer of data is a `Series` with the values that its axis shows, and with its positions along the
other axis as steps.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from narrative.claims.claim import Claim, unstated
from narrative.claims.series import SeriesClaim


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
            or np.allclose(self.correlation, np.corrcoef(_ranks(at), _ranks(values))[0, 1])
        )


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


def _ranks(values: np.ndarray) -> np.ndarray:
    """Equal values share the mean of their ranks."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2
