"""A series' values and times, as a summary quotes them."""

import datetime
import math
from collections.abc import Sequence

import numpy as np

from narrative.reading import Series
from narrative.realization import Phrase, Resolution, Verbatim, get_language
from truce_jax.captioning.results import Point
from truce_jax.captioning.wording import summary_words

_NBSP = "\u00a0"
_DIGITS = 3
_SCALES = (("trillion", 12), ("billion", 9), ("million", 6))
_CURRENCIES = ("$", "€", "£", "¥")


def digits_needed(values: Sequence[float]) -> dict[float, int]:
    """The significant digits for each value: three, and more where they lie close together.

    The digits resolve a hundredth of the values' range, and keep different values apart.
    """
    distinct = sorted(set(values))
    half_range = distinct[-1] / 2 - distinct[0] / 2
    if len(distinct) == 1 or not half_range:
        return dict.fromkeys(distinct, 6)
    for extra in range(17):
        digits = {
            value: min(_DIGITS + extra + max(_magnitude(value) - _magnitude(half_range), 0), 17)
            for value in distinct
        }
        if len({float(f"{value:.{digits[value] - 1}e}") for value in distinct}) == len(distinct):
            break
    return digits


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value else 0


def _decimals_written(value: float) -> int:
    """Decimal places, less the noise of binary fractions, as in 41.361999999999995."""
    return len(
        np.format_float_positional(value, 15, fractional=False).partition(".")[2].rstrip("0")
    )


class Quoter:
    """Quotes the points of one summary, in the order of the text. It repeats no date needlessly."""

    def __init__(self, series: Series, points: Sequence[Point], lang: str) -> None:
        self._series, self._lang, self._language = series, lang, get_language(lang)
        values = [point.value for point in points]
        self._digits = digits_needed(values)
        # Prices and counts are quoted in full.
        self._short = all(abs(v) < 1e6 and _decimals_written(v) <= 2 for v in values)
        self._dated: set[int] = set()
        self._last: datetime.datetime | None = None
        moments = [] if series.times is None else [series.times[p.row].item() for p in points]
        self._one_year = len({moment.year for moment in moments}) == 1
        self._one_day = len({moment.date() for moment in moments}) == 1

    def value(self, point: Point) -> Verbatim:
        number, scaled = self._number(point.value)
        unit, french = self._series.unit, self._lang == "fr"
        if not unit:
            return Verbatim(number)
        if not french and unit in _CURRENCIES:
            return Verbatim(f"{'-' * number.startswith('-')}{unit}{number.lstrip('-')}")
        if french and scaled:
            return Verbatim(f"{number} de {unit}")
        return Verbatim(f"{number}{'' if unit == '%' and not french else _NBSP}{unit}")

    def point(self, point: Point) -> Phrase:
        """The value with its time in brackets, unless the text has dated this point already."""
        if point.row in self._dated:
            return self.value(point)
        return [self.value(point), "(", self.time(point), ")"]

    def time(self, point: Point) -> Phrase:
        self._dated.add(point.row)
        series, language = self._series, self._language
        if series.times is None:
            if series.time_column is None:
                return [summary_words("row", self._lang), language.number(float(point.time))]
            return [Verbatim(series.time_column), language.number(float(point.time))]
        moment, follows = series.times[point.row].item(), self._last is not None
        self._last = moment
        resolution: Resolution = (
            "second" if series.resolution in ("subsecond", "row") else series.resolution
        )
        if resolution in ("minute", "second") and self._one_day and follows:
            return language.time(moment, seconds=resolution == "second")
        return language.date(moment, resolution, year=not (self._one_year and follows))

    def period(self, first: Point, last: Point) -> Phrase:
        """From when to when, in brackets."""
        return ["(", self.time(first), "–", self.time(last), ")"]

    def _number(self, value: float) -> tuple[str, bool]:
        """The number, and whether it ends in a word such as "million"."""
        language, digits = self._language, self._digits[value]
        if self._short:
            return language.number(value), False
        rounded = float(f"{value:.{digits - 1}e}")
        for word, power in _SCALES:
            mantissa = rounded / 10**power
            if 1 <= abs(mantissa) < 1000 and _decimals_written(mantissa) <= 3:
                plural = "s" * (self._lang == "fr" and abs(mantissa) >= 2)
                scale = summary_words(word, self._lang) + plural
                return f"{language.number(mantissa)}{_NBSP}{scale}", True
        if 10 ** (digits - 1) <= abs(value) < 1e15:  # Whole digits are never rounded to zeros.
            return language.number(value, 0), False
        if digits > 15:  # Any fewer would make different values look equal.
            return repr(value).replace(".", "," if self._lang == "fr" else "."), False
        return language.number(rounded), False
