"""Holds the model's boundaries and patterns against the rows of the series."""

import numpy as np

from truce_jax.captioning.phases.cuts import FALL, FLAT, RISE, VOLATILE, Cuts, direction
from truce_jax.series.lines import Sums
from truce_jax.series.panel import Panel

# As shares of the range: the change of a phase's line, and the scatter about that line.
_LEAST_CHANGE, _MOST_WHEN_FLAT, _WIDE_SCATTER = 0.03, 0.15, 0.11
_MOST_FACTOR_WHEN_FLAT = 1.5
# A boundary must lower the squared error by this much for each point, and by this many variances
# of the noise times the logarithm of the number of points.
_LEAST_GAIN, _LEAST_GAIN_IN_NOISE = 0.0006, 2.5
# A few short lines fit any short series, so one that could be noise is left whole.
_SHORT, _LEAST_RATIO_OF_NOISE = range(8, 65), 1.2


def visible(panel: Panel, sums: Sums, cuts: Cuts) -> Cuts:
    """Drops boundaries that change too little, the faintest first."""
    count = len(panel.places)
    if count in _SHORT:
        noise = _could_be_noise(panel.heights)[cuts.series]
        cuts.pattern[noise & (cuts.stop(count) < count)] = VOLATILE
        cuts = cuts.where(~noise | (cuts.start == 0))
    while len(inner := np.flatnonzero(cuts.start)):
        stop = cuts.stop(count)
        apart = sums.lines(cuts.series, cuts.start, stop)
        joined = sums.lines(cuts.series[inner], cuts.start[inner - 1], stop[inner])
        error = apart.error[inner - 1] + apart.error[inner]
        noise = error / np.maximum(joined.points - 4, 1)
        least = np.maximum(_LEAST_GAIN * count, _LEAST_GAIN_IN_NOISE * np.log(count) * noise)
        merit = np.full(len(stop) + 1, np.inf)
        variance = apart.error / apart.points + 1e-4
        same_noise = np.abs(np.log(variance[inner] / variance[inner - 1])) < np.log(4)
        by_noise = (cuts.pattern[inner] == VOLATILE) != (cuts.pattern[inner - 1] == VOLATILE)
        # Two levels are held against one level, which explains less than a line.
        levels = (direction(cuts.pattern[inner]) == 0) & (direction(cuts.pattern[inner - 1]) == 0)
        gain = joined.levelled(levels).error - error
        merit[inner] = np.where(by_noise & ~same_noise, np.inf, gain / least)
        own = merit[:-1]
        faint = np.flatnonzero((own < 1) & (own < np.roll(own, 1)) & (own <= merit[1:]))
        if not len(faint):
            break
        longer = np.where(apart.points[faint] > apart.points[faint - 1], faint, faint - 1)
        cuts.pattern[faint - 1] = cuts.pattern[longer]
        cuts = cuts.where(np.delete(np.arange(len(stop)), faint))
    return cuts


def _could_be_noise(heights: np.ndarray) -> np.ndarray:
    """Von Neumann's ratio, which for independent values is 2, give or take 2 / √n."""
    least = max(2 - 5 / heights.shape[1] ** 0.5, _LEAST_RATIO_OF_NOISE)
    return (np.diff(heights) ** 2).mean(1) > least * heights.var(1, ddof=1)


def checked(panel: Panel, sums: Sums, cuts: Cuts) -> Cuts:
    """Corrects the patterns that the rows contradict, and joins neighbours that are then alike."""
    while True:
        pattern, level = _patterns(panel, sums, cuts)
        cuts = cuts._replace(pattern=np.where(cuts.by_rule, cuts.pattern, pattern))
        alike = (
            (cuts.start > 0)
            & (cuts.step == 0)
            & (direction(cuts.pattern) == 0)
            & (cuts.pattern == np.roll(cuts.pattern, 1))
            & (np.abs(level - np.roll(level, 1)) < _LEAST_CHANGE * 2)
        )
        if not alike.any():
            return cuts
        cuts = cuts.where(~alike)


def _patterns(panel: Panel, sums: Sums, cuts: Cuts) -> tuple[np.ndarray, np.ndarray]:
    """Each phase's pattern, and its mean height."""
    series, first, stop = cuts.series, cuts.first, cuts.stop(len(panel.places))
    line = sums.lines(series, first, stop)
    start, end = line.at(panel.places[first]), line.at(panel.places[stop - 1])
    way, size = np.sign(end - start), np.abs(end - start)
    scatter = np.sqrt(line.error / line.points)

    # A rise from 2 to 8 is not flat, even if the series later reaches 100.
    with np.errstate(all="ignore"):  # A constant series has next to no range.
        above_zero = np.minimum(start, end) + panel.middle[series] / 2 / panel.half_range[series]
        multiplied = np.where(
            panel.in_ratios[series],
            size > np.log(_MOST_FACTOR_WHEN_FLAT) / 2 / panel.half_range[series],
            (above_zero > 0) & (size > (_MOST_FACTOR_WHEN_FLAT - 1) * above_zero),
        )
    large = (size > _MOST_WHEN_FLAT) | multiplied
    doubt = scatter * (2 + 4 / np.sqrt(line.points))
    directed = ((direction(cuts.pattern) == way) & (size > _LEAST_CHANGE)) | (
        large & (size > doubt)
    )
    shown = np.sign(panel.values[series, stop - 1] / 2 - panel.values[series, first] / 2) == way
    restless = (scatter > _WIDE_SCATTER) | (size > _MOST_WHEN_FLAT)
    undirected = np.where(restless, VOLATILE, FLAT)
    return np.where(directed & shown, np.where(way > 0, RISE, FALL), undirected), line.level
