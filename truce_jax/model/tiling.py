"""Exact inference over every way to tile a series with programs (a semi-Markov CRF).

A series has N bins and N + 1 edges. The program (p, i, j) says that pattern p holds from edge i to
edge j. A story is a list of programs that covers the bins once each, and

    p(story | x) = exp(Σ score[p, i, j] − log Z).

Every function is written for one series. Only its first `length` bins count.
"""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

# The score of a program that no story may use. With -inf, gradients would be NaN.
IMPOSSIBLE = -1e9

Scores = Float[Array, "patterns edges edges"]
Length = Int[Array, ""] | int


class Story(NamedTuple):
    """A tiling, as two arrays over the edges."""

    pattern: Int[Array, " edges"]  # of the phase that starts at each edge, or -1
    end: Int[Array, " edges"]  # the edge at which that phase ends


def log_partition(scores: Scores, length: Length) -> Float[Array, ""]:
    """log Z: the logarithm of the sum of exp(score) over all stories.

    Three bins and one pattern make four stories:

    >>> round(float(jnp.exp(log_partition(jnp.zeros((1, 4, 4)), 3))))
    4
    """
    return _totals(_any_pattern(_forwards_only(scores)).T, 0)[length]


def log_probability(scores: Scores, length: Length, story: Story) -> Float[Array, ""]:
    """log p(story | x)."""
    own = scores[story.pattern, jnp.arange(len(story.end)), story.end]
    return jnp.where(story.pattern >= 0, own, 0).sum() - log_partition(scores, length)


def posteriors(scores: Scores, length: Length) -> Scores:
    """Each program's chance of being in the story, which is also the gradient of log Z."""
    scores = _forwards_only(scores)
    either = _any_pattern(scores)
    before, after = _totals(either.T, 0), _totals(either, length, reverse=True)
    return jnp.exp(before[None, :, None] + scores + after[None, None, :] - before[length])


def pattern_chances(scores: Scores, length: Length) -> Float[Array, "patterns bins"]:
    """The chance that each bin lies in a phase of each pattern."""
    chances = posteriors(scores, length)
    ending = sum(chances[:, start] for start in range(chances.shape[1]))  # as in `_any_pattern`
    return jnp.cumsum(chances.sum(2) - ending, axis=1)[:, :-1]


def best_story(scores: Scores, length: Length) -> Story:
    """The most probable story."""
    scores = _forwards_only(scores)
    best, edges = functools.reduce(jnp.maximum, scores), jnp.arange(scores.shape[1])

    def extend(rest: Array, row: tuple[Array, Array]) -> tuple[Array, None]:
        edge, own = row
        return jnp.where((edges == edge) & (edge < length), (own + rest).max(), rest), None

    def follow(start: Array, edge: Array) -> tuple[Array, Array]:
        starts_here = (edge == start) & (edge < length)
        return jnp.where(starts_here, end[edge], start), starts_here

    ending = jnp.where(edges == length, 0, IMPOSSIBLE)
    totals = best + jax.lax.scan(extend, ending, (edges, best), reverse=True)[0][None]
    end = jnp.where(totals == totals.max(1, keepdims=True), edges[None], 0).max(1)  # a quick argmax
    _, starts = jax.lax.scan(follow, jnp.zeros_like(end[0]), edges)
    return Story(jnp.where(starts, scores[:, edges, end].argmax(0), -1), end)


def _forwards_only(scores: Scores) -> Scores:
    edges = jnp.arange(scores.shape[1])
    return jnp.where((edges[:, None] < edges[None, :])[None], scores, IMPOSSIBLE)


def _any_pattern(scores: Scores) -> Float[Array, "edges edges"]:
    """logsumexp over the patterns, written out because a CPU reduces a leading axis slowly."""
    top = jax.lax.stop_gradient(functools.reduce(jnp.maximum, scores))
    return top + jnp.log(sum(jnp.exp(own - top) for own in scores))


def _totals(
    arriving: Float[Array, "edges edges"], origin: Length, reverse: bool = False
) -> Float[Array, " edges"]:
    """For each edge, the logarithm of the sum over all tilings between `origin` and it.

    `arriving[k]` scores the last program before edge k, or in reverse the first one after it.
    """
    edges = jnp.arange(len(arriving))

    def extend(totals: Array, row: tuple[Array, Array]) -> tuple[Array, None]:
        edge, scores = row
        top = jax.lax.stop_gradient((totals + scores).max())
        total = top + jnp.log(jnp.exp(totals + scores - top).sum())
        return jnp.where((edges == edge) & (edge != origin), total, totals), None

    start = jnp.where(edges == origin, 0, IMPOSSIBLE)
    return jax.lax.scan(extend, start, (edges, arriving), reverse=reverse)[0]
