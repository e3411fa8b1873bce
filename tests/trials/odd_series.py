"""How often a comparison names a planted odd series, and how often it calls one odd in vain.

Each table has 5 to 60 series of 20 to 300 points. The constants were chosen with seed 0.
"""

import argparse

import numpy as np
from numpy.random import Generator

from tests.simulators.crowds import CROWDS, NOISES, SHAPES, TWISTS, made_up
from truce_jax import compare
from truce_jax.cache import enable_compilation_cache
from truce_jax.evaluation.tables import markdown_table


def called_odd(table: np.ndarray) -> tuple[str, ...]:
    facts = compare(table).to_json()["facts"]
    return next((tuple(fact["names"]) for fact in facts if fact["kind"] == "odd"), ())


def rates(
    random: Generator, crowd: str, noise: str, tables: int, twist: str = ""
) -> tuple[float, float, float]:
    """The share of planted series that are named, and of other tables with a series called odd.
    Then the share that the oracle names, if it is allowed 2% of those false alarms."""
    taken = (crowd, "fall") if twist == "two camps" else (crowd,)
    others = [shape for shape in SHAPES if shape not in taken]
    planted = [made_up(random, crowd, noise, others[n % len(others)], twist) for n in range(tables)]
    plain = [made_up(random, crowd, noise, None, twist) for _ in range(tables)]
    bar = np.quantile([made.oracle.max() for made in plain], 0.98)
    return (
        float(np.mean(["series 1" in called_odd(made.table) for made in planted])),
        float(np.mean([bool(called_odd(made.table)) for made in plain])),
        float(np.mean([made.oracle[0] > bar for made in planted])),
    )


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tables", type=int, default=300, help="For each cell; fewer with twists.")
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    enable_compilation_cache()
    random = np.random.default_rng(arguments.seed)
    rows = [
        [crowd, noise, *(f"{rate:.1%}" for rate in rates(random, crowd, noise, arguments.tables))]
        for noise in NOISES
        for crowd in CROWDS
    ]
    heads = ["Crowd", "Noise", "Planted and named", "None planted, one named", "The oracle names"]
    print(markdown_table(heads, rows), end="\n\n")

    def cell(noise: str, twist: str) -> str:
        named, false, _ = rates(random, "rise", noise, arguments.tables // 3, twist)
        return f"{named:.0%}, {false:.0%}"

    rows = [[twist, *(cell(noise, twist) for noise in NOISES)] for twist in TWISTS]
    print(markdown_table(["A rising crowd with", *NOISES], rows))
