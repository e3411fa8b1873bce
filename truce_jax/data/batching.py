"""Examples to batches of one fixed shape, so that a run compiles once."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.errors import InputError
from truce_jax.claims.keywords import Labeller
from truce_jax.data.corpus import Example
from truce_jax.data.prefix_tree import TreeShape, Trie
from truce_jax.data.text import tokenise
from truce_jax.data.vocabulary import Vocabulary
from truce_jax.model.inputs import PAD, Batch, PrefixTree

_FILLER = -1
_WIDTHS_TRIED = 3


@dataclasses.dataclass(frozen=True, kw_only=True)
class Pairs:
    """A row for each caption that has words, beside its series."""

    series: np.ndarray  # [C, T]
    lengths: np.ndarray  # [C]
    tokens: np.ndarray  # [C, N]
    allowed: np.ndarray  # [C, Z]

    def __len__(self) -> int:
        return len(self.tokens)


def pad_series(series: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Series of any lengths as one array [B, T], and their lengths [B]."""
    lengths = np.array([len(values) for values in series], np.int32)
    padded = np.zeros((len(series), lengths.max()), np.float32)
    for row, values in zip(padded, series, strict=True):
        row[: len(values)] = values
    return padded, lengths


def encode(examples: Sequence[Example], vocabulary: Vocabulary, labeller: Labeller) -> Pairs:
    words = {text: tokenise(text) for text in {t for example in examples for t in example.captions}}
    rows = [(e.series, text) for e in examples for text in e.captions if words[text]]
    if not rows:
        raise InputError("A split has no captions: give more series, each with some words.")
    allowed = {text: labeller.allowed(caption) for text, caption in words.items()}
    tokens = np.full((len(rows), 1 + max(map(len, words.values()))), PAD, np.int32)
    for row, (_, text) in zip(tokens, rows, strict=True):
        row[: len(words[text]) + 1] = vocabulary.encode(words[text])
    series, lengths = pad_series([values for values, _ in rows])
    masks = np.stack([allowed[text] for _, text in rows])
    return Pairs(series=series, lengths=lengths, tokens=tokens, allowed=masks)


class Batcher:
    """The batches of a whole run; step i's depends only on the seed and i.

    Each epoch deals the captions out by length, so that all batches cost about the same. A batch
    holds the same captions whatever the number of `shards`, filled up to a multiple of it.
    `jitter` is the deviation of the noise that each series gets afresh in each epoch. Without
    `trees`, batches have no prefix tree, which only the paper's decoder reads.
    """

    def __init__(
        self,
        pairs: Pairs,
        batch_size: int,
        *,
        epochs: int = 1,
        seed: int = 0,
        shards: int = 1,
        jitter: float = 0.0,
        trees: bool = True,
    ):
        if batch_size < 1 or epochs < 1:
            raise InputError("train.batch_size and train.epochs must each be at least 1.")
        self._pairs, self._seed, self._jitter = pairs, seed, jitter
        self._captions = [row[row != PAD].tolist() for row in pairs.tokens]
        self.steps_per_epoch = -(-len(pairs) // batch_size)
        self._rows = np.concatenate([self._deal(epoch, shards) for epoch in range(epochs)])
        self._shape = self._tree_shape() if trees else None

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Batch]:
        return map(self.batch, range(len(self)))

    def batch(self, step: int, shards: slice = slice(None)) -> Batch:
        """Step `step`'s batch, or the part of it on some `shards`."""
        by_shard = self._rows[step, shards]
        trees = [self._trie(rows).arrays(self._shape) for rows in by_shard] if self._shape else []
        rows, pairs = by_shard.ravel(), self._pairs
        return Batch(
            series=self._series(step, rows),
            lengths=pairs.lengths[rows],
            tokens=pairs.tokens[rows],
            weights=(rows != _FILLER).astype(np.float32),
            allowed=pairs.allowed[rows],
            tree=PrefixTree(*map(np.stack, zip(*trees, strict=True))) if trees else None,
        )

    def _series(self, step: int, rows: np.ndarray) -> np.ndarray:
        series = self._pairs.series[rows]
        if self._jitter:
            for values, row in zip(series, (rows - _FILLER).tolist(), strict=True):
                random = np.random.default_rng([self._seed, step, row])  # the same on any shard
                values += random.normal(0, self._jitter, len(values))
        return series

    def _deal(self, epoch: int, shards: int) -> np.ndarray:
        """[steps, shards, captions of a shard] row numbers."""
        random = np.random.default_rng([self._seed, epoch])
        count, steps = len(self._pairs), self.steps_per_epoch
        order = np.lexsort((random.random(count), -(self._pairs.tokens != PAD).sum(axis=1)))
        order = np.pad(order, (0, -count % (steps * shards)), constant_values=_FILLER)
        rounds = order.reshape(-1, steps)
        # Every other round is dealt backwards, or the first batch would get each round's longest.
        rounds[1::2] = rounds[1::2, ::-1].copy()
        return rounds.reshape(-1, shards, steps).T[random.permutation(steps)]

    def _trie(self, rows: np.ndarray) -> Trie:
        return Trie([[] if row == _FILLER else self._captions[row] for row in rows.tolist()])

    def _tree_shape(self) -> TreeShape:
        """The smallest shape that holds every tree of the run."""
        shards = self._rows.reshape(-1, self._rows.shape[-1])
        nodes = max(len(self._trie(rows)) for rows in shards[: self.steps_per_epoch])
        widest = -(-nodes // self._pairs.tokens.shape[1])
        widths = range(widest, max(widest - _WIDTHS_TRIED, 0), -1)
        sizes = [
            (len(trie.edges), *(len(trie.schedule(width)) for width in widths))
            for trie in map(self._trie, shards)
        ]
        edges, *waves = np.max(sizes, axis=0).tolist()
        shapes = (TreeShape(*size, edges) for size in zip(waves, widths, strict=True))
        return min(shapes, key=lambda shape: shape.waves * shape.width)
