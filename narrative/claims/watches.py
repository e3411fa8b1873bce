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


class AlsoShows(Remark):
    """Most other `incidents` of the `series`, or log, had the `other` too. It names no cause."""

    kind = "also_shows"
    series: str
    other: str
    together: int
    incidents: int
    record: Sequence[Sequence[str]] = unstated()  # what each other incident had

    def holds(self) -> bool:
        own = [self.other in names for names in self.record if self.series in names]
        return (sum(own), len(own)) == (self.together, self.incidents) and 2 * sum(own) > len(own)


class Consequence(Remark):
    """The `series` departed about when a message came, as it did so many `times` `out_of` all."""

    kind = "consequence"
    series: str
    after: str
    times: int
    out_of: int
    worse: bool
    moments: Sequence[int] = unstated()  # when the message came
    onsets: Sequence[int] = unstated()  # of all the series' incidents
    onset: int = unstated()  # of this one
    reach: tuple[int, int] = unstated()  # the lags that count

    def holds(self) -> bool:
        low, high = self.reach
        near = [[one for one in self.onsets if low <= one - at < high] for at in self.moments]
        counts = sum(map(bool, near)), len(near)
        return counts == (self.times, self.out_of) and any(self.onset in own for own in near)
