"""What usually follows what in a server's log, and the times when it did or did not."""

import numpy as np

from narrative.claims.claim import unstated
from narrative.claims.servers.lines import Lines
from narrative.claims.servers.signs import Crowd
from narrative.data.times import MINUTE, SECOND

AFTERMATH = 15 * MINUTE  # a judgement: about as long as a release or a restart takes to settle


class BrokenRule(Lines):
    """A message came `amount` times without the `expected` one, which has followed it so many
    `times` `out_of` all. To follow is to come before its next line, or within the `wait`."""

    kind, fact, derived = "missing_sequel", "missing", ("expected",)
    times: int
    out_of: int
    sequel: int = unstated()  # the expected template
    wait: int = unstated()

    @property
    def expected(self) -> str:
        return self.feed.templates.names[self.sequel]

    @property
    def reason(self) -> str:
        return f"not followed by a message that follows it {self.times} times in {self.out_of}"

    def holds(self) -> bool:
        feed, last = self.feed, len(self.feed.times)
        own = np.flatnonzero(feed.templates.codes == self.template)
        sequels = np.append(np.flatnonzero(feed.templates.codes == self.sequel), last)
        nexts = sequels[sequels.searchsorted(own)]
        lags = np.append(feed.times, np.inf)[nexts] - feed.times[own]
        kept = (nexts < np.append(own[1:], last)) | (lags <= self.wait)
        judged = kept | (feed.times[own] + self.wait < feed.times[-1:].clip(feed.end))
        judged &= (own <= self.positions[-1]) | (not feed.earlier_only)
        broken = own[judged & ~kept]
        return (
            (self.times, self.out_of) == (np.sum(kept & judged), judged.sum())
            and 0 < self.amount == feed.count(np.intersect1d(broken, self.within))
            and self.over == bool(sequels[-2] > self.positions[-1])
        )


class Aftermath(Crowd):
    """Errors that came `after` a message, as such errors did so many `times` `out_of` all."""

    kind, fact, derived = "aftermath", "burst", ("after", "within_seconds")
    times: int
    out_of: int
    usual_lines: float  # the median of the other times
    worse: bool
    opener: int = unstated()  # the message's template
    occasions: np.ndarray = unstated()  # for each time, its moment and the end of its errors
    least: int = unstated()  # errors that count as following it

    within_seconds = AFTERMATH // SECOND

    @property
    def after(self) -> str:
        return self.feed.templates.names[self.opener]

    @property
    def reason(self) -> str:
        return f"{self.amount} errors after a message, where {self.usual_lines:.0f} are usual"

    def holds(self) -> bool:
        feed, (starts, ends) = self.feed, self.occasions
        errors = self.alike(np.arange(len(feed.times)))
        followed = feed.lines(starts, starts + AFTERMATH, errors) >= self.least
        own = (starts <= self.start) & (self.start < starts + AFTERMATH)
        usual = np.median(feed.lines(starts, ends, errors)[followed & ~own])
        return bool(
            super().holds()
            and np.isin(starts, feed.times[feed.templates.codes == self.opener]).all()
            and (followed & own).any()
            and (self.times, self.out_of, self.usual_lines) == (followed.sum(), len(starts), usual)
            and (not self.worse or self.amount > usual)
        )
