"""Names and units from a header of one row or several."""

import itertools
import re
from collections.abc import Iterable

from narrative.reading.values import conventions
from narrative.reading.values.kinds import TYPED, CellKind, cell_kind
from narrative.reading.values.numerals import UNIT

_UNIT_WORD = re.compile(
    rf"{UNIT}|[$€£¥]|USD|EUR|GBP|[CFKAmhl]|TS|RN|\w{{1,3}}/\w{{1,3}}[23²³]?"
    r"|(?i:units?|percent|counts?|hours|days|yr|mo|dy|hr|mn|sec|knots|inches|tonnes|ft|celsius"
    r"|fahrenheit|(milli|centi|kilo)?met(re|er)s"
    r"|deg(rees?)? ?[cft]?|utc|[ymdhs]{2,4}([-/:. ][ymdhs]{2,4})+)"
)


def is_rule(cells: list[str]) -> bool:
    """Whether a row is only a line drawn with dashes, or the fence of a block of code."""
    line = " ".join(cells)[:300].strip()
    return bool(re.fullmatch(r"[-=_+:| ─]*[-=_─]{3}[-=_+:| ─]*|```\w*", line))


def names_time(cells: list[str]) -> bool:
    return any(cell in conventions.TIME or cell in conventions.START for cell in cells[:20])


def period_text(name: str) -> str | None:
    """The year or date that names a column, as in 1990, X1990, "1990 [YR1990]" or 1/22/20."""
    if year := re.fullmatch(r"(?:X|Y|YR|F)?(1[5-9]\d\d|2[01]\d\d)(?:\.0| \[YR\d{4}\])?", name):
        return year[1]
    return name if cell_kind(name) is CellKind.DATE else None


def is_period_header(cells: list[str]) -> bool:
    """Whether the numbers in a row are a run of years, which name the columns."""
    numbers = [cell for cell in cells if cell_kind(cell) in TYPED]
    years = [int(year) for cell in numbers if (year := period_text(cell)) and year.isdecimal()]
    steps = {b - a for a, b in itertools.pairwise(years)}
    if len(years) != len(numbers) or not steps:
        return False
    if len(years) == 2:
        return steps == {1} and len(numbers) < len(cells)
    return (min(steps) > 0 and max(steps) <= 10) or (max(steps) < 0 and min(steps) >= -10)


def unit_in(name: str) -> str | None:
    """The unit at the end of a name such as "Power (kW)"."""
    match = re.search(r"[(\[]([^()\[\]]{1,12})[)\]]$", name)
    return match[1] if match and _UNIT_WORD.fullmatch(match[1]) else None


def read_header(rows: list[list[str]]) -> tuple[list[str], dict[int, str], list[int]]:
    """The names, the units by column, and which rows under the names were of no use."""
    if not rows:
        return [], {}, []
    best = max(range(len(rows)), key=lambda index: (*_merit(rows[index]), index))
    width = max(len(row) for row in rows[best:])
    rows = [row[:width] + [""] * (width - len(row)) for row in rows]
    names, units, unused = list(rows[best]), {}, []
    for index, row in enumerate(rows[best + 1 :], best + 1):
        if is_units(row):
            units = {c: cell.strip("()[]") for c, cell in enumerate(row) if cell.strip("()[]-")}
        elif row[0] in conventions.TIME and not any(row[1:]):
            names[0] = row[0]
        elif _repeats(names) and not any(cell_kind(cell) in TYPED for cell in row):
            names = _qualified(names, row)
        else:
            unused.append(index)
    for row in reversed(rows[:best]):
        if _repeats(names):
            names = _qualified(row, names)
        elif sum(map(bool, row)) > 1:
            names = [name or above for name, above in zip(names, row, strict=True)]
    return names, units, unused


def _merit(row: list[str]) -> tuple[bool, bool, int, bool, int]:
    filled = [cell for cell in row if cell]
    periods = sum(period_text(cell) is not None for cell in filled) > 1
    worded = periods or not any(cell_kind(cell) in TYPED for cell in filled)
    timed = any(cell in conventions.TIME or cell == "Title" for cell in filled[:20])
    units = is_units([cell for cell in filled if len(cell) > 1])
    return worded, not units, sum(map(bool, row[1:])), timed, len(set(filled))


def is_units(row: list[str]) -> bool:
    if any(cell in conventions.TIME and cell not in ("TS", "yr") for cell in row[:20]):  # units too
        return False
    filled = [cell for cell in row if cell.strip("-")]
    units = [c for c in filled if _UNIT_WORD.fullmatch(c) or re.fullmatch(r"[(\[].*[)\]]", c)]
    return len(units) * 2 > len(filled)


def _repeats(names: list[str]) -> bool:
    filled = [name for name in names if name]
    return len(set(filled)) < len(filled)


def _qualified(groups: list[str], names: list[str]) -> list[str]:
    """Each name after that of its group, which a merged cell gives only over the first column."""
    spread: Iterable[str] = itertools.accumulate(groups, lambda before, own: own or before)
    return [
        name if name in conventions.TIME else f"{group} {name}".strip()
        for group, name in zip(spread, names, strict=True)
    ]
