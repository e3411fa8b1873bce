"""The steps of cases, two by two: which step follows which, and after how long a wait."""

import functools

import numpy as np

from narrative.data.times import SECOND
from narrative.history.timeline import Timeline


class Steps:
    """A *pair* is a step and the one right after it in the same case.

    Attributes:
        positions: Of each pair's second step, grouped by the pair's labels.
        seconds: The wait in each, from the end of one step to the start of the next.
        first: For each group, the label of its first step. `then` has that of its second.
        edges: Group `g` runs from `edges[g]` up to `edges[g + 1]`.
    """

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self._labels = timeline, len(timeline.labels)
        later = np.flatnonzero(timeline.depth > 0)
        keys = timeline.label[later - 1] * self._labels + timeline.label[later]
        order = np.argsort(keys.astype(np.min_scalar_type(self._labels**2)), kind="stable")
        self.positions, keys = later[order], keys[order]
        self.seconds = waits_before(timeline, self.positions)
        heads = np.flatnonzero(np.diff(keys, prepend=-1))
        self._keys, self.edges = keys[heads], np.append(heads, len(keys))
        self.first, self.then = np.divmod(self._keys, self._labels)

    @functools.cached_property
    def cases(self) -> np.ndarray:
        """The case of each pair."""
        return self.timeline.owners[self.positions]

    def group(self, index: int) -> slice:
        return slice(int(self.edges[index]), int(self.edges[index + 1]))

    def after(self, first: int, then: int | None = None) -> slice:
        """The pairs that go from `first` to `then`, or to any step."""
        low = first * self._labels + (then or 0)
        found = self._keys.searchsorted([low, low + (self._labels if then is None else 1)])
        return slice(*self.edges[found].tolist())


def waits_before(timeline: Timeline, positions: np.ndarray) -> np.ndarray:
    """The seconds since the step before each ended: 0 where the two overlap."""
    over = timeline.instant[positions - 1] + timeline.length[positions - 1]
    return np.maximum(timeline.instant[positions] - over, 0) / SECOND


def mixed(numbers: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each, so that the sum of several stands for the set of them."""
    hashes = (numbers + 1).astype(np.uint64)
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        hashes *= np.uint64(multiplier)
        hashes ^= hashes >> np.uint64(30)
    return hashes
