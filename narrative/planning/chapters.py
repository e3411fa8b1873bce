"""The stretches of a log that each get a text, and the choice of one by its date."""

import dataclasses
import datetime
import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.claims.events.pauses import LogEnds, SoFar
from narrative.claims.remarks import Gap, RecordEnds, RecordStarts
from narrative.data.calendar import Calendar, PeriodKind
from narrative.data.times import DAY, date_of, day_number
from narrative.errors import InputError
from narrative.history.record import HeldOut
from narrative.noticing.events.comparison import Comparison, comparisons
from narrative.noticing.events.setup import Setup
from narrative.noticing.events.weighing import likeliest_cases
from narrative.planning.network import Network
from narrative.planning.noteworthy import Noteworthy

_LONGEST_EMPTY_RUN = 7
_MOST_CASES_JUDGED_IN_FULL = 500


@dataclasses.dataclass(frozen=True, kw_only=True)
class Frame:
    """What a text covers, which its title and its way of telling times depend on."""

    subject: str | None  # as the log spells it
    period: PeriodKind | None  # None for an incident, which lasts as many days as it does
    start: datetime.datetime
    end: datetime.datetime  # for days and weeks, the start of the next one
    events: int
    dates_only: bool = False  # the log has no times of day: its midnights must not be told
    day: datetime.date | None = None  # the date that a period from sleep to sleep goes by


