"""A decoder that keeps the words for the pattern apart from the words for the place."""

import math

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, ArrayLike, Float, Integer

from truce_jax.model import lstm
from truce_jax.model.decoder import write
from truce_jax.model.inputs import PAD, START
from truce_jax.model.spec import ModelSpec

_LEAST_PROBABILITY = 1e-30  # keeps the logarithm finite in float32


class SplitDecoder(nnx.Module):
    """An LSTM that never sees the program, whose two modules only lean towards some words.

        p(y_n | y_<n, z) = softmax(W h_n + b + A e_p + B e_l)[y_n],  for z = (p, l)

    No term reads both modules, so it cannot learn a whole program by heart, as the paper's decoder
    (§2.4) does. The LSTM also runs once for a caption, instead of once for each program.
    """

    def __init__(self, spec: ModelSpec, vocabulary_size: int, rngs: nnx.Rngs):
        size = spec.hidden_size
        self.max_words, self.emphasis = spec.max_words, spec.emphasis
        self.embedding = nnx.Embed(vocabulary_size, spec.word_embedding, rngs=rngs)
        self.from_word = nnx.Linear(spec.word_embedding, 4 * size, rngs=rngs)
        self.recurrent = lstm.recurrent_weights(rngs, size)
        self.output = nnx.Param(0.02 * jax.random.normal(rngs.params(), (vocabulary_size, size)))
        self.output_bias = nnx.Param(jnp.zeros(vocabulary_size))
        self.leanings = nnx.Param(jnp.zeros((vocabulary_size, 2 * spec.module_embedding)))

    def log_likelihood(
        self, tokens: Integer[ArrayLike, "*batch N"], conditions: Float[Array, "Z C"]
    ) -> Float[Array, "*batch Z"]:
        """log p(y|z) of a caption, under each program's embedding."""
        words = jnp.moveaxis(jnp.asarray(tokens, jnp.int32), -1, 0)
        inputs = self.from_word(self.embedding(jnp.roll(words, 1, axis=0).at[0].set(START)))

        def read(state: lstm.State, word: jax.Array) -> tuple[lstm.State, jax.Array]:
            state = lstm.step(self.recurrent[...], state, word)
            return state, state[0]

        _, hidden = jax.lax.scan(read, lstm.zero_state(inputs[0]), inputs)
        # The softmax factors, so one matrix product gives its normaliser under every program.
        plain = jax.nn.softmax(self._logits(hidden))
        leaning = jax.nn.softmax(self.leanings[...] @ conditions.T, axis=0)
        chances = (
            jnp.take_along_axis(plain, words[..., None], -1) * leaning[words] / (plain @ leaning)
        )
        return jnp.where((words != PAD)[..., None], jnp.log(chances + _LEAST_PROBABILITY), 0).sum(0)

    def generate(self, conditions: Float[Array, "Z C"]) -> Integer[Array, "Z max_words"]:
        """The greedy caption of each program. `conditions` must hold them all.

        Each program takes the least emphasis at which no other program is likelier to write its
        caption. Too little gives the commonest wording, and too much breaks the grammar.
        """
        levels = jnp.linspace(self.emphasis, 1, max(math.ceil(2 * self.emphasis) - 1, 1))[::-1]
        captions = jax.vmap(self._greedy, in_axes=(None, 0))(conditions, levels)
        if len(levels) == 1:
            return captions[0]
        programs = jnp.arange(len(conditions))
        its_own = self.log_likelihood(captions, conditions).argmax(-1) == programs[None]
        return captions[its_own.at[-1].set(True).argmax(0), programs]

    def _greedy(self, conditions: jax.Array, emphasis: jax.Array) -> jax.Array:
        """Each word follows only the kind of module that sways it more.

        Otherwise a place that was seen with one pattern alone would bring that pattern's words.
        """
        halves = (part.reshape(len(part), 2, -1) for part in (conditions, self.leanings[...]))
        by_kind = jnp.einsum("zke,vke->kzv", *halves)
        mean, sway = by_kind.mean(1, keepdims=True), by_kind.var(1, keepdims=True)
        owns = sway == sway.max(0, keepdims=True)
        leaning = (mean + jnp.where(owns, emphasis * (by_kind - mean), 0)).sum(0)

        def advance(state: lstm.State, previous: jax.Array) -> tuple[lstm.State, jax.Array]:
            state = lstm.step(self.recurrent[...], state, self.from_word(self.embedding(previous)))
            return state, self._logits(state[0]) + leaning

        start = lstm.zero_state(jnp.zeros((len(conditions), self.from_word.out_features)))
        return write(advance, start, self.max_words)

    def _logits(self, hidden: jax.Array) -> jax.Array:
        return jnp.add(*jnp.broadcast_arrays(hidden @ self.output[...].T, self.output_bias[...]))
