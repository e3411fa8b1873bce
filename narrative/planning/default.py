"""Document planning by default: what was unusual against a held-out routine, told in time order."""

import collections
import dataclasses
import functools
from collections.abc import Iterable

import numpy as np

from narrative.claims.findings import Severity, gravest
from narrative.data.calendar import PeriodKind
from narrative.data.times import DAY
from narrative.domains.associations import Association
from narrative.history.record import Node
from narrative.history.timeline import NONE, Span
from narrative.mining import Criteria
from narrative.noticing.events.bedtime import is_usual_bedtime
from narrative.noticing.events.drift import WINDOWS, Daily, drifts
from narrative.noticing.events.scene import Located, Scene
from narrative.noticing.events.weighing import coming_night, notice, total_surprise
from narrative.plan import (
    Fact,
    Kind,
    Link,
    Mention,
    Paragraph,
    Phrase,
    Plan,
    Role,
    Sentence,
    mentions_of,
)
from narrative.planning.chapters import Chapter
from narrative.planning.network import Network, interpret
from narrative.planning.ranking import ranked
from narrative.planning.structuring import FLOWING, LEADING, structure
from narrative.planning.thread import Distances, chain, flowing_thread

MOST_FACTS = 10
_MOST_ALIKE = 2  # facts of one kind about one label
_MOST_SUMMED_UP = 6
Paragraphs = tuple[Paragraph, ...]


