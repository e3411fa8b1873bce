"""How a report names its measure, its periods, its segments and its figures."""

import datetime
from typing import Any

from narrative.data.calendar import LENGTHS
from narrative.data.times import DAY, MINUTE, moment_of
from narrative.language import Phrase, Verbatim
from narrative.language.figures import Figures
from narrative.writing.writer import Writer
from truce_jax.transactions.ledger import Window
from truce_jax.transactions.review import Review, Segment

_WHOLE_FROM = 1000  # Figures of this size are quoted without their cents.
_LONGEST_NAME = 80


class ReportWriter(Writer):
    book = "reports"

    def __init__(self, review: Review, lang: str) -> None:
        super().__init__(lang)
        self.review, self.periods, measure = review, review.periods, review.measure
        self.period, self.aggregate = self.periods.period, measure.aggregate
        self.name: Phrase = self.quoted(measure.column or "")
        if measure.aggregate == "count":
            self.name = self.say("rows_with" if measure.column else "rows", name=self.name)
        if measure.per:
            self.aggregate = "ratio"
            self.name = self.say("per", name=self.name, per=self.quoted(measure.per))

    def text(self, *parts: Phrase) -> str:
        return self.language.phrase(*parts)

    def quoted(self, name: str) -> Verbatim:
        return self.language.quoted(
            name if len(name) <= _LONGEST_NAME else name[:_LONGEST_NAME] + "…"
        )

    def columns(self, names: list[str]) -> Phrase:
        return self.language.listed(list(map(self.quoted, names)))

    def segment(self, segment: Segment) -> Phrase:
        first, *others = (
            self.say(
                "segment" if value else "blank", value=self.quoted(value), column=Verbatim(name)
            )
            for name, value in segment.items()
        )
        return (
            self.say("with", first=first, others=self.language.listed(others)) if others else first
        )

    def figures(self, *values: float | None) -> list[Verbatim]:
        """With digits enough to tell them apart. One that is None comes out as zero."""
        known = [value or 0.0 for value in values]
        whole = [float(round(one)) if abs(one) >= _WHOLE_FROM else one for one in known]
        known = whole if len(set(whole)) == len(set(known)) else known
        return list(map(Figures([0, *known], self.language.code, self.review.ledger.unit), known))

    def amounts(self, *changes: float) -> list[Verbatim]:
        """The sizes of changes. Those of a percentage are in points."""
        sizes = self.figures(*map(abs, changes))
        if self.review.ledger.unit != "%":
            return sizes
        points = (self.say("points", n=Verbatim(one.text.rstrip("%\xa0"))) for one in sizes)
        return [Verbatim(self.text(one)) for one in points]

    def percent(self, percent: float) -> Verbatim:
        """It is never rounded to none or to all."""
        size = abs(percent)
        decimals = next((n for n in range(6) if round(size, n) not in {0, 100} - {size}), 6)
        return Verbatim(self.language.percent(size, decimals))

    def when(self, window: Window, form: str = "of") -> Phrase:
        """The period that a window starts: "the week of 3 June 2024", or "in the week…"."""
        start, period = moment_of(window.start), self.periods.period
        resolution: Any = period if LENGTHS[period] > 7 * DAY else "day"
        date = self.language.date(start, resolution, weekday=period == "day")
        return self.say(f"{form}.{period}", date=date, time=self.language.time(start, short=True))

    def part(self, window: Window) -> Phrase:
        """As `when`, for a window that is compared with this period's."""
        cut = window != self.periods.window(int(self.periods.calendar.slot_of(window.start)))
        return self.say("same_part", period=self.when(window)) if cut else self.when(window)

    def moment(self, moment: datetime.datetime, *, clock: bool = False) -> Phrase:
        """What follows "on" or "up to"."""
        date = self.language.date(moment)
        if not clock:
            return self.say("time.day", day=date)
        time = self.language.time(moment, seconds=LENGTHS[self.periods.period] == MINUTE)
        return self.say("time.dated_noun", day=date, time=time)

    @property
    def reach(self) -> Phrase:
        end = self.review.now.end
        return self.moment(moment_of(end - 1), clock=bool(end % DAY))

    def way(self, change: float | None = None) -> str:
        return "rise" if ((self.review.change or 0) if change is None else change) > 0 else "fall"
