"""The score of every pattern over every interval: TRUCE's programs, with any interval as locate.

Prefix sums give each interval's least-squares line in constant time. A small network reads the
line, what happens at the interval's two edges and the noise of the whole series:

    score[p, i, j] = a_p + b_p · share − w_p · error_p

`share` is the interval's share of the points, and `error_p` its squared error about a sloping or a
level line. The network gives a and b for each interval, and w for the series.
"""

from collections.abc import Mapping

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from truce_jax.model.tiling import IMPOSSIBLE, Scores
from truce_jax.series.bins import BINS, Bins

# The order of PATTERNS and of the features is part of the weights' format.
PATTERNS = ("rise", "fall", "flat", "volatile")
_SLOPES = np.array([True, True, False, False])
_REACHES = (1, 2, 4, 8)  # in bins: how far an edge looks to either side
_OF_SERIES, _OF_EDGE, _OF_INTERVAL = 5, 2 * len(_REACHES) + 1, 12
_FINEST = 3e-3  # of the range: a chart shows nothing smaller, and float32 sums blur it
_START, _END = np.triu_indices(BINS + 1, 1)

Weights = Mapping[str, Array | np.ndarray]


def shapes(hidden: int) -> dict[str, tuple[int, int]]:
    """Each matrix, as [outputs, inputs]."""
    return {
        "series": (hidden, _OF_SERIES + 1),
        "context": (hidden + len(PATTERNS), hidden),
        "start": (hidden, _OF_EDGE),
        "end": (hidden, _OF_EDGE),
        "interval": (hidden, _OF_INTERVAL),
        "hidden": (hidden, hidden + 1),
        "output": (2 * len(PATTERNS), hidden + 1),
    }


def initial_weights(seed: int, hidden: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(seed)
    gains = {"context": 0.1, "output": 0.1}
    return {
        name: random.normal(0, gains.get(name, 1) / shape[1] ** 0.5, shape).astype(np.float32)
        for name, shape in shapes(hidden).items()
    }


def score(weights: Weights, bins: Bins) -> Scores:
    """Every program's score, for one series. A phase needs two points, and bins that exist."""
    bins = jax.tree.map(jnp.asarray, bins)
    noise, of_series = _series_features(bins)
    of_edges = _edge_features(bins, noise)
    of_intervals, share, errors, points = _interval_features(bins, noise)

    context = weights["context"] @ jax.nn.relu(weights["series"] @ jnp.append(of_series, 1))
    shift, log_weight = context[: -len(PATTERNS)], context[-len(PATTERNS) :]
    hidden = (
        weights["interval"] @ of_intervals
        + (weights["start"] @ of_edges + shift[:, None])[:, _START]
        + (weights["end"] @ of_edges)[:, _END]
    )
    for name in ("hidden", "output"):
        hidden = weights[name][:, :-1] @ jax.nn.relu(hidden) + weights[name][:, -1:]
    own, by_share = jnp.split(hidden, 2)
    weight = jnp.exp(log_weight) / (noise**2 + 0.02**2)
    scores = own + 8 * by_share * share[None] - weight[:, None] * errors

    possible = (points >= 2) & (jnp.count_nonzero(bins.points) >= _END)
    scores = jnp.where(possible[None], scores, IMPOSSIBLE)
    place = np.zeros((BINS + 1, BINS + 1), np.int32)
    place[_START, _END] = np.arange(len(_START))
    return jnp.where(np.triu(np.ones_like(place, bool), 1)[None], scores[:, place], IMPOSSIBLE)


def _series_features(bins: Bins) -> tuple[Array, Float[Array, " features"]]:
    """The noise of the bins' levels, and what describes the series as a whole."""
    used, total = bins.points > 0, bins.points.sum()
    bends = jnp.abs(jnp.diff(bins.level, 2)) * used[2:]
    count = jnp.maximum(used[2:].sum(), 1)
    # Corners and steps are few, so capping each bend at twice the mean leaves mostly noise.
    noise = jnp.minimum(bends, 2 * bends.sum() / count).sum() / count / 2
    span = jnp.where(used, bins.level, -1).max() - jnp.where(used, bins.level, 1).min()
    rough = (bins.roughness * bins.points).sum() / total
    features = [
        _log_size(noise),
        _log_size(rough),
        span,
        used.mean(),
        jnp.log(total).clip(0, 9) / 4,
    ]
    return noise, jnp.stack(features)


def _edge_features(bins: Bins, noise: Array) -> Float[Array, "features edges"]:
    """How far the level jumps and bends at each edge, seen from several distances."""
    edges, last = np.arange(BINS + 1), jnp.count_nonzero(bins.points) - 1
    inner = (edges > 0) & (edges <= last)

    def level(offset: int) -> Array:
        return bins.level[jnp.clip(edges + offset, 0, last)]

    here = (level(-1) + level(0)) / 2
    jumps = [level(reach - 1) - level(-reach) for reach in _REACHES]
    bends = [level(reach) + level(-reach - 1) - 2 * here for reach in _REACHES]
    return jnp.stack([*(_against(size, noise) * inner for size in jumps + bends), 1.0 - inner])


def _interval_features(bins: Bins, noise: Array) -> tuple[Array, Array, Array, Array]:
    """Each interval's features, share of the points, error for each pattern, and points."""
    time, level, shares = bins.time, bins.level, bins.points / bins.points.sum()
    terms = [time, level, time * time, time * level, level * level]
    terms += [bins.variance, bins.roughness, _log_size(bins.roughness)]
    table = jnp.stack([shares, jnp.minimum(bins.points, 2), *(shares * term for term in terms)])
    prefix = jnp.pad(jnp.cumsum(table, axis=1), ((0, 0), (1, 0)))
    sums = prefix[:, _END] - prefix[:, _START]
    share, points = jnp.maximum(sums[0], 1e-6), sums[1]
    t, y, tt, ty, yy, variance, rough, log_rough = sums[2:] / share[None]

    slope = jnp.where(_END - _START > 1, (ty - t * y) / jnp.maximum(tt - t * t, 1e-5), 0)
    about_level = jnp.maximum(yy - y * y, 0)
    about_line = jnp.maximum(about_level - slope * (ty - t * y), 0)
    first, last = _START, _END - 1
    change, scatter = slope * (time[last] - time[first]), jnp.sqrt(about_line)
    misses = [_against(level[at] - y - slope * (time[at] - t), noise) for at in (first, last)]
    features = [
        2 * share,
        jnp.log(share) / 2 + 1,
        2 * change,
        _against(change, noise),
        _against(change, scatter),
        _log_size(scatter),
        _against(scatter, noise),
        8 * jnp.sqrt(about_line + jnp.maximum(variance, 0)),
        _log_size(rough),
        4 * (_log_size(rough) - log_rough),  # above 0 where calm and rough stretches are mixed
        *misses,
    ]
    errors = jnp.where(_SLOPES[:, None], about_line[None], about_level[None]) * share[None]
    return jnp.stack(features), share, errors, points


def _log_size(size: Array) -> Array:
    """A share of the range, on a logarithmic scale from about -1 to 1."""
    return jnp.log(jnp.maximum(size, 0) + _FINEST) / 2 + 1.75


def _against(size: Array, noise: Array) -> Array:
    """`size` beside the noise, squeezed into -2 to 2."""
    return 2 * size / (jnp.abs(size) + 4 * noise + 0.03)
