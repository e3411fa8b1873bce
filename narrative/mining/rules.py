"""From counts to rules: frequency, confidence, significance, thresholds and redundancy."""

import dataclasses

import numpy as np

from narrative.data.times import HOUR
from narrative.history.timeline import Span, Timeline
from narrative.mining.binomial import probability_between
from narrative.mining.counting import LAGS, Counts, RuleType, Tallies

_MORE_GENERAL = {
    RuleType.LAST_TWO: [RuleType.PREVIOUS, RuleType.PENULTIMATE],
    RuleType.PREVIOUS_AND_HOUR: [RuleType.PREVIOUS, RuleType.HOUR],
}
TEMPORAL = [RuleType.HOUR, RuleType.PREVIOUS_AND_HOUR]
_CANDIDATES_AT_ONCE = 20_000


@dataclasses.dataclass(frozen=True, kw_only=True)
class Criteria:
    """When a candidate is a rule. The defaults are those of the paper's worked example."""

    least_confidence: float = 0.2  # cf_min; the paper's text says 0.3
    most_confidence: float = 0.07  # cf_max
    significance: float = 0.05
    doubled_hours: bool = False  # see `Counts.tally`


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Candidates:
    """The candidates that end at some events: a row for each type, and a column for each event."""

    tallies: Tallies
    confidence: np.ndarray  # in the direction kept
    reverse: np.ndarray  # whether that is the reverse chronological one
    p_expected: np.ndarray
    p_unexpected: np.ndarray
    expected: np.ndarray  # whether the candidate is an expected rule
    unexpected: np.ndarray


@dataclasses.dataclass(frozen=True, kw_only=True)
class Rule:
    """A mined rule, with the quantities of Figure 3."""

    type: int  # as in Table 1, from 1 to 5
    penultimate: str | None
    previous: str | None
    hour: int | None
    label: str
    expected: bool
    reverse: bool
    joint: int
    left: int
    right: int
    total: int
    confidence: float
    p_value: float

    @property
    def frequency(self) -> float:
        return self.joint / self.total

    def __str__(self) -> str:
        sides = (
            (self.penultimate, f"{self.penultimate}(p-2)"),
            (self.previous, f"{self.previous}(p-1)"),
            (self.hour, f"H{self.hour}"),
        )
        arrow = ("←" if self.reverse else "→") if self.expected else "↚" if self.reverse else "↛"
        left = ", ".join(words for value, words in sides if value is not None)
        return f"{left} {arrow} {self.label}"


def judge_candidates(
    counts: Counts,
    events: Timeline,
    positions: np.ndarray,
    span: Span,
    criteria: Criteria,
    labels: np.ndarray | None = None,
) -> Candidates:
    """Judges the five candidates that end at each of `positions`, by the counts within `span`.

    With `labels`, they are the candidates for those labels in the events' place.
    """
    labels = events.label[positions] if labels is None else labels
    tallies = counts.tally(events, positions, labels, span, doubled_hours=criteria.doubled_hours)
    joint, left, right, total = tallies
    forward, backward = joint / np.maximum(left, 1), joint / np.maximum(right, 1)
    reverse = backward > forward
    reverse[TEMPORAL] = False
    confidence = np.where(reverse, backward, forward)
    chance = (left / np.maximum(total, 1)) * (right / np.maximum(total, 1))
    p_expected, p_unexpected = probability_between(
        np.stack([joint, np.zeros_like(joint)]),
        np.stack([np.maximum(left, joint), joint]),
        total,
        chance,
    )
    return Candidates(
        tallies=tallies,
        confidence=confidence,
        reverse=reverse,
        p_expected=p_expected,
        p_unexpected=p_unexpected,
        expected=(confidence > criteria.least_confidence) & _kept(p_expected, criteria),
        unexpected=(confidence < criteria.most_confidence) & _kept(p_unexpected, criteria),
    )


def _kept(p_values: np.ndarray, criteria: Criteria) -> np.ndarray:
    """Significant, and more so than every more general candidate."""
    kept = p_values < criteria.significance
    for specific, general in _MORE_GENERAL.items():
        kept[specific] &= (p_values[general] > p_values[specific]).all(axis=0)
    return kept


def list_rules(counts: Counts, first: int, stop: int, criteria: Criteria) -> list[Rule]:
    """The rules with an instance from `first` up to `stop`, the most significant first."""
    rules = []
    for kind in RuleType:
        examples = counts.examples(kind, first, stop)
        for at in range(0, len(examples), _CANDIDATES_AT_ONCE):
            positions = examples[at : at + _CANDIDATES_AT_ONCE]
            span = Span.whole(first, stop)
            judged = judge_candidates(counts, counts.timeline, positions, span, criteria)
            rules += [
                rule_at(judged, kind, column, counts.timeline, positions[column])
                for column in np.flatnonzero(
                    judged.expected[kind] | judged.unexpected[kind]
                ).tolist()
            ]
    return sorted(rules, key=lambda rule: (rule.p_value, rule.type, str(rule)))


def rule_at(
    candidates: Candidates, kind: RuleType, column: int, events: Timeline, position: int
) -> Rule:
    """One candidate, which ends at `position`, as a rule."""
    cell = (kind, column)
    before = {lag: events.labels[events.label[position - lag]] for lag in LAGS[kind]}
    joint, left, right, total = (int(count[cell]) for count in candidates.tallies)
    expected = not candidates.unexpected[cell]
    return Rule(
        type=kind + 1,
        penultimate=before.get(2),
        previous=before.get(1),
        hour=int(events.start[position] // HOUR % 24) if kind in TEMPORAL else None,
        label=events.labels[events.label[position]],
        expected=expected,
        reverse=bool(candidates.reverse[cell]),
        joint=joint,
        left=left,
        right=right,
        total=total,
        confidence=float(candidates.confidence[cell]),
        p_value=float((candidates.p_expected if expected else candidates.p_unexpected)[cell]),
    )
