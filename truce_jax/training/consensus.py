"""Fits `Truce.agreement`: how well each program's caption matches what people write.

People split their words among related programs, so the likeliest program need not have the
caption that is closest to theirs. A ridge regression predicts that closeness, as CIDEr, from
p(z|x). It reads the training split alone.
"""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from truce_jax.data.corpus import Example
from truce_jax.data.text import tokenise
from truce_jax.evaluation.overlap import References
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.model.steps import RANKS

RIDGE = 2.0
_MOST_SERIES = 4000


def agreement_fitter(examples: Sequence[Example]) -> Callable[[TrainedSystem], np.ndarray]:
    captioned = [each for each in examples if any(map(tokenise, each.captions))]
    kept = captioned[:: -(-len(captioned) // _MOST_SERIES)]
    ciders = functools.cache(References([each.captions for each in kept]).ciders)

    def fit(system: TrainedSystem) -> np.ndarray:
        priors = np.exp(system.log_priors([each.series for each in kept]), dtype=np.float64)
        closeness = np.transpose([ciders(text) for text in system.program_captions()])
        # The ridge shrinks toward each caption's mean. A prior sums to 1, so that is the intercept.
        mean = closeness.mean(axis=0)
        gram = priors.T @ priors + RIDGE * np.eye(priors.shape[1])
        weights = np.linalg.solve(gram, priors.T @ (closeness - mean)) + mean
        return weights.astype(np.float32)

    return fit


def rank_fitter(examples: Sequence[Example]) -> Callable[[TrainedSystem], np.ndarray]:
    """Fits `Truce.ranks`, against which a series' own prior is weighed."""
    series = [each.series for each in examples[:: -(-len(examples) // _MOST_SERIES)]]
    levels = (np.arange(RANKS) + 0.5) / RANKS
    return lambda system: np.quantile(system.log_priors(series), levels, axis=0).astype(np.float32)
