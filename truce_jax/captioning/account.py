"""A series on the one path: what was noticed of it, and what makes that a `Description`."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast

import numpy as np

from narrative.claims.claim import Claim
from narrative.claims.findings import Finding
from narrative.data.series import Series, place_of
from narrative.language.grammar import one_line
from narrative.planning.planner import Part, Plan
from narrative.showing.charts import Curves, Line
from narrative.telling.topic import Account
from narrative.writing.sentences import Sentence, Span
from narrative.writing.writer import Writer
from truce_jax.captioning.results import Captions, Description
from truce_jax.captioning.story.noticing import Noticed
from truce_jax.captioning.story.outline import outline_of, parts_of
from truce_jax.captioning.story.sentences import StoryWriter
from truce_jax.series.scaling import Axis


class SeriesAccount(Account):
    """One series, or one window of it."""

    result, kind, findings = Description, "series", ()
    has_details = False

    def __init__(self, noticed: Noticed, lang: str, captions: Captions, listed: bool) -> None:
        """`captions` finds them, at once if they are `listed`."""
        self._noticed, self._lang, self._captions, self._listed = noticed, lang, captions, listed
        self.series, self._found = noticed.series, noticed.trace.outline
        self.subject = self.series.name
        self.outline = outline_of(noticed.brief, noticed.spike_leads)

    def parts(self) -> Iterator[Part | Claim]:
        return parts_of(self._noticed)

    def writer(self, planned: Plan) -> Writer:
        return StoryWriter(self._noticed, self._lang)

    def title(self, writer: Writer) -> str:
        return one_line(self.series.name)

    def facts(self, told: Iterable[Finding]) -> tuple[()]:
        return ()  # Nothing in a story is judged to be unusual, so its claims say it all.

    def fields(self) -> dict[str, Any]:
        return {
            "stretches": self._noticed.phases,
            "season": self._found.season,
            "series": self.series,
            "axis": self._found.chart.axis,
            "find_captions": self._captions,
            "listed": [one.listed(self._lang) for one in self._captions()] if self._listed else (),
        }

    @property
    def charts(self) -> Any:
        """A result keeps this to draw later, so it holds no array but the series' own."""
        found = self._found
        return functools.partial(
            _charts, self.series, found.chart.axis, self._noticed.phases, found.in_ratios
        )


def _charts(
    series: Series,
    axis: Axis | None,
    phases: Sequence[Any],
    in_ratios: bool,
    sentences: Sequence[Sentence],
) -> list[Curves]:
    if np.isfinite(series.values).sum() < 2:
        return []
    along = place_of(series, np.arange(len(series)))
    curves = Curves(
        lines=[Line(along, series.values)],
        spans=[Span(along[one.first], along[one.last], cast(Any, one.pattern)) for one in phases],
        unit=series.unit,
        x_name=series.time_column or "",
        log=axis is None and in_ratios,
        limits=axis,
        resolution=series.resolution,
    )
    return [curves]
