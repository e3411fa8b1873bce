"""How serious a line is: by the level that it names, or else by its words."""

import re

from narrative.data.log import Level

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
_GRAVE = re.compile(r"kernel panic|out of memory|oom-kill|memoryerror")
FAILURE = re.compile(
    r"\b(?:fail(?:ed|ure|s|ing)?|error|fatal|panic|denied|refused|unable|cannot|can't|could not"
    r"|couldn't|timed out|segfault|crash(?:ed)?|aborted|unreachable|corrupt(?:ed)?|no space left)\b"
    r"|exception\b"
)
# "no error", "5 passed, 0 failed" and "error=none" report no failure, nor does error.log.
_NO_FAILURE = re.compile(
    r"\b(?:no|without) \w++|[,;(] ?0 \w++|^0 \w++(?=,)|\b\w++(?:=|: ?0(?:,|$)|[./-]\w)\w*+|/\w++"
)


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
    if _GRAVE.search(lowered):
        return Level.FATAL, False
    if carried is not None:
        return carried, True
    failed = FAILURE.search(lowered) and FAILURE.search(_NO_FAILURE.sub("", lowered))
    return Level.ERROR if failed else Level.INFO, False
