"""That a case breaks a mined rule."""

import numpy as np

from narrative.claims.events.base import Untimed


class Breach(Untimed):
    """The case has the step `given` and lacks the label.

    Of the routine's `seen[1]` cases that have `given`, `seen[0]` have the label too.
    """

    kind = "broken_rule"
    given: str
    seen: tuple[int, int]

    @property
    def names(self) -> tuple[str, ...]:
        return self.given, self.label

    def holds(self) -> bool:
        record, known, (first,) = self.period.record, self.period.known, self.positions
        labels, own = record.timeline.label, self.period.positions
        peers = self.period.peers() & known.has_any([labels[first]])
        seen = (peers & known.has_any([self.code])).sum(), peers.sum()
        names = record.label(first), record.timeline.labels[self.code]
        broken = first in own and not np.any(labels[own] == self.code)
        return broken and names == self.names and seen == self.seen
