"""The score of every pattern over every interval: TRUCE's programs, with any interval as locate.

    score[p, i, j] = −SCALE · (error_p(i, j) + price − NAMING · (named(j) − usual)) + shape_p(i, j)

`error` is how far the data lies from what a reader would redraw: a straight line between the two
nodes, or a level one. That and the price are the plain objective, and the rest is learned. `named`
is the chance that a person names a node, by logistic regression.

    shape_p(i, j) = open_p(i) + close_p(j) + a_p(i, j) + share · (b_p(i, j) − w_p · squares_p)

Three small networks give the shape. One reads the whole series, and gives w and the biases of the
other two. One reads each node, and gives open and close. One reads each interval, and gives a and
b. A spike is a program at one node, which is drawn over the others.

The kernel takes numpy or JAX arrays, with any leading axes.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from truce_jax.model import interval_features as features
from truce_jax.model.tiling import IMPOSSIBLE, Array
from truce_jax.series.bins import Bins

PATTERNS = ("rise", "fall", "flat", "volatile", "step")  # The order is part of the weights' format.
RISE, FALL, FLAT, VOLATILE, STEP = range(len(PATTERNS))
# A program must lower the mean error by its price, as a share of the chart. In a very short series
# every point would otherwise be worth a corner, and a long one deserves a longer story. The middle
# price was chosen on the training part of Our World in Data, and the others by reading plots.
_POINTS = np.array([6, 10, 16, 128, 400], np.float32)
_PRICES = np.array([0.08, 0.028, 0.013, 0.013, 0.0035], np.float32)
# Where a value says little of the next, corners are luck, and the price grows with von Neumann's
# ratio. This was chosen so that 20 points of white noise are told as noise.
_ORDERLY, _FOR_NOISE, _FEWEST_OF_NOISE = 1.25, 0.15, 12
# These were chosen on the training part of VisText. Its charts have about 20 points, and what it
# teaches fades in longer ones.
SCALE, _NAMING, _DESCRIBED, _FADED = 300, 0.12, 20, 0.35
# However brief a spike is, the eye gives it this share of the time. One so tall pays its price.
_SPIKE_WIDTH, _LEAST_SPIKE = 0.05, 0.2
# A move is this share of the chart, and so many times its own scatter and the series' noise.
LEAST_MOVE, _BEYOND_SCATTER, _BEYOND_NOISE = 0.05, 1.2, 2.5
_SHARE_GAIN = 8  # so that a short phase has a share of about 1
_IDENTITY = np.eye(len(PATTERNS), dtype=np.float32)
_OPENING, _CLOSING, _SPIKE = np.array([0, 1, 2, 3, 8]), np.array([4, 5, 6, 7, 9]), 10

Weights = Mapping[str, Array]


class Scores(NamedTuple):
    programs: Array  # [..., patterns, nodes, nodes], with -inf for those that would be false
    spikes: Array  # [..., nodes]: the log-odds that a node's spike is told, or -inf


def shapes(hidden: int) -> dict[str, tuple[int, int]]:
    """Each matrix, as [outputs, inputs]."""
    return {
        "series": (hidden, features.OF_SERIES),
        "series_output": (3 * hidden + STEP, hidden),
        "edge": (2 * hidden, features.OF_NODE),
        "edge_output": (2 * len(PATTERNS) + 1, 2 * hidden),
        "interval": (hidden, features.OF_INTERVAL),
        "interval_output": (len(PATTERNS), hidden),
        "naming": (1, features.OF_NODE + features.OF_SERIES),
    }


def initial_weights(seed: int, hidden: int) -> dict[str, np.ndarray]:
    random, weights = np.random.default_rng(seed), {}
    for name, shape in shapes(hidden).items():
        size = (0.2 if name.endswith("output") else name != "naming") / shape[1] ** 0.5
        weights[name] = random.normal(0, size, shape).astype(np.float32)
    return weights


def score(weights: Weights, bins: Bins) -> Scores:
    """Every program's score. With no weights, that is the plain objective."""
    xp, count = bins.level.__array_namespace__(), bins.level.shape[-1]
    lines, (noise, of_series) = features.lines_of(bins), features.of_series(bins)
    errors = [lines.off_line, lines.off_line, lines.off_level, lines.off_level, 0 * lines.share]
    programs, corners = -SCALE * xp.stack(errors, axis=-2), -SCALE * _price(bins, of_series)
    spikes, ends = SCALE * _SPIKE_WIDTH * (xp.minimum(xp.abs(bins.spike), 1) - _LEAST_SPIKE), 0
    if weights:
        of_nodes = features.of_nodes(bins, noise)
        corners = corners + SCALE * _NAMING * _beyond_usual(
            bins, naming(weights, of_series, of_nodes)
        )
    if "interval" in weights:
        shape, nodes = _shape(weights, lines, noise, of_series, of_nodes)
        programs, spikes = programs + shape, spikes + nodes[..., _SPIKE, :]
        ends = nodes[..., _OPENING, :, None] + nodes[..., _CLOSING, None, :]
    # A product makes XLA finish this array once. Fused with what follows, it takes twice as long.
    programs = _IDENTITY @ xp.where(_true(bins, lines, noise), programs, IMPOSSIBLE)
    programs = features.unfolded(xp.where(programs > IMPOSSIBLE / 2, programs, -np.inf), count)
    spikes = xp.where(bins.spike != 0, spikes, -np.inf)
    return Scores(programs + (ends + corners[..., None, None, :]), spikes)


