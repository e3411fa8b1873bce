"""The hours, days, weeks or months of a server's log that are to be told."""

import dataclasses
import datetime

import numpy as np

from narrative.data.calendar import PeriodKind
from narrative.data.times import DAY, HOUR, date_of, day_number
from narrative.errors import InputError
from narrative.noticing.servers.feed import Feed
from narrative.noticing.servers.signs import Weighed

_LENGTHS = {PeriodKind.HOUR: HOUR, PeriodKind.DAY: DAY, PeriodKind.WEEK: 7 * DAY}
_MOST_EMPTY = 7  # periods without a line that are told in a row


@dataclasses.dataclass(frozen=True)
class Calendar:
    """Numbers the periods. Its times are on the wall clock, in microseconds."""

    kind: PeriodKind
    day_start: float

    def number(self, walls: np.ndarray) -> np.ndarray:
        if self.kind is PeriodKind.MONTH:
            return (walls - self._shift).view("M8[us]").astype("M8[M]").view(np.int64)
        return (walls - self._shift) // _LENGTHS[self.kind]

    def start(self, number: int) -> int:
        if self.kind is PeriodKind.MONTH:
            return int(np.datetime64(number, "M").astype("M8[us]").astype(int)) + self._shift
        return number * _LENGTHS[self.kind] + self._shift

    def chosen(
        self, feed: Feed, found: list[Weighed], day: datetime.date | str | None
    ) -> list[int]:
        """Those with lines or signs and the last, or else those that go by `day`."""

        def numbers(times: list[int]) -> list[int]:
            return self.number(np.array(times) + feed.offset(np.array(times))).tolist()

        first, last = numbers([feed.start, feed.end])
        if day is None:
            own = self.number((feed.times + feed.offsets)[feed.rows >= 0])
            chosen = {last, *own[np.flatnonzero(np.diff(own, prepend=first - 1))].tolist()}
            for low, high in (numbers([*one.fact.told_span]) for one in found):
                chosen.update(range(max(low, first), min(high, low + _MOST_EMPTY, last) + 1))
            return sorted(chosen)
        asked = [last] if day == "last" else self._of_date(day)
        if not (chosen_days := [number for number in asked if first <= number <= last]):
            ends = [date_of(self.start(n) // DAY) for n in (first, last)]
            raise InputError(
                f"{feed.log.source}: no period goes by {day}. They run from {ends[0]} to "
                f"{ends[1]}. Choose one of those, or if the log's year is wrong, pass --year."
            )
        return chosen_days

    @property
    def _shift(self) -> int:
        if self.kind is PeriodKind.HOUR:
            return 0
        return round(self.day_start * HOUR) + 4 * DAY * (self.kind is PeriodKind.WEEK)  # a Monday

    def _of_date(self, day: datetime.date | str) -> list[int]:
        start = day_number(day) * DAY + round(self.day_start * HOUR)
        first, last = self.number(np.array([start, start + DAY - 1])).tolist()
        return list(range(first, last + 1))
