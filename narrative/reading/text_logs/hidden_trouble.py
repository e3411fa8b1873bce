"""A grave level or a 5xx status that a line states where its layout has none."""

import re

from narrative.data.log import Level
from narrative.reading.text_logs import lines as are
from narrative.reading.text_logs.levels import NAMED
from narrative.reading.text_logs.lines import NOWHERE, Line, Span

_GRAVE = "fatal|ftl|crit(?:ical)?|alert|emerg(?:ency)?|panic|severe|err(?:or)?"
_SIGN = re.compile("err|fatal|ftl|crit|alert|emerg|panic|severe")  # a much quicker test
_LEVEL = re.compile(
    rf"(?<![\w\]])[\[<] ?(?P<bracketed>(?i:{_GRAVE})) *+[\]>]"
    rf"|(?<![?&])(?i:(?:level(?:_?name)?|lvl|severity)\\?[\"']? ?[=:] ?\\?[\"']?({_GRAVE}))\b"
    rf"|(?<![\w/=.-])(?<!\w [\"'])(?:({_GRAVE.upper()}):|(?P<bare>{_GRAVE.upper()})(?![\w=.-]))",
    re.ASCII,
)
_SECOND_HEADER = re.compile(r"\d:\d\d:\d\d\S*+(?: ++\S++){0,3}? *+$", re.ASCII)
_HEADER_BYTES = 100
# Any number is taken, since lines that differ only in their digits are parsed as one.
_STATUS = re.compile(
    r"(?:(?<![?&])(?i:status(?:[_ ]?code)?|(?:http|response)[_. ]?code)\\?[\"']? ?[=:] ?\\?[\"']?"
    r"|(?i:status code |HTTP status )|HTTP/\d(?:\.\d)?\"? |Completed (?=\d++ [A-Z]))(\d++)\b",
    re.ASCII,
)
_STATUS_SIGN = re.compile("status|http|response|completed ")


def states_trouble(text: str) -> bool:
    return any(found.lastgroup != "bare" for found in _LEVEL.finditer(text))


def with_hidden_trouble(line: Line, span: Span) -> Line:
    """The line at the gravest level that it states in `span`, or else marked as `UNSURE`.

    A line with a level of its own may only be mentioning another. That one counts if it follows
    a second time, as where a line was cut short and the next was written on.
    """
    if line.wrap & are.WRAPS:
        return line
    text, lowered = line.text, line.text.lower()
    opens = line.kind in (are.TIMED, are.UNTIMED)
    for found in _LEVEL.finditer(text, *span) if _SIGN.search(lowered, *span) else ():
        level, start = NAMED[found[found.lastindex or 0].lower()], found.start()
        header = max(span[0], line.stamp[1], start - _HEADER_BYTES)
        glued = _SECOND_HEADER.search(text, header, start) and not _is_quoted(text, header, start)
        if glued or (opens and not line.stated and found.lastgroup != "bare"):
            line.set_level(max(line.level, level), line.level_code)
            line.kind = line.kind if opens else are.UNTIMED
        elif found.lastgroup != "bare":
            line.doubt |= are.UNSURE
    asked = line.status == NOWHERE and _STATUS_SIGN.search(lowered)
    if asked and (status := _STATUS.search(text)):
        line.status = status.span(1)
        if line.status_level is Level.ERROR:
            line.set_level(max(line.level, Level.ERROR), line.level_code)
            line.doubt |= are.UNSURE * (not opens)
    return line


def _is_quoted(text: str, start: int, end: int) -> bool:
    return any(text.count(quote, start, end) % 2 for quote in "\"'")
