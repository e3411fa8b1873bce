"""That a label came more or less than usual, or not at all."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any, Literal

import numpy as np

from narrative.claims.claim import Claim, Evidence, Usual, unstated
from narrative.claims.events.base import LogClaim, OfEvents, Untimed
from narrative.claims.events.occurrences import OddBedtime
from narrative.data.times import date_of

Figure = Literal["count", "duration"]


class Tally(LogClaim):
    """A figure for one period, against the routine's periods on those `weekdays`, or on all."""

    weekdays: tuple[int, ...] = ()
    day: datetime | None = None  # the period's start, in a text that covers several

    @property
    def sums_up(self) -> bool:
        """Whether it is about its period as a whole, rather than a time in it."""
        return True

    def holds(self) -> bool:
        return self.day is None or self.day.date() == date_of(self.period.day)


class Missing(Tally, Untimed):
    """The period lacks the label, though `seen[0]` of the routine's `seen[1]` periods have it."""

    kind = "missing"
    seen: tuple[int, int]
    labels: tuple[str, ...] = ()  # all of them, where several are absent together
    without: tuple[datetime, datetime] | None = None  # the events on either side of the absence
    not_yet: bool = False  # the log stops before the period does
    last: date | None = None  # for a habit that has stopped, when it was last recorded

    @property
    def names(self) -> tuple[str, ...]:
        return self.labels or (self.label,)

    def holds(self) -> bool:
        record, known, own = self.period.record, self.period.known, self.period.positions
        codes = [record.timeline.labels.index(label) for label in self.names]
        if self.without:
            if self.without != tuple(map(record.start, self.positions)):
                return False
            own = range(self.positions[0] + 1, self.positions[1])
        peers = np.flatnonzero(self.period.peers(self.weekdays) & known.whole)
        if len(peers) > self.seen[1] and self.seen[0] == self.seen[1]:  # a habit that began lately
            peers = peers[peers < self.period.held[0]][-self.seen[1] :]
        if self.last:
            first = own.start - record.timeline.depth[min(own.start, len(record.timeline) - 1)]
            earlier = np.flatnonzero(np.isin(record.timeline.label[first : own.start], codes))
            if not len(earlier) or record.start(first + earlier[-1]).date() != self.last:
                return False
        absent = not np.isin(record.timeline.label[own], codes).any()
        seen = known.has_any(codes)[peers].sum(), len(peers)
        return super().holds() and absent and self.seen == seen


class Amount(Tally, OfEvents):
    amount: float
    usual: Usual
    night: date | None = None  # for a figure from bedtime to getting up, the date of its evening

    @property
    def is_more(self) -> bool:
        return self.amount > self.usual.high

    @property
    def is_less(self) -> bool:
        return self.amount < self.usual.low

    @property
    def _is_news(self) -> bool:
        return self.is_more or self.is_less

    @property
    def sums_up(self) -> bool:
        return not self.night

    def holds(self) -> bool:
        if self.night:
            evening = self.period.record.start(self.period.positions[0]) - timedelta(hours=12)
            if self.night != evening.date():
                return False
        return self._is_news and Tally.holds(self) and OfEvents.holds(self)

    def _all_events(self) -> np.ndarray:
        own = np.array(self.period.positions)
        return own[self.period.record.timeline.label[own] == self.code]


class Count(Amount):
    """The label came `amount` times."""

    kind = "count"
    not_yet: bool = False  # that is the count so far
    rows: int | None = None  # where some are parts of one act, and so there are more of them

    def holds(self) -> bool:
        own = self._all_events()
        counted = self.period.record.acts.count(own), len(own)
        return super().holds() and counted == (self.amount, self.rows or self.amount)


class Duration(Amount):
    """An event took `amount` seconds or, with `total`, all the label's `repeats` events did."""

    kind = "duration"
    repeats: int = 1
    total: bool = False
    elsewhere: float | None = None  # the seconds of a night's `amount` that were slept out of bed
    naps: Sequence[int] = unstated(default=())  # the positions of that sleep

    @property
    def sums_up(self) -> bool:
        return self.total and not self.night

    def holds(self) -> bool:
        # Only a total can be too short, since a night may come in parts.
        own = self.positions if self.is_more and not self.total else self._all_events()
        record = self.period.record
        seconds = record.timeline.seconds[own].sum()
        added = sum(record.timeline.seconds[at] for at in self.naps)
        adds_up = np.allclose((seconds + added, added), (self.amount, self.elsewhere or 0), 1e-9)
        asleep = all(record.domain.elsewhere.matches(record.label(at)) for at in self.naps)
        return super().holds() and len(own) == self.repeats and adds_up and asleep


class PartlyElsewhere(Duration):
    """A night whose news is where it was slept. Its length is not set against the usual."""

    is_more = is_less = False

    @property
    def _is_news(self) -> bool:
        return bool(self.elsewhere)


class Drift(Untimed):
    """A typical day's figure is `amount` in this week, and was `before` in the first of `weeks`."""

    kind = "drift"
    measure: Figure
    amount: float
    before: float
    weeks: int
    values: np.ndarray = unstated()  # each day's figure
    ages: np.ndarray = unstated()  # and how many weeks ago it was

    def holds(self) -> bool:
        medians = [np.median(self.values[self.ages == age]) for age in (0, self.weeks - 1)]
        return medians == [self.amount, self.before]

    def as_fact(self) -> dict[str, Any]:
        fact = super().as_fact()
        drift = {name: fact.pop(name) for name in ("before", "weeks")}
        return fact | {"kind": fact.pop("measure"), "drift": drift}


class Run(Claim):
    """The same held of each day or night from `first` to `last`, with figures within `amounts`."""

    kind = "run"
    worst: LogClaim
    first: date
    last: date
    amounts: Usual | None
    days: Sequence[LogClaim] = unstated()

    def holds(self) -> bool:
        nightly = isinstance(self.worst, Amount) and self.worst.night
        dates = {
            getattr(one, "night", None) if nightly else date_of(one.period.day) for one in self.days
        }
        return (
            dates == set(dates_between(self.first, self.last))
            and self.amounts == range_of(self.days)
            and all(one.holds() for one in self.days)
        )

    def evidence(self) -> list[Evidence]:
        return [event for one in self.days for event in one.evidence()[:1]]

    def as_fact(self) -> dict[str, Any]:
        run = {"first": self.first, "last": self.last, "amounts": self.amounts}
        return self.worst.as_fact() | {"run": run}


def dates_between(first: date, last: date) -> list[date]:
    return [first + timedelta(days=number) for number in range((last - first).days + 1)]


def range_of(claims: Sequence[LogClaim]) -> Usual | None:
    """The least and the greatest of their figures, if they have any."""
    figures = [one.amount for one in claims if isinstance(one, Amount)]
    figures += [one.late for one in claims if isinstance(one, OddBedtime)]
    return Usual(low=min(figures), high=max(figures)) if figures else None
