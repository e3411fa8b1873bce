"""Document planning as the paper does it, on a routine that includes the period told."""

import dataclasses
import functools
import math

from narrative.claims.findings import Severity
from narrative.data.calendar import PeriodKind
from narrative.domains.associations import Association
from narrative.history.timeline import Span
from narrative.mining import Criteria
from narrative.noticing.events.tails import SMALLEST
from narrative.plan import Fact, Kind, Mention, Oddity, Plan, Role
from narrative.planning.chapters import Chapter
from narrative.planning.network import Network, interpret
from narrative.planning.selection import likelihoods, select
from narrative.planning.structuring import PAPER, structure
from narrative.planning.thread import Distances, spanning_thread

THRESHOLD = 0.3


class PaperPlanner:
    """§4.3 to §5.2 for one period."""

    def __init__(self, chapter: Chapter, threshold: float | None) -> None:
        self.chapter = chapter
        self._threshold = THRESHOLD if threshold is None else threshold
        self._record = chapter.strand.record

    @functools.cached_property
    def network(self) -> Network:
        strand = self.chapter.strand
        pool = strand.pool()
        return interpret(
            strand.comparison.counts,
            Span.whole(pool.start, pool.stop),
            self._record.timeline,
            self.chapter.positions,
            knowledge=self._record.knowledge,
            criteria=Criteria(doubled_hours=True),
        )

    @functools.cached_property
    def surprise(self) -> float:
        """The bits of information in the selected events."""
        least = (found.probability for found in likelihoods(self.network).values())
        return sum((-math.log2(max(p, SMALLEST)) for p in least if p <= self._threshold), 0.0)

    @property
    def severity(self) -> Severity | None:
        """The paper knows of no alerts: whatever it selects is a note."""
        return Severity.NOTE if select(self.network, self._threshold) else None

    def plan(self) -> Plan:
        frame = self.chapter.frame(paper=True)
        if not self.chapter.positions:
            return frame
        distances = self.distances()
        paragraphs = structure(spanning_thread(distances), distances, PAPER)
        return dataclasses.replace(frame, paragraphs=paragraphs)

    def distances(self) -> Distances:
        """The selected events, with the period's first and last, and how far apart they are."""
        network, record, positions = self.network, self._record, self.chapter.positions
        selected = set(select(network, self._threshold))
        least = likelihoods(network)
        out_of_order = {
            max(edge.source, edge.target)
            for edge in network.edges
            if edge.association is Association.UNEXPECTED_SEQUENCE
        }
        nodes = []
        for position in sorted(selected | {positions[0], positions[-1]}):
            hourly = () if record.timeline.dates_only else network.temporal.get(position, ())
            expected = [rule.expected for rule in hourly]
            oddity = None if all(expected) else Oddity.TIME
            oddity = Oddity.ORDER if position in out_of_order else oddity
            role = self._role(position)
            if any(map(record.timeline.shares_its_date, (max(position - 1, 0), position))):
                oddity = None  # the order of a file's rows is not that of its events
            if role is Role.WAKING or position not in selected:  # waking is not what was judged
                oddity = None
            fact = record.fact(
                Kind.EVENT,
                [position],
                unusual=position in selected,
                severity=Severity.NOTE if position in selected else None,
                probability=least[position].probability,
                reason=least[position].reason,
                role=role,
                as_usual=any(expected) and all(expected) and position not in out_of_order,
                oddity=oddity,
            )
            instead = self._instead(position) if oddity else None
            nodes.append(record.node(Mention(fact=fact, instead=instead), position))
        length = max(node.end for node in nodes) - nodes[0].start
        return Distances(nodes, network.edges, record.knowledge, length)

    def _role(self, position: int) -> Role:
        chapter = self.chapter
        periods = chapter.strand.periods
        sleeps = periods.kind is PeriodKind.SLEEP
        if position == chapter.positions[0]:
            return Role.WAKING if sleeps else Role.FIRST
        if position == chapter.positions[-1]:
            return Role.RETIRING if sleeps and not chapter.stretch else Role.LAST
        return Role.MIDDLE

    def _instead(self, position: int) -> Fact | None:
        other = self.network.instead.get(position)
        if other is None:
            return None
        return Fact(
            kind=Kind.INSTEAD,
            label=self._record.timeline.labels[other.label],
            unusual=True,
            probability=other.count / other.out_of,
            reason=f"stood in that place {other.count} of {other.out_of} times",
        )
