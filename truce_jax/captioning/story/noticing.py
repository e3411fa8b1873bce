"""All the claims that a story may make at a level of detail, and which is the main thing."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from narrative.claims.claim import Claim
from narrative.claims.courses import (
    Constant,
    Count,
    Missing,
    Range,
    Several,
    Step,
    Trendless,
    turns_twice,
)
from narrative.claims.series import (
    MOSTLY,
    PACES,
    Excursion,
    Extreme,
    Highest,
    Level,
    Lowest,
    Movement,
    SeriesClaim,
    Stretch,
    Value,
)
from narrative.claims.standings import USUAL
from narrative.noticing import years
from truce_jax.captioning.story import changes, ending
from truce_jax.captioning.story.course import Leg, ends_of, keeps, legs_of, restless, size_of, trend
from truce_jax.captioning.story.cycle import cycles_of
from truce_jax.captioning.story.moves import is_trendless
from truce_jax.captioning.story.spikes import Found, set_spikes_apart, to_name
from truce_jax.captioning.story.trace import Trace, quantiles
from truce_jax.series import scaling
from truce_jax.series.chart import FEWEST_POINTS

SPIKES = Excursion, Several
_MOST_SPIKES = {"brief": 1, "normal": 2, "full": 5}  # the most that are named, in each direction
_PASSED_BY = 0.25  # of the chart's height
_GAP = 0.1  # of the time
_CLEARLY = 1.1  # A move is marked as the main one if it is so much larger than any other.


@dataclasses.dataclass(frozen=True)
class Noticed:
    """The course is in `legs`, or in `throughout` if it has one level. A cycle may replace it."""

    claims: Sequence[Claim]  # those that the outline places by their kind
    _: dataclasses.KW_ONLY
    legs: Sequence[Leg] = ()
    throughout: Sequence[SeriesClaim] = ()
    records: Mapping[int, Extreme] = dataclasses.field(default_factory=dict)  # at the legs' ends
    end: Sequence[SeriesClaim] = ()  # the last value and how it stands, or an unfinished period
    lead: SeriesClaim | None = None  # the spike, step or overall change that opens the story
    main: Leg | None = None  # the largest move, where a reader could tell that it is
    exact: Sequence[int] = ()  # the rows whose figures must differ where their values do

    @property
    def spike_leads(self) -> bool:
        return isinstance(self.lead, SPIKES)


def notice(trace: Trace, detail: str, *, latest: bool) -> Noticed:
    """Only the `latest` window of a series can end in an unfinished period."""
    extremes = np.array([trace.outline.values.min(), trace.outline.values.max()])
    constant = not np.ptp(scaling.to_axis(extremes))
    if len(trace.values) < FEWEST_POINTS or constant:
        return Noticed(_few(trace, constant), exact=(trace.row(0), trace.final))
    unfinished = ending.unfinished(trace) if latest else None
    if unfinished:
        trace.set_apart([(trace.last, trace.last)])
    found = set_spikes_apart(trace)
    towers = found and found[0].height >= 2 * trace.span  # On the chart, it flattens all the rest.
    legs = legs_of(trace, "brief" if towers and detail != "full" else detail)
    cycles, spikes = cycles_of(trace, legs, detail), to_name(trace, found, _MOST_SPIKES[detail])
    main = max(legs, key=size_of) if any(map(size_of, legs)) else None
    spike_leads = _spike_leads(trace, found, alone=not main and not cycles)
    lead = spikes[0] if spike_leads else _lead(trace, legs, main, detail)
    claims = [*spikes, *cycles, *_gap(trace, detail)]
    end: list[SeriesClaim] = [unfinished] if unfinished else []
    if not unfinished:
        said = spikes if spike_leads or detail != "brief" else []
        claims += _passed_by(trace, legs, said, bool(cycles), detail)
        end = [_value(trace, trace.final), ending.standing(trace, legs, cycles)]

    def sized(leg: Movement) -> Movement:
        """The main move and the latest get sizes, unless the end compares the same two points."""
        if leg.manner in PACES or (leg.end == trace.final and leg.start in end[-1].quotes):
            return leg
        is_latest = leg.end == trace.final and detail == "normal"
        wanted = (
            leg is (lead if isinstance(lead, Movement) else main) or is_latest or detail == "full"
        )
        return changes.sized(leg, trace.scale, halving_only=not wanted)

    told, throughout = [], []
    if len(legs) == 1 and isinstance(legs[0], Stretch):
        throughout = list(_throughout(trace, legs[0], detail, bool(cycles), bool(spikes)))
    else:
        told = [sized(leg) if isinstance(leg, Movement) else _said_of(leg, legs) for leg in legs]
    marked = main and not lead and told and _stands_out(trace, legs, main)
    yearly = years.latest(trace.series) if detail == "full" and not unfinished else ()
    return Noticed(
        [*claims, *yearly],
        legs=told,
        throughout=throughout,
        records={one.time: one for one in ending.records(trace, legs, detail)},
        end=end,
        lead=sized(lead) if isinstance(lead, Movement) else lead,
        main=told[legs.index(main)] if main and marked else None,
        exact=[trace.row(0), *(row for claim in (*claims, *legs, *end) for row in claim.quotes)],
    )


def _value(trace: Trace, row: int) -> Value:
    return trace.claim(Value, time=row, value=trace.at(row), quotes=(row,))


def _few(trace: Trace, constant: bool) -> list[SeriesClaim]:
    rows = trace.row(0), trace.final
    if constant and len(trace.values) > 1:
        return [trace.claim(Constant, start=rows[0], end=rows[1], value=trace.at(rows[0]))]
    values = [_value(trace, row) for row in dict.fromkeys(rows)]
    return [trace.claim(Count, count=len(values)), *values]


def _spike_leads(trace: Trace, found: list[Found], *, alone: bool) -> bool:
    if not found:
        return False
    extreme = trace.values.max() if found[0].up else trace.values.min()
    return trace.values[found[0].place] == extreme and (alone or found[0].height >= trace.span)


def _lead(trace: Trace, legs: list[Leg], main: Leg | None, detail: str) -> SeriesClaim | None:
    """The largest step if it is the last change, or else the overall change of many moves."""
    if main is None:
        return None
    place = legs.index(main)
    rest = legs[place + 1 :]
    if place and isinstance(main, Step) and len(rest) < 2 and all(keeps(one, main) for one in rest):
        return main if place > 1 or detail == "brief" else None
    overall = trend(trace, 0, trace.last)
    is_rough = any(isinstance(leg, Movement) and leg.about for leg in legs)
    by_step = isinstance(main, Step) and size_of(main) >= size_of(overall) / 2
    far = abs(trace.values[trace.last] - trace.values[0]) >= trace.span / 2
    many = len(legs) > 2 and detail != "brief"
    return overall if many and far and not (is_rough or by_step) else None


def _stands_out(trace: Trace, legs: list[Leg], main: Leg) -> bool:
    """Rough figures or shared times would leave a reader unable to rank the moves."""
    if (isinstance(main, Movement) and main.about) or trace.shares_times(0, len(trace.values)):
        return False
    return all(size_of(main) >= _CLEARLY * size_of(leg) for leg in legs if leg is not main)


def _said_of(leg: Leg, legs: list[Leg]) -> Leg:
    """The most that can be said of a stretch, given the legs around it."""
    if not isinstance(leg, Stretch):
        return leg
    place, (low, high) = legs.index(leg), map(leg.at, leg.quotes)
    if place and keeps(leg, legs[place - 1]):
        return _restated(Level, leg, value=leg.at(leg.rough[0]), near=isinstance(leg, Level))
    if low == high:
        return _restated(Constant, leg, value=low, mostly=bool((leg.values != low).any()))
    if isinstance(leg, Level):
        return leg
    if restless(leg) and any(isinstance(one, Step) and leg.rough[0] in one.sides for one in legs):
        return _around(leg)
    return _range(leg, swings=turns_twice(leg.values / 2))


def _around(leg: Stretch) -> Stretch:
    """As in "fluctuated around 34" or, of a rare count, "stayed at 0 most of the time"."""
    middle = leg.at(leg.rough[0])
    if np.mean(leg.values == middle) >= MOSTLY:
        return _restated(Constant, leg, value=middle, mostly=True)
    if middle in map(leg.at, leg.quotes):  # Rainfall is often 0, but is not around it.
        return _restated(Range, leg, swings=True)
    return _restated(Level, leg, value=middle, near=False)


def _range(leg: Stretch, swings: bool | None = None) -> Range:
    low, high = map(leg.at, leg.quotes)
    mostly = bool(leg.values.min() < low or leg.values.max() > high)
    return _restated(Range, leg, low=low, high=high, mostly=mostly, swings=swings)


def _restated(kind: type[Any], leg: Stretch, **fields: Any) -> Any:
    shared = {field.name: getattr(leg, field.name) for field in dataclasses.fields(Stretch)}
    return kind(**shared, **fields)


def _throughout(
    trace: Trace, leg: Stretch, detail: str, cyclic: bool, spiky: bool
) -> Iterator[SeriesClaim]:
    """A series with one level: a cycle with no trend, a line that is flat on its axis, or noise."""
    flat, (low, high) = isinstance(leg, Level), map(leg.at, leg.quotes)
    if cyclic and not flat:
        return
    if flat and low != high and trace.chart.axis is not None:
        yield from (leg, _range(leg))
    elif low == high or not turns_twice(leg.values / 2):
        yield _said_of(leg, [leg])
    else:
        yield (around := _around(leg))
        # Its extremes get a sentence and their dates, if they are the series' own.
        dated = detail != "brief" and leg.end == trace.final and not _range(leg).mostly
        if not dated and not isinstance(around, Constant):
            yield _range(leg)
        if not spiky and is_trendless(trace):
            yield _restated(Trendless, leg)
        for kind, row in zip((Lowest, Highest), leg.quotes if dated else (), strict=False):
            if leg.at(row) != leg.at(leg.rough[0]):
                yield trace.claim(kind, time=row, value=leg.at(row), start=leg.start, end=leg.end)


def _passed_by(
    trace: Trace, legs: list[Leg], spikes: list[SeriesClaim], cyclic: bool, detail: str
) -> Iterator[SeriesClaim]:
    """An extreme that is neither a corner nor a spike may still be the first thing seen."""
    rows = [trace.final, *(row for spike in spikes for row in spike.quotes)]
    for before, leg in zip([None, *legs], legs, strict=False):
        by_its_level = isinstance(leg, Level) or (isinstance(before, Step) and restless(leg))
        lone = isinstance(leg, Stretch) and cyclic and len(legs) == 1
        rows += leg.rough if by_its_level or lone else ends_of(leg)
    values = trace.values
    told = [values[trace.index(row)] for row in rows]
    told += quantiles(values, *USUAL) if cyclic else []
    least = _PASSED_BY * trace.full_span * (2 if detail == "brief" else 1)
    for kind, place in ((Lowest, values.argmin()), (Highest, values.argmax())):
        if np.min(kind.sign * (values[place] - np.array(told))) >= least:
            row = trace.row(place)
            yield trace.claim(kind, time=row, value=trace.at(row), quotes=(row,))


def _gap(trace: Trace, detail: str) -> Iterator[Missing]:
    """Dates may thin out by design, and steps may lie on a logarithmic axis. Neither is a gap."""
    steps = np.diff(trace.time)
    longest = int(steps.argmax())
    beside = np.delete(steps, longest)[max(longest - 1, 0) : longest + 1].max()
    start, end = trace.row(longest), trace.row(longest + 1)
    missing = trace.series.times is not None or end - start > 1
    wide = steps[longest] >= max(_GAP, 5 * trace.spacing, 1.5 * beside)
    if wide and missing and detail != "brief":
        yield trace.claim(Missing, start=start, end=end)
