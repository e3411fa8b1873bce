"""What a pattern module may read of a series.

A view maps values on a 0..100 axis to one number of order 1 at each position. A module type
names the views that its modules read. To add a type, add its views to the end of `VIEWS` and
its name to `MODULE_TYPES`: the order of `VIEWS` is part of the checkpoint format.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Integer, Real

# Keeps a nearly constant series from being stretched into a shape.
_SPAN_FLOOR = 4.0


class Outline(NamedTuple):
    """One series, and the summaries that views share."""

    values: jax.Array  # [T]
    steps: jax.Array  # [T] change from the position before; 0 at the first
    low: jax.Array
    high: jax.Array
    last: jax.Array

    @property
    def span(self) -> jax.Array:
        return self.high - self.low + _SPAN_FLOOR

    @property
    def net_change(self) -> jax.Array:
        return self.last - self.values[0]


def _reversal(series: Outline) -> jax.Array:
    """How far the series goes back on its previous step."""
    previous = jnp.pad(series.steps[:-1], (1, 0))
    undone = jnp.minimum(jnp.abs(previous), jnp.abs(series.steps))
    return jnp.where(previous * series.steps < 0, undone, 0.0) / 5


VIEWS: dict[str, Callable[[Outline], jax.Array]] = {
    "slope": lambda s: s.steps / 10,
    "relative_slope": lambda s: 3 * s.steps / s.span,
    "height": lambda s: (2 * s.values - s.low - s.high) / s.span,
    "nearness_to_extreme": lambda s: (
        2 * (jnp.exp(20 * (s.values - s.high) / s.span) - jnp.exp(20 * (s.low - s.values) / s.span))
    ),
    "change_since_start": lambda s: (s.values - s.values[0]) / s.span,
    "net_change": lambda s: jnp.tanh(s.net_change / 15),
    "relative_net_change": lambda s: s.net_change / s.span,
    "step_size": lambda s: jnp.log1p(jnp.abs(s.steps)) - 1,
    "reversal": _reversal,
    "span": lambda s: jnp.log(s.span / 30),
}

MODULE_TYPES: dict[str, tuple[str, ...]] = {
    "slope": ("slope",),
    "trend": ("slope", "relative_slope", "height", "change_since_start", "span"),
    "turn": ("slope", "relative_slope", "height", "nearness_to_extreme"),
    "level": ("height", "nearness_to_extreme"),
    "motion": ("slope", "step_size", "reversal", "span"),
    "comparison": ("net_change", "relative_net_change"),
}


def view_count(module_types: tuple[str, ...]) -> int:
    """How many of the first `VIEWS` cover these module types."""
    names = list(VIEWS)
    return 1 + max(names.index(view) for kind in module_types for view in MODULE_TYPES[kind])


def as_floats(values: jax.Array) -> jax.Array:
    """At least float32: a difference of unsigned or narrow integers would wrap around."""
    return values if values.dtype == jnp.float64 else values.astype(jnp.float32)


def resample(
    series: Real[ArrayLike, "*batch T"],
    points: int,
    lengths: Integer[ArrayLike, "*batch"] | None = None,
) -> Float[Array, "*batch points"]:
    """A series at evenly spaced points, so that a shape has the same slopes at any length.

    Each is a triangular average that reaches halfway to the next, or else a linear interpolation.

    >>> resample(jnp.array([0, 10, 40]), 5).tolist()
    [0.0, 5.0, 10.0, 25.0, 40.0]
    """

    def of_one(values: jax.Array, length: jax.Array) -> jax.Array:
        positions, step = jnp.arange(len(values)), (length - 1) / (points - 1)
        distances = jnp.abs(step * jnp.arange(points)[:, None] - positions[None])
        valid = positions < length
        weights = jax.nn.relu(1 - distances / jnp.maximum(step / 2, 1)) * valid[None]
        return (weights * jnp.where(valid, values, 0)[None]).sum(1) / weights.sum(1)

    values = as_floats(jnp.asarray(series))
    lengths = values.shape[-1] if lengths is None else lengths
    lengths = jnp.broadcast_to(jnp.asarray(lengths, jnp.int32), values.shape[:-1])
    return jnp.vectorize(of_one, signature="(t),()->(p)")(values, lengths)


def views(values: jax.Array, length: jax.Array, count: int) -> jax.Array:
    """The first `count` views of one padded series: [T] -> [T, count], 0 past its end."""
    values = as_floats(values)
    valid = jnp.arange(values.shape[0]) < length
    last = values[length - 1]
    values = jnp.where(valid, values, last)
    steps = jnp.diff(values, prepend=values[:1])
    outline = Outline(values, steps, values.min(), values.max(), last)
    columns = [jnp.broadcast_to(view(outline), values.shape) for view in [*VIEWS.values()][:count]]
    return jnp.where(valid[:, None], jnp.stack(columns, axis=-1), 0.0)
