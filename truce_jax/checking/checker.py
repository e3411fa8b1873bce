"""From a text and its data to a verdict on each sentence."""

import dataclasses
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from narrative.claims.claim import Claim
from narrative.claims.series import SeriesClaim
from narrative.data.series import Series
from narrative.data.shown import DatesShown
from narrative.errors import InputError
from narrative.language import get_language
from narrative.reading import masking
from narrative.reading.containers.sources import reusable
from narrative.reading.series.transactions import POINTER
from narrative.reading.values.options import FOR_SERIES
from narrative.showing.charts import Curves
from narrative.showing.markup import words
from narrative.showing.results import Fact
from narrative.writing.sentences import Sentence
from truce_jax.captioning import inputs
from truce_jax.checking import exchange
from truce_jax.checking.corrections import CorrectionWriter
from truce_jax.checking.grammar.reader import Reader, Reading
from truce_jax.checking.judging import Judge
from truce_jax.checking.results import Check, CheckedSentence, Verdict
from truce_jax.checking.terms.figures import CLOSE, FALSE, TRUE
from truce_jax.checking.terms.lines import Line, Unchecked
from truce_jax.checking.terms.statements import Outcome, Statement
from truce_jax.checking.words import prose

_Body = list[list[CheckedSentence]]
_QUOTE = re.compile("[“«]")  # A report quotes the name of its measure.
_VERDICTS = {TRUE: Verdict.SUPPORTED, FALSE: Verdict.CONTRADICTED, CLOSE: Verdict.UNCHECKED}


def check(
    values: Any,
    text: str | None = None,
    *,
    claims: Any = None,
    times: Any = None,
    name: str | None = None,
    unit: str | None = None,
    lang: str | None = None,
    **reading: Any,
) -> Check:
    """Says of each sentence whether the data supports it, contradicts it, or cannot tell.

    Args:
        values: A series or a table, in any form that `truce_jax.caption` takes.
        text: Prose in English or French, plain or in Markdown.
        claims: In place of `text`, claims as dictionaries or as JSON.
        times: A time for each value, if the values have none.
        name: What the text calls the series, if the data has another name for it.
        unit: The values' unit or scale, in place of the header's: "%", "million $".
        lang: The language of the text and of the answer. By default the text shows it.
        **reading: Options of `narrative.reading.read_series`, such as `column` and `reveal`.

    >>> told = check([4, 6, 5], "Sales rose 25% in 2020.", times=[2019, 2020, 2021], name="Sales")
    >>> print(told.verdict, told.sentences[0].correction)
    contradicted The series “Sales” rose by 50%, from 4 in 2019 to 6 in 2020.
    """
    if (text is None) == (claims is None):
        raise InputError("Give either a text or claims to check.")
    if text is not None or isinstance(claims, str):
        prose.check_length(claims if text is None else text)
    values = reusable(values)

    def series() -> list[Series]:
        return inputs.as_series(values, times, name, several=True, **reading)[0]

    given = None if claims is None else exchange.claims_in(claims)
    return check_data(Data(values, reading, series), text, given, unit=unit, lang=lang)


class Data(NamedTuple):
    """A report is checked on the rows of its table, and all else on series."""

    table: Any
    reading: dict[str, Any]
    series: Callable[[], list[Series]]

    @property
    def for_reports(self) -> dict[str, Any]:
        return {name: one for name, one in self.reading.items() if name not in FOR_SERIES}


def check_data(
    data: Data,
    text: str | None,
    claims: Sequence[Mapping[str, Any]] | None,
    *,
    unit: str | None,
    lang: str | None,
) -> Check:
    lang = get_language(lang or prose.language_of(text or "")).code
    if claims and are_of_reports(claims):
        return _of_reports(data, claims, lang)
    if not (series := data.series()):
        raise InputError("There is no series to check the text against.")
    if unit is not None:
        series = [dataclasses.replace(one, unit=unit.strip() or None) for one in series]
    checker = _Checker(series, lang, reveal=bool(data.reading.get("reveal")))
    with checker.dates.applied(), np.errstate(all="ignore"):
        if text is None:
            body = [list(checker.of_claims(claims or ()))]
        else:
            body = list(checker.of_text(text))
    if text is not None and _QUOTE.search(text):
        body = _with_reports(body, data, series[0], lang)
    return Check(
        kind="check",
        title=words("checks", lang)("title"),
        body=body,
        lang=lang,
        warnings=tuple(dict.fromkeys(warning for one in series for warning in one.warnings)),
        charts=checker.charts,
        dates_shown=checker.dates,
    )


def are_of_reports(claims: Sequence[Mapping[str, Any]]) -> bool:
    return all("report" in one for one in claims)


def _with_reports(body: _Body, data: Data, series: Series, lang: str) -> _Body:
    """Where the text is one of our reports, its sentences need no reading."""
    if series.time_column is None or isinstance(data.table, Series | list | tuple):
        return body
    from truce_jax.checking.report_texts import ReportText

    ours = ReportText(" ".join(one.text for own in body for one in own), lang)
    if (settings := ours.settings()) is not None or POINTER in series.warnings:
        ours.write_again(data.table, data.for_reports | (settings or {}))
    return [[ours.checked(one.text) or one for one in own] for own in body]


