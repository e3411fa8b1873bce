"""What there is to say of a table, as claims."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.claims import comparisons as claims
from narrative.claims.series import SeriesClaim
from narrative.data.alignment import Table
from narrative.data.units import share_a_unit
from truce_jax.captioning import phases
from truce_jax.captioning.comparison.courses import BLOCKS, MOST, MOST_NAMED, courses_of, values_at
from truce_jax.captioning.comparison.ends import Ends, movement
from truce_jax.captioning.comparison.oddness import odd_ones
from truce_jax.captioning.comparison.turns import shared_turns
from truce_jax.captioning.story.changes import scale_of

_LEAST_CORNER = 0.25  # of a series' range
_LASTING, _FEWEST_COLUMNS = 0.1, 3  # A lasting lead covers this share of the span's times.
_MOST_LEADS = 3
_NUMBERED = re.compile(r"([^:]*)(?<!per)[ _-]\d+", re.IGNORECASE)  # but not "deaths per 1000"


class Detector:
    """Series are given by their numbers in the table, and times by its columns."""

    def __init__(self, table: Table, model: phases.Weights | None) -> None:
        self.table, self.courses = table, courses_of(table, model)
        # Names say what is measured, and "sensor 1" speaks for all the numbered sensors.
        kinds = [*{(_stem(one.name), one.unit): one for one in table.series}.values()]
        alike = len({scale_of(series, np.array([2.0])) for series in kinds}) == 1
        self.same_unit = share_a_unit(kinds, alike=alike)
        scale = scale_of(table.series[0], table.held) if alike else None
        ends = Ends(table, scale).like_for_like(self.courses.phases.season)
        usable = (ends.first > 0).all() if scale == "ratio" else self.same_unit
        self.ends = ends if usable else Ends(table, None, ends.like)
        # A long cycle hides the course of the values. The means of whole cycles still show it.
        self.hidden = ends.width > max(table.last / BLOCKS, 1)
        self.trendless = self.courses.trendless & (not self.hidden)

    def found(self) -> Iterator[claims.TableClaim]:
        table, odd = self.table, odd_ones(self.courses)
        yield self._crowd()
        yield from shared_turns(self.ends, self.courses)
        told = {n: cases for n in odd[:MOST_NAMED].tolist() if (cases := self._course(n))}
        cases = [case for own in told.values() for case in own]
        series = [table.series[number] for number in told]
        claim = claims.Odd(table=table, count=len(odd), series=series, cases=cases)
        # Under a strong shared season, a series may have its own course and yet the crowd's shape.
        told = told if told and claim.holds() else {}
        yield from [claim] if told else []
        if self.same_unit or self.ends.by == "ratio":
            yield from self._changes(list(told))
        if self.same_unit:
            yield from (*self._leads(), *self._levels())
        else:
            yield claims.Units(table=table)
        if table.differ or table.left_out:
            count = len(table.left_out)
            yield claims.SharedSpan(
                table=table, start=0, end=table.last, left_out=count, differ=table.differ
            )

    def with_change(self, total: claims.Sum) -> claims.Sum:
        """By the measure of its parts, if it has values at both ends of their span."""
        values = claims.values_on(total.series, self.table.times)[None]
        if np.isnan(values[0, [0, -1]]).any():
            return total
        alone = dataclasses.replace(self.table, series=[total.series], values=values)
        case = Ends(alone, self.ends.scale, self.ends.like).moved(0, with_size=True)
        return dataclasses.replace(total, cases=[case] if case else [])

    def _crowd(self) -> claims.Count:
        """What most series did. The few that clearly went the other way are named."""
        table, courses, ends, total = self.table, self.courses, self.ends, len(self.table)
        whole: dict[str, Any] = {"table": table, "start": 0, "end": table.last, "of": total}
        if (count := int(self.trendless.sum())) >= MOST * total:
            return claims.TrendlessCrowd(**whole, trendless=count)
        low, high = table.held.min(1) / 2, table.held.max(1) / 2  # Halves cannot overflow.
        lower, higher = np.sort(table.held[:, [0, -1]]).T / 2
        for pattern, back in () if self.hidden else (("peak", high - higher), ("low", lower - low)):
            turned = back > claims.LEAST_RETURN * (high - low)
            if (turned & courses.rises & courses.falls).sum() >= MOST * total:
                return claims.Reversal(**whole, pattern=pattern, count=int(turned.sum()))

        groups = [np.flatnonzero(ends.way == way) for way in (1, -1, 0)]
        whole |= dict(zip(("rose", "fell", "same"), map(len, groups), strict=True))
        largest, *others = sorted(groups, key=len, reverse=True)
        if len(largest) > MOST_NAMED:
            whole |= ends.median(ends.first[largest], ends.last[largest])
        clear = np.where(ends.way > 0, courses.rises, courses.falls) | (ends.way == 0)
        few = (group for group in others if len(group) <= MOST_NAMED and clear[group].all())
        cases = [ends.moved(number) for group in few for number in group.tolist()]
        if total <= MOST_NAMED:  # Each is named, and noise that happens to end higher is no rise.
            aimless = self.trendless & (ends.way != 0)
            cases = [self._no_trend(n) if aimless[n] else ends.moved(n) for n in range(total)]
            cases = cases if len({claims.way_of(case) for case in cases if case}) > 1 else []
        whole |= {"periods": ends.periods, "cases": cases if all(cases) else []}
        return claims.Crowd(**whole)

    def _course(self, number: int) -> list[SeriesClaim]:
        """Its ends, and the corner of its phases that is furthest from the line between them."""
        table, courses, held = self.table, self.courses, self.table.held[number] / 2
        if self.trendless[number]:
            return [self._no_trend(number)]
        corners = np.maximum([courses.phases.first[number], courses.phases.last[number]], 0).ravel()
        off = np.abs(held[corners] - np.interp(corners, [0, table.last], held[[0, -1]]))
        # An end's value that is only held through a gap is no corner.
        off[np.isin(table.sources[number, corners], table.sources[number, [0, -1]])] = 0
        corner = int(corners[off.argmax()])
        if off.max() > _LEAST_CORNER * np.ptp(held) and not self.hidden:
            if min(held[[0, -1]]) <= held[corner] <= max(held[[0, -1]]):
                return values_at(table, number, 0, corner, -1)
            if courses.rises[number] and courses.falls[number]:
                return [movement(table, number, 0, corner), movement(table, number, corner, -1)]
        return list(filter(None, [self.ends.moved(number)]))

    def _changes(self, told: list[int]) -> Iterator[claims.Changes]:
        """The two ends of the ranking. One that was alone in going its way is given no rank."""
        ends, cases = self.ends, []
        ranks: dict[str, Any] = {}
        top, bottom = (ends.size(n) for n in (ends.sizes.argmax(), ends.sizes.argmin()))
        tied = top and top == bottom and not np.ptp(ends.way)  # as the text would round them
        for rank, number in _alone(ends.sizes, "top", "bottom")[:: -1 if ends.way.sum() < 0 else 1]:
            way, case = ends.way[number], ends.moved(number, with_size=True)
            ranked = ((ends.way == way) & ~self.trendless).sum() > 1
            if case and way and not self.trendless[number] and (ranked or number not in told):
                ranks |= {rank: case.series} if ranked and not tied else {}
                cases.append(case)
        if cases:
            measure: dict[str, Any] = {"by": ends.by, "periods": ends.periods}
            yield claims.Changes(table=self.table, cases=cases, **measure, **ranks)

    def _leads(self) -> Iterator[claims.Leads]:
        """The last few stretches in which one series stayed above all, if the lead changed."""
        table, best = self.table, self.table.held == self.table.held.max(0)
        leader = np.where(best.sum(0) == 1, best.argmax(0), -1)
        starts = np.flatnonzero(np.diff(leader, prepend=-2))
        stops = np.append(starts[1:], len(leader))
        lasting = stops - starts >= max(_LASTING * len(leader), _FEWEST_COLUMNS)
        runs = np.column_stack([leader[starts], starts, stops - 1])[lasting & (leader[starts] >= 0)]
        kept = runs[np.diff(runs[:, 0], append=-1) != 0][-_MOST_LEADS:].tolist()
        if len(kept) > 1:
            leads = [claims.Lead(table.series[number], start, end) for number, start, end in kept]
            cases = [case for run in kept for case in values_at(table, *run)]
            yield claims.Leads(table=table, leads=leads, cases=cases)

    def _levels(self) -> Iterator[claims.Levels]:
        if alone := _alone(self.table.held[:, -1], "highest", "lowest"):
            ranks: dict[str, Any] = {rank: self.table.series[number] for rank, number in alone}
            cases = [case for _, number in alone for case in values_at(self.table, number, -1)]
            yield claims.Levels(table=self.table, cases=cases, **ranks)

    def _no_trend(self, number: int) -> SeriesClaim:
        start, end = (self.table.row(number, column) for column in (0, -1))
        return claims.NoTrend(series=self.table.series[number], start=start, end=end)


def _alone(sizes: np.ndarray, top: str, bottom: str) -> list[tuple[str, int]]:
    """The series at each end of a ranking. A place that is shared is not told."""
    ends = (top, int(sizes.argmax())), (bottom, int(sizes.argmin()))
    return [(rank, number) for rank, number in ends if (sizes == sizes[number]).sum() == 1]


def _stem(name: str) -> str:
    return match[1] if (match := _NUMBERED.fullmatch(name)) else name
