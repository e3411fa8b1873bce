"""The counts of Figure 3, for the five rule types of Table 1.

Each event is one instance of each type. Instances are kept sorted by their key and then by their
position, so that a count over any stretch of the log is a difference of two binary searches.
Holding a period out is therefore a subtraction, and memory grows with the events, not the labels.
"""

import enum
from typing import NamedTuple

import numpy as np

from narrative.data.times import HOUR
from narrative.history.timeline import Span, Timeline


class RuleType(enum.IntEnum):
    """Table 1's types, numbered from 0 and named by what stands on the left."""

    PREVIOUS = 0
    PENULTIMATE = 1
    LAST_TWO = 2
    HOUR = 3
    PREVIOUS_AND_HOUR = 4


# For each type, how many positions back its events on the left stand.
LAGS: tuple[tuple[int, ...], ...] = ((1,), (2,), (2, 1), (), (1,))
_REACH = tuple(max(lags, default=0) for lags in LAGS)
_ABSENT = -1


class Tallies(NamedTuple):
    """m(L, R), m(L), m(R) and n(L, R). Each has a row for a type and a column for an event."""

    joint: np.ndarray
    left: np.ndarray
    right: np.ndarray
    total: np.ndarray


class Occurrences:
    """Where each key occurs."""

    def __init__(self, keys: np.ndarray) -> None:
        self._stride = len(keys) + 1
        positions = np.flatnonzero(keys != _ABSENT)
        keys = keys[positions]
        self._largest = int(keys.max(initial=0))
        self._distinct = None
        if (self._largest + 2) * self._stride >= 2**63:
            self._distinct, keys = np.unique(keys, return_inverse=True)
        self._sorted = np.sort(keys * self._stride + positions)

    def count(self, keys: np.ndarray, span: Span) -> np.ndarray:
        known = (keys != _ABSENT) & (keys <= self._largest)
        keys = keys * known
        if self._distinct is not None:
            ranks = np.searchsorted(self._distinct, keys)
            known &= self._distinct[ranks] == keys
            keys = ranks
        edges = np.searchsorted(self._sorted, keys[:, None] * self._stride + np.array(span))
        return (edges[:, 1] - edges[:, 0] + edges[:, 3] - edges[:, 2]) * known


class Counts:
    """The instances of every rule type in a timeline. No sequence crosses subjects."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._labels = len(timeline.labels)
        self._left, self._joint = [], []
        for left in self.left_keys(timeline, np.arange(len(timeline))):
            self._left.append(Occurrences(left))
            self._joint.append(Occurrences(self._joined(left, timeline.label)))
        deep = [timeline.depth >= reach for reach in range(3)]
        self._right = [Occurrences(np.where(valid, timeline.label, _ABSENT)) for valid in deep]
        self._totals = [np.concatenate([[0], np.cumsum(valid)]) for valid in deep]

    def left_keys(self, events: Timeline, positions: np.ndarray) -> list[np.ndarray]:
        """For each type, the left side before each event; `events` has this timeline's labels."""
        depth = events.depth[positions]
        previous = events.label[np.maximum(positions - 1, 0)]
        penultimate = events.label[np.maximum(positions - 2, 0)]
        hour = events.start[positions] // HOUR % 24
        keys = (
            previous,
            penultimate,
            penultimate * self._labels + previous,
            hour,
            previous * 24 + hour,
        )
        return [np.where(depth >= r, k, _ABSENT) for k, r in zip(keys, _REACH, strict=True)]

    def tally(
        self,
        events: Timeline,
        positions: np.ndarray,
        label: np.ndarray,
        span: Span,
        doubled_hours: bool = False,
    ) -> Tallies:
        """The counts, within `span`, of the five candidates for `label` at each of `positions`.

        With `doubled_hours`, as in the paper's worked example, an event also counts in the hour in
        which the next one starts.
        """
        keys = self.left_keys(events, positions)
        joint, left, right, total = np.zeros((4, len(RuleType), len(positions)), np.int64)
        for kind, key in enumerate(keys):
            reach = _REACH[kind]
            within = _beyond_reach(span, reach)
            joint[kind] = self._joint[kind].count(self._joined(key, label), within)
            left[kind] = self._left[kind].count(key, within)
            right[kind] = self._right[reach].count(label, within)
            first, skip, resume, stop = self._totals[reach][list(within)]
            total[kind] = skip - first + stop - resume
        if doubled_hours:
            hour, both = RuleType.HOUR, RuleType.PREVIOUS_AND_HOUR
            joint[hour] += self._left[both].count(label * 24 + keys[hour], _beyond_reach(span, 1))
            previous = keys[RuleType.PREVIOUS]
            started = self._joint[hour].count(self._joined(keys[hour], previous), span)
            left[both] += started * (previous != _ABSENT)
        return Tallies(joint, left, right, total)

    def successors(self, first: int, span: Span) -> np.ndarray:
        """For each label, how often it comes right after `first`."""
        keys = first * self._labels + np.arange(self._labels)
        return self._joint[RuleType.PREVIOUS].count(keys, _beyond_reach(span, 1))

    def examples(self, kind: RuleType, first: int, stop: int) -> np.ndarray:
        """A position for each distinct candidate of a type, from `first` up to `stop`."""
        left = self.left_keys(self.timeline, np.arange(first, stop))[kind]
        keys, places = np.unique(
            self._joined(left, self.timeline.label[first:stop]), return_index=True
        )
        return places[keys != _ABSENT] + first

    def _joined(self, left: np.ndarray, label: np.ndarray) -> np.ndarray:
        return np.where(left == _ABSENT, _ABSENT, left * self._labels + label)


def _beyond_reach(span: Span, reach: int) -> Span:
    """`span`, less the instances whose left side lies in its held-out part."""
    if span.skip == span.resume:
        return span
    return span._replace(resume=min(span.resume + reach, span.stop))
