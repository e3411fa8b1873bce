"""A histogram's humps and a scatter plot's groups: crowds with a valley between them.

The square root of a count has a standard deviation of a half, whatever its mean. So a valley is
no accident if its root lies far enough below that of the crowd on either side.
"""

import numpy as np

from narrative.claims.charts import HUMP_VALLEY, Groups, Humps
from narrative.data.series import Series

# These were chosen with seed 0 of tests/trials/humps_and_groups.py.
_HUMP_DROP = 1.3  # in the root of a count, times the root of the logarithm of the number of bins
_GROUP_DROP = 2.2  # in the root of a count
_GROUP_VALLEY = 0.15  # the most points in a band between groups, beside as wide a band in each
_CURVE = 0.7  # the scatter between neighbours, beside that about straight lines through the groups
_THINNER = 1.7  # how much farther apart points lie where two groups meet than within them
_LEAST_SHARE = 0.05  # of the total, on each side of a valley
_FEWEST, _MOST = 20, 10_000  # points. Neighbours are sought among a sample of any more.
_WINDOWS = (1, 2, 3, 5, 8, 13, 21)  # bins that are counted together
_DIRECTIONS, _BANDS = 18, 40  # in which points are counted
_MOST_IN_A_STEP = 1000  # counts, in the least difference between two bars


def humps_of(bins: Series) -> Humps | None:
    """None if there is only one, or if the heights are not in proportion to counts."""
    from scipy.ndimage import grey_closing, grey_opening

    counts = _counts(bins.values)
    if counts is None:
        return None
    # Sums of weights are rougher than counts. Fourth differences have 70 times their variance.
    rough = np.abs(np.diff(np.sqrt(counts), 4))
    noise = np.median(rough[rough > 0]) / 0.6745 / np.sqrt(70) if rough.any() else 0
    # Whole numbers in bins that do not fit them make single bars stand out, or single gaps.
    bounds = np.array([counts, grey_opening(counts, 2, mode="constant"), grey_closing(counts, 2)])

    def within(start: int, end: int) -> list[int]:
        drop, at = _deepest(bounds[:, start:end], HUMP_VALLEY, counts.sum())
        if drop < _HUMP_DROP * np.log(len(counts)) ** 0.5 * max(1, 2 * noise):
            return []
        return [*within(start, start + at), start + at, *within(start + at, end)]

    valleys = within(0, len(counts))
    humps = np.split(np.arange(len(counts)), valleys)
    tops = tuple(int(rows[bins.values[rows].argmax()]) for rows in humps)
    claim = Humps(series=bins, count=len(tops), valleys=valleys, quotes=tops)
    return claim if valleys and claim.holds() else None


def groups_of(points: np.ndarray) -> Groups | None:
    """Those among [points, 2] that straight and nearly empty bands part, if there are several."""
    if len(points) < _FEWEST or not np.isfinite(points).all() or not np.ptp(points, axis=0).all():
        return None
    # Rounded values stand in stripes, which are no groups, so they are spread over their step.
    steps = [np.median(np.diff(np.unique(column))) for column in points.T]
    spread = points + np.random.default_rng(0).uniform(-0.5, 0.5, points.shape) * [steps]
    angles = np.arange(_DIRECTIONS) * np.pi / _DIRECTIONS

    def within(rows: np.ndarray) -> list[np.ndarray]:
        cuts = []
        scaled = spread[rows] / spread[rows].std(0, keepdims=True)
        for places in np.column_stack([np.cos(angles), np.sin(angles)]) @ scaled.T:
            counts, edges = np.histogram(places, _BANDS, tuple(np.quantile(places, [0.01, 0.99])))
            drop, at = _deepest(np.array([counts] * 3), _GROUP_VALLEY, len(points))
            cuts.append((drop, places < edges[at : at + 2].mean()))
        drop, before = max(cuts, key=lambda cut: cut[0])
        if drop < _GROUP_DROP or _are_bridged(scaled, before):
            return [rows]
        return within(rows[before]) + within(rows[~before])

    groups = sorted(within(np.arange(len(points))), key=lambda rows: points[rows, 0].mean())
    claim = Groups(count=len(groups), rows=groups, points=points)
    return claim if len(groups) > 1 and claim.holds() and not _is_curve(spread, groups) else None


def _counts(heights: np.ndarray) -> np.ndarray | None:
    """The least whole numbers that densities or percentages may have been made from."""
    if len(heights) < 5 or not (heights >= 0).all() or not heights.any():
        return None
    shares = heights / heights.max()
    step = np.diff(np.unique(np.append(shares, 0).round(10))).min()
    tries = (shares * np.round(times / step) for times in range(1, _MOST_IN_A_STEP))
    whole = (one.round() for one in tries if np.abs(one - one.round()).max() < 1e-4)
    return next(whole, None)


def _deepest(bins: np.ndarray, depth: float, total: float) -> tuple[float, int]:
    """How far the best valley lies below its sides, and its bin.

    `bins` has the counts, then lower ones for the sides and higher ones for the valley, which must
    still be at most `depth` of the sides.
    """
    drops, before = np.zeros(bins.shape[1]), np.cumsum(bins[0])
    parts = np.minimum(before - bins[0], before[-1] - before) >= _LEAST_SHARE * total
    for width in (width for width in _WINDOWS if width < len(drops)):
        counts, low, high = (np.convolve(row, np.ones(width), "same") for row in bins)
        drop = np.sqrt(_sides(counts) + 3 / 8) - np.sqrt(counts + 3 / 8)
        drops = np.maximum(drops, drop * (parts & (high <= depth * _sides(low))))
    return drops.max(), int(np.median(np.flatnonzero(drops == drops.max())))


def _sides(counts: np.ndarray) -> np.ndarray:
    """At each bin, the lower of the highest count before it and the highest after it."""
    return np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])


def _is_curve(points: np.ndarray, groups: list[np.ndarray]) -> bool:
    """Whether the groups are only the bends of one curve, where its points bunch."""
    x, y = points.T
    off = [y[rows] - np.polynomial.Polynomial.fit(x[rows], y[rows], 1)(x[rows]) for rows in groups]
    between = np.abs(np.diff(y[np.argsort(x)])) / np.sqrt(2)
    return bool(np.median(between) < _CURVE * np.median(np.abs(np.concatenate(off))))


def _are_bridged(points: np.ndarray, before: np.ndarray) -> bool:
    """Whether points run on from one part into the other, so that the band is an accident."""
    from scipy.spatial import KDTree

    some = np.random.default_rng(0).permutation(len(points))[:_MOST]
    points, before = points[some], before[some]
    spread = np.cov(points[before].T) + np.cov(points[~before].T)
    points = points @ np.linalg.cholesky(np.linalg.inv(spread + 1e-9 * np.eye(2)))
    room = KDTree(points).query(points, [1 + int(min(sum(before), sum(~before)) ** 0.5)])[0][:, 0]
    gaps, nearest = KDTree(points[~before]).query(points[before])
    bridge = np.max([gaps, room[before], room[~before][nearest]], axis=0).min()
    return bridge < _THINNER * max(np.median(room[before]), np.median(room[~before]))
