"""Windows that broke a mined rule: one about the hour, or one that links two metrics."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

import narrative
from narrative import EventLog
from narrative.history.timeline import DAY, Span, Timeline
from narrative.mining import Counts, Criteria, Rule, RuleType, judge_candidates
from narrative.noticing.tails import heavy_tail
from truce_jax.captioning.metrics.departures import Departures
from truce_jax.captioning.metrics.events import (
    LABELS,
    OTHER,
    UNSEEN,
    Events,
    event_log,
    holds_of_points,
)
from truce_jax.captioning.metrics.findings import Finding, Link, Reading
from truce_jax.captioning.metrics.peers import FEWEST, Peers

_SIGNS = {"rise": 1, "fall": -1}
_HABIT, _LINK = 0.7, 0.85  # the least confidence of each kind of rule
_FEWEST_LINKED = 10
_LEAST_SCORE = 2.0


@dataclasses.dataclass(frozen=True, eq=False)
class Habits:
    """A metric's events, and those of its routine."""

    events: Events
    routine: Events
    peers: Peers

    @functools.cached_property
    def _counts(self) -> dict[tuple[int, ...], Counts]:
        return {}

    def findings(self, departures: Departures) -> Iterator[Finding]:
        """A rare event is told only if the window's curve also strays from the usual one."""
        period, size = departures.period, self.events.grid.calendar.window
        scores = departures.row("move")[::size]
        labels = self.events.labels[self.events.row(period)]
        for window in np.flatnonzero((scores >= _LEAST_SCORE) & (labels != UNSEEN)).tolist():
            seen = self.tally(period, window)
            total, own, usual = int(seen.sum()), int(seen[labels[window]]), int(seen.argmax())
            if total < FEWEST or seen[usual] < _HABIT * total or usual == labels[window]:
                continue
            others = self.routine.row(0) + self.peers.alike(period)
            others = others[others != self.routine.row(period)]
            like = self.routine.labels[others, window] == usual
            chance = departures.chance("move", float(scores[window]))
            yield from self.broken(
                period,
                window,
                LABELS[usual],
                float(np.median(self.routine.changes[others[like], window])),
                probability=chance * min(len(labels) * (own + 0.5) / (total + 1), 1),
                reason=f"of {total} other {self.events.grid.calendar.period}s, {seen[usual]} have "
                f"the event '{LABELS[usual]}' in this window and {own} '{LABELS[labels[window]]}'",
                weekdays=self.peers.weekdays(period),
            )

    def broken(
        self, period: int, window: int, expected: str, change: float, **details: Any
    ) -> Iterator[Finding]:
        """The window as a finding, if its points show that it did not do what was `expected`."""
        grid, row = self.events.grid, self.events.row(period)
        first = period * grid.calendar.slots + window * grid.calendar.window
        slots = range(first, first + grid.calendar.window)
        points = grid.points(slots.start, slots.stop)
        values, axis = grid.values[points], self.routine.grid.axis
        label = LABELS[self.events.labels[row, window]]
        label = label if holds_of_points(label, values, axis) else OTHER
        if expected in _SIGNS:
            moved = np.array([self.events.changes[row, window], values[-1] - values[0]])
            if (_SIGNS[expected] * moved).max() > abs(change) / 4:
                return  # It did so, if less than usual.
        elif expected == OTHER or label == OTHER or holds_of_points(expected, values, axis):
            return
        quoted = [int(values.argmin()), int(values.argmax())]
        if label in _SIGNS:
            quoted = [0, len(values) - 1]
            if _SIGNS[label] * (values[-1] - values[0]) <= 0:
                return
        yield Finding(
            label=label,
            slots=slots,
            start=grid.edge(slots.start),
            end=grid.edge(slots.stop),
            evidence=tuple(
                Reading(grid.moment(points.start + i), float(values[i])) for i in quoted
            ),
            instead=expected,
            **details,
        )

    def tally(self, period: int, window: int) -> np.ndarray:
        """How many like periods have each label in a window."""
        group = self.peers.group(period)
        if group not in self._counts:
            self._counts[group] = _mined(self.routine.log(self.peers.alike(period)))
        counts = self._counts[group]
        start = self.events.starts(np.array([period]))[0, window]
        every = np.arange(len(LABELS))
        asked = Timeline.of(event_log(np.full(len(every), start), every, LABELS))
        span = self.held_out(counts, period)
        return counts.tally(asked, every, every, span).joint[RuleType.HOUR]

    def held_out(self, counts: Counts, period: int) -> Span:
        opening = int(self.events.starts(np.array([period]))[0, 0])
        skip, resume = np.searchsorted(counts.timeline.start, [opening, opening + DAY]).tolist()
        if self.peers.earlier_only:
            return Span.whole(0, skip)
        return Span(0, skip, resume, len(counts.timeline))

    def rules(self) -> list[Rule]:
        rules = narrative.mine(self.routine.log(self.routine.grid.recorded)).rules()
        hours = self.routine.grid.calendar.period == "day"
        return [
            rule
            for rule in rules
            if OTHER not in (rule.label, rule.previous, rule.penultimate)
            and (hours or rule.hour is None)
        ]


