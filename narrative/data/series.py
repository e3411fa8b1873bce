"""A series of numbers, as read."""

import dataclasses
import re
from typing import Any, Literal, NamedTuple

import numpy as np

from narrative.data.log import iso_time
from narrative.data.unread import Unread

Resolution = Literal["row", "year", "quarter", "month", "day", "minute", "second", "subsecond"]
NAMELESS = re.compile(r"((values?|series|column|data|y) ?\d*|0)?", re.IGNORECASE)
_SPARSEST = 5  # days for each one with rows. Weekly rows lie further apart.


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Series:
    """Values in time order; points that share a time keep the order of the file."""

    name: str
    values: np.ndarray  # float64; NaN where missing, never infinite
    # datetime64[us] on the local wall clock (a period's first moment). None without times.
    times: np.ndarray | None = None
    offsets: np.ndarray | None = None  # seconds east of UTC (int32), where the zone is known
    resolution: Resolution = "row"  # the coarsest unit that tells the times exactly
    # Times written as periods ("1995M01") are given back as periods, not as their first day.
    written_as_periods: bool = False
    # Numbers that stand for time without being dates (a step, an epoch, elapsed seconds).
    steps: np.ndarray | None = None
    unit: str | None = None  # "%", "$", "kWh"...
    itemised: bool = False  # Its points are transactions, which are told by their `totals`.
    time_column: str | None = None
    timezone: str | None = None
    dates_shown: Literal["whole", "no year", "none"] = "whole"  # as for an `EventLog`
    unread: Unread = dataclasses.field(default_factory=Unread)
    warnings: tuple[str, ...] = ()
    source: str = "the series"

    def __len__(self) -> int:
        return len(self.values)

    @property
    def instants(self) -> np.ndarray | None:
        """The times on a clock that never changes, so that differences are time that passed."""
        if self.times is None or self.offsets is None:
            return self.times
        return self.times - self.offsets.astype("timedelta64[s]")

    def time_at(self, index: int) -> str | int | float:
        """A point's time in ISO 8601, or else its step, or else its row number from 0."""
        if self.times is None:
            if self.steps is None:
                return range(len(self.values))[index]
            step = float(self.steps[index])
            return int(step) if step.is_integer() else step
        time = self.times[index]
        if self.written_as_periods:
            return str(
                time.astype("datetime64[Y]" if self.resolution == "year" else "datetime64[M]")
            )
        if self.offsets is None and self.resolution in ("year", "quarter", "month", "day"):
            return str(time).partition("T")[0]
        return iso_time(time, None if self.offsets is None else self.offsets[index])

    def point(self, index: int) -> dict[str, str | int | float | None]:
        value = float(self.values[index])
        return {"time": self.time_at(index), "value": None if np.isnan(value) else value}

    def take(self, rows: slice | np.ndarray) -> "Series":
        """The points at a slice, a mask or ascending indices. Row numbers are kept."""
        steps = self.steps
        if steps is not None:
            steps = steps[rows]
        elif self.times is None:
            steps = (
                np.arange(*rows.indices(len(self)))
                if isinstance(rows, slice)
                else np.arange(len(self))[rows]
            )
        return dataclasses.replace(
            self,
            values=self.values[rows],
            times=None if self.times is None else self.times[rows],
            offsets=None if self.offsets is None else self.offsets[rows],
            steps=steps,
        )

    def summed(self) -> "Series":
        """Amounts that share a time become one amount."""
        assert self.instants is not None
        firsts = np.flatnonzero(np.append(True, self.instants[1:] != self.instants[:-1]))
        if len(firsts) == len(self):
            return self
        totals = np.add.reduceat(np.nan_to_num(self.values), firsts).round(9)
        totals[np.logical_and.reduceat(np.isnan(self.values), firsts)] = np.nan
        return dataclasses.replace(self.take(firsts), values=totals)

    def totals(self) -> "Series":
        """One point for each time. Where rows come by the day, a day with none totals zero."""
        series = dataclasses.replace(self.summed(), itemised=False)
        assert series.times is not None
        days = series.times.astype("datetime64[D]")
        every = np.arange(days[0], days[-1] + 1)
        by_day = series.resolution == "day" and series.offsets is None
        if not by_day or len(every) > _SPARSEST * len(days):
            return series
        values = np.zeros(len(every))
        values[every.searchsorted(days)] = series.values
        return dataclasses.replace(series, values=values, times=every.astype(series.times.dtype))


class Point(NamedTuple):
    """One of the series' own points."""

    time: str | int | float  # ISO 8601, or else a step, or else a row number from 0
    value: float
    row: int  # its place in the series

    @classmethod
    def of(cls, series: Series, row: int) -> "Point":
        return cls(series.time_at(row), float(series.values.item(row)), row)

    def to_json(self) -> dict[str, Any]:
        return {"time": self.time, "value": self.value}


def place_of(series: Series, rows: Any) -> Any:
    """Where some rows lie along a chart: at their times, their steps or their numbers."""
    along = series.times if series.times is not None else series.steps
    return rows if along is None else along[rows]
