"""What a text says of its record and of itself, whatever the kind of data.

`instants` are the times of the record, in order, as `narrative.data.times.instant_of` gives them.
"""

import abc
import datetime
from collections.abc import Sequence, Sized

import numpy as np

from narrative.claims.claim import Claim, unstated
from narrative.claims.findings import Finding
from narrative.data.times import instant_of


class Remark(Claim):
    """JSON gives these under a result's own keys, such as `untold`, and not among its `facts`."""

    fact = None


class Ordinary(Remark):
    """Everything was judged, and nothing stood out."""

    kind = "ordinary"
    found: Sequence[Finding] = unstated()
    unjudged: int = unstated()  # rows or lines
    by_routine: bool | None = None  # A saved routine, which hides some things, showed the usual.

    def holds(self) -> bool:
        return not self.unjudged and not any(one.severity for one in self.found)


class Empty(Remark):
    """The period has no event or value."""

    kind = "empty"
    positions: Sized = unstated()  # of all that it has

    def holds(self) -> bool:
        return not len(self.positions)


class Unjudged(Remark):
    """So many rows or lines could not be judged. `reason` is a key of the phrases under `doubt`."""

    kind = "unjudged"
    reason: str
    count: int
    rows: np.ndarray = unstated()  # how many such each row stands for

    def holds(self) -> bool:
        return bool(0 < self.count == self.rows.sum())


class Untold(Remark):
    """So many lesser things were left out, to keep the text short."""

    kind = "untold"
    count: int
    left_out: Sequence[Sequence[Finding]] = unstated()  # each thing's findings

    def holds(self) -> bool:
        true = (all(one.claim.holds() for one in findings) for findings in self.left_out)
        return 0 < self.count == sum(true)


class ShortHistory(Remark):
    """The routine has only so many `periods`, which are too few to know what is usual."""

    kind = "short_history"
    periods: int
    needed: int = unstated()
    whole: np.ndarray = unstated()  # for each period of the history, whether it counts

    def holds(self) -> bool:
        return bool(self.periods == np.count_nonzero(self.whole) < self.needed)


class RecordStarts(Remark):
    kind = "record_starts"
    time: datetime.datetime
    instants: np.ndarray = unstated()

    def holds(self) -> bool:
        return bool(self.instants[0] == instant_of(self.time))


class RecordEnds(Remark):
    """Nothing is recorded after this time."""

    kind = "record_ends"
    time: datetime.datetime
    instants: np.ndarray = unstated()

    def holds(self) -> bool:
        return bool(self.instants[-1] <= instant_of(self.time))


class NothingBetween(Claim):
    """Nothing is recorded between two times, whatever the kind of data."""

    kind = "gap"

    @abc.abstractmethod
    def times_around(self) -> tuple[np.ndarray, int, int]:
        """The times that have a record, and its two ends on the same clock."""

    def holds(self) -> bool:
        times, start, end = self.times_around()
        return start < end and not ((start < times) & (times < end)).any()


class Gap(NothingBetween, Remark):
    """In the recording of a log."""

    start: datetime.datetime
    end: datetime.datetime
    instants: np.ndarray = unstated()

    def times_around(self) -> tuple[np.ndarray, int, int]:
        return self.instants, instant_of(self.start), instant_of(self.end)
