"""What a subject's days can be relied on to have, so that going without it is worth acting on.

A concern such as food is an essential. So is a label or a family of labels that hardly ever fails,
as long as the days that lack any essential stay rare in the log's history.
"""

import dataclasses
import functools
import math

import numpy as np

from narrative.analysis.robust import runs
from narrative.history.diary import Diary
from narrative.history.record import LONGEST_TROUBLE
from narrative.history.timeline import NONE
from narrative.noticing.events.period import JudgedPeriod
from narrative.noticing.events.watchlist import Watchlist

RELIED_ON = 0.85  # the share of days that must have a concern, for its absence to be an alert
_HARDLY_EVER = 0.03  # the share that may lack any other label
_LAPSING = 0.04  # the share of periods that may have a lapse, before other labels stop counting
_TOGETHER = 0.015  # the share that may lack several usual labels at once
_LEAST_TOGETHER = math.log(500)  # two labels that each fail one day in ten are not enough
_FEWEST_TO_DEPEND_ON = 15  # periods


@dataclasses.dataclass(frozen=True, eq=False)
class Essential:
    """Labels of which most periods have at least one."""

    labels: list[int]
    concern: str | None
    present: np.ndarray  # in each period of the history
    weekdays: np.ndarray  # whether it is due on each day of the week


