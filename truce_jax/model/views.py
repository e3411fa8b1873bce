"""What a pattern module may read of a series.

A view maps values on a 0..100 axis to one number of order 1 at each position. It is given numpy
or JAX arrays, whose first axis is time. A module type names the views that its modules read. To add
a type, add its views to the end of `VIEWS` and its name to `MODULE_TYPES`: the order of `VIEWS` is
part of the checkpoint format.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:  # These names would import JAX.
    from jaxtyping import Array, ArrayLike, Float, Integer, Real

# Keeps a nearly constant series from being stretched into a shape.
_SPAN_FLOOR = 4.0


class Outline(NamedTuple):
    """Series, and the summaries that views share."""

    xp: Any  # numpy or jax.numpy, whichever holds them
    values: Array  # [T, series]
    steps: Array  # [T, series] change from the position before; 0 at the first
    low: Array  # [1, series], as are the rest
    high: Array
    span: Array
    net_change: Array


def _nearness_to_extreme(s: Outline) -> Array:
    top, bottom = (s.xp.exp(20 * gap / s.span) for gap in (s.values - s.high, s.low - s.values))
    return 2 * (top - bottom)


def _reversal(s: Outline) -> Array:
    """How far the series goes back on its previous step."""
    previous = s.xp.concat([s.steps[:1], s.steps[:-1]])
    undone = s.xp.minimum(abs(previous), abs(s.steps))
    return s.xp.where(previous * s.steps < 0, undone, 0.0) / 5


VIEWS: dict[str, Callable[[Outline], Array]] = {
    "slope": lambda s: s.steps / 10,
    "relative_slope": lambda s: 3 * s.steps / s.span,
    "height": lambda s: (2 * s.values - s.low - s.high) / s.span,
    "nearness_to_extreme": _nearness_to_extreme,
    "change_since_start": lambda s: (s.values - s.values[:1]) / s.span,
    "net_change": lambda s: s.xp.tanh(s.net_change / 15),
    "relative_net_change": lambda s: s.net_change / s.span,
    "step_size": lambda s: s.xp.log1p(abs(s.steps)) - 1,
    "reversal": _reversal,
    "span": lambda s: s.xp.log(s.span / 30),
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


def as_floats(values: Array) -> Array:
    """At least float32: a difference of unsigned or narrow integers would wrap around."""
    return values if values.dtype == "float64" else values.astype("float32")


def resample(
    series: Real[ArrayLike, "*batch T"],
    points: int,
    lengths: Integer[ArrayLike, "*batch"] | None = None,
) -> Float[Array, "*batch points"]:
    """A series at evenly spaced points, so that a shape has the same slopes at any length.

    Each is a triangular average that reaches halfway to the next, or else a linear interpolation.

    >>> resample([0, 10, 40], 5).tolist()
    [0.0, 5.0, 10.0, 25.0, 40.0]
    """
    import jax.numpy as jnp

    def of_one(values: Array, length: Array) -> Array:
        positions, step = jnp.arange(len(values)), (length - 1) / (points - 1)
        distances = jnp.abs(step * jnp.arange(points)[:, None] - positions[None])
        valid = positions < length
        weights = jnp.maximum(1 - distances / jnp.maximum(step / 2, 1), 0) * valid[None]
        return (weights * jnp.where(valid, values, 0)[None]).sum(1) / weights.sum(1)

    values = as_floats(jnp.asarray(series))
    lengths = values.shape[-1] if lengths is None else lengths
    lengths = jnp.broadcast_to(jnp.asarray(lengths, jnp.int32), values.shape[:-1])
    return jnp.vectorize(of_one, signature="(t),()->(p)")(values, lengths)


def views(values: Float[Array, "T B"], count: int) -> Float[Array, "count T B"]:
    """The first `count` views of series whose padding repeats their last value."""
    xp = values.__array_namespace__()
    low, high = values.min(0, keepdims=True), values.max(0, keepdims=True)
    steps = xp.diff(values, axis=0, prepend=values[:1])
    span, net_change = high - low + _SPAN_FLOOR, values[-1:] - values[:1]
    outline = Outline(xp, values, steps, low, high, span, net_change)
    seen = (view(outline) for view in [*VIEWS.values()][:count])
    return xp.stack([xp.broadcast_to(one, values.shape) for one in seen])
