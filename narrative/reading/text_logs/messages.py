"""From the lines of one file, or the rows of one table, to a log of messages."""

import dataclasses
import functools

import numpy as np

from narrative.data.log import Doubt, EventLog, Level, Messages
from narrative.errors import InputError
from narrative.reading.tables.time_columns import note_repeated_hour, time_order
from narrative.reading.text_logs.entries import read_entries
from narrative.reading.text_logs.lines import UNSURE
from narrative.reading.text_logs.overlaps import rewound_rows, without_copies
from narrative.reading.text_logs.repeats import with_repeats
from narrative.reading.text_logs.scanning import Lines
from narrative.reading.text_logs.skeletons import LONGEST_LINE
from narrative.reading.values.clocks import latest_known, on_one_clock
from narrative.reading.values.options import Options
from narrative.reading.values.strays import stray_rows
from narrative.reading.values.table import Table, Times

_DOUBTS = {
    Doubt.LEVEL: "had a level whose scale is unknown, so only the words were judged",
    Doubt.MESSAGE: "had a message that journalctl left out. Export with journalctl --all",
    Doubt.TAIL: f"read only up to the limit of {LONGEST_LINE:,} bytes",
}


def message_log(name: str, lines: Lines, times: Times, table: Table, options: Options) -> EventLog:
    """The entries in time order, labelled by their wordings until `joined` groups them.

    `times` has each line's time. `table` has its place and what to quote of it, and takes warnings.
    """
    quote = functools.partial(table.quote, tuple(range(len(table.columns))))
    entries, unread = read_entries(lines, times.wall, options.reveal)
    rows = entries.numbers - 1
    if entries is not lines:
        times = times[rows]
    timed = ~np.isnat(times.wall)
    if not timed.any():
        raise InputError(
            f"{table.place(rows[0])}: {quote(rows[0])} has no time that exists. Check "
            "--date_order and --year."
            if len(rows)
            else f"every message in {name} is empty. Leave that file out."
        )
    places = dataclasses.replace(table, columns=[], places=table.places_of(rows))
    if not options.keep_strays:
        strays = stray_rows(places, times)
        why = "with a time that cannot be true. Pass --keep_strays if it is"
        places.warn(np.flatnonzero(strays), why)
        timed &= ~strays
    if not timed.all():  # Trouble without a time belongs to the moment of the line before.
        kept = timed | (entries.levels >= Level.ERROR)
        unread = np.union1d(unread, rows[~kept])
        entries, times = entries.take(kept), times[latest_known(timed)[kept]]
        rows, places = rows[kept], places.at(kept)
    if len(unread):
        why = f"could not be read, for lack of a time: {quote(unread[0])}"
        table.warn(unread, why)
    unsure = (entries.doubts & UNSURE > 0) & (entries.levels < Level.ERROR)
    if unsure.any():
        why = f"could not be read for certain, and may hold an error: {quote(rows[unsure][0])}"
        table.warn(rows[unsure], why)
    for doubt, what in _DOUBTS.items():
        table.warn(rows[entries.doubts & doubt.value > 0], what)
    times = on_one_clock(places, times, options.timezone)
    note_repeated_hour(places, times)
    fields = {field.name: getattr(entries, field.name) for field in dataclasses.fields(Messages)}
    fields.update(numbers=places.places, file_names=(name,), unread_after=unsure.astype(np.int32))
    fields["doubts"] = entries.doubts & ~np.uint8(UNSURE)
    before = rows.searchsorted(unread.astype(rows.dtype)) - 1
    np.add.at(fields["unread_after"], np.maximum(before, 0), 1)
    log = EventLog(
        starts=times.wall,
        ends=np.full(len(times), np.datetime64("NaT"), times.wall.dtype),
        start_offsets=times.offsets,
        end_offsets=times.offsets,
        labels=entries.wordings.codes,
        label_names=entries.wordings.names,
        subjects=np.zeros(len(times), np.int32),
        attributes=entries.names,
        messages=Messages(**fields),
        warnings=tuple(table.warnings),
        source=name,
    )
    if options.overlap != "all":
        log = without_copies(log, rewound_rows(log), "an earlier part of the file")
    log = with_repeats(log)
    return log.take(time_order(log.start_instants.view(np.int64)))
