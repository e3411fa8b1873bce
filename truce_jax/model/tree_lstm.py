"""The LSTM recurrence down a `PrefixTree`, under every program, with its gradient written out.

Automatic differentiation would copy the states of the whole tree in every wave. Here each wave
reads and writes its own nodes and their parents, in place.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from truce_jax.model.lstm import State, update


class _Saved(NamedTuple):
    recurrent: jax.Array
    states: State
    gates: jax.Array
    parents: jax.Array


class _Gradients(NamedTuple):
    hidden: jax.Array
    cell: jax.Array
    recurrent: jax.Array
    programs: jax.Array


@jax.custom_vjp
def tree_hidden(
    recurrent: jax.Array, root: State, words: jax.Array, programs: jax.Array, parents: jax.Array
) -> jax.Array:
    """The hidden state at every node, [1 + S·W, Z, H].

    `root` is [Z, H] twice, `words` [S, W, 4H], `programs` [Z, 4H] and `parents` [S, W].
    """
    return _forward(recurrent, root, words, programs, parents)[0]


def _forward(
    recurrent: jax.Array, root: State, words: jax.Array, programs: jax.Array, parents: jax.Array
) -> tuple[jax.Array, _Saved]:
    def advance(states: State, wave: tuple[jax.Array, ...]) -> tuple[State, jax.Array]:
        first, word, parent = wave
        gates = states[0][parent] @ recurrent + word[:, None] + programs[None]
        hidden, cell = update(gates, states[1][parent])
        put = jax.lax.dynamic_update_slice_in_dim
        return (put(states[0], hidden, first, 0), put(states[1], cell, first, 0)), gates

    hidden, cell = (jnp.pad(part[None], ((0, parents.size), (0, 0), (0, 0))) for part in root)
    states, gates = jax.lax.scan(advance, (hidden, cell), (_firsts(parents), words, parents))
    return states[0], _Saved(recurrent, states, gates, parents)


def _backward(saved: _Saved, upstream: jax.Array) -> tuple[jax.Array | State | None, ...]:
    recurrent, (hidden, cell), gates, parents = saved
    width, (_, programs, size) = parents.shape[1], hidden.shape
    # Rows that sum a wave's gradient over its programs, then over its nodes: as part of the
    # matrix product below they cost less than two reductions.
    sums = jnp.concatenate(
        [jnp.repeat(jnp.eye(width), programs, axis=1), jnp.tile(jnp.eye(programs), (1, width))]
    )

    def retreat(carry: _Gradients, wave: tuple[jax.Array, ...]) -> tuple[_Gradients, jax.Array]:
        first, gate, parent = wave
        own = tuple(jax.lax.dynamic_slice_in_dim(part, first, width) for part in carry[:2])
        by_gate, by_cell = jax.vjp(update, gate, cell[parent])[1](own)
        by_gate = by_gate.reshape(-1, 4 * size)
        by_hidden = (by_gate @ recurrent.T).reshape(by_cell.shape)
        inputs = jnp.concatenate([hidden[parent].reshape(-1, size).T, sums])
        by_recurrent, by_word, by_program = jnp.split(inputs @ by_gate, [size, size + width])
        return _Gradients(
            hidden=carry.hidden.at[parent].add(by_hidden),
            cell=carry.cell.at[parent].add(by_cell),
            recurrent=carry.recurrent + by_recurrent,
            programs=carry.programs + by_program,
        ), by_word

    start = _Gradients(upstream, *map(jnp.zeros_like, (cell, recurrent, gates[0, 0])))
    by, by_words = jax.lax.scan(retreat, start, (_firsts(parents), gates, parents), reverse=True)
    return by.recurrent, (by.hidden[0], by.cell[0]), by_words, by.programs, None


def _firsts(parents: jax.Array) -> jax.Array:
    """The number of each wave's first node."""
    return 1 + parents.shape[1] * jnp.arange(parents.shape[0])


tree_hidden.defvjp(_forward, _backward)
