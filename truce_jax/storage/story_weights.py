"""The interval model's weights as one `.npz` file, which is read without Flax or Orbax."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from truce_jax.model import intervals
from truce_jax.storage import formats

FORMAT_VERSION = 1
NAME = "story.npz"  # in a work directory and in the package alike
_WAY_OUT = "Restore it from a copy, or run truce-train --config=story in a new work directory."


def write(path: Path, weights: Mapping[str, Any]) -> None:
    formats.write_archive(path, {"format_version": FORMAT_VERSION, **weights})


def read(path: Path) -> dict[str, np.ndarray]:
    with formats.reading(path, _WAY_OUT):
        weights = formats.read_archive(path)
        formats.refuse_newer(path, int(weights.pop("format_version")), FORMAT_VERSION)
        shapes = {name: array.shape for name, array in weights.items()}
        if shapes != intervals.shapes(len(weights["interval"])):
            raise ValueError("its arrays are not those of the interval model")
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise ValueError("a weight is NaN or infinite")
    return weights
