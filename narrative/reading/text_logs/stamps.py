"""Finds the time stamp in a line, and the parts of a stamp."""

import functools
import re

from narrative.data.zones import ABBREVIATIONS
from narrative.reading.values.time_shapes import TimeShape, spans_of

HEAD = 300  # a line's time, level and source are looked for in this many bytes

_ENGLISH = "january february march april may june july august september october november december"
_FRENCH = "janv. févr. mars avril mai juin juil. août sept. oct. nov. déc."
# Lines are matched as Latin-1, so that a position in a line is one in the file.
_MONTHS = {
    name.encode().decode("latin-1")
    for word in (*_ENGLISH.split(), *(name[:3] for name in _ENGLISH.split()), *_FRENCH.split())
    for name in (word, word.capitalize(), word.upper())
}
_MONTH = "(?P<name>{})".format("|".join(map(re.escape, sorted(_MONTHS, reverse=True))))
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? "
_FRACTION = r"(?:(?:\.|,(?=\d{3}))(?P<fraction>\d{1,9})|:(?P<millis>\d{1,3})(?![\d:]))?"
ZONE_NAMES = "|".join(name for name in ABBREVIATIONS if name != "Z")
_ZONE = (
    rf"(?: ?(?P<half>[AaPp])[Mm]\b)?(?:(?P<utc>Z| UTC| GMT)\b| (?P<zone>{ZONE_NAMES})\b)?"
    r"(?: ?(?P<sign>[-+])(?P<zone_hour>\d\d)(?::?(?P<zone_minute>\d\d)|(?<! ...))(?![-\w]))?"
)
_CLOCK = (
    r"(?P<hour>\d\d?)(?::|\.(?=\d\d\.\d))(?P<minute>\d\d?)"
    rf"(?:[:.](?P<second>\d\d?){_FRACTION})?{_ZONE}"
)
_PACKED_CLOCK = rf"(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d){_FRACTION}{_ZONE}"
_THEN = r"(?:[-T_@:|\t]|,? {1,3}|[,;]| - )"
_PACKED_DATE = r"(?P<y>\d{4}|\d\d)(?P<m>\d\d)(?P<d>\d\d)"
# The groups have the names that `TimeParts` reads.
_CALENDAR = (
    rf"(?:{_WEEKDAY})?(?P<y>\d{{4}})[-/. ](?:(?P<m>\d\d?)|{_MONTH})[-/. ](?P<d>\d\d?)"
    rf"{_THEN}{_CLOCK}",
    rf"{_WEEKDAY}{_MONTH} {{1,2}}(?P<d>\d\d?) {_CLOCK}(?: [A-Z]{{3,4}})? (?P<y>\d{{4}})",
    rf"(?:{_WEEKDAY})?{_MONTH}[- ] ?(?P<d>\d\d?),?(?:[- ](?P<y>\d{{4}}),?)? {{1,2}}{_CLOCK}",
    rf"(?:{_WEEKDAY})?(?P<d>\d\d?)[-/ ]{_MONTH}(?:[-/ ](?P<y>\d{{4}}|\d\d))?{_THEN}{_CLOCK}",
    rf"(?P<a>\d\d?)[-/.](?P<m>\d\d?)(?:[-/.](?P<y>\d{{4}}|\d\d))?{_THEN}{_CLOCK}",
    rf"[IWEF](?P<y>\d{{4}})?(?P<m>\d\d)(?P<d>\d\d) {_CLOCK}",
    rf"{_PACKED_DATE}{_THEN}{_CLOCK}",
    rf"{_PACKED_DATE}[-T_ ]{_PACKED_CLOCK}",
    rf"(?P<y>\d{{4}})(?P<m>\d\d)(?P<d>\d\d){_PACKED_CLOCK}",
)
_EPOCH = r"(?P<epoch>\d{10})(?:\.?(?P<fraction>(?<=\.)\d{1,9}|(?:\d{3}){1,3}))?"
_FORMS = tuple(form + r"(?!\d)" for form in (*_CALENDAR, _EPOCH, _CLOCK))  # compiled on use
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
            form = stamp_shape(dated[0].encode("latin-1"))
            if form and "y" in form.spans and "a" not in form.spans:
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


@functools.lru_cache(maxsize=1024)
def stamp_shape(stamp: bytes) -> TimeShape | None:
    found = next(
        filter(None, (re.match(form, stamp.decode("latin-1"), re.ASCII) for form in _FORMS)), None
    )
    return found and TimeShape(None if found.re.pattern == _FORMS[-1] else "day", spans_of(found))
