"""Where the parts of a time lie in a cell of a given shape, such as b"00 Jan 0000 0:00 PM"."""

import functools
import re
import unicodedata
from typing import NamedTuple

from narrative.data.zones import ABBREVIATIONS

_MONTH_NAMES = (
    "january jan janvier janv",
    "february feb fevrier fevr fev",
    "march mar mars",
    "april apr avril avr",
    "may mai",
    "june jun juin",
    "july jul juillet juil juill",
    "august aug aout aou",
    "september sep sept septembre",
    "october oct octobre",
    "november nov novembre",
    "december dec decembre",
)
MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_FILLER = re.compile(
    r"(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?|(lun|mer(cre)?|jeu|ven(dre)?"
    r"|sam(e)?)(di)?|mardi|dim(anche)?|st|nd|rd|th|er|at|of|a|le"
)
_AFTER_CLOCK = (
    rb"(?: *(?P<half>[ap])\.? ?m\b\.?)?"
    rb"(?: *(?P<zone>" + "|".join(ABBREVIATIONS).lower().encode() + rb")\b)?"
    rb"(?: *(?P<sign>[-+])(?P<zone_hour>00?)(?::?(?P<zone_minute>00))?(?!0)"
    rb"(?: [a-z]{3,4}$| ?\([a-z ]+\)|\[[a-z_/]+\])?)?"
)
_FRACTION = rb"(?:[.,:](?P<fraction>0+))?"
_CLOCKS = [
    re.compile(clock + _AFTER_CLOCK)
    for clock in (
        rb"(?<=0000-00-00)t(?P<hour>00)(?=$|[z+-])",
        rb"(?:(?<=/0000):|(?<=0)t|(?<![0:]))(?P<hour>00?)(?::| ?h ?)(?P<minute>00?)"
        rb"(?::(?P<second>00?)" + _FRACTION + rb")?(?!0)",
        rb"(?<=0{8})[t _-](?P<hour>00)(?P<minute>00)(?P<second>00)?" + _FRACTION,
        rb"(?:(?<=00[-./]00[-./]00|0{8})|(?<=00[-./]0000))[t _-]"
        rb"(?P<hour>00?)[.-](?P<minute>00)[.-](?P<second>00)" + _FRACTION,
        rb"(?<!0)(?P<hour>00?)(?: ?h\b|(?= *[ap]\.? ?m\b))",
    )
]
_LETTERS = {"t": "q", "qtr": "q", "quarter": "q", "wk": "w", "week": "w", "semaine": "w"}
_TOKEN = re.compile(rb"0+|[a-z\x80-\xff]+|[^ ,./_'-]")
_SAME_WIDTH = {"\xa0": b"  ", "\u202f": b"   ", "\u2009": b"   ", "−": b"  -", "–": b"  -"}
_SAME_WIDTH["\u200e"] = b"   "  # Windows puts this mark of direction inside dates.
# A letter for each token of a date. Y is a year of four digits and y one of two, n is a month's
# name, and "a" opens a date whose order is to be found. M, D, W and Q are those very letters.
_DATES = {
    "day": "Ymd amY amy dnY dny ndY ndy Ynd YMmDd",
    "week": "YWm WmY",
    "month": "Ym mY YMm nY Yn ny",
    "quarter": "YQm QmY Qmy mQY mQy",
}
_LAYOUTS = {
    layout.translate(str.maketrans("YymdanMDWQ", "42222Nmdwq")): (period, layout)
    for period, layouts in _DATES.items()
    for layout in layouts.split()
}
_ROLES = {"Y": "y", "y": "y", "m": "m", "d": "d", "a": "a", "n": "name"}


class TimeShape(NamedTuple):
    period: str | None  # "day", "week", "month" or "quarter"; None for a time of day alone
    spans: dict[str, range]  # where each part is, by one of `_ROLES` or a group of `_CLOCKS`


def spans_of(match: re.Match[bytes] | re.Match[str]) -> dict[str, range]:
    return {role: range(*match.span(role)) for role, part in match.groupdict().items() if part}


def plain_word(word: str) -> str:
    """A word in lower case, without accents."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@functools.lru_cache(maxsize=8192)
def time_shape(shape: bytes) -> TimeShape | None:
    if b"0" not in shape or len(shape) > 90:
        return None
    text = shape.lower()
    for character, blank in _SAME_WIDTH.items():
        text = text.replace(character.encode(), blank)
    if text.startswith(b"[") and text.endswith(b"]"):
        text = b" " + text[1:-1]
    clock = next(filter(None, (clock.search(text) for clock in _CLOCKS)), None)
    if clock is None:
        return date if (date := _date(text)) and date.period else None
    date = _date(text[: clock.start()] + b" " * len(clock[0]) + text[clock.end() :])
    if date is None or date.period not in ("day", None):
        return None
    return TimeShape(date.period, date.spans | spans_of(clock))


def _date(text: bytes) -> TimeShape | None:
    pattern, spans = "", []  # with a digit for a number of that length, and 2 for 1 too
    tokens = [(plain_word(t[0].decode(errors="replace")), t) for t in _TOKEN.finditer(text)]
    for index, (word, token) in enumerate(tokens):
        tuesday = word == "mar" and index == 0 and any(w in MONTHS for w, _ in tokens[1:])
        if tuesday or _FILLER.fullmatch(word):
            continue
        if word.startswith("0"):
            pattern += str(max(len(word), 2)) if len(word) < 10 else "?"
        else:
            pattern += "N" if word in MONTHS else _LETTERS.get(word, word)
        spans.append(range(*token.span()))
    if not pattern:
        return TimeShape(None, {})
    if pattern == "8":
        return TimeShape("day", {"y": spans[0][:4], "m": spans[0][4:6], "d": spans[0][6:]})
    if pattern not in _LAYOUTS or len(pattern) != len(spans):
        return None
    period, layout = _LAYOUTS[pattern]
    date = {_ROLES[one]: span for one, span in zip(layout, spans, strict=True) if one in _ROLES}
    # Numbers that only spaces or commas part are more likely cells than a date.
    loose = re.search(rb"0,[0a-z]" if "name" in date else rb"0[ ,]+0|^[- ]*0+\.0+ *$|^ *-", text)
    if len(date["y"]) == 1 or (loose and period != "quarter"):
        return None
    return TimeShape(period, date)
