"""Finds a request's method, target, status and duration in a line, whatever its layout."""

import re
from collections.abc import Sequence

import numpy as np

from narrative.data.log import Level
from narrative.errors import InputError
from narrative.reading.text_logs.lines import CARRIES, Line
from narrative.reading.text_logs.stamps import HEAD
from narrative.reading.values.cells import Cells, read_digits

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
        r" (?P<took>(?:-?\d++/){4}\+?\d++) "
        rf"(?P<message>{_STATUS} [^\"]{{0,2000}}+{_QUOTED}?)",
        rf"(?P<message>\b[A-Z_]++/{_STATUS} \d++ {_ANY_METHOD} {_TARGET})",  # Squid
        r" -?[\d.]++ (?P<took>-?[\d.]++) -?[\d.]++ "  # Amazon's ELB
        rf"(?P<message>{_STATUS} \S++ \d++ \d++ {_QUOTED})",
        rf"\| (?P<message>{_STATUS} \|(?P<took>[^|]++)\|[^|]++\| "  # Gin
        rf"{_METHOD} ++\"?{_TARGET}\"?)",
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
# The shape of a duration. A space in front marks a number whose meaning no layout gives.
_DURATION = re.compile(
    r"(?:(?P<name>[a-z_.-]+)\"?[=:] ?\"?|(?P<placed> +\(?)|(?:-?0+/){4}\+?)?"
    r"(?P<number>0{1,12}(?:\.0+)?) ?(?P<unit>[a-z]*) *"
)
_SECONDS_IN = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_NAMED_UNIT = re.compile(r"([mun]s|millis)$|(?:[_.]s|sec|seconds?|secs)$")
_MOST_DIGITS = 18  # that a whole number holds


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
            if "time-taken" in names:
                cells[names.index("time-taken")] = r"(?P<took>\S++)"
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
        line.took = request.span("took") if "took" in parts else line.took
    return line


def statuses(cells: Cells) -> np.ndarray:
    """Each cell's status, or 0."""
    found = np.zeros(len(cells), np.int16)
    rows = np.flatnonzero(cells.ends - cells.starts == len("200"))
    digits = np.frombuffer(cells.data, np.uint8)[cells.starts[rows, None] + np.arange(3)]
    found[rows] = read_digits(digits, range(3))
    return found


def durations(cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's seconds or NaN, and marks for those that are in an unknown unit instead."""
    took, unknown = np.full(len(cells), np.nan, np.float32), np.zeros(len(cells), bool)
    filled = np.flatnonzero(cells.filled)
    for shape, rows, matrix in cells[filled].shapes():
        text = re.sub("\xc2\xb5|\xce\xbc", "u", shape.decode("latin-1")).lower()
        if not (found := _DURATION.fullmatch(text)):
            continue
        unit = _seconds_in_unit(found)
        if unit or (found["name"] and not found["unit"]):
            places = [at for at in range(*found.span("number")) if text[at] == "0"][:_MOST_DIGITS]
            decimals = len(places) - len(found["number"].partition(".")[0])
            took[filled[rows]] = read_digits(matrix, places) / 10**decimals * (unit or 1)
            unknown[filled[rows]] = not unit
    return took, unknown


def _seconds_in_unit(found: re.Match[str]) -> float | None:
    name, decimals = found["name"], len(found["number"].partition(".")[2])
    if found["unit"]:
        return _SECONDS_IN.get(found["unit"])
    if name and (named := _NAMED_UNIT.search(name)):
        return _SECONDS_IN.get(named[1] or "s", _SECONDS_IN["ms"])
    if name:  # nginx's names
        return 1.0 if name in ("rt", "request_time") and decimals else None
    if found["placed"]:  # nginx writes its times with three decimals.
        return 1.0 if decimals == 3 else None
    return 1.0 if decimals else _SECONDS_IN["ms"]
