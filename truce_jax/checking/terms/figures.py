"""A figure as it is written, and how far from it the data may lie.

docs/checking.md states the rule. Its shares are judgements, checked on labelled sentences.
"""

import dataclasses
import enum
import math
import re
from typing import Any, Self

from narrative.reading.values.numerals import number_shape
from truce_jax.checking.terms.records import Record

# A figure is right within half its last digit, or within these shares of itself.
_ROUND, _ABOUT, _ABOUT_AND_ROUND = 0.025, 0.05, 0.1
# It is wrong only beyond these, for it may have been read off a chart.
_SLIP, _FAR, _FAR_FROM_ABOUT, _FURTHEST = 0.01, 0.075, 0.12, 0.25
_PLACES = 3  # units of its last place
_UNSEEN = 0.05  # of the series' range
_OF_THE_CHART = 2.5  # "About" is a share of at most so many times that range.
_JUST = 2  # "Just over" and "nearly" reach so many times as far as "about", on their own side.
_BOUNDS = {"over": 1, "at_least": 1, "under": -1, "at_most": -1}
_SIDES = {"just_over": 1, "nearly": -1}
HEDGES = frozenset({"about", *_BOUNDS, *_SIDES})


class Truth(enum.IntEnum):
    """Ordered, so that `min` is "and" and `max` is "or"."""

    FALSE = 0
    CLOSE = 1  # too near to call
    TRUE = 2

    @classmethod
    def of(cls, surely: Any, perhaps: Any = False) -> "Truth":
        return cls.TRUE if surely else cls.CLOSE if perhaps else cls.FALSE

    def denied(self) -> "Truth":
        return Truth(Truth.TRUE - self)


FALSE, CLOSE, TRUE = Truth


@dataclasses.dataclass(unsafe_hash=True)  # A frozen one is slow to make.
class Figure(Record):
    value: float
    digit: float  # the worth of its last digit
    place: float  # and of its last one that is not a zero at the end of a whole number
    hedge: str | None = None  # one of `HEDGES`
    unit: str | None = None  # a currency, "%", "points" or "fold"
    power: int = 0  # of ten, which a word such as "million" gave it
    height: float = math.inf  # of the chart, if it is a value on one
    is_exact: bool = False  # It comes from a program or from the data, and not off a chart.

    @classmethod
    def read(cls, text: str, decimal_mark: str = ".") -> Self | None:
        """The other decimal mark is taken only where the language's own cannot be meant."""
        whole, mark, part = text.partition(decimal_mark)
        if text.isascii() and whole.isdigit() and (part.isdigit() or not mark) and len(text) < 16:
            return cls._of(whole + part, -len(part), is_whole=not part)
        text = re.sub(r"(?<=\d)[kmb]$", lambda letter: letter[0].upper(), text)
        shape = number_shape(re.sub(r"\d", "0", re.sub(r"^[-+]?[a-z]+", "", text)).encode())
        body = re.search(r"([\d.,\s]*\d)(?:e([-+]?\d+))?", text)
        if shape is None or body is None or len(text) > 60:
            return None
        digits = re.sub(r"\D", "", body[1])
        decimals = shape.decimals.get(decimal_mark, max(shape.decimals.values()))
        exponent = int(body[2] or 0) + shape.power - decimals
        if abs(exponent) + len(digits) > 300:
            return None
        figure = cls._of("-" * shape.negative + digits, exponent, is_whole=not decimals)
        return figure.having(unit=shape.unit, power=shape.power)

    @classmethod
    def _of(cls, digits: str, exponent: int, *, is_whole: bool) -> Self:
        value, digit = float(f"{digits}e{exponent}"), 10.0**exponent
        zeros = len(digits) - len(digits.rstrip("0")) if is_whole and value else 0
        return cls(value, digit, digit * 10**zeros)

    @classmethod
    def exactly(cls, value: float, share: float = 1e-9, unit: str | None = None) -> Self:
        digit = 2 * share * abs(value)
        return cls(value, digit, digit, unit=unit)

    def times(self, factor: float, **fields: Any) -> Self:
        value, digit, place = self.value * factor, self.digit * factor, self.place * factor
        return self.having(value=value, digit=digit, place=place, **fields)

    @property
    def bound(self) -> int:
        """1 if it says only that the value is higher, and -1 if lower."""
        return _BOUNDS.get(self.hedge or "", 0)

    @property
    def side(self) -> int:
        """1 if it is "just over", and -1 if it is "nearly"."""
        return _SIDES.get(self.hedge or "", 0)

    def not_passed(self, way: int) -> Self:
        """The bound that holds if a value does not go past this one, upwards (1) or downwards."""
        return self.having(hedge="at_most" if way > 0 else "at_least")

    def errors(self, *, is_a_quotation: bool = False) -> tuple[float, float]:
        """The error that is allowed, and that beyond which the figure is wrong."""
        size, height = abs(self.value), self.height if math.isfinite(self.height) else 0
        near = max(self.digit / 2, min(self.place / 2, _ROUND * size))
        far = max(near, min(_SLIP * (size or height), _UNSEEN * height))
        far = max(far, self.digit if self.digit < 1 and height else 0)
        if not is_a_quotation:
            reach = max(_FAR * size, min(_UNSEEN * height, _FURTHEST * size))
            ends_in_five = self.place and round(size / self.place) % 10 == 5
            far = max(far, min((5 if ends_in_five else _PLACES) * self.place, reach))
        if self.hedge and not self.bound:
            size = min(size or height / _OF_THE_CHART, _OF_THE_CHART * self.height)
            near = max(near, _ABOUT * size, min(self.place / 2, _ABOUT_AND_ROUND * size))
            far = max(far, _FAR_FROM_ABOUT * size, min(self.place, _FURTHEST * size))
        far = near if self.is_exact else far
        dust = 1e-9 * self.digit + 4 * math.ulp(self.value)
        return near + dust, far + dust

    def fit(self, found: float) -> Truth:
        """
        >>> six = Figure.read("6")
        >>> six.fit(6.4).name, six.fit(6.77).name, six.fit(7).name
        ('TRUE', 'CLOSE', 'FALSE')
        """
        off = found - self.value
        if not self.hedge and abs(off) <= self.digit / 2:
            return TRUE
        if self.bound:
            beyond, near = self.bound * off, self.errors()[0]
            reached = beyond > 0 or (not beyond and self.hedge in ("at_least", "at_most"))
            return Truth.of(reached, beyond >= -min(near, _ROUND * abs(self.value)))
        near, far = self.errors(is_a_quotation=self._is_as_fine_as(found))
        if self.value and (side := self.side):
            just = min(_JUST * near, _FAR_FROM_ABOUT * abs(self.value))
            return Truth.of(0 <= side * off <= just, -near <= side * off <= _JUST * far)
        # Some writers cut digits off where others round.
        cut = 0 < off * math.copysign(1, self.value) < self.digit * (1 - 1e-6)
        return Truth.of(abs(off) <= near, abs(off) <= far or cut)

    def _is_as_fine_as(self, found: float) -> bool:
        """Whether the value could have been written in full with this figure's digits."""
        if self.hedge or not (self.place and math.isfinite(found)):
            return False
        return abs(math.remainder(found, self.place)) < 1e-6 * self.place


def fit(figure: Figure | None, found: float) -> Truth:
    """What was not stated cannot be wrong."""
    return Truth.TRUE if figure is None else figure.fit(found)
