"""From a table to its report."""

import contextlib
import dataclasses
import datetime
import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from narrative.claims.claim import Claim
from narrative.claims.findings import Severity
from narrative.data.times import moment_of
from narrative.language import Verbatim, get_language
from narrative.planning.planner import Part, Plan, Section
from narrative.reading.values.options import FOR_LOGS, FOR_SERIES, Options
from narrative.showing.charts import Bar, Chart, Curves, Line, Waterfall
from narrative.showing.results import Fact, Result
from narrative.telling.topic import Account, tell
from narrative.writing.sentences import Named, Sentence
from truce_jax.transactions import claims, wording  # noqa: F401  It registers the words.
from truce_jax.transactions.noticing import Noticed
from truce_jax.transactions.opening import opened
from truce_jax.transactions.periods import Periods, rounded
from truce_jax.transactions.results import Report
from truce_jax.transactions.review import Review
from truce_jax.transactions.roles import Asked
from truce_jax.transactions.terms import ReportWriter

_FEWEST_FOR_A_STORY = 4  # whole periods


def report(
    table: Any,
    *,
    column: str | None = None,
    per: str | None = None,
    by: Sequence[str] | str | None = None,
    target: str | float | None = None,
    day: datetime.date | str | None = None,
    period: str | None = None,
    aggregate: str | None = None,
    unit: str | None = None,
    lang: str = "en",
    **reading: Any,
) -> Report:
    """Tells how a table's latest period compares, and which segment accounts for the change.

    Args:
        table: A file or a dict of columns, or a pandas, Polars, Arrow, DuckDB, Dask or Spark table.
        column: The column to report. By default the likeliest amount, or else a count of rows.
        per: Reports the sum of `column` divided by the sum of this column.
        by: The columns to split by. By default, those that seem worth it.
        target: The period's target: a number, or the name of a column of targets.
        day: Reports the period that holds this date or time, in place of the last.
        period: "minute", "hour", "day", "week", "month", "quarter" or "year".
        aggregate: "sum", "mean" or "count". By default the column's name shows it.
        unit: The figure's unit, in place of the header's.
        lang: "en" or "fr".
        **reading: Options of `narrative.reading.read_series`, such as `time_column`.

    >>> told = report({"month": ["2024-01", "2024-01", "2024-02"], "sales": [60, 40, 75]})
    >>> print(told.sentences[0].text)
    “sales” totalled 75 in February 2024, down 25% on January 2024 (100).
    """
    lang = get_language(lang).code
    asked = {"column": column, "per": per, "aggregate": aggregate, "by": by, "target": target}
    with reviewed(table, period=period, day=day, unit=unit, **asked, **reading) as review:
        return told(review, lang)


@contextlib.contextmanager
def reviewed(table: Any, **keywords: Any) -> Iterator[Review]:
    """The keywords are those of `report`, but for `lang`."""
    period, day, unit = (keywords.pop(name, None) for name in ("period", "day", "unit"))
    asked = Asked(**{one.name: keywords.pop(one.name, None) for one in dataclasses.fields(Asked)})
    options = Options.of(keywords, but=(*FOR_LOGS, *FOR_SERIES))
    with opened(table, asked, options) as ledger:
        if unit is not None:
            ledger.unit = unit.strip() or None
        yield Review(ledger, Periods(ledger, period, day, options.keep_strays))


def told(review: Review, lang: str) -> Report:
    """The story of the whole periods goes before the last sentence, which says what was picked."""
    from truce_jax.captioning.ready import caption

    plain, writer = tell(_Account(review, lang)), ReportWriter(review, lang)
    body = [list(one) for one in plain.body]
    if np.isfinite(review.course.values).sum() >= _FEWEST_FOR_A_STORY:
        counted = review.measure.aggregate == "count" and not review.measure.per
        what = writer.say.text("rows").capitalize() if counted else review.name
        each = writer.say(f"period.{writer.period}")
        name = writer.text(writer.say("course", name=Verbatim(what), period=each))
        body[-1][-1:-1] = (
            dataclasses.replace(
                one, claims=tuple(claims.Course(review=review, claim=own) for own in one.claims)
            )
            for one in caption(review.course, name=name, lang=lang, detail="brief").sentences
        )
    warnings = tuple(dict.fromkeys(review.ledger.warnings))
    return dataclasses.replace(plain, body=body, warnings=warnings)


