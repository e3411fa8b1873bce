"""What a metric's text may state. Every figure here is computed from the series' own points."""

import dataclasses
from typing import Any, NamedTuple

from narrative.claims.claim import Usual
from narrative.claims.findings import Severity
from narrative.noticing.findings import Finding
from narrative.noticing.metrics.readings import Readings

NOTE, ALERT = 0.01, 0.004  # the highest probability of each severity
_KINDS = {"gap": "missing", "trend up": "trend", "trend down": "trend"}


class Point(NamedTuple):
    time: int
    value: float


class Link(NamedTuple):
    """Another metric's move in the same window, and how often the expected one goes with it."""

    name: str
    label: str
    together: int
    windows: int


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class MetricFact:
    """One unusual thing. Times are those of `Readings`, and `label` says which fields are set.

    - `high`, `low`: the mean from `start` up to `end` is `value`, outside `usual`.
    - `total high`, `total low`: the total from `start` up to `end` is `value`, outside `usual`.
    - `erratic`: from `start` up to `end`, one value is on average `value` from the next, against
      `before` in like periods. `evidence` holds the lowest and the highest.
    - `spike`, `drop`: the point in `evidence` is `value`. It is outside the `usual` extremes of its
      slot, or else far from `before`, the median of the values around it.
    - `shift up`, `shift down`: the mean from `start` up to `end` is `value`, against `before` in
      as long a time before `start`, or else against `usual`.
    - `after shift`: from `start` up to `end`, the level is still that of the shift at `since`.
    - `trend up`, `trend down`: the mean from `start` up to `end` is `value`, against `before` in
      as long a time from `since`.
    - `highest`, `lowest`: the point in `evidence`, or else the mean from `start` up to `end`, is
      `value`. It was last matched at `since`, or never if that is None.
    - `gap`: no value lies between `start` and `end`. Unless it is `over`, none came at `end`.
    - `clock change`: the clocks seem to have skipped or repeated an hour from `start`.
    - `stuck`: every point from `start` to `end` is `value`.
    - a label of `moves.LABELS`: the window did that, `instead` of what a `link` expects.
    """

    label: str
    start: int
    end: int
    probability: float
    reason: str
    over: bool = True
    lasted: int | None = None  # for how long a shift is known to have held
    heart: int | None = None  # when an episode lay furthest out
    value: float | None = None
    usual: Usual | None = None
    weekdays: tuple[int, ...] = ()  # set when `usual` comes from these alone
    before: float | None = None
    since: int | None = None
    evidence: tuple[Point, ...] = ()  # the points that the text quotes
    instead: str | None = None  # the move that the routine has here
    link: Link | None = None

    @property
    def sign(self) -> int:
        return 1 if self.label.endswith(("high", "spike", "up", "highest")) else -1

    @property
    def standing(self) -> bool:
        """Whether it tells where a period stands, rather than what happened within it."""
        return self.label.startswith(("trend", "highest", "lowest", "after"))

    def overlap(self, start: int, end: int) -> int:
        return max(min(self.end, end) - max(self.start, start), 0)


MetricFinding = Finding[MetricFact]


def weighed(fact: MetricFact) -> MetricFinding:
    """A fact of probability 1 explains its period, and is not unusual."""
    severity = Severity.ALERT if fact.probability <= ALERT else Severity.NOTE
    return Finding(fact=fact, bar=NOTE, severity=severity if fact.probability < 1 else None)


def as_note(weight: float) -> float:
    """The probability given to what is worth reading but no emergency, ordered by `weight`."""
    return NOTE * (1 - 0.1 * weight / (1 + weight))


def as_dicts(finding: MetricFinding, readings: Readings) -> list[dict[str, Any]]:
    """The facts of `--format=json`: the finding's own, and what was expected in its place."""

    def iso(time: int | None) -> str | None:
        return None if time is None else readings.moment(time).isoformat()

    fact, shown = finding.fact, readings.shown
    shared = {
        "unusual": finding.severity is not None,
        "severity": finding.severity,
        "probability": fact.probability,
        "reason": fact.reason,
    }
    details = {
        "value": fact.value and shown(fact.value),
        "usual": fact.usual and {"low": shown(fact.usual.low), "high": shown(fact.usual.high)},
        "weekdays": list(fact.weekdays) or None,
        "before": fact.before and shown(fact.before),
        "since": iso(fact.since),
        "evidence": [{"time": iso(t), "value": shown(v)} for t, v in fact.evidence] or None,
        "link": fact.link and fact.link._asdict(),
    }
    own = {
        "kind": _KINDS.get(fact.label, "event"),
        "label": fact.label,
        "start": iso(fact.start),
        "end": iso(fact.end) if fact.over or fact.label != "gap" else None,
        **shared,
        **{key: value for key, value in details.items() if value is not None},
    }
    expected = {"kind": "instead", "label": fact.instead, "start": None, "end": None, **shared}
    return [own, expected] if fact.instead else [own]
