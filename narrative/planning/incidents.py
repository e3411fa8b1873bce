"""The one grouping of findings into incidents."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from narrative.analysis.spans import joined
from narrative.planning.planner import Message, Part, findings_of
from narrative.planning.ranking import surprise_of

PartT = TypeVar("PartT", bound=Part)


@dataclasses.dataclass(frozen=True, eq=False)
class Episode(Message):
    """Findings that came together, in time order. Its ends are in the units of their spans."""

    start: Any
    end: Any
    overlap: float = 0.0  # as `surprise_of` takes it

    @property
    def surprise(self) -> float:
        return surprise_of(self.findings, self.overlap)


def episodes(
    parts: Iterable[PartT], span: Callable[[PartT], tuple[Any, Any]], gap: Any, overlap: float = 0.0
) -> list[Episode]:
    """Joins the parts whose spans lie at most `gap` apart. Episodes can be joined in their turn."""
    return [
        Episode(
            [finding for part in group for finding in findings_of(part)],
            span(group[0])[0],
            max(span(part)[1] for part in group),
            overlap,
        )
        for group in joined(parts, span, gap)
    ]
