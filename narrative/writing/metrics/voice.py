"""How one text names a metric, its times and its values, and what each sentence has quoted."""

import dataclasses
import datetime
import re
from collections.abc import Iterable
from typing import Literal

from narrative.data.calendar import Calendar
from narrative.data.times import DAY, HOUR, SECOND
from narrative.language import (
    Clause,
    Dates,
    Figures,
    Phrase,
    Phrasebook,
    Resolution,
    Subject,
    Verbatim,
)
from narrative.noticing.metrics.facts import Point
from narrative.planning.metric_accounts import Account
from narrative.writing.sentences import Citation, Level, Mark, Sentence, Span, SpanKind

NAMELESS = re.compile(r"values?|column \d+|y", re.IGNORECASE)


class Voice:
    def __init__(self, account: Account, lang: str, name: str | None) -> None:
        self.account, self.lang, self.readings = account, lang, account.metric.readings
        self.say = Phrasebook(lang, "metrics")
        self.language, own = self.say.language, account.metric.name
        self.dated = account.metric.grid.calendar.dated
        self.titled = self.readings.moment(account.start).date()
        self.resolution: Resolution = "second" if self.readings.step < 60 * SECOND else "minute"
        if self.dated:
            coarse = self.readings.series.resolution
            self.resolution = coarse if coarse in ("year", "quarter", "month") else "day"
        self._subject = self.series(name or own)
        if name is None and NAMELESS.fullmatch(own):
            self._subject = self.language.subject(self.say.text("value"))
        elif name is not None and re.match(self.say.text("article"), name):
            self._subject = dataclasses.replace(self.language.subject(name), words=Verbatim(name))
        self.named = False
        self._evidence: list[Citation] = []
        self.begin(())

    def begin(self, values: Iterable[float | None], times: Iterable[int] = ()) -> None:
        """Starts a sentence that will quote these values and times."""
        account, readings, series = self.account, self.readings, self.readings.series
        shown = {readings.shown(value) for value in values if value is not None}
        if len(shown) == 1:  # A value alone takes its digits from the series' range.
            shown.update(readings.limits)
        self._figures = Figures(shown, self.lang, series.unit)
        long = account.calendar is not None and account.end - account.start > DAY
        self.dates = Dates(
            map(readings.moment, (*times, *[account.end - 1] * long)),
            self.lang,
            self.resolution,
            titled=self.titled,
            weekday=True,
            short=True,
        )

    def sentence(self, phrase: Phrase) -> Sentence:
        evidence, self._evidence = tuple(self._evidence), []
        return Sentence(self.language.sentence(phrase), evidence)

    def clause(self, verb: str, complements: Phrase = ()) -> Clause:
        """The metric is named once, and again after anything else was the subject."""
        subject = self.language.pronoun(self._subject) if self.named else self._subject
        self.named = True
        return Clause(subject, self.say.text(f"verb.{verb}"), complements)

    def series(self, name: str) -> Subject:
        gender = self.language.subject(self.say.text("value")).gender
        return Subject(self.say("series", name=self.language.quoted(name)), gender)

    def figure(self, value: float, bound: Literal["down", "up"] | None = None) -> Verbatim:
        return self._figures(self.readings.shown(value), bound)

    def per(self, figure: Phrase, summed: bool = False) -> Phrase:
        """A counter's values are rates. With `summed`, the mean of counts also names its step."""
        readings = self.readings
        if readings.measure == "rate":
            return self.say(f"rate_per_{'hour' if readings.per == HOUR else 'day'}", value=figure)
        if summed and readings.measure == "sum" and readings.even and readings.step <= 7 * DAY:
            length = self.language.duration(readings.step / SECOND, parts=1)
            length = self.language.counted(1, "day") if readings.step == DAY else length
            return self.say("per_step", value=figure, length=re.sub(r"^1\s", "", length))
        return figure

    def point(self, point: Point) -> Phrase:
        figure = self.figure(point.value)
        place = self.readings.moment(point.time)
        self._evidence.append(Mark(place, self.readings.shown(point.value), figure.text, self._on))
        return self.per(figure)

    def level(self, value: float, start: int, end: int, usual: bool = False) -> Verbatim:
        figure, height = self.figure(value), self.readings.shown(value)
        ends = self.readings.moment(start), self.readings.moment(end)
        self._evidence.append(Level(*ends, height, figure.text, self._on, usual))
        return figure

    def draw(self, value: float, start: int, end: int, total: bool, name: Phrase = ()) -> None:
        """Draws a total or an earlier mean. `name` says whose, if its stretch is not drawn."""
        figure, ends = self.figure(value), (self.readings.moment(start), self.readings.moment(end))
        label = self.language.phrase(name and [name, ":"], figure)
        height = self.readings.shown(value)
        self._evidence.append(
            Span(*ends, "total", self._on, label)
            if total
            else Level(*ends, height, label, self._on, usual=True)
        )

    def marked(self, time: int) -> Phrase:
        """As `on`, for a time that has no value in the text."""
        self._evidence.append(Mark(self.readings.moment(time), on=self._on))
        return self.on(time)

    def bounds(self, least: float, most: float, start: int, end: int) -> Phrase:
        if least == most:
            return self.say("only", value=self.per(self.level(least, start, end)))
        low, high = self.figure(least, "down"), self.figure(most, "up")
        ends = self.readings.moment(start), self.readings.moment(end)
        for value, figure in ((least, low), (most, high)):
            self._evidence.append(Level(*ends, self.readings.shown(value), figure.text, self._on))
        return self.say("between", low=low, high=self.per(high, summed=True))

    def cite(self, start: int, end: int, kind: SpanKind) -> None:
        self._evidence.append(Span(*map(self.readings.moment, (start, end)), kind, self._on))  # type: ignore[call-arg, arg-type]

    def on(self, time: int) -> Phrase:
        return self.dates.on(self.readings.moment(time))

    def noun(self, time: int) -> Phrase:
        return self.dates.after_preposition(self.readings.moment(time))

    def span(self, start: int, end: int, kind: SpanKind) -> Phrase:
        """The stretch from `start` up to `end`. Dated values give their own dates."""
        account, times = self.account, self.readings.times[self.readings.points(start, end)]
        if account.calendar is not None and (start, end) == (account.start, account.until):
            self.cite(start, end, kind)
            if end == account.end:
                return self.say(f"period.{account.calendar.period}.whole")
        if len(times) and (self.dated or len(times) == 1):
            start, end = int(times[0]), int(times[-1])
        elif end > self.readings.times[-1]:
            end = max(int(self.readings.times[-1]), start)
        if not self._evidence:
            self.cite(start, end, kind)
        first, last = map(self.readings.moment, (start, end))
        if (
            not self.dated
            and 0 < end - start <= DAY
            and not end % DAY
            and account.end - account.start <= DAY
        ):
            return self.say("time.span", start=self.noun(start), end=self.say("midnight"))
        return self.dates.span(first, last)

    def period(self, calendar: Calendar, time: int, key: str) -> Phrase:
        """The period that holds `time`, as a `title` or as the time `within` which."""
        period, number = calendar.period, calendar.slot_of(time) // calendar.slots
        start: datetime.datetime = self.readings.moment(
            int(calendar.start_of(number * calendar.slots))
        )
        date = self.language.date(start, weekday=period != "week")
        if period in ("month", "quarter", "year", "decade"):
            date = self.language.date(start, "year" if period == "decade" else period)  # type: ignore[arg-type]
        return self.say(f"period.{period}.{key}", date=date, time=self.language.time(start))

    @property
    def _on(self) -> str:
        return self.account.metric.name
