"""The document plan: what a text says and in what order, with no word of any language.

Document planning (§5.1 and §5.2 of the paper) makes a `Plan`, and microplanning words it.
Times are the log's own wall-clock times, with an offset where the log has a zone.
"""

import dataclasses
import enum
from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

from narrative.claims.claim import Usual
from narrative.claims.findings import Severity
from narrative.data.calendar import PeriodKind
from narrative.domains.associations import Association


class Kind(enum.StrEnum):
    EVENT = "event"
    INSTEAD = "instead"  # what was expected in an event's place; it did not happen there
    MISSING = "missing"
    DURATION = "duration"
    COUNT = "count"
    WAIT = "wait"
    SILENCE = "silence"
    BURST = "burst"  # this and the next are for logs of messages
    TREND = "trend"


class Relation(enum.StrEnum):
    SEQUENCE = "sequence"  # only ever from an event to one that starts strictly later
    CONTRAST = "contrast"
    INSTEAD = "instead"
    CONJUNCTION = "conjunction"
    REPETITION = "repetition"  # only ever from an event to a later one with the same label


class Role(enum.StrEnum):
    MIDDLE = "middle"
    FIRST = "first"  # the period's first event
    LAST = "last"  # the period's last event, as far as the log goes
    WAKING = "waking"  # the sleep that opens a period, told by its end
    RETIRING = "retiring"  # the sleep that closes a period, told by its start


class Oddity(enum.StrEnum):
    """What is unusual about an event."""

    TIME = "time"  # rare at that time of day
    ORDER = "order"  # rare after the event before it
    WEEKDAY = "weekday"  # rare on that day of the week
    RARE = "rare"  # in few of the routine's periods, at any time
    NEW = "new"  # nowhere in the routine


@dataclasses.dataclass(frozen=True, kw_only=True)
class Drift:
    """A steady change over the weeks up to the one told, in a typical day's amount."""

    before: float  # in the first of those weeks
    weeks: int  # how many weeks, the first and the one told included


@dataclasses.dataclass(frozen=True, kw_only=True)
class Run:
    """Consecutive days or nights with one trouble, and the range of their amounts."""

    first: date
    last: date
    amounts: Usual | None = None

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Fact:
    """One thing that a text states. Facts compare by identity.

    - `event`: `label` happened from `start` to `end` (None if unknown). With `repeats` above 1 it
      stands for that many events, the first starting at `start` and the last at `last_start`.
    - `instead`: `label` was the likeliest event in another's place.
    - `missing`: `label` is absent from the period, though `seen` of the routine's periods have it.
      With `not_yet`, the log stops before the period does.
    - `duration`: the event from `start` to `end` took `amount` seconds, against `usual`. With
      `total`, `amount` adds up `repeats` events, and `usual` is for a period's total.
    - `count`: `label` happened `amount` times (at least once), first at `start` and last at
      `last_start`, against `usual`. With `not_yet`, that is the count so far.
    - `wait`: a case took `amount` seconds from the step `after` to the step `label`, against
      `usual`. With `not_yet` it is still waiting, and both name its last step.
    - `silence`: nothing was recorded from `start` to `end`, after an event with `label`. With
      `not_yet`, the silence still goes on.

    With `drift`, a `duration` or a `count` has no `usual` and no times: `amount` is a typical day's
    total (seconds or events) in this week, against `drift.before`. In a week's text, a `missing`,
    `count` or `total` fact is about the single day that begins at `day`, when that is set.
    """

    kind: Kind
    label: str
    start: datetime | None = None
    end: datetime | None = None
    unusual: bool
    probability: float
    reason: str  # in English, with its counts; for JSON and pages, not for the text

    severity: Severity | None = None
    concern: str | None = None  # what the domain or `--watch` calls the activities that matter
    labels: tuple[str, ...] = ()  # for an absence of several labels together, all of them
    without: tuple[datetime, datetime] | None = None  # the events on either side of an absence
    night: date | None = None  # for a count or duration within one night, the date of its evening
    late: float | None = None  # for a bedtime, the seconds after the median one
    after: str | None = None  # in a case, the step before
    any_step: bool = False  # for a wait, `usual` is the time from `after` to whatever step is next
    endings: tuple[int, int] | None = None  # how often `after` ended a case, of all its events
    run: Run | None = None  # in an incident; the rest of the fact is then about the worst day
    role: Role = Role.MIDDLE
    as_usual: bool = False  # an expected rule ties the event to its hour
    oddity: Oddity | None = None  # set for an event that may be called unexpected
    repeats: int = 1
    last_start: datetime | None = None
    amount: float | None = None
    usual: Usual | None = None  # for `Oddity.TIME`, start times in seconds after midnight
    seen: tuple[int, int] | None = None  # the routine's periods with the label, and all of them
    nearby: int | None = None  # for `Oddity.TIME`, the routine's periods with a start near it
    # Set when `usual` and `seen` come from these weekdays alone (Monday is 0): one weekday, Monday
    # to Friday, or the weekend.
    weekdays: tuple[int, ...] = ()
    not_yet: bool = False
    total: bool = False
    drift: Drift | None = None
    day: datetime | None = None
    attributes: tuple[tuple[str, str], ...] = ()  # the event's other columns: name and value

    def to_json(self) -> dict[str, Any]:
        """The fact as JSON gives it."""
        details = {
            "oddity": self.oddity,
            "repeats": self.repeats if self.repeats > 1 else None,
            "last_start": self.last_start,
            "amount": self.amount,
            "usual": self.usual,
            **{name: getattr(self, name) or None for name in _WHERE_SET},
        }
        always = ("kind", "label", "start", "end", "unusual", "severity", "probability", "reason")
        return {
            **{name: _plain(getattr(self, name)) for name in always},
            **{name: _plain(value) for name, value in details.items() if value is not None},
        }


