"""What orders the points of a series: times, numbered steps, or only the rows."""

import dataclasses
import re
from typing import cast

import numpy as np

from narrative.data.series import Resolution, Series
from narrative.data.times import DAY, MINUTE, SECOND
from narrative.data.unread import Unread
from narrative.errors import InputError
from narrative.reading.tables import time_columns
from narrative.reading.values import conventions
from narrative.reading.values.cells import Cells
from narrative.reading.values.clocks import on_one_clock
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.numerals import read_numbers
from narrative.reading.values.options import NONE, Options
from narrative.reading.values.table import Table, Times, as_cells, quoted, spread
from narrative.reading.values.times import numeric_times, parse_clocks

_PERIODS = ("year", "quarter", "month")
_UNITS: dict[Resolution, int] = {"subsecond": SECOND, "second": MINUTE, "minute": DAY}  # the next


@dataclasses.dataclass(frozen=True, eq=False)
class Axis:
    columns: tuple[int, ...] = ()  # those that it uses up, which are therefore not values
    name: str | None = None
    times: Times | None = None
    steps: np.ndarray | None = None
    spare: tuple[int, ...] = ()  # other times and parts of dates, which are not values either
    unread: Unread = dataclasses.field(default_factory=Unread)
    shared: bool = False  # whether its times are a header's, and so those of every series

    @property
    def keys(self) -> np.ndarray | None:
        return self.steps if self.times is None else self.times.instants.view(np.int64)

    def series(self, series: Series, unreadable: np.ndarray, rows: slice | np.ndarray) -> Series:
        """Puts in order a series whose values come from `rows`."""
        if self.times is not None:
            times = self.times if self.shared else self.times[rows]
            return dataclasses.replace(
                series,
                time_column=self.name,
                times=times.wall,
                unread=self.unread + Unread.at(times.wall[unreadable[rows]]),
                offsets=times.offsets,
                resolution=_resolution(times),
                written_as_periods=times.period in _PERIODS,
            ).take(time_columns.time_order(times.instants.view(np.int64)))
        if self.steps is None:
            return series
        series = dataclasses.replace(series, time_column=self.name, steps=self.steps[rows])
        return series.take(time_columns.time_order(self.steps[rows]))


def row_axis(table: Table, options: Options) -> Axis:
    """The axis of a table with a point on each row. Rows without a time are dropped from it."""
    if options.time_column == NONE and NONE not in table.names:
        return Axis()
    sources = time_columns.time_sources(table)
    source = time_columns.main_time(table, sources, options)
    if not source and table.steps is not None:
        return _steps(table, table.steps, read_numbers(table, table.steps, None).values)
    if not source:
        return _numbered_steps(table, options) or _rows_alone(table, options)
    if source not in sources and [table.kinds[column] for column in source] == [CellKind.NUMBER]:
        values = read_numbers(table, source[0], options.decimal).values
        days = table.day_zero if time_columns.are_recent_days(values) else None
        if numeric_times(values, days) is None:
            return _steps(table, source[0], values)
    written = time_columns.read_times(table, source, options)
    _, times = time_columns.kept_times(table, source, written, options)
    spare = (*sum(sources, ()), *time_columns.date_parts(table).values(), *_restated(table, times))
    return Axis(source, table.title(source), times, spare=spare, unread=table.unread(times))


def _restated(table: Table, times: Times) -> list[int]:
    """The columns that only restate each row's time, as 2018.042 does January 2018."""
    rows, numeric = spread(len(table), 20), table.of_kind(CellKind.NUMBER)[:30]
    years = [f"{year}." for year in times.wall[rows].astype("datetime64[Y]")]
    texts = {column: as_cells(table.columns[column][rows]).texts() for column in numeric}
    return [c for c in numeric if len(numeric) > 1 and [text[:5] for text in texts[c]] == years]


def period_axis(table: Table, periods: list[str], options: Options) -> Axis:
    """The axis of a table whose columns are named by periods."""
    header = Table(["the header"], [Cells.of(periods)], None, "period", warnings=table.warnings)
    header.fiscal = dict(enumerate(list(table.fiscal.values())[-1:]))
    header.kinds = [CellKind.NUMBER if all(map(str.isdecimal, periods)) else CellKind.DATE]
    times = time_columns.read_times(header, (0,), options)
    if np.isnat(times.wall).any():
        odd = quoted(periods[np.isnat(times.wall).argmax()])
        raise InputError(
            f"the column {odd} is not a period like the others. Mend its name, or remove it."
        )
    return Axis(times=on_one_clock(header, times, options.timezone), shared=True)