class Chapter:
    """One of a comparison's periods, or those that go by the dates of a week or a month."""

    def __init__(
        self,
        comparison: Comparison,
        indices: range,
        stretch: PeriodKind | None = None,
        noteworthy: Noteworthy | None = None,
    ) -> None:
        """A subject's days share one `noteworthy`, so that its bar is worked out once."""
        self.noteworthy = noteworthy or Noteworthy(comparison)
        self.comparison, self.indices, self.stretch = comparison, indices, stretch
        self.setup, self.record = comparison.setup, comparison.record
        self.periods, self.subject = comparison.periods, comparison.subject(indices[0])
        # The dates that it goes by, in days since 1970.
        day = int(self.periods.day[indices[0]])
        self.days = range(day, day + 1)
        if stretch:
            number = Calendar(stretch).slot_of(day * DAY)
            self.days = range(*Calendar(stretch).start_of(number + np.arange(2)) // DAY)
        self.date = date_of(self.days[0])
        # Its events, with the sleep that closes a single period.
        self._closes = bool(self.periods.closes[indices[-1]]) and not stretch
        stop = self.periods.stop[indices[-1]] + self._closes
        self.positions = range(self.periods.first[indices[0]], stop)

    @property
    def rows(self) -> np.ndarray:
        """The same events, as indices into the log."""
        return self.record.timeline.row[self.positions.start : self.positions.stop]

    @functools.cached_property
    def held(self) -> HeldOut:
        return self.comparison.held_out(self.indices)

    def network(self, positions: Sequence[int]) -> Network:
        """The paper's holds nothing out."""
        held = HeldOut(0, 0) if self.setup.scheme.paper else self.held
        return Network(self.setup, self.comparison.span(held), positions)

    def unread(self) -> np.ndarray:
        """For each unread row, whether it may belong to it or to the night that closes it."""
        unread, night = self.record.log.unread, self._closing_night
        if self.periods.are_cases:  # A case's steps may come at any time.
            return np.ones(len(unread), bool)
        end = self.record.timeline.end[night] if night else self.periods.end[self.indices[-1]]
        return unread.within(self.periods.start[self.indices[0]], end)

    def frame(self) -> Frame:
        (start, end), period = self._bounds(), self.stretch or self.periods.kind
        return Frame(
            subject=self.subject,
            period=period,
            start=start,
            end=end,
            events=len(self.positions),
            dates_only=self.record.timeline.dates_only,
            day=self.date if period is PeriodKind.SLEEP else None,
        )

    def gaps(self) -> list[Gap]:
        """Stretches with no record, far longer than ordinary. They may reach beyond the chapter."""
        coverage, moment = self.comparison.coverage, self.record.moment
        gaps = dict.fromkeys(gap for i in self.indices for gap in coverage.gaps_in(i))
        return [Gap(start=moment(a), end=moment(b), instants=self._instants) for a, b in gaps]

    @functools.cached_property
    def edges(self) -> list[RecordStarts | RecordEnds]:
        """Where the record starts or stops well inside the chapter."""
        periods, coverage = self.periods, self.comparison.coverage
        late, early = coverage.starts_late(self.indices[0]), coverage.stops_early(self.indices[-1])
        if periods.kind is PeriodKind.SLEEP:  # The log stops before the night, however late.
            early |= self.indices.stop == len(periods)
        if self.stretch:
            late |= periods.day[0] > self.days[0]
            early |= periods.day[-1] < self.days[-1]
        edges: list[RecordStarts | RecordEnds] = []
        if late:
            first = self.record.start(periods.first[0])
            edges.append(RecordStarts(time=first, instants=self._instants))
        if early:
            kind = LogEnds if coverage.outlasts_the_subject else RecordEnds
            kind = kind if self.setup.now is None else SoFar
            edges.append(kind(time=self.record.moment(coverage.ends), instants=self._instants))
        return edges

    @property
    def _instants(self) -> np.ndarray:
        return self.record.timeline.instant[self.periods.owned]

    @property
    def _closing_night(self) -> int | None:
        """The sleep from which the next period gets up: the last part of a broken night."""
        follows = self._closes and self.indices.stop < len(self.periods)
        return int(self.periods.waking[self.indices.stop]) if follows else None

    def _bounds(self) -> tuple[datetime.datetime, datetime.datetime]:
        record, periods, index = self.record, self.periods, self.indices[0]
        if self.stretch:
            start = self.days[0] * DAY + self.setup.scheme.day_start
            return record.moment(start), record.moment(start + len(self.days) * DAY)
        if periods.kind is PeriodKind.DAY or not self.positions:
            return record.moment(periods.start[index]), record.moment(periods.end[index])
        first, stop = self.positions.start, self.positions.stop
        last = stop - 1
        if not periods.closes[index]:
            ends = record.timeline.instant[first:stop] + record.timeline.length[first:stop]
            last = first + int(ends.argmax())
        return record.start(first), record.end(last) or record.start(last)


def chosen_chapters(setup: Setup, day: datetime.date | str | None) -> list[Chapter]:
    """Those to tell or to rank. Of many cases, only those that look worst at a glance."""
    options, paper = setup.options, setup.scheme.paper
    subject, period = options.subject, options.period
    stretch = PeriodKind(period) if period in (PeriodKind.WEEK, PeriodKind.MONTH) else None
    at_a_glance = day is None and subject is None and not paper
    chapters: list[Chapter] = []
    for comparison in comparisons(setup, to_the_end=day is not None and not paper):
        many = comparison.periods.are_cases and len(comparison.periods) > _MOST_CASES_JUDGED_IN_FULL
        if many and options.most_unusual and at_a_glance:
            chosen = likeliest_cases(comparison, 3 * options.most_unusual + 30).tolist()
            return [Chapter(comparison, range(index, index + 1)) for index in chosen]
        own = [one for one in chapters_of(comparison, stretch) if subject in (None, one.subject)]
        chapters += _without_long_silences(own) if day is None else own
    return chapters if day is None else on_day(chapters, day, setup.record.log.source)


def chapters_of(comparison: Comparison, stretch: PeriodKind | None = None) -> list[Chapter]:
    """Every period, or every week or month."""
    periods = comparison.periods
    if not stretch:
        noteworthy = Noteworthy(comparison)
        return [Chapter(comparison, range(i, i + 1), None, noteworthy) for i in range(len(periods))]
    numbers = np.maximum.accumulate(Calendar(stretch).slot_of(periods.day * DAY))
    edges = [*np.unique(numbers, return_index=True)[1].tolist(), len(periods)]
    return [Chapter(comparison, range(a, b), stretch) for a, b in itertools.pairwise(edges)]


def _without_long_silences(chapters: list[Chapter]) -> Iterator[Chapter]:
    """A long run of empty periods is told by its first alone, and only if it is a gap.

    A run that lasts until the present is told by its last, which says how long it has been.
    """
    for has_events, group in itertools.groupby(chapters, lambda chapter: bool(chapter.positions)):
        run = list(group)
        if has_events or len(run) <= _LONGEST_EMPTY_RUN:
            yield from run
        elif run[-1] is chapters[-1] and run[0].setup.now is not None:
            yield run[-1]
        elif run[0].comparison.coverage.gaps_in(run[0].indices[0]):
            yield run[0]


def on_day(chapters: list[Chapter], day: datetime.date | str, source: str) -> list[Chapter]:
    """The periods that go by a date: a day of `last` is the latest."""
    dates = [chapter.date for chapter in chapters]
    if day == "last":
        latest = max(dates)
        return [chapter for chapter in chapters if chapter.date == latest]
    number = day_number(day)
    if found := [chapter for chapter in chapters if number in chapter.days]:
        return found
    none = "no case starts on" if chapters[0].periods.are_cases else "no period goes by"
    nearest = min(dates, key=lambda date: abs(date - date_of(number)))
    raise InputError(
        f"{source}: {none} {date_of(number)}. "
        f"They run from {min(dates)} to {max(dates)}; try --day={nearest}."
    )
