"""What a story tells at each level of detail, and which of it is the main thing."""

import dataclasses
from typing import Literal

import numpy as np

from truce_jax.captioning.story import changes, ending
from truce_jax.captioning.story.corners import Room
from truce_jax.captioning.story.cycle import Cycle, cycles_of
from truce_jax.captioning.story.moves import Move, course
from truce_jax.captioning.story.spikes import Spike, set_spikes_apart
from truce_jax.captioning.story.trace import Trace

_ROOMS = {"brief": Room(1, 2), "normal": Room(3, 6), "full": Room(8, 12, every_phase=True)}
DETAILS = tuple(_ROOMS)
_GAP = 0.1  # of the time


@dataclasses.dataclass(frozen=True, kw_only=True)
class Plan:
    detail: str
    moves: list[Move]
    main: int | None  # the largest of the moves, if any has a direction
    # What opens the story, if its first move does not.
    lead: Literal["spike", "step", "overall"] | None
    block: int  # how many points a move's "about" stands for
    spikes: list[Spike]
    cycles: list[Cycle]
    gap: int | None  # the point before the longest gap, if that is long
    standing: ending.Standing | None
    unfinished: str | None  # the kind of the last period, if it looks unfinished
    scale: changes.Scale | None


def plan(trace: Trace, detail: str, *, latest: bool) -> Plan:
    """Only the `latest` window of a series can end in an unfinished period."""
    scale = changes.scale_of(trace.chart.series, trace.chart.values)
    unfinished = ending.unfinished_period(trace) if latest and scale == "ratio" else None
    if unfinished:
        trace.set_apart([(trace.last, trace.last)])
    spikes = set_spikes_apart(trace)
    moves, block = course(trace, _ROOMS[detail])
    cycles = cycles_of(trace)
    sizes = [move.size(trace) for move in moves]
    main = int(np.argmax(sizes)) if max(sizes) else None
    return Plan(
        detail=detail,
        moves=moves,
        main=main,
        lead=_lead(trace, moves, main, spikes, bool(cycles), detail),
        block=block,
        spikes=spikes,
        cycles=cycles,
        gap=_gap(trace),
        standing=None if unfinished else ending.standing(trace, moves, cycles),
        unfinished=unfinished,
        scale=scale,
    )


def _lead(
    trace: Trace,
    moves: list[Move],
    main: int | None,
    spikes: list[Spike],
    seasonal: bool,
    detail: str,
) -> Literal["spike", "step", "overall"] | None:
    if spikes and (spikes[0].height >= trace.span or (main is None and not seasonal)):
        return "spike"
    if main is None:
        return None
    if main and moves[main].is_step and [m.kind for m in moves[main + 1 :]] in ([], ["flat"]):
        return "step" if main > 1 or detail == "brief" else None
    net = abs(trace.values[trace.last] - trace.values[0])
    told_exactly = not any(move.about for move in moves if not move.is_step)
    many = len(moves) > 2 and detail != "brief"
    return "overall" if many and told_exactly and net >= trace.span / 2 else None


def _gap(trace: Trace) -> int | None:
    steps = np.diff(trace.time)
    longest = int(steps.argmax())
    return longest if steps[longest] >= max(_GAP, 5 * trace.spacing) else None
