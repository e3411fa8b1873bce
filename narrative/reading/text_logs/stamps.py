"""Finding the time stamp in a line, and reading the digits of many stamps at once."""

import dataclasses
import functools
import re

import numpy as np

from narrative.data.times import DAY, SECOND
from narrative.data.zones import ABBREVIATIONS, abbreviation_offset
from narrative.reading.values.cells import Cells, read_digits
from narrative.reading.values.times import NO_OFFSET

HEAD = 300  # a line's time, level and source are looked for in this many bytes
NO_YEAR = NO_DATE = -1

_ENGLISH = "january february march april may june july august september october november december"
_FRENCH = "janv. févr. mars avril mai juin juil. août sept. oct. nov. déc."
# Lines are matched as Latin-1, so that a position in a line is one in the file.
_MONTHS = {
    name.encode().decode("latin-1"): number
    for names in (_ENGLISH.split(), [name[:3] for name in _ENGLISH.split()], _FRENCH.split())
    for number, word in enumerate(names, 1)
    for name in (word, word.capitalize(), word.upper())
}
_MONTH = "(?P<name>{})".format("|".join(map(re.escape, sorted(_MONTHS, key=len, reverse=True))))
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? "
_FRACTION = r"(?:(?:\.|,(?=\d{3}))(?P<f>\d{1,9})|:(?P<ms>\d{1,3})(?![\d:]))?"
ZONE_NAMES = "|".join(name for name in ABBREVIATIONS if name != "Z")
_ZONE = (
    rf"(?: ?(?P<half>[AaPp])[Mm]\b)?(?:(?P<utc>Z| UTC| GMT)\b| (?P<zone>{ZONE_NAMES})\b)?"
    r"(?: ?(?P<sign>[-+])(?P<zh>\d\d)(?::?(?P<zm>\d\d)|(?<! ...))(?![-\w]))?"
)
_CLOCK = rf"(?P<H>\d\d?)(?::|\.(?=\d\d\.\d))(?P<M>\d\d?)(?:[:.](?P<S>\d\d?){_FRACTION})?{_ZONE}"
_PACKED_CLOCK = rf"(?P<H>\d\d)(?P<M>\d\d)(?P<S>\d\d){_FRACTION}{_ZONE}"
_THEN = r"(?:[-T_@:|\t]|,? {1,3}|[,;]| - )"
_PACKED_DATE = r"(?P<Y>\d{4}|\d\d)(?P<m>\d\d)(?P<d>\d\d)"
# The groups a, b and c are the parts of a date whose order the whole file has to show.
_CALENDAR = (
    rf"(?:{_WEEKDAY})?(?P<Y>\d{{4}})[-/. ](?:(?P<m>\d\d?)|{_MONTH})[-/. ](?P<d>\d\d?)"
    rf"{_THEN}{_CLOCK}",
    rf"{_WEEKDAY}{_MONTH} {{1,2}}(?P<d>\d\d?) {_CLOCK}(?: [A-Z]{{3,4}})? (?P<Y>\d{{4}})",
    rf"(?:{_WEEKDAY})?{_MONTH}[- ] ?(?P<d>\d\d?),?(?:[- ](?P<Y>\d{{4}}),?)? {{1,2}}{_CLOCK}",
    rf"(?:{_WEEKDAY})?(?P<d>\d\d?)[-/ ]{_MONTH}(?:[-/ ](?P<Y>\d{{4}}|\d\d))?{_THEN}{_CLOCK}",
    rf"(?P<a>\d\d?)[-/.](?P<b>\d\d?)(?:[-/.](?P<c>\d{{4}}|\d\d))?{_THEN}{_CLOCK}",
    rf"[IWEF](?P<Y>\d{{4}})?(?P<m>\d\d)(?P<d>\d\d) {_CLOCK}",
    rf"{_PACKED_DATE}{_THEN}{_CLOCK}",
    rf"{_PACKED_DATE}[-T_ ]{_PACKED_CLOCK}",
    rf"(?P<Y>\d{{4}})(?P<m>\d\d)(?P<d>\d\d){_PACKED_CLOCK}",
)
_EPOCH = r"(?P<epoch>\d{10})(?:\.?(?P<f>(?<=\.)\d{1,9}|(?:\d{3}){1,3}))?"
_FORMS = tuple(re.compile(form + r"(?!\d)", re.ASCII) for form in (*_CALENDAR, _EPOCH, _CLOCK))
_CLOCK_ALONE = re.compile(r"\[?(\d\d:\d\d:\d\d(?:[.,]\d{3,9})?)[ \]]", re.ASCII)


def _unnamed(pattern: str) -> str:
    return re.sub(r"\(\?P<\w+>", "(?:", pattern)


