"""All cases together: their paths, their duration, their waits, rework, and what has changed."""

import functools
from collections.abc import Iterator

import numpy as np

from narrative.data.times import DAY, SECOND, date_of
from narrative.history.steps import waits_before
from narrative.noticing.events.comparison import Strand
from narrative.noticing.events.troubles import LEAST_SIZE
from narrative.noticing.overviews.changes import Track, lasting_changes
from narrative.noticing.overviews.observations import Observation

_MOST_PATHS, _MOST_WAITS, _MOST_REPEATED, _MOST_STEPS = 3, 2, 3, 10
_MOST_TESTED = 20  # steps, and waits
_COMMON_PATH = 0.05  # the share of cases from which a path is worth listing
_MAIN_PATH = 0.25  # below this share, the usual steps tell more than the paths
_FEWEST_TO_TEST = 40


class Process:
    def __init__(self, strand: Strand) -> None:
        self._strand, self._timeline = strand, strand.record.timeline
        self._diary, self._steps = strand.diary, strand.waits.steps
        self._watchlist = strand.comparison.watchlist
        self.cases = len(self._timeline.subjects)
        timeline, firsts = self._timeline, self._timeline.bounds[:-1]
        ends = np.maximum.reduceat(timeline.instant + timeline.length, firsts)
        self._seconds = (ends - timeline.instant[firsts]) / SECOND
        self._days = np.maximum.accumulate(strand.periods.day)
        commonest = np.argsort(-self._diary.sizes, kind="stable").tolist()
        self._labels = [c for c in commonest if c not in self._watchlist.ignored]

    def observations(self) -> list[Observation]:
        periods = self._strand.periods
        extent = {
            "start": date_of(self._days[0]),
            "end": date_of(periods.end.max() // DAY),
            "events": len(self._timeline),
            "cases": self.cases,
            "paths": len(self._variants),
            "changes_tested": self._tested.stop - self._tested.start >= _FEWEST_TO_TEST,
        }
        low, median, high = np.quantile(self._seconds, [0.1, 0.5, 0.9]).tolist()
        paths = self.paths(_MOST_PATHS)
        return [
            Observation("extent", (), extent),
            *self._stuck(),
            *(path for path in paths if path is paths[0] or path["share"] >= _COMMON_PATH),
            *(self._usual_steps() if paths[0]["share"] < _MAIN_PATH else ()),
            Observation("duration", (), {"median": median, "low": low, "high": high}),
            *self._waits(),
            *self._rework(),
            *lasting_changes(list(self._tracks())),
        ]

    def paths(self, most: int) -> list[Observation]:
        """The commonest sequences of steps, with the median wait before each step but the first."""
        timeline, found = self._timeline, []
        for variant in self._variants[:most]:
            firsts = timeline.bounds[:-1][self._hashes == variant]
            own = timeline.label[timeline.positions(timeline.bounds.searchsorted(firsts[0]))]
            later = firsts[:, None] + np.arange(1, len(own))
            figures = {
                "cases": len(firsts),
                "share": len(firsts) / self.cases,
                "waits": np.median(waits_before(timeline, later), axis=0).tolist()
                if later.size
                else [],
            }
            found.append(Observation("path", self._names(*own), figures))
        return found

    @functools.cached_property
    def _hashes(self) -> np.ndarray:
        """One number for each case's sequence of steps, from a 64-bit mix of step and place."""
        timeline = self._timeline
        mixed = (timeline.depth * len(timeline.labels) + timeline.label + 1).astype(np.uint64)
        for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            mixed *= np.uint64(multiplier)
            mixed ^= mixed >> np.uint64(30)
        return np.add.reduceat(mixed, timeline.bounds[:-1])

    @functools.cached_property
    def _variants(self) -> np.ndarray:
        """The distinct hashes: the commonest first, and then the earliest."""
        hashes, firsts, sizes = np.unique(self._hashes, return_index=True, return_counts=True)
        return hashes[np.lexsort((firsts, -sizes))]

    def _usual_steps(self) -> Iterator[Observation]:
        """The steps that most cases take, in the order of their median place."""
        found = []
        for label in self._labels[: 3 * _MOST_STEPS]:
            positions, owners = self._diary.events(label)
            firsts = positions[np.diff(owners, prepend=-1) > 0]
            if 2 * len(firsts) > self.cases:
                found.append((np.median(self._timeline.depth[firsts]), -len(firsts), label))
        for _, cases, label in sorted(found)[:_MOST_STEPS]:
            figures = {"cases": -cases, "share": -cases / self.cases}
            yield Observation("step", self._names(label), figures)

    def _pairs(self, weights: np.ndarray) -> list[int]:
        """The groups of pairs of steps, the weightiest first, less those that are ignored."""
        steps, ignored = self._steps, list(self._watchlist.ignored)
        kept = ~np.isin(steps.first, ignored) & ~np.isin(steps.then, ignored) & (weights > 0)
        return [group for group in np.argsort(-weights, kind="stable").tolist() if kept[group]]

    @functools.cached_property
    def _waited(self) -> np.ndarray:
        """The seconds that all cases together spend between each pair of steps."""
        steps = self._steps
        return np.add.reduceat(steps.seconds, steps.edges[:-1]) if len(steps.first) else np.zeros(0)

    def _waits(self) -> Iterator[Observation]:
        steps = self._steps
        for rank, group in enumerate(self._pairs(self._waited)[:_MOST_WAITS]):
            seconds = steps.seconds[steps.group(group)]
            figures = {
                "count": len(seconds),
                "median": float(np.median(seconds)),
                "mean": float(seconds.mean()),
                "share": float(seconds.sum() / self._seconds.sum()),
            }
            if not rank or figures["share"] >= 0.05:
                yield Observation(
                    "wait", self._names(steps.first[group], steps.then[group]), figures
                )

    @functools.cached_property
    def _repeats(self) -> dict[int, np.ndarray]:
        """For each step that comes twice in some case, those cases."""
        owners = {label: self._diary.events(label)[1] for label in self._labels}
        again = {label: np.unique(own[1:][own[1:] == own[:-1]]) for label, own in owners.items()}
        return {label: cases for label, cases in again.items() if len(cases)}

    @functools.cached_property
    def _reworked(self) -> np.ndarray:
        reworked = np.zeros(self.cases, bool)
        for cases in self._repeats.values():
            reworked[cases] = True
        return reworked

    def _rework(self) -> Iterator[Observation]:
        """First for any step, and then for the steps that most cases repeat."""
        repeated = sorted(self._repeats, key=lambda label: -len(self._repeats[label]))
        counts: list[tuple[tuple[str, ...], int]] = [((), int(self._reworked.sum()))]
        counts += [(self._names(c), len(self._repeats[c])) for c in repeated[:_MOST_REPEATED]]
        for labels, cases in counts:
            yield Observation("rework", labels, {"cases": cases, "share": cases / self.cases})

    def _stuck(self) -> Iterator[Observation]:
        now, sizes = self._strand.comparison.now, self._strand.waits.idle_sizes()
        last = self._timeline.bounds[1:] - 1
        sizes[np.isin(self._timeline.label[last], list(self._watchlist.ignored))] = 0
        if now is not None and sizes.max() > LEAST_SIZE:
            worst = int(sizes.argmax())
            figures = {
                "cases": int(np.sum(sizes > LEAST_SIZE)),
                "worst": self._timeline.subjects[worst],
                "waited": (now - int(self._timeline.end[last[worst]])) / SECOND,
                "severity": "alert",
            }
            yield Observation("stuck", self._names(self._timeline.label[last[worst]]), figures)

    @functools.cached_property
    def _tested(self) -> slice:
        """The cases that the log's two ends cannot have cut short, and so made look changed."""
        periods = self._strand.periods
        first, last = periods.start[0], periods.end.max()
        long, longest = np.quantile(self._seconds, [0.95, 0.995]) * SECOND
        since = first + min(long, (last - first) / 10)
        until = last - max(long, min(longest, (last - first) / 4))
        start, stop = self._days.searchsorted([since // DAY, until // DAY]).tolist()
        return slice(start, max(stop, start))

    def _tracks(self) -> Iterator[Track]:
        steps, tested, watched = self._steps, self._tested, self._watchlist.watched
        track = functools.partial(Track, days=self._days, of_cases=True, tested=tested)
        yield track(measure="duration", unit="seconds", values=self._seconds, weights=(1.5, 1.5))
        yield track(measure="rework", unit="share", values=self._reworked, weights=(0.7, 0.7))
        for label in dict.fromkeys([*watched, *self._labels[:_MOST_TESTED]]):
            values, weight = self._diary.has_any([label]), 1.5 * (1 + (label in watched))
            names = self._names(label)
            yield track(
                measure="share", labels=names, unit="share", values=values, weights=(weight, weight)
            )
        common = self._pairs(np.diff(steps.edges) * (self._waited > 0))[:_MOST_TESTED]
        for group in dict.fromkeys(self._pairs(self._waited)[:_MOST_WAITS] + common):
            cases = steps.cases[steps.group(group)]
            # A wait matters by how much of all the time it takes.
            weight = 0.3 + float(np.sqrt(self._waited[group] / self._seconds.sum()))
            yield track(
                measure="wait",
                labels=self._names(steps.first[group], steps.then[group]),
                unit="seconds",
                values=steps.seconds[steps.group(group)],
                days=self._days[cases],
                least=min(60, np.median(self._seconds) / 100),
                tested=slice(*cases.searchsorted([tested.start, tested.stop]).tolist()),
                weights=(weight, weight),
            )
        if tested.stop > tested.start:
            days = np.arange(self._days[tested.start] + 1, self._days[tested.stop - 1])
            arrivals = self._days.searchsorted(days, "right") - self._days.searchsorted(days)
            yield Track(
                measure="arrivals", unit="count", values=arrivals, days=days, weights=(0.5, 0.5)
            )

    def _names(self, *labels: int) -> tuple[str, ...]:
        return tuple(self._timeline.labels[label] for label in labels)
