"""How one text names a metric, its times and its values."""

import dataclasses
import datetime
import re
from collections.abc import Iterable
from typing import Literal

from narrative.data.calendar import Calendar
from narrative.data.readings import Reading
from narrative.data.times import DAY, HOUR, SECOND
from narrative.language import (
    Clause,
    Dates,
    Figures,
    Phrase,
    Resolution,
    Subject,
    Verbatim,
)
from narrative.noticing.metrics.stretches import Stretch
from narrative.writing.sentences import Level, Mark, Span, SpanKind
from narrative.writing.writer import COMMON, Style, Writer

NAMELESS = re.compile(r"values?|column \d+|y", re.IGNORECASE)


STYLE = Style("metrics", COMMON)


class MetricTerms:
    def __init__(self, stretch: Stretch, name: str | None, writer: Writer) -> None:
        self.stretch, self.readings, self.say = stretch, stretch.metric.readings, writer.say
        self.name, self._writer, self._cite = name, writer, writer.cite
        self.language, own = self.say.language, stretch.metric.name
        self.dated = stretch.metric.grid.calendar.dated
        self.titled = self.readings.moment(stretch.start).date()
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

    def begin(self, values: Iterable[float | None], times: Iterable[int] = ()) -> None:
        """Starts a sentence that will quote these values and times."""
        stretch, readings, series = self.stretch, self.readings, self.readings.series
        shown = {readings.shown(value) for value in values if value is not None}
        if len(shown) == 1:  # A value alone takes its digits from the series' range.
            shown.update(readings.limits)
        self._figures = Figures(shown, self.language.code, series.unit)
        long = stretch.calendar is not None and stretch.end - stretch.start > DAY
        self.dates = Dates(
            map(readings.moment, (*times, *[stretch.end - 1] * long)),
            self.language.code,
            self.resolution,
            titled=self.titled,
            weekday=True,
            short=True,
        )

    def share(self, percent: float | None) -> Phrase:
        """Only a fall to nothing is one of 100%."""
        if percent is None:
            return None
        return self.language.percent(abs(percent if percent == -100 else max(percent, -99)))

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

    def point(self, point: Reading) -> Phrase:
        figure = self.figure(point.value)
        place = self.readings.moment(point.time)
        self._cite(Mark(place, self.readings.shown(point.value), figure.text, self._on))
        return self.per(figure)

    def level(self, value: float, start: int, end: int, usual: bool = False) -> Verbatim:
        figure, height = self.figure(value), self.readings.shown(value)
        ends = self.readings.moment(start), self.readings.moment(end)
        self._cite(Level(*ends, height, figure.text, self._on, usual))
        return figure

    def draw(self, value: float, start: int, end: int, total: bool, name: Phrase = ()) -> None:
        """Draws a total or an earlier mean. `name` says whose, if its stretch is not drawn."""
        figure, ends = self.figure(value), (self.readings.moment(start), self.readings.moment(end))
        label = self.language.phrase(name and [name, ":"], figure)
        height = self.readings.shown(value)
        self._cite(
            Span(*ends, "total", self._on, label)
            if total
            else Level(*ends, height, label, self._on, usual=True)
        )

    def marked(self, time: int) -> Phrase:
        """As `on`, for a time that has no value in the text."""
        self._cite(Mark(self.readings.moment(time), on=self._on))
        return self.on(time)

    def bounds(self, least: float, most: float, start: int, end: int) -> Phrase:
        if least == most:
            return self.say("only", value=self.per(self.level(least, start, end)))
        low, high = self.figure(least, "down"), self.figure(most, "up")
        ends = self.readings.moment(start), self.readings.moment(end)
        for value, figure in ((least, low), (most, high)):
            self._cite(Level(*ends, self.readings.shown(value), figure.text, self._on))
        return self.say("between", low=low, high=self.per(high, summed=True))

    def cite(self, start: int, end: int, kind: SpanKind | None = None) -> None:
        """By default, the stretch is shown as gravely as the finding that is being worded."""
        kind = kind or ("alert" if self._writer.finding.severity == "alert" else "note")
        moment = self.readings.moment
        self._cite(Span(moment(start), moment(end), kind, self._on))

    def on(self, time: int) -> Phrase:
        return self.dates.on(self.readings.moment(time))

    def noun(self, time: int) -> Phrase:
        return self.dates.after_preposition(self.readings.moment(time))

    def span(self, start: int, end: int) -> Phrase:
        """The stretch from `start` up to `end`. Dated values give their own dates."""
        stretch, times = self.stretch, self.readings.times[self.readings.points(start, end)]
        if stretch.calendar is not None and (start, end) == (stretch.start, stretch.until):
            self.cite(start, end)
            if end == stretch.end:
                return self.say(f"period.{stretch.calendar.period}.whole")
        if len(times) and (self.dated or len(times) == 1):
            start, end = int(times[0]), int(times[-1])
        elif end > self.readings.times[-1]:
            end = max(int(self.readings.times[-1]), start)
        if not self._writer.marks:
            self.cite(start, end)
        first, last = map(self.readings.moment, (start, end))
        if (
            not self.dated
            and 0 < end - start <= DAY
            and not end % DAY
            and stretch.end - stretch.start <= DAY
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
        return self.stretch.metric.name


MetricWriter = Writer[MetricTerms]
