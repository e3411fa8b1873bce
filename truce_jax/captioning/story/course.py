"""The best tiling as claims. A program that its points do not bear out becomes a weaker one."""

import itertools
from typing import Any, TypeAlias

import numpy as np

from narrative.analysis.scalars import median, quantiles
from narrative.claims.courses import Constant, Drop, Jump, Step
from narrative.claims.series import MOSTLY, NEAR, Fall, Level, Movement, Rise, Stretch, manner_of
from narrative.claims.years import Growth
from truce_jax.captioning import phases
from truce_jax.captioning.phases import Tile
from truce_jax.captioning.story import rough
from truce_jax.captioning.story.stretches import is_flat, stretch
from truce_jax.captioning.story.trace import Trace, outer_thirds
from truce_jax.model.intervals import FALL, FLAT, LEAST_MOVE, RISE, STEP, VOLATILE

# A stretch has no direction. It `quotes` its low and its high, and its median point is `rough`.
Leg: TypeAlias = Movement | Growth | Step | Stretch

_MANY, _BORNE_OUT = 48, 0.1  # Over so many points, the outer thirds show this share of a move.
_GAP = 3.5  # sampling steps. After a longer wait, nobody can say that a change came at once.


def course_of(trace: Trace, tiles: list[Tile]) -> tuple[list[Leg], list[phases.Stretch]]:
    """The legs in time order, and the same as phases."""
    tiles = rough.in_whole_years(trace, tiles)
    corners = [rough.corner(trace, *pair) for pair in itertools.pairwise([None, *tiles, None])]
    # A phase reaches to the series' ends and to a step, though its figures may lie further in.
    bounds = [0, *corners[1:-1], trace.last]
    steps = [n for n, tile in enumerate(tiles) if tile.pattern == STEP]
    for n in steps:
        bounds[n : n + 2] = tiles[n].first, tiles[n].last

    legs: dict[int, Leg] = {}
    for n, tile in enumerate(tiles):
        moves = tile.pattern <= FALL or (tile.pattern != STEP and _creeps(trace, tile))
        if moves and (move := _move(trace, tiles, n, corners[n], corners[n + 1], legs.get(n - 1))):
            legs[n] = move
        elif tile.pattern <= FALL:
            return course_of(trace, _weakened(trace, tiles, n))
        elif tile.pattern != STEP:
            legs[n] = stretch(trace, bounds[n], bounds[n + 1])
    found = [
        phases.Stretch(
            pattern=_pattern(leg),
            first=trace.row(bounds[n]),
            last=trace.row(bounds[n + 1]),
            step=("up" if tiles[n - 1].up else "down") if n - 1 in steps else None,
            probability=tiles[n].probability,
        )
        for n, leg in legs.items()
    ]
    for n in steps:
        legs[n] = _step(trace, tiles[n], legs[n - 1], legs[n + 1])
        faint = legs[n].rough and size_of(legs[n]) < LEAST_MOVE * trace.half_range
        if faint or _is_gap(trace, tiles[n]) or not legs[n].holds():
            return course_of(trace, _weakened(trace, tiles, n))
    return [legs[n] for n in range(len(tiles))], found


def trend(trace: Trace, first: int, last: int, **how: Any) -> Movement:
    start, end = ends = trace.row(first), trace.row(last)
    from_, to = trace.at(start), trace.at(end)
    how["rough" if how.get("about") else "quotes"] = ends
    kind = Rise if to > from_ else Fall
    return trace.claim(kind, start=start, end=end, from_=from_, to=to, **how)


def ends_of(leg: Leg) -> tuple[int, ...]:
    """The rows of its two ends, or of its low and its high."""
    if isinstance(leg, Movement | Growth):
        return leg.start, leg.end
    return leg.sides if isinstance(leg, Step) else leg.quotes


def size_of(leg: Leg) -> float:
    """Half of how far it moves, which cannot overflow."""
    return 0.0 if isinstance(leg, Stretch) else abs((leg.to or 0) / 2 - (leg.from_ or 0) / 2)


def keeps(leg: Leg, before: Leg | None) -> bool:
    """Whether it keeps to the level that a step has just reached."""
    holds = isinstance(leg, Level) or (isinstance(leg, Constant) and not leg.mostly)
    return holds and isinstance(before, Step) and leg.rough[0] == before.sides[1]


def _pattern(leg: Leg) -> str:
    if isinstance(leg, Stretch):
        return "flat" if is_flat(leg) else "volatile"
    return "rise" if leg.sign > 0 else "fall"


def _is_gap(trace: Trace, tile: Tile) -> bool:
    return trace.time[tile.last] - trace.time[tile.first] > _GAP * trace.spacing


