"""What to tell, and how. Each option means what the flag of that name means to `truce-narrate`."""

import dataclasses
import datetime
import os
from collections.abc import Sequence

from narrative.data.calendar import PeriodKind
from narrative.data.times import Now
from narrative.domains import Domain
from narrative.errors import InputError
from narrative.language import get_language

AGGREGATES = ("sum", "mean", "rate")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `narrate`, `incidents` and `overview`.

    Attributes:
        domain: Wording and world knowledge: "adl", "services", a TOML file or a `Domain`.
        preset: "paper" for the paper's counting, selection and thread, with nothing held out.
        period: "sleep", "hour", "day", "week", "month" or "case". The default is sleep to sleep if
            the log has the domain's boundary, cases if its subjects are cases, and otherwise days.
        day_start: The hour at which days and weeks start.
        day: Only the periods that go by this date, or by the "last" one.
        subject: Only this subject, case or series.
        most_unusual: Only this many periods or incidents, those that matter most first.
        threshold: The highest probability of a fact that is told as unusual.
        earlier_only: Judge each period by the earlier ones alone.
        now: The present, or "now" for the clock's. Later events are left out, and the time since
            the last one is judged: a long silence, or an open case that is stuck, is an alert.
        watch: Labels, categories or words of labels that matter, besides the domain's concerns.
        ignore: Those, or concerns, of which nothing is to be told.
        aggregate: For a metric, "sum", "mean", or "rate" for a running counter.
        lang: The language's code.
        name: What to call the subject.
        pronouns: "they", "she", "he" or "it".
        heading: What the title calls a subject that has no name.
        seed: Varies the discourse markers, and no fact.
    """

    domain: Domain | str | os.PathLike[str] | None = None
    preset: str | None = None
    period: str | None = None
    day_start: float | None = None
    day: datetime.date | str | None = None
    subject: str | None = None
    most_unusual: int | None = None
    threshold: float | None = None
    earlier_only: bool = False
    now: Now | None = None
    watch: Sequence[str] = ()
    ignore: Sequence[str] = ()
    aggregate: str | None = None
    lang: str = "en"
    name: str | None = None
    pronouns: str | None = None
    heading: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        get_language(self.lang)
        if self.period is not None and self.period not in list(PeriodKind):
            raise InputError(
                f"There is no period {self.period!r}. Use one of {', '.join(PeriodKind)}."
            )
        if self.day_start is not None and not 0 <= self.day_start < 24:
            raise InputError(f"--day_start is {self.day_start}. Give an hour from 0 to 23.")
        if self.most_unusual is not None and self.most_unusual < 1:
            raise InputError(f"--most_unusual is {self.most_unusual}. Give 1 or more.")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError(
                f"The threshold {self.threshold} is not a probability. Give one from 0 to 1."
            )
        if self.aggregate not in (None, *AGGREGATES):
            raise InputError(
                f"--aggregate is {self.aggregate!r}. Use one of: {', '.join(AGGREGATES)}."
            )

    def given(self) -> list[str]:
        """The names of the options that are not at their defaults."""
        return [
            field.name
            for field in dataclasses.fields(self)
            if getattr(self, field.name) not in (field.default, None, [])
        ]
