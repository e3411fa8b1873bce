"""What the interval model reads of a series, of each node and of each interval.

The order of each list is part of the weights' format, so a new feature goes last.
"""

import functools
from typing import NamedTuple

import numpy as np

from truce_jax.model.tiling import Array, loop
from truce_jax.series.bins import Bins

OF_SERIES, OF_NODE, OF_INTERVAL = 8, 27, 12
DISORDER = 6  # Von Neumann's ratio, which is 2 for white noise, is this feature of a series.
_REACHES = (1, 2, 4, 8)  # how many nodes a node looks to either side
# A reader minds the widest gap too, which the mean hides in a narrow peak. It counts for this share
# of the time, as chosen on the training part of VisText.
_WIDEST = 0.06
_AT_ONCE = 8  # nodes, for which XLA keeps the sums in registers. Every width is a multiple.
_FINEST = 3e-3  # of the range: a chart shows nothing smaller, and float32 blurs it


@functools.cache
def ends_of_intervals(count: int) -> tuple[np.ndarray, np.ndarray]:
    """The first and last node of every interval.

    The intervals form a triangle, which is folded into a rectangle so that no work is wasted. Its
    cell [r, c] runs from node r to node c if c > r, and otherwise between the mirrored nodes.
    """
    row, column = np.divmod(np.arange(count // 2 * count), count)
    start, end = np.where(column > row, (row, column), (count - 1 - row, count - 1 - column))
    return start, end


def unfolded(scores: Array, count: int) -> Array:
    """[..., intervals] as [..., nodes, nodes]. Only cells above the diagonal mean anything."""
    folded = scores.reshape(*scores.shape[:-1], count // 2, count)
    return scores.__array_namespace__().concat([folded, folded[..., ::-1, ::-1]], axis=-2)


class Lines(NamedTuple):
    """Arrays [..., intervals]."""

    share: Array  # of the points
    move: Array  # from the first node to the last
    off_line: Array  # what the straight line between those adds to the mean error of a redrawing
    off_level: Array  # what a level line adds
    tilt: Array  # the standard deviation of the least-squares line, with the sign of its slope
    about_line: Array  # the mean square about that line
    about_level: Array
    variance: Array  # within the bins
    rough: Array
    log_rough: Array


def lines_of(bins: Bins) -> Lines:
    xp, time, level = bins.level.__array_namespace__(), bins.time, bins.level
    (start, end), nodes = ends_of_intervals(level.shape[-1]), np.arange(level.shape[-1])[:, None]
    members = ((start <= nodes) & (nodes <= end)).astype(np.float32)
    shares = bins.points / bins.points.sum(-1, keepdims=True)
    terms = [time, level, time * time, time * level, level * level]
    terms += [bins.variance, bins.roughness, _log_size(bins.roughness)]
    sums = xp.stack([shares, *(shares * term for term in terms)], axis=-2) @ members
    share = xp.maximum(sums[..., 0, :], 1e-6)
    t, y, tt, ty, yy, *rest = (sums[..., n + 1, :] * (1 / share) for n in range(len(terms)))
    spread = xp.sqrt(xp.maximum(tt - t * t, 1e-5))
    tilt, about_level = (ty - t * y) / spread, xp.maximum(yy - y * y, 0)

    # An index would lay numpy's arrays out series by series, which makes its inner loops short.
    first, last, opens, closes = (
        one.take(nodes, axis=-1, mode="clip") for one in (level, time) for nodes in (start, end)
    )
    move = last - first
    slope = move / xp.maximum(closes - opens, 1e-6)
    # The straight line and the level one, each as its height at time 0 and its slope.
    heights = xp.stack([first - slope * opens, y])
    slopes = xp.stack([slope, 0 * slope])
    inside = xp.asarray(members.reshape(len(members), *[1] * y.ndim, -1))

    def add_nodes(sums: Array, turn: Array) -> Array:
        total, widest, squares, leaning = sums
        for node in (_AT_ONCE * turn + offset for offset in range(_AT_ONCE)):
            when, own, weight = (one[..., node][None, ..., None] for one in (time, level, shares))
            gap = (heights + slopes * when - own) * inside[node]
            total, widest = total + (size := xp.abs(gap)) * weight, xp.maximum(widest, size)
            weighted = gap[0] * weight[0]
            squares, leaning = squares + weighted * gap[0], leaning + weighted * (when[0] - t)
        return total, widest, squares, leaning

    zeros = 0 * heights, 0 * heights, 0 * t, 0 * t
    total, widest, squares, leaning = loop(add_nodes, zeros, len(members) // _AT_ONCE)
    # The gaps from the straight line are small where the fit is close, so float32 keeps their
    # digits. The difference `about_level - tilt**2` would be mostly rounding there.
    offset = heights[0] + slope * t - y
    about_line = xp.maximum(squares / share - offset**2 - (leaning / share / spread) ** 2, 0)
    off_line, off_level = total + _WIDEST * widest
    return Lines(share, move, off_line, off_level, tilt, about_line, about_level, *rest)


def of_intervals(lines: Lines, noise: Array) -> Array:
    xp = noise.__array_namespace__()
    scatter = xp.sqrt(lines.about_line)
    features = [
        2 * lines.share,
        xp.log(lines.share) / 2 + 1,
        6 * lines.tilt,
        _against(3 * lines.tilt, noise),
        _against(3 * lines.tilt, scatter),
        _log_size(scatter),
        8 * xp.sqrt(lines.about_line + xp.maximum(lines.variance, 0)),
        lines.log_rough,
        4 * (_log_size(lines.rough) - lines.log_rough),  # above 0 where calm and rough are mixed
        2 * xp.abs(lines.move),
        10 * lines.off_line / lines.share,
        10 * lines.off_level / lines.share,
    ]
    return xp.stack(features, axis=-2)


def of_series(bins: Bins) -> tuple[Array, Array]:
    """The noise of the levels [..., 1], and the features [..., features, 1]."""
    xp, used = bins.level.__array_namespace__(), (bins.points > 0).astype(np.float32)

    def mean(values: Array, weights: Array) -> Array:
        total = xp.maximum(weights.sum(-1, keepdims=True), 1)
        return (values * weights).sum(-1, keepdims=True) / total

    bends = xp.abs(xp.diff(bins.level, n=2, axis=-1))
    # Corners and steps are few, so capping each bend at twice the mean leaves mostly noise.
    noise = mean(xp.minimum(bends, 2 * mean(bends, used[..., 2:])), used[..., 2:]) / 2
    variance = mean((bins.level - mean(bins.level, used)) ** 2, used)
    features = [
        _log_size(noise),
        _log_size(mean(bins.roughness, bins.points)),
        bins.level.max(-1, keepdims=True) - bins.level.min(-1, keepdims=True),
        used.sum(-1, keepdims=True) / 48,
        xp.minimum(xp.log(bins.points.sum(-1, keepdims=True)), 8) / 4,
        xp.ones_like(noise),
        mean(xp.diff(bins.level, axis=-1) ** 2, used[..., 1:]) / (variance + 1e-5),
        4 * xp.sqrt(variance),
    ]
    return noise, xp.stack(features, axis=-2)


def of_nodes(bins: Bins, noise: Array) -> Array:
    """How the level jumps and bends at each node, how far the node stands out, and its spike."""
    xp, own, time = bins.level.__array_namespace__(), bins.level, bins.time
    count, furthest = own.shape[-1], max(_REACHES) + 1
    held = own[..., np.arange(-furthest, count + furthest).clip(0, count - 1)]

    def level(offset: int) -> Array:
        return held[..., furthest + offset :][..., :count]

    inner = ((time > time[..., :1]) & (time < time[..., -1:])).astype(np.float32)
    jumps = [level(reach) - level(1 - reach) for reach in _REACHES]
    bends = [level(reach + 1) + level(-reach) - own - level(1) for reach in _REACHES]
    turning = _against(xp.stack(jumps + bends, axis=-2), noise[..., None])

    before, after = own - level(-1), level(1) - own
    steepest = xp.abs(before).max(-1, keepdims=True) + _FINEST
    apart, above = xp.abs(time[..., None] - time[..., None, :]), own[..., None] - own[..., None, :]
    # How far away the nearest higher node is, and the nearest lower one.
    reigns = [2 * xp.sqrt(xp.where(sign * above > 0, apart, 1).min(-2)) for sign in (1, -1)]
    chord = own[..., :1] + (own[..., -1:] - own[..., :1]) * (time + 0.5)
    moves, has_spike = xp.abs(before) + xp.abs(after), (bins.spike != 0).astype(np.float32)
    standing = [
        2 * own,
        2 * time,
        4 * time**2,
        3 * xp.abs(own - chord),
        *reigns,
        xp.maximum(*reigns),
        *(xp.abs(one) / steepest for one in (before, after)),
        *(_log_size(xp.abs(level(-reach) + level(reach) - 2 * own)) for reach in (1, 3)),
        *(_against(xp.sign(before - after) * one, noise) for one in (before, -after)),
        *(4 * _against(one, moves) for one in (bins.leap, xp.abs(before - after))),
        _log_size(bins.roughness),
    ]
    spike = xp.stack([_log_size(xp.abs(bins.spike)) * has_spike, has_spike], axis=-2)
    inner = inner[..., None, :]
    return xp.concat([turning * inner, 1 - inner, xp.stack(standing, -2) * inner, spike], axis=-2)


def _log_size(size: Array) -> Array:
    """A share of the range, on a logarithmic scale from about -1 to 1."""
    xp = size.__array_namespace__()
    return xp.log(xp.maximum(size, 0) + _FINEST) / 2 + 1.75


def _against(size: Array, noise: Array) -> Array:
    """`size` beside the noise, squeezed into -2 to 2."""
    return 2 * size / (abs(size) + 4 * noise + 0.03)
