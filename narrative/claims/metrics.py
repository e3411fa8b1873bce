"""What may be unusual in a metric. Each claim is about the time from `start` up to `end`.

Times and values are those of `Readings`, and JSON gives them as the file would. A range of the
`usual` comes from the metric's model, so a claim checks that the value lies outside it.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from narrative.claims import series
from narrative.claims.claim import Claim, Usual, unstated
from narrative.claims.remarks import NothingBetween
from narrative.data.readings import Reading, Readings
from narrative.data.series import Point
from narrative.data.times import DAY, HOUR, weekday_of

_AROUND = 100  # rows on each side of a spike that show the series' course
_FACT_KEYS = ("kind", "label", "start", "end", "value", "usual", "weekdays", "before", "since")


class OfMetric(Claim):
    fact: ClassVar[str | None] = None
    readings: Readings = unstated()
    start: int
    end: int
    quoted: tuple[Reading, ...] = unstated(default=())

    def stated(self) -> dict[str, Any]:
        fields = {name: one for name, one in super().stated().items() if one != ()}
        return {"kind": self.kind, "series": self.readings.series.name} | fields

    def written(self, name: str, field: Any) -> Any:
        shown = self.readings.shown
        if name in ("start", "end", "since"):
            return self.readings.moment(field)
        if name == "usual":
            return Usual(low=shown(field.low), high=shown(field.high))
        return shown(field) if name in ("value", "before", "low", "high") else field

    def evidence(self) -> list[Point]:
        """The rows behind a rate or an angle. Other quoted values come with `implied` claims."""
        rows = (self.readings.row(one) for one in self.quoted if not self.readings.plain)
        return [Point.of(self.readings.series, row) for row in rows]

    def implied(self) -> Sequence[Claim]:
        """What it says of the file's own values, in the claims that any series has."""
        rows = (self.readings.row(one) for one in self.quoted if self.readings.plain)
        own = self.readings.series
        return [series.Value(series=own, time=row, value=float(own.values[row])) for row in rows]

    def overlap(self, start: int, end: int) -> int:
        return max(min(self.end, end) - max(self.start, start), 0)

    @property
    def values(self) -> np.ndarray:
        return self.readings.weighed(self.start, self.end)[0]

    def has_mean(self, value: float | None, by: int = 0) -> bool:
        """Whether the stretch, moved `by` so long, has that mean."""
        return same(value, self.readings.mean(self.start + by, self.end + by))


class News(OfMetric):
    """A claim that can be unusual. Its entry in `facts` has its `label`."""

    fact, derived = "event", ("label",)
    labels: ClassVar[tuple[str, str]]  # upwards and downwards
    sign: int = unstated(default=-1)
    over: bool = unstated(default=True)

    @property
    def label(self) -> str:
        return self.labels[self.sign < 0]

    def as_fact(self) -> dict[str, Any]:
        shown, moment = self.readings.shown, self.readings.moment
        fact = {key: one for key, one in super().as_fact().items() if key in _FACT_KEYS}
        points = [{"time": moment(time), "value": shown(value)} for time, value in self.quoted]
        return fact | ({"evidence": points} if points else {})

    def is_beyond(self, value: float, usual: Usual | None, before: float | None = None) -> bool:
        """Whether it lies outside the usual range or, with none, past the level before."""
        usual = usual or Usual(low=before or 0.0, high=before or 0.0)
        return value > usual.high if self.sign > 0 else value < usual.low

    def quotes_its_ends(self) -> bool:
        low, high = (self.readings.extreme(self.start, self.end, sign) for sign in (-1, 1))
        return self.quoted == low + high

    def quotes_its_extreme(self) -> bool:
        return self.quoted in ((), self.readings.extreme(self.start, self.end, self.sign))


class Standing(News):
    """It tells where a period stands among those before it."""


class Happening(News):
    """It tells what happened within a period."""


class Spell(Happening):
    """It may be told in parts, by several periods."""

    heart: int | None = unstated(default=None)  # when it lay furthest out
    since: int | None = None  # when it began, if this is a later part
    weekdays: tuple[int, ...] = ()  # set when the usual comes from these alone


class OutOfRange(Spell):
    """The mean lies outside the usual range."""

    kind, labels = "out_of_range", ("high", "low")
    value: float
    usual: Usual
    instead: str | None = None  # the "rise" or "fall" that like periods have here

    def holds(self) -> bool:
        beyond = self.is_beyond(self.value, self.usual)
        return self.has_mean(self.value) and beyond and self.quotes_its_extreme()


class Erratic(Spell):
    """One value is on average `value` from the next, against `before` in like periods."""

    kind, labels = "erratic", ("erratic", "erratic")
    value: float
    before: float

    def holds(self) -> bool:
        steps = np.diff(self.readings.values[self.readings.points(self.start, self.end)])
        rougher = same(self.value, abs(steps).mean()) and self.value > self.before
        return rougher and self.quotes_its_ends()


class OddTotal(Happening):
    kind, labels = "odd_total", ("total high", "total low")
    value: float
    usual: Usual

    def holds(self) -> bool:
        total = self.readings.figure(self.start, self.end) or 0.0
        return same(self.value, total) and self.is_beyond(self.value, self.usual)


