"""The rows of a user's JSON Lines or CSV file of series and captions."""

import ast
import contextlib
import csv
import dataclasses
import io
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from narrative.errors import InputError
from truce_jax.data.text import read_text

_EXAMPLE = '{"series": [3, 4, 9], "captions": ["rises at the end"]}'
_CAPTION_FIELD = re.compile(r"(caption|annotation)s?[ _]?\d*")
_GAPS = ("", "null", "none", "nan", "na", "n/a")
_SPLITS = {name: name for name in ("train", "validation", "test")} | {"val": "validation"}
_DELIMITERS = ",;\t|"

Fields = list[tuple[str, Any]]  # Not a dict, since a header may repeat "caption".


@dataclasses.dataclass(frozen=True, kw_only=True)
class Row:
    place: str  # the file and the line, for errors
    line: int
    id: str | None
    values: np.ndarray  # float64, with NaN for a gap
    captions: tuple[str, ...]
    split: str | None


def read_rows(path: Path) -> list[Row]:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check config.data.path.")
    text = read_text(path)
    is_json = text.lstrip().startswith(("{", "["))
    records = _json_records(text, path) if is_json else _csv_records(text, path)
    return [_row(fields, path, line) for line, fields in records]


def _json_records(text: str, path: Path) -> Iterator[tuple[int, Fields]]:
    """Objects one after another, as in JSON Lines or inside one array."""
    decoder, between = json.JSONDecoder(), re.compile(r"[\s,]*")
    if text.lstrip().startswith("[") and text.rstrip().endswith("]"):
        text = text.replace("[", " ", 1).rstrip()[:-1]
    start, line = 0, 1
    while (position := between.match(text, start).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", start, position)
        try:
            record, start = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}, line {line}: this is not JSON ({error.msg}). Write a line as {_EXAMPLE}."
            ) from error
        if not isinstance(record, dict):
            raise InputError(f"{path}, line {line}: this is not an object such as {_EXAMPLE}.")
        yield line, list(record.items())
        line += text.count("\n", position, start)


def _csv_records(text: str, path: Path) -> Iterator[tuple[int, Fields]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # One cell is a whole series.
    skipped, delimiter = _find_header(text, path)
    body = io.StringIO(text.split("\n", skipped)[-1])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        header = next(reader)
        line = skipped + reader.line_num + 1
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise csv.Error(f"there are {len(cells)} cells under {len(header)} headings")
            if any(cell.strip() for cell in cells) and cells != header:
                yield line, list(zip(header, cells + [""] * len(header), strict=False))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: {error}. Put a cell that holds {delimiter!r} in double quotes."
        ) from error


def _find_header(text: str, path: Path) -> tuple[int, str]:
    """How many lines come before the header, and its delimiter."""
    for skipped, line in enumerate(text.split("\n", 20)[:20]):
        for delimiter in _DELIMITERS:
            names = [name.strip(' "').lower() for name in line.split(delimiter)]
            if "series" in names and any(map(_CAPTION_FIELD.fullmatch, names)):
                return skipped, delimiter
    raise InputError(
        f"{path}: there is no header with the columns series and caption. Give such a CSV file, "
        f"with a whole series in each cell, or JSON Lines such as {_EXAMPLE}."
    )


def _row(fields: Fields, path: Path, line: int) -> Row:
    place = f"{path}, line {line}"
    fields = [(name.strip().lower(), value) for name, value in fields]
    named = {name: value for name, value in fields if value not in (None, "")}
    groups = [value for name, value in fields if _CAPTION_FIELD.fullmatch(name)]
    if "series" not in named or not groups:
        raise InputError(f"{place}: give both series and captions, as in {_EXAMPLE}.")
    if [name for name, _ in fields].count("series") > 1:
        raise InputError(f"{place}: two columns are called series. Keep one.")
    split = str(named.get("split", "")).strip().lower()
    if split and split not in _SPLITS:
        raise InputError(f"{place}: the split {split!r} is not train, validation or test.")
    return Row(
        place=place,
        line=line,
        id=str(named.get("id", "")).strip() or None,
        values=_values(named["series"], place),
        captions=tuple(text for group in groups for text in _captions(group, place)),
        split=_SPLITS.get(split),
    )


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
