"""Holds each phase's pattern against the rows that it was placed on."""

import numpy as np

from truce_jax.captioning.phases.cuts import FALL, FLAT, RISE, VOLATILE, Cuts, direction
from truce_jax.series.lines import Sums
from truce_jax.series.panel import Panel

# As shares of the range: the change of a phase's line, and the scatter about that line.
_LEAST_CHANGE, _MOST_WHEN_FLAT, _WIDE_SCATTER = 0.03, 0.15, 0.11
_MOST_FACTOR_WHEN_FLAT = 1.5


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
    zero = -panel.middle[series] / 2 / panel.half_range[series]
    factor = np.log(_MOST_FACTOR_WHEN_FLAT) / 2 / panel.half_range[series]
    above_zero = np.minimum(start, end) - zero
    multiplied = np.where(
        panel.in_ratios[series],
        size > factor,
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
