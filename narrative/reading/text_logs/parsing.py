"""What one line holds: a record, a request, a message under a header, or a wrapped line."""

import re

from narrative.data.log import Doubt, Level
from narrative.reading.text_logs import levels
from narrative.reading.text_logs import lines as are
from narrative.reading.text_logs.layout import JSON, Layout, has_header
from narrative.reading.text_logs.lines import CARRIES, CONTINUES, NOWHERE, WRAPS, Line
from narrative.reading.text_logs.records import Record, is_json
from narrative.reading.text_logs.requests import COMMON_LOG, request_in, with_request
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

_W3C_DIRECTIVE = re.compile(r"#(?:Software|Version|(?:Start-|End-)?Date|Fields|Remark):")
_KINDS = {  # of lines without a time
    are.BLANK: r"\s*$|-- .* --$|-{9} (beginning of|switch to) ",  # journalctl's and logcat's
    are.FRAME: r"\s++(?:at [\w$.<>/]++\(|\.\.\. \d++ more|File \")|Caused by: ",
    are.TRACE: (
        r"Traceback \(|Exception in thread \"(?!main\")|thread '(?!main')[^']*+'.{0,20} panicked"
        r"|[\w.$]{0,200}?(Error|Exception|Throwable)\w*+(:|$)"
    ),
    are.CONTINUED: (
        rf"\s++(?!\[?{levels.UPPER_NAME})|[\]}})]|at |Caused by|During handling|The above exception"
        r"|\.\.\.|[\w.$]{1,200}?(Interrupt|Exit|Timeout)\w*+(:|$)"
        r"|goroutine \d|created by \S++( in |$)|\[signal |[\w/-]++\.\S{0,200}\(.{0,300}\)$"  # Go's
    ),
}
_FRAME = re.compile(_KINDS[are.FRAME], re.ASCII)
_KIND = re.compile("|".join(f"(?P<kind{kind}>{one})" for kind, one in _KINDS.items()), re.ASCII)


def parse(text: str, layout: Layout) -> Line:
    record = JSON.match(text)
    line = _json_records(text, record.end()) if record else _by_layout(text, layout)
    # A record's own level outranks those nested in it.
    own = line.stated and text.endswith("}") and (record or text.startswith(' {"', line.stamp[1]))
    if own and line.message[1] == len(text):
        return levels.with_hidden_trouble(line, NOWHERE)
    return levels.with_hidden_trouble(line, line.message if own else (0, len(text)))


def _json_records(text: str, start: int) -> Line:
    """The line's record, or the graver of two, where one was written on after a cut."""
    line = _record(Line(text), start)
    second = text.rfind(text[start : text.find(":", start)], start + 1)
    if second > 0 and not is_json(text[start:]):
        line = max(_record(Line(text), second), line, key=lambda one: one.level)
        line.doubt |= are.UNSURE
    return line


def _by_layout(text: str, layout: Layout) -> Line:
    line = Line(text)
    if _LOGFMT.match(text, 0, HEAD):
        return _record(line, 0)
    if _W3C_DIRECTIVE.match(text):
        return Line(text, kind=are.BLANK)
    priority = _PRIORITY.match(text)
    if priority and (header := _RFC_5424.match(text, priority.end())):
        line.stamp = find_stamp(text, *header.span("stamp")) or NOWHERE
        line.set_names(header)
        return _after_priority(line, priority, header.end())
    stamp = layout.find(text)
    if stamp is None or not layout.believes(text, stamp):
        return _after_priority(line, priority, priority.end()) if priority else _without_time(line)
    line.stamp, after = stamp, stamp[1]
    if cri := _CRI.match(text, after):
        stream = are.STDERR * bool(cri["stderr"]) | are.PARTIAL * bool(cri["partial"])
        return Line(text, stamp, (cri.end(), len(text)), wrap=WRAPS | CARRIES | stream)
    if text.startswith(' {"', after):
        return _record(line, after + 1)
    if _LOGFMT.match(text, after, HEAD) and _LOGFMT_KEY.search(text, after):
        return _record(line, after)
    in_columns = layout.columns and layout.request_in_columns(text)
    if request := in_columns or COMMON_LOG.match(text, after):
        return with_request(Line(text, stamp, request.span("message")), request)
    start = layout.read_header(line)
    if not line.stated:  # It may be of another layout than most.
        line.set_level(levels.level_in_brackets(text[:start]))
    if priority:
        return _after_priority(line, priority, start)
    line.wrap = CARRIES * layout.is_syslog
    _message(line, start)
    if layout.level and not line.stated and _OTHER_LEVEL.search(text, after, start + 15):
        line.doubt |= Doubt.LEVEL.value
    return line


