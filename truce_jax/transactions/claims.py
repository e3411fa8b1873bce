"""What a report says. Each claim names its measure and period, so that anyone can run it."""

import abc
import datetime
from typing import Any, ClassVar, Self

import numpy as np

from narrative.analysis.drivers import BEFORE, NOW
from narrative.claims.claim import Claim, unstated
from narrative.data.calendar import LENGTHS
from narrative.data.series import Point
from narrative.data.times import DAY, moment_of, weekday_of
from truce_jax.transactions import judgements
from truce_jax.transactions.ledger import Window
from truce_jax.transactions.periods import rounded
from truce_jax.transactions.review import Review, Segment

Figures = dict[str, Any] | None
KINDS: dict[str, type["OfReport"]] = {}


class OfReport(Claim):
    """Its `keys` say what it is about, and its other fields are worked out from those."""

    fact = None
    keys: ClassVar[tuple[str, ...]] = ()
    review: Review = unstated()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        KINDS[cls.kind] = cls

    @staticmethod
    @abc.abstractmethod
    def figures(review: Review, *keys: Any) -> Figures:
        """None where the table has no such thing to tell."""

    @classmethod
    def of(cls, review: Review, *keys: Any) -> Self | None:
        if (figures := cls.figures(review, *keys)) is None:
            return None
        figures = {k: rounded(v) if isinstance(v, float) else v for k, v in figures.items()}
        return cls(review=review, **dict(zip(cls.keys, keys, strict=True)), **figures)

    def holds(self) -> bool:
        again = self.of(self.review, *(getattr(self, key) for key in self.keys))
        return again is not None and again.stated() == self.stated()

    def stated(self) -> dict[str, Any]:
        start, end = map(moment_of, self.review.now)
        about = {"series": self.review.name, "start": start, "end": end}
        return {"kind": self.kind} | about | super().stated() | {"report": self.review.settings}

    def evidence(self) -> list[Point]:
        """The figures of the period and of the one before, each at its start."""
        return _points(self.review, self.review.before, self.review.now)


class PeriodFigure(OfReport):
    kind = "period_figure"
    value: float | None  # None for a mean or a ratio of no rows
    finished: bool

    @staticmethod
    def figures(review: Review, *_: Any) -> Figures:
        return {"value": review.value, "finished": review.periods.finished}

    def evidence(self) -> list[Point]:
        return _points(self.review, self.review.now)


class Against(OfReport):
    """The figure against that of the `previous` period, the `year_before` or the `year_to_date`."""

    kind, keys = "against", ("against",)
    against: str
    to: float
    from_: float | None = None
    percent: float | None = None  # of the earlier figure, if both are positive

    @staticmethod
    def windows(review: Review, against: str) -> tuple[Window | None, Window | None]:
        periods = review.periods
        if against == "year_to_date":
            return (own := periods.year_to_date), own and periods.months_before(own, 12)
        return review.now, {"previous": review.before, "year_before": periods.year_before}.get(
            against
        )

    @staticmethod
    def figures(review: Review, *keys: Any) -> Figures:
        value, before = map(review.periods.figure, Against.windows(review, *keys))
        if value is None or (before is None and keys != ("year_to_date",)):
            return None
        compares = before and before > 0 and value >= 0 and review.ledger.unit != "%"
        percent = 100 * (value / before - 1) if before and compares else None
        return {"to": value, "from_": before, "percent": percent}

    def evidence(self) -> list[Point]:
        return _points(self.review, *self.windows(self.review, self.against)[::-1])


class SegmentChange(OfReport):
    """A segment's own figures, and its part of the whole change, also as a `percent` of that."""

    kind, keys = "segment_change", ("segment",)
    segment: Segment
    from_: float | None  # None where it had no rows
    to: float | None
    change: float
    percent: float | None
    weight_from: float | None = None  # In a mean or a ratio, its percentage of the denominator.
    weight_to: float | None = None

    @staticmethod
    def figures(review: Review, *keys: Any) -> Figures:
        if review.change is None or not (sums := review.sums(*keys))[1].any():
            return None
        own = np.where(sums[1] != 0, review.measure.of(*sums), np.nan).ravel().tolist()
        to, before = (None if np.isnan(one) else one for one in own)
        change = rounded(review.parts(sums).change.item())
        percent = 100 * change / review.change if review.change else None
        figures = {"from_": before, "to": to, "change": change, "percent": percent}
        if not review.measure.adds_up:
            figures["weight_to"], figures["weight_from"] = 100 * review.shares(sums).ravel()
        return figures


class NoDriver(OfReport):
    """No segment stands out. In a `broad` change, `count` `of` a column's values share in it."""

    kind = "no_driver"
    broad: bool
    noise: bool = False  # whether chance could give the whole change
    column: str | None = None
    count: int | None = None
    of_: int | None = None

    @staticmethod
    def figures(review: Review, *_: Any) -> Figures:
        if not review.columns[0] or any(one.blamed for one in review.search.found):
            return None
        return judgements.breadth(review) or {"broad": False, "noise": not review.search.rest_moved}


