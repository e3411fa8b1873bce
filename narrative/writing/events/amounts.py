"""Durations, counts and usual ranges, rounded no further than keeps them true."""

import math

from narrative.claims.claim import Usual
from narrative.language.phrasebook import Phrasebook
from narrative.language.quantities import SECONDS, Unit, largest_unit, round_half_up
from narrative.language.syntax import Phrase

_TOLERANCE = 0.08  # how far rounding may move a bound of a usual range
_STEPS: tuple[tuple[int, Unit], ...] = (
    *((86400, "day"), (43200, "day"), (3600, "hour"), (1800, "hour")),
    *((60, "minute"), (360, "hour"), (1, "second")),
)
_LONGEST = {"minute": 3 * 3600, "second": 600}


def rough_duration(seconds: float, say: Phrasebook) -> Phrase:
    """In one unit, as in the paper's Figure 7, but with "about" where that is not exact."""
    unit = "hour" if 50 * 60 <= seconds < 3600 else largest_unit(seconds)
    rounded = round_half_up(seconds / SECONDS[unit]) * SECONDS[unit]
    words = say.language.duration(rounded, parts=1)
    return say("time.about", duration=words) if abs(rounded - seconds) > 60 else words


def duration_beside(
    seconds: float, usual: Usual | None, say: Phrasebook, *, in_days: bool = False
) -> Phrase:
    """A duration that stays visibly outside the range that it is compared with.

    With `in_days`, the time from one date to another is not given in hours or seconds.
    """
    if in_days and not seconds % SECONDS["day"]:
        return say.language.counted(seconds // SECONDS["day"], "day")
    if usual and 60 <= seconds < 600:
        shown = round_half_up(seconds / 60) * 60
        if usual.low - 30 <= shown <= usual.high + 30:
            return say.language.counted(round(seconds), "second")
    return say.language.duration(seconds)


def duration_range(
    usual: Usual, amount: float, say: Phrasebook, *, in_days: bool = False
) -> Phrase:
    """As in "8 to 9 hours" or "40 minutes to 2.5 hours"."""
    low, high = (_rounded(bound, amount) for bound in (usual.low, usual.high))
    if in_days and not amount % SECONDS["day"]:
        low, high = ((round(bound / SECONDS["day"], 1), "day") for bound in (usual.low, usual.high))
    if SECONDS[low[1]] > SECONDS[high[1]]:  # not "1.5 hours to 111 minutes"
        low = round(low[0] * SECONDS[low[1]] / SECONDS[high[1]], 1), high[1]
    last = say.language.counted(*high)
    if low == high:
        return last
    first = say.language.number(low[0]) if low[1] == high[1] or not low[0] else None
    return say("time.range", low=first or say.language.counted(*low), high=last)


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


def count_range(usual: Usual, say: Phrasebook) -> Phrase:
    low, high = (say.language.number(round(bound, 1)) for bound in (usual.low, usual.high))
    return high if low == high else say("time.range", low=low, high=high)


def share(part: float, whole: float, say: Phrasebook) -> str:
    """A percentage that is 0 or 100 only if it is exactly that."""
    percent = 100 * part / whole
    for decimals in range(6):
        if round(percent, decimals) not in (0, 100) or part in (0, whole):
            break
    return say.language.percent(percent, decimals)
