"""What the stored formats share: a version, a clear error for damage, and no pickles."""

import contextlib
import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from narrative.errors import InputError
from narrative.files import write_atomically

_DAMAGE = (OSError, EOFError, ValueError, KeyError, TypeError, AttributeError, zipfile.BadZipFile)


@contextlib.contextmanager
def reading(path: Path, way_out: str) -> Iterator[None]:
    """Turns whatever a missing or damaged file raises into an error that names it."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        cause = {
            FileNotFoundError: "it is missing",
            json.JSONDecodeError: f"it is not JSON: {error}",
        }.get(type(error), error)
        raise InputError(f"{path}: the file cannot be read ({cause}). {way_out}") from error


def refuse_newer(path: Path, version: int, newest_known: int) -> None:
    if version > newest_known:
        raise InputError(
            f"{path} was written by a newer version of truce-jax, in format {version}. "
            f"This one reads formats up to {newest_known}. Upgrade truce-jax."
        )


def read_archive(path: Path) -> dict[str, np.ndarray]:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        return dict(archive)


def write_archive(path: Path, arrays: Mapping[str, Any]) -> None:
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **arrays)
    write_atomically(path, archive.getvalue())
