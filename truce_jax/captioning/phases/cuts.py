"""The phases of a panel's series while they are being placed, as flat arrays."""

from typing import NamedTuple

import numpy as np

from truce_jax.model.intervals import PATTERNS

RISE, FALL, FLAT, VOLATILE = (PATTERNS.index(p) for p in ("rise", "fall", "flat", "volatile"))


class Cuts(NamedTuple):
    """Arrays with an item for each phase, by series and then by time. No two share a row."""

    series: np.ndarray
    start: np.ndarray  # the row after the corner, or the first row at the new level
    pattern: np.ndarray
    step: np.ndarray  # 1 for up, -1 for down, or 0
    by_rule: np.ndarray  # whether a rule added the phase, so that the model has no view of it

    @property
    def first(self) -> np.ndarray:
        """Each phase's first row, which at a turn is the corner."""
        return self.start - ((self.start > 0) & (self.step == 0))

    def stop(self, rows: int) -> np.ndarray:
        """The row after each phase's last."""
        following = np.append(self.start[1:], 0)
        return np.where(following > 0, following, rows)

    def where(self, kept: np.ndarray) -> "Cuts":
        return Cuts(*(column[kept] for column in self))

    def including(self, added: list[tuple], *, by_rule: bool) -> "Cuts":
        """With more phases, each given as its series, start, pattern and step."""
        if not added:
            return self
        columns = (*np.array(added).T, np.full(len(added), by_rule))
        joined = Cuts(*map(np.concatenate, zip(self, columns, strict=True)))
        return joined.where(np.lexsort((joined.start, joined.series)))


def direction(pattern: np.ndarray) -> np.ndarray:
    """1 for a rise, -1 for a fall, and otherwise 0."""
    return (pattern == RISE).astype(int) - (pattern == FALL)
