"""One period as the detectors see it, and the thresholds at which they speak."""

import dataclasses
import functools

import numpy as np

from narrative.claims.claim import Claim
from narrative.claims.findings import Finding, alert_if
from narrative.data.shown import dates_shown
from narrative.data.times import HOUR
from narrative.history.coverage import Coverage
from narrative.history.diary import Diary
from narrative.history.record import Excerpt
from narrative.noticing.events.habits import WEEKEND, WORKDAYS, Habits, Presence
from narrative.noticing.events.setup import Setup

# The default thresholds.
UNLIKELY = 0.02
UNLIKELY_AMOUNT = 0.01  # a label has three: its count, its longest event and its total time
# With many labels or events, thresholds fall so that chance alone gives a period few facts a kind.
BY_CHANCE = 0.5
_RAREST = 512  # A history cannot vouch for probabilities more times than this under the bar.
_LOOK_BACK = 50  # events before a period that may reach into it
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class JudgedPeriod(Excerpt):
    """One of the `told` days or cases, with the habits of the routine that judges it."""

    told: Diary
    coverage: Coverage
    habits: Habits
    setup: Setup

    @property
    def is_case(self) -> bool:
        return self.told.periods.are_cases

    @property
    def start(self) -> int:
        return int(self.told.periods.start[self.index])

    @functools.cached_property
    def stops_early(self) -> bool:
        return self.coverage.stops_early(self.index)

    @functools.cached_property
    def presence(self) -> Presence:
        return Presence(self.habits, self.held, self.day)

    @functools.cached_property
    def by_label(self) -> dict[int, np.ndarray]:
        """The positions of the period's own events."""
        return self.told.timeline.by_label(self.positions.start, self.positions.stop)

    def carries_over(self, label: int) -> bool:
        """Whether an event of the day before lies mostly in this one, as a night's sleep may."""
        timeline, first = self.told.timeline, self.positions.start
        before = slice(max(first - _LOOK_BACK, self.told.periods.owned.start), first)
        inside = timeline.end[before] - self.start
        mostly = (2 * inside > timeline.length[before]) | (inside > 2 * HOUR)
        return not self.is_case and bool((mostly & (timeline.label[before] == label)).any())

    def limit(self, default: float) -> float:
        """The highest probability that is told."""
        threshold = self.setup.options.threshold
        return default if threshold is None else threshold

    def label_limit(self, default: float) -> float:
        """The limit for a check that is made once for each of the period's labels."""
        return self.limit(min(default, BY_CHANCE / max(len(self.by_label), 1)))

    def shared_limit(self, chances: np.ndarray, most: float, budget: float) -> float:
        """The highest limit up to `most` under which the `chances` add up to `budget` at most."""
        ordered = np.sort(chances[chances <= most])
        over = np.flatnonzero(ordered.cumsum() > budget)
        return self.limit(float(np.nextafter(ordered[over[0]], 0)) if len(over) else most)

    def others(self, count: int, weekdays: tuple[int, ...] = ()) -> str:
        """Names the routine's periods in a reason, as in "12 other Tuesdays"."""
        names = {(): "day", WORKDAYS: "weekday", WEEKEND: "weekend day"}
        name = "case" if self.is_case else names.get(weekdays) or _WEEKDAYS[weekdays[0]]
        name = "similar day" if weekdays and not dates_shown().year else name
        return f"{count} other {name}{'' if count == 1 else 's'}"


def finding(
    claim: Claim,
    chance: float,
    reason: str,
    bar: float = UNLIKELY,
    weight: float = 1.0,
    *,
    alerts: bool = False,
) -> Finding:
    """A note is told because it is improbable. An alert is news however probable it is."""
    bar = min(max(bar, chance * alerts), _RAREST * chance)
    severity = alert_if(alerts)
    return Finding(
        claim, severity=severity, probability=float(chance), bar=bar, weight=weight, reason=reason
    )
