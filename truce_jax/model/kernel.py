"""Every pattern × locate program in one function (§2.2), and the prior over them (§2.3).

Flax is not imported, so a trained model can be applied without it. Program z is pattern `z // L`
with locate `z % L`. In each function, `valid` is 1 at a series' points and 0 on its padding.
"""

import functools
from collections.abc import Mapping
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Integer, Real, Shaped

from truce_jax.model.compiling import full_precision
from truce_jax.model.views import views

# `Programs.arrays()` in modules.py gives this dictionary, and lists its keys.
Arrays = Mapping[str, jax.Array]
Layer = tuple[jax.Array, jax.Array]  # kernel [width, in, out] and bias [out]


class Scores(NamedTuple):
    """What every program finds in a series."""

    truth: Float[Array, "*batch P L"]  # s_z(x), from 0 to 1
    log_odds: Float[Array, "*batch P L"]  # the same before its sigmoid, for calibration
    logits: Float[Array, "*batch P L"]  # log p(z|x), up to a constant
    pattern: Float[Array, "*batch P T"]  # where each pattern is seen
    locate: Float[Array, "*batch L T"]  # where each locate looks; sums to 1


def pattern(
    layers: list[Layer], inputs: Real[Array, "T C"], valid: Shaped[Array, "T"] | None = None
) -> Float[Array, "T"]:
    """One pattern module (§2.2): how sure it is of its pattern at each point.

        pattern_t = sigmoid(conv_n(relu(... relu(conv_1(inputs)))))_t

    The C inputs are views of the series, such as its slope. The last layer has one output.

    >>> rises = [(jnp.full((1, 1, 1), 9.0), jnp.array([-4.0]))]
    >>> (pattern(rises, jnp.array([[0], [1], [-1]])) > 0.5).tolist()
    [False, True, False]
    """
    valid = jnp.ones(len(inputs)) if valid is None else valid
    hidden = inputs
    for layer in layers[:-1]:
        hidden = jax.nn.relu(convolve(layer, hidden)) * valid[:, None]
    return jax.nn.sigmoid(convolve(layers[-1], hidden)[:, 0]) * valid


def locate(
    mixture: Float[Array, "K"],
    sigma: Float[ArrayLike, ""],
    time: Float[Array, "T"],
    valid: Shaped[Array, "T"] | None = None,
) -> Float[Array, "T"]:
    """One locate module (§2.2): weights that sum to 1 over a `time` that runs from 0 to 1.

        locate_t ∝ Σ_k softmax(mixture)_k exp(−(time_t − μ_k)² / 2σ²)

    The K means μ_k are fixed, at equal intervals from 0 to 1.

    >>> int(locate(jnp.array([0.0, 5.0, 0.0]), 0.1, jnp.linspace(0, 1, 11)).argmax())
    5
    """
    means = jnp.linspace(0.0, 1.0, mixture.shape[0])
    gaussians = jnp.exp(-0.5 * ((time[:, None] - means[None, :]) / sigma) ** 2)
    density = gaussians @ jax.nn.softmax(mixture) * (1 if valid is None else valid)
    return density / density.sum()


def combine(
    weight: Float[ArrayLike, ""],
    bias: Float[ArrayLike, ""],
    seen: Float[Array, "T"],
    where: Float[Array, "T"],
) -> Float[Array, ""]:
    """The combine module (§2.2): the log-odds of a pattern's `seen` at a locate's `where`.

        s_z(x) = sigmoid(weight · Σ_t pattern_t · locate_t + bias)

    This returns the argument of the sigmoid. One weight serves every point, so that the module
    fits a series of any length.

    >>> float(combine(4.0, -2.0, jnp.array([1.0, 0.0]), jnp.array([0.75, 0.25])))
    1.0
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


def _score_one(arrays: Arrays, values: jax.Array, length: jax.Array | None) -> Scores:
    length = jnp.asarray(len(values) if length is None else length, jnp.int32)
    inputs = views(values, length, arrays["reads"].shape[1])
    positions = jnp.arange(len(values))
    valid = (positions < length).astype(inputs.dtype)
    time = positions / jnp.maximum(length - 1, 1)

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
def score(
    arrays: Arrays,
    series: Real[ArrayLike, "*batch T"],
    lengths: Integer[ArrayLike, "*batch"] | None = None,
) -> Scores:
    """Runs every program (§2.2) on a series, which lies on an axis from 0 to 100.

        s_z(x) = sigmoid(combine(pattern_p(x), locate_l)),  for z = (p, l)

    `arrays` comes from `Programs.arrays()`. `lengths` says where a series' padding starts.
    Without it there is none, and a batch's locate modules are computed only once.
    """
    series = jnp.asarray(series)
    run = functools.partial(_score_one, arrays)
    for _ in series.shape[:-1]:
        run = jax.vmap(run)
    return run(series, None if lengths is None else jnp.asarray(lengths))


def log_prior(scores: Scores) -> Float[Array, "*batch Z"]:
    """The prior over programs (§2.3), as log p(z|x).

        p(z|x) ∝ exp(λ s_z(x) + popularity_z)

    λ is `ModelSpec.sharpness`. The popularity is 0, as in the paper, unless the spec asks for one.
    """
    return jax.nn.log_softmax(jax.lax.collapse(scores.logits, -2))
