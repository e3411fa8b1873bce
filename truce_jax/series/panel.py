"""Series that share their times, as the interval model sees them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from narrative.analysis import seasons, spikes
from truce_jax.series import bins
from truce_jax.series.clock import clock_of, even_clock
from truce_jax.series.scaling import Axis

# These come from reading plots. Sizes are shares of the chart.
_MOST_FLATTENED = 2  # Spikes make a chart taller, but flatten its course by no more than this.
_SHOCK = 0.25  # In a long cycle, a smaller departure is taken for a change in the season's shape.
_LOUD_SEASON = 0.04  # A season's swing from which no single point shows the course.
# The noise that does so: some numbers of points, and its size at each. A short series has none.
_LOUD_NOISE = (35, 36, 200, 500), (9, 0.1, 0.05, 0.03)
# Growth by factors spans so much, and has so straight a logarithm.
_MANY_TIMES, _AS_A_LINE = 8, 0.6


class Panel:
    """Removes each series' seasons and then its spikes, and averages what is left into bins.

    Attributes:
        values: [series, points] as given, all known.
        places: [points] from -0.5 to 0.5.
        heights: [series, points] less seasons and spikes, as shares of the chart about its middle.
        edges: The point at which each bin starts, and then the number of points.
        centres: The point that each bin stands at.
        rough: Whether no single point shows each series' course.
        spike_heights: How far each of `spikes` stands above its course.
        spike_bins: The series and the bin of each.
    """

    def __init__(
        self, values: np.ndarray, times: np.ndarray | None = None, axis: Axis | None = None
    ) -> None:
        count = values.shape[1]
        clock = even_clock(count) if times is None else clock_of(times)
        self.values = values = np.asarray(values, float)
        # About a typical value, so that a huge spike leaves float32 the precision for the rest.
        sample = np.sort(values[:, :: count // 16 + 1], axis=1)
        half_range = values.max(1) / 2 - values.min(1) / 2
        half_range[half_range == 0] = 1
        heights = values / 2  # halved, against overflow
        heights -= sample[:, sample.shape[1] // 2, None] / 2
        heights /= half_range[:, None]
        self.seasons = seasons.remove(heights, clock.steps, clock.calendar)
        self.spikes, beyond = spikes.set_apart(heights)

        low, high, spiked = heights.min(1), heights.max(1), self.spikes.series
        span = (calm := np.maximum(high - low + self.seasons.swing / 2, 1e-12)).copy()
        span[spiked] = np.clip(1, calm[spiked], _MOST_FLATTENED * calm[spiked])
        if axis is not None:
            with np.errstate(over="ignore"):
                span = np.maximum(span, (axis[1] / 2 - axis[0] / 2) / half_range).clip(max=1e30)
        heights -= (low + high)[:, None] / 2
        heights /= span[:, None]
        self.places, self.heights, self.edges = clock.places, heights, bins.edges_of(clock.places)
        self.centres = (self.edges[:-1] + self.edges[1:] - 1) // 2
        self.centres[[0, -1]] = 0, count - 1
        self.bins = bins.to_bins(heights, clock.places, self.edges)
        _over_cycles(self.bins, len(self.centres), self.seasons.period / count)

        noise = np.sort(self.bins.roughness[:, : len(self.centres)])[:, len(self.centres) // 2]
        for end, own in ((0, np.s_[:1]), (-1, np.s_[len(self.centres) - 1 :])):
            # The bin's mean would hide a first or last value that lies far from all the others.
            odd = np.abs(heights[:, end] - self.bins.level[:, end]) > np.maximum(_SHOCK, 6 * noise)
            self.bins.level[odd, own] = heights[odd, end, None]
        loud = noise * span / calm >= np.interp(count, *_LOUD_NOISE)
        self.rough = loud | (self.seasons.swing >= _LOUD_SEASON * calm)
        self.spike_heights = beyond / span[spiked]
        self.spike_bins = spiked, self.edges.searchsorted(self.spikes.row, "right") - 1
        order = np.argsort(np.abs(self.spike_heights))  # The tallest of a bin is written last.
        at = spiked[order], self.spike_bins[1][order]
        self.bins.spike[at] = self.spike_heights[order].clip(-10, 10)

    @property
    def in_ratios(self) -> np.ndarray:
        """Whether each series grows by factors, so that a logarithmic chart suits it."""
        values, time = self.values[:, self.centres], self.places[self.centres]
        grows = (values.min(1) > 0) & (values.max(1) / _MANY_TIMES >= values.min(1))
        grows[grows] = self.values[grows].min(1) > 0
        if grows.any():
            own = values[grows]
            scales, time = np.stack([np.log(own), own / own.max(1)[:, None]]), time - time.mean()
            scales -= scales.mean(2, keepdims=True)
            logs, plain = (scales @ time) ** 2 / ((scales**2).sum(2) * (time @ time) + 1e-300)
            grows[grows] = (logs > _AS_A_LINE) & (1 - logs < _AS_A_LINE * (1 - plain))
        return grows


def _over_cycles(binned: bins.Bins, count: int, cycle: np.ndarray) -> None:
    """Where a `cycle` spans several of the `count` bins, keeps only its means and its shocks."""
    halves = np.nan_to_num(cycle * count / 2).clip(max=(count - 2) // 2).astype(int)
    for half in np.unique(halves[halves > 1]).tolist():
        own = binned.level[halves == half, :count]
        windows = sliding_window_view(own, 2 * half + 1, axis=1)
        middles = np.sort(windows)[..., half]
        # A mean would spread a lasting shock over a whole cycle. A median keeps its date.
        cliff = np.abs(own[:, 2:] - own[:, :-2]).max(1) > _SHOCK
        cliff &= np.abs(np.diff(middles)).max(1) > _SHOCK / 2
        course = np.where(cliff[:, None], middles, windows.mean(2))
        course = np.pad(course, ((0, 0), (half, half)), "reflect", reflect_type="odd")
        gaps = np.abs(own - course)
        far = gaps > np.maximum(_SHOCK, 4 * gaps.mean(1, keepdims=True))
        shocks = far & (np.roll(far, 1, 1) | np.roll(far, -1, 1))
        course, width = np.where(shocks, own, course), np.arange(binned.level.shape[1])
        binned.level[halves == half] = course.take(width, axis=1, mode="clip")
        binned.leap[halves == half] *= (cliff | shocks.any(1))[:, None]  # Means make no steps.
