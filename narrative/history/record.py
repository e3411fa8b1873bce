"""Stating what a log shows: its own times and spellings, for positions in its timeline."""

import dataclasses
from datetime import datetime
from typing import Any

import numpy as np

from narrative.data.log import EventLog
from narrative.history.knowledge import Knowledge
from narrative.history.timeline import Timeline
from narrative.plan import Fact, Kind, Mention, Role


@dataclasses.dataclass(frozen=True, kw_only=True)
class Node:
    """A selected fact. `start` and `end` are instants; a missing event has those it usually has."""

    mention: Mention
    label: int
    start: int
    end: int
    position: int | None = None  # of the event, where the fact is about a single one

    @property
    def told_at(self) -> int:
        return self.end if self.mention.fact.role is Role.WAKING else self.start


@dataclasses.dataclass(frozen=True, eq=False)
class Record:
    """The log that is told, with its timeline and what the domain knows about it."""

    log: EventLog
    timeline: Timeline
    knowledge: Knowledge

    def label(self, position: int) -> str:
        return self.log.label(self.timeline.row[position])

    def start(self, position: int) -> datetime:
        return datetime.fromisoformat(self.log.start_iso(self.timeline.row[position]))

    def end(self, position: int) -> datetime | None:
        timeline = self.timeline
        if timeline.label[position] == timeline.away and position + 1 < len(timeline):
            until_next = timeline.instant[position + 1] - timeline.instant[position]
            if timeline.length[position] == until_next > 0:
                return self.start(position + 1)
        end = self.log.end_iso(self.timeline.row[position])
        known = not np.isnan(self.timeline.seconds[position])
        return datetime.fromisoformat(end) if end and known else None

    def moment(self, time: int) -> datetime:
        """Any time on the log's clock, such as a midnight."""
        return datetime.fromisoformat(self.log.iso(np.datetime64(int(time), "us")))

    def fact(self, kind: Kind, positions: np.ndarray | list[int], **details: Any) -> Fact:
        """A fact about one event, or about several with one label."""
        first, last = int(positions[0]), int(positions[-1])
        if len(positions) == 1:
            details["attributes"] = self.knowledge.attributes(first)
        if len(positions) > 1 or kind is Kind.COUNT:
            details["last_start"] = self.start(last)
        return Fact(
            kind=kind,
            label=self.label(first),
            start=self.start(first),
            end=self.end(last),
            repeats=1 if kind is Kind.COUNT else len(positions),
            **details,
        )

    def node(self, mention: Mention, position: int) -> Node:
        """The node of a fact that starts with the event at `position`."""
        fact, start = mention.fact, int(self.timeline.instant[position])
        return Node(
            mention=mention,
            label=int(self.timeline.label[position]),
            start=start,
            end=start + int(self.timeline.length[position]),
            position=position if fact.last_start is None else None,
        )
