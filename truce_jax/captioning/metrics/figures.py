"""A metric's values and times, as its text quotes them."""

import datetime
import decimal
import functools
import math
import re
import tomllib
from collections.abc import Iterable
from importlib import resources
from typing import Any

from narrative.realization import Phrase, Resolution, Verbatim, get_language
from truce_jax.captioning.metrics.story import Account

_DIGITS = 3
_CURRENCIES = ("$", "€", "£", "¥")
_EXACT = decimal.Context(prec=400)


@functools.cache
def words(lang: str) -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("words.toml").read_text("utf-8"))[
        lang
    ]


def filled(template: str, **slots: Phrase) -> Phrase:
    """A template as a phrase. Plain strings join their neighbours, as in "{weekday}s"."""
    parts: list[Phrase] = [""]
    for n, part in enumerate(re.split(r"\{(\w+)\}", template)):
        filler = slots[part] if n % 2 else part
        if isinstance(filler, str) and isinstance(parts[-1], str):
            parts[-1] += filler
        else:
            parts.append(filler)
    return parts


class Figures:
    """The values of one sentence, with digits enough to tell them apart."""

    def __init__(self, values: Iterable[float | None], unit: str | None, lang: str) -> None:
        distinct = sorted({float(f"{value:.14g}") for value in values if value is not None})
        self._unit, self._lang = unit, lang
        size = min(max(map(abs, distinct)), 10 * (distinct[-1] - distinct[0]) or math.inf)
        digits = _DIGITS if len(distinct) > 1 else 2 * _DIGITS
        self._decimals = max(digits - 1 - math.floor(math.log10(size)), 0) if size else 0
        # Zero is among them, so that no small value is told as nothing.
        apart = {0.0, *distinct}
        while len({round(value, self._decimals) for value in apart}) < len(apart):
            self._decimals += 1

    def __call__(self, value: float, rounding: str = decimal.ROUND_HALF_EVEN) -> Verbatim:
        """Round a bound outwards, so that it stays true."""
        step = decimal.Decimal(1).scaleb(-self._decimals)
        rounded = decimal.Decimal(f"{value:.15g}").quantize(step, rounding, _EXACT)
        number = get_language(self._lang).number(float(rounded))
        unit, english = self._unit, self._lang == "en"
        if english and unit in _CURRENCIES:
            return Verbatim(f"{'-' * number.startswith('-')}{unit}{number.lstrip('-')}")
        space = "" if english and unit == "%" else "\u00a0"
        return Verbatim(f"{number}{space}{unit}" if unit else number)


class Clock:
    """The times of one period. A time on another date than the title's comes with its date."""

    def __init__(self, account: Account, lang: str) -> None:
        self._account, self._grid = account, account.grid
        self._language, self._words = get_language(lang), words(lang)
        self._calendar = calendar = account.grid.calendar
        coarse = account.grid.series.resolution
        self._resolution: Resolution = (
            coarse if coarse == "year" or coarse == "quarter" or coarse == "month" else "day"
        )
        self._seconds = calendar.period == "minute" or account.grid.step < 60_000_000

    def title(self) -> Phrase:
        start, period, language = self._account.start, self._calendar.period, self._language
        date = language.date(start, weekday=period != "week")
        if period in ("quarter", "year", "decade"):
            date = language.date(start, "quarter" if period == "quarter" else "year")
        return filled(self._words["periods"][period]["title"], date=date, time=language.time(start))

    def name(self, moment: datetime.datetime, *, dated: bool = False) -> Phrase:
        """A time without a preposition."""
        if self._calendar.dated:
            date = self._date(moment)
            with_article = self._resolution in ("day", "quarter")
            return filled(self._words["day_date"], date=date) if with_article else date
        if dated or self._needs_date(moment):
            time = self._time(moment, named=False)
            return filled(self._words["dated_time"], date=self._date(moment), time=time)
        return self._time(moment)

    def at(self, moment: datetime.datetime) -> Phrase:
        if self._calendar.dated and self._resolution != "day":
            return self._language.on(moment, self._resolution)
        if self._calendar.dated:
            return self._language.on(moment, weekday=True, year=self._needs_year(moment))
        if self._needs_date(moment):
            time = self._time(moment, named=False)
            return filled(self._words["on_at"], date=self._date(moment), time=time)
        return filled(self._words["at"], time=self._time(moment))

    def ends(self, start: datetime.datetime, end: datetime.datetime) -> dict[str, Phrase]:
        dated = self._needs_date(start) or self._needs_date(end)
        return {"start": self.name(start, dated=dated), "end": self.name(end, dated=dated)}

    def span(self, slots: range) -> Phrase:
        points = self._grid.points(slots.start, slots.stop)
        first, last = self._grid.moment(points.start), self._grid.moment(points.stop - 1)
        if first == last:
            return self.at(first)
        if slots == self._account.slots:
            return self._words["periods"][self._calendar.period]["whole"]
        if self._calendar.dated:
            return filled(self._words["span"], **self.ends(first, last))
        start, end = self._grid.edge(slots.start), self._grid.edge(slots.stop)
        if not self._needs_date(start) and end == self._account.end and not end.hour + end.minute:
            return filled(self._words["span"], start=self.name(start), end=self._words["midnight"])
        return filled(self._words["span"], **self.ends(start, end))

    def _needs_date(self, moment: datetime.datetime) -> bool:
        return self._calendar.period == "week" or moment.date() != self._account.start.date()

    def _needs_year(self, moment: datetime.datetime) -> bool:
        return self._calendar.period == "decade" or moment.year != self._account.start.year

    def _date(self, moment: datetime.datetime) -> str:
        year = self._resolution != "day" or self._needs_year(moment)
        return self._language.date(moment, self._resolution, weekday=True, year=year)

    def _time(self, moment: datetime.datetime, *, named: bool = True) -> str:
        """Beside a date, "midnight" could be either end of it."""
        seconds = self._seconds and moment.second > 0
        if named and not (moment.hour % 12 or moment.minute or seconds):
            return self._words["noon" if moment.hour else "midnight"]
        return self._language.time(moment, seconds=seconds, short=True)
