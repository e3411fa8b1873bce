"""Series laid on common times, over the span that they share."""

import dataclasses
import functools
from typing import Any

import numpy as np

from narrative.data.groups import by_key
from narrative.data.series import Series, place_of
from narrative.errors import InputError

_LEFT_OUT_AT_EACH_END = 1 / 12  # of the series may be, so that a few cannot shorten the span
_LEAST_SPAN = 0.1  # of the typical series' span. More are left out if the rest would share less.
_NEAR_AN_END = 0.1  # of the span: how far from its ends a series' first and last values may lie
_MOST_CELLS_A_POINT, _FEW_CELLS = 4, 1_000_000


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    series: list[Series]  # those that cover the span
    left_out: list[Series]
    times: np.ndarray  # [columns]: datetime64 that ignore time zones, or numbers
    values: np.ndarray  # [series, columns]: the last value since the column before, or NaN
    differ: list[str]  # "start" and "end", if the series do not agree in them

    def __len__(self) -> int:
        return len(self.series)

    @property
    def last(self) -> int:
        return len(self.times) - 1

    @functools.cached_property
    def sources(self) -> np.ndarray:
        """For each cell, the column of the latest value, or else of the first."""
        known = np.isfinite(self.values)
        own = np.where(known, np.arange(self.last + 1, dtype=np.int32), known.argmax(1)[:, None])
        return np.maximum.accumulate(own, axis=1, dtype=np.int32)

    @functools.cached_property
    def held(self) -> np.ndarray:
        """The values, each held through the gap that follows it."""
        if np.isfinite(self.values).all():
            return self.values
        return np.take_along_axis(self.values, self.sources, axis=1)

    def row(self, number: int, column: int) -> int:
        """The row of series `number` that `held` has in `column`."""
        series = self.series[number]
        known = np.isfinite(series.values)
        earlier = clock_of(series) <= self.times[self.sources[number, column]]
        return int(np.flatnonzero(known & earlier)[-1])

    def time_at(self, column: int) -> str | int | float:
        """As a point's time is written."""
        return Series.time_at(*self._witness(column))

    def place(self, column: int) -> Any:
        """Where a column lies along a chart: at a `datetime` on the wall clock, or a number."""
        return np.asarray(place_of(*self._witness(column))).item()

    def _witness(self, column: int) -> tuple[Series, int]:
        """A series and its row, at the time of `column`."""
        for number in np.flatnonzero(np.isfinite(self.values[:, column])).tolist():
            series, row = self.series[number], self.row(number, column)
            if clock_of(series)[row] == self.times[column]:
                break
        return series, row


def align(series: list[Series]) -> Table | None:
    """None if no two of `series` share two times. Each must have a value."""
    dated = [one.times is not None for one in series]
    if any(dated) != all(dated):
        raise InputError(
            f"{series[dated.index(True)].name!r} has dates and {series[dated.index(False)].name!r} "
            "has none, so they cannot be compared. Give times for all of them, or for none."
        )
    times, values = _on_common_times(series)
    known = np.isfinite(values)
    first, last = known.argmax(1), len(times) - 1 - known[:, ::-1].argmax(1)
    start, end = _shared_span(first, last)
    if start >= end:
        return None
    inside, near = known[:, start : end + 1], int(_NEAR_AN_END * (end - start)) + 1
    kept = (first <= start) & (last >= end) & inside[:, :near].any(1) & inside[:, -near:].any(1)
    if kept.sum() < 2:
        kept = (first <= start) & (last >= end) & (inside.sum(1) >= 2)
    if kept.sum() < 2:
        return None
    # The span is narrowed to times at which every series has a value, if there are such near.
    full = np.flatnonzero(inside[kept].all(0))
    if len(full) > 1 and full[0] < near and full[-1] > end - start - near:
        start, end = start + full[0], start + full[-1]
    columns = start + np.flatnonzero(known[kept, start : end + 1].any(0))
    whole = kept.all() and len(columns) == len(times)
    # A slight difference is told only if it is why a series is left out.
    ends = {"start": (first, first > start), "end": (last, last < end)}
    slight = len(times) // 100
    return Table(
        series=[one for one, stays in zip(series, kept, strict=True) if stays],
        left_out=[one for one, stays in zip(series, kept, strict=True) if not stays],
        times=times[columns],
        values=values if whole else values[np.ix_(kept, columns)],
        differ=[name for name, (at, short) in ends.items() if np.ptp(at) > slight or short.any()],
    )


def clock_of(series: Series) -> np.ndarray:
    """Its times as `Table.times` has them."""
    own = series.steps if series.times is None else series.instants
    return np.arange(len(series), dtype=float) if own is None else own


def _on_common_times(series: list[Series]) -> tuple[np.ndarray, np.ndarray]:
    """Every time at which there is a value, or an even choice of them if that is too many."""
    groups = by_key(range(len(series)), lambda number: clock_of(series[number]).tobytes())
    clocks = [clock_of(series[numbers[0]]) for numbers in groups.values()]
    times = np.unique(np.concatenate(clocks))
    most = max(_MOST_CELLS_A_POINT * sum(map(len, series)), _FEW_CELLS) // len(series)
    if len(times) > most:
        times = times[np.linspace(0, len(times) - 1, most).astype(np.intp)]
    values = np.full((len(series), len(times)), np.nan)
    for clock, numbers in zip(clocks, groups.values(), strict=True):
        columns = times.searchsorted(clock)
        for number in numbers:  # Where several points share a column, the last one stays.
            known = np.isfinite(series[number].values)
            values[number, columns[known]] = series[number].values[known]
    used = np.isfinite(values).any(0)
    return (times, values) if used.all() else (times[used], values[:, used])


def _shared_span(first: np.ndarray, last: np.ndarray) -> tuple[int, int]:
    """The first and last columns that all series cover, but for a few that are left out."""
    spared = np.arange(int(len(first) * _LEFT_OUT_AT_EACH_END), len(first) - 1)
    starts, ends = np.sort(first)[::-1][spared], np.sort(last)[spared]
    least = max(_LEAST_SPAN * np.median(last - first), 1)
    spans = []  # More may have to be left out at both ends, or at only one.
    for low, high in ((starts, ends), (starts, ends[:1]), (starts[:1], ends)):
        low, high = np.broadcast_arrays(low, high)
        enough = np.argmax(high - low >= least)
        spans.append((int(low[enough]), int(high[enough])))
    return max(
        spans, key=lambda s: ((first <= s[0]) & (last >= s[1])).sum() * (s[1] - s[0] >= least)
    )
