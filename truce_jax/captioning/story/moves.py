"""What a line does between its corners. docs/captions.md states what each word means."""

import dataclasses
import itertools
from typing import Literal

import numpy as np

from truce_jax.captioning.story.corners import LEVEL, PACE, Room, corners, least_of, pullback
from truce_jax.captioning.story.shape import Shape, shape_of
from truce_jax.captioning.story.trace import Trace

Kind = Literal["rise", "fall", "jump", "drop", "flat", "volatile"]
MOST = 0.9  # the share of the points that "near" and "mostly" speak for
NEAR = 0.12  # of the chart's height, on either side
_DRIFT = 1.25  # A level stretch of positive values grows or shrinks by less than this factor.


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

    @property
    def is_level(self) -> bool:
        return self.kind in ("flat", "volatile")

    @property
    def is_step(self) -> bool:
        return self.kind in ("jump", "drop")

    def size(self, trace: Trace) -> float:
        return 0.0 if self.is_level else abs(trace.values[self.end] - trace.values[self.start])


def course(trace: Trace, room: Room) -> tuple[list[Move], int]:
    """The moves in time order, and how many points a value given as "about" stands for."""
    shape = shape_of(trace, every_phase=room.every_phase)
    found = (_move(trace, shape, *ends) for ends in itertools.pairwise(corners(shape, room)))
    moves = [move for move in found if move is not None] or [level(trace, 0, trace.last)]
    if not room.every_phase:
        moves = _merged(trace, moves)
    for n, move in enumerate(moves):
        before, after = moves[n - 1] if n else None, moves[n + 1] if n + 1 < len(moves) else None
        if move.is_step:
            moves[n] = _between_levels(trace, move, before, after, shape.block)
        elif not move.is_level:
            moves[n] = dataclasses.replace(move, manner=_manner(trace, shape, move, before))
    return moves, shape.block


def level(trace: Trace, first: int, last: int) -> Move:
    """A stretch with no direction. Its bounds leave spikes out, if those are few."""
    values, calm = trace.values[first : last + 1], trace.calm_between(first, last)
    inside = calm if len(calm) >= MOST * len(values) else np.arange(first, last + 1)
    typical = trace.typical(np.arange(first, last + 1))
    low, high = (int(inside[pick(trace.values[inside])]) for pick in (np.argmin, np.argmax))
    near = np.mean(np.abs(values - trace.values[typical]) <= NEAR * trace.span) >= MOST
    return Move(
        kind="flat" if near and not _drifts(values) else "volatile",
        first=first,
        last=last,
        start=low,
        end=high,
        typical=typical,
        manner="mostly" if np.ptp(values) > trace.values[high] - trace.values[low] else None,
    )


def is_trendless(trace: Trace) -> bool:
    """Whether the best straight line's change is small, or within what noise would give it."""
    time, values = trace.time[: trace.last + 1], trace.values[: trace.last + 1]
    time, values = time - time.mean(), (values - values.mean()) / trace.full_span
    slope = time @ values / (time @ time)
    error = np.std(values - slope * time) / np.sqrt(time @ time)
    return bool(abs(slope) <= max(0.1, 2.5 * error))


