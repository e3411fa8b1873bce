"""One to three sentences about a series: the whole of it first, then its captions in time order.

Every figure is a point of the data. Changes are never given as percentages, which mean nothing
across zero or on a scale such as degrees Celsius.
"""

import dataclasses
import re
from collections.abc import Sequence

import numpy as np

from narrative.realization import Clause, Phrase, Subject, Verbatim, get_language
from narrative.realization.phrasebook import fill
from narrative.realization.syntax import Gender
from truce_jax.captioning.chart import FEWEST_POINTS, Chart
from truce_jax.captioning.quoting import Quoter
from truce_jax.captioning.results import Caption, Point
from truce_jax.captioning.wording import summary_words
from truce_jax.claims import PATTERNS, STRETCHES, THIRDS, WHOLE, evidence
from truce_jax.series import scaling

_CAPTIONS_TOLD = 3
_NAMELESS = re.compile(r"(values?|series|column|data|y)? ?\d*", re.IGNORECASE)
_TRENDS = ("increase", "decrease")


@dataclasses.dataclass(frozen=True)
class _Fact:
    """A caption, or the captions of one movement across adjoining thirds."""

    pattern: str
    places: tuple[str, ...]
    points: tuple[Point, ...]
    ends_at: str | None = None  # "highest" or "lowest", if a trend ends at that caption's point

    @property
    def rows(self) -> tuple[int, int]:
        """The first and last rows that the fact tells of."""
        told = self.points[1:2] if self.pattern in ("peak", "dip") else self.points
        return told[0].row, told[-1].row


def summarise(chart: Chart, captions: Sequence[Caption], overall: str | None, lang: str) -> str:
    """`overall` is the comparison of the ends that holds, if the model believes one."""
    return " ".join(_Summary(chart, captions[:_CAPTIONS_TOLD], lang).sentences(overall))


