"""BLEU, CIDEr and ROUGE-L of one prediction against several references, as COCO-caption has it."""

import collections
import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from truce_jax.data.text import normalise

_ORDERS = (1, 2, 3, 4)
_ROUGE_BETA = 1.2
_CIDER_SIGMA = 6.0

Words = tuple[str, ...]
Counts = collections.Counter[Words]


class _Vectors(NamedTuple):
    """A row for each text."""

    weights: sparse.csr_array  # the tf-idf of each n-gram that some reference has
    norms: np.ndarray  # of all its n-grams, for each order
    lengths: np.ndarray  # COCO counts bigrams.

    def take(self, rows: np.ndarray) -> "_Vectors":
        return _Vectors(*(part[rows] for part in self))


class References:
    """The reference captions of each series, prepared once for scoring many sets of predictions.

    Empty references are dropped, and a series left with none is not scored.

    >>> References([["rises at the end"], ["is flat"]]).score(["Rises at the end.", "is flat"])
    ... # doctest: +ELLIPSIS
    {'bleu3': 0.99..., 'bleu4': 0.99..., 'cider': 7.5..., 'rouge_l': 1.0}
    """

    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        texts = [[words for text in group if (words := _split(text))] for group in references]
        self._count = len(texts)
        self._groups = {index: group for index, group in enumerate(texts) if group}
        if not self._groups:
            raise ValueError("There are no reference captions to score against.")
        groups = self._groups.values()
        found = ({ngram for words in group for ngram in _ngrams(words)} for group in groups)
        self._series_with = collections.Counter(itertools.chain.from_iterable(found))
        # Sorted, since the order of a set changes between processes, and a sum's rounding with it.
        self._columns = {ngram: column for column, ngram in enumerate(sorted(self._series_with))}
        self._orders = np.eye(len(_ORDERS))[[len(ngram) - 1 for ngram in self._columns]]
        self._owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        self._theirs = self._vectors([words for group in groups for words in group])

    def score(self, predictions: Sequence[str]) -> dict[str, float]:
        """Returns `bleu3`, `bleu4`, `cider` and `rouge_l` for one prediction a series."""
        if len(predictions) != self._count:
            raise ValueError(f"{len(predictions)} predictions for {self._count} series")
        split = {text: _split(text) for text in set(predictions)}
        said = {index: split[predictions[index]] for index in self._groups}
        pairs = [(words, self._groups[index]) for index, words in said.items()]
        bleu = self._bleu(said)
        return {
            "bleu3": bleu[2],
            "bleu4": bleu[3],
            "cider": float(self._ciders(self._vectors([*said.values()]).take(self._owners)).mean()),
            "rouge_l": sum(_rouge_l(*pair) for pair in pairs) / len(pairs),
        }

    def ciders(self, prediction: str) -> np.ndarray:
        """The CIDEr of one prediction on each series that has references."""
        return self._ciders(self._vectors([_split(prediction)]).take(0 * self._owners))

    def _bleu(self, said: dict[int, Words]) -> list[float]:
        """Corpus BLEU-1 to 4, with the closest reference length and COCO's guards against zero."""
        length = sum(map(len, said.values()))
        wanted = sum(
            min((abs(len(other) - len(words)), len(other)) for other in self._groups[index])[1]
            for index, words in said.items()
        )
        brevity = math.exp(min(0.0, 1 - (wanted + 1e-9) / (length + 1e-15)))
        right, guessed = np.zeros((2, len(_ORDERS)))
        for index, words in said.items():
            for ngram, count in _ngrams(words).items():
                most = max(_ngrams(other)[ngram] for other in self._groups[index])
                right[len(ngram) - 1] += min(count, most)
                guessed[len(ngram) - 1] += count
        products = np.cumprod((right + 1e-15) / (guessed + 1e-9))
        return (brevity * products ** (1 / np.array(_ORDERS))).tolist()

    def _ciders(self, ours: _Vectors) -> np.ndarray:
        """Each series' CIDEr-D, from the prediction that stands against each reference.

        It is a clipped tf-idf cosine, with a Gaussian penalty on the difference in length.
        """
        theirs = self._theirs
        shared = (ours.weights.minimum(theirs.weights) * theirs.weights) @ self._orders
        cosines = shared / np.maximum(ours.norms * theirs.norms, 1e-30)
        penalties = np.exp(-((ours.lengths - theirs.lengths) ** 2) / (2 * _CIDER_SIGMA**2))
        return (
            10 * np.bincount(self._owners, penalties * cosines.mean(1)) / np.bincount(self._owners)
        )

    def _vectors(self, texts: list[Words]) -> _Vectors:
        distinct = {words: row for row, words in enumerate(dict.fromkeys(texts))}
        squares, entries = np.zeros((len(distinct), len(_ORDERS))), [(0.0, 0, 0)]
        for words, row in distinct.items():
            for ngram, count in _ngrams(words).items():
                weight = count * math.log(len(self._groups) / max(1, self._series_with[ngram]))
                squares[row, len(ngram) - 1] += weight**2
                if ngram in self._columns:
                    entries.append((weight, row, self._columns[ngram]))
        weights, *places = zip(*entries, strict=True)
        return _Vectors(
            sparse.csr_array((weights, places), shape=(len(distinct), len(self._columns))),
            np.sqrt(squares),
            np.array([max(len(words) - 1, 0) for words in distinct]),
        ).take(np.array([distinct[words] for words in texts]))


def _split(text: str) -> Words:
    return tuple(normalise(text).split())


@functools.lru_cache(maxsize=2**13)
def _ngrams(words: Words) -> Counts:
    return collections.Counter(
        words[at : at + order] for order in _ORDERS for at in range(len(words) - order + 1)
    )


def _rouge_l(words: Words, group: list[Words]) -> float:
    common = [_longest_common_subsequence(words, other) for other in group]
    if not any(common):
        return 0.0
    precision = max(common) / len(words)
    recall = max(length / len(other) for length, other in zip(common, group, strict=True))
    return (1 + _ROUGE_BETA**2) * precision * recall / (recall + _ROUGE_BETA**2 * precision)


def _longest_common_subsequence(first: Words, second: Words) -> int:
    row = [0] * (len(second) + 1)
    for word in first:
        above, row = row, [0]
        for at, other in enumerate(second):
            row.append(above[at] + 1 if word == other else max(above[at + 1], row[at]))
    return row[-1]
