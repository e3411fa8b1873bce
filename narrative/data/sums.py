"""The rows of a table, or groups of them, as the few sums that a report needs."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from narrative.data.log import Categories

# How each field of a group comes from those of its rows. Any other is their sum.
EXTREMES = {"first": "min", "last": "max", "low": "min", "high": "max"}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Measure:
    """What is reported: a column's sum or mean, a count of rows, or one sum per another."""

    column: str | None = None
    per: str | None = None
    aggregate: str = "sum"

    @property
    def adds_up(self) -> bool:
        return self.per is None and self.aggregate != "mean"

    def of(self, value: Any, weight: Any) -> Any:
        """Its figure, from the sums of some rows."""
        return value if self.adds_up else value / np.where(weight == 0, np.nan, weight)

    def fields(self, value: Any, weight: Any) -> dict[str, Any]:
        """What `drivers.search` needs of each row. The arguments are arrays or expressions.

        A row's `level` is its cube root, so that one huge row moves no segment's mean far. Its
        variance is taken to grow as its `scale` does.
        """
        if self.per is None:
            scale = (value * value) ** (1 / 3)
            level = value / (scale + 1e-300)
        else:
            level, scale = value, (value * value) ** 0.5
        return {"value": value, "weight": weight, "level": level, "scale": scale}


@dataclasses.dataclass(frozen=True, eq=False)
class Sums:
    """Each entry of `fields` and of `columns` has a place for each group of rows."""

    fields: Mapping[str, np.ndarray]
    columns: Mapping[str, Categories] = dataclasses.field(default_factory=dict)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.fields[name]

    def __len__(self) -> int:
        return len(self["value"])

    def take(self, groups: slice | np.ndarray) -> Self:
        return type(self)(
            {name: own[groups] for name, own in self.fields.items()},
            {name: own.take(groups) for name, own in self.columns.items()},
        )

    def joined(self, key: str) -> Self:
        """One group for each value of the field `key` and of all the columns."""
        keys = np.unique(self[key], return_inverse=True)[1]
        groups, count = numbered([keys, *(one.codes + 1 for one in self.columns.values())])
        if count == len(self):
            return self
        some = members(groups, count)
        joined = self.take(some)
        for name, own in self.fields.items():
            if name in EXTREMES:
                getattr(np, f"{EXTREMES[name]}imum").at(joined[name], groups, own)
            elif name != key:
                joined[name][:] = np.bincount(groups, own)
        return joined


def numbered(codes: Iterable[np.ndarray]) -> tuple[np.ndarray, int]:
    """A number from 0 for each combination of the codes, in their order, and how many there are."""
    keys: Any = 0
    count = 1
    for own in codes:
        size = int(own.max(initial=0)) + 1
        keys, count = keys * np.int64(size) + own, count * size
        if count > 4 * len(own) + 1024:
            distinct, keys = np.unique(keys, return_inverse=True)
            count = len(distinct)
    places = np.cumsum(np.bincount(keys, minlength=1) > 0)
    return places[keys] - 1, int(places[-1])


def members(groups: np.ndarray, count: int) -> np.ndarray:
    """One member of each group."""
    some = np.empty(count, np.intp)
    some[groups] = np.arange(len(groups))
    return some
