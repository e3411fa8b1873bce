"""What the search for phases gives back. Every row is a row of the series, with a known value."""

import dataclasses
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from truce_jax.model.intervals import PATTERNS
from truce_jax.series.chart import Chart

_STEPS = {1: "up", -1: "down", 0: None}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Stretch:
    """A phase. It shares its first row with the phase before, unless it starts with a step."""

    pattern: str  # one of `PATTERNS`. A rise ends above its start, and a fall below.
    first: int
    last: int
    step: str | None  # "up" or "down", if the level jumps as it starts
    probability: float  # the model's, that a moment of this phase has this direction


class Spike(NamedTuple):
    """Its places count the known points only."""

    place: int  # of its extreme
    first: int
    last: int
    up: bool
    height: float = 0.0  # beyond the values on both sides, once a story has measured it


@dataclasses.dataclass(frozen=True, kw_only=True)
class Season:
    """A series' strongest cycle."""

    points: float  # its length in sampling steps
    strength: float  # the share of the variance about the trend that it explains

    def to_json(self) -> dict[str, Any]:
        return {"points": int(self.points) if self.points.is_integer() else round(self.points, 2)}


class Outline(NamedTuple):
    """All that was found in one series of a chart."""

    chart: Chart
    values: np.ndarray  # those that are known
    level: np.ndarray  # the same, less the season and the spikes
    phases: tuple[Stretch, ...] = ()  # from the first known row to the last
    spikes: tuple[Spike, ...] = ()
    season: Season | None = None
    in_ratios: bool = False  # It grows by factors, and was judged on a logarithmic scale.


@dataclasses.dataclass(frozen=True, eq=False)
class PhaseTable:
    """The phases of many series. `table[i]` lists those of series i.

    The first five arrays are [series, most phases], and are padded at the end of each row.
    """

    pattern: np.ndarray  # an index into `PATTERNS`, padded with -1
    first: np.ndarray  # rows, padded with -1
    last: np.ndarray
    step: np.ndarray  # 1 for up, -1 for down, or 0
    probability: np.ndarray
    season: np.ndarray  # [series]: the length of the strongest cycle in points, or NaN
    in_ratios: np.ndarray  # [series]

    @property
    def count(self) -> np.ndarray:
        """How many phases each series has."""
        return (self.pattern >= 0).sum(1)

    def __len__(self) -> int:
        return len(self.pattern)

    def __getitem__(self, series: int) -> tuple[Stretch, ...]:
        columns = self.pattern, self.first, self.last, self.step, self.probability
        return stretches(*(column[series][self.pattern[series] >= 0] for column in columns))

    def __iter__(self) -> Iterator[tuple[Stretch, ...]]:
        return (self[series] for series in range(len(self)))


def stretches(*columns: Any) -> tuple[Stretch, ...]:
    """From arrays of the pattern, the first and last rows, the step and the probability."""
    return tuple(
        Stretch(pattern=PATTERNS[kind], first=first, last=last, step=_STEPS[step], probability=p)
        for kind, first, last, step, p in zip(*(c.tolist() for c in columns), strict=True)
    )