def _numbered_steps(table: Table, options: Options) -> Axis | None:
    """A column that counts the rows: by its name, or else by its even steps."""
    numeric = table.of_kind(CellKind.NUMBER)
    indices = [c for c in numeric if table.is_called(c, conventions.ROW_NUMBER, conventions.FIRST)]
    others = [column for column in numeric if column not in indices]
    named = [c for c in others if table.is_called(c, conventions.STEP, conventions.TIME)]
    for column in named * (len(others) > 1) + indices * bool(others):
        values = read_numbers(table, column, options.decimal).values
        steps = np.diff(values[~np.isnan(values)])
        if column in indices:
            even = len(steps) == len(values) - 1 > 0 and steps[0] and np.allclose(steps, steps[0])
            if even and (len(steps) > 3 or (steps[0] == 1 and values[0] in (0, 1))):
                return _steps(table, column, values)
            continue
        name, first = table.names[column], column == others[0]
        if (steps > 0).all() or (first and (steps < 0).all()):
            return _steps(table, column, values)
        turns = min((steps < 0).sum(), (steps > 0).sum())
        cyclic = any(name in conventions.DATE_PARTS[part] for part in ("week", "month", "quarter"))
        if cyclic and first and turns == 1 and values[0] not in values[1:]:
            return _file_order(table, column)  # a new year, as in weeks 52, 53, 1 and 2
        if name == "t" or conventions.STEP.rank(name) == 0 or (first and _is_surely_time(name)):
            if not turns or CellKind.TEXT in table.kinds or len(np.unique(values)) == len(values):
                return _steps(table, column, values)
            return _file_order(table, column)  # a cycle, such as months 1 to 12 without years
    return None


def _is_surely_time(name: str) -> bool:
    return conventions.TIME.rank(name) in range(conventions.SURE_TIME + 1)


def _rows_alone(table: Table, options: Options) -> Axis:
    """The order of the file, unless a column seems to hold times that could not be read."""
    for column in table.of_kind(CellKind.CLOCK, CellKind.TEXT):
        name, texts = table.names[column], table.sample_texts(column)
        if table.kinds[column] is CellKind.CLOCK:
            if name not in conventions.DURATION:
                _check_clock_order(table, column, options)
                return _file_order(table, column)
        elif _is_surely_time(name) or (column == 0 and _look_dated(texts)):
            if any(map(str.isdigit, "".join(texts))):
                way_out = " To keep the order of the rows, pass --time_column=none."
                raise time_columns.unreadable_times(table, (column,), 0, way_out)
            return _file_order(table, column)
    return Axis()


def _look_dated(texts: list[str]) -> bool:
    pattern = r"\b(19|20)\d\d\b|\d[-/:]\d|^\d\d?[- ][^\W\d]{3,9}$"
    return len(set(texts)) > 1 and all(re.search(pattern, text) for text in texts)


def _file_order(table: Table, column: int) -> Axis:
    what = "holds no dates, so the rows are taken in the order of the file"
    table.warnings.append(f"Column {quoted(table.names[column])} {what}.")
    return Axis((column,))


def _check_clock_order(table: Table, column: int, options: Options) -> None:
    steps = np.diff(parse_clocks(as_cells(table.columns[column]), options.timezone).wall)
    hours = steps / np.timedelta64(1, "h")
    back = np.flatnonzero((hours < 0) & (hours > -12))
    if len(back) * 4 > len(hours):
        raise InputError(
            f"{table.place(back[0] + 1)}: column {quoted(table.names[column])} has times of day "
            "without dates, and they are not in order. Add the dates, or pass "
            "--time_column=none to keep the order of the rows."
        )


def _steps(table: Table, column: int, values: np.ndarray) -> Axis:
    known = ~np.isnan(values)
    time_columns.drop_untimed(table, (column,), known)
    return Axis((column,), table.names[column], steps=values[known])


def _resolution(times: Times) -> Resolution:
    if times.period in _PERIODS:
        return cast(Resolution, times.period)
    micros = times.wall.view(np.int64)
    for resolution, coarser in _UNITS.items():
        if (micros[:1000] % coarser).any() or (micros % coarser).any():
            return resolution
    months = times.wall.astype("datetime64[M]")
    if len(times) < 3 or (months != times.wall).any():
        return "day"
    step = np.gcd.reduce(np.append(months.view(np.int64), 12))
    return "year" if step == 12 else "quarter" if step % 3 == 0 else "month"
