"""Claims that set a value, most often the last, against the rest of its series."""

import numpy as np

from narrative.claims.cycles import PERIODS
from narrative.claims.series import Fall, SeriesClaim, Value

# docs/captions.md gives these meanings.
USUAL = (0.05, 0.95)  # the quantiles that bound a usual range
CLOSE = 0.05  # of the chart's height
SHORT, HISTORY = 0.75, 5  # An unfinished period has at most this share of each of the last few.


class Standing(Value):
    """Where it lies among the values: all of them, or for a "recent" range those from `start`."""

    kind = "standing"
    standing: str  # "near_highest", "near_lowest", "above_usual", "below_usual", "usual", "recent"
    start: int | None = None

    def holds(self) -> bool:
        own, others = self.heights(self.at(self.time)), self.heights(self.known(self.start))
        low, high = np.quantile(others, USUAL)
        margins = {
            "near_highest": own + CLOSE - others.max(),
            "near_lowest": others.min() + CLOSE - own,
            "above_usual": own - high,
            "below_usual": low - own,
        }
        return super().holds() and margins.get(self.standing, min(own - low, high - own)) >= -1e-12


class CycleEarlier(SeriesClaim):
    """The values at `start` and `end`, which are one `period` apart on the wall clock."""

    kind = "cycle_earlier"
    period: str
    start: int
    end: int
    from_: float
    to: float

    def holds(self) -> bool:
        assert self.series.times is not None
        span = slice(self.start, self.end + 1)
        times = self.series.times[span][~np.isnan(self.series.values[span])]
        seconds = (times[-1] - times[:-1]) / np.timedelta64(1, "s")
        off = np.abs(seconds - PERIODS[self.period])
        nearest = off[0] <= min(off.min(), PERIODS[self.period] / 4)
        values = self.at(self.start), self.at(self.end)
        return bool(nearest) and all(map(self.agrees, (self.from_, self.to), values))


class BelowPeak(Fall):
    """The value at `end` is so far under the highest of all, which is at `start`."""

    kind = "below_peak"

    def holds(self) -> bool:
        return super().holds() and bool(self.at(self.start) == self.known().max())


class Unfinished(Fall):
    """The last `period` falls so far short of those before it that it may be incomplete."""

    kind = "falls_short"
    period: str  # "day", "week", "month", "quarter" or "year"

    def holds(self) -> bool:
        *before, last = self.known(0, self.end)[-HISTORY - 1 :]
        is_last = len(self.known(self.start)) == 2
        return super().holds() and is_last and bool(last < SHORT * min(before))
