"""One period as the detectors see it, and the thresholds at which they speak."""

import dataclasses
import functools

import numpy as np

from narrative.claims.claim import Claim
from narrative.claims.findings import Finding, Severity, alert_if
from narrative.data.shown import dates_shown
from narrative.history.coverage import Coverage
from narrative.history.diary import Diary
from narrative.history.record import Excerpt
from narrative.noticing.events.habits import WEEKEND, WORKDAYS, Habits, Presence

FEWEST_PERIODS = 5
# The default thresholds. Something that is absent from one day in ten is still worth a word.
UNLIKELY = 0.02
UNLIKELY_AMOUNT = 0.01  # a label has three: its count, its longest event and its total time
UNLIKELY_ABSENCE = 0.17
# With many labels or events, thresholds fall so that chance alone gives a period few facts a kind.
BY_CHANCE = 0.5
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class JudgedPeriod(Excerpt):
    """One of the `told` days or cases, with the habits of the routine that judges it."""

    told: Diary
    coverage: Coverage
    habits: Habits
    threshold: float | None

    @property
    def is_case(self) -> bool:
        return self.told.periods.are_cases

    @property
    def is_whole(self) -> bool:
        return bool(self.told.whole[self.index])

    @property
    def waking(self) -> int:
        return int(self.told.periods.waking[self.index])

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

    def limit(self, default: float) -> float:
        """The highest probability that is told."""
        return default if self.threshold is None else self.threshold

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


def rare(claim: Claim, chance: float, reason: str, bar: float = UNLIKELY) -> Finding:
    """A note on something that is told because it is improbable."""
    return Finding(claim, severity=Severity.NOTE, probability=chance, bar=bar, reason=reason)


def grave(claim: Claim, chance: float, reason: str, alerts: bool, bar: float = UNLIKELY) -> Finding:
    """Something that is told because of its size, and so is news however probable it is."""
    bar = max(bar, chance)
    return Finding(claim, severity=alert_if(alerts), probability=chance, bar=bar, reason=reason)
