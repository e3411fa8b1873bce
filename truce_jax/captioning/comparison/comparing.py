"""From a table to its paragraph."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from narrative.claims import comparisons as claims
from narrative.claims.findings import Finding
from narrative.data.alignment import align
from narrative.data.series import Series
from narrative.data.shown import DatesShown
from narrative.errors import InputError
from narrative.planning.planner import Plan, Section
from narrative.showing.charts import Curves
from narrative.showing.results import Result
from narrative.telling.topic import Account, tell
from narrative.writing.sentences import Named, Sentence
from narrative.writing.writer import Writer
from truce_jax.captioning import inputs, phases
from truce_jax.captioning.comparison.charts import charts_of, within_span
from truce_jax.captioning.comparison.noticing import Detector
from truce_jax.captioning.comparison.totals import total_in
from truce_jax.captioning.comparison.wording import ComparisonWriter


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(Result):
    """A table of series in words. It has one of `facts` for each sentence."""

    compared: int = dataclasses.field(default=0, repr=False)  # the series that its title counts

    @property
    def summary(self) -> str:
        return " ".join(self.paragraphs)

    text = summary

    def to_dict(self) -> dict[str, Any]:
        return {"summary": self.summary} | super().to_dict()

    def to_json(self) -> dict[str, Any]:
        """A line of `truce-caption --compare --format=json`."""
        return self.to_dict()


class _Account(Account):
    result, kind = Comparison, "comparison"
    outline = (
        Section((claims.Count, claims.Sum)),
        Section(claims.Odd),
        Section((claims.Changes, claims.Leads, claims.Levels)),
        Section((claims.Units, claims.SharedSpan, claims.NoSharedSpan)),
    )

    def __init__(self, series: list[Series], lang: str, model: phases.Weights | None) -> None:
        self._table, self._series, self._lang, self._scale = align(series), series, lang, None
        if total := total_in(self._table) if self._table else None:
            series = [one for one in series if one is not total.series]
            self._table = align(series)
        self.findings = [Finding(claims.NoSharedSpan(series=series))]
        if self._table:
            detector = Detector(self._table, model)
            self._series, self._scale = self._table.series, detector.ends.scale
            self.findings = list(map(Finding, detector.found()))
            if total:
                self._series = [*self._series, total.series]
                self.findings.insert(1, Finding(detector.with_change(total)))

    def writer(self, planned: Plan) -> Writer:
        ends = [self._table.place(column) for column in (0, -1)] if self._table else []
        return ComparisonWriter(self._series, ends, self._scale, self._lang)

    def title(self, writer: Writer) -> str:
        return writer.language.phrase(writer.say("title", count=len(self._series)))

    def fields(self) -> dict[str, Any]:
        return {"compared": len(self._series)}

    def charts(self, sentences: Sequence[Sentence]) -> list[Curves]:
        drawn = [within_span(self._table, one) if self._table else one for one in self._series]
        indexed = any(isinstance(one.claim, claims.Units) for one in self.findings)
        return charts_of(drawn, set(_named(sentences)), indexed=indexed)


def compare(
    table: Any,
    *,
    times: Any = None,
    names: Any = None,
    unit: str | None = None,
    lang: str = "en",
    model: phases.Weights | None = None,
    **reading: Any,
) -> Comparison:
    """Says what most series of a table did, and which stand out.

    Args:
        table: A frame, a file's path, an array with a series in each row, a list or a dict of
            series, or the groups of a pandas Series.
        times: A time for each column of an array.
        names: A name for each series.
        unit: The unit of every series, in place of any that the table gives.
        lang: "en" or "fr".
        model: Weights from `truce-train --config=story`, in place of the bundled ones.
        **reading: Options of `narrative.reading.read_series`, such as `time_column`.

    >>> sales = [[10, 12, 14, 16, 18, 20], [30, 29, 27, 26, 25, 24]]
    >>> print(compare(sales, names=["Tea", "Coffee"]).facts[0].text)
    From row 0 to row 5, Tea rose overall while Coffee fell.
    """
    series = _series(table, times, names, unit, reading)
    warnings = dict.fromkeys(warning for one in series for warning in one.warnings)
    with DatesShown.of(series).applied():
        told: Comparison = tell(_Account(series, lang, model), list(warnings))
    for fact, sentence in zip(told.facts, told.sentences, strict=True):
        fact.update(text=sentence.text, names=_named([sentence]))
    return told


def _named(sentences: Iterable[Sentence]) -> tuple[str, ...]:
    marks = (mark for sentence in sentences for mark in sentence.marks)
    return tuple(dict.fromkeys(mark.names[0] for mark in marks if isinstance(mark, Named)))


def _series(table: Any, times: Any, names: Any, unit: str | None, reading: dict) -> list[Series]:
    """Those that have a value."""
    series, _ = inputs.as_series(table, None, None, several=True, **reading)
    if names is not None:
        if isinstance(names, str) or len(names) != len(series):
            raise InputError(f"there are {len(series)} series: give a list with a name for each")
        series = [dataclasses.replace(s, name=str(n)) for s, n in zip(series, names, strict=True)]
    if times is not None:  # They are read once, with row numbers that tell how they were sorted.
        for one in series:
            if len(one) != len(times) or one.times is not None:
                inputs.as_series(one, times, None)  # It says what is wrong.
        (clock,), _ = inputs.as_series(np.arange(len(times)), times, None)
        order = clock.values.astype(np.intp)
        series = [
            dataclasses.replace(clock, name=one.name, values=one.values[order], unit=one.unit)
            for one in series
        ]
    if unit is not None:
        series = [dataclasses.replace(one, unit=unit) for one in series]
    with_values = [one for one in series if np.isfinite(one.values).any()]
    if len(with_values) < 2:
        raise InputError(
            f"{series[0].source if series else 'the table'}: a comparison needs two series with "
            f"values, and there is {'only one' if with_values else 'none'}. Caption it instead."
        )
    return with_values
