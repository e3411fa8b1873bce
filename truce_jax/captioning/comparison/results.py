"""What a comparison gives back."""

import dataclasses
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from narrative.data.series import Point, Series, place_of
from narrative.language import Phrasebook
from narrative.showing.charts import Curves, Line
from narrative.showing.results import Result
from narrative.writing import sentences as written
from narrative.writing.sentences import Citation

_MOST_CHARTS = 4
_WIDE_FACTOR = 100  # Positive values that span this are drawn on a logarithmic axis.


class Cited(NamedTuple):
    """A point of the series with this name."""

    name: str
    point: Point


@dataclasses.dataclass(frozen=True, kw_only=True)
class Fact:
    """One sentence of a comparison."""

    kind: str  # crowd, turn, odd, level, lead, change, span or units
    text: str
    names: tuple[str, ...]  # the series that it names
    evidence: tuple[Cited, ...]  # every point that it quotes
    figures: Mapping[str, Any]  # its counts and times, under the keys that docs/comparing.md lists
    marks: tuple[Citation, ...] = dataclasses.field(default=(), repr=False)

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "names": list(self.names),
            "evidence": [{"name": name, **point.to_json()} for name, point in self.evidence],
            "text": self.text,
            **self.figures,
        }


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(Result):
    """A table of series in words."""

    kind: Any = "comparison"
    title: str = ""
    body: Any = ()
    facts: tuple[Fact, ...] = dataclasses.field(repr=False)
    series: tuple[Series, ...] = dataclasses.field(repr=False)  # those that were compared
    span: tuple[Any, Any] | None = dataclasses.field(repr=False)  # its ends, as in `Table.times`

    def __post_init__(self) -> None:
        say = Phrasebook(self.lang, "comparisons")
        vars(self).update(
            title=self.title
            or say.language.phrase(say("title", count=say.language.number(len(self.series)))),
            body=[[written.Sentence(fact.text, fact.marks) for fact in self.facts]],
            charts=self._charts,
            warnings=tuple(dict.fromkeys(w for one in self.series for w in one.warnings)),
        )

    @property
    def summary(self) -> str:
        return " ".join(self.paragraphs)

    @property
    def text(self) -> str:
        return self.summary

    def to_dict(self) -> dict[str, Any]:
        return self.to_json() | {"warnings": list(self.warnings)}

    def to_json(self) -> dict[str, Any]:
        """A line of `truce-caption --compare --format=json`."""
        return {"summary": self.summary, "facts": [fact.to_json() for fact in self.facts]}

    def _charts(self) -> list[Curves]:
        """Lines in different units all start at 100 if they can, and else get a chart a unit."""
        named, by_unit = {name for fact in self.facts for name in fact.names}, defaultdict(list)
        compared = [self._within_span(series) for series in self.series]
        positive = not any((series.values <= 0).any() for series in compared)
        if positive and any(fact.kind == "units" for fact in self.facts):
            return [dataclasses.replace(_curves(compared, named), indexed=True, log=True)]
        for series in sorted(compared, key=lambda series: series.name not in named):
            by_unit[series.unit].append(series)
        return [_curves(group, named) for group in list(by_unit.values())[:_MOST_CHARTS]]

    def _within_span(self, series: Series) -> Series:
        """From the value that holds as the span starts, or from the first, to the span's end."""
        if self.span is None:
            return series
        known = np.flatnonzero(np.isfinite(series.values))
        clock = place_of(series, known) if series.instants is None else series.instants[known]
        first, last = (known[max(n - 1, 0)] for n in np.searchsorted(clock, self.span, "right"))
        return series.take(slice(first, last + 1))


def _curves(group: list[Series], named: set[str]) -> Curves:
    lines = [
        Line(
            place_of(series, np.arange(len(series))),
            series.values,
            series.name,
            "main" if series.name in named or len(group) <= 4 else "crowd",
        )
        for series in group
    ]
    low, high = (end([end(series.values) for series in group]) for end in (np.nanmin, np.nanmax))
    return Curves(
        lines=lines,
        unit=group[0].unit,
        x_name=group[0].time_column or "",
        log=bool(0 < low < high / _WIDE_FACTOR),
        resolution=group[0].resolution,
    )
