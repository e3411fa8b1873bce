"""What a story tells at each level of detail, and which of it is the main thing."""

import dataclasses
from typing import Literal

import numpy as np

from truce_jax.captioning.story import changes, ending
from truce_jax.captioning.story.corners import Room
from truce_jax.captioning.story.cycle import Cycle, cycles_of
from truce_jax.captioning.story.moves import Move, course
from truce_jax.captioning.story.spikes import NamedSpikes, Spike, set_spikes_apart, to_name
from truce_jax.captioning.story.trace import Trace, quantiles

_ROOMS = {
    "brief": Room(1.5, 1.5, 2),
    "normal": Room(3, 4, 6),
    "full": Room(8, 8, 12, every_phase=True),
}
DETAILS = tuple(_ROOMS)
_SPIKES = {"brief": 1, "normal": 2, "full": 5}  # the most that are named, in each direction
_EXTREMES = (ending.Standing("highest"), ending.Standing("lowest"))
_PASSED_BY = 0.25  # of the chart's height
_GAP = 0.1  # of the time


@dataclasses.dataclass(frozen=True, kw_only=True)
class Plan:
    detail: str
    moves: list[Move]
    main: int | None  # the largest of the moves, if any has a direction
    # What opens the story, if its first move does not.
    lead: Literal["spike", "step", "overall"] | None
    block: int  # how many points a move's "about" stands for
    spikes: list[NamedSpikes]  # those that go the tallest one's way, and then the others
    extremes: list[int]  # the lowest or the highest point, where all else passes it by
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
    room = _ROOMS[detail]
    if spikes and spikes[0].height >= 2 * trace.span and not room.every_phase:
        room = _ROOMS["brief"]  # On the chart, the spike flattens all the rest.
    moves, block = course(trace, room)
    cycles = cycles_of(trace, swings=len(moves) == 1 and moves[0].restless)
    named = to_name(trace, spikes, _SPIKES[detail])
    sizes = [move.size(trace) for move in moves]
    main = int(np.argmax(sizes)) if max(sizes) else None
    lead = _lead(trace, moves, main, spikes, bool(cycles), detail)
    said = named if lead == "spike" or detail != "brief" else []
    extremes = [] if unfinished else _passed_by(trace, moves, said, bool(cycles), detail)
    return Plan(
        detail=detail,
        moves=moves,
        main=main,
        lead=lead,
        block=block,
        spikes=named,
        extremes=extremes,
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
    if spikes and ending.record(trace, spikes[0].place, spikes[0].up) in _EXTREMES:
        alone = main is None and not seasonal
        if alone or spikes[0].height >= trace.span:
            return "spike"
    if main is None:
        return None
    if main and moves[main].is_step and _is_kept(moves[main], moves[main + 1 :]):
        return "step" if main > 1 or detail == "brief" else None
    net = abs(trace.values[trace.last] - trace.values[0])
    told_exactly = not any(move.about for move in moves if not move.is_step)
    by_step = moves[main].is_step and moves[main].size(trace) >= net / 2
    many = len(moves) > 2 and detail != "brief"
    return "overall" if many and told_exactly and not by_step and net >= trace.span / 2 else None


def _passed_by(
    trace: Trace, moves: list[Move], spikes: list[NamedSpikes], cyclic: bool, detail: str
) -> list[int]:
    """An extreme that is neither a corner nor a spike may still be the first thing seen."""
    places = [trace.last, *(place for some in spikes for place in some.places)]
    for before, move in zip([None, *moves], moves, strict=False):
        by_its_level = move.kind == "flat" or (move.restless and before and before.is_step)
        lone = move.is_level and cyclic and len(moves) == 1
        places += [move.typical] if by_its_level or lone else [move.start, move.end]
    values = trace.values[: trace.last + 1]
    told = np.append(values[places], quantiles(values, 0.05, 0.95) if cyclic else [])
    beyond = {
        int(values.argmin()): told.min() - values.min(),
        int(values.argmax()): values.max() - told.max(),
    }
    least = _PASSED_BY * trace.full_span * (2 if detail == "brief" else 1)
    return [place for place, by in beyond.items() if by >= least]


def _is_kept(step: Move, rest: list[Move]) -> bool:
    return not rest or (len(rest) == 1 and rest[0].holds and rest[0].typical == step.end)


def _gap(trace: Trace) -> int | None:
    """Dates may thin out by design, and steps may lie on a logarithmic axis. Neither is a gap."""
    steps = np.diff(trace.time)
    longest = int(steps.argmax())
    beside = np.delete(steps, longest)[max(longest - 1, 0) : longest + 1].max()
    series, rows = trace.chart.series, trace.chart.rows
    missing = series.times is not None or rows[longest + 1] - rows[longest] > 1
    wide = steps[longest] >= max(_GAP, 5 * trace.spacing, 1.5 * beside)
    return longest if wide and missing else None
