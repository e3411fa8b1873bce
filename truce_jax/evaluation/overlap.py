"""BLEU, CIDEr and ROUGE-L of one prediction against several references, as COCO-caption has it."""

import collections
import math
from collections.abc import Sequence

from truce_jax.data.text import normalise

_ORDERS = (1, 2, 3, 4)
_ROUGE_BETA = 1.2
_CIDER_SIGMA = 6.0

Words = tuple[str, ...]
Counts = collections.Counter[Words]
Vector = tuple[dict[Words, float], float]  # tf-idf weights and their norm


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
        self._most: dict[int, Counts] = {}  # Each n-gram's largest count in any one reference.
        self._series_with: Counts = collections.Counter()
        for index, group in self._groups.items():
            most: Counts = collections.Counter()
            for words in group:
                for order in _ORDERS:
                    most |= _ngrams(words, order)
            self._most[index] = most
            self._series_with.update(most.keys())
        self._vectors: dict[Words, list[Vector]] = {}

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
            "cider": sum(self._cider(*pair) for pair in pairs) / len(pairs),
            "rouge_l": sum(_rouge_l(*pair) for pair in pairs) / len(pairs),
        }

    def ciders(self, prediction: str) -> list[float]:
        """The CIDEr of one prediction on each series that has references."""
        words = _split(prediction)
        return [self._cider(words, group) for group in self._groups.values()]

    def _bleu(self, said: dict[int, Words]) -> list[float]:
        """Corpus BLEU-1 to 4, with the closest reference length and COCO's guards against zero."""
        length = sum(map(len, said.values()))
        wanted = sum(
            min((abs(len(other) - len(words)), len(other)) for other in self._groups[index])[1]
            for index, words in said.items()
        )
        brevity = math.exp(min(0.0, 1 - (wanted + 1e-9) / (length + 1e-15)))
        scores, product = [], 1.0
        for order in _ORDERS:
            counts = {index: _ngrams(words, order) for index, words in said.items()}
            right = sum((found & self._most[index]).total() for index, found in counts.items())
            product *= (right + 1e-15) / (sum(found.total() for found in counts.values()) + 1e-9)
            scores.append(brevity * product ** (1 / order))
        return scores

    def _cider(self, words: Words, group: list[Words]) -> float:
        """CIDEr-D: clipped tf-idf cosine, with a Gaussian penalty on the difference in length."""
        total = 0.0
        for other in group:
            gap = max(len(words) - 1, 0) - (len(other) - 1)  # COCO counts bigrams.
            penalty = math.exp(-(gap**2) / (2 * _CIDER_SIGMA**2))
            for (ours, our_norm), (theirs, their_norm) in zip(
                self._tf_idf(words), self._tf_idf(other), strict=True
            ):
                shared = sum(min(ours[k], theirs[k]) * theirs[k] for k in ours if k in theirs)
                total += penalty * shared / (our_norm * their_norm or 1.0)
        return 10 * total / (len(_ORDERS) * len(group))

    def _tf_idf(self, words: Words) -> list[Vector]:
        if words not in self._vectors:
            vectors = [
                {
                    ngram: count * math.log(len(self._groups) / max(1, self._series_with[ngram]))
                    for ngram, count in _ngrams(words, order).items()
                }
                for order in _ORDERS
            ]
            self._vectors[words] = [(vector, math.hypot(*vector.values())) for vector in vectors]
        return self._vectors[words]


def _split(text: str) -> Words:
    return tuple(normalise(text).split())


def _ngrams(words: Words, order: int) -> Counts:
    return collections.Counter(words[at : at + order] for at in range(len(words) - order + 1))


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
