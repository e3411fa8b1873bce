"""A user's own series and captions as a corpus, with no series in two splits."""

import dataclasses
import hashlib
from pathlib import Path

import numpy as np

from narrative.errors import InputError
from truce_jax.data.corpus import SPLITS, Corpus, Example
from truce_jax.data.own_rows import Row, read_rows
from truce_jax.data.text import normalise
from truce_jax.series import scaling

_MIN_POINTS = 3


@dataclasses.dataclass
class _Series:
    first_row: Row
    points: np.ndarray
    captions: list[str]


def load(path: str, *, axis: str = "", seed: int = 0) -> Corpus:
    """Reads a JSON Lines or CSV file. Each series is scaled and reduced as for captioning."""
    file = Path(path).expanduser()
    found = _gather(read_rows(file), scaling.checked_axis(axis.split(",") if axis else None))
    series = {key: one for key, one in found.items() if any(map(normalise, one.captions))}
    if len(series) < len(SPLITS):
        raise InputError(
            f"{file}: {len(series)} distinct series have a caption. Training needs at least "
            f"{len(SPLITS)}, one for each split, and works best with hundreds."
        )
    if any(one.first_row.split for one in series.values()):
        splits = _given_splits(series, file)
    else:
        splits = _drawn_splits(list(series), seed)
    examples: dict[str, list[Example]] = {split: [] for split in SPLITS}
    for key, one in series.items():
        name = one.first_row.id or f"line {one.first_row.line}"
        examples[splits[key]].append(Example(id=name, series=one.points, captions=(*one.captions,)))
    return Corpus(**{split: tuple(members) for split, members in examples.items()})


def _gather(rows: list[Row], axis: scaling.Axis | None) -> dict[bytes, _Series]:
    """Joins the rows that the model cannot tell apart, such as one series in two units."""
    found: dict[bytes, _Series] = {}
    for row in rows:
        points = _model_points(row, axis)
        series = found.setdefault(points.round(2).tobytes(), _Series(row, points, []))
        series.captions.extend(row.captions)
        if row.split != series.first_row.split:
            raise InputError(
                f"{row.place}: the series is the same, once scaled, as that on line "
                f"{series.first_row.line}, but its split is not. Put both in one split."
            )
    return found


def _model_points(row: Row, axis: scaling.Axis | None) -> np.ndarray:
    known = np.flatnonzero(~np.isnan(row.values))
    if len(known) < _MIN_POINTS:
        raise InputError(
            f"{row.place}: the series has {len(known)} values, and needs at least {_MIN_POINTS}. "
            "Give a whole series in each row."
        )
    positions = np.linspace(0, 1, known[-1] - known[0] + 1)[known - known[0]]
    heights = scaling.to_axis(row.values[known], axis)
    return scaling.reductions(heights[None], positions)[scaling.Reduction.LEVEL, 0]


def _given_splits(series: dict[bytes, _Series], file: Path) -> dict[bytes, str]:
    splits = {}
    for key, one in series.items():
        if one.first_row.split is None:
            raise InputError(f"{one.first_row.place}: give a split in every row, or in none.")
        splits[key] = one.first_row.split
    if empty := [split for split in SPLITS if split not in splits.values()]:
        raise InputError(
            f"{file}: no captioned series has the split {empty[0]}. Give it some, or drop the "
            "split field to have the series split for you."
        )
    return splits


def _drawn_splits(keys: list[bytes], seed: int) -> dict[bytes, str]:
    """A tenth each for validation and test, by a hash, so the order of rows does not matter."""
    order = sorted(keys, key=lambda key: hashlib.sha256(b"%d " % seed + key).digest())
    held_out = max(len(keys) // 10, 1)
    names = ["test"] * held_out + ["validation"] * held_out + ["train"] * len(keys)
    return dict(zip(order, names, strict=False))
