"""The course of a line as claims. This is all that the rest of a story sees of how it was cut."""

from typing import Any, TypeAlias

import numpy as np

from narrative.claims.courses import Drop, Jump, Range, Step
from narrative.claims.series import PACES, Fall, Level, Movement, Rise, Stretch
from truce_jax.captioning.story.corners import Room
from truce_jax.captioning.story.moves import Move, course
from truce_jax.captioning.story.shape import is_restless
from truce_jax.captioning.story.trace import Trace

# A stretch has no direction. It is a `Level` if it is flat and otherwise a `Range`. It `quotes` its
# low and its high, and its median point is `rough`.
Leg: TypeAlias = Movement | Step | Stretch

_ROOMS = {
    "brief": Room(1.5, 1.5, 2),
    "normal": Room(3, 4, 6),
    "full": Room(8, 8, 12, every_phase=True),
}
DETAILS = tuple(_ROOMS)
_FEW = 5  # A level that so many points share exactly needs no "about".


def legs_of(trace: Trace, detail: str) -> list[Leg]:
    """In time order."""
    moves, block = course(trace, _ROOMS[detail])
    legs: list[Leg] = []
    for before, move in zip([None, *moves], moves, strict=False):
        if move.is_level:
            legs.append(_stretch(trace, move))
        elif move.is_step:
            legs.append(_step(trace, move, block, {other.typical for other in moves}))
        else:
            previous = trace.row(before.start) if before and move.manner in PACES else None
            how = {"manner": move.manner, "about": block if move.about else None}
            legs.append(trend(trace, move.start, move.end, previous=previous, **how))
    return legs


def trend(trace: Trace, first: int, last: int, **how: Any) -> Movement:
    start, end = ends = trace.row(first), trace.row(last)
    from_, to = trace.at(start), trace.at(end)
    how["rough" if how.get("about") else "quotes"] = ends
    kind = Rise if to > from_ else Fall
    return trace.claim(kind, start=start, end=end, from_=from_, to=to, **how)


def ends_of(leg: Leg) -> tuple[int, ...]:
    """The rows that give its figures: from and to, or its low and its high."""
    if isinstance(leg, Movement):
        return leg.start, leg.end
    return leg.sides if isinstance(leg, Step) else leg.quotes


def size_of(leg: Leg) -> float:
    """Half of how far it moves, which cannot overflow."""
    first, last = map(leg.at, ends_of(leg))
    return 0.0 if isinstance(leg, Stretch) else abs(last / 2 - first / 2)


def restless(leg: Leg) -> bool:
    """Whether it is a stretch that swings about its median again and again."""
    return isinstance(leg, Stretch) and is_restless(leg.values / 2)


def keeps(leg: Leg, before: Leg | None) -> bool:
    """Whether it keeps to the level that a step has just reached, closely or by swinging."""
    if not (isinstance(before, Step) and isinstance(leg, Stretch)):
        return False
    return leg.rough[0] == before.sides[1] and (isinstance(leg, Level) or restless(leg))


def _stretch(trace: Trace, move: Move) -> Stretch:
    rows = move.first, move.last, move.start, move.end, move.typical
    start, end, low, high, typical = map(trace.row, rows)
    span = {"start": start, "end": end, "quotes": (low, high), "rough": (typical,)}
    if move.kind == "flat":
        return trace.claim(Level, value=trace.at(typical), near=True, **span)
    return trace.claim(Range, **span)


def _step(trace: Trace, move: Move, block: int, levels: set[int]) -> Step:
    def is_rough(index: int, beside: np.ndarray) -> bool:
        alone = index not in levels and block == 1 and index in (move.first, move.last)
        return move.about and not alone and bool((beside != trace.values[index]).any())

    before = trace.values[max(move.last - _FEW, 0) : move.last]
    beside = {move.start: before, move.end: trace.values[move.last : move.last + _FEW]}
    sides = trace.row(move.start), trace.row(move.end)
    return trace.claim(
        Jump if move.kind == "jump" else Drop,
        time=trace.row(move.last),
        from_=trace.at(sides[0]),
        to=trace.at(sides[1]),
        sides=sides,
        quotes=() if move.about else sides,
        rough=tuple(trace.row(index) for index in beside if is_rough(index, beside[index])),
    )
