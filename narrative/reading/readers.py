"""The two ways in: a source read as series, or as an event log."""

import dataclasses
import datetime
import os
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from narrative.data.log import EventLog
from narrative.data.series import Series
from narrative.errors import InputError, naming
from narrative.reading.containers.detection import read_table
from narrative.reading.containers.sources import (
    NamedBytes,
    is_file,
    read_bytes,
    source_name,
    unpacked,
)
from narrative.reading.series.series_tables import series_in
from narrative.reading.tables.assumptions import read_assuming
from narrative.reading.values import conventions
from narrative.reading.values.kinds import CellKind, column_kinds
from narrative.reading.values.options import FOR_LOGS, FOR_SERIES, Options
from narrative.reading.values.table import Table

if TYPE_CHECKING:  # The readers of logs are imported on use, so that a series need not wait.
    from narrative.reading.text_logs.files import TextLog

_FIRST_BYTES = 200_000  # show whether a file is a server's log
# A refusal that asks how to read a table shows that the file is one.
_QUESTION = re.compile(
    r"--date_order=|--overlap=|--century=|--duration_unit|--timezone=|holds \d+ tables"
)


def read_series(source: Any, **keywords: Any) -> list[Series]:
    """Every series in `source`, or those that `column` names, each in time order.

    `source` is a path, "-" for standard input, an open file, a file's bytes, a list, an array, a
    dict of columns, or a pandas, Polars or Arrow object. The keywords are the flags of the same
    names in docs/input-files.md. Raises `InputError` for what is unreadable or ambiguous.

    >>> (sales,) = read_series(b"month;sales\\n2024M02;1 234,5\\n2024M01;:\\n")
    >>> sales.point(0), sales.point(1)
    ({'time': '2024-01', 'value': None}, {'time': '2024-02', 'value': 1234.5})
    """
    options, name = Options.of(keywords, but=FOR_LOGS), source_name(source)
    with naming(name):
        table = read_table(source, options)
        if secret := table.secret_numbers:
            table.warn_of_columns(secret, "the numbers look secret. If not, pass --reveal")
            table.flaws += table.warnings[-1:]
        with table.explaining_errors():
            found = read_assuming(series_in, table, options, years=True)
    return [
        dataclasses.replace(
            one, source=name, timezone=None if one.offsets is None else options.timezone
        )
        for one in found
    ]


def read_log(source: Any, **keywords: Any) -> EventLog:
    """The events in `source`, which is any of the things that `read_series` takes.

    It may also be a server's raw log (docs/server-logs.md), or a list of paths to read as one.

    >>> log = read_log({"when": ["2 May 2024 9:00", "1 May 2024 9:00"], "what": ["tea", "Tea"]})
    >>> log.start_iso(0), log.label_names
    ('2024-05-01T09:00:00', ('tea',))
    """
    from narrative.reading.text_logs.files import TextLog, read_text_logs
    from narrative.reading.text_logs.joining import joined

    options = Options.of(keywords, but=FOR_SERIES)
    paths = isinstance(source, list | tuple) and all(
        isinstance(one, str | os.PathLike | NamedBytes) for one in source
    )
    sources = list(source) if paths and source else [source]
    names = [source_name(one) for one in sources]
    parts: list[EventLog | TextLog] = []
    for one, name in zip(sources, names, strict=True):
        with naming(name):
            parts += _opened(one, name, options, alone=len(sources) == 1)
    name = " and ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1} more"
    logs = [part for part in parts if isinstance(part, EventLog)]
    texts = [part for part in parts if isinstance(part, TextLog)]
    with naming(name):
        if not parts:
            raise InputError("every file is empty.")
        logs = [read_text_logs(texts, options), *logs] if texts else logs
        log = logs[0] if len(logs) == 1 else joined(logs, options)
    warnings = tuple(dict.fromkeys(log.warnings))
    return dataclasses.replace(log, warnings=warnings, source=name, timezone=options.timezone)


def is_server_log(source: str | bytes, **keywords: Any) -> bool:
    """Whether a file, or its unpacked content, starts as a server's lines do."""
    from narrative.reading.text_logs.files import TextLog
    from narrative.reading.text_logs.recognition import Verdict

    options = Options.of(keywords, but=())
    try:
        if isinstance(source, str):
            with unpacked(source) as file:
                source = file.read(_FIRST_BYTES)
        start = source[: source.rfind(b"\n", 0, _FIRST_BYTES) + 1] or source[:_FIRST_BYTES]
        return TextLog("", start, datetime.date.today(), options).verdict is Verdict.LOG
    except (InputError, OSError):
        return False


def together(
    sources: Sequence[Any],
    is_numeric: Callable[[Any], bool],
    series_of: Callable[[Any], list[Series]],
    log_of: Callable[[list[Any]], EventLog],
) -> EventLog | list[Any]:
    """The logs among the sources as one, and then the series of all the others."""
    numeric = [one for one in sources if is_numeric(one)]
    series = [own for one in numeric for own in series_of(one)]
    if len({one.name for one in series}) < len(series):
        series = [
            dataclasses.replace(one, name=f"{Path(one.source).stem}: {one.name}") for one in series
        ]
    if not (logs := [one for one in sources if one not in numeric]):
        return series
    return [log_of(logs), *series] if series else log_of(logs)


def holds_metrics(source: str | bytes, **keywords: Any) -> bool:
    """Whether a file has numbers over time, and neither a server's lines nor a column of events."""
    if isinstance(source, str) and not os.path.isfile(source):
        return False
    options = Options.of(keywords, but=())
    try:
        if is_server_log(source, **keywords):
            return False
        table = read_table(read_bytes(source), options)
    except InputError:
        return False
    table.kinds = table.kinds or column_kinds(table)
    texts = table.of_kind(CellKind.TEXT)
    named = table.called(conventions.SERIES_NAME, texts) + table.called(conventions.UNIT, texts)
    events = (
        {*texts} - {*named} or table.called(conventions.CASE) or table.called(conventions.ACTIVITY)
    )
    return not events and CellKind.NUMBER in table.kinds


def _opened(source: Any, name: str, options: Options, *, alone: bool) -> "list[EventLog | TextLog]":
    """A table's events, or else a text log, whose years may depend on the other files."""
    from narrative.reading.text_logs.files import TextLog
    from narrative.reading.text_logs.recognition import Verdict, is_plainly_a_table
    from narrative.reading.text_logs.tables import log_of_table

    text = None
    modified = (isinstance(source, NamedBytes) and source.written) or time.time()
    if is_file(source):
        path = source if isinstance(source, str | os.PathLike) and source != "-" else None
        source = read_bytes(source)
        if not alone and not source.strip():  # as just after a rotation
            return []
    if isinstance(source, bytes) and not is_plainly_a_table(source, options):
        written = datetime.date.fromtimestamp(os.path.getmtime(path) if path else modified)
        text = TextLog(name, source, written, options)
        text = None if text.verdict is Verdict.TABLE else text
    if text and text.verdict is Verdict.LOG:
        return [text]

    def read(table: Table, options: Options) -> list[EventLog]:
        return [log_of_table(table, options, name)]

    try:
        table = read_table(source, options)
        with table.explaining_errors():
            (log,) = read_assuming(read, table, options, years=alone and text is None)
        if log.dates_shown != "whole" and not alone:
            raise InputError(
                "its date does not show the order of day and month, which places it among the "
                "other files. Pass --date_order=dmy or --date_order=mdy."
            )
    except InputError as error:
        if text is None or _QUESTION.search(str(error)):
            raise
        return [text]
    return [dataclasses.replace(log, source=name)]
