"""The inference network q(z|y) (§3)."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float

from truce_jax.model import lstm
from truce_jax.model.spec import ModelSpec


class InferenceNetwork(nnx.Module):
    """A BiLSTM that guesses a caption's program (§3): q(z|y) = softmax(W [h_→; h_←] + b)."""

    def __init__(self, spec: ModelSpec, rngs: nnx.Rngs):
        size = spec.inference_size
        self.from_word = nnx.Linear(spec.word_embedding, 2 * 4 * size, rngs=rngs)
        self.recurrent = lstm.recurrent_weights(rngs, size, 2)
        self.classifier = nnx.Linear(2 * size, spec.program_count, rngs=rngs)

    def __call__(
        self, words: Float[Array, "*batch N E"], valid: Bool[Array, "*batch N"]
    ) -> Float[Array, "*batch Z"]:
        """log q(z|y), from a caption's word embeddings. `valid` is false on its padding."""
        forward, backward = jnp.split(self.from_word(jnp.moveaxis(words, -2, 0)), 2, axis=-1)
        valid = jnp.moveaxis(valid, -1, 0)
        both = jax.vmap(lstm.last_hidden)(
            self.recurrent[...],
            jnp.stack([forward, backward[::-1]]),
            jnp.stack([valid, valid[::-1]]),
        )
        return jax.nn.log_softmax(self.classifier(jnp.concatenate(list(both), axis=-1)))
