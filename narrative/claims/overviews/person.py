"""Claims about one subject's usual day. `low` and `high` are the 10th and 90th percentiles."""

import datetime
from collections.abc import Collection, Sequence

import numpy as np

from narrative.claims.claim import unstated
from narrative.claims.overviews.changes import Measured, as_stated
from narrative.claims.overviews.scopes import OverviewClaim, Scope, close
from narrative.claims.remarks import Remark
from narrative.data.times import DAY, SLOT, day_number
from narrative.history.nights import hours_from


class Extent(OverviewClaim):
    """The dates of the first and the last day or case, and the number of events."""

    kind = "extent"
    start: datetime.date
    end: datetime.date
    events: int
    changes_tested: bool


class DaysExtent(Extent):
    whole_days: int
    weekends_tested: bool

    def holds(self) -> bool:
        periods, whole = self.scope.diary.periods, self.scope.diary.whole
        sizes = periods.stop - periods.first
        stated = day_number(self.start), day_number(self.end), self.events, self.whole_days
        return stated == (periods.day[0], periods.day[sizes > 0].max(), sizes.sum(), whole.sum())


class Habit(Measured):
    kind = "habit"


class UsualCount(Habit):
    measure: str = "count"
    mean: float
    share: float  # of the days or nights that have any

    def holds(self) -> bool:
        counts = self.figures().values
        return close((self.mean, counts.mean()), (self.share, np.mean(counts > 0)))


class UsualValue(Habit):
    """The time of going to bed or of getting up, or the time that a label takes in all."""

    median: float
    low: float
    high: float

    def holds(self) -> bool:
        return self._describes(self.figures().values)

    def _describes(self, values: np.ndarray) -> bool:
        found = [as_stated(self.measure, one) for one in np.percentile(values, [10, 50, 90])]
        return close(((self.low, self.median, self.high), found))


class UsualHour(UsualValue):
    """When a label first starts within certain hours, on the share of days `near` that it does."""

    measure: str = "time"
    share: float  # of the days that have the label, at any hour
    near: float
    duration: float | None = None  # the median of those events
    slots: Collection[int] = unstated()  # those hours, in quarters

    def holds(self) -> bool:
        diary, timeline = self.scope.diary, self.scope.diary.timeline
        firsts: dict[int, int] = {}
        for position, day in zip(*diary.events(self.scope.codes(self.labels)[0]), strict=True):
            if diary.whole[day] and timeline.start[position] % DAY // SLOT in self.slots:
                firsts.setdefault(day, position)
        positions = list(firsts.values())
        share = diary.has_any(self.scope.codes(self.labels))[diary.whole].mean()
        return (
            close((self.share, share), (self.near, len(firsts) / diary.whole.sum()))
            and self._describes(hours_from(timeline.start[positions], timeline.start[positions[0]]))
            and (not self.duration or self.duration == np.nanmedian(timeline.seconds[positions]))
        )


class NoHabit(Remark):
    """None of the labels that may be told comes on most days."""

    kind = "no_habit"
    scope: Scope = unstated()
    codes: Sequence[int] = unstated()

    def holds(self) -> bool:
        diary = self.scope.diary
        return all(diary.has_any([code])[diary.whole].mean() <= 0.5 for code in self.codes)