_ALONE = r"(?<![\w.])(?<!\w[-/])(?<!\d:)(?=\w)"  # not the tail of a file's name or of a number
_STAMP = re.compile(
    rf"{_ALONE}(?:(?:{_unnamed('|'.join(_CALENDAR))})(?!\d)|((?=[12]|9\d{{8}}\b){_unnamed(_EPOCH)})\b)",
    re.ASCII,
)


def find_stamp(line: str, start: int = 0, end: int = HEAD) -> tuple[int, int] | None:
    """Where the line's first time stamp is.

    A count of seconds since 1970 gives way to a date that follows it, which is on the local clock.

    >>> find_stamp("ERROR [2024-03-01 10:00:00,123] disk full")
    (7, 30)
    """
    found = _STAMP.search(line, start, end)
    if found and found[1]:
        dated = _STAMP.search(line, found.end(), end)
        if dated and len(line[found.end() : dated.start()].split()) <= 2:
            form = _form(dated[0])
            if form and form.groupdict().get("Y"):
                return dated.span()
    return found.span() if found else None


def find_clock(line: str) -> tuple[int, int] | None:
    """Where the time of day is, in a line that opens with one and has no date."""
    found = _CLOCK_ALONE.match(line)
    return found.span(1) if found else None


def stamp_end(line: str, start: int) -> int | None:
    """The end of a stamp that starts exactly there."""
    found = _STAMP.match(line, start, start + 60)
    return found.end() if found else None


@dataclasses.dataclass(frozen=True, eq=False)
class Stamps:
    """The fields of many stamps. Where `unordered`, the three of the date stand as written."""

    dates: np.ndarray  # int32, (3, stamps): year, month and day
    micros: np.ndarray  # since midnight; negative where the stamp is no time
    offsets: np.ndarray  # seconds east of UTC, or NO_OFFSET
    unordered: np.ndarray
    zones: list[tuple[str, slice | np.ndarray]]  # each zone's name, with some rows that have it

    def resolve_zones(self, timezone: str | None) -> None:
        """Gives offsets for the zones' names. On a few lines only, such a word is no zone."""
        named = sum(len(self.offsets[rows]) for _, rows in self.zones)
        if named and named >= np.count_nonzero(self.offsets == NO_OFFSET) / 2:
            for name, rows in self.zones:
                self.offsets[rows] = abbreviation_offset(name, timezone)


def read_stamps(cells: Cells) -> Stamps:
    size = len(cells)
    stamps = Stamps(
        np.zeros((3, size), np.int32),
        np.full(size, -1, np.int64),
        np.full(size, NO_OFFSET, np.int32),
        np.zeros(size, bool),
        [],
    )
    for shape, rows, matrix in cells.shapes():
        if form := _form(shape.decode("latin-1")):
            _read(form, matrix, stamps, rows)
    return stamps


@functools.lru_cache(maxsize=1024)
def _form(stamp: str) -> re.Match[str] | None:
    return next(filter(None, (form.match(stamp) for form in _FORMS)), None)


def _read(form: re.Match[str], matrix: np.ndarray, out: Stamps, rows: slice | np.ndarray) -> None:
    written = {name: text for name, text in form.groupdict().items() if text}

    def number(name: str, otherwise: int = 0, digits: int = 10) -> np.ndarray:
        if name not in written:
            return np.array([otherwise], np.int32)
        return read_digits(matrix, range(*form.span(name))[:digits])

    def put_date(*fields: np.ndarray) -> None:
        for own, field in zip(out.dates, fields, strict=True):
            own[rows] = field

    fraction = number("f", digits=6) * 10 ** max(6 - len(written.get("f", "")), 0)
    fraction = fraction + number("ms") * 1000
    if "epoch" in written:
        days, micros = np.divmod(number("epoch") * SECOND + fraction, DAY)
        months = days.astype("datetime64[D]").astype("datetime64[M]")
        year, month = np.divmod(months.view(np.int64), 12)
        day = days - months.astype("datetime64[D]").view(np.int64)
        put_date(year + 1970, month + 1, day + 1)
        out.micros[rows], out.offsets[rows] = micros, 0
        return
    if "a" in written:
        put_date(number("a"), number("b"), number("c", NO_YEAR))
        out.unordered[rows] = True
    else:
        month = number("m", _MONTHS.get(written.get("name", ""), 0))
        put_date(number("Y", NO_YEAR), month, number("d", NO_DATE))
    hour, minute, second = number("H"), number("M"), number("S")
    valid = (hour < 24) & (minute < 60) & (second <= 60) & (number("zh") <= 14)
    if "half" in written:
        hour = hour % 12 + 12 * (written["half"] in "Pp")
    seconds = np.where(valid, (hour * 60 + minute) * 60 + second, -1)
    out.micros[rows] = seconds * np.int64(SECOND) + fraction
    if "sign" in written or "utc" in written:
        sign = -1 if written.get("sign") == "-" else 1
        out.offsets[rows] = sign * (number("zh") * 60 + number("zm")) * 60
    elif "zone" in written:
        out.zones.append((written["zone"], rows))
