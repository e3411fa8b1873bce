"""Series of numbers, judged as metrics. See docs/metrics.md."""

import dataclasses
import datetime
import itertools
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from narrative.claims.metrics import ClockChange
from narrative.data.calendar import JITTER, LENGTHS, Calendar
from narrative.data.series import Series
from narrative.data.times import Now, instant_of, on_the_clock
from narrative.errors import InputError
from narrative.mining import Rule
from narrative.noticing.metrics.metric import Metric
from narrative.noticing.metrics.stretches import numbers_of, periods_of, whole_of
from narrative.options import Options
from narrative.planning.crowds import Crowd
from narrative.planning.outbreaks import outbreaks
from narrative.planning.troubles import troubles_of
from narrative.telling.metrics.accounts import Doubts, Period
from narrative.telling.metrics.incidents import Troubles
from narrative.telling.topic import Account, Topic

_PERIODS = ("hour", "day", "week", "month")
_MOST_LINKED = 12  # metrics; the pairs grow as their square
_NO_ZONE = (
    "The clocks seem to change in this file, whose times have no zone. Name the zone with "
    "--timezone, as in --timezone=Europe/Paris."
)


class Metrics(Topic):
    noun = "a metric"
    refuses: ClassVar = {
        "pronouns": "Name the metric with --name.",
        **dict.fromkeys(("domain", "preset"), "Drop it."),
        **dict.fromkeys(("watch", "ignore"), "Pick series with --column."),
    }

    def __init__(self, data: list[Series], history: list[Series] | None, options: Options) -> None:
        super().__init__(
            data, history, options if len(data) == 1 else dataclasses.replace(options, heading=None)
        )
        self.metrics: list[Metric] = []  # all that bear on what is told
        self.told: list[Metric] = []

    def _judge(self) -> None:
        options, history, usable = self.options, self.history, _usable(self.data)
        named = [one for one in usable if options.subject in (None, one.name)]
        if not named:
            some = ", ".join(repr(one.name) for one in usable[:5]) + ", …" * (len(usable) > 5)
            raise InputError(
                f"{usable[0].source}: no series is called {options.subject!r}. There is {some}."
            )
        if options.name is not None and len(named) > 1:
            raise InputError(f"--name cannot serve {len(named)} series. Pick one with --column.")
        past = {} if history is None else {one.name: one for one in _usable(history)}
        if len(usable) == len(past) == 1:
            past = {usable[0].name: next(iter(past.values()))}
        for own in usable if len(usable) <= _MOST_LINKED else named:
            if past and own.name not in past:
                raise InputError(
                    f"The history has no values of {own.name!r}. Pick a series with --column."
                )
            self.metrics.append(Metric(own, past.get(own.name), _now(options.now, own), options))
        self.told = [metric for metric in self.metrics if options.subject in (None, metric.name)]
        for metric in self.told:
            for leader in _leaders(metric, self.metrics):
                metric.follow(leader)
        self.warnings += self._doubts()

    def periods(self) -> Iterator[Period]:
        self._judge()
        others = self.metrics if len(self.metrics) <= _MOST_LINKED else []
        for picked in self._picked():
            for stretch in periods_of(*picked):
                if any(isinstance(one.claim, ClockChange) for one in stretch.found):
                    self.warnings.append(_NO_ZONE)
                yield Period(stretch, others, self.options)

    def incidents(self) -> Iterator[Account]:
        self._judge()
        crowd = Crowd(len(self.told))
        found = [one for picked in self._picked() for one in troubles_of(*picked, bool(crowd))]
        if not any(one.asked for one in found):
            wholes = (whole_of(*picked) for picked in self._picked())
            doubted = (one for one in wholes if one.start < one.end and any(one.doubts()))
            return (Doubts([one], self.options) for one in doubted)
        if self.options.subject:
            found = [
                dataclasses.replace(one, remarks=[*one.stretch.alongside(self.metrics)])
                for one in found
            ]
        joined = outbreaks(found, crowd, self.options.earlier_only)
        return (Troubles(one, self.options) for one in joined)

    def overviews(self) -> Iterator[Account]:
        raise InputError(
            "--overview is for logs of events. For a metric, truce-caption FILE tells its whole "
            "course, and --metric --incidents tells all that was unusual in it."
        )

    def rules(self) -> dict[str | None, list[Rule]]:
        """For each series, the rules of its own moves, and those from other series' moves."""
        self._judge()
        return {
            metric.name if len(self.metrics) > 1 else None: metric.moves.rules(
                [leader.moves for leader in _leaders(metric, self.metrics)]
            )
            for metric in self.told
        }

    def _picked(self) -> Iterator[tuple[Metric, Calendar, range | None]]:
        calendars = [_calendar(metric, self.options.period) for metric in self.told]
        return zip(
            self.told, calendars, _wanted(self.options.day, self.told, calendars), strict=True
        )

    def _doubts(self) -> Iterator[str]:
        if self.options.seed:
            yield "--seed has no effect on a metric's text."
        for metric in (one for one in self.told if one.readings.misread):
            yield (
                f"{metric.name!r} is read as a counter, and {metric.readings.misread} of its "
                "readings, which the next one undoes, are passed over. If it is no counter, pass "
                "--aggregate=mean."
            )
        if empty := [one.name for one in self.data if np.isnan(one.values).all()]:
            yield f"{len(empty)} of the series, such as {empty[0]!r}, hold no value to tell."


