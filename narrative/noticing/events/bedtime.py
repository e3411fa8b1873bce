"""A bedtime is a night's first sleep, and is judged against other nights' first sleeps alone."""

from collections.abc import Iterator

import numpy as np

from narrative.claims.claim import Usual
from narrative.claims.events.occurrences import OddBedtime
from narrative.claims.findings import Finding
from narrative.data.calendar import PeriodKind
from narrative.history.nights import hours_from
from narrative.noticing.events.period import UNLIKELY, JudgedPeriod, finding
from narrative.noticing.events.tails import Standing

_FEWEST_NIGHTS = 4
_LEAST_SCALE = 20 * 60
_SLACK = 15 * 60  # so far outside the usual range is still "as usual"
_DAY = 86400


def odd_bedtimes(period: JudgedPeriod) -> Iterator[Finding]:
    """The bedtime that closes a period, or those that fall within a calendar day."""
    closing = period.told.periods.kind is PeriodKind.SLEEP
    for position in period.told.bed[period.index : period.index + 2].tolist():
        hour = _standing(period, position) if position - closing in period.positions else None
        if not hour or _is_in_range(hour):
            continue
        if (chance := hour.chance(_LEAST_SCALE)) <= period.limit(UNLIKELY):
            late = hour.value - float(np.median(hour.others))
            usual = Usual(low=hour.usual.low % _DAY, high=hour.usual.high % _DAY)
            way = "early" if hour.is_less else "late"
            reason = f"{hour.as_far} of {len(hour.others)} other nights began as {way}"
            claim = OddBedtime(**period.about([position]), late=late, usual=usual)
            yield finding(claim, chance, reason)


def is_usual_bedtime(period: JudgedPeriod, position: int) -> bool:
    hour = _standing(period, position)
    if not (hour and _is_in_range(hour)):
        return False
    # A wide range does not make every hour usual, and a median may lie between two habits.
    apart = hour.others - hour.value
    return bool(max(abs(np.median(apart)), np.abs(apart).min()) <= 3600)


def _is_in_range(hour: Standing) -> bool:
    return hour.usual.low - _SLACK <= hour.value <= hour.usual.high + _SLACK


def _standing(period: JudgedPeriod, position: int) -> Standing | None:
    """The night after those held out may be this one, so it is left out too."""
    others = np.delete(period.known.bedtimes, slice(period.held.first, period.held.stop + 1))
    others = np.sort(others[~np.isnan(others)])
    hour = hours_from(period.told.timeline.start[position], period.known.usual_bedtime)
    return Standing(float(hour), others) if len(others) >= _FEWEST_NIGHTS else None
