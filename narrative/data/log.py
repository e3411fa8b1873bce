"""An event log, as column arrays."""

from __future__ import annotations

import dataclasses
import datetime
import enum
import functools
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np

from narrative.data.unread import Unread
from narrative.data.zones import zone_named
from narrative.errors import InputError

TIME_DTYPE = np.dtype("datetime64[us]")


def iso_time(time: np.datetime64, offset: int | None = None) -> str:
    """A wall-clock time in ISO 8601, with its UTC offset (in seconds) where that is known."""
    moment: Any = time.astype(TIME_DTYPE).item()
    if offset is not None:
        moment = moment.replace(tzinfo=datetime.timezone(datetime.timedelta(seconds=int(offset))))
    return moment.isoformat()


@dataclasses.dataclass(frozen=True, eq=False)
class Categories:
    """A column of text: row `i` holds `names[codes[i]]`, or nothing where its code is -1."""

    codes: np.ndarray  # int32
    names: tuple[str, ...]

    @classmethod
    def of(cls, values: Sequence[Any] | np.ndarray) -> Categories:
        """Codes in order of first appearance. None and the empty string get -1."""
        found: dict[str, int] = {}
        codes = [
            -1 if value is None or value == "" else found.setdefault(str(value), len(found))
            for value in values
        ]
        return cls(np.array(codes, np.int32), tuple(found))

    def name(self, row: int) -> str | None:
        code = self.codes[row]
        return None if code < 0 else self.names[code]

    def take(self, rows: slice | np.ndarray) -> Categories:
        return Categories(self.codes[rows], self.names)


class _Rows:
    """A dataclass whose arrays and columns of text each have a row for each event."""

    def take(self, rows: slice | np.ndarray) -> Self:
        """The events at a slice, a mask or indices. Codes keep their meaning."""
        fields = (field.name for field in dataclasses.fields(self))  # type: ignore[arg-type]
        return type(self)(**{name: _taken(getattr(self, name), rows) for name in fields})


def _taken(value: Any, rows: slice | np.ndarray) -> Any:
    if isinstance(value, np.ndarray):
        if isinstance(rows, np.ndarray) and rows.dtype != bool:
            return value.T.take(rows, axis=-1).T  # It is quicker than indexing.
        return value[rows]
    if isinstance(value, Mapping):
        return {name: _taken(column, rows) for name, column in value.items()}
    return value.take(rows) if isinstance(value, Categories | _Rows) else value


class Level(enum.IntEnum):
    DEBUG = 0
    INFO = 1
    WARNING = 2
    ERROR = 3
    FATAL = 4


