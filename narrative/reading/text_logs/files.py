"""From the text of one or more files to an event log."""

import dataclasses
import datetime
from collections.abc import Sequence

import numpy as np

from narrative.data.log import EventLog, Messages
from narrative.errors import InputError
from narrative.reading.tables.time_columns import note_repeated_hour, time_order
from narrative.reading.text_logs import dates, scanning
from narrative.reading.text_logs.forms import BLANK, CONTINUED, UNREAD
from narrative.reading.text_logs.joining import joined, message_log
from narrative.reading.text_logs.layout import Layout
from narrative.reading.text_logs.skeletons import LONGEST_LINE
from narrative.reading.text_logs.stamps import read_stamps
from narrative.reading.values.clocks import on_one_clock
from narrative.reading.values.options import Options
from narrative.reading.values.strays import without_strays
from narrative.reading.values.table import Table, Times, quoted
from narrative.reading.values.times import NO_OFFSET


@dataclasses.dataclass(frozen=True, eq=False)
class TextLog:
    name: str
    data: bytes
    layout: Layout
    written: datetime.date  # no line is later than this


def read_text_logs(files: Sequence[TextLog], options: Options) -> EventLog:
    scans = [scanning.scan(file.data, file.layout) for file in files]
    stamps = [read_stamps(scan.stamps) for scan in scans]
    today = max(file.written for file in files)
    assumed = [dates.put_in_order(own, options.date_order, today) for own in stamps]
    assumed += map(dates.supply_dates, stamps, (file.written for file in files))
    assumed.append(dates.supply_years(stamps, options.year, today))
    logs = [
        _log(file, scan, Times(dates.wall_times(own), own.offsets), options)
        for file, scan, own in zip(files, scans, stamps, strict=True)
    ]
    log = joined(logs)
    return dataclasses.replace(log, warnings=(*filter(None, assumed), *log.warnings))


def _log(file: TextLog, scan: scanning.Scan, times: Times, options: Options) -> EventLog:
    kinds = scan.kinds
    stamped = np.flatnonzero(kinds >= 0)
    timed = ~np.isnat(times.wall)
    kinds[stamped[~timed]] = UNREAD
    rows = stamped[timed]
    if not len(rows):
        raise InputError(
            f"line {stamped[0] + 1}: {_quote(file, scan, stamped[0])} has no time that exists. "
            "Check --date_order and --year."
        )
    kinds[: rows[0]][kinds[: rows[0]] == CONTINUED] = UNREAD
    # An entry runs to the last line that is not blank before the next entry.
    lasts = np.append(rows[1:], len(kinds)) - 1
    if (kinds == BLANK).any():
        lasts = np.maximum.accumulate(np.arange(len(kinds)) * (kinds != BLANK))[lasts]
    places = Table(["entry", "last"], [np.flatnonzero(timed), lasts], rows + 1, "line")
    times = times if timed.all() else times[timed]
    if times.offsets is not None and (times.offsets == NO_OFFSET).all():
        times = Times(times.wall)
    times = on_one_clock(places, times, options.timezone)
    times = times if options.keep_strays else without_strays(places, times)
    note_repeated_hour(places, times)
    entries, lasts = map(np.asarray, places.columns)
    rows = stamped[entries]
    kept = slice(None) if len(entries) == len(stamped) else entries  # A slice copies nothing.
    said = scan.messages[kept]
    unread = np.flatnonzero(kinds == UNREAD)
    messages = Messages(
        levels=scan.levels[kept],
        stated=scan.stated[kept],
        doubts=np.zeros(len(rows), np.uint8),
        counts=np.ones(len(rows), np.int64),
        unread_after=np.bincount(np.maximum(rows.searchsorted(unread) - 1, 0), minlength=len(rows)),
        wordings=scan.wordings.take(kept),
        numbers=(rows + 1).astype(np.int32),
        files=np.zeros(len(rows), np.int32),
        spans=np.stack(
            [scan.line_starts[rows], said.starts, said.ends, scan.line_starts[lasts + 1] - 1]
        ).T,
        file_names=(file.name,),
        texts=(file.data,),
    )
    log = message_log(times, messages, {key: own.take(kept) for key, own in scan.names.items()})
    warnings = (*_losses(file, scan, unread), *places.warnings)
    order = time_order(times.instants.view(np.int64))
    return dataclasses.replace(log.take(order), warnings=warnings, source=file.name)


def _losses(file: TextLog, scan: scanning.Scan, unread: np.ndarray) -> list[str]:
    """Warnings about what could not be read."""

    def counted(lines: np.ndarray, what: str) -> str:
        if len(lines) == 1:
            return f"1 line (line {lines[0] + 1}) {what}."
        return f"{len(lines):,} lines (the first at line {lines[0] + 1}) {what}."

    warnings = []
    if len(unread):
        example = _quote(file, scan, unread[0])
        warnings.append(counted(unread, f"could not be read, for lack of a time: {example}"))
    long = np.flatnonzero(np.diff(scan.line_starts) > LONGEST_LINE)
    if len(long):
        warnings.append(counted(long, f"read only up to the limit of {LONGEST_LINE:,} bytes"))
    try:
        if not file.data.isascii():
            file.data.decode()
    except UnicodeDecodeError as error:
        line = np.searchsorted(scan.line_starts, error.start, side="right")
        warnings.append(
            f"Some bytes are not UTF-8 (the first at line {line}), and are shown as \ufffd. If the "
            "whole file has another encoding, name it with --encoding."
        )
    return warnings


def _quote(file: TextLog, scan: scanning.Scan, line: int) -> str:
    start, end = scan.line_starts[line : line + 2]
    return quoted(file.data[start : min(end - 1, start + 400)].decode(errors="replace"))
