"""Waves that are small on the chart lie inside a level, and still have their dates."""

from collections.abc import Iterator, Sequence

import numpy as np

from narrative.analysis.robust import running_mean
from narrative.claims.courses import TALLER, Range, Wave
from truce_jax.captioning.story import rough
from truce_jax.captioning.story.trace import Trace, noise_of
from truce_jax.model.intervals import LEAST_MOVE

# These come from reading plots.
_MOST, _FEWEST_POINTS = 3, 24
_BEYOND_NOISE = 8


def waves_of(trace: Trace, legs: Sequence[object]) -> Iterator[Wave]:
    """In time order. A stretch with more than a few only swings."""
    width = rough.block(trace) if trace.outline.rough else 1
    for leg in legs if len(legs) > 1 else ():
        if not isinstance(leg, Range) or leg.mostly:
            continue
        first = trace.index(leg.start)
        values = trace.values[first : trace.index(leg.end) + 1]
        if len(values) < max(_FEWEST_POINTS, 6 * width) or values.min() < 0:
            continue
        means = running_mean(values, width)[width - 1 :]
        least = max(LEAST_MOVE * trace.span, _BEYOND_NOISE * noise_of(values) / width**0.5)
        humps = list(_humps(means, 0, len(means) - 1, least, _MOST))
        for start, end in humps if len(humps) <= _MOST else ():
            peak = start + values[start : end + width].argmax()
            span = {"start": trace.row(first + start), "end": trace.row(first + end + width - 1)}
            if (wave := trace.point(Wave, trace.row(first + peak), **span)).holds():
                yield wave


def _humps(
    means: np.ndarray, first: int, last: int, least: float, depth: int
) -> Iterator[tuple[int, int]]:
    """The two feet of each hump that stands so far above them, found from the highest down."""
    if last - first < 2 or depth < 0:
        return
    peak = first + int(means[first : last + 1].argmax())
    low = means[first : last + 1] <= min(means[peak] / TALLER, means[peak] - least)
    feet = first + np.flatnonzero(low)
    before, after = feet[feet < peak][-1:], feet[feet > peak][:1]
    for foot in before.tolist():
        yield from _humps(means, first, foot, least, depth - 1)
    if len(before) and len(after):
        yield int(before[0]), int(after[0])
    for foot in after.tolist():
        yield from _humps(means, foot, last, least, depth - 1)
