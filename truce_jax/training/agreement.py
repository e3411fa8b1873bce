"""The story model's loss: −log of the total probability of the stories that agree with a teller.

As in TRUCE, the program is latent. A description names a few moments and directions, and any story
that has them will do. Planted phases are a description that names everything. A series that nobody
described is agreed with by degrees, as far as a story lets a reader redraw it.
"""

from collections.abc import Iterable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from truce_jax.model import interval_features, intervals, tiling
from truce_jax.model.intervals import PATTERNS
from truce_jax.model.tiling import Array
from truce_jax.series.bins import Bins

_RIDGE = 0.03  # chosen by cross-validation on the training part of VisText


class Teller(NamedTuple):
    """How far a source of stories is believed. Costs are in nats."""

    unnamed: float = 0  # the cost of telling a moment that it did not name
    off_by_one: float = 0  # of telling the node beside one that it named
    opposed: float = 0  # of giving the whole of a move another pattern than it did
    sharpness: float = 1  # It follows the model's scores times this,
    reticence: float = 0  # less this for each program.
    redrawing: float = 0  # the weight of the plain objective
    naming: float = 0  # the weight with which its moments teach the chance of being named


class Known(NamedTuple):
    """Arrays [nodes] that make a mask."""

    furthest: Array  # A program from this node may end no later, or it would skip a moment.
    corner: Array  # the cost of a corner or a spike here
    ways: Array  # [patterns, nodes]: the cost of each pattern, from node 0 up to this one
    named_spike: Array


class Examples(NamedTuple):
    bins: Bins
    known: Known
    teller: Teller


def known(
    teller: Teller,
    edges: np.ndarray,
    spikes: np.ndarray,
    moments: Iterable[tuple[int, int]] = (),
    moves: Iterable[tuple[int, int, tuple[int, ...]]] = (),
) -> Known:
    """What is known of one series, whose bins start at the points `edges` and have `spikes`.

    A moment is its first and last point. A move also has the patterns that agree with it.
    """
    width, last, centres = len(spikes), len(edges) - 2, (edges[:-1] + edges[1:] - 1) / 2
    furthest, corner = np.full(width, width), np.full(width, teller.unnamed, np.float32)
    ways, named_spike = np.zeros((len(PATTERNS), width), np.float32), np.zeros(width, bool)
    corner[last] = 0
    for moment in moments:
        first, final = edges.searchsorted(moment, "right") - 1
        corner[first : final + 1] = 0
        first, final = max(first - 1, 0), min(final + 1, last)
        corner[[first, final]] = corner[[first, final]].clip(max=teller.off_by_one)
        if spikes[first : final + 1].any():
            named_spike[first + np.abs(spikes[first : final + 1]).argmax()] = True
        else:
            furthest[:first] = furthest[:first].clip(max=final)
    for start, end, patterns in moves:
        first, final = centres.searchsorted(start, "right") - 1, centres.searchsorted(end)
        slack = final - first > 3  # Its ends may be off by one too.
        reached = slice(max(first, 0) + 1 + slack, final + 1 - slack)
        others = np.delete(np.arange(len(PATTERNS)), patterns)
        ways[others, reached] = teller.opposed / max(reached.stop - reached.start, 1)
    return Known(furthest, corner, ways.cumsum(1), named_spike)


def loss(weights: intervals.Weights, example: Examples) -> jax.Array:
    """For one series."""
    bins, given, teller = example
    nodes, last = jnp.arange(len(given.corner)), (bins.points > 0).sum() - 1
    # Only people's own moments may teach what people name.
    naming = {"naming": jax.lax.stop_gradient(weights["naming"])}
    own, bare = (_as_followed(teller, one, bins) for one in ({**weights, **naming}, naming))
    programs, spikes = (part - teller.reticence for part in own)

    costs = given.corner[None, None] + given.ways[:, None, :] - given.ways[:, :, None]
    mask = jnp.where((nodes[None] > given.furthest[:, None])[None], -jnp.inf, -costs)
    total = tiling.log_partition(programs, last)
    of_course = total - tiling.log_partition(programs + mask, last)

    told = spikes - given.corner
    of_spikes = jax.nn.softplus(spikes) - jnp.where(given.named_spike, told, jax.nn.softplus(told))
    of_person = of_spikes.sum() + _misnaming(weights, bins, given.corner == 0)

    # The cross-entropy with the stories of the objective alone, which has no networks.
    redrawn = total - (tiling.posteriors(bare.programs, last) * programs).sum()
    tall = optax.sigmoid_binary_cross_entropy(own.spikes, jax.nn.sigmoid(bare.spikes)).sum()
    return of_course + teller.naming * of_person + teller.redrawing * redrawn + tall


def _as_followed(teller: Teller, weights: intervals.Weights, bins: Bins) -> intervals.Scores:
    scores = (jnp.maximum(part, tiling.IMPOSSIBLE) for part in intervals.score(weights, bins))
    return intervals.Scores(*(teller.sharpness * part for part in scores))


def _misnaming(weights: intervals.Weights, bins: Bins, named: Array) -> jax.Array:
    """The logistic regression's loss. People name the ends of a chart whatever it does there."""
    noise, of_series = interval_features.of_series(bins)
    odds = intervals.naming(weights, of_series, interval_features.of_nodes(bins, noise))
    nodes = jnp.arange(len(named))
    inner = (nodes > 1) & (nodes < (bins.points > 0).sum() - 2)
    losses = jnp.where(inner, optax.sigmoid_binary_cross_entropy(odds, named), 0)
    return losses.sum() + _RIDGE * (weights["naming"] ** 2).sum()