_WHERE_SET = (
    *("weekdays", "not_yet", "total", "drift", "day", "concern", "labels", "without", "night"),
    *("late", "after", "any_step", "endings", "run"),
)


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {name: _plain(part) for name, part in vars(value).items()}
    if isinstance(value, tuple):
        return [_plain(part) for part in value]
    if isinstance(value, enum.Enum):
        return value.value
    return value.isoformat() if isinstance(value, date) else value


@dataclasses.dataclass(frozen=True, kw_only=True)
class Link:
    """The thread's edge from a fact told earlier."""

    parent: Fact
    association: Association
    relations: tuple[Relation, ...]  # Table 2; none for temporal proximity
    refers_back: bool = False  # the marker must restate `parent`, which is not the main event
    shared: tuple[str, str] | None = None  # for `SIMILARITY`, the column and its value


@dataclasses.dataclass(frozen=True, kw_only=True)
class Mention:
    """A clause, with the satellites that are told in the same breath."""

    fact: Fact
    link: Link | None = None  # None for the first of a text
    instead: Fact | None = None  # "instead of grooming"
    duration: Fact | None = None  # this same event's unusual duration

    @property
    def facts(self) -> tuple[Fact, ...]:
        return tuple(fact for fact in (self.fact, self.duration, self.instead) if fact)

    @property
    def alerts(self) -> bool:
        return any(fact.severity is Severity.ALERT for fact in self.facts)


@dataclasses.dataclass(frozen=True)
class Phrase:
    """Two parts of a sentence, joined by the link of the first mention of `right`.

    That link's parent is always the last mention of `left`.
    """

    left: "Phrase | Mention"
    right: "Phrase | Mention"


Sentence = Phrase | Mention
Paragraph = tuple[Sentence, ...]


@dataclasses.dataclass(frozen=True)
class Gap:
    """A stretch with no record, far longer than the log's ordinary silences."""

    start: datetime
    end: datetime


@dataclasses.dataclass(frozen=True, kw_only=True)
class Plan:
    """One period's text. With no `events` there are no paragraphs, unless something is missing."""

    subject: str | None  # as the log spells it; None without a subject column
    period: PeriodKind
    start: datetime
    end: datetime  # for days and weeks, the start of the next one
    events: int
    paragraphs: tuple[Paragraph, ...]

    paper: bool = False  # word it as the paper does
    dates_only: bool = False  # the log has no times of day: its midnights must not be told
    ordinary: bool = False  # judged, and nothing was unusual: the text says so
    short_history: int | None = None  # set to the routine's periods when too few to judge by
    night_end: datetime | None = None  # of the whole closing night; `end` is its first part's
    recorded_from: datetime | None = None  # set when the log starts well inside the period
    recorded_until: datetime | None = None  # set when the log stops well inside the period
    log_ends: bool = False  # `recorded_until` is the whole log's end, not the subject's last event
    gaps: tuple[Gap, ...] = ()  # may reach beyond the period
    untold: int = 0  # lesser unusual facts, left out to keep the text short
    day: date | None = None  # the date that a period from sleep to sleep goes by
    unfinished: bool = False  # `recorded_until` is the present moment
    over: bool | None = None  # set for an incident

    @property
    def mentions(self) -> tuple[Mention, ...]:
        return tuple(m for paragraph in self.paragraphs for s in paragraph for m in mentions_of(s))

    @property
    def facts(self) -> tuple[Fact, ...]:
        """Every fact, in order of mention."""
        return tuple(fact for mention in self.mentions for fact in mention.facts)


def mentions_of(sentence: Sentence) -> Iterator[Mention]:
    """A sentence's clauses in order. The first one is its main event (§5.3)."""
    if isinstance(sentence, Mention):
        yield sentence
    else:
        yield from mentions_of(sentence.left)
        yield from mentions_of(sentence.right)
