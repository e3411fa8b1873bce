"""Long waits between a case's steps, and open cases that are stuck."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.claims.events.pauses import Wait
from narrative.claims.findings import Finding
from narrative.data.times import SECOND, elapsed
from narrative.history.endings import closed
from narrative.history.record import HeldOut
from narrative.history.steps import Steps, waits_before
from narrative.history.timeline import Timeline
from narrative.noticing.events.amounts import ALERTING, LEAST_SIZE, alert_size
from narrative.noticing.events.habits import Sample
from narrative.noticing.events.period import UNLIKELY, JudgedPeriod, finding
from narrative.noticing.events.setup import FEWEST_PERIODS
from narrative.noticing.events.tails import Standing, usual_range

_LEAST_NOTED_SIZE = 1.5


class Waits:
    """Judges the waits of the `told` cases against those of the `known` ones, as of `now`."""

    def __init__(self, told: Timeline, known: Timeline, now: int | None) -> None:
        self._told, self._known, self._now = told, Steps(known), now
        self._steps = self._known if told is known else Steps(told)
        self._sample = functools.cache(self._waits_of)
        lengths = known.instant[known.bounds[1:] - 1] - known.instant[known.bounds[:-1]]
        # A wait is padded like any amount, so that one which hardly delays a case stays small.
        self._padding = max(float(np.median(lengths) or lengths.mean()) / SECOND / 4, 60.0)

    def of(self, period: JudgedPeriod) -> Iterator[Finding]:
        later, last = np.array(period.positions[1:], int), period.positions[-1]
        waits = waits_before(self._told, later)
        long = self._size(waits, 0) > _LEAST_NOTED_SIZE
        for position, seconds in zip(later[long].tolist(), waits[long].tolist(), strict=True):
            yield from self._judge(period, position - 1, seconds, done=True)
        if self._now is not None and self.idle_sizes[period.index]:
            idle = (self._now - int(self._told.end[last])) / SECOND
            yield from self._judge(period, last, idle, done=False)

    @functools.cached_property
    def sizes(self) -> np.ndarray:
        """The size of each told case's worst wait, with nothing held out."""
        return self._sizes(self._steps)

    @functools.cached_property
    def alert_size(self) -> float:
        sizes = self.sizes if self._steps is self._known else self._sizes(self._known)
        return alert_size(sizes, LEAST_SIZE, ALERTING, in_runs=False)

    @functools.cached_property
    def idle_sizes(self) -> np.ndarray:
        """Likewise, that of each open case's wait so far. A closed case gives 0."""
        last = self._told.bounds[1:] - 1
        if self._now is None:
            return np.zeros(len(last))
        usual = np.full(len(self._told.labels), np.inf)
        for label in np.unique(self._told.label[last]).tolist():
            usual[label] = self._sample(*self._peers(label, None))[1]
        idle = (self._now - self._told.end[last]) / SECOND
        sizes = self._size(idle, usual[self._told.label[last]])
        return np.where(closed(self._told, self._known.timeline), 0, sizes)

    def rare_pairs(self) -> np.ndarray:
        """For each told case, how rare its rare pairs of steps are, as a sum of log ratios."""
        known, told = self._known, self._steps
        rarity = np.zeros(len(told.first))
        for group, (first, then) in enumerate(zip(told.first, told.then, strict=True)):
            pair, every = known.after(first, then), known.after(first)
            share = (pair.stop - pair.start + 0.5) / (every.stop - every.start + 1)
            rarity[group] = max(np.log(UNLIKELY / share), 0)
        weights = np.repeat(rarity, np.diff(told.edges))
        return np.bincount(told.cases, weights, len(self._told.subjects))

    def _size(self, seconds: Any, usual: Any) -> Any:
        return (seconds + self._padding) / (usual + self._padding)

    def _peers(self, first: int, then: int | None) -> tuple[int, int]:
        """The waits between two steps or, where those are few, all the waits after the first."""
        pairs = self._known.after(first, then)
        pairs = pairs if pairs.stop - pairs.start > FEWEST_PERIODS else self._known.after(first)
        return pairs.start, pairs.stop

    def _waits_of(self, start: int, stop: int) -> tuple[Sample, float]:
        """Some of the routine's waits, and the top of their usual range."""
        sample = Sample(self._known.seconds[start:stop], self._known.cases[start:stop])
        few = stop - start < FEWEST_PERIODS
        return sample, np.inf if few else usual_range(sample.without(HeldOut(0, 0))).high

    def _sizes(self, steps: Steps) -> np.ndarray:
        pairs = zip(steps.first, steps.then, strict=True)
        usual = [self._sample(*self._peers(*pair))[1] for pair in pairs]
        worst = np.ones(len(steps.timeline.subjects))
        sizes = self._size(steps.seconds, np.repeat(usual, np.diff(steps.edges)))
        np.maximum.at(worst, steps.cases, sizes)
        return worst

    def _judge(
        self, period: JudgedPeriod, step: int, seconds: float, *, done: bool
    ) -> Iterator[Finding]:
        """The wait that follows the step at position `step`."""
        timeline, record = self._told, period.record
        peers = self._peers(timeline.label[step], timeline.label[step + 1] if done else None)
        others = self._sample(*peers)[0].without(period.held)
        if len(others) < FEWEST_PERIODS:
            return
        standing = Standing(seconds, others)
        size = self._size(seconds, standing.usual.high)
        if size <= _LEAST_NOTED_SIZE:
            return
        # A case that is still waiting can be helped, so it need not be among the worst ever.
        alerts = bool(size > (self.alert_size if done else LEAST_SIZE))
        if (chance := standing.chance()) > period.limit(1 if alerts else UNLIKELY):
            return
        start = record.end(step) or record.start(step)
        end = record.start(step + 1) if done else record.moment(self._now or 0)
        claim = Wait(
            period=period,
            positions=range(step, step + done + 1),
            code=int(timeline.label[step + done]),
            near=int(timeline.end[step]),
            label=record.label(step + done),
            after=record.label(step),
            start=start,
            end=end,
            amount=elapsed(start, end),
            usual=standing.usual,
            not_yet=not done,
            any_step=not done
            or slice(*peers) != self._known.after(*timeline.label[step : step + 2]),
        )
        reason = standing.reason(f"{len(others)} such waits in other cases")
        yield finding(claim, chance, reason, weight=math.log2(size), alerts=alerts)
