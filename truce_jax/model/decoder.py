"""The caption decoder p(y|z) (§2.4): an LSTM that reads one condition vector at every step.

For TRUCE the condition is a program's embedding, and the series is never seen.
"""

import jax
import jax.numpy as jnp
from flax import nnx

from truce_jax.model import lstm
from truce_jax.model.inputs import END, PAD, RESERVED_TOKENS, START, PrefixTree
from truce_jax.model.output import edge_log_probs
from truce_jax.model.spec import ModelSpec
from truce_jax.model.tree_lstm import tree_hidden


class Decoder(nnx.Module):
    def __init__(self, spec: ModelSpec, vocabulary_size: int, condition_size: int, rngs: nnx.Rngs):
        size = spec.hidden_size
        self.max_words = spec.max_words
        self.embedding = nnx.Embed(vocabulary_size, spec.word_embedding, rngs=rngs)
        self.from_word = nnx.Linear(spec.word_embedding, 4 * size, use_bias=False, rngs=rngs)
        self.from_condition = nnx.Linear(condition_size, 4 * size, rngs=rngs)
        self.recurrent = lstm.recurrent_weights(rngs, size)
        self.output = nnx.Param(0.02 * jax.random.normal(rngs.params(), (vocabulary_size, size)))
        self.output_bias = nnx.Param(jnp.zeros(vocabulary_size))

    def log_likelihood(self, tokens: jax.Array, conditions: jax.Array) -> jax.Array:
        """log p(y|c) for captions [B, N], each under its own conditions [B, Z, C]. -> [B, Z]."""
        context = self.from_condition(conditions)
        previous = jnp.pad(tokens[:, :-1], ((0, 0), (1, 0)), constant_values=START)

        def read(state: lstm.State, word: jax.Array) -> tuple[lstm.State, jax.Array]:
            state = lstm.step(self.recurrent[...], state, word[:, None] + context)
            return state, state[0]

        _, hidden = jax.lax.scan(read, lstm.zero_state(context), self._words(previous.T))
        flat, targets = hidden.reshape(-1, *hidden.shape[2:]), tokens.T.ravel()
        layer = (self.output[...], self.output_bias[...])
        log_probs = edge_log_probs(flat, *layer, jnp.arange(len(flat)), targets)
        return jnp.einsum("nbz,bn->bz", log_probs.reshape(hidden.shape[:3]), 1.0 * (tokens != PAD))

    def tree_log_likelihood(self, tree: PrefixTree, conditions: jax.Array) -> jax.Array:
        """The same for captions that all share the conditions [Z, C]. -> [captions, Z].

        Padding costs nothing, and a prefix that captions share is decoded once.
        """
        context = self.from_condition(conditions)
        opening = self._words(jnp.array([START])) + context
        root = lstm.update(opening, lstm.zero_state(context)[1])
        words = self._words(tree.tokens)
        hidden = tree_hidden(self.recurrent[...], root, words, context, tree.parents)
        layer = (self.output[...], self.output_bias[...])
        return tree.paths @ edge_log_probs(hidden, *layer, tree.edge_nodes, tree.edge_tokens)

    def generate(
        self, conditions: jax.Array, key: jax.Array | None = None, top_p: float | jax.Array = 1.0
    ) -> jax.Array:
        """A caption for each condition, greedy or, with a key, nucleus. [B, C] -> [B, N]."""
        context = self.from_condition(conditions)
        ids = jnp.arange(self.output_bias.shape[0])

        def write(
            carry: tuple[lstm.State, jax.Array], position: jax.Array
        ) -> tuple[tuple[lstm.State, jax.Array], jax.Array]:
            state, previous = carry
            state = lstm.step(self.recurrent[...], state, self._words(previous) + context)
            speakable = (ids >= RESERVED_TOKENS) | ((ids == END) & (position > 0))
            logits = jnp.where(speakable[None], self._logits(state[0]), -jnp.inf)
            if key is None:
                token = jnp.argmax(logits, axis=-1)
            else:
                token = sample_nucleus(jax.random.fold_in(key, position), logits, top_p)
            token = jnp.where((previous == END) | (previous == PAD), PAD, token)
            return (state, token), token

        start = (lstm.zero_state(context), jnp.full(len(context), START, jnp.int32))
        return jax.lax.scan(write, start, jnp.arange(self.max_words))[1].T

    def _words(self, tokens: jax.Array) -> jax.Array:
        return self.from_word(self.embedding(tokens))

    def _logits(self, hidden: jax.Array) -> jax.Array:
        return hidden @ self.output[...].T + self.output_bias[...][None]


def sample_nucleus(key: jax.Array, logits: jax.Array, top_p: float | jax.Array) -> jax.Array:
    """Samples each row of [B, V] from its fewest likeliest entries that add up to `top_p`."""
    order = jnp.argsort(-logits, axis=-1)
    ranked = jnp.take_along_axis(logits, order, axis=-1)
    probabilities = jax.nn.softmax(ranked)
    inside = (jnp.cumsum(probabilities, axis=-1) - probabilities < top_p).at[:, 0].set(True)
    rank = jax.random.categorical(key, jnp.where(inside, ranked, -jnp.inf))
    return jnp.take_along_axis(order, rank[:, None], axis=-1)[:, 0]
