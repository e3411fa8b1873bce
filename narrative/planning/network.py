"""Data interpretation (§4.3): the instances of the rules, as an associative network."""

import collections
import dataclasses
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.domains.associations import Association
from narrative.history.timeline import Span
from narrative.mining import Candidates, Rule, RuleType
from narrative.mining.counting import LAGS
from narrative.mining.rules import TEMPORAL
from narrative.noticing.events.setup import Setup


@dataclasses.dataclass(frozen=True)
class Edge:
    """An association between two events, by position. With a probability, `source` implies
    `target`, which is the earlier of the two under a reverse chronological rule."""

    source: int
    target: int
    association: Association
    probability: float | None = None
    rule: Rule | None = None


class Network:
    """The associations among the events at `positions` (ascending), by the counts within `span`.

    Same category and similarity join most pairs of events, so they are not listed: the thread
    works them out for the pairs that it weighs.
    """

    def __init__(self, setup: Setup, span: Span, positions: Sequence[int]) -> None:
        self._setup, self.span = setup, span
        self.edges: list[Edge] = []
        self.hourly: dict[int, tuple[int, int]] = {}  # by position: m(hour, label) and m(hour)
        self.temporal: dict[int, list[Rule]] = {}  # the rules that tie an event to its hour
        if not positions:
            return
        events, members = setup.record.timeline, set(positions)
        judged = self.candidates(np.array(positions), events.label[positions])
        joint, left = (count[RuleType.HOUR].tolist() for count in judged.tallies[:2])
        self.hourly = dict(zip(positions, zip(joint, left, strict=True), strict=True))
        sequences = []
        for column, row in np.argwhere(judged.is_rule.T).tolist():
            kind, position = RuleType(row), positions[column]
            if members.issuperset(position - lag for lag in LAGS[kind]):
                rule = judged.rule(kind, column, events, position)
                sequences += [_sequence(position - lag, position, rule) for lag in LAGS[kind]]
                if kind in TEMPORAL:
                    self.temporal.setdefault(position, []).append(rule)
        manual = (
            Edge(source, target, Association.MANUAL, rule.likelihood)
            for source, target, rule in setup.record.manual_instances(
                min(members), max(members) + 1
            )
            if members >= {source, target}
        )
        repetitions = (
            Edge(earlier, later, Association.REPETITION)
            for earlier, later in sorted({tuple(sorted((e.source, e.target))) for e in sequences})
            if events.label[earlier] == events.label[later]
        )
        self.edges = [*sequences, *manual, *repetitions, *_conjunctions(sequences)]

    def candidates(self, positions: np.ndarray, labels: np.ndarray) -> Candidates:
        """The rules that would end with those labels at those positions."""
        setup, events = self._setup, self._setup.record.timeline
        return Candidates(
            setup.counts.tally(events, positions, labels, self.span, setup.scheme.paper)
        )


def _sequence(earlier: int, later: int, rule: Rule) -> Edge:
    source, target = (later, earlier) if rule.reverse else (earlier, later)
    kind = Association.EXPECTED_SEQUENCE if rule.expected else Association.UNEXPECTED_SEQUENCE
    return Edge(source, target, kind, rule.confidence, rule)


def _conjunctions(sequences: list[Edge]) -> Iterator[Edge]:
    """Joins the other ends of two sequences that start, or that end, at the same event."""
    other_ends = collections.defaultdict(set)
    for edge in sequences:
        other_ends["from", edge.source].add(edge.target)
        other_ends["to", edge.target].add(edge.source)
    pairs = {
        pair for ends in other_ends.values() for pair in itertools.combinations(sorted(ends), 2)
    }
    return (Edge(earlier, later, Association.CONJUNCTION) for earlier, later in sorted(pairs))
