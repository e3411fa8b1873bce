"""Rebuilds the bundled model: trains configs/bundled.py, calibrates it and writes it in place.

python -m launch.bundle --workdir=runs/bundled
"""

import argparse

from truce_jax.cache import enable_compilation_cache
from truce_jax.captioning import bundle, trained
from truce_jax.storage.configs import load_config
from truce_jax.training.loop import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workdir", required=True, help="A finished run there is used as it is.")
    workdir = parser.parse_args().workdir
    enable_compilation_cache()
    train(load_config("bundled"), workdir)
    repertoire = trained.export(workdir)
    for program in repertoire.programs:
        print(f"{program.claim.pattern:12} {program.claim.locate:11} {program.words}")
    size = sum(bundle.STEM.with_suffix(suffix).stat().st_size for suffix in (".npz", ".json"))
    print(f"Wrote {len(repertoire.programs)} programs, in {size / 1000:.0f} kB.")


if __name__ == "__main__":
    main()
