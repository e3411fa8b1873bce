"""Parting a line's header from its message, by rules that no one system owns.

A header is a time stamp with some short fields around it: a level, a host, a source, and numbers
or brackets for processes and threads. Some lines from all over the file show which of them its
lines have, so that the "Timeout:" that opens one message is not taken for a source.
"""

import collections
import dataclasses
import re
from collections.abc import Callable, Sequence

from narrative.reading.text_logs import levels
from narrative.reading.text_logs.lines import NOWHERE, Span
from narrative.reading.text_logs.requests import COMMON_LOG
from narrative.reading.text_logs.stamps import HEAD, find_clock, find_stamp, stamp_end

_MOST_LINES = 0.6  # a field belongs to the layout if this share of the lines has it
_SOME_LINES = 0.05  # a stamp's place in the line is believed if this share has it there
_PLACES, _LINES_A_PLACE, _SAMPLE_BYTES = 8, 25, 1 << 16
_TRIAL_LINES = 70
_WORDS_BEFORE_LEVEL = 8


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


_LEVEL_FIELDS = (
    _compiled(r"(?<=\d)(?: ++\d++){0,2} ++(?P<level>[VDIWEFA])[ /]"),  # Android
    _compiled(levels.UPPER_NAME),
    _compiled(levels.SET_OFF_NAME),
    _compiled(rf"(?<=[\d\]Z])([ -]){levels.ANY_CASE_NAME}(?=\1)"),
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
# Before a record may stand Compose's or kubectl's name for a container, or rsyslog's cookie.
JSON = _compiled(r'(?:[\w.-]++ ++\| |\[pod/\S++ |@cee: ?)?(?=\{ ?")')


@dataclasses.dataclass(frozen=True)
class Layout:
    """What the lines of one file have in their headers."""

    lead: int = 0  # the most words that come before a stamp
    level: re.Pattern[str] | None = None
    source: re.Pattern[str] | None = None
    find: Callable[[str], Span | None] = find_stamp
    columns: tuple[tuple[str, ...], ...] = ()  # those that each "#Fields:" of a W3C log names
    wrapped: bool = False  # the lines came in wrappers, which give their times

    @classmethod
    def of(cls, sample: Sequence[str], *, wrapped: bool = False) -> "Layout":
        # Log4j 2 and Logback write no date by default. Without a level, that might be any list.
        clocks = sum(find_clock(line) is not None for line in sample)
        undated = clocks and clocks > sum(find_stamp(line, 0, 40) is not None for line in sample)
        layout = cls._learned(sample, find_clock) if undated else cls()
        layout = layout if layout.level else cls._learned(sample, find_stamp)
        headers = (tuple(line.split()[1:]) for line in sample if line.startswith("#Fields:"))
        return dataclasses.replace(layout, columns=tuple(dict.fromkeys(headers)), wrapped=wrapped)

    @property
    def is_syslog(self) -> bool:
        return self.source is _SOURCES[1]

    @property
    def is_android(self) -> bool:
        return self.level is _LEVEL_FIELDS[0]

    @classmethod
    def _learned(cls, sample: Sequence[str], find: Callable[[str], Span | None]) -> "Layout":
        stamped = [
            (line, stamp) for line in sample if not JSON.match(line) and (stamp := find(line))
        ]
        leads = collections.Counter(_lead(line, stamp) for line, stamp in stamped)
        usual = (
            lead for lead, count in leads.items() if count > max(_SOME_LINES * len(stamped), 1)
        )
        layout = cls(max(usual, default=min(leads, default=0)), find=find)
        stamped = [
            (line, stamp)
            for line, stamp in stamped
            if layout.believes(line, stamp) and not COMMON_LOG.match(line, stamp[1])
        ]
        stamped = stamped[:: len(stamped) // _TRIAL_LINES + 1]
        for field, patterns in (("level", _LEVEL_FIELDS), ("source", _SOURCES)):
            trials = [dataclasses.replace(layout, **{field: pattern}) for pattern in patterns]  # type: ignore[arg-type]
            counts = [
                sum(
                    trial.header(line, stamp)[field == "source"] is not None
                    for line, stamp in stamped
                )
                for trial in trials
            ]
            if stamped and max(counts) >= _MOST_LINES * len(stamped):
                layout = trials[counts.index(max(counts))]
        return layout

    def believes(self, line: str, stamp: Span) -> bool:
        """Whether a stamp opens an entry, and is not one that a continued line mentions."""
        if self.wrapped and not self.level:
            return has_header(line, stamp)
        lead = _lead(line, stamp)
        usual = 0 < self.lead >= lead - 1 and not line[0].isspace()
        return lead == 0 or usual or COMMON_LOG.match(line, stamp[1]) is not None

    def header(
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


def names_in(
    line: str, stamp: Span, named: re.Match[str] | None, source: re.Match[str] | None
) -> tuple[Span, Span]:
    """The source and the host."""
    if source:
        spans = {name: max(source.span(name), NOWHERE) for name in source.re.groupindex}
        return spans["source"], spans.get("host", NOWHERE)
    before = named and _NAMED_BEFORE_LEVEL.search(line, stamp[1], named.start())
    return before.span() if before else NOWHERE, NOWHERE


def has_header(message: str, stamp: Span) -> bool:
    """Whether a stamp is in a header of the message's own, and not just mentioned in it."""
    lead = _lead(message, stamp)
    if lead == 0 and not message[slice(*stamp)].isdigit():
        return True
    levelled = lead <= 2 and any(_level_field(one, message, stamp) for one in _LEVEL_FIELDS[1:3])
    return levelled or COMMON_LOG.match(message, stamp[1]) is not None
