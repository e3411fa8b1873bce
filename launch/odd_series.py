"""How often a comparison names a planted odd series, and how often it calls one odd in vain.

    python -m launch.odd_series [--tables=100] [--seed=1]

Each table has 5 to 60 series of 20 to 300 points. The constants were chosen with seed 0.
"""

import argparse

import numpy as np
from numpy.random import Generator

from truce_jax.cache import enable_compilation_cache
from truce_jax.captioning.comparison import compare
from truce_jax.evaluation.tables import markdown_table

SHAPES = {
    "rise": lambda t: t,
    "fall": lambda t: -t,
    "peak": lambda t: 1 - np.abs(2 * t - 1),
    "collapse": lambda t: np.where(t < 0.7, t, 0.7 - 3.5 * (t - 0.7)),
    "level": lambda t: 0 * t,
}
CROWDS = ("rise", "fall", "peak", "level")
NOISES = ("white", "walk")


def made_up(random: Generator, crowd: str, noise: str, odd: str | None) -> np.ndarray:
    """Series of varied levels and sizes, with the odd one first. Level ones with a walk for their
    noise are independent random walks."""
    count, points = random.integers(5, 61), random.integers(20, 301)
    time = np.linspace(0, 1, points)
    shapes = np.array([SHAPES[odd or crowd](time)] + [SHAPES[crowd](time)] * (count - 1))
    errors = random.normal(size=(count, points)) * random.uniform(0.02, 0.12)
    if noise == "walk":
        errors = 2 * errors.cumsum(1) / points**0.5
    sizes = random.uniform(0.6, 1.4, (count, 1))
    return (3 + sizes * shapes + errors) * np.exp(random.normal(3, 1, (count, 1)))


def called_odd(table: np.ndarray) -> tuple[str, ...]:
    return next((fact.names for fact in compare(table).facts if fact.kind == "odd"), ())


def rates(random: Generator, crowd: str, noise: str, tables: int) -> tuple[float, float]:
    """The share of planted series that are named, and of other tables with a series called odd."""
    others = [shape for shape in SHAPES if shape != crowd]
    planted = (made_up(random, crowd, noise, others[n % len(others)]) for n in range(tables))
    named = np.mean(["series 1" in called_odd(table) for table in planted])
    false = np.mean([bool(called_odd(made_up(random, crowd, noise, None))) for _ in range(tables)])
    return float(named), float(false)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100, help="For each row and column.")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    enable_compilation_cache()
    random = np.random.default_rng(arguments.seed)
    rows = [
        [crowd, noise, *(f"{rate:.1%}" for rate in rates(random, crowd, noise, arguments.tables))]
        for noise in NOISES
        for crowd in CROWDS
    ]
    print(markdown_table(["Crowd", "Noise", "Planted and named", "None planted, one named"], rows))


if __name__ == "__main__":
    main()
