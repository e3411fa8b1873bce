"""What a line does between its corners. docs/captions.md states what each word means."""

import dataclasses
import functools
import itertools
from typing import Literal

import numpy as np

from truce_jax.captioning.story.corners import LEAST, LEVEL, PACE, Room, corners, least_of, pullback
from truce_jax.captioning.story.shape import Shape, is_restless, shape_of
from truce_jax.captioning.story.trace import FEW_POINTS, Trace, median, noise_of, quantiles, spread
from truce_jax.series import scaling
from truce_jax.series.profile import Profile

Kind = Literal["rise", "fall", "jump", "drop", "flat", "volatile"]
MOSTLY, NEARLY_ALL = 0.75, 0.9  # the shares of the points that "mostly" and "near" speak for
NEAR = 0.12  # of the chart's height, on either side
_TAIL = 0.05  # the share of a stretch's values that lie beyond each of its usual bounds
_DRIFT = 1.25  # A level stretch of positive values grows or shrinks by less than this factor.
_WANDER = 1.5  # Only by noise does it span more than this one.


@dataclasses.dataclass(frozen=True, kw_only=True)
class Move:
    kind: Kind
    first: int  # its extent, as indices of the trace
    last: int
    # The points whose values are quoted: from and to, or the low and the high of a level stretch.
    start: int
    end: int
    typical: int = -1  # the median point of a level stretch
    about: bool = False  # whether `start` and `end` stand for the points around them
    manner: str | None = None
    restless: bool = False  # whether a level stretch swings about its median again and again

    @property
    def is_level(self) -> bool:
        return self.kind in ("flat", "volatile")

    @property
    def holds(self) -> bool:
        """Whether it keeps to one level, closely or by swinging about it."""
        return self.kind == "flat" or self.restless

    @property
    def is_step(self) -> bool:
        return self.kind in ("jump", "drop")

    def size(self, trace: Trace) -> float:
        return 0.0 if self.is_level else abs(trace.values[self.end] - trace.values[self.start])


def course(trace: Trace, room: Room) -> tuple[list[Move], int]:
    """The moves in time order, and how many points a value given as "about" stands for."""
    shape = shape_of(trace, every_phase=room.every_phase)
    patterns = [phase.pattern for phase in trace.outline.phases]
    if shape.block > 1 and not trace.season and patterns in (["flat"], ["volatile"]):
        room = Room(0, 0, 0)  # Noise may have a trend, but its corners would be luck.
    found = (_move(trace, shape, *ends) for ends in itertools.pairwise(corners(shape, room)))
    moves = [move for move in found if move is not None]
    if not moves or (not room.every_phase and _is_noise(trace, shape)):
        moves = [level(trace, 0, trace.last)]
    if not room.every_phase:
        moves = _merged(trace, moves)
    told: list[Move | None] = []
    for before, move, after in zip([None, *moves], moves, [*moves[1:], None], strict=False):
        if move.is_step:
            told.append(_between_levels(trace, move, before, after, shape.block))
        elif move.is_level:
            told.append(move)
        else:
            told.append(dataclasses.replace(move, manner=_manner(trace, move, before)))
    return [move for move in told if move] or [level(trace, 0, trace.last)], shape.block


def level(trace: Trace, first: int, last: int) -> Move:
    """A stretch with no direction. Its bounds leave spikes out, if those are few."""
    values, calm = trace.values[first : last + 1], trace.calm_between(first, last)
    inside = calm if len(calm) >= MOSTLY * len(values) else np.arange(first, last + 1)
    typical = trace.typical(np.arange(first, last + 1))
    low, high = (int(inside[pick(trace.values[inside])]) for pick in (np.argmin, np.argmax))
    near = np.mean(np.abs(values - trace.values[typical]) <= NEAR * trace.span) >= NEARLY_ALL
    # Bounds that leave some values out anyway must not be stretched by a long tail.
    if len(inside) < len(values) and 0 < 2 * spread(values, _TAIL) < np.ptp(trace.values[inside]):
        tail = int(_TAIL * len(values))
        low, high = (first + np.argsort(values, kind="stable")[[tail, -1 - tail]]).tolist()
    return Move(
        kind="flat" if near and not _drifts(values) else "volatile",
        first=first,
        last=last,
        start=low,
        end=high,
        typical=typical,
        restless=is_restless(values),
        manner="mostly" if np.ptp(values) > trace.values[high] - trace.values[low] else None,
    )


