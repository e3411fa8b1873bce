"""Parting a line's header from its message, by rules that no one system owns.

A header is a time stamp with some short fields around it: a level, a host, a source, and numbers
or brackets for processes and threads. Some lines from all over the file show which of them its
lines have, so that the "Timeout:" that opens one message is not taken for a source.
"""

import collections
import dataclasses
import re
from collections.abc import Callable, Sequence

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
from narrative.reading.text_logs.records import parse_record
from narrative.reading.text_logs.skeletons import LONGEST_MESSAGE, wording_of
from narrative.reading.text_logs.stamps import HEAD, find_clock, find_stamp, stamp_end

_MOST_LINES = 0.6  # a field belongs to the layout if this share of the lines has it
_SOME_LINES = 0.05  # a stamp's place in the line is believed if this share has it there
_TRIAL_LINES = 70
_WORDS_BEFORE_LEVEL = 8


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


_LEVEL_FIELDS = (
    _compiled(r"(?<=\d)(?: ++\d++){0,2} ++(?P<level>[VDIWEFA])[ /]"),  # Android
    _compiled(levels.UPPER_NAME),
    _compiled(levels.SET_OFF_NAME),
    _compiled(rf"(?<=[\d\]Z])([ -])(?P<level>(?i:{'|'.join(levels.NAMED)}))(?=\1)"),
)
_BRACKETS = r"\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]"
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
_NAMED_BEFORE_LEVEL = _compiled(r"(?<![\w.-])[A-Za-z_]\w*+(?:\.\w++)*+(?=[\s|,;:.-]*+$)")
_PRIORITY = _compiled(r"<(\d{1,3})>")
_RFC_5424 = _compiled(
    r" (?P<host>\S++) (?P<source>\S++) \S++ \S++ "
    r'(?:-|(?:\[(?:[^\]"]++|"(?:[^"\\]|\\.)*+")*+\])++)(?: (?:\xef\xbb\xbf)?|$)'
)
_REQUEST = _compiled(
    r'\] (?:\S++ )?"(?P<message>(?:(?P<method>[A-Z]{3,9}) (?P<target>[^\s"]++))?(?:[^"\\]++|\\.)*+'
    r'" (?P<status>[1-5]\d\d))\b'
)
_LOGFMT = _compiled(r'\s*+[\w.@]++=(?:"(?:[^"\\]|\\.)*+"|\S*+) ++[\w.@]++=')
_LOGFMT_KEY = _compiled(r"(?<!\S)(?:level|lvl|msg|message|method)=")
_FRAME = _compiled(r"(?:(?<=\s)\s|\t|#011)\s*+(?:at [\w$.<>/]++\(|\.\.\. \d++ more)|\s?Caused by: ")


