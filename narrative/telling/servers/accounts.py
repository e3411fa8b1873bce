"""What a text about a server's log covers: a period, an incident, or all of it."""

import collections
import datetime
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from narrative.claims.claim import Claim, plain
from narrative.claims.findings import Finding
from narrative.claims.remarks import Ordinary, RecordEnds, RecordStarts, Untold
from narrative.claims.servers import figures, signs
from narrative.claims.servers.lines import Stretch
from narrative.claims.servers.rules import Aftermath
from narrative.data.times import MINUTE
from narrative.files import one_line
from narrative.language import Phrase, Verbatim
from narrative.noticing.servers import habits, tallies
from narrative.noticing.servers.survey import Survey
from narrative.options import Options
from narrative.planning.incidents import Episode
from narrative.planning.planner import (
    PARAGRAPH,
    Message,
    Outline,
    Part,
    Plan,
    Section,
    findings_of,
    in_time_order,
    plan,
)
from narrative.planning.ranking import ranked
from narrative.showing.charts import Chart
from narrative.showing.results import Incident, Overview, Story
from narrative.telling.graphviz import digraph, quoted
from narrative.telling.servers.charts import counts_by_level
from narrative.telling.servers.incidents import (
    MOST_WORDS,
    OVERLAP,
    by_harm,
    course_of,
    incidents_in,
    subject_of,
)
from narrative.telling.topic import Account
from narrative.writing.sentences import Sentence
from narrative.writing.servers.figures import Extent, Novelty
from narrative.writing.servers.incidents import Brief, Course
from narrative.writing.servers.terms import ServerWriter

_MOST_INCIDENTS = 4
_WORDS_OF_SHORT_HISTORY = 18  # the most that its sentence takes
_THE_REST = Section((Claim, Message))


class OfServer(Account):
    """`span` is what its chart shows."""

    overlap = OVERLAP
    outline: Outline = (_THE_REST,)
    titled: datetime.date | None = None
    period: str | None = None

    def __init__(self, survey: Survey, options: Options, span: tuple[int, int]) -> None:
        self.survey, self.feed, self.options, self.span = survey, survey.feed, options, span
        self.subject = options.subject

    def writer(self, planned: Plan) -> ServerWriter:
        writer = ServerWriter(self.feed, self._times(planned), self.titled, self.options.lang)
        writer.period = self.period
        return writer

    def title(self, writer: ServerWriter) -> str:
        # Where all lines have one subject, it says no more than the file's name.
        columns = (set(column.names) for column in self.feed.origins.values())
        among_others = any(self.subject in names and len(names) > 1 for names in columns)
        subject = self.subject if among_others else self.options.subject
        if heading := self.options.name or subject or self.options.heading:
            return writer.language.phrase(Verbatim(one_line(heading)), ",", self._name(writer))
        text = writer.language.phrase(self._name(writer))
        return text[:1].upper() + text[1:]

    def charts(self, sentences: Sequence[Sentence]) -> list[Chart]:
        return counts_by_level(self.feed, *self.span, self.options.lang)

    def _name(self, writer: ServerWriter) -> Phrase:
        return writer.say("title.overview")

    def _times(self, planned: Plan) -> list[int]:
        tolls = (getattr(part, "toll", None) for parts in planned for part in parts)
        claims = [*(one.claim for one in _tested(planned)), *filter(None, tolls)]
        return [time for claim in claims for time in (claim.start, claim.end)]

    def _calm(self, found: Sequence[Finding], hiding: int) -> Ordinary:
        window = self.feed.window(max(self.span[0], self.feed.start))
        saved = self.feed.saved[slice(*self.feed.times.searchsorted(window))]
        return Ordinary(found=found, unjudged=hiding, by_routine=bool(saved.any()) or None)

    def _levels(self, whole: Stretch, hiding: int) -> list[Claim]:
        levels = tallies.levels_of(whole)
        return [levels] if levels.counts or not hiding else []


def _tested(planned: Iterable[Iterable[Part]]) -> list[Finding]:
    found = (one for parts in planned for part in parts for one in findings_of(part))
    return [one for one in found if one.probability is not None]


