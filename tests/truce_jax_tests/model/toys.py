"""Small random models and batches. Like `model/`, this needs neither TFDS, nltk nor configs."""

import functools

import jax
import numpy as np
from flax import nnx

from truce_jax.data.batching import Batcher, Pairs, pad_series
from truce_jax.model.build import build_model
from truce_jax.model.compiling import full_precision
from truce_jax.model.inputs import END, RESERVED_TOKENS
from truce_jax.model.spec import ModelSpec

VOCABULARY = 9


def toy_model(seed=0, **changes):
    """Every parameter is random, so that no term hides behind a zero."""
    return nnx.merge(*_built(seed, **changes), copy=True)


@functools.cache
def _built(seed, **changes):
    settings = {
        "patterns": ("a", "b", "c"),
        "module_types": ("slope", "slope", "slope"),
        "locates": ("x", "y"),
        "pattern_channels": (4, 3),
        "module_embedding": 3,
        "word_embedding": 5,
        "hidden_size": 6,
        "inference_size": 4,
        "encoder_size": 4,
        "max_words": 6,
    }
    spec, random = ModelSpec(**settings | changes), np.random.default_rng(seed)
    # Only the shapes are traced: JAX would compile a random generator for each of them.
    model = nnx.eval_shape(lambda: build_model(spec, VOCABULARY))
    graph, params, others = nnx.split(model, nnx.Param, ...)
    params = jax.tree.map(lambda p: random.normal(0, 0.6, p.shape).astype("f4"), params)
    others = jax.tree.map(lambda v: np.full(v.shape, 1 / spec.program_count, "f4"), others)
    return graph, *jax.device_put((params, others))


def toy_pairs(seed=0, count=7, programs=6):
    """Series of mixed lengths, and captions from few words, so that they share prefixes."""
    random = np.random.default_rng(seed)
    sizes = [14, *random.integers(3, 15, count - 1)]
    series, lengths = pad_series([random.uniform(0, 100, size) for size in sizes])
    tokens = np.zeros((count, 6), np.int32)
    for row in tokens:
        words = random.integers(RESERVED_TOKENS, RESERVED_TOKENS + 3, random.integers(1, 6))
        row[: len(words) + 1] = [*words, END]
    allowed = random.random((count, programs)) < 0.5
    allowed[:, 0] = True
    return Pairs(series=series, lengths=lengths, tokens=tokens, allowed=allowed)


def toy_batch(seed=0, shards=1, programs=6):
    pairs = toy_pairs(seed, programs=programs)
    return Batcher(pairs, len(pairs), shards=shards).batch(0)


def call(function, model, *arguments):
    return nnx.jit(full_precision(function))(model, *arguments)
