"""The messages of a log's story (§5.2): a mention for each clause, and their links."""

import dataclasses
import enum
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from narrative.claims.events.amounts import Duration, Run
from narrative.claims.events.base import OfEvents, Untimed
from narrative.claims.events.occurrences import Event, Instead, Oddity, Role
from narrative.claims.findings import Severity
from narrative.domains.associations import Association
from narrative.planning.network import Edge
from narrative.planning.planner import Message


class Relation(enum.StrEnum):
    SEQUENCE = "sequence"  # only ever from an event to one that starts strictly later
    CONTRAST = "contrast"
    INSTEAD = "instead"
    CONJUNCTION = "conjunction"
    REPETITION = "repetition"  # only ever from an event to a later one with the same label


@dataclasses.dataclass(frozen=True, kw_only=True)
class Link:
    """The thread's edge from a mention told earlier."""

    parent: "Mention"
    association: Association
    relations: tuple[Relation, ...]  # Table 2; none for temporal proximity
    refers_back: bool = False  # the marker must restate `parent`, which is not the main event
    shared: tuple[str, str] | None = None  # for `SIMILARITY`, the column and its value


@dataclasses.dataclass(frozen=True, eq=False)
class Mention(Message):
    """A clause: its main finding, then any unusual duration and what was expected instead."""

    link: Link | None = None  # None for the first of a thread
    carries_on: bool = False  # it is planned as part of the sentence before it

    @functools.cached_property
    def claim(self) -> Any:
        """The main claim, or the worst of a run of days."""
        main = self.findings[0].claim
        return main.worst if isinstance(main, Run) else main

    @property
    def is_run(self) -> bool:
        return isinstance(self.findings[0].claim, Run)

    @property
    def is_event(self) -> bool:
        return isinstance(self.claim, Event)

    @property
    def alerts(self) -> bool:
        return self.severity is Severity.ALERT

    @property
    def role(self) -> Role:
        return self.claim.role if self.is_event else Role.MIDDLE

    @property
    def oddity(self) -> Oddity | None:
        return self.claim.oddity if self.is_event else None

    @property
    def duration(self) -> Duration | None:
        return self._satellite(Duration)

    @property
    def instead(self) -> Instead | None:
        return self._satellite(Instead)

    @property
    def position(self) -> int | None:
        """That of its event, where it is about a single one."""
        single = isinstance(self.claim, OfEvents) and self.claim.last_start is None
        return int(self.claim.positions[0]) if single else None

    @functools.cached_property
    def span(self) -> tuple[int, int]:
        """The instants of its first event, or those near which it is told."""
        claim, timeline = self.claim, self.claim.period.record.timeline
        if isinstance(claim, Untimed):
            at = min(claim.period.positions.start, len(timeline) - 1)
            near = claim.near + int(timeline.instant[at] - timeline.start[at])
            return near, near
        start = int(timeline.instant[claim.positions[0]])
        return start, start + int(timeline.length[claim.positions[0]])

    @property
    def told_at(self) -> int:
        return self.span[self.role is Role.WAKING]

    @functools.cached_property
    def attributes(self) -> tuple[tuple[str, str], ...]:
        """A single event's arguments and circumstances, by column."""
        claim, record = self.claim, self.claim.period.record
        if not (isinstance(claim, OfEvents) and len(claim.positions) == 1):
            return ()
        row = record.timeline.row[claim.positions[0]]
        values = ((name, column.name(row)) for name, column in record.columns.items())
        return tuple((name, value) for name, value in values if value is not None)

    def _satellite(self, kind: type) -> Any:
        return next((one.claim for one in self.findings[1:] if isinstance(one.claim, kind)), None)


class Draft(NamedTuple):
    """What a story mentions, and the associations that its thread may follow."""

    mentions: Sequence[Mention]
    edges: Sequence[Edge]


class Alert(Mention):
    """A mention that leads its text, instead of taking its place in the thread."""


@dataclasses.dataclass(frozen=True, eq=False)
class Passage(Message):
    """The mentions of one paragraph, in order."""

    mentions: tuple[Mention, ...]

    @classmethod
    def of(cls, mentions: Sequence[Mention]) -> "Passage":
        return cls([one for mention in mentions for one in mention.findings], tuple(mentions))


class Gaps(Message):
    """The gaps in a recording, which share a sentence."""
