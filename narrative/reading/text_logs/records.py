"""Lines of named fields: JSON Lines, journalctl's JSON and logfmt."""

import functools
import json
import re

from narrative.data.log import Doubt, Level
from narrative.reading.text_logs import levels
from narrative.reading.text_logs import lines as are
from narrative.reading.text_logs.lines import NOWHERE, Line, Span
from narrative.reading.text_logs.skeletons import LONGEST_MESSAGE, wording_of
from narrative.reading.text_logs.stamps import stamp_end

# Names in lower case without punctuation, the most usual first.
TIME_KEYS = "realtimetimestamp timestamp time ts t datetime date asctime timelocal eventtime"
SURE_LEVEL_KEYS = (
    "severitynumber levelname leveldisplayname level severity loglevel lvl severitytext "
    "errorseverity levelno syslogseverity"
)
LEVEL_KEYS = f"{SURE_LEVEL_KEYS} priority l s at"  # These four may hold something else.
_NO_LEVEL = ("", "null", "DEFAULT", "UNSPECIFIED")  # The last two are Google's and OpenTelemetry's.
MESSAGE_KEYS = "message msg mt m shortmessage log textpayload body event stringvalue"
SOURCE_KEYS = (
    "syslogidentifier logger loggername component service servicename app module name comm source"
)
HOST_KEYS = "hostname host"
_JOURNAL = "realtimetimestamp"
_SYSLOG_KEYS = f"{_JOURNAL} shortmessage facility syslogfacility syslogseverity"
METHOD_KEYS = "method requestmethod httpmethod httprequestmethod verb"
TARGET_KEYS = "route path uri url requesturi requestpath requesturl httproute urlpath httptarget"
STATUS_KEYS = (
    "status statuscode responsestatus httpstatus responsecode httpstatuscode "
    "httpresponsestatuscode downstreamstatus"
)
# These names mean the same after any prefix, as in EdgeResponseStatus.
_AFTER_A_PREFIX = re.compile("(?:request(?:method|ur[il]|path)|responsestatus|statuscode)$")

# A string is consumed whole even if it never closes, so no byte is scanned twice.
_STRING = r'"((?:[^"\\]++|\\.)*+)"?'
_JSON_FIELD = re.compile(rf"{_STRING}(?:\s*+:\s*+(?:{_STRING}|([-+.\w]++)|(?=(\{{))))?|([{{}}])")
_LOGFMT_FIELD = re.compile(rf'([^\s="]++)(?:=(?:{_STRING}|(\S*+)))?|{_STRING}')
_DECODER = json.JSONDecoder(strict=False)
_PUNCTUATION = str.maketrans("", "", "@_.$-")
_REQUEST = re.compile(r"([A-Z]{3,9}) (\S++)")
_NUMBER = re.compile(r"\d{1,9}", re.ASCII)
_TIME_WORD = re.compile("time|created|epoch")
_DOTNET_DATE = "/Date("  # and then milliseconds since 1970
_split = functools.cache(str.split)
_Fields = dict[str, tuple[int, Span]]  # each name's depth, and where its value is


def unescaped(value: str) -> str:
    """The text of a quoted value."""
    try:
        text = _DECODER.raw_decode(f'"{value}"')[0] if "\\" in value else value
    except ValueError:
        return value
    return text if text.isascii() else text.encode(errors="replace").decode()


def is_json(text: str) -> bool:
    try:
        _DECODER.decode(text)
    except (ValueError, RecursionError):
        return False
    return True


