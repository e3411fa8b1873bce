"""How serious a line is: by the level that it names, or else by its words."""

import re

from narrative.data.log import Level

_NAMES = {
    Level.DEBUG: "trace trace1 debug debug1 debug2 debug3 dbg trc vrb verbose fine finer finest",
    Level.INFO: "info inf information informational notice note log config success",
    Level.WARNING: "warn warning wrn",
    Level.ERROR: "error err eror severe fail failure exception",
    Level.FATAL: "fatal ftl crit critical alert emerg emergency panic dpanic",
}
NAMED = {name: level for level, names in _NAMES.items() for name in names.split()}
_LETTERS = dict(zip("vdiwefa", map(Level, (0, 0, 1, 2, 3, 4, 4)), strict=True))
_SYSLOG = tuple(map(Level, (4, 4, 4, 3, 2, 1, 1, 0)))  # RFC 5424's severities 0 to 7

_ANY = "|".join(sorted(NAMED, key=len, reverse=True))
UPPER_NAME = rf"(?<![\w/=])(?<![a-zA-Z]-)(?P<level>{_ANY.upper()})(?![\w=]|[-.][a-z]++[-.\]])"
# In lower case, a level's name is also a plain word, so it must be set off from the message.
SET_OFF_NAME = (
    rf"(?<![\w/-])(?P<level>(?i:{_ANY}))(?= *+[\]>|\t]|[:,;]|  | - | \[|(?<=\.err) |(?<=\.info) )"
)
_WITHIN_MESSAGE = re.compile(
    rf"\b(?:level|lvl|severity|at(?==))\"?[=:] ?\"?(?i:({_ANY}))\b|[\[<](?i:({_ANY}))[\]>]"
    rf"|^(?:[^\s:]++: )?(?i:({_ANY})):|^(?:[\d\[(][^ ]*+ ){{0,3}}({_ANY.upper()})\b(?![=-])",
    re.ASCII,
)
_GRAVE = re.compile(r"kernel panic|out of memory|oom-kill|outofmemoryerror")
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
    """The level of a word, of Android's or glog's letter, or of a syslog or Bunyan number.

    >>> [level_named(name).name for name in ("Severe", "W", "2", "50")]
    ['ERROR', 'WARNING', 'FATAL', 'ERROR']
    """
    name = name.strip().lower()
    if name.isascii() and name.isdigit() and len(name) <= 2:
        number = int(name)
        return _SYSLOG[number] if number < 8 else Level(min(max(number // 10 - 2, 0), 4))
    return NAMED.get(name, _LETTERS.get(name))


def level_of_priority(priority: int) -> Level:
    """Syslog's <PRI> is eight times the facility, plus the severity."""
    return _SYSLOG[priority % 8]


def level_within(wording: str) -> tuple[Level, bool]:
    """The level of a message that has no field for one, and whether the message names it."""
    head = wording[:200]
    named = _WITHIN_MESSAGE.search(head)
    if named and named.lastindex:
        return NAMED[named[named.lastindex].lower()], True
    lowered = head.lower()
    if _GRAVE.search(lowered):
        return Level.FATAL, False
    failed = FAILURE.search(lowered) and FAILURE.search(_NO_FAILURE.sub("", lowered))
    return Level.ERROR if failed else Level.INFO, False