def _weakened(trace: Trace, tiles: list[Tile], n: int) -> list[Tile]:
    """A step becomes a move, if its two points can show one. A move joins the levels beside it."""
    tile, first, last = tiles[n], n, n
    if tile.pattern == STEP and (_is_gap(trace, tile) or not trace.outline.rough):
        tile = tile._replace(pattern=RISE if tile.up else FALL)
    else:
        first -= n > 0 and tiles[n - 1].pattern in (FLAT, VOLATILE)
        last += n + 1 < len(tiles) and tiles[n + 1].pattern in (FLAT, VOLATILE)
        tile = tile._replace(pattern=VOLATILE, first=tiles[first].first, last=tiles[last].last)
    return [*tiles[:first], tile, *tiles[last + 1 :]]


def _creeps(trace: Trace, tile: Tile) -> bool:
    """Whether the model's level is a slow move, which goes one way by more than "near" allows."""
    values = trace.values[tile.first : tile.last + 1]
    change = (values[-1] - values[0]) * (1 if tile.up else -1)
    large = not trace.outline.rough and change > NEAR * trace.span
    return large and change > MOSTLY * np.ptp(values)


def _move(
    trace: Trace, tiles: list[Tile], n: int, first: int, last: int, before: Leg | None
) -> Movement | Growth | None:
    sign, is_rough = 1 if tiles[n].up else -1, trace.outline.rough
    if is_rough and (like := rough.growth(trace, tiles[n], tiles)):
        shows = like.sign == sign and size_of(like) >= LEAST_MOVE / 2 * trace.half_range
        return like if shows and rough.is_of_means(like) else None
    values, time = trace.values[first : last + 1], trace.time[first : last + 1]
    if not _rises(sign * values, is_rough * LEAST_MOVE * trace.span):
        return None
    if is_rough or trace.shares_times(first, last):
        return trend(trace, first, last, about=rough.block(trace) if is_rough else None)
    pace, previous = None, None
    if (
        isinstance(before, Movement)
        and before.sign == sign
        and not trace.shares_times(trace.index(before.start), first)
    ):
        start, previous = trace.index(before.start), before.start
        pace = (values[0] - trace.values[start]) / (time[0] - trace.time[start])
    manner = manner_of(time, values, trace.full_span, pace)
    return trend(trace, first, last, manner=manner, previous=previous)


def _rises(values: np.ndarray, rough_by: float) -> bool:
    """Whether the points between the two ends bear out a rise. Rough ends need a margin."""
    change, count = values[-1] - values[0], len(values)
    if change <= rough_by:
        return False
    if count >= _MANY:
        early, late = outer_thirds(values)
        if late - early < _BORNE_OUT * change:
            return False
    if rough_by:
        return median(values[(count + 1) // 2 :]) > median(values[: (count + 1) // 2])
    low, high = quantiles(values, 0.1, 0.9)
    return 3 * change >= high - low


def _step(trace: Trace, tile: Tile, before: Leg, after: Leg) -> Step:
    """It is told by the levels on its two sides, or else by the points next to it."""
    block = rough.block(trace) if trace.outline.rough else len(trace.values) // 100 | 1
    beside = []
    for leg, edge, way in ((before, tile.first, -1), (after, tile.last, 1)):
        reach = min(block, len(leg.values)) if isinstance(leg, Stretch) else block
        near = np.arange(edge, edge + way * reach, way).clip(0, trace.last)
        moves = isinstance(leg, Movement)
        beside.append(ends_of(leg)[way < 0] if moves else trace.row(trace.typical(near)))
    size = abs(trace.at(beside[1]) / 2 - trace.at(beside[0]) / 2)
    sides, exact = [], []
    for leg, row, edge in zip((before, after), beside, (tile.first, tile.last), strict=True):
        level = leg.rough[0] if isinstance(leg, Level | Constant) else row
        # A level that drifts on its way to the step is given as it stood there.
        drift = abs(trace.at(level) / 2 - trace.at(row) / 2)
        sides.append(level if drift <= size / (2 if trace.outline.rough else 4) else row)
        at_edge = trace.at(trace.row(edge))
        own = sides[-1] == trace.row(edge) and not (trace.outline.rough or isinstance(leg, Level))
        if own or (isinstance(leg, Constant) and leg.value == trace.at(sides[-1]) == at_edge):
            exact.append(sides[-1])
    return trace.claim(
        Jump if tile.up else Drop,
        time=trace.row(tile.last),
        from_=trace.at(sides[0]),
        to=trace.at(sides[1]),
        sides=tuple(sides),
        quotes=tuple(exact),
        rough=tuple(row for row in sides if row not in exact),
    )
