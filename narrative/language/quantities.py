"""Numbers, dates, times and durations, as each language writes them."""

import abc
import datetime
import decimal
import math
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from narrative.data.shown import dates_shown
from narrative.errors import InputError

Resolution: TypeAlias = Literal["year", "quarter", "month", "day", "minute", "second"]
Unit: TypeAlias = Literal["day", "hour", "minute", "second"]
Time: TypeAlias = datetime.datetime | datetime.time
SECONDS: dict[Unit, int] = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
NBSP = "\u00a0"


def largest_unit(seconds: float) -> Unit:
    """The unit that a person would count in. Hours serve up to two days: "30 hours"."""
    if seconds >= 2 * SECONDS["day"]:
        return "day"
    return "hour" if seconds >= 3600 else "minute" if seconds >= 60 else "second"


def in_full(value: float) -> str:
    """With commas. Fifteen digits drop the noise of binary fractions, as in 0.1 + 0.2."""
    text = f"{value if isinstance(value, float) else float(str(value)):,.15g}"
    return f"{decimal.Decimal(text):,f}" if "e" in text else text


def round_half_up(value: float) -> int:
    return math.floor(value + 0.5)


class Quantities(abc.ABC):
    """Every method returns plain text, which may be a part of a phrase."""

    largest_scale: ClassVar[int]  # the power of ten of the last word such as "million" in use
    _separators: ClassVar[dict[int, str]]
    _small_counts: ClassVar[str]
    _months: ClassVar[str]
    _short_months: ClassVar[str]
    _weekdays: ClassVar[str]
    _units: ClassVar[dict[Unit, str]]
    _unit_space: ClassVar[str]
    _openings: ClassVar[dict[str, str]]
    _at: ClassVar[str]
    _and: ClassVar[str]
    _counted_day: ClassVar[str]  # for data that shows no date
    _earlier_day: ClassVar[str]

    def number(self, value: float, decimals: int | None = None) -> str:
        """A number with grouped thousands: in full, or rounded to `decimals`."""
        if decimals is not None:
            text = f"{value:,.{decimals}f}"
        elif isinstance(value, int | np.integer):
            text = f"{value:,}"
        elif value and not 1e-6 <= abs(value) < 1e15:
            text = np.format_float_scientific(value, trim="-")
        else:
            text = in_full(value)
        if text[0] == "-" and not text.strip("-0.,"):
            text = text.lstrip("-")
        return self.digits(text)

    def in_words(self, count: int) -> str:
        """A count as prose has it: "two" to "nine" in words, and any other in figures."""
        return self._small_counts.split()[count - 2] if 2 <= count <= 9 else self.number(count)

    def digits(self, text: str) -> str:
        """A number as Python writes it, with this language's marks."""
        return text.translate(self._separators) if self._separators else text

    def percent(self, value: float, decimals: int | None = 0) -> str:
        """12.0 as "12%"."""
        return f"{self.number(value, decimals)}{self._unit_space.strip(' ')}%"

    def weekday(self, day: datetime.date | int) -> str:
        """The name of a date's weekday, or of a weekday's number. Monday is 0."""
        return self._weekdays.split()[day if isinstance(day, int) else day.weekday()]

    def months(self) -> list[str]:
        return self._months.split()

    def short_month(self, date: datetime.date) -> str:
        """For the axis of a chart: "Jan", "janv."."""
        return self._short_months.split()[date.month - 1]

    def short_date(self, date: datetime.date) -> str:
        if dates_shown().first_day:
            return self.date(date)
        return f"{self._day_number(date.day)}{NBSP}{self.short_month(date)}"

    def date(
        self,
        moment: datetime.date,
        resolution: Resolution = "day",
        *,
        weekday: bool = False,
        year: bool = True,
    ) -> str:
        """A date without preposition or article: "May 1987", "1er mai 1987 à 10 h 02".

        It leaves out whatever the data does not show.
        """
        shown = dates_shown()
        if resolution == "year":
            if not shown.year:
                raise InputError("The data shows no year to name. Pass --year or --date_order.")
            return str(moment.year)
        if shown.first_day:
            count = moment.toordinal() - shown.first_day.toordinal() + 1
            words = [self._counted_day.format(count) if count > 0 else self._earlier_day]
        elif resolution == "quarter":
            words = [self._quarter((moment.month + 2) // 3)]
        elif resolution == "month":
            words = [self._months.split()[moment.month - 1]]
        else:
            words = [self.weekday(moment)] * (weekday and shown.year)
            words += [self._day_number(moment.day), self._months.split()[moment.month - 1]]
        words += [str(moment.year)] * (year and shown.year)
        if resolution in ("minute", "second") and isinstance(moment, datetime.datetime):
            words.append(self.at(moment, seconds=resolution == "second"))
        return " ".join(words)

    def on(self, moment: datetime.date, resolution: Resolution = "day", **parts: bool) -> str:
        """A `date` as an adverbial: "in May 1987", "on 20 May 1987", "le 20 mai 1987"."""
        opening = self._openings.get(resolution, self._openings["day"])
        return f"{opening} {self.date(moment, resolution, **parts)}"

    def at(self, moment: Time, *, seconds: bool = False) -> str:
        """The time of day with its preposition: "at 10:02 AM"."""
        return f"{self._at} {self.time(moment, seconds=seconds)}"

    def duration(self, seconds: float, *, parts: int = 2) -> str:
        """A length of time, rounded in its last part: "1 hour and 5 minutes", or "1 hour"."""
        units = list(SECONDS)
        first = largest_unit(seconds)
        finer = parts > 1 and first in ("day", "hour")
        step = SECONDS[units[units.index(first) + finer]]
        rounded = round_half_up(seconds / step) * step
        first = largest_unit(rounded)  # Rounding may carry: 59.9 minutes are 1 hour.
        count, rest = divmod(rounded, SECONDS[first])
        if not rest:
            return self.counted(count, first)
        second = units[units.index(first) + 1]
        remainder = self.counted(rest // SECONDS[second], second)
        return f"{self.counted(count, first)} {self._and} {remainder}"

    def counted(self, count: float, unit: Unit) -> str:
        """A number of units: "2 hours"."""
        plural = "s" * self.is_plural(count)
        return f"{self.number(count)}{self._unit_space}{self._units[unit]}{plural}"

    @abc.abstractmethod
    def time(self, moment: Time, *, seconds: bool = False, short: bool = False) -> str:
        """The time of day. With `short`, a full hour has no minutes: "8 AM"."""

    @abc.abstractmethod
    def times(self, count: float) -> str:
        """How often: "once", "twice", "9 times"."""

    @abc.abstractmethod
    def with_unit(self, number: str, unit: str, *, scaled: bool) -> str:
        """A written number with its unit. It is `scaled` if it ends in a word such as "million"."""

    @abc.abstractmethod
    def is_plural(self, count: float) -> bool: ...

    @abc.abstractmethod
    def _quarter(self, quarter: int) -> str: ...

    def _day_number(self, day: int) -> str:
        return str(day)
