"""What one line holds: a record, a request, a message under a header, or a wrapped line."""

import re

from narrative.data.log import Doubt, Level
from narrative.reading.text_logs import levels, records
from narrative.reading.text_logs.layout import JSON, Layout, has_header, names_in
from narrative.reading.text_logs.lines import (
    BLANK,
    CARRIES,
    CONTINUED,
    CONTINUES,
    FRAME,
    NOWHERE,
    PARTIAL,
    STDERR,
    TIMED,
    TRACE,
    UNTIMED,
    WRAPS,
    Line,
    Span,
    as_text,
)
from narrative.reading.text_logs.requests import COMMON_LOG, in_columns, request_in, with_request
from narrative.reading.text_logs.skeletons import LONGEST_MESSAGE, wording_of
from narrative.reading.text_logs.stamps import HEAD, find_clock, find_stamp

_INNER_HEAD = 100  # bytes of a message in which a stamp of its own is looked for
# Few messages pass this test, which is much quicker than the search for a stamp.
_EARLY_CLOCK = re.compile(r"(?a)(?:\S++ ++){0,5}?\S*?\d(?::\d|\d{5}|\.\d\d\.\d\d[ ,])")
_PRIORITY = re.compile(r"(?a)(?:\d++ )?<(\d{1,3})>")
_RFC_5424 = re.compile(
    r"(?a)1 (?P<stamp>\S++) (?:-|(?P<host>\S++)) (?:-|(?P<source>\S++)) \S++ \S++ "
    r'(?:-|(?:\[(?:[^\]"]++|"(?:[^"\\]|\\.)*+")*+\])++)(?: (?:\xef\xbb\xbf)?|$)'
)
_CRI = re.compile(r"(?a) std(?:out|(?P<stderr>err)) (?:F|(?P<partial>P))(?::\S*+)?(?: |$)")
_LOGFMT = re.compile(r'(?a)\s*+[\w.@]++=(?:"(?:[^"\\]|\\.)*+"|\S*+) ++[\w.@]++=')
_LOGFMT_KEY = re.compile(r"(?a)(?<!\S)(?:level|lvl|msg|message|method)=")
_REPEATED = re.compile(r"(?a)message repeated \d++ times: \[ ?(.*?)\]?$")
LAST_REPEATED = re.compile(r"(?a)(?:\S++ ){0,2}?last message repeated \d++ times?(?: ---)?$")
SYSLOG_ESCAPE = re.compile(r"(?:#011|(?<![ (])#01[25])(?![0-9])")  # rsyslog's tab and line ends
# A word in capitals where other lines have a level. PostgreSQL's notes on the line before are none.
_OTHER_LEVEL = re.compile(r"(?a)[ \[](?!DETAIL|HINT|STATEMENT|CONTEXT|QUERY)[A-Z]{4,}[\]: ]")

_BLANK = re.compile(r"(?a)\s*$|-- .* --$|-{9} (beginning of|switch to) ")  # journalctl's, logcat's
_W3C_DIRECTIVE = re.compile(r"#(?:Software|Version|(?:Start-|End-)?Date|Fields|Remark):")
_TRACE = re.compile(
    r"(?a)Traceback \(|Exception in thread \"(?!main\")|thread '(?!main')[^']*+'.{0,20} panicked"
    r"|[\w.$]{0,200}?(Error|Exception|Throwable)\w*+(:|$)"
)
_FRAME = re.compile(r"(?a)\s++(?:at [\w$.<>/]++\(|\.\.\. \d++ more|File \")|Caused by: ")
_CONTINUED = re.compile(
    rf"(?a)\s++(?!\[?{levels.UPPER_NAME})|[\]}})]|at |Caused by|During handling|The above exception"
    r"|\.\.\.|[\w.$]{1,200}?(Interrupt|Exit|Timeout)\w*+(:|$)"
    r"|goroutine \d|created by \S++( in |$)|\[signal |[\w/-]++\.\S{0,200}\(.{0,300}\)$"  # Go's
)


def parse(line: str, layout: Layout) -> Line:
    record = JSON.match(line)
    if record or _LOGFMT.match(line, 0, HEAD):
        return _record(line, record.end() if record else 0)
    if _W3C_DIRECTIVE.match(line):
        return Line("", Level.INFO, False, NOWHERE, NOWHERE, kind=BLANK)
    priority = _PRIORITY.match(line)
    if priority and (header := _RFC_5424.match(line, priority.end())):
        own = find_stamp(line, *header.span("stamp")) or NOWHERE
        return _after_priority(line, priority, header.end(), own, names_in(line, own, None, header))
    stamp = layout.find(line)
    if stamp is None or not layout.believes(line, stamp):
        if priority:
            return _after_priority(line, priority, priority.end(), NOWHERE, (NOWHERE, NOWHERE))
        return _without_time(line)
    if cri := _CRI.match(line, stamp[1]):
        wrap = WRAPS | CARRIES | STDERR * bool(cri["stderr"]) | PARTIAL * bool(cri["partial"])
        return Line("", Level.INFO, False, stamp, (cri.end(), len(line)), wrap=wrap)
    if line.startswith(' {"', stamp[1]):
        return _record(line, stamp[1] + 1, stamp)
    if _LOGFMT.match(line, stamp[1], HEAD) and _LOGFMT_KEY.search(line, stamp[1]):
        return _record(line, stamp[1], stamp)
    if request := in_columns(line, layout.columns) or COMMON_LOG.match(line, stamp[1]):
        unanswered = Line("-", Level.INFO, False, stamp, request.span("message"))
        return with_request(unanswered, line, request)
    return _under_header(line, layout, stamp, priority)


