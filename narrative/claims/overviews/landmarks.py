"""Claims about the dates in one subject's log that a reader must not miss."""

import datetime

import numpy as np

from narrative.claims.overviews.scopes import OverviewClaim, close
from narrative.data.times import DAY, date_of


class Occurred(OverviewClaim):
    """The label was recorded on these dates, and on no other."""

    kind = "occurred"
    dates: tuple[datetime.date, ...]

    def holds(self) -> bool:
        positions = self.scope.diary.events(self.scope.codes(self.labels)[0])[0]
        return list(self.dates) == sorted({self.scope.record.start(at).date() for at in positions})


class ActivityEnds(OverviewClaim):
    """The subject's last act began at `time`, and the log goes on `until` a later date.

    The `labels` are all that other people did in the subject's record since.
    """

    kind = "activity_ends"
    time: datetime.datetime
    until: datetime.date

    def holds(self) -> bool:
        record, owned = self.scope.record, self.scope.diary.periods.owned
        timeline, last = record.timeline, owned.stop - 1
        while last > owned.start and record.domain.others.matches(record.label(last)):
            last -= 1
        later = {*self.scope.names(*timeline.label[last + 1 : owned.stop])}
        found = record.start(last), date_of(timeline.start.max() // DAY), later
        return found == (self.time, self.until, {*self.labels}) and self.time.date() < self.until


class Stopped(OverviewClaim):
    """One of the labels came on a `share` of the whole days from `first` to `last`, and none since.

    The subject did other things on `days_since` days after that.
    """

    kind = "stopped"
    concern: str | None = None  # where the labels are all of one concern's
    first: datetime.date
    last: datetime.date
    share: float
    days_since: int

    def holds(self) -> bool:
        diary, codes = self.scope.diary, self.scope.codes(self.labels)
        positions = np.concatenate([diary.events(code)[0] for code in codes])
        dates = [self.scope.record.start(at).date() for at in (positions.min(), positions.max())]
        days = np.flatnonzero(diary.has_any(codes))
        during, since = diary.whole[days[0] : days[-1] + 1], diary.attended[days[-1] + 1 :]
        share = diary.whole[days].sum() / during.sum()
        return dates == [self.first, self.last] and close(
            (self.share, share), (self.days_since, since.sum())
        )
