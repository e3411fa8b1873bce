"""A table with a column of messages, read as a server's log."""

import dataclasses

import numpy as np

from narrative.data.log import Categories, Doubt, EventLog, Level, Messages
from narrative.reading.logs.log_tables import log_in
from narrative.reading.tables import time_columns
from narrative.reading.tables.spellings import judge_columns
from narrative.reading.text_logs import levels
from narrative.reading.text_logs.joining import (
    joined,
    latest_timed,
    message_log,
    templates_of,
    with_unread,
)
from narrative.reading.text_logs.skeletons import Skeletons, wording_of
from narrative.reading.values import conventions
from narrative.reading.values.clocks import on_one_clock
from narrative.reading.values.conventions import Names
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.options import NONE, Options
from narrative.reading.values.strays import without_strays
from narrative.reading.values.table import Table, as_cells

_MESSAGE = Names(r"(log |short |event )?(message|msg)|content|text payload|log( line)?")
_LEVEL = Names(r"(log )?level( name)?|severity|lvl|niveau")
_NAMES = {
    "source": Names("source|logger|component|service|app|module"),
    "host": Names("host(name)?"),
}
_ROWS_AT_ONCE = 4096


def log_of_table(table: Table, options: Options, name: str) -> EventLog:
    """The table's events. Messages are grouped into templates wherever they are the labels."""
    column = _message_column(table, options)
    if column is None:
        return log_in(table, options)
    columns = table.called(_LEVEL)
    level = next((c for c in columns if _has_levels(table, c)), None)
    if level is not None and not _asks_for_more(options):
        return _server_log(table, options, column, level, name)
    whole = dataclasses.replace(table, columns=list(table.columns), warnings=list(table.warnings))
    log = log_in(table, options)
    if log.columns["label"] != table.names[column]:
        return log
    wordings = Categories.of([wording_of(label) for label in log.label_names])
    labels = templates_of(wordings.take(log.labels))
    if len(labels.names) == len(log.label_names):
        return log
    if log.has_subjects or not np.isnat(log.ends).all():
        return dataclasses.replace(log, labels=labels.codes, label_names=labels.names)
    log = _server_log(whole, options, column, next(iter(columns), None), name)
    table.warnings[:] = whole.warnings
    return log


def _message_column(table: Table, options: Options) -> int | None:
    if options.label_column is not None:
        asked = table.find(options.label_column, "label_column")
        return asked[0] if len(asked) == 1 and table.names[asked[0]] in _MESSAGE else None
    if any(conventions.LABEL.rank(name) in (0, 1) for name in table.names):
        return None
    return next(iter(table.called(_MESSAGE)), None)


def _asks_for_more(options: Options) -> bool:
    flags = (options.subject_column, options.end_column, options.duration_column)
    return any(flag not in (None, NONE) for flag in flags)


def _has_levels(table: Table, column: int) -> bool:
    texts = table.sample_texts(column)
    return sum(text.lower() in levels.NAMED for text in texts) * 2 > len(texts)


def _server_log(
    table: Table, options: Options, column: int, level: int | None, name: str
) -> EventLog:
    judge_columns(table, options)
    sources = time_columns.time_sources(table)
    if options.time_column is not None:
        asked = tuple(table.find(options.time_column, "time_column"))
        sources = [source for source in sources if source[-1:] == asked] or [asked]
    if not sources:
        return log_in(table, options)  # which says what is wrong
    source = time_columns.choose_time(table, sources)
    times = time_columns.read_times(table, source, options)
    known, messages = ~np.isnat(times.wall), _messages(table, column, level, name)
    if known.any():
        times, known = times[latest_timed(known)], known | (messages.levels >= Level.ERROR)
    table.columns.append(np.arange(len(table)))  # to show which rows are kept
    time_columns.drop_untimed(table, source, known)
    times = on_one_clock(table, times[known], options.timezone)
    times = times if options.keep_strays else without_strays(table, times)
    kept = np.isin(np.arange(len(known)), np.asarray(table.columns.pop()))
    names = {
        key: table.categories(columns[0])
        for key, pattern in _NAMES.items()
        if (columns := table.called(pattern, table.of_kind(CellKind.TEXT)))
    }
    messages = with_unread(messages.take(kept), messages.numbers[~kept])
    log = message_log(times, messages, names)
    roles = {"time": table.title(source), "label": table.names[column]}
    order = time_columns.time_order(times.instants.view(np.int64))
    return dataclasses.replace(joined([log.take(order)]), columns=roles)


def _messages(table: Table, column: int, level: int | None, name: str) -> Messages:
    texts = [text.partition("\n")[0].encode() for text in as_cells(table.columns[column]).texts()]
    skeletons: dict[bytes, int] = {}
    codes = [
        skeletons.setdefault(skeleton, len(skeletons))
        for first in range(0, len(texts), _ROWS_AT_ONCE)
        for skeleton in Skeletons.of(
            np.frombuffer(b"\n".join([*texts[first : first + _ROWS_AT_ONCE], b""]), np.uint8)
        ).lines
    ]
    wordings = Categories.of([wording_of(own.decode()) or "-" for own in skeletons])
    wordings = wordings.take(np.array(codes))
    found = np.array([levels.level_within(wording) for wording in wordings.names])[wordings.codes]
    doubts = np.zeros(len(texts), np.uint8)
    if level is not None:
        written = table.categories(level)
        named = [levels.level_named(text) for text in written.names]
        given = np.array([-1 if own is None else own for own in (*named, None)])[written.codes]
        found[given >= 0] = np.column_stack([given, np.ones_like(given)])[given >= 0]
        doubts[(given < 0) & (written.codes >= 0)] = Doubt.LEVEL
    lengths = np.fromiter(map(len, texts), np.int32, len(texts))
    ends = np.cumsum(lengths, dtype=np.int32)
    numbers = np.arange(1, len(table) + 1) if table.places is None else table.places
    return Messages(
        levels=found[:, 0].astype(np.int8),
        stated=found[:, 1] > 0,
        doubts=doubts,
        counts=np.ones(len(texts), np.int64),
        unread_after=np.zeros(len(texts), np.int32),
        wordings=wordings,
        numbers=numbers.astype(np.int32),
        files=np.zeros(len(texts), np.int32),
        spans=np.column_stack([ends - lengths, ends - lengths, ends, ends]),
        file_names=(name,),
        texts=(b"".join(texts),),
    )
