"""A server's log in words: period by period, as incidents, or as a whole."""

from collections.abc import Iterator
from typing import Any, ClassVar, cast

import numpy as np

from narrative.claims.servers.signs import told_span
from narrative.data.calendar import Calendar
from narrative.data.log import EventLog
from narrative.data.times import DAY, HOUR, date_of
from narrative.errors import InputError
from narrative.mining.routine import Routine
from narrative.noticing.servers.survey import survey
from narrative.options import Options
from narrative.telling.feeds import feed_of
from narrative.telling.servers.accounts import NotJudged, Period, Trouble, Whole
from narrative.telling.servers.incidents import incidents_in
from narrative.telling.topic import Account, Topic

_AS_EVENTS = "Drop it, or add --domain=services to tell its templates as events."
_PERIODS = ("hour", "day", "week", "month")
_MOST_EMPTY = 7  # periods without a line that are told in a row


class Servers(Topic):
    noun = "a server's log"
    refuses: ClassVar = dict.fromkeys(("threshold", "pronouns", "aggregate"), _AS_EVENTS)

    def __init__(self, log: EventLog, history: EventLog | Routine | None, options: Options) -> None:
        super().__init__(log, history, options)
        if options.period not in (None, *_PERIODS):
            raise InputError(
                f"A server's log has no period {options.period!r}. Use hour, day, week or month."
            )
        if options.seed:
            self.warnings.append("--seed has no effect on the text of a server's log.")
        self.calendar = Calendar(options.period or "day", 1, round((options.day_start or 0) * HOUR))
        self.feed = feed_of(log, history, options)
        self.survey = survey(self.feed)

    def periods(self) -> Iterator[Period]:
        found = self.survey.found
        spans = np.array([told_span(one.claim) for one in found], np.int64).reshape(-1, 2)
        for number in self._of_day() if self.options.day else self._eventful(spans):
            start, end = self._start(number), self._start(number + 1)
            within = np.flatnonzero((spans[:, 0] < end) & (spans[:, 1] >= start))
            yield Period(self.survey, self.options, (start, end), [found[i] for i in within])

    def incidents(self) -> list[Account]:
        start, end, found = self.feed.start, self.feed.end + 1, incidents_in(self.survey.found)
        if self.options.day:
            numbers = self._of_day()
            start, end = self._start(numbers[0]), self._start(numbers[-1] + 1)
        told: list[Account] = [
            Trouble(self.survey, self.options, incident)
            for incident in found
            if any(one.claim.start < end and one.claim.end >= start for one in incident.findings)
        ]
        if self.feed.outcomes.any():
            from narrative.telling.servers.requests import departures  # Other logs need not wait.

            told += [
                one
                for one in departures(self.feed, found, self.options)
                if any(it.start < end and it.end >= start for it in one.troubles)
            ]
            told.sort(key=lambda one: cast(Any, one.start))
        if not told and (doubts := NotJudged(self.survey, self.options, (start, end))).hiding:
            return [doubts]
        return told

    def overviews(self) -> list[Account]:
        for name in (name for name in self.options.given() if name in ("period", "day_start")):
            raise InputError(f"--overview tells a server's whole log. Drop it, or --{name}.")
        return [Whole(self.survey, self.options)]

    def _start(self, number: int) -> int:
        return int(self.feed.instant(self.calendar.start_of(number)))

    def _numbers(self, times: np.ndarray | list[int]) -> np.ndarray:
        return self.calendar.slot_of(times + self.feed.offset(np.asarray(times)))

    def _eventful(self, spans: np.ndarray) -> list[int]:
        """The periods that have lines or signs, and the last."""
        first, last = self._numbers([self.feed.start, self.feed.end]).tolist()
        own = self.calendar.slot_of(self.feed.log.starts.view(np.int64))
        chosen = {last, *own[np.flatnonzero(np.diff(own, prepend=first - 1))].tolist()}
        for low, high in self._numbers(spans).tolist():
            chosen.update(range(max(low, first), min(high, low + _MOST_EMPTY, last) + 1))
        return sorted(chosen)

    def _of_day(self) -> list[int]:
        first, last = self._numbers([self.feed.start, self.feed.end]).tolist()
        day = self.options.day or "last"
        asked = [last] if day == "last" else self.calendar.of_date(day)
        if not (chosen := [number for number in asked if first <= number <= last]):
            ends = [date_of(int(self.calendar.start_of(n)) // DAY) for n in (first, last)]
            raise InputError(
                f"{self.data.source}: no period goes by {day}. They run from {ends[0]} to "
                f"{ends[1]}. Choose one of those, or if the log's year is wrong, pass --year."
            )
        return chosen


TOPIC = Servers
