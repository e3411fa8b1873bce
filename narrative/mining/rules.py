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
# When a candidate is a rule, as in the paper's worked example.
LEAST_CONFIDENCE = 0.2  # cf_min; the paper's text says 0.3
_MOST_CONFIDENCE = 0.07  # cf_max
SIGNIFICANCE = 0.05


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


class Candidates:
    """Judges what `Counts.tally` counted: a row for each type, and a column for each event."""

    def __init__(self, tallies: Tallies) -> None:
        self.tallies = joint, left, right, _ = tallies
        self.forward, backward = joint / np.maximum(left, 1), joint / np.maximum(right, 1)
        self.reverse = backward > self.forward  # whether the reverse chronological rule is kept
        self.reverse[TEMPORAL] = False
        self.confidence = np.where(self.reverse, backward, self.forward)
        self.p_expected, self.p_unexpected = p_values(tallies)
        self.expected = (self.confidence > LEAST_CONFIDENCE) & _kept(self.p_expected)
        self.unexpected = (self.confidence < _MOST_CONFIDENCE) & _kept(self.p_unexpected)
        self.is_rule = self.expected | self.unexpected

    def rule(self, kind: RuleType, column: int, events: Timeline, position: int) -> Rule:
        """One candidate, which ends at `position`, as a rule."""
        cell = (kind, column)
        before = {lag: events.labels[events.label[position - lag]] for lag in LAGS[kind]}
        expected = not self.unexpected[cell]
        return Rule(
            type=kind + 1,
            penultimate=before.get(2),
            previous=before.get(1),
            hour=int(events.start[position] // HOUR % 24) if kind in TEMPORAL else None,
            label=events.labels[events.label[position]],
            expected=expected,
            reverse=bool(self.reverse[cell]),
            confidence=float(self.confidence[cell]),
            p_value=float((self.p_expected if expected else self.p_unexpected)[cell]),
            **{name: int(count[cell]) for name, count in self.tallies._asdict().items()},
        )


def p_values(tallies: Tallies) -> np.ndarray:
    """The paper's two tests: that the sides come together more often than by chance, and less."""
    joint, left, right, total = tallies
    chance = (left / np.maximum(total, 1)) * (right / np.maximum(total, 1))
    lows, highs = np.array([[joint, 0 * joint], [np.maximum(left, joint), joint]])
    return probability_between(lows, highs, total, chance)


def _kept(chances: np.ndarray) -> np.ndarray:
    """Significant, and more so than every more general candidate."""
    kept = chances < SIGNIFICANCE
    for specific, general in _MORE_GENERAL.items():
        kept[specific] &= (chances[general] > chances[specific]).all(axis=0)
    return kept


def list_rules(counts: Counts, first: int, stop: int, doubled_hours: bool) -> list[Rule]:
    """The rules with an instance from `first` up to `stop`, the most significant first."""
    rules, events, span = [], counts.timeline, Span.whole(first, stop)
    for kind in RuleType:
        examples = counts.examples(kind, first, stop)
        for at in range(0, len(examples), _CANDIDATES_AT_ONCE):
            own = examples[at : at + _CANDIDATES_AT_ONCE]
            judged = Candidates(counts.tally(events, own, events.label[own], span, doubled_hours))
            columns = np.flatnonzero(judged.is_rule[kind]).tolist()
            rules += [judged.rule(kind, column, events, own[column]) for column in columns]
    return sorted(rules, key=lambda rule: (rule.p_value, rule.type, str(rule)))
