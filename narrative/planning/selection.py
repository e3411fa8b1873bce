"""Event selection as the paper does it (§5.1): the events that the rules make hardest to guess.

The routine includes the period that is told.
"""

import collections

import numpy as np

from narrative.claims.claim import Claim
from narrative.claims.events.occurrences import Event, Instead, OddOrder, OddTime, Role
from narrative.claims.findings import Finding, Severity
from narrative.claims.remarks import Empty
from narrative.data.calendar import PeriodKind
from narrative.domains.associations import Association
from narrative.history.record import Excerpt, HeldOut
from narrative.mining import Rule
from narrative.mining.rules import LEAST_CONFIDENCE
from narrative.planning.chapters import Chapter
from narrative.planning.mentions import Draft, Mention
from narrative.planning.network import Network

_THRESHOLD = 0.3
_ALTERNATIVES = 16  # the commonest successors of the event before, among which *Instead* chooses
_BAR = 0.5  # with which an event's surprise is its information in bits


class Selection:
    """Stands in for the detectors' `Review`. Whatever the paper selects is a note."""

    gaps: tuple[Finding, ...] = ()

    def __init__(self, chapter: Chapter) -> None:
        self.chapter, threshold = chapter, chapter.setup.options.threshold
        self._threshold = _THRESHOLD if threshold is None else threshold
        self._period = Excerpt(
            record=chapter.record,
            positions=chapter.positions,
            index=chapter.indices[0],
            day=chapter.days[0],
            known=chapter.comparison.known,
            held=HeldOut(0, 0),
        )
        self.draft = self._draft()
        self.findings = [one.findings[0] for one in self.draft.mentions if one.severity]

    def remarks(self) -> list[Claim]:
        return [] if self.chapter.positions else [Empty(positions=self.chapter.positions)]

    def _draft(self) -> Draft:
        network = self.chapter.network(self.chapter.positions)
        timeline = self._period.record.timeline
        out_of_order = {
            max(edge.source, edge.target)
            for edge in network.edges
            if edge.association is Association.UNEXPECTED_SEQUENCE
        }
        mentions = []
        for position, (probability, reason) in _likelihoods(network).items():
            role, selected = self._role(position), probability <= self._threshold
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
                probability=probability,
                bar=_BAR,
                reason=reason,
            )
            instead = self._instead(network, position) if kind is OddOrder else []
            mentions.append(Mention([finding, *instead]))
        told = {one.position for one in mentions}
        return Draft(mentions, [e for e in network.edges if told >= {e.source, e.target}])

    def _role(self, position: int) -> Role:
        chapter = self.chapter
        sleeps = chapter.periods.kind is PeriodKind.SLEEP
        if position == chapter.positions[0]:
            return Role.WAKING if sleeps else Role.FIRST
        if position == chapter.positions[-1]:
            return Role.RETIRING if sleeps and not chapter.stretch else Role.LAST
        return Role.MIDDLE

    def _instead(self, network: Network, position: int) -> list[Finding]:
        """The label that an expected rule predicts best there, if it is not the event's own."""
        counts, events = self.chapter.setup.counts, self._period.record.timeline
        successors = counts.successors(events.label[position - 1], network.span)
        labels = np.argsort(-successors, kind="stable")[:_ALTERNATIVES]
        judged = network.candidates(np.full(len(labels), position), labels)
        joint, left = judged.tallies[:2]
        likely = (successors[labels] > 0) & (joint > LEAST_CONFIDENCE * left).any(axis=0)
        forward = judged.forward * (judged.expected & likely)
        best = np.unravel_index(forward.argmax(), forward.shape)
        code, out_of = int(labels[best[1]]), int(left[best])
        count = min(int(joint[best]), out_of)
        if not forward.any() or code == events.label[position]:
            return []
        claim = Instead(
            period=self._period, positions=[position], code=code, label=events.labels[code]
        )
        reason = f"stood in that place {count} of {out_of} times"
        return [Finding(claim, severity=Severity.NOTE, probability=count / out_of, reason=reason)]


def _likelihoods(network: Network) -> dict[int, tuple[float, str]]:
    """For each event, the least probable association into or out of it, and its counts.

    P(event | hour) also counts for an event that nothing implies. This follows the paper's prose
    and its example; Figure 5 ignores the associations out of an event that has one coming in.
    """
    found: dict[int, list[tuple[float, str]]] = collections.defaultdict(list)
    implied = set(network.temporal)
    for position, rules in network.temporal.items():
        found[position] += [(rule.confidence, _reason(rule)) for rule in rules]
    for edge in (edge for edge in network.edges if edge.probability is not None):
        reason = _reason(edge.rule) if edge.rule else f"a manual rule gives {edge.probability:g}"
        for position in (edge.source, edge.target):
            found[position].append((edge.probability or 0.0, reason))
        implied.add(edge.target)
    for position, (joint, left) in network.hourly.items():
        if position not in implied:
            reason = f"counted {joint} times for {left} events that start in that hour"
            found[position].append((joint / max(left, 1), reason))
    least = {position: min(found[position]) for position in network.hourly}
    # Hours counted twice can give a confidence of up to 2.
    return {at: (min(probability, 1.0), reason) for at, (probability, reason) in least.items()}


def _reason(rule: Rule) -> str:
    out_of = rule.right if rule.reverse else rule.left
    return f"{rule}: counted {rule.joint} times for {out_of}, p = {rule.p_value:.2g}"
