"""What may stand out in a server's log, and be part of an incident."""

import functools
from typing import Any

import numpy as np

from narrative.claims.claim import unstated
from narrative.claims.remarks import NothingBetween
from narrative.claims.servers.lines import Lines, shortened
from narrative.claims.servers.values import dominant_values, text_of
from narrative.data.log import Level
from narrative.data.times import DAY, SECOND
from narrative.files import one_line
from narrative.history.feed import ENOUGH_HISTORY
from narrative.reading.text_logs.lines import REQUEST_MARK
from narrative.reading.text_logs.templates import VALUE


class Crowd(Lines):
    """Many lines, most of which may mention the same host, user or other `values`."""

    repeats_others: bool = unstated(default=False)  # other signs tell them

    @functools.cached_property
    def values(self) -> dict[str, int]:
        if self.repeats_others:
            return {}
        return dominant_values(self.feed, self.positions, self.template)

    def holds(self) -> bool:
        own = self.alike(self.within)
        return super().holds() and all(
            count <= self.feed.count(own[[value in text_of(self.feed, at) for at in own]])
            for value, count in self.values.items()
        )

    def stated(self) -> dict[str, Any]:
        return super().stated() | ({"values": self.values} if self.values else {})


class Burst(Crowd):
    """Lines came faster than `usual`, which counts lines a second and is None if unknown."""

    kind, derived = "burst", ("rate", "usual_rate")
    usual: float | None = unstated()
    new: bool = False

    @property
    def pace(self) -> float:
        return self.amount * SECOND / max(self.end - self.start, SECOND)

    @property
    def rate(self) -> float:
        return self.pace * 60

    @property
    def usual_rate(self) -> float | None:
        return self.usual and self.usual * 60

    @property
    def reason(self) -> str:
        seconds = (self.end - self.start) / SECOND
        usual = (self.usual or 0) * seconds
        return f"{self.amount} lines in {seconds:.0f} s, where {usual:.2g} are usual"

    def holds(self) -> bool:
        around = self.alike(np.arange(*self.feed.times.searchsorted(self.feed.window(self.start))))
        return (
            super().holds()
            and self.pace > (self.usual or 0)
            and (self.usual != 0 or self._is_usually_absent(around))
            and (self.over or self.feed.end - self.end <= max(self.end - self.start, SECOND))
            and (not self.new or _is_first(self))
        )

    def _is_usually_absent(self, around: np.ndarray) -> bool:
        """On most other days, or else in all the rest of a short record."""
        feed, others = self.feed, np.setdiff1d(around, self.within)
        if not len(others) or feed.history(self.start) < ENOUGH_HISTORY:
            return not len(others)
        days = feed.other_days(self.start).shape[1]
        return 2 * feed.precedents(self.start, feed.times[others]) < days


class RareLines(Lines):
    """Lines that are new, fatal or watched. So many of the days around have such lines too."""

    kind, fact = "rare_lines", "event"
    new: bool
    other_days: int

    @property
    def reason(self) -> str:
        return "never seen before" if self.new else super().reason

    def holds(self) -> bool:
        feed = self.feed
        around = self.alike(np.arange(*feed.times.searchsorted(feed.window(self.start))))
        days = np.setdiff1d(feed.day(feed.times[around]), feed.day(self.start))
        return super().holds() and (_is_first(self) if self.new else len(days) == self.other_days)


def _is_first(claim: Lines) -> bool:
    earlier = claim.feed.templates.codes[: claim.feed.times.searchsorted(claim.start)]
    return claim.template not in earlier


class ErrorShare(Crowd):
    """Errors were more than their usual share of the `total` lines."""

    kind, fact, derived = "error_share", "trend", ("share",)
    level: Level = unstated(default=Level.ERROR)
    total: int
    usual_share: float
    at_most: bool  # The usual share counts the lines of a saved routine that may have been errors.
    daily: bool = False  # of a whole day, rather than of a burst

    @property
    def share(self) -> float:
        return self.amount / self.total

    @property
    def reason(self) -> str:
        return f"{self.amount} errors in {self.total} lines, where {self.usual_share:.2%} is usual"

    def holds(self) -> bool:
        counted = self.total == self.feed.count(self.within)
        return super().holds() and counted and self.share > self.usual_share


class MissedRuns(Lines):
    """A message that comes `every` so many seconds was due `amount` times, and did not come."""

    kind, fact = "missed_runs", "missing"
    every: float
    wait: int = unstated()  # how long after its end that came to be known

    @property
    def label(self) -> str:
        """Its own wording, since other jobs of its template may well have run."""
        wording = self.feed.wordings.name(int(self.positions[0])) or ""
        if REQUEST_MARK in wording:
            return super().label
        return shortened(one_line(wording.replace("0", VALUE)))

    @property
    def reason(self) -> str:
        return f"due every {self.every:.0f} s, and absent {self.amount} of those times"

    def holds(self) -> bool:
        feed, period = self.feed, self.every * SECOND
        times = feed.times[feed.templates.codes == self.template]
        soonest, latest = (times.searchsorted(times + share * period) for share in (0.85, 1.2))
        return bool(
            feed.wordings.codes[self.positions[0]] not in feed.wordings.codes[self.within]
            and (self.start - feed.times[self.positions[0]]) % period == 0
            and 0 < self.amount <= (self.end - self.start) // period + 1
            and (soonest < latest).sum() >= 3
        )


class Silence(NothingBetween, Lines):
    """There was no line between the two times, or none of the `template` while others went on."""

    fact, derived = "silence", ("usual_lines",)
    usual_lines: float | None

    @property
    def reason(self) -> str:
        return f"no line for {(self.end - self.start) / SECOND:.0f} s"

    def times_around(self) -> tuple[np.ndarray, int, int]:
        own = slice(None) if self.template is None else self.feed.templates.codes == self.template
        return self.feed.times[own], self.start, self.end

    def holds(self) -> bool:
        times = self.times_around()[0]
        ends = self.end in times if self.over else times[-1] < self.end == self.feed.end
        alone = self.template is None or len(self.within) > 2
        return super().holds() and self.start in times and bool(ends) and alone


class SilentOrigin(Silence):
    """One host, file or source had no line, while others went on."""

    origin: str  # which of those three it is
    name: str

    def times_around(self) -> tuple[np.ndarray, int, int]:
        column = self.feed.origins[self.origin]
        return self.feed.times[column.codes == column.names.index(self.name)], self.start, self.end

    def holds(self) -> bool:
        return super().holds() and len(self.within) > 2


def told_span(sign: Lines) -> tuple[int, int]:
    """When periods tell a sign. A message that has stopped is old news after a day."""
    if isinstance(sign, Silence) and sign.template is not None:
        return sign.start, min(sign.end, sign.start + DAY)
    return sign.start, sign.end + getattr(sign, "wait", 0)