@dataclasses.dataclass(frozen=True)
class Layout:
    """What the lines of one file have in their headers."""

    lead: int = 0  # the most words that come before a stamp
    level: re.Pattern[str] | None = None
    source: re.Pattern[str] | None = None
    find: Callable[[str], Span | None] = find_stamp

    @classmethod
    def of(cls, sample: Sequence[str]) -> "Layout":
        # Log4j 2 and Logback write no date by default. Without a level, that might be any list.
        clocks = sum(find_clock(line) is not None for line in sample)
        if clocks and clocks > sum(find_stamp(line, 0, 40) is not None for line in sample):
            undated = cls._learned(sample, find_clock)
            if undated.level:
                return undated
        return cls._learned(sample, find_stamp)

    @classmethod
    def _learned(cls, sample: Sequence[str], find: Callable[[str], Span | None]) -> "Layout":
        stamped = [
            (line, stamp) for line in sample if not line.startswith("{") and (stamp := find(line))
        ]
        leads = collections.Counter(_lead(line, stamp) for line, stamp in stamped)
        usual = (
            lead for lead, count in leads.items() if count > max(_SOME_LINES * len(stamped), 1)
        )
        layout = cls(max(usual, default=min(leads, default=0)), find=find)
        stamped = [
            (line, stamp)
            for line, stamp in stamped
            if layout._believes(line, stamp) and not _REQUEST.match(line, stamp[1])
        ]
        stamped = stamped[:: len(stamped) // _TRIAL_LINES + 1]
        for field, patterns in (("level", _LEVEL_FIELDS), ("source", _SOURCES)):
            trials = [dataclasses.replace(layout, **{field: pattern}) for pattern in patterns]  # type: ignore[arg-type]
            counts = [
                sum(
                    trial._header(line, stamp)[field == "source"] is not None
                    for line, stamp in stamped
                )
                for trial in trials
            ]
            if stamped and max(counts) >= _MOST_LINES * len(stamped):
                layout = trials[counts.index(max(counts))]
        return layout

    def parse(self, line: str) -> Line | None:
        """What a line holds, or None if it has no time of its own."""
        if line.startswith("{") or _LOGFMT.match(line, 0, HEAD):
            return parse_record(line)
        stamp = self.find(line)
        if stamp is None:
            return None
        if request := _REQUEST.match(line, stamp[1]):
            return _request_line(request, stamp)
        if not self._believes(line, stamp):
            return None
        if _LOGFMT.match(line, stamp[1], HEAD) and _LOGFMT_KEY.search(line, stamp[1]):
            return parse_record(line, stamp[1], stamp)
        return self._plain_line(line, stamp)

    def _believes(self, line: str, stamp: Span) -> bool:
        """Whether a stamp opens an entry, and is not one that a continued line mentions."""
        lead = _lead(line, stamp)
        return lead == 0 or (0 < self.lead >= lead - 1 and not line[0].isspace())

    def _plain_line(self, line: str, stamp: Span) -> Line:
        priority = _PRIORITY.match(line)
        named, source, start = self._header(line, stamp)
        if priority and line.startswith("1 ", priority.end()):
            source = _RFC_5424.match(line, stamp[1])
            named, start = None, source.end() if source else stamp[1]
        continues = bool(source and _FRAME.match(line, source.end(), source.end() + HEAD))
        wording = wording_of(as_text(line[start : start + LONGEST_MESSAGE]))
        code = NOWHERE
        level: Level | None = None
        if priority:
            level, code = levels.level_of_priority(int(priority[1])), priority.span(1)
        elif line[stamp[0]] in "IWEF" and line[stamp[0] + 1].isdigit():  # glog
            level, code = levels.level_named(line[stamp[0]]), (stamp[0], stamp[0] + 1)
        elif named:
            level, code = levels.level_named(named["level"]), named.span("level")
            if not (line[max(code[0] - 1, 0)] == "-" or line.startswith("-", code[1])):
                code = NOWHERE  # Only a dash can join it to a number, and so hide it.
        level, stated = levels.level_within(wording) if level is None else (level, True)
        names = _names(line, stamp, named, source)
        return Line(
            wording, level, stated, stamp, (start, len(line)), *names, code, continues=continues
        )

    def _header(
        self, line: str, stamp: Span
    ) -> tuple[re.Match[str] | None, re.Match[str] | None, int]:
        """The level's field, the source's field, and where the message starts."""
        end = stamp[1] + HEAD
        named = self.level and _level_field(self.level, line, stamp)
        position = max(stamp[1], named.end() if named else 0)
        if not named and (second := _second_stamp(line, position)):
            position = second
        position = _past_asides(line, position, end)
        source = self.source and self.source.match(line, position, end)
        if source:
            position = source.end()
            if self.source is _SOURCES[3]:
                position = _past_asides(line, position, end)
        while line.startswith((" ", "\t"), position, end):
            position += 1
        return named, source, position


def _lead(line: str, stamp: Span) -> int:
    return sum(any(map(str.isalpha, word)) or word.isdigit() for word in line[: stamp[0]].split())


def _level_field(pattern: re.Pattern[str], line: str, stamp: Span) -> re.Match[str] | None:
    named = pattern.search(line, 0, stamp[0] + 1) or pattern.search(line, stamp[1], stamp[1] + HEAD)
    if named is None:
        return None
    before = re.sub(_BRACKETS, "", line[stamp[1] : named.start()])
    # After "sshd[12]: ", a level's name is a word of the message.
    is_late = re.search(r"[A-Za-z)]: ", before) or len(before.split()) > _WORDS_BEFORE_LEVEL
    return None if is_late else named


def _second_stamp(line: str, position: int) -> int | None:
    """The end of another stamp within two words, as when a collector puts its own in front."""
    if not line[position - 10 : position].isdigit():
        return None
    for gap in list(re.finditer(" +", line[position : position + 100]))[:3]:
        if end := stamp_end(line, position + gap.end()):
            return end
    return None


def _past_asides(line: str, position: int, end: int) -> int:
    field = _OPENING.match(line, position, end)
    while field:
        position = field.end()
        field = _ASIDE.match(line, position, end)
    return position


def _names(
    line: str, stamp: Span, named: re.Match[str] | None, source: re.Match[str] | None
) -> tuple[Span, Span]:
    """The source and the host."""
    if source:
        return source.span("source"), source.span(
            "host"
        ) if "host" in source.re.groupindex else NOWHERE
    before = named and _NAMED_BEFORE_LEVEL.search(line, stamp[1], named.start())
    return before.span() if before else NOWHERE, NOWHERE


def _request_line(request: re.Match[str], stamp: Span) -> Line:
    status = request["status"]
    wording = request_wording(request["method"] or "-", as_text(request["target"] or "-"), status)
    level = level_of_status(status)
    message = request.start("message") - 1, request.end("message")
    version = version_in(request.string, message)
    return Line(
        wording, level, True, stamp, message, status=request.span("status"), version=version
    )