class Pairing:
    """The rules from one metric's event to another's in the same window.

    In the mined log each of the leader's events comes just before the follower's.
    """

    def __init__(self, leader: Habits, follower: Habits) -> None:
        self.leader, self.follower = leader, follower
        self.name = leader.events.grid.series.name
        names = self.name, follower.events.grid.series.name
        self._names = tuple(f"{name}: {label}" for name in names for label in LABELS)
        both = leader.routine, follower.routine
        periods = np.intersect1d(leader.routine.grid.recorded, follower.routine.grid.recorded)
        labels = np.stack([events.labels[events.row(0) + periods] for events in both], axis=-1)
        seen = (labels != UNSEEN).all(-1)
        self._labels, self._starts = labels[seen], follower.routine.starts(periods)[seen]
        self._changes = follower.routine.changes[follower.routine.row(0) + periods][seen]
        self._counts = _mined(self._log(self._starts, self._labels))

    def findings(self, period: int) -> Iterator[Finding]:
        both = self.leader.events, self.follower.events
        if not len(self._labels) or any(period not in events.grid.periods for events in both):
            return
        led, own = (events.labels[events.row(period)] for events in both)
        moves = [LABELS.index(label) for label in _SIGNS]
        for window in np.flatnonzero(np.isin(led, moves) & (own != UNSEEN)).tolist():
            precedents = self._labels[self._labels[:, 0] == led[window], 1]
            usual = int(np.bincount(precedents, minlength=1).argmax())
            if len(precedents) >= _FEWEST_LINKED and usual in moves and usual != own[window]:
                yield from self._broken(period, window, int(led[window]), usual)

    def _broken(self, period: int, window: int, led: int, usual: int) -> Iterator[Finding]:
        events = self.follower.events
        start = events.starts(np.array([period]))[:, window]
        asked = _timeline(self._log(start, np.array([[led, usual]])))
        span = self.follower.held_out(self._counts, period)
        judged = judge_candidates(self._counts, asked, np.array([1]), span, Criteria())
        together, windows = (int(count[RuleType.PREVIOUS, 0]) for count in judged.tallies[:2])
        confident = windows >= _FEWEST_LINKED and together >= _LINK * windows
        if not (confident and judged.expected[RuleType.PREVIOUS, 0]):
            return
        seen = self.follower.tally(period, window)
        if seen[events.labels[events.row(period), window]] >= _HABIT * max(seen.sum(), FEWEST):
            return  # The follower kept to its own habit, so the news is the leader's.
        grid, size = self.leader.events.grid, events.grid.calendar.window
        first = period * grid.calendar.slots + window * size
        values = grid.values[grid.points(first, first + size)]
        if not holds_of_points(LABELS[led], values, self.leader.routine.grid.axis):
            return
        change = float(np.median(self._changes[(self._labels == [[led, usual]]).all(1)]))
        # A move that only just counts as one is easily lost in the other metric.
        leads = np.abs(self.leader.routine.changes[self.leader.routine.labels == led])
        strength = abs(values[-1] - values[0]) / np.median(leads)
        yield from self.follower.broken(
            period,
            window,
            LABELS[usual],
            change,
            probability=(windows - together + 0.5) / (windows + 1) * heavy_tail(8 * strength - 6),
            reason=f"of {windows} other windows with the event '{self._names[led]}', {together} "
            f"have '{self._names[len(LABELS) + usual]}'",
            link=Link(self.name, LABELS[led], together, windows),
        )

    def rules(self) -> list[Rule]:
        if not len(self._labels):
            return []
        leading, following = self._names[: len(LABELS) - 1], self._names[len(LABELS) : -1]
        return [
            rule
            for rule in narrative.mine(self._log(self._starts, self._labels)).rules()
            if rule.type == 1 and rule.previous in leading and rule.label in following
        ]

    def _log(self, starts: np.ndarray, pairs: np.ndarray) -> EventLog:
        labels = pairs + np.array([[0, len(LABELS)]])
        return event_log(np.repeat(starts, 2), labels.ravel(), self._names)


def _timeline(log: EventLog) -> Timeline:
    """With the log's own label codes, though some labels may have no event."""
    timeline = Timeline.of(log)
    return dataclasses.replace(timeline, label=log.labels.astype(int), labels=log.label_names)


def _mined(log: EventLog) -> Counts:
    return narrative.Routine(_timeline(log)).counts
