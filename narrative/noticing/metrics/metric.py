"""One series, judged as a whole: its expectation, and all that was unusual in it."""

import dataclasses
import functools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from narrative.claims.findings import Finding
from narrative.claims.metrics import (
    Erratic,
    News,
    NoValues,
    OutOfRange,
    Shift,
    Standing,
    StillShifted,
)
from narrative.data.calendar import LENGTHS, Calendar
from narrative.data.readings import Reading, Readings, named_as
from narrative.data.series import Series
from narrative.errors import InputError
from narrative.noticing.metrics import episodes, levels, silences, standing, totals
from narrative.noticing.metrics.departures import HABIT, NEIGHBOURS
from narrative.noticing.metrics.expectation import FEWEST, Model
from narrative.noticing.metrics.grid import Grid
from narrative.noticing.metrics.moves import Moves
from narrative.noticing.metrics.weights import ALERT, NOTE, as_note, chance, reweighed, weighed
from narrative.options import Options

_RECALLED = 7  # periods in which a text recalls a shift
_LONGEST_WAIT = 60  # periods after the last value in which a stopped feed is followed


class Metric:
    """`readings` also hold the history's values from before `start`."""

    def __init__(
        self, series: Series, history: Series | None, now: int | None, options: Options
    ) -> None:
        self.name, self.now = series.name, now
        self.threshold = NOTE if options.threshold is None else options.threshold
        whole = Readings.of(_joined(series, history), options.aggregate)
        if whole.measure == "sum":
            series, history = series.summed(), history and history.summed()
        known = _clock(series)[~np.isnan(series.values)]
        self.later = np.zeros(0, bool) if now is None else known > now
        self.unread = series.unread
        own, self.unfinished = (series, None) if now is None else _up_to(now, series, whole)
        past = None if history is None else Readings.of(_before(now, history), whole.measure)
        judged = _joined(own, None if past is None else past.series)
        self.readings = whole if judged is whole.series else Readings.of(judged, whole.measure)
        times = _clock(own)
        self.start, self.last = int(times[~np.isnan(own.values)].min()), int(times.max())
        # Empty cells after the last value are a gap, whereas the end of the file is none.
        due = self.last + self.readings.step if now is None else now
        if self.readings.measure == "rate":  # A rise is known only at its end.
            due, self.last = due - self.readings.step, max(self.last - 1, self.start)
        everything = np.concatenate([one.times for one in (self.readings, past) if one])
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
                grid.blank(change.claim.start, change.claim.end)
        least = -math.log10(self.threshold or 1e-300)
        self.departures, self.episodes = episodes.find(
            self.grid, Model.of(usual, options.earlier_only), least
        )
        hours = [one.claim for one in changes]
        self.found = self._chosen([*changes, *self._silences(due, hours), *self._departed()])
        if totals.come_at_will(whole):
            odd = self._chosen(totals.odd_totals(whole, self.grid, usual, options.earlier_only))
            self.found += [t for t in odd if not any(_accounts_for(f, t) for f in self.found)]
        self.found = [self._eased(one, hours) for one in self.found]

    @functools.cached_property
    def moves(self) -> Moves:
        return Moves(self.grid)

    def chance_within(self, start: int, end: int) -> float:
        """That of the largest departure within a stretch."""
        return self.departures.chance(self.grid.slots(start, end))

    def follow(self, leader: "Metric") -> None:
        """Adds the windows in which it did not follow `leader`, unless something else is told."""
        if self.readings.measure == "angle":
            return
        told = [one.claim for one in happenings([*self.found, *leader.found])]
        self.found += self._chosen(
            one
            for one in self.moves.broken_links(leader.moves)
            if not any(claim.overlap(one.claim.start, one.claim.end) for claim in told)
        )

    def _chosen(self, found: Iterable[Finding[News]]) -> list[Finding[News]]:
        return [
            one
            for one in found
            if (chance(one) <= self.threshold or not one.severity)
            and one.claim.end > self.start
            and one.claim.start <= self.last + 1
        ]

    def _eased(self, finding: Finding[News], hours: list[News]) -> Finding[News]:
        """An alert that is over, and was not stark, is a note where it has an excuse."""
        claim, period = finding.claim, LENGTHS[self.grid.calendar.period]
        if isinstance(claim, NoValues) or not (
            ALERT / 100 < chance(finding) <= ALERT and claim.over
        ):
            return finding
        near = (
            f for f in self.found if abs(f.claim.start - claim.start) < NEIGHBOURS // 2 * period
        )
        graver = {one.claim.start // period for one in near if chance(one) < chance(finding)}
        early = claim.end < self.readings.times[0] + FEWEST * period
        if self.grid.within_days:
            # Such a file is often cut out around its trouble, and bad hours in a row are no habit.
            early, graver = False, {one for one in graver if one - 1 not in graver}
        if len(graver) >= HABIT or early or any(one.end == claim.start for one in hours):
            return reweighed(finding, ALERT * 1.01)
        return finding

    def _silences(self, due: int, hours: list[News]) -> Iterator[Finding]:
        for found in silences.gaps(self.grid, due, cells=self.now is None):
            gap = found.claim
            if not gap.over and self.now is not None:
                gap = dataclasses.replace(gap, end=self.now)
            skipped = (one for one in hours if one.overlap(gap.start, gap.end))
            if not any(gap.end - gap.start <= 2 * (one.end - one.start) for one in skipped):
                yield dataclasses.replace(found, claim=gap)

    def _departed(self) -> Iterator[Finding]:
        departures, model = self.departures, self.departures.expected.model
        angle = self.readings.measure == "angle"
        found = [
            (one, finding)
            for one in self.episodes
            if (angle or not one.slides) and (finding := levels.finding_of(one, departures))
        ]
        # A frozen value or a wide swing departs in many ways. It is told once, as gravely as they.
        covers = [*silences.stuck(self.grid), *(finding for one, finding in found if not one.sign)]
        for episode, finding in found:
            within = [n for n, one in enumerate(covers) if _explains(one, finding)]
            for n in within:
                covers[n] = reweighed(covers[n], min(chance(covers[n]), chance(finding)))
            if within:
                continue
            claim = finding.claim
            if isinstance(claim, OutOfRange) and model.groups and not angle:
                claim = dataclasses.replace(claim, instead=self.moves.missed(claim, model.peers))
            yield dataclasses.replace(finding, claim=claim)
            if episode.shift:
                yield from self._after(claim, episode.slots)
        yield from covers
        if not angle:
            slides = list(standing.trends(departures, self.episodes))
            yield from (*slides, *standing.records(self.grid, slides))

    def _after(self, shift: Shift, slots: range) -> Iterator[Finding]:
        """Until a shift has settled, the periods after it are worth a note."""
        size = self.grid.size
        for first in range((slots.start // size + 1) * size, slots.stop, size)[:_RECALLED]:
            start, end = self.grid.times(range(first, first + size))
            claim = StillShifted(
                readings=self.readings,
                start=start,
                end=end,
                since=shift.start,
                before=self.readings.mean(2 * shift.start - shift.end, shift.start),
                shift=shift,
            )
            yield weighed(claim, 1 if shift.over else as_note(0), "the level has not come back")


def happenings(found: Iterable[Finding[News]]) -> list[Finding[News]]:
    """Those that tell of something that happened, rather than of where a period stands."""
    return [one for one in found if not isinstance(one.claim, Standing)]


def _explains(cover: Finding[News], found: Finding[News]) -> bool:
    stands_out = isinstance(cover.claim, Erratic) and chance(found) < chance(cover) ** 2
    claim = found.claim
    return (
        2 * claim.overlap(cover.claim.start, cover.claim.end) > claim.end - claim.start
        and not stands_out
    )


def _accounts_for(found: Finding[News], total: Finding[News]) -> bool:
    shared = found.claim.overlap(total.claim.start, total.claim.end)
    grave = chance(found) <= max(chance(total), ALERT) and shared > 0
    silent = isinstance(found.claim, NoValues) and 2 * shared > total.claim.end - total.claim.start
    return (found.claim.sign or -1) == total.claim.sign and (grave or silent)


def _clock(series: Series) -> np.ndarray:
    assert series.times is not None
    return series.times.astype("datetime64[us]").astype(np.int64)


def _before(now: int | None, series: Series) -> Series:
    kept = series if now is None else series.take(_clock(series) <= now)
    if np.isnan(kept.values).all():
        raise InputError(
            f"{series.source}: {series.name!r} has no value before --now. Give a later time."
        )
    return kept


def _up_to(now: int, series: Series, readings: Readings) -> tuple[Series, Reading | None]:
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
        return series.take(slice(int(known[-1]))), Reading(time, value)
    return series, None


def _joined(series: Series, history: Series | None) -> Series:
    """The series, after the history's earlier points."""
    if history is None:
        return series
    parts = history.take(_clock(history) < _clock(series).min()), series

    def whole(name: str) -> np.ndarray | None:
        arrays = [getattr(part, name) for part in parts if len(part)]
        return None if any(one is None for one in arrays) else np.concatenate(arrays)

    arrays = {name: whole(name) for name in ("values", "times", "offsets")}
    return dataclasses.replace(series, **arrays)  # type: ignore[arg-type]
