"""Which rows are parts of one act, as when a sensor logs one meal in several pieces."""

from collections.abc import Collection, Sequence

import numpy as np

from narrative.data.times import SECOND
from narrative.domains import Domain
from narrative.history.timeline import Timeline


class Acts:
    """The domain says how closely the parts of an act follow each other."""

    def __init__(self, timeline: Timeline, domain: Domain) -> None:
        self._timeline = timeline
        # Dates alone do not show how far apart rows are.
        concerns = enumerate(map(domain.concern, () if timeline.dates_only else timeline.labels))
        self._within = {
            code: one.parts_within for code, one in concerns if one and one.parts_within
        }

    @property
    def joined(self) -> Collection[int]:
        """The labels whose rows may be parts."""
        return self._within.keys()

    def begun_by(self, positions: np.ndarray) -> np.ndarray:
        """Whether each of one label's or one concern's events is more than a part of the last."""
        timeline, begins = self._timeline, np.ones(len(positions), bool)
        if len(positions) > 1 and (within := self._within.get(timeline.label[positions[0]])):
            starts = timeline.instant[positions]
            over = np.maximum.accumulate(starts + timeline.length[positions])
            begins[1:] = starts[1:] - over[:-1] > within * SECOND
        return begins

    def count(self, positions: Sequence[int] | np.ndarray) -> int:
        return int(self.begun_by(np.asarray(positions)).sum())
