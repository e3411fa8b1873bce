"""What captioning gives back."""

import dataclasses
from typing import Any, NamedTuple, cast

import numpy as np

from narrative.data.series import Point, Series, place_of
from narrative.language import get_language
from narrative.showing.charts import Curves, Line
from narrative.showing.results import Result
from narrative.writing import sentences as written
from narrative.writing.sentences import Span
from truce_jax.captioning.story.sentences import Sentence
from truce_jax.series.scaling import Axis


@dataclasses.dataclass(frozen=True, kw_only=True)
class Phase:
    """A stretch over which a series behaves in one way."""

    pattern: str  # "rise", "fall", "flat" or "volatile"
    start: Point
    end: Point
    step: str | None  # "up" or "down", if the level jumps as it starts
    probability: float

    def to_json(self) -> dict[str, Any]:
        return {
            "pattern": self.pattern,
            "start": self.start.to_json(),
            "end": self.end.to_json(),
            "step": self.step,
            "probability": round(self.probability, 4),
        }


@dataclasses.dataclass(frozen=True, kw_only=True)
class Season:
    """A series' strongest cycle."""

    points: float  # its length in sampling steps

    def to_json(self) -> dict[str, Any]:
        return {"points": int(self.points) if self.points.is_integer() else round(self.points, 2)}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Caption:
    text: str  # words only, such as "dips in the middle"
    pattern: str
    locate: str
    truth: float  # the model's calibrated belief, before the check that this caption has passed
    evidence: tuple[Point, ...]  # in time order

    def line(self, lang: str) -> str:
        return f"{self.text} ({get_language(lang).number(self.truth, 2)})"

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "pattern": self.pattern,
            "locate": self.locate,
            "truth": round(self.truth, 4),
            "evidence": [point.to_json() for point in self.evidence],
        }


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Description(Result):
    """One series, or one window of it, in words."""

    captions: tuple[Caption, ...]  # the most salient first; empty if nothing holds
    series: Series = dataclasses.field(repr=False)
    axis: Axis | None = dataclasses.field(repr=False)
    told: tuple[Sentence, ...] = dataclasses.field(default=(), repr=False)
    phases: tuple[Phase, ...] = dataclasses.field(default=(), repr=False)
    season: Season | None = dataclasses.field(default=None, repr=False)
    ratios: bool = dataclasses.field(default=False, repr=False)  # whether it grows by factors

    kind: Any = "series"

    def __post_init__(self) -> None:
        listed = [written.Sentence(caption.line(self.lang)) for caption in self.captions]
        vars(self).update(listed=listed, charts=self._charts, warnings=self.series.warnings)

    @property
    def name(self) -> str:
        return self.subject or ""

    @property
    def summary(self) -> str:
        """The story, with the data's own figures. It suits a chart's alt text."""
        return " ".join(self.paragraphs)

    @property
    def text(self) -> str:
        return self.summary

    def to_dict(self) -> dict[str, Any]:
        return self.to_json()

    def to_json(self) -> dict[str, Any]:
        """A line of `truce-caption --format=json`."""
        count = len(self.series)
        return {
            "name": self.name,
            "start": self.series.time_at(0) if count else None,
            "end": self.series.time_at(count - 1) if count else None,
            "summary": self.summary,
            "captions": [caption.to_json() for caption in self.captions],
            "phases": [phase.to_json() for phase in self.phases],
            "season": self.season and self.season.to_json(),
            "sentences": [sentence.to_json() for sentence in self.sentences],
            "warnings": list(self.warnings),
        }

    def _charts(self) -> list[Curves]:
        series = self.series
        if np.isfinite(series.values).sum() < 2:
            return []
        along = place_of(series, np.arange(len(series)))
        spans = [
            Span(along[phase.start.row], along[phase.end.row], cast(Any, phase.pattern))
            for phase in self.phases
        ]
        curves = Curves(
            lines=[Line(along, series.values)],
            spans=spans,
            unit=series.unit,
            x_name=series.time_column or "",
            log=(self.ratios or any(one.in_factors for one in self.told)) and self.axis is None,
            limits=self.axis,
            resolution=series.resolution,
        )
        return [curves]


class BestCaptions(NamedTuple):
    """The first caption of each of many series, as arrays [series]."""

    text: np.ndarray  # of str objects; "" where nothing holds
    program: np.ndarray  # an index into `Captioner.programs`; -1 where nothing holds
    truth: np.ndarray  # 0 where nothing holds
