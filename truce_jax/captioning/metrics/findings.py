"""What a metric's text may state. Every figure here is computed from the series' own points."""

import dataclasses
import datetime
from typing import Any, NamedTuple

from narrative.plan import Usual


class Reading(NamedTuple):
    time: datetime.datetime
    value: float


class Link(NamedTuple):
    """Another metric's event in the same window, and how often the expected one goes with it."""

    name: str
    label: str
    together: int
    windows: int


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Finding:
    """One unusual thing. Its `label` says which other fields are set.

    - `high`, `low`: the mean from `start` up to `end` is `value`, outside `usual`.
    - `spike`, `drop`: the point at `start` is `value`. It is outside the `usual` extremes of its
      slot, or else far from `before`, the median of the points around it.
    - `shift up`, `shift down`: the mean from `start` up to `end` is `value`, against `before` in
      as long a time before `start`, or else against the `usual` of earlier periods.
    - `gap`: no value lies between `start` and `end`, or after `start` if `end` is None.
    - `stuck`: every point from `start` to `end` is `value`.
    - a label of `events.LABELS`: the window from `start` up to `end` did that, `instead` of what
      the routine or a `link` expects.
    """

    label: str
    slots: range
    start: datetime.datetime
    end: datetime.datetime | None
    probability: float
    reason: str
    value: float | None = None
    usual: Usual | None = None
    weekdays: tuple[int, ...] = ()  # set when `usual` comes from these alone
    before: float | None = None
    evidence: tuple[Reading, ...] = ()  # the points that the text quotes
    instead: str | None = None
    link: Link | None = None

    def overlap(self, slots: range) -> int:
        return len(range(max(self.slots.start, slots.start), min(self.slots.stop, slots.stop)))

    def to_dicts(self) -> list[dict[str, Any]]:
        """The finding as facts of `--format=json`: its own, and what was expected in its place."""
        shared = {"unusual": True, "probability": self.probability, "reason": self.reason}
        details = {
            "value": self.value,
            "usual": self.usual and dataclasses.asdict(self.usual),
            "weekdays": list(self.weekdays) or None,
            "before": self.before,
            "evidence": [{"time": t.isoformat(), "value": v} for t, v in self.evidence] or None,
            "link": self.link and self.link._asdict(),
        }
        own = {
            "kind": "missing" if self.label == "gap" else "event",
            "label": self.label,
            "start": self.start.isoformat(),
            "end": self.end and self.end.isoformat(),
            **shared,
            **{key: value for key, value in details.items() if value is not None},
        }
        expected = {"kind": "instead", "label": self.instead, "start": None, "end": None, **shared}
        return [own, expected] if self.instead else [own]
