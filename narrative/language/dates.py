"""The dates of points and of stretches of time, with no year or day repeated needlessly."""

import datetime
from collections.abc import Iterable
from typing import cast

from narrative.data.series import Resolution as SeriesResolution
from narrative.language.phrasebook import Phrasebook
from narrative.language.quantities import Resolution
from narrative.language.syntax import Phrase


class Dates:
    """Words the times of one text, asked for in reading order.

    The first time is given in full, unless the text's title has given its date. After that the
    year is left out if all the `moments` share it, and the day too if they share that.

    >>> start, end = datetime.datetime(2024, 5, 3, 6), datetime.datetime(2024, 5, 3, 9, 30)
    >>> dates = Dates([start, end], "en", "minute")
    >>> [dates.language.phrase(told) for told in (dates.span(start, end), dates.on(end))]
    ['on 3 May 2024 from 6:00 AM to 9:30 AM', 'at 9:30 AM']
    """

    def __init__(
        self,
        moments: Iterable[datetime.datetime],
        lang: str,
        resolution: SeriesResolution,
        *,
        titled: datetime.date | None = None,
        weekday: bool = False,
        short: bool = False,
    ) -> None:
        """`weekday` names the day of the week, and `short` writes a full hour as "6 AM"."""
        self._say = Phrasebook(lang)
        self.language = self._say.language
        self._seconds = resolution in ("second", "subsecond", "row")
        self._timed = self._seconds or resolution == "minute"
        self._unit = cast(Resolution, "day" if self._timed else resolution)
        days = {moment.date() for moment in moments} | ({titled} if titled else set())
        self._day = days.pop() if len(days) == 1 else None
        years = {day.year for day in ([self._day] if self._day else days)}
        self._year = years.pop() if len(years) == 1 else None
        self._follows, self._weekday, self._short = titled is not None, weekday, short

    def name(self, moment: datetime.datetime) -> str:
        """Without preposition or article: "May 1987", "20 May at 10:02 AM" or "10:02 AM"."""
        if self._day_is_known(moment):
            return self._time(moment)
        date = self._date(moment)
        at = self._say("time.at", time=self._time(moment)) if self._timed else None
        return self.language.phrase([date, at])

    def on(self, moment: datetime.datetime) -> Phrase:
        """As an adverbial: "in May 1987", "on 20 May at 10:02 AM" or "at 10:02 AM"."""
        at = self._say("time.at", time=self._time(moment)) if self._timed else None
        return at if self._day_is_known(moment) else [self._date(moment, on=True), at]

    def after_preposition(self, moment: datetime.datetime) -> Phrase:
        """What follows "since" or "until": "10:02 AM on 20 May", "le 20 mai", "mai 1987"."""
        if self._day_is_known(moment):
            return self._time(moment)
        if self._timed:
            return self._say("time.dated_noun", time=self._time(moment), day=self._date(moment))
        with_article = self._unit in ("day", "quarter")
        return self._say("time.day", day=self._date(moment)) if with_article else self._date(moment)

    def until(self, moment: datetime.datetime) -> Phrase:
        """As in "until May 1987", "jusqu'en mai 1987" or "jusqu'au 20 mai"."""
        key = "time.until_period" if self._unit in ("year", "month") else "time.until"
        return self._say(key, end=self.after_preposition(moment))

    def span(self, start: datetime.datetime, end: datetime.datetime) -> Phrase:
        """As in "from May 1987 to June 1988" or "on 20 May from 6:00 AM to 9:30 AM"."""
        if start == end:
            return self.on(start)
        if not self._timed or start.date() != end.date():
            first = self.after_preposition(start)
            return self._say("time.span", start=first, end=self.after_preposition(end))
        day = None if self._day_is_known(start) else self._date(start, on=True)
        return [day, self._say("time.span", start=self._time(start), end=self._time(end))]

    def _day_is_known(self, moment: datetime.datetime) -> bool:
        return self._timed and self._follows and moment.date() == self._day

    def _time(self, moment: datetime.datetime) -> str:
        return self.language.time(moment, seconds=self._seconds, short=self._short)

    def _date(self, moment: datetime.datetime, on: bool = False) -> str:
        year = not (self._follows and moment.year == self._year)
        self._follows = True
        if moment.year != self._year:  # A time that was not announced: none is left unsaid now.
            self._year = None
        if moment.date() != self._day:
            self._day = None
        write = self.language.on if on else self.language.date
        return write(moment, self._unit, weekday=self._weekday, year=year)
