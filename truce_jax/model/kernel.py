"""Every pattern × locate program in one function (§2.2), and the prior over them (§2.3).

Only JAX is imported, so that a trained model can be applied without Flax. Shapes: B series of
T positions, P pattern modules, L locate modules and K Gaussians. Program z is pattern `z // L`
with locate `z % L`.
"""

from collections.abc import Mapping
from typing import NamedTuple

import jax
import jax.numpy as jnp

from truce_jax.model.compiling import full_precision
from truce_jax.model.views import views

# `Programs.arrays()` in modules.py gives this dictionary, and lists its keys.
Arrays = Mapping[str, jax.Array]
Layer = tuple[jax.Array, jax.Array]  # kernel [width, in, out] and bias [out]


class Scores(NamedTuple):
    truth: jax.Array  # [B, P, L] s_z(x), from 0 to 1
    log_odds: jax.Array  # [B, P, L] the same before its sigmoid, for calibration
    logits: jax.Array  # [B, P, L] log p(z|x), up to a constant
    pattern: jax.Array  # [B, P, T] where each pattern is seen
    locate: jax.Array  # [B, L, T] where each locate looks; sums to 1


def pattern(layers: list[Layer], inputs: jax.Array, valid: jax.Array) -> jax.Array:
    """One pattern module: convolutions, then a sigmoid at each position. [T, C] -> [T]."""
    hidden = inputs
    for layer in layers[:-1]:
        hidden = jax.nn.relu(convolve(layer, hidden)) * valid[:, None]
    return jax.nn.sigmoid(convolve(layers[-1], hidden)[:, 0]) * valid


def locate(mixture: jax.Array, sigma: jax.Array, time: jax.Array, valid: jax.Array) -> jax.Array:
    """One locate module: a mixture of K fixed Gaussians over relative time. [K] -> [T]."""
    means = jnp.linspace(0.0, 1.0, mixture.shape[0])
    gaussians = jnp.exp(-0.5 * ((time[:, None] - means[None, :]) / sigma) ** 2)
    density = gaussians @ jax.nn.softmax(mixture) * valid
    return density / density.sum()


def combine(weight: jax.Array, bias: jax.Array, seen: jax.Array, where: jax.Array) -> jax.Array:
    """One program's log-odds, w Σ_t pattern_t · locate_t + b, whose sigmoid is s_z(x).

    The layer's weight is tied across positions, so that it fits a series of any length.
    """
    return weight * (seen @ where) + bias


def convolve(layer: Layer, inputs: jax.Array) -> jax.Array:
    """A zero-padded convolution, [T, in] -> [T, out].

    Written as a matrix product: under vmap, `lax.conv` becomes a slow grouped convolution.
    """
    kernel, bias = layer
    width, positions = kernel.shape[0], inputs.shape[0]
    padded = jnp.pad(inputs, ((width // 2, (width - 1) // 2), (0, 0)))
    windows = jnp.concatenate([padded[i : i + positions] for i in range(width)], axis=-1)
    return windows @ kernel.reshape(-1, kernel.shape[-1]) + bias[None, :]


def pattern_layers(arrays: Arrays) -> list[Layer]:
    """The layers of all pattern modules, stacked, each blind to the views it may not read."""
    depth = sum(name.startswith("kernel_") for name in arrays)
    layers = [(arrays[f"kernel_{i}"], arrays[f"bias_{i}"]) for i in range(depth)]
    first, bias = layers[0]
    return [(first * arrays["reads"][:, None, :, None], bias), *layers[1:]]


def _score_one(arrays: Arrays, values: jax.Array, length: jax.Array) -> Scores:
    positions = jnp.arange(values.shape[0])
    valid = (positions < length).astype(values.dtype)
    time = positions / jnp.maximum(length - 1, 1)
    inputs = views(values, length, arrays["reads"].shape[1])

    seen = jax.vmap(pattern, (0, None, None))(pattern_layers(arrays), inputs, valid)
    where = jax.vmap(locate, (0, None, None, None))(arrays["mixture"], arrays["sigma"], time, valid)
    over_locates = jax.vmap(combine, (0, 0, None, 0))
    log_odds = jax.vmap(over_locates, (0, 0, 0, None))(
        arrays["combine_weight"], arrays["combine_bias"], seen, where
    )
    truth = jax.nn.sigmoid(log_odds)
    return Scores(truth, log_odds, arrays["sharpness"] * truth + arrays["popularity"], seen, where)


@jax.jit
@full_precision
def score(arrays: Arrays, series: jax.Array, lengths: jax.Array | None = None) -> Scores:
    """Runs every program on `series` [B, T], which lie on an axis from 0 to 100.

    `lengths` [B] says where padding starts. Without it there is none, and the locate modules
    are computed once for the whole batch.
    """
    if lengths is None:
        return jax.vmap(_score_one, (None, 0, None))(arrays, series, jnp.asarray(series.shape[1]))
    return jax.vmap(_score_one, (None, 0, 0))(arrays, series, lengths)


def log_prior(scores: Scores) -> jax.Array:
    """log p(z|x), where p(z|x) ∝ exp(λ s_z(x)), times a learned popularity if any. [B, P·L]."""
    return jax.nn.log_softmax(scores.logits.reshape(scores.logits.shape[0], -1))
