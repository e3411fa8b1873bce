"""TRUCE (Jhamtani and Berg-Kirkpatrick, 2021), in the paper's terms.

A caption y of a series x is explained by a hidden program z: p(y|x) = Σ_z p(z|x) p(y|z).

    §2.2  modules and programs   pattern, locate, combine, score, Programs
    §2.3  the prior p(z|x)       log_prior
    §2.4  the decoder p(y|z)     ProgramEmbedding, Decoder, and our SplitDecoder
    §3    learning               marginal, exact_posterior, elbo, InferenceNetwork
          all of them together   ModelSpec, Truce

Beyond the paper, the modules `intervals` and `tiling` let a program's locate be any interval, and
sum exactly over all the ways to cover a series with such programs.

Each takes one series or one caption, so `jax.vmap`, `jax.grad` and `jax.jit` apply as usual.
Where a shape starts with `*batch`, leading axes are also accepted. In shapes, T counts a series'
points, P pattern modules, L locate modules, Z = P·L programs, and N a caption's tokens.

The names are imported on first use, so that applying a trained kernel to numpy arrays loads
neither JAX nor Flax.
"""

from typing import TYPE_CHECKING

from narrative.exports import on_first_use

if TYPE_CHECKING:
    from truce_jax.model import intervals as intervals
    from truce_jax.model import tiling as tiling
    from truce_jax.model.decoder import Decoder as Decoder
    from truce_jax.model.inference import InferenceNetwork as InferenceNetwork
    from truce_jax.model.inputs import END as END
    from truce_jax.model.inputs import PAD as PAD
    from truce_jax.model.inputs import RESERVED_TOKENS as RESERVED_TOKENS
    from truce_jax.model.kernel import Scores as Scores
    from truce_jax.model.kernel import combine as combine
    from truce_jax.model.kernel import locate as locate
    from truce_jax.model.kernel import log_prior as log_prior
    from truce_jax.model.kernel import pattern as pattern
    from truce_jax.model.kernel import score as score
    from truce_jax.model.modules import ProgramEmbedding as ProgramEmbedding
    from truce_jax.model.modules import Programs as Programs
    from truce_jax.model.objectives import elbo as elbo
    from truce_jax.model.objectives import exact_posterior as exact_posterior
    from truce_jax.model.objectives import marginal as marginal
    from truce_jax.model.spec import ModelSpec as ModelSpec
    from truce_jax.model.split_decoder import SplitDecoder as SplitDecoder
    from truce_jax.model.truce import Truce as Truce

_EXPORTS = {
    "": "intervals tiling",
    "kernel": "pattern locate combine score Scores log_prior",
    "modules": "Programs ProgramEmbedding",
    "decoder": "Decoder",
    "split_decoder": "SplitDecoder",
    "inputs": "PAD END RESERVED_TOKENS",
    "objectives": "marginal exact_posterior elbo",
    "inference": "InferenceNetwork",
    "spec": "ModelSpec",
    "truce": "Truce",
}
__all__, __getattr__, __dir__ = on_first_use(__name__, _EXPORTS)
