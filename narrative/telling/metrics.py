"""From series of numbers to their stories, incidents and rules. See docs/metrics.md."""

import dataclasses
import datetime
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from narrative.data.calendar import JITTER, LENGTHS, Calendar
from narrative.data.series import Series
from narrative.data.times import DAY, Now, on_the_clock
from narrative.errors import InputError
from narrative.language import get_language
from narrative.mining import Rule
from narrative.noticing.metrics.facts import as_dicts
from narrative.noticing.metrics.metric import Metric, Options
from narrative.planning import metric_accounts as accounts
from narrative.planning.metric_accounts import Account
from narrative.planning.ranking import RankedT, ranked
from narrative.telling.legacy import Incident, keywords
from narrative.telling.metric_story import MetricStory, curves
from narrative.telling.topic import Topic
from narrative.writing.metrics import texts
from narrative.writing.sentences import Sentence

_PERIODS = ("hour", "day", "week", "month")
_MOST_LINKED = 12  # metrics; the pairs grow as their square


@dataclasses.dataclass(frozen=True, kw_only=True)
class _Request(Options):
    """The keywords of the functions below, which mean what the flags of `truce-narrate` mean."""

    period: str | None = None
    day: datetime.date | str | None = None
    now: Now | None = None
    subject: str | None = None  # The other series are kept for links.
    most_unusual: int | None = None
    lang: str = "en"
    name: str | None = None
    heading: str | None = None  # what to call a lone series that has no name worth telling

    def judged(
        self, series: Sequence[Series], history: Sequence[Series] | None
    ) -> tuple[list[Metric], list[Metric]]:
        """All the metrics that bear on what is told, and those to tell."""
        get_language(self.lang)
        usable = _usable(series)
        named = [one for one in usable if self.subject in (None, one.name)]
        if not named:
            some = ", ".join(repr(one.name) for one in usable[:5]) + ", …" * (len(usable) > 5)
            raise InputError(
                f"{usable[0].source}: no series is called {self.subject!r}. There is {some}."
            )
        if self.name is not None and len(named) > 1:
            raise InputError(f"One name cannot serve {len(named)} series. Pick one with --column.")
        past = {} if history is None else {one.name: one for one in _usable(history)}
        if len(usable) == len(past) == 1:
            past = {usable[0].name: next(iter(past.values()))}
        metrics = []
        for own in usable if len(usable) <= _MOST_LINKED else named:
            if past and own.name not in past:
                raise InputError(
                    f"The history has no values of {own.name!r}. Pick a series with --column."
                )
            metrics.append(Metric(own, past.get(own.name), _now(self.now, own), self))
        told = [metric for metric in metrics if self.subject in (None, metric.name)]
        for metric in told:
            for leader in _leaders(metric, metrics):
                metric.follow(leader)
        return metrics, told

    def picked(self, told: Sequence[Metric]) -> Iterator[tuple[Metric, Calendar, range | None]]:
        calendars = [_calendar(metric, self.period) for metric in told]
        return zip(told, calendars, _wanted(self.day, told, calendars), strict=True)

    def wording(self, series: Sequence[Series]) -> tuple[str, str | None, str | None]:
        return self.lang, self.name, self.heading if len(series) == 1 else None

    def first(self, found: list[RankedT]) -> list[RankedT]:
        return found if self.most_unusual is None else ranked(found, self.most_unusual)


def narrate_metrics(
    series: Sequence[Series], history: Sequence[Series] | None = None, **options: Any
) -> list[MetricStory]:
    """Tells each period of each series, series by series and in time order.

    `series` and `history` come from `narrative.reading.read_series`. The `options` are named after
    the flags of `truce-narrate --metric`, such as `day`, `now`, `most_unusual` and `lang`.
    """
    request = _Request(**options)
    metrics, told = request.judged(series, history)
    found = [one for picked in request.picked(told) for one in accounts.period_accounts(*picked)]
    stories = []
    for account in request.first(found):
        if 1 < len(metrics) <= _MOST_LINKED:
            account = accounts.alongside(account, metrics)
        title, sentences = texts.period_text(account, *request.wording(series))
        shared = _shared([account], [sentences], request.lang)
        stories.append(MetricStory(title=title, account=account, **shared))
    return stories


