"""Lasting changes, each with when it came and by how much, among all the series of one log."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from narrative.analysis.shifts import Shift, find_shift
from narrative.claims.findings import Finding
from narrative.claims.overviews.changes import Change, GradualChange, as_stated, typical
from narrative.claims.overviews.scopes import CLOCKS, COUNTS, SHARES, Scope
from narrative.data.times import DAY, date_of, weekday_of

# The chance of claiming any change in a log that has none. The series tested share it, and
# those that matter more get more of it (a weighted Bonferroni correction).
FALSE_CLAIMS = 0.04
FEWEST_DAYS_A_SIDE, FEWEST_CASES_A_SIDE = 10, 20
_MOSTLY_COVERED = 0.85  # of a month, for it to be quoted
_LEAST_CLOCK_CHANGE = 20 * 60
Sides = list[tuple[int, int]]  # two stretches, each by its first and last day


@dataclasses.dataclass(frozen=True, eq=False)
class Track:
    """The figures of one measure, and how to test them."""

    days: np.ndarray
    values: np.ndarray
    positions: np.ndarray  # of the events behind them
    about: dict[str, Any]  # the fields of a `Measured` claim that name it
    weights: tuple[float, float] = (1.0, 1.0)  # how much a fall matters, and a rise
    tested_cases: slice | None = None  # None for a track of days, which is tested whole
    least: float = 0.0  # the smallest difference that could matter

    @classmethod
    def of(
        cls, scope: Scope, measure: str, *codes: int, at_night: bool = False, **about: Any
    ) -> "Track":
        labels = scope.names(*codes)
        figures = scope.figures(measure, labels, at_night)
        about |= {"scope": scope, "measure": measure, "labels": labels, "at_night": at_night}
        return cls(*figures, about)

    @property
    def measure(self) -> str:
        return str(self.about["measure"])

    @property
    def event_days(self) -> np.ndarray:
        return self.about["scope"].diary.timeline.start[self.positions] // DAY

    def where(self, kept: np.ndarray | slice) -> "Track":
        return dataclasses.replace(self, days=self.days[kept], values=self.values[kept])

    def typical(self, chosen: np.ndarray) -> float:
        return typical(self.measure, self.values[chosen])

    def differs(self, one: float, other: float) -> bool:
        """Whether a difference is large enough to be worth a sentence."""
        difference, larger = abs(one - other), max(one, other)
        if difference < self.least:
            return False
        if self.measure in CLOCKS:
            return difference >= _LEAST_CLOCK_CHANGE
        if self.measure in SHARES:
            return difference >= np.clip(larger / 2, 0.01, 0.05)
        if self.measure in COUNTS:
            return difference > 0.1 * larger
        if self.tested_cases:
            return difference > 0.05 * larger
        return difference >= min(0.15 * larger, _LEAST_CLOCK_CHANGE) and difference > 0


def lasting_changes(tracks: Sequence[Track]) -> list[Finding]:
    """Those that matter most first. That goes by their size and weight, and not by their chance."""
    found = []
    tracks = [track for track in tracks if len(track.values) and np.ptp(1.0 * track.values)]
    weights = sum(max(track.weights) ** 2 for track in tracks)
    for track in tracks:
        of_cases = track.tested_cases
        tested = track.where(of_cases) if of_cases else track
        fewest = FEWEST_CASES_A_SIDE if of_cases else FEWEST_DAYS_A_SIDE
        shift = find_shift(
            tested.values,
            shortest=max(fewest, len(tested.values) // 15),
            level=FALSE_CLAIMS * max(track.weights) ** 2 / weights,
            cycle=None if of_cases else weekday_of(tested.days),
        )
        if shift and (change := _quoted(track, shift, tested.days)):
            size = track.weights[change.direction == "up"] * _magnitude(shift, change)
            reason = f"a rank test of every split of {len(tested.values)} values"
            found.append(
                Finding(change, probability=shift.chance, reason=reason, weight=0, harm=size)
            )
    return sorted(found, key=lambda one: (-one.harm, one.probability))


def _magnitude(shift: Shift, change: Change) -> float:
    """About 1 for a large change, whatever its unit."""
    difference = abs(change.after - change.before)
    if change.measure in SHARES:
        return 3 * difference
    strength = min(shift.strength, 1.5) / 1.5
    if change.measure not in COUNTS:
        return strength
    # Less than an event a day is little, and so is a small part of many.
    return strength * (min(difference, 1) * difference / max(change.after, change.before)) ** 0.25


def _quoted(track: Track, shift: Shift, days: np.ndarray) -> Change | None:
    """With figures from the whole track, unless its untested end would distort them."""
    whole = _described(track, shift, days)
    if not track.tested_cases:
        return whole
    safe = _described(track.where(slice(track.tested_cases.stop)), shift, days)
    if not (safe and whole):
        return safe
    return whole if abs(whole.after - safe.after) < 0.25 * abs(safe.after - safe.before) else safe


def _described(track: Track, shift: Shift, days: np.ndarray) -> Change | None:
    """A step is told by its two sides, and a gradual change by its first and last stretch."""
    first, split, last = int(track.days[0]), int(days[shift.split]), int(track.days[-1])
    if split == first:
        return None
    rises = track.typical(track.days >= split) > track.typical(track.days < split)
    stretch, ends = _ends(track)
    monthly = _monthly_counts(track, ends) if stretch == "month" and ends else {}
    later = int(np.sum(track.event_days < split))
    shared: dict[str, Any] = track.about | {
        "direction": "up" if rises else "down",
        "time": date_of(split),
        "examples": track.positions[max(later - 2, 0) : later + 2],
    }

    def values(sides: Sides) -> dict[str, Any]:
        """Empty unless the two sides bear the change out."""
        sides = [(max(start, first), min(end, last)) for start, end in sides]
        before, after = (track.typical((track.days >= a) & (track.days <= b)) for a, b in sides)
        if not track.differs(before, after) or (after > before) != rises:
            return {}
        stated = {
            "before": as_stated(track.measure, before),
            "after": as_stated(track.measure, after),
        }
        return stated | _dates("before", sides[0]) | _dates("after", sides[1])

    if shift.ramp and ends and (stated := values(ends)):
        ramp = _dates("change", days[list(shift.ramp)])
        return GradualChange(**shared, **stated, **monthly, **ramp, stretch=stretch)
    if monthly and not ends[0][1] < split <= ends[1][0]:
        monthly = {}
    stated = values([(first, split - 1), (split, last)])
    return Change(**shared, **stated, **monthly) if stated else None


def _dates(name: str, days: Sequence[int] | np.ndarray) -> dict[str, Any]:
    return {f"{name}_start": date_of(days[0]), f"{name}_end": date_of(days[1])}


def _ends(track: Track) -> tuple[Any, Sides]:
    """The first and the last year, month or week that the track fills fairly well."""
    first, last = int(track.days[0]), int(track.days[-1])
    if last - first < 80:
        return "week", [(first, first + 6), (last - 6, last)]
    unit, code = ("year", "M8[Y]") if last - first > 1000 else ("month", "M8[M]")
    stretches, sizes = np.unique(track.days.astype("M8[D]").astype(code), return_counts=True)
    full = stretches[sizes >= 0.4 * np.median(sizes)][[0, -1]]
    starts, stops = ((full + step).astype("M8[D]").astype(int).tolist() for step in (0, 1))
    ends = [(start, stop - 1) for start, stop in zip(starts, stops, strict=True)]
    return unit, ends if full[0] < full[1] else []


def _monthly_counts(track: Track, months: Sides) -> dict[str, Any]:
    """The events of two months, unless the log lacks enough of one to make its count look low."""
    figures: dict[str, Any] = {}
    for name, (start, end) in zip(("first_month", "last_month"), months, strict=True):
        covered = np.sum((track.days >= start) & (track.days <= end)) / (end - start + 1)
        if track.measure != "count" or covered < _MOSTLY_COVERED:
            return {}
        count = int(np.sum((track.event_days >= start) & (track.event_days <= end)))
        figures |= {name: date_of(start), f"{name}_count": count}
    return figures
