"""One period of a log as the detectors see it, and the thresholds that they share."""

import dataclasses
import functools

import numpy as np

from narrative.data.shown import dates_shown
from narrative.history.coverage import Coverage
from narrative.history.periods import Periods
from narrative.history.record import Excerpt
from narrative.history.timeline import Span, grouped
from narrative.mining import Counts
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
class Scene(Excerpt):
    """What a detector is handed: one day or case, and the statistics of the routine without it."""

    periods: Periods
    coverage: Coverage
    counts: Counts
    habits: Habits
    threshold: float | None = None

    @property
    def first(self) -> int:
        return self.positions.start

    @property
    def stop(self) -> int:
        return self.positions.stop

    @property
    def is_case(self) -> bool:
        return self.periods.are_cases

    @functools.cached_property
    def presence(self) -> Presence:
        return self.habits.presence(self.held, self.day)

    @property
    def can_judge(self) -> bool:
        return self.presence.periods >= FEWEST_PERIODS

    @functools.cached_property
    def span(self) -> Span:
        """The routine's positions."""
        periods = self.habits.periods
        stop = int(periods.stop[-1])
        skip, resume = (int(periods.first[at]) if at < len(periods) else stop for at in self.held)
        return Span(int(periods.first[0]), skip, resume, stop)

    @functools.cached_property
    def by_label(self) -> dict[int, np.ndarray]:
        """The positions of the period's own events."""
        labels = self.record.timeline.label[self.first : self.stop]
        return {label: self.first + places for label, places in grouped(labels)}

    def limit(self, default: float) -> float:
        """The highest probability that is told."""
        return default if self.threshold is None else self.threshold

    @property
    def crowding(self) -> float:
        """How many times more labels the period has than the default thresholds allow for."""
        return max(len(self.by_label) * UNLIKELY / BY_CHANCE, 1.0)

    def label_limit(self, default: float) -> float:
        """The limit for a check that is made once for each of the period's labels."""
        return self.limit(min(default, BY_CHANCE / max(len(self.by_label), 1)))

    def others(self, count: int, weekdays: tuple[int, ...] = ()) -> str:
        """Names the routine's periods in a reason, as in "12 other Tuesdays"."""
        names = {(): "day", WORKDAYS: "weekday", WEEKEND: "weekend day"}
        name = "case" if self.is_case else names.get(weekdays) or _WEEKDAYS[weekdays[0]]
        name = "similar day" if weekdays and not dates_shown().year else name
        return f"{count} other {name}{'' if count == 1 else 's'}"


def within_budget(chances: np.ndarray, most: float, budget: float) -> float:
    """The highest threshold up to `most` under which the `chances` add up to `budget` at most."""
    ordered = np.sort(chances[chances <= most])
    over = np.flatnonzero(ordered.cumsum() > budget)
    return float(np.nextafter(ordered[over[0]], 0)) if len(over) else most
