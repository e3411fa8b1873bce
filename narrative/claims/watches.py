"""What is said of several incidents at once: those of several sources, or of several runs."""

import datetime
from collections.abc import Sequence
from typing import NamedTuple

from narrative.claims.claim import unstated
from narrative.claims.remarks import Remark


class Extent(NamedTuple):
    """Of one source's incident."""

    source: str
    start: datetime.datetime
    end: datetime.datetime
    over: bool


class Across(Remark):
    """The `sources` had trouble together. The `first` began clearly before all the others."""

    kind = "across_sources"
    sources: tuple[str, ...]
    start: datetime.datetime
    end: datetime.datetime
    over: bool
    first: str | None
    extents: Sequence[Extent] = unstated()

    def holds(self) -> bool:
        sources, starts, ends, overs = zip(*self.extents, strict=True)
        earliest = {one.source for one in self.extents if one.start == self.start}
        whole = {*sources}, min(starts), max(ends), all(overs)
        stated = {*self.sources}, self.start, self.end, self.over
        return whole == stated and (self.first is None or earliest == {self.first})


class Cleared(Remark):
    """What an earlier run told of this stretch is no incident now."""

    kind = "cleared"
    start: datetime.datetime
    end: datetime.datetime
    overlapping: Sequence[object] = unstated()  # the present incidents that could be the same

    def holds(self) -> bool:
        return not self.overlapping
