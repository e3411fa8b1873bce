"""Parting a line's header from its message, by rules that no one system owns.

A header is a time stamp with some short fields around it: a level, a host, a source, and numbers
or brackets for processes and threads. Some lines from all over the file show which of them its
lines have, so that the "Timeout:" that opens one message is not taken for a source.
"""

import collections
import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

from narrative.reading.text_logs import levels
from narrative.reading.text_logs.lines import NOWHERE, Line, Span
from narrative.reading.text_logs.requests import COMMON_LOG, IIS_SERVICE, column_patterns
from narrative.reading.text_logs.stamps import HEAD, find_clock, find_stamp, stamp_end

_MOST_LINES = 0.6  # a field belongs to the layout if this share of the lines has it
_SOME_LINES = 0.05  # a stamp's place in the line is believed if this share has it there
_PLACES, _LINES_A_PLACE, _SAMPLE_BYTES = 8, 25, 1 << 16
_TRIAL_LINES = 70
_WORDS_BEFORE_LEVEL = 8

_compiled = functools.partial(re.compile, flags=re.ASCII)
_LEVEL_FIELDS = (
    _compiled(r"(?<=\d)(?: ++\d++){0,2} ++(?P<level>[VDIWEFA])[ /]"),  # Android
    _compiled(levels.UPPER_NAME),
    _compiled(levels.SET_OFF_NAME),
    _compiled(rf"(?<=[\d\]Z])([ -]){levels.ANY_CASE_NAME}(?=\1)"),
    _compiled(r" (?P<level>[DIWE])! "),  # Telegraf
)
_BRACKETS = r"\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]"
_IN_BRACKETS, _AFTER_SOURCE = re.compile(_BRACKETS), re.compile(r"[A-Za-z)]: ")
_GAP = r"(?:[\s|,;:]|-++(?=[\s:]|(?<!\s-)\D)|\](?!\S))*+"
_OPENING = _compiled(rf"(?:/[\w-]++(?=\]))?[\])>]?{_GAP}")
_ASIDE = _compiled(rf"(?:{_BRACKETS}|\([^()]*+\)|\d++#\d++:(?: \*\d++)?|\d++(?= ++[-\[]|\|)){_GAP}")
_TAG = r"(?:\([^()]*+\))?(?:\[[\w.: ]*+\])?(?: \([^()]*+\))?"  # (pam_unix)[123]
_NAME = r"[^\s:|\[(\"]++"
_SOURCES = (
    _compiled(
        rf"(?:\d++ ++)?(?P<source>{_NAME}(?::\d++)?(?::\w++\(?\)?)?) *+{_TAG}(?::\s|:$|\]\s)"
    ),
    _compiled(
        rf"(?P<host>[^\s\[(]++)(?<!:) ++(?:-- )?"
        rf"(?P<source>{_NAME}(?: {_NAME}){{0,2}}?){_TAG}:(?!\S)"
    ),
    _compiled(r"(?P<source>[^\s|]++)(?: [^\s\w]\d++)?(?: *+\|(?: *+\d++ *+\|)?| ++- |\t|  )"),
    _compiled(r"(?P<source>[A-Za-z_]\w*+(?:[.$]\w++)++) "),
    _compiled(r"(?<=:)(?P<source>[\w.]++):"),
)
_WORD_OR_NUMBER = re.compile(r"[^\W\d_]\S*+|(?<!\S)\d++(?!\S)")
_NAMED_BEFORE_LEVEL = _compiled(r"(?<![\w.-])[A-Za-z_]\w*+(?:\.\w++)*+(?=[\s|,;:.-]*+$)")
# Before a record may stand Compose's or kubectl's name for a container, rsyslog's cookie, or
# the mark of journalctl's json-seq or json-sse.
JSON = _compiled(r'(?:[\w.-]++ ++\| |\[pod/\S++ |@cee: ?|\x1e|data: )?(?=\{ ?")')