def naming(weights: Weights, of_series: Array, of_nodes: Array) -> Array:
    """The log-odds that a person's description names each node."""
    own, shared = weights["naming"][:, : features.OF_NODE], weights["naming"][:, features.OF_NODE :]
    return (own @ of_nodes + shared @ of_series)[..., 0, :]


def _shape(
    weights: Weights, lines: features.Lines, noise: Array, of_series: Array, of_nodes: Array
) -> tuple[Array, Array]:
    """What the networks give each program over each interval, and their outputs at each node."""
    xp, hidden = noise.__array_namespace__(), len(weights["interval"])
    context = weights["series_output"] @ xp.maximum(weights["series"] @ of_series, 0)
    interval_bias, node_bias = context[..., :hidden, :], context[..., hidden : 3 * hidden, :]
    nodes = weights["edge_output"] @ xp.maximum(weights["edge"] @ of_nodes + node_bias, 0)

    # Half of the hidden units make a, and half make b.
    units = xp.maximum(weights["interval"] @ features.of_intervals(lines, noise) + interval_bias, 0)
    share, by_share = lines.share[..., None, :], np.arange(hidden)[:, None] >= hidden // 2
    units = units * xp.where(xp.broadcast_to(by_share, units.shape), _SHARE_GAIN * share, 1)
    trust = xp.exp(context[..., 3 * hidden :, 0]) / (noise**2 + 0.02**2)
    squares = [lines.about_line, lines.about_line, lines.about_level, lines.about_level]
    squares = [one * trust[..., n, None] for n, one in enumerate(squares)] + [0 * lines.share]
    return weights["interval_output"] @ units - share * xp.stack(squares, axis=-2), nodes


def _beyond_usual(bins: Bins, odds: Array) -> Array:
    """How much likelier each node is to be named than the others, as far as that is known."""
    xp, used = odds.__array_namespace__(), (bins.points > 0).astype(np.float32)
    named = 1 / (1 + xp.exp(-odds))
    usual = (named * used).sum(-1, keepdims=True) / used.sum(-1, keepdims=True)
    trust = xp.clip(_DESCRIBED / bins.points.sum(-1, keepdims=True), _FADED, 1) ** 2
    return trust * (named - usual)


def _price(bins: Bins, of_series: Array) -> Array:
    xp = of_series.__array_namespace__()
    by_length = xp.interp(bins.points.sum(-1, keepdims=True), _POINTS, _PRICES).astype(np.float32)
    disorder = xp.clip(of_series[..., features.DISORDER, :] - _ORDERLY, 0, 0.5)
    return by_length + _FOR_NOISE * disorder * _may_be_noise(bins)


def _may_be_noise(bins: Bins) -> Array:
    """Whether there are enough points to tell, and the bins differ only as their noise would."""
    points, used = (one.sum(-1, keepdims=True) for one in (bins.points, bins.points > 0))
    mean = (bins.level * bins.points).sum(-1, keepdims=True) / points
    spread = ((bins.level - mean) ** 2 * bins.points).sum(-1, keepdims=True)
    noise = (bins.roughness**2).sum(-1, keepdims=True)
    even = bins.roughness.sum(-1, keepdims=True) ** 2 > 0.7 * used * noise  # as loud throughout
    return (points >= _FEWEST_OF_NOISE) & ((points == used) | (even & (spread < 2 * noise)))


def _true(bins: Bins, lines: features.Lines, noise: Array) -> Array:
    """Which programs may be told: [..., patterns, intervals]."""
    xp, size = bins.level.__array_namespace__(), abs(lines.move)
    start, end = features.ends_of_intervals(bins.level.shape[-1])
    exists = bins.points[..., end] > 0
    noise = noise * (bins.points.sum(-1, keepdims=True) >= _FEWEST_OF_NOISE)
    scatter = xp.maximum(_BEYOND_SCATTER * xp.sqrt(lines.about_level), _BEYOND_NOISE * noise)
    moves = exists & (size >= xp.maximum(scatter, LEAST_MOVE))
    # A step that falls inside a bin leaves that bin between the two levels.
    widest = 1 + (bins.points.max(-1, keepdims=True) > 1)
    leap = xp.maximum(bins.leap[..., np.minimum(start + 1, end)], bins.leap[..., end])
    steps = moves & (xp.broadcast_to(end - start, size.shape) <= widest) & (leap >= size / 2)
    # It is no step if the line was already going that way, or goes on, nearly as fast.
    outer = np.maximum(start - 1, 0), np.minimum(end + 1, end.max())
    paces = (
        bins.level[..., start] - bins.level[..., outer[0]],
        bins.level[..., outer[1]] - bins.level[..., end],
    )
    steps &= xp.maximum(*(pace * xp.sign(lines.move) for pace in paces)) < size / 2
    # Two points make a level only if they hardly differ.
    levels = exists & (
        (size < LEAST_MOVE) | (lines.share * bins.points.sum(-1, keepdims=True) > 2.5)
    )
    return xp.stack([moves & (lines.move > 0), moves & (lines.move < 0), levels, levels, steps], -2)
