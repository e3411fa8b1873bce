"""Which of the model's spikes a reader of the chart would see as spikes."""

from narrative.analysis.spikes import height_of, reach_of
from narrative.claims.courses import Several
from narrative.claims.series import Dip, SeriesClaim, Spike
from truce_jax.captioning import phases
from truce_jax.captioning.story.trace import Trace

_LEAST = 0.2  # of the height of the chart without spikes
_BESIDE_THE_TALLEST = 0.02  # A smaller spike does not show on the chart.


def to_name(trace: Trace, found: list[phases.Spike], most: int) -> list[SeriesClaim]:
    """Those that go the tallest one's way, and then the others if there is room for over one."""
    told: list[SeriesClaim] = []
    for up in list(dict.fromkeys(one.up for one in found))[:most]:
        kind, rows = Spike if up else Dip, [trace.row(one.place) for one in found if one.up == up]
        each = [trace.point(kind, row) for row in rows]
        if len(each) > max(most, 2):
            top = max(each, key=lambda one: one.sign * one.value)
            told.append(trace.point(Several, top.time, of=kind.kind, count=len(each), each=each))
        else:
            told += sorted(each[:most], key=lambda one: one.time)
    return told


def set_spikes_apart(trace: Trace) -> list[phases.Spike]:
    """Takes the spikes out of the line, and gives those worth telling, the tallest first."""
    found = []
    for place, first, last, up, _ in trace.outline.spikes:
        last = min(last, trace.last - 1)  # Its flanks must leave the last value in the line.
        if place <= last and (height := height_of(trace.values, place, up)) > 0:
            found.append(phases.Spike(place, first, last, up, height))
    trace.set_apart([(spike.first, spike.last) for spike in found])
    tall = [spike for spike in found if _stands_out(trace, spike)]
    tall.sort(key=lambda spike: -spike.height)
    return [spike for spike in tall if spike.height >= _BESIDE_THE_TALLEST * tall[0].height]


def leads(trace: Trace, spike: phases.Spike, *, alone: bool) -> bool:
    """Whether it opens the story: it is the extreme, and is `alone` or dwarfs the rest."""
    extreme = trace.values.max() if spike.up else trace.values.min()
    return trace.values[spike.place] == extreme and (alone or spike.height >= trace.span)


def _stands_out(trace: Trace, spike: phases.Spike) -> bool:
    """In a cycle, a value that is odd for its hour may still lie within the usual swing."""
    reach, sign = reach_of(len(trace.values)), 1 if spike.up else -1
    around = trace.values[trace.calm_between(spike.place - reach, spike.place + reach)]
    beyond = (sign * around < sign * trace.values[spike.place]).all()
    return bool(beyond) and spike.height >= _LEAST * trace.span
