"""What orders the points of a series: times, numbered steps, or only the rows."""

import dataclasses
import re
from typing import cast

import numpy as np

from narrative.data.series import Resolution, Series
from narrative.data.times import DAY, SECOND
from narrative.data.unread import Unread
from narrative.errors import InputError
from narrative.reading.tables.time_columns import (
    are_recent_days,
    choose_time,
    date_parts,
    drop_untimed,
    kept_times,
    read_times,
    time_order,
    time_sources,
    unreadable_times,
)
from narrative.reading.values import conventions
from narrative.reading.values.cells import Cells
from narrative.reading.values.clocks import on_one_clock
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.numerals import read_numbers
from narrative.reading.values.options import NONE, Options
from narrative.reading.values.table import Table, Times, as_cells, quoted, spread
from narrative.reading.values.times import numeric_times, parse_clocks


@dataclasses.dataclass(frozen=True, eq=False)
class Axis:
    columns: tuple[int, ...] = ()  # those that it uses up, which are therefore not values
    name: str | None = None
    times: Times | None = None
    steps: np.ndarray | None = None
    spare: tuple[int, ...] = ()  # other times and parts of dates, which are not values either
    unread: Unread = dataclasses.field(default_factory=Unread)

    @property
    def keys(self) -> np.ndarray | None:
        return self.steps if self.times is None else self.times.instants.view(np.int64)

    def series(
        self,
        name: str,
        values: np.ndarray,
        unreadable: np.ndarray,
        rows: slice | np.ndarray,
        unit: str | None,
    ) -> Series:
        """The series of `values`, which come from `rows`, in order."""
        series = Series(name=name, values=values, unit=unit, time_column=self.name)
        if self.times is not None:
            times = self.times[rows]
            series = dataclasses.replace(
                series,
                times=times.wall,
                unread=self.unread + Unread.at(times.wall[unreadable]),
                offsets=times.offsets,
                resolution=_resolution(times),
                written_as_periods=times.period in ("year", "quarter", "month"),
            )
            return series.take(time_order(times.instants.view(np.int64)))
        if self.steps is not None:
            return dataclasses.replace(series, steps=self.steps[rows]).take(
                time_order(self.steps[rows])
            )
        return series


def row_axis(table: Table, options: Options) -> Axis:
    """The axis of a table with a point on each row. Rows without a time are dropped from it."""
    if options.time_column == NONE and NONE not in table.names:
        return Axis()
    if options.time_column is not None:
        source = tuple(table.find(options.time_column, "time_column"))
        if len(source) == 1 and table.kinds[source[0]] is CellKind.NUMBER:
            values = read_numbers(table, source[0], options.decimal).values
            days = table.day_zero if are_recent_days(values) else None
            if source not in time_sources(table) and numeric_times(values, days) is None:
                return _steps(table, source[0], values)
    elif sources := time_sources(table):
        source = choose_time(table, sources)
    elif table.steps is not None:
        return _steps(table, table.steps, read_numbers(table, table.steps, None).values)
    else:
        return _numbered_steps(table, options) or _rows_alone(table, options)
    _, times = kept_times(table, source, read_times(table, source, options), options)
    others = [column for other in time_sources(table) for column in other]
    parts = date_parts(table).values()
    return Axis(
        source,
        table.title(source),
        times,
        spare=(*others, *parts, *_decimal_years(table, times)),
        unread=table.unread(times),
    )


def _decimal_years(table: Table, times: Times) -> list[int]:
    """The columns that only restate each row's time, as 2018.042 does January 2018."""
    rows = spread(len(table), 20)
    years = times.wall[rows].astype("datetime64[Y]").astype(int) + 1970
    numeric = table.of_kind(CellKind.NUMBER)[:30]
    return [
        column
        for column in numeric * (len(numeric) > 1)
        if [text[:5] for text in as_cells(table.columns[column][rows]).texts()]
        == [f"{year}." for year in years]
    ]


def period_axis(table: Table, periods: list[str], options: Options) -> Axis:
    """The axis of a table whose columns are named by periods."""
    header = Table(["the header"], [Cells.of(periods)], None, "period", warnings=table.warnings)
    header.fiscal = dict(enumerate(list(table.fiscal.values())[-1:]))
    header.kinds = [CellKind.NUMBER if all(map(str.isdecimal, periods)) else CellKind.DATE]
    times = read_times(header, (0,), options)
    if np.isnat(times.wall).any():
        odd = periods[np.isnat(times.wall).argmax()]
        raise InputError(
            f"the column {quoted(odd)} is not a period like the others. Mend its name, "
            "or remove it."
        )
    return Axis(times=on_one_clock(header, times, options.timezone))


