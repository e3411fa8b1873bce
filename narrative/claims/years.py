"""Changes that compare like with like: the same period of two years, or two whole cycles."""

import numpy as np

from narrative.claims.figures import Change
from narrative.claims.series import SeriesClaim
from narrative.data.series import Point, Series
from narrative.data.times import DAY, SECOND

# numpy's unit for the parts of the calendar that each kind of span is made of.
SPAN_UNITS = {
    "year": "Y",
    "months": "M",
    "twelve_months": "M",
    "week": "D",
    "day": "D",
    "hour": "h",
}
# Two points are at the same part of a cycle if they are nearer than either of these shares.
_OF_A_STEP, _OF_A_CYCLE = 0.75, 1 / 14


class YearOnYear(Change):
    """A period's figure against that of the same period a year before, or 52 weeks before."""

    kind = "year_on_year"

    def holds(self) -> bool:
        return super().holds() and 364 <= (self.start - self.earlier.start) / DAY <= 366

    def evidence(self) -> list[Point]:
        """The first point of each period."""
        readings, periods = self.readings, (self.earlier, self)
        rows = (readings.rows[readings.points(one.start, one.end)][:1] for one in periods)
        return [Point.of(readings.series, row) for first in rows for row in first.tolist()]


class Growth(SeriesClaim):
    """The mean of one span, against that of a later one over the same part of the cycle."""

    kind, times = "growth", ("start", "earlier_end", "later_start", "end")
    start: int
    earlier_end: int
    later_start: int
    end: int
    from_: float
    to: float
    length: float  # of the cycle: in seconds, or without times in steps or rows
    span: str = "cycle"  # what each span is, which may also be a key of `SPAN_UNITS`

    @property
    def sign(self) -> int:
        return 0 if self.agrees(self.from_, self.to) else 1 if self.to > self.from_ else -1

    @property
    def spans(self) -> tuple[tuple[int, int], tuple[int, int]]:
        return (self.start, self.earlier_end), (self.later_start, self.end)

    def holds(self) -> bool:
        rows = np.flatnonzero(~np.isnan(self.series.values))
        sides = [rows[(first <= rows) & (rows <= last)] for first, last in self.spans]
        if self.earlier_end >= self.later_start or not all(map(len, sides)):
            return False
        means = [(self.series.values[side] / len(side)).sum() for side in sides]
        return (
            all(map(self.agrees, (self.from_, self.to), means))
            and self._are_alike(*(wall_clock(self.series, side) / self.length for side in sides))
            and all(self._is_all_of_its_name(side, rows) for side in sides)
        )

    def _are_alike(self, *turns: np.ndarray) -> bool:
        """Whether each point, placed in cycles, has its counterpart in the other span."""
        step = min(np.diff(np.unique(own)).min(initial=1) for own in turns) % 1
        for own, other in (turns, turns[::-1]):
            around = np.sort(np.add.outer([-1, 0, 1], other % 1), axis=None)
            after = np.searchsorted(around, own % 1)
            apart = np.minimum(around[after] - own % 1, own % 1 - around[after - 1])
            if np.ptp(own) > 1.01 or apart.max() > max(_OF_A_STEP * step, _OF_A_CYCLE):
                return False
        return True

    def _is_all_of_its_name(self, side: np.ndarray, known: np.ndarray) -> bool:
        """A mean "in 2019" leaves out no value of 2019, and takes in none of another year."""
        if self.span not in SPAN_UNITS or self.series.times is None:
            return self.span == "cycle"
        units = self.series.times.astype(f"datetime64[{SPAN_UNITS[self.span]}]")
        first, last = units[side[[0, -1]]]
        named = np.count_nonzero((first <= units[known]) & (units[known] <= last))
        return bool(named == len(side) and (first == last or self.span not in ("year", "day")))


def wall_clock(series: Series, rows: np.ndarray) -> np.ndarray:
    """Where rows lie in the units of a cycle's length. Habits follow the local clock."""
    if series.times is not None:
        return series.times[rows].astype("datetime64[us]").astype(np.int64) / SECOND
    return (rows if series.steps is None else series.steps[rows]).astype(float)
