"""The interval model's weights as one `.npz` file, which is read without Flax or Orbax."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from truce_jax.model import intervals
from truce_jax.storage import formats

FORMAT_VERSION = 2
NAME = "story.npz"  # in a work directory and in the package alike
_WAY_OUT = "Restore it from a copy, or run truce-train --config=story in a new work directory."


def write(path: Path, weights: Mapping[str, Any]) -> None:
    formats.write_archive(path, {"format_version": FORMAT_VERSION, **weights})


def read(path: Path) -> dict[str, np.ndarray]:
    with formats.reading(path, _WAY_OUT):
        weights = formats.read_archive(path)
        version = int(weights.pop("format_version"))
        formats.refuse_newer(path, version, FORMAT_VERSION)
        shapes = {name: array.shape for name, array in weights.items()}
        expected = _shapes_of_version_1 if version == 1 else intervals.shapes
        if shapes != expected(len(weights["interval"])):
            raise ValueError("its arrays are not those of the interval model")
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise ValueError("a weight is NaN or infinite")
    return from_version_1(weights) if version == 1 else weights


def from_version_1(old: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Version 2 only added features and outputs. Each old weight keeps its place, beside zeros."""
    shapes = intervals.shapes(len(old["interval"]))
    new = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
    for name, array in old.items():
        new[name][: array.shape[0], : array.shape[1]] = array
    return new


def _shapes_of_version_1(hidden: int) -> dict[str, tuple[int, int]]:
    return {
        "series": (hidden, 6),
        "series_output": (3 * hidden + 4, hidden),
        "edge": (2 * hidden, 9),
        "edge_output": (8, 2 * hidden),
        "interval": (hidden, 9),
        "interval_output": (4, hidden),
    }
