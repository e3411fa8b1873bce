"""Our own reports within a text. They are written again from the table, and compared."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from typing import Any

from narrative.data.times import moment_of
from narrative.errors import InputError
from narrative.language import Phrasebook, get_language
from narrative.showing.results import Fact
from narrative.writing.sentences import Sentence
from truce_jax.checking.results import CheckedSentence, Verdict
from truce_jax.transactions import reporter
from truce_jax.transactions.periods import PERIODS, Periods
from truce_jax.transactions.review import Review
from truce_jax.transactions.roles import AGGREGATES
from truce_jax.transactions.terms import ReportWriter

_NAME = r"[“«] ?([^”»]{1,99}?) ?[”»]"
_NUMBER = r"-?\d{1,3}(?:[, ]\d{3})+(?:[.,]\d+)?|-?\d+(?:[.,]\d+)?"
_MOST_PERIODS = 1500  # that are looked for in a text


class ReportText:
    def __init__(self, text: str, lang: str) -> None:
        self._text, self._lang, self._say = _spaced(text), lang, Phrasebook(lang, "reports")
        self._ours: dict[str, tuple[Sentence, list[str]]] = {}
        months = "|".join(get_language(lang).months())
        # Names, years, days and times say what a sentence is about. Any other number is a figure.
        kept = rf"{_NAME}|\b\d{{4}}\b|\b\d\d?(?:er)? (?:{months}|[AP]M|h\b)|\d?\d(?::\d\d)+|Q\d"
        self._tokens = re.compile(rf"({kept})|(?P<sign>-?)[$€£¥]?(?P<figure>{_NUMBER})(?: [$€£¥])?")

    def settings(self) -> dict[str, Any] | None:
        """Those that a report's last sentence gives, if the text has one."""
        opening = self._say.text("picked.text").partition("{")[0].strip()
        if not (found := re.search(rf"(?i){opening} (.{{1,300}})", self._text)):
            return None
        for period, aggregate in itertools.product(PERIODS, (*AGGREGATES, "ratio")):
            does = self._pattern(f"picked.{aggregate}", name="(?P<measure>.+?)")
            word = self._say.text(f"period.{period}")
            whole = self._pattern("picked.text", does=does, period=word, time=_NAME)
            if told := re.match(f"(?i){whole.partition('{rows}')[0]}", found[0]):
                names: list[str | None] = re.findall(_NAME, told["measure"])
                counted = told["measure"].startswith(self._say.text("rows"))
                names = [None] * (aggregate == "ratio" and 2 - len(names)) + names
                summed = "sum" if aggregate == "ratio" else aggregate
                return dict(zip(("column", "per"), names, strict=False)) | {
                    "aggregate": "count" if counted else summed,
                    "period": period,
                    "time_column": told[2],
                    "by": self._split_by(found.start()),
                }
        return None

    def _pattern(self, key: str, **slots: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda slot: slots.get(slot[1], slot[0]), self._say.text(key))

    def _split_by(self, start: int) -> list[str] | None:
        by = self._pattern("picked.by", columns=r"((?:[^.“«]|[“«][^”»]*[”»]){1,999})")
        told = re.search(by, self._text[start : start + 2000])
        return re.findall(_NAME, told[1]) if told else []

    def write_again(self, table: Any, keywords: dict[str, Any]) -> None:
        """A text that names no period of the table is no report of it."""
        with contextlib.suppress(InputError), reporter.reviewed(table, **keywords) as review:
            if day := self._first_named(review):
                strays = bool(keywords.get("keep_strays"))
                periods = Periods(review.ledger, review.periods.period, day, strays)
                for one in reporter.told(Review(review.ledger, periods), self._lang).sentences:
                    frame, figures = self._parts(one.text)
                    self._ours[frame] = one, figures

    def _first_named(self, review: Review) -> str | None:
        """The period that the text's first sentence on a figure is about."""
        writer, periods = ReportWriter(review, self._lang), review.periods
        numbers = range(periods.number, int(periods.calendar.slot_of(periods.first)) - 1, -1)
        windows = map(periods.window, numbers[:_MOST_PERIODS])
        places = ((self._text.find(_spaced(writer.text(writer.when(w, "in")))), w) for w in windows)
        found = min(((place, one) for place, one in places if place >= 0), default=None)
        return moment_of(found[1].start).isoformat() if found else None

    def _parts(self, text: str) -> tuple[str, list[str]]:
        figures = []

        def blanked(token: re.Match[str]) -> str:
            if token["figure"]:
                figures.append(token["sign"] + token["figure"])
            return "#" if token["figure"] else token[0]

        return self._tokens.sub(blanked, _spaced(text)), figures

    def checked(self, text: str) -> CheckedSentence | None:
        """None unless it is one of ours, with the same figures or with plainly other ones."""
        frame, figures = self._parts(text) if self._ours else ("", [])
        if frame not in self._ours:
            return None
        ours, right = self._ours[frame]
        if figures != right and not any(self._differ(figures, right)):
            return None
        verdict = Verdict.SUPPORTED if figures == right else Verdict.CONTRADICTED
        shown = [one.to_json() for one in ours.claims]
        return CheckedSentence(
            text=text,
            verdict=verdict,
            stated=lambda: tuple(
                Fact(
                    one if figures == right else {"kind": one["kind"], "loose": True},
                    verdict=verdict,
                    found=one,
                    reason=None,
                )
                for one in shown
            ),
            noted=lambda _: None if figures == right else ours.text,
            worded=lambda: Sentence(ours.text, (), ours.claims),
        )

    def _differ(self, figures: list[str], right: list[str]) -> Iterator[bool]:
        """By more than the last digit of either."""
        mark = get_language(self._lang).number(0.5)[1]
        for pair in zip(figures, right, strict=True):
            plain = [re.sub(rf"[^-\d{mark}]", "", one)[:99].replace(mark, ".") for one in pair]
            with contextlib.suppress(ValueError):
                yield abs(float(plain[0]) - float(plain[1])) > max(map(_last_digit, plain)) / 2


def _last_digit(number: str) -> float:
    whole, _, decimals = number.partition(".")
    return 10.0 ** (-len(decimals) or max(len(whole) - len(whole.rstrip("0")) - 1, 0))


def _spaced(text: str) -> str:
    return " ".join(text.split())