def parse_message(text: str) -> Line:
    """A line that is all message, such as a table's cell."""
    line = Line(text, message=(0, len(text)))
    line.wording = wording_of(line[line.message])
    line.level, line.stated = levels.level_within(line.wording)
    return levels.with_hidden_trouble(line, line.message)


def _after_priority(line: Line, priority: re.Match[str], start: int) -> Line:
    line.set_level(levels.level_of_priority(int(priority[1])), priority.span(1))
    line.wrap = CARRIES
    return _message(line, start)


def _message(line: Line, start: int) -> Line:
    """Reads the message that begins at `start`, after a header that holds the rest."""
    text, end = line.text, len(line.text)
    if "message repeated " in text:
        if repeated := _REPEATED.match(text, start):
            start, end = repeated.span(1)
        line.doubt = Doubt.TIME.value if repeated or LAST_REPEATED.match(text, start) else 0
    head = start, min(end, start + LONGEST_MESSAGE)
    message = text[head[0] : head[1]]
    inside = _inside(message, line.wrap) if start else 0
    if line.wrap and "#" in message and SYSLOG_ESCAPE.search(message):
        inside |= WRAPS | CONTINUES
    if not inside:
        start += len(message) - len(message.lstrip(" \t"))
    line.message, line.wording, line.wrap = (start, end), wording_of(line[head]), line.wrap | inside
    _judge(line)
    if not inside and "method=" in message:
        Record(line, start).read_request()
    request = None if inside else request_in(text, line.stamp[1] or start, end)
    return with_request(line, request) if request else line


def _record(line: Line, start: int) -> Line:
    message = Record(line, start).read()
    if line.wrap and not line.wrap & WRAPS:
        line.wrap |= _inside(message, line.wrap) | WRAPS * bool(
            request_in(message, 0, len(message))
        )
    _judge(line)
    return line


def _judge(line: Line) -> None:
    """Settles its kind and level. A wrapped line's own level is found when that is read."""
    line.kind = are.UNTIMED if line.stamp == NOWHERE else are.TIMED
    if not line.wrap & WRAPS and (line.wrap & CARRIES or not line.stated):
        carried = line.level if line.stated else None
        line.level, line.stated = levels.level_within(line.wording, carried)


def _without_time(line: Line) -> Line:
    line = _message(line, 0)
    line.kind = _kind(line.text)
    line.stated &= line.kind == are.UNTIMED
    if line.kind == are.TRACE:
        line.level = max(line.level, Level.ERROR)
    return line


def _kind(text: str) -> int:
    """What a line without a time is."""
    found = _KIND.match(text)
    return int(found.lastgroup[-1]) if found and found.lastgroup else are.UNTIMED


def _inside(message: str, wrap: int) -> int:
    """The bits of `Line.wrap` for a message that is a log line too, or part of one.

    Under a program's own header, only a frame or a record with a level counts.
    """
    if not wrap & CARRIES:
        if message.startswith('{"'):
            Record(inner := Line(message.encode().decode("latin-1"))).read()
            return WRAPS * inner.stated
        return WRAPS | CONTINUES if _FRAME.match(message) else 0
    if JSON.match(message) or _PRIORITY.match(message) or find_clock(message):
        return WRAPS
    if _LOGFMT.match(message, 0, HEAD) and _LOGFMT_KEY.search(message):
        return WRAPS
    stamp = _EARLY_CLOCK.match(message) and find_stamp(message, 0, _INNER_HEAD)
    if stamp and has_header(message, stamp):
        return WRAPS
    return 0 if _kind(message) == are.UNTIMED else WRAPS | CONTINUES
