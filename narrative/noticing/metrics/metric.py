"""One series, judged as a whole: its expectation, and all that was unusual in it."""

import dataclasses
import functools
import math
from collections.abc import Iterator

import numpy as np

from narrative.data.calendar import LENGTHS, Calendar
from narrative.data.series import Series
from narrative.errors import InputError
from narrative.noticing.metrics import episodes, levels, silences, standing, totals
from narrative.noticing.metrics.departures import HABIT, NEIGHBOURS
from narrative.noticing.metrics.expectation import FEWEST, Model
from narrative.noticing.metrics.facts import ALERT, NOTE, MetricFact, Point, as_note
from narrative.noticing.metrics.grid import Grid
from narrative.noticing.metrics.moves import Moves
from narrative.noticing.metrics.readings import Readings, named_as

_RECALLED = 7  # periods in which a text recalls a shift
_LONGEST_WAIT = 60  # periods after the last value in which a stopped feed is followed


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    """How a metric is judged. Each means what the flag of `truce-narrate --metric` means."""

    threshold: float | None = None
    earlier_only: bool = False
    day_start: float | None = None
    aggregate: str | None = None

    def __post_init__(self) -> None:
        if self.aggregate not in (None, "sum", "mean", "rate"):
            raise InputError(f"--aggregate is {self.aggregate!r}. Use one of: sum, mean, rate.")


