"""How a metric's time is cut: into periods that get a text each, and those into equal slots.

Periods and slots are numbered from 1970, so that two series on one calendar share their numbers.
"""

import dataclasses
from collections.abc import Sequence

import numpy as np

from narrative.errors import InputError
from narrative.history.timeline import DAY, HOUR, SECOND
from narrative.reading import Series

_LENGTHS = {"minute": 60 * SECOND, "hour": HOUR, "day": DAY, "week": 7 * DAY}
_MONTHS = {"quarter": 3, "year": 12, "decade": 120}
# The finest is chosen that leaves a value in each slot.
_SLOTS = {
    "minute": (30, 12, 6, 4, 2, 1),
    "hour": (30, 12, 6, 4, 2, 1),
    "day": (48, 24, 12, 8, 6, 4, 3, 2, 1),
    "week": (168, 84, 56, 28, 14, 7, 1),
    "quarter": (13,),
    "year": (12, 6, 4),
    "decade": (10, 5, 2, 1),
}
_MONTH = int(30.44 * DAY)
_JITTER = 1.05
_MOST_WINDOWS = 8


@dataclasses.dataclass(frozen=True)
class Calendar:
    period: str  # a key of `_SLOTS`
    slots: int  # in a period
    origin: int = 0  # microseconds from 1970 to the start of period 0

    @property
    def slot_length(self) -> int:
        """In microseconds; approximate where months are counted."""
        return _length(self.period) // self.slots

    @property
    def dated(self) -> bool:
        """Whether a slot is a day or more, so that a text gives dates and no times of day."""
        return self.slot_length >= DAY

    @property
    def window(self) -> int:
        """The slots that the programs see at once: three hours of a day, or a day of a week."""
        if self.period == "week" and self.slots >= 21:
            return self.slots // 7
        sizes = range(max(3, -(-self.slots // _MOST_WINDOWS)), self.slots)
        return next((size for size in sizes if self.slots % size == 0), self.slots)

    def slot_of(self, times: np.ndarray) -> np.ndarray:
        if self.period in _LENGTHS:
            return (times.astype(np.int64) - self.origin) // self.slot_length
        months = times.astype("datetime64[M]").astype(np.int64)
        if self.period != "quarter":
            return months // (_MONTHS[self.period] // self.slots)
        opening = (months // 3 * 3).astype("datetime64[M]")
        weeks = (times - opening) // np.timedelta64(7, "D")
        return months // 3 * self.slots + np.minimum(weeks, self.slots - 1)

    def start_of(self, slot: int) -> np.datetime64:
        slot = int(slot)
        if self.period in _LENGTHS:
            return np.datetime64(slot * self.slot_length + self.origin, "us")
        if self.period != "quarter":
            month = slot * (_MONTHS[self.period] // self.slots)
            return np.datetime64(month, "M").astype("datetime64[us]")
        quarter, week = divmod(slot, self.slots)
        opening = np.datetime64(3 * quarter, "M").astype("datetime64[us]")
        return opening + np.timedelta64(7 * week, "D")


def sampling_step(times: np.ndarray) -> int:
    """The usual microseconds from one time to the next."""
    steps: np.ndarray = np.diff(np.unique(times).astype(np.int64))
    return int(np.quantile(steps, 0.5, method="lower")) if len(steps) else DAY


def calendar_for(
    found: Sequence[Series], period: str | None = None, day_start: float | None = None
) -> Calendar:
    """The calendar that suits a series, and its history if it has one."""
    known = [s.times[~np.isnan(s.values)] for s in found if s.times is not None]
    step = max((sampling_step(times) for times in known if len(times) > 1), default=DAY)
    span = int(np.ptp(np.concatenate(known).astype(np.int64)))
    where = f"{found[0].source}: {found[0].name!r}"
    if period not in (None, "day", "week"):
        raise InputError(f"A metric has no period {period!r}. Use day or week, or leave it out.")
    period = period or _default_period(step, span)
    fitting = [n for n in _SLOTS[period] if _JITTER * _length(period) / n >= step]
    if not fitting and period in _LENGTHS:
        raise InputError(f"{where} has less than one value a {period}. Drop --period.")
    calendar = Calendar(period, (fitting or _SLOTS[period][-1:])[0])
    if day_start is not None and not 0 <= day_start < 24:
        raise InputError(f"--day_start is {day_start}. Give an hour from 0 to 23.")
    if day_start and (calendar.dated or period not in ("day", "week")):
        raise InputError(f"{where} is not told by the hours of a day. Drop --day_start.")
    monday = -3 * DAY if period == "week" else 0
    return dataclasses.replace(calendar, origin=monday + round((day_start or 0) * 60) * 60 * SECOND)


def _length(period: str) -> int:
    return _LENGTHS.get(period) or _MONTHS[period] * _MONTH


def _default_period(step: int, span: int) -> str:
    if span < 2 * HOUR and step <= 10 * SECOND:
        return "minute"
    if span < 2 * DAY and step <= 600 * SECOND:
        return "hour"
    limits = {"day": 6 * HOUR, "week": DAY, "quarter": 7 * DAY, "year": 3 * _MONTH}
    return next((period for period, most in limits.items() if step <= _JITTER * most), "decade")
