"""Finds a request's method, target and status in a line, whatever its layout."""

import re
from collections.abc import Sequence

from narrative.data.log import Level
from narrative.errors import InputError
from narrative.reading.text_logs.lines import CARRIES, Line
from narrative.reading.text_logs.stamps import HEAD

_METHOD = r"(?P<method>GET|POST|PUT|DELETE|HEAD|PATCH|OPTIONS|CONNECT|PROPFIND)"
_ANY_METHOD = r"(?P<method>[A-Z_-]++)"  # where the layout leaves no doubt that it is one
_TARGET = r'(?P<target>[^\s",]++)'
_QUOTED = r'"(?:(?P<method>[A-Z]{3,9}) (?P<target>[^\s"]++))?(?:[^"\\]++|\\.)*+"'
# Any number is taken, since lines that differ only in their digits are parsed as one.
_STATUS = r"(?P<status>-?\d++)"
COMMON_LOG = re.compile(rf"\] (?:\S++ )?(?P<message>{_QUOTED} (?P<status>\d++))\b", re.ASCII)
IIS_SERVICE = re.compile(r", (?:W3|MSFTP)SVC")  # follows the time in IIS's own format
_LAYOUTS = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        # HAProxy, which cuts a long request short
        rf" (?:-?\d++/){{4}}\+?\d++ (?P<message>{_STATUS} [^\"]{{0,2000}}+{_QUOTED}?)",
        rf"(?P<message>\b[A-Z_]++/{_STATUS} \d++ {_ANY_METHOD} {_TARGET})",  # Squid
        rf" (?:-?[\d.]++ ){{3}}(?P<message>{_STATUS} \S++ \d++ \d++ {_QUOTED})",  # Amazon's ELB
        rf"\| (?P<message>{_STATUS} \|[^|]++\|[^|]++\| {_METHOD} ++\"?{_TARGET}\"?)",  # Gin
        rf", (?P<message>{_STATUS}, \d++, {_ANY_METHOD}, {_TARGET})",  # IIS's own
        # IIS's usual W3C fields, where the header that names them was cut off
        rf" (?P<message>{_METHOD} {_TARGET} \S++ \d++ (?:\S++ ){{3,6}}?{_STATUS})(?: \d++){{3,5}}$",
        rf'(?P<message>"?\b{_METHOD} (?=/|http){_TARGET}(?: HTTP/[\d.]++)?"? (?:[-=]>? )?{_STATUS})'
        r"(?![\w.%]| ?(?:[mµ]?s|[kKM]?B|bytes|times|items|rows)\b)",
    )
)
# Few other lines pass this quick test: a method, HAProxy's counts, Squid's code or IIS's service.
_SIGN = re.compile(rf"{_METHOD},? |/(?:\d++/\+?\d++ \d++/\d|\d\d\d \d++ [A-Z-])|SVC\d*+,")
_W3C = {"cs-method": "method", "sc-status": "status", "cs-uri-stem": "target", "cs-uri": "target"}


def request_in(line: str, start: int, end: int) -> re.Match[str] | None:
    if not _SIGN.search(line, start, min(end, start + 4 * HEAD)):
        return None
    end = min(end, start + 20 * HEAD)
    return next(filter(None, (one.search(line, start, end) for one in _LAYOUTS)), None)


def column_patterns(lines: Sequence[str]) -> list[re.Pattern[str]]:
    """For each header of a W3C log, a pattern that finds the request in the lines under it."""
    patterns = []
    places: dict[int, int] = {}
    for names in (line.split()[1:] for line in dict.fromkeys(lines) if line.startswith("#Fields:")):
        roles = {role: names.index(name) for name, role in _W3C.items() if name in names}
        cells = [r'(?:(?:"[^"]*+")++(?!\S)|\S++)'] * len(names)
        for role, index in roles.items():
            cells[index] = _STATUS if role == "status" else rf"(?P<{role}>\S++)"
        if "status" in roles:
            # A line is matched to a header by its width, so that must show where the status is.
            if places.setdefault(len(names), roles["status"]) != roles["status"]:
                raise InputError(
                    "the status moves to another column at a later #Fields line. Split the file "
                    "there, and pass the parts together."
                )
            cells[min(roles.values())] = "(?P<message>" + cells[min(roles.values())]
            cells[max(roles.values())] += ")"
        patterns.append(re.compile(r"(?a)" + r"\s++".join(cells) if "status" in roles else "(?!)"))
    return patterns


def with_request(line: Line, request: re.Match[str]) -> Line:
    """The line as a request, unless that has no status or the line tells of something graver."""
    line.status = request.span("status")
    level, own = line.status_level, not line.wrap & CARRIES or line.level is Level.FATAL
    if level is not None and not (line.stated and own and line.level > level):
        parts = {role: line[request.span(role)] for role in request.re.groupindex}
        method, target = parts.get("method") or "-", parts.get("target") or "-"
        line.set_request(method, target, request.span("message"), level)
    return line
