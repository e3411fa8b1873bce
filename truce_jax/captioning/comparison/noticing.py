"""What there is to say of a table, as claims."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.claims import comparisons as claims
from narrative.claims.series import Fall, Rise, SeriesClaim
from narrative.data.alignment import Table
from narrative.data.units import share_a_unit
from truce_jax.captioning import phases
from truce_jax.captioning.comparison.courses import MOST, MOST_NAMED, courses_of, values_at
from truce_jax.captioning.comparison.oddness import odd_ones
from truce_jax.captioning.comparison.turns import shared_turns
from truce_jax.captioning.story.changes import FACTOR, Scale, change, scale_of, sized
from truce_jax.series.corners import simplify

_LEAST_CORNER = 0.25  # of a series' range
_LASTING, _FEWEST_COLUMNS = 0.1, 3  # A lasting lead covers this share of the span's times.
_MOST_LEADS = 3


class Detector:
    """Series are given by their numbers in the table, and times by its columns."""

    def __init__(self, table: Table, model: phases.Weights | None) -> None:
        self.table, self.courses = table, courses_of(table, model)
        by_name = {scale_of(series, np.array([2.0])) for series in table.series}
        self.same_unit = share_a_unit(table.series, alike=len(by_name) == 1)
        scale = scale_of(table.series[0], table.held) if len(by_name) == 1 else None
        if not ((table.held[:, 0] > 0).all() if scale == "ratio" else self.same_unit):
            scale = None
        self.scale: Scale | None = scale  # in which all the series' changes can be told
        self.by = "ratio" if scale == "ratio" else "difference"
        self.sizes = claims.changes_of(table.held, self.by)

    def found(self) -> Iterator[claims.TableClaim]:
        table, odd = self.table, odd_ones(self.table.held, self.courses)
        yield self._crowd()
        yield from shared_turns(table, self.courses)
        named = odd[:MOST_NAMED].tolist()
        if named:
            cases = [case for number in named for case in self._course(number)]
            series = [table.series[number] for number in named]
            yield claims.Odd(table=table, count=len(odd), series=series, cases=cases)
        if self.same_unit or self.by == "ratio":
            yield from self._changes(told=named)
        if self.same_unit:
            yield from self._leads()
            yield from self._levels()
        else:
            yield claims.Units(table=table)
        if table.differ or table.left_out:
            count = len(table.left_out)
            yield claims.SharedSpan(
                table=table, start=0, end=table.last, left_out=count, differ=table.differ
            )

    def _crowd(self) -> claims.Count:
        """What most series did. The few that clearly went the other way are named."""
        table, courses, total = self.table, self.courses, len(self.table)
        whole: dict[str, Any] = {"table": table, "start": 0, "end": table.last, "of": total}
        if (count := int(courses.trendless.sum())) >= MOST * total:
            return claims.TrendlessCrowd(**whole, trendless=count)
        for pattern, held in (("peak", table.held / 2), ("low", table.held / -2)):
            back = held.max(1) - held[:, [0, -1]].max(1)
            turned = back > claims.LEAST_RETURN * np.ptp(held, axis=1)
            if (turned & courses.rises & courses.falls).sum() >= MOST * total:
                return claims.Reversal(**whole, pattern=pattern, count=int(turned.sum()))

        groups = [np.flatnonzero(courses.way == way) for way in (1, -1, 0)]
        whole |= dict(zip(("rose", "fell", "same"), map(len, groups), strict=True))
        if total <= MOST_NAMED:  # Each is named, and noise that happens to end higher is no rise.
            aimless = courses.trendless & (courses.way != 0)
            cases = [self._no_trend(n) if aimless[n] else self._moved(n) for n in range(total)]
            return claims.Crowd(**whole, cases=cases if len(set(map(type, cases))) > 1 else ())
        largest, *others = sorted(groups, key=len, reverse=True)
        median = float(np.median(self.sizes[largest]))
        if len(largest) > MOST_NAMED and change(float(self.by == "ratio"), median, self.scale):
            whole |= {"median": median, "by": self.by}
        clear = np.where(courses.way > 0, courses.rises, courses.falls) | (courses.way == 0)
        few = (group for group in others if len(group) <= MOST_NAMED and clear[group].all())
        return claims.Crowd(
            **whole, cases=[self._moved(n) for group in few for n in group.tolist()]
        )

    def _course(self, number: int) -> list[SeriesClaim]:
        """Its ends, and its main corner if it has one."""
        courses, held = self.courses, self.table.held[number]
        if courses.trendless[number]:
            return [self._no_trend(number)]
        for corner in simplify(held / 2, np.arange(len(held)), most=1, least=_LEAST_CORNER):
            if self.table.sources[number, corner] in self.table.sources[number, [0, -1]]:
                break  # It is only an end's value, held through a gap.
            if min(held[[0, -1]]) <= held[corner] <= max(held[[0, -1]]):
                return values_at(self.table, number, 0, corner, -1)
            if courses.rises[number] and courses.falls[number]:
                return [self._moved(number, 0, corner), self._moved(number, corner, -1)]
        return [self._moved(number)]

    def _changes(self, told: list[int]) -> Iterator[claims.Changes]:
        """The two ends of the ranking. One that was alone in going its way is given no rank."""
        courses, sizes = self.courses, self.sizes
        ends = [("top", int(sizes.argmax())), ("bottom", int(sizes.argmin()))]
        ranks: dict[str, Any] = {}
        cases = []
        for rank, number in reversed(ends) if courses.way.sum() < 0 else ends:
            way = courses.way[number]
            if not way or courses.trendless[number] or (sizes == sizes[number]).sum() > 1:
                continue
            if ((courses.way == way) & ~courses.trendless).sum() > 1:
                ranks[rank] = self.table.series[number]
            elif number in told:
                continue
            cases.append(self._moved(number, scale=self.scale))
        if cases:
            yield claims.Changes(table=self.table, by=self.by, cases=cases, **ranks)

    def _leads(self) -> Iterator[claims.Leads]:
        """The last few stretches in which one series stayed above all, if the lead changed."""
        table, held = self.table, self.table.held
        leader = np.where((held == held.max(0)).sum(0) == 1, held.argmax(0), -1)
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
        """The highest and the lowest at the end. A place that is shared is not told."""
        final = self.table.held[:, -1]
        ends = {"highest": int(final.argmax()), "lowest": int(final.argmin())}
        if alone := {rank: n for rank, n in ends.items() if (final == final[n]).sum() == 1}:
            ranks: dict[str, Any] = {rank: self.table.series[n] for rank, n in alone.items()}
            cases = [case for n in alone.values() for case in values_at(self.table, n, -1)]
            yield claims.Levels(table=self.table, cases=cases, **ranks)

    def _no_trend(self, number: int) -> SeriesClaim:
        start, end = (self.table.row(number, column) for column in (0, -1))
        return claims.NoTrend(series=self.table.series[number], start=start, end=end)

    def _moved(
        self, number: int, first: int = 0, last: int = -1, scale: Scale | None = None
    ) -> SeriesClaim:
        """With its size, if that is told on this `scale`. Only a large ratio is a factor."""
        series = self.table.series[number]
        start, end = (self.table.row(number, column) for column in (first, last))
        before, after = series.values[[start, end]].tolist()
        if before == after:
            return claims.Unchanged(series=series, start=start, end=end, value=after)
        kind = Rise if before < after else Fall
        move = kind(series=series, start=start, end=end, from_=before, to=after)
        return sized(move, scale, named=before > 0 and after / before >= FACTOR)
