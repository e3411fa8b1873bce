"""Long waits between a case's steps, and open cases that are stuck."""

import functools
from collections.abc import Iterator

import numpy as np

from narrative.claims.events.pauses import Wait
from narrative.claims.findings import Finding
from narrative.data.times import SECOND, elapsed
from narrative.history.steps import Steps, waits_before
from narrative.history.timeline import Timeline
from narrative.noticing.events.habits import Sample
from narrative.noticing.events.period import FEWEST_PERIODS, UNLIKELY, JudgedPeriod, grave
from narrative.noticing.events.tails import Standing, spelled, usual_range
from narrative.noticing.events.troubles import ALERTING, LEAST_SIZE, alert_size

_LEAST_NOTED_SIZE = 1.5
_MOST_ENDINGS = 0.5  # a case is open if fewer than this share of its last step's are the last


class Waits:
    """Judges the waits of the `told` cases against those of the `known` ones, as of `now`."""

    def __init__(self, told: Timeline, known: Timeline, now: int | None) -> None:
        self._told, self._known, self._now = told, Steps(known), now
        self._steps = self._known if told is known else Steps(told)
        self._samples: dict[tuple[int, int], Sample] = {}
        lengths = known.instant[known.bounds[1:] - 1] - known.instant[known.bounds[:-1]]
        # A wait is padded like any amount, so that one which hardly delays a case stays small.
        self._padding = max(float(np.median(lengths) or lengths.mean()) / SECOND / 4, 60.0)

    def size(self, seconds: np.ndarray | float, usual: np.ndarray | float) -> np.ndarray | float:
        return (seconds + self._padding) / (usual + self._padding)

    def of(self, period: JudgedPeriod) -> Iterator[Finding]:
        timeline = self._told
        later = np.arange(period.positions.start + 1, period.positions.stop)
        waits = waits_before(timeline, later)
        long = self.size(waits, 0) > _LEAST_NOTED_SIZE
        for position, seconds in zip(later[long].tolist(), waits[long].tolist(), strict=True):
            yield from self._judge(period, position - 1, seconds, done=True)
        last = period.positions.stop - 1
        if self._now is not None:
            ended, out_of = period.habits.habit(int(timeline.label[last])).endings(period.held)
            if ended < _MOST_ENDINGS * out_of:
                idle = (self._now - int(timeline.end[last])) / SECOND
                yield from self._judge(period, last, idle, done=False)

    def rough_sizes(self) -> np.ndarray:
        """The size of each told case's worst wait, with nothing held out."""
        sizes = self._known_sizes if self._steps is self._known else self._sizes(self._steps)
        return np.maximum(sizes, self.idle_sizes())

    def idle_sizes(self) -> np.ndarray:
        """The size of the wait in which each open case is now; 0 for the others."""
        last = self._told.bounds[1:] - 1
        if self._now is None:
            return np.zeros(len(last))
        usual, known = np.full(len(self._told.labels), np.inf), self._known.timeline
        endings = np.bincount(known.label[known.bounds[1:] - 1], minlength=len(usual))
        for label in np.unique(self._told.label[last]).tolist():
            waits = self._known.seconds[self._known.after(label)]
            if len(waits) > max(endings[label], FEWEST_PERIODS - 1):
                usual[label] = _high(waits)
        idle = (self._now - self._told.end[last]) / SECOND
        return np.asarray(self.size(idle, usual[self._told.label[last]]))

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

    @functools.cached_property
    def _known_sizes(self) -> np.ndarray:
        return self._sizes(self._known)

    @functools.cached_property
    def alert_size(self) -> float:
        return alert_size(self._known_sizes, LEAST_SIZE, ALERTING, in_runs=False)

    def _peers(self, first: int, then: int | None) -> slice:
        """The waits between two steps or, where those are few, all the waits after the first."""
        pairs = self._known.after(first, then)
        return pairs if pairs.stop - pairs.start > FEWEST_PERIODS else self._known.after(first)

    def _sizes(self, steps: Steps) -> np.ndarray:
        usual = np.full(len(steps.first), np.inf)
        highs = functools.cache(lambda start, stop: _high(self._known.seconds[start:stop]))
        for group, (first, then) in enumerate(zip(steps.first, steps.then, strict=True)):
            peers = self._peers(first, then)
            if peers.stop - peers.start >= FEWEST_PERIODS:
                usual[group] = highs(peers.start, peers.stop)
        worst = np.ones(len(steps.timeline.subjects))
        sizes = self.size(steps.seconds, np.repeat(usual, np.diff(steps.edges)))
        np.maximum.at(worst, steps.cases, sizes)
        return worst

    def _judge(
        self, period: JudgedPeriod, step: int, seconds: float, *, done: bool
    ) -> Iterator[Finding]:
        """The wait that follows the step at position `step`."""
        timeline, record = self._told, period.record
        peers = self._peers(timeline.label[step], timeline.label[step + 1] if done else None)
        if (key := (peers.start, peers.stop)) not in self._samples:
            self._samples[key] = Sample(self._known.seconds[peers], self._known.cases[peers])
        others = self._samples[key].without(period.held)
        if len(others) < FEWEST_PERIODS:
            return
        standing = Standing(seconds, others)
        size = self.size(seconds, standing.usual.high)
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
            any_step=not done or peers != self._known.after(*timeline.label[step : step + 2]),
        )
        reason = (
            f"waited {spelled(claim.amount)}; the longest of {len(others)} such waits in other "
            f"cases took {spelled(others[-1])}, and {standing.as_far} took as long"
        )
        yield grave(claim, chance, reason, alerts)


def _high(waits: np.ndarray) -> float:
    return usual_range(np.sort(waits)).high
