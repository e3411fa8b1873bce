"""TRUCE: p(y|x) = Σ_z p(z|x) p(y|z) (§2.1), and its ablation TRUCE-D."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, ArrayLike, Float, Integer, Real

from truce_jax.model import kernel, objectives, steps
from truce_jax.model.decoder import Decoder, over_programs, sample_nucleus
from truce_jax.model.encoders import ConvEncoder
from truce_jax.model.inference import InferenceNetwork
from truce_jax.model.inputs import PAD, UNKNOWN, Batch
from truce_jax.model.modules import ProgramEmbedding, Programs
from truce_jax.model.spec import ModelSpec
from truce_jax.model.split_decoder import SplitDecoder

_LEAST_AGREEMENT = 0.02  # A linear prediction of it can fall below 0.
_PAIR_BIAS = -3.0  # at the start. Few captions have two steps.

_Series = Real[ArrayLike, "*batch T"]
_Lengths = Integer[ArrayLike, "*batch"] | None


class Usage(nnx.Variable):
    """The share of recent training captions that each program explains."""


class Agreement(nnx.Variable):
    """[Z, programs]: p(z|x) times this is each caption's expected overlap with people's."""


class Quotes(nnx.Variable):
    """[Z, max_words]: the training caption that each program explains most often."""


class Ranks(nnx.Variable):
    """[steps.RANKS, Z]: quantiles of each step's log p(z|x) over the training series."""


class Joint(nnx.Variable):
    """The token of `ModelSpec.joint`."""


