"""What is found in one line, whatever its layout."""

import re
from typing import NamedTuple

from narrative.data.log import Level
from narrative.reading.text_logs.skeletons import wording_of

Span = tuple[int, int]
NOWHERE: Span = (0, 0)
REQUEST_MARK = "\t"  # parts a request's method, route and status; no other wording holds one

_SEGMENT = re.compile(r"(?<=/)(?:(?:(?<!/)/)?(?!v\d/)[^/\d]*+\d[^/]*+)++")  # or a run of them
_REQUEST_TEMPLATE = re.compile(r"(\S++) (\S++) ([1-5]xx)")
_VERSION = re.compile(r"/(v\d)\\?/")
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


class Line(NamedTuple):
    wording: str
    level: Level
    stated: bool  # whether the line names its level
    stamp: Span
    message: Span
    source: Span = NOWHERE
    host: Span = NOWHERE
    # Two lines with one skeleton may still differ in these, which hold digits that matter.
    level_code: Span = NOWHERE
    status: Span = NOWHERE
    version: Span = NOWHERE  # the v2 of a route
    doubt: int = 0  # a `Doubt`
    wrap: int = 0
    kind: int = TIMED


def as_text(latin: str) -> str:
    """Lines are matched as Latin-1, a character for each byte. This gives the real text."""
    return latin if latin.isascii() else latin.encode("latin-1").decode(errors="replace")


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


def version_in(line: str, target: Span) -> Span:
    found = _VERSION.search(line, *target)
    return found.span(1) if found else NOWHERE


def level_of_status(status: str) -> Level:
    return {"5": Level.ERROR, "4": Level.WARNING}.get(status[0], Level.INFO)
