"""What is found in one line, whatever its layout."""

import dataclasses
import re

from narrative.data.log import Level
from narrative.reading.text_logs.skeletons import wording_of

Span = tuple[int, int]
NOWHERE: Span = (0, 0)
REQUEST_MARK = "\t"  # parts a request's method, route and status; no other wording holds one

_SEGMENT = re.compile(r"(?<=/)(?:(?:(?<!/)/)?(?!v\d/)[^/\d]*+\d[^/]*+)++")  # or a run of them
_REQUEST_TEMPLATE = re.compile(r"(\S++) (\S++) ([1-5]xx)")
_VERSION = re.compile(r"/(v\d)\\?/")
# A field that says how long a request took, or else a time with its unit
_UNIT = r"(?:[mun]|\xc2\xb5|\xce\xbc)?s\b"
_TOOK_FIELD = re.compile(
    r"(?<![\w?&])(?:rt|(?:req(?:uest)?|resp(?:onse)?)[_.-]?(?:time|duration)|time[_-]?taken|took"
    r"|duration|latency|elapsed(?:_?time)?|service(?==))(?:[_.]?(?:[mun]?s|millis|sec(?:ond)?s?))?"
    rf'"?[=:] ?"?\d[\w.]*+(?: ?{_UNIT})?',
    re.ASCII | re.IGNORECASE,
)
_TOOK_AFTER = re.compile(
    r'(?: \S++(?: "[^"]*+")++| (?:\d++|-)(?= \d))(?P<placed> \d[\w.]*+)(?! ?[a-z])'
    rf"|(?: in| took| -)?(?P<after> \(?\d[\w.]*+(?: ?{_UNIT})?)",
    re.ASCII,
)
_HOST = re.compile(r"^\w++://[^/]*+")

# What a line is. A trace opens a stack trace, and a frame is surely inside one.
TIMED, UNTIMED, TRACE, FRAME, CONTINUED, BLANK = range(6)
# How a line holds its message: bits of `Line.wrap`.
WRAPS = 1  # the message is read as a log line too
CARRIES = 2  # the line only delivers its message, so its level yields to the message's own
ESCAPED = 4  # the message is a quoted string
PARTIAL = 8  # the stream's next message is the rest of this one
STDERR = 16
CONTINUES = 32  # the message looks like the rest of an entry
UNSURE = 64  # A bit of `Line.doubt`: the line may hold trouble that its level does not show.


@dataclasses.dataclass(slots=True)
class Line:
    """Each step of parsing fills in what it finds."""

    text: str  # as Latin-1, so that a position in it is one in the file
    stamp: Span = NOWHERE
    message: Span = NOWHERE
    source: Span = NOWHERE
    host: Span = NOWHERE
    # Two lines with one skeleton may still differ in these, which hold digits that matter.
    level_code: Span = NOWHERE
    status: Span = NOWHERE
    version: Span = NOWHERE  # the v2 of a route
    lone_status: Span = NOWHERE  # one that is stated with no request
    took: Span = NOWHERE  # how long its request took, with the field's name and the unit
    wording: str = ""
    level: Level = Level.INFO
    stated: bool = False  # whether the line names its level
    doubt: int = 0  # a `Doubt`
    wrap: int = 0
    kind: int = TIMED

    def __getitem__(self, span: Span) -> str:
        latin = self.text[span[0] : span[1]]
        return latin if latin.isascii() else latin.encode("latin-1").decode(errors="replace")

    def set_level(self, level: Level | None, code: Span = NOWHERE) -> None:
        self.level_code = code
        if level is not None:
            self.level, self.stated = level, True

    def set_names(self, header: re.Match[str]) -> None:
        self.source = max(header.span("source"), NOWHERE)
        self.host = max(header.span("host"), NOWHERE) if "host" in header.re.groupindex else NOWHERE

    def set_request(self, method: str, target: str, message: Span, level: Level) -> None:
        self.wording = request_wording(method, target, self[self.status])
        self.level, self.stated, self.message = level, True, message
        if version := _VERSION.search(self.text, *message):
            self.version = version.span(1)
        if field := _TOOK_FIELD.search(self.text):
            self.took = field.span()
        elif after := _TOOK_AFTER.match(self.text, message[1]):
            self.took = after.span(str(after.lastgroup))

    @property
    def status_level(self) -> Level | None:
        """The level of the request's status, if it has a true one."""
        if not re.fullmatch("[1-5][0-9][0-9]", status := self[self.status]):
            return None
        return {"5": Level.ERROR, "4": Level.WARNING}.get(status[0], Level.INFO)


def request_wording(method: str, target: str, status: str) -> str:
    """A request by its method, route and class of status.

    >>> request_wording("GET", "/api/v2/items/17?full=1", "503").split()
    ['GET', '/api/v2/items/<*>', '5xx']
    """
    route = _HOST.sub("", "".join(target[:500].split()).partition("?")[0]) or "/"
    route = _SEGMENT.sub("<*>", route) if route.startswith("/") else "<*>"
    return REQUEST_MARK.join((wording_of(method), route, f"{status[0]}xx"))


def wording_of_template(template: str) -> str:
    """A wording that has this template, for a history that kept nothing else."""
    request = _REQUEST_TEMPLATE.fullmatch(template)
    return REQUEST_MARK.join(request.groups()) if request else wording_of(template)
