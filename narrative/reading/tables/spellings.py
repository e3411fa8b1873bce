"""Times that only a whole column or its name gives away, rewritten in a plain spelling.

2018-01 may be a month or a week, 2011-12 a month or a fiscal year, and 08.22 a number or a time.
"""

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

_MOST_COLUMNS = 30  # Times come early in a wide table.
_DOTTED = re.compile(r"(.{6,}[ T])?([01]?\d|2[0-4])[.,]([0-5]\d)(?:\.([0-5]\d))?")
_WEEK_MARK = r"(?:[-/_, ]*(?:w|wk|week|s|sem|semaine|[kc]w)[. ]*)"
_YEAR, _NUMBER = r"(?P<year>(?:19|20)\d\d)", r"(?P<number>[0-4]?\d|5[0-4])"
_YEAR_AND_NUMBER = [
    re.compile(rf"{_YEAR}(?:{_WEEK_MARK}|[-/_ ]|\.?(?=\d\d)){_NUMBER}", re.IGNORECASE),
    re.compile(rf"{_WEEK_MARK}?{_NUMBER}[-/_, ]+{_YEAR}", re.IGNORECASE),
]
_DECIMAL_MONTH = re.compile(r"(\d{4})[. ](0[1-9]|1[012]?)")  # A spreadsheet drops October's 0.
_DAY_AND_MONTH = re.compile(r"^(\d\d?([-/.])\d\d?)\.?(?= |$)")
_LEAP_YEAR = 2000
_TIME_NAMES = (conventions.TIME, conventions.CLOCK, conventions.WEEK, conventions.FISCAL_YEAR)


def judge_columns(table: Table, options: Options, *, events: bool = False) -> None:
    """Respells the times, and sets `table.kinds`. Among `events`, "time" is no measurement."""
    empty_cells(table, range(len(table.names)), named_codes(options)[0])
    _fiscal_header(table)
    names = table.names[:_MOST_COLUMNS]
    dates = [column for column, name in enumerate(names) if name in conventions.DAY]
    expected = events or "+" in (options.time_column or "")
    for column, name in enumerate(names):
        if name == "mm" and column and names[column - 1] in conventions.DATE_PARTS["hour"]:
            table.names[column] = "minute"
        cells = table.columns[column]
        if isinstance(cells, Times) or not len(cells):
            continue
        named = table.is_called(column, *_TIME_NAMES, *conventions.BOUNDARIES)
        if not (named or column == 0 or fiscal.fiscal_year(as_cells(cells[:1]).text(0))):
            continue
        if sample := table.sample_texts(column):
            _ = (
                _clocks(table, column, sample, [c for c in dates if c != column], expected)
                or _fiscal_years(table, column, sample)
                or _weeks_or_months(table, column, sample)
                or (options.year is not None and _with_years(table, column, sample, options))
            )
    table.kinds = column_kinds(table)


def has_repeats(table: Table, column: int) -> bool:
    texts = as_cells(table.columns[column][:500]).texts()
    return len(set(texts)) < len(texts)


def _rewrite(table: Table, column: int, spelled: Callable[[str], str | None]) -> bool:
    found = table.categories(column)
    texts = [spelled(name) or name for name in found.names]
    table.columns[column] = Cells.of([*texts, ""])[found.codes]
    return True


