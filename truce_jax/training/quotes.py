"""Fits `Truce.quotes`: for each program, the training caption that it explains most often.

Greedy decoding takes one word at a time, so a near tie between "at" and "in" decides the wording
of a whole run. Counts of whole captions are far apart, and hardly depend on the seed.
"""

import collections
from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from narrative.errors import InputError
from truce_jax.data.batching import Pairs
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.model.inputs import END, PAD, UNKNOWN


def quote_fitter(pairs: Pairs, max_words: int) -> Callable[[TrainedSystem], np.ndarray]:
    """A caption that was written only once may tell of its own series, so it is left out."""
    tokens = pairs.tokens
    _, caption, counts = np.unique(tokens, axis=0, return_inverse=True, return_counts=True)
    short = np.argmax(tokens == END, axis=1) <= max_words
    kept = (counts[caption] > 1) & short & (tokens != UNKNOWN).all(axis=1)
    if not kept.any():
        raise InputError(
            f"model.quote needs training captions that repeat, of at most {max_words} known "
            "words. There are none: set it to false."
        )
    repeated = Pairs(**{name: array[kept] for name, array in vars(pairs).items()})

    def fit(system: TrainedSystem) -> np.ndarray:
        """Each caption counts by p(z|x, y), among the programs that its keywords allow."""
        shares: dict[tuple[int, ...], np.ndarray] = collections.defaultdict(lambda: np.zeros(1))
        for batch, joint in system.log_joints(repeated):
            alone = joint[:, : batch.allowed.shape[1]]  # the programs of one step
            posteriors = softmax(np.where(batch.allowed, alone, -np.inf), axis=1)
            for row in np.flatnonzero(batch.weights):
                caption = (*batch.tokens[row], *[PAD] * max_words)[:max_words]
                shares[caption] = shares[caption] + posteriors[row]
        return np.array([*shares], np.int32)[np.argmax([*shares.values()], axis=0)]

    return fit
