"""A level or a 5xx status that a line states where its layout has none."""

import re

from narrative.data.log import Level
from narrative.reading.text_logs import lines as are
from narrative.reading.text_logs.levels import NAMED, level_of_priority
from narrative.reading.text_logs.lines import NOWHERE, Line, Span

_GRAVE = "fatal|ftl|crit(?:ical)?|alert|emerg(?:ency)?|panic|severe|err(?:or)?"
# Few lines pass this much quicker test.
_SIGN = re.compile("e(?:rr|merg)|f(?:atal|tl)|crit|alert|panic|severe")
_KEYED = r"\\?[\"']? ?[=:] ?\\?[\"']?"
_LEVEL = re.compile(
    r"(?=[\[<lsfcaepLSFCAEP])(?:"  # This only saves time.
    rf"(?<!\w)[\[<] ?(?P<bracketed>(?i:{_GRAVE})) *+[\]>]"
    rf"|(?<![?&])(?i:(?:level(?:_?name)?|lvl|severity){_KEYED}({_GRAVE}))\b"
    rf"|(?<![\w/=.-])(?<!\w [\"'])(?:({_GRAVE.upper()}):|(?P<bare>(?i:{_GRAVE}))(?![\w=.-])))",
    re.ASCII,
)
# A date's last digit, a clock, and then such fields as a zone, a thread, or a host and its source
_SECOND_HEADER = re.compile(
    r"\d[T :]\d\d:\d\d:\d\d\S*+(?: ++(?:[^a-z\s]\S*+|\S++ \S++(?<=:))){0,3}? *+$", re.ASCII
)
_HEADER_BYTES, _KEY_BYTES = 100, 20  # the most that these take up before a level
# For text in lower case. Any number is taken, since only `scanning` sees each line's digits.
_STATUS = re.compile(
    rf"(?:s(?<![?&]s)tatus(?:(?:[_ ]?code)?{_KEYED}| code | )|response[_. ]?code{_KEYED}"
    rf"|http(?:[_. ]?code{_KEYED}| |/\d(?:\.\d)?\"? )"
    r"|completed (?=\d++ [a-z ]{2,40} in \d++ms))(\d++)\b",  # The last is Rails'.
    re.ASCII,
)
# Levels that are written as a sign: Cisco's %LINK-3-UPDOWN, and Redis's after its role and time.
_CODED = re.compile(
    r"%[A-Z][\w-]{1,40}?-(?P<severity>\d)-\w++:|^\d++:[CMSX] [\w :.]{19,24} ([.*#-]) ", re.ASCII
)
_REDIS = {".": Level.DEBUG, "-": Level.DEBUG, "*": Level.INFO, "#": Level.WARNING}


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
    if not line.stated and line.level is not Level.FATAL and (coded := _CODED.search(text, *span)):
        if coded["severity"]:
            line.set_level(level_of_priority(int(coded["severity"])), coded.span("severity"))
        elif coded[2] != "#" or line.level < Level.ERROR:  # Redis has nothing graver for failures.
            line.set_level(_REDIS[coded[2]])
    hinted = "status" in lowered or "http" in lowered or "code" in lowered or "Completed" in text
    # A request's own status outranks any other, unless a second request was written on.
    hinted = hinted and (line.status == NOWHERE or text.count(" HTTP/") > 1)
    if hinted and (status := _STATUS.search(lowered, line.status[1])):
        line.lone_status = status.span(1)
    if not (sign := _SIGN.search(lowered, *span)):
        return line
    opens = line.kind in (are.TIMED, are.UNTIMED)
    for found in _LEVEL.finditer(text, max(span[0], sign.start() - _KEY_BYTES), span[1]):
        level, start = NAMED[found[found.lastindex or 0].lower()], found.start()
        header = max(span[0], line.stamp[1], start - _HEADER_BYTES)
        glued = _SECOND_HEADER.search(text, header, start) and not _is_quoted(text, header, start)
        bare = found.lastgroup == "bare"
        if (glued and not (bare and found[0].islower())) or (
            opens and not line.stated and not bare
        ):
            line.set_level(max(line.level, level), line.level_code)
            line.kind = line.kind if opens else are.UNTIMED
        elif glued or not bare:
            line.doubt |= are.UNSURE
    return line


def _is_quoted(text: str, start: int, end: int) -> bool:
    return text.count('"', start, end) % 2 == 1 or " '" in text[start:end]
