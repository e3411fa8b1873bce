"""The rows of an xlsx workbook's sheet, as a spreadsheet program would show them."""

import datetime
import io
import re
from typing import Any
from zipfile import ZipFile

from narrative.errors import InputError
from narrative.reading.containers.objects import text_of
from narrative.reading.containers.sources import check_cells, check_size, extra
from narrative.reading.tables.grid import Grid
from narrative.reading.tables.layout import find_table
from narrative.reading.values.kinds import TYPED, cell_kind
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table, fold, listed, offer, quoted

_FORMULA = re.compile(
    rb'<c r="([A-Z]+\d+)"([^<>]*)>\s*<f\b[^<>]*(?:/>|>[^<]*</f>)\s*(?:<v>([^<]*))?'
)


def xlsx_table(data: bytes, options: Options) -> Table:
    archive = ZipFile(io.BytesIO(data))
    if not any(name.startswith("xl/") for name in archive.namelist()):
        raise InputError("is a zip archive, but not an xlsx workbook. Unpack it, or save as CSV.")
    check_size(sum(member.file_size for member in archive.infolist()), len(data))
    parts = (archive.read(name) for name in archive.namelist() if not name.startswith("xl/media/"))
    if any(b"<!ENTITY" in part.replace(b"\0", b"") for part in parts):
        raise InputError("declares XML entities, which are not expanded. Save it as CSV.")
    book = extra("openpyxl", "xlsx").load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    name, rivals = _choose_sheet(sheets, options.sheet)
    rows = _rows(sheets[name])
    flaws = _empty_unsaved_formulas(archive, sheets[name], rows)
    with Table([], [], flaws=flaws).explaining_errors():
        table = find_table(Grid.of(rows), options.header_line, "row")
    table.flaws, table.day_zero = flaws, book.epoch.date().isoformat()
    if rivals:
        table.warnings.append(f"Sheet {quoted(name)} is read. For {listed(rivals)}, pass --sheet.")
    return table


def _choose_sheet(sheets: dict[str, Any], wanted: str | None) -> tuple[str, list[str]]:
    """The sheet to read, and the others with data. A sheet of notes is passed over."""
    if wanted is not None:
        if named := [name for name in sheets if fold(name) == fold(wanted)]:
            return named[0], []
        raise InputError(f"--sheet: no sheet is named {quoted(wanted)}. {offer(wanted, [*sheets])}")
    typed = {
        name: sum(any(cell_kind(cell) in TYPED for cell in row) for row in _rows(sheet, 100))
        for name, sheet in sheets.items()
    }
    shown = [name for name in sheets if sheets[name].sheet_state == "visible" and typed[name]]
    most = max(typed[name] for name in shown or sheets)
    best = next(name for name in shown or sheets if typed[name] * 3 >= most)
    return best, [name for name in sheets if name != best and typed[name] > 1]


def _empty_unsaved_formulas(zipped: ZipFile, sheet: Any, rows: list[list[str]]) -> list[str]:
    """Empties the formulas that no program has worked out, and gives a warning if there are any.

    openpyxl saves them without a value. XlsxWriter saves 0, and asks for a recalculation.
    """
    content = zipped.read(sheet._worksheet_path)
    pending = re.search(rb'fullCalcOnLoad="(1|true)"', zipped.read("xl/workbook.xml"))
    formulas = _FORMULA.findall(content) if b"</f>" in content else []
    zeros = pending and all(value == b"0" for _, _, value in formulas)
    # A formula whose result is the empty text has no value either, but is marked as text.
    cells = [c.decode() for c, rest, v in formulas if zeros or not (v or b't="str"' in rest)]
    for row, column in map(extra("openpyxl.utils", "xlsx").coordinate_to_tuple, cells):
        rows[row - 1][column - 1] = ""
    return [
        f"The formulas in {len(cells)} of the cells, such as {first}, have no saved values and "
        "count as empty. Open the workbook in a spreadsheet program and save it."
        for first in cells[:1]
    ]


def _rows(sheet: Any, most: int | None = None) -> list[list[str]]:
    sheet.reset_dimensions()  # Some programs write wrong ones.
    rows, count = [], 0
    for row in sheet.iter_rows(max_row=most):
        count += len(row) + 10
        check_cells(count * 10)
        rows.append([_cell_text(cell) for cell in row])
    return rows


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