def _mostly(fits: Callable[[str], object], sample: list[str]) -> bool:
    """Whether four fifths fit. Three cells spare most columns the full count."""
    if not any(map(fits, sample[:: len(sample) // 3 + 1])):
        return False
    return sum(bool(fits(text)) for text in sample) * 5 >= len(sample) * 4


def _clocks(table: Table, column: int, sample: list[str], dates: list[int], expected: bool) -> bool:
    """18.00.00 and 08.22 after a date. Beside a column of dates, also 0930 and part of a day."""

    def dotted(text: str) -> str | None:
        match = _DOTTED.fullmatch(text)
        spelled = match and f"{match[1] or ''}{match[2]}:{match[3]}:{match[4] or '00'}"
        return spelled if spelled and cell_kind(spelled) is not CellKind.TEXT else None

    def digits(text: str) -> str | None:
        padded = text.zfill(-(-max(map(len, sample)) // 2) * 2).ljust(6, "0")
        match = re.fullmatch(r"([01]\d|2[0-4])([0-5]\d)([0-5]\d)", padded, re.ASCII)
        return match and ":".join(match.groups())

    def fraction(text: str) -> str | None:
        if not re.fullmatch(r"0([.,]\d+)?", text, re.ASCII):
            return None
        seconds = round(float(text.replace(",", ".")) * 86_400)
        return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"

    bound = table.is_called(column, *conventions.BOUNDARIES)
    if _mostly(lambda text: len(text) > 10 and dotted(text), sample):
        return _rewrite(table, column, dotted)
    if not dates or not (bound or table.names[column] in conventions.CLOCK):
        return False
    repeated = has_repeats(table, dates[0])  # With one row a day, it is likelier a measurement.
    readable = [text for text in sample if cell_kind(text) is CellKind.NUMBER or dotted(text)]
    sample = readable if len(readable) * 2 > len(sample) else sample
    if (repeated or expected) and all(map(fraction, sample)) and max(map(len, sample)) > 6:
        return _rewrite(table, column, fraction)
    if not all(map(dotted, sample)):
        plain = repeated and not bound and all(map(digits, sample))
        return plain and _rewrite(table, column, digits)
    if not any(text.count(".") == 2 or re.match(r"0\d", text) for text in sample):
        if not (repeated or expected):
            return False
        table.warnings.append(
            f"In {quoted(table.names[column])}, {sample[0]} is read as the time of day "
            f"{re.sub('[.,]', ':', sample[0])}. If these are decimal hours, write them with colons."
        )
    return _rewrite(table, column, dotted)


def _fiscal_years(table: Table, column: int, sample: list[str]) -> bool:
    name = table.names[column]
    yearly = name in conventions.FISCAL_YEAR or name in conventions.DATE_PARTS["year"]

    def parsed(text: str) -> tuple[str, str] | None:
        bare = name in conventions.FISCAL_YEAR and text.replace(".", "").isdecimal()
        return fiscal.fiscal_year(
            f"FY{text.removesuffix('.0')}" if bare else text, short_spans=yearly
        )

    # Alone, 2011-12 is December.
    if not _mostly(parsed, sample) or (not yearly and _may_be_one_month(sample)):
        return False
    table.fiscal[column] = next(filter(None, map(parsed, sample)))[1]
    return _rewrite(table, column, lambda text: (parsed(text) or (text,))[0])


def _may_be_one_month(sample: list[str]) -> bool:
    return len(set(sample)) == 1 and bool(re.fullmatch(r"\d{4}.(0\d|1[012])", sample[0]))


def _fiscal_header(table: Table) -> None:
    years = {c: year for c, name in enumerate(table.names) if (year := fiscal.fiscal_year(name))}
    others = (name for c, name in enumerate(table.names) if c not in years)
    if len(years) > 1 and not any(cell_kind(name) is CellKind.DATE for name in others):
        names = [years[c][0] if c in years else name for c, name in enumerate(table.names)]
        table.names = distinct_names(names)
        table.fiscal |= {column: naming for column, (_, naming) in years.items()}


def _weeks_or_months(table: Table, column: int, sample: list[str]) -> bool:
    """A year and a number are a week under such a name, or where the numbers go past 13."""

    def parts(text: str) -> re.Match[str] | None:
        return _YEAR_AND_NUMBER[0].fullmatch(text) or _YEAR_AND_NUMBER[1].fullmatch(text)

    def week(text: str) -> str | None:
        return (match := parts(text)) and f"{match['year']}-W{match['number']}"

    def month(text: str) -> str | None:
        match = _DECIMAL_MONTH.fullmatch(text)
        return match and f"{match[1]}-{match[2].ljust(2, '0')}"

    name = table.names[column]
    if name in conventions.WEEK and _mostly(parts, sample):
        return _rewrite(table, column, week)
    if name not in conventions.TIME and cell_kind(sample[0]) is CellKind.NUMBER:
        return False
    if all(map(month, sample)):
        return len({text[5:] for text in sample}) > 3 and _rewrite(table, column, month)
    if "." in sample[0] or not all(map(parts, sample)):
        return False
    numbers = {int(match["number"]) for match in map(parts, sample) if match}
    if max(numbers) <= 13 or len(numbers - set(range(13))) < 2:
        return False
    if not re.search("[a-z]", sample[0].lower()):
        table.warnings.append(f"{quoted(name)} is read as weeks, since it counts past 12.")
    return _rewrite(table, column, week)


def _with_years(table: Table, column: int, sample: list[str], options: Options) -> bool:
    """Dates without a year. The first is in --year, which moves on when January comes."""

    if not _mostly(with_a_year, sample):
        return False
    _rewrite(table, column, with_a_year)
    cells = as_cells(table.columns[column])
    times = parse_times(table, cells, table.names[column], options)
    known = ~np.isnat(times.wall)
    months = times.wall[known].astype("datetime64[M]")
    steps = np.diff(months.view(np.int64), prepend=months[:1].view(np.int64))
    years = (options.year or 0) - _LEAP_YEAR + np.cumsum(steps < -6) - np.cumsum(steps > 6)
    moved = (months + years * 12).astype(TIME_DTYPE) + (times.wall[known] - months)
    exists = moved.astype("datetime64[M]") == months + years * 12  # 29 February may not.
    times.wall[known] = np.where(exists, moved, np.datetime64("NaT"))
    table.columns[column] = times
    return True


def with_a_year(text: str) -> str | None:
    """A date that lacks only its year, put in a leap year."""
    spelled, numeric = _DAY_AND_MONTH.subn(rf"\1\g<2>{_LEAP_YEAR}", text)
    spelled = spelled if numeric else f"{text} {_LEAP_YEAR}"
    fits = cell_kind(spelled) is CellKind.DATE and cell_kind(text) is not CellKind.NUMBER
    return spelled if fits else None
