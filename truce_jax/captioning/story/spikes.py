"""Which of the model's spikes a reader of the chart would see as spikes."""

from typing import NamedTuple

import numpy as np

from truce_jax.captioning.story.trace import Trace

_LEAST = 0.2  # of the height of the chart without spikes


class Spike(NamedTuple):
    place: int
    up: bool
    height: float  # beyond the values on both sides, in the trace's units


def set_spikes_apart(trace: Trace) -> list[Spike]:
    """Takes the spikes out of the line, and gives those worth telling, the tallest first."""
    found = []
    for spike in trace.outline.spikes:
        place, up = trace.index(spike.row), spike.direction == "up"
        first, last = trace.index(spike.first), trace.index(spike.last)
        if first > 0 and last < trace.last and (height := _height(trace, place, up)) > 0:
            found.append((Spike(place, up, height), first, last))
    trace.set_apart([(first, last) for _, first, last in found])
    tall = [spike for spike, _, _ in found if _stands_out(trace, spike)]
    return sorted(tall, key=lambda spike: -spike.height)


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
    height = top - max(np.median(side) for side in sides)
    tall = [side >= top - height / 2 for side in (sides[0][::-1], sides[1])]
    if height <= 0 or tall[0].all() or tall[1].all():
        return 0.0
    before, after = (int(side.argmin()) for side in tall)
    peak = around[place - first - before : place - first + after + 1]
    brief = len(peak) <= max(len(trace.values) // 25, 2)
    rare = np.mean(around >= top) <= max(0.15, 1 / len(around))
    return float(height) if brief and rare and top == peak.max() else 0.0
