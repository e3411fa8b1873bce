"""The names, figures and times of a comparison. Whatever is quoted becomes evidence."""

from collections.abc import Iterable
from typing import Any, get_args

import numpy as np

from narrative.data.series import Point, Resolution, place_of
from narrative.language import Dates, Figures, Phrase, Phrasebook, Verbatim
from narrative.language.grammar import one_line
from narrative.writing.sentences import Citation, Mark, Named, Span
from truce_jax.captioning.comparison.results import Cited, Fact
from truce_jax.captioning.comparison.table import Table
from truce_jax.captioning.comparison.units import OWN_CURRENCY
from truce_jax.captioning.story.changes import Scale, change

MOST_NAMED = 3


class Quoter:
    """Series are given by their numbers in the table, and times by its columns."""

    def __init__(self, table: Table, lang: str) -> None:
        self.say, self._table, self._lang = Phrasebook(lang, "comparisons"), table, lang
        self.language = self.say.language
        self._names: list[str] = []
        self._evidence: list[Cited] = []
        self._marks: list[Citation] = []
        self._dates: Dates | None = None
        self.resolution = max(
            {one.resolution for one in table.series}, key=get_args(Resolution).index
        )
        if table.series[0].times is not None:
            self._dates = Dates(map(self._place, (0, table.last)), lang, self.resolution)

    def fact(self, kind: str, *parts: Phrase, **figures: Any) -> Fact:
        """The parts as a sentence, with all that was quoted since the last one."""
        names, evidence = tuple(dict.fromkeys(self._names)), tuple(dict.fromkeys(self._evidence))
        marks = (*self._marks, *(Named((name,)) for name in names))
        self._names, self._evidence, self._marks = [], [], []
        text = self.language.sentence(parts)
        return Fact(
            kind=kind, text=text, names=names, evidence=evidence, figures=figures, marks=marks
        )

    def name(self, name: str) -> Phrase:
        self._names.append(name)
        return Verbatim(one_line(name))

    def one(self, number: int) -> Phrase:
        return self.name(self._table.series[number].name)

    def several(self, numbers: Iterable[int]) -> Phrase:
        return self.language.listed([self.one(number) for number in numbers])

    def count(self, count: int) -> Phrase:
        return Verbatim(self.language.number(count))

    def cite(self, number: int, *columns: int) -> list[Point]:
        series = self._table.series[number]
        points = [Point.of(series, self._table.row(number, column)) for column in columns]
        self._evidence += [Cited(series.name, point) for point in points]
        return points

    def values(self, number: int, *columns: int) -> list[Verbatim]:
        """Values of one series, with digits that suit its range."""
        series, points = self._table.series[number], self.cite(number, *columns)
        extremes = np.nanmin(series.values), np.nanmax(series.values)
        unit = None if OWN_CURRENCY.search(series.unit or "") else series.unit
        figures = Figures([*extremes, *(point.value for point in points)], self._lang, unit)
        quoted = [figures(point.value) for point in points]
        for point, figure in zip(points, quoted, strict=True):
            place = place_of(series, point.row)
            self._marks.append(Mark(place, point.value, figure.text, series.name))
        return quoted

    def amount(self, start: float, end: float, scale: Scale | None) -> Phrase:
        """As in "by 12%", "3.5-fold" or "by 2 points". None where a change has no such size."""
        found = change(start, end, scale)
        if found and found.form in ("doubled", "halved"):
            found = change(start, end, scale, named=False)
        if not found:
            return None
        if found.form == "percent":
            return self.say(
                "amount.percent", number=Verbatim(self.language.percent(found.number, None))
            )
        singular = not self.say.language.is_plural(found.number)
        key = found.form.removesuffix("s") if singular else found.form
        return self.say(f"amount.{key}", number=self.language.number(found.number))

    def time(self, column: int) -> Phrase:
        """As it follows "since"."""
        place = self._place(column)
        if self._dates:
            return self._dates.after_preposition(place)
        number, name = Verbatim(self.language.number(place)), self._table.series[0].time_column
        return (
            self.say("row", number=number) if name is None else [Verbatim(one_line(name)), number]
        )

    def on(self, column: int) -> Phrase:
        if self._dates:
            return self._dates.on(self._place(column))
        return self.say("at", place=self.time(column))

    def span(self, start: int, end: int, key: str = "from_to") -> Phrase:
        if start == end:
            return self.on(start)
        return self.say(key, start=self.time(start), end=self.time(end))

    def shade(self, start: int, end: int) -> None:
        self._marks.append(Span(self._place(start), self._place(end)))

    def stamps(self, start: int, end: int) -> dict[str, Any]:
        """Two columns' times, as JSON gives them."""
        first, last = (
            series.time_at(row) for series, row in map(self._table.witness, (start, end))
        )
        return {"start": first, "end": last}

    def _place(self, column: int) -> Any:
        return np.asarray(place_of(*self._table.witness(column))).item()
