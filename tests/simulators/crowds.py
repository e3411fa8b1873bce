"""Made-up tables of series that move alike, with or without an odd one."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import logsumexp

SHAPES = {
    "rise": lambda t: t,
    "fall": lambda t: -t,
    "peak": lambda t: 1 - np.abs(2 * t - 1),
    "collapse": lambda t: np.where(t < 0.7, t, 0.7 - 3.5 * (t - 0.7)),
    "level": lambda t: 0 * t,
}
CROWDS = ("rise", "fall", "peak", "level")
NOISES = ("white", "walk")
TWISTS = ("few", "mixed noise", "heavy tails", "factors", "season", "gaps", "two camps")
_SIZES = (0.6, 1.4)


class MadeUp(NamedTuple):
    table: np.ndarray
    oracle: np.ndarray  # each series' log odds of being the odd one, in a table without a twist


def made_up(random: Generator, crowd: str, noise: str, odd: str | None, twist: str = "") -> MadeUp:
    """Series of varied levels and sizes, with the odd one first. Level ones with a walk for their
    noise are independent random walks."""
    count = random.integers(4, 8) if twist == "few" else random.integers(5, 61)
    points = random.integers(20, 301)
    time = np.linspace(0, 1, points)
    shapes = np.array([SHAPES[odd or crowd](time)] + [SHAPES[crowd](time)] * (count - 1))
    if twist == "two camps":
        shapes[1::2] *= -1
    errors, spread = random.normal(size=(count, points)), random.uniform(0.02, 0.12)
    if twist == "heavy tails":
        errors = random.standard_t(3, errors.shape) / 3**0.5
    if twist == "mixed noise":
        errors *= np.exp(random.normal(0, 0.5, (count, 1)))
    if noise == "walk":
        errors, spread = errors.cumsum(1), 2 * spread / points**0.5
    courses = random.uniform(*_SIZES, (count, 1)) * shapes + spread * errors
    if twist == "season":
        courses += 0.2 * np.sin(np.arange(points) * np.pi / 6)[None]
    table = np.exp(2 * courses) if twist == "factors" else 3 + courses
    if twist == "gaps":
        table[:, 1:-1][random.random((count, points - 2)) < 0.15] = np.nan
    levels = np.exp(random.normal(3, 1, (count, 1)))
    return MadeUp(table * levels, _oracle(courses, crowd, noise, spread))


def _oracle(courses: np.ndarray, crowd: str, noise: str, spread: float) -> np.ndarray:
    """Bayes' rule, knowing the shapes, their sizes, the levels and the noise's kind and size."""
    independent = np.diff if noise == "walk" else np.asarray
    time, sizes = np.linspace(0, 1, courses.shape[1]), np.linspace(*_SIZES, 17)[None]
    likelihood = {}
    for name, shape in SHAPES.items():
        seen, expected = independent(courses) / spread, independent(shape(time)) / spread
        fits = (seen @ expected)[:, None] * sizes - sizes**2 * (expected @ expected) / 2
        likelihood[name] = logsumexp(fits, axis=1)
    own = likelihood.pop(crowd)
    return logsumexp(list(likelihood.values()), axis=0) - own - np.log(len(courses))
