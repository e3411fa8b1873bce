"""Rules of the form "where A departs, so does B", mined from the incidents of several metrics."""

import numpy as np

from narrative.mining.counting import RuleType, Tallies
from narrative.mining.rules import Candidates

_FEWEST = 2  # incidents of both; one is a coincidence, however rare the two are
_USUALLY = 0.5  # The paper's least confidence is too low for that word.


class Companions:
    """The rule from each metric (a row) to each other (a column), with the paper's tests."""

    def __init__(self, departed: np.ndarray, windows: int) -> None:
        """`departed` is [incidents, metrics]. The record had room for so many `windows`."""
        counts = departed.astype(float)
        self.joint = (counts.T @ counts).astype(int)
        self.own = own = self.joint.diagonal()
        likely = (self.joint >= _FEWEST) & (self.joint > _USUALLY * own[:, None])
        np.fill_diagonal(likely, False)
        first, second = np.nonzero(likely)
        total = np.full(len(first), max(windows, len(departed)))
        tallies = self.joint[likely], own[first], own[second], total
        judged = Candidates(Tallies(*(np.tile(one, (len(RuleType), 1)) for one in tallies)))
        self.usual = likely.copy()
        self.usual[likely] = judged.expected[RuleType.PREVIOUS]
