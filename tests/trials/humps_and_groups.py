"""How often alt text names humps or groups in a sample of one crowd, and finds those of a mixture.

The constants were chosen with seed 0. A mixture counts as found only if the number is right.
"""

import argparse
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from narrative.data.series import Series
from truce_jax.evaluation.tables import markdown_table
from truce_jax.reports.alt_text.crowding import groups_of, humps_of

SIZES, BINS = (30, 100, 1000, 10_000), (10, 20, 50)
Sample = Callable[[Generator, int], np.ndarray]


def mixture(centres, shares=None) -> Sample:
    def sample(random, size):
        chosen = random.choice(np.array(centres), size, p=shares)
        return chosen + random.normal(size=chosen.shape)

    return sample


def curve(shape) -> Sample:
    def sample(random, size):
        x = random.uniform(-1, 1, size)
        return np.column_stack([x, shape(x) + random.normal(0, 0.1, size)])

    return sample


def weighted(random, size):
    return np.repeat(random.normal(size=size), random.geometric(0.1, size))


# Each has the number of crowds in it.
HISTOGRAMS: dict[str, tuple[int, Sample]] = {
    "Normal": (1, mixture([0])),
    "Uniform": (1, lambda random, size: random.uniform(size=size)),
    "Skewed (log-normal)": (1, lambda random, size: random.lognormal(0, 0.7, size)),
    "Heavy tails (t, 3)": (1, lambda random, size: random.standard_t(3, size)),
    "Whole numbers (Poisson)": (1, lambda r, size: r.poisson(r.uniform(2, 60), size)),
    "Normal, with weights": (1, weighted),
    "Two, 3 apart": (2, mixture([0, 3])),
    "Two, 4 apart": (2, mixture([0, 4])),
    "Two, 6 apart": (2, mixture([0, 6])),
    "Two, 6 apart, 4 to 1": (2, mixture([0, 6], [0.8, 0.2])),
    "Three, 6 apart": (3, mixture([0, 6, 12])),
}
SCATTERS: dict[str, tuple[int, Sample]] = {
    "Normal": (1, lambda r, size: r.normal(size=(size, 2)) @ r.normal(size=(2, 2))),
    "Uniform": (1, lambda random, size: random.uniform(size=(size, 2))),
    "Skewed (log-normal)": (1, lambda random, size: random.lognormal(0, 0.7, (size, 2))),
    "Heavy tails (t, 3)": (1, lambda random, size: random.standard_t(3, (size, 2))),
    "Whole numbers (Poisson)": (1, lambda r, size: r.poisson(r.uniform(1, 9), (size, 2))),
    "Parabola": (1, curve(np.square)),
    "Wave": (1, curve(lambda x: np.sin(6 * x))),
    "Two, 4 apart": (2, mixture([(0, 0), (2.83, 2.83)])),
    "Two, 6 apart": (2, mixture([(0, 0), (4.24, 4.24)])),
    "Two, 6 apart, 4 to 1": (2, mixture([(0, 0), (6, 0)], [0.8, 0.2])),
    "Three, 8 apart": (3, mixture([(0, 0), (8, 0), (4, 6.93)])),
}


def humps(sample: np.ndarray, bins: int) -> int:
    claim = humps_of(Series(name="", values=np.histogram(sample, bins, density=True)[0]))
    return claim.count if claim else 1


def groups(sample: np.ndarray) -> int:
    claim = groups_of(sample.astype(float))
    return claim.count if claim else 1


def rate(counted: list[int], crowds: int) -> str:
    """How often several are named in one crowd. Or else the right number, and a wrong one."""
    counts = np.array(counted)
    wrong = f"{np.mean((counts > 1) & (counts != crowds)):.1%}"
    return wrong if crowds == 1 else f"{np.mean(counts == crowds):.0%} ({wrong})"


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--samples", type=int, default=300, help="For each cell.")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    random, samples = np.random.default_rng(arguments.seed), range(arguments.samples)
    heads = [f"{size:,} values" for size in SIZES]
    rows = [
        [name, str(bins)]
        + [rate([humps(draw(random, size), bins) for _ in samples], crowds) for size in SIZES]
        for name, (crowds, draw) in HISTOGRAMS.items()
        for bins in BINS
    ]
    print(markdown_table(["Histogram", "Bins", *heads], rows))
    rows = [
        [name, *(rate([groups(draw(random, size)) for _ in samples], crowds) for size in SIZES)]
        for name, (crowds, draw) in SCATTERS.items()
    ]
    print(markdown_table(["Scatter plot", *heads], rows))
