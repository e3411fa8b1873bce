"""All cases together: their paths, their duration, their waits, rework, and what has changed."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.claims.claim import Claim
from narrative.claims.findings import Finding, Severity
from narrative.claims.overviews.cases import (
    CaseDuration,
    CasesExtent,
    LateEndings,
    Path,
    Rework,
    Stuck,
    UsualStep,
    Wait,
)
from narrative.claims.overviews.changes import NoChange, TooShortForChange
from narrative.claims.overviews.scopes import AllCases
from narrative.data.times import DAY, SECOND, date_of, day_number
from narrative.history.endings import opening
from narrative.history.steps import mixed, waits_before
from narrative.noticing.events.amounts import LEAST_SIZE
from narrative.noticing.events.comparison import Comparison
from narrative.noticing.overviews.changes import FEWEST_CASES_A_SIDE, Track, lasting_changes
from narrative.noticing.overviews.slowness import slow_segments

_MOST_PATHS, _MOST_WAITS, _MOST_REPEATED, _MOST_STEPS = 3, 2, 3, 10
_MOST_TESTED = 20  # steps, and waits
_WORTH_LISTING = 0.05  # the share of cases that a later path needs, or of time that a wait does
_MAIN_PATH = 0.25  # below this share, the usual steps tell more than the paths


class Process:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._diary = comparison, comparison.told
        self._timeline = comparison.record.timeline
        self._cases = AllCases(comparison.record, self._diary, comparison.watchlist.ignored)
        self._size = len(self._timeline.subjects)
        commonest = np.argsort(-self._diary.sizes, kind="stable").tolist()
        self._labels = [label for label in commonest if label not in self._cases.ignored]

    def findings(self) -> list[Finding]:
        """The extent comes first."""
        tested, needed = self._tested.stop - self._tested.start, 2 * FEWEST_CASES_A_SIDE
        extent = CasesExtent(
            **self._about([0, self._timeline.end.argmax()]),
            start=date_of(self._cases.days[0]),
            end=date_of(self._diary.periods.end.max() // DAY),
            events=len(self._timeline),
            cases=self._size,
            paths=len(self._variants),
            changes_tested=tested >= needed,
        )
        paths, changes = self.paths(_MOST_PATHS), lasting_changes(list(self._tracks()))
        plain: list[Claim] = [
            *(path for path in paths if path.rank == 1 or path.share >= _WORTH_LISTING),
            *(self._usual_steps() if paths[0].share < _MAIN_PATH else ()),
            self._duration(),
            *self._waits(),
            *slow_segments(self._cases),
            *self._rework(),
            *filter(None, [self._late_endings]),
        ]
        if not changes:
            whole = self._diary.whole[self._tested]
            too_short = TooShortForChange(periods=tested, needed=needed, whole=whole)
            plain.append(NoChange(found=changes) if extent.changes_tested else too_short)
        return [Finding(extent), *self._stuck(), *map(Finding, plain), *changes]

    def paths(self, most: int) -> list[Path]:
        """The commonest sequences of steps."""
        timeline, found = self._timeline, []
        for rank, variant in enumerate(self._variants[:most], 1):
            cases = np.flatnonzero(self._hashes == variant)
            own = timeline.positions(cases[0])
            later = timeline.bounds[cases, None] + np.arange(1, own.stop - own.start)
            waits = np.median(waits_before(timeline, later), axis=0).tolist() if later.size else ()
            about = self._about([own.start, own.stop - 1], *timeline.label[own])
            found.append(Path(**about, **self._share(len(cases)), rank=rank, waits=tuple(waits)))
        return found

    def _about(self, examples: Any, *labels: int) -> dict[str, Any]:
        return {"scope": self._cases, "examples": examples, "labels": self._cases.names(*labels)}

    def _share(self, cases: int) -> dict[str, Any]:
        return {"cases": cases, "share": cases / self._size}

    @functools.cached_property
    def _hashes(self) -> np.ndarray:
        """One number for each case's sequence of steps, from a 64-bit mix of step and place."""
        timeline = self._timeline
        hashes = mixed(timeline.depth * len(timeline.labels) + timeline.label)
        return np.add.reduceat(hashes, timeline.bounds[:-1])

    @functools.cached_property
    def _variants(self) -> np.ndarray:
        """The distinct hashes: the commonest first, and then the earliest."""
        hashes, firsts, sizes = np.unique(self._hashes, return_index=True, return_counts=True)
        return hashes[np.lexsort((firsts, -sizes))]

    def _usual_steps(self) -> Iterator[UsualStep]:
        """The steps that most cases take, in the order of their median place."""
        found = []
        for label in self._labels[: 3 * _MOST_STEPS]:
            positions, owners = self._diary.events(label)
            firsts = positions[np.diff(owners, prepend=-1) > 0]
            if 2 * len(firsts) > self._size:
                step = UsualStep(**self._about(firsts[-1:], label), **self._share(len(firsts)))
                found.append((np.median(self._timeline.depth[firsts]), -len(firsts), label, step))
        yield from (step for *_, step in sorted(found)[:_MOST_STEPS])

    def _duration(self) -> CaseDuration:
        low, median, high = np.quantile(self._cases.seconds, [0.1, 0.5, 0.9]).tolist()
        own = self._timeline.positions(int(np.abs(self._cases.seconds - median).argmin()))
        about = self._about([own.start, own.stop - 1])
        return CaseDuration(**about, median=median, low=low, high=high)

    def _pairs(self, weights: np.ndarray) -> list[int]:
        """The groups of pairs of steps, the weightiest first, less those that are ignored."""
        steps, ignored = self._cases.steps, list(self._cases.ignored)
        kept = ~np.isin(steps.first, ignored) & ~np.isin(steps.then, ignored) & (weights > 0)
        return [group for group in np.argsort(-weights, kind="stable").tolist() if kept[group]]

    @functools.cached_property
    def _waited(self) -> np.ndarray:
        """The seconds that all cases together spend between each pair of steps."""
        steps = self._cases.steps
        return np.add.reduceat(steps.seconds, steps.edges[:-1]) if len(steps.first) else np.zeros(0)

    def _waits(self) -> Iterator[Wait]:
        steps = self._cases.steps
        for rank, group in enumerate(self._pairs(self._waited)[:_MOST_WAITS], 1):
            pairs = steps.group(group)
            seconds, last = steps.seconds[pairs], steps.positions[pairs][-1]
            share = float(seconds.sum() / self._cases.seconds.sum())
            if rank == 1 or share >= _WORTH_LISTING:
                yield Wait(
                    **self._about([last - 1, last], steps.first[group], steps.then[group]),
                    rank=rank,
                    count=len(seconds),
                    median=float(np.median(seconds)),
                    mean=float(seconds.mean()),
                    share=share,
                )

    def _rework(self) -> Iterator[Rework]:
        """First for any step, and then for the steps that most cases repeat."""
        repeats = self._cases.repeats
        yield Rework(**self._about([]), **self._share(int(self._cases.reworked.sum())))
        for label in sorted(self._labels, key=lambda label: -len(repeats[label]))[:_MOST_REPEATED]:
            if len(cases := repeats[label]):
                positions, owners = self._diary.events(label)
                twice = positions[owners == cases[-1]][:2]
                yield Rework(**self._about(twice, label), **self._share(len(cases)))

    def _stuck(self) -> Iterator[Finding]:
        timeline, now = self._timeline, self._comparison.setup.now
        if now is None:
            return
        last, sizes = timeline.bounds[1:] - 1, self._comparison.waits.idle_sizes.copy()
        sizes[np.isin(timeline.label[last], list(self._cases.ignored))] = 0
        stuck, worst = np.flatnonzero(sizes > LEAST_SIZE), int(sizes.argmax())
        if len(stuck):
            claim = Stuck(
                **self._about([last[worst]], timeline.label[last[worst]]),
                cases=len(stuck),
                worst=timeline.subjects[worst],
                waited=(now - int(timeline.end[last[worst]])) / SECOND,
                now=now,
                stuck=stuck,
            )
            yield Finding(claim, severity=Severity.ALERT)

    @functools.cached_property
    def _late_endings(self) -> LateEndings | None:
        periods = self._diary.periods
        starts = self._timeline.start[periods.first]
        ends = np.maximum.reduceat(self._timeline.end, periods.first)
        time = opening(starts, ends)
        if time is None or time // DAY <= self._cases.days[0]:
            return None
        started, ended = (int(np.sum(times // DAY < time // DAY)) for times in (starts, ends))
        return LateEndings(
            **self._about([0]), time=date_of(time // DAY), started=started, ended=ended
        )

    @functools.cached_property
    def _tested(self) -> slice:
        """The cases that the log's two ends cannot have cut short, and so made look changed."""
        periods = self._diary.periods
        first, last = periods.start[0], periods.end.max()
        long, longest = np.quantile(self._cases.seconds, [0.95, 0.995]) * SECOND
        since = first + min(long, (last - first) / 10)
        if self._late_endings:
            first = since = day_number(self._late_endings.time) * DAY
        until = last - max(long, min(longest, (last - first) / 4))
        start, stop = self._cases.days.searchsorted([since // DAY, until // DAY]).tolist()
        return slice(start, max(stop, start))

    def _tracks(self) -> Iterator[Track]:
        cases, steps, tested = self._cases, self._cases.steps, self._tested
        watched = self._comparison.watchlist.watched

        def track(measure: str, *labels: int, weight: float, **how: Any) -> Track:
            whole, own = Track.of(cases, measure, *labels), how.pop("tested_cases", tested)
            # The cases before an export's opening are its slow ones, so no figure may quote them.
            cut = own.start if own and self._late_endings else 0
            own = own and slice(own.start - cut, own.stop - cut)
            how |= {"tested_cases": own, "weights": (weight, weight)}
            return dataclasses.replace(whole.where(slice(cut, None)), **how)

        yield track("duration", weight=1.5)
        yield track("rework", weight=0.7)
        for label in dict.fromkeys([*watched, *self._labels[:_MOST_TESTED]]):
            yield track("share", label, weight=3.0 if label in watched else 1.5)
        common = self._pairs(np.diff(steps.edges) * (self._waited > 0))[:_MOST_TESTED]
        least = min(60, np.median(cases.seconds) / 100)
        for group in dict.fromkeys(self._pairs(self._waited)[:_MOST_WAITS] + common):
            own = slice(*steps.cases[steps.group(group)].searchsorted([tested.start, tested.stop]))
            # A wait matters by how much of all the time it takes.
            weight = 0.3 + float(np.sqrt(self._waited[group] / cases.seconds.sum()))
            pair = steps.first[group], steps.then[group]
            yield track("wait", *pair, weight=weight, tested_cases=own, least=least)
        if tested.stop > tested.start:
            arrivals = track("arrivals", weight=0.5, tested_cases=None)
            first, last = cases.days[[tested.start, tested.stop - 1]]
            yield arrivals.where((first < arrivals.days) & (arrivals.days < last))
