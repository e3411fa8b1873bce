"""Slow drift: a daily count or total time that has kept rising or falling for weeks."""

import dataclasses
import math
from collections.abc import Iterator

import numpy as np

from narrative.analysis import shifts
from narrative.claims.findings import Severity
from narrative.history.periods import Periods
from narrative.history.timeline import Timeline
from narrative.noticing.events.scene import UNLIKELY, Located
from narrative.noticing.events.tails import SMALLEST
from narrative.plan import Drift, Fact, Kind

WINDOWS = (3, 4, 6, 8, 12)  # weeks
_LEAST_Z = 3.5  # every label is tried twice in each window, every week
_LEAST_STEADINESS = 0.6  # Kendall's tau of the weekly medians
_LEAST_CHANGE = 0.08
_FEWEST_DAYS_A_WEEK = 3


@dataclasses.dataclass(frozen=True)
class Daily:
    """Whole days, and for each the count and the total seconds of every label."""

    days: np.ndarray
    counts: np.ndarray
    seconds: np.ndarray

    @classmethod
    def of(cls, timeline: Timeline, periods: Periods, chosen: np.ndarray) -> "Daily":
        size = len(timeline.labels)
        counts, seconds = np.zeros((2, len(chosen), size))
        for row, index in enumerate(chosen):
            own = slice(periods.first[index], periods.stop[index])
            counts[row] = np.bincount(timeline.label[own], minlength=size)
            seconds[row] = np.bincount(timeline.label[own], timeline.seconds[own], size)
        return cls(periods.day[chosen], counts, seconds)

    def then(self, later: "Daily") -> "Daily":
        return Daily(
            np.concatenate([self.days, later.days]),
            np.concatenate([self.counts, later.counts]),
            np.concatenate([self.seconds, later.seconds]),
        )


def drifts(daily: Daily, monday: int, labels: tuple[str, ...], at: int) -> Iterator[Located]:
    """At most one drift a label, up to the week that starts on `monday`, to be told near `at`."""
    weeks = (daily.days - monday) // 7
    for label in np.flatnonzero(np.count_nonzero(daily.counts, axis=0) >= 7).tolist():
        facts = [
            _trend(kind, labels[label], values[:, label], weeks, window)
            for kind, values in ((Kind.DURATION, daily.seconds), (Kind.COUNT, daily.counts))
            for window in WINDOWS
        ]
        best = min(filter(None, facts), key=lambda fact: fact.probability, default=None)
        if best:
            yield Located(
                fact=best, label=label, bar=UNLIKELY, usual_start=at, severity=Severity.NOTE
            )


def _trend(
    kind: Kind, label: str, values: np.ndarray, weeks: np.ndarray, window: int
) -> Fact | None:
    """The Mann-Kendall test on the days of the last `window` weeks."""
    kept = (weeks > -window) & ~np.isnan(values)
    values, weeks = values[kept], weeks[kept]
    if min(np.sum(weeks == 0), np.sum(weeks == 1 - window)) < _FEWEST_DAYS_A_WEEK:
        return None
    size = len(values)
    z = shifts.drift_score(values)
    if abs(z) < _LEAST_Z:
        return None
    medians = np.array([np.median(values[weeks == week]) for week in np.unique(weeks)])
    before, now = float(medians[0]), float(medians[-1])
    steadiness = shifts.steadiness(medians) * np.sign(z)
    least = max(_LEAST_CHANGE * max(before, now), 1.0)
    if steadiness < _LEAST_STEADINESS or (now - before) * np.sign(z) < least:
        return None
    unit = "events" if kind is Kind.COUNT else "minutes"
    shown = ", ".join(f"{m if kind is Kind.COUNT else round(m / 60, 1):g}" for m in medians)
    return Fact(
        kind=kind,
        label=label,
        unusual=True,
        severity=Severity.NOTE,
        probability=max(math.erfc(abs(z) / math.sqrt(2)), SMALLEST),
        amount=now,
        drift=Drift(before=before, weeks=window),
        reason=f"median {unit} a day, week by week over {size} days: {shown}",
    )
