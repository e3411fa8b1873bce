"""From the text of one or more files to an event log."""

import dataclasses
import datetime
from collections.abc import Sequence

import numpy as np

from narrative.data.log import Doubt, EventLog, Level
from narrative.errors import InputError
from narrative.files import decoded
from narrative.reading.tables.time_columns import note_repeated_hour, time_order
from narrative.reading.text_logs import dates
from narrative.reading.text_logs.entries import Entries, Mask, read_entries
from narrative.reading.text_logs.joining import joined, latest_timed, message_log, with_unread
from narrative.reading.text_logs.layout import Layout, sample_lines
from narrative.reading.text_logs.overlaps import rewound_rows, without_copies
from narrative.reading.text_logs.recognition import Verdict, judge, log_text
from narrative.reading.text_logs.repeats import with_repeats
from narrative.reading.text_logs.requests import check_headers
from narrative.reading.text_logs.skeletons import LONGEST_LINE
from narrative.reading.text_logs.spelling import one_record_a_line, spelled_out
from narrative.reading.values.clocks import on_one_clock
from narrative.reading.values.options import Options
from narrative.reading.values.strays import without_strays
from narrative.reading.values.table import Table, Times, quoted
from narrative.reading.values.time_parts import NO_OFFSET

_DOUBTS = {
    Doubt.LEVEL: "had a level whose scale is unknown, so only the words were judged",
    Doubt.MESSAGE: "had a message that journalctl left out. Export with journalctl --all",
    Doubt.TAIL: f"read only up to the limit of {LONGEST_LINE:,} bytes",
}


@dataclasses.dataclass(frozen=True, eq=False)
class TextLog:
    name: str
    data: bytes
    layout: Layout
    verdict: Verdict
    written: datetime.date  # no line is later than this
    numbers: np.ndarray | None  # each line's number in the file, if the lines are not the file's
    mask: Mask  # for what is unwrapped later
    warnings: list[str]  # about its encoding

    @classmethod
    def of(
        cls, name: str, data: bytes, written: datetime.date, options: Options, mask: Mask
    ) -> "TextLog":
        data, warnings = decoded(data, options.encoding)
        data, numbers = one_record_a_line(log_text(data))
        data = mask(spelled_out(data))
        sample = sample_lines(data)
        layout = Layout.of(sample)
        check_headers(layout.columns)
        return cls(name, data, layout, judge(sample, layout), written, numbers, mask, warnings)

    def number(self, lines: np.ndarray) -> np.ndarray:
        return lines + 1 if self.numbers is None else self.numbers[lines]

    def quote(self, line: int) -> str:
        breaks = np.flatnonzero(np.frombuffer(self.data, np.uint8) == ord("\n"))
        start = breaks[line - 1] + 1 if line else 0
        return quoted(self.data[start : min(breaks[line], start + 400)].decode(errors="replace"))


def read_text_logs(files: Sequence[TextLog], options: Options) -> EventLog:
    found = [read_entries(file.data, file.layout, file.mask) for file in files]
    stamps = [dates.read_stamps(cells) for _, cells, _ in found]
    for file, own in zip(files, stamps, strict=True):
        if not len(own.micros):
            raise InputError(f"every message in {file.name} is empty. Leave that file out.")
        if file.layout.columns:  # The W3C's format is always in UTC.
            own.offsets[:] = 0
    today = max(file.written for file in files)
    android = all(file.layout.is_android for file in files)  # It writes the month first.
    unordered = dates.put_in_order(
        stamps, options.date_order or ("mdy" if android else None), today
    )
    undated = [*map(dates.supply_dates, stamps, (file.written for file in files))]
    century = dates.doubt_century(stamps, today)
    yearless = dates.supply_years(stamps, options.year, today) or century
    log = joined(
        [
            _log(file, entries, unread, dates.times_of(own, options.timezone), options)
            for file, (entries, _, unread), own in zip(files, found, stamps, strict=True)
        ]
    )
    return dataclasses.replace(
        log,
        warnings=(*filter(None, [unordered, *undated, yearless]), *log.warnings),
        dates_shown="none" if unordered or any(undated) else "no year" if yearless else "whole",
    )


def _log(
    file: TextLog, entries: Entries, unread: np.ndarray, times: Times, options: Options
) -> EventLog:
    lines, timed = entries.messages.numbers - 1, ~np.isnat(times.wall)
    if not timed.any():
        raise InputError(
            f"line {file.number(lines)[0]}: {file.quote(lines[0])} has no time that exists. "
            "Check --date_order and --year."
        )
    places = Table(["entry"], [np.arange(len(lines))], file.number(lines), "line")
    if not options.keep_strays:
        timed &= ~_strays(places, times, timed)
    if not timed.all():
        kept, before = timed | (entries.messages.levels >= Level.ERROR), latest_timed(timed)
        unread = np.union1d(unread, lines[~kept])
        entries, times, places = entries.take(kept), times[before[kept]], places.at(kept)
    if times.offsets is not None and (times.offsets == NO_OFFSET).all():
        times = Times(times.wall)
    times = on_one_clock(places, times, options.timezone)
    note_repeated_hour(places, times)
    lines = entries.messages.numbers - 1
    messages = dataclasses.replace(
        with_unread(entries.messages, unread + 1),
        numbers=file.number(lines),
        file_names=(file.name,),
    )
    warnings = (*_losses(file, unread, lines, messages.doubts), *places.warnings)
    log = message_log(times, messages, entries.names)
    log = dataclasses.replace(log, warnings=warnings, source=file.name)
    log = with_repeats(without_copies(log, rewound_rows(log), "an earlier part of the file"))
    return log.take(time_order(log.start_instants.view(np.int64)))


def _strays(places: Table, times: Times, timed: np.ndarray) -> np.ndarray:
    """Marks the entries whose times cannot be true."""
    rows = slice(None) if timed.all() else timed
    trial = Table(["entry"], [places.columns[0][rows]], np.asarray(places.places)[rows], "line")
    without_strays(trial, times[rows])
    strays = timed.copy()
    strays[np.asarray(trial.columns[0])] = False
    places.warn(
        np.flatnonzero(strays), "with a time that cannot be true. Pass --keep_strays if it is"
    )
    places.warnings += [] if strays.any() else trial.warnings
    return strays


def _losses(file: TextLog, unread: np.ndarray, lines: np.ndarray, doubts: np.ndarray) -> list[str]:
    """Warnings about what could not be read."""

    def counted(lines: np.ndarray, what: str) -> str:
        first = file.number(lines[:1])[0]
        if len(lines) == 1:
            return f"1 line (line {first}) {what}."
        return f"{len(lines):,} lines (the first at line {first}) {what}."

    warnings = []
    if len(unread):
        example = file.quote(unread[0])
        warnings.append(counted(unread, f"could not be read, for lack of a time: {example}"))
    for doubt, what in _DOUBTS.items():
        if len(own := lines[doubts & doubt.value > 0]):
            warnings.append(counted(own, what))
    return warnings + file.warnings
