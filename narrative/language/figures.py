"""Measured values as every text quotes them: their digits, their scale and their unit."""

import decimal
import functools
import math
from collections.abc import Iterable
from typing import Literal

from narrative.language.phrasebook import Phrasebook
from narrative.language.quantities import NBSP, in_full
from narrative.language.syntax import Verbatim

Bound = Literal["down", "up"] | None  # the way to round a bound, so that it stays true
_DIGITS = 3
_SCALES = {6: "million", 9: "billion", 12: "trillion"}
_OUTWARDS = {"down": decimal.ROUND_FLOOR, "up": decimal.ROUND_CEILING}


class Figures:
    """Quotes the values of one sentence or text, with digits enough to tell them apart.

    If all are under a million and have at most two decimals, as prices and counts do, they are
    quoted in full. Otherwise each has three significant digits, and more where they lie close
    together. Whole digits are never rounded to zeros.

    >>> quote = Figures([1_234_567, 0.5183, 9e6], "en", unit="$")
    >>> quote(1_234_567).text, quote(0.5183).text, quote(0.5183, "up").text
    ('$1.23\\xa0million', '$0.518', '$0.519')
    """

    def __init__(self, values: Iterable[float | None], lang: str, unit: str | None = None) -> None:
        self._say, self._unit = Phrasebook(lang), unit
        distinct = sorted({float(value) for value in values if value is not None}) or [0.0]
        self._in_full = all(map(_is_short, distinct))
        self._half_range = distinct[-1] / 2 - distinct[0] / 2
        self._distinct, self._range_magnitude = distinct, _magnitude(self._half_range)

    def __call__(self, value: float, bound: Bound = None) -> Verbatim:
        """The value with its unit."""
        number, scaled = self._number(float(value), bound)
        if not self._unit:
            return Verbatim(number)
        return Verbatim(self._say.language.with_unit(number, self._unit, scaled=scaled))

    @functools.cached_property
    def _extra(self) -> int:
        """The further digits that it takes to tell the values apart."""
        for extra in range(16):
            rounded = {_rounded(value, self._digits(value, extra)) for value in self._distinct}
            if len(rounded) == len(self._distinct):
                return extra
        return 16

    def _digits(self, value: float, extra: int) -> int:
        """Enough to resolve a hundredth of the values' range."""
        if not self._half_range:
            return 2 * _DIGITS
        beyond_range = max(_magnitude(value) - self._range_magnitude, 0)
        return min(_DIGITS + extra + beyond_range, 17)

    def _number(self, value: float, bound: str | None) -> tuple[str, bool]:
        """The number, and whether it ends in a word such as "million"."""
        language = self._say.language
        if self._in_full and _is_short(value):
            return language.number(value), False
        digits = self._digits(value, self._extra)
        rounded = _rounded(value, digits, bound)
        if 1e6 <= abs(rounded) < 1e15 and float(f"{rounded:.15g}") == rounded:
            power = min(_magnitude(rounded) // 3 * 3, language.largest_scale)
            mantissa = rounded / 10**power
            if _decimals_written(mantissa) <= 3:
                scale = self._say.text(f"scale.{_SCALES[power]}{'s' * (abs(mantissa) >= 2)}")
                return f"{language.number(mantissa)}{NBSP}{scale}", True
        if 10 ** (digits - 1) <= abs(value) < 1e15:
            return language.number(_rounded(value, _magnitude(value) + 1, bound), 0), False
        if digits > 15:  # Any fewer would make different values look equal.
            return language.digits(repr(value)), False
        return language.number(rounded), False


def _rounded(value: float, digits: int, bound: str | None = None) -> float:
    if bound is None:
        rounded = float(f"{value:.{digits - 1}e}")
    else:
        context = decimal.Context(prec=digits, rounding=_OUTWARDS[bound])
        rounded = float(context.create_decimal(f"{value:.15g}"))
    return rounded if math.isfinite(rounded) else value


def _is_short(value: float) -> bool:
    # The first test is the quick one. The second also lets 0.1 + 0.2 pass.
    return abs(value) < 1e6 and (round(100 * value) / 100 == value or _decimals_written(value) <= 2)


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value else 0


def _decimals_written(value: float) -> int:
    return len(in_full(value).partition(".")[2])
