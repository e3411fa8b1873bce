"""Codes that stand for a missing value: those that the user names, and those such as -999."""

import dataclasses
import re
from collections.abc import Iterable

import numpy as np

from narrative.reading.values.cells import Cells
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table

# Runs of nines, the limits of 16 and 32 bits, and the fill values of NetCDF and GIS files.
_CODE = re.compile(
    r"-99(\.9+)?|-?(9{3,}(\.9+)?|99\.9{2,})|-(7{4,}|8{4,})|-?3276[78]|65535|-?214748364[78]"
    r"|4294967295|-?1e\+[23]0|9\.9692\d*e\+36|-?3\.40\d*e\+38"
)
_DOUBTFUL = (99, 99.9)  # Percentages do reach these, so one spike is only pointed out.


def named_codes(options: Options) -> tuple[list[str], list[float]]:
    """What --missing names: its words, and its numbers."""
    given = () if options.missing is None else options.missing
    words, numbers = [], []
    for code in given.split(",") if isinstance(given, str) else np.ravel(given).tolist():
        try:
            numbers.append(float(str(code).replace("−", "-")))
        except ValueError:
            words.append(str(code).strip())
    return [word for word in words if word.lower() != "none"], numbers


def empty_cells(table: Table, columns: Iterable[int], codes: Iterable[str | float]) -> None:
    """Empties the cells that hold one of `codes`."""
    for code in codes:
        spelled = (code if isinstance(code, str) else f"{code:.15g}").encode(errors="replace")
        for column in columns:
            cells = table.columns[column]
            if isinstance(cells, Cells):
                rows = np.flatnonzero(cells.ends - cells.starts == len(spelled))
                for offset, byte in enumerate(spelled):
                    rows = rows[
                        np.frombuffer(cells.data, "u1")[cells.starts[rows] + offset] == byte
                    ]
                table.columns[column] = cells = dataclasses.replace(cells, ends=cells.ends.copy())
                cells.ends[rows] = cells.starts[rows]
            elif isinstance(cells, np.ndarray) and not isinstance(code, str):
                table.columns[column] = np.where(cells == code, np.nan, cells)


@dataclasses.dataclass
class CodeFinder:
    """Takes the codes out of one series after another, then warns once of each."""

    table: Table
    options: Options
    _rows: dict[tuple[float, bool], list[np.ndarray]] = dataclasses.field(default_factory=dict)

    def cleaned(self, values: np.ndarray, rows: int | slice | np.ndarray) -> np.ndarray:
        """`values`, which come from these rows of the table, with NaN in place of codes."""
        if self.options.missing is not None:
            return np.where(np.isin(values, named_codes(self.options)[1]), np.nan, values)
        for code, far in _codes_in(values):
            found = values == code
            # True spikes seldom reach the very same height twice.
            sure = far and (code not in _DOUBTFUL or (found[1:] > found[:-1]).sum() + found[0] > 1)
            places = np.arange(len(self.table))[rows] if isinstance(rows, slice) else rows
            self._rows.setdefault((code, sure), []).append(
                np.broadcast_to(places, values.shape)[found]
            )
            values = np.where(found, np.nan, values) if sure else values
        return values

    def warn(self, where: str) -> None:
        for (code, sure), rows in self._rows.items():
            advice = (
                "taken as a code for missing. If it is a true value, pass --missing=none"
                if sure
                else f"read as a value. If it stands for missing, pass --missing={code!r}"
            ).removesuffix(".0")
            self.table.warn(np.unique(np.concatenate(rows)), f"with {code:.10g} {where}, {advice}")
        self._rows.clear()


def _codes_in(values: np.ndarray) -> list[tuple[float, bool]]:
    """The codes among the extremes, each with whether it lies far outside the other values."""
    codes: list[float] = []
    while True:
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        more = [x for x in {low, high} if x in _DOUBTFUL or _CODE.fullmatch(f"{x:.10g}")]
        if not more:
            break
        codes += more
        rest = np.where(np.isin(values, more), np.nan, values)
        if np.isnan(rest).all():
            return [(code, True) for code in codes if not 0 < code < 9999]
        values = rest
    found = []
    for code in sorted(codes):
        gap = max(low - code, code - high)
        far = gap > max(abs(code), high - low) / 2 or code < 0 <= low
        if far or code <= -999:
            found.append((code, far))
    return found
