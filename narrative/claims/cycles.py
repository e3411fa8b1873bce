"""Claims that a series repeats, and where in each cycle it is usually highest and lowest."""

import numpy as np

from narrative.analysis import seasons
from narrative.claims.series import SeriesClaim

_HOUR = 3600
PERIODS = {"hourly": _HOUR, "daily": 24 * _HOUR, "weekly": 168 * _HOUR, "yearly": 8766 * _HOUR}
PART_OF = {"hourly": "minute", "daily": "hour", "weekly": "weekday", "yearly": "month"}
# numpy's unit for each part of a cycle, and how many of it the cycle has.
_PARTS = {"minute": ("m", 60), "hour": ("h", 24), "weekday": ("D", 7), "month": ("M", 12)}
_SAME_LENGTH = 0.03  # A year of 52 weeks, or of 360 days, is the calendar's.
_NEARLY = 0.1  # of the swing: parts that differ by less are as high as each other


def period_of(seconds: float) -> str | None:
    """The calendar's name for a cycle of about that length."""
    near = (name for name in PERIODS if abs(seconds / PERIODS[name] - 1) <= _SAME_LENGTH)
    return next(near, None)


def parts_of(times: np.ndarray, part: str) -> np.ndarray:
    """A number for each time's part of the cycle. That of a "weekend" is 1, and of a weekday 0."""
    if part == "weekend":  # 1970 began on a Thursday.
        return np.isin(parts_of(times, "weekday"), (2, 3)).astype(np.int8)
    unit, count = _PARTS["month" if part == "quarter" else part]
    return (times.astype(f"datetime64[{unit}]").astype(np.int64) % count).astype(np.int8)


class Cyclic(SeriesClaim):
    length: float  # of the cycle: in seconds, or without times in steps or rows

    @property
    def share(self) -> float:
        """The cycle's length, as a share of the series' time."""
        ends = np.flatnonzero(~np.isnan(self.series.values))[[0, -1]]
        if (instants := self.series.instants) is not None:
            return self.length / float(np.ptp(instants[ends]) / np.timedelta64(1, "s"))
        return self.length / np.ptp(ends if self.series.steps is None else self.series.steps[ends])


class Cycle(Cyclic):
    kind = "cycle"
    period: str | None = None  # a key of `PERIODS`
    start: int | None = None
    end: int | None = None

    def holds(self) -> bool:
        named = self.period is None or PERIODS[self.period] == self.length
        # Rounding decides whether a point exactly half a cycle away counts towards the trend.
        shares = self.share * np.array([1, 1 - 1e-6, 1 + 1e-6])
        return named and any(seasons.repeats(*self.line(), share) for share in shares)


class Turns(Cyclic):
    """It is usually highest at the `part` of the cycle that `peak` is in, and lowest at `low`'s.

    A part is a "minute", "hour", "weekday", "weekend", "month" or "quarter". A cycle that is not
    the calendar's has none, and then the two points are typical of its peaks and lows.
    """

    kind, times = "turns", ("peak", "low")
    part: str | None
    peak: int
    low: int | None
    peak_value: float | None = None
    low_value: float | None = None

    def holds(self) -> bool:
        turns = [(1, self.peak, self.peak_value), (-1, self.low, self.low_value)]
        return all(
            self.agrees(value, self.at(row)) and self._is_turn(sign, row)
            for sign, row, value in turns
            if row is not None
        )

    def _is_turn(self, sign: int, row: int) -> bool:
        if self.part is None or self.series.times is None:
            return bool(sign * (self.at(row) - np.quantile(self.known(), 0.5, method="lower")) >= 0)
        parts = parts_of(self.series.times, self.part)
        known = parts[~np.isnan(self.series.values)]
        departures = sign * seasons.less_trend(*self.line(), self.share)
        seen = np.flatnonzero(np.bincount(known) >= 2)
        usual = [np.median(departures[known == part]) for part in seen]
        own = np.median(departures[known == parts[row]])
        return bool(own >= max(usual) - _NEARLY * np.ptp(usual))
