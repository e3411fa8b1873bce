"""The score of every pattern over every interval: TRUCE's programs, with any interval as locate.

    score[p, i, j] = open_p(i) + close_p(j) + a_p(i, j) + share · (b_p(i, j) − w_p · error_p)

`share` is the interval's share of the points, and `error_p` its mean squared error about a sloping
or a level line. Three small networks give the rest. One reads the noise of the whole series, and
gives w and the biases of the other two. One reads how the level jumps and bends at each edge, and
gives open and close. One reads each interval's least-squares line, and gives a and b.
"""

from collections.abc import Mapping

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.linalg import block_diag
from jaxtyping import Array, Float

from truce_jax.model.tiling import IMPOSSIBLE, Scores
from truce_jax.series.bins import BINS, Bins

# The order of PATTERNS and of the features is part of the weights' format.
PATTERNS = ("rise", "fall", "flat", "volatile")
_ERROR_OF_PATTERN = np.array([[1, 0], [1, 0], [0, 1], [0, 1]], np.float32)  # about a line, a level
_REACHES = (1, 2, 4, 8)  # in bins: how far an edge looks to either side
_OF_SERIES, _OF_EDGE, _OF_INTERVAL = 5, 2 * len(_REACHES) + 1, 9
_SHARE_GAIN = 8  # so that a short phase has a share of about 1
_FINEST = 3e-3  # of the range: a chart shows nothing smaller, and float32 blurs it
_EDGES = np.arange(BINS + 1)

Weights = Mapping[str, Array | np.ndarray]


def shapes(hidden: int) -> dict[str, tuple[int, int]]:
    """Each matrix, as [outputs, inputs]."""
    return {
        "series": (hidden, _OF_SERIES + 1),
        "series_output": (3 * hidden + len(PATTERNS), hidden),
        "edge": (2 * hidden, _OF_EDGE),
        "edge_output": (2 * len(PATTERNS), 2 * hidden),
        "interval": (hidden, _OF_INTERVAL),
        "interval_output": (len(PATTERNS), hidden),
    }


def initial_weights(seed: int, hidden: int) -> dict[str, np.ndarray]:
    random, weights = np.random.default_rng(seed), {}
    for name, shape in shapes(hidden).items():
        size = (0.2 if name.endswith("output") else 1) / shape[1] ** 0.5
        weights[name] = random.normal(0, size, shape).astype(np.float32)
    return weights


