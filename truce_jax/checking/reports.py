"""The claims of a report, run on the table of transactions that they are about."""

import dataclasses
import decimal
import functools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from narrative.claims.claim import plain
from narrative.errors import InputError
from narrative.reading.masking import masked_text
from narrative.showing.markup import words
from narrative.showing.results import Fact
from narrative.writing.sentences import Sentence
from truce_jax.checking.results import CheckedSentence, Verdict
from truce_jax.transactions import reporter
from truce_jax.transactions.claims import KINDS, OfReport
from truce_jax.transactions.review import Review
from truce_jax.transactions.terms import ReportWriter

MOST_REPORTS = 50  # Each takes its own passes over the table.
_SETTINGS = ("column", "per", "aggregate", "by", "target", "period", "unit", "time_column")
_NOT_FIGURES = {"kind", "report", "series", "start", "end", "text", "verdict", "found", "reason"}
# Runs the claim of a story on the series that it is about.
OnSeries = Callable[[Any, Mapping[str, Any]], CheckedSentence]


class ReportChecker:
    def __init__(self, table: Any, lang: str, reading: dict[str, Any], on_series: OnSeries) -> None:
        self._table, self._lang, self._reading, self._on_series = table, lang, reading, on_series
        self._masked: Callable[[str], str] = str if reading.get("reveal") else masked_text
        self.reviews: dict[str, Review] = {}

    def of_claims(self, claims: Sequence[Mapping[str, Any]]) -> Iterator[CheckedSentence]:
        for number, fields in enumerate(claims, 1):
            try:
                yield self._checked(fields)
            except ValueError as error:
                raise InputError(f"Claim {number}: {str(error).rstrip('.')}.") from None

    def _review(self, fields: Mapping[str, Any]) -> Review:
        settings = fields["report"]
        if not isinstance(settings, dict) or not settings.keys() <= {*_SETTINGS}:
            raise ValueError(f'"report" needs an object with some of {", ".join(_SETTINGS)}')
        if not all(_is_a_setting(name, one) for name, one in settings.items()):
            raise ValueError('"report" needs texts, but for a list as "by" or a number as "target"')
        key = json.dumps([settings, day := fields.get("start")], sort_keys=True)
        if key not in self.reviews:
            if len(self.reviews) == MOST_REPORTS:
                raise ValueError(f"at most {MOST_REPORTS} reports are checked at once")
            with reporter.reviewed(self._table, day=day, **self._reading | settings) as review:
                self.reviews[key] = review
        return self.reviews[key]

    def _checked(self, fields: Mapping[str, Any]) -> CheckedSentence:
        if fields["kind"] not in KINDS:
            raise ValueError(f'with "report", "kind" needs one of {", ".join(KINDS)}')
        kind, review = KINDS[fields["kind"]], self._review(fields)
        stated = {key: one for key, one in fields.items() if key not in _NOT_FIGURES}
        known = [one.name.rstrip("_") for one in dataclasses.fields(kind) if one.repr]
        if not {*kind.keys} <= stated.keys() <= {*known} or not stated:
            raise ValueError(f'"{kind.kind}" has the fields {", ".join(known)}')
        text = self._masked(str(fields.get("text") or json.dumps(fields, ensure_ascii=False)))
        if "claim" in stated:
            inner = _typed("claim", stated, dict)
            own = self._on_series(review.course, inner | {"series": review.name})
            return dataclasses.replace(own, text=text)
        found = kind.of(review, *(_key(name, stated, review) for name in kind.keys))
        shown = found.to_json() if found else {}
        holds = all(_agrees(one, shown.get(key)) for key, one in stated.items())
        verdict = Verdict.SUPPORTED if holds else Verdict.CONTRADICTED
        # Another measure or another part of the period has figures that are neither true nor false.
        reason = "series" if fields.get("series", review.name) != review.name else None
        if found and not shown["end"].startswith(str(fields.get("end", ""))):
            reason = "time"
        if reason := reason or (None if found else "time"):
            verdict = Verdict.UNCHECKED
        worded = functools.partial(self._worded, None if reason else found)
        entry = Fact(plain(dict(fields)), verdict=verdict, found=shown or None, reason=reason)
        note = words("checks", self._lang)(f"reason.{reason}") if reason else None
        return CheckedSentence(
            text=text,
            verdict=verdict,
            reason=reason,
            stated=lambda: (entry,),
            noted=lambda own: own.shown.text if verdict == Verdict.CONTRADICTED else note,
            worded=worded,
        )

    def _worded(self, claim: OfReport | None) -> Sentence:
        if claim is None:
            return Sentence("")
        writer = ReportWriter(claim.review, self._lang)
        return writer.sentence(writer.clause(claim))


def _is_a_setting(name: str, setting: Any) -> bool:
    if name == "by" and isinstance(setting, list):
        return all(isinstance(one, str) for one in setting)
    return isinstance(setting, str | int | float if name == "target" else str)


def _typed(name: str, stated: Mapping[str, Any], kind: type) -> Any:
    if not isinstance(stated[name], kind):
        raise ValueError(f'"{name}" needs {"an object" if kind is dict else "a text"}')
    return stated[name]


def _key(name: str, stated: dict[str, Any], review: Review) -> Any:
    if name != "segment":
        return _typed(name, stated, str)
    stated[name] = {column: str(value) for column, value in _typed(name, stated, dict).items()}
    if not stated[name] or not stated[name].keys() <= {*review.ledger.roles.splits}:
        raise ValueError('a "segment" needs columns to split by. Name them in "by", under "report"')
    return stated[name]


def _agrees(stated: Any, found: Any) -> bool:
    """A figure is as exact as it is written."""
    if type(stated) in (int, float) and type(found) in (int, float):
        digit = 10.0 ** int(decimal.Decimal(repr(stated)).as_tuple().exponent)
        return abs(stated - found) <= digit / 2 + 1e-9 * abs(found)
    return stated == found
