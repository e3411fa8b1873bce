"""The spikes of the best story as claims."""

import dataclasses

import numpy as np

from narrative.analysis.scalars import median
from narrative.claims.courses import Several
from narrative.claims.series import Dip, Excursion, SeriesClaim, Spike
from truce_jax.captioning.story.trace import Trace

_BESIDE_THE_TALLEST = 0.02  # A smaller spike does not show on the chart.
_MOST = 50  # Of more spikes than this, only the tallest are checked.
_NEARLY = 0.1  # of a spike's height
_FLAT_TOP = 0.25  # of its height. A spike that stays this near its top for three points has a span.


def spikes_of(trace: Trace) -> list[Excursion]:
    """The tallest first."""
    found = sorted(trace.outline.spikes, key=lambda one: -abs(one.height))[:_MOST]
    shown = [
        one
        for one in found
        if one.told and abs(one.height) >= _BESIDE_THE_TALLEST * abs(found[0].height)
    ]
    claims = {one.place: _spike(trace, one.first, one.last, one.height > 0) for one in shown}
    for sign in (1, -1):
        if not (own := [one for one in shown if sign * one.height > 0 and claims[one.place]]):
            continue
        # "Otherwise" must not pass over a point that goes nearly as far, among others or alone.
        values = sign * trace.values
        least = max(values[one.place] for one in own)
        if least < values.max() - _NEARLY * trace.full_span:
            continue
        least -= _NEARLY * (least - median(values))
        inner = values[1:-1]
        tips = 1 + np.flatnonzero((inner >= least) & (inner > values[:-2]) & (inner >= values[2:]))
        for place in tips.tolist() if len(tips) <= _MOST else ():
            if not any(one.first <= place <= one.last for one in shown):
                claims[place] = _spike(trace, place, place, sign > 0)
    return list(filter(None, claims.values()))


def _spike(trace: Trace, first: int, last: int, up: bool) -> Excursion | None:
    """The model saw it with the season removed. A reader sees its tip where the values turn."""
    around = trace.values[first - 1 : last + 2] * (1 if up else -1)
    depth, place = around.max() - around, first + int(around[1:-1].argmax())
    if depth[place - first + 1] > 0:
        return None
    claim: Excursion = trace.point(Spike if up else Dip, trace.row(place))
    top = np.flatnonzero(depth <= _FLAT_TOP * max(depth[0], depth[-1])) + first - 1
    if len(top) >= 3 and np.ptp(top) < len(top):
        claim = dataclasses.replace(claim, start=trace.row(top[0]), end=trace.row(top[-1]))
    return claim if claim.holds() else None


def to_name(trace: Trace, spikes: list[Excursion], most: int) -> list[SeriesClaim]:
    """Those that go the tallest one's way, and then the others if there is room for over one."""
    told: list[SeriesClaim] = []
    for kind in list(dict.fromkeys(one.kind for one in spikes))[:most]:
        each = [one for one in spikes if one.kind == kind]
        if len(each) > max(most, 2):  # Two are not "several".
            top = max(each, key=lambda one: one.sign * one.value)
            told.append(trace.point(Several, top.time, of=kind, count=len(each), each=each))
        else:
            told += sorted(each, key=lambda one: one.time)
    return told


def leads(trace: Trace, spike: Excursion, *, alone: bool) -> bool:
    """Whether it opens the story: it is the extreme, and is `alone` or dwarfs the rest."""
    own = spike.sign * trace.values[trace.index(spike.time)]
    beyond = own - (spike.sign * trace.values[trace.calm]).max()
    return own == (spike.sign * trace.values).max() and (alone or beyond >= trace.span)
