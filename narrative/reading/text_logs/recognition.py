"""Whether a text is a server's log, and not a table."""

import enum
import re

import numpy as np

from narrative.reading.text_logs.layout import JSON, Layout, sample_lines
from narrative.reading.text_logs.levels import ONLY_LEVELS
from narrative.reading.text_logs.lines import NOWHERE, REQUEST_MARK, TIMED, UNTIMED, WRAPS, Line
from narrative.reading.text_logs.parsing import parse
from narrative.reading.text_logs.records import MESSAGE_KEYS, SURE_LEVEL_KEYS, Record
from narrative.reading.text_logs.skeletons import skeletons_of
from narrative.reading.text_logs.spelling import first_record, is_otlp
from narrative.reading.values import conventions
from narrative.reading.values.options import Options

_SENSOR_STATE = re.compile(r"\S++ (ON|OFF|OPEN|CLOSED?|PRESENT|ABSENT|[-0.]++)( |$)", re.IGNORECASE)
_DOCUMENT = re.compile(
    r'\s*(<(\?xml|!DOCTYPE|!--|html|(\w+:)?log\b)|\[\s*([\[{"]|$)|\{\s*$|\{"[^"]*+": ?\[|```)',
    re.IGNORECASE,
)
_PACKED_TABLES = (b"\x93NUMPY", b"PAR1", b"PK\x03\x04")
_NO_HEADER = re.compile(r"\d\d|^\s*at |^-- |^\{|\.\.\.|[.!:]\s*$")
_WORD = re.compile(r"[^\W\d_]{2,}")
_TABLE_FLAGS = (
    *("time_column", "label_column", "subject_column", "end_column", "duration_column"),
    *("delimiter", "header_line", "sheet"),
)


class Verdict(enum.Enum):
    LOG = enum.auto()
    PERHAPS = enum.auto()  # times and words: a log, unless it can be read as a table
    TABLE = enum.auto()


def is_plainly_a_table(data: bytes, options: Options) -> bool:
    """By a flag for tables, or a first line that names columns. It spares tables a closer look."""
    first = data[:1000].lstrip().partition(b"\n")[0].decode("utf-8-sig", errors="replace")
    flagged = any(getattr(options, flag) is not None for flag in _TABLE_FLAGS)
    if flagged or is_otlp(data):
        return flagged
    if record := first_record(data):
        sample = sample_lines(record + b"\n")
        return judge(sample, Layout(sample)) is Verdict.TABLE and bool(_DOCUMENT.match(first))
    return data.startswith(_PACKED_TABLES) or _names_a_time(first) or bool(_DOCUMENT.match(first))


def judge(sample: list[str], layout: Layout) -> Verdict:
    if not sample or _DOCUMENT.match(sample[0]):
        return Verdict.TABLE
    keys, _, _ = skeletons_of(np.frombuffer("\n".join([*sample, ""]).encode("latin-1"), np.uint8))
    known: dict[bytes, Verdict] = {}  # for the skeletons of lines with a time
    verdicts, unread = [], 0
    for text, key in zip(sample, keys, strict=True):
        if key not in known and (line := parse(text, layout)).kind != TIMED:
            unread += line.kind == UNTIMED and not line.stated
            continue
        if key not in known:
            if not known and not layout.columns and _has_header(sample, text):
                return Verdict.TABLE
            known[key] = _judge_line(line, layout)
        verdicts.append(known[key])
    if verdicts and layout.columns:
        return Verdict.LOG
    if len(verdicts) * 4 < unread or verdicts.count(Verdict.TABLE) * 2 > len(verdicts):
        return Verdict.TABLE
    ragged = 1 < len(verdicts) < len(sample) * 2 / 3  # A table's rows all have times.
    sure = ragged or verdicts.count(Verdict.LOG) * 3 > len(verdicts)
    return Verdict.LOG if sure else Verdict.PERHAPS if verdicts else Verdict.TABLE


def _has_header(sample: list[str], text: str) -> bool:
    """Whether the first line with a time comes under the names of columns."""
    return any(
        _names_a_time(above)
        or (
            not _NO_HEADER.search(above)
            and any(0 < above.count(c) == text.count(c) for c in ",;|\t")
        )
        for above in sample[: sample.index(text)][-3:]
    )


def _names_a_time(line: str) -> bool:
    names = re.split(r"[,;|\t]|  ", line)
    names = line.split() if len(names) == 1 and len(line.split()) <= 4 else names
    short = [name for name in names[:50] if len(name.split()) <= 3 and len(names) > 1]
    timed = any(name in conventions.TIME or name in conventions.START for name in short)
    return timed and not _NO_HEADER.search(line)


def _judge_line(line: Line, layout: Layout) -> Verdict:
    text = line.text
    if REQUEST_MARK in line.wording:
        return Verdict.LOG
    if record := JSON.match(text):
        return _judge_record(Record(line, record.end()), line)
    if line.wrap & WRAPS:
        return Verdict.LOG
    if text[: line.stamp[0]].rstrip('"').endswith("="):  # logfmt
        return Verdict.LOG if line.stated or "msg=" in text else Verdict.PERHAPS
    after = text[line.stamp[1] : line.stamp[1] + 2]
    words = len(_WORD.findall(line.wording))
    in_cells = after[:1] in ('"', ";", "\t", "|") or (after[:1] == "," and after != ", ")
    if line.stated and (line.stamp[0] or layout.level or not in_cells) and after[:1] != '"':
        return Verdict.LOG
    if _SENSOR_STATE.match(text[line.stamp[1] :].lstrip(" \t,;")) and words < 6:
        return Verdict.TABLE
    if in_cells and after[0] != "|":
        return Verdict.PERHAPS if after[0] == "\t" and words > 2 else Verdict.TABLE
    if in_cells:  # time|source|message, where a table's last cell would be a name or a number
        last = line.wording.rpartition("|")[2]
        return Verdict.LOG if _WORD.search(last) and "0" in last[1:] else Verdict.PERHAPS
    tagged = line.source != NOWHERE and text[line.source[1] : line.message[0]].strip()
    bracketed = text.count("] ", line.stamp[1] + 1, line.message[0]) > 1
    if ((tagged or bracketed) and words) or (
        words >= 2 and "0" in line.wording and line.wording[0] != "0"
    ):
        return Verdict.LOG
    return Verdict.PERHAPS if words else Verdict.TABLE


def _judge_record(record: Record, line: Line) -> Verdict:
    named = line[record.span(SURE_LEVEL_KEYS)].lower() in ONLY_LEVELS
    if not (named or record.has(MESSAGE_KEYS)) or record.has("activity"):
        return Verdict.TABLE
    if line.stated or record.has("realtimetimestamp stream") or "@mt" in line.text:
        return Verdict.LOG
    # An event may have a level of another sort, such as a floor's, and so may a task's priority.
    levelled = line.doubt and not record.has("event priority")
    return Verdict.LOG if levelled or line.wrap & WRAPS else Verdict.PERHAPS
