"""Absences that are worth acting on.

A day without any event of a concern, such as food, is one. So is a day without a label or a family
of labels that hardly ever fails, as long as all such days together stay rare in the log's history.
"""

import dataclasses
import functools
import math
from collections.abc import Iterator

import numpy as np

from narrative.history.coverage import LONGEST_ACTIVITY, slots_between
from narrative.history.diary import Diary
from narrative.history.timeline import DAY, HOUR, SLOT, weekday_of
from narrative.noticing.amounts import carried_over
from narrative.noticing.habits import WEEKEND, WORKDAYS
from narrative.noticing.scene import FEWEST_PERIODS, UNLIKELY_ABSENCE, Located, Scene
from narrative.noticing.troubles import run_around
from narrative.noticing.watchlist import Watchlist
from narrative.plan import Fact, Kind, PeriodKind, Severity

_RELIED_ON = 0.8  # the share of days that must have a concern, for its absence to be an alert
_HARDLY_EVER = 0.03  # the share that may lack any other label
_LAPSING = 0.05  # the share of periods that may have a lapse, before other labels stop counting
_FEWEST_TO_DEPEND_ON = 15  # periods


@dataclasses.dataclass(frozen=True, eq=False)
class Staple:
    """Labels of which most periods have at least one."""

    labels: list[int]
    concern: str | None
    present: np.ndarray  # in each period of the history
    weekdays: np.ndarray  # whether it is due on each day of the week


