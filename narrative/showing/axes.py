"""Axes: where a value or a time lies, from 0 to 1, and the round ones to label."""

import dataclasses
import datetime
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from narrative.data.shown import dates_shown
from narrative.language import Figures, get_language
from narrative.writing.sentences import Place

_MOST_VALUE_TICKS = 8
_MOST_TIME_TICKS = 8.5  # Their labels fit side by side in 480 pixels.
_MARGIN = 0.1  # of the range, kept free above and below the values
_LEAST_FACTOR = 1.01  # Over a smaller range, a logarithmic axis looks linear.
_HOUR, _DAY = 3600, 86400
_MONTH = 365.25 * _DAY / 12
_EPOCH = datetime.datetime(1970, 1, 1)
_MONDAY = 4 * _DAY  # the first after the epoch
# Each step between labels, with the step of the finer grid.
_CLOCK_STEPS = {
    **{1: 1, 2: 1, 5: 1, 10: 5, 15: 5, 30: 10},
    **{60 * n: 60 * fine for n, fine in {1: 1, 2: 1, 5: 1, 10: 5, 15: 5, 30: 10}.items()},
    **{_HOUR * n: _HOUR * fine for n, fine in {1: 0.5, 2: 1, 3: 1, 6: 3, 12: 3, 24: 6}.items()},
    **{_DAY * n: _DAY * fine for n, fine in {2: 1, 7: 1, 14: 7}.items()},
}
_MONTH_STEPS = {
    **{1: 1, 2: 1, 3: 1, 6: 3, 12: 3, 24: 12, 60: 12},
    **{12 * n: 6 * n for n in (10, 20, 50, 100, 200, 500, 1000, 2000)},
}
_FINEST_STEP = {"year": 12 * _MONTH, "quarter": 3 * _MONTH, "month": _MONTH, "day": _DAY}


def numbers(places: Place | np.ndarray) -> np.ndarray:
    """Times as seconds since 1970 on the wall clock; steps as they are."""
    if isinstance(places, datetime.date):
        naive = places.replace(tzinfo=None) if isinstance(places, datetime.datetime) else places
        places = np.datetime64(naive)
    array = np.asarray(places)
    if array.dtype.kind == "M":
        return (array.astype("datetime64[us]") - np.datetime64(_EPOCH)) / np.timedelta64(1, "s")
    return array.astype(float)


def moment(seconds: float) -> datetime.datetime:
    return _EPOCH + datetime.timedelta(seconds=float(seconds))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Axis:
    low: float
    high: float
    ticks: dict[float, str]
    name: Callable[..., str]  # writes any place exactly, or a time to a given `resolution`
    fine: tuple[float, ...] = ()  # lines of the grid that have no label
    log: bool = False
    landmarks: frozenset[str] = frozenset()  # labels of a larger unit: years among months
    caption: str = ""  # what the labels leave out, such as the date or the year

    def __call__(self, places: Any) -> Any:
        values, low, high = numbers(places), self.low, self.high
        if self.log:
            with np.errstate(divide="ignore", invalid="ignore"):
                values = np.log(np.maximum(values, low))
            low, high = math.log(low), math.log(high)
        return (values / 2 - low / 2) / (high / 2 - low / 2)  # Halves cannot overflow.

    def stretch(self, start: Place, end: Place) -> str:
        """As in "1 Jan, 6 AM – 9 AM": a date is not repeated."""
        first, last = float(numbers(start)), float(numbers(end))
        if self.name(first) == self.name(last) and (last - first) / (self.high - self.low) < 0.5:
            return self.name(first)
        date = self.name(first).rpartition(", ")[0]
        return f"{self.name(first)} – {self.name(last).removeprefix(f'{date}, ')}"

    def within(self, places: Any) -> Any:
        return np.clip(self(places), 0, 1)


def round_numbers(low: float, high: float, *, whole: bool = False) -> list[float]:
    """The multiples of 1, 2 or 5 times a power of ten that lie in a range.

    >>> round_numbers(0.52, 6.58)
    [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]
    """
    least = max(high / _MOST_VALUE_TICKS - low / _MOST_VALUE_TICKS, 1.0 if whole else 1e-300)
    power = math.floor(math.log10(least))
    digit = next(digit for digit in (1, 2, 5, 10) if float(f"{digit}e{power}") >= least)
    step = float(f"{digit}e{power}")
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [float(f"{n * digit}e{power}") for n in multiples]


def value_axis(
    low: float, high: float, lang: str, *, log: bool = False, whole: bool = False
) -> Axis:
    """An axis that holds a range with some margin. It is logarithmic only above zero."""
    if log and 0 < low < high / _LEAST_FACTOR:
        margin = math.exp(_MARGIN * (math.log(high) - math.log(low)))
        low, high = max(low / margin, math.ulp(0)), min(high * margin, np.finfo(float).max)
        return _of_numbers(low, high, _round_factors(low, high), lang, log=True)
    # Values that differ only in the noise of their last bits are drawn as equal.
    equal = high / 2 - low / 2 <= max(1e-14 * abs(high), 1e-300)
    margin = max(abs(high) / 10, 1e-290) if equal else _MARGIN * high - _MARGIN * low
    margin, largest = margin if high or low else 1.0, float(np.finfo(float).max)
    floor = 0.0 if low >= 0 else -largest  # No margin suggests negative counts or prices.
    low, high = max(low - margin, floor), min(high + margin, largest)
    return _of_numbers(low, high, round_numbers(low, high, whole=whole), lang)


