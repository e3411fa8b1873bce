"""Predictions files: JSON Lines, with a line a series that has `id`, `series` and `caption`."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from narrative.errors import InputError
from narrative.files import write_atomically
from truce_jax.data.corpus import Example
from truce_jax.data.records import json_records
from truce_jax.data.text import read_text


def write_json_lines(path: Path, records: Iterable[dict[str, Any]]) -> None:
    write_atomically(path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in records))


def write_predictions(path: Path, examples: Sequence[Example], captions: Sequence[str]) -> None:
    write_json_lines(
        path,
        (
            # Through str, a float32 keeps its short spelling.
            {"id": e.id, "series": [float(str(value)) for value in e.series], "caption": caption}
            for e, caption in zip(examples, captions, strict=True)
        ),
    )


def read_json_lines(path: Path) -> list[tuple[str, dict[str, Any]]]:
    """Each object with its place, such as "FILE, line 3", for messages."""
    records = list(json_records(read_text(path), path))
    if not records:
        raise InputError(f"{path} is empty. It needs one JSON object a line.")
    return [(f"{path}, line {line}", record) for line, record in records]


def text_field(place: str, record: dict[str, Any], key: str) -> str:
    if not isinstance(record.get(key), str):
        raise InputError(f'{place}: "{key}" is missing or is not text. Each line needs one.')
    return record[key]


def read_predictions(path: Path, examples: Sequence[Example] | None = None) -> list[Example]:
    """Each series with its one caption. With `examples`, exactly those, and in their order.

    A line then needs no `series`; without `examples`, it needs no `id`.
    """
    known = None if examples is None else {example.id: example for example in examples}
    found: dict[str, Example] = {}
    for index, (place, record) in enumerate(read_json_lines(path)):
        name = str(record.get("id", index + 1))
        if name in found:
            raise InputError(f"{place}: the id {name!r} is used twice. Give one caption a series.")
        series = _series(place, record) if known is None else _known(place, record, name, known)
        captions = (text_field(place, record, "caption"),)
        found[name] = Example(id=name, series=series, captions=captions)
    if known is None:
        return list(found.values())
    if missing := [name for name in known if name not in found]:
        raise InputError(
            f"{path} has no caption for {len(missing)} of the split's {len(known)} series, such as "
            f"{missing[0]!r}. Add them, or check --data and --split."
        )
    return [found[name] for name in known]


def check_axis(path: Path, rows: Sequence[Example], axis: tuple[float, float] | None) -> None:
    """Refuses series that are plainly on another scale, on which every verdict would be wrong."""
    if axis is None:
        return
    low, high = min(np.nanmin(r.series) for r in rows), max(np.nanmax(r.series) for r in rows)
    span = axis[1] - axis[0]
    if low < axis[0] - span / 2 or high > axis[1] + span / 2 or 0 < high - low < span / 20:
        raise InputError(
            f"{path}: the series run from {low:g} to {high:g}, which does not fit an axis from "
            f"{axis[0]:g} to {axis[1]:g}. Give --axis=LO,HI, or --axis=own for each series' range."
        )


def _series(place: str, record: dict[str, Any]) -> np.ndarray:
    values = record.get("series")
    if isinstance(values, list) and all(v is None or type(v) in (int, float) for v in values):
        series = np.array(values, dtype=float)
        if np.isfinite(series).sum() >= 2 and not np.isinf(series).any():
            return series
    raise InputError(
        f'{place}: "series" must be a list of at least two numbers, with null for a missing one. '
        "For ids alone, name their data set with --data."
    )


def _known(place: str, record: dict[str, Any], name: str, known: dict[str, Example]) -> np.ndarray:
    if name not in known:
        raise InputError(
            f"{place}: the split has no series with the id {record.get('id')!r}; its ids look like "
            f"{next(iter(known))!r}. Check --data and --split."
        )
    series = known[name].series
    given = _series(place, record) if "series" in record else series
    if given.shape != series.shape or not np.allclose(given, series, atol=1e-3):
        raise InputError(f'{place}: "series" is not the split\'s series {name!r}. Check --data.')
    return series
