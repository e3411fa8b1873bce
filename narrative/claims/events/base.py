"""What the claims about a log share: a label, the period that they are about, and its events."""

import dataclasses
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from narrative.claims.claim import Claim, plain, unstated
from narrative.history.record import Excerpt

_MOST_QUOTED = 5  # events in a claim's evidence
_UNSAID = {"repeats": 1, "role": "middle"}  # JSON leaves these out, as it does what is false


@dataclasses.dataclass(frozen=True)
class LoggedEvent:
    time: datetime
    label: str
    end: datetime | None
    subject: str | None = None  # for a text about several cases

    def to_json(self) -> dict[str, Any]:
        return {name: plain(value) for name, value in vars(self).items() if value}


class LogClaim(Claim):
    label: str
    concern: str | None = None  # what the domain or `--watch` calls the activities that matter
    period: Excerpt = unstated()
    code: int = unstated()  # of the label, which its aliases share
    positions: Sequence[int] = unstated(default=())  # of its events

    @property
    def names(self) -> tuple[str, ...]:
        """The labels that it is about."""
        return (self.label,)

    @property
    def moments(self) -> tuple[datetime, ...]:
        """The times that it is about."""
        return ()

    def evidence(self) -> list[LoggedEvent]:
        record = self.period.record
        quoted = dict.fromkeys([*self.positions[: _MOST_QUOTED - 1], *self.positions[-1:]])
        return [LoggedEvent(record.start(at), record.label(at), record.end(at)) for at in quoted]

    def stated(self) -> dict[str, Any]:
        fields = ((name, one) for name, one in super().stated().items() if one is not False)
        return {name: one for name, one in fields if one not in ((), _UNSAID.get(name))}

    def as_fact(self) -> dict[str, Any]:
        return {"kind": self.kind, "label": self.label, "start": None, "end": None} | self.stated()


class OfEvents(LogClaim):
    """The first of its events begins at `start`, and the last at `last_start` and ends at `end`."""

    start: datetime
    end: datetime | None
    last_start: datetime | None = None  # None for a single event

    @property
    def moments(self) -> tuple[datetime, ...]:
        return tuple(at for at in (self.start, self.last_start, self.end) if at)

    def holds(self) -> bool:
        record, first, last = self.period.record, self.positions[0], self.positions[-1]
        logged = record.label(first), record.start(first), record.start(last), record.end(last)
        alike = (record.timeline.label[self.positions] == self.code).all()
        stated = self.label, self.start, self.last_start or self.start, self.end
        return bool(alike) and logged == stated


class Untimed(LogClaim):
    """It is about no one event."""

    near: int = unstated()  # the time of the events that it is told among
