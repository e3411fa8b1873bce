"""The figures and times of a story. Whatever is quoted becomes its sentence's evidence."""

import datetime
import math
from collections.abc import Iterable, Mapping

import numpy as np

from narrative.data.series import place_of
from narrative.language import (
    Dates,
    Figures,
    Phrase,
    Phrasebook,
    Resolution,
    Verbatim,
    get_language,
)
from narrative.writing.sentences import Citation, Level, Mark
from truce_jax.captioning.story.changes import Change
from truce_jax.captioning.story.sentences import Sentence
from truce_jax.captioning.story.trace import Trace

_DAY = 86_400
_SHORT_UNIT = 6  # characters. A longer unit is written only with the first figure.
# The seconds in each unit, and how long a series must be for its corners to be dated no closer.
_UNITS: dict[Resolution, tuple[float, float]] = {
    "year": (365 * _DAY, math.inf),
    "quarter": (90 * _DAY, math.inf),
    "month": (28 * _DAY, 4 * 365 * _DAY),
    "day": (_DAY, 10 * _DAY),
    "minute": (60, 3600),
    "second": (0, 0),
}


class Quoter:
    """Quotes points of a trace, by their indices, in the order of the text."""

    def __init__(
        self, trace: Trace, say: Phrasebook, exact: Iterable[int], within: Mapping[int, float]
    ) -> None:
        """`exact` may be quoted in full. Some points must be dated `within` a share of the time."""
        self._trace, self._say, self._chart = trace, say, trace.chart
        self._series, self._lang = trace.chart.series, say.language.code
        self._exact, self._unit = self._chart.values[list(exact)], self._series.unit
        self._figures = Figures(self._exact, self._lang, self._unit)
        self._dates: dict[Resolution, Dates] = {}
        self._cited: set[int] = set()
        self._timed: set[int] = set()
        self.in_factors = False
        self._marks: list[Citation] = []
        self.dated: set[int] = set()  # the points given so far with both value and time
        self._seconds = trace.duration
        self._usual = next(size for size, least in _UNITS.values() if self._seconds >= least)
        self._within = within
        # No time is given more finely than it takes to tell the points apart. Where those are
        # minutes apart, seconds would only be the clock's jitter.
        jitter = 60 * (trace.spacing * self._seconds >= 120)
        self._finest = max(np.diff(trace.time).min(initial=1) * self._seconds * 1.001, jitter)

    def sentence(self, *parts: Phrase) -> Sentence:
        """The parts as a sentence, with all that was quoted since the last one."""
        evidence = tuple(map(self._chart.point, sorted(self._cited | self._timed)))
        valued = {mark.x for mark in self._marks if isinstance(mark, Mark)}
        moments = place_of(self._series, self._chart.rows[sorted(self._timed)])
        marks = (*self._marks, *(Mark(x) for x in moments if x not in valued))
        sentence = Sentence(self._say.language.sentence(parts), evidence, marks, self.in_factors)
        self._cited, self._timed, self._marks, self.in_factors = set(), set(), [], False
        return sentence

    def cite(self, *indices: int) -> None:
        self._cited.update(indices)

    def value(self, index: int) -> Phrase:
        return self._marked(index, self._figures(self._chart.values[index]))

    def rough(self, index: int, over: tuple[int, int] | None = None) -> Phrase:
        """A value that stands for others, which may be those `over` a stretch."""
        value, span = float(self._chart.values[index]), self._trace.half_range
        if value and span:
            size = math.floor(math.log10(abs(value)))
            fine = size - math.floor(math.log10(span) + math.log10(2 / 30)) + 1
            value = float(f"{value:.{min(max(fine, 2 if size < 2 else 3), 16) - 1}e}")
        value = value if math.isfinite(value) else float(self._chart.values[index])
        return self._marked(index, Figures([value], self._lang, self._unit)(value), over)

    def about(self, index: int, over: tuple[int, int] | None = None) -> Phrase:
        return self._say("value.about", value=self.rough(index, over))

    def point(self, index: int, within: float | None = None) -> Phrase:
        """The value with its time, unless the text has given that."""
        if index in self.dated:
            return self.value(index)
        self.dated.add(index)
        within = 0 if index == len(self._chart) - 1 else within
        return [self.value(index), self.on(index, within)]

    def on(self, index: int, within: float | None = None) -> Phrase:
        """When, as an adverbial. It is good to `within` a share of the time, or as is usual."""
        if self._series.times is None:
            return self._say("at", place=self.time(index))
        self._timed.add(index)
        return self._dates_for(index, within).on(self._moment(index))

    def time(self, index: int, within: float | None = None) -> Phrase:
        """When, as it follows "since" or "until"."""
        self._timed.add(index)
        if self._series.times is not None:
            return self._dates_for(index, within).after_preposition(self._moment(index))
        number = Verbatim(self._say.language.number(self._chart.point(index).time))  # type: ignore[arg-type]
        name = self._series.time_column
        return self._say("row", number=number) if name is None else [Verbatim(name), number]

    def span(self, first: int, last: int) -> Phrase:
        if self._series.times is None:
            return self._say("time.span", start=self.time(first), end=self.time(last))
        self._timed |= {first, last}
        finer = min(first, last, key=lambda index: self._within.get(index, 1))
        return self._dates_for(finer, None).span(self._moment(first), self._moment(last))

    def amount(self, change: Change) -> Phrase:
        language = self._say.language
        if change.form == "percent":
            return Verbatim(language.percent(change.number, None))
        singular = not get_language(self._lang).is_plural(change.number)
        key = change.form.removesuffix("s") if singular else change.form
        return self._say(f"amount.{key}", number=language.number(change.number))

    def _moment(self, index: int) -> datetime.datetime:
        assert self._series.times is not None
        return self._series.times[self._chart.rows[index]].item()

    def _marked(self, index: int, figure: Verbatim, over: tuple[int, int] | None = None) -> Phrase:
        self.cite(index)
        if self._unit and len(self._unit) > _SHORT_UNIT:
            self._unit, self._figures = None, Figures(self._exact, self._lang)
        value = float(self._chart.values[index])
        if over:
            start, end = place_of(self._series, self._chart.rows[list(over)])
            self._marks.append(Level(start, end, value, figure.text))
        else:
            place = place_of(self._series, self._chart.rows[index])
            self._marks.append(Mark(place, value, figure.text))
        return figure

    def _dates_for(self, index: int, within: float | None) -> Dates:
        seconds = min(self._usual, self._within.get(index, 1) * self._seconds)
        seconds = seconds if within is None else within * self._seconds * 1.001
        seconds = max(seconds, self._finest)
        own = self._series.resolution
        unit = next(
            unit
            for unit, (size, _) in _UNITS.items()
            if unit == own or (size <= seconds and unit != "quarter")
        )
        if unit not in self._dates:
            ends = [self._moment(0), self._moment(-1)]
            # Once a date has given the year, the others need not.
            known = ends[0].date() if self._dates else None
            self._dates[unit] = Dates(ends, self._lang, unit, titled=known)
        return self._dates[unit]
