"""One subject's usual day, how weekends differ, and what has changed."""

import copy
import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.analysis.shifts import chance_of_difference
from narrative.claims.claim import Claim
from narrative.claims.findings import Finding
from narrative.claims.overviews.changes import (
    Change,
    NoChange,
    TooShortForChange,
    Weekend,
    WeekendsAlike,
    as_stated,
)
from narrative.claims.overviews.landmarks import Stopped
from narrative.claims.overviews.person import (
    DaysExtent,
    Habit,
    NoHabit,
    UsualCount,
    UsualHour,
    UsualValue,
)
from narrative.claims.overviews.scopes import WholeDays
from narrative.claims.remarks import ShortHistory
from narrative.data.shown import dates_shown
from narrative.data.times import DAY, HOUR, SLOT, SLOTS, date_of, weekday_of
from narrative.domains.domain import Concern
from narrative.history.nights import hours_from
from narrative.history.timeline import NONE
from narrative.noticing.events.comparison import Comparison
from narrative.noticing.events.setup import FEWEST_PERIODS
from narrative.noticing.overviews.changes import (
    FALSE_CLAIMS,
    FEWEST_DAYS_A_SIDE,
    Track,
    lasting_changes,
)
from narrative.noticing.overviews.landmarks import activity_ends, occurred, stopped

_MOST_LABELS = 40
_MOST_HABITS, _MOST_FREQUENT = 9, 4
_FEWEST_EVENTS = 6
_FEWEST_WEEKEND_DAYS = 4
_EXAMPLES = slice(-3, None)  # the latest events behind a claim
_WINDOW = 3 * HOUR // SLOT  # within which a habit starts
_FLANK = 2 * HOUR // SLOT
_PEAK = 2.5  # how many times busier than the hours around it a habit's window is
_LONG = 45 * 60  # seconds a day
_ALL_DAY = 4  # events a day, from which a label that nobody watches has no hour worth telling
_OF_A_NEED = (3.0, 0.0)  # the weights of all its labels together: those of a single one, for a fall
_MOST_OF_A_FALL = 0.75
# The chance of any false stop. At 1%, seeded homes had rare chores told as stopped, and a daily
# habit passes either level within about a week.
_FALSE_STOPS = 0.001