def _of_reports(data: Data, claims: Sequence[Mapping[str, Any]], lang: str) -> Check:
    from truce_jax.checking.reports import ReportChecker

    def on_series(series: Series, claim: Mapping[str, Any]) -> CheckedSentence:
        return check(series, claims=[claim], lang=lang).sentences[0]

    checker = ReportChecker(data.table, lang, data.for_reports, on_series)
    body, reviews = [list(checker.of_claims(claims))], checker.reviews.values()
    courses = list({one.name: one.course for one in reviews}.values())
    return Check(
        kind="check",
        title=words("checks", lang)("title"),
        body=body,
        lang=lang,
        warnings=tuple(dict.fromkeys(w for one in reviews for w in one.ledger.warnings)),
        charts=lambda named=(): _Checker(courses, lang, reveal=True).charts(named),
    )


class _Judged(NamedTuple):
    stated: Statement | Mapping[str, Any]  # as it was read from a text, or given
    outcome: Outcome
    reason: str | None = None


class _Checker:
    def __init__(self, series: Sequence[Series], lang: str, *, reveal: bool) -> None:
        self._periods: dict[Series, str] = {}
        self._lines, self._lang = [Line(one, self._periods) for one in series], lang
        self._masked: Callable[[str], str] = str if reveal else masking.masked_text
        self._judge, self.dates = Judge(self._lines), DatesShown.of(series)

    def of_text(self, text: str) -> Iterator[list[CheckedSentence]]:
        reader = Reader(self._lines, self._lang)
        names = (line.series.name for line in self._lines)
        for paragraph in prose.paragraphs_of(self._masked(text), self._lang, names):
            yield [
                self._sentence(sentence, list(map(self._run, reading.statements)), reading)
                for sentence, reading in zip(paragraph, reader.paragraph(paragraph), strict=True)
            ]

    def of_claims(self, claims: Sequence[Mapping[str, Any]]) -> Iterator[CheckedSentence]:
        for number, fields in enumerate(claims, 1):
            try:
                given = exchange.read(fields, self._lines)
            except ValueError as error:
                raise InputError(f"Claim {number}: {error}.") from None
            if given.proven:
                judged = _Judged(given.stated, Outcome(TRUE, (given.proven,)))
            else:
                judged = self._run(given.statement)._replace(stated=given.stated)
                if given.partial and judged.outcome.truth == TRUE:
                    judged = _Judged(given.stated, judged.outcome._replace(truth=CLOSE), "inexact")
            yield self._sentence(self._masked(given.text), [judged], Reading())

    def _run(self, statement: Statement) -> _Judged:
        try:
            outcome = self._judge(statement)
        except Unchecked as unchecked:
            return _Judged(statement, Outcome(CLOSE), unchecked.args[0])
        return _Judged(statement, outcome, "close" if outcome.truth == CLOSE else None)

    def _sentence(self, text: str, judged: list[_Judged], reading: Reading) -> CheckedSentence:
        truth = min((one.outcome.truth for one in judged), default=CLOSE)
        truth, reason = min(truth, CLOSE) if reading.reason else truth, None
        if truth == CLOSE:
            reasons = filter(None, [reading.reason, *(one.reason for one in judged)])
            reason = min(reasons, key=lambda one: one == "close", default="nothing")
        return CheckedSentence(
            text=text,
            verdict=_VERDICTS[truth],
            reason=reason,
            stated=lambda: tuple(map(self._entry, judged)),
            noted=lambda own: None if truth == TRUE else self._note(own, reading),
            worded=lambda: self._shown(judged),
        )

    def _note(self, sentence: CheckedSentence, reading: Reading) -> str | None:
        if (reason := sentence.reason) is None:
            return sentence.shown.text or None
        say = words("checks", self._lang)
        note = say(f"reason.{reason}")
        if reason == "close":
            return f"{note} {sentence.shown.text}".strip()
        if reason == reading.reason and reading.words:
            quoted = get_language(self._lang).quoted(reading.words[:80]).text
            return say("reason.words").format(reason=note, quoted=quoted)
        return note

    def _shown(self, judged: list[_Judged]) -> Sentence:
        """All that the data shows where the sentence spoke, so that it can take its place."""
        with self.dates.applied(), np.errstate(all="ignore"):
            found = {repr(claim.to_json()): claim for one in judged for claim in one.outcome.found}
            writer = CorrectionWriter(self._lang, self._periods, table=len(self._lines) > 1)
            return writer.corrected(list(found.values())) if found else Sentence("")

    def _entry(self, judged: _Judged) -> Fact:
        """The first thing found is about the claim's own series and time. The rest bear on it."""
        stated, outcome, reason = judged
        with self.dates.applied(), np.errstate(all="ignore"):
            shown = [one.to_json() | self._period_of(one) for one in outcome.found]
            if isinstance(stated, Statement):
                stated = exchange.written(stated, self._lines, loose=bool(reason))
        found = shown[0] | ({"beside": shown[1:]} if shown[1:] else {}) if shown else None
        return Fact(stated, verdict=_VERDICTS[outcome.truth], found=found, reason=reason)

    def _period_of(self, claim: Claim) -> dict[str, str]:
        """A year's mean must not pass for a point of the data."""
        if isinstance(claim, SeriesClaim) and claim.series in self._periods:
            return {"of_each_period": self._periods[claim.series]}
        return {}

    def charts(self, named: Collection[str] = ()) -> list[Curves]:
        """Of the series `named`, whose moves the others' scale would hide, or else of all."""
        from truce_jax.captioning.comparison.charts import charts_of

        drawn = [line.series for line in self._lines if line.last > 0]
        if len(self._lines) == 1:
            return [
                dataclasses.replace(chart, y_name="" if self._lines[0].is_nameless else one.name)
                for one in drawn
                for chart in charts_of([dataclasses.replace(one, name="")], set(), indexed=False)
            ]
        drawn = [one for one in drawn if one.name in named] or drawn
        return charts_of(drawn, set(named), indexed=False)
