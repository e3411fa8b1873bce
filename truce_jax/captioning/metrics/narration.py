"""The whole pipeline, from series to their stories."""

import dataclasses
import datetime
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.errors import InputError
from narrative.mining import Rule
from narrative.reading import Series
from narrative.realization import get_language
from truce_jax.captioning.captioner import Captioner
from truce_jax.captioning.metrics import silences, wording
from truce_jax.captioning.metrics.departures import Yardstick
from truce_jax.captioning.metrics.events import LABELS, OTHER, UNSEEN, Events
from truce_jax.captioning.metrics.grid import Grid
from truce_jax.captioning.metrics.habits import Habits, Pairing
from truce_jax.captioning.metrics.levels import Levels
from truce_jax.captioning.metrics.peers import Peers
from truce_jax.captioning.metrics.periods import calendar_for
from truce_jax.captioning.metrics.selection import MEMORY, Selector
from truce_jax.captioning.metrics.story import Account, MetricStory

THRESHOLD = 0.01
_MOST_LINKED = 12  # metrics; the pairs grow as their square
_LONGEST_SILENCE = 7  # Further empty periods in a row get no text.


def narrate_metrics(
    series: Sequence[Series],
    history: Sequence[Series] | None = None,
    *,
    period: str | None = None,
    day_start: float | None = None,
    day: datetime.date | str | None = None,
    subject: str | None = None,
    most_unusual: int | None = None,
    threshold: float | None = None,
    earlier_only: bool = False,
    lang: str = "en",
    name: str | None = None,
    heading: str | None = None,
) -> list[MetricStory]:
    """Tells each period of each series, series by series and in time order.

    `series` and `history` come from `narrative.reading.read_series`. `subject` tells one series
    and keeps the others for links. The other options are those of `narrative.narrate`.
    """
    get_language(lang)
    if most_unusual is not None and most_unusual < 1:
        raise InputError(f"--most_unusual is {most_unusual}. Give 1 or more.")
    threshold = THRESHOLD if threshold is None else threshold
    if not 0 <= threshold <= 1:
        raise InputError(f"The threshold {threshold} is not a probability. Give one from 0 to 1.")
    metrics = _metrics(series, history, period, day_start, earlier_only)
    told = _named(metrics, subject)
    if name is not None and len(told) > 1:
        raise InputError(f"One name cannot serve {len(told)} series. Pick one with --column.")
    date = _date(day, told)
    linked = len(metrics) <= _MOST_LINKED
    accounts = [
        account
        for metric in (metrics if linked else told)
        for account in _accounts(metric, metrics if linked else [], date, threshold)
    ]
    grids = [metric.events.grid for metric in told]
    accounts = [a for a in (_alongside(accounts) if linked else accounts) if a.grid in grids]
    if day == "last":  # An hour or a minute is one of a date's many periods.
        accounts = [one for one in accounts if one.period == one.grid.periods[-1]]
    if not accounts:
        first, last = grids[0].moment(0).date(), grids[0].moment(-1).date()
        raise InputError(
            f"{series[0].source}: no period holds {date}. The values run from {first} to {last}."
        )
    if most_unusual is not None:
        accounts = sorted(accounts, key=lambda one: -one.surprise)
    heading = heading if len(metrics) == 1 else None
    return [wording.tell(one, lang, name, heading) for one in accounts[:most_unusual]]


def metric_rules(
    series: Sequence[Series],
    *,
    period: str | None = None,
    day_start: float | None = None,
    subject: str | None = None,
) -> dict[str | None, list[Rule]]:
    """For each series, the rules of its own events, and those from other series' events."""
    metrics = _metrics(series, None, period, day_start, earlier_only=False)
    others = metrics if len(metrics) <= _MOST_LINKED else []
    return {
        metric.events.grid.series.name if len(metrics) > 1 else None: [
            *metric.rules(),
            *(rule for pairing in _pairings(metric, others) for rule in pairing.rules()),
        ]
        for metric in _named(metrics, subject)
    }


def _metrics(
    series: Sequence[Series],
    history: Sequence[Series] | None,
    period: str | None,
    day_start: float | None,
    earlier_only: bool,
) -> list[Habits]:
    usable, captioner, metrics = _usable(series), Captioner.load(), []
    past = None if history is None else {one.name: one for one in _usable(history)}
    for own in usable:
        base = own
        if past is not None:
            only = len(usable) == len(past) == 1
            if own.name not in past and not only:
                raise InputError(
                    f"The history has no values of {own.name!r}. Pick a series with --column."
                )
            base = next(iter(past.values())) if only else past[own.name]
        calendar = calendar_for([own, base], period, day_start)
        routine = Events.of(known := Grid(base, calendar), captioner, known.axis)
        events = routine if base is own else Events.of(Grid(own, calendar), captioner, known.axis)
        metrics.append(Habits(events, routine, Peers.of(known, earlier_only)))
    return metrics


