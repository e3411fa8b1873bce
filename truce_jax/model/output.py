"""The decoder's softmax layer on a prefix tree, with its gradient written out.

Its logits, nodes × programs × vocabulary, are the largest array in training. Automatic
differentiation makes six copies of it; this keeps one.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp


class _Saved(NamedTuple):
    hidden: jax.Array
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


def _with_ones(hidden: jax.Array) -> jax.Array:
    """[U, Z, H] -> [U·Z, H + 1], so that the bias is one more row of the matrix product."""
    return jnp.pad(hidden.reshape(-1, hidden.shape[-1]), ((0, 0), (0, 1)), constant_values=1)


def _forward(
    hidden: jax.Array, weights: jax.Array, bias: jax.Array, nodes: jax.Array, tokens: jax.Array
) -> tuple[jax.Array, _Saved]:
    logits = _with_ones(hidden) @ jnp.concatenate([weights.T, bias[None]])
    normaliser = jax.nn.logsumexp(logits, axis=-1)
    rows = _rows(nodes, hidden.shape[1])
    log_probs = logits[rows, tokens[:, None]] - normaliser[rows]
    return log_probs, _Saved(hidden, weights, logits, normaliser, nodes, tokens)


def _backward(saved: _Saved, upstream: jax.Array) -> tuple[jax.Array | None, ...]:
    hidden, weights, logits, normaliser, nodes, tokens = saved
    rows = _rows(nodes, hidden.shape[1])
    totals = jnp.zeros(hidden.shape[:2], upstream.dtype).at[nodes].add(upstream).reshape(-1, 1)
    by_logit = -totals * jnp.exp(logits - normaliser[:, None])
    by_logit = by_logit.at[rows, tokens[:, None]].add(upstream)
    # The barrier makes XLA transpose the small operand, not the large one.
    by_weight = jax.lax.optimization_barrier(_with_ones(hidden).T) @ by_logit
    return (by_logit @ weights).reshape(hidden.shape), by_weight[:-1].T, by_weight[-1], None, None


def _rows(nodes: jax.Array, programs: int) -> jax.Array:
    return nodes[:, None] * programs + jnp.arange(programs)[None]


edge_log_probs.defvjp(_forward, _backward)
