"""Cutting a log into periods: from sleep to sleep (§6.1), by day, or by case."""

import dataclasses
import itertools
from typing import NamedTuple

import numpy as np

from narrative.data.calendar import PeriodKind
from narrative.data.times import DAY, HOUR, SECOND
from narrative.history.nights import find_nights, usual_time, waking_day
from narrative.history.timeline import NONE, Timeline


@dataclasses.dataclass(frozen=True, kw_only=True)
class Scheme:
    """How a log is cut. Weeks are made of days or of sleep periods, so `kind` is never a week."""

    kind: PeriodKind
    day_start: int = 0  # microseconds after midnight
    sleep: int = NONE  # the label that opens and closes a period
    naps: tuple[int, ...] = ()  # the labels of sleep out of bed
    shortest_sleep: float = 0.0  # seconds
    spacing: float = 0.0  # the least seconds from one such sleep to the next
    paper: bool = False


@dataclasses.dataclass(frozen=True, eq=False)
class Periods:
    """One subject's periods in order, the empty ones included, or else every case.

    A period owns the positions from `first` up to `stop`. Where it `closes` with a sleep, that
    sleep stands at `stop` and is owned by the next period.
    """

    kind: PeriodKind
    first: np.ndarray
    stop: np.ndarray
    start: np.ndarray
    end: np.ndarray
    day: np.ndarray  # the date that the period goes by, in days since 1970
    waking: np.ndarray  # the position of the sleep from which the subject got up, or NONE
    closes: np.ndarray

    def __len__(self) -> int:
        return len(self.first)

    @property
    def are_cases(self) -> bool:
        return self.kind is PeriodKind.CASE

    @property
    def owned(self) -> slice:
        """The positions that all of them own."""
        return slice(int(self.first[0]), int(self.stop[-1]))


class _Cut(NamedTuple):
    time: int
    day: int
    first: int = NONE  # the first and last parts of the night's sleep
    last: int = NONE


def cut(timeline: Timeline, subject: int, scheme: Scheme, through: int | None = None) -> Periods:
    """The periods of a subject, up to its last event or `through`. For cases, every subject's."""
    if scheme.kind is PeriodKind.CASE:
        start = timeline.start[timeline.bounds[:-1]]
        end = np.maximum.reduceat(timeline.end, timeline.bounds[:-1])
        return _plain(PeriodKind.CASE, timeline.bounds, start, end, start // DAY)
    own = timeline.positions(subject)
    latest = int(timeline.start[own].max()) if through is None else through
    if scheme.kind is PeriodKind.SLEEP:
        sleeps = own.start + np.flatnonzero(timeline.label[own] == scheme.sleep)
        if scheme.paper:
            cuts = _papers_cuts(timeline, sleeps, scheme)
        else:
            naps = own.start + np.flatnonzero(np.isin(timeline.label[own], scheme.naps))
            nights = find_nights(timeline, sleeps, naps, scheme.shortest_sleep, scheme.spacing)
            cuts = _with_missed_nights(
                timeline, own, [_night(timeline, *n) for n in nights], latest
            )
        if len(cuts) > 1:
            return _between(timeline, own, cuts)
    return _days(timeline, own, scheme.day_start, latest)


def _plain(
    kind: PeriodKind, edges: np.ndarray, start: np.ndarray, end: np.ndarray, day: np.ndarray
) -> Periods:
    waking = np.full(len(day), NONE)
    return Periods(kind, edges[:-1], edges[1:], start, end, day, waking, waking != NONE)


def _days(timeline: Timeline, own: slice, day_start: int, latest: int) -> Periods:
    starts = np.maximum.accumulate(timeline.start[own])  # the wall clock steps back in autumn
    days = np.arange((starts[0] - day_start) // DAY, (latest - day_start) // DAY + 2)
    times = days * DAY + day_start
    edges = own.start + np.searchsorted(starts, times)
    return _plain(PeriodKind.DAY, edges, start=times[:-1], end=times[1:], day=days[:-1])


def _between(timeline: Timeline, own: slice, cuts: list[_Cut]) -> Periods:
    time, day, first, last = np.array(cuts).T
    # A night that ends before midnight would take the date of the day before it.
    day[1:-1] += (day[1:-1] == day[:-2]) & (day[2:] > day[1:-1] + 1)
    by_time = own.start + np.searchsorted(np.maximum.accumulate(timeline.start[own]), time)
    edges = np.where(first == NONE, by_time, first)
    return Periods(
        kind=PeriodKind.SLEEP,
        first=edges[:-1],
        stop=edges[1:],
        start=time[:-1],
        end=time[1:],
        day=day[:-1],
        waking=last[:-1],
        closes=first[1:] != NONE,
    )


def _night(timeline: Timeline, first: int, last: int) -> _Cut:
    return _Cut(
        int(timeline.start[first]), waking_day(timeline, first, last), int(first), int(last)
    )


def _papers_cuts(timeline: Timeline, sleeps: np.ndarray, scheme: Scheme) -> list[_Cut]:
    """§6.1: each long enough sleep that starts long enough after the last one to cut the log."""
    cuts: list[_Cut] = []
    for position in sleeps[timeline.seconds[sleeps] > scheme.shortest_sleep]:
        if not cuts or timeline.start[position] - cuts[-1].time >= scheme.spacing * SECOND:
            cuts.append(_night(timeline, position, position))
    return cuts


def _with_missed_nights(
    timeline: Timeline, own: slice, nights: list[_Cut], latest: int
) -> list[_Cut]:
    """Adds a cut at the usual bedtime wherever a night is not in the log, and at both ends."""
    if not nights:
        return []
    bedtime = usual_time(np.array([night.time for night in nights])) // HOUR * HOUR
    # How far a period's date lies from the date of the usual bedtime that is nearest its start.
    ahead = int(np.median([n.day - (n.time - bedtime + DAY // 2) // DAY for n in nights]))

    def bedtimes(after: int, before: int) -> list[_Cut]:
        days = range((after - bedtime) // DAY + 1, (before - bedtime - 1) // DAY + 1)
        return [_Cut(day * DAY + bedtime, day + ahead) for day in days]

    earliest = int(timeline.start[own].min())
    cuts = []
    if nights[0].first > own.start:
        edge = nights[0].time - DAY // 2
        cuts += bedtimes(min(earliest, edge - 1) - DAY, edge)
    for night, following in itertools.pairwise(nights):
        awake = max(night.time + DAY // 2, int(timeline.start[night.last]))
        cuts += [night, *bedtimes(awake, following.time - DAY // 2)]
    edge = max(nights[-1].time + DAY // 2, int(timeline.start[nights[-1].last]))
    tail = bedtimes(edge, max(latest, edge) + DAY + 1)
    if len(tail) > 1 and latest - tail[-2].time < DAY // 4:  # up late, when the log stops
        tail[-2:] = [tail[-2]._replace(time=latest + 1)]
    return [*cuts, nights[-1], *tail]
