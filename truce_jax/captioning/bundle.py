"""The model that ships in the package, as `bundled.npz` and `bundled.json`.

The archive holds the kernel's arrays under `kernel/`, every variable of the model under `model/`
(to train from) and the calibration. The JSON holds the format version, the programs that may be
spoken, the config and the vocabulary. Reading them needs neither Flax nor Orbax.
`python -m launch.bundle` writes them.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from truce_jax.captioning.repertoire import Program, Repertoire
from truce_jax.claims import Claim
from truce_jax.storage import formats

FORMAT_VERSION = 1
STEM = Path(__file__).with_name("bundled")


def read(stem: Path = STEM) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The JSON's contents and the archive's arrays."""
    described, archive = stem.with_suffix(".json"), stem.with_suffix(".npz")
    with formats.reading(described, "Reinstall truce-jax."):
        description = json.loads(described.read_bytes())
        formats.refuse_newer(described, description["format_version"], FORMAT_VERSION)
    with formats.reading(archive, "Reinstall truce-jax."):
        return description, formats.read_archive(archive)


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