def score(weights: Weights, bins: Bins) -> Scores:
    """Every program's score, for one series. A phase needs two points, and bins that exist."""
    bins, hidden = jax.tree.map(jnp.asarray, bins), len(weights["interval"])
    noise, of_series = _series_features(bins)
    context = weights["series_output"] @ jax.nn.relu(weights["series"] @ jnp.append(of_series, 1))
    interval_bias, edge_bias, log_weight = jnp.split(context[:, None], [hidden, 3 * hidden])
    at_edges = jax.nn.relu(weights["edge"] @ _edge_features(bins, noise) + edge_bias)
    opening, closing = jnp.split(weights["edge_output"] @ at_edges, 2)

    # Half of the hidden units make a, and half make b. The two errors pass through unchanged, so
    # that two matrix products do all the work over the intervals.
    features, share = _interval_features(bins, noise)
    error_weights = jnp.exp(log_weight) / (noise**2 + 0.02**2) * _ERROR_OF_PATTERN
    first = block_diag(jnp.hstack([weights["interval"], interval_bias]), jnp.eye(2))
    second = jnp.hstack([weights["interval_output"], -error_weights / _SHARE_GAIN])
    by_share = (np.arange(hidden + 2)[:, None] >= hidden // 2).astype(np.float32)
    gains = 1 - by_share + by_share * _SHARE_GAIN * share[None]
    scores = _unfolded(second @ (jax.nn.relu(first @ features) * gains))

    before = jnp.pad(jnp.cumsum(jnp.minimum(bins.points, 2)), (1, 0))
    possible = (before[None, :] - before[:, None] >= 2) & ((bins.points > 0).sum() >= _EDGES)[None]
    return jnp.where(possible[None], scores + opening[:, :, None] + closing[:, None], IMPOSSIBLE)


def _members() -> Float[np.ndarray, "bins intervals"]:
    """1 where a bin lies in an interval.

    The intervals form a triangle, which is folded into a rectangle so that no work is wasted. Its
    cell [r, c] runs from edge r to edge c if c > r, and otherwise from BINS - 1 - r to BINS - c.
    """
    row, column = np.divmod(np.arange(BINS // 2 * (BINS + 1)), BINS + 1)
    start, end = np.where(column > row, (row, column), (BINS - 1 - row, BINS - column))
    return ((start <= _EDGES[:-1, None]) & (_EDGES[:-1, None] < end)).astype(np.float32)


def _unfolded(scores: Float[Array, "patterns intervals"]) -> Scores:
    """Only the cells whose end is after their start mean anything."""
    folded = scores.reshape(len(scores), BINS // 2, BINS + 1)
    return jnp.concatenate([folded, folded[:, ::-1, ::-1], folded[:, :1]], axis=1)


def _series_features(bins: Bins) -> tuple[Array, Float[Array, " features"]]:
    """The noise of the bins' levels, and what describes the series as a whole."""
    used, total = bins.points > 0, bins.points.sum()
    bends = jnp.abs(jnp.diff(bins.level, 2)) * used[2:]
    count = jnp.maximum(used[2:].sum(), 1)
    # Corners and steps are few, so capping each bend at twice the mean leaves mostly noise.
    noise = jnp.minimum(bends, 2 * bends.sum() / count).sum() / count / 2
    span = jnp.where(used, bins.level, -1).max() - jnp.where(used, bins.level, 1).min()
    rough = (bins.roughness * bins.points).sum() / total
    length = jnp.log(total).clip(0, 8) / 4
    return noise, jnp.stack([_log_size(noise), _log_size(rough), span, used.mean(), length])


def _edge_features(bins: Bins, noise: Array) -> Float[Array, "features edges"]:
    """How far the level jumps and bends at each edge, seen from several distances."""
    last, furthest = (bins.points > 0).sum() - 1, max(_REACHES) + 1
    inner = (_EDGES > 0) & (last >= _EDGES)
    held = jnp.pad(jnp.where(bins.points > 0, bins.level, bins.level[last]), furthest, "edge")

    def level(offset: int) -> Array:
        return held[furthest + offset :][: BINS + 1]

    jumps = [level(reach - 1) - level(-reach) for reach in _REACHES]
    bends = [level(reach) + level(-reach - 1) - level(-1) - level(0) for reach in _REACHES]
    return jnp.vstack([_against(jnp.stack(jumps + bends), noise) * inner[None], 1.0 - inner])


def _interval_features(bins: Bins, noise: Array) -> tuple[Array, Array]:
    """Each interval's features, which end with a constant and its two errors, and its share."""
    time, level, shares = bins.time, bins.level, bins.points / bins.points.sum()
    terms = [time, level, time * time, time * level, level * level]
    terms += [bins.variance, bins.roughness, _log_size(bins.roughness)]
    share, *sums = jnp.stack([shares, *(shares * term for term in terms)]) @ _members()
    share = jnp.maximum(share, 1e-6)
    t, y, tt, ty, yy, variance, rough, log_rough = (total * (1 / share) for total in sums)

    # The standard deviation of the fitted line, with the sign of its slope.
    tilt = (ty - t * y) * jax.lax.rsqrt(jnp.maximum(tt - t * t, 1e-5))
    about_level = jnp.maximum(yy - y * y, 0)
    about_line = jnp.maximum(about_level - tilt**2, 0)
    scatter = jnp.sqrt(about_line)
    features = [
        2 * share,
        jnp.log(share) / 2 + 1,
        6 * tilt,
        _against(3 * tilt, noise),
        _against(3 * tilt, scatter),
        _log_size(scatter),
        8 * jnp.sqrt(about_line + jnp.maximum(variance, 0)),
        log_rough,
        4 * (_log_size(rough) - log_rough),  # above 0 where calm and rough stretches are mixed
    ]
    return jnp.stack([*features, jnp.ones_like(share), about_line, about_level]), share


def _log_size(size: Array) -> Array:
    """A share of the range, on a logarithmic scale from about -1 to 1."""
    return jnp.log(jnp.maximum(size, 0) + _FINEST) / 2 + 1.75


def _against(size: Array, noise: Array) -> Array:
    """`size` beside the noise, squeezed into -2 to 2."""
    return 2 * size / (jnp.abs(size) + 4 * noise + 0.03)
