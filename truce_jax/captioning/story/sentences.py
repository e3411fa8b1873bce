"""A story's sentences, each with the points that it quotes."""

import dataclasses
from typing import Any

from narrative.data.series import Point
from narrative.writing.sentences import Citation


@dataclasses.dataclass(frozen=True)
class Sentence:
    text: str
    evidence: tuple[Point, ...]  # every point whose value or time it quotes, in time order
    marks: tuple[Citation, ...] = dataclasses.field(default=(), repr=False)
    in_factors: bool = dataclasses.field(default=False, repr=False)  # whether it says "5-fold"

    def to_json(self) -> dict[str, Any]:
        return {"text": self.text, "evidence": [point.to_json() for point in self.evidence]}
