"""The records of a JSON Lines or CSV file, each with the line on which it starts."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from narrative.errors import InputError

_DELIMITERS = ",;\t|"
_MOST_LINES_TO_THE_HEADER = 20  # A title or a note may come first.


def json_records(text: str, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Objects one after another, as in JSON Lines or inside one array."""
    decoder, between = json.JSONDecoder(), re.compile(r"[\s,]*")
    if text.lstrip().startswith("[") and text.rstrip().endswith("]"):
        text = text.replace("[", " ", 1).rstrip()[:-1]
    start, line, way_out = 0, 1, "The file needs one whole JSON object a line."
    while (position := between.match(text, start).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", start, position)
        try:
            record, start = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise InputError(
                f"{path}, line {line}: this is not JSON ({cause}). {way_out}"
            ) from error
        if not isinstance(record, dict):
            raise InputError(f"{path}, line {line}: this is not an object. {way_out}")
        yield line, record
        line += text.count("\n", position, start)


def csv_records(
    text: str, path: Path, is_header: Callable[[list[str]], bool], no_header: str
) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each row's line, the headings in lower case, and at least a cell for each heading.

    `is_header` finds the header, and with it the delimiter. `no_header` is the error otherwise.
    """
    lines = text.split("\n", _MOST_LINES_TO_THE_HEADER)[:_MOST_LINES_TO_THE_HEADER]
    headers = (
        (number, mark)
        for number, line in enumerate(lines)
        for mark in _DELIMITERS
        if is_header([name.strip(' "').lower() for name in line.split(mark)])
    )
    if (found := next(headers, None)) is None:
        raise InputError(f"{path}: {no_header}")
    skipped, delimiter = found
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # One cell can be a whole series.
    body = io.StringIO(text.split("\n", skipped)[-1])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    line, header = skipped + 1, None
    try:
        for cells in reader:
            header = header or cells
            if cells != header and any(map(str.strip, cells)):
                headings = [name.strip().lower() for name in header]
                yield line, headings, cells + [""] * (len(header) - len(cells))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}. Save it again as CSV.") from error
