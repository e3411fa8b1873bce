"""Times as a reader needs them: with their day, wherever the hour alone could mislead."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from narrative.claims.events.amounts import Duration
from narrative.claims.events.occurrences import Event, Role
from narrative.data.calendar import PeriodKind
from narrative.language.phrasebook import Phrasebook
from narrative.language.syntax import Phrase
from narrative.planning.chapters import Frame
from narrative.planning.mentions import Mention

_DAY = timedelta(days=1)


def minute_of(moment: datetime) -> datetime:
    """The minute that a clock showed, taking 10:01:59.999999 for the 10:02 that it means."""
    return (moment + timedelta(milliseconds=1)).replace(second=0, microsecond=0)


def _told_times(mention: Mention) -> list[datetime]:
    claim = mention.claim
    if isinstance(claim, Event):
        return [at for at in (claim.told_time, claim.last_start) if at]
    return [claim.start] if isinstance(claim, Duration) and not (claim.total or claim.night) else []


class Clock:
    """Words the times of one text. It remembers the day last named, so ask in reading order."""

    def __init__(self, frame: Frame, mentions: Sequence[Mention], say: Phrasebook) -> None:
        self._say = say
        self._language = say.language
        told = [at for mention in mentions for at in _told_times(mention)]
        waking = any(mention.role is Role.WAKING for mention in mentions)
        self._origin = minute_of(min(told) if waking and told else frame.start)
        self._year = (frame.day or frame.start).year
        if frame.period is PeriodKind.CASE:
            self._dated = minute_of(frame.start).date() != minute_of(frame.end).date()
        else:
            self._dated = frame.period in (None, PeriodKind.WEEK, PeriodKind.MONTH) or not all(
                map(self._is_plain, told)
            )
        # A day's title names its day, which then holds until the text names another.
        self._is_one_day = frame.period in (PeriodKind.DAY, PeriodKind.SLEEP)
        self._day: date | None = None
        opens = minute_of(frame.start).date()
        if self._is_one_day and self._origin.date() == opens == (frame.day or opens):
            self._day = opens
        self._minute: datetime | None = None
        self.spelled: set[date] = set()  # the minutes and dates that this sentence spells out
        self.dates_only = frame.dates_only
        one_date = frame.period is PeriodKind.DAY or frame.start.date() == frame.end.date()
        self._titled = frame.day or frame.start.date() if one_date else None

    def new_paragraph(self) -> None:
        self.spelled.clear()
        self._minute = None
        self._day = self._day if self._is_one_day else None

    def at(self, moment: datetime) -> Phrase:
        """As in "at 10:02 AM", "on Monday 3 May at 10:02 AM" or "in the same minute"."""
        if self.dates_only:
            return self._date(moment)
        moment, previous = minute_of(moment), self._minute
        self._minute = moment
        if moment == previous:
            return self._say("time.same_minute")
        day = self.on(moment) if self._needs_day(moment) else None
        self.spelled.add(moment)
        return [day, self._language.at(moment)]

    def on(self, moment: datetime) -> Phrase:
        """The day, always."""
        self._day = moment.date()
        self.spelled.add(self._day)
        return self._language.on(moment, weekday=True, year=self._takes_year(moment))

    def whole_day(self, moment: datetime | None) -> Phrase:
        """For a fact with no time of day: its day, if it has one."""
        self._minute = None
        if moment is None:
            return None
        return self._say("time.that_day") if moment.date() == self._day else self.on(moment)

    def since(self, moment: datetime) -> Phrase:
        if self.dates_only:
            if moment.date() == self._titled:
                return None
            self._day = moment.date()
            return self._say("time.from_day", day=self._named(moment))
        moment = self._minute = minute_of(moment)
        day = self.on(moment) if self._needs_day(moment) else None
        return [
            (day, ",") if day else None,
            self._say("time.from", time=self._time(moment)),
        ]

    def between(self, start: datetime, end: datetime) -> Phrase:
        start, end = minute_of(start), minute_of(end)
        self._minute = None
        if start == end or (self.dates_only and start.date() == end.date()):
            return self.at(start)
        if self.dates_only:
            self._day = None
            return self._say("time.between_days", start=self._named(start), end=self._named(end))
        times = [self._time(start), self._time(end)]
        if start.date() == end.date() or not (
            self._dated or not self._is_plain(start) or not self._is_plain(end)
        ):
            day = self.on(start) if self._needs_day(start) else None
            return [day, self._say("time.between", start=times[0], end=times[1])]
        first, last = self._with_day(start), self._with_day(end)
        self._day = None
        self._dated = True
        return self._say("time.between", start=first, end=last)

    def dated(self, moment: datetime) -> Phrase:
        """What follows "since": the time with its day, or the day alone."""
        self._minute, self._day = None, moment.date()
        if self.dates_only:
            return self._say("time.day", day=self._named(moment))
        return self._with_day(minute_of(moment))

    def name_day(self, day: date) -> str:
        """A day that the next time told must not be read against, such as a night's evening."""
        self._minute, self._day = None, None
        return self._named(datetime.combine(day, time()))

    def recalled(self, moment: datetime) -> tuple[str, Phrase]:
        """The time of an event told before, and its day where that is needed."""
        moment = minute_of(moment)
        self._minute = None
        return self._time(moment), self.on(moment) if self._needs_day(moment) else None

    def _date(self, moment: datetime) -> Phrase:
        """In a log of dates alone: the date, unless the title gives it."""
        if moment.date() == self._titled:
            return None
        return self._say("time.same_day") if moment.date() == self._day else self.on(moment)

    def _time(self, minute: datetime) -> str:
        self.spelled.add(minute)
        return self._language.time(minute)

    def _named(self, moment: datetime) -> str:
        self.spelled.add(moment.date())
        return self._language.date(moment, weekday=True, year=self._takes_year(moment))

    def _with_day(self, moment: datetime) -> Phrase:
        return self._say("time.dated", time=self._time(moment), day=self._named(moment))

    def _takes_year(self, moment: datetime) -> bool:
        previous, self._year = self._year, moment.year
        return moment.year != previous

    def _is_plain(self, moment: datetime) -> bool:
        """Whether the clock shows this time for the first time since the story began."""
        wall = minute_of(moment).replace(tzinfo=None) - self._origin.replace(tzinfo=None)
        return timedelta(0) <= wall < _DAY

    def _needs_day(self, moment: datetime) -> bool:
        self._dated = self._dated or not self._is_plain(moment)
        # A story that opens after a night's sleep is set on a day that its title may not name.
        unnamed = self._is_one_day and self._day is None
        return (self._dated or unnamed) and moment.date() != self._day
