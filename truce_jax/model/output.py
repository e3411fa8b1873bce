"""The decoder's softmax layer on a prefix tree, with its gradient written out.

Its logits, nodes × programs × vocabulary, are the largest array in training. Automatic
differentiation makes six copies of it; this keeps one.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp


class _Saved(NamedTuple):
    columns: jax.Array
    weights: jax.Array
    logits: jax.Array
    normaliser: jax.Array
    nodes: jax.Array
    tokens: jax.Array


@jax.custom_vjp
def edge_log_probs(
    hidden: jax.Array, weights: jax.Array, bias: jax.Array, nodes: jax.Array, tokens: jax.Array
) -> jax.Array:
    """`log_softmax(hidden @ weights.T + bias)[nodes, :, tokens]`.

    `hidden` is [U, Z, H], `weights` [V, H], `bias` [V], `nodes` and `tokens` [E]. -> [E, Z].
    """
    return _forward(hidden, weights, bias, nodes, tokens)[0]


def _columns(hidden: jax.Array) -> jax.Array:
    """[U, Z, H] -> [H + 1, U·Z]. A last row of ones makes the bias part of the matrix product."""
    ones = jnp.pad(hidden.reshape(-1, hidden.shape[-1]), ((0, 0), (0, 1)), constant_values=1)
    # The barrier makes XLA transpose this small operand, not the large one.
    return jax.lax.optimization_barrier(ones.T)


def _forward(
    hidden: jax.Array, weights: jax.Array, bias: jax.Array, nodes: jax.Array, tokens: jax.Array
) -> tuple[jax.Array, _Saved]:
    columns = _columns(hidden)
    logits = jnp.einsum("hn,hv->nv", columns, jnp.concatenate([weights.T, bias[None]]))
    normaliser = jax.nn.logsumexp(logits, axis=-1)
    rows = _rows(nodes, hidden.shape[1])
    log_probs = logits[rows, tokens[:, None]] - normaliser[rows]
    return log_probs, _Saved(columns, weights, logits, normaliser, nodes, tokens)


def _backward(saved: _Saved, upstream: jax.Array) -> tuple[jax.Array | None, ...]:
    columns, weights, logits, normaliser, nodes, tokens = saved
    grid = (len(logits) // upstream.shape[1], upstream.shape[1])
    rows = _rows(nodes, grid[1])
    totals = jnp.zeros(grid, upstream.dtype).at[nodes].add(upstream).reshape(-1, 1)
    by_logit = -totals * jnp.exp(logits - normaliser[:, None])
    by_logit = by_logit.at[rows, tokens[:, None]].add(upstream)
    by_weight = columns @ by_logit
    return (by_logit @ weights).reshape(*grid, -1), by_weight[:-1].T, by_weight[-1], None, None


def _rows(nodes: jax.Array, programs: int) -> jax.Array:
    return nodes[:, None] * programs + jnp.arange(programs)[None]


edge_log_probs.defvjp(_forward, _backward)
