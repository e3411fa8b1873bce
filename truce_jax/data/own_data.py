"""A user's own series and captions as a corpus, with no series in two splits."""

import hashlib
from pathlib import Path

import numpy as np

from narrative.errors import InputError
from truce_jax.data.corpus import Corpus, Example
from truce_jax.data.own_rows import Row, read_rows
from truce_jax.data.text import normalise
from truce_jax.series import scaling


def load(path: str, *, axis: str = "", seed: int = 0) -> Corpus:
    """Reads a JSON Lines or CSV file. Each series is scaled and reduced as for captioning."""
    file = Path(path).expanduser()
    found = _gather(read_rows(file), scaling.checked_axis(axis.split(",") if axis else None))
    rows = {key: row for key, row in found.items() if any(map(normalise, row.captions))}
    if len(rows) < len(Corpus._fields):
        raise InputError(
            f"{file}: {len(rows)} distinct series have a caption. Training needs at least "
            f"{len(Corpus._fields)}, one for each split, and works best with hundreds."
        )
    drawn = {} if any(row.split for row in rows.values()) else _drawn_splits(list(rows), seed)
    splits: dict[str, list[Example]] = {split: [] for split in Corpus._fields}
    for key, row in rows.items():
        if (split := drawn.get(key, row.split)) is None:
            raise InputError(f"{row.place}: give a split in every row, or in none.")
        name = row.id or f"line {row.line}"
        splits[split].append(Example(id=name, series=row.values, captions=row.captions))
    if empty := [split for split, examples in splits.items() if not examples]:
        raise InputError(
            f"{file}: no captioned series has the split {empty[0]}. Give it some, or drop the "
            "split field to have the series split for you."
        )
    return Corpus(*map(tuple, splits.values()))


def _gather(rows: list[Row], axis: scaling.Axis | None) -> dict[bytes, Row]:
    """Joins the rows that the model cannot tell apart, such as one series in two units."""
    alike: dict[bytes, list[Row]] = {}
    for row in rows:
        points = _model_points(row, axis)
        group = alike.setdefault(points.round(2).tobytes(), [])
        group.append(row._replace(values=points))
        if row.split != group[0].split:
            raise InputError(
                f"{row.place}: the series is the same, once scaled, as that on line "
                f"{group[0].line}, but its split is not. Put both in one split."
            )
    return {
        key: group[0]._replace(captions=tuple(text for row in group for text in row.captions))
        for key, group in alike.items()
    }


def _model_points(row: Row, axis: scaling.Axis | None) -> np.ndarray:
    row.check_length()
    known = np.flatnonzero(~np.isnan(row.values))
    positions = np.linspace(0, 1, known[-1] - known[0] + 1)[known - known[0]]
    heights = scaling.to_axis(row.values[known], axis)
    return scaling.reductions(heights[None], positions)[scaling.Reduction.LEVEL, 0]


def _drawn_splits(keys: list[bytes], seed: int) -> dict[bytes, str]:
    """A tenth each for validation and test, by a hash, so the order of rows does not matter."""
    order = sorted(keys, key=lambda key: hashlib.sha256(b"%d " % seed + key).digest())
    held_out = max(len(keys) // 10, 1)
    names = ["test"] * held_out + ["validation"] * held_out + ["train"] * len(keys)
    return dict(zip(order, names, strict=False))
