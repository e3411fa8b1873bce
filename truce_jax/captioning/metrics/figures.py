"""A metric's values and times, as its text quotes them."""

import datetime
import functools
import tomllib
from importlib import resources
from typing import Any

from narrative.realization import Phrase, Resolution, get_language
from narrative.realization.phrasebook import fill
from truce_jax.captioning.metrics.story import Account


@functools.cache
def words(lang: str) -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("words.toml").read_text("utf-8"))[
        lang
    ]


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
        return fill(self._words["periods"][period]["title"], date=date, time=language.time(start))

    def name(self, moment: datetime.datetime, *, dated: bool = False) -> Phrase:
        """A time without a preposition."""
        if self._calendar.dated:
            date = self._date(moment)
            with_article = self._resolution in ("day", "quarter")
            return fill(self._words["day_date"], date=date) if with_article else date
        if dated or self._needs_date(moment):
            time = self._time(moment, named=False)
            return fill(self._words["dated_time"], date=self._date(moment), time=time)
        return self._time(moment)

    def at(self, moment: datetime.datetime) -> Phrase:
        if self._calendar.dated and self._resolution != "day":
            return self._language.on(moment, self._resolution)
        if self._calendar.dated:
            return self._language.on(moment, weekday=True, year=self._needs_year(moment))
        if self._needs_date(moment):
            time = self._time(moment, named=False)
            return fill(self._words["on_at"], date=self._date(moment), time=time)
        return fill(self._words["at"], time=self._time(moment))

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
            return fill(self._words["span"], **self.ends(first, last))
        start, end = self._grid.edge(slots.start), self._grid.edge(slots.stop)
        if not self._needs_date(start) and end == self._account.end and not end.hour + end.minute:
            return fill(self._words["span"], start=self.name(start), end=self._words["midnight"])
        return fill(self._words["span"], **self.ends(start, end))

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
