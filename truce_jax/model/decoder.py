"""The caption decoder p(y|z) (§2.4)."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, ArrayLike, Float, Integer

from truce_jax.model import lstm
from truce_jax.model.inputs import END, PAD, RESERVED_TOKENS, START, PrefixTree
from truce_jax.model.output import edge_log_probs
from truce_jax.model.spec import ModelSpec
from truce_jax.model.tree_lstm import tree_hidden

_UNROLLED = 16  # words. It made a step on an H200 a third faster.
# What the backward pass may keep, on each device. Past it, blocks of programs are recomputed.
MOST_BYTES = 1.5e9
# A CPU works on several chunks side by side, each within its cache. Each adds to the compile time.
CHUNK, MOST_CHUNKS = 64, 16


class Decoder(nnx.Module):
    """An LSTM that reads the word before, and a condition c, at every step (§2.4).

        log p(y|c) = Σ_n log softmax(W h_n + b)[y_n],  where h_n = LSTM(h_{n−1}, [y_{n−1}; c])

    For TRUCE, c is a program's embedding, and the series is never seen. A caption's tokens are
    its words, numbered from `RESERVED_TOKENS`, then `END`, then any number of `PAD`.
    """

    def __init__(self, spec: ModelSpec, vocabulary_size: int, condition_size: int, rngs: nnx.Rngs):
        size = spec.hidden_size
        self.max_words = spec.max_words
        self.embedding = nnx.Embed(vocabulary_size, spec.word_embedding, rngs=rngs)
        self.from_word = nnx.Linear(spec.word_embedding, 4 * size, use_bias=False, rngs=rngs)
        self.from_condition = nnx.Linear(condition_size, 4 * size, rngs=rngs)
        self.recurrent = lstm.recurrent_weights(rngs, size)
        self.output = nnx.Param(0.02 * jax.random.normal(rngs.params(), (vocabulary_size, size)))
        self.output_bias = nnx.Param(jnp.zeros(vocabulary_size))

    def log_likelihood(
        self, tokens: Integer[ArrayLike, "*batch N"], conditions: Float[Array, "*batch Z C"]
    ) -> Float[Array, "*batch Z"]:
        """log p(y|c) of a caption, under each of Z conditions."""
        context = self.from_condition(conditions)
        words = jnp.moveaxis(jnp.asarray(tokens, jnp.int32), -1, 0)
        previous = jnp.roll(words, 1, axis=0).at[0].set(START)

        def read(state: lstm.State, word: jax.Array) -> tuple[lstm.State, jax.Array]:
            state = lstm.step(self.recurrent[...], state, word[..., None, :] + context)
            return state, state[0]

        unroll = 1 if jax.default_backend() == "cpu" else _UNROLLED
        _, hidden = jax.lax.scan(
            read, lstm.zero_state(context), self._words(previous), unroll=unroll
        )
        flat, targets = jax.lax.collapse(hidden, 0, -2), words.ravel()
        layer = (self.output[...], self.output_bias[...])
        log_probs = edge_log_probs(flat, *layer, jnp.arange(len(flat)), targets)
        counted = 1.0 * (words != PAD)
        return jnp.einsum("n...z,n...->...z", log_probs.reshape(*words.shape, -1), counted)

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
        self,
        conditions: Float[Array, "*batch C"],
        key: jax.Array | None = None,
        top_p: float | jax.Array = 1.0,
    ) -> Integer[Array, "*batch max_words"]:
        """A condition's greedy caption or, with a key, a nucleus sample."""
        context = self.from_condition(conditions)

        def advance(state: lstm.State, previous: jax.Array) -> tuple[lstm.State, jax.Array]:
            state = lstm.step(self.recurrent[...], state, self._words(previous) + context)
            terms = jnp.broadcast_arrays(state[0] @ self.output[...].T, self.output_bias[...])
            return state, jnp.add(*terms)

        return write(advance, lstm.zero_state(context), self.max_words, key, top_p)

    def _words(self, tokens: jax.Array) -> jax.Array:
        return self.from_word(self.embedding(tokens))


def over_programs(
    decode: Callable[[jax.Array], jax.Array], embeddings: jax.Array, bytes_a_program: int
) -> jax.Array:
    """`decode(embeddings)`, from [Z, C] to [B, Z], a few programs at a time to bound memory."""
    on_cpu = jax.default_backend() == "cpu"

    def decode_block(block: jax.Array) -> jax.Array:
        chunks = min(-(-len(block) // CHUNK), MOST_CHUNKS) if on_cpu else 1
        return jnp.concatenate([decode(chunk) for chunk in jnp.array_split(block, chunks)], axis=1)

    count, size = embeddings.shape
    blocks = -(-count // max(int(MOST_BYTES // bytes_a_program), 1))
    if blocks == 1:
        return decode_block(embeddings)
    padded = jnp.pad(embeddings, ((0, -count % blocks), (0, 0))).reshape(blocks, -1, size)
    scored = jax.lax.map(jax.checkpoint(decode_block), padded)
    return scored.swapaxes(0, 1).reshape(scored.shape[1], -1)[:, :count]


def write(
    advance: Callable[[lstm.State, jax.Array], tuple[lstm.State, jax.Array]],
    start: lstm.State,
    max_words: int,
    key: jax.Array | None = None,
    top_p: float | jax.Array = 1.0,
) -> jax.Array:
    """Captions [..., max_words]. `advance` reads a word, and gives the next one's logits."""

    def step(
        carry: tuple[lstm.State, jax.Array], position: jax.Array
    ) -> tuple[tuple[lstm.State, jax.Array], jax.Array]:
        state, logits = advance(*carry)
        ids = jax.lax.broadcasted_iota(jnp.int32, logits.shape, logits.ndim - 1)
        speakable = (ids >= RESERVED_TOKENS) | ((ids == END) & (position > 0))
        logits = jnp.where(speakable, logits, -jnp.inf)
        if key is None:
            token = jnp.argmax(logits, axis=-1)
        else:
            token = sample_nucleus(jax.random.fold_in(key, position), logits, top_p)
        token = jnp.where((carry[1] == END) | (carry[1] == PAD), PAD, token)
        return (state, token), token

    first = (start, jnp.full(start[0].shape[:-1], START, jnp.int32))
    return jnp.moveaxis(jax.lax.scan(step, first, jnp.arange(max_words))[1], 0, -1)


def sample_nucleus(key: jax.Array, logits: jax.Array, top_p: float | jax.Array) -> jax.Array:
    """Samples each row of [..., V] from its fewest likeliest entries that add up to `top_p`."""
    order = jnp.argsort(-logits, axis=-1)
    ranked = jnp.take_along_axis(logits, order, axis=-1)
    probabilities = jax.nn.softmax(ranked)
    inside = (jnp.cumsum(probabilities, axis=-1) - probabilities < top_p).at[..., 0].set(True)
    rank = jax.random.categorical(key, jnp.where(inside, ranked, -jnp.inf))
    return jnp.take_along_axis(order, rank[..., None], axis=-1)[..., 0]