class Period(OfServer):
    """Its incidents, the gravest first, and then its figures."""

    result, kind = Story, "period"
    outline = (
        Section(Course, arrange=lambda own: [part for one in own for part in (one, PARAGRAPH)]),
        Section(Untold),
        _THE_REST,
    )

    def __init__(
        self, survey: Survey, options: Options, span: tuple[int, int], found: list[Finding]
    ) -> None:
        super().__init__(survey, options, span)
        self.period = options.period or "day"
        self.start, self.end = start, _ = tuple(map(self.feed.moment, span))
        self.date = start.date()
        if self.period == "hour" or (self.period == "day" and not start.hour):
            self.titled = self.date
        self.incidents = ranked(incidents_in(found))
        self.signs = [one for incident in self.incidents for one in incident.findings]
        joined = set(self.signs)
        plain = [one for one in found if one not in joined and one.claim.start >= span[0]]
        self.news = [one for one in plain if isinstance(one.claim, signs.RareLines)]
        self.expected = [one for one in plain if isinstance(one.claim, Aftermath)]
        self.short = tallies.short_history(self.feed, span[0])
        self.volume = tallies.volume(self.feed, *span, found)
        self.errors = [*tallies.commonest_errors(self.volume.claim, found, bool(self.short))]
        self.findings = [one for one in (*self.signs, *self.errors, self.volume) if one.severity]

    @functools.cached_property
    def courses(self) -> list[Course]:
        told = self.incidents[:_MOST_INCIDENTS]
        return [course_of(one, self.options.lang, closed=False) for one in told]

    def parts(self) -> Iterator[Part | Claim]:
        doubts, hiding = tallies.unjudged(self.survey, *self.span)
        yield from self.courses
        if left_out := [one.findings for one in self.incidents[_MOST_INCIDENTS:]]:
            yield Untold(count=len(left_out), left_out=left_out)
        yield from self.short
        if not (self.findings or self.short or hiding):
            yield self._calm([*self.errors, self.volume], hiding)
        yield Extent([self.volume, *map(Finding, self._edges())])
        if self.volume.claim.amount:
            yield from self._levels(self.volume.claim, hiding)
        yield from doubts
        yield from ranked(self.expected, _MOST_INCIDENTS)
        yield from self.errors
        if self.news and self.news[0].claim.quote:
            news = figures.News(count=len(self.news), news=[one.claim for one in self.news])
            yield Novelty([self.news[0], Finding(news)])

    def facts(self, told: Iterable[Finding]) -> Iterator[dict[str, Any] | None]:
        return (one.as_fact() for one in _tested([told]))

    def details(self) -> dict[str, Any]:
        told = sum(len(one.findings) for one in self.courses)
        silences = (one.claim for one in self.signs if type(one.claim) is signs.Silence)
        gaps = (one.stated() for one in silences if one.template is None)
        return {
            "period": self.period,
            "events": self.volume.claim.amount,
            "untold": len(self.signs) - told,
            "gaps": [{"start": gap["start"], "end": gap["end"]} for gap in gaps],
        }

    def fields(self) -> dict[str, Any]:
        return {"graph": self._graph}

    def _graph(self) -> str:
        """The facts, with an arrow from each to the next in its incident."""
        planned = plan(self.parts(), self.outline)
        names = {one: f"f{number}" for number, one in enumerate(_tested(planned))}
        lines = []
        for one, name in names.items():
            label = "{start:%H:%M} {kind}\n{label}".format_map(one.claim.as_fact()).strip()
            lines.append(f"{name} [label={quoted(label)}, penwidth={1 + bool(one.severity)}]")
        for parts in planned[:-1]:
            steps = itertools.pairwise(in_time_order(_tested([parts])))
            lines += [f"{names[a]} -> {names[b]}" for a, b in steps]
        return digraph(self.title(self.writer([])), lines)

    def _edges(self) -> Iterator[Claim]:
        """The log's start and end, if they lie well inside the period."""
        feed, (start, end) = self.feed, self.span
        margin, instants = (end - start) // 24, feed.log.start_instants.view(np.int64)
        if start + margin <= feed.start < end:
            yield RecordStarts(time=feed.moment(feed.start), instants=instants)
        if start <= feed.end < end - margin:
            yield RecordEnds(time=feed.moment(feed.end), instants=instants)

    def _name(self, writer: ServerWriter) -> Phrase:
        start, end = map(self.feed.moment, self.span)
        unit: Any = "month" if self.period == "month" else "day"
        date = writer.language.date(start, unit, weekday=True)
        first, last = (writer.language.time(time, short=True) for time in (start, end))
        key = "shifted" if self.period == "day" and start.time() != datetime.time() else self.period
        return writer.say(f"title.{key}", date=date, start=first, end=last)


