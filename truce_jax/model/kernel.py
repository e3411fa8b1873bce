"""Every pattern × locate program in one function (§2.2), and the prior over them (§2.3).

It is written once, against the array API: numpy arrays are scored without importing JAX, and JAX's
are jitted. Inside, B series lie along the last axis, so that each operation runs over contiguous
memory, which is about four times as fast on a CPU as mapping one series' computation over a batch.

Program z is pattern `z // L` with locate `z % L`. In each function, `valid` is 1 at a series'
points and 0 on its padding.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from truce_jax.model.views import as_floats, views

if TYPE_CHECKING:  # These names would import JAX.
    from jaxtyping import Array, ArrayLike, Float, Integer, Real, Shaped

# `Programs.arrays()` in modules.py gives this dictionary, and lists its keys.
Arrays = Mapping[str, Any]
Layer = tuple[Any, Any]  # kernel [*modules, width, in, out] and bias [*modules, out]


class Scores(NamedTuple):
    """What every program finds in a series."""

    truth: Float[Array, "*batch P L"]  # s_z(x), from 0 to 1
    log_odds: Float[Array, "*batch P L"]  # the same before its sigmoid, for calibration
    logits: Float[Array, "*batch P L"]  # log p(z|x), up to a constant
    pattern: Float[Array, "*batch P T"]  # where each pattern is seen
    locate: Float[Array, "*batch L T"]  # where each locate looks; sums to 1


def pattern(
    layers: list[Layer],
    inputs: Real[Array, "T C *batch"],
    valid: Shaped[Array, "T *batch"] | None = None,
) -> Float[Array, "..."]:
    """One pattern module (§2.2): how sure it is of its pattern at each point.

        pattern_t = sigmoid(conv_n(relu(... relu(conv_1(inputs)))))_t

    The C inputs are views of the series, such as its slope. The last layer has one output.
    The layers of several modules may be stacked, which gives [*modules, T, *batch].

    >>> rises = [(np.full((1, 1, 1), 9.0), np.array([-4.0]))]
    >>> (pattern(rises, np.array([[0], [1], [-1]])) > 0.5).tolist()
    [False, True, False]
    """
    (first, bias), *rest = layers
    xp, (length, count, *batch) = _namespace(first, inputs), inputs.shape
    valid = None if valid is None else valid.reshape(length, -1)
    columns = inputs.swapaxes(0, 1).reshape(count, length, -1)
    # Convolutions are matrix products: `lax.conv` is slow for stacked modules.
    windows = xp.stack(_shifted(_masked(columns, valid), first.shape[-3]))
    hidden = xp.tensordot(xp.moveaxis(first, -1, -3), windows) + bias[..., None, None]
    for weights, bias in rest:
        active = xp.where(hidden <= 0, 0, hidden)  # A NaN stays one.
        active = _masked(active, valid).reshape(*hidden.shape[:-2], -1)
        # Later layers narrow, so it is cheaper to shift their products than their inputs.
        taps = weights.mT.reshape(*bias.shape[:-1], -1, weights.shape[-2]) @ active
        taps = taps.reshape(*weights.shape[:-2], bias.shape[-1], length, -1)
        shifted = enumerate(_shifted(taps, weights.shape[-3]))
        hidden = sum(own[..., i, :, :, :] for i, own in shifted) + bias[..., None, None]
    return _masked(sigmoid(hidden[..., 0, :, :]), valid).reshape(*bias.shape[:-1], length, *batch)


def locate(
    mixture: Float[Array, "*modules K"],
    sigma: Float[ArrayLike, ""],
    time: Float[Array, "T *batch"],
    valid: Shaped[Array, "T *batch"] | None = None,
) -> Float[Array, "..."]:
    """One locate module (§2.2): weights that sum to 1 over a `time` that runs from 0 to 1.

        locate_t ∝ Σ_k softmax(mixture)_k exp(−(time_t − μ_k)² / 2σ²)

    The K means μ_k are fixed, at equal intervals from 0 to 1. The result is [*modules, T, *batch].

    >>> int(locate(np.array([0.0, 5.0, 0.0]), 0.1, np.linspace(0, 1, 11)).argmax())
    5
    """
    xp = _namespace(mixture, sigma, time)
    means = xp.linspace(0.0, 1.0, mixture.shape[-1], dtype=mixture.dtype)
    gaussians = xp.exp(-0.5 * ((time[..., None] - means[(None,) * time.ndim]) / sigma) ** 2)
    shares = xp.exp(mixture - mixture.max(-1, keepdims=True))
    density = _masked(xp.tensordot(shares, gaussians, (-1, -1)), valid)
    return density / density.sum(-time.ndim, keepdims=True)


def combine(
    weight: Float[ArrayLike, "..."],
    bias: Float[ArrayLike, "..."],
    seen: Float[Array, "T"] | Float[Array, "... T B"],
    where: Float[Array, "... T"],
) -> Float[Array, "..."]:
    """The combine module (§2.2): the log-odds of a pattern's `seen` at a locate's `where`.

        s_z(x) = sigmoid(weight · Σ_t pattern_t · locate_t + bias)

    This returns the argument of the sigmoid. One weight serves every point, so that the module
    fits a series of any length. Further axes stack as in a matrix product.

    >>> float(combine(4.0, -2.0, np.array([1.0, 0.0]), np.array([0.75, 0.25])))
    1.0
    """
    return weight * (where @ seen) + bias


def sigmoid(logits: Array) -> Array:
    xp = logits.__array_namespace__()
    return 1 / (1 + xp.exp(-xp.maximum(logits, -40)))  # Further down, its gradient overflows.


def run(arrays: Arrays, series: Array, lengths: Array | None = None) -> tuple[Array, Array, Array]:
    """For series [T, B]: the log-odds [P, L, B], patterns [P, T, B] and locates [L, T, B or 1]."""
    xp = series.__array_namespace__()
    positions, valid = xp.arange(len(series))[:, None], None
    last = len(series) - 1 if lengths is None else lengths[None] - 1
    if lengths is not None:
        valid = positions <= last
        series = xp.take_along_axis(series, xp.minimum(positions, last), axis=0)
    time = (positions / xp.maximum(last, 1)).astype(series.dtype)
    inputs = views(series, arrays["reads"].shape[1])
    groups = _groups(arrays)
    seen = xp.concat([pattern(own, inputs[reads].swapaxes(0, 1), valid) for reads, own in groups])
    where = locate(arrays["mixture"], arrays["sigma"], time, valid)
    weight, bias = arrays["combine_weight"][..., None], arrays["combine_bias"][..., None]
    if lengths is None:  # A product for each pattern: a single one would transpose what they see.
        return combine(weight, bias, seen, xp.tile(where[..., 0], (len(seen), 1, 1))), seen, where
    own = combine(weight.T, bias.T, seen.T, xp.moveaxis(where, -1, 0))
    return own.T, seen, where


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
    on_host = _namespace(series, lengths, *arrays.values()) is np
    return (_score if on_host else _jitted())(arrays, series, lengths)


def log_prior(scores: Scores) -> Float[Array, "*batch Z"]:
    """The prior over programs (§2.3), as log p(z|x).

        p(z|x) ∝ exp(λ s_z(x) + popularity_z)

    λ is `ModelSpec.sharpness`. The popularity is 0, as in the paper, unless the spec asks for one.
    """
    xp, logits = _namespace(scores.logits), scores.logits.reshape(*scores.logits.shape[:-2], -1)
    below = logits - logits.max(-1, keepdims=True)
    return below - xp.log(xp.exp(below).sum(-1, keepdims=True))


def _score(arrays: Arrays, series: Any, lengths: Any) -> Scores:
    xp = _namespace(arrays["mixture"])
    series = as_floats(xp.asarray(series))
    lengths = None if lengths is None else xp.asarray(lengths, "int32").reshape(-1)
    log_odds, seen, where = (
        xp.broadcast_to(xp.moveaxis(part, -1, 0), (series[..., 0].size, *part.shape[:2])).reshape(
            *series.shape[:-1], *part.shape[:2]
        )
        for part in run(arrays, series.reshape(-1, series.shape[-1]).T, lengths)
    )
    truth = sigmoid(log_odds)
    logits = arrays["sharpness"] * truth + xp.broadcast_to(arrays["popularity"], truth.shape)
    return Scores(truth, log_odds, logits, seen, where)


@functools.cache
def _jitted() -> Callable[..., Scores]:
    import jax

    from truce_jax.model.compiling import full_precision

    return jax.jit(full_precision(_score))


def _groups(arrays: Arrays) -> Iterator[tuple[Any, list[Layer]]]:
    """The pattern modules in order, with the views that they read and their stacked layers."""
    depth, reads = sum(name.startswith("kernel_") for name in arrays), arrays["reads"]
    layers = [(arrays[f"kernel_{i}"], arrays[f"bias_{i}"]) for i in range(depth)]
    if not isinstance(reads, np.ndarray):  # While it is traced, unread views can only be masked.
        yield slice(None), [(layers[0][0] * reads[:, None, :, None], layers[0][1]), *layers[1:]]
        return
    for mask, members in itertools.groupby(range(len(reads)), lambda n: reads[n].tolist()):
        read, rows = np.flatnonzero(mask), np.array([*members])
        (first, bias), *rest = [(weights[rows], bias[rows]) for weights, bias in layers]
        yield read, [(first[:, :, read], bias), *rest]


def _masked(array: Any, valid: Any) -> Any:
    return array if valid is None else array * valid[(None,) * (array.ndim - valid.ndim)]


def _shifted(array: Any, width: int) -> list[Any]:
    """An array [..., T, B], moved along T as each tap of a zero-padded convolution sees it."""
    margins = [(0, 0)] * (array.ndim - 2) + [(width // 2, width // 2), (0, 0)]
    padded = _namespace(array).pad(array, margins)
    return [padded[..., i : i + array.shape[-2], :] for i in range(width)]


def _namespace(*arrays: Any) -> Any:
    """`jax.numpy` if any array is JAX's, and otherwise numpy."""
    own = (one.__array_namespace__() for one in arrays if hasattr(one, "__array_namespace__"))
    return next((xp for xp in own if xp is not np), np)