class Outlier(Happening):
    """The value at `start` is beyond the `usual` extremes, or else far from the median `before`."""

    kind, labels = "outlier", ("spike", "drop")
    value: float
    usual: Usual | None
    weekdays: tuple[int, ...] = ()
    before: float | None

    def holds(self) -> bool:
        own = self.quoted == ((self.start, self.value),) and self.quotes_its_extreme()
        return own and self.is_beyond(self.value, self.usual, self.before)

    def implied(self) -> Sequence[Claim]:
        """It is a spike or a dip in the series too, once the values around it show that."""
        row = self.readings.row(self.quoted[0])
        first = max(row - _AROUND, 0)
        around = self.readings.series.take(slice(first, row + _AROUND))
        kind = series.Spike if self.sign > 0 else series.Dip
        claim = kind(series=around, time=row - first, value=self.value)
        return [claim] if self.readings.plain and claim.holds() else super().implied()


class Shift(Happening):
    """The mean moved from `before`, in as long a time before `start`, or else from the `usual`."""

    kind, labels = "shift", ("shift up", "shift down")
    value: float
    before: float | None
    usual: Usual | None
    lasted: int | None = unstated(default=None)  # as far as is known

    def holds(self) -> bool:
        if self.before is not None and not self.has_mean(self.before, by=self.start - self.end):
            return False
        return self.has_mean(self.value) and self.is_beyond(self.value, self.usual, self.before)


class StillShifted(Standing):
    """The level has not come back to its mean `before` the shift at `since`."""

    kind, labels = "still_shifted", ("after shift", "after shift")
    since: int
    before: float | None
    shift: Shift = unstated()

    def holds(self) -> bool:
        shift = self.shift
        lasts = self.since == shift.start < self.start < shift.start + (shift.lasted or 0)
        return lasts and shift.has_mean(self.before, by=shift.start - shift.end) and shift.holds()


class Trend(Standing):
    """The mean moved from `before`, in as long a time from `since`."""

    kind, fact, labels = "trend", "trend", ("trend up", "trend down")
    value: float
    before: float
    since: int
    until: int = unstated()  # the end of that earlier time

    def holds(self) -> bool:
        then = same(self.before, self.readings.mean(self.since, self.until))
        return then and self.has_mean(self.value) and self.sign * (self.value - self.before) > 0


class Record(Standing):
    """The quoted value, or else the mean, was last matched at `since`, or never."""

    kind, labels = "record", ("highest", "lowest")
    value: float
    since: int | None
    edges: np.ndarray = unstated()  # of the periods whose means are compared

    def holds(self) -> bool:
        readings, since = self.readings, -math.inf if self.since is None else self.since
        if self.quoted:
            own = self.quotes_its_extreme() and self.quoted[0].value == self.value
            others = readings.values[(readings.times > since) & (readings.times < self.start)]
        else:
            own, edges = self.has_mean(self.value), self.edges[self.edges <= self.start].tolist()
            periods = (ends for ends in itertools.pairwise(edges) if ends[0] > since)
            whole = (
                ends for ends in periods if len(readings.weighed(*ends)[0]) >= len(self.values)
            )
            others = np.array([readings.mean(*ends) for ends in whole], float)
        return own and not (self.sign * others > self.sign * self.value).any()


class NoValues(NothingBetween, Happening):
    """Unless it is `over`, no value came at `end`."""

    fact, labels = "missing", ("gap", "gap")

    def times_around(self) -> tuple[np.ndarray, int, int]:
        return self.readings.times, self.start, self.end

    def as_fact(self) -> dict[str, Any]:
        return super().as_fact() | ({} if self.over else {"end": None})


class ClockChange(Happening):
    """This hour, early on a Sunday, is one that clocks may skip or repeat."""

    kind, labels = "clock_change", ("clock change", "clock change")

    def holds(self) -> bool:
        early_on_sunday = weekday_of(self.start // DAY) == 6 and self.start % DAY <= 3 * HOUR
        return bool(early_on_sunday) and self.readings.series.offsets is None


class Stuck(Happening):
    """Every value from `start` to `end`, that one included, is the same."""

    kind, labels = "stuck", ("stuck", "stuck")
    value: float

    def holds(self) -> bool:
        values = self.readings.values[self.readings.points(self.start, self.end + 1)]
        return len(values) > 1 and bool((values == self.value).all())


class BrokenLink(Happening):
    """It made one `move` `instead` of another, which goes with the move of the `other` metric."""

    kind = "broken_link"
    move: str
    instead: str
    other: str
    other_move: str
    together: int  # windows in which the two moves went together
    windows: int  # those with the other's move
    leader: Readings = unstated()

    @property
    def label(self) -> str:
        return self.move

    def holds(self) -> bool:
        led = self.leader.weighed(self.start, self.end)[0]
        moved = (led[-1] > led[0]) == (self.other_move == "rise")
        return bool(moved) and self.quotes_its_ends() and self.together <= self.windows

    def as_fact(self) -> dict[str, Any]:
        counts = {"together": self.together, "windows": self.windows}
        return super().as_fact() | {"link": {"name": self.other, "label": self.other_move} | counts}


def same(stated: float | None, found: float | None) -> bool:
    if stated is None or found is None:
        return stated is found
    return math.isclose(stated, found, rel_tol=1e-9, abs_tol=1e-12)
