"""How time is cut: into periods, and those into equal slots.

Times are microseconds since 1970 on the wall clock. Periods and slots are numbered from 1970 too,
so that two series on one calendar share their numbers.
"""

import dataclasses
import datetime
import enum
import functools

import numpy as np

from narrative.data.times import DAY, HOUR, SECOND, day_number

MONTH = int(30.44 * DAY)
_MONTHS = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
LENGTHS = {"minute": 60 * SECOND, "hour": HOUR, "day": DAY, "week": 7 * DAY} | {
    period: months * MONTH for period, months in _MONTHS.items()
}
# The finest is chosen that leaves a value in each slot.
_SLOTS = {
    "minute": (30, 12, 6),
    "hour": (60, 30, 12, 6),
    "day": (288, 144, 96, 72, 48, 24, 12, 8, 6, 4),
    "week": (14, 7),
    "quarter": (13,),
    "year": (12, 6, 4),
    "decade": (10, 5, 2, 1),
}
JITTER = 1.05
# Sparse values get longer slots, so that cost follows their number. These are judgements.
_SLOTS_FOR_A_VALUE, _CHEAP_SLOTS = 20, 30_000


class PeriodKind(enum.StrEnum):
    SLEEP = "sleep"  # from one sleep to the next
    HOUR = "hour"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    CASE = "case"


@dataclasses.dataclass(frozen=True)
class Calendar:
    period: str  # a key of `LENGTHS`
    slots: int = 1  # in a period
    day_start: int = 0  # microseconds after midnight

    @classmethod
    def suiting(cls, step: int, span: int, values: int, day_start: int) -> "Calendar":
        """The calendar on which a series is judged, whichever periods are then told."""
        limits = {"day": 6 * HOUR, "week": DAY, "quarter": 7 * DAY, "year": 3 * MONTH}
        period = next((name for name, most in limits.items() if step <= JITTER * most), "decade")
        if span < 2 * DAY and step <= 600 * SECOND:
            period = "minute" if span < 2 * HOUR and step <= 10 * SECOND else "hour"
        shortest = max(step, span // max(_SLOTS_FOR_A_VALUE * values, _CHEAP_SLOTS))
        fitting = [n for n in _SLOTS[period] if JITTER * LENGTHS[period] / n >= shortest]
        return cls(period, (fitting or _SLOTS[period][-1:])[0], day_start)

    @functools.cached_property
    def slot_length(self) -> int:
        """Approximate where months are counted."""
        return LENGTHS[self.period] // self.slots

    @property
    def dated(self) -> bool:
        """Whether a slot is a day or more, so that a text gives dates and no times of day."""
        return self.slot_length >= DAY

    @functools.cached_property
    def _origin(self) -> int:
        days = {"day": 0, "week": -3}  # 1970 began on a Thursday.
        return days[self.period] * DAY + self.day_start if self.period in days else 0

    def slot_of(self, times: np.ndarray | int) -> np.ndarray:
        if self.period not in _MONTHS:
            return np.asarray((times - self._origin) // self.slot_length)[()]
        times = np.asarray(times) - self.day_start
        months = times.astype("datetime64[us]").astype("datetime64[M]").astype(np.int64)
        if self.slots != 13:
            return months // (_MONTHS[self.period] // self.slots)
        weeks = (times - _month_start(months // 3 * 3)) // (7 * DAY)
        return months // 3 * 13 + np.minimum(weeks, 12)

    def start_of(self, slots: np.ndarray | int) -> np.ndarray:
        slots = np.asarray(slots)
        if self.period not in _MONTHS:
            return slots * self.slot_length + self._origin
        if self.slots != 13:
            return _month_start(slots * (_MONTHS[self.period] // self.slots)) + self.day_start
        return _month_start(slots // 13 * 3) + slots % 13 * 7 * DAY + self.day_start

    def of_date(self, day: datetime.date | str) -> range:
        """The slots that go by a date: its hours, or the day, week or month that holds it."""
        start = day_number(day) * DAY + self.day_start
        return range(int(self.slot_of(start)), int(self.slot_of(start + DAY - 1)) + 1)


def _month_start(months: np.ndarray) -> np.ndarray:
    return months.astype("datetime64[M]").astype("datetime64[us]").astype(np.int64)
