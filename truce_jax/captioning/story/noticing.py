"""All the claims that a story may make at a level of detail, and which is the main thing."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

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
from truce_jax.captioning.story.spikes import leads, set_spikes_apart, to_name
from truce_jax.captioning.story.trace import Trace, quantiles
from truce_jax.series import scaling
from truce_jax.series.chart import FEWEST_POINTS

SPIKES = Excursion, Several
_MOST_SPIKES = {"brief": 1, "normal": 2, "full": 5}  # the most that are named, in each direction
_PASSED_BY = 0.25  # of the chart's height
_GAP = 0.1  # of the time
_CLEARLY = 1.1  # A move is marked as the main one if it is so much larger than any other.


class Noticed:
    """The course is in `legs`, or in `throughout` if it has one level. A cycle may replace it."""

    claims: list[Any]  # those that the outline places by their kind
    legs: Sequence[Leg] = ()
    throughout: Sequence[SeriesClaim] = ()
    end: Sequence[SeriesClaim] = ()  # the last value and how it stands, or an unfinished period
    lead: SeriesClaim | None = None  # the spike, step or overall change that opens the story
    main: Leg | None = None  # the largest move, where a reader could tell that it is

    def __init__(self, trace: Trace, detail: str, *, latest: bool) -> None:
        """Only the `latest` window of a series can end in an unfinished period."""
        self.trace, self.detail, self.brief = trace, detail, detail == "brief"
        self.records: dict[int, Extreme] = {}  # at the legs' ends
        rows = trace.chart.rows
        self.exact: list[int] = []  # the rows whose figures must differ where their values do
        if len(rows) > 1 and scaling.is_constant(trace.values.min(), trace.values.max()):
            span = {"start": trace.first, "end": trace.final}
            self.claims = [trace.claim(Constant, value=trace.at(trace.first), **span)]
            self.exact = [trace.first, trace.final]
        elif len(rows) < FEWEST_POINTS:
            self.exact = rows.tolist()
            values = [trace.point(Value, row) for row in self.exact]
            self.claims = [trace.claim(Count, count=len(values)), *values]
        else:
            self._follow(ending.unfinished(trace) if latest else None)

    @property
    def spike_leads(self) -> bool:
        return isinstance(self.lead, SPIKES)

    def _follow(self, unfinished: SeriesClaim | None) -> None:
        trace, detail = self.trace, self.detail
        if unfinished:
            trace.set_apart([(trace.last, trace.last)])
        found = set_spikes_apart(trace)
        towers = found and found[0].height >= 2 * trace.span  # It flattens all the rest.
        legs = legs_of(trace, "brief" if towers and detail != "full" else detail)
        cycles, spikes = cycles_of(trace, legs, detail), to_name(trace, found, _MOST_SPIKES[detail])
        main = max(legs, key=size_of) if any(map(size_of, legs)) else None
        if found and leads(trace, found[0], alone=not main and not cycles):
            self.lead = spikes[0]
        elif main:
            self.lead = self._opening(legs, main)
        self.claims = [*spikes, *cycles, *self._gap()]
        if unfinished:
            self.end = [unfinished]
        else:
            self.claims += self._passed_by(legs, spikes, bool(cycles))
            self.end = [trace.point(Value, trace.final), ending.standing(trace, legs, cycles)]
        quoted = (row for claim in (*self.claims, *legs, *self.end) for row in claim.quotes)
        self.exact = [trace.first, *quoted]
        self.records = {one.time: one for one in ending.records(trace, legs, detail)}
        if detail == "full" and not unfinished:
            self.claims += years.latest(trace.series)

        if len(legs) == 1 and isinstance(legs[0], Stretch):
            self.throughout = list(_throughout(trace, legs[0], detail, bool(cycles), bool(spikes)))
            return
        largest = self.lead if isinstance(self.lead, Movement) else main
        self.legs = [self._sized(_said_of(leg, legs), leg is largest) for leg in legs]
        if isinstance(self.lead, Movement):
            self.lead = self._sized(self.lead, True)
        elif main and not self.lead and self._stands_out(legs, main):
            self.main = self.legs[legs.index(main)]

    def _sized(self, leg: Leg, is_main: bool) -> Leg:
        """The main move and the latest get sizes, unless the end compares the same two points."""
        if not isinstance(leg, Movement) or leg.manner in PACES:
            return leg
        is_latest = leg.end == self.trace.final
        if is_latest and leg.start in self.end[-1].quotes:
            return leg
        wanted = is_main or self.detail == "full" or (is_latest and not self.brief)
        return changes.sized(leg, self.trace.scale, halving_only=not wanted)

    def _opening(self, legs: list[Leg], main: Leg) -> SeriesClaim | None:
        """The largest step if it is the last change, or else the overall change of many moves."""
        trace, place, stepped = self.trace, legs.index(main), isinstance(main, Step)
        rest = legs[place + 1 :]
        if place and stepped and len(rest) < 2 and all(keeps(one, main) for one in rest):
            return main if place > 1 or self.brief else None
        far = abs(trace.values[trace.last] - trace.values[0]) >= trace.span / 2
        if self.brief or len(legs) <= 2 or not far or any(map(_is_rough, legs)):
            return None
        overall = trend(trace, 0, trace.last)
        return None if stepped and size_of(main) >= size_of(overall) / 2 else overall

    def _stands_out(self, legs: list[Leg], main: Leg) -> bool:
        """Rough figures or shared times would leave a reader unable to rank the moves."""
        if _is_rough(main) or self.trace.shares_times(0, len(self.trace.values)):
            return False
        return all(size_of(main) >= _CLEARLY * size_of(leg) for leg in legs if leg is not main)

    def _passed_by(
        self, legs: list[Leg], spikes: list[SeriesClaim], cyclic: bool
    ) -> Iterator[SeriesClaim]:
        """An extreme that is neither a corner nor a spike may still be the first thing seen."""
        trace, values, rows = self.trace, self.trace.values, [self.trace.final]
        if self.spike_leads or not self.brief:
            rows += (row for spike in spikes for row in spike.quotes)
        for before, leg in zip([None, *legs], legs, strict=False):
            by_its_level = isinstance(leg, Level) or (isinstance(before, Step) and restless(leg))
            lone = isinstance(leg, Stretch) and cyclic and len(legs) == 1
            rows += leg.rough if by_its_level or lone else ends_of(leg)
        told = values[trace.chart.rows.searchsorted(rows)].tolist()
        told += quantiles(values, *USUAL) if cyclic else []
        least = _PASSED_BY * trace.full_span * (2 if self.brief else 1)
        for kind, place in ((Lowest, values.argmin()), (Highest, values.argmax())):
            if min(kind.sign * (values[place] - value) for value in told) >= least:
                yield trace.point(kind, trace.row(place))

    def _gap(self) -> Iterator[Missing]:
        """Dates may thin out by design, and steps may lie on a logarithmic axis: no gaps."""
        trace = self.trace
        if self.brief or trace.chart.positions is None:
            return
        steps = np.diff(trace.time)
        longest = int(steps.argmax())
        beside = np.delete(steps, longest)[max(longest - 1, 0) : longest + 1].max()
        start, end = trace.row(longest), trace.row(longest + 1)
        missing = trace.series.times is not None or end - start > 1
        if missing and steps[longest] >= max(_GAP, 5 * trace.spacing, 1.5 * beside):
            yield trace.claim(Missing, start=start, end=end)


def _is_rough(leg: Leg) -> bool:
    return isinstance(leg, Movement) and bool(leg.about)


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