class Person:
    def __init__(self, comparison: Comparison) -> None:
        self._diary, self._timeline = comparison.told, comparison.record.timeline
        self._watched, ignored = comparison.watchlist.watched, comparison.watchlist.ignored
        self._scope = WholeDays(comparison.record, self._diary, ignored)
        self._ends = activity_ends(self._scope)
        if self._ends:  # The days of a home that others keep going are not the subject's.
            self._diary = copy.copy(self._diary)
            gone = self._diary.periods.stop > self._ends.examples[0]
            self._diary.whole = self._diary.whole & ~gone
            self._scope = dataclasses.replace(self._scope, diary=self._diary)
        self._needs = [
            (concern.name, own)
            for concern, codes in comparison.watchlist.groups
            if _is_need(concern) and len(own := [c for c in codes if c in self._watched]) > 1
        ]
        self._days = self._diary.periods.day[self._diary.whole]
        self._sleep = comparison.setup.scheme.sleep if (self._diary.bed != NONE).any() else NONE
        sizes, left_out = self._diary.sizes, {*ignored, self._sleep, self._timeline.back}
        present = np.flatnonzero(sizes).tolist()
        ranked = sorted(present, key=lambda label: (label not in self._watched, -sizes[label]))
        self.labels = [label for label in ranked if label not in left_out][:_MOST_LABELS]

    def findings(self) -> list[Finding]:
        """The extent comes first."""
        periods, days = self._diary.periods, len(self._days)
        extent = DaysExtent(
            scope=self._scope,
            examples=[periods.first[0], periods.stop[-1] - 1],
            start=date_of(periods.day[0]),
            end=date_of(periods.day[np.flatnonzero(periods.stop > periods.first)[-1]]),
            events=int(self._diary.sizes.sum()),
            whole_days=days,
            weekends_tested=days >= 14 and _has_weekends(self._days),
            changes_tested=days >= 2 * FEWEST_DAYS_A_SIDE,
        )
        history: dict[str, Any] = {"periods": days, "whole": self._diary.whole}
        found = [Finding(self._ends)] if self._ends else []
        found += [occurred(self._scope, code) for code in self.labels if self._is_urgent(code)]
        if days < FEWEST_PERIODS:
            short = ShortHistory(**history, needed=FEWEST_PERIODS)
            return [Finding(extent), *found, Finding(short)]
        tracks = list(self._tracks())
        changes = self._changes(tracks)
        over = {label for one in changes if _is_over(one.claim) for label in one.claim.labels}
        weekends = _distinct(_weekends(tracks))
        found += [one for one in weekends if over.isdisjoint(one.claim.labels)] + changes
        plain: list[Claim] = [*self._habits(over)]
        if not (plain or over):
            plain.append(NoHabit(scope=self._scope, codes=self.labels))
        if extent.weekends_tested and not weekends:
            plain.append(WeekendsAlike(days=self._days, found=found))
        if not extent.changes_tested:
            plain.append(TooShortForChange(**history, needed=2 * FEWEST_DAYS_A_SIDE))
        elif not (changes or self._ends):
            plain.append(NoChange(found=found))
        return [*map(Finding, [extent, *plain]), *found]

    def is_grave(self, claim: Claim) -> bool:
        """Whether it is the loss of something needed, such as meals, which is told first."""
        if isinstance(claim, Change):
            if (claim.measure, claim.direction) != ("count", "down"):
                return False
        elif not isinstance(claim, Stopped):
            return False
        concern = self._watched.get(self._scope.codes(claim.labels)[0])
        return bool(concern and (concern.less if _is_over(claim) else _is_need(concern)))

    def _changes(self, tracks: list[Track]) -> list[Finding]:
        """The gravest first. Of what has stopped, nothing else is told."""
        stops = self._stops()
        over = {label for one in stops for label in one.claim.labels}
        needs = [
            dataclasses.replace(
                Track.of(self._scope, "count", *codes, per="day", concern=name), weights=_OF_A_NEED
            )
            for name, codes in self._needs
        ]
        found = _distinct(lasting_changes([*tracks, *needs]))
        found = [one for one in found if not over.issuperset(one.claim.labels)]
        found = stops + [one for one in found if _adds_to(one.claim, found, over)]
        return sorted(found, key=lambda one: (not self.is_grave(one.claim), -one.harm))

    def _stops(self) -> list[Finding]:
        """A whole concern that has stopped speaks for its labels."""
        codes = [*self.labels, *{self._sleep} - {NONE, *self._scope.ignored}]
        codes = [code for code in codes if not self._is_urgent(code)]
        level = _FALSE_STOPS / max(len(codes), 1)
        found = [stopped(self._scope, own, level, name) for name, own in self._needs]
        told = {label for one in found if one for label in one.claim.labels}
        untold = (code for code in codes if self._timeline.labels[code] not in told)
        return [*filter(None, [*found, *(stopped(self._scope, [code], level) for code in untold)])]

    def _habits(self, over: set[str]) -> Iterator[Habit]:
        """The night, then what has its hour, then what merely comes often, unless it is `over`."""
        nights = (one for one in self._night_tracks() if over.isdisjoint(one.about["labels"]))
        yield from (_usual_value(track) for track in nights if len(track.values))
        timed, frequent = [], []
        for label in (code for code in self.labels if self._timeline.labels[code] not in over):
            counts = Track.of(self._scope, "count", label, per="day")
            if self._is_trip(label):
                nightly = Track.of(self._scope, "count", label, at_night=True, per="night")
                if np.append(nightly.values, 0).mean() >= 0.25:
                    yield _usual_count(nightly)
                if self._is_nightly(label):
                    continue
            watched = label in self._watched and not self._is_trip(label)
            mean = counts.values.mean()
            own = list(self._hours(label)) if watched or mean < _ALL_DAY else []
            timed += [(not watched, -one.near, one) for one in own]
            if not own and np.mean(counts.values > 0) >= 0.5:
                frequent.append((not watched, -mean, self._daily_amount(label, counts)))
        for found, most in ((timed, _MOST_HABITS), (frequent, _MOST_FREQUENT)):
            yield from (one for *_, one in sorted(found, key=lambda one: one[:2])[:most])

    def _daily_amount(self, label: int, counts: Track) -> Habit:
        """The time that it takes or, where that is little and its rows are acts, how often."""
        totals = Track.of(self._scope, "duration", label, per="day")
        mostly_known = 2 * len(totals.values) > len(counts.values)
        if mostly_known and (np.median(totals.values) >= _LONG or self._in_parts(label)):
            return _usual_value(totals)
        return _usual_count(counts)

    def _hours(self, label: int) -> Iterator[UsualHour]:
        """Up to three times of day around which the label starts on most days."""
        (positions, owners), whole = self._diary.events(label), self._diary.whole
        positions, owners = positions[whole[owners]], owners[whole[owners]]
        starts = self._timeline.start[positions]
        slots = starts % DAY // SLOT
        busy = np.bincount(slots, minlength=SLOTS)
        windows = (np.arange(SLOTS)[:, None] + np.arange(-_FLANK, _WINDOW + _FLANK)) % SLOTS
        inner, left = windows[:, _FLANK:-_FLANK], busy.copy()
        for _ in range(0 if self._timeline.dates_only else 3):
            # Of the windows that hold as many starts, the one that has them in its middle.
            middle = 1 - np.abs(np.linspace(-0.1, 0.1, _WINDOW))
            best = int((left[inner] @ middle).argmax())
            untold = inner[best][left[inner[best]] > 0]
            inside = np.isin(slots, untold)
            around = (busy[windows[best]].sum() - busy[inner[best]].sum()) / (2 * _FLANK)
            left[inner[best]] = 0
            firsts = np.flatnonzero(inside)[np.unique(owners[inside], return_index=True)[1]]
            if 2 * len(firsts) < len(self._days) or inside.sum() / _WINDOW < _PEAK * around:
                continue
            seconds = self._timeline.seconds[positions[firsts]]
            yield UsualHour(
                scope=self._scope,
                labels=self._scope.names(label),
                examples=positions[firsts][_EXAMPLES],
                slots=untold,
                share=len(np.unique(owners)) / len(self._days),
                near=len(firsts) / len(self._days),
                duration=None if np.isnan(seconds).all() else float(np.nanmedian(seconds)),
                **_spread("time", hours_from(starts[firsts], (best + _WINDOW // 2) * SLOT)),
            )

    def _tracks(self) -> Iterator[Track]:
        yield from self._night_tracks()
        for label in (label for label in self.labels if self._diary.sizes[label] >= _FEWEST_EVENTS):
            nightly, in_parts = self._is_nightly(label), self._in_parts(label) or None
            by_day = self._diary.sizes[label] > len(self._diary.events(label, at_night=True)[0])
            if not nightly:
                yield self._track("count", label, per="day", in_parts=in_parts)
            if nightly or self._is_trip(label):
                yield self._track("count", label, per="night", in_parts=in_parts, at_night=by_day)
            totals = self._track("duration", label, per="day")
            if np.any(self._timeline.seconds[totals.positions] > 0):
                yield totals.where(totals.values > 0)
            acts = len(self._diary.acts([label])[0])
            about_daily = acts < 1.5 * self._diary.has_any([label]).sum()
            if about_daily and not (self._timeline.dates_only or nightly):
                yield self._track("time", label)

    def _night_tracks(self) -> Iterator[Track]:
        if self._sleep != NONE and self._sleep not in self._scope.ignored:
            yield self._track("rising", self._sleep)
            yield self._track("bedtime", self._sleep)
            yield self._track("duration", self._sleep, per="night", at_night=True)

    def _track(self, measure: str, label: int, **about: Any) -> Track:
        """With more weight for what is watched, and most in the direction that is feared."""
        concern, sizes, weights = self._watched.get(label), self._diary.sizes, (1.0, 1.0)
        if concern and (about.get("per") == "night" or not concern.at_night):
            # One of many labels for food says little about food.
            own = [code for code, one in self._watched.items() if one is concern]
            part = 1 if concern.at_night else sizes[label] / sizes[own].sum()
            weights = (1.5 + 1.5 * concern.less * part**0.5, 1.5 + 1.5 * concern.more * part**0.5)
        if measure in ("time", "duration") and label != self._sleep:
            weights = (0.6 * weights[0], 0.6 * weights[1])  # whether it happens matters more
        return dataclasses.replace(Track.of(self._scope, measure, label, **about), weights=weights)

    def _in_parts(self, label: int) -> bool:
        """Whether the label's rows often follow within minutes, and yet each one is counted."""
        positions, timeline = self._diary.acts([label])[0], self._timeline
        pauses = timeline.start[positions[1:]] - timeline.end[positions[:-1]]
        often = np.sum(pauses < HOUR // 6) > len(positions) / 4
        return bool(often and timeline.length[positions].any())

    def _is_urgent(self, label: int) -> bool:
        return label in self._watched and self._watched[label].urgent

    def _is_trip(self, label: int) -> bool:
        concern = self._watched.get(label)
        return bool(concern and concern.at_night and self._sleep != NONE)

    def _is_nightly(self, label: int) -> bool:
        """Whether the label hardly happens but between bedtime and getting up."""
        return len(self._diary.events(label, at_night=True)[0]) >= 0.8 * self._diary.sizes[label]


def _is_need(concern: Concern) -> bool:
    """Whether only less of it is feared."""
    return concern.less and not concern.more


def _is_over(claim: Change | Stopped) -> bool:
    if isinstance(claim, Stopped):
        return True
    return claim.measure == "count" and not (claim.after or claim.at_night)


def _adds_to(change: Change, found: list[Finding], over: set[str]) -> bool:
    """A concern's change is told if it is a fall that none of its labels accounts for alone."""
    if not change.concern:
        return True
    own = (one.claim for one in found if not one.claim.concern and one.claim.measure == "count")
    falls = [one.before - one.after for one in own if one.labels[0] in change.labels]
    explained = max(falls, default=0) >= _MOST_OF_A_FALL * (change.before - change.after)
    return change.direction == "down" and not explained and over.isdisjoint(change.labels)


def _usual_count(track: Track) -> UsualCount:
    mean, share = float(track.values.mean()), float(np.mean(track.values > 0))
    return UsualCount(**track.about, examples=track.positions[_EXAMPLES], mean=mean, share=share)


def _usual_value(track: Track) -> UsualValue:
    spread = _spread(track.measure, track.values)
    return UsualValue(**track.about, **spread, examples=track.positions[_EXAMPLES])


def _spread(measure: str, values: np.ndarray) -> dict[str, Any]:
    ends = np.quantile(values, [0.1, 0.5, 0.9]).tolist()
    low, median, high = (as_stated(measure, end) for end in ends)
    return {"median": median, "low": low, "high": high}


def _has_weekends(days: np.ndarray) -> bool:
    """Whether there are enough weekend days and other days to compare, and it is known which."""
    fewest = np.bincount(weekday_of(days) >= 5, minlength=2).min()
    return dates_shown().year and bool(fewest >= _FEWEST_WEEKEND_DAYS)


def _weekends(tracks: list[Track]) -> list[Finding]:
    """The largest differences first."""
    found = []
    for track in (track for track in tracks if _has_weekends(track.days)):
        weekend = weekday_of(track.days) >= 5
        on, off = track.typical(weekend), track.typical(~weekend)
        chance = chance_of_difference(track.values, weekend) if track.differs(on, off) else 1.0
        if chance <= FALSE_CLAIMS / len(tracks):
            claim = Weekend(
                **track.about,
                examples=track.positions[weekday_of(track.event_days) >= 5][_EXAMPLES],
                direction="up" if on > off else "down",
                weekend=as_stated(track.measure, on),
                weekdays=as_stated(track.measure, off),
            )
            size = abs(on - off) / np.std(track.values) * min(track.weights)
            reason = f"a rank test of {weekend.sum()} weekend days among {len(weekend)}"
            found.append(Finding(claim, probability=chance, reason=reason, weight=0, harm=size))
    return sorted(found, key=lambda one: -one.harm)


def _distinct(found: list[Finding]) -> list[Finding]:
    """Leaves out the time spent on something whose count went the same way."""
    ways = {one: (one.claim.labels, one.claim.direction) for one in found}
    counted = {ways[one] for one in found if one.claim.measure == "count"}
    return [one for one in found if one.claim.measure != "duration" or ways[one] not in counted]
