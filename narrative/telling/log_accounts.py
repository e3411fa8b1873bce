"""What one text about a log covers: a period, a case or an incident."""

import abc
import dataclasses
import datetime
import functools
from collections.abc import Iterable, Sequence
from typing import Any

from narrative.claims.claim import Claim
from narrative.claims.events.amounts import Missing
from narrative.claims.events.base import LogClaim
from narrative.claims.events.pauses import NotOver
from narrative.claims.findings import Finding
from narrative.claims.remarks import RecordEnds
from narrative.data.calendar import PeriodKind
from narrative.data.times import DAY, SECOND
from narrative.planning.chapters import Chapter, Frame
from narrative.planning.incidents import Episode
from narrative.planning.mentions import Draft
from narrative.planning.planner import Outline, Part, Plan
from narrative.planning.review import Review
from narrative.planning.selection import Selection
from narrative.planning.structuring import story_outline
from narrative.showing.charts import Chart
from narrative.showing.results import Incident, Story
from narrative.telling.graphviz import to_dot
from narrative.telling.story_chart import story_chart
from narrative.telling.topic import Account
from narrative.writing.events import Voice, breaches  # noqa: F401 (it adds words to the voice)
from narrative.writing.events.frame import title
from narrative.writing.sentences import Sentence
from narrative.writing.writer import Writer

_MARGIN = datetime.timedelta(hours=6)  # of an incident's chart, on either side


class LogAccount(Account):
    frame: Frame

    def __init__(self, chapter: Chapter) -> None:
        self.chapter, self.subject, self.setup = chapter, chapter.subject, chapter.setup

    @property
    @abc.abstractmethod
    def draft(self) -> Draft: ...

    @functools.cached_property
    def outline(self) -> Outline:  # type: ignore[override]
        return story_outline(self.draft.edges, paper=self.setup.scheme.paper)

    def writer(self, planned: Plan) -> Writer:
        record, options, frame = self.chapter.record, self.setup.options, self.frame
        seed = f"{options.seed} {frame.subject} {frame.start.isoformat()}"
        self._writer = Voice(frame, planned, record.domain, options, record.row_name, seed)
        return self._writer

    def title(self, writer: Writer) -> str:
        options = self.setup.options
        return title(self.frame, options.name or self.subject or options.heading, writer.say)


class PeriodAccount(LogAccount):
    result = Story

    def __init__(self, review: Review | Selection) -> None:
        super().__init__(chapter := review.chapter)
        self.review = review
        self.kind = "case" if chapter.periods.are_cases else "period"
        self.findings, self.frame = [*self.review.findings, *self.review.gaps], chapter.frame()
        self.start, self.end, self.date = self.frame.start, self.frame.end, chapter.date

    @property
    def draft(self) -> Draft:
        return self.review.draft

    def parts(self) -> Iterable[Part | Claim]:
        return [*self.draft.mentions, *self.review.remarks()]

    def charts(self, sentences: Sequence[Sentence]) -> Sequence[Chart]:
        return story_chart(self.chapter, self.frame, sentences)

    def details(self) -> dict[str, Any]:
        details: dict[str, Any] = {"period": self.frame.period, "events": self.frame.events}
        if not self.setup.options.preset:  # The text leaves this to a silence, if it tells one.
            ends = (one.time for one in self.chapter.edges if isinstance(one, RecordEnds))
            details["recorded_until"] = next(ends, None)
        return details

    def fields(self) -> dict[str, Any]:
        return {"graph": self._graph}

    def _graph(self) -> str:
        network, record = self.chapter.network(self.chapter.positions), self.setup.record
        return to_dot(self.title(self._writer), self._writer.mentions, network, record)


class IncidentAccount(LogAccount):
    """`told` has a finding for each of the episode's troubles. `last` reviews its last period."""

    result, kind = Incident, "incident"

    def __init__(self, episode: Episode, told: list[Finding], last: Review) -> None:
        comparison = last.chapter.comparison
        super().__init__(Chapter(comparison, range(episode.start, episode.end + 1)))
        self.findings, self._told, self._last = episode.findings, told, last
        self.frame = dataclasses.replace(last.chapter.frame(), day=None)
        self._ongoing = any(getattr(one.claim, "not_yet", False) for one in told)
        self._not_over = NotOver(later=comparison.coverage.whole[episode.end + 1 :])
        self._over = not self._ongoing
        if not comparison.periods.are_cases:
            times = [time for one in self.findings for time in self._bounds(one.claim)]
            self.frame = dataclasses.replace(
                self.frame, period=None, start=min(times), end=max(times)
            )
            self._over = not self._not_over.holds()
        self.start, self.end = self.frame.start, self.frame.end

    @functools.cached_property
    def draft(self) -> Draft:
        return self._last.only(self._told)

    def parts(self) -> Iterable[Part | Claim]:
        return [*self.draft.mentions, *([] if self._over or self._ongoing else [self._not_over])]

    def charts(self, sentences: Sequence[Sentence]) -> Sequence[Chart]:
        frame = self.frame
        if frame.period is not PeriodKind.CASE:
            frame = dataclasses.replace(frame, start=frame.start - _MARGIN, end=frame.end + _MARGIN)
        return story_chart(self.chapter, frame, sentences)

    def details(self) -> dict[str, Any]:
        return {"over": self._over}

    def _bounds(self, claim: LogClaim) -> Sequence[datetime.datetime]:
        """The times of a claim or, where it has none, of its date."""
        if claim.moments:
            return claim.moments[0], claim.moments[-1]
        if isinstance(claim, Missing) and claim.without:
            return claim.without
        midnight = claim.period.day * DAY + self.setup.scheme.day_start
        return [claim.period.record.moment(time) for time in (midnight, midnight + DAY - SECOND)]
