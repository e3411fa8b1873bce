"""A series' points, as a summary quotes them."""

from collections.abc import Sequence

from narrative.realization import Dates, Figures, Phrase, Phrasebook, Verbatim
from narrative.series import Series
from truce_jax.captioning.results import Point


class Quoter:
    """Quotes the points of one summary, in the order of the text. It dates each point once."""

    def __init__(self, series: Series, points: Sequence[Point], lang: str) -> None:
        self._series, self._say = series, Phrasebook(lang)
        self._figures = Figures((point.value for point in points), lang, series.unit)
        moments = [] if series.times is None else [series.times[p.row].item() for p in points]
        self._dates = Dates(moments, lang, series.resolution)
        self._dated: set[int] = set()

    def value(self, point: Point) -> Verbatim:
        return self._figures(point.value)

    def point(self, point: Point) -> Phrase:
        """The value with its time in brackets, unless the text has dated this point already."""
        if point.row in self._dated:
            return self.value(point)
        return [self.value(point), "(", self.time(point), ")"]

    def time(self, point: Point) -> Phrase:
        self._dated.add(point.row)
        series = self._series
        if series.times is not None:
            return self._dates.name(series.times[point.row].item())
        noun = self._say("time.row") if series.time_column is None else Verbatim(series.time_column)
        return [noun, self._say.language.number(float(point.time))]

    def period(self, first: Point, last: Point) -> Phrase:
        """From when to when, in brackets."""
        return ["(", self.time(first), "–", self.time(last), ")"]
