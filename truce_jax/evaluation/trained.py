"""A trained model applied to whole splits, with each batch shared among the local devices."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import numpy as np
from flax import nnx
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from scipy.special import logsumexp

from truce_jax.claims.keywords import Labeller
from truce_jax.data.batching import Batcher, Pairs, encode, pad_series
from truce_jax.data.corpus import Example
from truce_jax.data.vocabulary import Vocabulary
from truce_jax.model.build import Model
from truce_jax.model.compiling import full_precision, quick_options
from truce_jax.model.inputs import PAD, Batch
from truce_jax.model.truce import Truce

_SERIES_A_BATCH = 256
_CAPTIONS_A_BATCH = 64


class TrainedSystem:
    def __init__(
        self,
        model: Model,
        vocabulary: Vocabulary,
        devices: Sequence[jax.Device] | None = None,
        *,
        quick_compile: bool = False,
    ) -> None:
        self.model = model
        self._vocabulary = vocabulary
        mesh = Mesh(np.array(devices or jax.local_devices()), ("data",))
        self._shards = mesh.size
        self._by_row = NamedSharding(mesh, PartitionSpec("data"))
        graph, state = nnx.split(model)
        on_host = jax.tree.map(np.array, state)  # The model may be on other hosts' devices too.
        state = jax.device_put(on_host, NamedSharding(mesh, PartitionSpec()))
        self._apply = functools.partial(_jitted(quick_compile), graph, state)

    def captions(self, series: Sequence[np.ndarray]) -> list[str]:
        """The model's own greedy output."""
        return self._decode(self._map(type(self.model).generate, pad_series(series)))

    def samples(
        self, series: Sequence[np.ndarray], *, count: int, top_p: float, seed: int = 0
    ) -> list[list[str]]:
        """`count` captions a series: TRUCE samples programs, and the baselines sample words."""
        repeated = pad_series([values for values in series for _ in range(count)])
        texts = self._decode(self._map(type(self.model).generate, repeated, (seed, top_p)))
        return [texts[start : start + count] for start in range(0, len(texts), count)]

    def perplexity(self, examples: Sequence[Example]) -> float:
        """Of the exact p(y|x), for each token. End marks and unknown words count as tokens."""
        pairs = self._pairs(examples)
        total = sum(batch.weights @ logsumexp(joint, 1) for batch, joint in self.log_joints(pairs))
        return float(np.exp(-total / np.sum(pairs.tokens != PAD)))

    def log_joints(self, pairs: Pairs) -> Iterator[tuple[Batch, np.ndarray]]:
        """Each batch with its log p(y, z|x), [B, Z]. A baseline has a single z."""
        trees = not self.model.spec.split_decoder
        for batch in Batcher(pairs, _CAPTIONS_A_BATCH, shards=self._shards, trees=trees):
            joint = self._apply(_log_joint, jax.device_put(batch, self._by_row))
            yield batch, np.asarray(joint, np.float64)

    def log_priors(self, series: Sequence[np.ndarray]) -> np.ndarray:
        """log p(z|x) among the programs of one step. -> [series, Z]."""
        return self._map(Truce.log_step_prior, pad_series(series))

    def prior_programs(self, series: Sequence[np.ndarray]) -> np.ndarray:
        """Each series' likeliest program, even if that is one that is never spoken."""
        return self.log_priors(series).argmax(axis=-1)

    def inferred_programs(self, examples: Sequence[Example]) -> np.ndarray:
        """The inference network's likeliest program for each caption that has words."""
        return self._map(Truce.log_inference, (self._pairs(examples).tokens,)).argmax(axis=-1)

    def program_captions(self) -> list[str]:
        return self._decode(np.asarray(self._apply(Truce.all_captions)))

    def _pairs(self, examples: Sequence[Example]) -> Pairs:
        spec = self.model.spec
        unlabelled = Labeller(patterns=spec.patterns, locates=spec.locates, keywords={})
        return encode(examples, self._vocabulary, unlabelled)

    def _decode(self, tokens: np.ndarray) -> list[str]:
        return [self._vocabulary.decode(row) for row in tokens]

    def _map(
        self,
        method: Callable[..., jax.Array],
        arrays: tuple[np.ndarray, ...],
        sampling: tuple[int, float] | None = None,
    ) -> np.ndarray:
        """Calls the model's method on batches of one size. `sampling` is a seed and a top-p."""
        count, size = len(arrays[0]), -(-_SERIES_A_BATCH // self._shards) * self._shards
        results = []
        for number, start in enumerate(range(0, count, size)):
            rows = np.minimum(np.arange(start, start + size), count - 1)
            batch = jax.device_put([array[rows] for array in arrays], self._by_row)
            if sampling:
                batch += [jax.random.fold_in(jax.random.key(sampling[0]), number), sampling[1]]
            results.append(self._apply(method, *batch))
        return np.concatenate(jax.device_get(results))[:count]


@functools.cache
def _jitted(quick: bool) -> Callable[..., jax.Array]:
    def apply(graph: Any, state: Any, function: Callable[..., Any], *inputs: Any) -> jax.Array:
        return function(nnx.merge(graph, state), *inputs)

    options = quick_options() if quick else None
    return jax.jit(full_precision(apply), static_argnums=(0, 2), compiler_options=options)


def _log_joint(model: Model, batch: Batch) -> jax.Array:
    if not isinstance(model, Truce):
        return model.log_likelihood(batch)[:, None]
    return model.log_prior(batch.series, batch.lengths) + model.program_log_likelihood(batch)
