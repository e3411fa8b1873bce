"""Codes that stand for a missing value: those that the user names, and those such as -999."""

import dataclasses
import re
from collections.abc import Iterable

import numpy as np

from narrative.errors import InputError
from narrative.reading.values import conventions
from narrative.reading.values.cells import Cells
from narrative.reading.values.numerals import CURRENCY
from narrative.reading.values.options import NONE, Options
from narrative.reading.values.table import Table, listed, quoted

# The fill values of NetCDF and GIS files, which nothing measured comes near.
_FILL = re.compile(r"-?1e\+[23]0|9\.9692\d*e\+36|-?3\.40\d*e\+38")
# Runs of nines, and the limits of 16 and 32 bits.
_CODE = re.compile(
    r"-9\.9{2,}|-?9{2,}(\.9+)?|-(7{4,}|8{4,})|-?3276[78]|65535|-?214748364[78]|4294967295|"
    + _FILL.pattern
)
_EVERY_CODE = "codes"
_SAYS_MISSING = re.compile(r"missing|no[ _]?data|fill[ _]?value|not available|manquant", re.I)


def named_codes(options: Options) -> tuple[list[str], list[float]]:
    """What --missing names: its words, and its numbers."""
    given = () if options.missing is None else options.missing
    words, numbers = [], []
    for code in given.split(",") if isinstance(given, str) else np.ravel(given).tolist():
        try:
            numbers.append(float(str(code).replace("−", "-")))
        except ValueError:
            words.append(str(code).strip())
    return [word for word in words if word.lower() not in (NONE, _EVERY_CODE)], numbers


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


class CodeFinder:
    """Takes the codes out of one series after another, then warns once of each."""

    def __init__(self, table: Table, options: Options) -> None:
        self._table, self._options = table, options
        self._found: dict[float, dict[str, np.ndarray]] = {}
        lines = " ".join(filter(_SAYS_MISSING.search, table.notes.splitlines()))
        numbers = map(float, re.findall(r"(?<![\w.-])-?\d+(?:\.\d+)?", lines))
        self._stated = {number for number in numbers if number < 0 or _is_code(number)}

    def cleaned(
        self, values: np.ndarray, rows: np.ndarray, name: str, unit: str | None
    ) -> np.ndarray:
        """`values`, which come from these rows of the table, with NaN in place of codes."""
        asked = self._options.missing
        every_code = isinstance(asked, str) and asked == _EVERY_CODE
        if asked is not None and not every_code:
            return np.where(np.isin(values, named_codes(self._options)[1]), np.nan, values)
        codes, low, high = self._extreme_codes(values)
        for code in codes:
            found, stated = values == code, code in self._stated
            far = not max(low - code, code - high) <= max(abs(code), high - low) / 2
            if not (far or code < 0 <= low or (stated and code < 0)):
                continue
            if stated or every_code or _is_impossible(code, low, name, unit):
                self._found.setdefault(code, {})[name] = rows[found]
                values = np.where(found, np.nan, values)
            elif not (np.isnan(low) or _is_plain_peak(code, found, name, unit)):
                raise InputError(
                    f"{self._table.place(rows[found.argmax()])}: {code:.10g} in {quoted(name)} "
                    "could be a true value or a code for missing. Pass --missing=none to keep it, "
                    f"--missing={code:.10g} to drop it, or --missing={_EVERY_CODE} to drop every "
                    "such value that lies far from the rest of its series."
                )
        return values

    def warn(self) -> None:
        for code, rows in self._found.items():
            self._table.warn(
                np.unique(np.concatenate(list(rows.values()))),
                f"with {code:.10g} in {listed(list(rows), 4)}, taken as a code for missing. If it "
                "is a true value, pass --missing=none",
            )

    def _extreme_codes(self, values: np.ndarray) -> tuple[list[float], float, float]:
        """The codes at either end, and the range of the other values, which is NaN without any."""
        codes: list[float] = []
        while True:
            low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
            if not (more := [x for x in {low, high} if x in self._stated or _is_code(x)]):
                return sorted(codes), low, high
            codes += more
            values = np.where(np.isin(values, more), np.nan, values)


def _is_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.10g}"))


def _is_impossible(code: float, lowest: float, name: str, unit: str | None) -> bool:
    """Whether a measure cannot take the value. Money and changes may always turn negative."""
    if _FILL.fullmatch(f"{code:.10g}"):
        return True
    if name in conventions.SIGNED or re.fullmatch(CURRENCY, unit or ""):
        return False
    bounds = [ends for names, ends in conventions.BOUNDS.items() if name in names]
    if any(not low <= code <= high for low, high in bounds):
        return True
    frost = code > -99 and any(low < 0 for low, _ in bounds)
    return code < 0 and not lowest < 0 and not frost


def _is_plain_peak(code: float, found: np.ndarray, name: str, unit: str | None) -> bool:
    """A percentage tops out just under 100, and anything may reach 99 once."""
    spells = np.count_nonzero(np.diff(found, prepend=False) & found)
    percentage = unit == "%" or name in conventions.PERCENTAGE
    return 0 < code < 100 if percentage else code in (99, 99.9) and spells == 1
