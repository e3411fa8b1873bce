"""The objectives of §3 and the extra losses of §6.1, each summed exactly over all programs.

Arguments are logs of shape [B, Z]: `prior` is p(z|x), `likelihood` p(y|z), and `posterior`
either q(z|y) or the exact p(z|x, y). `weights` [B] is 0 for a row that only fills the batch.
"""

import jax
import jax.numpy as jnp
from jax.scipy.special import entr


def marginal(prior: jax.Array, likelihood: jax.Array) -> jax.Array:
    """log p(y|x) = log Σ_z p(z|x) p(y|z). -> [B]."""
    return jax.nn.logsumexp(prior + likelihood, axis=-1)


def exact_posterior(prior: jax.Array, likelihood: jax.Array) -> jax.Array:
    """log p(z|x, y). -> [B, Z]."""
    return jax.nn.log_softmax(prior + likelihood, axis=-1)


def kl_divergence(posterior: jax.Array, prior: jax.Array) -> jax.Array:
    """KL(q ‖ p) = Σ_z q (log q − log p), over the last axis."""
    return jnp.sum(jnp.exp(posterior) * (posterior - prior), axis=-1)


def elbo(
    prior: jax.Array,
    likelihood: jax.Array,
    posterior: jax.Array,
    kl_weight: float | jax.Array = 1.0,
) -> jax.Array:
    """E_q log p(y|z) − β KL(q(z|y) ‖ p(z|x)): at β = 1, a lower bound on `marginal`. -> [B]."""
    reconstruction = jnp.sum(jnp.exp(posterior) * likelihood, axis=-1)
    return reconstruction - kl_weight * kl_divergence(posterior, prior)


def posterior_diversity(posterior: jax.Array, weights: jax.Array, cap: float) -> jax.Array:
    """MPD: the mean of KL(q(z|y_i) ‖ q(z|y_j)) over pairs of different captions.

    A pair counts for at most `cap`: uncapped, the reward grows for ever as q gets sharper.
    """
    pairs = weights[:, None] * weights[None, :] * (1 - jnp.eye(len(weights)))
    divergences = kl_divergence(posterior[:, None], posterior[None, :])
    return jnp.sum(pairs * jnp.minimum(divergences, cap)) / jnp.maximum(pairs.sum(), 1)


def keyword_loss(posterior: jax.Array, allowed: jax.Array) -> jax.Array:
    """−log of the probability of the programs that a caption's keywords allow. -> [B]."""
    return -jax.nn.logsumexp(posterior, axis=-1, where=allowed)


def usage(distribution: jax.Array, weights: jax.Array) -> jax.Array:
    """The share of a batch that each program takes. -> [Z]."""
    return weights @ jnp.exp(distribution) / weights.sum()


def evenness(shares: jax.Array, locates: int, over: str) -> jax.Array:
    """The entropy of `usage` over "programs", or the sum of its entropies over "modules"."""
    shares = shares + 1e-9  # the entropy's slope is infinite at 0
    if over == "programs":
        return entr(shares).sum()
    grid = shares.reshape(-1, locates)
    return entr(grid.sum(0)).sum() + entr(grid.sum(1)).sum()
