"""What the paragraph of an incident of metrics covers."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from narrative.claims.claim import Claim
from narrative.claims.figures import Ending, Together
from narrative.claims.findings import Finding
from narrative.claims.metrics import Happening, NoValues
from narrative.claims.outbreaks import GoesWith, MovedFirst
from narrative.language import Phrase, Verbatim
from narrative.options import Options
from narrative.planning.outbreaks import Outbreak
from narrative.planning.planner import Message, Part, Plan, Section, plan
from narrative.planning.troubles import Trouble
from narrative.showing.results import MOST_WORDS_OF_INCIDENT, Incident
from narrative.telling.metrics.accounts import OUTLINE, OfMetrics
from narrative.writing.metrics.remarks import listed
from narrative.writing.metrics.terms import MetricWriter

# From the fullest text to the leanest: how many metrics are told, and how much of each.
_LENGTHS = ((3, 3), (3, 1), (2, 1), (1, 2), (1, 1))
_MOST_IN_A_TITLE = 1


@dataclasses.dataclass(frozen=True, eq=False)
class Passage(Message):
    """Sentences in one metric's own terms, which tell at `most` so many things that happened."""

    trouble: Trouble
    most: int = 1
    remarks: Sequence[Claim] = ()


class Troubles(OfMetrics):
    """One incident. The leading trouble comes first."""

    result, kind, outline = Incident, "incident", (Section(Passage),)
    of_lines = False  # whether its metrics were drawn from a log's requests

    def __init__(self, outbreak: Outbreak, options: Options) -> None:
        super().__init__([one.stretch for one in outbreak.troubles], options)
        self.troubles, self.rule = outbreak.troubles, outbreak.rule
        self.findings = [finding for one in self.troubles for finding in one.findings]

    def writer(self, planned: Plan) -> MetricWriter:
        writer = super().writer(planned)
        writer.several = len(self.names()) > 1
        return writer

    def parts(self) -> list[Passage]:
        """As much as fits in a short paragraph. The rule and what came first are the last to go."""
        tries = [(*length, self.rule) for length in _LENGTHS] + [(1, 1, None), (0, 1, None)]
        for metrics, most, rule in tries:
            parts, writer = list(self._passages(metrics, most, rule)), self.writer([])
            (sentences,) = writer.write([[*parts]])
            texts = self.title(writer), *(one.text for one in sentences)
            if sum(len(text.split()) for text in texts) <= MOST_WORDS_OF_INCIDENT:
                break
        return parts

    def _passages(self, metrics: int, most: int, rule: GoesWith | None) -> Iterator[Passage]:
        lead, troubles, names = self.troubles[0], self.troubles, self.names()
        start, end = min(one.start for one in troubles), max(one.end for one in troubles)
        whole: dict[str, Any] = {"readings": lead.metric.readings, "start": start, "end": end}
        whole["found"] = self.findings
        if len(names) > 1:
            yield Passage((), lead, remarks=[Together(**whole, names=tuple(names))])
            yield from self._first() if metrics else ()
        # One that goes on, or has left a new level, has the last word on how the incident ended.
        unended = [one for one in troubles if not one.over] or [t for t in troubles if t.shifted]
        last = lead if len(troubles) == 1 else next(iter(unended), None)
        endings = [Ending(**whole, over=True)] if last is None else [*last.ending()]
        needed = dict.fromkeys([lead] if endings or last is None else [lead, last])
        for one in [*needed | dict.fromkeys(troubles)][: max(metrics, len(needed))]:
            yield Passage(one.findings, one, most, one.remarks)
        yield Passage((), last or lead, remarks=endings)
        if rule:
            yield Passage((), lead, remarks=[rule])

    def _first(self) -> Iterator[Passage]:
        """A slot's start hides finer times, and a lesser trouble may be early by chance."""
        first, *later = sorted(self.troubles, key=lambda one: one.start)
        ahead = later[0].start - first.start >= first.metric.grid.calendar.slot_length
        # A silence is dated from the last value before it.
        silent = any(isinstance(claim, NoValues) for claim in first.claims)
        if ahead and first.severity == self.severity and not silent:
            claim = MovedFirst(**first.stretch.about, found=self.findings)
            yield Passage((), first, remarks=[claim])

    def facts(self, told: Iterable[Finding]) -> Iterator[dict[str, Any]]:
        """What is only counted has its facts too."""
        return super().facts(self.findings)

    def title(self, writer: MetricWriter) -> str:
        first = self.writer([])
        when = writer.language.date(
            first.readings.moment(first.stretch.start), first.resolution, weekday=True
        )
        names = listed(writer, [Verbatim(one) for one in self.names()], _MOST_IN_A_TITLE)
        return writer.language.phrase(names, ":", when)

    def details(self) -> dict[str, Any]:
        names = list(dict.fromkeys(one.metric.name for one in self.troubles))
        over = all(one.over for one in self.troubles)
        details = {"over": over} | ({"subjects": names} if len(names) > 1 else {})
        return details | ({"of_lines": True} if self.of_lines else {})


@MetricWriter.words
def _passage(passage: Passage, writer: MetricWriter) -> Iterator[Phrase]:
    writer.turn_to(passage.trouble.stretch)
    outline = [
        dataclasses.replace(one, most=passage.most) if one.kinds is Happening else one
        for one in OUTLINE
    ]
    found: list[Part | Claim] = [*passage.findings, *passage.remarks]
    for parts in plan(found, outline):
        for part in parts:
            yield from writer.phrases(part)
