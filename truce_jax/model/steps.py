"""Programs of two steps, such as "rises at the beginning, then falls at the end".

A step is one of the paper's Z programs. The S programs of two steps are numbered after those, and
have no modules of their own. `pairs` [S, 2] lists their steps, and is a constant when tracing.
"""

import itertools
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Integer

from truce_jax.model.inputs import END, PAD
from truce_jax.model.kernel import Scores
from truce_jax.model.spec import ModelSpec

_IMPOSSIBLE = -1e4  # A log-probability whose exp is 0. With -inf, gradients would be NaN.
RANKS = 200  # how many quantiles of each step's prior are kept
# Both chosen by cross-validation on STOCK, as shares of the training series.
NOTABLE = 0.15  # A step adds to a caption if fewer series than this fit it as well.
RAREST = 0.025  # A rarer fit counts for no more.


def ordered_pairs(spec: ModelSpec) -> Integer[np.ndarray, "S 2"]:
    """Every two steps with different patterns, of which the second comes later.

    The spread locates are in time order. A comparison of the ends has no place, and comes last.
    """
    turns = {}
    for step in range(spec.program_count):
        pattern, locate = divmod(step, len(spec.locates))
        if (spec.module_types[pattern] == "comparison") == (locate >= spec.spread_locates):
            turns[step] = pattern, min(locate, spec.spread_locates)
    pairs = [
        (first, second)
        for first, second in itertools.permutations(turns, 2)
        if turns[first][0] != turns[second][0] and turns[first][1] < turns[second][1]
    ]
    return np.array(pairs, np.int32).reshape(-1, 2)


def log_prior(
    scores: Scores,
    pairs: np.ndarray,
    sharpness: Float[ArrayLike, ""],
    bias: Float[ArrayLike, ""],
) -> Float[Array, "*batch programs"]:
    """log p(z|x) over all programs, from the kernel's scores. Both steps must be true:

    p(a, b|x) ∝ exp(λ s_a(x) s_b(x) + bias)
    """
    truth, logits = (jax.lax.collapse(part, -2) for part in (scores.truth, scores.logits))
    both = _take(truth, pairs[:, 0]) * _take(truth, pairs[:, 1])
    return jax.nn.log_softmax(jnp.concatenate([logits, sharpness * both + bias], axis=-1))


def log_likelihood(
    decode: Callable[[Array], Array], tokens: Integer[Array, "B N"], joint: Array, pairs: np.ndarray
) -> Float[Array, "B S"]:
    """log p(y|a, b) of captions that are cut at their first `joint`. `decode` gives log p(·|z):

    p(u joint v|a, b) = p(u|a) p(v|b)
    """
    at = jnp.arange(tokens.shape[1])

    def joined(caption: Array) -> Array:
        cut = jnp.argmax(caption == joint)
        before = jnp.where(at < cut, caption, jnp.where(at == cut, END, PAD))
        after = caption.at[at + cut + 1].get(mode="fill", fill_value=PAD)
        first, second = decode(jnp.stack([before, after]))
        return _take(first, pairs[:, 0]) + _take(second, pairs[:, 1])

    @jax.checkpoint
    def of_one(caption: Array) -> Array:
        """Few captions have a joint, and the others cost no decoding."""
        never = jnp.full(len(pairs), _IMPOSSIBLE)
        return jax.lax.cond((caption == joint).any(), joined, lambda _: never, caption)

    return jax.lax.map(of_one, jnp.asarray(tokens))


def captions(of_steps: Integer[Array, "Z N"], joint: Array, pairs: np.ndarray) -> Array:
    """Every program's caption: each step's own words, with `joint` between. -> [Z + S, 2N + 1]."""
    size = of_steps.shape[1]
    padded, at = jnp.pad(of_steps, ((0, 0), (0, size + 1))), jnp.arange(2 * size + 1)[None]
    first, second = padded[pairs[:, 0]], padded[pairs[:, 1]]
    cut = ((first != END) & (first != PAD)).sum(axis=1, keepdims=True)
    later = jnp.take_along_axis(second, jnp.maximum(at - cut - 1, 0), axis=1)
    return jnp.concatenate([padded, jnp.where(at < cut, first, jnp.where(at == cut, joint, later))])


def distinction(
    prior: Float[Array, "*batch Z"], ranks: Float[Array, "K Z"], pairs: np.ndarray
) -> Float[Array, "*batch programs"]:
    """How far each program sets a series apart: the sum over its steps of log(notable / share).

    The share is that of the training series, ranked in `ranks`, in which the step is as likely.
    """
    share = jnp.greater_equal(*jnp.broadcast_arrays(ranks, prior[..., None, :])).mean(axis=-2)
    own = jnp.log(NOTABLE / jnp.maximum(share, RAREST))
    return jnp.concatenate([own, _take(own, pairs[:, 0]) + _take(own, pairs[:, 1])], axis=-1)


def _take(values: Array, steps: np.ndarray) -> Array:
    """values[..., steps] as a product, since a gather's gradient is a slow scatter."""
    return values @ np.eye(values.shape[-1], dtype=np.float32)[:, steps]
