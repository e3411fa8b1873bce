"""The parameters of the pattern, locate and combine modules (§2.2), and their embeddings."""

from itertools import pairwise

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, ArrayLike, Float, Integer, Real

from truce_jax.model import kernel
from truce_jax.model.spec import ModelSpec
from truce_jax.model.views import MODULE_TYPES, VIEWS, resample, view_count

_COMBINE_WEIGHT = 4.0  # at the start, s_z spans 0.12 to 0.88


class Programs(nnx.Module):
    """The learned modules (§2.2). Calling it gives s_z(x) for every program, by `kernel.score`.

    The modules of one kind are stacked on a first axis, for the kernel to vmap over.

    >>> programs = Programs(ModelSpec(), nnx.Rngs(0))
    >>> programs(jnp.array([10, 20, 60, 90])).truth.shape
    (6, 6)
    """

    def __init__(self, spec: ModelSpec, rngs: nnx.Rngs):
        self.spec = spec
        patterns, locates = len(spec.patterns), len(spec.locates)
        sizes = [view_count(spec.module_types), *spec.pattern_channels, 1]
        kernels = [
            jax.random.normal(rngs.params(), (patterns, spec.pattern_width, fan_in, fan_out))
            / (spec.pattern_width * fan_in) ** 0.5
            for fan_in, fan_out in pairwise(sizes)
        ]
        if spec.mirrored_patterns:
            kernels = _mirror_pairs(kernels)
        self.kernels = nnx.List([nnx.Param(weights) for weights in kernels])
        self.biases = nnx.List([nnx.Param(jnp.zeros((patterns, size))) for size in sizes[1:]])

        noise = 0.1 * jax.random.normal(rngs.params(), (locates, spec.gaussians))
        self.mixture = nnx.Param(noise + (_spread(spec) if spec.spread_locates else 0.0))

        shape = (1, 1) if spec.shared_combine else (patterns, locates)
        self.combine_weight = nnx.Param(jnp.full(shape, _COMBINE_WEIGHT, jnp.float32))
        self.combine_bias = nnx.Param(jnp.full(shape, -_COMBINE_WEIGHT / 2, jnp.float32))
        self.popularity = nnx.Param(jnp.zeros((patterns, locates))) if spec.popularity else None

    def arrays(self) -> dict[str, jax.Array]:
        """All that the kernel needs, as plain arrays."""
        spec = self.spec
        grid = (len(spec.patterns), len(spec.locates))
        names = list(VIEWS)[: view_count(spec.module_types)]
        reads = [[name in MODULE_TYPES[kind] for name in names] for kind in spec.module_types]
        return {
            **{f"kernel_{i}": weights[...] for i, weights in enumerate(self.kernels)},
            **{f"bias_{i}": bias[...] for i, bias in enumerate(self.biases)},
            "reads": jnp.array(reads, jnp.float32),
            "mixture": self.mixture[...],
            "sigma": jnp.float32(spec.sigma),
            "combine_weight": jnp.broadcast_to(self.combine_weight[...], grid),
            "combine_bias": jnp.broadcast_to(self.combine_bias[...], grid),
            "sharpness": jnp.float32(spec.sharpness),
            "popularity": jnp.zeros(grid) if self.popularity is None else self.popularity[...],
        }

    def __call__(
        self,
        series: Real[ArrayLike, "*batch T"],
        lengths: Integer[ArrayLike, "*batch"] | None = None,
    ) -> kernel.Scores:
        if self.spec.points:
            series, lengths = resample(series, self.spec.points, lengths), None
        return kernel.score(self.arrays(), series, lengths)


class ProgramEmbedding(nnx.Module):
    """What the decoder reads of a program (§2.4): e_z = [e_p; e_l], for z = (p, l).

    Its size C is twice `ModelSpec.module_embedding`.
    """

    def __init__(self, spec: ModelSpec, rngs: nnx.Rngs):
        size = spec.module_embedding
        self.pattern = nnx.Param(jax.random.normal(rngs.params(), (len(spec.patterns), size)))
        self.locate = nnx.Param(jax.random.normal(rngs.params(), (len(spec.locates), size)))

    def __call__(self) -> Float[Array, "Z C"]:
        pattern, locate = self.pattern[...], self.locate[...]
        return jnp.concatenate(
            [jnp.repeat(pattern, len(locate), axis=0), jnp.tile(locate, (len(pattern), 1))], axis=1
        )


def _mirror_pairs(kernels: list[jax.Array]) -> list[jax.Array]:
    """Makes each odd module see in a series what the one before sees in its negation.

    The weights start with one sign: with mixed signs, a pair can answer alike to a rise and a fall.
    """
    index = jnp.arange(len(kernels[0]))
    first, *rest = (0.5 * jnp.abs(weights[index // 2 * 2]) for weights in kernels)
    return [first * (1 - 2 * (index % 2))[:, None, None, None], *rest]


def _spread(spec: ModelSpec) -> jax.Array:
    """Mixture logits that start the first `spread_locates` modules apart, and the rest wide."""
    means = jnp.linspace(0.0, 1.0, spec.gaussians)
    centres = jnp.linspace(0.1, 0.9, spec.spread_locates)
    logits = -0.5 * ((means[None, :] - centres[:, None]) / 0.15) ** 2
    return jnp.pad(logits, ((0, len(spec.locates) - spec.spread_locates), (0, 0)))