class Planner:
    """Plans one period's text. `surprise` alone costs much less than `plan`."""

    def __init__(self, chapter: Chapter, threshold: float | None, *, earlier_only: bool) -> None:
        self.chapter, self._threshold = chapter, threshold
        self._strand, self._record = chapter.strand, chapter.strand.record
        self.held = self._strand.held_out(chapter.indices, earlier_only=earlier_only)
        self._scenes = [self._strand.scene(i, self.held, threshold) for i in chapter.indices]

    @functools.cached_property
    def own_findings(self) -> list[Located]:
        """Alerts first, and then the notes that matter most."""
        strand, found = self._strand, []
        if self._scenes[0].can_judge:
            found = [self._dated(one, at) for at in self._scenes for one in notice(strand, at)]
        if self.chapter.stretch is PeriodKind.WEEK:
            found += self._drifts()
        # A week tells a silence once, as it stands on its last day.
        silences = [one for one in found if one.fact.kind is Kind.SILENCE]
        return ranked(one for one in found if one not in silences[:-1])

    @functools.cached_property
    def findings(self) -> list[Located]:
        """With those of the night that closes the period, which the next one owns."""
        if self.chapter.stretch or not self._scenes[0].can_judge:
            return self.own_findings
        return ranked([*self.own_findings, *coming_night(self._strand, self._scenes[0])])

    @functools.cached_property
    def _gaps(self) -> set[tuple[int, int]]:
        return {gap for i in self.chapter.indices for gap in self._strand.coverage.gaps_in(i)}

    @property
    def severity(self) -> Severity | None:
        severities = [one.severity for one in self.findings]
        return gravest(severities + [Severity.NOTE] * bool(self._gaps))

    @functools.cached_property
    def surprise(self) -> float:
        return total_surprise(self.findings, len(self._gaps))

    @property
    def network(self) -> Network:
        """The whole period's network. A plan needs only the part among the events told."""
        return self._network(self.chapter.positions)

    def plan(self) -> Plan:
        frame, scene = self.chapter.frame(paper=False), self._scenes[0]
        told = self._told()
        nodes = self._nodes(told, self._ends(told))
        if not scene.can_judge:
            nodes += self._summary(nodes)
        for silence in (one.fact for one in told if one.fact.kind is Kind.SILENCE):
            gaps = tuple(gap for gap in frame.gaps if gap.start != silence.start)
            frame = dataclasses.replace(frame, gaps=gaps)
        return dataclasses.replace(
            frame,
            paragraphs=self._paragraphs(nodes, told),
            ordinary=scene.can_judge and not self.findings and not frame.gaps,
            short_history=None if scene.can_judge else scene.presence.periods,
            untold=len(self.findings) - len(told),
        )

    def plan_of(self, findings: list[Located]) -> Plan:
        """A plan that tells these findings, of this period or of others, and nothing else."""
        return dataclasses.replace(
            self.chapter.frame(paper=False),
            paragraphs=self._paragraphs(self._nodes(findings, {}), findings),
            day=None,
            night_end=None,
            recorded_from=None,
            recorded_until=None,
            gaps=(),
        )

    def _paragraphs(self, nodes: list[Node], findings: list[Located]) -> Paragraphs:
        """The alerts lead, the gravest first. All else follows in time order."""
        if not nodes:
            return ()
        # An ordinary case is told by its two ends, which no rule needs to link.
        linked = nodes if findings or not self._scenes[0].is_case else []
        network = self._network(sorted(n.position for n in linked if n.position is not None))
        if not self._record.timeline.dates_only:  # "as usual" is said of an event's hour
            nodes = [self._as_usual(node, network) for node in nodes]
        length = max(max(node.end for node in nodes) - min(node.start for node in nodes), DAY)
        place = {one.fact: rank for rank, one in enumerate(findings)}
        alerts = [node for node in nodes if node.mention.alerts]
        alerts.sort(key=lambda node: min(place.get(f, len(place)) for f in node.mention.facts))
        rest = [node for node in nodes if not node.mention.alerts]
        opening: Paragraphs = ()
        story: Paragraphs = ()
        if alerts:
            distances = Distances(alerts, network.edges, self._record.knowledge, length)
            opening = structure(chain(range(len(alerts))), distances, LEADING)
        if rest:
            distances = Distances(rest, network.edges, self._record.knowledge, length)
            story = structure(flowing_thread(distances), distances, FLOWING)
        return _joined(opening, story)

    def _as_usual(self, node: Node, network: Network) -> Node:
        fact, strand = node.mention.fact, self._strand
        if fact.unusual or node.mention.duration or node.position is None:
            return node
        rules = network.temporal.get(node.position, ())
        usual = bool(rules) and all(rule.expected for rule in rules)
        if node.label == strand.comparison.scheme.sleep:  # Going back to bed is not a bedtime.
            usual = node.position in strand.diary.bed and is_usual_bedtime(
                self._scenes[0], strand.known_diary, node.position
            )
        mention = dataclasses.replace(node.mention, fact=dataclasses.replace(fact, as_usual=usual))
        return dataclasses.replace(node, mention=mention)

    def _network(self, positions: Iterable[int]) -> Network:
        span = self._scenes[0].span if self._strand.has_routine else Span.whole(0, 0)
        return interpret(
            self._strand.comparison.counts,
            span,
            self._record.timeline,
            positions,
            knowledge=self._record.knowledge,
            criteria=Criteria(),
        )

    def _told(self) -> list[Located]:
        """All that pass a threshold that the user chose; otherwise the most surprising few."""
        if self._threshold is not None:
            return self.findings
        alike: collections.Counter = collections.Counter()
        told: list[Located] = []
        for finding in self.findings:
            key = finding.label, finding.fact.kind, finding.fact.oddity
            alike[key] += 1
            # A week's drift is what a daily text cannot tell, so it is never crowded out.
            if finding.fact.drift or (alike[key] <= _MOST_ALIKE and len(told) < MOST_FACTS):
                told.append(finding)
        return told

    def _dated(self, finding: Located, scene: Scene) -> Located:
        fact = finding.fact
        sums_up = (fact.kind in (Kind.MISSING, Kind.COUNT) or fact.total) and not fact.night
        if not (self.chapter.stretch and sums_up):
            return finding
        start = scene.periods.day[scene.index] * DAY + self._strand.comparison.scheme.day_start
        fact = dataclasses.replace(fact, day=self._record.moment(start))
        return dataclasses.replace(finding, fact=fact)

    def _drifts(self) -> Iterable[Located]:
        """Over the told log's own weeks, and the routine's from before it starts."""
        strand, monday = self._strand, self.chapter.day
        own, habits = strand.periods, strand.habits
        since = monday - 7 * (max(WINDOWS) - 1)
        recent = strand.coverage.whole & (own.day >= since) & (own.day < monday + 7)
        older = habits.whole & (habits.periods.day >= since) & (habits.periods.day < own.day[0])
        daily = Daily.of(habits.timeline, habits.periods, np.flatnonzero(older)).then(
            Daily.of(self._record.timeline, own, np.flatnonzero(recent))
        )
        found = drifts(daily, monday, self._record.timeline.labels, (monday + 7) * DAY)
        return (one for one in found if one.label not in strand.comparison.watchlist.ignored)

    def _nodes(self, told: list[Located], ends: dict[int, Role]) -> list[Node]:
        """One node for each event told, with its duration, and one for each other fact."""
        events: dict[int, Mention] = {}
        durations, nodes = {}, []
        for finding in told:
            mention = Mention(fact=finding.fact, instead=finding.instead)
            if finding.position is None:
                at = self._instant(finding.usual_start)
                nodes.append(Node(mention=mention, label=finding.label, start=at, end=at))
            elif finding.fact.last_start is not None or finding.fact.night or finding.fact.run:
                nodes.append(self._record.node(mention, finding.position))
            elif finding.fact.kind is Kind.EVENT:
                events[finding.position] = mention
            else:
                durations[finding.position] = finding.fact
        for position, role in ends.items():
            if position in events:
                fact = dataclasses.replace(events[position].fact, role=role)
                events[position] = dataclasses.replace(events[position], fact=fact)
            elif self._in_a_group(position, nodes) or (told and role in (Role.FIRST, Role.LAST)):
                continue
            elif position not in durations or role is Role.WAKING:
                events[position] = Mention(fact=self._plain_fact([position], role))
        for position, fact in durations.items():
            event = events.get(position)
            events[position] = (
                dataclasses.replace(event, duration=fact) if event else Mention(fact=fact)
            )
        return [self._record.node(events[at], at) for at in sorted(events)] + nodes

    def _ends(self, told: list[Located]) -> dict[int, Role]:
        """The events that open and close the story. A week needs none.

        A first or last event is only worth a sentence where there is nothing else to tell.
        """
        scene = self._scenes[0]
        # With dates alone, no event of a day is its first or its last.
        unordered = self._record.timeline.dates_only and not scene.is_case
        if self.chapter.stretch or unordered or not self.chapter.positions:
            return {}
        waking, last = int(scene.periods.waking[scene.index]), self.chapter.positions[-1]
        ends = {last: Role.RETIRING if last == scene.stop else Role.LAST}
        sleep = self._strand.comparison.scheme.sleep
        if last == scene.stop and any(
            one.label == sleep and one.fact.kind is Kind.MISSING for one in told
        ):
            ends = {}  # "no sleep was recorded" and "went to bed" would seem to clash
        if waking == NONE:
            ends |= {scene.first: Role.FIRST} if scene.first < scene.stop else {}
            shares = self._record.timeline.shares_its_date
            return {at: Role.MIDDLE if shares(at) else role for at, role in ends.items()}
        woke = self._record.end(waking) is not None
        return ends | {waking: Role.WAKING if woke else Role.FIRST}

    def _in_a_group(self, position: int, nodes: list[Node]) -> bool:
        """Whether a group of repeats already starts or ends with this event."""
        label, start = self._record.timeline.label[position], self._record.start(position)
        facts = (node.mention.fact for node in nodes if node.label == label)
        return any(f.kind is Kind.EVENT and start in (f.start, f.last_start) for f in facts)

    def _summary(self, nodes: list[Node]) -> list[Node]:
        """With nothing to judge by, the commonest labels, each told once."""
        own = np.arange(self._scenes[0].first, self._scenes[-1].stop)
        labels = self._record.timeline.label[own]
        sizes = np.bincount(labels)
        told = [node.position for node in nodes]
        summary = []
        for label in np.argsort(-sizes, kind="stable")[:_MOST_SUMMED_UP]:
            positions = [at for at in own[labels == label].tolist() if at not in told]
            if positions and label != self._strand.comparison.scheme.sleep:
                mention = Mention(fact=self._plain_fact(positions, Role.MIDDLE))
                summary.append(self._record.node(mention, positions[0]))
        return summary

    def _plain_fact(self, positions: list[int], role: Role) -> Fact:
        """An event that is told for the story's sake, with the share of periods that have it."""
        scene = self._scenes[0]
        label = self._record.timeline.label[positions[0]]
        seen, out_of = int(scene.presence.anywhere[label]), scene.presence.recorded
        return self._record.fact(
            Kind.EVENT,
            positions,
            role=role,
            unusual=False,
            probability=(seen + 0.5) / (out_of + 1),
            reason=f"recorded in {seen} of {scene.others(out_of)}",
        )

    def _instant(self, time: int) -> int:
        """A wall-clock time near this period, on the clock that orders nodes."""
        timeline = self._record.timeline
        near = min(self.chapter.positions.start, len(timeline) - 1)
        return time + int(timeline.instant[near] - timeline.start[near])


def _joined(first: Paragraphs, then: Paragraphs) -> Paragraphs:
    """Two threads as one. Nothing but time links them."""
    if not (first and then):
        return first + then
    *_, last = mentions_of(first[-1][-1])
    link = Link(parent=last.fact, association=Association.PROXIMITY, relations=())

    def linked(sentence: Sentence) -> Sentence:
        if isinstance(sentence, Mention):
            return dataclasses.replace(sentence, link=link)
        return Phrase(linked(sentence.left), sentence.right)

    return (*first, (linked(then[0][0]), *then[0][1:]), *then[1:])
