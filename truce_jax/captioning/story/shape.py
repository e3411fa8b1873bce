"""The line as the eye follows it: through the middle of noise and cycles, and past spikes."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from truce_jax.captioning.story.trace import Trace, median, noise_of, quantiles, spread

# A line whose season or noise covers this share of the chart is followed through its middle.
_SWING, _NOISE, _NOISE_BETWEEN_STEPS = 0.1, 0.3, 0.15
_BLOCKS, _FEWEST_IN_BLOCK = 24, 4
_ONE_WAY = (("up", "rise"), ("down", "fall"))
_MOST_POINTS = 2000
_RESTLESS_SWINGS = 6


class Shape(NamedTuple):
    """Arrays [points of the shape], and the places where the phases change."""

    places: np.ndarray  # indices of the trace
    quoted: np.ndarray  # the index whose value stands for each place
    time: np.ndarray
    heights: np.ndarray  # shares of the chart's height
    judged: np.ndarray  # the same, on a logarithmic chart if the series grows by factors
    block: int  # how many points each quoted value stands for
    boundaries: list[int]  # places at which a phase starts
    steps: dict[int, float]  # those at which the level or the scatter jumps, and by what share
    shifts: set[int]  # those of the steps at which it is the level


def shape_of(trace: Trace, *, every_phase: bool) -> Shape:
    stretches = [
        (phase, trace.calm_between(trace.index(phase.first), trace.index(phase.last)))
        for phase in trace.outline.phases
    ]
    stretches = [(phase, inside) for phase, inside in stretches if len(inside)]
    steps, shifts = {}, set()
    for (earlier, before), (later, after) in itertools.pairwise(stretches):
        place, patterns = int(after[0]), (earlier.pattern, later.pattern)
        # Among few points, one large change within a rise is just a part of the rise.
        within = len(after) < _BLOCKS and (later.step, later.pattern) in _ONE_WAY
        if later.step and before[-1] == place - 1 and (every_phase or not within):
            steps[place] = _jump(trace, before, after)
            shifts.add(place)
        elif set(patterns) == {"flat", "volatile"} and place > 0:
            swings = is_restless(trace.values[(before, after)[patterns.index("volatile")]])
            widths = [spread(trace.values[side], 0.05) for side in (before, after)]
            steps[place] = swings * abs(widths[1] - widths[0]) / trace.span / 2
    boundaries = sorted({int(inside[0]) for _, inside in stretches} - {0})
    if (block := _block(trace, stepped=len(shifts) > 1)) > 1:
        cuts = boundaries if every_phase else sorted(steps)
        places, quoted, values = _averages(trace, block, cuts)
    else:
        values = trace.values.copy()
        for phase, inside in stretches:
            if phase.pattern in ("flat", "volatile") and is_restless(trace.values[inside]):
                values[inside] = median(trace.values[inside])
        places = quoted = _thinned(trace.calm, values, boundaries)
        values = values[places]
    judged = heights = (values - values.min()) / trace.span
    if (
        trace.outline.in_ratios
        and trace.chart.axis is None
        and trace.half_range
        and values.min() > 0
    ):
        judged = np.log(values / values.min()) / np.ptp(np.log(trace.values[trace.calm]))
    # A weekend or a holiday between two points makes no corner.
    even = np.diff(trace.time).max() <= 4.5 * trace.spacing
    time = places / (len(trace.values) - 1) if even else trace.time[places]
    return Shape(places, quoted, time, heights, judged, block, boundaries, steps, shifts)


def is_restless(values: np.ndarray) -> bool:
    """Whether the values cross from their lowest quarter to their highest again and again."""
    low, high = quantiles(values, 0.25, 0.75)
    outside = values[(values <= low) | (values >= high)]
    return bool(np.count_nonzero(np.diff(outside > low)) >= _RESTLESS_SWINGS)


def _jump(trace: Trace, before: np.ndarray, after: np.ndarray) -> float:
    near = max(len(trace.values) // (2 * _BLOCKS), round(trace.cycle / trace.spacing), 1)
    levels = median(trace.values[before[-near:]]), median(trace.values[after[:near]])
    return abs(levels[1] - levels[0]) / trace.span


def _block(trace: Trace, *, stepped: bool) -> int:
    """How many points it takes to see the level: whole cycles, a few noisy points, or one."""
    calm, swing = trace.values[trace.calm], 0.0
    if season := trace.season:
        level = trace.scaled(trace.outline.level[trace.calm])
        swing = spread(calm - level, 0.01)
    loud = _NOISE_BETWEEN_STEPS if stepped else _NOISE
    if swing < _SWING * trace.span and 4 * noise_of(calm) < loud * trace.span:
        return 1
    wanted = len(calm) / _BLOCKS
    if season:
        cycles = math.ceil(wanted / season.points / 2)
        daily = round(trace.cycle * trace.duration / 3600) == 24 and cycles > 1
        return max(round(season.points * (7 * math.ceil(cycles / 7) if daily else cycles)), 2)
    return max(round(wanted), _FEWEST_IN_BLOCK) if wanted >= _FEWEST_IN_BLOCK / 2 else 1


def _averages(trace: Trace, block: int, cuts: list[int]) -> tuple[np.ndarray, ...]:
    """Each block's place, its most average point, and its mean. Blocks at cuts stand on them."""
    found: dict[int, tuple[int, float]] = {}
    for part in filter(len, np.split(trace.calm, np.searchsorted(trace.calm, cuts))):
        starts = np.linspace(0, max(len(part) - block, 0), max(round(len(part) / block), 2))
        blocks = [part[start : start + block] for start in starts.astype(int)]
        means = [(trace.average(own), trace.values[own].mean()) for own in blocks]
        found |= {mean[0]: mean for mean in means[1:-1]}
        found |= {int(part[0]): means[0], int(part[-1]): means[-1]}
    places = sorted(found)
    return np.array(places), *map(np.array, zip(*(found[place] for place in places), strict=True))


def _thinned(calm: np.ndarray, values: np.ndarray, boundaries: list[int]) -> np.ndarray:
    """A long line keeps its ends, its boundaries, and the extremes of each short stretch."""
    if len(calm) <= _MOST_POINTS:
        return calm
    size = math.ceil(2 * len(calm) / _MOST_POINTS)
    cells = np.pad(values[calm], (0, -len(calm) % size), "edge").reshape(-1, size)
    starts, cuts = np.arange(len(cells)) * size, np.searchsorted(calm, boundaries)
    kept = [starts + cells.argmin(1), starts + cells.argmax(1), cuts, cuts - 1, [0, len(calm) - 1]]
    return calm[np.unique(np.concatenate(kept))]