class Layout:
    """What the lines of one file have in their headers, to judge by a sample."""

    lead: int  # the most words that come before a stamp
    level: re.Pattern[str] | None = None
    source: re.Pattern[str] | None = None
    wrapped = False  # whether the lines came in wrappers, which give their times

    def __init__(self, sample: Sequence[str], *, wrapped: bool = False) -> None:
        self.columns = column_patterns(sample)
        # Logback and W3C logs may have no date. With no level or header, that might be any list.
        clocks = sum(find_clock(line) is not None for line in sample)
        dated = (find_stamp(line, 0, 40) for line in sample if not line.startswith("#"))
        if undated := clocks and clocks > sum(stamp is not None for stamp in dated):
            self._learn(sample, find_clock)
        if not (undated and (self.level or self.columns)):
            self._learn(sample, find_stamp)
        self.wrapped = wrapped
        self.is_syslog, self.is_android = self.source is _SOURCES[1], self.level is _LEVEL_FIELDS[0]

    def _learn(self, sample: Sequence[str], find: Callable[[str], Span | None]) -> None:
        self.find = find
        lines = [(line, stamp) for line in sample if not JSON.match(line) and (stamp := find(line))]
        leads = collections.Counter(_lead(*line) for line in lines)
        usual = (lead for lead, count in leads.items() if count > max(_SOME_LINES * len(lines), 1))
        self.lead = max(usual, default=min(leads, default=0))
        lines = [
            (line, stamp)
            for line, stamp in lines
            if not COMMON_LOG.match(line, stamp[1]) and self.believes(line, stamp)
        ]
        lines = lines[:: len(lines) // _TRIAL_LINES + 1]
        self.level = level = _usual(_LEVEL_FIELDS, _level_field, lines)
        rests = [(one[0], _past_level(*one, level and _level_field(level, *one))) for one in lines]
        self.source = _usual(_SOURCES, re.Pattern.match, rests)

    def believes(self, line: str, stamp: Span) -> bool:
        """Whether a stamp opens an entry, and is not one that a continued line mentions."""
        if self.wrapped and not self.level:
            return has_header(line, stamp)
        lead = _lead(line, stamp)
        usual = 0 < self.lead >= lead - 1 and not line[0].isspace()
        if lead == 0 or usual or self.columns:
            return True
        return bool(COMMON_LOG.match(line, stamp[1]) or IIS_SERVICE.match(line, stamp[1]))

    def request_in_columns(self, line: str) -> re.Match[str] | None:
        return next(filter(None, (pattern.fullmatch(line) for pattern in self.columns)), None)

    def read_header(self, line: Line) -> int:
        """Fills in the line's level and names, and gives the start of its message."""
        text, stamp, end = line.text, line.stamp, line.stamp[1] + HEAD
        named = self.level and _level_field(self.level, text, stamp)
        if text[stamp[0]] in "IWEF" and text[stamp[0] + 1].isdigit():  # glog
            line.set_level(levels.level_named(text[stamp[0]]), (stamp[0], stamp[0] + 1))
        elif named:  # Only a dash can join it to a number, and so hide it.
            code = named.span("level")
            dashed = "-" in text[max(code[0] - 1, 0) : code[1] + 1]
            line.set_level(levels.level_named(named["level"]), code if dashed else NOWHERE)
        start = indent = _past_level(text, stamp, named)
        if source := self.source and self.source.match(text, start, end):
            line.set_names(source)
            indent = source.end() + text.startswith(": ", source.end() - 1)
            start = source.end()
            start = _past_asides(text, start, end) if self.source is _SOURCES[3] else start
        elif before := named and _NAMED_BEFORE_LEVEL.search(text, stamp[1], named.start()):
            line.source = before.span()
        while text.startswith((" ", "\t"), start, end):
            start += 1
        return indent if source and text[indent:start].isspace() else start  # It keeps its indent.


def _usual(
    patterns: Sequence[re.Pattern[str]], find: Callable[..., Any], lines: Sequence[tuple[str, Any]]
) -> re.Pattern[str] | None:
    """The pattern that is found in the most lines, if it is in enough of them."""
    counts = [sum(find(pattern, *line) is not None for line in lines) for pattern in patterns]
    enough = lines and max(counts) >= _MOST_LINES * len(lines)
    return patterns[counts.index(max(counts))] if enough else None


def sample_lines(data: bytes) -> list[str]:
    """The first lines, and some from each of several other places, as `Layout` takes them."""
    lines: list[bytes] = []
    end = 0
    for place in range(_PLACES):
        start = max(data.rfind(b"\n", 0, place * len(data) // _PLACES) + 1, end)
        some = data[start : start + _SAMPLE_BYTES].split(b"\n", _LINES_A_PLACE)
        some = some[:-1] or some
        end = start + sum(map(len, some)) + len(some)
        lines += some
    if data.startswith(b"#"):
        lines += dict.fromkeys(re.findall(rb"#Fields:.*", data))
    return [line.rstrip().decode("latin-1") for line in lines if line.strip()]


def _lead(line: str, stamp: Span) -> int:
    return len(_WORD_OR_NUMBER.findall(line, 0, stamp[0])) if stamp[0] else 0


def _level_field(pattern: re.Pattern[str], line: str, stamp: Span) -> re.Match[str] | None:
    named = pattern.search(line, 0, stamp[0] + 1) or pattern.search(line, stamp[1], stamp[1] + HEAD)
    if named is None:
        return None
    if named.start() <= stamp[1] + 2:  # Nothing can stand between them.
        return named
    before = _IN_BRACKETS.sub("", line[stamp[1] : named.start()])
    # After "sshd[12]: ", a level's name is a word of the message.
    is_late = _AFTER_SOURCE.search(before) or len(before.split()) > _WORDS_BEFORE_LEVEL
    return None if is_late else named


def _past_level(line: str, stamp: Span, named: re.Match[str] | None) -> int:
    """Where a source would stand. A collector's count of seconds may precede the line's stamp."""
    position = max(stamp[1], named.end() if named else 0)
    if not named and line[position - 10 : position].isdigit():
        gaps = list(re.finditer(" +", line[position : position + 100]))[:3]
        ends = [stamp_end(line, position + gap.end()) for gap in gaps]
        position = next(filter(None, ends), position)
    return _past_asides(line, position, stamp[1] + HEAD)


def _past_asides(line: str, position: int, end: int) -> int:
    field = _OPENING.match(line, position, end)
    while field:
        position = field.end()
        field = _ASIDE.match(line, position, end)
    return position


def has_header(message: str, stamp: Span) -> bool:
    """Whether a stamp is in a header of the message's own, and not just mentioned in it."""
    lead = _lead(message, stamp)
    if lead == 0 and not message[slice(*stamp)].isdigit():
        return True
    levelled = lead <= 2 and any(_level_field(one, message, stamp) for one in _LEVEL_FIELDS[1:3])
    return levelled or COMMON_LOG.match(message, stamp[1]) is not None
