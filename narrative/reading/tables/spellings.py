"""Times that only a whole column or its name gives away, rewritten in a plain spelling.

2018-01 may be a month or a week, 2011-12 a month or a fiscal year, and 08.22 a number or a time.
"""

import dataclasses
import datetime
import operator
import re
from collections.abc import Callable

import numpy as np

from narrative.data.log import TIME_DTYPE
from narrative.reading.values import conventions, fiscal
from narrative.reading.values.cells import Cells
from narrative.reading.values.kinds import CellKind, cell_kind, column_kinds
from narrative.reading.values.missing import empty_cells, named_codes
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table, Times, as_cells, distinct_names, quoted
from narrative.reading.values.times import parse_times

Speller = Callable[[str], str | None]  # gives a cell's plain spelling, if it has one

RECENT_YEAR = 0  # in place of --year: the latest by which no date lies in the future
_MOST_COLUMNS = 30  # Times come early in a wide table.
_DOTTED = re.compile(r"(.{6,}[ T])?([01]?\d|2[0-4])[.,]([0-5]\d)(?:\.([0-5]\d))?")
_WEEK_MARK = r"(?:[-/_, ]*(?:w|wk|week|s|sem|semaine|[kc]w)[. ]*)"
_YEAR, _NUMBER = r"(?P<year>(?:19|20)\d\d)", r"(?P<number>[0-4]?\d|5[0-4])"
_YEAR_FIRST = re.compile(rf"{_YEAR}(?:{_WEEK_MARK}|[-/_ ]|\.?(?=\d\d)){_NUMBER}", re.IGNORECASE)
_YEAR_LAST = re.compile(rf"{_WEEK_MARK}?{_NUMBER}[-/_, ]+{_YEAR}", re.IGNORECASE)
_DECIMAL_MONTH = re.compile(r"(\d{4})[. ](0[1-9]|1[012]?)")  # A spreadsheet drops October's 0.
_DAY_AND_MONTH = re.compile(r"^(\d\d?([-/.])\d\d?)\.?(?= |$)")
_LEAP_YEAR = 2000
_TIME_NAMES = (conventions.TIME, conventions.CLOCK, conventions.WEEK, conventions.FISCAL_YEAR)


def judge_columns(table: Table, options: Options, *, events: bool = False) -> None:
    """Respells the times, and sets `table.kinds`. Among `events`, "time" is no measurement."""
    written = list(table.columns)
    empty_cells(table, range(len(table.names)), named_codes(options)[0])
    _fiscal_header(table)
    names = table.names[:_MOST_COLUMNS]
    dates = [column for column, name in enumerate(names) if name in conventions.DAY]
    expected = events or "+" in (options.time_column or "")
    for column, (name, cells) in enumerate(zip(names, table.columns, strict=False)):
        if name == "mm" and column and names[column - 1] in conventions.DATE_PARTS["hour"]:
            table.names[column] = "minute"
        if isinstance(cells, Times) or not len(cells):
            continue
        named = column == 0 or table.is_called(column, *_TIME_NAMES, *conventions.BOUNDARIES)
        timed = named or fiscal.fiscal_year(as_cells(cells[:1]).text(0))
        if not (timed and (sample := table.sample_texts(column))):
            continue
        if speller := (
            _clocks(table, column, sample, [c for c in dates if c != column], expected)
            or _fiscal_years(table, column, sample)
            or _weeks_or_months(table, table.names[column], sample)
        ):
            table.columns[column] = _respelled(table, column, speller)
        elif options.year is not None and _mostly(with_a_year, sample):
            options = _put_in_years(table, column, options)
    if not table.kinds or any(map(operator.is_not, written, table.columns)):
        table.kinds = column_kinds(table)


def has_repeats(table: Table, column: int) -> bool:
    texts = as_cells(table.columns[column][:500]).texts()
    return len(set(texts)) < len(texts)


def _respelled(table: Table, column: int, speller: Speller) -> Cells:
    found = table.categories(column)
    return Cells.of([*(speller(name) or name for name in found.names), ""])[found.codes]