def metric_incidents(
    series: Sequence[Series], history: Sequence[Series] | None = None, **options: Any
) -> list[Any]:
    """Tells each episode once, in time order. The arguments are those of `narrate_metrics`."""
    request = _Request(**options)
    metrics, told = request.judged(series, history)
    found = [one for picked in request.picked(told) for one in accounts.incident_accounts(*picked)]
    if request.subject:
        found = [accounts.alongside(one, metrics) for one in found]
    incidents = []
    groups = accounts.together(found) or [
        [one] for picked in request.picked(told) for one in accounts.unjudged(*picked)
    ]
    for group in groups:
        title, sentences = texts.incident_text(group, *request.wording(series))
        readings, names = group[0].metric.readings, dict.fromkeys(one.metric.name for one in group)
        incidents.append(
            Incident(
                title=title,
                start=readings.moment(min(one.start for one in group)),
                end=readings.moment(max(one.end for one in group)),
                severity=group[0].severity,
                surprise=group[0].surprise,
                over=all(one.over for one in group),
                subjects=tuple(names) if len(names) > 1 else (),
                **_shared(group, sentences, request.lang),
            )
        )
    return request.first(incidents)


def metric_rules(series: Sequence[Series], **options: Any) -> dict[str | None, list[Rule]]:
    """For each series, the rules of its own moves, and those from other series' moves."""
    metrics, told = _Request(**options).judged(series, None)
    return {
        metric.name if len(metrics) > 1 else None: metric.moves.rules(
            [leader.moves for leader in _leaders(metric, metrics)]
        )
        for metric in told
    }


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
    return int(np.datetime64(on_the_clock(now, series.timezone, offset), "us").astype(np.int64))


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
    spans = list(itertools.starmap(accounts.periods_of, zip(told, calendars, strict=True)))
    if day == "last":
        first = last = max(one.now or one.last for one in told)
    else:
        try:
            date = datetime.date.fromisoformat(day) if isinstance(day, str) else day
        except ValueError:
            raise InputError(
                f"{day!r} is not a day. Write it as YYYY-MM-DD, or as 'last'."
            ) from None
        first = int(np.datetime64(date, "D").astype(np.int64)) * DAY
        last = first + DAY - 1
    wanted = []
    for calendar in calendars:  # A day or a week goes by the date on which it starts.
        opening = first if LENGTHS[calendar.period] < DAY else last
        wanted.append(range(int(calendar.slot_of(opening)), int(calendar.slot_of(last)) + 1))
    if not any(a.start < b.stop and b.start < a.stop for a, b in zip(wanted, spans, strict=True)):
        readings = told[0].readings
        start, end = (readings.moment(time).date() for time in (told[0].start, told[0].last))
        raise InputError(
            f"{readings.series.source}: no period holds {day}. "
            f"The values run from {start} to {end}."
        )
    return [*wanted]


def _shared(
    group: Sequence[Account], sentences: Sequence[Sequence[Sentence]], lang: str
) -> dict[str, Any]:
    """The fields that stories and incidents fill alike."""
    facts = [
        fact | ({"subject": account.metric.name} if len(group) > 1 else {})
        for account in group
        for finding in account.told
        for fact in as_dicts(finding, account.metric.readings)
    ]
    charts = functools.partial(_charts, group[: texts.MOST_NAMED], sentences)
    return {
        "subject": group[0].metric.name,
        "facts": facts,
        "lang": lang,
        "charts": charts,
        "body": sentences,
    }


def _charts(group: Sequence[Account], sentences: Sequence[Sequence[Sentence]]) -> list[Any]:
    evidence = [one for own in sentences for sentence in own for one in sentence.marks]
    return [curves(account, evidence) for account in group]


class Metrics(Topic):
    noun = "a metric"
    refuses: ClassVar = {
        "pronouns": "Name the metric with --name.",
        **dict.fromkeys(("domain", "preset"), "Drop it."),
        **dict.fromkeys(("watch", "ignore"), "Pick series with --column."),
    }

    def periods(self) -> Iterable[Any]:
        return self._warned(
            narrate_metrics(self.data, self.history, **keywords(self.options, "seed"))
        )

    def incidents(self) -> Iterable[Any]:
        return self._warned(
            metric_incidents(self.data, self.history, **keywords(self.options, "seed"))
        )

    def overviews(self) -> Iterable[Any]:
        raise InputError(
            "--overview is for logs of events. For a metric, truce-caption FILE tells its whole "
            "course, and --metric --incidents tells all that was unusual in it."
        )

    def rules(self) -> dict[str | None, list[Rule]]:
        return metric_rules(self.data, **keywords(self.options, "seed"))

    def _warned(self, told: list[Any]) -> list[Any]:
        if empty := [one.name for one in self.data if np.isnan(one.values).all()]:
            self.warnings.append(
                f"{len(empty)} of the series, such as {empty[0]!r}, hold no value to tell."
            )
        if any(fact["label"] == "clock change" for one in told for fact in one.facts):
            self.warnings.append(
                "The clocks seem to change in this file, whose times have no zone. Name the zone "
                "with --timezone, as in --timezone=Europe/Paris."
            )
        return told


TOPIC = Metrics
