"""Numbers as people write them: 1,234.5, 1 234,5 €, (12), −3e2, 45%."""

import dataclasses
import functools
import re

import numpy as np

from narrative.errors import InputError
from narrative.reading.values import conventions
from narrative.reading.values.cells import Cells, read_digits
from narrative.reading.values.table import Table, listed, quoted

MISSING = frozenset(
    {"", ".", "..", "...", "…", ":", "-", "--", "---", "–", "—", "?", "*", "***", "****", "\\n"}
    | {"na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "nat", "nd", "n/d", "n.d."}
    | {"null", "none", "nil", "missing", "undefined", "unknown", "unavailable", ": c", ": z", ": u"}
)
CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿¢]|USD|EUR|GBP|CHF|JPY|CAD|AUD|CNY|INR|SEK|NOK|DKK|kr\.?|zł)"
UNIT = (
    r"(?:[%‰]|°\s?[CF]?|℃|[kMG]?Wh?|[kmµ]?g|[kcm]m|km/h|m/s|mph|lbs?|[hk]?Pa|m?bar|m?V|mA|k?Hz"
    r"|[mµn]?s|min|[KkMGT]i?B|pp[mb]|bpm|rpm|dB[mA]?|kcal|m[²³]|lx)"
)
_NUMBER = re.compile(
    rf"[*†]*(?P<before>[-+(]? ?(?P<currency>{CURRENCY})? ?[-+(]?)"
    r"(?P<body>[0.,](?:[0.,' ]*[0.,])?)(?:[eE](?P<exponent>[-+]?0{1,3}))?"
    r"(?P<scale>[kKMGT](?![a-zA-Z])|B(?![a-zA-Z])| ?(?:bn|Mio\.?|Mrd\.?)| [kM]\b"
    r"|(?(currency) ?[mbKB]\b|(?!)))?"  # Without a currency, these may be metres or kelvins.
    rf"(?P<after>\)? ?(?P<unit>{CURRENCY}|{UNIT})?[-)]?)"
    # The marks of statistical and weather offices: provisional, estimated...
    r"(?: (?:[bepru]|ep|bp|be)| ?[*#†‡]{1,3}| ?[EPR]|[epr]| ?[(\[][beprBEPR][)\]])?"
)
_PLAIN = str.maketrans("−–‐‑\xa0\u202f\u2009’", "----   '")
_WIDE_DIGIT = re.compile(rb"\xef\xbc[\x90-\x99]")  # as East Asian keyboards type them
_NARROW = {code + 0xFEE0: code for code in range(ord("!"), ord("~"))}
_BODIES = {
    mark: re.compile(rf"(0*|0{{1,3}}([{group}' ])(?:00\2)*(?:000\2)*000)(?:[{mark}](0*))?")
    for mark, group in (".,", ",.")
}
_SCALES = {3: "k K", 6: "M m Mio", 9: "B b bn G Mrd", 12: "T"}
_POWERS = {suffix: power for power, suffixes in _SCALES.items() for suffix in suffixes.split()}
_MARKS = {"point": ".", "comma": ","}
_EXACT_DIGITS = 15  # up to here, an integer over a power of ten is the correctly rounded value


@dataclasses.dataclass(frozen=True)
class NumberShape:
    digits: tuple[int, ...]  # byte positions
    decimals: dict[str, int]  # digits after the mark, for each decimal mark that makes sense
    exponent: tuple[int, ...]
    negative_exponent: bool
    negative: bool
    unit: str | None
    power: int  # of ten, which a suffix such as K adds


@dataclasses.dataclass(frozen=True, eq=False)
class Numbers:
    values: np.ndarray
    unreadable: np.ndarray  # a mask of cells that are neither numbers nor a sign for missing
    unit: str | None = None


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING


@functools.lru_cache(maxsize=4096)
def number_shape(shape: bytes) -> NumberShape | None:
    match = _NUMBER.fullmatch(shape.decode(errors="replace").translate(_PLAIN).strip())
    if not match or "0" not in match["body"]:
        return None
    signs = re.sub(r"[^-+()]", "", match["before"] + match["after"])
    bodies = {mark: body.fullmatch(match["body"]) for mark, body in _BODIES.items()}
    decimals = {mark: len(body[3] or "") for mark, body in bodies.items() if body}
    if signs not in ("", "+", "-", "()") or not decimals:
        return None
    positions = tuple(i for i, byte in enumerate(shape) if byte == ord("0"))
    count = match["body"].count("0")
    if match["exponent"] and len(set(decimals.values())) > 1:
        decimals = {mark: places for mark, places in decimals.items() if places}
    return NumberShape(
        digits=positions[:count],
        decimals=decimals,
        exponent=positions[count:],
        negative_exponent="-" in (match["exponent"] or ""),
        negative=signs in ("-", "()"),
        unit=match["currency"] or match["unit"],
        power=_POWERS.get((match["scale"] or "").strip(" ."), 0),
    )


def read_numbers(table: Table, column: int, decimal: str | None) -> Numbers:
    """A column's numbers. The decimal mark is decided once, from the whole column."""
    cells = table.columns[column]
    if isinstance(cells, np.ndarray):
        values = cells.astype(np.float64)
        infinite = np.isinf(values)
        values[infinite] = np.nan
        return Numbers(values, infinite)
    if not isinstance(cells, Cells):
        return Numbers(np.full(len(cells), np.nan), np.ones(len(cells), bool))
    mark = _MARKS[decimal] if decimal else "."
    cells, letter = _without_unit_letter(table, column, cells)
    seen = _Reading(cells, mark)
    if seen.unreadable.any() and _WIDE_DIGIT.search(cells.data):
        cells = Cells.of([text.translate(_NARROW) for text in cells.texts()])
        seen = _Reading(cells, mark)
    if len(seen.units) > 1:
        raise InputError(
            f"column {quoted(table.names[column])} mixes units ({listed(list(seen.units))}), from "
            f"{table.place(sorted(seen.units.values())[1])}. Convert it to one unit."
        )
    if decimal and (row := seen.proofs.get("," if mark == "." else ".")) is not None:
        raise InputError(
            f"{table.place(row)}: {table.quote(column, row)} is not a number with "
            f"--decimal={decimal}. Check that flag."
        )
    if not decimal and _decimal_mark(table, column, seen) != mark:
        seen = _Reading(cells, ",")
    return Numbers(seen.values, seen.unreadable, next(iter(seen.units), letter))