class Lapses:
    def __init__(self, told: Diary, known: Diary, watchlist: Watchlist) -> None:
        self._told, self._known, self._watchlist = told, known, watchlist
        self._is_cases = told.periods.kind is PeriodKind.CASE
        self._weekday = weekday_of(known.periods.day)

    @functools.cached_property
    def staples(self) -> list[Staple]:
        """The concerns, and then the most dependable of the rest."""
        watchlist, days = self._watchlist, self._known.whole.sum()
        chosen = [
            self._staple(labels, concern.name)
            for concern, labels in watchlist.groups
            if concern.less and not concern.at_night
        ]
        lapsed = self._any_lapsed(chosen)
        for staple in self._candidates():
            both = lapsed | self._lapsed(staple)
            if self._troubled(both) <= max(math.ceil(_LAPSING * days), self._troubled(lapsed)):
                chosen.append(staple)
                lapsed = both
        return chosen

    @property
    def share(self) -> float:
        """The share of the history's periods that have a lapse."""
        return self._troubled(self._any_lapsed(self.staples)) / len(self._known.periods)

    def _candidates(self) -> list[Staple]:
        """Families come first, since a whole kind of activity matters more than one label."""
        watchlist, known = self._watchlist, self._known
        days = known.whole.sum()
        common = known.sizes >= max(days / 8, _FEWEST_TO_DEPEND_ON)  # weekly is often enough
        singles = [label for label in range(len(common)) if label not in watchlist.ignored]
        if watchlist.has_concerns:
            singles = [label for label, concern in watchlist.watched.items() if concern.less]
            singles += watchlist.unknown
        families = [labels for labels in watchlist.families() if common[labels].sum() > 1]
        # Where the domain says what matters, little else is needed.
        tolerance = _HARDLY_EVER / (2 if watchlist.has_concerns else 1)
        found = []
        for labels in (*families, *([label] for label in singles if common[label])):
            staple, members = self._staple(labels, None), common[labels].sum()
            lapses = self._troubled(self._lapsed(staple)) / members
            alone = max(np.sum(known.whole & known.has_any([label])) for label in labels)
            # A family that is little more than its commonest label adds nothing.
            if members > 1 and np.sum(known.whole & staple.present) - alone <= days / 100:
                continue
            due = np.sum(known.whole & staple.weekdays[self._weekday])
            # Among many labels, some come nine Saturdays running by chance.
            regular = np.sum(known.whole & staple.present) < 1.25 * due
            if due >= _FEWEST_TO_DEPEND_ON / 2 and regular and lapses <= 1 + tolerance * due:
                found.append((members == 1, lapses, staple))
        return [staple for *_, staple in sorted(found, key=lambda one: one[:2])]

    def _any_lapsed(self, staples: list[Staple]) -> np.ndarray:
        return np.any([np.zeros_like(self._known.whole), *map(self._lapsed, staples)], axis=0)

    def is_lapse(self, label: int) -> bool:
        """Whether the absence of this label alone is worth acting on."""
        return any(staple.labels == [label] for staple in self.staples)

    def counts(self) -> np.ndarray:
        """How many staples each told period lacks."""
        lacking = (~self._told.has_any(staple.labels) for staple in self.staples)
        return sum(lacking, np.zeros(len(self._told.periods)))

    def of(self, scene: Scene) -> Iterator[Located]:
        """A case may be unfinished, so its absences are left to `missing_events`."""
        if self._is_cases or scene.first == scene.stop:
            return
        told: set[int] = set()
        for staple in sorted(self.staples, key=lambda one: (not one.concern, -len(one.labels))):
            if not told.issuperset(staple.labels) and (found := self._judge(scene, staple)):
                told.update(staple.labels)
                yield found

    def _staple(self, labels: list[int], concern: str | None) -> Staple:
        present, whole = self._known.has_any(labels), self._known.whole
        days, seen = (np.bincount(self._weekday, one, 7) for one in (whole, whole & present))
        daily = seen.sum() >= _RELIED_ON * days.sum()
        weekdays = np.full(7, daily) if self._is_cases else (seen >= 0.9 * (days - 1)) & (days > 5)
        return Staple(labels, concern, present, weekdays | (daily & ((seen > 0) | (days <= 3))))

    def _lapsed(self, staple: Staple) -> np.ndarray:
        return self._known.whole & ~staple.present & staple.weekdays[self._weekday]

    def _troubled(self, lapsed: np.ndarray) -> int:
        """How many periods have a lapse, where the longest run of days counts as one."""
        if self._is_cases or not lapsed.any():
            return int(lapsed.sum())
        edges = np.flatnonzero(np.diff(lapsed, prepend=False, append=False))
        return int(lapsed.sum() - min((edges[1::2] - edges[::2]).max(), 7) + 1)

    def _judge(self, scene: Scene, staple: Staple) -> Located | None:
        weekday = int(weekday_of(scene.periods.day[scene.index]))
        stretch = None
        if any(label in scene.by_label for label in staple.labels):
            stretch = self._day_without(scene, staple) if staple.concern else None
            if not stretch:
                return None
        if not staple.weekdays[weekday] or any(carried_over(scene, one) for one in staple.labels):
            return None
        due = tuple(np.flatnonzero(staple.weekdays).tolist())
        weekdays = () if len(due) == 7 else due if due in (WORKDAYS, WEEKEND) else (weekday,)
        peers = self._known.whole & np.isin(self._weekday, weekdays or due)
        peers[slice(*scene.held)] = False
        # The days of one trouble must not vouch for each other.
        apart = peers.copy()
        apart[run_around(~staple.present, *scene.held)] = False
        in_time = np.sum(self._seen_in_time(scene, staple) & apart)
        if apart.sum() < FEWEST_PERIODS or in_time < _RELIED_ON * apart.sum():
            return None
        chance = float(apart.sum() - in_time + 0.5) / float(apart.sum() + 1)
        if chance > scene.limit(1):
            return None
        labels = sorted(staple.labels, key=lambda label: -self._known.has_any([label]).sum())
        names = tuple(scene.record.timeline.labels[label] for label in labels)
        seen = int(np.sum(staple.present & peers)), int(peers.sum())
        fact = Fact(
            kind=Kind.MISSING,
            label=names[0],
            labels=names if len(names) > 1 else (),
            concern=staple.concern,
            without=stretch and (scene.record.start(stretch[0]), scene.record.start(stretch[1])),
            unusual=True,
            probability=chance,
            seen=seen,
            weekdays=weekdays,
            not_yet=scene.coverage.stops_early(scene.index) and not stretch,
            reason=f"recorded in {seen[0]} of {scene.others(seen[1], weekdays)}",
        )
        waits = scene.habits.habit(labels[0]).waits.without(scene.held)
        usual_start = scene.periods.start[scene.index] + (np.median(waits) if len(waits) else 0)
        return Located(
            fact=fact,
            label=labels[0],
            bar=max(UNLIKELY_ABSENCE, chance),
            usual_start=int(usual_start),
            severity=Severity.ALERT,
        )

    def _day_without(self, scene: Scene, staple: Staple) -> tuple[int, int] | None:
        """The events on either side of a day that has them only at its very edges.

        One dose at 11 PM the night before does not make up for a whole day without.
        """
        timeline, periods, index = scene.record.timeline, scene.periods, scene.index
        if not scene.coverage.whole[index] or periods.kind is not PeriodKind.SLEEP:
            return None
        near = np.arange(periods.first[max(index - 1, 0)], periods.stop[index : index + 2][-1])
        near = near[np.isin(timeline.label[near], staple.labels)]
        noon = periods.day[index] * DAY + DAY // 2
        after = int(timeline.start[near].searchsorted(noon))
        if not 0 < after < len(near):
            return None
        one, other = int(near[after - 1]), int(near[after])
        start, end = timeline.end[one], timeline.start[other]
        # It must span the day's date, but for the small hours, which may end the day before.
        if start > noon - 8 * HOUR or end < noon + 11 * HOUR:
            return None
        usual = self._known.timeline.start[self._positions(staple)]
        return (one, other) if np.sum(np.diff(usual) >= end - start) <= self._few else None

    @property
    def _few(self) -> float:
        return 1 + 2 * _LAPSING * len(self._known.periods)

    def _positions(self, staple: Staple) -> np.ndarray:
        return np.sort(np.concatenate([self._known.events(label)[0] for label in staple.labels]))

    def _seen_in_time(self, scene: Scene, staple: Staple) -> np.ndarray:
        """The history's periods that have the staple at the times that this one's record covers."""
        coverage, known = scene.coverage, self._known
        covered = coverage.covered_slots(scene.index)
        if covered is None:
            return staple.present
        gaps = coverage.gaps_in(scene.index)
        cut_short = coverage.starts_late(scene.index) or coverage.stops_early(scene.index)
        if gaps and not cut_short and all(self._would_fill(staple, *gap) for gap in gaps):
            return staple.present
        seen = np.zeros(len(known.periods), bool)
        for positions, owners in map(known.events, staple.labels):
            seen[owners[covered[known.timeline.start[positions] % DAY // SLOT]]] = True
        return seen

    def _would_fill(self, staple: Staple, start: int, end: int) -> bool:
        """Whether a gap is only the trace of the absence: little else happens at those hours."""
        known = self._known
        own = slice(known.periods.first[0], known.periods.stop[-1])
        others = known.timeline.start[own][~np.isin(known.timeline.label[own], staple.labels)]
        inside = slots_between(start + HOUR, end - HOUR)[others % DAY // SLOT].sum()
        return end - start <= LONGEST_ACTIVITY and bool(inside < len(known.periods))