class Truce(nnx.Module):
    """The whole model (§2.1): p(y|x) = Σ_z p(z|x) p(y|z).

    The methods that take a `Batch` are the trainer's: they decode the prefixes that its captions
    share only once. For one caption, use `decoder.log_likelihood(tokens, embedding())`.

    >>> model = Truce(ModelSpec(max_words=4, hidden_size=8), vocabulary_size=20, rngs=nnx.Rngs(0))
    >>> model.log_prior(jnp.array([10, 20, 60, 90])).shape
    (36,)
    """

    def __init__(self, spec: ModelSpec, vocabulary_size: int, rngs: nnx.Rngs):
        self.spec = spec
        self.programs = Programs(spec, rngs)
        self.embedding = ProgramEmbedding(spec, rngs)
        # TRUCE-D also shows the series to its decoder, which gives up truth-conditioning.
        self.encoder = ConvEncoder(spec, rngs) if spec.kind == "truce_d" else None
        condition_size = 2 * spec.module_embedding * (1 if self.encoder is None else 2)
        self.decoder: Any = (
            SplitDecoder(spec, vocabulary_size, rngs)
            if spec.split_decoder
            else Decoder(spec, vocabulary_size, condition_size, rngs)
        )
        self.inference = InferenceNetwork(spec, rngs) if spec.inference_size else None
        count = spec.program_count
        self.usage = Usage(jnp.full(count, 1 / count, jnp.float32))
        shape = count, count + len(self.pairs)
        self.agreement = Agreement(jnp.ones(shape)) if spec.consensus or spec.joint else None
        self.quotes = Quotes(jnp.zeros((count, spec.max_words), jnp.int32)) if spec.quote else None
        self.joint: Any = Joint(jnp.int32(UNKNOWN)) if spec.joint else None
        self.pair_bias: Any = nnx.Param(jnp.float32(_PAIR_BIAS)) if spec.joint else None
        self.ranks: Any = Ranks(jnp.zeros((steps.RANKS, count))) if spec.joint else None

    @property
    def pairs(self) -> np.ndarray:
        """The steps of each program that has two. -> [S, 2]."""
        return steps.ordered_pairs(self.spec) if self.spec.joint else np.zeros((0, 2), np.int32)

    def log_prior(self, series: _Series, lengths: _Lengths = None) -> Float[Array, "*batch Z"]:
        """log p(z|x) (§2.3). Any programs of two steps come after the others."""
        if not self.spec.joint:
            return self.log_step_prior(series, lengths)
        scores = self.programs(series, lengths)
        return steps.log_prior(scores, self.pairs, self.spec.sharpness, self.pair_bias[...])

    def log_step_prior(self, series: _Series, lengths: _Lengths = None) -> Float[Array, "*batch Z"]:
        """log p(z|x) among the programs of one step."""
        return kernel.log_prior(self.programs(series, lengths))

    def program_log_likelihood(self, batch: Batch) -> jax.Array:
        """log p(y|z) for every program. -> [B, Z]."""
        alone = self._step_log_likelihood(batch)
        if not self.spec.joint:
            return alone
        conditions = self.embedding()
        if not self.spec.split_decoder:  # The paper's decoder takes them for each clause.
            conditions = jnp.stack([conditions] * 2)
        decode = functools.partial(self.decoder.log_likelihood, conditions=conditions)
        paired = steps.log_likelihood(decode, batch.tokens, self.joint[...], self.pairs)
        return jnp.concatenate([alone, paired], axis=1)

    def _step_log_likelihood(self, batch: Batch) -> jax.Array:
        if self.spec.split_decoder:
            return self.decoder.log_likelihood(batch.tokens, self.embedding())
        # An accelerator is slower to sum a tree's gradients in a fixed order than to decode it all.
        as_tree = self.encoder is None and jax.default_backend() == "cpu"
        states = (batch.tree.tokens if as_tree else batch.tokens).size // len(batch.tree.tokens)
        # Each state has its logits, four gates, and a hidden state and a cell with their gradients.
        floats = states * (len(self.decoder.output_bias[...]) + 8 * self.spec.hidden_size)
        decode = functools.partial(self._decode_tree if as_tree else self._decode, batch)
        return over_programs(decode, self.embedding(), 4 * floats)

    def log_inference(self, tokens: Integer[Array, "*batch N"]) -> Float[Array, "*batch Z"]:
        """log q(z|y) (§3)."""
        if self.inference is None:
            raise ValueError("This model has no inference network: model.inference_size is 0.")
        return self.inference(self.decoder.embedding(tokens), tokens != PAD)

    def log_likelihood(self, batch: Batch) -> jax.Array:
        """The exact log p(y|x). -> [B]."""
        prior = self.log_prior(batch.series, batch.lengths)
        return objectives.marginal(prior, self.program_log_likelihood(batch))

    def supported(self) -> jax.Array:
        """Which steps may be spoken; the others were never taught any words. -> [Z]."""
        shares = self.usage[...]
        return shares >= jnp.minimum(self.spec.min_support, shares.max())

    def choose(
        self,
        series: _Series,
        lengths: _Lengths = None,
        key: jax.Array | None = None,
        top_p: float | jax.Array = 1.0,
    ) -> Integer[Array, "*batch"]:
        """The best supported program or, with a key, a nucleus sample of them.

        The best is the likeliest, unless the spec has a `specificity`, a `consensus` or a `joint`.
        """
        if self.spec.joint:
            alone = self.supported()
            spoken = jnp.concatenate([alone, alone[self.pairs].all(axis=1)])
            merit = (self._merit if key is None else self.log_prior)(series, lengths)
            logits = jnp.where(jnp.broadcast_to(spoken, merit.shape), merit, -jnp.inf)
        else:
            logits = self._weighted_prior(series, lengths)
        return jnp.argmax(logits, axis=-1) if key is None else sample_nucleus(key, logits, top_p)

    def _merit(self, series: _Series, lengths: _Lengths) -> jax.Array:
        """Each program's expected CIDEr, plus what its steps say of this series and few others."""
        assert self.agreement is not None
        prior = self.log_step_prior(series, lengths)
        apart = steps.distinction(prior, self.ranks[...], self.pairs)
        return jnp.exp(prior) @ self.agreement[...] + self.spec.distinction * apart

    def _weighted_prior(self, series: _Series, lengths: _Lengths) -> jax.Array:
        prior = self.log_prior(series, lengths)
        rarity = -self.spec.specificity * jnp.log(self.usage[...] + 1e-9)
        rarity = jnp.where(self.supported(), rarity, -jnp.inf)
        logits = prior + jnp.broadcast_to(rarity, prior.shape)
        if self.agreement is not None:
            expected = jnp.maximum(jnp.exp(prior) @ self.agreement[...], _LEAST_AGREEMENT)
            logits += self.spec.consensus * jnp.log(expected)
        return logits

    def program_captions(self) -> Integer[Array, "Z max_words"]:
        """Each step's greedy caption, or its quote if the spec asks for those."""
        if self.encoder is not None:
            raise ValueError("TRUCE-D's captions depend on the series, not on the program alone.")
        return self.decoder.generate(self.embedding()) if self.quotes is None else self.quotes[...]

    def all_captions(self) -> Integer[Array, "programs words"]:
        """`program_captions`, and then those of any programs of two steps."""
        alone = self.program_captions()
        return steps.captions(alone, self.joint[...], self.pairs) if self.spec.joint else alone

    def generate(
        self,
        series: _Series,
        lengths: _Lengths = None,
        key: jax.Array | None = None,
        top_p: float | jax.Array = 1.0,
    ) -> Integer[Array, "*batch max_words"]:
        """The caption of the program that `choose` gives."""
        chosen = self.choose(series, lengths, key, top_p)
        if self.encoder is None:
            return self.all_captions()[chosen]
        rows = jnp.reshape(series, (chosen.size, -1))
        seen = self.encoder(rows, None if lengths is None else jnp.ravel(lengths))
        seen = seen.reshape(*chosen.shape, -1)
        return self.decoder.generate(jnp.concatenate([self.embedding()[chosen], seen], axis=-1))

    def _decode_tree(self, batch: Batch, embeddings: jax.Array) -> jax.Array:
        decode = functools.partial(self.decoder.tree_log_likelihood, conditions=embeddings)
        if len(batch.tree.tokens) == 1:  # under vmap, XLA copies the tree's states in each wave
            return decode(jax.tree.map(lambda shards: shards[0], batch.tree))
        return jax.vmap(decode)(batch.tree).reshape(len(batch.tokens), -1)

    def _decode(self, batch: Batch, embeddings: jax.Array) -> jax.Array:
        seen = jnp.zeros((len(batch.tokens), 0))
        if self.encoder is not None:
            seen = self.encoder(batch.series, batch.lengths)
        parts = (
            jnp.tile(embeddings[None], (len(seen), 1, 1)),
            jnp.tile(seen[:, None], (1, len(embeddings), 1)),
        )
        return self.decoder.log_likelihood(batch.tokens, jnp.concatenate(parts, axis=-1))
