"""SVG paths from arrays. Places run from 0 to 1, rightwards and downwards."""

import itertools
from collections.abc import Iterable

import numpy as np

SIZE = 1000  # units along each side, which is finer than the pixels of any plot
COLUMNS = 500
_SHORTEST = 5
_VISIBLE_GAP = 0.01  # of the width
_GAP_STEPS = 4  # A step this many times the median step is a gap.
_MISSING_STEPS = 1.25  # So is this many, where the step passes over missing values.


def picture(shapes: Iterable[str]) -> str:
    """Shapes that stretch to fill their box. Labels are laid over them, to keep their size."""
    return (
        f'<svg viewBox="0 0 {SIZE} {SIZE}" preserveAspectRatio="none" aria-hidden="true">'
        f"{''.join(shapes)}</svg>"
    )


def path(classes: str, outline: str, style: str = "") -> str:
    style = style and f' style="{style}"'
    return outline and f'<path class="{classes}" d="{outline}"{style}/>'


def units(places: np.ndarray | Iterable[float]) -> np.ndarray:
    return np.rint(SIZE * np.asarray(places, float)).astype(np.int64)


def box(left: float, right: float, top: float = 0.0, bottom: float = 1.0) -> str:
    x, last, y, foot = (round(SIZE * place) for place in (left, right, top, bottom))
    return f"M{x} {y}H{last}V{foot}H{x}z"


def bracket(top: float, bottom: float) -> str:
    """Marks off a stretch of the height, just right of the plot."""
    return f"M{SIZE} {round(SIZE * top)}h20V{round(SIZE * bottom)}h-20"


def rules(lefts: Iterable[float] = (), tops: Iterable[float] = ()) -> str:
    """Lines across the whole plot."""
    upright = (f"M{round(SIZE * left)} 0v{SIZE}" for left in lefts)
    return "".join((*upright, *(f"M0 {round(SIZE * top)}h{SIZE}" for top in tops)))


def bars(lefts: np.ndarray, rights: np.ndarray, tops: np.ndarray) -> str:
    """Level strokes, long enough to be seen. Those that would coincide are drawn once."""
    starts = np.minimum(units(lefts), SIZE - _SHORTEST)
    lengths = np.maximum(units(rights) - starts, _SHORTEST)
    strokes = np.unique(np.stack([units(10 * tops), starts, lengths], axis=1), axis=0)
    return "".join(f"M{x} {y / 10:g}h{length}" for y, x, length in strokes.tolist())


def line(
    left: np.ndarray, top: np.ndarray, quoted: Iterable[float] = (), columns: int = COLUMNS
) -> tuple[str, str]:
    """A thinned line, and the dashes that bridge its gaps. It keeps the points at `quoted`."""
    rows = np.flatnonzero(np.isfinite(top))
    if not len(rows):
        return "", ""
    left, top = left[rows], top[rows]
    opens = _stretches(left, rows)
    kept = thinned(left, top, opens, columns) | np.isin(left, list(quoted))
    points = np.stack([units(left[kept]), units(top[kept])], axis=1)
    stretches = np.split(points, np.flatnonzero(opens[kept])[1:])
    bridges = (
        _joined(np.stack([before[-1], after[0]])) for before, after in itertools.pairwise(stretches)
    )
    return "".join(map(_joined, stretches)), "".join(bridges)


def area(left: np.ndarray, upper: np.ndarray, lower: np.ndarray) -> str:
    """What lies between two lines, where both are known."""
    rows = np.flatnonzero(np.isfinite(upper) & np.isfinite(lower))
    if not len(rows):
        return ""
    left, upper, lower = left[rows], upper[rows], lower[rows]
    opens = _stretches(left, rows)
    kept = thinned(left, upper, opens, COLUMNS // 2) | thinned(left, lower, opens, COLUMNS // 2)
    points = np.stack([units(one[kept]) for one in (left, upper, lower)], axis=1)
    return "".join(
        _joined(np.concatenate([stretch[:, :2], stretch[::-1, ::2]])) + "z"
        for stretch in np.split(points, np.flatnonzero(opens[kept])[1:])
    )


def thinned(left: np.ndarray, top: np.ndarray, opens: np.ndarray, columns: int) -> np.ndarray:
    """Marks the points to draw: each column's lowest and highest, and the ends of each stretch."""
    starts = opens | (np.diff(np.floor(left * columns), prepend=-1) != 0)
    column, firsts = np.cumsum(starts) - 1, np.flatnonzero(starts)
    kept = opens | np.roll(opens, -1)
    for extreme in (np.minimum, np.maximum):
        reached = np.flatnonzero(top == extreme.reduceat(top, firsts)[column])
        kept[reached[np.diff(column[reached], prepend=-1) > 0]] = True
    return kept


def _stretches(left: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Marks the first point, and each that follows missing values or a long pause."""
    steps = np.diff(left)
    usual = np.median(steps) if len(steps) else 0.0
    longest = np.where(np.diff(rows) > 1, _MISSING_STEPS, _GAP_STEPS) * usual
    gap = (steps > _VISIBLE_GAP) & (steps > longest)
    return np.concatenate([[True], gap])


def _joined(points: np.ndarray) -> str:
    """A lone point is a stroke of no length, which shows as a dot."""
    moves = " ".join(map(str, np.diff(points, axis=0).ravel().tolist())).replace(" -", "-")
    return f"M{points[0, 0]} {points[0, 1]}l{moves or '0 0'}"
