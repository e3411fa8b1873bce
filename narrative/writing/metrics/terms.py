"""The writer of a metric's text, which names the metric, its times and its values."""

import dataclasses
import datetime
import re
from collections.abc import Iterable, Iterator

from narrative.claims.claim import Claim
from narrative.claims.metrics import News
from narrative.data.calendar import Calendar
from narrative.data.readings import Reading
from narrative.data.times import DAY, HOUR, SECOND
from narrative.language import Clause, Dates, Figures, Phrase, Resolution, Subject, Verbatim
from narrative.language.figures import Bound
from narrative.noticing.metrics.stretches import Stretch
from narrative.planning.planner import Part, content_of
from narrative.writing.sentences import Level, Mark, Span, SpanKind
from narrative.writing.writer import Writer

Ends = tuple[int, int]
NAMELESS = re.compile(r"values?|column \d+|y", re.IGNORECASE)


class MetricWriter(Writer):
    book = "metrics"
    several = False  # whether the text is of several metrics

    def __init__(self, stretch: Stretch, name: str | None, lang: str) -> None:
        super().__init__(lang)
        self.name, self._titled = name, stretch.metric.readings.moment(stretch.start).date()
        if stretch.calendar is not None:
            self.period = stretch.calendar.period
            self.in_part = stretch.starts_late or stretch.until < stretch.end
        self.turn_to(stretch)

    def turn_to(self, stretch: Stretch) -> None:
        """What follows is about this stretch, whose metric has yet to be named."""
        self.stretch, self.readings = stretch, stretch.metric.readings
        self._on, self.dated = stretch.metric.name, stretch.metric.grid.calendar.dated
        self.resolution: Resolution = "second" if self.readings.step < 60 * SECOND else "minute"
        if self.dated:
            coarse = self.readings.series.resolution
            self.resolution = coarse if coarse in ("year", "quarter", "month") else "day"
        self._subject = self.series(self.name or self._on)
        if self.name is None and NAMELESS.fullmatch(self._on):
            self._subject = self.language.subject(self.say.text("value"))
        elif self.name is not None and re.match(self.say.text("article"), self.name):
            noun = self.language.subject(self.name)
            self._subject = dataclasses.replace(noun, words=Verbatim(self.name))
        self.named = False

    def phrases(self, part: Part | Claim) -> Iterator[Phrase]:
        """News is begun with all the figures and times that it has."""
        if isinstance(news := part if isinstance(part, Claim) else content_of(part), News):
            values = [getattr(news, name, None) for name in ("value", "before")]
            if usual := getattr(news, "usual", None):
                values += usual.low, usual.high
            self.begin(
                [*values, *(one.value for one in news.quoted)],
                [news.start, max(news.end - 1, news.start), *(one.time for one in news.quoted)],
            )
        return super().phrases(part)

    def begin(self, values: Iterable[float | None], times: Iterable[int] = ()) -> None:
        """Starts a sentence that will quote these values and times."""
        stretch, readings, series = self.stretch, self.readings, self.readings.series
        shown = {readings.shown(value) for value in values if value is not None}
        if len(shown) == 1:  # A value alone takes its digits from the series' range.
            shown.update(readings.limits)
        self._figures = Figures(shown, self.language.code, series.unit)
        long = stretch.calendar is not None and stretch.end - stretch.start > DAY
        if times := [*times]:
            self.dates = Dates(
                map(readings.moment, (*times, *[stretch.end - 1] * long)),
                self.language.code,
                self.resolution,
                titled=self._titled,
                weekday=True,
                short=True,
            )

    def share(self, percent: float | None) -> Phrase:
        """Only a fall to nothing is one of 100%."""
        if percent is None:
            return None
        return self.language.percent(abs(percent if percent == -100 else max(percent, -99)))

    def does(self, verb: str, complements: Phrase = ()) -> Clause:
        """The metric is named once, and again after anything else was the subject."""
        subject = self.language.pronoun(self._subject) if self.named else self._subject
        self.named = True
        return Clause(subject, self.say.text(f"verb.{verb}"), complements)

    def whose(self, phrase: Phrase) -> Phrase:
        """Names the metric, where a sentence that lacks it could be taken for another's."""
        name = self.language.quoted(self._on)
        return [self.say("fact.for", name=name), ",", phrase] if self.several else phrase

    def series(self, name: str) -> Subject:
        gender = self.language.subject(self.say.text("value")).gender
        return Subject(self.say("series", name=self.language.quoted(name)), gender)

    def figure(self, value: float, bound: Bound = None) -> Verbatim:
        return self._figures(self.readings.shown(value), bound)

    def mean(self, value: float, over: Ends | None = None, usual: bool = False) -> Phrase:
        return self.per(self.level(value, over, usual), summed=True)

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
        self.cite(Mark(place, self.readings.shown(point.value), figure.text, self._on))
        return self.per(figure)

    def level(
        self, value: float, over: Ends | None = None, usual: bool = False, bound: Bound = None
    ) -> Verbatim:
        """A figure for a stretch, which by default is that of the claim being worded."""
        figure, height = self.figure(value, bound), self.readings.shown(value)
        self.cite(Level(*self._moments(over), height, figure.text, self._on, usual))
        return figure

    def draw(self, value: float, over: Ends, total: bool, name: Phrase = ()) -> None:
        """Draws a total or an earlier mean. `name` says whose, if its stretch is not drawn."""
        figure = self.figure(value)
        label = self.language.phrase(name, ":", figure) if name else figure.text
        if total:
            self.cite(Span(*self._moments(over), "total", self._on, label))
        else:
            height = self.readings.shown(value)
            self.cite(Level(*self._moments(over), height, label, self._on, usual=True))

    def marked(self, time: int) -> Phrase:
        """As `on`, for a time that has no value in the text."""
        self.cite(Mark(self.readings.moment(time), on=self._on))
        return self.on(time)

    def bounds(self, least: float, most: float, over: Ends | None = None) -> Phrase:
        if least == most:
            return self.say("only", value=self.per(self.level(least, over)))
        low, high = self.level(least, over, bound="down"), self.level(most, over, bound="up")
        return self.say("between", low=low, high=self.per(high, summed=True))

    def shade(self, over: Ends | None = None, kind: SpanKind | None = None) -> None:
        """By default, the stretch is shown as gravely as the finding that is being worded."""
        kind = kind or ("alert" if self.finding.severity == "alert" else "note")
        self.cite(Span(*self._moments(over), kind, self._on))

    def on(self, time: int) -> Phrase:
        return self.dates.on(self.readings.moment(time))

    def noun(self, time: int) -> Phrase:
        return self.dates.after_preposition(self.readings.moment(time))

    def span(self, claim: News) -> Phrase:
        """The claim's stretch. Dated values give their own dates."""
        start, end = claim.start, claim.end
        stretch, times = self.stretch, self.readings.times[self.readings.points(start, end)]
        if stretch.calendar is not None and (start, end) == (stretch.start, stretch.until):
            self.shade((start, end))
            if end == stretch.end:
                return self.say(f"period.{self.period}.whole")
        if len(times) and (self.dated or len(times) == 1):
            start, end = int(times[0]), int(times[-1])
        elif end > self.readings.times[-1]:
            end = max(int(self.readings.times[-1]), start)
        if not self.marks:
            self.shade((start, end))
        within_a_day = 0 < end - start <= DAY and stretch.end - stretch.start <= DAY
        if within_a_day and not self.dated and not end % DAY:
            return self.say("time.span", start=self.noun(start), end=self.say("midnight"))
        return self.dates.span(*self._moments((start, end)))

    def period_at(self, calendar: Calendar, time: int, key: str) -> Phrase:
        """The period that holds `time`, as a `title` or as the time `within` which."""
        period, number = calendar.period, calendar.slot_of(time) // calendar.slots
        start = self.readings.moment(int(calendar.start_of(number * calendar.slots)))
        date = self.language.date(start, weekday=period != "week")
        if period in ("month", "quarter", "year", "decade"):
            date = self.language.date(start, "year" if period == "decade" else period)  # type: ignore[arg-type]
        return self.say(f"period.{period}.{key}", date=date, time=self.language.time(start))

    def _moments(self, over: Ends | None) -> tuple[datetime.datetime, datetime.datetime]:
        start, end = over or (self.finding.claim.start, self.finding.claim.end)
        return self.readings.moment(start), self.readings.moment(end)