class Essentials:
    """Chooses a subject's essentials from the routine. `absences` judges the days that lack one."""

    def __init__(self, known: Diary, watchlist: Watchlist) -> None:
        self._known, self._watchlist = known, watchlist
        self._is_cases, self._weekday = known.periods.are_cases, known.weekdays

    @functools.cached_property
    def chosen(self) -> list[Essential]:
        """The concerns, and then the most dependable of the rest."""
        watchlist, days = self._watchlist, self._known.whole.sum()
        chosen = [
            self._essential(labels, concern.name)
            for concern, labels in watchlist.groups
            if concern.less and not concern.at_night
        ]
        # Sleep is dropped first if lapses are common, since a night is often logged as a nap.
        beds = self._known.bed[self._known.bed != NONE]
        if len(beds) and self._any_lapsed(chosen).sum() > 2 * _LAPSING * days:
            sleep = self._known.timeline.label[beds[0]]
            chosen = [one for one in chosen if sleep not in one.labels]
        chosen += self._each_needed()
        lapsed = self._any_lapsed(chosen)
        for essential in self._candidates():
            both = lapsed | self._lapsed(essential)
            if self._troubled(both) <= max(math.ceil(_LAPSING * days), self._troubled(lapsed)):
                chosen.append(essential)
                lapsed = both
        return chosen

    def lacked(self, told: Diary) -> np.ndarray:
        """How many of them each period lacks."""
        return sum((~told.has_any(one.labels) for one in self.chosen), np.zeros(len(told.periods)))

    @property
    def share(self) -> float:
        """The share of the history's periods that have a lapse."""
        lapsed = self._any_lapsed(self.chosen)
        return self._troubled(lapsed) / len(self._known.periods) + _TOGETHER * bool(self._usual)

    def _each_needed(self) -> list[Essential]:
        """The labels that cannot stand in for one another, as the morning's dose and the evening's.

        A label that includes narrower ones, such as any medication at all, is no dose of its own.
        """
        return [
            self._essential([label], concern.name)
            for concern, labels in self._watchlist.groups
            if concern.each and concern.less and len(labels) > 1
            for label in labels
            if label in self._watchlist.watched and label not in self._watchlist.general
        ]

    def _candidates(self) -> list[Essential]:
        """Families come first, since a whole kind of activity matters more than one label."""
        watchlist, known = self._watchlist, self._known
        days = known.whole.sum()
        common = known.sizes >= max(days / 8, _FEWEST_TO_DEPEND_ON)  # weekly is often enough
        singles = [label for label in range(len(common)) if label not in watchlist.ignored]
        if watchlist.has_concerns:
            singles = [label for label, concern in watchlist.watched.items() if concern.less]
            singles += watchlist.unknown
        families = [labels for labels in watchlist.families() if common[labels].sum() > 1]
        # Where the domain names its concerns, other labels must be twice as dependable.
        tolerance = _HARDLY_EVER / (2 if watchlist.has_concerns else 1)
        found = []
        for labels in (*families, *([label] for label in singles if common[label])):
            essential, members = self._essential(labels, None), common[labels].sum()
            lapses = self._troubled(self._lapsed(essential)) / members
            alone = max(np.sum(known.whole & known.has_any([label])) for label in labels)
            # A family that is little more than its commonest label adds nothing.
            if members > 1 and np.sum(known.whole & essential.present) - alone <= days / 100:
                continue
            due = np.sum(known.whole & essential.weekdays[self._weekday])
            # Among many labels, some come nine Saturdays running by chance.
            regular = np.sum(known.whole & essential.present) < 1.25 * due
            if due >= _FEWEST_TO_DEPEND_ON / 2 and regular and lapses <= 1 + tolerance * due:
                found.append((members == 1, lapses, essential))
        return [essential for *_, essential in sorted(found, key=lambda one: one[:2])]

    def _any_lapsed(self, essentials: list[Essential]) -> np.ndarray:
        return np.any([np.zeros_like(self._known.whole), *map(self._lapsed, essentials)], axis=0)

    @functools.cached_property
    def _usual(self) -> dict[int, np.ndarray]:
        """Where nothing says what matters: the labels that most days have, and which days do."""
        known, watchlist = self._known, self._watchlist
        days = known.whole.sum()
        if self._is_cases or watchlist.has_concerns or days < _FEWEST_TO_DEPEND_ON:
            return {}
        common = set(np.flatnonzero(2 * known.sizes > days).tolist()) - watchlist.ignored
        present = {label: known.has_any([label]) for label in sorted(common)}
        return {c: own for c, own in present.items() if own[known.whole].mean() >= RELIED_ON}

    def failing_together(self, period: JudgedPeriod) -> list[Essential]:
        """The usual labels that a day lacks, if few other days lack as much at once."""
        absent = np.array([label not in period.by_label for label in self._usual])
        # On a day with a gap, most labels fail together for that reason alone.
        if absent.sum() < 2 or (absent.mean() > 0.5 and not period.told.whole[period.index]):
            return []
        others = self._known.whole & period.peers()
        lacking = ~np.stack(list(self._usual.values()), axis=1)[others]
        surprises = -np.log((lacking.sum(axis=0) + 1) / (len(lacking) + 1))
        sums = np.sort(lacking @ surprises)[: len(lacking) - int(_TOGETHER * len(lacking))]
        if surprises[absent].sum() <= sums.max(initial=_LEAST_TOGETHER) + 1e-9:
            return []
        return [self._essential([own for own in self._usual if own not in period.by_label], None)]

    def _essential(self, labels: list[int], concern: str | None) -> Essential:
        present, whole = self._known.has_any(labels), self._known.whole
        days, seen = (np.bincount(self._weekday, one, 7) for one in (whole, whole & present))
        daily = seen.sum() >= RELIED_ON * days.sum()
        weekdays = np.full(7, daily) if self._is_cases else (seen >= 0.9 * (days - 1)) & (days > 5)
        return Essential(labels, concern, present, weekdays | (daily & ((seen > 0) | (days <= 3))))

    def _lapsed(self, essential: Essential) -> np.ndarray:
        return self._known.whole & ~essential.present & essential.weekdays[self._weekday]

    def _troubled(self, lapsed: np.ndarray) -> int:
        """How many periods have a lapse, where the longest run of days counts as one."""
        if self._is_cases or not lapsed.any():
            return int(lapsed.sum())
        return int(lapsed.sum()) - min(max(map(len, runs(lapsed))), LONGEST_TROUBLE) + 1
