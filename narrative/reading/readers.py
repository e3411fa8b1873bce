"""The two ways in: a source read as series, or as an event log."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from narrative.errors import InputError
from narrative.log import EventLog
from narrative.reading.containers.detection import read_table
from narrative.reading.containers.sources import source_name
from narrative.reading.logs.log_tables import log_in
from narrative.reading.series.series_tables import series_in
from narrative.reading.values.options import Options
from narrative.series import Series
from narrative.zones import zone_named


def read_series(
    source: Any,
    *,
    column: str | None = None,
    name_column: str | None = None,
    time_column: str | None = None,
    timezone: str | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header_line: int | None = None,
    sheet: str | None = None,
    missing: str | Sequence[str | float] | None = None,
) -> list[Series]:
    """Every series in `source`, or those that `column` names, each in time order.

    `source` is a path, "-" for standard input, an open file, a file's bytes, a list, an array, a
    dict of columns, or a pandas, Polars or Arrow object. The options are the flags of the same
    names in docs/input-files.md. Raises `InputError` for what is unreadable or ambiguous.

    >>> (sales,) = read_series(b"month;sales\\n2024M02;1 234,5\\n2024M01;:\\n")
    >>> sales.point(0), sales.point(1)
    ({'time': '2024-01', 'value': None}, {'time': '2024-02', 'value': 1234.5})
    """
    options = Options(
        column=column,
        name_column=name_column,
        time_column=time_column,
        timezone=timezone,
        date_order=date_order,
        decimal=decimal,
        encoding=encoding,
        delimiter=delimiter,
        header_line=header_line,
        sheet=sheet,
        missing=missing,
    )
    with _reading(source, options) as name:
        table = read_table(source, options)
        found = series_in(table, options)
    warnings = tuple(dict.fromkeys(table.warnings))
    return [
        dataclasses.replace(
            series,
            warnings=warnings,
            source=name,
            timezone=None if series.offsets is None else timezone,
        )
        for series in found
    ]


def read_log(
    source: Any,
    *,
    time_column: str | None = None,
    label_column: str | None = None,
    subject_column: str | None = None,
    end_column: str | None = None,
    duration_column: str | None = None,
    duration_unit: str | None = None,
    timezone: str | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header_line: int | None = None,
    sheet: str | None = None,
    missing: str | Sequence[str | float] | None = None,
    year: int | None = None,
) -> EventLog:
    """The events in `source`, which is any of the things that `read_series` takes.

    >>> log = read_log({"when": ["2 May 2024 9:00", "1 May 2024 9:00"], "what": ["tea", "Tea"]})
    >>> log.start_iso(0), log.label_names
    ('2024-05-01T09:00:00', ('tea',))
    """
    options = Options(
        time_column=time_column,
        label_column=label_column,
        subject_column=subject_column,
        end_column=end_column,
        duration_column=duration_column,
        duration_unit=duration_unit,
        timezone=timezone,
        date_order=date_order,
        decimal=decimal,
        encoding=encoding,
        delimiter=delimiter,
        header_line=header_line,
        sheet=sheet,
        missing=missing,
        year=year,
    )
    with _reading(source, options) as name:
        table = read_table(source, options)
        log = log_in(table, options)
    warnings = tuple(dict.fromkeys(table.warnings))
    return dataclasses.replace(log, warnings=warnings, source=name, timezone=timezone)


@contextlib.contextmanager
def _reading(source: Any, options: Options) -> Iterator[str]:
    """Gives the source's name, and puts it before any error."""
    if options.timezone is not None:
        zone_named(options.timezone)
    name = source_name(source)
    try:
        yield name
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
