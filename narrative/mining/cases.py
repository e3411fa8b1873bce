"""Rules about whole cases: which steps go together, which never do, and which keep no place."""

import functools
from collections.abc import Collection

import numpy as np

from narrative.history.diary import Diary
from narrative.history.record import HeldOut
from narrative.mining.counting import Tallies
from narrative.mining.rules import SIGNIFICANCE, p_values

# The confidence that a rule needs. A label that nine periods in ten have is missed too.
FIRM = 0.9
_MOST_LABELS = 100  # the commonest; memory grows as the cases times this


class CaseRules:
    """Mined from the `known` cases. Each rule is a pair of labels: the given one, and the other.

    Attributes:
        together: A case that has the given step nearly always has the other.
        apart: It hardly ever has the other.
    """

    def __init__(self, known: Diary, ignored: Collection[int]) -> None:
        self._known, self._cases = known, functools.cache(self._cases_with)
        commonest = np.argsort(-known.sizes, kind="stable").tolist()
        told = [one for one in commonest if known.sizes[one] and one not in ignored]
        labels = np.array(told[:_MOST_LABELS], int)
        has = np.zeros((len(labels), len(known.periods)), np.float32)
        for row, label in zip(has, labels.tolist(), strict=True):
            row[self._cases(label)] = 1
        joint = (has @ has.T).astype(np.int64)
        sizes = joint.diagonal()
        confidence = joint / sizes[:, None]
        np.fill_diagonal(confidence, np.nan)

        def significant(candidates: np.ndarray, test: int) -> set[tuple[int, int]]:
            given, other = np.nonzero(candidates)
            total = np.full(len(given), len(known.periods))
            chances = p_values(Tallies(joint[given, other], sizes[given], sizes[other], total))
            # The paper tests each rule alone. One that decides an alert shares the level.
            kept = chances[test] * len(given) < SIGNIFICANCE
            return set(zip(labels[given[kept]].tolist(), labels[other[kept]].tolist(), strict=True))

        self.together = significant(confidence >= FIRM, 0)
        self.apart = significant(confidence <= 1 - FIRM, 1)
        self._companions = {
            given: labels[row >= FIRM].tolist()
            for given, row in zip(labels.tolist(), confidence, strict=True)
        }

    def record(self, given: int, other: int, held: HeldOut) -> tuple[int, int]:
        """How many cases have both steps, and how many have the given one, less those `held`."""
        return held.spared(self._cases(given, other)), held.spared(self._cases(given))

    @functools.cached_property
    def placeless(self) -> list[int]:
        """The steps that few cases take, and that come at no set place among their other steps.

        A rare branch of a process has its place. An error may come anywhere.
        """
        few = (1 - FIRM) * len(self._known.periods)
        return [
            label
            for label, others in self._companions.items()
            if len(self._cases(label)) < few
            and not all(self._keeps_its_side(label, other) for other in others)
        ]

    def _cases_with(self, *labels: int) -> np.ndarray:
        return np.flatnonzero(np.all([self._known.has_any([one]) for one in labels], axis=0))

    def _keeps_its_side(self, label: int, other: int) -> bool:
        """Whether it nearly always first comes before the other's events, amid them, or after."""
        known = self._known
        (positions, owners), theirs = known.events(label), known.events(other)[0]
        cases, firsts = np.unique(owners, return_index=True)
        bounds = known.periods.first[cases], positions[firsts], known.periods.stop[cases]
        before, after = np.diff(theirs.searchsorted(bounds), axis=0) > 0
        sides = np.bincount(before + 2 * after, minlength=4)[1:]
        return bool(sides.max() >= FIRM * sides.sum())