def step_axis(low: float, high: float, lang: str, name: str) -> Axis:
    """For steps or rows, where a series has no times."""
    low, high = (low, high) if low < high else (low - 1, high + 1)
    ticks = round_numbers(low, high, whole=float(low).is_integer() and float(high).is_integer())
    return _of_numbers(low, high, ticks, lang, caption=name)


def time_axis(low: float, high: float, lang: str, resolution: str = "minute") -> Axis:
    """Ticks fall on the clock or the calendar, and are never finer than `resolution`."""
    finest = _FINEST_STEP.get(resolution, 1)
    low, high = (low, high) if high - low >= 1 else (math.floor(low), math.floor(low) + 1)
    least = max((high - low) / _MOST_TIME_TICKS, finest)
    language, first, last = get_language(lang), moment(low), moment(high)
    if step := next((step for step in _CLOCK_STEPS if step >= least), None):
        ticks = {
            tick: _clock_label(moment(tick), step, high - low, lang)
            for tick in _multiples(low, high, step)
        }
        fine = _multiples(low, high, max(_CLOCK_STEPS[step], finest))
        # An axis that ends at midnight shows nothing of the day that then begins.
        ends = (first, last if finest > 1 else moment(max(high - 1, low)))
        names = [language.date(end) if step < _DAY else _year(end) for end in ends]
        landmarks = [label for tick, label in ticks.items() if tick % _DAY == 0]
    else:
        months = next(months for months in _MONTH_STEPS if months * _MONTH >= least)
        ticks = {tick: _month_label(moment(tick), lang) for tick in _months(low, high, months)}
        fine = _months(low, high, max(_MONTH_STEPS[months], round(finest / _MONTH)))
        names = [_year(end) for end in (first, last) if months < 12]
        landmarks = [label for label in ticks.values() if label.isdigit()]
    return Axis(
        low=low,
        high=high,
        ticks=ticks,
        name=functools.partial(_time_name, ends=(low, high), lang=lang, resolution=resolution),
        fine=tuple(fine),
        landmarks=frozenset(landmarks),
        caption=" – ".join(dict.fromkeys(filter(None, names))),
    )


def _time_name(seconds: float, *, ends: tuple[float, float], lang: str, resolution: str) -> str:
    """A quoted time, less the date or the year where the whole axis shares it."""
    language, when = get_language(lang), moment(seconds)
    length = max(ends[1], seconds) - min(ends[0], seconds)
    if resolution in ("year", "quarter"):
        return language.date(when, "year" if resolution == "year" else "quarter")
    if resolution == "month":
        return f"{language.short_month(when)}\u00a0{_year(when)}".strip()
    date = f"{language.short_date(when)}\u00a0{_year(when) * (length > 11 * _MONTH)}".strip()
    if resolution == "day":
        return date
    seconds_count = resolution != "minute" and when.second > 0
    time = language.time(when, seconds=seconds_count, short=True)
    return time if length <= 1.25 * _DAY and ends[0] <= seconds <= ends[1] else f"{date}, {time}"


def _round_factors(low: float, high: float) -> list[float]:
    if high / 4 < low:
        return round_numbers(low, high)
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 3, 5), (1, 2, 5), (1, 3), (1,)):
        every = (float(f"{digit}e{power}") for power in powers for digit in digits)
        ticks = [tick for tick in every if low <= tick <= high]
        if len(ticks) <= _MOST_VALUE_TICKS + 1:
            return ticks
    return ticks[:: math.ceil(len(ticks) / _MOST_VALUE_TICKS)]


def _of_numbers(low: float, high: float, ticks: list[float], lang: str, **more: Any) -> Axis:
    number, quote = get_language(lang).number, Figures(ticks, lang)
    return Axis(low=low, high=high, ticks={t: quote(t).text for t in ticks}, name=number, **more)


def _multiples(low: float, high: float, step: float) -> list[float]:
    counts = range(math.ceil((low - _MONDAY) / step), math.floor((high - _MONDAY) / step) + 1)
    return [_MONDAY + count * step for count in counts]


def _months(low: float, high: float, step: int) -> list[float]:
    first, last = (12 * end.year + end.month - 1 for end in (moment(low), moment(high)))
    starts = (
        float(numbers(datetime.datetime(month // 12, month % 12 + 1, 1)))
        for month in range(-(-first // step) * step, last + 1, step)
    )
    return [start for start in starts if start >= low]


def _clock_label(when: datetime.datetime, step: float, length: float, lang: str) -> str:
    if step >= _DAY or (when.time() == datetime.time() and length > 1.25 * _DAY):
        return get_language(lang).short_date(when)
    return get_language(lang).time(when, seconds=when.second > 0, short=True)


def _month_label(when: datetime.datetime, lang: str) -> str:
    return _year(when) * (when.month == 1) or get_language(lang).short_month(when)


def _year(when: datetime.datetime) -> str:
    return str(when.year) if dates_shown().year else ""
