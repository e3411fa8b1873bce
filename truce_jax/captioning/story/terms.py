"""The writer of a story: its subject, figures and times. What it quotes is marked on the chart."""

import functools
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from narrative.claims.courses import Step
from narrative.claims.series import Movement
from narrative.data.series import NAMELESS, place_of
from narrative.language import Dates, Figures, Phrase, Resolution, Verbatim
from narrative.writing.sentences import Level, Mark, Sentence
from narrative.writing.writer import Writer
from truce_jax.captioning.story.changes import Change, change
from truce_jax.captioning.story.noticing import Noticed

_PER_SECOND, _DAY = 1e6, 86_400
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


class StoryWriter(Writer):
    """Quotes the points of a series, by their rows, in the order of the text.

    Attributes:
        dated: The rows that have been given with both value and time.
        reached: The row up to which the text has told the course.
        level: The row that gave the level there.
        averaged: The rows of the span whose mean was given last.
    """

    book = "stories"

    def __init__(self, noticed: Noticed, lang: str) -> None:
        super().__init__(lang)
        self.noticed, self.detail, self.brief = noticed, noticed.detail, noticed.brief
        self.trace = trace = noticed.trace
        self.series = series = noticed.series
        self.dated: set[int] = set()
        self.reached: int | None = None
        self.level: int | None = None
        self.averaged: tuple[int, int] | None = None
        self._exact, self._unit = series.values[noticed.exact].tolist(), series.unit
        self._figures = Figures(self._exact, self.language.code, self._unit)
        self._dates: dict[Resolution, Dates] = {}
        self._told_to: dict[Any, Resolution] = {}  # how closely each time was told
        instants = series.instants
        self._instants = None if instants is None else np.asarray(instants, "M8[us]").view(np.int64)
        self._opened, self._duration = False, self.seconds(trace.first, trace.final)
        usual = next(size for size, least in _UNITS.values() if self._duration >= least)
        self._usual = min(usual, self._duration)
        self._lengths: dict[int, float] = {}  # The two ends of a short leg must not get one date.
        for leg in noticed.legs if self._duration else ():
            if not isinstance(leg, Step):
                length = self.seconds(leg.start, leg.end)
                for row in (leg.start, leg.end):
                    self._lengths[row] = min(self._lengths.get(row, length), length)

    def sentence(self, phrase: Phrase) -> Sentence:
        for mark in (one for one in self.marks if isinstance(one, Mark)):
            mark.resolution = self._told_to.get(mark.x, "")
        return super().sentence(phrase)

    def opener(self, key: str = "it") -> Phrase:
        """A clause's subject with its link. The first is the series' name."""
        opened, self._opened = self._opened, True
        if opened:
            return self.say(f"brief.{key.removeprefix('link.')}" if self.brief else key)
        name, unit = self.series.name.strip(), self.series.unit
        if unit:  # The figures carry it.
            name = re.sub(rf"\s*[(\[]{re.escape(unit)}[)\]]$", "", name)
        if NAMELESS.fullmatch(name):
            return self.say("series")
        forms = {"name": Verbatim(name), "quoted": self.language.quoted(name)}
        return self.say("capitalised" if name[0].isupper() else "named", **forms)

    def value(self, row: int) -> Phrase:
        return self._marked(row, self._figures(self.series.values[row]))

    def rough(self, row: int, start: int | None = None, end: int | None = None) -> Phrase:
        """A value that stands for others, which may be those from `start` to `end`."""
        value = self.rounded(float(self.series.values[row]))
        return self._marked(
            row, Figures([value], self.language.code, self._unit)(value), start, end
        )

    def mean(self, value: float, among: Sequence[float]) -> Verbatim:
        figures = Figures(map(self.rounded, among), self.language.code, self._unit)
        self._drop_long_unit()
        return figures(self.rounded(value))

    def rounded(self, value: float) -> float:
        """To two or three digits, or to as many more as the chart shows."""
        if not value or not (span := self.trace.half_range):
            return value
        if abs(value) < 1e-14 * span:  # All that is left of a mean whose values cancel out.
            return 0.0
        size = math.floor(math.log10(abs(value)))
        fine = size - math.floor(math.log10(span) + math.log10(2 / 30)) + 1
        rounded = float(f"{value:.{min(max(fine, 2 if size < 2 else 3), 16) - 1}e}")
        return rounded if math.isfinite(rounded) else value

    def about(self, row: int, start: int | None = None, end: int | None = None) -> Phrase:
        return self.say("value.about", value=self.rough(row, start, end))

    def point(self, row: int, within: float | None = None) -> Phrase:
        """The value with its time, unless the text has given that."""
        if row in self.dated:
            return self.value(row)
        self.dated.add(row)
        return [self.value(row), self.on(row, 0 if row == self.trace.final else within)]

    def on(self, row: int, within: float | None = None) -> Phrase:
        """When, as an adverbial. It is good to `within` so many seconds, or as is usual."""
        if self.series.times is None:
            return self.say("at", place=self._numbered(row))
        if row not in self.dated:
            self._mark_times(row)
        return self._dates_for(row, within).on(self.series.times.item(row))

    def time(self, row: int, within: float | None = None) -> Phrase:
        """When, as it follows "since" or "between"."""
        self._mark_times(row)
        if self.series.times is None:
            return self._numbered(row)
        return self._dates_for(row, within).after_preposition(self.series.times.item(row))

    def until(self, row: int) -> Phrase:
        if self.series.times is None:
            return self.say("time.until", end=self.time(row))
        self._mark_times(row)
        return self._dates_for(row, None).until(self.series.times.item(row))

    def span(self, start: int, end: int, within: float | None = None) -> Phrase:
        if self.series.times is None:
            return self.say("time.span", start=self.time(start), end=self.time(end))
        self._mark_times(start, end)
        finer = min(start, end, key=lambda row: self._lengths.get(row, math.inf))
        return self._dates_for(finer, within, start, end).span(
            *self.series.times[[start, end]].tolist()
        )

    def seconds(self, start: int, end: int) -> float:
        if (instants := self._instants) is None or start == end:
            return 0.0
        return (instants.item(end) - instants.item(start)) / _PER_SECOND

    def size(self, move: Movement) -> Change | None:
        """The size that a claim states, rounded."""
        if move.change is None and move.percent is None and move.factor is None:
            return None
        start, end = move.at(move.start), move.at(move.end)
        return change(start, end, self.trace.scale, named=not move.percent)

    def _numbered(self, row: int) -> Phrase:
        return self.numbered(float(self.series.time_at(row)), self.series.time_column)

    def _mark_times(self, *rows: int) -> None:
        marked = {one.x for one in self.marks if isinstance(one, Mark)}  # Their labels have dates.
        places = (place_of(self.series, row) for row in rows)
        self.cite(*(Mark(place) for place in places if place not in marked))

    def _marked(
        self, row: int, figure: Verbatim, start: int | None = None, end: int | None = None
    ) -> Phrase:
        self._drop_long_unit()
        series, value = self.series, float(self.series.values[row])
        if start is None:
            self.cite(Mark(place_of(series, row), value, figure.text))
        else:
            ends = place_of(series, start), place_of(series, end)
            self.cite(Level(*ends, value, figure.text))
        return figure

    def _drop_long_unit(self) -> None:
        if self._unit and len(self._unit) > _SHORT_UNIT:
            self._unit, self._figures = None, Figures(self._exact, self.language.code)

    def _dates_for(self, row: int, within: float | None, *others: int) -> Dates:
        within = self._usual if within is None else within
        within = max(min(within, self._lengths.get(row, within)), self.trace.chart.finest) * 1.001
        unit = _unit_of(self.series.resolution, within)
        self._told_to |= {place_of(self.series, one): unit for one in (row, *others)}
        if unit not in self._dates:
            assert self.series.times is not None
            moments = [self.series.times.item(row) for row in (self.trace.first, self.trace.final)]
            # Once a date has given the year, the others need not.
            known = moments[0].date() if self._dates else None
            self._dates[unit] = Dates(moments, self.language.code, unit, titled=known)
        return self._dates[unit]


@functools.lru_cache(maxsize=1024)
def _unit_of(resolution: str, within: float) -> Resolution:
    """The coarsest unit that is good to `within` so many seconds, or else the data's own."""
    return next(
        unit
        for unit, (size, _) in _UNITS.items()
        if unit == resolution or (size <= within and unit != "quarter")
    )
