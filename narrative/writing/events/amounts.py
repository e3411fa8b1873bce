"""Durations, counts and usual ranges, rounded no further than keeps them true."""

import math

from narrative.claims.claim import Usual
from narrative.language import Phrase
from narrative.language.quantities import SECONDS, Unit, largest_unit, round_half_up
from narrative.writing.writer import Writer

_TOLERANCE = 0.08  # how far rounding may move a bound of a usual range
_STEPS: tuple[tuple[int, Unit], ...] = (
    *((86400, "day"), (43200, "day"), (3600, "hour"), (1800, "hour")),
    *((60, "minute"), (360, "hour"), (1, "second")),
)
_LONGEST = {"minute": 3 * 3600, "second": 600}


class LogWriter(Writer):
    """What the stories and the overviews of a log share."""

    dates_only: bool  # The log has no times of day, so whole days are not given in hours.

    def rough_duration(self, seconds: float) -> Phrase:
        """In one unit, as in the paper's Figure 7, but with "about" where that is not exact."""
        unit = "hour" if 50 * 60 <= seconds < 3600 else largest_unit(seconds)
        rounded = round_half_up(seconds / SECONDS[unit]) * SECONDS[unit]
        words = self.language.duration(rounded, parts=1)
        return self.say("time.about", duration=words) if abs(rounded - seconds) > 60 else words

    def duration(self, seconds: float, usual: Usual | None = None) -> Phrase:
        """It stays visibly outside the range that it is compared with."""
        if self.dates_only and not seconds % SECONDS["day"]:
            return self.language.counted(seconds // SECONDS["day"], "day")
        if usual and 60 <= seconds < 600:
            shown = round_half_up(seconds / 60) * 60
            if usual.low - 30 <= shown <= usual.high + 30:
                return self.language.counted(round(seconds), "second")
        return self.language.duration(seconds)

    def duration_range(self, usual: Usual, amount: float) -> Phrase:
        """As in "8 to 9 hours" or "40 minutes to 2.5 hours"."""
        bounds, counted = (usual.low, usual.high), self.language.counted
        low, high = (_rounded(bound, amount) for bound in bounds)
        if self.dates_only and not amount % SECONDS["day"]:
            low, high = ((round(bound / SECONDS["day"], 1), "day") for bound in bounds)
        if SECONDS[low[1]] > SECONDS[high[1]]:  # not "1.5 hours to 111 minutes"
            low = round(low[0] * SECONDS[low[1]] / SECONDS[high[1]], 1), high[1]
        if low == high:
            return counted(*high)
        bare = low[1] == high[1] or not low[0]
        return self.say("time.range", low=low[0] if bare else counted(*low), high=counted(*high))

    def count_range(self, usual: Usual) -> Phrase:
        low, high = (self.language.number(round(bound, 1)) for bound in (usual.low, usual.high))
        return high if low == high else self.say("time.range", low=low, high=high)

    def percent(self, part: float, whole: float = 1) -> str:
        """A percentage that is 0 or 100 only if it is exactly that."""
        percent = 100 * part / whole
        for decimals in range(6):
            if round(percent, decimals) not in (0, 100) or part in (0, whole):
                break
        return self.language.percent(percent, decimals)


def _rounded(bound: float, amount: float) -> tuple[float, Unit]:
    """The roundest figure that is close to `bound`, and on the same side of `amount`."""
    if bound == 0:
        return 0, "second"
    for step, unit in _STEPS:
        seconds = round_half_up(bound / step) * step
        moved = abs(seconds - bound)
        near = moved <= max(_TOLERANCE * bound, 30 if bound >= 60 else 0.5)
        fits = seconds >= SECONDS[unit] * (2 if unit == "day" else 1)
        fits = fits and bound <= _LONGEST.get(unit, math.inf)
        if near and fits and moved <= abs(amount - bound) / 2:
            return seconds / SECONDS[unit], unit
    unit = largest_unit(bound)
    return round(bound / SECONDS[unit], 2), unit
