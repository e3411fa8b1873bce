"""`kernel.score` for many short series of one length, laid out for speed.

The series lie along the last axis of every array, so each operation runs over contiguous memory.
That is about four times faster on a CPU than mapping one series' computation over a batch.
"""

import jax
import jax.numpy as jnp

from truce_jax.model import kernel
from truce_jax.model.views import views


def log_odds(arrays: kernel.Arrays, series: jax.Array) -> jax.Array:
    """Series [T, B] to every program's log-odds [P·L, B]."""
    length, count = series.shape
    inputs = jax.vmap(views, (1, None, None), 2)(
        series, jnp.asarray(length), arrays["reads"].shape[1]
    ).swapaxes(0, 1)

    # All patterns read the same inputs, so their first layers are one matrix product.
    (weights, bias), *rest = kernel.pattern_layers(arrays)
    windows = jnp.stack(_shifted([inputs] * weights.shape[1]))
    hidden = jnp.einsum("pwio,witb->potb", weights, windows) + bias[:, :, None, None]
    for weights, bias in rest:
        # Later layers narrow, so it is cheaper to shift their products than their inputs.
        taps = jnp.einsum("pwio,pitb->pwotb", weights, jax.nn.relu(hidden))
        hidden = sum(_shifted(list(taps.swapaxes(0, 1)))) + bias[:, :, None, None]

    where = jax.vmap(kernel.locate, (0, None, None, None))(
        arrays["mixture"], arrays["sigma"], jnp.linspace(0.0, 1.0, length), jnp.ones(length)
    )
    found = jnp.einsum("lt,ptb->plb", where, jax.nn.sigmoid(hidden[:, 0]))
    combined = arrays["combine_weight"][..., None] * found + arrays["combine_bias"][..., None]
    return combined.reshape(-1, count)


def _shifted(taps: list[jax.Array]) -> list[jax.Array]:
    """Each array [..., T, B], moved along T as that tap of a zero-padded convolution sees it."""
    width, length = len(taps), taps[0].shape[-2]
    padding = [(0, 0)] * (taps[0].ndim - 2) + [(width // 2, (width - 1) // 2), (0, 0)]
    return [jnp.pad(tap, padding)[..., i : i + length, :] for i, tap in enumerate(taps)]
