"""The period that a report tells, how much of it is recorded, and its like in earlier times."""

import datetime
import functools

import numpy as np

from narrative.data.calendar import JITTER, LENGTHS, Calendar
from narrative.data.sums import Sums
from narrative.data.times import DAY, MINUTE, SECOND, instant_of, moment_of, weekday_of
from narrative.errors import InputError
from narrative.reading.values.strays import stray_rows
from narrative.reading.values.table import Table, Times
from truce_jax.transactions.ledger import Ledger, Window

PERIODS = ("minute", "hour", "day", "week", "month", "quarter", "year")
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_DIGITS = 12  # Engines add in different orders, and agree on so many.
# These are judgements.
_ENOUGH = 1.9  # periods, for a table to be told in them
_OFTEN = 0.05  # A stretch that is so often empty can be empty without the table having ended.
_BRIEF = 0.01  # of a day, or of a shorter period: no export is cut so little short
_WEEKS = 52  # of history, which show what is usual


class Periods:
    def __init__(
        self, ledger: Ledger, period: str | None, day: datetime.date | str | None, strays: bool
    ) -> None:
        """With `strays`, rows count even if their times cannot be true."""
        if period not in (None, *PERIODS):
            raise InputError(f"--period is {period!r}. Use one of: {', '.join(PERIODS)}.")
        self._ledger, self.days = ledger, _true_days(ledger, strays)
        self.first, self.last = int(self.days["first"][0]), int(self.days["last"][-1])
        self.dated = not (self.days["last"] % DAY).any()
        self.period = period or self._suitable()
        self.calendar, self._length = Calendar(self.period), min(LENGTHS[self.period], DAY)
        self.by_the_day, self._totals = self._length == DAY, self._by_time(self._length)
        pauses = self._totals["first"][1:] - self._totals["last"][:-1]
        coarse = len(pauses) > 2 and pauses.min() > 1.5 * LENGTHS[self.period]
        if (coarse or (self.dated and self._length < DAY)) and self.period != self._suitable():
            raise InputError(
                f"its times are too far apart to be told by {self.period}. Drop --period."
            )
        self.number = self._chosen(day)
        self.whole = self.window(self.number)
        self.now = Window(self.whole.start, min(self.whole.end, self._reach))
        self.finished = self.now == self.whole
        if offset := self.now.end % self._length:
            self._totals = self._by_time(self._length, offset)

    def window(self, number: int) -> Window:
        return Window(*self.calendar.start_of(np.array([number, number + 1])).tolist())

    def like(self, back: int) -> Window | None:
        """The same part of the period so many before, if the table holds all of it."""
        if self.period in _MONTHS:
            return self.months_before(self.now, back * _MONTHS[self.period])
        return self._held(Window(*(end - back * LENGTHS[self.period] for end in self.now)))

    @property
    def year_before(self) -> Window | None:
        """For a week it is 52 weeks before. 29 February has none."""
        if self.period == "week":
            return self.like(_WEEKS)
        return None if self.period == "year" else self.months_before(self.now, 12)

    @property
    def year_to_date(self) -> Window | None:
        year = Calendar("year")
        start = int(year.start_of(year.slot_of(self.now.end - 1)))
        return self._held(Window(start, self.now.end)) if start < self.now.start else None

    def months_before(self, window: Window, months: int) -> Window | None:
        """A day that the earlier month lacks stands for its end."""
        calendar, ends = Calendar("month"), []
        for time in window:
            month = int(calendar.slot_of(time))
            own, start, end = calendar.start_of(month - np.array([0, months, months - 1])).tolist()
            ends.append(min(start + time - own, end))
        return self._held(Window(*ends)) if ends[0] < ends[1] else None

    def _held(self, window: Window) -> Window | None:
        return window if window.start >= self.opening else None

    def total(self, window: Window, field: str) -> float:
        start, end = self._totals["first"].searchsorted(window)
        return rounded(self._totals[field][start:end].sum())

    def figure(self, window: Window | None) -> float | None:
        """None for a mean or a ratio of no rows. Their sum is zero."""
        if window is None:
            return None
        figure = self._ledger.roles.measure.of(
            *(self.total(window, f) for f in ("value", "weight"))
        )
        return None if np.isnan(figure) else rounded(figure)

    def by_weekday(self) -> np.ndarray | None:
        """The usual total of each day of the week, in the year before this period."""
        end = self.now.start // DAY
        if (weeks := min((end - -(-self.opening // DAY)) // 7, _WEEKS)) < 3:
            return None
        days = self.days["first"] // DAY
        own = (end - 7 * weeks <= days) & (days < end)
        if 2 * own.sum() < 7 * weeks:  # Sparser rows show no pattern of the week.
            return None
        return np.bincount(weekday_of(days[own]), self.days["value"][own], 7) / weeks

    def _by_time(self, length: int, offset: int = 0) -> Sums:
        if length == DAY and not offset:
            return self.days
        found = self._ledger.by_time(length, offset)
        return found.take((self.first <= found["first"]) & (found["first"] <= self.last))

    def _suitable(self) -> str:
        """The longest, up to a month, that the table has two of. Sparser rows need a longer one."""
        span = self.last - self.first + DAY * self.dated
        times = self.days if span > 2 * DAY or self.dated else self._by_time(MINUTE)
        pause = np.median(np.diff(times["first"])) if len(times) > 1 else DAY * self.dated
        held = sum(span >= _ENOUGH * LENGTHS[one] for one in PERIODS[1:5])
        return PERIODS[max(held, sum(pause > JITTER * LENGTHS[one] for one in PERIODS[:-1]))]

    def _chosen(self, day: datetime.date | str | None) -> int:
        first, last = self.calendar.slot_of(np.array([self.first, self.last])).tolist()
        if day is None or str(day).lower() == "last":
            return int(last)
        try:
            time = instant_of(datetime.datetime.fromisoformat(str(day)).replace(tzinfo=None))
        except ValueError:
            raise InputError(
                f"{day!r} is not a day. Write it as YYYY-MM-DD, or as 'last'."
            ) from None
        until = time + (DAY - 1) * (len(str(day)) <= len("2024-01-31"))
        if self.calendar.slot_of(until) < first or self.calendar.slot_of(time) > last:
            start, end = (moment_of(one).date() for one in (self.first, self.last))
            raise InputError(f"no period holds {day}. The rows run from {start} to {end}.")
        return min(int(self.calendar.slot_of(until)), last)

    @functools.cached_property
    def one_time_each(self) -> bool:
        """As in a table with one date for each month."""
        numbers = self.calendar.slot_of(self._totals["first"])
        once = (self._totals["first"] == self._totals["last"]).all() and np.diff(numbers).all()
        return bool(once and len(numbers) > 1)

    @functools.cached_property
    def _reach(self) -> int:
        """The time up to which the table is complete."""
        end, month = self.window(int(self.calendar.slot_of(self.last))).end, Calendar("month")
        after = self.last + DAY if self.dated else (self.last // SECOND + 1) * SECOND
        if (month.start_of(month.slot_of(self.days["last"])) == self.days["last"]).all():
            after = max(after, int(month.start_of(month.slot_of(self.last) + 1)) * self.dated)
        ends = end, min(end, -(-after // DAY) * DAY)
        return next((one for one in ends if self._may_be_empty(Window(after, one), -1)), after)

    @functools.cached_property
    def opening(self) -> int:
        """The time from which the table is complete."""
        start = self.window(int(self.calendar.slot_of(self.first))).start
        starts = start, max(start, self.first // DAY * DAY)
        return next((s for s in starts if self._may_be_empty(Window(s, self.first), 1)), self.first)

    def _may_be_empty(self, silence: Window, way: int) -> bool:
        """Whether it is often empty on earlier days, or on later ones. Closed days do not count."""
        if silence.end - silence.start <= _BRIEF * self._length or self.one_time_each:
            return True
        times = self._totals["first" if way > 0 else "last"]
        steps = np.arange(1, 7 * _WEEKS + 1)
        starts, ends = np.add.outer(silence, way * self._length * steps)
        held = (self.first < ends) & (starts <= self.last)
        empty = times.searchsorted(starts) == times.searchsorted(ends)
        weekdays = steps[held] % 7 * (self._length == DAY)
        counts = np.bincount(weekdays, minlength=7)
        shares = np.bincount(weekdays, empty[held], 7) / np.maximum(counts, 1)
        is_open = shares <= 0.5
        return bool(
            max(shares[0], shares @ (counts * is_open) / np.maximum(counts @ is_open, 1)) >= _OFTEN
        )


def _true_days(ledger: Ledger, strays: bool) -> Sums:
    if not len(days := ledger.by_time(DAY)):
        raise InputError("has no row with both a time and a value.")
    times = Times(days["first"].astype("datetime64[us]"))
    false = stray_rows(Table([], []), times) & (not strays)
    if count := int(days["rows"][false].sum()):
        day = moment_of(days["first"][false][0]).date()
        ledger.warnings.append(
            f"{count:,} row{'s' * (count > 1)} left out: {day} cannot be a true "
            "time. Mend it, or pass --keep_strays."
        )
    return days.take(~false)


def rounded(figure: float) -> float:
    return float(f"{figure:.{_DIGITS}g}") + 0.0
