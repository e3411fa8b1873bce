"""Scores on the validation split, which pick the best checkpoint."""

import math
from collections.abc import Sequence

import jax
import numpy as np
from flax import nnx
from ml_collections import ConfigDict

from truce_jax.data.batching import Batcher, encode, pad_series
from truce_jax.data.corpus import Example
from truce_jax.data.keywords import Labeller
from truce_jax.data.vocabulary import Vocabulary
from truce_jax.evaluation.overlap import References
from truce_jax.model.build import Model
from truce_jax.model.inputs import PAD, Batch
from truce_jax.training.sharding import Devices

METRICS = ("perplexity", "bleu3", "bleu4", "cider", "rouge_l")
_SERIES_A_DEVICE = 512


def is_better(metric: str, value: float, best: float | None) -> bool:
    """A tie goes to the later model."""
    return best is None or (value <= best if metric == "perplexity" else value >= best)


class Validator:
    """Gives perplexity, and also the overlap metrics when one of them picks the best."""

    def __init__(self, examples: Sequence[Example], vocabulary: Vocabulary, config: ConfigDict):
        self._devices = Devices(jax.local_devices())
        self._vocabulary = vocabulary
        pairs = encode(examples, vocabulary, Labeller.from_config(config))
        self._token_count = int((pairs.tokens != PAD).sum())
        self._batches = list(Batcher(pairs, config.train.batch_size, shards=self._devices.count))
        self._series = pad_series([example.series for example in examples])
        self._references = None
        if config.train.best_by != "perplexity":
            self._references = References([example.captions for example in examples])

    def __call__(self, model: Model) -> dict[str, float]:
        graph, state = nnx.split(model)
        state = self._devices.replicate(state)
        totals = [_log_likelihood(graph, state, self._devices.shard(b)) for b in self._batches]
        with np.errstate(over="ignore"):
            scores = {"perplexity": float(np.exp(-math.fsum(totals) / self._token_count))}
        if self._references is not None:
            scores |= self._references.score(self._captions(graph, state))
        return scores

    def _captions(self, graph: nnx.GraphDef, state: nnx.State) -> list[str]:
        count, devices = len(self._series[0]), self._devices.count
        size = devices * min(_SERIES_A_DEVICE, -(-count // devices))
        tokens = []
        for start in range(0, count, size):
            rows = np.arange(start, start + size) % count  # The last chunk is filled with repeats.
            chunk = self._devices.shard([array[rows] for array in self._series])
            tokens.append(_generate(graph, state, *chunk))
        return [self._vocabulary.decode(row) for row in np.concatenate(tokens)[:count]]


@jax.jit(static_argnums=0)
def _log_likelihood(graph: nnx.GraphDef, state: nnx.State, batch: Batch) -> jax.Array:
    return batch.weights @ nnx.merge(graph, state).log_likelihood(batch)


@jax.jit(static_argnums=0)
def _generate(
    graph: nnx.GraphDef, state: nnx.State, series: jax.Array, lengths: jax.Array
) -> jax.Array:
    return nnx.merge(graph, state).generate(series, lengths)