def _usable(series: Sequence[Series]) -> list[Series]:
    source = series[0].source if series else "the series"
    if any(one.times is None for one in series):
        raise InputError(
            f"{source}: the values have no dates, so they have no routine. Name the column of "
            "times with --time_column, or describe them with truce-caption --window=N."
        )
    usable = [one for one in series if not np.isnan(one.values).all()]
    if not usable:
        raise InputError(f"{source}: every value is missing, so there is nothing to tell.")
    return usable


def _named(metrics: list[Habits], subject: str | None) -> list[Habits]:
    series = [metric.events.grid.series for metric in metrics]
    named = [m for m, one in zip(metrics, series, strict=True) if subject in (None, one.name)]
    if not named:
        some = ", ".join(repr(one.name) for one in series[:5]) + ", …" * (len(series) > 5)
        raise InputError(f"{series[0].source}: no series is called {subject!r}. There is {some}.")
    return named


def _date(day: datetime.date | str | None, metrics: list[Habits]) -> datetime.date | None:
    if day == "last":
        grids = [metric.events.grid for metric in metrics]
        return max(grid.edge(grid.periods[-1] * grid.calendar.slots).date() for grid in grids)
    try:
        return datetime.date.fromisoformat(day) if isinstance(day, str) else day
    except ValueError:
        raise InputError(f"{day!r} is not a day. Write it as YYYY-MM-DD, or as 'last'.") from None


def _pairings(metric: Habits, metrics: Sequence[Habits]) -> list[Pairing]:
    calendar = metric.events.grid.calendar
    return [
        Pairing(other, metric)
        for other in metrics
        if other is not metric and other.events.grid.calendar == calendar
    ]


def _periods_on(grid: Grid, date: datetime.date) -> range:
    calendar = grid.calendar
    ends = np.datetime64(date, "us") + np.array([0, 86_399], "timedelta64[s]")
    if calendar.period not in ("minute", "hour"):  # The day goes by the date on which it starts.
        ends[0] = ends[1]
    first, last = (calendar.slot_of(ends) // calendar.slots).tolist()
    return range(max(first, grid.periods.start), min(last + 1, grid.periods.stop))


def _accounts(
    metric: Habits, metrics: Sequence[Habits], date: datetime.date | None, threshold: float
) -> Iterator[Account]:
    grid, peers = metric.events.grid, metric.peers
    wanted = grid.periods if date is None else _periods_on(grid, date)
    if not wanted:
        return
    yardstick, pairings = Yardstick(peers), _pairings(metric, metrics)
    size = grid.calendar.slots
    selector, recorded, silence = Selector(size, threshold), set(grid.recorded), 0
    for period in range(max(wanted.start - MEMORY, grid.periods.start), wanted.stop):
        silence = 0 if period in recorded else silence + 1
        if silence > _LONGEST_SILENCE and date is None:
            continue
        found = list(silences.gaps(grid, peers, period))
        departures = None if silence else yardstick.departures(grid, period)
        if departures is not None:
            found += Levels(grid, peers, departures).findings()
            found += silences.stuck(grid, peers, period)
            found += metric.findings(departures) if peers.cyclic else ()
            found += (finding for pairing in pairings for finding in pairing.findings(period))
        end = min((period + 1) * size, int(grid.slot[-1]) + 1)
        selection = selector.select(found, end, departures.distance if departures else 1.0)
        if period in wanted and (selection.told or not silence or date is not None):
            labels = metric.events.labels[metric.events.row(period)]
            yield Account(
                grid=grid,
                period=period,
                routine=peers,
                peers=grid.recorded[:0] if departures is None else departures.peers,
                findings=selection.told,
                untold=selection.untold,
                surprise=selection.surprise,
                events=int((~np.isin(labels, [UNSEEN, LABELS.index(OTHER)])).sum()),
            )


def _alongside(accounts: list[Account]) -> list[Account]:
    """Notes, in each account, the other metrics with a finding at the time of one of its own."""
    unusual: dict[object, list[Account]] = {}
    for account in accounts:
        if account.findings:
            unusual.setdefault((account.grid.calendar, account.period), []).append(account)

    def names(own: Account) -> tuple[str, ...]:
        return tuple(
            other.grid.series.name
            for other in unusual.get((own.grid.calendar, own.period), ())
            if other is not own
            and any(a.overlap(b.slots) for a, b in itertools.product(own.findings, other.findings))
        )

    return [dataclasses.replace(account, alongside=names(account)) for account in accounts]
