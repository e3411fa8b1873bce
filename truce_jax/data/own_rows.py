"""The rows of a user's JSON Lines or CSV file of series and captions."""

import ast
import contextlib
import functools
import math
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from narrative.errors import InputError
from truce_jax.data.records import csv_records, json_records
from truce_jax.data.text import read_text

_EXAMPLE = '{"series": [3, 4, 9], "captions": ["rises at the end"]}'
_CAPTION_FIELD = re.compile(r"(caption|annotation|description)s?[ _]?\d*|texts")
_SERIES_FIELDS = ("series", "values")
_CLOCK_FIELDS = {"years": "year", "times": "time", "steps": "step"}
_MIN_POINTS = 3
_GAPS = ("", "null", "none", "nan", "na", "n/a")
_SPLITS = {name: name for name in ("train", "validation", "test")} | {"val": "validation"}
_NO_HEADER = (
    "there is no header with the columns series and caption. Give such a CSV file, "
    f"with a whole series in each cell, or JSON Lines such as {_EXAMPLE}."
)

Fields = list[tuple[str, Any]]  # Not a dict, since a header may repeat "caption".


class Row(NamedTuple):
    place: str  # the file and the line, for errors
    line: int
    id: str  # empty if it has none
    title: str
    clock: tuple[str, list[Any]] | None  # a heading such as "year", and a time for each value
    values: np.ndarray  # float64, with NaN for a gap
    captions: tuple[str, ...]
    split: str | None

    def check_length(self) -> None:
        if (count := np.count_nonzero(~np.isnan(self.values))) < _MIN_POINTS:
            raise InputError(
                f"{self.place}: the series has {count} values, and needs at least {_MIN_POINTS}. "
                "Give a whole series in each row."
            )


def read_rows(path: Path, *, captioned: bool = True) -> list[Row]:
    """If `captioned`, each row must have a field for captions, though it may be empty."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check config.data.path.")
    text = read_text(path)
    if text.lstrip().startswith(("{", "[")):
        records = json_records(text, path)
        return [_row([*record.items()], path, line, captioned) for line, record in records]
    rows, is_header = [], functools.partial(_is_header, captioned)
    for line, headings, cells in csv_records(text, path, is_header, _NO_HEADER):
        if any(map(str.strip, cells[len(headings) :])):
            raise InputError(
                f"{path}, line {line}: there are {len(cells)} cells under {len(headings)} "
                "headings. Put a cell that holds the delimiter in double quotes."
            )
        rows.append(_row([*zip(headings, cells, strict=False)], path, line, captioned))
    return rows


def _is_header(captioned: bool, names: list[str]) -> bool:
    has_captions = any(map(_CAPTION_FIELD.fullmatch, names))
    return any(name in names for name in _SERIES_FIELDS) and (has_captions or not captioned)


def _row(fields: Fields, path: Path, line: int, captioned: bool) -> Row:
    place = f"{path}, line {line}"
    fields = [(name.strip().lower(), value) for name, value in fields]
    if not any(name == "series" for name, _ in fields):
        fields = [("series" if name == "values" else name, value) for name, value in fields]
    named = {name: value for name, value in fields if value not in (None, "")}
    groups = [value for name, value in fields if _CAPTION_FIELD.fullmatch(name)]
    if "series" not in named or (captioned and not groups):
        raise InputError(f"{place}: give both series and captions, as in {_EXAMPLE}.")
    if [name for name, _ in fields].count("series") > 1:
        raise InputError(f"{place}: two columns are called series. Keep one.")
    split = str(named.get("split", "")).strip().lower()
    if split and split not in _SPLITS:
        raise InputError(f"{place}: the split {split!r} is not train, validation or test.")
    values = _values(named["series"], place)
    return Row(
        place=place,
        line=line,
        id=str(named.get("id", "")).strip(),
        title=str(named.get("title", "")).strip(),
        clock=None if captioned else _clock(named, len(values), place),
        values=values,
        captions=tuple(text for group in groups for text in _captions(group, place)),
        split=_SPLITS.get(split),
    )


def _clock(named: dict[str, Any], count: int, place: str) -> tuple[str, list[Any]] | None:
    field = next((name for name in _CLOCK_FIELDS if name in named), None)
    if field is None:
        return None
    times = named[field]
    if isinstance(times, str):
        times = [cell.strip(" '\"") for cell in _split_cell(times, place)]
    if not isinstance(times, list) or len(times) != count or None in times:
        raise InputError(f"{place}: give a list of {count} {field}, one for each value.")
    return _CLOCK_FIELDS[field], times


def _captions(value: Any, place: str) -> list[str]:
    if isinstance(value, str) and re.fullmatch(
        r"\s*\[\s*(['\"].*['\"])?\s*\]\s*", value, re.DOTALL
    ):
        with contextlib.suppress(ValueError, SyntaxError):  # pandas writes a list so in a cell
            value = ast.literal_eval(value.strip())
    texts = [text for text in (value if isinstance(value, list) else [value]) if text is not None]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{place}: the captions {value!r} are not text or a list of texts.")
    return [text.strip() for text in texts if text.strip()]


def _values(series: Any, place: str) -> np.ndarray:
    items = _split_cell(series, place) if isinstance(series, str) else series
    if not isinstance(items, list):
        raise InputError(f"{place}: the series is not a list of numbers, as in {_EXAMPLE}.")
    return np.array([_number(item, place) for item in items], np.float64)


def _split_cell(cell: str, place: str) -> list[str]:
    text = cell.strip().strip("[]()").strip()
    if ";" in text or "," not in text:
        return text.split(";") if ";" in text else text.split()
    # In "1,200, 1,350" or "950,1,000" some commas are inside numbers.
    if (", " in text and re.search(r"\d,\d", text)) or re.search(r",0\d", text):
        raise InputError(
            f"{place}: a comma in the series {cell[:30]!r} may be part of a number. "
            "Write numbers as 1200.5, with no thousands separator."
        )
    return text.split(",")


def _number(item: Any, place: str) -> float:
    if item is None or (isinstance(item, str) and item.strip().lower() in _GAPS):
        return math.nan
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if not isinstance(item, bool) and not math.isinf(value := float(item)):
            return value
    raise InputError(
        f"{place}: {str(item)[:30]!r} in the series is not a finite number. "
        "Write numbers as 1200.5, and a gap as null."
    )
