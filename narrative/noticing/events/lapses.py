"""A day without one of its staples: an alert."""

from collections.abc import Iterator

import numpy as np

from narrative.claims.events.amounts import Missing
from narrative.claims.findings import Finding, Severity
from narrative.data.calendar import PeriodKind
from narrative.data.times import DAY, HOUR, SLOT, weekday_of
from narrative.history.coverage import LONGEST_ACTIVITY, slots_between
from narrative.history.diary import Diary
from narrative.noticing.events.amounts import carried_over
from narrative.noticing.events.habits import WEEKEND, WORKDAYS
from narrative.noticing.events.scene import FEWEST_PERIODS, UNLIKELY_ABSENCE, Scene
from narrative.noticing.events.staples import RELIED_ON, Staple, Staples
from narrative.noticing.events.troubles import run_around
from narrative.noticing.events.watchlist import Watchlist

_LATELY = 28  # days


class Lapses:
    def __init__(self, told: Diary, known: Diary, watchlist: Watchlist) -> None:
        self._told, self._known, self.staples = told, known, Staples(known, watchlist)

    def is_lapse(self, label: int) -> bool:
        """Whether the absence of this label alone is worth acting on."""
        return any(staple.labels == [label] for staple in self.staples.chosen)

    def counts(self) -> np.ndarray:
        """How many staples each told period lacks."""
        lacking = (~self._told.has_any(staple.labels) for staple in self.staples.chosen)
        return sum(lacking, np.zeros(len(self._told.periods)))

    def of(self, scene: Scene) -> Iterator[Finding]:
        """A case may be unfinished, so its absences are left to `missing_events`."""
        if scene.is_case or scene.first == scene.stop:
            return
        told: set[int] = set()
        staples = [*self.staples.chosen, *self.staples.failing_together(scene)]
        for staple in sorted(staples, key=lambda one: (not one.concern, -len(one.labels))):
            if not told.issuperset(staple.labels) and (found := self._judge(scene, staple)):
                told.update(staple.labels)
                yield found

    def _judge(self, scene: Scene, staple: Staple) -> Finding | None:
        weekday = int(weekday_of(scene.day))
        stretch = None
        if any(label in scene.by_label for label in staple.labels):
            stretch = self._day_without(scene, staple) if staple.concern else None
            if not stretch:
                return None
        # A treatment that began last month counts, however long the log ran before it.
        earlier = np.flatnonzero(self._known.whole[: scene.held.first])
        lately = staple.present[earlier[-_LATELY:]]
        newly = bool(staple.concern) and not staple.weekdays[weekday] and lately.sum() == _LATELY
        carried = (carried_over(scene, label) for label in staple.labels)
        if not (staple.weekdays[weekday] or newly) or any(carried):
            return None
        due = tuple(np.flatnonzero(staple.weekdays | newly).tolist())
        weekdays = () if len(due) == 7 else due if due in (WORKDAYS, WEEKEND) else (weekday,)
        peers = self._known.whole & scene.peers(weekdays)
        if newly:
            latest = np.flatnonzero(peers[: scene.held.first])[-_LATELY:]
            peers &= np.isin(np.arange(len(peers)), latest)
        # The days of one trouble must not vouch for each other.
        apart = peers.copy()
        apart[run_around(~staple.present, *scene.held)] = False
        in_time = np.sum(self._seen_in_time(scene, staple) & apart)
        if apart.sum() < FEWEST_PERIODS or in_time < RELIED_ON * apart.sum():
            return None
        chance = float(apart.sum() - in_time + 0.5) / float(apart.sum() + 1)
        if chance > scene.limit(1):
            return None
        labels = sorted(staple.labels, key=lambda label: -self._known.has_any([label]).sum())
        names = tuple(scene.record.timeline.labels[label] for label in labels)
        seen = int(np.sum(staple.present & peers)), int(peers.sum())
        waits = scene.habits.habit(labels[0]).waits.without(scene.held)
        claim = Missing(
            period=scene,
            code=labels[0],
            positions=stretch or (),
            near=int(scene.periods.start[scene.index] + (np.median(waits) if len(waits) else 0)),
            label=names[0],
            labels=names if len(names) > 1 else (),
            concern=staple.concern,
            without=stretch and (scene.record.start(stretch[0]), scene.record.start(stretch[1])),
            seen=seen,
            weekdays=weekdays,
            not_yet=scene.coverage.stops_early(scene.index) and not stretch,
        )
        return Finding(
            claim,
            severity=Severity.ALERT,
            probability=chance,
            bar=max(UNLIKELY_ABSENCE, chance),
            reason=f"recorded in {seen[0]} of {scene.others(seen[1], weekdays)}",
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
        known = self._known
        own = np.concatenate([known.events(label)[0] for label in staple.labels])
        # Each day has one long interval, overnight.
        overnight = np.sort(np.diff(known.timeline.start[np.sort(own)]))[-len(known.periods) :]
        return (one, other) if len(overnight) and end - start > 1.3 * np.median(overnight) else None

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
        """Whether the absence would itself leave the gap, as little else happens at those hours."""
        known, own = self._known, self._known.periods.owned
        others = known.timeline.start[own][~np.isin(known.timeline.label[own], staple.labels)]
        inside = slots_between(start + HOUR, end - HOUR)[others % DAY // SLOT].sum()
        return end - start <= LONGEST_ACTIVITY and bool(inside < len(known.periods))