class Record:
    """The fields of a line, from `start` on. Of those with one name, the outermost counts."""

    def __init__(self, line: Line, start: int = 0) -> None:
        self.line, self._whole = line, (start, len(line.text))
        self.fields: _Fields = {}
        is_json = line.text.startswith("{", start)
        nested: dict[str, _Fields] = {}
        inside: _Fields = {}
        depth, parent = 0, ""
        for field in (_JSON_FIELD if is_json else _LOGFMT_FIELD).finditer(line.text, start):
            if field.lastindex in (2, 3):
                name, span = field[1].lower().translate(_PUNCTUATION), field.span(field.lastindex)
                if name == "name" and parent == "level":  # as Loguru writes it
                    name = "levelname"
                if name not in self.fields or depth < self.fields[name][0]:
                    self.fields[name] = depth, span
                if depth == 2:
                    inside[name] = 0, span
            elif is_json and field.lastindex == 4:
                parent = field[1]
                if depth == 1:
                    inside = nested[parent] = {}
            elif is_json and field.lastindex == 5:
                depth, parent = (depth + 1, parent) if field[5] == "{" else (depth - 1, "")
        # A message that only names a nested record, as CloudNativePG's does, makes that the line.
        named = nested.get(line[self.span(MESSAGE_KEYS)], {}) if nested else {}
        if named.keys() & MESSAGE_KEYS.split():
            self.fields |= named

    def has(self, keys: str) -> list[str]:
        """Those of the keys that the record has. Its own come before nested ones."""
        found = [*filter(self.fields.__contains__, _split(keys))]
        return sorted(found, key=lambda key: self.fields[key][0]) if len(found) > 1 else found

    def span(self, keys: str) -> Span:
        found = self.has(keys)
        return self.fields[found[0]][1] if found else NOWHERE

    def text(self, span: Span) -> str:
        return unescaped(self.line[span[0], min(span[1], span[0] + 2 * LONGEST_MESSAGE)])

    def read(self) -> str:
        """Fills in the line, at the level that its fields name, and gives its message."""
        line = self.line
        line.stamp = self._time() if line.stamp == NOWHERE else line.stamp
        line.source, line.host = self.span(SOURCE_KEYS), self.span(HOST_KEYS)
        self._read_level()
        line.message = self.span(MESSAGE_KEYS)
        if line.message == NOWHERE:
            line.message = self._whole
        elif self.has(_JOURNAL) and line[line.message] == "null" and not self._is_quoted():
            # journalctl leaves out a field of over 4,096 bytes.
            name = line.text.rfind('"', 0, line.text.rfind('"', 0, line.message[0]))
            line.message, line.doubt = (name, line.message[1]), line.doubt | Doubt.MESSAGE.value
        else:
            line.wrap = self._wrap()
        said = self.text(line.message)
        line.wording = wording_of(said.strip().partition("\n")[0])
        self.read_request()
        return said

    def _time(self) -> Span:
        """The field with a usual name for the time, or else the first that holds a date."""
        others = [
            key
            for key, (_, (start, end)) in self.fields.items()
            if _TIME_WORD.search(key) or ":" in self.line.text[start:end][:30]
        ]
        for key in self.has(" ".join([TIME_KEYS, *others])):
            start = self.fields[key][1][0]
            start += len(_DOTNET_DATE) * self.line.text.startswith(_DOTNET_DATE, start)
            if end := stamp_end(self.line.text, start):
                return start, end
        return NOWHERE

    def _read_level(self) -> None:
        """Its place is noted if it has a digit or is not understood."""
        line, depth = self.line, 1
        for key in (keys := self.has(LEVEL_KEYS)):
            # What is nested beside Docker's "stream" is the container's labels and environment.
            if self.fields[key][0] > depth and (line.doubt or self._is_dockers()):
                break
            depth, span = self.fields[key]
            name = line[span].removeprefix("SEVERITY_NUMBER_")
            numeric = _NUMBER.fullmatch(name)
            level = self._on_scale(key, int(name)) if numeric else levels.level_named(name)
            if level is not None:
                # Docker's priority only says which stream a line was written to.
                level = None if name in ("3", "6") and self._is_from_container() else level
                line.doubt = are.UNSURE * (len(keys) > 1 and self._names_trouble(depth))
                return line.set_level(level, NOWHERE if name.isalpha() else span)
            if name not in _NO_LEVEL and (key in SURE_LEVEL_KEYS.split() or (numeric and key[2:])):
                line.doubt, line.level_code = Doubt.LEVEL.value, span
        if not line.doubt and self.has("message msg"):
            name = line[self.span("status entrytype type")].lower()
            line.set_level(levels.NAMED[name] if name in levels.ONLY_LEVELS else None)

    def _names_trouble(self, depth: int) -> bool:
        fields = (self.fields[key] for key in self.has(SURE_LEVEL_KEYS))
        names = (self.line[span].lower() for own, span in fields if own == depth)
        return any(levels.NAMED.get(name, Level.INFO) >= Level.ERROR for name in names)

    def _on_scale(self, key: str, number: int) -> Level | None:
        """The level of a number, if the record shows which scale it is on."""
        if key == "severitynumber":  # OpenTelemetry has four numbers for each of six levels.
            return Level(max((number - 5) // 4, 0)) if 1 <= number <= 24 else None
        if key == "levelno":  # Python's
            return Level(min(max(number // 10 - 1, 0), 4))
        if number < 8 and len(key) > 2 and self._is_syslog():
            return levels.level_of_priority(number)
        if key == "level" and 10 <= number <= 60 and self.has("msg pid"):
            return Level(max(number // 10 - 2, 0))  # Bunyan's and pino's
        return None

    def read_request(self) -> None:
        line, whole = self.line, _REQUEST.match(self.text(self.span("request")))
        if not whole and "ethod" in line.text and not self.has(METHOD_KEYS):
            for name in filter(None, map(_AFTER_A_PREFIX.search, list(self.fields))):
                self.fields.setdefault(name[0], self.fields[name.string])
        method, target = (
            whole.groups() if whole else map(self.text, map(self.span, (METHOD_KEYS, TARGET_KEYS)))
        )
        statuses = (self.fields[key][1] for key in self.has(STATUS_KEYS) if method and target)
        line.status = next((span for span in statuses if line[span].isdigit()), NOWHERE)
        if (level := line.status_level) is not None and line.level is not Level.FATAL:
            line.set_request(method, target, self._whole, max(line.level, level))
            line.wrap = 0

    def _wrap(self) -> int:
        """How a record holds its message. One with no level, or with syslog's, only delivers it."""
        line, wrap = self.line, are.ESCAPED * self._is_quoted()
        if self._is_dockers():
            wrap |= are.WRAPS | are.STDERR * line[self.span("stream")].startswith("stderr")
            wrap |= are.PARTIAL * (not line[line.message].replace("\\\\", " ").endswith("\\n"))
        elif self._is_from_container():
            wrap |= are.WRAPS | are.PARTIAL * bool(self.has("containerpartialmessage"))
        # Google's collector, like Docker's journal driver, takes stderr for errors.
        delivers = not line.stated or self.has("textpayload") or self._is_syslog()
        return wrap | are.CARRIES * bool(delivers)

    def _is_quoted(self) -> bool:
        return self.line.text[self.line.message[0] - 1] == '"'

    def _is_dockers(self) -> bool:
        """Whether it is a line of Docker's json-file."""
        return "stream" in self.fields and self.has(MESSAGE_KEYS)[:1] == ["log"]

    def _is_from_container(self) -> bool:
        return bool(self.has(_JOURNAL) and self.has("containername containerid"))

    def _is_syslog(self) -> bool:
        """Whether something shows that the record's level is on syslog's scale, as GELF's is."""
        return bool(self.has(_SYSLOG_KEYS)) or '"PRIORITY"' in self.line.text
