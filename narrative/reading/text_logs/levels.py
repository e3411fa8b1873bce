"""How serious a line is: by the level that it names, or else by its words."""

import re

from narrative.data.log import Level
from narrative.reading.text_logs import lines as are
from narrative.reading.text_logs.lines import NOWHERE, Line, Span

_NAMES = {
    Level.DEBUG: "trace debug dbg trc vrb verbose silly fine finer finest",
    Level.INFO: "info inf information informational notice note log config success",
    Level.WARNING: "warn warning wrn",
    Level.ERROR: "error err eror severe fail failure exception",
    Level.FATAL: "fatal ftl crit critical alert emerg emergency panic dpanic",
}
NAMED = {name: level for level, names in _NAMES.items() for name in names.split()}
# These are levels under any name, while "success" and "fail" are as likely to be outcomes.
ONLY_LEVELS = NAMED.keys() - {"log", "note", "config", "fine", "success", "fail", "failure"}
_LETTERS = dict(zip("vdiwefa", map(Level, (0, 0, 1, 2, 3, 4, 4)), strict=True))
_SYSLOG = tuple(map(Level, (4, 4, 4, 3, 2, 1, 1, 0)))  # RFC 5424's severities 0 to 7

_ANY = "|".join([r"(?:TRACE|DEBUG)\d", *sorted(map(str.upper, NAMED), key=len, reverse=True)])
_PLAIN_WORDS = "(?!config|log|note|success|fine)"  # as likely to open a message as to be its level
UPPER_NAME = rf"(?<![\w/=])(?<![a-zA-Z]-)(?P<level>{_ANY})(?![\w=]|[-.][a-z]++[-.\]])"
# In lower case, a level's name is also a plain word, so it must be set off from the message.
_FACILITY = r"(?:(?<=daemon\.)|(?<=local\d\.)|(?<=(?:kern|user|mail|auth|cron|priv|slog)\.))"
SET_OFF_NAME = (
    rf"(?<![\w/-])(?P<level>(?i:{_ANY})(?= *+[\]>|\t]|[:,;]|  | - | \[)"
    rf"|{_FACILITY}(?i:{_ANY})(?= ))"
)
ANY_CASE_NAME = rf"(?P<level>(?i:{_ANY}))"
_BRACKETED = rf"[\[<] ?(?=[A-Za-z])({_ANY}|(?i:{_PLAIN_WORDS}(?:{_ANY}))) ?[\]>]"
_IN_BRACKETS = re.compile(_BRACKETED, re.ASCII)
_OPENING = re.compile(
    rf"(?:[\d\[(][^ ]*+ ){{0,3}}?(?:{_BRACKETED}|({_ANY})\b(?![=-]))"
    rf"|(?:[^\s:]++: )??(?i:{_PLAIN_WORDS}({_ANY})):",
    re.ASCII,
)
_WITHIN = re.compile(
    rf"\b(?:level|lvl|severity|at(?==))\"?[=:] ?\"?(?i:({_ANY}))\b|{_BRACKETED}", re.ASCII
)
# The last words of a program, as the runtimes of Go, PHP, Python, Java, Rust, C++ and .NET, the
# sanitizers and the shell write them.
_CRASH = re.compile(
    r"(?:PHP |# A )?[Ff]atal (?:Python )?error\b|Exception in thread \"main\"|terminate called"
    r"|thread 'main'(?: \(0\))? panicked|Unhandled [Ee]xception[.:]|Segmentation fault|Killed$"
    r"|.*\(core dumped\)|==0==ERROR: "
)
_LATE_FATAL = re.compile(r"(?:\S++ ){1,4}?(?<!\b[NnTt]o )\[?(?:FATAL|CRITICAL|PANIC)[ :\]]")
_FATAL_WORDS = re.compile(r"kernel panic|out of memory|oom-kill|memoryerror")
FAILURE = re.compile(
    r"\b(?:fail(?:ed|ure|s|ing)?|error|fatal|panic|denied|refused|unable|cannot|can't|could not"
    r"|couldn't|timed out|segfault|crash(?:ed)?|aborted|unreachable|corrupt(?:ed)?|no space left)\b"
    r"|exception\b"
)
# "no error", "5 passed, 0 failed" and "error=none" report no failure, nor does error.log.
_NO_FAILURE = re.compile(
    r"\b(?:no|without) \w++|[,;(] ?0 \w++|^0 \w++(?=,)|\b\w++(?:=|: ?0(?:,|$)|[./-]\w)\w*+|/\w++"
)

