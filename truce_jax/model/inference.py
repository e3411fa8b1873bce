"""The inference network q(z|y) (§3): a BiLSTM that guesses a caption's program."""

import jax
import jax.numpy as jnp
from flax import nnx

from truce_jax.model import lstm
from truce_jax.model.spec import ModelSpec


class InferenceNetwork(nnx.Module):
    def __init__(self, spec: ModelSpec, rngs: nnx.Rngs):
        size = spec.inference_size
        self.from_word = nnx.Linear(spec.word_embedding, 2 * 4 * size, rngs=rngs)
        self.recurrent = lstm.recurrent_weights(rngs, size, 2)
        self.classifier = nnx.Linear(2 * size, spec.program_count, rngs=rngs)

    def __call__(self, words: jax.Array, valid: jax.Array) -> jax.Array:
        """log q(z|y), from word embeddings [B, N, E] and their mask [B, N]. -> [B, Z]."""
        forward, backward = jnp.split(self.from_word(words.swapaxes(0, 1)), 2, axis=-1)
        both = jax.vmap(lstm.last_hidden)(
            self.recurrent[...],
            jnp.stack([forward, backward[::-1]]),
            jnp.stack([valid.T, valid.T[::-1]]),
        )
        return jax.nn.log_softmax(self.classifier(jnp.concatenate(list(both), axis=-1)))
