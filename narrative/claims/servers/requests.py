"""What may go wrong with requests and logins, though no line is an error."""

import numpy as np

from narrative.claims.claim import unstated
from narrative.claims.servers.lines import Lines
from narrative.data.log import Doubt, Level
from narrative.history.feed import Feed

FIRST_FAILING = 4  # the first digit of a status
ABANDONED = (460, 499)  # what Amazon's balancers and nginx write when the client has left
LEAST_TIMED = 20  # requests that show a usual duration


def successes(feed: Feed) -> np.ndarray:
    return np.flatnonzero((feed.outcomes > 0) & (feed.outcomes < FIRST_FAILING))


def are_abandoned(claim: Lines) -> bool:
    rows = claim.feed.rows[claim.positions]
    return bool((rows >= 0).all() and np.isin(claim.feed.messages.statuses[rows], ABANDONED).all())


class Unserved(Lines):
    """So many requests came, and none of them succeeded."""

    kind = "unserved"
    level: Level = unstated(default=Level.WARNING)

    @property
    def reason(self) -> str:
        return f"{self.amount} requests, and no success"

    def alike(self, positions: np.ndarray) -> np.ndarray:
        return positions[self.feed.outcomes[positions] >= FIRST_FAILING]

    def holds(self) -> bool:
        times = self.feed.times[successes(self.feed)]
        ended = bool((times > self.end).any())
        served = ((self.start <= times) & (times <= self.end)).any()
        return super().holds() and not served and self.over == ended


class Slow(Lines):
    """The median request `took` far longer than those before, or than all others at the start."""

    kind, derived = "slow", ("unit",)
    took: float
    usual_took: float

    @property
    def unit(self) -> str | None:
        rows = self.feed.rows[self.positions]
        return None if (self.feed.messages.doubts[rows] & Doubt.UNIT.value).any() else "seconds"

    @property
    def reason(self) -> str:
        return f"a median time of {self.took:.3g}, where {self.usual_took:.3g} is usual"

    def alike(self, positions: np.ndarray) -> np.ndarray:
        feed = self.feed
        own = positions[~np.isnan(feed.took[positions]) & feed.heeded[positions]]
        return own if self.template is None else own[feed.templates.codes[own] == self.template]

    def holds(self) -> bool:
        feed, everything = self.feed, self.alike(np.arange(len(self.feed.times)))
        took = np.median(feed.took[self.alike(self.within)])
        usual = usual_took(feed, everything, self.start, self.end)
        return super().holds() and bool(self.took == took > usual == self.usual_took)


def usual_took(feed: Feed, timed: np.ndarray, start: int, end: int) -> float:
    """The median of the `timed` requests in the days before a stretch, or else after it too."""
    low, high = feed.window(start)
    edges = timed.searchsorted(feed.times.searchsorted([low, start, end + 1, max(high, end + 1)]))
    own = timed[edges[0] : edges[1]]
    if len(own) < LEAST_TIMED:
        own = np.append(own, timed[edges[2] : edges[3]])
    return float(np.median(feed.took[own])) if len(own) >= LEAST_TIMED else np.nan


class LateLogin(Lines):
    """A login succeeded after so many `failures` with the same address or user, its `value`."""

    kind = "login_after_failures"
    value: str
    failures: int
    since: int  # the first of them
    failed: np.ndarray = unstated()

    @property
    def reason(self) -> str:
        return f"a success after {self.failures} failed logins"

    def holds(self) -> bool:
        feed, (success,) = self.feed, self.positions.tolist()
        return bool(
            all(
                self.value in feed.messages.entry(feed.rows[at])
                for at in (success, *self.failed.tolist())
            )
            and self.failures == feed.count(self.failed)
            and (self.since, self.start) == (feed.times[self.failed[0]], feed.times[success])
            and self.failed[-1] < success
            and self.amount == feed.counts[success]
        )
