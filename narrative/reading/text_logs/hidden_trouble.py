"""A grave level or a 5xx status that a line states where its layout has none."""

import re

from narrative.data.log import Level
from narrative.reading.text_logs import lines as are
from narrative.reading.text_logs.levels import NAMED
from narrative.reading.text_logs.lines import NOWHERE, Line, Span

_GRAVE = "fatal|ftl|crit(?:ical)?|alert|emerg(?:ency)?|panic|severe|err(?:or)?"
_SIGN = re.compile("err|fatal|ftl|crit|alert|emerg|panic|severe")  # a much quicker test
_KEYED = r"\\?[\"']? ?[=:] ?\\?[\"']?"
_LEVEL = re.compile(
    rf"(?<![\w\]])[\[<] ?(?P<bracketed>(?i:{_GRAVE})) *+[\]>]"
    rf"|(?<![?&])(?i:(?:level(?:_?name)?|lvl|severity){_KEYED}({_GRAVE}))\b"
    rf"|(?<![\w/=.-])(?<!\w [\"'])(?:({_GRAVE.upper()}):|(?P<bare>{_GRAVE.upper()})(?![\w=.-]))",
    re.ASCII,
)
_SECOND_HEADER = re.compile(r"\d:\d\d:\d\d\S*+(?: ++\S++){0,3}? *+$", re.ASCII)
_HEADER_BYTES, _KEY_BYTES = 100, 20  # the most that these take up before a level
# For text in lower case. Any number is taken, since only `scanning` sees each line's digits.
_STATUS = re.compile(
    rf"(?:s(?<![?&]s)tatus(?:(?:[_ ]?code)?{_KEYED}| code )|response[_. ]?code{_KEYED}"
    rf"|http(?:[_. ]?code{_KEYED}| status |/\d(?:\.\d)?\"? )"
    r"|completed (?=\d++ [a-z ]{2,40} in \d++ms))(\d++)\b",  # The last is Rails'.
    re.ASCII,
)


def states_trouble(text: str) -> bool:
    named = any(found.lastgroup != "bare" for found in _LEVEL.finditer(text))
    return named or any(len(code) == 3 and code[0] == "5" for code in _STATUS.findall(text.lower()))


def with_hidden_trouble(line: Line, span: Span) -> Line:
    """The line at the gravest level that it states in `span`, or else marked as `UNSURE`.

    A line with a level of its own may only be mentioning another. That one counts if it follows
    a second time, as where a line was cut short and the next was written on.
    """
    if line.wrap & are.WRAPS or (line.stated and line.level is Level.FATAL):
        return line
    text, lowered = line.text, line.text.lower()
    hinted = "status" in lowered or "http" in lowered or "code" in lowered or "Completed" in text
    if hinted and line.status == NOWHERE and (status := _STATUS.search(lowered)):
        line.lone_status = status.span(1)
    if not (sign := _SIGN.search(lowered, *span)):
        return line
    opens = line.kind in (are.TIMED, are.UNTIMED)
    for found in _LEVEL.finditer(text, max(span[0], sign.start() - _KEY_BYTES), span[1]):
        level, start = NAMED[found[found.lastindex or 0].lower()], found.start()
        header = max(span[0], line.stamp[1], start - _HEADER_BYTES)
        glued = _SECOND_HEADER.search(text, header, start) and not _is_quoted(text, header, start)
        if glued or (opens and not line.stated and found.lastgroup != "bare"):
            line.set_level(max(line.level, level), line.level_code)
            line.kind = line.kind if opens else are.UNTIMED
        elif found.lastgroup != "bare":
            line.doubt |= are.UNSURE
    return line


def _is_quoted(text: str, start: int, end: int) -> bool:
    return any(text.count(quote, start, end) % 2 for quote in "\"'")
