"""A written sentence: its claims, and the marks that show it on a chart."""

import dataclasses
import datetime
from typing import Any, Literal, TypeAlias

import numpy as np

from narrative.claims.claim import Claim, Evidence
from narrative.data.series import Point

Place: TypeAlias = datetime.datetime | np.datetime64 | float  # a time, or else a step or a row
SpanKind = Literal["told", "total", "alert", "note", "gap", "rise", "fall", "flat", "volatile"]


@dataclasses.dataclass(unsafe_hash=True)  # A frozen one is slow to make.
class Mark:
    """A point that a sentence quotes. Charts have no marks but these."""

    x: Place
    y: float | None = None  # None if only its time is quoted: it then stands on its line or row
    label: str = ""  # the value exactly as the sentence writes it
    on: str = ""  # the name of its line, row or layer, where there are several
    resolution: str = dataclasses.field(default="", compare=False)  # to which its time is told


@dataclasses.dataclass(frozen=True)
class Level:
    """A figure that a sentence quotes for a whole stretch, such as a mean or a usual value."""

    start: Place
    end: Place
    y: float
    label: str = ""
    on: str = ""
    usual: bool = False  # what was expected, rather than what happened


@dataclasses.dataclass(frozen=True)
class Span:
    """A stretch of time: a phase, an incident, a gap, or whatever a sentence is about."""

    start: Place
    end: Place
    kind: SpanKind = "told"
    on: str = ""
    label: str = ""  # written above it in place of its times; for a "total", that figure


@dataclasses.dataclass(frozen=True)
class Named:
    """A whole line, row, layer or step that a sentence is about. Several names make a path, and
    with `wait`, two names stand for the wait between those steps."""

    names: tuple[str, ...]
    wait: bool = False


Citation: TypeAlias = Mark | Level | Span | Named


@dataclasses.dataclass(frozen=True)
class Sentence:
    text: str
    marks: tuple[Citation, ...] = dataclasses.field(default=(), repr=False)
    claims: tuple[Claim, ...] = ()

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """The points, events or lines that its claims rest on. Points are in time order."""
        found = {one: None for claim in self.claims for one in claim.evidence()}
        return tuple(sorted(found, key=lambda one: one.row if isinstance(one, Point) else 0))

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "evidence": [one.to_json() for one in self.evidence],
            "claims": [claim.to_json() for claim in self.claims],
        }
