"""Which of the model's spikes a reader of the chart would see as spikes."""

from typing import NamedTuple

from narrative.analysis.spikes import height_of, reach_of
from truce_jax.captioning.story.trace import Trace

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
        if first <= place <= last and (height := height_of(trace.values, place, up)) > 0:
            found.append((Spike(place, up, height), first, last))
    trace.set_apart([(first, last) for _, first, last in found])
    tall = [spike for spike, _, _ in found if _stands_out(trace, spike)]
    tall.sort(key=lambda spike: -spike.height)
    return [spike for spike in tall if spike.height >= _BESIDE_THE_TALLEST * tall[0].height]


def _stands_out(trace: Trace, spike: Spike) -> bool:
    """In a cycle, a value that is odd for its hour may still lie within the usual swing."""
    reach, sign = reach_of(len(trace.values)), 1 if spike.up else -1
    around = trace.values[trace.calm_between(spike.place - reach, spike.place + reach)]
    beyond = (sign * around < sign * trace.values[spike.place]).all()
    return bool(beyond) and spike.height >= _LEAST * trace.span
