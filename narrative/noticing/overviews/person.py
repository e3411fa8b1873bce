"""One subject's usual day, how weekends differ, and what has changed."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.analysis.shifts import chance_of_difference
from narrative.claims.claim import Claim
from narrative.claims.findings import Finding
from narrative.claims.overviews.changes import (
    NoChange,
    TooShortForChange,
    Weekend,
    WeekendsAlike,
    as_stated,
)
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


class Person:
    def __init__(self, comparison: Comparison) -> None:
        self._diary, self._timeline = comparison.told, comparison.record.timeline
        self._watched, ignored = comparison.watchlist.watched, comparison.watchlist.ignored
        self._scope = WholeDays(comparison.record, self._diary, ignored)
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
        if days < FEWEST_PERIODS:
            return [Finding(extent), Finding(ShortHistory(**history, needed=FEWEST_PERIODS))]
        tracks = list(self._tracks())
        found = [*_distinct(_weekends(tracks)), *_distinct(lasting_changes(tracks))]
        kinds = {one.claim.kind for one in found}
        plain: list[Claim] = [*self._habits()] or [NoHabit(scope=self._scope, codes=self.labels)]
        if extent.weekends_tested and "weekend" not in kinds:
            plain.append(WeekendsAlike(days=self._days, found=found))
        if not extent.changes_tested:
            plain.append(TooShortForChange(**history, needed=2 * FEWEST_DAYS_A_SIDE))
        elif "change" not in kinds:
            plain.append(NoChange(found=found))
        return [*map(Finding, [extent, *plain]), *found]

    def _habits(self) -> Iterator[Habit]:
        """The night, then what has its hour, then what merely comes often."""
        yield from (_usual_value(track) for track in self._night_tracks() if len(track.values))
        timed, frequent = [], []
        for label in self.labels:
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
            timed += [(not watched, -one.share, one) for one in own]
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
                share=len(firsts) / len(self._days),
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
            about_daily = self._diary.sizes[label] < 1.5 * self._diary.has_any([label]).sum()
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
        """Whether the label's rows often follow within minutes, and so are parts of one act."""
        positions, timeline = self._diary.events(label)[0], self._timeline
        pauses = timeline.start[positions[1:]] - timeline.end[positions[:-1]]
        often = np.sum(pauses < HOUR // 6) > len(positions) / 4
        return bool(often and timeline.length[positions].any())

    def _is_trip(self, label: int) -> bool:
        concern = self._watched.get(label)
        return bool(concern and concern.at_night and self._sleep != NONE)

    def _is_nightly(self, label: int) -> bool:
        """Whether the label hardly happens but between bedtime and getting up."""
        return len(self._diary.events(label, at_night=True)[0]) >= 0.8 * self._diary.sizes[label]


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
