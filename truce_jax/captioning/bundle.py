"""The model that ships in the package, as `bundled.npz` and `bundled.json`.

The archive holds the kernel's arrays under `kernel/`, every variable of the model under `model/`
(to train from) and the calibration. The JSON holds the format version, the programs that may be
spoken, the config and the vocabulary. Reading them needs neither Flax nor Orbax.
"""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from narrative.errors import InputError
from narrative.files import write_atomically
from truce_jax.captioning.repertoire import Program, Repertoire
from truce_jax.patterns import Claim

FORMAT_VERSION = 1
STEM = Path(__file__).with_name("bundled")


def read(stem: Path = STEM) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The JSON's contents and the archive's arrays."""
    try:
        description = json.loads(stem.with_suffix(".json").read_bytes())
        version = description["format_version"]
        if version > FORMAT_VERSION:
            raise InputError(
                f"{stem}.json has format version {version}, and this truce-jax reads up to "
                f"{FORMAT_VERSION}. Upgrade truce-jax."
            )
        with np.load(stem.with_suffix(".npz"), allow_pickle=False) as archive:
            return description, dict(archive)
    except InputError:
        raise
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{stem}: the bundled model cannot be read ({error}). Reinstall truce-jax."
        ) from error


def read_repertoire(stem: Path = STEM) -> Repertoire:
    description, arrays = read(stem)
    return Repertoire(
        arrays=section(arrays, "kernel"),
        programs=tuple(
            Program(p["number"], Claim(p["pattern"], p["locate"]), p["words"])
            for p in description["programs"]
        ),
        calibration=arrays["calibration"],
    )


def section(arrays: Mapping[str, np.ndarray], name: str) -> dict[str, np.ndarray]:
    prefix = f"{name}/"
    return {key.removeprefix(prefix): v for key, v in arrays.items() if key.startswith(prefix)}


def write(
    repertoire: Repertoire,
    *,
    model: Mapping[str, np.ndarray],
    config: Mapping[str, Any],
    vocabulary: Sequence[str],
    step: int,
    stem: Path = STEM,
) -> None:
    arrays: dict[str, Any] = {
        "calibration": repertoire.calibration,
        **{f"kernel/{name}": array for name, array in repertoire.arrays.items()},
        **{f"model/{name}": array for name, array in model.items()},
    }
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **arrays)
    description = {
        "format_version": FORMAT_VERSION,
        "programs": [
            {"number": p.number, **p.claim._asdict(), "words": p.words} for p in repertoire.programs
        ],
        "step": step,
        "config": config,
        "vocabulary": list(vocabulary),
    }
    write_atomically(stem.with_suffix(".npz"), archive.getvalue())
    write_atomically(stem.with_suffix(".json"), json.dumps(description, indent=1) + "\n")
