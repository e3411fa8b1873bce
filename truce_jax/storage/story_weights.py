"""The interval model's weights as one `.npz` file, which is read without Flax or Orbax."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from narrative.errors import InputError
from narrative.files import write_atomically
from truce_jax.model import intervals

FORMAT_VERSION = 1
NAME = "story.npz"  # in a work directory and in the package alike


def write(path: Path, weights: Mapping[str, Any]) -> None:
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, format_version=FORMAT_VERSION, **weights)
    write_atomically(path, archive.getvalue())


def read(path: Path) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            weights = dict(archive)
        version = int(weights.pop("format_version"))
        if version <= FORMAT_VERSION:
            _check(weights)
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path}: the weights cannot be read ({error}). Restore the file from a copy, or make "
            "it again with truce-train --config=story in a new work directory."
        ) from error
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this truce-jax reads up to "
            f"{FORMAT_VERSION}. Upgrade truce-jax."
        )
    return weights


def _check(weights: dict[str, np.ndarray]) -> None:
    shapes = {name: array.shape for name, array in weights.items()}
    if shapes != intervals.shapes(len(weights["interval"])):
        raise ValueError("its arrays are not those of the interval model")
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise ValueError("a weight is NaN or infinite")