def _mostly(fits: Callable[[str], object], sample: list[str]) -> bool:
    """Whether four fifths fit. Three cells spare most columns the full count."""
    tried = any(map(fits, sample[:: len(sample) // 3 + 1]))
    return tried and sum(bool(fits(text)) for text in sample) * 5 >= len(sample) * 4


def _dotted(text: str) -> str | None:
    match = _DOTTED.fullmatch(text)
    spelled = match and f"{match[1] or ''}{match[2]}:{match[3]}:{match[4] or '00'}"
    return spelled if spelled and cell_kind(spelled) is not CellKind.TEXT else None


def _part_of_day(text: str) -> str | None:
    if not re.fullmatch(r"0([.,]\d+)?", text, re.ASCII):
        return None
    seconds = round(float(text.replace(",", ".")) * 86_400)
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def _clocks(
    table: Table, column: int, sample: list[str], dates: list[int], expected: bool
) -> Speller | None:
    """18.00.00 and 08.22 after a date. Beside a column of dates, also 0930 and part of a day."""

    def digits(text: str) -> str | None:
        padded = text.zfill(-(-max(map(len, sample)) // 2) * 2).ljust(6, "0")
        match = re.fullmatch(r"([01]\d|2[0-4])([0-5]\d)([0-5]\d)", padded, re.ASCII)
        return match and ":".join(match.groups())

    bound = table.is_called(column, *conventions.BOUNDARIES)
    if _mostly(lambda text: len(text) > 10 and _dotted(text), sample):
        return _dotted
    if not dates or not (bound or table.names[column] in conventions.CLOCK):
        return None
    repeated = has_repeats(table, dates[0])  # With one row a day, it is likelier a measurement.
    readable = [text for text in sample if cell_kind(text) is CellKind.NUMBER or _dotted(text)]
    sample = readable if len(readable) * 2 > len(sample) else sample
    if (repeated or expected) and all(map(_part_of_day, sample)) and max(map(len, sample)) > 6:
        return _part_of_day
    if not all(map(_dotted, sample)):
        return digits if repeated and not bound and all(map(digits, sample)) else None
    if not any(text.count(".") == 2 or re.match(r"0\d", text) for text in sample):
        if not (repeated or expected):
            return None
        table.warnings.append(
            f"In {quoted(table.names[column])}, {sample[0]} is read as the time of day "
            f"{re.sub('[.,]', ':', sample[0])}. If these are decimal hours, write them with colons."
        )
    return _dotted


def _fiscal_years(table: Table, column: int, sample: list[str]) -> Speller | None:
    named = table.names[column] in conventions.FISCAL_YEAR
    yearly = named or table.names[column] in conventions.DATE_PARTS["year"]

    def parsed(text: str) -> tuple[str, str] | None:
        bare = named and text.replace(".", "").isdecimal()
        text = f"FY{text.removesuffix('.0')}" if bare else text
        return fiscal.fiscal_year(text, short_spans=yearly)

    # Alone, 2011-12 is December.
    one_month = len(set(sample)) == 1 and re.fullmatch(r"\d{4}.(0\d|1[012])", sample[0])
    if not _mostly(parsed, sample) or (one_month and not yearly):
        return None
    table.fiscal[column] = next(filter(None, map(parsed, sample)))[1]
    return lambda text: (parsed(text) or (text,))[0]


def _fiscal_header(table: Table) -> None:
    years = {c: year for c, name in enumerate(table.names) if (year := fiscal.fiscal_year(name))}
    others = (name for c, name in enumerate(table.names) if c not in years)
    if len(years) > 1 and CellKind.DATE not in map(cell_kind, others):
        names = [years[c][0] if c in years else name for c, name in enumerate(table.names)]
        table.names = distinct_names(names)
        table.fiscal |= {column: naming for column, (_, naming) in years.items()}


def _week(text: str) -> str | None:
    match = _YEAR_FIRST.fullmatch(text) or _YEAR_LAST.fullmatch(text)
    return match and f"{match['year']}-W{match['number']}"


def _month(text: str) -> str | None:
    return (match := _DECIMAL_MONTH.fullmatch(text)) and f"{match[1]}-{match[2].ljust(2, '0')}"


def _weeks_or_months(table: Table, name: str, sample: list[str]) -> Speller | None:
    """A year and a number are a week under such a name, or where the numbers go past 13."""
    if name in conventions.WEEK and _mostly(_week, sample):
        return _week
    if name not in conventions.TIME and cell_kind(sample[0]) is CellKind.NUMBER:
        return None
    if all(map(_month, sample)):
        return _month if len({text[5:] for text in sample}) > 3 else None
    if "." in sample[0] or not all(map(_week, sample)):
        return None
    numbers = {int(week.partition("W")[2]) for week in map(_week, sample) if week}
    if max(numbers) <= 13 or len(numbers - set(range(13))) < 2:
        return None
    if not re.search("[a-z]", sample[0].lower()):
        table.warnings.append(f"{quoted(name)} is read as weeks, since it counts past 12.")
    return _week


def _put_in_years(table: Table, column: int, options: Options) -> Options:
    """Dates without a year. The first is in --year, which moves on when January comes.

    Returns the options with the year that was taken, for the columns that follow.
    """
    cells = _respelled(table, column, with_a_year)
    times = parse_times(table, cells, table.names[column], options)
    known, year = ~np.isnat(times.wall), options.year
    if not year and known.sum() * 5 < cells.filled.sum() * 4:  # They may be ranges, such as 15-19.
        return options
    months = times.wall[known].astype("datetime64[M]")
    within = times.wall[known] - months
    steps = np.diff(months.view(np.int64), prepend=months[:1].view(np.int64))
    months += 12 * (np.cumsum(steps < -6) - np.cumsum(steps > 6))

    def dated(year: int) -> np.ndarray:
        own = months + 12 * (year - _LEAP_YEAR)
        wall = own.astype(TIME_DTYPE) + within
        return np.where(wall.astype("datetime64[M]") == own, wall, np.datetime64("NaT"))

    if not year:  # 29 February needs a leap year. The table's clock may be a day ahead of ours.
        today = datetime.date.today()
        years = range(today.year, today.year - 6, -1)
        year = next((y for y in years if (dated(y) < np.datetime64(today) + 2).all()), years[-1])
    times.wall[known] = dated(year)
    table.columns[column] = times
    return dataclasses.replace(options, year=year)


def with_a_year(text: str) -> str | None:
    """A date that lacks only its year, put in a leap year."""
    spelled, numeric = _DAY_AND_MONTH.subn(rf"\1\g<2>{_LEAP_YEAR}", text)
    spelled = spelled if numeric else f"{text} {_LEAP_YEAR}"
    fits = cell_kind(spelled) is CellKind.DATE and cell_kind(text) is not CellKind.NUMBER
    return spelled if fits else None
