"""The most that can be said of a stretch with no direction."""

import dataclasses
from typing import Any

import numpy as np

from narrative.analysis.scalars import quantiles
from narrative.claims.courses import Constant, Range, count_waves, turns_twice
from narrative.claims.series import MOSTLY, NEAR, NEARLY_ALL, Level, Stretch
from truce_jax.captioning.story import rough
from truce_jax.captioning.story.trace import Trace, noise_of, outer_thirds

# These come from reading plots.
_RESTLESS = 6  # So many swings from the lowest quarter to the highest, or back, make noise.
_WANDER, _NOISE = 1.5, 8  # A level spans no more than this factor, or so many times its noise.
_DRIFT = 1.25  # Nor do its first and last thirds differ by this factor.
_MOST_WAVES = 5
_TAIL = 0.05  # the share of a stretch's values that lie beyond each of its usual bounds

_SHARED = [field.name for field in dataclasses.fields(Stretch)]


def stretch(trace: Trace, first: int, last: int) -> Stretch:
    """It had one value, made waves, held near a value, swung about one, or kept between two."""
    values, calm = trace.values[first : last + 1], trace.calm_between(first, last)
    order, count = values.argsort(kind="stable") + first, len(values)
    typical, tail = trace.row(order[(count - 1) // 2]), int(_TAIL * count)
    if rough.by_years(trace):  # A median would seem a fall beside the years' means.
        typical = trace.row(trace.average(order))
    ends, usual = order[[0, -1]], order[[tail, -1 - tail]]
    least, most = trace.values[usual].tolist()
    # Bounds leave spikes out, if those are few, and then must not be stretched by a long tail.
    if MOSTLY * count <= len(calm) < count:
        ends = calm[[trace.values[calm].argmin(), trace.values[calm].argmax()]]
        ends = usual if 0 < 2 * (most - least) < np.ptp(trace.values[ends]) else ends
    span = {"start": trace.row(first), "end": trace.row(last)}
    leg = trace.claim(Range, **span, rough=(typical,), quotes=tuple(map(trace.row, ends)))
    middle = trace.values[trace.index(typical)]
    if (same := int(np.count_nonzero(values == middle))) >= MOSTLY * count:
        return restated(Constant, leg, value=trace.at(typical), mostly=same < count)
    near = np.count_nonzero(np.abs(values - middle) <= NEAR * trace.span) >= NEARLY_ALL * count
    # Beside much larger values, a stretch that grows or makes waves only looks flat.
    wide = least >= 0 and most > _WANDER * least
    wanders = wide and most - least > _NOISE * noise_of(values)
    countable = len(calm) == count and not trace.outline.rough
    if wanders and countable and 1 < (waves := count_waves(values)) <= _MOST_WAVES:
        return bounds(leg, swings=True, waves=waves)
    if near and not wanders and not _drifts(values):
        return restated(Level, leg, value=trace.at(typical), near=True)
    swings = not near and turns_twice(values)
    around = restated(Level, leg, value=trace.at(typical), near=False)
    # Rainfall is often 0, but is not around it.
    inside = trace.values[ends[0]] < middle < trace.values[ends[1]]
    return around if swings and inside and around.holds() else bounds(leg, swings=swings)


def _drifts(values: np.ndarray) -> bool:
    ends = outer_thirds(values)
    return values.min() >= 0 and max(ends) > _DRIFT * min(ends)


def bounds(leg: Stretch, **fields: Any) -> Range:
    (low, high), values = map(leg.at, leg.quotes), leg.values
    mostly = bool(values.min() < low or values.max() > high)
    return restated(Range, leg, low=low, high=high, mostly=mostly, **fields)


def levels_of(leg: Constant | Range) -> list[Level]:
    """The level line that a reader would draw from its words, if the values keep near that."""
    value = leg.value if isinstance(leg, Constant) else sum(leg.at(row) / 2 for row in leg.quotes)
    level = restated(Level, leg, value=value)
    return [level] if not (isinstance(leg, Range) and leg.waves) and level.holds() else []


def restated(kind: type[Any], leg: Stretch, **fields: Any) -> Any:
    return kind(**{name: getattr(leg, name) for name in _SHARED}, **fields)


def is_flat(leg: object) -> bool:
    return isinstance(leg, Constant) or (isinstance(leg, Level) and bool(leg.near))


def is_restless(leg: object) -> bool:
    """Whether it is a stretch that swings about its median again and again."""
    if not isinstance(leg, Stretch):
        return False
    values = leg.values / 2
    low, high = quantiles(values, 0.25, 0.75)
    outside = values[(values <= low) | (values >= high)]
    return bool(np.count_nonzero(np.diff(outside > low)) >= _RESTLESS)
