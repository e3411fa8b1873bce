"""Where each series of a table began and ended. Seasonal ones are measured over like periods."""

import dataclasses
from typing import Any

import numpy as np

from narrative.claims import comparisons as claims
from narrative.claims.series import Fall, Rise, SeriesClaim
from narrative.claims.years import Growth
from narrative.data.alignment import Table, clock_of
from narrative.data.series import Series
from narrative.noticing.years import growth
from truce_jax.captioning.story.changes import FACTOR, Change, Scale, change, sized

_SEASONAL = 0.25  # of the series. One that has a cycle by chance must not decide for a crowd.


class Ends:
    """One measure for every series, so that they can be ranked.

    `scale` is that in which all their changes can be told. `like` is a growth whose rows are
    columns, and gives the periods whose means are compared.
    """

    def __init__(self, table: Table, scale: Scale | None, like: Growth | None = None) -> None:
        self.table, self.scale, self.like = table, scale, like
        self.periods = [claims.Period(*span) for span in like.spans] if like else None
        self.width = like.end - like.later_start + 1 if like else 1  # of a period, in columns
        self.by = "ratio" if scale == "ratio" else "difference"
        self.first, self.last = claims.ends_of(table, self.periods)
        self.sizes = claims.changes_of(self.first, self.last, self.by)
        self.way = (self.last > self.first).astype(int) - (self.last < self.first)

    def like_for_like(self, seasons: np.ndarray) -> "Ends":
        """Over the longest cycle that many series have, or that would decide the ranking."""
        lengths = np.nan_to_num(seasons)
        common = np.quantile(lengths, 1 - _SEASONAL, method="higher")
        cycles = {common, *lengths[[self.sizes.argmin(), self.sizes.argmax()]]} - {0}
        likes = (_like(self.table, points) for points in sorted(cycles, reverse=True))
        like = next(filter(None, likes), None)
        return Ends(self.table, self.scale, like) if like else self

    def size(self, number: int | np.intp) -> Change | None:
        return size_of(float(self.first[number]), float(self.last[number]), self.scale)

    def moved(self, number: int, *, with_size: bool = False) -> SeriesClaim | None:
        """None if its gaps leave it without like periods."""
        if self.like is None:
            return movement(self.table, number, 0, -1, self.scale if with_size else None)
        series = self.table.series[number]
        known = np.flatnonzero(np.isfinite(series.values))
        clock, rows = clock_of(series)[known], []
        for first, last in self.table.times[np.array(self.like.spans)]:
            inside = known[(first <= clock) & (clock <= last)].tolist()
            rows += inside[:1] + inside[-1:]
        if len(rows) < len(Growth.times):
            return None
        own: dict[str, Any] = dict(zip(Growth.times, rows, strict=True), series=series)
        own |= {"from_": float(self.first[number]), "to": float(self.last[number])}
        named = (dataclasses.replace(self.like, **own, span=s) for s in (self.like.span, "cycle"))
        return next((claim for claim in named if claim.holds()), None)

    def median(self, before: np.ndarray, after: np.ndarray) -> dict[str, Any]:
        """A claim's fields for the median of some changes, if that has a size."""
        median = float(np.median(claims.changes_of(before, after, self.by)))
        base = float(np.median(before)) if self.by == "ratio" else 0.0
        size = size_of(base, base * median if self.by == "ratio" else median, self.scale)
        return {"median": median, "by": self.by, "base": base} if size else {}


def size_of(start: float, end: float, scale: Scale | None) -> Change | None:
    """Only a large ratio is a factor, so that "doubled" is never set beside a percentage."""
    return change(start, end, scale, named=start > 0 and end / start >= FACTOR)


def movement(
    table: Table, number: int, first: int, last: int, scale: Scale | None = None
) -> SeriesClaim:
    """Between two columns, with the size that `size_of` gives on this `scale`."""
    series, start, end = table.series[number], table.row(number, first), table.row(number, last)
    before, after = series.values[[start, end]].tolist()
    if before == after:
        return claims.Unchanged(series=series, start=start, end=end, value=after)
    kind = Rise if before < after else Fall
    move = kind(series=series, start=start, end=end, from_=before, to=after)
    return sized(move, scale, named=before > 0 and after / before >= FACTOR)


def _like(table: Table, points: float) -> Growth | None:
    """Periods in which every series has its values, or failing that, any like periods."""
    first, gaps = table.series[0], np.diff(table.times)
    clock: dict[str, Any] = {"steps": table.times}
    if first.times is not None:  # Cycles follow the wall clock.
        gaps, offsets = gaps / np.timedelta64(1, "s"), np.zeros(len(table.times), int)
        if first.offsets is not None:
            offsets = first.offsets[clock_of(first).searchsorted(table.times, "right") - 1]
        clock = {"times": table.times + offsets.astype("m8[s]")}
    for known in (np.isfinite(table.values).all(0), np.full(len(table.times), True)):
        columns = Series(name="", values=np.where(known, 1.0, np.nan), **clock)
        if like := growth(columns, 0, table.last, points * float(np.median(gaps))):
            return like
    return None
