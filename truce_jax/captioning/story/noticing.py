"""All the claims that a story may make at a level of detail, and which is the main thing."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from narrative.analysis.scalars import quantiles
from narrative.claims.courses import Constant, Count, Missing, Several, Step, Trendless, Zeros
from narrative.claims.series import (
    FAINT,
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
from narrative.claims.years import Growth
from narrative.noticing import years
from truce_jax.captioning import phases
from truce_jax.captioning.story import changes, course, ending, rough, stretches
from truce_jax.captioning.story.course import Leg, ends_of, keeps, size_of
from truce_jax.captioning.story.cycle import cycles_of, tiles_of
from truce_jax.captioning.story.spikes import leads, spikes_of, to_name
from truce_jax.captioning.story.trace import ClaimT, Trace
from truce_jax.captioning.story.waves import waves_of
from truce_jax.model.intervals import RISE
from truce_jax.series import scaling
from truce_jax.series.bins import BINS
from truce_jax.series.chart import FEWEST_POINTS

SPIKES = Excursion, Several
_MOST_SPIKES = {"brief": 1, "normal": 3, "full": 5}  # the most that are named, in each direction
_PASSED_BY = 0.2  # of the chart's height
_GAP = 0.1  # of the time
_CLEARLY = 1.1  # A move is marked as the main one if it is so much larger than any other.


class Noticed:
    """The course is in `legs`, or in `throughout` if it has one level. A cycle may replace it."""

    claims: list[Any]  # those that the outline places by their kind
    legs: Sequence[Leg] = ()
    throughout: Sequence[SeriesClaim] = ()
    end: Sequence[SeriesClaim] = ()  # the last value and how it stands, or an unfinished period
    lead: SeriesClaim | None = None  # the spike, step or overall change that opens the story
    sized: Leg | SeriesClaim | None = None  # the move whose size is given in any case
    main: Leg | None = None  # the largest move, where a reader could tell that it is

    def __init__(self, trace: Trace, detail: str, unfinished: Movement | None = None) -> None:
        """An `unfinished` last period lies beyond the trace."""
        self.trace, self.detail, self.brief = trace, detail, detail == "brief"
        self.series = (unfinished or trace).series
        self.records: dict[int, Extreme] = {}  # at the legs' ends
        rows = trace.chart.rows
        self.exact: list[int] = []  # the rows whose figures must differ where their values do
        legs, self.phases = course.course_of(trace, tiles_of(trace)) if len(rows) else ([], [])
        if len(rows) > 1 and scaling.is_constant(trace.low, trace.high):
            span = {"start": trace.first, "end": trace.final}
            self.claims = [trace.claim(Constant, value=trace.at(trace.first), **span)]
            self.exact = [trace.first, trace.final]
        elif len(rows) < FEWEST_POINTS:
            self.exact = rows.tolist()
            values = [trace.point(Value, row) for row in self.exact]
            self.claims = [trace.claim(Count, count=len(values)), *values]
        else:
            self._follow(legs, unfinished)

    @property
    def spike_leads(self) -> bool:
        return isinstance(self.lead, SPIKES)

    def _follow(self, legs: list[Leg], unfinished: Movement | None) -> None:
        trace, detail = self.trace, self.detail
        corners = {leg.end for leg in legs if isinstance(leg, Movement) and not leg.about}
        found = [one for one in spikes_of(trace) if one.time not in corners]
        cycles, spikes = cycles_of(trace, legs, detail), to_name(trace, found, _MOST_SPIKES[detail])
        main = max(legs, key=size_of) if any(map(size_of, legs)) else None
        if found and leads(trace, found[0], alone=not main and not cycles):
            self.lead = spikes[0]
        elif main:
            self.lead = self._opening(legs, main)
        self.claims = [*spikes, *cycles, *self._gap(), *self._zeros(legs)]
        if not self.brief:
            self.claims += waves_of(trace, legs)
        if unfinished:
            self.end, rows = [unfinished], {"first": unfinished.start, "last": unfinished.end}
            self.phases.append(phases.Stretch(pattern="fall", step=None, probability=1, **rows))
        else:
            self.claims += self._passed_by(legs, spikes, bool(cycles))
            self.end = [trace.point(Value, trace.final), ending.standing(trace, legs, cycles)]
        quoted = (row for claim in (*self.claims, *legs, *self.end) for row in claim.quotes)
        self.exact = [trace.first, *quoted]
        self.records = {
            one.time: one for one in self._unbeaten(ending.records(trace, legs, detail))
        }
        if detail == "full" and not unfinished:
            self.claims += years.latest(trace.series)
        elif not self.brief and not unfinished and rough.by_years(trace):
            self.claims += ending.last_year(trace, legs)

        if len(legs) == 1 and isinstance(legs[0], Stretch):
            told = _throughout(trace, legs[0], detail, bool(cycles), bool(spikes))
            self.throughout = list(self._unbeaten(told))
            return
        self.sized = self.lead if isinstance(self.lead, Movement | Growth) else main
        self.legs = [self._sized(leg, leg is self.sized) for leg in legs]
        if isinstance(self.lead, Movement):
            self.lead = self._sized(self.lead, True)
        elif main and not self.lead and self._stands_out(legs, main):
            self.main = self.legs[legs.index(main)]

    def _unbeaten(self, claims: Iterable[ClaimT]) -> Iterator[ClaimT]:
        """A value is not called the lowest if that of an unfinished period is lower."""
        least = np.fmin.reduce(self.series.values)
        for one in claims:
            if not isinstance(one, Lowest) or one.since is not None or one.at(one.time) == least:
                yield one

    def _sized(self, leg: Leg, is_main: bool) -> Leg:
        """The main move and the latest get sizes, unless the end compares the same two points."""
        if not isinstance(leg, Movement) or (leg.previous is not None and not is_main):
            return leg
        if leg.about and 0 <= 2 * leg.at(leg.end) < leg.at(leg.start):  # No season explains this.
            return changes.sized(leg, self.trace.scale)
        if leg.about and self.trace.cycle > 1 / BINS:  # Its ends lie at unlike parts of the season.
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
        if self.brief or len(legs) <= (1 if rough.by_years(trace) else 2):
            return None
        least = trace.half_range * (FAINT if rough.by_years(trace) else 0.5)
        whole = phases.Tile(RISE, first=0, last=trace.last, up=True, probability=1)
        overall = (
            rough.growth(trace, whole)
            if trace.outline.rough
            else course.trend(trace, 0, trace.last)
        )
        if not overall or size_of(overall) <= max(least, 2 * stepped * size_of(main)):
            return None
        return overall if isinstance(overall, Movement) or rough.is_of_means(overall) else None

    def _stands_out(self, legs: list[Leg], main: Leg) -> bool:
        """Rough figures or shared times would leave a reader unable to rank the moves."""
        if self.trace.outline.rough or self.trace.shares_times(0, len(self.trace.values)):
            return False
        return all(size_of(main) >= _CLEARLY * size_of(leg) for leg in legs if leg is not main)

    def _passed_by(
        self, legs: list[Leg], spikes: list[SeriesClaim], cyclic: bool
    ) -> Iterator[SeriesClaim]:
        """An extreme that is neither a corner nor a spike may still be the first thing seen."""
        trace, values, rows = self.trace, self.trace.values, [self.trace.final]
        if self.spike_leads or not self.brief:
            rows += (row for spike in spikes for row in spike.quotes)
        for leg in legs:
            by_its_level = isinstance(leg, Level | Constant) or (cyclic and len(legs) == 1)
            rows += leg.rough if by_its_level else ends_of(leg)
        told = values[trace.chart.rows.searchsorted(rows)].tolist()
        told += quantiles(values, *USUAL) if cyclic else []
        least = _PASSED_BY * trace.full_span * (2 if self.brief else 1)
        if min(told) - trace.low >= least:
            yield trace.point(Lowest, trace.row(values.argmin()))
        if trace.high - max(told) >= least:
            yield trace.point(Highest, trace.row(values.argmax()))

    def _gap(self) -> Iterator[Missing]:
        """Dates may thin out by design, and steps may lie on a logarithmic axis: no gaps."""
        trace = self.trace
        if self.brief or trace.chart.positions is None:
            return
        steps = trace.chart.waits
        longest = int(steps.argmax())
        beside = np.delete(steps, longest)[max(longest - 1, 0) : longest + 1].max()
        start, end = trace.row(longest), trace.row(longest + 1)
        missing = trace.series.times is not None or end - start > 1
        if missing and steps[longest] >= max(_GAP, 5 * trace.spacing, 1.5 * beside):
            yield trace.claim(Missing, start=start, end=end)

    def _zeros(self, legs: list[Leg]) -> Iterator[Zeros]:
        """Most values are 0, and the course has not said so of most of those."""
        count, of = int(np.count_nonzero(self.trace.values == 0)), len(self.trace.values)
        zero = (leg for leg in legs if isinstance(leg, Constant) and not leg.value)
        said = max((len(leg.values) for leg in zero), default=0)
        if not self.brief and count > max(of / 2, 1.5 * said):
            yield self.trace.claim(Zeros, count=count, of=of)


def _throughout(
    trace: Trace, leg: Stretch, detail: str, cyclic: bool, spiky: bool
) -> Iterator[SeriesClaim]:
    """A series with one level: a cycle with no trend, a line that is flat on its axis, or noise."""
    flat, (low, high) = stretches.is_flat(leg), map(leg.at, leg.quotes)
    if cyclic and not flat:
        return
    yield leg
    if flat and low != high and trace.chart.axis is not None:
        yield stretches.bounds(leg)
    elif low != high and isinstance(leg, Level):
        # Its extremes get a sentence and their dates, if they are the series' own.
        dated = detail != "brief" and not stretches.bounds(leg).mostly
        if not dated:
            yield stretches.bounds(leg)
        trendless = stretches.restated(Trendless, leg)
        if not (spiky or rough.by_years(trace)) and trendless.holds():
            yield trendless
        for kind, row in zip((Lowest, Highest), leg.quotes if dated else (), strict=False):
            if leg.at(row) != leg.value:
                yield trace.claim(kind, time=row, value=leg.at(row), start=leg.start, end=leg.end)
