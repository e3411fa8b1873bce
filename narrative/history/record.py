"""Stating what a log shows: its own times and spellings, for positions in its timeline."""

import dataclasses
import functools
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

import numpy as np

from narrative.data.groups import by_key
from narrative.data.log import Categories, EventLog
from narrative.data.times import SECOND
from narrative.domains import Domain, ManualRule, label_key
from narrative.history.acts import Acts
from narrative.history.diary import Diary
from narrative.history.timeline import NONE, Timeline

LONGEST_TROUBLE = 7  # days; what lasts longer becomes part of what is usual


@dataclasses.dataclass(frozen=True, eq=False)
class Record:
    """The log that is told, with its timeline and what the domain knows about it (§4.2)."""

    log: EventLog
    timeline: Timeline
    domain: Domain

    def label(self, position: int) -> str:
        return self.log.label(self.timeline.row[position])

    def start(self, position: int) -> datetime:
        return _moment(self.log.starts, self.log.start_offsets, self.timeline.row[position])

    def end(self, position: int) -> datetime | None:
        timeline = self.timeline
        if timeline.label[position] == timeline.away and position + 1 < len(timeline):
            until_next = timeline.instant[position + 1] - timeline.instant[position]
            if timeline.length[position] == until_next > 0:
                return self.start(position + 1)
        row = timeline.row[position]
        if np.isnan(timeline.seconds[position]) or np.isnat(self.log.ends[row]):
            return None
        return _moment(self.log.ends, self.log.end_offsets, row)

    def moment(self, time: int) -> datetime:
        """Any time on the log's clock, such as a midnight."""
        return datetime.fromisoformat(self.log.iso(np.datetime64(int(time), "us")))

    @functools.cached_property
    def acts(self) -> Acts:
        return Acts(self.timeline, self.domain)

    @functools.cached_property
    def columns(self) -> dict[str, Categories]:
        """Those that hold the domain's arguments and circumstances."""
        wanted = {*map(label_key, (*self.domain.arguments, *self.domain.circumstances))}
        return {name: own for name, own in self.log.attributes.items() if label_key(name) in wanted}

    def row_name(self, label: str) -> str:
        """What a chart calls a label's row, which the log's labels of one type share."""
        own = self._spellings.get(self.domain.canonical(label), [label])
        return ", ".join(own[:2] + ["…"] * (len(own) > 2))

    def manual_instances(self, first: int, stop: int) -> Iterator[tuple[int, int, ManualRule]]:
        """For each rule, each consequent from `first` up to `stop` with its latest antecedent."""
        timeline = self.timeline
        for rule in self.domain.rules:
            sources, targets = (
                first + np.flatnonzero(timeline.label[first:stop] == self._codes.get(key, NONE))
                for key in map(label_key, (rule.first, rule.then))
            )
            for target in targets[targets > sources.min(initial=stop)].tolist():
                source = int(sources[sources.searchsorted(target) - 1])
                over = timeline.instant[source] + timeline.length[source]
                if rule.within is None or timeline.instant[target] - over <= rule.within * SECOND:
                    yield source, target, rule

    @functools.cached_property
    def _spellings(self) -> dict[str, list[str]]:
        return by_key(self.log.label_names, self.domain.canonical)

    @functools.cached_property
    def _codes(self) -> dict[str, int]:
        names = map(self.domain.canonical, self.timeline.labels)
        return {label_key(name): code for code, name in enumerate(names)}


def _moment(times: np.ndarray, offsets: np.ndarray | None, row: int) -> datetime:
    zone = None if offsets is None else timezone(timedelta(seconds=int(offsets[row])))
    return times[row].item().replace(tzinfo=zone)


class HeldOut(NamedTuple):
    """The routine's periods from `first` up to `stop`."""

    first: int
    stop: int

    def spares(self, periods: np.ndarray) -> np.ndarray:
        """Which of these periods stay in the routine."""
        return (periods < self.first) | (periods >= self.stop)

    def spared(self, ascending: np.ndarray) -> int:
        """How many of them do."""
        first, stop = ascending.searchsorted(self).tolist()
        return len(ascending) - (stop - first)

    def widened(self, alike: np.ndarray) -> "HeldOut":
        """With the periods on both sides that are `alike`, if few are."""
        first, stop = self
        while first > 0 and alike[first - 1]:
            first -= 1
        while stop < len(alike) and alike[stop]:
            stop += 1
        brief = self.first - first + stop - self.stop < min(LONGEST_TROUBLE, len(alike) // 3)
        return HeldOut(first, stop) if brief else self


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Excerpt:
    """Some of a log's events, and the routine that judges them: `known` less those `held`."""

    record: Record
    positions: range
    index: int  # of its period
    day: int  # the date that the period goes by
    known: Diary
    held: HeldOut

    def peers(self, weekdays: tuple[int, ...] = ()) -> np.ndarray:
        """Which of the routine's periods are left, on some weekdays or on all."""
        spared = self.held.spares(np.arange(len(self.known.periods)))
        return spared & np.isin(self.known.weekdays, weekdays) if weekdays else spared

    def about(self, positions: np.ndarray | list[int]) -> dict[str, Any]:
        """The fields of a claim about one event, or about several with one label."""
        record, first, last = self.record, int(positions[0]), int(positions[-1])
        return {
            "period": self,
            "positions": positions,
            "code": int(record.timeline.label[first]),
            "label": record.label(first),
            "start": record.start(first),
            "last_start": record.start(last) if len(positions) > 1 else None,
            "end": record.end(last),
        }
