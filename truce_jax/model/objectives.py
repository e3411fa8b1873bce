"""The objectives of §3 and the extra losses of §6.1, each summed exactly over all programs.

Arguments are logs: `prior` is log p(z|x), `likelihood` log p(y|z), and `posterior` either
log q(z|y) or the exact log p(z|x, y). The losses of §6.1 that compare captions take a batch
[B, Z], and `weights` [B] that are 0 for a row that only fills it.
"""

import jax
import jax.numpy as jnp
from jax.scipy.special import entr
from jaxtyping import Array, ArrayLike, Float

PerProgram = Float[Array, "*batch Z"]


def marginal(prior: PerProgram, likelihood: PerProgram) -> Float[Array, "*batch"]:
    """The exact log-likelihood of a caption (§3).

        log p(y|x) = log Σ_z p(z|x) p(y|z)

    >>> prior, likelihood = jnp.log(jnp.array([[0.5, 0.5], [0.2, 0.6]]))
    >>> round(float(jnp.exp(marginal(prior, likelihood))), 3)
    0.4
    """
    return jax.nn.logsumexp(prior + likelihood, axis=-1)


def exact_posterior(prior: PerProgram, likelihood: PerProgram) -> PerProgram:
    """The log of the distribution that the inference network (§3) approximates.

    p(z|x, y) = p(z|x) p(y|z) / p(y|x)
    """
    return jax.nn.log_softmax(prior + likelihood, axis=-1)


def kl_divergence(posterior: jax.Array, prior: jax.Array) -> jax.Array:
    """KL(q ‖ p) = Σ_z q (log q − log p), over the last axis. Where q is 0, so is the term."""
    ratio = jnp.where(posterior == -jnp.inf, 0.0, posterior - prior)
    return jnp.sum(jnp.exp(posterior) * ratio, axis=-1)


def elbo(
    prior: PerProgram,
    likelihood: PerProgram,
    posterior: PerProgram,
    kl_weight: Float[ArrayLike, ""] = 1.0,
) -> Float[Array, "*batch"]:
    """The evidence lower bound (§3), with `kl_weight` as β.

        ELBO = E_q log p(y|z) − β KL(q(z|y) ‖ p(z|x))

    At β = 1 it is at most `marginal`, and equals it when q is `exact_posterior`.

    >>> prior, likelihood, guess = jnp.log(jnp.array([[0.5, 0.5], [0.2, 0.6], [0.0, 1.0]]))
    >>> round(float(jnp.exp(elbo(prior, likelihood, guess))), 3)
    0.3
    """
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
