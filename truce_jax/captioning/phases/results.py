"""What the search for the best story gives back."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from truce_jax.model.intervals import PATTERNS
from truce_jax.series.chart import Chart

STEPS = {1: "up", -1: "down", 0: None}


@dataclasses.dataclass(kw_only=True, slots=True, unsafe_hash=True)  # A frozen one is slow to make.
class Stretch:
    """A phase. It shares its first row with the phase before, unless it starts with a step."""

    pattern: str  # "rise", "fall", "flat" or "volatile"
    first: int
    last: int
    step: str | None  # "up" or "down", if the level jumps as it starts
    probability: float  # the model's, that a moment of this phase has this direction


class Tile(NamedTuple):
    """A program of the best story. Its places, like a spike's, count the known points only."""

    pattern: int  # an index into `PATTERNS`
    first: int
    last: int
    up: bool
    probability: float


class Spike(NamedTuple):
    place: int  # of its extreme
    first: int
    last: int
    height: float  # above the course, or below it, as a share of the chart
    told: bool  # whether it is in the best story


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
    tiles: Sequence[Tile] = ()  # from the first known point to the last
    spikes: Sequence[Spike] = ()
    season: Season | None = None
    rough: bool = False  # Noise or a season is so large that no single point shows the course.
    in_ratios: bool = False  # It grows by factors.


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
        rows = zip(*(column[series].tolist() for column in columns), strict=True)
        return tuple(
            Stretch(pattern=PATTERNS[kind], first=first, last=last, step=STEPS[step], probability=p)
            for kind, first, last, step, p in rows
            if kind >= 0
        )

    def __iter__(self) -> Iterator[tuple[Stretch, ...]]:
        return (self[series] for series in range(len(self)))