def _numbered_steps(table: Table, options: Options) -> Axis | None:
    """A column that counts the rows, by its name or by its even steps."""
    numeric = table.of_kind(CellKind.NUMBER)
    indices = [c for c in numeric if table.is_called(c, conventions.ROW_NUMBER, conventions.FIRST)]
    others = [column for column in numeric if column not in indices]
    for column in others * (len(others) > 1) + indices * bool(others):
        name = table.names[column]
        rank = conventions.TIME.rank(name)
        unnamed = column in indices
        if not (unnamed or name in conventions.STEP or rank is not None):
            continue
        values = read_numbers(table, column, options.decimal).values
        steps = np.diff(values[~np.isnan(values)])
        if unnamed:
            even = len(steps) > 0 and steps[0] != 0 and np.allclose(steps, steps[0])
            counted = even and not np.isnan(values).any()
            if counted and (len(steps) > 3 or (steps[0] == 1 and values[0] in (0, 1))):
                return _steps(table, column, values)
            continue
        first = column == others[0]
        if (steps > 0).all() or (first and (steps < 0).all()):
            return _steps(table, column, values)
        turns = min((steps < 0).sum(), (steps > 0).sum())
        cyclic = any(name in conventions.DATE_PARTS[part] for part in ("week", "month", "quarter"))
        if cyclic and first and turns == 1 and values[0] not in values[1:]:
            return _file_order(table, column)  # a new year, as in weeks 52, 53, 1 and 2
        sure = name == "t" or conventions.STEP.rank(name) == 0
        if sure or (first and rank is not None and rank <= conventions.SURE_TIME):
            ordered = (steps >= 0).all() or (steps <= 0).all()
            if ordered or CellKind.TEXT in table.kinds or len(np.unique(values)) == len(values):
                return _steps(table, column, values)
            return _file_order(table, column)  # a cycle, such as months 1 to 12 without years
    return None


def _rows_alone(table: Table, options: Options) -> Axis:
    """The order of the file, unless a column seems to hold times that could not be read."""
    for column, kind in enumerate(table.kinds):
        rank = conventions.TIME.rank(table.names[column])
        named = rank is not None and rank <= conventions.SURE_TIME
        if kind is CellKind.CLOCK and table.names[column] not in conventions.DURATION:
            _check_clock_order(table, column, options)
        elif kind is not CellKind.TEXT or not (
            named or (column == 0 and _looks_dated(table, column))
        ):
            continue
        elif any(letter.isdigit() for letter in "".join(table.sample_texts(column))):
            raise InputError(
                f"{unreadable_times(table, (column,), 0)} To keep the order of the rows, pass "
                "--time_column=none."
            )
        return _file_order(table, column)
    return Axis()


def _looks_dated(table: Table, column: int) -> bool:
    pattern = r"\b(19|20)\d\d\b|\d[-/:]\d|^\d\d?[- ][^\W\d]{3,9}$"
    texts = table.sample_texts(column)
    return len(set(texts)) > 1 and all(re.search(pattern, text) for text in texts)


def _file_order(table: Table, column: int) -> Axis:
    table.warnings.append(
        f"Column {quoted(table.names[column])} holds no dates, so the rows are taken in the order "
        "of the file."
    )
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
    drop_untimed(table, (column,), known)
    return Axis((column,), table.names[column], steps=values[known])


def _resolution(times: Times) -> Resolution:
    if times.period in ("year", "quarter", "month"):
        return cast(Resolution, times.period)
    micros = times.wall.view(np.int64)
    units: tuple[tuple[Resolution, int], ...] = (
        ("subsecond", SECOND),
        ("second", 60 * SECOND),
        ("minute", DAY),
    )
    for resolution, coarser in units:
        if (micros[:1000] % coarser).any() or (micros % coarser).any():
            return resolution
    months = times.wall.astype("datetime64[M]")
    if len(times) < 3 or (months != times.wall).any():
        return "day"
    step = np.gcd.reduce(np.append(months.view(np.int64), 12))
    return "year" if step == 12 else "quarter" if step % 3 == 0 else "month"
