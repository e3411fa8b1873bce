"""The LSTM recurrence down a `PrefixTree`, under every program, with its gradient written out.

Automatic differentiation would copy the states of the whole tree in every wave. Here each wave
reads and writes its own nodes and their parents, in place. A wave ends by fetching what the next
one needs: if it read a buffer before writing to it, XLA would copy the buffer.
"""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp

from truce_jax.model.lstm import State, update

_Carry = tuple[State, State]  # of every node, and of the next wave's parents
_put = functools.partial(jax.lax.dynamic_update_slice_in_dim, axis=0, allow_negative_indices=False)
_take = functools.partial(jax.lax.dynamic_slice_in_dim, allow_negative_indices=False)


class _Saved(NamedTuple):
    recurrent: jax.Array
    states: State
    gates: jax.Array
    parents: jax.Array


class _Gradients(NamedTuple):
    hidden: jax.Array
    cell: jax.Array
    own: State  # those two, for the nodes of the wave in hand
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
    def advance(carry: _Carry, wave: tuple[jax.Array, ...]) -> tuple[_Carry, jax.Array]:
        (states, before), (first, word, next_parents) = carry, wave
        gates = before[0] @ recurrent + word[:, None] + programs[None]
        hidden, cell = update(gates, before[1])
        hidden, cell = _put(states[0], hidden, first), _put(states[1], cell, first)
        return ((hidden, cell), (hidden[next_parents], cell[next_parents])), gates

    hidden, cell = (jnp.pad(part[None], ((0, parents.size), (0, 0), (0, 0))) for part in root)
    start = (hidden, cell), (hidden[parents[0]], cell[parents[0]])
    waves = _firsts(parents), words, jnp.roll(parents, -1, axis=0)
    (states, _), gates = jax.lax.scan(advance, start, waves)
    return states[0], _Saved(recurrent, states, gates, parents)


def _backward(saved: _Saved, upstream: jax.Array) -> tuple[jax.Array | State | None, ...]:
    recurrent, (hidden, cell), gates, parents = saved
    width, (_, programs, size) = parents.shape[1], hidden.shape
    # XLA is slow to reduce over any axis but the last. So these rows sum over the programs as part
    # of a matrix product, and the sum over a wave's nodes is written as additions.
    sums = jnp.repeat(jnp.eye(width), programs, axis=1)

    def retreat(carry: _Gradients, wave: tuple[jax.Array, ...]) -> tuple[_Gradients, jax.Array]:
        first, gate, parent = wave
        by_gate, by_cell = jax.vjp(update, gate, cell[parent])[1](carry.own)
        by_program, by_gate = sum(by_gate), by_gate.reshape(-1, 4 * size)
        by_hidden = (by_gate @ recurrent.T).reshape(by_cell.shape)
        inputs = jnp.concatenate([hidden[parent].reshape(-1, size).T, sums])
        by_recurrent, by_word = jnp.split(inputs @ by_gate, [size])
        by_hidden = carry.hidden.at[parent].add(by_hidden)
        by_cell = carry.cell.at[parent].add(by_cell)
        return _Gradients(
            hidden=by_hidden,
            cell=by_cell,
            own=(_take(by_hidden, first - width, width), _take(by_cell, first - width, width)),
            recurrent=carry.recurrent + by_recurrent,
            programs=carry.programs + by_program,
        ), by_word

    start = _Gradients(
        hidden=upstream,
        cell=jnp.zeros_like(cell),
        own=(upstream[-width:], jnp.zeros_like(cell[-width:])),
        recurrent=jnp.zeros_like(recurrent),
        programs=jnp.zeros_like(gates[0, 0]),
    )
    by, by_words = jax.lax.scan(retreat, start, (_firsts(parents), gates, parents), reverse=True)
    return by.recurrent, (by.hidden[0], by.cell[0]), by_words, by.programs, None


def _firsts(parents: jax.Array) -> jax.Array:
    """The number of each wave's first node."""
    return 1 + parents.shape[1] * jnp.arange(parents.shape[0])


tree_hidden.defvjp(_forward, _backward)
