"""Where the parts of a time lie in a cell of a given shape, such as b"00 Jan 0000 0:00 PM"."""

import dataclasses
import functools
import re
import unicodedata

from narrative.data.zones import ABBREVIATIONS

Span = range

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
# The tokens of a date (a digit for a number of that length, with 2 for 1 or 2; N for a month's
# name), and what each stands for. "a", "b" and "c" are day, month and year in an order to be found.
_DATES = {
    "422": ("day", "ymd"),
    "224": ("day", "abc"),
    "222": ("day", "abc"),
    "2N4": ("day", "d-y"),
    "2N2": ("day", "d-y"),
    "N24": ("day", "-dy"),
    "N22": ("day", "-dy"),
    "4N2": ("day", "y-d"),
    "4m2d2": ("day", "y-m-d"),
    "4w2": ("week", "y-m"),
    "w24": ("week", "-my"),
    "42": ("month", "ym"),
    "24": ("month", "my"),
    "4m2": ("month", "y-m"),
    "N4": ("month", "-y"),
    "4N": ("month", "y-"),
    "N2": ("month", "-y"),
    "4q2": ("quarter", "y-m"),
    "q24": ("quarter", "-my"),
    "q22": ("quarter", "-my"),
    "2q4": ("quarter", "m-y"),
    "2q2": ("quarter", "m-y"),
}


@dataclasses.dataclass(frozen=True)
class TimeShape:
    period: str | None  # "day", "week", "month" or "quarter"; None for a time of day alone
    date: dict[str, Span]
    month: int | None  # where it is written as a name
    clock: dict[str, Span]
    half: str | None  # "a" or "p"
    zone: str | None  # an abbreviation
    zone_sign: int  # 0 without an offset in digits
    dotted: bool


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
    match = next(filter(None, (clock.search(text) for clock in _CLOCKS)), None)
    clock, words = {}, {}
    if match:
        words = {name: part.decode() for name, part in match.groupdict().items() if part}
        clock = {name: Span(*match.span(name)) for name, part in words.items() if part[0] == "0"}
        text = text[: match.start()] + b" " * len(match[0]) + text[match.end() :]
    found = _date(text)
    if found is None:
        return None
    period, date, month = found
    if period not in (("day", None) if clock else ("day", "week", "month", "quarter")):
        return None
    return TimeShape(
        period=period,
        date=date,
        month=month,
        clock=clock,
        half=words.get("half"),
        zone=words.get("zone"),
        zone_sign={"+": 1, "-": -1, None: 0}[words.get("sign")],
        dotted=b"0.0" in text,
    )


def _date(text: bytes) -> tuple[str | None, dict[str, Span], int | None] | None:
    pattern, spans, month = "", [], None
    tokens = [(plain_word(t[0].decode(errors="replace")), t) for t in _TOKEN.finditer(text)]
    for index, (word, token) in enumerate(tokens):
        tuesday = word == "mar" and index == 0 and any(w in MONTHS for w, _ in tokens[1:])
        if tuesday or _FILLER.fullmatch(word):
            continue
        if word in MONTHS:
            month = MONTHS[word]
        if word.startswith("0"):
            pattern += str(max(len(word), 2)) if len(word) < 10 else "?"
        else:
            pattern += "N" if word in MONTHS else _LETTERS.get(word, word)
        spans.append(Span(*token.span()))
    if not pattern:
        return None, {}, None
    if pattern == "8":
        return "day", {"y": spans[0][:4], "m": spans[0][4:6], "d": spans[0][6:]}, None
    if pattern not in _DATES or len(pattern) != len(spans):
        return None
    period, roles = _DATES[pattern]
    date = {role: span for role, span in zip(roles, spans, strict=True) if role != "-"}
    year = date.get("y") or date["c"]
    # Numbers that only spaces or commas part are more likely cells than a date.
    loose = re.search(rb"0,[0a-z]" if month else rb"0[ ,]+0|^[- ]*0+\.0+ *$|^ *-", text)
    if len(year) == 1 or (loose and period != "quarter"):
        return None
    return period, date, month
