"""Rebuilds the bundled model: trains configs/bundled.py, calibrates it and writes it in place.

python -m launch.bundle --workdir=runs/bundled
"""

import argparse
import json
from pathlib import Path

from narrative.files import write_atomically
from truce_jax.cache import enable_compilation_cache
from truce_jax.captioning import bundle, trained
from truce_jax.captioning.repertoire import Repertoire
from truce_jax.storage import formats, runs
from truce_jax.storage.configs import load_config
from truce_jax.training.loop import train

CALIBRATION_SERIES = 36_000


def export(workdir: str, stem: Path = bundle.STEM, series: int = CALIBRATION_SERIES) -> Repertoire:
    """Calibrates a work directory's model, and writes it in the bundled model's format."""
    run = runs.load_run(workdir)
    repertoire = trained.repertoire_of(run, workdir, series)
    arrays = {
        "calibration": repertoire.calibration,
        **{f"kernel/{name}": array for name, array in repertoire.arrays.items()},
        **{f"model/{name}": array for name, array in runs.model_arrays(run.model).items()},
    }
    description = {
        "format_version": bundle.FORMAT_VERSION,
        "programs": [
            {"number": p.number, **p.claim._asdict(), "words": p.words} for p in repertoire.programs
        ],
        "step": run.step,
        "config": run.config.to_dict(),
        "vocabulary": list(run.vocabulary.words),
    }
    formats.write_archive(stem.with_suffix(".npz"), arrays)
    write_atomically(stem.with_suffix(".json"), json.dumps(description, indent=1) + "\n")
    return repertoire


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workdir", required=True, help="A finished run there is used as it is.")
    workdir = parser.parse_args().workdir
    enable_compilation_cache()
    train(load_config("bundled"), workdir)
    repertoire = export(workdir)
    for program in repertoire.programs:
        print(f"{program.claim.pattern:12} {program.claim.locate:11} {program.words}")
    size = sum(bundle.STEM.with_suffix(suffix).stat().st_size for suffix in (".npz", ".json"))
    print(f"Wrote {len(repertoire.programs)} programs, in {size / 1000:.0f} kB.")


if __name__ == "__main__":
    main()
