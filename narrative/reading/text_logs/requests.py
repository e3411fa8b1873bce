"""Finds a request's method, target and status in a line, whatever its layout."""

import re
from collections.abc import Sequence

from narrative.data.log import Level
from narrative.errors import InputError
from narrative.reading.text_logs.lines import (
    CARRIES,
    Line,
    as_text,
    level_of_status,
    request_wording,
    version_in,
)
from narrative.reading.text_logs.stamps import HEAD

_METHOD = r"(?P<method>GET|POST|PUT|DELETE|HEAD|PATCH|OPTIONS|CONNECT|PROPFIND)"
_TARGET = r'(?P<target>[^\s",]++)'
_QUOTED = r'"(?:(?P<method>[A-Z]{3,9}) (?P<target>[^\s"]++))?(?:[^"\\]++|\\.)*+"'
# Any number is taken, since lines that differ only in their digits are parsed as one.
_STATUS = r"(?P<status>-?\d++)"
COMMON_LOG = re.compile(rf"\] (?:\S++ )?(?P<message>{_QUOTED} (?P<status>\d++))\b", re.ASCII)
_LAYOUTS = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf" (?:-?\d++/){{4}}\+?\d++ (?P<message>{_STATUS} [^\"]{{0,2000}}+{_QUOTED})",  # HAProxy
        rf"(?P<message>\b[A-Z_]++/{_STATUS} \d++ {_METHOD} {_TARGET})",  # Squid
        rf" (?:-?[\d.]++ ){{3}}(?P<message>{_STATUS} \S++ \d++ \d++ {_QUOTED})",  # Amazon's ELB
        rf"\| (?P<message>{_STATUS} \|[^|]++\|[^|]++\| {_METHOD} ++\"?{_TARGET}\"?)",  # Gin
        rf", (?P<message>{_STATUS}, \d++, {_METHOD}, {_TARGET})",  # IIS's own
        # IIS's usual W3C fields, where the header that names them was cut off
        rf" (?P<message>{_METHOD} {_TARGET} \S++ \d++ (?:\S++ ){{3,6}}?{_STATUS})(?: \d++){{3,5}}$",
        rf'(?P<message>"?\b{_METHOD} (?=/|http){_TARGET}(?: HTTP/[\d.]++)?"? (?:[-=]>? )?{_STATUS})'
        r"(?![\w.%]| ?(?:[mµ]?s|[kKM]?B|bytes|times|items|rows)\b)",
    )
)
_ANY_METHOD = re.compile(rf"{_METHOD},? |<BADREQ>")
_W3C = {"cs-method": "method", "sc-status": "status", "cs-uri-stem": "target", "cs-uri": "target"}
_VALID = re.compile(r"[1-5]\d\d")


def request_in(line: str, start: int, end: int) -> re.Match[str] | None:
    if not _ANY_METHOD.search(line, start, min(end, start + 4 * HEAD)):
        return None
    end = min(end, start + 20 * HEAD)
    return next(filter(None, (one.search(line, start, end) for one in _LAYOUTS)), None)


def check_headers(headers: Sequence[Sequence[str]]) -> None:
    """A line is matched to a header by its width, so the width must show where the status is."""
    places = {(len(names), names.index("sc-status")) for names in headers if "sc-status" in names}
    if len(places) > len(dict(places)):
        raise InputError(
            "the status moves to another column at a later #Fields line. Split the file there, "
            "and pass the parts together."
        )


def in_columns(line: str, headers: Sequence[Sequence[str]]) -> re.Match[str] | None:
    """The request in a line of a W3C log, by the first of the file's headers that fits it."""
    for names in headers:
        roles = {role: names.index(name) for name, role in _W3C.items() if name in names}
        cells = [r"\S++"] * len(names)
        for role, index in roles.items():
            cells[index] = _STATUS if role == "status" else rf"(?P<{role}>\S++)"
        if "status" in roles:
            cells[min(roles.values())] = "(?P<message>" + cells[min(roles.values())]
            cells[max(roles.values())] += ")"
            if found := re.fullmatch(r"[ \t]".join(cells), line, re.ASCII):
                return found
    return None


def with_request(found: Line, line: str, request: re.Match[str]) -> Line:
    """The line as a request, unless that has no status or the line tells of something graver."""
    status, parts = request["status"], request.groupdict()
    found = found._replace(status=request.span("status"))
    if not _VALID.fullmatch(status):
        return found
    level = level_of_status(status)
    own = found.stated and (not found.wrap & CARRIES or found.level is Level.FATAL)
    if own and found.level > max(level, Level.INFO):
        return found
    wording = request_wording(
        parts.get("method") or "-", as_text(parts.get("target") or "-"), status
    )
    message = request.span("message")
    return found._replace(
        wording=wording,
        level=level,
        stated=True,
        message=message,
        version=version_in(line, message),
    )