class _Account(Account):
    result, kind, findings = Report, "report", ()

    def __init__(self, review: Review, lang: str) -> None:
        self._review, self._noticed, self._lang = review, Noticed(review), lang
        self.subject, (self.start, self.end) = review.name, map(moment_of, review.now)
        self._parts = [one for one in self._noticed.parts() if one]
        # All is noticed in order of importance. The background starts a paragraph of its own.
        self.outline = [Section(object, arrange=_in_two_paragraphs)]

    def parts(self) -> Iterable[Part | Claim]:
        return self._parts

    @property
    def severity(self) -> Severity | None:
        odd = (one for one in self._parts if isinstance(one, claims.Standing))
        return Severity.NOTE if any(one.level in ("high", "low") for one in odd) else None

    def writer(self, planned: Plan) -> ReportWriter:
        return ReportWriter(self._review, self._lang)

    def title(self, writer: ReportWriter) -> str:
        title = writer.say("title", name=writer.name, period=writer.when(self._review.now))
        return writer.language.sentence(title).removesuffix(".")

    @functools.cached_property
    def _figures(self) -> dict[str, Any]:
        review, parts = self._review, self._noticed.breakdown
        entries = [Fact(segment=dict(one.segment), change=one.change) for one in parts]
        rest = (review.change or 0.0) - sum(one.change for one in parts)
        if abs(rest) > 1e-10 * max(abs(review.value or 0), abs(review.previous or 0)):
            entries.append(Fact(segment=None, change=rounded(rest)))
        return {
            "value": review.value,
            "previous": review.previous,
            "year_before": review.periods.figure(review.periods.year_before),
            "drivers": entries[: len(self._noticed.drivers)],
            "parts": entries,
        }

    def fields(self) -> dict[str, Any]:
        return self._figures | {"segments": self._segments}

    def details(self) -> dict[str, Any]:
        periods = self._review.periods
        when = {"start": self.start, "end": self.end, "period": periods.period}
        return when | {"finished": periods.finished} | self._figures

    def charts(self, sentences: Sequence[Sentence]) -> list[Chart]:
        review, writer = self._review, self.writer([])
        lines = [Line(np.asarray(review.course.times), review.course.values)]
        if not review.periods.finished:
            lines[0] = dataclasses.replace(lines[0], name=writer.say.text("chart.whole"))
            own = review.like_course
            lines.append(
                Line(np.asarray(own.times), own.values, writer.say.text("chart.same_part"))
            )
        charts: list[Chart] = [self._curves(lines)]
        if review.before and (parts := self._noticed.breakdown):
            changes = [one.change for one in self._figures["parts"]]
            names = [writer.text(writer.segment(one.segment)) for one in parts]
            bars = [
                Bar(name, change, "+−"[change < 0] + size.text, _address(n) * (n < len(parts)))
                for n, (name, change, size) in enumerate(
                    zip([*names, writer.say.text("chart.rest")], changes, writer.amounts(*changes))  # noqa: B905
                )
            ]
            start, end = (
                Bar(writer.text(name), figure or 0.0, writer.figures(figure)[0].text)
                for name, figure in (
                    (writer.part(review.before), review.previous),
                    (writer.when(review.now), review.value),
                )
            )
            charts.append(Waterfall(start=start, parts=bars, end=end))
        return charts

    def _curves(self, lines: list[Line]) -> Curves:
        review = self._review
        return Curves(lines=lines, unit=review.ledger.unit, resolution=review.course.resolution)

    def _segments(self) -> list[Result]:
        """A panel for each part of the waterfall, with its figures in the latest periods."""
        review, writer, panels = self._review, self.writer([]), []
        times = np.array([one.start for one in review.windows], "datetime64[us]")[::-1]
        for n, claim in enumerate(self._noticed.breakdown):
            values = review.measure.of(*review.sums(claim.segment, len(times))).ravel()[::-1]
            sentence = writer.sentence(writer.clause(claim))
            marks = tuple(one for one in sentence.marks if not isinstance(one, Named))
            panel = Result(
                kind="report",
                title=writer.text(writer.segment(claim.segment)),
                body=[[dataclasses.replace(sentence, marks=marks)]],
                lang=self._lang,
                address=_address(n),
                charts=functools.partial(list, [self._curves([Line(times, values)])]),
            )
            panels.append(panel)
        return panels


def _address(number: int) -> str:
    return f"segment-{number + 1}"


def _in_two_paragraphs(parts: list[Any]) -> list[Part | None]:
    background = claims.Standing, claims.Against, claims.Picked
    first = next(
        n for n, one in enumerate(parts) if isinstance(getattr(one, "claim", 0), background)
    )
    return [*parts[:first], None, *parts[first:]]