def _under_header(line: str, layout: Layout, stamp: Span, priority: re.Match[str] | None) -> Line:
    named, source, start = layout.header(line, stamp)
    if source:  # The message keeps its indent.
        indent = source.end() + line.startswith(": ", source.end() - 1)
        start = indent if line[indent:start].isspace() else start
    names = names_in(line, stamp, named, source)
    if priority:
        return _after_priority(line, priority, start, stamp, names)
    level, code = None, NOWHERE
    if line[stamp[0]] in "IWEF" and line[stamp[0] + 1].isdigit():  # glog
        level, code = levels.level_named(line[stamp[0]]), (stamp[0], stamp[0] + 1)
    elif named:
        level, code = levels.level_named(named["level"]), named.span("level")
        if not (line[max(code[0] - 1, 0)] == "-" or line.startswith("-", code[1])):
            code = NOWHERE  # Only a dash can join it to a number, and so hide it.
    found = _message(line, start, stamp, level, names, code, CARRIES * layout.is_syslog)
    if layout.level and not found.stated and _OTHER_LEVEL.search(line, stamp[1], start + 15):
        return found._replace(doubt=found.doubt | Doubt.LEVEL.value)
    return found


def _after_priority(
    line: str, priority: re.Match[str], start: int, stamp: Span, names: tuple[Span, Span]
) -> Line:
    level = levels.level_of_priority(int(priority[1]))
    return _message(line, start, stamp, level, names, priority.span(1), CARRIES)


def _message(
    line: str,
    start: int,
    stamp: Span = NOWHERE,
    level: Level | None = None,
    names: tuple[Span, Span] = (NOWHERE, NOWHERE),
    code: Span = NOWHERE,
    wrap: int = 0,
) -> Line:
    """The line whose message begins at `start`, after a header that holds the rest."""
    end, doubt = len(line), 0
    if "message repeated " in line:
        if repeated := _REPEATED.match(line, start):
            start, end = repeated.span(1)
        doubt = Doubt.TIME.value if repeated or LAST_REPEATED.match(line, start) else 0
    message = line[start : min(end, start + LONGEST_MESSAGE)]
    inside = _inside(message, wrap) if start else 0
    if wrap and "#" in message and SYSLOG_ESCAPE.search(message):
        inside |= WRAPS | CONTINUES
    if not inside:
        start += len(message) - len(message.lstrip(" \t"))
    wording = wording_of(as_text(message))
    judged = _level(wording, level, wrap | inside)
    kind = UNTIMED if stamp == NOWHERE else TIMED
    found = Line(
        wording,
        *judged,
        stamp,
        (start, end),
        *names,
        code,
        NOWHERE,
        NOWHERE,
        doubt,
        wrap | inside,
        kind,
    )
    request = None if inside else request_in(line, stamp[1] or start, end)
    return with_request(found, line, request) if request else found


def _record(line: str, start: int = 0, stamp: Span | None = None) -> Line:
    found, message = records.parse_record(line, start, stamp)
    wrap = found.wrap
    if wrap and not wrap & WRAPS:
        wrap |= _inside(message, wrap) | WRAPS * bool(request_in(message, 0, len(message)))
    level, stated = _level(found.wording, found.level if found.stated else None, wrap)
    return found._replace(level=level, stated=stated, wrap=wrap)


def _level(wording: str, given: Level | None, wrap: int) -> tuple[Level, bool]:
    """A line's level, and whether it is named. A wrapped line's own is found when that is read."""
    if wrap & WRAPS or (given is not None and not wrap & CARRIES):
        return (Level.INFO, False) if given is None else (given, True)
    return levels.level_within(wording, given)


def _without_time(line: str) -> Line:
    found, kind = _message(line, 0), _kind(line)
    if kind == UNTIMED:
        return found
    level = max(found.level, Level.ERROR) if kind == TRACE else found.level
    return found._replace(level=level, stated=False, kind=kind)


def _kind(line: str) -> int:
    """What a line without a time is."""
    kinds = ((_BLANK, BLANK), (_FRAME, FRAME), (_TRACE, TRACE), (_CONTINUED, CONTINUED))
    return next((kind for pattern, kind in kinds if pattern.match(line)), UNTIMED)


def _inside(message: str, wrap: int) -> int:
    """The bits of `Line.wrap` for a message that is a log line too, or part of one.

    Under a program's own header, only a frame or a record with a level counts.
    """
    if not wrap & CARRIES:
        if message.startswith('{"'):
            return WRAPS * records.parse_record(message)[0].stated
        return WRAPS | CONTINUES if _FRAME.match(message) else 0
    if JSON.match(message) or _PRIORITY.match(message) or find_clock(message):
        return WRAPS
    if _LOGFMT.match(message, 0, HEAD) and _LOGFMT_KEY.search(message):
        return WRAPS
    stamp = _EARLY_CLOCK.match(message) and find_stamp(message, 0, _INNER_HEAD)
    if stamp and has_header(message, stamp):
        return WRAPS
    return 0 if _kind(message) == UNTIMED else WRAPS | CONTINUES