TOPIC = Metrics


def _usable(series: Sequence[Series]) -> list[Series]:
    source = series[0].source if series else "the series"
    if any(one.times is None for one in series):
        raise InputError(
            f"{source}: the values have no dates, so they have no routine. Name the column of "
            "times with --time_column, or describe them with truce-caption --window=N."
        )
    if not (usable := [one for one in series if not np.isnan(one.values).all()]):
        raise InputError(f"{source}: every value is missing, so there is nothing to tell.")
    return usable


def _now(now: Now | None, series: Series) -> int | None:
    if now is None:
        return None
    offset = None if series.offsets is None else int(series.offsets[-1])
    return instant_of(on_the_clock(now, series.timezone, offset))


def _leaders(metric: Metric, metrics: Sequence[Metric]) -> list[Metric]:
    place = metric.grid.calendar, metric.grid.periods
    others = [one for one in metrics if one is not metric and len(metrics) <= _MOST_LINKED]
    return [one for one in others if (one.grid.calendar, one.grid.periods) == place]


def _calendar(metric: Metric, period: str | None) -> Calendar:
    """That of the texts."""
    own, where = metric.grid.calendar, f"{metric.readings.series.source}: {metric.name!r}"
    if period not in (None, *_PERIODS):
        raise InputError(
            f"A metric has no period {period!r}. Use hour, day, week or month, or leave it out."
        )
    if period and JITTER * LENGTHS[period] < metric.readings.step:
        raise InputError(f"{where} has less than one value for each {period}. Drop --period.")
    if own.day_start and (own.dated or (period or own.period) not in ("day", "week")):
        raise InputError(f"{where} is not told by the hours of a day. Drop --day_start.")
    return Calendar(period or own.period, day_start=own.day_start)


def _wanted(
    day: datetime.date | str | None, told: Sequence[Metric], calendars: Sequence[Calendar]
) -> list[range | None]:
    """For each metric, the periods that `day` picks."""
    if day is None:
        return [None] * len(told)
    spans = list(itertools.starmap(numbers_of, zip(told, calendars, strict=True)))
    if day == "last":
        latest = max(one.now or one.last for one in told)
        wanted = [range(n, n + 1) for n in (int(one.slot_of(latest)) for one in calendars)]
    else:
        wanted = [calendar.of_date(day) for calendar in calendars]
    if not any(a.start < b.stop and b.start < a.stop for a, b in zip(wanted, spans, strict=True)):
        readings = told[0].readings
        start, end = (readings.moment(time).date() for time in (told[0].start, told[0].last))
        raise InputError(
            f"{readings.series.source}: no period holds {day}. "
            f"The values run from {start} to {end}."
        )
    return [*wanted]
