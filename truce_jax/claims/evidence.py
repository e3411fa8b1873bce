"""The points that show a claim to be true. Each `of_` function is a `Pattern.evidence`."""

import numpy as np

from truce_jax.claims import checks
from truce_jax.claims.places import PLACES, WHOLE
from truce_jax.series.profile import Profile


def of_ends(profile: Profile, locate: str, values: np.ndarray) -> tuple[int, ...]:
    return 0, len(values) - 1


def of_range(profile: Profile, locate: str, values: np.ndarray) -> tuple[int, ...]:
    # The check also reads the cells just outside the third, which a reader would not count.
    rows = profile.rows(profile.across(*PLACES[locate].stretch))
    inside = profile.rows(profile.within(*PLACES[locate].stretch))
    start, stop = max(rows.start, inside.start), min(rows.stop, inside.stop)
    return bounds(values, slice(start, stop) if stop - start > 2 else rows)


def of_trend(profile: Profile, locate: str, values: np.ndarray, sign: int) -> tuple[int, ...]:
    """Where a move starts and ends, leaving out the calm on either side of it."""
    if locate == WHOLE:
        return of_ends(profile, locate, values)
    cells = profile.across(*PLACES[locate].stretch)
    level = sign * profile.level[cells, 0]
    top = level[level.argmax()]
    size = top - level[level.argmin()]
    last = int((level >= top - 0.04 * size).argmax())
    first = int((level[:last] <= level[:last].min() + 0.04 * size).nonzero()[0][-1])
    return (
        _turning_point(profile, values, cells.start + first, -sign, size),
        _turning_point(profile, values, cells.start + last, sign, size),
    )


def of_extreme(profile: Profile, locate: str, values: np.ndarray, sign: int) -> tuple[int, ...]:
    return (_extreme(values, slice(0, len(values)), sign),)


def of_peak(profile: Profile, locate: str, values: np.ndarray, sign: int) -> tuple[int, ...]:
    """The top, between its two feet."""
    (top,) = of_extreme(profile, locate, values, sign)
    (summit,), earlier, later = checks.peak_sides(profile, sign)
    height = sign * profile.heights[top, 0]
    feet = (
        summit - 1 - _foot(earlier[:summit, 0][::-1], height),
        summit + 1 + _foot(later[summit + 1 :, 0], height),
    )
    before, after = (_extreme(values, _cell(profile, cell), -sign) for cell in feet)
    return before, top, after


def bounds(values: np.ndarray, rows: slice) -> tuple[int, int]:
    """The lowest and the highest of some rows, in time order; their ends, if all are equal."""
    first, second = sorted(_extreme(values, rows, sign) for sign in (-1, 1))
    return (first, second) if first != second else (rows.start, rows.stop - 1)


def _foot(levels: np.ndarray, top: float) -> int:
    """Where a peak's side ends, among `levels` going away from it: before it climbs again."""
    lowest = np.minimum.accumulate(levels)
    fallen = top - lowest
    climbs = (fallen >= fallen[-1] / 2) & (levels - lowest > fallen / 4)
    side = levels[: climbs.argmax()] if climbs.any() else levels
    bottom = lowest[len(side) - 1]
    return int((side <= bottom + 0.05 * (top - bottom)).argmax())


def _turning_point(profile: Profile, values: np.ndarray, cell: int, sign: int, size: float) -> int:
    """A cell's extreme or, where that would overstate a move of `size`, its most typical point."""
    rows = _cell(profile, cell)
    extreme = _extreme(values, rows, sign)
    level = profile.level[cell, 0]
    if abs(profile.heights[extreme, 0] - level) <= 0.6 * size:
        return extreme
    return rows.start + int(np.abs(profile.heights[rows, 0] - level).argmin())


def _cell(profile: Profile, cell: int | np.integer) -> slice:
    return profile.rows(slice(cell, cell + 1))


def _extreme(values: np.ndarray, rows: slice, sign: int) -> int:
    return rows.start + int(values[rows].argmax() if sign > 0 else values[rows].argmin())
