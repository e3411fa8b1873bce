"""Durations: 90, 1:30:00, 1h 30min, PT90M, 0 days 01:30:00."""

import re

import numpy as np

from narrative.errors import InputError
from narrative.reading.values import conventions
from narrative.reading.values.cells import read_digits, shape_of
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.numerals import Numbers, is_missing, read_numbers
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table, as_cells, quoted

_UNITS = {
    word: seconds
    for seconds, words in {
        0.001: "ms msec millis millisecond milliseconds",
        1: "s sec secs second seconds seconde secondes",
        60: "m mn min mins minute minutes",
        3600: "h hr hrs hour hours heure heures",
        86_400: "d day days j jour jours",
    }.items()
    for word in words.split()
}
_TERM = re.compile(
    rb"[ ,t]*(?:and |et )?(0{1,9})(?:[.,](0{1,9}))? *([a-su-z][a-z]*?)?(?=t?0|[ ,]|$)"
)
_CLOCK = re.compile(rb"[ ,]*(0{1,5}):(00)(?::(00))?(?:[.,](0{1,9}))?$")
_Term = tuple[range, float]  # where some digits are, and the seconds that each unit of them is


class UnknownUnit(InputError):
    """Durations that could be seconds as well as minutes."""


def read_durations(table: Table, column: int, options: Options) -> np.ndarray:
    """Seconds, with NaN for a cell that is not a duration."""
    words = [*conventions.words_of(table.names[column]).split(), table.units.get(column, "")]
    named = [_UNITS[word] for word in words if word in _UNITS]
    unit = _UNITS[options.duration_unit] if options.duration_unit else named[0] if named else None
    unknown = UnknownUnit(
        f"column {quoted(table.names[column])} does not give the unit of its durations. Pass "
        "--duration_unit (for 1:30, the unit before the colon), or --duration_column=none."
    )
    if table.kinds[column] is CellKind.NUMBER and not any(
        text[-1:].isalpha() for text in table.sample_texts(column) if text[:1].isdigit()
    ):
        if unit is None:
            raise unknown
        return read_numbers(table, column, options.decimal).values * unit
    seconds = np.full(len(table), np.nan)
    for shape, rows, matrix in as_cells(table.columns[column]).shapes():
        if terms := _terms(shape.lower(), unit, unknown):
            seconds[rows] = sum(read_digits(matrix, span) * float(size) for span, size in terms)
    return seconds


def _terms(shape: bytes, unit: float | None, unknown: UnknownUnit) -> list[_Term] | None:
    terms: list[_Term] = []
    iso = shape.startswith(b"p")
    position, last = int(iso), 0.0
    while position < len(shape):
        if clock := _CLOCK.match(shape, position):
            if not clock[3] and not terms and unit not in (60, 3600):
                raise unknown
            first = 3600 if clock[3] or terms else unit or 0
            sizes = [first, first / 60, first / 3600][: 3 if clock[3] else 2]
            terms += [(range(*clock.span(i)), size) for i, size in enumerate(sizes, 1)]
            return terms + _fraction(clock, 4, sizes[-1])
        term = _TERM.match(shape, position)
        if not term:
            return None
        word = (term[3] or b"").decode()
        if not word and not last and unit is None:
            raise unknown
        size = _UNITS.get(word) if word else last / 60 if last else unit  # 1h30
        if size is None or (iso and word == "m" and b"t" not in shape[: term.end()]):
            return None
        terms += [(range(*term.span(1)), size), *_fraction(term, 2, size)]
        position, last = term.end(), size
    return terms


def _fraction(match: re.Match[bytes], group: int, size: float) -> list[_Term]:
    return [(range(*match.span(group)), size / 10 ** len(match[group]))] if match[group] else []


def measured_durations(table: Table, column: int) -> Numbers:
    """Durations as the values of a series: in seconds, or else in the unit before the colon."""
    cells, name = as_cells(table.columns[column]), table.names[column]
    unit = "s"
    try:
        seconds = read_durations(table, column, Options())
    except UnknownUnit:
        seconds = read_durations(table, column, Options(duration_unit="min"))
        if "pace" not in name.lower() and all(t.count(":") < 2 for t in table.sample_texts(column)):
            seconds, unit = seconds / 60, ""
            table.warnings.append(
                f"In {quoted(name)}, a value such as 1:30 is read as 1.5, in the unit before the "
                "colon. To name that unit, add (h) or (min) to the column's name."
            )
    unreadable = np.isnan(seconds) & cells.filled
    unreadable[unreadable] = [not is_missing(text) for text in cells[unreadable].texts()]
    return Numbers(seconds, unreadable, unit or None)


def is_duration(text: str) -> bool:
    return bool(re.search("[:a-zA-Z]", text) and _terms(shape_of(text).lower(), 60, UnknownUnit()))
