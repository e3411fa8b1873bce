"""Claims that set some days or cases against others: a lasting change, and weekends."""

import abc
import datetime
from collections.abc import Sequence
from typing import Literal

import numpy as np

from narrative.claims.claim import unstated
from narrative.claims.findings import Finding
from narrative.claims.overviews.landmarks import ActivityEnds, Stopped
from narrative.claims.overviews.scopes import CLOCKS, COUNTS, SHARES, Figures, OverviewClaim, close
from narrative.claims.remarks import Remark, ShortHistory
from narrative.data.times import day_number, weekday_of


def typical(measure: str, values: np.ndarray) -> float:
    """The mean of counts and shares, and the median of times."""
    return float(np.mean(values) if measure in (*COUNTS, *SHARES) else np.median(values))


def as_stated(measure: str, value: float) -> float:
    """Times of day are compared on a scale that runs past midnight, and stated within the day."""
    return value % 86400 if measure in CLOCKS else value


class Measured(OverviewClaim):
    """About a figure that each day or case has."""

    measure: str
    per: str | None = None  # "day" or "night"
    concern: str | None = None  # where all of its labels are counted together
    in_parts: bool | None = None  # the label's rows are parts of one act
    at_night: bool = unstated(default=False)  # from bedtime to getting up

    def figures(self) -> Figures:
        return self.scope.figures(self.measure, self.labels, self.at_night)

    @property
    def joins_rows(self) -> bool:
        """Whether it counts acts, of which some have several rows."""
        diary, codes = self.scope.diary, self.scope.codes(self.labels)
        return self.measure == "count" and len(diary.acts(codes)[0]) < diary.sizes[[*codes]].sum()


class Contrast(Measured):
    """One side's figure against the other's."""

    direction: Literal["up", "down"]

    @abc.abstractmethod
    def _sides(self, days: np.ndarray) -> list[tuple[float, np.ndarray]]:
        """Each side's figure, and which of the days are on it."""

    def holds(self) -> bool:
        days, values, _ = self.figures()
        if self.measure == "duration" and self.per == "day":  # of the days that have any
            days, values = days[values > 0], values[values > 0]
        stated, chosen = zip(*self._sides(days), strict=True)
        if not all(map(np.any, chosen)):
            return False
        first, then = (typical(self.measure, values[side]) for side in chosen)
        found = [as_stated(self.measure, value) for value in (first, then)]
        return close((stated, found)) and (then > first if self.direction == "up" else then < first)

    @property
    def has_exceptions(self) -> bool:
        """Whether a side whose count is 0 has events on days that the log covers only in part."""
        if self.measure != "count":
            return False
        diary, codes = self.scope.diary, self.scope.codes(self.labels)
        days = diary.periods.day[diary.acts(codes, self.at_night)[1]]
        return any(side.any() for count, side in self._sides(days) if not count)


class Weekend(Contrast):
    kind = "weekend"
    weekend: float
    weekdays: float

    def _sides(self, days: np.ndarray) -> list[tuple[float, np.ndarray]]:
        return [(self.weekdays, weekday_of(days) < 5), (self.weekend, weekday_of(days) >= 5)]


class Change(Contrast):
    """A step at `time`. A count may add the events of the first and the last month."""

    kind = "change"
    shape: str = "step"
    time: datetime.date
    before: float
    after: float
    before_start: datetime.date
    before_end: datetime.date
    after_start: datetime.date
    after_end: datetime.date
    first_month: datetime.date | None = None
    first_month_count: int | None = None
    last_month: datetime.date | None = None
    last_month_count: int | None = None

    def _sides(self, days: np.ndarray) -> list[tuple[float, np.ndarray]]:
        before, after = days <= day_number(self.before_end), days >= day_number(self.after_start)
        return [(self.before, before), (self.after, after)]

    def figures(self) -> Figures:
        days, values, positions = super().figures()
        kept = (day_number(self.before_start) <= days) & (days <= day_number(self.after_end))
        return Figures(days[kept], values[kept], positions)

    def holds(self) -> bool:
        starts = self.scope.diary.timeline.start[self.figures().positions]
        months = starts.astype("M8[us]").astype("M8[M]")
        monthly = {self.first_month: self.first_month_count, self.last_month: self.last_month_count}
        counts = (n == np.sum(months == np.datetime64(m, "M")) for m, n in monthly.items() if m)
        return self._is_dated_rightly() and super().holds() and all(counts)

    def _is_dated_rightly(self) -> bool:
        return self.before_end + datetime.timedelta(1) == self.time == self.after_start


class GradualChange(Change):
    """Its figures are for the first and the last `stretch`."""

    shape: str = "gradual"
    stretch: Literal["week", "month", "year"]
    change_start: datetime.date  # most of it came between these
    change_end: datetime.date

    def _is_dated_rightly(self) -> bool:
        return self.change_start < self.change_end and self.before_end < self.after_start


class NoChange(Remark):
    """The log was searched for a lasting change, and none was found."""

    kind = "no_change"
    found: Sequence[Finding] = unstated()

    def holds(self) -> bool:
        return not any(isinstance(one.claim, Change | Stopped | ActivityEnds) for one in self.found)


class WeekendsAlike(Remark):
    """The log has whole weekdays and weekend days, and no difference between them was found."""

    kind = "weekends_alike"
    days: np.ndarray = unstated()
    found: Sequence[Finding] = unstated()

    def holds(self) -> bool:
        both = len(np.unique(weekday_of(self.days) >= 5)) == 2
        return both and not any(isinstance(one.claim, Weekend) for one in self.found)


class TooShortForChange(ShortHistory):
    """So few whole days, or cases clear of the log's ends, cannot show a lasting change."""

    kind = "too_short_for_change"
