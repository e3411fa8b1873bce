"""Which columns of a table tell the time, alone or together, and the order that they give."""

import math
import re

import numpy as np

from narrative.data.times import SECOND
from narrative.errors import InputError
from narrative.reading.tables.overlaps import clocks_go_back
from narrative.reading.tables.spellings import has_repeats, with_a_year
from narrative.reading.values import conventions, fiscal
from narrative.reading.values.cells import Cells
from narrative.reading.values.clocks import on_one_clock
from narrative.reading.values.kinds import CellKind, cell_kind
from narrative.reading.values.numerals import read_numbers
from narrative.reading.values.options import Options
from narrative.reading.values.strays import without_strays
from narrative.reading.values.table import Table, Times, as_cells, fold, listed, quoted, spread
from narrative.reading.values.times import (
    NoYear,
    are_whole_days,
    numeric_times,
    parse_clocks,
    parse_times,
)

Source = tuple[int, ...]  # the columns of one time, such as a date and a time of day

_SECONDS = {"hour": 3600, "minute": 60, "second": 1}
_FINER = (("month", "day"), ("week",), ("month",), ("quarter",), ("day",), ())  # than a year
_LARGEST = {"month": 13, "quarter": 4, "week": 54, "day": 366}  # Month 13 is a yearly average.
_MARKS = {conventions.DATE_PARTS["quarter"]: "Q", conventions.DATE_PARTS["week"]: "W"}
_MOST_UNREADABLE = 0.2  # Past this share, the column is more likely misread than damaged.


def time_sources(table: Table) -> list[Source]:
    """Every way to read a time from the table, from left to right."""
    counted = [column for column in table.of_kind(CellKind.NUMBER) if _counts_time(table, column)]
    dates: list[Source] = [(column,) for column in sorted(table.of_kind(CellKind.DATE) + counted)]
    parts = date_parts(table)
    if "year" in parts and CellKind.DATE not in table.kinds:
        finer = next(some for some in _FINER if parts.keys() >= set(some))
        if finer == ("week",) and "month" in parts and _largest(table, parts["week"]) <= 6:
            finer = ("month",)  # The weeks are those of each month.
        spelled = tuple(parts[part] for part in ("year", *finer))
        dates = [spelled, *(date for date in dates if date[0] not in parts.values())]
    timed = table.of_kind(CellKind.CLOCK)
    clocks: list[Source] = [(c,) for c in timed if _tells_time_of_day(table, c, dates)]
    if not clocks and "hour" in parts and table.kinds[parts["hour"]] is CellKind.NUMBER:
        clocks = [tuple(parts[part] for part in _SECONDS if part in parts)]
    days = [date for date in dates if clocks and _has_no_clock(table, date)]
    paired = [_date_for(table, clock, days) + clock for clock in clocks if days]
    used = {column for source in paired for column in source}
    return sorted(paired + [date for date in dates if date[0] not in used], key=lambda s: s[-1])


def date_parts(table: Table) -> dict[str, int]:
    """The columns named year, month, day and so on."""
    filled = table.of_kind(CellKind.NUMBER, CellKind.TEXT)
    found = {part: table.called(names, filled) for part, names in conventions.DATE_PARTS.items()}
    found["year"] = table.of_kind(CellKind.NUMBER, among=table.fiscal) + found["year"]
    parts = {
        part: columns[0]
        for part, columns in found.items()
        if columns and (part not in _LARGEST or _largest(table, columns[0]) <= _LARGEST[part])
    }
    if "year" not in parts and "month" in parts and fold(table.names[parts["month"]]) == "mm":
        del parts["month"]  # millimetres
    if not table.named and table.kinds[:3] == [CellKind.NUMBER] * 3:
        years, months = (set(table.sample_texts(column)) for column in (0, 1))
        every_month = {month.lstrip("0") for month in months} == set(map(str, range(1, 13)))
        if every_month and all(re.fullmatch(r"(1[7-9]|20)\d\d", year) for year in years):
            parts = {"year": 0, "month": 1}
            days = table.sample_texts(2)
            if all(re.fullmatch(r"[0-2]?\d|3[01]", day) for day in days) and len(set(days)) > 24:
                parts["day"] = 2
    if "day" in parts and table.kinds[parts["day"]] is CellKind.TEXT:  # Monday, Tuesday...
        del parts["day"]
    return parts


