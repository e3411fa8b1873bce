"""What a text says, before it is run: a claim whose figures and times are as loose as its words."""

import dataclasses
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from narrative.claims.claim import Claim
from truce_jax.checking.terms.figures import Figure, Truth
from truce_jax.checking.terms.records import Record
from truce_jax.checking.terms.times import When

# The kinds that say why the series of a table cannot be compared in full.
OF_TABLES = ("units", "apart", "starts_differ", "ends_differ", "both_differ", "long_gaps")
TIMES = ("since", "start", "time", "end")
LEVELS = ("value", "from_", "to", "low", "high")
SIZES = ("change", "percent", "factor")
FIGURES = (*LEVELS, *SIZES, "count", "of", "rank")
STANDINGS = ("near_highest", "near_lowest", "usual", "recent", "above_usual", "below_usual")


class Reached(NamedTuple):
    """Where the text had left a series."""

    when: When | None = None
    value: Figure | None = None


@dataclasses.dataclass(kw_only=True)
class Statement(Record):
    """Its kind and fields are those of a claim, and mean the same. Any field may be unstated."""

    kind: str
    series: tuple[int, ...] = ()  # by their numbers; none if it counts the series of a table
    than: int | None = None  # the series that it is set against
    since: When | None = None
    start: When | None = None
    time: When | None = None
    end: When | None = None
    value: Figure | None = None
    from_: Figure | None = None
    to: Figure | None = None
    change: Figure | None = None
    percent: Figure | None = None
    factor: Figure | None = None
    low: Figure | None = None
    high: Figure | None = None
    count: Figure | None = None
    of: Figure | None = None
    rank: Figure | None = None  # among the series of a table, from 1
    manner: str | None = None
    period: str | None = None  # as in "every year", or a cycle's
    part: tuple[str, int] | None = None  # of a cycle, numbered as `parts_of` numbers it
    qualifiers: set[str] = dataclasses.field(default_factory=set)  # such as "not" and "mostly"
    # What the text around it gives, where it names no start or no end.
    after: Reached | None = None
    previous: Reached | None = None  # the start of the move before
    following: When | None = None
    spikes: tuple["Statement", ...] = ()  # told beside a stretch, which is then said of the rest
    reason: str | None = None  # why it cannot be run
    # The fields whose words may mean something else, so that they accuse no one.
    # "kind" means all of them, and "place" that it may be of a part that the text does not name.
    guessed: set[str] = dataclasses.field(default_factory=set)

    def having(self, **fields: Any) -> Self:
        copy = Record.having(self, **fields)
        copy.qualifiers, copy.guessed = set(copy.qualifiers), set(copy.guessed)
        return copy

    def is_sized(self) -> bool:
        return bool(self.change or self.percent or self.factor)

    def whens(self) -> list[When]:
        return list(filter(None, (self.since, self.start, self.time, self.end)))


class Outcome(NamedTuple):
    truth: Truth
    found: tuple[Claim, ...] = ()  # what the data shows there


def best(outcomes: Iterable[Outcome]) -> Outcome:
    """Words are true if one of their readings is. The first reading is the likeliest."""
    top = None
    for outcome in outcomes:
        if outcome.truth == Truth.TRUE:
            return outcome
        top = outcome if top is None or outcome.truth > top.truth else top
    return top or Outcome(Truth.FALSE)
