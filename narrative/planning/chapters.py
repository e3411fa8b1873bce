"""The stretches of a log that each get a text, and the choice of one by its date."""

import dataclasses
import datetime
import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.claims.events.pauses import LogEnds, SoFar
from narrative.claims.remarks import Gap, RecordEnds, RecordStarts
from narrative.data.calendar import PeriodKind
from narrative.data.times import DAY, date_of, day_number, weekday_of
from narrative.errors import InputError
from narrative.history.record import HeldOut
from narrative.noticing.events.comparison import Comparison, comparisons
from narrative.noticing.events.setup import Setup
from narrative.noticing.events.weighing import likeliest_cases
from narrative.planning.network import Network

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
    night_end: datetime.datetime | None = None  # of the whole closing night
    day: datetime.date | None = None  # the date that a period from sleep to sleep goes by


@dataclasses.dataclass(frozen=True, eq=False)
class Chapter:
    """One of a comparison's periods, or those that go by the dates of a week or a month."""

    comparison: Comparison
    indices: range
    stretch: PeriodKind | None = None  # WEEK or MONTH, where it holds several periods

    @property
    def subject(self) -> str | None:
        return self.comparison.subject(self.indices[0])

    @property
    def day(self) -> int:
        """The date that it goes by, in days since 1970: the first, if it has several."""
        return int(_first_days(self.comparison.periods.day[self.indices[0]], self.stretch))

    @property
    def days(self) -> int:
        if self.stretch is PeriodKind.MONTH:
            return int(_first_days(np.array(self.day + 31), self.stretch)) - self.day
        return 7 if self.stretch else 1

    @property
    def date(self) -> datetime.date:
        return date_of(self.day)

    @functools.cached_property
    def positions(self) -> range:
        """Its events, with the sleep that closes a period."""
        periods, last = self.comparison.periods, self.indices[-1]
        closes = bool(periods.closes[last]) and not self.stretch
        return range(periods.first[self.indices[0]], periods.stop[last] + closes)

    @property
    def rows(self) -> np.ndarray:
        """The same events, as indices into the log."""
        return self.comparison.record.timeline.row[self.positions.start : self.positions.stop]

    @functools.cached_property
    def held(self) -> HeldOut:
        return self.comparison.held_out(self.indices)

    def network(self, positions: Sequence[int]) -> Network:
        """The paper's holds nothing out."""
        setup = self.comparison.setup
        held = HeldOut(0, 0) if setup.scheme.paper else self.held
        return Network(setup, self.comparison.span(held), positions)

    def unread(self) -> int:
        """How many rows that could not be read may belong to it or to the night that closes it."""
        periods, record, last = self.comparison.periods, self.comparison.record, self.indices[-1]
        if periods.are_cases:  # A case's steps may come at any time.
            return len(record.log.unread)
        end = periods.end[last]
        if periods.closes[last] and last + 1 < len(periods):
            end = record.timeline.end[periods.waking[last + 1]]
        return record.log.unread.within(periods.start[self.indices[0]], end)

    def frame(self) -> Frame:
        comparison, (start, end) = self.comparison, self._bounds()
        period = self.stretch or comparison.periods.kind
        return Frame(
            subject=self.subject,
            period=period,
            start=start,
            end=end,
            events=len(self.positions),
            dates_only=comparison.record.timeline.dates_only,
            night_end=self._night_end(),
            day=self.date if period is PeriodKind.SLEEP else None,
        )

    def gaps(self) -> list[Gap]:
        """Stretches with no record, far longer than ordinary. They may reach beyond the chapter."""
        coverage, moment = self.comparison.coverage, self.comparison.record.moment
        gaps = dict.fromkeys(gap for i in self.indices for gap in coverage.gaps_in(i))
        return [Gap(start=moment(a), end=moment(b), instants=self._instants) for a, b in gaps]

    @functools.cached_property
    def edges(self) -> list[RecordStarts | RecordEnds]:
        """Where the record starts or stops well inside the chapter."""
        comparison, periods, coverage = (
            self.comparison,
            self.comparison.periods,
            self.comparison.coverage,
        )
        late, early = coverage.starts_late(self.indices[0]), coverage.stops_early(self.indices[-1])
        if periods.kind is PeriodKind.SLEEP:  # The log stops before the night, however late.
            early |= self.indices.stop == len(periods)
        if self.stretch:
            late |= periods.day[0] > self.day
            early |= periods.day[-1] < self.day + self.days - 1
        edges: list[RecordStarts | RecordEnds] = []
        if late:
            first = comparison.record.start(periods.first[0])
            edges.append(RecordStarts(time=first, instants=self._instants))
        if early:
            kind = LogEnds if coverage.outlasts_the_subject else RecordEnds
            kind = kind if comparison.setup.now is None else SoFar
            edges.append(
                kind(time=comparison.record.moment(coverage.ends), instants=self._instants)
            )
        return edges

    @property
    def _instants(self) -> np.ndarray:
        return self.comparison.record.timeline.instant[self.comparison.periods.owned]

    def _night_end(self) -> datetime.datetime | None:
        """When the next period's text gets up, which after a broken night is its last part."""
        periods, index = self.comparison.periods, self.indices[0]
        if self.stretch or not periods.closes[index] or index + 1 == len(periods):
            return None
        return self.comparison.record.end(int(periods.waking[index + 1]))

    def _bounds(self) -> tuple[datetime.datetime, datetime.datetime]:
        record, periods, index = self.comparison.record, self.comparison.periods, self.indices[0]
        if self.stretch:
            start = self.day * DAY + self.comparison.setup.scheme.day_start
            return record.moment(start), record.moment(start + self.days * DAY)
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
        return [Chapter(comparison, range(i, i + 1)) for i in range(len(periods))]
    firsts = np.maximum.accumulate(_first_days(periods.day, stretch))
    edges = [*np.unique(firsts, return_index=True)[1].tolist(), len(periods)]
    return [Chapter(comparison, range(a, b), stretch) for a, b in itertools.pairwise(edges)]


