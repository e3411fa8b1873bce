"""Lasting changes, each with when it came and by how much, among all the series of one log."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from narrative.analysis.shifts import Shift, find_shift
from narrative.data.times import date_of, weekday_of
from narrative.noticing.overviews.observations import Observation

# The chance of claiming any change in a log that has none. The series tested share it, and
# those that matter more get more of it (a weighted Bonferroni correction).
FALSE_CLAIMS = 0.04
SHORTEST_SIDE = 10  # days
_FEWEST_CASES_A_SIDE = 20
_MOSTLY_COVERED = 0.85  # of a month, for it to be quoted
_LEAST_CLOCK_CHANGE = 20 * 60
Unit = Literal["count", "seconds", "clock", "share"]


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Track:
    """One figure for each day or case that has it, in time order."""

    measure: str
    labels: tuple[str, ...] = ()
    unit: Unit
    values: np.ndarray
    days: np.ndarray
    of_cases: bool = False
    details: dict[str, Any] = dataclasses.field(default_factory=dict)
    tested: slice = dataclasses.field(default_factory=lambda: slice(0, None))  # the part to test
    event_days: np.ndarray | None = None  # for a count, the date of each event
    least: float = 0.0  # the smallest difference that could matter
    weights: tuple[float, float] = (1.0, 1.0)  # how much a fall matters, and a rise

    def typical(self, chosen: np.ndarray) -> float:
        """The mean of counts and shares, and the median of times."""
        average = np.mean if self.unit in ("count", "share") else np.median
        return float(average(self.values[chosen]))

    def differs(self, one: float, other: float) -> bool:
        """Whether a difference is large enough to be worth a sentence."""
        difference, larger = abs(one - other), max(one, other)
        if difference < self.least:
            return False
        if self.unit == "clock":
            return difference >= _LEAST_CLOCK_CHANGE
        if self.unit == "seconds" and not self.of_cases:
            return difference >= min(0.15 * larger, _LEAST_CLOCK_CHANGE) and difference > 0
        if self.unit == "share":
            return difference >= np.clip(larger / 2, 0.01, 0.05)
        return difference > (0.1 if self.unit == "count" else 0.05) * larger

    def shown(self, value: float) -> float:
        return value % 86400 if self.unit == "clock" else value


def lasting_changes(tracks: Sequence[Track]) -> list[Observation]:
    """Those that matter most first."""
    found = []
    tracks = [track for track in tracks if len(track.values) and np.ptp(1.0 * track.values)]
    weights = sum(max(track.weights) ** 2 for track in tracks)
    for track in tracks:
        values, days = track.values[track.tested], track.days[track.tested]
        shortest = _FEWEST_CASES_A_SIDE if track.of_cases else SHORTEST_SIDE
        shift = find_shift(
            values,
            shortest=max(shortest, len(values) // 15),
            level=FALSE_CLAIMS * max(track.weights) ** 2 / weights,
            cycle=None if track.of_cases else weekday_of(days),
        )
        if shift and (change := _quoted(track, shift, days)):
            weight = track.weights[change["direction"] == "up"]
            found.append((-weight * _magnitude(track, shift, change), shift.chance, change))
    return [change for *_, change in sorted(found, key=lambda one: one[:2])]


def _magnitude(track: Track, shift: Shift, change: Observation) -> float:
    """About 1 for a large change, whatever its unit."""
    difference = abs(change["after"] - change["before"])
    if track.unit == "share":
        return 3 * difference
    strength = min(shift.strength, 1.5) / 1.5
    if track.unit != "count":
        return strength
    # Less than an event a day is little, and so is a small part of many.
    return (
        strength
        * (min(difference, 1) * difference / max(change["after"], change["before"])) ** 0.25
    )


def _quoted(track: Track, shift: Shift, days: np.ndarray) -> Observation | None:
    """With figures from the whole track, unless its untested end would distort them."""
    stop = track.tested.stop
    shorter = dataclasses.replace(track, values=track.values[:stop], days=track.days[:stop])
    safe, whole = _described(shorter, shift, days), _described(track, shift, days)
    if not (safe and whole):
        return safe
    distortion = abs(whole["after"] - safe["after"]) / abs(safe["after"] - safe["before"])
    return whole if distortion < 0.25 else safe


def _described(track: Track, shift: Shift, days: np.ndarray) -> Observation | None:
    """A step is told by its two sides, and a gradual change by its first and last stretch."""
    first, split, last = int(track.days[0]), int(days[shift.split]), int(track.days[-1])
    if split == first:
        return None
    rises = track.typical(track.days >= split) > track.typical(track.days < split)
    unit, ends = _ends(track)
    told_by: list[tuple[str, str | None, list[tuple[int, int]]]] = [
        ("step", None, [(first, split - 1), (split, last)])
    ]
    if shift.ramp and ends:
        told_by.insert(0, ("gradual", unit, ends))
    for shape, stretch, sides in told_by:
        before, after = (track.typical((track.days >= a) & (track.days <= b)) for a, b in sides)
        if not track.differs(before, after) or (after > before) != rises:
            continue
        figures = {
            "measure": track.measure,
            **track.details,
            "shape": shape,
            "direction": "up" if rises else "down",
            "time": date_of(split),
            "before": track.shown(before),
            "after": track.shown(after),
            **_bounds("before", sides[0]),
            **_bounds("after", sides[1]),
            "probability": shift.chance,
        }
        if stretch and shift.ramp:
            figures |= {"stretch": stretch, **_bounds("change", days[list(shift.ramp)])}
        if unit == "month" and ends and (stretch or ends[0][1] < split <= ends[1][0]):
            figures |= _monthly_counts(track, ends)
        return Observation("change", track.labels, figures)
    return None


def _bounds(name: str, days: Sequence[int] | np.ndarray) -> dict[str, Any]:
    return {f"{name}_start": date_of(days[0]), f"{name}_end": date_of(days[1])}


def _ends(track: Track) -> tuple[str, list[tuple[int, int]]]:
    """The first and the last year, month or week that the track fills fairly well, each by
    its first and last day."""
    first, last = int(track.days[0]), int(track.days[-1])
    if last - first < 80:
        return "week", [(first, first + 6), (last - 6, last)]
    unit, code = ("year", "M8[Y]") if last - first > 1000 else ("month", "M8[M]")
    stretches, sizes = np.unique(track.days.astype("M8[D]").astype(code), return_counts=True)
    full = stretches[sizes >= 0.4 * np.median(sizes)][[0, -1]]
    starts, stops = ((full + step).astype("M8[D]").astype(int).tolist() for step in (0, 1))
    ends = [
        (start, min(stop - 1, last) if track.of_cases else stop - 1)
        for start, stop in zip(starts, stops, strict=True)
    ]
    return unit, ends if full[0] < full[1] else []


def _monthly_counts(track: Track, months: list[tuple[int, int]]) -> dict[str, Any]:
    """The events of two months, unless the log lacks enough of one to make its count look low."""
    figures: dict[str, Any] = {}
    for name, (start, end) in zip(("first_month", "last_month"), months, strict=True):
        covered = np.sum((track.days >= start) & (track.days <= end)) / (end - start + 1)
        if track.event_days is None or covered < _MOSTLY_COVERED:
            return {}
        count = int(np.sum((track.event_days >= start) & (track.event_days <= end)))
        figures |= {name: date_of(start), f"{name}_count": count}
    return figures
