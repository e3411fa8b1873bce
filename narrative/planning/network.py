"""Data interpretation (§4.3): the instances of the rules, as an associative network."""

import collections
import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from narrative.domains.associations import Association
from narrative.history.record import Record
from narrative.history.timeline import Span, Timeline
from narrative.mining import Counts, Criteria, Rule, RuleType, judge_candidates
from narrative.mining.counting import LAGS
from narrative.mining.rules import TEMPORAL, rule_at

_ALTERNATIVES = 16  # the commonest successors of the event before, among which *Instead* chooses


@dataclasses.dataclass(frozen=True)
class Edge:
    """An association between two events, by position. With a probability, `source` implies
    `target`, which is the earlier of the two under a reverse chronological rule."""

    source: int
    target: int
    association: Association
    probability: float | None = None
    rule: Rule | None = None


@dataclasses.dataclass(frozen=True)
class Alternative:
    """The *Instead* association: the label that most often stands in an event's place."""

    label: int
    count: int
    out_of: int


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Network:
    """The associations among some events.

    Same category and similarity join most pairs of events, so they are not listed: the thread
    asks `Knowledge` about the pairs that it weighs.
    """

    edges: tuple[Edge, ...]
    hourly: Mapping[int, tuple[int, int]]  # by position: m(hour, label) and m(hour)
    temporal: Mapping[int, tuple[Rule, ...]]  # the rules that tie an event to its hour
    instead: Mapping[int, Alternative]


def interpret(
    counts: Counts, span: Span, record: Record, positions: Iterable[int], criteria: Criteria
) -> Network:
    """The network of the events at `positions` (ascending), by the counts within `span`."""
    places, events, knowledge = tuple(positions), record.timeline, record.knowledge
    if not places:
        return Network(edges=(), hourly={}, temporal={}, instead={})
    members = set(places)
    judged = judge_candidates(counts, events, np.array(places, np.int64), span, criteria)
    temporal = collections.defaultdict(list)
    instances: list[tuple[int, int, Rule]] = []
    for column, row in np.argwhere((judged.expected | judged.unexpected).T).tolist():
        kind, position = RuleType(row), places[column]
        if not members.issuperset(position - lag for lag in LAGS[kind]):
            continue
        rule = rule_at(judged, kind, column, events, position)
        if kind in TEMPORAL:
            temporal[position].append(rule)
        instances += [(position - lag, position, rule) for lag in LAGS[kind]]
    sequences = [_sequence(*instance) for instance in instances]
    manual = [
        Edge(source, target, Association.MANUAL, rule.likelihood)
        for source, target, rule in knowledge.manual_instances(min(places), max(places) + 1)
        if source in members and target in members
    ]
    repetitions = [
        Edge(earlier, later, Association.REPETITION)
        for earlier, later in sorted({instance[:2] for instance in instances})
        if events.label[earlier] == events.label[later]
    ]
    unexpected = sorted({later for _, later, rule in instances if not rule.expected})
    alternatives = {at: _likeliest(counts, span, events, at, criteria) for at in unexpected}
    joint, left = (count[RuleType.HOUR].tolist() for count in judged.tallies[:2])
    return Network(
        edges=(*sequences, *manual, *repetitions, *_conjunctions(sequences)),
        hourly=dict(zip(places, zip(joint, left, strict=True), strict=True)),
        temporal={position: tuple(rules) for position, rules in temporal.items()},
        instead={position: other for position, other in alternatives.items() if other},
    )


def _likeliest(
    counts: Counts, span: Span, events: Timeline, position: int, criteria: Criteria
) -> Alternative | None:
    """The label that an expected rule predicts best at `position`, if it is not the event's own."""
    successors = counts.successors(events.label[position - 1], span)
    labels = np.argsort(-successors, kind="stable")[:_ALTERNATIVES]
    labels = labels[successors[labels] > 0]
    places = np.full(len(labels), position)
    joint, left, _, _ = counts.tally(
        events, places, labels, span, doubled_hours=criteria.doubled_hours
    )
    labels = labels[(joint > criteria.least_confidence * left).any(axis=0)]
    if not len(labels):
        return None
    judged = judge_candidates(counts, events, places[: len(labels)], span, criteria, labels)
    joint, left = judged.tallies.joint, judged.tallies.left
    forward = np.where(judged.expected, joint / np.maximum(left, 1), 0)
    if not forward.any():
        return None
    best = np.unravel_index(forward.argmax(), forward.shape)
    label = int(labels[best[1]])
    if label == events.label[position]:
        return None
    return Alternative(label, int(min(joint[best], left[best])), int(left[best]))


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
