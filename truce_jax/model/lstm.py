"""The LSTM recurrence.

Inputs arrive already projected to the four gates, so that a word or a program is projected once
however often it is used.
"""

import jax
import jax.numpy as jnp
from flax import nnx

State = tuple[jax.Array, jax.Array]  # hidden and cell, [..., H] each


def recurrent_weights(rngs: nnx.Rngs, size: int, *stack: int) -> nnx.Param:
    return nnx.Param(jax.random.normal(rngs.params(), (*stack, size, 4 * size)) / size**0.5)


def update(gates: jax.Array, cell: jax.Array) -> State:
    """The new state, from the gates' pre-activations [..., 4H] and the old cell."""
    admit, forget, candidate, emit = jnp.split(gates, 4, axis=-1)
    cell = _sigmoid(forget + 1) * cell + _sigmoid(admit) * jnp.tanh(candidate)
    return _sigmoid(emit) * jnp.tanh(cell), cell


def step(recurrent: jax.Array, state: State, inputs: jax.Array) -> State:
    hidden, cell = state
    return update(inputs + hidden @ recurrent, cell)


def zero_state(inputs: jax.Array) -> State:
    zeros = jnp.zeros((*inputs.shape[:-1], inputs.shape[-1] // 4), inputs.dtype)
    return zeros, zeros


def last_hidden(recurrent: jax.Array, inputs: jax.Array, valid: jax.Array) -> jax.Array:
    """Reads `inputs` [N, ..., 4H], where they are `valid` [N, ...]. -> [..., H]."""

    def read(state: State, position: tuple[jax.Array, jax.Array]) -> tuple[State, None]:
        hidden, cell = step(recurrent, state, position[0])
        keep = position[1][..., None]
        return (jnp.where(keep, hidden, state[0]), jnp.where(keep, cell, state[1])), None

    return jax.lax.scan(read, zero_state(inputs[0]), (inputs, valid))[0][0]


def _sigmoid(x: jax.Array) -> jax.Array:
    return 0.5 * jnp.tanh(0.5 * x) + 0.5
