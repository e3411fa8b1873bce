"""Captioners without parameters: NearNbr (§5.1), and the best constant caption."""

import collections
from collections.abc import Sequence

import numpy as np

from narrative.errors import InputError
from truce_jax.data.corpus import Example
from truce_jax.data.text import normalise
from truce_jax.evaluation.overlap import References

_CONSTANT_CANDIDATES = 20


class NearestNeighbour:
    """Gives a caption of the training series that is closest in L2 distance.

    `seed` picks which of each training series' captions that is.
    """

    def __init__(self, training: Sequence[Example], *, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        written = [(e.series, texts) for e in training if (texts := _captions_of([e]))]
        if not written:
            raise InputError("The training split has no captions to retrieve.")
        self._length = min(len(series) for series, _ in written)
        self._series = np.stack([self._fit(series) for series, _ in written])
        self._captions = [texts[random.integers(len(texts))] for _, texts in written]

    def captions(self, series: Sequence[np.ndarray]) -> list[str]:
        distances = (np.square(self._series - self._fit(values)).sum(axis=1) for values in series)
        return [self._captions[row.argmin()] for row in distances]

    def _fit(self, values: np.ndarray) -> np.ndarray:
        """Evenly spaced values: of 24 points, every other one, as in §5.3."""
        return np.asarray(values)[np.arange(self._length) * len(values) // self._length]


class Constant:
    """Always gives the frequent training caption with the best BLEU-4 on the training split."""

    def __init__(self, training: Sequence[Example]) -> None:
        frequent = collections.Counter(_captions_of(training)).most_common(_CONSTANT_CANDIDATES)
        if not frequent:
            raise InputError("The training split has no captions to choose from.")
        references = References([example.captions for example in training])
        self.caption = max(
            (text for text, _ in frequent),
            key=lambda text: references.score([text] * len(training))["bleu4"],
        )

    def captions(self, series: Sequence[np.ndarray]) -> list[str]:
        return [self.caption] * len(series)


def _captions_of(examples: Sequence[Example]) -> list[str]:
    return [words for e in examples for text in e.captions if (words := normalise(text))]
