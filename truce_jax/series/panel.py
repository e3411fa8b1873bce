"""Series that share their times, with all that is not a phase taken out of them."""

import numpy as np

from narrative.analysis import seasons, spikes
from truce_jax.series import bins
from truce_jax.series.clock import clock_of, even_clock

# A series grows by factors if its level spans this factor, and its logarithm is near a line:
_LEAST_FACTOR = 8.0
_MOST_UNEXPLAINED = 0.4  # of the logarithm's variance
_MOST_BESIDE_VALUES = 0.6  # of the share that a line through the values leaves unexplained


class Panel:
    """Chooses each series' scale, then removes its seasons, then its spikes.

    Attributes:
        values: [series, points] as given, all known.
        places: [points] from -0.5 to 0.5.
        heights: [series, points] from -0.5 to 0.5, less seasons and spikes.
        in_ratios: Whether each series' heights are logarithms.
        middle: Each series' value, or its logarithm, at height 0.
        half_range: Half of each series' range, so that it cannot overflow.
        edges: The row at which each bin starts, and then the number of rows.
    """

    def __init__(self, values: np.ndarray, times: np.ndarray | None = None) -> None:
        clock = even_clock(values.shape[1]) if times is None else clock_of(times)
        self.values = values = np.asarray(values, float)
        low, high, heights = values.min(1), values.max(1), values / 2  # halved, against overflow
        in_ratios = (low > 0) & (high / _LEAST_FACTOR >= low) & (len(clock.places) >= 4)
        if in_ratios.any():
            in_ratios[in_ratios] = _grows_by_factors(values[in_ratios], clock.places)
            low[in_ratios], high[in_ratios] = np.log(low[in_ratios]), np.log(high[in_ratios])
            heights[in_ratios] = np.log(values[in_ratios]) / 2
        # About a typical value, so that a huge spike leaves float32 the precision for the rest.
        sample = heights[:, :: heights.shape[1] // 16 + 1]
        middle = 2 * np.sort(sample, axis=1)[:, sample.shape[1] // 2]
        half_range = np.where(high / 2 > low / 2, high / 2 - low / 2, 1)
        heights -= middle[:, None] / 2
        heights /= half_range[:, None]
        self.seasons = seasons.remove(heights, clock.steps, clock.calendar)
        self.spikes = spikes.set_apart(heights)

        # What is left fills the chart, unless it is only a trace of a season or of rounding.
        low, high = heights.min(1), heights.max(1)
        span = np.maximum(np.maximum(high - low, self.seasons.swing / 2), 1e-12)
        heights -= (low + high)[:, None] / 2
        heights /= span[:, None]
        self.places, self.heights, self.in_ratios = clock.places, heights, in_ratios
        self.middle, self.half_range = middle + half_range * (low + high), half_range * span
        self.edges = bins.edges_of(clock.places)
        self.bins = bins.to_bins(heights, clock.places, self.edges)

    def to_values(self, series: int, heights: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            values = self.middle[series] + self.half_range[series] * (2 * heights)
            return np.exp(values) if self.in_ratios[series] else values


def _grows_by_factors(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    size = len(places) // bins.BINS + 1
    level, (time,) = spikes.block_medians(values, size), spikes.block_medians(places[None], size)
    logarithm = np.log(level)
    in_logs = _unexplained(logarithm, time)
    return (
        (np.ptp(logarithm, axis=1) >= np.log(_LEAST_FACTOR))
        & (in_logs < _MOST_UNEXPLAINED)
        & (in_logs < _MOST_BESIDE_VALUES * _unexplained(level / level.max(1)[:, None], time))
    )


def _unexplained(values: np.ndarray, time: np.ndarray) -> np.ndarray:
    """1 - R² of a line."""
    values, time = values - values.mean(1, keepdims=True), time - time.mean()
    return 1 - (values @ time) ** 2 / ((values**2).sum(1) * (time @ time) + 1e-300)
