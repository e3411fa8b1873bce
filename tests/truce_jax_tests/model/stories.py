"""Every story of a few nodes, listed one by one, and series as the interval model reads them."""

import itertools

import numpy as np

from truce_jax.series.bins import Bins
from truce_jax.series.panel import Panel


def every_story(patterns, last):
    """Each is a list of programs (pattern, start, end)."""
    for count in range(last):
        for inner in itertools.combinations(range(1, last), count):
            for own in itertools.product(range(patterns), repeat=count + 1):
                yield list(zip(own, (0, *inner), (*inner, last), strict=True))


def totals(scores, stories):
    scores = np.asarray(scores, float)
    return np.array([sum(scores[program] for program in story) for story in stories])


def binned(values, times=None):
    return Bins(*(column[0] for column in Panel(np.array([values], float), times).bins))