class Trouble(OfServer):
    """One incident."""

    result, kind = Incident, "incident"

    def __init__(self, survey: Survey, options: Options, episode: Episode) -> None:
        first, last = episode.start, max(one.claim.end for one in episode.findings)
        margin = max(last - first, 30 * MINUTE)
        super().__init__(survey, options, (first - margin, min(last + margin, survey.feed.end + 1)))
        self.episode, self.findings = episode, episode.findings
        self.start, self.end = self.feed.moment(first), self.feed.moment(last)
        self.titled = self.start.date()
        self.subject = options.subject or subject_of(by_harm(self.findings)[0].claim)

    def parts(self) -> list[Part | Claim]:
        short = tallies.short_history(self.feed, self.episode.start)
        words = MOST_WORDS - _WORDS_OF_SHORT_HISTORY * len(short)
        return [course_of(self.episode, self.options.lang, words), *short]

    def facts(self, told: Iterable[Finding]) -> Iterator[dict[str, Any] | None]:
        """All its signs, the lead first, though the text may only count some."""
        lead, *others = by_harm(self.findings)
        return (one.as_fact() for one in (lead, *in_time_order(others)))

    def details(self) -> dict[str, Any]:
        return {"over": all(one.claim.over for one in self.findings)}

    def _name(self, writer: ServerWriter) -> Phrase:
        date = writer.language.date(self.feed.moment(self.episode.start), "minute", weekday=True)
        return writer.say(f"title.{self.severity}", date=date)


class NotJudged(OfServer):
    """What stands in for no incident at all, where that would be unearned calm."""

    result, kind, findings = Incident, "incident", ()

    def __init__(self, survey: Survey, options: Options, span: tuple[int, int]) -> None:
        super().__init__(survey, options, span)
        self.doubts, self.hiding = tallies.unjudged(survey, *span)
        self.start = self.feed.moment(max(span[0], self.feed.start))
        self.end = self.feed.moment(min(span[1], self.feed.end))

    def parts(self) -> Sequence[Claim]:
        return self.doubts

    def details(self) -> dict[str, Any]:
        return {"over": True}

    def _name(self, writer: ServerWriter) -> Phrase:
        return writer.say("unjudged_title")


class Whole(OfServer):
    """An overview. Only what still goes on gives it a severity."""

    result, kind = Overview, "overview"
    outline = (
        Section(
            (figures.Size, figures.Levels, figures.BusiestHour, figures.Common, figures.Regular)
        ),
        PARAGRAPH,
        Section((figures.Errors, figures.Change)),
        PARAGRAPH,
        _THE_REST,
    )

    def __init__(self, survey: Survey, options: Options) -> None:
        super().__init__(survey, options, (survey.feed.start, survey.feed.end + 1))
        self.size = habits.size_of(self.feed)
        self.findings = [one for one in survey.found if not one.claim.over]

    def parts(self) -> Iterator[Part | Claim]:
        size, found = self.size, self.survey.found
        doubts, hiding = tallies.unjudged(self.survey, *self.span)
        yield from (size, *self._levels(size, hiding), *habits.habits(size, self.survey.jobs))
        begins_short = bool(tallies.short_history(self.feed, size.start))
        yield from tallies.commonest_errors(size, [], begins_short)
        yield from itertools.islice(habits.changes(size), habits.MOST)
        short = tallies.short_history(self.feed, size.end)
        yield from (*doubts, *short)
        if incidents := ranked(incidents_in(found)):
            counts = collections.Counter(str(one.severity) for one in incidents)
            yield figures.Raised(counts=dict(counts), incidents=[one.findings for one in incidents])
            yield from (
                Brief(in_time_order(by_harm(one.findings)[:2])) for one in incidents[: habits.MOST]
            )
        elif not (short or hiding):
            yield self._calm(found, hiding)

    def facts(self, told: Iterable[Finding]) -> Iterator[dict[str, Any]]:
        for fact in filter(None, super().facts(told)):
            yield plain(fact) | {"labels": [fact["label"]] if fact.get("label") else []}

    def _times(self, planned: Plan) -> list[int]:
        return [self.size.start, self.size.end]
