"""Exact inference over every way to tile a series with programs (a semi-Markov CRF).

A series has the nodes 0 to `last`. The program (p, i, j) says that pattern p holds from node i to
node j. A story is a chain of programs from node 0 to the last, and

    p(story | x) = exp(Σ score[p, i, j] − log Z).

A score of -inf rules a program out. The functions take numpy or JAX arrays, with any leading axes.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

IMPOSSIBLE = -1e9  # It stands for -inf, with which gradients would be NaN.

Array = Any  # of numpy or of JAX


class Story(NamedTuple):
    """A tiling, as arrays [..., programs]. Each program starts where the one before ends."""

    pattern: Array  # padded with -1
    end: Array  # padded with the last node


def log_partition(scores: Array, last: Array | int) -> Array:
    """log Z, from `scores` [..., patterns, nodes, nodes].

    Four nodes and one pattern make four stories:

    >>> round(float(np.exp(log_partition(np.zeros((1, 4, 4)), 3))))
    4
    """
    return _totals(_any_pattern(_possible(scores)), _at(scores, last), backwards=True)[..., 0]


def log_agreement(scores: Array, last: Array | int, mask: Array) -> Array:
    """The logarithm of the total probability of the stories that a mask allows.

    `mask` has 0 for a program that agrees with what is known, and -inf for one that does not. A
    value in between discounts the stories that use the program.

    >>> mask = np.zeros((1, 4, 4))
    >>> mask[0, 0, 2:] = -np.inf  # Node 1 is a corner in two of the four stories.
    >>> round(float(np.exp(log_agreement(np.zeros((1, 4, 4)), 3, mask))), 2)
    0.5
    """
    return log_partition(scores + mask, last) - log_partition(scores, last)


def posteriors(scores: Array, last: Array | int) -> Array:
    """Each program's chance of being in the story, which is also the gradient of log Z."""
    xp, scores = scores.__array_namespace__(), _possible(scores)
    either = _any_pattern(scores)
    before = _totals(xp.matrix_transpose(either), _at(scores, 0), backwards=False)
    after = _totals(either, _at(scores, last), backwards=True)
    after = after - after[..., :1]
    return xp.exp(xp.minimum(before[..., None, :, None] + scores + after[..., None, None, :], 0))


def pattern_chances(scores: Array, last: Array | int) -> Array:
    """The chance that each pattern holds from each node to the next: [..., patterns, nodes - 1]."""
    xp, chances = scores.__array_namespace__(), posteriors(scores, last)
    ones = xp.ones(chances.shape[-1], chances.dtype)  # A product is quicker than a sum.
    return xp.cumsum(chances @ ones - ones @ chances, axis=-1)[..., :-1]


def best_story(scores: Array, last: Array | int, most: int) -> Story:
    """The most probable story of at most `most` programs."""
    xp, scores = scores.__array_namespace__(), _possible(scores)
    best, is_last = functools.reduce(xp.maximum, _patterns(scores)), _at(scores, last)
    rests = [xp.where(is_last, 0, IMPOSSIBLE).astype(scores.dtype)]  # with 0, 1, 2... programs left
    for _ in range(most - 1):
        rests.append(xp.where(is_last, 0, (best + rests[-1][..., None, :]).max(-1)))
    nodes, final = [xp.zeros((*best.shape[:-2], 1), xp.int32)], is_last.argmax(-1, keepdims=True)
    for rest in reversed(rests):
        onwards = xp.take_along_axis(best, nodes[-1][..., None], axis=-2)[..., 0, :] + rest
        nodes.append(xp.where(nodes[-1] == final, final, onwards.argmax(-1, keepdims=True)))
    start, end = xp.concat(nodes[:-1], axis=-1), xp.concat(nodes[1:], axis=-1)
    flat = scores.reshape(*scores.shape[:-2], -1)
    told = xp.take_along_axis(flat, (start * best.shape[-1] + end)[..., None, :], axis=-1)
    return Story(xp.where(start < end, told.argmax(-2), -1), end)


def _at(scores: Array, node: Array | int) -> Array:
    """[..., nodes]: true at one node of each series."""
    xp, shape = scores.__array_namespace__(), (*scores.shape[:-3], scores.shape[-1])
    nodes = xp.broadcast_to(xp.arange(shape[-1]), shape)
    return nodes == xp.broadcast_to(xp.asarray(node)[..., None], shape)


def _possible(scores: Array) -> Array:
    xp, forwards = scores.__array_namespace__(), ~np.tri(scores.shape[-1], dtype=bool)
    allowed = xp.broadcast_to(forwards, scores.shape) & (scores > IMPOSSIBLE)
    return xp.where(allowed, scores, IMPOSSIBLE)


def _patterns(scores: Array) -> list[Array]:
    """Reductions over these are written out, because a CPU reduces a leading axis slowly."""
    return [scores[..., pattern, :, :] for pattern in range(scores.shape[-3])]


def _any_pattern(scores: Array) -> Array:
    xp, each = scores.__array_namespace__(), _patterns(scores)
    top = functools.reduce(xp.maximum, each)
    return top + xp.log(sum(xp.exp(own - top) for own in each))


def _totals(links: Array, origin: Array, *, backwards: bool) -> Array:
    """For each node, the logarithm of the sum over all tilings between `origin` and it.

    `links[..., k, :]` scores the program that joins node k to each node nearer the origin.
    """
    xp, count = links.__array_namespace__(), links.shape[-1]

    def extend(totals: Array, step: Array) -> Array:
        node = count - 1 - step if backwards else step
        terms = totals + links[..., node, :]
        top = terms.max(-1, keepdims=True)
        total = top + xp.log(xp.exp(terms - top).sum(-1, keepdims=True))
        return xp.where(
            xp.broadcast_to(xp.arange(count) == node, origin.shape) & ~origin, total, totals
        )

    return loop(extend, xp.where(origin, 0, IMPOSSIBLE).astype(links.dtype), count)


def loop(step: Callable[[Array, Array], Array], state: Array, count: int) -> Array:
    """The array API has no loop, and JAX would be slow to compile Python's."""
    if isinstance(state[0] if isinstance(state, tuple) else state, np.ndarray):
        return functools.reduce(step, range(count), state)
    import jax

    return jax.lax.fori_loop(0, count, lambda index, own: step(own, index), state)
