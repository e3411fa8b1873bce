"""The writer of a log's stories and incidents."""

import dataclasses
from collections.abc import Callable, Iterable
from datetime import datetime

from narrative.claims.events.amounts import Amount, Duration, Run
from narrative.claims.events.base import OfEvents
from narrative.claims.events.pauses import Pause, Wait
from narrative.claims.findings import Finding, gravity
from narrative.data.calendar import PeriodKind
from narrative.domains import Domain
from narrative.language import Phrase
from narrative.options import Options
from narrative.planning.chapters import Frame
from narrative.planning.mentions import Mention, Passage
from narrative.planning.planner import Plan, findings_of
from narrative.writing.events.amounts import LogWriter
from narrative.writing.events.clock import Clock, minute_of
from narrative.writing.events.lexicon import Lexicon
from narrative.writing.sentences import Mark, Named, Span, SpanKind

_SPANS: tuple[SpanKind, ...] = ("told", "note", "alert")


class Voice(LogWriter):
    """Ask in reading order. `row` gives the name of a label's row on the chart."""

    book = "events"

    def __init__(
        self,
        frame: Frame,
        planned: Plan,
        domain: Domain,
        options: Options,
        row: Callable[[str], str],
        seed: str = "",
    ) -> None:
        super().__init__(options.lang, seed)
        parts = [part for paragraph in planned for part in paragraph]
        self.frame, self.dates_only, self._row = frame, frame.dates_only, row
        self.mentions = [m for part in parts if isinstance(part, Passage) for m in part.mentions]
        self.kinds = {one.claim.kind for part in parts for one in findings_of(part)}
        self.period = "day" if frame.period is PeriodKind.SLEEP else frame.period
        self.in_part = bool(self.kinds & {"record_starts", "record_ends"})
        self.paper = options.preset == "paper"  # word it as the paper does
        self.clock = Clock(frame, self.mentions, self.say)
        self.lexicon = Lexicon(domain, options, None if self.period == "case" else frame.subject)
        # A week is judged day by day, so its routine is counted in days.
        self._unit = "case" if self.period == "case" else "day"
        self.told: list[Mention] = []
        self.after_list = False  # the last mention was told in a list
        self.time_came_first = False  # in the last clause, where it would reach over an ellipsis
        self.said_usual = False
        self.named_the_log = False

    def periods(self, count: int) -> Phrase:
        """A number of the routine's periods: "3 days"."""
        return self.say(self._unit, n=count)

    def share(self, seen: tuple[int, int], weekdays: tuple[int, ...]) -> Phrase:
        """How many of the routine's periods have a label: "on 19 days out of 20"."""
        if weekdays:
            return self.weekdays(weekdays, "_share", count=seen[0], all=seen[1])
        return self.say(f"{self._unit}.share", periods=self.periods(seen[0]), all=seen[1])

    def every(self, seen: tuple[int, int], weekdays: tuple[int, ...]) -> Phrase:
        """That all the routine's periods have a label: "every day (20 out of 20)"."""
        every = self.weekdays(weekdays, "_every") or self.say(f"{self._unit}.every")
        return self.say("missing.always", every=every, all=seen[1])

    def within(self, count: int) -> Phrase:
        """As in "on only 2 days" or "in only 2 cases"."""
        return self.say(f"{self._unit}.within", periods=self.periods(count))

    def show(self, findings: Iterable[Finding]) -> None:
        """Cites the findings that the sentence just worded tells."""
        for finding in findings:
            claim = finding.claim.worst if isinstance(finding.claim, Run) else finding.claim
            if not isinstance(claim, OfEvents | Pause):
                self.cite(*(Named((row,)) for row in dict.fromkeys(map(self._row, claim.names))))
                continue
            row = self._row(claim.label)
            lasts = isinstance(claim, Pause) or (isinstance(claim, Duration) and not claim.total)
            kind = _SPANS[gravity(finding.severity)]
            self.cite(Span(claim.start, claim.moments[:2][-1], kind, "" if lasts else row))
            first = self._row(claim.after) if isinstance(claim, Wait) else row
            places = dict.fromkeys(claim.moments, row) | {claim.start: first}
            self.cite(*self._quoted(places, not (isinstance(claim, Amount) and claim.night)))
        self.clock.spelled.clear()

    def _quoted(self, places: dict[datetime, str], by_date: bool) -> list[Mark]:
        """Marks for the moments whose time the sentence spells out, or failing that whose date."""
        timed, dated = {}, {}
        for moment in sorted(places, reverse=True):
            minute = minute_of(moment)
            mark = Mark(max(moment, minute), on=places[moment])
            if minute in self.clock.spelled:
                timed[minute] = mark
            elif by_date and minute.date() in self.clock.spelled:
                label = self.language.short_date(minute)
                dated[minute.date()] = dataclasses.replace(mark, label=label)
        return list((timed or dated).values())
