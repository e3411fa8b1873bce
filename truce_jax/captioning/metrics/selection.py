"""From a period's candidates to what is told: each thing once, and how surprising they all are."""

import dataclasses
import math
from collections.abc import Iterable

from truce_jax.captioning.metrics.findings import Finding

_LEVELS = {"high": 1, "low": -1}
_SHIFTS = {"shift up": 1, "shift down": -1}
_SPIKES = {"spike": 1, "drop": -1}
MEMORY, _RETURN_WITHIN = 28, 7  # periods
_BRIEF = 3  # slots
_MOST_TOLD = 5
# What goes on from earlier periods is less news, and so is a period's second surprise.
_CONTINUED, _SHIFTED, _FURTHER = 0.5, 0.25, 0.2


@dataclasses.dataclass(frozen=True)
class Selection:
    told: tuple[Finding, ...]  # in time order
    untold: int
    surprise: float


class Selector:
    """Takes one metric's periods in order, since a shift may only undo an earlier one."""

    def __init__(self, slots: int, threshold: float) -> None:
        self._slots, self._threshold = slots, threshold
        self._open: Finding | None = None  # a shift that nothing has undone
        self._last: list[Finding] = []

    def select(self, candidates: Iterable[Finding], end: int, distance: float) -> Selection:
        """`end` is the slot after the period's last recorded one; see `Departures.distance`."""
        found = sorted(candidates, key=lambda one: one.slots.start)
        levels = [one for one in (*self._last, *self._rare(found)) if one.label in _LEVELS]
        found = [one for one in found if not self._is_return(one, levels)]
        surprise = self._surprise(found, distance)
        self._last = rare = sorted(self._rare(found), key=lambda one: one.probability)
        distinct = [one for one in rare if not any(_tells(other, one, rare, end) for other in rare)]
        # A shift comes before the level that it opens.
        told = sorted(
            distinct[:_MOST_TOLD], key=lambda f: f.slots.start - (f.label in _SHIFTS) * 1.5
        )
        return Selection(tuple(told), len(distinct) - len(told), surprise)

    def _surprise(self, found: list[Finding], distance: float) -> float:
        """No ordinary period reaches the threshold's surprise, and every other does."""
        floor, weights = -math.log10(self._threshold or 1e-300), dict[str, float]()
        for one in found:
            weights[one.label] = max(weights.get(one.label, 0.0), -math.log10(one.probability))
        strongest, rare = max(weights.values(), default=0.0), self._rare(found)
        if not rare:
            return strongest
        # Of two periods that are as rare, the one that was further off, for longer, comes first.
        excess = strongest - floor + math.log2(max(distance, 1))
        excess += _FURTHER * (sum(weights.values()) - strongest)
        if all(map(self._follows_from_shift, rare)):
            return floor + excess * _SHIFTED
        return floor + excess * (_CONTINUED if all(map(self._continues, rare)) else 1)

    def _rare(self, found: list[Finding]) -> list[Finding]:
        return [one for one in found if one.probability <= self._threshold]

    def _is_return(self, one: Finding, levels: list[Finding]) -> bool:
        """Whether a finding is only the way back to the usual level."""
        if one.label not in _SHIFTS:
            return False
        sign, at, opened = _SHIFTS[one.label], one.slots.start, self._open
        ends_level = any(
            _LEVELS[level.label] == -sign and level.slots.start < at <= level.slots.stop + _BRIEF
            for level in levels
        )
        undoes = (
            opened is not None
            and _SHIFTS[opened.label] == -sign
            and at - opened.slots.start <= _RETURN_WITHIN * self._slots
            and math.log(one.probability) > 2 * math.log(opened.probability)
        )
        if one.probability <= self._threshold:
            self._open = None if ends_level or undoes else one
        return ends_level or undoes

    def _follows_from_shift(self, one: Finding) -> bool:
        """Whether a level is only that of an earlier shift, which few peers have seen yet."""
        shift = self._open
        return (
            shift is not None
            and _LEVELS.get(one.label) == _SHIFTS[shift.label]
            and 0 < one.slots.start // self._slots - shift.slots.start // self._slots <= MEMORY
            and len(one.slots) >= self._slots / 2
            and _height(one) < 1.5 * _height(shift)
        )

    def _continues(self, one: Finding) -> bool:
        return one.slots.start % self._slots < _BRIEF and any(
            last.label == one.label and one.slots.start - last.slots.stop < _BRIEF
            for last in self._last
        )


def _height(finding: Finding) -> float:
    assert finding.value is not None
    usual = finding.usual
    return abs(finding.value - ((usual.low + usual.high) / 2 if usual else finding.before or 0.0))


def _tells(other: Finding, one: Finding, rare: list[Finding], end: int) -> bool:
    """Whether `other` makes `one` needless."""
    if other is one or not other.overlap(one.slots):
        return False
    if one.label in _LEVELS and other.label == one.label:
        return (-len(other.slots), rare.index(other)) < (-len(one.slots), rare.index(one))
    if one.label in _LEVELS:
        spike = _SPIKES.get(other.label) == _LEVELS[one.label]
        return spike and len(one.slots) <= _BRIEF
    if one.label in _SPIKES:  # A long level quotes its own extreme.
        same = _LEVELS.get(other.label) == _SPIKES[one.label]
        return same and len(other.slots) > _BRIEF and other.evidence == one.evidence
    if one.label in _SHIFTS:
        lasting = one.before is not None and other.slots.stop >= end - 1
        return _LEVELS.get(other.label) == _SHIFTS[one.label] and not lasting
    if one.instead is None:
        return False
    if other.instead is not None:  # Two rules broken in one window: the link says more.
        return (other.link is None, rare.index(other)) < (one.link is None, rare.index(one))
    if other.label in _SHIFTS:
        return other.before is not None and other.slots.start in one.slots
    return other.label in (*_SPIKES, "stuck") and one.link is None