def _without_unit_letter(table: Table, column: int, cells: Cells) -> tuple[Cells, str | None]:
    """The K of kelvins and the B of bytes, under such names, are no thousands or billions."""
    for letter, names in (("K", conventions.TEMPERATURE), ("B", conventions.BYTES)):
        if table.names[column] in names and cells.filled.any():
            lasts = np.frombuffer(cells.data, np.uint8)[cells.ends[:, None] - [2, 1]]
            marked = cells.filled & (lasts[:, 1] == ord(letter)) & (lasts[:, 0] <= ord("9"))
            if marked.any():
                return dataclasses.replace(cells, ends=cells.ends - marked), letter
    return cells, None


class _Reading:
    """Cells read with one decimal mark, and the first row of each sort that bears on the mark."""

    def __init__(self, cells: Cells, mark: str) -> None:
        self.values, self.unreadable = np.full(len(cells), np.nan), np.zeros(len(cells), bool)
        self.proofs: dict[str, int] = {}  # only this mark fits
        self.doubts: dict[str, int] = {}  # 1,234 or 1.234
        self.units: dict[str, int] = {}
        self.hundreds = False  # whole numbers of two or three digits
        for shape, rows, matrix in cells.shapes():
            if form := number_shape(shape):
                self._note(form, matrix, rows.start if isinstance(rows, slice) else int(rows[0]))
                if mark in form.decimals:
                    self.values[rows] = _values(form, matrix, form.decimals[mark])
            else:
                self.unreadable[rows] = not is_missing(shape.decode(errors="replace"))
        infinite = np.isinf(self.values)
        self.values[infinite], self.unreadable[infinite] = np.nan, True

    def _note(self, form: NumberShape, matrix: np.ndarray, row: int) -> None:
        if form.unit:
            self.units.setdefault(form.unit, row)
        likeliest = max(form.decimals, key=form.decimals.__getitem__)
        if len(form.decimals) > 1 and not form.decimals[likeliest]:
            self.hundreds |= 1 < len(form.digits) < 4
        elif len(form.decimals) == 1 or (matrix[:, form.digits[0]] == ord("0")).any():
            self.proofs.setdefault(likeliest, row)  # No thousands start with a zero.
        else:
            self.doubts.setdefault(likeliest, row)


def _values(form: NumberShape, matrix: np.ndarray, decimals: int) -> np.ndarray:
    if len(form.digits) <= _EXACT_DIGITS and not form.exponent:
        values = read_digits(matrix, form.digits) * 10.0**form.power / 10.0**decimals
    else:  # Spelled plainly, as in 1234.5e-03, it is rounded correctly.
        marks = b".e" + b"-" * form.negative_exponent + b"0"
        places = [len(form.digits) - decimals] + [len(form.digits)] * (len(marks) - 1)
        text = np.insert(matrix.take(form.digits + form.exponent, axis=1), places, list(marks), 1)
        values = text.view(f"S{text.shape[1]}").ravel().astype(np.float64) * 10.0**form.power
    return -values if form.negative else values


def _decimal_mark(table: Table, column: int, seen: _Reading) -> str:
    if len(seen.proofs) == 1 or not (seen.proofs or seen.doubts):
        return next(iter(seen.proofs), ".")
    name = quoted(table.names[column])
    if seen.proofs:
        examples = [f"{table.quote(column, r)} at {table.place(r)}" for r in seen.proofs.values()]
        raise InputError(
            f"column {name} mixes decimal points and decimal commas: {' and '.join(examples)}. "
            "Write them all one way."
        )
    usual = "," if table.delimiter == ";" else "."
    (written, row), *others = seen.doubts.items()
    # Whole numbers beside ones with exactly three decimals suggest thousands: 987, then 1.024.
    typed = table.delimiter is None and table.place_word != "line"
    as_decimals = written == usual and not others and (typed or not seen.hundreds)
    if as_decimals and written == "." and table.delimiter in (None, ","):
        return "."
    if len(elsewhere := _marks_proved_in(table)) == 1:
        return next(iter(elsewhere))
    # Dollars and pounds have commas for thousands, whatever the delimiter.
    in_dollars = seen.units.keys() & {"$", "£"}
    if written == "," and (in_dollars or (table.delimiter == "," and seen.hundreds and not others)):
        return "."
    if as_decimals and written == ",":
        table.warnings.append(
            f"In {name}, the comma of {table.quote(column, row)} is read as a decimal mark, as is "
            "usual between semicolons. If it marks thousands, pass --decimal=point."
        )
    if as_decimals:
        return usual
    raise InputError(
        f"{table.place(row)}: in column {name}, the {'comma' if written == ',' else 'point'} of "
        f"{table.quote(column, row)} could mark decimals or thousands. Pass --decimal=point or "
        "--decimal=comma."
    )


def _marks_proved_in(table: Table) -> set[str]:
    samples = (table.sample(column) for column in range(min(len(table.columns), 30)))
    return {mark for s in samples if isinstance(s, Cells) for mark in _Reading(s, ".").proofs}
