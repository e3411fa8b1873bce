"""What a story tells in the paper's preset: the events that §5.1 selects, and its two ends.

The routine includes the period that is told.
"""

import functools
from collections.abc import Iterable

from narrative.claims.claim import Claim
from narrative.claims.events.occurrences import Event, Instead, OddOrder, OddTime, Role
from narrative.claims.events.pauses import Empty
from narrative.claims.findings import Finding, Severity
from narrative.data.calendar import PeriodKind
from narrative.domains.associations import Association
from narrative.history.record import Excerpt, HeldOut
from narrative.history.timeline import Span
from narrative.mining import Criteria
from narrative.options import Options
from narrative.planning.chapters import Chapter
from narrative.planning.mentions import Mention
from narrative.planning.network import Network, interpret
from narrative.planning.selection import likelihoods

_THRESHOLD = 0.3
_BAR = 0.5  # with which an event's surprise is its information in bits


class PaperReview:
    """Stands in for `Review`. The paper knows of no alerts: whatever it selects is a note."""

    gaps: tuple[Finding, ...] = ()

    def __init__(self, chapter: Chapter, options: Options) -> None:
        self.chapter, strand = chapter, chapter.strand
        self.held = strand.held_out(chapter.indices, earlier_only=False)
        self._threshold = _THRESHOLD if options.threshold is None else options.threshold
        self._period = Excerpt(
            record=strand.record,
            positions=chapter.positions,
            index=chapter.indices[0],
            day=chapter.day,
            known=strand.known_diary,
            held=HeldOut(0, 0),
        )

    @functools.cached_property
    def findings(self) -> list[Finding]:
        return [one.findings[0] for one in self.story()[0] if one.unusual]

    def story(self) -> tuple[list[Mention], Network]:
        return self._story

    def remarks(self) -> list[Claim]:
        return [] if self.chapter.positions else [Empty(positions=self.chapter.positions)]

    def network(self, positions: Iterable[int]) -> Network:
        strand = self.chapter.strand
        span, criteria = (
            Span.whole(strand.pool().start, strand.pool().stop),
            Criteria(doubled_hours=True),
        )
        return interpret(strand.comparison.counts, span, strand.record, positions, criteria)

    @functools.cached_property
    def _story(self) -> tuple[list[Mention], Network]:
        network, timeline = self.network(self.chapter.positions), self._period.record.timeline
        out_of_order = {
            max(edge.source, edge.target)
            for edge in network.edges
            if edge.association is Association.UNEXPECTED_SEQUENCE
        }
        mentions = []
        for position, least in likelihoods(network).items():
            role, selected = self._role(position), least.probability <= self._threshold
            if not selected and role is Role.MIDDLE:
                continue
            hourly = () if timeline.dates_only else network.temporal.get(position, ())
            expected = [rule.expected for rule in hourly]
            kind = OddOrder if position in out_of_order else Event if all(expected) else OddTime
            as_usual = kind is Event and any(expected)
            # The order of a file's rows is not that of its events, and waking was not judged.
            unordered = any(map(timeline.shares_its_date, (max(position - 1, 0), position)))
            if unordered or role is Role.WAKING or not selected:
                kind = Event
            finding = Finding(
                kind(**self._period.about([position]), role=role, as_usual=as_usual),
                severity=Severity.NOTE if selected else None,
                probability=least.probability,
                bar=_BAR,
                reason=least.reason,
            )
            instead = [] if kind is Event else self._instead(network, position)
            mentions.append(Mention([finding, *instead]))
        return mentions, network

    def _role(self, position: int) -> Role:
        chapter = self.chapter
        sleeps = chapter.strand.periods.kind is PeriodKind.SLEEP
        if position == chapter.positions[0]:
            return Role.WAKING if sleeps else Role.FIRST
        if position == chapter.positions[-1]:
            return Role.RETIRING if sleeps and not chapter.stretch else Role.LAST
        return Role.MIDDLE

    def _instead(self, network: Network, position: int) -> list[Finding]:
        other = network.instead.get(position)
        if other is None:
            return []
        label = self._period.record.timeline.labels[other.label]
        claim = Instead(period=self._period, positions=[position], code=other.label, label=label)
        reason = f"stood in that place {other.count} of {other.out_of} times"
        share = other.count / other.out_of
        return [Finding(claim, severity=Severity.NOTE, probability=share, reason=reason)]
