"""Lines of named fields: JSON Lines, journalctl's JSON and logfmt."""

import contextlib
import json
import re

from narrative.data.log import Level
from narrative.reading.text_logs import levels
from narrative.reading.text_logs.lines import (
    NOWHERE,
    Line,
    Span,
    as_text,
    level_of_status,
    request_wording,
    version_in,
)
from narrative.reading.text_logs.skeletons import LONGEST_MESSAGE, wording_of
from narrative.reading.text_logs.stamps import stamp_end

# Names in lower case without punctuation, the most usual first.
TIME_KEYS = "realtimetimestamp timestamp time ts t datetime date asctime timelocal eventtime"
LEVEL_KEYS = "levelname level severity loglevel lvl severitytext priority l s at"
MESSAGE_KEYS = "message msg mt m shortmessage log textpayload body event"
SOURCE_KEYS = "syslogidentifier logger loggername component service app module name comm source"
HOST_KEYS = "hostname host"
METHOD_KEYS = "method requestmethod httpmethod verb"
TARGET_KEYS = "route path uri url requesturi requestpath requesturl"
STATUS_KEYS = "status statuscode responsestatus httpstatus responsecode"

# A string is consumed whole even if it never closes, so no byte is scanned twice.
_STRING = r'"((?:[^"\\]++|\\.)*+)"?'
_JSON_FIELD = re.compile(rf"{_STRING}(?:\s*+:\s*+(?:{_STRING}|([-+.\w]++)))?|([{{}}])")
_LOGFMT_FIELD = re.compile(rf'([^\s="]++)(?:=(?:{_STRING}|(\S*+)))?|{_STRING}')
_PUNCTUATION = str.maketrans("", "", "@_.$-")
_STATUS = re.compile(r"[1-5]\d\d", re.ASCII)
_REQUEST = re.compile(r"([A-Z]{3,9}) (\S++)")


def fields_of(line: str, start: int = 0) -> dict[str, Span]:
    """Where each field's value is. Of nested fields with one name, the outermost counts."""
    is_json = line.startswith("{", start)
    found: dict[str, Span] = {}
    depths: dict[str, int] = {}
    depth = 0
    for field in (_JSON_FIELD if is_json else _LOGFMT_FIELD).finditer(line, start):
        if field.lastindex in (2, 3):
            name = field[1].lower().translate(_PUNCTUATION)
            if depth < depths.get(name, depth + 1):
                found[name], depths[name] = field.span(field.lastindex), depth
        elif is_json and field.lastindex == 4:
            depth += 1 if field[4] == "{" else -1
    return found


def first_of(fields: dict[str, Span], keys: str) -> Span:
    return next((fields[key] for key in keys.split() if key in fields), NOWHERE)


def unescaped(value: str) -> str:
    """The text of a quoted value."""
    if "\\" in value:
        with contextlib.suppress(ValueError):
            return json.loads(f'"{value}"', strict=False).encode(errors="replace").decode()
    return value


def parse_record(line: str, start: int = 0, stamp: Span | None = None) -> Line | None:
    """The line whose fields begin at `start`, or None if it has no time."""
    fields = fields_of(line, start)
    stamp = stamp or _time(line, fields)
    if stamp is None:
        return None

    def text(span: Span) -> str:
        return unescaped(as_text(line[span[0] : min(span[1], span[0] + 2 * LONGEST_MESSAGE)]))

    level, code = stated_level(line, fields)
    message = first_of(fields, MESSAGE_KEYS)
    names = first_of(fields, SOURCE_KEYS), first_of(fields, HOST_KEYS)
    status = first_of(fields, STATUS_KEYS)
    request = text(first_of(fields, METHOD_KEYS)), text(first_of(fields, TARGET_KEYS))
    if whole := _REQUEST.match(text(first_of(fields, "request"))):
        request = whole[1], whole[2]
    rest = (start, len(line))
    if all(request) and _STATUS.fullmatch(text(status)):
        level = max(level or Level.DEBUG, level_of_status(text(status)))
        wording = request_wording(*request, text(status))
        return Line(wording, level, True, stamp, rest, *names, code, status, version_in(line, rest))
    message = rest if message == NOWHERE else message
    wording = wording_of(text(message).strip().partition("\n")[0])
    level, stated = levels.level_within(wording) if level is None else (level, True)
    return Line(
        wording, level, stated, stamp, message, *names, code, status if all(request) else NOWHERE
    )


def stated_level(line: str, fields: dict[str, Span]) -> tuple[Level | None, Span]:
    """The record's level, and where it is if it is a number."""
    for key in LEVEL_KEYS.split():
        if key in fields:
            name = line[slice(*fields[key])]
            numeric = name.isdigit()
            if (level := levels.level_named(name)) is not None and (len(key) > 2 or not numeric):
                return level, fields[key] if numeric else NOWHERE
    return None, NOWHERE


def _time(line: str, fields: dict[str, Span]) -> Span | None:
    """The field with a usual name for the time, or else the first that holds a date."""
    named = [fields[key] for key in TIME_KEYS.split() if key in fields]
    others = [
        (start, end)
        for key, (start, end) in fields.items()
        if "time" in key or "created" in key or "epoch" in key or ":" in line[start:end][:30]
    ]
    for start, _ in named + others:
        if end := stamp_end(line, start):
            return start, end
    return None
