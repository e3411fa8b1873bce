"""What a metric's text says of a whole period or incident, unusual or not."""

from collections.abc import Sequence

from narrative.claims import recounts
from narrative.claims.claim import unstated
from narrative.claims.findings import Finding
from narrative.claims.metrics import News, OfMetric
from narrative.claims.recounts import same
from narrative.data.series import Point


class Figure(OfMetric):
    """The total of counts or of a counter's rises, or else the mean, from so many values."""

    kind = "figure"
    value: float
    count: int

    def holds(self) -> bool:
        stretch = self.readings, self.start, self.end
        count = len(recounts.values(*stretch))
        return same(self.value, recounts.figure(*stretch)) and self.count == count

    def is_unlike(self, other: "Figure") -> bool:
        """Whether the two are totals of more and of fewer values, which do not compare."""
        length, theirs = self.end - self.start, other.end - other.start
        slack = max(0.02 * self.count, 0.5 if length == theirs else self.count / 8)
        totals = self.readings.measure in ("sum", "rate") and self.readings.even
        return totals and abs(other.count / theirs - self.count / length) * length > slack

    def evidence(self) -> list[Point]:
        """Its first point and its last."""
        rows = self.readings.rows[self.readings.points(self.start, self.end)].tolist()
        return [Point.of(self.readings.series, row) for row in rows[:1] + rows[-1:]]


class Change(OfMetric):
    """A figure against that of the period before. There is no `percent` where none makes sense."""

    kind = "period_change"
    value: float
    before: float
    percent: float | None
    earlier: Figure = unstated()

    def holds(self) -> bool:
        own = same(self.value, recounts.figure(self.readings, self.start, self.end))
        then = self.earlier.holds() and self.before == self.earlier.value
        ratio = self.percent is None or same(self.before * (1 + self.percent / 100), self.value)
        return own and then and ratio and self.earlier.end <= self.start

    def evidence(self) -> list[Point]:
        return self.earlier.evidence()


class Bounds(OfMetric):
    kind = "bounds"
    low: float
    high: float

    def holds(self) -> bool:
        return bool(self.low == self.values.min() and self.high == self.values.max())


class Unfinished(OfMetric):
    """The value at `start` is left out, since its interval had not ended by now, which is `end`."""

    kind = "unfinished"
    value: float

    def holds(self) -> bool:
        return self.readings.last < self.start <= self.end < self.start + 1.5 * self.readings.step


class Alongside(OfMetric):
    """These metrics were unusual within this stretch."""

    kind = "alongside"
    names: tuple[str, ...]
    found: Sequence[Finding[News]] = unstated()

    def holds(self) -> bool:
        then = (
            one for one in self.found if one.claim.start <= self.end and one.claim.end >= self.start
        )
        unusual = {
            one.claim.readings.series.name for one in then if one.severity and one.claim.holds()
        }
        return 0 < len(self.names) <= len(unusual) and len(set(self.names)) == len(self.names)


class Together(Alongside):
    """These metrics, which are all those of an incident, began to be unusual together."""

    kind = "together"


class Ending(OfMetric):
    """Whether an incident is `over`, by the last value or by a level that has `lasted` so long."""

    kind = "ending"
    over: bool
    lasted: int | None = unstated(default=None)
    found: Sequence[Finding[News]] = unstated()

    def holds(self) -> bool:
        reached = max(one.claim.end for one in self.found)
        if self.over:
            return reached <= self.end and self.start < self.readings.last
        return self.end >= self.readings.last
