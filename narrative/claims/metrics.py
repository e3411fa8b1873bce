"""What may be unusual in a metric. Each claim is about the time from `start` up to `end`.

Times and values are those of `Readings`, and JSON gives them as the file would. A usual range is
checked against the file's `like` stretches. One that has none is only what the model expected.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from narrative.claims import recounts
from narrative.claims.claim import Claim, Usual, unstated
from narrative.claims.recounts import Like, Recount, same
from narrative.claims.remarks import NothingBetween
from narrative.data.readings import Reading, Readings
from narrative.data.series import Point
from narrative.data.times import DAY, HOUR, weekday_of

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
        """The rows of the values that it quotes."""
        return [Point.of(self.readings.series, self.readings.row(one)) for one in self.quoted]

    def overlap(self, start: int, end: int) -> int:
        return max(min(self.end, end) - max(self.start, start), 0)

    @property
    def values(self) -> np.ndarray:
        return recounts.standing(self.readings, self.start, self.end)

    def has_mean(self, value: float, by: int = 0) -> bool:
        """Whether the stretch, moved `by` so long, has that mean."""
        return same(value, recounts.mean(self.readings, self.start + by, self.end + by))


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

    def quotes_its(self, *signs: int) -> bool:
        """Whether it quotes its highest values (1) and its lowest (-1), at their own times."""
        own = recounts.values(self.readings, self.start, self.end)
        return len(self.quoted) == len(signs) and all(
            self.start <= time < self.end
            and value == sign * (sign * own).max()
            and value in recounts.values(self.readings, time, time + 1)
            for (time, value), sign in zip(self.quoted, signs, strict=True)
        )


class Standing(News):
    """It tells where a period stands among those before it."""


class Happening(News):
    """It tells what happened within a period."""

    like: Like | None = unstated(default=None)

    def is_beyond(self, value: float, usual: Usual | float | None, recount: Recount) -> bool:
        """Whether it lies past a level, or outside a range that its `like` stretches bear out."""
        if not isinstance(usual, Usual):
            return usual is not None and self.sign * (value - usual) > 0
        outside = value > usual.high if self.sign > 0 else value < usual.low
        return outside and (self.like is None or self.like.give(usual, recount))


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
        own = self.has_mean(self.value) and (not self.quoted or self.quotes_its(self.sign))
        return own and self.is_beyond(self.value, self.usual, recounts.mean)


class Erratic(Spell):
    """One value is on average `value` from the next, against `before` in like periods."""

    kind, labels = "erratic", ("erratic", "erratic")
    value: float
    before: float

    def holds(self) -> bool:
        own = same(self.value, recounts.pace(self.readings, self.start, self.end))
        usual = self.like and same(self.before, np.median(self.like.figures(recounts.pace)))
        return bool(own and usual) and self.value > self.before and self.quotes_its(-1, 1)


class OddTotal(Happening):
    kind, labels = "odd_total", ("total high", "total low")
    value: float
    usual: Usual

    def holds(self) -> bool:
        own = same(self.value, recounts.figure(self.readings, self.start, self.end))
        return own and self.is_beyond(self.value, self.usual, recounts.figure)


class Outlier(Happening):
    """The value at `start` is beyond the `usual` extremes, or else far from the median `before`."""

    kind, labels = "outlier", ("spike", "drop")
    value: float
    usual: Usual | None = None
    weekdays: tuple[int, ...] = ()
    before: float | None = None

    def holds(self) -> bool:
        def extreme(readings: Readings, start: int, end: int) -> float:
            return self.sign * (self.sign * recounts.values(readings, start, end)).max()

        own = self.quoted == ((self.start, self.value),) and self.quotes_its(self.sign)
        return own and self.is_beyond(self.value, self.usual or self.before, extreme)


class Shift(Happening):
    """The mean moved from `before`, in as long a time before `start`, or else from the `usual`."""

    kind, labels = "shift", ("shift up", "shift down")
    value: float
    before: float | None = None
    usual: Usual | None = None
    lasted: int | None = unstated(default=None)  # as far as is known

    def holds(self) -> bool:
        then = self.before is None or self.has_mean(self.before, by=self.start - self.end)
        beyond = self.is_beyond(self.value, self.usual or self.before, recounts.mean)
        return then and self.has_mean(self.value) and beyond


class StillShifted(Standing):
    """The level has not come back to its mean `before` the shift at `since`."""

    kind, labels = "still_shifted", ("after shift", "after shift")
    since: int
    before: float | None
    shift: Shift = unstated()

    def holds(self) -> bool:
        shift = self.shift
        lasts = self.since == shift.start < self.start < shift.start + (shift.lasted or 0)
        then = self.before is None or shift.has_mean(self.before, by=shift.start - shift.end)
        return lasts and then and shift.holds()


class Trend(Standing):
    """The mean moved from `before`, in as long a time from `since`."""

    kind, fact, labels = "trend", "trend", ("trend up", "trend down")
    value: float
    before: float
    since: int
    until: int = unstated()  # the end of that earlier time

    def holds(self) -> bool:
        then = same(self.before, recounts.mean(self.readings, self.since, self.until))
        return then and self.has_mean(self.value) and self.sign * (self.value - self.before) > 0


class Record(Standing):
    """The quoted value, or else the mean, was last matched at `since`, or never."""

    kind, labels = "record", ("highest", "lowest")
    value: float
    since: int | None
    edges: Sequence[int] = unstated()  # of the periods whose means are compared

    def holds(self) -> bool:
        readings, since = self.readings, -math.inf if self.since is None else self.since
        if self.quoted:
            own = self.quotes_its(self.sign) and self.quoted[0].value == self.value
            others = readings.values[(readings.times > since) & (readings.times < self.start)]
        else:
            periods = (one for one in itertools.pairwise(self.edges) if since < one[0] < self.start)
            whole = (
                one for one in periods if len(recounts.standing(readings, *one)) >= len(self.values)
            )
            own = self.has_mean(self.value)
            others = np.array([recounts.mean(readings, *one) for one in whole])
        further = others[self.sign * others > self.sign * self.value]
        return own and all(same(self.value, one) for one in further)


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
        values = recounts.values(self.readings, self.start, self.end + 1)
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
        led = recounts.standing(self.leader, self.start, self.end)
        moved = (led[-1] > led[0]) == (self.other_move == "rise")
        return bool(moved) and self.quotes_its(-1, 1) and self.together <= self.windows

    def as_fact(self) -> dict[str, Any]:
        counts = {"together": self.together, "windows": self.windows}
        return super().as_fact() | {"link": {"name": self.other, "label": self.other_move} | counts}