def _largest(table: Table, column: int) -> float:
    """The ninth decile of a column's numbers, where a fraction counts as endless; 0 for words."""
    texts = [text for text in table.sample_texts(column) if cell_kind(text) is CellKind.NUMBER]
    wholes = [re.fullmatch(r"(\d{1,9})(\.0+)?", text) for text in texts]
    numbers = sorted(int(whole[1]) if whole else np.inf for whole in wholes)
    return numbers[(len(numbers) - 1) * 9 // 10] if numbers else 0


def named_time(table: Table, sources: list[Source], name: str, flag: str) -> Source:
    """The columns that a flag names. A time of day brings its date."""
    named = tuple(table.find(name, flag))
    clock = named and table.kinds[named[0]] is CellKind.CLOCK
    return next((source for source in sources if clock and source[-1:] == named), named)


def main_time(table: Table, sources: list[Source], options: Options) -> Source:
    """That of --time_column, or the conventional one with a warning that names any others."""
    if options.time_column is not None:
        return named_time(table, sources, options.time_column, "time_column")
    if len(sources) <= 1:
        return sum(sources, ())
    counts = {s: math.prod(len(set(table.sample_texts(c))) for c in s) for s in sources}
    varying = [source for source in sources if counts[source] > 1] or sources
    stamps = [counts[s] for s in varying if conventions.TIME.rank(table.names[s[-1]]) == 0]

    def merit(source: Source) -> tuple[bool, bool, bool, bool, bool, int]:
        name = table.names[source[-1]]
        rank = conventions.TIME.rank(name)
        filled = as_cells(table.columns[source[0]][spread(len(table), 200)]).filled
        return (
            conventions.is_of_case(name),
            bool(filled.mean() < 0.5),
            # The start of a query's range or of a shift is shared by rows with times of their own.
            name in conventions.START and counts[source] * 4 <= max(stamps, default=0),
            name not in conventions.START,
            name in conventions.END,
            9 if rank is None else rank,
        )

    best = min(varying, key=merit)
    starts = [s for s in varying if s != best and table.names[s[-1]] not in conventions.END]
    if table.named and (rivals := listed([table.title(source) for source in starts])):
        taken = f"Times are taken from {quoted(table.title(best))}."
        table.warnings.append(f"{taken} For {rivals}, pass --time_column.")
    return best


def read_times(table: Table, source: Source, options: Options) -> Times:
    """The times as written, with NaT where a row has none."""
    date = [c for c in source if c == source[0] or not _is_clock(table, c)]
    times = _read_date(table, date, options)
    if len(date) > 1 or date[0] in table.fiscal:
        times = fiscal.on_the_calendar(table, times, table.fiscal.get(date[0]))
    for column in source[len(date) :]:
        if table.kinds[column] is CellKind.NUMBER:
            part = next(p for p in _SECONDS if table.names[column] in conventions.DATE_PARTS[p])
            counts = read_numbers(table, column, options.decimal).values
            counts[(counts < 0) | (counts > (24 if part == "hour" else 60))] = np.nan
            shift, offsets = (counts * _SECONDS[part] * SECOND).astype("timedelta64[us]"), None
        else:
            clocks = parse_clocks(as_cells(table.columns[column]), options.timezone)
            shift, offsets = clocks.wall - np.datetime64(0, "us"), clocks.offsets
        offsets = times.offsets if offsets is None else offsets
        times = Times(times.wall + shift, offsets, None, times.date_order)
    return times


def kept_times(table: Table, source: Source, times: Times, options: Options) -> tuple[Times, Times]:
    """Drops the rows without a true time. Gives the others' as written, and on one clock."""
    known = ~np.isnat(times.wall)
    drop_untimed(table, source, known)
    times = times if known.all() else times[known]
    times = times if options.keep_strays else without_strays(table, times)
    moved = on_one_clock(table, times, options.timezone)
    note_repeated_hour(table, moved)
    return times, moved


def drop_untimed(table: Table, source: Source, known: np.ndarray) -> None:
    """Leaves out the rows without a time, or refuses a column in which too many are unreadable."""
    if known.all():
        return
    written = ~known & as_cells(table.columns[source[0]]).filled
    row = int((written if written.any() else ~known).argmax())
    if not known.any() or written.sum() > max(len(known) * _MOST_UNREADABLE, 2):
        raise unreadable_times(table, source, row)
    why = f"no readable time in {quoted(table.title(source))}"
    table.keep(known, f"{why}, as with {table.quote(source, row)}" if written.any() else why)


def unreadable_times(table: Table, source: Source, row: int, advice: str = "") -> InputError:
    cell = f"{table.quote(source, row)} in column {quoted(table.title(source))}"
    what = f"{table.place(row)}: {cell} cannot be read as a date."
    if with_a_year(as_cells(table.columns[source[0]][row : row + 1]).text(0)):
        return NoYear(f"{what} It has no year: pass --year.{advice}")
    way_out = "Write times as in 2024-01-31 09:30, or name another column with --time_column."
    return InputError(f"{what} {way_out}{advice}")


def time_order(keys: np.ndarray, groups: np.ndarray | None = None) -> slice | np.ndarray:
    """The rows in ascending order. Ties keep theirs, which is reversed if the newest is first."""
    falls = np.count_nonzero(keys[1:] < keys[:-1])
    if not falls:
        return slice(None)
    if groups is not None and not ((keys[1:] < keys[:-1]) & (groups[1:] == groups[:-1])).any():
        return np.argsort(keys, kind="stable")  # Each group runs forwards, in whatever order.
    rises = np.count_nonzero(keys[1:] > keys[:-1])
    if not rises:
        return slice(None, None, -1)
    if falls > 9 * rises:
        return len(keys) - 1 - np.argsort(keys[::-1], kind="stable")
    return np.argsort(keys, kind="stable")


def note_repeated_hour(table: Table, times: Times) -> None:
    """Without a zone, the two passes through an autumn hour are mixed: says how to part them."""
    if times.offsets is not None or times.period is not None:
        return
    back = np.flatnonzero(times.wall[1:] < times.wall[:-1]) + 1
    if len(back) <= 50 and len(back := back[clocks_go_back(times.wall, back)]):
        table.warnings.append(
            f"The time steps back at {table.place(back[0])}, as when clocks change. Pass "
            "--timezone to keep the two hours apart."
        )


def _read_date(table: Table, columns: list[int], options: Options) -> Times:
    first = table.columns[columns[0]]
    name = table.title(columns)
    if len(columns) == 1 and isinstance(first, Times):
        return first
    if len(columns) == 1 and table.kinds[columns[0]] is CellKind.NUMBER:
        values = read_numbers(table, columns[0], options.decimal).values
        times = numeric_times(values, table.day_zero)
        if times is None:
            raise unreadable_times(table, tuple(columns), 0)
        return times
    cells = as_cells(first) if len(columns) == 1 else _part(table, columns[0])
    if len(columns) == 2 and table.names[columns[1]] in conventions.DATE_PARTS["day"]:
        years = _read_date(table, columns[:1], options).wall
        days = read_numbers(table, columns[1], options.decimal).values
        wall = years + np.where((days > 0) & (days < 367), days - 1, np.nan).astype("m8[D]")
        return Times(wall, None, "day")
    for column in columns[1:]:
        marks = [mark for names, mark in _MARKS.items() if table.is_called(column, names)]
        separator = marks[0] if marks and table.kinds[column] is CellKind.NUMBER else "-"
        cells = cells.joined(separator, _part(table, column))
    return parse_times(table, cells, name, options)


def _part(table: Table, column: int) -> Cells:
    """A part of a date, with 2020.0 or 2020* as 2020."""
    plain = all(map(str.isdecimal, table.sample_texts(column)))
    if table.kinds[column] is CellKind.NUMBER and not plain:
        return as_cells(read_numbers(table, column, None).values)
    return as_cells(table.columns[column])


def _is_clock(table: Table, column: int) -> bool:
    named = table.is_called(column, *(conventions.DATE_PARTS[part] for part in _SECONDS))
    kind = table.kinds[column]
    return kind is CellKind.CLOCK or (named and kind is CellKind.NUMBER)


def are_recent_days(values: np.ndarray) -> bool:
    """Whether most numbers, as a spreadsheet's days, fall between 1982 and 2064."""
    return bool(((values >= 30_000) & (values < 60_000)).sum() * 2 > len(values))


def _may_count_days(name: str, values: np.ndarray, *, alone: bool) -> bool:
    """Whether numbers may be a spreadsheet's days. Recent ones need less of a name."""
    words = set(conventions.words_of(name).split())
    bound = name in conventions.START or name in conventions.END
    if words & {"date", "datetime", "timestamp", "datum"} or (bound and "time" in name.lower()):
        return len(values) > 0 and np.quantile(values, 0.05) >= 10_000
    # Under "time", whole numbers may as well be seconds since midnight.
    rank = conventions.TIME.rank(name)
    dated = rank in (1, 2) or (rank is not None and (values % 1).any())
    return alone and bool(bound or dated) and are_recent_days(values)


def _tells_time_of_day(table: Table, column: int, dates: list[Source]) -> bool:
    """Not a pace or a sunrise: by its name, or because the dates alone repeat."""
    if table.is_called(column, conventions.DURATION, conventions.TIMED):
        return False
    if not table.named or table.is_called(column, conventions.TIME, *conventions.BOUNDARIES):
        return True
    return bool(dates) and has_repeats(table, dates[0][-1])


def _sampled(table: Table, column: int) -> Table:
    return Table([table.names[column]], [table.sample(column)], kinds=[table.kinds[column]])


def _counts_time(table: Table, column: int) -> bool:
    """Whether a column of numbers holds years, dates without separators, or epoch times."""
    name = table.names[column]
    rank = conventions.TIME.rank(name)
    sure = name == "t" or (rank is not None and rank <= conventions.SURE_TIME + 1)
    named = sure or rank is not None or table.is_called(column, *conventions.BOUNDARIES)
    first, alone = table.kinds.index(CellKind.NUMBER), CellKind.DATE not in table.kinds
    leading = column == first or (column == 1 and CellKind.TEXT in table.kinds)
    if len(table.kinds) == 1 or not (named or (leading and alone)):
        return False
    try:
        values = read_numbers(_sampled(table, column), 0, None).values
    except InputError:
        return False
    values = values[~np.isnan(values)]
    serial = _may_count_days(name, values, alone=alone)
    times = numeric_times(values, table.day_zero if serial else None)
    if times is None or np.isnat(times.wall).mean() > 0.1:
        return False
    if times.period == "year":
        words = set(conventions.words_of(name).split())
        low, high = np.quantile(values, [0.1, 0.9], method="nearest")  # without a stray
        plausible = low > 1700 and high <= 2100
        if not alone or words & {"year", "yr", "annee", "an"}:
            return alone and (sure or plausible)
        steps = np.diff(values)
        ordered = len(steps) > 1 and steps.any() and ((steps >= 0).all() or (steps <= 0).all())
        even = ordered and np.abs(steps).max() <= 10 and column < len(table.kinds) - 1
        return bool(plausible and leading and (sure or even))
    recent = times.offsets is None or np.nanmin(times.wall) > np.datetime64("1995")
    spread_out = np.ptp(values) > values.min() / 2
    return sure or bool(recent and (named or (not table.named and not spread_out)))


def _has_no_clock(table: Table, date: Source) -> bool:
    if len(date) > 1:
        return table.names[date[-1]] in conventions.DATE_PARTS["day"] or len(date) == 3
    part = _sampled(table, date[0])
    if table.kinds[date[0]] is CellKind.DATE and isinstance(part.columns[0], Cells):
        return are_whole_days(part.columns[0])
    times = _read_date(part, [0], Options())
    wall = times.wall[~np.isnat(times.wall)]
    return times.period in ("day", None) and bool((wall == wall.astype("datetime64[D]")).all())


def _date_for(table: Table, clock: Source, days: list[Source]) -> Source:
    """The date that goes with a time of day: "End date" with "End time", or else the nearest."""

    def distance(date: Source) -> tuple[bool, int, bool]:
        ends = [table.names[source[0]] in conventions.END for source in (date, clock)]
        return ends[0] != ends[1], abs(date[-1] - clock[0]), date[-1] > clock[0]

    return min(days, key=distance)