def _drifts(values: np.ndarray) -> bool:
    """On a chart of growth by factors the early years look flat, but are not."""
    third = max(len(values) // 3, 1)
    ends = np.median(values[:third]), np.median(values[-third:])
    return bool(values.min() > 0 and max(ends) > _DRIFT * min(ends))


def _move(trace: Trace, shape: Shape, before: int, after: int) -> Move | None:
    first, last = int(shape.places[before]), int(shape.places[after])
    start, end = int(shape.quoted[before]), int(shape.quoted[after])
    change = trace.values[end] - trace.values[start]
    heights = shape.judged[before : after + 1]
    net = heights[-1] - heights[0]
    told = {"first": first, "last": last, "start": start, "end": end}
    if after == before + 1 and last in shape.steps:
        if net * change <= 0 or last not in shape.shifts:
            return None
        if trace.time[last] - trace.time[first] <= 3 * trace.spacing:  # not across a gap
            return Move(kind="jump" if change > 0 else "drop", about=shape.block > 1, **told)  # type: ignore[arg-type]
    large = max(abs(net), abs(shape.heights[after] - shape.heights[before])) >= LEVEL
    still = level(trace, first, last)
    clear = net * change > 0 and abs(net) >= np.ptp(heights) / 2 and start < end
    if shape.block > 1:
        halves = map(np.median, np.array_split(trace.values[start : end + 1], 2) if clear else ())
        large = clear and abs(net) >= least_of(shape) and change * np.diff(list(halves))[0] > 0
    if clear and (large or (still.kind == "volatile" and shape.block == 1)):
        return Move(kind="rise" if change > 0 else "fall", about=shape.block > 1, **told)  # type: ignore[arg-type]
    return still


def _merged(trace: Trace, moves: list[Move]) -> list[Move]:
    """Two stretches of swings are one, unless the swings change in size."""
    merged = moves[:1]
    for move in moves[1:]:
        if move.kind == merged[-1].kind == "volatile":
            widths = [trace.values[m.end] - trace.values[m.start] for m in (move, merged[-1])]
            if max(widths) < PACE * min(widths):
                move = level(trace, merged.pop().first, move.last)
        merged.append(move)
    return merged


def _between_levels(
    trace: Trace, step: Move, before: Move | None, after: Move | None, block: int
) -> Move:
    """A step is told by the levels on its two sides, if the points next to it bear them out."""
    way, count = 1 if step.kind == "jump" else -1, len(trace.values)
    for width in (max(block, min(5, count // 24), 1), max(count // 100, 1)):
        sides = np.arange(step.last)[-width:], np.arange(step.last, count)[:width]
        start, end = local = [trace.typical(side) for side in sides]
        if block == 1:  # Beside a rise or a fall, the point at the step says more than a median.
            start, end = step.start, step.end
        start = before.typical if before and before.is_level else start
        end = after.typical if after and after.is_level else end
        for ends in ([start, end], local):
            size = way * (trace.values[ends[1]] - trace.values[ends[0]])
            if (np.abs(trace.values[local] - trace.values[ends]) < size / 4).all():
                about = ends != [step.first, step.last]
                if width <= 5 or _is_abrupt(*(trace.values[side] for side in sides)):
                    return dataclasses.replace(step, start=ends[0], end=ends[1], about=about)
    return dataclasses.replace(step, kind="rise" if step.kind == "jump" else "fall")


def _is_abrupt(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether two levels fit the points better than one straight line."""
    both = np.concatenate([before, after])
    rows = np.arange(len(both)) - (len(both) - 1) / 2
    between = len(before) * len(after) / len(both) * (after.mean() - before.mean()) ** 2
    return bool(between >= (rows @ both) ** 2 / (rows @ rows))


def _manner(trace: Trace, shape: Shape, move: Move, before: Move | None) -> str | None:
    values, time = (array[move.start : move.end + 1] for array in (trace.values, trace.time))
    size = move.size(trace)
    if move.about or np.diff(time).min() < 2e-6 / len(trace.time):  # Some points share a time.
        return None
    if before and before.kind == move.kind and before.end == move.start:
        return _change_of_pace(trace, before, move)
    back = pullback(trace.values[trace.calm_between(move.start, move.end)])
    if back >= 0.5 * size and back >= 0.2 * trace.span:
        return "unevenly"
    # A move of 1% is not sharp, however closely the chart is cropped.
    felt = values.min() <= 0 or size >= 0.1 * values[0]
    if felt and size >= trace.full_span * max(0.25, 5 * (time[-1] - time[0])):
        return "sharply"
    if not felt and size <= 0.15 * trace.span:
        return "slightly"
    if len(values) < 5 or pullback(values) > 0.1 * size:
        return None
    thirds = np.abs(np.diff(np.interp(np.linspace(time[0], time[-1], 4), time, values)))
    if len(values) >= 9 and not trace.outline.in_ratios:
        if (thirds[1:] >= 1.2 * thirds[:-1]).all():
            return "accelerating"
        if (thirds[:-1] >= 1.2 * thirds[1:]).all():
            return "slowing"
    line = np.interp(time, time[[0, -1]], values[[0, -1]])
    return "steadily" if np.abs(values - line).max() <= 0.1 * size else None


def _change_of_pace(trace: Trace, *moves: Move) -> str | None:
    """In units and, where the series grows by factors, in ratios too."""
    ends = [moves[0].start, moves[1].start, moves[1].end]
    values = trace.values[ends]
    scales = [values, np.log(values)] if trace.outline.in_ratios and values.min() > 0 else [values]
    paces = np.abs(np.diff(scales)) / np.diff(trace.time[ends])
    if (paces[:, 1] >= 1.5 * paces[:, 0]).all():
        return "faster"
    return "slower" if (paces[:, 0] >= 1.5 * paces[:, 1]).all() else "further"
