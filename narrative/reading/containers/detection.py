"""Tells the kind of a file from its content, never from its name, and reads it as a table."""

import codecs
import io
import re
import warnings
from typing import Any

import numpy as np

from narrative.errors import InputError
from narrative.files import decoded
from narrative.reading.containers import sources
from narrative.reading.containers.json_tables import is_json, json_table
from narrative.reading.containers.masked_tables import masked_table
from narrative.reading.containers.objects import object_table
from narrative.reading.containers.workbooks import xlsx_table
from narrative.reading.containers.xes import declared_encoding, xes_table
from narrative.reading.tables import grid
from narrative.reading.tables.dialect import find_delimiter
from narrative.reading.tables.layout import find_table
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table, quoted

_REFUSED = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook. Save it as xlsx or CSV",
    b"%PDF-": "a PDF document. Export the table as CSV",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or use gzip",
    b"SQLite format 3": "an SQLite database. Export the table as CSV",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run git lfs pull",
}
_BINARY = {b"\x93NUMPY": "NumPy", b"PAR1\x15": "Parquet", b"PK\x03\x04": "xlsx"}
_MARKUP = re.compile(rb"\s*<(\?xml|!DOCTYPE|!--|html|table|(\w+:)?log\b)", re.IGNORECASE)


def read_table(source: Any, options: Options) -> Table:
    if sources.is_file(source):
        data = sources.read_bytes(source)
        for start in filter(data.startswith, _REFUSED):
            raise InputError(f"is {_REFUSED[start]}.")
        kind = next(map(_BINARY.get, filter(data.startswith, _BINARY)), None)
        table = _binary_table(data, kind, options) if kind else _text_table(data, options)
        table.warnings[:0] = table.flaws
    else:
        table = object_table(source)
    return table if options.reveal else masked_table(table)


def _text_table(data: bytes, options: Options) -> Table:
    data, flaws = decoded(data, options.encoding or declared_encoding(data), strict=True)
    if not data.isascii():  # Files that were joined have a byte-order mark each.
        data = data.replace(b"\n" + codecs.BOM_UTF8, b"\n")
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data.replace(b"\0", b" ")
    if _MARKUP.match(data):
        table = xes_table(data.lstrip())
    elif options.delimiter is None and is_json(data):
        table = json_table(data)
    else:
        rows = grid.split(data, find_delimiter(data, options)).with_empty_cells()
        table = find_table(rows, options.header_line)
    table.flaws += flaws
    return table


def _binary_table(data: bytes, kind: str, options: Options) -> Table:
    try:
        with warnings.catch_warnings(action="ignore"):
            if kind == "xlsx":
                return xlsx_table(data, options)
            return object_table(_array(data) if kind == "NumPy" else _parquet_frame(data))
    except InputError:
        raise
    except Exception as error:  # Other libraries fail on damaged files with errors of every type.
        cause = quoted(str(error))
        raise InputError(f"is a damaged {kind} file ({cause}). Save it again.") from None


def _array(data: bytes) -> np.ndarray:
    if b"'|O'" in data[: data.find(b"}")]:
        raise InputError("holds pickled objects, which are never loaded. Save numbers instead.")
    return np.load(io.BytesIO(data), allow_pickle=False)


def _parquet_frame(data: bytes) -> Any:
    file = sources.extra("pyarrow.parquet", "parquet").ParquetFile(io.BytesIO(data))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    sources.check_size(sum(group.total_byte_size for group in groups))
    sources.check_cells(file.metadata.num_rows * file.metadata.num_columns)
    frame = file.read(use_threads=False)
    frame.validate(full=True)
    return frame