def is_trendless(trace: Trace) -> bool:
    """Whether the best straight line's change is small, or within what noise would give it."""
    time, values = trace.time[: trace.last + 1], trace.values[: trace.last + 1]
    time, values = time - time.mean(), (values - values.mean()) / trace.full_span
    slope = time @ values / (time @ time)
    error = np.std(values - slope * time) / np.sqrt(time @ time)
    return bool(abs(slope) <= max(0.1, 2.5 * error))


def _is_noise(trace: Trace, shape: Shape) -> bool:
    """Whether each value says nothing of the next, and the scatter stays the same."""
    if any(size >= LEAST for place, size in shape.steps.items() if place not in shape.shifts):
        return False
    orderly = Profile(scaling.to_axis(trace.values[trace.calm])[None]).orderly[0]
    return not orderly and is_trendless(trace)


def _outer_thirds(values: np.ndarray) -> tuple[float, float]:
    third = max(len(values) // 3, 1)
    return median(values[:third]), median(values[-third:])


def _drifts(values: np.ndarray) -> bool:
    """Beside much larger values, a stretch that grows or wanders by factors only looks flat."""
    if values.min() <= 0:
        return False
    ends, (low, high) = _outer_thirds(values), quantiles(values, _TAIL, 1 - _TAIL)
    wanders = high > _WANDER * low and high - low > 8 * noise_of(values)
    return max(ends) > _DRIFT * min(ends) or wanders


def _move(trace: Trace, shape: Shape, before: int, after: int) -> Move | None:
    first, last = int(shape.places[before]), int(shape.places[after])
    start, end = int(shape.quoted[before]), int(shape.quoted[after])
    change = trace.values[end] - trace.values[start]
    heights = shape.judged[before : after + 1]
    net = heights[-1] - heights[0]
    told = {"first": first, "last": last, "start": start, "end": end}
    at_step = after == before + 1 and last in shape.steps
    if at_step and (net * change <= 0 or last not in shape.shifts):
        return None  # Only the scatter changes here.
    cliff = last == first + 1 and len(trace.values) >= FEW_POINTS and abs(change) >= trace.span / 4
    if (at_step or cliff) and trace.time[last] - trace.time[first] <= 3 * trace.spacing:
        return Move(kind="jump" if change > 0 else "drop", about=shape.block > 1, **told)  # type: ignore[arg-type]
    large = max(abs(net), abs(shape.heights[after] - shape.heights[before])) >= LEVEL
    still = functools.cache(lambda: level(trace, first, last))
    clear = net * change > 0 and abs(net) >= np.ptp(heights) / 2 and start < end
    if clear and shape.block == 1:
        values = trace.values[start : end + 1]
        # Spikes that were set apart may dwarf the move.
        clear = abs(change) >= spread(values, 0.1) / 3
        if len(values) >= 24 and still().kind == "flat":  # Its ends alone make no trend.
            large &= abs(np.subtract(*_outer_thirds(values))) >= LEVEL / 2 * trace.span
    if shape.block > 1:
        halves = map(median, np.array_split(trace.values[start : end + 1], 2) if clear else ())
        large = clear and abs(net) >= least_of(shape) and change * np.diff(list(halves))[0] > 0
    if clear and (large or (shape.block == 1 and still().kind == "volatile")):
        return Move(kind="rise" if change > 0 else "fall", about=shape.block > 1, **told)  # type: ignore[arg-type]
    return still()


def _merged(trace: Trace, moves: list[Move]) -> list[Move]:
    """Two level stretches are one, unless the level moves or the swings change in size."""
    merged = moves[:1]
    for move in moves[1:]:
        if move.is_level and move.kind == merged[-1].kind:
            pair = merged[-1], move
            widths = [trace.values[one.end] - trace.values[one.start] for one in pair]
            shift = abs(trace.values[move.typical] - trace.values[merged[-1].typical])
            flat = move.kind == "flat"
            if shift < LEVEL * trace.span if flat else max(widths) < PACE * min(widths):
                move = level(trace, merged.pop().first, move.last)
        merged.append(move)
    return merged


def _between_levels(
    trace: Trace, step: Move, before: Move | None, after: Move | None, block: int
) -> Move | None:
    """A step is told by the levels on its two sides, if the points next to it bear them out."""
    way, count = 1 if step.kind == "jump" else -1, len(trace.values)
    start = before.typical if before and before.is_level else step.start
    end = after.typical if after and after.is_level else step.end
    wide = block if block > 1 else count // 100 | 1
    for width in (wide, 2 * wide, 4 * wide) if block > 1 else (min(5, count // 24) | 1, wide, 1):
        width = min(width, max(count // 4, wide))
        sides = trace.values[: step.last][-width:], trace.values[step.last :][:width]
        levels = trace.values[[start, end]]
        borne_out = np.abs([median(side) for side in sides] - levels) < way * np.diff(levels) / 4
        if borne_out.all() and (width <= 5 or _is_abrupt(*sides)):
            about = (start, end) != (step.first, step.last)
            return dataclasses.replace(step, start=start, end=end, about=about)
    # A level that drifts on its way to the step is given as it stood there.
    sides = np.arange(step.last)[-wide:], np.arange(step.last, count)[:wide]
    start, end = map(trace.typical, sides)
    long = all(
        move and move.is_level and move.last - move.first >= wide for move in (before, after)
    )
    size = way * (trace.values[end] - trace.values[start])
    # Of an even number of points that swing, none may lie near their median.
    off = np.abs([median(trace.values[side]) for side in sides] - trace.values[[start, end]])
    shifts = size >= max(LEAST * trace.span, 4 * off.max())
    if long and shifts and _is_abrupt(*(trace.values[side] for side in sides)):
        return dataclasses.replace(step, start=start, end=end, about=True)
    if block == 1:
        return step
    # A first or last value that lies far from all the others needs no level to bear it out.
    jump = way * (trace.values[step.last] - trace.values[step.first])
    alone = (step.first == 0 or step.last == trace.last) and jump >= trace.span / 2
    exact = dataclasses.replace(step, start=step.first, end=step.last, about=False)
    return exact if alone else None


def _is_abrupt(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether two levels that part here fit better than a line, and as well as any two others."""
    both = np.concatenate([before, after])
    both, counts = both - both.mean(), np.arange(1, len(both))
    fits = np.cumsum(both)[:-1] ** 2 * len(both) / (counts * counts[::-1])
    rows = np.arange(len(both)) - (len(both) - 1) / 2
    return bool(fits[len(before) - 1] >= max((rows @ both) ** 2 / (rows @ rows), 0.9 * fits.max()))


def _manner(trace: Trace, move: Move, before: Move | None) -> str | None:
    values, time = (array[move.start : move.end + 1] for array in (trace.values, trace.time))
    size = move.size(trace)
    if move.about or trace.shares_times(move.start, move.end):
        return None
    # A move of 1% is not sharp, however closely the chart is cropped.
    felt = values.min() <= 0 or size >= 0.1 * values[0]
    sharp = felt and size >= trace.full_span * max(0.25, 5 * (time[-1] - time[0]))
    if before and before.kind == move.kind and before.end == move.start:
        pace = _change_of_pace(trace, before, move)
        return "sharply" if sharp and pace == "faster" else pace
    back = pullback(trace.values[trace.calm_between(move.start, move.end)])
    if back >= 0.5 * size and back >= 0.2 * trace.span:
        return "unevenly"
    if sharp:
        return "sharply"
    if not felt and size <= 0.15 * trace.span:
        return "slightly"
    if trace.outline.in_ratios and values.min() > 0 and len(values) >= 5:
        return "compounding" if _is_steady(time, np.log(values)) else None
    if len(values) < 5 or pullback(values) > 0.1 * size:
        return None
    if len(values) >= 9:
        thirds = np.diff(np.interp(np.linspace(time[0], time[-1], 4), time, values))
        thirds *= np.sign(values[-1] - values[0])
        if (thirds[1:] >= 1.2 * thirds[:-1]).all():
            return "accelerating"
        if (thirds[:-1] >= 1.2 * thirds[1:]).all():
            return "slowing"
    return "steadily" if _is_steady(time, values) else None


def _is_steady(time: np.ndarray, values: np.ndarray) -> bool:
    line = np.interp(time, time[[0, -1]], values[[0, -1]])
    return max(pullback(values), np.abs(values - line).max()) <= 0.1 * abs(values[-1] - values[0])


def _change_of_pace(trace: Trace, *moves: Move) -> str | None:
    """In units and, where the series grows by factors, in ratios too."""
    ends = [moves[0].start, moves[1].start, moves[1].end]
    values = trace.values[ends]
    scales = [values, np.log(values)] if trace.outline.in_ratios and values.min() > 0 else [values]
    paces = np.abs(np.diff(scales)) / np.diff(trace.time[ends])
    if (paces[:, 1] >= 1.5 * paces[:, 0]).all():
        return "faster"
    return "slower" if (paces[:, 0] >= 1.5 * paces[:, 1]).all() else "further"
