"""From a text and its data to a verdict on each sentence."""

import dataclasses
import functools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from narrative.claims.claim import Claim
from narrative.data.series import Series
from narrative.data.shown import DatesShown
from narrative.errors import InputError
from narrative.language import get_language
from narrative.reading import masking
from narrative.showing.charts import Curves
from narrative.showing.markup import words
from narrative.showing.results import Fact
from narrative.writing.sentences import Sentence
from truce_jax.captioning import inputs
from truce_jax.checking import exchange, prose
from truce_jax.checking.corrections import CorrectionWriter
from truce_jax.checking.figures import Truth
from truce_jax.checking.judging import Judge
from truce_jax.checking.lines import Line, Unchecked
from truce_jax.checking.reader import Reader, Reading
from truce_jax.checking.results import Check, CheckedSentence, Verdict
from truce_jax.checking.statements import Outcome, Statement

_VERDICTS = {Truth.TRUE: Verdict.SUPPORTED, Truth.FALSE: Verdict.CONTRADICTED}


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
    reveal = reading.get("reveal")
    series, _ = inputs.as_series(values, times, name, several=True, **reading)
    if not series:
        raise InputError("There is no series to check the text against.")
    if unit is not None:
        series = [dataclasses.replace(one, unit=unit.strip() or None) for one in series]
    lang = get_language(lang or prose.language_of(text or "")).code
    checker = _Checker(series, lang)
    with checker.dates.applied():
        if text is None:
            body = [list(checker.of_claims(exchange.claims_in(claims)))]
        else:
            body = list(checker.of_text(text if reveal else masking.masked_text(text)))
    return Check(
        kind="check",
        title=words("checks", lang)("title"),
        body=body,
        lang=lang,
        warnings=tuple(dict.fromkeys(warning for one in series for warning in one.warnings)),
        charts=checker.charts,
        dates_shown=checker.dates,
    )


class _Judged(NamedTuple):
    stated: Mapping[str, Any]
    outcome: Outcome
    reason: str | None = None


class _Checker:
    def __init__(self, series: Sequence[Series], lang: str) -> None:
        self._lines, self._lang = [Line(one) for one in series], lang
        self._judge, self._say = Judge(self._lines), words("checks", lang)
        self.dates = DatesShown.of(series)

    def of_text(self, text: str) -> Iterator[list[CheckedSentence]]:
        read = Reader(self._lines, self._lang)
        names = (line.series.name for line in self._lines)
        for paragraph in prose.paragraphs_of(text, self._lang, names):
            # A stretch with no end lasts until the next thing told, so all is read before any is run.
            readings = [
                read(one) if len(one) <= prose.LONGEST_SENTENCE else Reading([], "long")
                for one in paragraph
            ]
            yield [
                self._sentence(
                    sentence,
                    [
                        self._run(one, exchange.written(one, self._lines))
                        for one in reading.statements
                    ],
                    reading,
                )
                for sentence, reading in zip(paragraph, readings, strict=True)
            ]

    def of_claims(self, claims: Sequence[Mapping[str, Any]]) -> Iterator[CheckedSentence]:
        for number, fields in enumerate(claims, 1):
            try:
                given = exchange.read(fields, self._lines)
            except ValueError as error:
                raise InputError(f"Claim {number}: {error}.") from None
            if given.proven:
                judged = _Judged(given.stated, Outcome(Truth.TRUE, (given.proven,)))
            else:
                judged = self._run(given.statement, given.stated)
                if given.partial and judged.outcome.truth == Truth.TRUE:
                    unsure = judged.outcome._replace(truth=Truth.CLOSE)
                    judged = _Judged(given.stated, unsure, "inexact")
            yield self._sentence(given.text, [judged], Reading())

    def _run(self, statement: Statement, stated: Mapping[str, Any]) -> _Judged:
        try:
            outcome = self._judge(statement)
        except Unchecked as unchecked:
            return _Judged(stated, Outcome(Truth.CLOSE), unchecked.args[0])
        return _Judged(stated, outcome, "close" if outcome.truth == Truth.CLOSE else None)

    def _sentence(self, text: str, judged: list[_Judged], reading: Reading) -> CheckedSentence:
        claims = tuple(map(_entry, judged))
        truth = min((one.outcome.truth for one in judged), default=Truth.CLOSE)
        truth = min(truth, Truth.CLOSE) if reading.reason else truth
        shown = functools.cache(functools.partial(self._shown, [one.outcome for one in judged]))
        reason = note = None
        if truth == Truth.FALSE:
            note = shown().text or None
        elif truth == Truth.CLOSE:
            reasons = [reading.reason, *(one.reason for one in judged), "nothing"]
            reasons.sort(key=lambda one: (one is None, one == "nothing", one == "close"))
            reason = reasons[0]
            note = self._say(f"reason.{reason}")
            if reason == "close":
                note = f"{note} {shown().text}".strip()
            elif reason == reading.reason and reading.words:
                quoted = get_language(self._lang).quoted(reading.words[:80]).text
                note = self._say("reason.words").format(reason=note, quoted=quoted)
        verdict = _VERDICTS.get(truth, Verdict.UNCHECKED)
        return CheckedSentence(
            text=text, verdict=verdict, claims=claims, reason=reason, note=note, shown=shown
        )

    def _shown(self, outcomes: list[Outcome]) -> Sentence:
        """All that the data shows where the sentence spoke, so that it can take its place."""
        found: dict[str, Claim] = {}
        for claim in (claim for outcome in outcomes for claim in outcome.found):
            found.setdefault(repr(claim.to_json()), claim)
        if not found:
            return Sentence("")
        periods = {own.series: str(own.of) for line in self._lines for own in line.periods()}
        writer = CorrectionWriter(self._lang, periods, table=len(self._lines) > 1)
        with self.dates.applied(), np.errstate(all="ignore"):
            return writer.corrected(list(found.values()))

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


def _entry(judged: _Judged) -> Fact:
    """The first thing found is about the claim's own series and time, and the rest bear on it."""
    first, *others = [one.to_json() for one in judged.outcome.found] or [None]
    found = first and first | ({"beside": others} if others else {})
    verdict = _VERDICTS.get(judged.outcome.truth, Verdict.UNCHECKED)
    return Fact(judged.stated, verdict=verdict, found=found, reason=judged.reason)
