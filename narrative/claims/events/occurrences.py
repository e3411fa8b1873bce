"""That an event happened, and what was odd about it."""

import enum
from datetime import datetime

import numpy as np

from narrative.claims.claim import Usual, unstated
from narrative.claims.events.base import LogClaim, OfEvents
from narrative.claims.findings import Finding
from narrative.data.times import DAY, SECOND, SLOT, SLOTS

_NEAR = 5  # slots on either side of a start's own
_SECONDS_A_DAY = DAY // SECOND


class Role(enum.StrEnum):
    MIDDLE = "middle"
    FIRST = "first"  # the period's first event
    LAST = "last"  # the period's last event, as far as the log goes
    WAKING = "waking"  # the sleep that opens a period, told by its end
    RETIRING = "retiring"  # the sleep that closes a period, told by its start


class Oddity(enum.StrEnum):
    TIME = "time"  # rare at that time of day
    ORDER = "order"  # rare after the event before it
    WEEKDAY = "weekday"  # rare on that day of the week
    RARE = "rare"  # in few of the routine's periods, at any time
    NEW = "new"  # nowhere in the routine


class Event(OfEvents):
    """The label was recorded then, `repeats` times."""

    kind = "event"
    repeats: int = 1
    rows: int | None = None  # where some are parts of one act, and so there are more of them
    role: Role = Role.MIDDLE
    as_usual: bool = False  # it often starts at about that hour
    oddity: Oddity | None = None

    @property
    def is_waking(self) -> bool:
        return self.role is Role.WAKING and self.end is not None

    @property
    def told_time(self) -> datetime:
        """An opening sleep is told by its end."""
        return self.end if self.role is Role.WAKING and self.end else self.start

    def holds(self) -> bool:
        own, rows = self.period.positions, len(self.positions)
        acts = self.period.record.acts.count(self.positions) if self.rows else rows
        ends = {Role.FIRST: own.start, Role.LAST: own.stop - 1}
        return (
            super().holds()
            and (self.repeats, self.rows or self.repeats) == (acts, rows)
            and ends.get(self.role, self.positions[0]) in self.positions
            and (not self.as_usual or self._periods_near(()) > 0)
        )

    def _periods_near(self, weekdays: tuple[int, ...]) -> int:
        """How many of the routine's periods start the label near one of these events' times."""
        known = self.period.known
        positions, owners = known.events(self.code)
        own = np.unique(self.period.record.timeline.start[self.positions] % DAY // SLOT)
        apart = (known.timeline.start[positions, None] // SLOT - own + _NEAR) % SLOTS
        near = np.unique(owners[(apart <= 2 * _NEAR).any(axis=1)])
        return int(self.period.peers(weekdays)[near].sum())


class OddLabel(Event):
    """Only `seen[0]` of the routine's `seen[1]` periods, on those `weekdays`, have the label."""

    seen: tuple[int, int]
    weekdays: tuple[int, ...] = ()

    def holds(self) -> bool:
        known = self.period.known
        recorded = known.periods.stop > known.periods.first
        peers = self.period.peers(self.weekdays) & (known.whole | (recorded & (not self.weekdays)))
        seen = (peers & known.has_any([self.code])).sum(), peers.sum()
        is_new = self.oddity is Oddity.NEW
        return super().holds() and self.seen == seen and not (is_new and seen[0])


class OddTime(Event):
    """Only `nearby` of the routine's periods start it near then. Most starts lie in `usual`."""

    oddity: Oddity | None = Oddity.TIME
    usual: Usual | None = None  # in seconds after midnight
    nearby: int | None = None
    weekdays: tuple[int, ...] = ()

    def holds(self) -> bool:
        if self.nearby not in (None, self._periods_near(self.weekdays)):
            return False
        seconds = self.period.record.timeline.start[self.positions] / SECOND
        usual = self.usual or Usual(low=0, high=0)
        inside = (seconds - usual.low) % _SECONDS_A_DAY < (usual.high - usual.low) % _SECONDS_A_DAY
        return super().holds() and not inside.any()


class OddBedtime(OddTime):
    late: float  # seconds after the routine's median bedtime

    def holds(self) -> bool:
        first, stop = self.period.held
        median = np.nanmedian(np.delete(self.period.known.bedtimes, slice(first, stop + 1)))
        late = self.period.record.timeline.start[self.positions[0]] / SECOND - median
        return super().holds() and bool((late - self.late + 0.5) % _SECONDS_A_DAY < 1)


class Instead(LogClaim):
    """The label did not come at that place, though in the routine it follows the event before."""

    kind = "instead"

    def holds(self) -> bool:
        timeline, known = self.period.record.timeline, self.period.known.timeline
        before, actual = timeline.label[self.positions[0] - 1 :][:2]
        successors = known.label[1:][(known.label[:-1] == before) & (known.depth[1:] > 0)]
        return timeline.labels[self.code] == self.label and actual != self.code in successors


class OddOrder(Event):
    """It seldom follows the event before it."""

    oddity: Oddity | None = Oddity.ORDER
    after: str | None = None  # in a case, the step before
    endings: tuple[int, int] | None = None  # how often `after` ended a case, of all its events
    expected: Finding[Instead] | None = unstated(default=None)

    def holds(self) -> bool:
        record, known, before = self.period.record, self.period.known, self.positions[0] - 1
        if self.endings:
            positions, owners = known.events(record.timeline.label[before])
            others = self.period.peers()[owners]
            if self.endings != (
                (known.periods.stop[owners] == positions + 1)[others].sum(),
                others.sum(),
            ):
                return False
        return super().holds() and self.after in (None, record.label(before))
