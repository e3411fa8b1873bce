"""What captioning gives back."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from narrative.claims.claim import Claim, plain
from narrative.data.series import Point, Series
from narrative.language import get_language
from narrative.showing.results import Result
from narrative.writing.sentences import Sentence as Sentence
from truce_jax.captioning.choosing import Shown
from truce_jax.captioning.phases import Season, Stretch
from truce_jax.series.scaling import Axis


@dataclasses.dataclass(frozen=True)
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


@dataclasses.dataclass(frozen=True)
class Caption:
    text: str  # words only, such as "dips in the middle"
    pattern: str
    locate: str
    truth: float  # the model's calibrated belief, before the check that this caption has passed
    evidence: tuple[Point, ...]  # in time order
    claims: tuple[Shown, ...] = dataclasses.field(compare=False, repr=False)

    @classmethod
    def of(cls, claim: Shown) -> "Caption":
        evidence = tuple(claim.evidence())
        return cls(claim.words, claim.pattern, claim.locate, claim.truth, evidence, (claim,))

    def listed(self, lang: str) -> Sentence:
        """Its line under a story."""
        return Sentence(
            f"{self.text} ({get_language(lang).number(self.truth, 2)})", (), self.claims
        )

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "truth": round(self.truth, 4),
            "evidence": [point.to_json() for point in self.evidence],
            "claims": [claim.to_json() for claim in self.claims],
        }


Captions = Callable[[], tuple[Caption, ...]]


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Description(Result):
    """One series, or one window of it, in words."""

    series: Series = dataclasses.field(repr=False)
    axis: Axis | None = dataclasses.field(repr=False)
    stretches: Sequence[Stretch] = dataclasses.field(repr=False)  # the phases, by their rows
    season: Season | None = dataclasses.field(repr=False)
    find_captions: Captions = dataclasses.field(default=tuple, repr=False)

    @property
    def phases(self) -> tuple[Phase, ...]:
        point = functools.partial(Point.of, self.series)
        return tuple(
            Phase(one.pattern, point(one.first), point(one.last), one.step, one.probability)
            for one in self.stretches
        )

    @functools.cached_property
    def captions(self) -> tuple[Caption, ...]:
        """The most salient first; empty if nothing holds. They are found when first read."""
        return self.find_captions()

    def __getstate__(self) -> dict[str, Any]:
        """A copy has its own captions, and neither the model nor the rest of its batch."""
        return vars(self) | {"find_captions": functools.partial(tuple, self.captions)}

    @property
    def claims(self) -> tuple[Claim, ...]:
        return tuple(dict.fromkeys([*super().claims, *(one.claims[0] for one in self.captions)]))

    @property
    def name(self) -> str:
        return self.series.name

    @property
    def summary(self) -> str:
        """The story, with the data's own figures. It suits a chart's alt text."""
        return " ".join(self.paragraphs)

    text = summary

    def to_json(self) -> dict[str, Any]:
        """A line of `truce-caption --format=json`."""
        rows = {"start": 0, "end": -1}
        ends = {key: self.series.time_at(rows[key]) if len(self.series) else None for key in rows}
        keys = "summary", "captions", "phases", "season", "sentences", "warnings"
        return dict(plain({"name": self.name} | ends | {key: getattr(self, key) for key in keys}))

    to_dict = to_json


class BestCaptions(NamedTuple):
    """The first caption of each of many series, as arrays [series]."""

    text: np.ndarray  # of str objects; "" where nothing holds
    program: np.ndarray  # an index into `Captioner.programs`; -1 where nothing holds
    truth: np.ndarray  # 0 where nothing holds
