"""Claims about all cases together. Each is checked case by case, as one would by hand."""

import collections
import datetime
import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from narrative.claims.claim import unstated
from narrative.claims.findings import Severity
from narrative.claims.overviews.person import Extent
from narrative.claims.overviews.scopes import OverviewClaim, Scope, close
from narrative.data.times import DAY, SECOND, day_number


class _Case(NamedTuple):
    steps: tuple[str, ...]
    waits: list[float]  # the seconds before each step but the first
    seconds: float


@functools.lru_cache(maxsize=1)
def _cases(scope: Scope) -> list[_Case]:
    timeline, cases = scope.diary.timeline, []
    for own in map(timeline.positions, range(len(timeline.subjects))):
        starts = timeline.instant[own] - timeline.instant[own.start]
        ends = starts + timeline.length[own]
        waits = (np.maximum(starts[1:] - ends[:-1], 0) / SECOND).tolist()
        cases.append(_Case(scope.names(*timeline.label[own]), waits, ends.max() / SECOND))
    return cases


class CasesExtent(Extent):
    cases: int
    paths: int

    def holds(self) -> bool:
        timeline, paths = self.scope.diary.timeline, [case.steps for case in _cases(self.scope)]
        days = timeline.start[0] // DAY, timeline.end.max() // DAY
        counts = sum(map(len, paths)), len(paths), len(set(paths))
        stated = day_number(self.start), day_number(self.end), self.events, self.cases, self.paths
        return stated == (*days, *counts)


class SomeCases(OverviewClaim):
    cases: int
    share: float

    def _are(self, chosen: Sequence[bool]) -> bool:
        return close((self.cases, sum(chosen)), (self.share, np.mean(chosen)))


class Path(SomeCases):
    """So many cases take exactly these steps. The commonest path has `rank` 1."""

    kind = "path"
    rank: int
    waits: tuple[float, ...]  # the median before each step but the first

    def holds(self) -> bool:
        cases = _cases(self.scope)
        sizes = collections.Counter(case.steps for case in cases).most_common(self.rank)
        waits = [case.waits for case in cases if case.steps == self.labels]
        return (
            self._are([case.steps == self.labels for case in cases])
            and [size for _, size in sizes[self.rank - 1 :]] == [self.cases]
            and close((self.waits, np.median(waits, axis=0) if self.labels[1:] else ()))
        )


class UsualStep(SomeCases):
    """Most cases take this step."""

    kind = "step"

    def holds(self) -> bool:
        takes = [self.labels[0] in case.steps for case in _cases(self.scope)]
        return self.share > 0.5 and self._are(takes)


class Rework(SomeCases):
    """So many cases take this step twice or, without a label, any step that is not ignored."""

    kind = "rework"

    def holds(self) -> bool:
        scope = self.scope
        told = set(self.labels or {*scope.diary.timeline.labels} - {*scope.names(*scope.ignored)})
        taken = ([step for step in case.steps if step in told] for case in _cases(scope))
        return self._are([len(set(steps)) < len(steps) for steps in taken])


class CaseDuration(OverviewClaim):
    kind, fact = "case_duration", "duration"
    median: float
    low: float  # the 10th percentile
    high: float  # the 90th

    def holds(self) -> bool:
        seconds = [case.seconds for case in _cases(self.scope)]
        return close(((self.low, self.median, self.high), np.percentile(seconds, [10, 50, 90])))


class Wait(OverviewClaim):
    """From the first label to the second. The wait that takes most time in all has `rank` 1."""

    kind, fact = "usual_wait", "wait"
    rank: int
    count: int
    median: float
    mean: float
    share: float  # of all the cases' time

    def holds(self) -> bool:
        cases, ignored = _cases(self.scope), set(self.scope.names(*self.scope.ignored))
        waits: dict[tuple[str, ...], list[float]] = collections.defaultdict(list)
        for case in cases:
            for pair, seconds in zip(itertools.pairwise(case.steps), case.waits, strict=True):
                waits[pair] += [seconds] * ignored.isdisjoint(pair)
        own, totals = waits[self.labels], sorted(map(sum, waits.values()), reverse=True)
        return self.count == len(own) and close(
            ((self.median, self.mean), (np.median(own), np.mean(own))),
            (self.share, sum(own) / sum(case.seconds for case in cases)),
            ([sum(own)], totals[self.rank - 1 : self.rank]),
        )


class Stuck(OverviewClaim):
    """So many open cases have waited unusually long. The `worst` is at the label's step."""

    kind, fact = "stuck_cases", "stuck"
    cases: int
    worst: str
    waited: float
    now: int = unstated()
    stuck: np.ndarray = unstated()  # those cases

    def holds(self) -> bool:
        timeline, cases = self.scope.diary.timeline, _cases(self.scope)
        idle = (self.now - timeline.end[timeline.bounds[1:] - 1]) / SECOND
        after = collections.defaultdict(list)
        for case in cases:
            for step, seconds in zip(case.steps, case.waits, strict=False):
                after[step].append(seconds)
        usual = {step: np.median(waits) for step, waits in after.items()}
        late = {timeline.subjects[n]: n for n in self.stuck if idle[n] > usual[cases[n].steps[-1]]}
        if len(late) != self.cases or self.worst not in late:
            return False
        worst = late[self.worst]
        return cases[worst].steps[-1:] == self.labels and close((self.waited, idle[worst]))

    def as_fact(self) -> dict[str, Any]:
        return super().as_fact() | {"severity": Severity.ALERT}


class SlowSegment(SomeCases):
    """So many cases have these values and no others, and they take longer than the rest."""

    kind = "slow_segment"
    segment: dict[str, str]  # a value for each of some columns
    negated: bool = False  # they have one value in its only column, and it is another
    median: float
    others: float  # the median of the other cases
    excess: float  # their share of all the time that cases take beyond the median case's

    def holds(self) -> bool:
        timeline, columns = self.scope.diary.timeline, self.scope.record.log.attributes

        def is_inside(case: int) -> bool:
            rows = timeline.row[timeline.positions(case)]
            held = {name: {*map(columns[name].name, rows)} - {None} for name in self.segment}
            single = all(len(values) == 1 for values in held.values())
            same = all(value in held[name] for name, value in self.segment.items())
            return single and same != self.negated

        seconds = np.array([case.seconds for case in _cases(self.scope)])
        inside = [is_inside(case) for case in range(len(seconds))]
        own, rest = seconds[inside], seconds[np.logical_not(inside)]
        beyond = np.maximum(seconds - np.median(seconds), 0)
        return (
            self._are(inside)
            and self.median > self.others
            and close(((self.median, self.others), (np.median(own), np.median(rest))))
            and close((self.excess, beyond[inside].sum() / beyond.sum()))
        )


class LateEndings(OverviewClaim):
    """So many cases `started` before that date, and so few `ended` before it."""

    kind = "late_endings"
    time: datetime.date
    started: int
    ended: int

    def holds(self) -> bool:
        timeline, midnight = self.scope.diary.timeline, day_number(self.time) * DAY
        cases = list(map(timeline.positions, range(len(timeline.subjects))))
        started = sum(timeline.start[own.start] < midnight for own in cases)
        ended = sum(timeline.end[own].max() < midnight for own in cases)
        return (self.started, self.ended) == (started, ended)