class _Summary:
    def __init__(self, chart: Chart, captions: Sequence[Caption], lang: str) -> None:
        self.chart, self.captions, self.lang = chart, captions, lang
        self.language = get_language(lang)
        self.subject = self._subject(chart.series.name)
        if len(chart):
            self.ends = chart.point(0), chart.point(len(chart) - 1)
            self.bounds = [
                chart.point(i) for i in evidence.bounds(chart.values, slice(0, len(chart)))
            ]
            shown = [point for caption in captions for point in caption.evidence]
            self.quote = Quoter(chart.series, [*self.ends, *self.bounds, *shown], lang)

    def sentences(self, overall: str | None) -> list[str]:
        say, chart = self.language.sentence, self.chart
        if not len(chart):
            return [say(self.subject, self._words("no data"))]
        if len(chart) == 1:
            return [say(self.subject, self._words("one value", self.quote.point(self.ends[0])))]
        if not np.ptp(scaling.to_axis(np.array([point.value for point in self.bounds]))):
            constant = self._clause(self.subject, "constant", self.quote.value(self.ends[0]))
            return [say(constant, self.quote.period(*self.ends))]
        if len(chart) < FEWEST_POINTS:
            return [say(self._clause(self.subject, "go"), self._from_to(*self.ends))]
        pronoun = self.language.pronoun(self.subject)
        opening = say(self._opening(overall))
        if not self.captions:
            ranged = [self._clause(pronoun, "range"), self._between(self.bounds, dated=True)]
            return [opening, say(ranged, self._trendless()), say(self._words("no pattern"))]
        facts = _facts(self.captions)
        groups = [facts[:2], facts[2:]] if len(facts) > 2 else [[fact] for fact in facts]
        return [opening, *(say(self._sentence(pronoun, group, facts)) for group in groups)]

    def _opening(self, overall: str | None) -> Phrase:
        subject = self.subject
        whole = {caption.pattern for caption in self.captions if caption.locate == WHOLE}
        for trend in whole.intersection(_TRENDS):
            return [
                self._clause(subject, trend),
                self._words(WHOLE),
                ",",
                self._from_to(*self.ends),
            ]
        for pattern, key in (("flat", "flat throughout"), ("volatile", "volatile")):
            if pattern in whole and (
                pattern == "flat" or not any(PATTERNS[p].placeless for p in whole)
            ):
                return [
                    self._clause(subject, key),
                    self._words(WHOLE) if pattern == "volatile" else None,
                    self.quote.period(*self.ends),
                    ",",
                    self._between(self.bounds),
                    self._trendless() if pattern == "volatile" else None,
                ]
        if overall is None:
            return [
                self._clause(subject, "start", self.quote.point(self.ends[0])),
                self._words("and"),
                self._clause(subject, "finish", self.quote.point(self.ends[1]), elliptic=True),
            ]
        link = "first last" if overall == "ends_same" else "from to"
        change: Phrase = [
            self._clause(subject, overall),
            ",",
            self._words(link, *map(self.quote.point, self.ends)),
        ]
        if "volatile" not in whole:
            return change
        swings = self._clause(subject, "volatile", elliptic=True), self._between(self.bounds)
        return [change, ",", self._words("and"), swings]

    def _sentence(self, subject: Subject, facts: list[_Fact], every: list[_Fact]) -> Phrase:
        parts = [self._fact(subject, facts[0])]
        if len(facts) > 1:
            later = facts[1].rows[0] >= facts[0].rows[1] and facts[1].rows != facts[0].rows
            link = self._words("then") if later else [",", self._words("and")]
            parts += [link, self._fact(subject, facts[1], elliptic=True)]
        elif self._far_side_is_untold(facts[0], every):
            after = self.quote.point(facts[0].points[-1])
            key = f"after {facts[0].pattern}"
            parts += [self._words("then"), self._clause(subject, key, after, elliptic=True)]
        return parts

    def _fact(self, subject: Subject, fact: _Fact, *, elliptic: bool = False) -> Phrase:
        pattern, points = fact.pattern, fact.points
        verb = self._clause(subject, pattern, elliptic=elliptic)
        place = self._words(" ".join(fact.places))
        if pattern in _TRENDS:
            extreme = self._words(f"its {fact.ends_at}") if fact.ends_at else None
            return [verb, place, ",", self._from_to(*points), extreme]
        if pattern in ("flat", "volatile"):
            return [verb, self._between(points), place]
        if pattern in ("peak", "dip"):
            return [verb, place, self._words(f"height of {pattern}", self.quote.point(points[1]))]
        if points[0] in self.ends:
            key = f"{'starts' if points[0] == self.ends[0] else 'ends'} {pattern}"
            return self._clause(subject, key, elliptic=elliptic)
        return [verb, place, self._words("height of peak", self.quote.point(points[0]))]

    def _far_side_is_untold(self, fact: _Fact, every: list[_Fact]) -> bool:
        """Whether `fact` is a peak or a dip that may go on with "then fell" or "then climbed"."""
        if fact.pattern not in ("peak", "dip"):
            return False
        profile = self.chart.profile
        # In a series that falls all the time, no one fall is the end of a peak.
        swings = any((c.pattern, c.locate) == ("volatile", WHOLE) for c in self.captions)
        if swings or profile.thickness[0] > 0.2 * profile.span[0]:
            return False
        same = (
            ("decrease", "dip", "lowest")
            if fact.pattern == "peak"
            else ("increase", "peak", "highest")
        )
        return not any(other.pattern in same and other.rows[1] > fact.rows[1] for other in every)

    def _from_to(self, first: Point, last: Point) -> Phrase:
        return self._words("from to", self.quote.point(first), self.quote.point(last))

    def _between(self, points: Sequence[Point], *, dated: bool = False) -> Phrase:
        low, high = sorted(points, key=lambda point: point.value)
        quote = self.quote.point if dated else self.quote.value
        if low.value == high.value:
            return self._words("at", quote(low))
        return self._words("between", quote(low), quote(high))

    def _trendless(self) -> Phrase:
        """Said only of what passes for white noise, and lies at one level in every third."""
        profile = self.chart.profile
        thirds = [profile.level[profile.within(*STRETCHES[third])] for third in THIRDS]
        levels = [third.mean() for third in thirds if len(third)]
        noise = not profile.orderly[0] and max(levels) - min(levels) < 0.15 * profile.span[0]
        return self._words("no trend") if noise else None

    def _subject(self, name: str) -> Subject:
        series = self._words("series")
        gender: Gender = "feminine" if self.lang == "fr" else "neuter"
        if _NAMELESS.fullmatch(name.strip()):
            return Subject(series, gender)
        # A name has no known gender in French, and none in lower case can open a sentence.
        if self.lang == "en" and name[0].isupper():
            return Subject(Verbatim(name))
        return Subject([series, self.language.quoted(name)], gender)

    def _clause(self, subject: Subject, key: str, *slots: Phrase, elliptic: bool = False) -> Clause:
        predicate = summary_words(key, self.lang).removesuffix(" {0}")
        return Clause(subject, predicate, slots, elliptic=elliptic)

    def _words(self, key: str, *slots: Phrase) -> Phrase:
        return fill(summary_words(key, self.lang), **{str(n): slot for n, slot in enumerate(slots)})


def _facts(captions: Sequence[Caption]) -> list[_Fact]:
    """The captions that name a third, in time order. One movement across thirds is one fact."""
    facts: dict[str, list[_Fact]] = {}
    local = [caption for caption in captions if caption.locate != WHOLE]
    for caption in sorted(local, key=lambda caption: THIRDS.index(caption.locate)):
        alike = facts.setdefault(caption.pattern, [])
        fact = _Fact(caption.pattern, (caption.locate,), caption.evidence)
        if alike and THIRDS.index(alike[-1].places[-1]) + 1 == THIRDS.index(caption.locate):
            fact = _joined(alike.pop(), fact)
        alike.append(fact)
    for trend, extreme in (("increase", "highest"), ("decrease", "lowest")):
        for number, fact in enumerate(facts.get(trend, [])):
            if any(told.points[0] == fact.points[-1] for told in facts.get(extreme, [])):
                facts[trend][number] = dataclasses.replace(fact, ends_at=extreme)
                del facts[extreme]
    return sorted(
        (fact for alike in facts.values() for fact in alike),
        key=lambda fact: (THIRDS.index(fact.places[0]), fact.rows),
    )


def _joined(first: _Fact, second: _Fact) -> _Fact:
    points = (first.points[0], second.points[-1])
    if first.pattern not in _TRENDS:
        by_value = sorted(first.points + second.points, key=lambda point: point.value)
        earlier, later = sorted((by_value[0], by_value[-1]), key=lambda point: point.row)
        points = (earlier, later)
    return _Fact(first.pattern, first.places + second.places, points)
