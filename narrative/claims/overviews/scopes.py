"""What an overview covers, and the figure that each of its days or cases has for a measure."""

import abc
import dataclasses
import functools
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from narrative.claims.claim import Claim, unstated
from narrative.claims.events.base import LoggedEvent
from narrative.data.times import SECOND
from narrative.history.diary import Diary, Measure
from narrative.history.nights import hours_from, usual_time
from narrative.history.record import Record
from narrative.history.steps import Steps
from narrative.history.timeline import NONE

CLOCKS = ("time", "rising", "bedtime")  # measured in seconds after midnight
SHARES = ("share", "rework")
COUNTS = ("count", "arrivals")


class Figures(NamedTuple):
    """One measure's value for each day or case that has it, in time order."""

    days: np.ndarray
    values: np.ndarray
    positions: np.ndarray  # of the events behind them all


@dataclasses.dataclass(frozen=True, eq=False)
class Scope(abc.ABC):
    record: Record
    diary: Diary
    ignored: Collection[int]  # labels of which nothing is told

    @abc.abstractmethod
    def figures(self, measure: str, labels: tuple[str, ...], at_night: bool) -> Figures: ...

    def names(self, *codes: int) -> tuple[str, ...]:
        return tuple(self.diary.timeline.labels[code] for code in codes)

    def codes(self, names: tuple[str, ...]) -> tuple[int, ...]:
        return tuple(map(self.diary.timeline.labels.index, names))


class WholeDays(Scope):
    """The days of one subject that the log covers whole."""

    def figures(self, measure: str, labels: tuple[str, ...], at_night: bool) -> Figures:
        diary, codes = self.diary, self.codes(labels)
        positions, owners = diary.events(codes[0], at_night)
        if measure == "count":
            positions, owners = diary.acts(codes, at_night)
            counts = np.bincount(owners, minlength=len(diary.periods))
            values = np.where(at_night & (diary.bed == NONE), np.nan, counts)
        elif measure == "rising":
            values, positions = diary.risings, diary.rise[diary.rise != NONE]
        elif measure == "bedtime":
            values, positions = diary.bedtimes, diary.bed[diary.bed != NONE]
        elif measure == "time":  # of the day's first event
            days, firsts = np.unique(owners, return_index=True)
            starts = diary.timeline.start[positions[firsts]]
            values = np.full(len(diary.periods), np.nan)
            values[days] = hours_from(starts, usual_time(starts))
        else:
            values = diary.values(Measure(codes[0], "total", at_night))
        kept = diary.whole & ~np.isnan(values)
        return Figures(diary.periods.day[kept], values[kept], positions)


class AllCases(Scope):
    """A case counts for the date on which it starts."""

    def figures(self, measure: str, labels: tuple[str, ...], at_night: bool) -> Figures:
        codes, firsts = self.codes(labels), self.diary.periods.first
        if measure == "wait":
            steps, pairs = self.steps, self.steps.after(*codes)
            days = self.days[steps.cases[pairs]]
            return Figures(days, steps.seconds[pairs], steps.positions[pairs])
        if measure == "share":
            return Figures(self.days, self.diary.has_any(codes), self.diary.events(codes[0])[0])
        if measure == "arrivals":
            arrivals = np.bincount(self.days - self.days[0])
            return Figures(self.days[0] + np.arange(len(arrivals)), arrivals, firsts)
        return Figures(self.days, self.reworked if measure == "rework" else self.seconds, firsts)

    @functools.cached_property
    def steps(self) -> Steps:
        return Steps(self.diary.timeline)

    @functools.cached_property
    def days(self) -> np.ndarray:
        return np.maximum.accumulate(self.diary.periods.day)

    @functools.cached_property
    def seconds(self) -> np.ndarray:
        """From each case's first event to the end of its last."""
        timeline, firsts = self.diary.timeline, self.diary.periods.first
        ends = np.maximum.reduceat(timeline.instant + timeline.length, firsts)
        return (ends - timeline.instant[firsts]) / SECOND

    @functools.cached_property
    def repeats(self) -> dict[int, np.ndarray]:
        """For each step, the cases in which it comes twice."""
        told = (code for code in range(len(self.diary.sizes)) if code not in self.ignored)
        owners = {code: self.diary.events(code)[1] for code in told}
        return {code: np.unique(own[1:][own[1:] == own[:-1]]) for code, own in owners.items()}

    @functools.cached_property
    def reworked(self) -> np.ndarray:
        reworked = np.zeros(len(self.days), bool)
        for cases in self.repeats.values():
            reworked[cases] = True
        return reworked


class OverviewClaim(Claim):
    labels: tuple[str, ...] = ()
    scope: Scope = unstated()
    examples: Any = unstated()  # the positions of a few events behind it

    def evidence(self) -> list[LoggedEvent]:
        record, log, rows = self.scope.record, self.scope.record.log, self.scope.record.timeline.row
        return [
            LoggedEvent(record.start(at), record.label(at), record.end(at), log.subject(rows[at]))
            for at in self.examples
        ]


def close(*pairs: tuple[Any, Any]) -> bool:
    """Whether each stated figure, or row of figures, is the one that was worked out again."""
    return all(np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=1e-9) for a, b in pairs)
