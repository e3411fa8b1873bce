"""Lines of named fields: JSON Lines, journalctl's JSON and logfmt."""

import json
import re

from narrative.data.log import Doubt, Level
from narrative.reading.text_logs import levels
from narrative.reading.text_logs.lines import (
    CARRIES,
    ESCAPED,
    NOWHERE,
    PARTIAL,
    STDERR,
    TIMED,
    UNTIMED,
    WRAPS,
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
_SURE_LEVEL_KEYS = (
    "severitynumber levelname level severity loglevel lvl severitytext errorseverity levelno "
    "syslogseverity"
)
LEVEL_KEYS = f"{_SURE_LEVEL_KEYS} priority l s at"  # These four may hold something else.
_NO_LEVEL = ("", "null", "DEFAULT", "UNSPECIFIED")  # The last two are Google's and OpenTelemetry's.
MESSAGE_KEYS = "message msg mt m shortmessage log textpayload body event stringvalue"
SOURCE_KEYS = (
    "syslogidentifier logger loggername component service servicename app module name comm source"
)
HOST_KEYS = "hostname host"
METHOD_KEYS = "method requestmethod httpmethod httprequestmethod verb"
TARGET_KEYS = "route path uri url requesturi requestpath requesturl httproute urlpath httptarget"
STATUS_KEYS = (
    "status statuscode responsestatus httpstatus responsecode httpstatuscode "
    "httpresponsestatuscode downstreamstatus"
)

# A string is consumed whole even if it never closes, so no byte is scanned twice.
_STRING = r'"((?:[^"\\]++|\\.)*+)"?'
_JSON_FIELD = re.compile(rf"{_STRING}(?:\s*+:\s*+(?:{_STRING}|([-+.\w]++)|(?=(\{{))))?|([{{}}])")
_LOGFMT_FIELD = re.compile(rf'([^\s="]++)(?:=(?:{_STRING}|(\S*+)))?|{_STRING}')
_DECODER = json.JSONDecoder(strict=False)
_PUNCTUATION = str.maketrans("", "", "@_.$-")
_STATUS = re.compile(r"[1-5]\d\d", re.ASCII)
_REQUEST = re.compile(r"([A-Z]{3,9}) (\S++)")
_NUMBER = re.compile(r"\d{1,9}", re.ASCII)

Fields = dict[str, tuple[int, Span]]  # each name's depth, and where its value is


def fields_of(line: str, start: int = 0) -> Fields:
    """Of the fields with one name, the outermost counts.

    A message that only names a nested record, as CloudNativePG's does, makes that record the line.
    """
    is_json = line.startswith("{", start)
    found: Fields = {}
    nested: dict[str, Fields] = {}
    inside: Fields = {}
    depth = 0
    for field in (_JSON_FIELD if is_json else _LOGFMT_FIELD).finditer(line, start):
        if field.lastindex in (2, 3):
            name, span = field[1].lower().translate(_PUNCTUATION), field.span(field.lastindex)
            if name not in found or depth < found[name][0]:
                found[name] = depth, span
            if depth == 2:
                inside[name] = 0, span
        elif is_json and field.lastindex == 4 and depth == 1:
            inside = nested[field[1]] = {}
        elif is_json and field.lastindex == 5:
            depth += 1 if field[5] == "{" else -1
    named = nested.get(line[slice(*first_of(found, MESSAGE_KEYS))], {}) if nested else {}
    return found | named if _ranked(named, MESSAGE_KEYS) else found


def _ranked(fields: Fields, keys: str) -> list[str]:
    """Those of the keys that the record has. Its own come before nested ones."""
    found = [key for key in keys.split() if key in fields]
    return sorted(found, key=lambda key: fields[key][0]) if len(found) > 1 else found


def first_of(fields: Fields, keys: str) -> Span:
    found = _ranked(fields, keys)
    return fields[found[0]][1] if found else NOWHERE


def unescaped(value: str) -> str:
    """The text of a quoted value."""
    try:
        text = _DECODER.raw_decode(f'"{value}"')[0] if "\\" in value else value
    except ValueError:
        return value
    return text if text.isascii() else text.encode(errors="replace").decode()


def parse_record(line: str, start: int = 0, stamp: Span | None = None) -> tuple[Line, str]:
    """The line whose fields begin at `start`, at the level that they name, and its message."""
    fields = fields_of(line, start)
    stamp = stamp or _time(line, fields)

    def text(span: Span) -> str:
        return unescaped(as_text(line[span[0] : min(span[1], span[0] + 2 * LONGEST_MESSAGE)]))

    level, code = stated_level(line, fields)
    doubt = Doubt.LEVEL.value if level is None and code != NOWHERE else 0
    if _is_from_container(fields) and text(code) in ("3", "6"):
        level = None  # Docker's priority only says which stream a line was written to.
    message, rest = first_of(fields, MESSAGE_KEYS), (start, len(line))
    said, wrap = text(message), 0 if message == NOWHERE else _wrap(line, fields, message, level)
    if said == "null" and not wrap & ESCAPED and "realtimetimestamp" in fields:
        # journalctl leaves out a field of over 4,096 bytes.
        message = line.rfind('"', 0, line.rfind('"', 0, message[0])), message[1]
        said, wrap, doubt = text(message), 0, doubt | Doubt.MESSAGE.value
    request = text(first_of(fields, METHOD_KEYS)), text(first_of(fields, TARGET_KEYS))
    if whole := _REQUEST.match(text(first_of(fields, "request"))):
        request = whole[1], whole[2]
    statuses = (fields[key][1] for key in _ranked(fields, STATUS_KEYS) if all(request))
    status = next((span for span in statuses if text(span).isdigit()), NOWHERE)
    version = NOWHERE
    if _STATUS.fullmatch(text(status)) and level is not Level.FATAL:
        level = max(level or Level.DEBUG, level_of_status(text(status)))
        wording, version = request_wording(*request, text(status)), version_in(line, rest)
        message, wrap = rest, 0
    else:
        if message == NOWHERE:
            message, said = rest, text(rest)
        wording = wording_of(said.strip().partition("\n")[0])
    named = (Level.INFO, False) if level is None else (level, True)
    spans = stamp, message, first_of(fields, SOURCE_KEYS), first_of(fields, HOST_KEYS)
    kind = UNTIMED if stamp == NOWHERE else TIMED
    return Line(wording, *named, *spans, code, status, version, doubt, wrap, kind), said


def _wrap(line: str, fields: Fields, message: Span, level: Level | None) -> int:
    """How a record holds its message. One with no level, or with syslog's, only delivers it."""
    wrap = ESCAPED if line[message[0] - 1] == '"' else 0
    if "stream" in fields and message == first_of(fields, "log"):  # Docker's json-file
        wrap |= WRAPS | STDERR * line.startswith("stderr", first_of(fields, "stream")[0])
        wrap |= PARTIAL * (not line[slice(*message)].replace("\\\\", " ").endswith("\\n"))
    elif _is_from_container(fields):
        wrap |= WRAPS | PARTIAL * ("containerpartialmessage" in fields)
    # Google's collector, like Docker's journal driver, takes stderr for errors.
    return wrap | CARRIES * (level is None or "textpayload" in fields or _is_syslog(line, fields))


def _is_from_container(fields: Fields) -> bool:
    return "realtimetimestamp" in fields and ("containername" in fields or "containerid" in fields)


def _is_syslog(line: str, fields: Fields) -> bool:
    """Whether something shows that the record's level is on syslog's scale, as GELF's is."""
    marks = ("realtimetimestamp", "shortmessage", "facility", "syslogfacility", "syslogseverity")
    return not fields.keys().isdisjoint(marks) or '"PRIORITY"' in line


def stated_level(line: str, fields: Fields) -> tuple[Level | None, Span]:
    """The record's level, and where it is if it has a digit or is not understood."""
    unknown, depth = NOWHERE, 0
    for key in _ranked(fields, LEVEL_KEYS):
        if unknown != NOWHERE and fields[key][0] > depth:
            break
        depth, span = fields[key]
        name = line[slice(*span)].removeprefix("SEVERITY_NUMBER_")
        numeric = _NUMBER.fullmatch(name)
        level = _on_scale(key, int(name), line, fields) if numeric else levels.level_named(name)
        if level is not None:
            return level, NOWHERE if name.isalpha() else span
        if name not in _NO_LEVEL and (key in _SURE_LEVEL_KEYS.split() or (numeric and key[2:])):
            unknown = span
    return None, unknown


def _on_scale(key: str, number: int, line: str, fields: Fields) -> Level | None:
    """The level of a number, if the record shows which scale it is on."""
    if key == "severitynumber":  # OpenTelemetry has four numbers for each of six levels.
        return Level(max((number - 5) // 4, 0)) if 1 <= number <= 24 else None
    if key == "levelno":  # Python's
        return Level(min(max(number // 10 - 1, 0), 4))
    if number < 8 and len(key) > 2 and _is_syslog(line, fields):
        return levels.level_of_priority(number)
    if key == "level" and 10 <= number <= 60 and ("msg" in fields or "pid" in fields):
        return Level(max(number // 10 - 2, 0))  # Bunyan's and pino's
    return None


def _time(line: str, fields: Fields) -> Span:
    """The field with a usual name for the time, or else the first that holds a date."""
    others = [
        key
        for key, (_, (start, end)) in fields.items()
        if "time" in key or "created" in key or "epoch" in key or ":" in line[start:end][:30]
    ]
    for key in _ranked(fields, " ".join([TIME_KEYS, *others])):
        start = fields[key][1][0]
        if end := stamp_end(line, start):
            return start, end
    return NOWHERE
