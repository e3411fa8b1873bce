"""What captioning gives back."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from narrative.reading import Series
from truce_jax.series.scaling import Axis


class Point(NamedTuple):
    """One of the series' own points."""

    time: str | int | float  # ISO 8601, or else a step, or else a row number from 0
    value: float
    row: int  # its place in `Description.series`

    @classmethod
    def of(cls, series: Series, row: int) -> "Point":
        return cls(series.time_at(row), float(series.values[row]), row)

    def to_json(self) -> dict[str, Any]:
        return {"time": self.time, "value": self.value}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Caption:
    text: str  # words only, such as "dips in the middle"
    pattern: str
    locate: str
    truth: float  # the model's calibrated belief, before the check that this caption has passed
    evidence: tuple[Point, ...]  # in time order

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "pattern": self.pattern,
            "locate": self.locate,
            "truth": round(self.truth, 4),
            "evidence": [point.to_json() for point in self.evidence],
        }


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Description:
    """One series, or one window of it, in words."""

    name: str
    summary: str  # one to three sentences with the data's own figures; suits a chart's alt text
    captions: tuple[Caption, ...]  # the most salient first; empty if nothing holds
    series: Series = dataclasses.field(repr=False)
    axis: Axis | None = dataclasses.field(repr=False)
    lang: str = dataclasses.field(repr=False)

    def __str__(self) -> str:
        return self.summary

    def to_json(self) -> dict[str, Any]:
        """A line of `truce-caption --format=json`."""
        count = len(self.series)
        return {
            "name": self.name,
            "start": self.series.time_at(0) if count else None,
            "end": self.series.time_at(count - 1) if count else None,
            "summary": self.summary,
            "captions": [caption.to_json() for caption in self.captions],
        }


class BestCaptions(NamedTuple):
    """The first caption of each of many series, as arrays [series]."""

    text: np.ndarray  # of str objects; "" where nothing holds
    program: np.ndarray  # an index into `Captioner.programs`; -1 where nothing holds
    truth: np.ndarray  # 0 where nothing holds