class Metric:
    """`readings` also hold the history's values from before `start`."""

    def __init__(
        self, series: Series, history: Series | None, now: int | None, options: Options
    ) -> None:
        self.name, self.now = series.name, now
        self.threshold = NOTE if options.threshold is None else options.threshold
        whole = Readings.of(
            series if history is None else _joined(series, history), options.aggregate
        )
        if whole.measure == "sum":
            series, history = _summed(series), history and _summed(history)
        known = _clock(series)[~np.isnan(series.values)]
        self.later = 0 if now is None else int((known > now).sum())
        self.unread = series.unread
        own, self.unfinished = (series, None) if now is None else _up_to(now, series, whole)
        self.readings, past = whole, None
        if history is not None:
            past = Readings.of(history if now is None else _before(now, history), whole.measure)
            own_and_past = _joined(own, past.series)
        if own is not series or whole.measure == "sum":
            self.readings = Readings.of(own if past is None else own_and_past, whole.measure)
        times = _clock(own)
        self.start, self.last = int(times[~np.isnan(own.values)].min()), int(times.max())
        # Empty cells after the last value are a gap, whereas the end of the file is none.
        due = self.last + self.readings.step if now is None else now
        if self.readings.measure == "rate":  # A rise is known only at its end.
            due, self.last = due - self.readings.step, max(self.last - 1, self.start)
        everything = np.append(self.readings.times, [] if past is None else past.times)
        first, last = int(everything.min()), int(everything.max())
        day_start = round((options.day_start or 0) * 60) * LENGTHS["minute"]
        calendar = Calendar.suiting(self.readings.step, last - first, len(everything), day_start)
        ends = (calendar.slot_of(np.array([first, last, due])) // calendar.slots).tolist()
        periods = range(ends[0], max(ends[1], min(ends[2], ends[1] + _LONGEST_WAIT)) + 1)
        self.grid = Grid(self.readings, calendar, periods)
        usual = self.grid if past is None else Grid(past, calendar, periods)
        changes = list(silences.clock_changes(self.grid))
        for change in changes:
            for grid in (self.grid, usual):
                grid.blank(change.start, change.end)
        least = -math.log10(self.threshold or 1e-300)
        self.departures, self.episodes = episodes.find(
            self.grid, Model.of(usual, options.earlier_only), least
        )
        self.facts = self._chosen([*changes, *self._silences(due, changes), *self._departed()])
        if totals.come_at_will(whole):
            odd = self._chosen(
                list(totals.odd_totals(whole, self.grid, usual, options.earlier_only))
            )
            self.facts += [t for t in odd if not any(_accounts_for(f, t) for f in self.facts)]
        self.facts = [self._eased(fact, changes) for fact in self.facts]

    @functools.cached_property
    def moves(self) -> Moves:
        return Moves(self.grid)

    def follow(self, leader: "Metric") -> None:
        """Adds the windows in which it did not follow `leader`, unless something else is told."""
        if self.readings.measure == "angle":
            return
        told = [fact for fact in (*self.facts, *leader.facts) if not fact.standing]
        broken = self.moves.broken_links(leader.moves)
        self.facts += self._chosen(
            [one for one in broken if not any(fact.overlap(one.start, one.end) for fact in told)]
        )

    def _chosen(self, facts: list[MetricFact]) -> list[MetricFact]:
        return [
            fact
            for fact in facts
            if (fact.probability <= self.threshold or fact.probability == 1)
            and fact.end > self.start
            and fact.start <= self.last + 1
        ]

    def _eased(self, fact: MetricFact, changes: list[MetricFact]) -> MetricFact:
        """An alert that is over, and was not stark, is a note where it has an excuse."""
        if not (ALERT / 100 < fact.probability <= ALERT and fact.over) or fact.label == "gap":
            return fact
        period = LENGTHS[self.grid.calendar.period]
        near = (f for f in self.facts if abs(f.start - fact.start) < NEIGHBOURS // 2 * period)
        graver = {one.start // period for one in near if one.probability < fact.probability}
        early = fact.end < self.readings.times[0] + FEWEST * period
        if len(graver) >= HABIT or early or any(one.end == fact.start for one in changes):
            return dataclasses.replace(fact, probability=ALERT * 1.01)
        return fact

    def _silences(self, due: int, changes: list[MetricFact]) -> Iterator[MetricFact]:
        for gap in silences.gaps(self.grid, due, cells=self.now is None):
            if not gap.over and self.now is not None:
                gap = dataclasses.replace(gap, end=self.now)
            hours = (one for one in changes if one.overlap(gap.start, gap.end))
            if not any(gap.end - gap.start <= 2 * (one.end - one.start) for one in hours):
                yield gap

    def _departed(self) -> Iterator[MetricFact]:
        grid, departures = self.grid, self.departures
        angle = self.readings.measure == "angle"
        found = [
            (one, fact)
            for one in self.episodes
            if (angle or not one.slides) and (fact := levels.episode_fact(one, departures))
        ]
        # A frozen value or a wide swing departs in many ways. It is told once, as gravely as they.
        covers = [*silences.stuck(grid), *(fact for one, fact in found if not one.sign)]
        for episode, fact in found:
            within = [n for n, one in enumerate(covers) if _explains(one, fact)]
            for n in within:
                chance = min(covers[n].probability, fact.probability)
                covers[n] = dataclasses.replace(covers[n], probability=chance)
            if within:
                continue
            if fact.label in ("high", "low") and departures.expected.model.groups and not angle:
                missed = self.moves.missed(fact, departures.expected.model.peers)
                fact = dataclasses.replace(fact, instead=missed)
            yield fact
            if episode.shift:
                yield from self._after(fact, episode.slots)
        yield from covers
        if not angle:
            slides = list(standing.trends(departures, self.episodes))
            yield from (*slides, *standing.records(departures, slides))

    def _after(self, shift: MetricFact, slots: range) -> Iterator[MetricFact]:
        """Until a shift has settled, the periods after it are worth a note."""
        size = self.grid.size
        for first in range((slots.start // size + 1) * size, slots.stop, size)[:_RECALLED]:
            start, end = self.grid.times(range(first, first + size))
            yield MetricFact(
                label="after shift",
                start=start,
                end=end,
                since=shift.start,
                before=self.readings.mean(2 * shift.start - shift.end, shift.start),
                probability=1 if shift.over else as_note(0),
                reason="the level has not come back",
            )


def _explains(cover: MetricFact, fact: MetricFact) -> bool:
    stands_out = cover.label == "erratic" and fact.probability < cover.probability**2
    return 2 * fact.overlap(cover.start, cover.end) > fact.end - fact.start and not stands_out


def _accounts_for(fact: MetricFact, total: MetricFact) -> bool:
    shared = fact.overlap(total.start, total.end)
    grave = fact.probability <= max(total.probability, ALERT) and shared > 0
    silent = fact.label == "gap" and 2 * shared > total.end - total.start
    return fact.sign == total.sign and (grave or silent)


def _summed(series: Series) -> Series:
    """Counts that share a time are one count."""
    assert series.instants is not None
    firsts = np.flatnonzero(np.append(True, series.instants[1:] != series.instants[:-1]))
    if len(firsts) == len(series):
        return series
    totals = np.add.reduceat(np.nan_to_num(series.values), firsts)
    totals[np.logical_and.reduceat(np.isnan(series.values), firsts)] = np.nan
    return dataclasses.replace(series.take(firsts), values=totals)


def _clock(series: Series) -> np.ndarray:
    assert series.times is not None
    return series.times.astype("datetime64[us]").astype(np.int64)


def _before(now: int, series: Series) -> Series:
    kept = series.take(_clock(series) <= now)
    if np.isnan(kept.values).all():
        raise InputError(
            f"{series.source}: {series.name!r} has no value before --now. Give a later time."
        )
    return kept


def _up_to(now: int, series: Series, readings: Readings) -> tuple[Series, Point | None]:
    """The series as known at `now`, and its last value if that may still grow.

    A row often stands for the interval that starts at its time. While that interval lasts, its
    value cannot be too low. It can be too high already, and is then kept.
    """
    series = _before(now, series)
    known = np.flatnonzero(~np.isnan(series.values))
    time, value = int(_clock(series)[known[-1]]), float(series.values[known[-1]])
    counted = readings.measure == "sum" or (
        readings.measure == "mean" and readings.holds is None and "levels" not in named_as(series)
    )
    recent = series.values[known[-25:-1]]
    if counted and now < time + readings.step and len(recent) and 0 <= value <= 1.5 * recent.max():
        return series.take(slice(int(known[-1]))), Point(time, value)
    return series, None


def _joined(series: Series, history: Series) -> Series:
    """The series, after the history's earlier points."""
    own, theirs = _clock(series), _clock(history)
    parts = history.take(theirs < own.min()), series

    def whole(name: str) -> np.ndarray | None:
        arrays = [getattr(part, name) for part in parts if len(part)]
        return None if any(one is None for one in arrays) else np.concatenate(arrays)

    arrays = {name: whole(name) for name in ("values", "times", "offsets")}
    return dataclasses.replace(series, **arrays)  # type: ignore[arg-type]
