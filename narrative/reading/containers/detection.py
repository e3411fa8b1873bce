"""Tells the kind of a file from its content, never from its name, and reads it as a table."""

import re
from typing import Any

from narrative.errors import InputError
from narrative.files import decoded
from narrative.reading.containers import sources
from narrative.reading.containers.json_tables import is_json, json_table
from narrative.reading.containers.masked_tables import masked_table
from narrative.reading.containers.objects import object_table
from narrative.reading.containers.xes import declared_encoding, xes_table
from narrative.reading.tables import grid
from narrative.reading.tables.alignment import with_empty_cells
from narrative.reading.tables.dialect import find_delimiter
from narrative.reading.tables.layout import find_table
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table

_REFUSED = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook. Save it as xlsx or CSV",
    b"%PDF-": "a PDF document. Export the table as CSV",
    b"BZh91AY": "packed with bzip2. Unpack it, or use gzip",
    b"\xfd7zXZ": "packed with xz. Unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or use gzip",
    b"SQLite format 3": "an SQLite database. Export the table as CSV",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run git lfs pull",
}
_MARKUP = re.compile(rb"\s*<(\?xml|!DOCTYPE|!--|html|table|(\w+:)?log\b)", re.IGNORECASE)


def read_table(source: Any, options: Options) -> Table:
    table = _any_table(source, options)
    return table if options.reveal else masked_table(table)


def _any_table(source: Any, options: Options) -> Table:
    if not sources.is_file(source):
        return object_table(source)
    data = sources.read_bytes(source)
    if data.startswith((b"\x93NUMPY", b"PAR1\x15", b"PK\x03\x04")):
        from narrative.reading.containers import binary

        if data.startswith(b"PK"):
            return binary.xlsx_table(data, options)
        return binary.parquet_table(data) if data.startswith(b"PAR1") else binary.npy_table(data)
    for start, what in _REFUSED.items():
        if data.startswith(start):
            raise InputError(f"is {what}.")
    data, warnings = decoded(data, options.encoding or declared_encoding(data), strict=True)
    data = sources.plain_lines(data)
    table = _text_table(data, options)
    table.warnings[:0] = warnings
    table.flaws += warnings
    return table


def _text_table(data: bytes, options: Options) -> Table:
    if _MARKUP.match(data):
        return xes_table(data.lstrip())
    if options.delimiter is None and is_json(data):
        return json_table(data)
    if not data.endswith(b"\n"):
        data += b"\n"
    rows = with_empty_cells(grid.split(data, find_delimiter(data, options)))
    return find_table(rows, options.header_line)
