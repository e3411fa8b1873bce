"""One subject's usual day, how weekends differ, and what has changed."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.analysis.shifts import chance_of_difference
from narrative.data.times import DAY, HOUR, SLOT, SLOTS, date_of, weekday_of
from narrative.history.diary import Diary, Measure
from narrative.history.nights import hours_from, usual_time
from narrative.history.timeline import NONE
from narrative.noticing.events.comparison import Strand
from narrative.noticing.events.scene import FEWEST_PERIODS
from narrative.noticing.overviews.changes import FALSE_CLAIMS, SHORTEST_SIDE, Track, lasting_changes
from narrative.noticing.overviews.observations import Observation

_MOST_LABELS = 40
_MOST_HABITS, _MOST_FREQUENT = 9, 4
_FEWEST_EVENTS = 6
_WINDOW = 3 * HOUR // SLOT  # within which a habit starts
_FLANK = 2 * HOUR // SLOT
_PEAK = 2.5  # how many times busier than the hours around it a habit's window is
_LONG = 45 * 60  # seconds a day
_ALL_DAY = 4  # events a day, from which a label that nobody watches has no hour worth telling


class Person:
    """Only the days that the log covers whole are counted."""

    def __init__(self, strand: Strand) -> None:
        self._diary: Diary = strand.diary
        self._timeline, self._watchlist = strand.record.timeline, strand.comparison.watchlist
        self._has_nights = bool((self._diary.bed != NONE).any())
        self._sleep = strand.comparison.scheme.sleep if self._has_nights else NONE
        self._whole = self._diary.whole
        self.days = int(self._whole.sum())
        sizes, watched = self._diary.sizes, self._watchlist.watched
        left_out = {*self._watchlist.ignored, self._sleep, self._timeline.back}
        ranked = sorted(np.flatnonzero(sizes).tolist(), key=lambda c: (c not in watched, -sizes[c]))
        self.labels = [label for label in ranked if label not in left_out][:_MOST_LABELS]
        if self._sleep in self._watchlist.ignored:
            self._has_nights = False

    def observations(self) -> list[Observation]:
        periods = self._diary.periods
        extent = {
            "start": date_of(periods.day[0]),
            "end": date_of(periods.day[np.flatnonzero(periods.stop > periods.first)[-1]]),
            "events": int(self._diary.sizes.sum()),
            "whole_days": self.days,
            "weekends_tested": self.days >= 14,
            "changes_tested": self.days >= 2 * SHORTEST_SIDE,
        }
        found = [Observation("extent", (), extent)]
        if self.days < FEWEST_PERIODS:
            return found
        tracks = list(self._tracks())
        changes = lasting_changes(tracks)
        return [*found, *self._habits(), *_distinct(_weekends(tracks)), *_distinct(changes)]

    def _habits(self) -> Iterator[Observation]:
        """The night, then what has its hour, then what merely comes often."""
        if self._has_nights:
            for track in self._night_tracks():
                if len(track.values):
                    yield self._habit(
                        self._sleep, track.measure, track.unit, track.values, **track.details
                    )
        timed, frequent = [], []
        for label in self.labels:
            counts = self._diary.values(Measure(label, "count"))[self._whole]
            if self._is_trip(label):
                nightly = self._diary.values(Measure(label, "count", True))[self._whole]
                if np.nanmean(np.append(nightly, 0)) >= 0.25:
                    yield self._count(label, nightly[~np.isnan(nightly)], "night")
                if self._is_nightly(label):
                    continue
            watched = label in self._watchlist.watched and not self._is_trip(label)
            own = list(self._hours(label)) if watched or counts.mean() < _ALL_DAY else []
            timed += [(not watched, -one["share"], one) for one in own]
            if not own and np.mean(counts > 0) >= 0.5:
                frequent.append((not watched, -counts.mean(), self._daily_amount(label, counts)))
        for found, most in ((timed, _MOST_HABITS), (frequent, _MOST_FREQUENT)):
            yield from (one for *_, one in sorted(found, key=lambda one: one[:2])[:most])

    def _daily_amount(self, label: int, counts: np.ndarray) -> Observation:
        """The time that it takes or, where that is little and its rows are acts, how often."""
        totals = self._diary.values(Measure(label, "total"))[self._whole]
        totals = totals[~np.isnan(totals)]
        if 2 * len(totals) > len(counts) and (np.median(totals) >= _LONG or self._in_parts(label)):
            return self._habit(label, "duration", "seconds", totals, per="day")
        return self._count(label, counts, "day")

    def _count(self, label: int, counts: np.ndarray, per: str) -> Observation:
        figures = {"measure": "count", "per": per, "mean": float(counts.mean())}
        return Observation(
            "habit", self._names(label), figures | {"share": np.mean(counts > 0).item()}
        )

    def _habit(
        self, label: int, measure: str, unit: str, values: np.ndarray, **more: Any
    ) -> Observation:
        spread = np.quantile(values, [0.1, 0.5, 0.9]) % (86400 if unit == "clock" else np.inf)
        low, median, high = spread.tolist()
        figures = {"measure": measure, "median": median, "low": low, "high": high}
        return Observation("habit", self._names(label), figures | more)

    def _hours(self, label: int) -> Iterator[Observation]:
        """Up to three times of day around which the label starts on most days."""
        positions, owners = self._diary.events(label)
        positions, owners = positions[self._whole[owners]], owners[self._whole[owners]]
        starts = self._timeline.start[positions]
        slots = starts % DAY // SLOT
        busy = np.bincount(slots, minlength=SLOTS)
        windows = (np.arange(SLOTS)[:, None] + np.arange(-_FLANK, _WINDOW + _FLANK)) % SLOTS
        inner, left = windows[:, _FLANK:-_FLANK], busy.copy()
        for _ in range(0 if self._timeline.dates_only else 3):
            # Of the windows that hold as many starts, the one that has them in its middle.
            middle = 1 - np.abs(np.linspace(-0.1, 0.1, _WINDOW))
            best = int((left[inner] @ middle).argmax())
            inside = np.isin(slots, inner[best]) & (left[slots] > 0)
            around = (busy[windows[best]].sum() - busy[inner[best]].sum()) / (2 * _FLANK)
            left[inner[best]] = 0
            firsts = np.flatnonzero(inside)[np.unique(owners[inside], return_index=True)[1]]
            if 2 * len(firsts) < self.days or inside.sum() / _WINDOW < _PEAK * around:
                continue
            times = hours_from(starts[firsts], (best + _WINDOW // 2) * SLOT)
            seconds = self._timeline.seconds[positions[firsts]]
            lasts = {} if np.isnan(seconds).all() else {"duration": float(np.nanmedian(seconds))}
            yield self._habit(label, "time", "clock", times, share=len(firsts) / self.days, **lasts)

    def _tracks(self) -> Iterator[Track]:
        diary, timeline = self._diary, self._timeline
        if self._has_nights:
            yield from self._night_tracks()
        for label in (label for label in self.labels if diary.sizes[label] >= _FEWEST_EVENTS):
            nightly = self._is_nightly(label)
            for at_night in (False, True)[: 1 + (self._is_trip(label) and not nightly)]:
                yield self._track(
                    label,
                    diary.values(Measure(label, "count", at_night)),
                    measure="count",
                    unit="count",
                    details={
                        "per": "night" if at_night or nightly else "day",
                        **self._in_parts(label),
                    },
                    event_days=timeline.start[diary.events(label, at_night)[0]] // DAY,
                )
            positions, owners = diary.events(label)
            totals = diary.values(Measure(label, "total"))
            if np.any(totals > 0):
                totals = np.where(totals > 0, totals, np.nan)
                yield self._track(
                    label, totals, measure="duration", unit="seconds", details={"per": "day"}
                )
            days, firsts = np.unique(owners, return_index=True)
            if len(positions) < 1.5 * len(days) and not (timeline.dates_only or nightly):
                starts, times = timeline.start[positions[firsts]], np.full(len(totals), np.nan)
                times[days] = hours_from(starts, usual_time(starts))
                yield self._track(label, times, measure="time", unit="clock")

    def _night_tracks(self) -> Iterator[Track]:
        diary, sleep = self._diary, self._sleep
        asleep = diary.values(Measure(sleep, "total", at_night=True))
        yield self._track(sleep, diary.risings, measure="rising", unit="clock")
        yield self._track(sleep, diary.bedtimes, measure="bedtime", unit="clock")
        yield self._track(
            sleep, asleep, measure="duration", unit="seconds", details={"per": "night"}
        )

    def _track(self, label: int, values: np.ndarray, **about: Any) -> Track:
        kept = self._whole & ~np.isnan(values)
        concern = self._watchlist.watched.get(label)
        weights = (1.0, 1.0)
        if concern and (about.get("details", {}).get("per") == "night" or not concern.at_night):
            # One of many labels for food says little about food.
            own = [code for code, one in self._watchlist.watched.items() if one is concern]
            part = (
                1 if concern.at_night else self._diary.sizes[label] / self._diary.sizes[own].sum()
            )
            weights = (1.5 + 1.5 * concern.less * part**0.5, 1.5 + 1.5 * concern.more * part**0.5)
        if about["measure"] in ("time", "duration") and label != self._sleep:
            weights = (0.6 * weights[0], 0.6 * weights[1])  # whether it happens matters more
        days = self._diary.periods.day[kept]
        return Track(
            labels=self._names(label), values=values[kept], days=days, weights=weights, **about
        )

    def _in_parts(self, label: int) -> dict[str, bool]:
        """Marks a label whose rows often follow within minutes, and so count parts of one act."""
        positions, timeline = self._diary.events(label)[0], self._timeline
        pauses = timeline.start[positions[1:]] - timeline.end[positions[:-1]]
        parted = (
            np.sum(pauses < HOUR // 6) > len(positions) / 4 and timeline.length[positions].any()
        )
        return {"in_parts": True} if parted else {}

    def _is_trip(self, label: int) -> bool:
        concern = self._watchlist.watched.get(label)
        return bool(concern and concern.at_night and self._sleep != NONE)

    def _is_nightly(self, label: int) -> bool:
        """Whether the label hardly happens but between bedtime and getting up."""
        return len(self._diary.events(label, at_night=True)[0]) >= 0.8 * self._diary.sizes[label]

    def _names(self, label: int) -> tuple[str, ...]:
        return (self._timeline.labels[label],)


def _weekends(tracks: list[Track]) -> list[Observation]:
    found = []
    for track in tracks:
        weekend = weekday_of(track.days) >= 5
        if min(weekend.sum(), (~weekend).sum()) < 4:
            continue
        on, off = track.typical(weekend), track.typical(~weekend)
        chance = chance_of_difference(track.values, weekend) if track.differs(on, off) else 1.0
        if chance <= FALSE_CLAIMS / len(tracks):
            figures = {
                "measure": track.measure,
                **track.details,
                "direction": "up" if on > off else "down",
                "weekend": track.shown(on),
                "weekdays": track.shown(off),
                "probability": chance,
            }
            size = abs(on - off) / np.std(track.values) * min(track.weights)
            found.append((-size, Observation("weekend", track.labels, figures)))
    return [one for _, one in sorted(found, key=lambda one: one[0])]


def _distinct(found: list[Observation]) -> list[Observation]:
    """Leaves out the time spent on something whose count went the same way."""
    counted = {(one.labels, one["direction"]) for one in found if one["measure"] == "count"}
    return [
        one
        for one in found
        if one["measure"] != "duration" or (one.labels, one["direction"]) not in counted
    ]
