"""Which of the model's spikes a reader of the chart would see as spikes."""

from typing import NamedTuple

import numpy as np

from truce_jax.captioning.story.trace import Trace, median, spread

_LEAST = 0.2  # of the height of the chart without spikes
_BESIDE_THE_TALLEST = 0.02  # A smaller spike does not show on the chart.


class Spike(NamedTuple):
    place: int
    up: bool
    height: float  # beyond the values on both sides, in the trace's units


class NamedSpikes(NamedTuple):
    """Those that go one way."""

    up: bool
    places: list[int]  # of those that are named, in time order
    several: bool  # whether only the furthest is named, to stand for them all


def to_name(trace: Trace, spikes: list[Spike], most: int) -> list[NamedSpikes]:
    """With room for just one, only the tallest one's direction is told."""
    told = []
    for up in list(dict.fromkeys(spike.up for spike in spikes))[:most]:
        places = [spike.place for spike in spikes if spike.up == up]
        if several := len(places) > max(most, 2):
            places = [(max if up else min)(places, key=lambda place: trace.values[place])]
        told.append(NamedSpikes(up, sorted(places[:most]), several))
    return told


def set_spikes_apart(trace: Trace) -> list[Spike]:
    """Takes the spikes out of the line, and gives those worth telling, the tallest first."""
    found = []
    for spike in trace.outline.spikes:
        place, up = trace.index(spike.row), spike.direction == "up"
        # Its flanks must leave the first and the last value in the line.
        first, last = max(trace.index(spike.first), 1), min(trace.index(spike.last), trace.last - 1)
        if first <= place <= last and (height := _height(trace, place, up)) > 0:
            found.append((Spike(place, up, height), first, last))
    trace.set_apart([(first, last) for _, first, last in found])
    tall = [spike for spike, _, _ in found if _stands_out(trace, spike)]
    tall.sort(key=lambda spike: -spike.height)
    return [spike for spike in tall if spike.height >= _BESIDE_THE_TALLEST * tall[0].height]


def _stands_out(trace: Trace, spike: Spike) -> bool:
    """In a cycle, a value that is odd for its hour may still lie within the usual swing."""
    reach, sign = _reach(trace), 1 if spike.up else -1
    around = trace.values[trace.calm_between(spike.place - reach, spike.place + reach)]
    beyond = (sign * around < sign * trace.values[spike.place]).all()
    return bool(beyond) and spike.height >= _LEAST * trace.span


def _reach(trace: Trace) -> int:
    return min(max(len(trace.values) // 10, 3), 10_000)


def _height(trace: Trace, place: int, up: bool) -> float:
    """How far a point stands beyond the median on either side of it, or 0 if it is not brief."""
    reach = _reach(trace)
    first = max(place - reach, 0)
    around = trace.values[first : place + reach + 1] * (1 if up else -1)
    top, sides = around[place - first], (around[: place - first], around[place - first + 1 :])
    height = top - max(map(median, sides))
    tall = [side >= top - height / 2 for side in (sides[0][::-1], sides[1])]
    if height <= min(spread(side, 0.25) for side in sides) or tall[0].all() or tall[1].all():
        return 0.0
    before, after = (int(side.argmin()) for side in tall)
    peak = around[place - first - before : place - first + after + 1]
    brief = len(peak) <= max(len(trace.values) // 25, 2)
    rare = np.mean(around >= top) <= max(0.15, 1 / len(around))
    return float(height) if brief and rare and top == peak.max() else 0.0
