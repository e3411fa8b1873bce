"""Tables from workbooks, Parquet and NumPy files."""

import contextlib
import datetime
import importlib
import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np

from narrative.errors import InputError
from narrative.reading.containers.objects import array_table, object_table, text_of
from narrative.reading.containers.sources import check_size
from narrative.reading.tables.grid import Grid
from narrative.reading.tables.layout import find_table
from narrative.reading.values import limits
from narrative.reading.values.kinds import TYPED, cell_kind
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table, fold, listed, offer, quoted

_FORMULA = re.compile(
    rb'<c r="([A-Z]+\d+)"([^<>]*)>\s*<f\b[^<>]*(?:/>|>[^<]*</f>)\s*(?:<v>([^<]*))?'
)


def npy_table(data: bytes) -> Table:
    stream = io.BytesIO(data)
    with _damage_reported("NumPy"):
        old = np.lib.format.read_magic(stream) == (1, 0)
        read = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        shape, fortran, dtype = read(stream)
        if dtype.hasobject:
            raise InputError("holds pickled objects, which are never loaded. Save numbers instead.")
        flat = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
        array = flat.reshape(shape, order="F" if fortran else "C")
    if not array.size:
        raise InputError("holds no values.")
    return array_table(array)


def parquet_table(data: bytes) -> Table:
    parquet = _extra("pyarrow.parquet", "parquet")
    with _damage_reported("Parquet"):
        file = parquet.ParquetFile(io.BytesIO(data))
        facts = file.metadata
        check_size(sum(facts.row_group(i).total_byte_size for i in range(facts.num_row_groups)))
        _check_cells(facts.num_rows * facts.num_columns)
        frame = file.read(use_threads=False)
        frame.validate(full=True)
        return object_table(frame)


def xlsx_table(data: bytes, options: Options) -> Table:
    with _damage_reported("xlsx"):
        _check_archive(data)
        book = _extra("openpyxl", "xlsx").load_workbook(
            io.BytesIO(data), read_only=True, data_only=True
        )
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        for sheet in sheets.values():
            sheet.reset_dimensions()  # Some programs write wrong ones.
        name, rivals = _choose_sheet(sheets, options.sheet)
        rows = list(_rows(sheets[name]))
        flaws = _without_unsaved_formulas(data, sheets[name], rows)
    with Table([], [], flaws=flaws).explaining_errors():
        table = find_table(Grid.of(rows), options.header_line, "row")
    table.flaws, table.warnings = flaws, flaws + table.warnings
    table.day_zero = book.epoch.date().isoformat()
    if rivals:
        table.warnings.append(f"Sheet {quoted(name)} is read. For {listed(rivals)}, pass --sheet.")
    return table


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not any(name.startswith("xl/") for name in archive.namelist()):
            raise InputError(
                "is a zip archive, but not an xlsx workbook. Unpack it, or save as CSV."
            )
        check_size(sum(member.file_size for member in archive.infolist()), len(data))
        for member in archive.infolist():
            if member.filename.startswith("xl/media/"):
                continue
            with archive.open(member) as part:
                tail = b""
                while block := part.read(1 << 22):
                    if b"<!ENTITY" in (tail := tail[-32:] + block).replace(b"\0", b""):
                        raise InputError(
                            "declares XML entities, which are not expanded. Save it as CSV."
                        )


def _choose_sheet(sheets: dict[str, Any], wanted: str | None) -> tuple[str, list[str]]:
    """The sheet to read, and the others with data. A sheet of notes is passed over."""
    if wanted is not None:
        for name in sheets:
            if fold(name) == fold(wanted):
                return name, []
        raise InputError(
            f"--sheet: no sheet is named {quoted(wanted)}. {offer(wanted, list(sheets))}"
        )
    typed = {
        name: sum(any(cell_kind(cell) in TYPED for cell in row) for row in _rows(sheet, 100))
        for name, sheet in sheets.items()
    }
    shown = [name for name in sheets if sheets[name].sheet_state == "visible" and typed[name]]
    most = max(typed[name] for name in shown or sheets)
    best = next(name for name in shown or sheets if typed[name] * 3 >= most)
    return best, [name for name in sheets if name != best and typed[name] > 1]


def _without_unsaved_formulas(data: bytes, sheet: Any, rows: list[list[str]]) -> list[str]:
    """Empties the formulas that no program has worked out, and gives a warning if there are any.

    openpyxl saves them without a value. XlsxWriter saves 0, and asks for a recalculation.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        content = archive.read(sheet._worksheet_path)
        pending = re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml"))
    formulas = _FORMULA.findall(content) if b"</f>" in content else []
    zeros = pending and all(value == b"0" for _, _, value in formulas)
    # A formula whose result is the empty text has no value either, but is marked as text.
    cells = [c.decode() for c, rest, v in formulas if zeros or not (v or b't="str"' in rest)]
    for cell in cells:
        row, column = _extra("openpyxl.utils", "xlsx").coordinate_to_tuple(cell)
        rows[row - 1][column - 1] = ""
    warning = (
        f"The formulas in {len(cells)} of the cells, such as {''.join(cells[:1])}, have no saved "
        "values and count as empty. Open the workbook in a spreadsheet program and save it."
    )
    return [warning] if cells else []


def _rows(sheet: Any, most: int | None = None) -> Iterator[list[str]]:
    count = 0
    for row in sheet.iter_rows(max_row=most):
        count += len(row) + 10
        _check_cells(count * 10)
        yield [_cell_text(cell) for cell in row]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.datetime) and "h" not in cell.number_format.lower():
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float | int) and not isinstance(value, bool) and "%" in cell.number_format:
        # Only a bare % scales the value: not one that is quoted, escaped or used for padding.
        scaled = "%" in re.sub(r'"[^"]*"|[\\_*].|\[.*?]', "", cell.number_format)
        if scaled or re.search(r"(?<![_*])%", cell.number_format):
            return f"{value * (100 if scaled else 1):.15g}%"
    return text_of(value)


def _check_cells(count: int) -> None:
    if count > limits.MAX_CELLS:
        raise InputError("has more cells than the limit allows. Split it.")


def _extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"reading {extra} needs an extra. Run: pip install 'truce-jax[{extra}]'"
        ) from None


@contextlib.contextmanager
def _damage_reported(kind: str) -> Iterator[None]:
    """Other libraries fail on damaged files with errors of every type."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"is a damaged {kind} file ({quoted(str(error))}). Save it again."
        ) from None