class SingleRow(OfReport):
    """Without this one row, the change would be smaller by a `percent` of itself."""

    kind = "single_row"
    time: datetime.datetime
    value: float
    percent: float
    label: str | None
    segment: Segment

    @staticmethod
    def figures(review: Review, *_: Any) -> Figures:
        return judgements.huge_row(review)

    def evidence(self) -> list[Point]:
        return [Point(self.time.isoformat(), self.value, 0)]


class CalendarEffect(OfReport):
    """On the usual pattern of the week, the days alone would change the total by a `percent`."""

    kind = "calendar"
    days: int
    weekend_days: int
    days_before: int
    weekend_days_before: int
    percent: float

    @staticmethod
    def figures(review: Review, *_: Any) -> Figures:
        usual, before = review.periods.by_weekday(), review.before
        if usual is None or not (before and review.measure.adds_up and review.periods.by_the_day):
            return None
        own, earlier = (weekday_of(np.arange(a // DAY, b // DAY)) for a, b in (review.now, before))
        if (usual < 0).any() or usual[earlier].sum() <= 0:
            return None
        return {
            "days": len(own),
            "weekend_days": int((own >= 5).sum()),
            "days_before": len(earlier),
            "weekend_days_before": int((earlier >= 5).sum()),
            "percent": 100 * (usual[own].sum() / usual[earlier].sum() - 1),
        }


class MixAndRate(OfReport):
    """A ratio's change as two parts. In a `paradox`, each of a column's values moved against it."""

    kind, keys = "mix_and_rate", ("column",)
    column: str
    mix: float
    rate: float
    paradox: bool

    @staticmethod
    def figures(review: Review, *keys: Any) -> Figures:
        if review.change is None or review.measure.adds_up or keys[0] not in review.columns[0]:
            return None
        sums = review.split(*keys)[1]
        mix, rate = (float(part.sum()) for part in review.parts(sums))
        moves = np.subtract(*review.measure.of(*sums)[[NOW, BEFORE]])
        paradox = len(moves) > 1 and bool((moves * review.change < 0).all())
        noise = 1e-11 * max(abs(review.value or 0), abs(review.previous or 0))
        return {
            "mix": mix * (abs(mix) > noise),
            "rate": rate * (abs(rate) > noise),
            "paradox": paradox,
        }


class TargetGap(OfReport):
    """The figure less its target. A total that is short needs a `pace` for the time `left`."""

    kind = "target_gap"
    target: float
    gap: float
    so_far: bool  # whether the target is that of the recorded part alone
    unit: str | None = None  # "day", "hour", "minute" or "second"
    left: float | None = None
    pace: float | None = None
    pace_so_far: float | None = None

    @staticmethod
    def figures(review: Review, *_: Any) -> Figures:
        target, so_far = judgements.target(review)
        if target is None or review.value is None:
            return None
        figures = {"target": target, "gap": review.value - target, "so_far": so_far}
        left, past = review.periods.whole.end - review.now.end, review.now.end - review.now.start
        if so_far or not (left and review.measure.adds_up and review.value < target):
            return figures
        lengths = {unit: LENGTHS[unit] for unit in ("day", "hour", "minute")} | {"second": 10**6}
        unit, length = next((unit, length) for unit, length in lengths.items() if length <= left)
        paces = (target - review.value) * length / left, review.value * length / past
        return figures | {
            "unit": unit,
            "left": left / length,
            "pace": paces[0],
            "pace_so_far": paces[1],
        }


class Standing(OfReport):
    """Whether the figure is "high", "low" or "usual" for its season, where that can be judged.

    Otherwise it gives the range of the `count` earlier changes.
    """

    kind = "standing"
    level: str | None = None
    count: int | None = None
    low: float | None = None
    high: float | None = None

    @staticmethod
    def figures(review: Review, *_: Any) -> Figures:
        return judgements.standing(review)


class Course(OfReport):
    """One of the claims of the story of the whole periods so far."""

    kind, keys = "course", ("claim",)
    claim: Any

    @staticmethod
    def figures(review: Review, *keys: Any) -> Figures:
        return {} if keys[0].holds() else None

    def evidence(self) -> list[Point]:
        return list(self.claim.evidence())


class Picked(OfReport):
    """What the report was made from. Columns are `left_out` for the limit on segments."""

    kind = "picked"
    rows: int
    first: datetime.datetime
    last: datetime.datetime
    by: list[str]
    left_out: list[str]

    @staticmethod
    def figures(review: Review, *_: Any) -> Figures:
        periods, (by, left_out) = review.periods, review.columns
        times = {"first": moment_of(periods.first), "last": moment_of(periods.last)}
        return {"rows": int(periods.days["rows"].sum()), **times, "by": by, "left_out": left_out}

    def evidence(self) -> list[Point]:
        return []


def _points(review: Review, *windows: Window | None) -> list[Point]:
    figures = ((one, review.periods.figure(one)) for one in windows)
    return [
        Point(moment_of(one.start).isoformat(), figure, one.start)
        for one, figure in figures
        if one and figure is not None
    ]