# A level or a 5xx status that a line states where its layout has none.
_GRAVE = "fatal|ftl|crit(?:ical)?|alert|emerg(?:ency)?|panic|severe|err(?:or)?"
# Few lines pass this much quicker test.
_SIGN = re.compile("e(?:rr|merg)|f(?:atal|tl)|crit|alert|panic|severe")
_KEYED = r"\\?[\"']? ?[=:] ?\\?[\"']?"
_LEVEL = re.compile(
    r"(?=[\[<lsfcaepLSFCAEP])(?:"  # This only saves time.
    rf"(?<!\w)[\[<] ?(?P<bracketed>(?i:{_GRAVE})) *+[\]>]"
    rf"|(?<![?&])(?i:(?:level(?:_?name)?|lvl|severity){_KEYED}({_GRAVE}))\b"
    rf"|(?<![\w/=.-])(?<!\w [\"'])(?:({_GRAVE.upper()}):|(?P<bare>(?i:{_GRAVE}))(?![\w=.-])))",
    re.ASCII,
)
# A date's last digit, a clock, and then such fields as a zone, a thread, or a host and its source
_SECOND_HEADER = re.compile(
    r"\d[T :]\d\d:\d\d:\d\d\S*+(?: ++(?:[^a-z\s]\S*+|\S++ \S++(?<=:))){0,3}? *+$", re.ASCII
)
_HEADER_BYTES, _KEY_BYTES = 100, 20  # the most that these take up before a level
# For text in lower case. Any number is taken, since only `scanning` sees each line's digits.
_STATUS = re.compile(
    rf"(?:s(?<![?&]s)tatus(?:(?:[_ ]?code)?{_KEYED}| code | )|response[_. ]?code{_KEYED}"
    rf"|http(?:[_. ]?code{_KEYED}| |/\d(?:\.\d)?\"? )"
    r"|completed (?=\d++ [a-z ]{2,40} in \d++ms))(\d++)\b",  # The last is Rails'.
    re.ASCII,
)
# Levels that are written as a sign: Cisco's %LINK-3-UPDOWN, and Redis's after its role and time.
_CODED = re.compile(
    r"%[A-Z][\w-]{1,40}?-(?P<severity>\d)-\w++:|^\d++:[CMSX] [\w :.]{19,24} ([.*#-]) ", re.ASCII
)
_REDIS = {".": Level.DEBUG, "-": Level.DEBUG, "*": Level.INFO, "#": Level.WARNING}


def level_named(name: str) -> Level | None:
    """The level of a word, with any number after it, or of Android's or glog's letter.

    >>> [level_named(name).name for name in ("Severe", "W", "trace3", "ERROR+2")]
    ['ERROR', 'WARNING', 'DEBUG', 'ERROR']
    """
    name = name.strip().lower()
    return NAMED.get(name.rstrip("0123456789+-"), _LETTERS.get(name))


def level_in_brackets(header: str) -> Level | None:
    found = _IN_BRACKETS.search(header)
    return found and level_named(found[1])


def level_of_priority(priority: int) -> Level:
    """Syslog's <PRI> is eight times the facility, plus the severity."""
    return _SYSLOG[priority % 8]


def level_within(wording: str, carried: Level | None = None) -> tuple[Level, bool]:
    """The level of a message, and whether it is named rather than judged by the words.

    `carried` is its wrapper's level. It yields to one that opens the message, and to a crash.
    A fatal one never yields, since no wrapper gives that to a whole stream.
    """
    head = wording[:200]
    if carried is Level.FATAL or _CRASH.match(head):
        return Level.FATAL, True
    named = _OPENING.match(head)
    if not named and _LATE_FATAL.match(head):
        return Level.FATAL, True
    named = named or (_WITHIN.search(head) if carried is None else None)
    if named and named.lastindex:
        return NAMED[named[named.lastindex].lower().rstrip("0123456789")], True
    lowered = head.lower()
    if _FATAL_WORDS.search(lowered):
        return Level.FATAL, False
    if carried is not None:
        return carried, True
    failed = FAILURE.search(lowered) and FAILURE.search(_NO_FAILURE.sub("", lowered))
    return Level.ERROR if failed else Level.INFO, False


def states_trouble(text: str) -> bool:
    named = any(found.lastgroup != "bare" for found in _LEVEL.finditer(text))
    return named or any(len(code) == 3 and code[0] == "5" for code in _STATUS.findall(text.lower()))


def with_hidden_trouble(line: Line, span: Span) -> Line:
    """The line at the gravest level that it states in `span`, or else marked as `UNSURE`.

    A line with a level of its own may only be mentioning another. That one counts if it follows
    a second time, as where a line was cut short and the next was written on.
    """
    if line.wrap & are.WRAPS or (line.stated and line.level is Level.FATAL):
        return line
    text, lowered = line.text, line.text.lower()
    if not line.stated and line.level is not Level.FATAL and (coded := _CODED.search(text, *span)):
        if coded["severity"]:
            line.set_level(level_of_priority(int(coded["severity"])), coded.span("severity"))
        elif coded[2] != "#" or line.level < Level.ERROR:  # Redis has nothing graver for failures.
            line.set_level(_REDIS[coded[2]])
    hinted = "status" in lowered or "http" in lowered or "code" in lowered or "Completed" in text
    # A request's own status outranks any other, unless a second request was written on.
    hinted = hinted and (line.status == NOWHERE or text.count(" HTTP/") > 1)
    if hinted and (status := _STATUS.search(lowered, line.status[1])):
        line.lone_status = status.span(1)
    if not (sign := _SIGN.search(lowered, *span)):
        return line
    opens = line.kind in (are.TIMED, are.UNTIMED)
    for found in _LEVEL.finditer(text, max(span[0], sign.start() - _KEY_BYTES), span[1]):
        level, start = NAMED[found[found.lastindex or 0].lower()], found.start()
        header = max(span[0], line.stamp[1], start - _HEADER_BYTES)
        glued = _SECOND_HEADER.search(text, header, start) and not _is_quoted(text, header, start)
        bare = found.lastgroup == "bare"
        if (glued and not (bare and found[0].islower())) or (
            opens and not line.stated and not bare
        ):
            line.set_level(max(line.level, level), line.level_code)
            line.kind = line.kind if opens else are.UNTIMED
        elif glued or not bare:
            line.doubt |= are.UNSURE
    return line


def _is_quoted(text: str, start: int, end: int) -> bool:
    return text.count('"', start, end) % 2 == 1 or " '" in text[start:end]
