"""The digits of written times, read for all cells of one shape at once.

Tables and text logs differ in how they find a shape's parts, and in how they settle what a date
leaves open. This is what they share.
"""

import collections
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from narrative.data.log import TIME_DTYPE
from narrative.data.times import DAY, SECOND
from narrative.data.zones import abbreviation_offset
from narrative.reading.values.cells import Cells, read_digits
from narrative.reading.values.time_shapes import MONTHS, TimeShape, plain_word, time_shape

NO_OFFSET = np.iinfo(np.int32).min  # on a row without one, where other rows have one
NO_YEAR = -1
PERIODS = ("unreadable", "day", "week", "month", "quarter", None)  # None is a time of day alone.
DATED, CLOCK_ALONE = PERIODS.index("day"), PERIODS.index(None)
# Where the year, month and day are for each order, in a date that was read as day first.
ORDERS = {"ymd": [2, 1, 0], "mdy": [0, 2, 1], "dmy": [0, 1, 2]}


class TimeParts:
    """What each cell spells. A date such as 01/02/2024 is `unordered`, and is read as day first."""

    def __init__(
        self,
        cells: Cells,
        parts_of: Callable[[bytes], TimeShape | None] = time_shape,
        last_hour: int = 24,
    ) -> None:
        count = len(cells)
        self.dates = np.zeros((3, count), np.int16)  # year; month, week or quarter; and day
        self.micros = np.zeros(count, np.int64)  # since the date's midnight
        self.periods = np.zeros(count, np.int8)  # into PERIODS
        self.unordered, self.short_years = np.zeros((2, count), bool)
        self.offsets = np.full(count, NO_OFFSET, np.int32)  # where they are written in digits
        self.zones: list[tuple[str, slice | np.ndarray]] = []  # names, with rows that have them
        self.has_clock = False  # whether any date has a time of day
        self.dotted = True  # whether all unordered dates are written as in 31.01.2024
        for shape, rows, matrix in cells.shapes():
            if form := parts_of(shape):
                self._read(rows, form, shape, matrix, last_hour)

    def _read(
        self, rows: slice | np.ndarray, form: TimeShape, shape: bytes, matrix: np.ndarray, last: int
    ) -> None:
        text = {role: shape[span.start : span.stop] for role, span in form.spans.items()}
        number: dict[str, Any] = collections.defaultdict(int, y=NO_YEAR, m=1, d=1)
        for role, span in form.spans.items():
            if text[role].isdigit():
                number[role] = read_digits(matrix, span[:6] if role == "fraction" else span)
        if "name" in text:
            number["m"] = MONTHS[plain_word(text["name"].decode(errors="ignore")).rstrip(".")]
        if "a" in text:
            number["d"], self.unordered[rows] = number["a"], True
            self.dotted &= b"0.0" in shape[form.spans["a"].start : form.spans["m"].stop + 2]
        hour, valid = number["hour"], (number["minute"] < 60) & (number["second"] <= 60)
        if "half" in text:
            afternoon = text["half"] in b"Pp"
            valid &= (hour <= 12) | afternoon
            hour = np.where(hour > 12, hour, hour % 12 + 12 * afternoon)
        seconds = hour * 3600 + number["minute"] * 60 + number["second"]
        valid &= (hour <= last) & (seconds <= 86_400)
        if "epoch" in text:
            number["y"], seconds = 1970, number["epoch"]
        if text.keys() & {"sign", "utc", "epoch"}:
            offsets = number["zone_hour"] * 3600 + number["zone_minute"] * 60
            valid &= offsets <= 18 * 3600
            self.offsets[rows] = offsets * valid * (1 if text.get("sign") == b"+" else -1)
        elif "zone" in text:
            self.zones.append((text["zone"].decode(), rows))
        for field, role in zip(self.dates, "ymd", strict=True):
            field[rows] = number[role]
        scale = 10 ** max(6 - len(text.get("fraction", b"")), 0)
        fraction = number["fraction"] * scale + number["millis"] * 1000
        self.micros[rows] = seconds * np.int64(SECOND) + fraction
        self.periods[rows] = valid * PERIODS.index(form.period)
        self.short_years[rows] = len(text.get("y", b"")) == 2
        self.has_clock |= "hour" in text and form.period is not None

    def arrange(self, order: str) -> None:
        if order != "dmy":
            self.dates = np.where(self.unordered, self.dates[ORDERS[order]], self.dates)

    def offsets_in(self, timezone: str | None) -> np.ndarray | None:
        """Seconds east of UTC, with the zones' names looked up. None if no row has any."""
        for name, rows in self.zones:
            self.offsets[rows] = abbreviation_offset(name, timezone)
        return None if (self.offsets == NO_OFFSET).all() else self.offsets


def as_times(days: np.ndarray | int, micros: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The times at `micros` after these days since 1970, with NaT where they are not `known`."""
    times = (days * np.int64(DAY) + micros).view(TIME_DTYPE)
    times[~known] = np.datetime64("NaT")
    return times


def day_numbers(year: np.ndarray, month: Any, day: Any) -> tuple[np.ndarray, np.ndarray]:
    """Days from 1970, and which dates exist. The years 1 and 9999 stand for "none" in exports."""
    valid = (year > 1) & (year < 9999) & (month >= 1) & (month <= 12) & (day >= 1)
    index = (year.astype(np.int32) * 12 + month - 1) * valid
    days = _month_starts().take(index) + day - 1
    return days, valid & (days < _month_starts()[1:].take(index))


@functools.cache
def _month_starts() -> np.ndarray:
    """Days from 1970 to the first of each month since the year 0."""
    months = np.arange(-1970 * 12, (10_000 - 1970) * 12 + 1).astype("datetime64[M]")
    return months.astype("datetime64[D]").astype(np.int32)
