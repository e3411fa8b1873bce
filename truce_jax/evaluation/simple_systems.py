"""Captioners without parameters: NearNbr (§5.1), and the best constant caption."""

import collections
from collections.abc import Callable, Sequence

import numpy as np

from narrative.errors import InputError
from truce_jax.data.corpus import Example
from truce_jax.data.text import normalise
from truce_jax.evaluation.overlap import References

_CONSTANT_CANDIDATES = 20


def nearest_neighbour(training: Sequence[Example], seed: int = 0) -> Callable[[np.ndarray], str]:
    """Gives a caption of the training series that is closest in L2 distance. `seed` picks which."""
    random = np.random.default_rng(seed)
    written = [(e.series, texts) for e in training if (texts := _captions_of([e]))]
    if not written:
        raise InputError("The training split has no captions to retrieve.")
    length = min(len(series) for series, _ in written)

    def fitted(values: np.ndarray) -> np.ndarray:
        """Evenly spaced values: of 24 points, every other one, as in §5.3."""
        return values[np.arange(length) * len(values) // length]

    known = np.stack([fitted(series) for series, _ in written])
    captions = [texts[random.integers(len(texts))] for _, texts in written]
    return lambda values: captions[np.square(known - fitted(values)).sum(axis=1).argmin()]


def best_constant(training: Sequence[Example]) -> str:
    """The frequent training caption with the best BLEU-4 on the training split."""
    frequent = dict(collections.Counter(_captions_of(training)).most_common(_CONSTANT_CANDIDATES))
    if not frequent:
        raise InputError("The training split has no captions to choose from.")
    references = References([example.captions for example in training])
    return max(frequent, key=lambda text: references.score([text] * len(training))["bleu4"])


def _captions_of(examples: Sequence[Example]) -> list[str]:
    return [words for e in examples for text in e.captions if (words := normalise(text))]
