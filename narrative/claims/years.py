"""The change on the same period last year."""

from narrative.claims.figures import Change
from narrative.data.series import Point
from narrative.data.times import DAY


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
