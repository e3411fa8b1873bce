"""`kernel.score` for many short series of one length, laid out for speed.

The series lie along the last axis of every array, so each operation runs over contiguous memory.
That is about four times faster on a CPU than mapping one series' computation over a batch.
"""

import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from truce_jax.model import kernel
from truce_jax.model.views import VIEWS, Outline


class Group(NamedTuple):
    """Pattern modules that read the same views, so that their first layers are one product."""

    reads: np.ndarray  # [I] the numbers of those views
    first: np.ndarray  # [P, out, width, I]
    first_bias: np.ndarray
    rest: list[tuple[np.ndarray, np.ndarray]]  # [P, width, out, in], and the bias


def groups_of(arrays: Mapping[str, Any]) -> list[Group]:
    """The pattern modules in order, without the weights of the views that they may not read."""
    on_host = {name: np.asarray(array) for name, array in arrays.items()}
    layers: list[Any] = kernel.pattern_layers(on_host)  # type: ignore[arg-type]
    groups = []
    for mask, members in itertools.groupby(enumerate(on_host["reads"]), lambda m: tuple(m[1])):
        reads, rows = np.flatnonzero(mask), [number for number, _ in members]
        (first, first_bias), *rest = [(weights[rows], bias[rows]) for weights, bias in layers]
        rest = [(weights.swapaxes(2, 3).copy(), bias) for weights, bias in rest]
        groups.append(Group(reads, first[:, :, reads].transpose(0, 3, 1, 2), first_bias, rest))
    return groups


def log_odds(arrays: kernel.Arrays, groups: list[Group], series: jax.Array) -> jax.Array:
    """Series [T, B] to every program's log-odds [P·L, B]."""
    length, count = series.shape
    inputs = _views(series, arrays["reads"].shape[1])
    seen = [_patterns(group, inputs[group.reads]) for group in groups]
    where = jax.vmap(kernel.locate, (0, None, None, None))(
        arrays["mixture"], arrays["sigma"], jnp.linspace(0.0, 1.0, length), jnp.ones(length)
    )
    # A product for each pattern: a single one would have to transpose what they see.
    found = jnp.concatenate([jnp.tile(where[None], (len(part), 1, 1)) @ part for part in seen])
    combined = arrays["combine_weight"][..., None] * found + arrays["combine_bias"][..., None]
    return combined.reshape(-1, count)


def _views(series: jax.Array, count: int) -> jax.Array:
    """The first `count` views, [count, T, B]."""
    # With summaries of the same shape as the values, vmap leaves the series on the last axis.
    low, high, last = (
        jnp.broadcast_to(row, series.shape) for row in (series.min(0), series.max(0), series[-1])
    )
    outline = Outline(series, jnp.diff(series, axis=0, prepend=series[:1]), low, high, last)
    return jnp.stack([jax.vmap(view, 1, 1)(outline) for view in [*VIEWS.values()][:count]])


def _patterns(group: Group, inputs: jax.Array) -> jax.Array:
    """[I, T, B] -> [P, T, B]."""
    patterns, channels, width, _ = group.first.shape
    windows = jnp.stack(_shifted([inputs] * width)).reshape(-1, inputs[0].size)
    hidden = group.first.reshape(patterns * channels, -1) @ windows
    hidden = hidden.reshape(patterns, channels, *inputs.shape[1:])
    hidden += group.first_bias[..., None, None]
    for weights, bias in group.rest:
        # Later layers narrow, so it is cheaper to shift their products than their inputs.
        taps = jnp.einsum("pwoi,pitb->pwotb", weights, jax.nn.relu(hidden))
        hidden = sum(_shifted(list(taps.swapaxes(0, 1)))) + bias[..., None, None]
    return jax.nn.sigmoid(hidden[:, 0])


def _shifted(taps: list[jax.Array]) -> list[jax.Array]:
    """Each array [..., T, B], moved along T as that tap of a zero-padded convolution sees it."""
    width, length = len(taps), taps[0].shape[-2]
    padding = [(0, 0)] * (taps[0].ndim - 2) + [(width // 2, (width - 1) // 2), (0, 0)]
    return [jnp.pad(tap, padding)[..., i : i + length, :] for i, tap in enumerate(taps)]