class Doubt(enum.IntFlag):
    """What is not known of a line of a server's log."""

    LEVEL = 1  # it names one that is not understood
    MESSAGE = 2  # the file leaves it out
    TAIL = 4  # the line is too long to be examined whole
    TIME = 8  # it is a repeat, which the file only counts
    UNIT = 16  # it says how long its request took, in no known unit


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Messages(_Rows):
    """What the lines of a server's log hold besides a time. Each array has a row for each event."""

    levels: np.ndarray  # int8, a `Level`
    stated: np.ndarray  # False where the line names no level, and its words were used
    doubts: np.ndarray  # uint8, a `Doubt`
    counts: np.ndarray  # int64: the lines that it stands for, which is 1 but for floods of repeats
    unread_after: np.ndarray  # int32: the lines up to the next event that could not be read
    statuses: np.ndarray  # int16: a request's, or 0
    took: np.ndarray  # float32: the seconds that a request took, or NaN
    wordings: Categories  # the message with 0 for each word that has a digit
    numbers: np.ndarray  # int32: the line's number in its file, from 1
    files: np.ndarray  # int32, into file_names
    file_names: tuple[str, ...]
    holders: np.ndarray  # int32, into texts
    texts: tuple[bytes, ...] = dataclasses.field(repr=False)  # files, and what wrappers held
    # Positions in its text: the start of its first line, the start and end of its message, and
    # the end of its last continuation.
    spans: np.ndarray  # (events, 4)

    @property
    def unread(self) -> int:
        return int(self.unread_after.sum())

    def entry(self, row: int) -> str:
        """The event's line, with the stack trace or other lines that continue it."""
        return self._text(row, *self.spans[row, [0, 3]])

    def line(self, row: int) -> str:
        """The line that holds the message, without any wrapper."""
        first, said, _, last = self.spans[row].tolist()
        text = self.texts[self.holders[row]]
        start, end = text.rfind(b"\n", first, said) + 1 or first, text.find(b"\n", said, last)
        return self._text(row, start, last if end < 0 else end)

    def message(self, row: int) -> str:
        """The part of the line that says what happened, as it is written there."""
        return self._text(row, *self.spans[row, 1:3])

    def _text(self, row: int, start: int, end: int) -> str:
        text = self.texts[self.holders[row]][start:end].decode(errors="replace")
        return text.replace("\r\n", "\n").rstrip("\r")


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class EventLog(_Rows):
    """Events in the order in which they started; ties keep the order of the file.

    Times are on the local wall clock, so hours and days can be read off them. Where clocks go
    back, `starts` steps back too, by an hour at most. `start_instants` never does, and
    differences between instants are the time that passed.
    """

    starts: np.ndarray  # datetime64[us]
    ends: np.ndarray  # datetime64[us]; NaT where the end is not known
    labels: np.ndarray  # int32, into label_names
    label_names: tuple[str, ...]  # as the log spells them
    subjects: np.ndarray  # int32, into subject_names
    subject_names: tuple[str, ...] = ("",)  # one empty name where the log has no subjects
    # Seconds east of UTC (int32). None where neither the file nor the user names a zone.
    start_offsets: np.ndarray | None = None
    end_offsets: np.ndarray | None = None
    # The other columns of text, by their name in the file, such as a place or an actor.
    attributes: Mapping[str, Categories] = dataclasses.field(default_factory=dict)
    # The column chosen for each of "time", "end", "duration", "label" and "subject".
    columns: Mapping[str, str] = dataclasses.field(default_factory=dict)
    subjects_are_cases: bool = False  # tickets or traces, rather than people or machines
    timezone: str | None = None
    # How much of a date the file shows. The rest is assumed, so no text may state it.
    dates_shown: Literal["whole", "no year", "none"] = "whole"
    # The rows of a table that could not be read. A server's raw lines are counted in `messages`.
    unread: Unread = dataclasses.field(default_factory=Unread)
    warnings: tuple[str, ...] = ()
    source: str = "the log"
    messages: Messages | None = None  # set for a server's log, whose labels are templates
    text_from: int | None = None  # Lines before this instant may have been kept without their text.

    @classmethod
    def from_events(
        cls,
        starts: Sequence[Any] | np.ndarray,
        labels: Sequence[str] | np.ndarray,
        *,
        ends: Sequence[Any] | np.ndarray | None = None,
        subjects: Sequence[str] | np.ndarray | None = None,
        attributes: Mapping[str, Sequence[str | None]] | None = None,
        offsets: Sequence[int] | np.ndarray | None = None,
        source: str = "the log",
    ) -> EventLog:
        """A log from clean columns in any order. Times are on the wall clock, without a zone.

        `narrative.read_log` takes columns that are not clean.

        >>> EventLog.from_events(["2024-05-01T09:00", "2024-05-01T08:00"], ["b", "a"]).label(0)
        'a'
        """
        begun = np.array(starts, TIME_DTYPE)
        ended = (
            np.full(len(begun), "NaT", TIME_DTYPE) if ends is None else np.array(ends, TIME_DTYPE)
        )
        if len(ended) == len(begun):
            ended[ended < begun] = np.datetime64("NaT")
        what = Categories.of(labels)
        who = (
            Categories(np.zeros(len(begun), np.int32), ("",))
            if subjects is None
            else Categories.of(subjects)
        )
        others = {name: Categories.of(values) for name, values in (attributes or {}).items()}
        lengths = {len(begun), len(ended), *(len(c.codes) for c in (what, who, *others.values()))}
        if len(lengths) > 1:
            raise InputError(f"{source}: the columns differ in length: {sorted(lengths)}.")
        if np.isnat(begun).any() or (what.codes < 0).any() or (who.codes < 0).any():
            raise InputError(f"{source}: every event needs a start, a label and its subject.")
        shifts = None if offsets is None else np.asarray(offsets, np.int32)
        return cls(
            starts=begun,
            ends=ended,
            labels=what.codes,
            label_names=what.names,
            subjects=who.codes,
            subject_names=who.names,
            start_offsets=shifts,
            end_offsets=shifts,
            attributes=others,
            columns={} if subjects is None else {"subject": "subject"},
            source=source,
        ).in_order()

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def has_subjects(self) -> bool:
        return self.subject_names != ("",)

    @functools.cached_property
    def start_instants(self) -> np.ndarray:
        """The starts on a clock that never changes: UTC where the zone is known."""
        return _instants(self.starts, self.start_offsets)

    @functools.cached_property
    def end_instants(self) -> np.ndarray:
        return _instants(self.ends, self.end_offsets)

    @functools.cached_property
    def durations(self) -> np.ndarray:
        """The seconds that passed during each event: never negative, NaN without an end."""
        return (self.end_instants - self.start_instants) / np.timedelta64(1, "s")

    def label(self, row: int) -> str:
        return self.label_names[self.labels[row]]

    def subject(self, row: int) -> str | None:
        return self.subject_names[self.subjects[row]] or None

    def start_iso(self, row: int) -> str:
        offsets = self.start_offsets
        return iso_time(self.starts[row], None if offsets is None else offsets[row])

    def end_iso(self, row: int) -> str | None:
        if np.isnat(self.ends[row]):
            return None
        offsets = self.end_offsets
        return iso_time(self.ends[row], None if offsets is None else offsets[row])

    def iso(self, time: np.datetime64) -> str:
        """Any time on this log's clock, such as a midnight, with the offset then in force."""
        if self.start_offsets is None or not len(self):
            return iso_time(time)
        if self.timezone is not None:
            moment: Any = time.astype(TIME_DTYPE).item()
            return moment.replace(tzinfo=zone_named(self.timezone)).isoformat()
        before = max(int(np.searchsorted(self.starts, time, side="right")) - 1, 0)
        return iso_time(time, self.start_offsets[before])

    def in_order(self) -> EventLog:
        """The log sorted by start, for whoever builds one from unsorted columns."""
        instants = self.start_instants
        if (instants[1:] >= instants[:-1]).all():
            return self
        return self.take(np.argsort(instants.view(np.int64), kind="stable"))


def _instants(times: np.ndarray, offsets: np.ndarray | None) -> np.ndarray:
    return times if offsets is None else times - offsets.astype("timedelta64[s]")
