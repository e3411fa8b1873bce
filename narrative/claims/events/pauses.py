"""Time in which nothing was recorded: a case's wait, a log's silence, and the remarks on it."""

import math
import sys
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from narrative.claims.claim import Usual, unstated
from narrative.claims.events.base import Untimed
from narrative.claims.remarks import NothingBetween, RecordEnds, Remark
from narrative.data.times import elapsed, instant_of

_TOLERANCE = 1e-3  # seconds


class Pause(NothingBetween, Untimed):
    """It lasted `amount` seconds. Its first position is that of the event before it."""

    start: datetime
    end: datetime
    amount: float
    usual: Usual | None
    not_yet: bool = False  # it still goes on

    @property
    def moments(self) -> tuple[datetime, ...]:
        return self.start, self.end

    def times_around(self) -> tuple[np.ndarray, int, int]:
        timeline = self.period.record.timeline
        subject = int(timeline.bounds.searchsorted(self.positions[0], "right")) - 1
        end = sys.maxsize if self.not_yet else instant_of(self.end)
        return timeline.instant[timeline.positions(subject)], instant_of(self.start), end

    def holds(self) -> bool:
        lasted = math.isclose(self.amount, elapsed(self.start, self.end), abs_tol=_TOLERANCE)
        return super().holds() and lasted and (self.usual is None or self.amount > self.usual.high)


class Wait(Pause):
    """A case waited from the step `after` to the step `label`. If it still waits, both are one."""

    kind = "wait"
    after: str
    any_step: bool = False  # `usual` is the time from `after` to whatever step is next

    def holds(self) -> bool:
        record, first, last = self.period.record, self.positions[0], self.positions[-1]
        steps = record.label(first), record.label(last), record.end(first) or record.start(first)
        reached = self.not_yet or self.end == record.start(last)
        return super().holds() and reached and steps == (self.after, self.label, self.start)


class Silence(Pause):
    """Nothing was recorded after an event with `label`."""

    kind = "silence"


class Silences(Silence):
    """Between `start` and `end` came `repeats` silences, which add up to `amount`."""

    repeats: int
    parts: Sequence[Silence] = unstated()

    def holds(self) -> bool:
        parts = self.parts
        figures = len(parts), parts[0].start, parts[-1].end, sum(one.amount for one in parts)
        stated = self.repeats, self.start, self.end, self.amount
        return figures == stated and all(one.holds() for one in parts)


class LogEnds(RecordEnds):
    """The whole log ends then, which is later than this subject's last event."""


class SoFar(RecordEnds):
    """The record ends at the present moment."""


class NotOver(Remark):
    """No whole period follows an incident, so the log cannot show that it is over."""

    kind = "not_over"
    later: np.ndarray = unstated()  # whether each later period is whole

    def holds(self) -> bool:
        return len(self.later) <= 1 and not self.later.any()
