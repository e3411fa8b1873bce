"""What the three kinds of text about a server's log have in common."""

import dataclasses
import datetime
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from narrative.claims.findings import Severity, gravest
from narrative.data.times import SECOND
from narrative.files import one_line
from narrative.language import Phrase, Verbatim
from narrative.noticing.servers.feed import ENOUGH_HISTORY, Feed
from narrative.noticing.servers.jobs import Job
from narrative.noticing.servers.signs import Weighed
from narrative.noticing.servers.survey import together
from narrative.planning.ranking import ranked
from narrative.showing.charts import Chart
from narrative.telling.legacy import Incident
from narrative.telling.servers.charts import counts_by_level
from narrative.telling.servers.doubts import Doubts
from narrative.telling.servers.facts import ServerFact, moment
from narrative.telling.servers.sentences import Words
from narrative.writing.sentences import Sentence


@dataclasses.dataclass(frozen=True, eq=False)
class Episode:
    """Signs that came together, in time order."""

    found: list[Weighed]

    @property
    def severity(self) -> Severity | None:
        return gravest(one.severity for one in self.found)

    @property
    def surprise(self) -> float:
        """That of its gravest sign. Others only break ties."""
        others = sum(one.severity is not None for one in self.found) - 1
        return max(one.surprise for one in self.found) + 0.1 * others / (others + 2)

    def told(self, most: int) -> list[Weighed]:
        """The gravest signs, and always the one that came first."""
        chosen = [self.found[0], *ranked(self.found[1:], most - 1)]
        return sorted(chosen, key=lambda one: one.fact.start)


def episodes_of(found: list[Weighed]) -> list[Episode]:
    return [episode for episode in map(Episode, together(found)) if episode.severity]


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Teller:
    feed: Feed
    found: list[Weighed]
    jobs: list[Job]
    later: np.ndarray  # the levels of the lines after now
    lang: str
    heading: str | None
    _facts: dict[int, ServerFact] = dataclasses.field(default_factory=dict)

    def fact(self, found: Weighed) -> ServerFact:
        """A long burst is told in many periods, and worked out once."""
        if id(found.fact) not in self._facts:
            self._facts[id(found.fact)] = ServerFact.of(self.feed, found)
        return self._facts[id(found.fact)]

    def words(
        self, facts: Iterable[ServerFact], titled: datetime.date | None, *others: datetime.datetime
    ) -> Words:
        moments = [*others, *(time for fact in facts for time in (fact.start, fact.end))]
        return Words(self.feed.log, self.lang, moments, titled)

    def doubts(self, start: int, end: int) -> Doubts:
        return Doubts.of(self.feed, self.later, start, end)

    def title(self, words: Words, rest: Phrase) -> str:
        if self.heading:
            return words.language.phrase(Verbatim(one_line(self.heading)), ",", rest)
        text = words.language.phrase(rest)
        return text[:1].upper() + text[1:]

    def chart(self, start: int, end: int) -> Callable[[], Sequence[Chart]]:
        return functools.partial(counts_by_level, self.feed, start, end, self.lang)

    def untold(self, words: Words, count: int, where: str) -> list[Sentence]:
        return [words.sentence(words.numbered(count, f"untold.{where}"))] * (count > 0)

    def short_history(self, words: Words, time: int) -> list[Sentence]:
        """Says so, if the record is too short to know what is usual at `time`."""
        length = self.feed.history(time)
        if length >= ENOUGH_HISTORY:
            return []
        key = "history.none" if length < SECOND else "history.short"
        return [words.sentence(words.say(key, duration=words.language.duration(length / SECOND)))]

    def unjudged(self, start: int, end: int) -> list[Any]:
        """What stands in for no incident at all, where that would be unearned calm."""
        doubts, words = self.doubts(start, end), self.words([], None)
        if doubts.allow_calm:
            return []
        return [
            Incident(
                title=self.title(words, words.say("title.unjudged")),
                subject=None,
                body=(tuple(doubts.told(words, self.feed)),),
                facts=(),
                lang=self.lang,
                start=moment(self.feed, max(start, self.feed.start)),
                end=moment(self.feed, min(end, self.feed.end)),
                severity=None,
                surprise=0.0,
            )
        ]

    def incident(self, episode: Episode, most: int = 8) -> Any:
        facts = [self.fact(one) for one in episode.told(most)]
        first = episode.found[0].fact.start
        last = max(one.fact.end for one in episode.found)
        start = moment(self.feed, first)
        words = self.words(facts, start.date())
        sentences = words.incident(facts)
        sentences += self.untold(words, len(episode.found) - len(facts), "incident")
        date = words.date(start, "minute", weekday=True)
        margin = max(last - first, 1800 * SECOND)
        return Incident(
            title=self.title(words, words.say(f"title.{episode.severity}", date=date)),
            subject=None,
            body=(tuple(sentences + self.short_history(words, first)),),
            facts=tuple(facts),
            lang=self.lang,
            charts=self.chart(first - margin, min(last + margin, self.feed.end + 1)),
            start=start,
            end=moment(self.feed, last),
            severity=episode.severity,
            surprise=episode.surprise,
            over=all(one.fact.over for one in episode.found),
        )
