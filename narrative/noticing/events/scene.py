"""A period set beside its routine, and what is found there."""

import dataclasses
import functools
from typing import Any

import numpy as np

from narrative.history.coverage import Coverage
from narrative.history.periods import Periods
from narrative.history.record import Record
from narrative.history.timeline import Span, grouped
from narrative.mining import Counts
from narrative.noticing.events.habits import WEEKEND, WORKDAYS, Habits, HeldOut, Presence
from narrative.noticing.findings import Finding
from narrative.plan import Fact, Kind

FEWEST_PERIODS = 5
# The default thresholds. Something that is absent from one day in ten is still worth a word.
UNLIKELY = 0.02
UNLIKELY_AMOUNT = 0.01  # a label has three: its count, its longest event and its total time
UNLIKELY_ABSENCE = 0.17
# With many labels or events, thresholds fall so that chance alone gives a period few facts a kind.
BY_CHANCE = 0.5
_MOST_SURPRISE = 10  # a history cannot vouch for probabilities 500 times under the threshold
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Located(Finding[Fact]):
    """A finding with its place in the log."""

    label: int
    position: int | None = None  # of its first event
    usual_start: int = 0  # for a fact with no event, the time near which to tell it
    instead: Fact | None = None
    weight: float = 1.0  # how much it matters, beside how rare it is

    @property
    def surprise(self) -> float:
        return min(super().surprise, _MOST_SURPRISE) * self.weight


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Scene:
    """Period `index` of the told log, and the routine less the periods in `held`."""

    record: Record
    periods: Periods
    coverage: Coverage
    index: int
    counts: Counts
    habits: Habits
    held: HeldOut
    threshold: float | None = None

    @functools.cached_property
    def first(self) -> int:
        return int(self.periods.first[self.index])

    @functools.cached_property
    def stop(self) -> int:
        return int(self.periods.stop[self.index])

    @property
    def is_case(self) -> bool:
        return self.periods.are_cases

    @functools.cached_property
    def presence(self) -> Presence:
        return self.habits.presence(self.held, int(self.periods.day[self.index]))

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

    def found(self, kind: Kind, positions: np.ndarray, bar: float, **details: Any) -> Located:
        """A finding about one or more events with one label. `details` are those of its fact."""
        position = int(positions[0])
        return Located(
            fact=self.record.fact(kind, positions, unusual=True, **details),
            label=int(self.record.timeline.label[position]),
            bar=bar,
            position=position,
        )

    def others(self, count: int, weekdays: tuple[int, ...] = ()) -> str:
        """Names the routine's periods in a reason, as in "12 other Tuesdays"."""
        names = {(): "day", WORKDAYS: "weekday", WEEKEND: "weekend day"}
        name = "case" if self.is_case else names.get(weekdays) or _WEEKDAYS[weekdays[0]]
        return f"{count} other {name}{'' if count == 1 else 's'}"


def within_budget(chances: np.ndarray, most: float, budget: float) -> float:
    """The highest threshold up to `most` under which the `chances` add up to `budget` at most."""
    ordered = np.sort(chances[chances <= most])
    over = np.flatnonzero(ordered.cumsum() > budget)
    return float(np.nextafter(ordered[over[0]], 0)) if len(over) else most