def _first_days(days: np.ndarray, stretch: PeriodKind | None) -> np.ndarray:
    """The first date of the week or month of each date, or with no `stretch` the date itself."""
    if stretch is PeriodKind.MONTH:
        return days.astype("M8[D]").astype("M8[M]").astype("M8[D]").astype(np.int64)
    return days - weekday_of(days) if stretch else days


def _without_long_silences(chapters: list[Chapter]) -> Iterator[Chapter]:
    """A long run of empty periods is told by its first alone, and only if it is a gap.

    A run that lasts until the present is told by its last, which says how long it has been.
    """
    for has_events, group in itertools.groupby(chapters, lambda chapter: bool(chapter.positions)):
        run = list(group)
        if has_events or len(run) <= _LONGEST_EMPTY_RUN:
            yield from run
        elif run[-1] is chapters[-1] and run[0].comparison.setup.now is not None:
            yield run[-1]
        elif run[0].comparison.coverage.gaps_in(run[0].indices[0]):
            yield run[0]


def on_day(chapters: list[Chapter], day: datetime.date | str, source: str) -> list[Chapter]:
    """The periods that go by a date: a day of `last` is the latest."""
    if day == "last":
        latest = max(chapter.day for chapter in chapters)
        return [chapter for chapter in chapters if chapter.day == latest]
    number = day_number(day)
    found = [c for c in chapters if 0 <= number - c.day < c.days]
    if not found:
        first, last = (pick(chapters, key=lambda c: c.day).date for pick in (min, max))
        nearest = min(chapters, key=lambda chapter: abs(chapter.day - number)).date
        none = (
            "no case starts on" if chapters[0].comparison.periods.are_cases else "no period goes by"
        )
        raise InputError(
            f"{source}: {none} {date_of(number)}. "
            f"They run from {first} to {last}; try --day={nearest}."
        )
    return found
