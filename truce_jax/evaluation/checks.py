"""The judge's second half: whether a claim holds of a series, as a reader of its plot sees it.

Heights are shares of the plot's axis and positions are shares of its width. The thresholds were
set on the human captions of STOCK's training split, and are frozen: see docs/evaluation.md.
"""

import dataclasses

import numpy as np
import numpy.typing as npt
from scipy import ndimage, signal

from narrative.errors import InputError
from truce_jax.evaluation.claims import Assertion

Axis = tuple[float, float] | None

_GRID = 12  # Trends are read at the resolution at which the captions were written.
_VISIBLE = 0.045  # The least move that counts.
_CLEAR = 0.10  # A move that counts however large the series' range is.
_SHARE = 0.2  # Between the two, a move counts from this share of the range.
_DOMINANCE = 0.9  # A rise must reach this share of the largest fall in the same place.
_TREND = 0.5  # The least correlation with time of a rise over the whole series.
_PROMINENCE = 0.4  # The share of the range by which a peak that is not the highest stands out.
_REACH = 0.4  # How far to each side of a peak its slopes are followed.
_TIE = 0.015  # Heights as close as this are both the highest.
_FLAT_PART, _FLAT_HALF, _FLAT_WHOLE = 0.095, 0.125, 0.175
_SPIKE = 0.2  # One point this far from the level ends a flat stretch.
_SAME = 0.075
_DIFFERENT = 0.015
_SWING = 0.055
# Each admits nine in ten of the training captions that use such a word of a true claim.
_SMALL, _LARGE = 0.225, 0.115  # The most and the least height of the move.
_SLOW, _FAST = 0.195, 0.115  # The most and the least height of its steepest step on the grid.
_SETBACK = 0.5  # The largest share of a steady move that the line may give back.

# The paper's generator places its patterns in the same three spans.
_SPANS = {
    "beginning": (0.0, 0.4),
    "middle": (0.3, 0.7),
    "end": (0.6, 1.0),
    "first_half": (0.0, 0.55),
    "second_half": (0.45, 1.0),
}
_THIRDS = {"beginning": (0.0, 0.3), "middle": (0.35, 0.65), "end": (0.7, 1.0)}
# How much each of the grid's eleven steps belongs to a place.
_STEP_WEIGHTS = {
    "beginning": np.array([1, 1, 1, 0.5, 0, 0, 0, 0, 0, 0, 0]),
    "middle": np.array([0, 0, 0, 0.5, 1, 1, 1, 0.5, 0, 0, 0]),
    "end": np.array([0, 0, 0, 0, 0, 0, 0, 0.5, 1, 1, 1]),
}
_MIRRORS = {
    "fall": "rise",
    "dip": "bump",
    "trough": "peak",
    "lowest": "highest",
    "ends_lower": "ends_higher",
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Plot:
    """A series in shares of its axis. Under 24 points, `smooth` and `clean` equal `raw`."""

    raw: np.ndarray  # [T]
    smooth: np.ndarray  # [T] a running median over a twelfth of the width
    clean: np.ndarray  # [T] `smooth`, with the points that stand out of the noise put back
    level: np.ndarray  # [12] `smooth` on the grid
    move: float  # the least move that counts in this series

    @classmethod
    def of(cls, series: npt.ArrayLike, axis: Axis) -> "Plot":
        raw = _scale(series, axis)
        width = 2 * (len(raw) // (2 * _GRID)) + 1
        smooth = ndimage.median_filter(raw, size=width, mode="reflect")
        noise = 1.4826 * float(np.median(np.abs(raw - smooth)))
        reach = noise * (np.sqrt(2 * np.log(len(raw))) + 1)  # Beyond Gaussian noise's extremes.
        clean = np.where(np.abs(raw - smooth) > reach, raw, smooth)
        level = np.interp(np.linspace(0, 1, _GRID), np.linspace(0, 1, len(raw)), smooth)
        level[[0, -1]] = clean[[0, -1]]
        move = float(np.clip(_SHARE * np.ptp(raw), _VISIBLE, _CLEAR))
        chance = 5 * noise / np.sqrt(width)  # About three standard errors of a move of medians.
        return cls(raw=raw, smooth=smooth, clean=clean, level=level, move=max(move, chance))

    def upside_down(self) -> "Plot":
        return dataclasses.replace(
            self, raw=-self.raw, smooth=-self.smooth, clean=-self.clean, level=-self.level
        )


def holds(claim: Assertion, plot: Plot) -> bool:
    """Whether the claim is true of the plot."""
    pattern, place = claim.pattern, claim.place
    if pattern in _MIRRORS:
        pattern, plot = _MIRRORS[pattern], plot.upside_down()
    if not _CHECKS[pattern](plot, place):
        return False
    return not claim.manners or set(claim.manners) <= _manners(plot, pattern, place)


def _manners(plot: Plot, pattern: str, place: str | None) -> set[str]:
    """The manners that fit an upright pattern. They overlap, as people's uses of them do."""
    values = plot.level if pattern in ("rise", "ends_higher") else plot.clean
    values = values[_within(len(values), place)]
    size = values[-1] - values[0] if pattern == "ends_higher" else _largest_rise(values)
    stride = max(1, len(plot.clean) // _GRID)
    steps = (plot.clean[stride:] - plot.clean[:-stride])[_within(len(plot.clean) - stride, place)]
    pace = steps.max()
    if pattern in ("peak", "volatile"):
        size, pace = np.ptp(values), np.abs(steps).max()
    fits = {
        "small": size <= _SMALL,
        "large": size >= _LARGE,
        "fast": pace >= _FAST,
        "slow": pace <= _SLOW,
        "steady": _largest_rise(-values) <= _SETBACK * size,
    }
    return {manner for manner, fit in fits.items() if fit}


def _scale(series: npt.ArrayLike, axis: Axis) -> np.ndarray:
    values = np.asarray(series, dtype=np.float64)
    if values.ndim != 1 or np.isfinite(values).sum() < 2:
        raise InputError("The judge needs one series with at least two known values.")
    steps, known = np.arange(len(values)), np.isfinite(values)
    values = np.interp(steps, steps[known], values[known])
    if len(values) < _GRID:  # Add points between the given ones, so that every place has some.
        count = steps[-1] * int(np.ceil((_GRID - 1) / steps[-1])) + 1
        values = np.interp(np.linspace(0, steps[-1], count), steps, values)
    if axis is not None and not axis[0] < axis[1]:
        raise InputError(f"The axis {axis} must run from a lower value to a higher one.")
    low, high = (values.min(), values.max()) if axis is None else axis
    return (values - low) / ((high - low) or 1.0)


def _within(
    length: int, place: str | None, spans: dict[str, tuple[float, float]] = _SPANS
) -> np.ndarray:
    start, stop = {**_SPANS, **spans}.get(place or "throughout", (0.0, 1.0))
    positions = np.linspace(0, 1, length)
    return (positions >= start) & (positions <= stop)


def _largest_rise(values: np.ndarray) -> float:
    return float(np.max(values - np.minimum.accumulate(values)))


def _rises(plot: Plot, place: str | None) -> bool:
    if place in _STEP_WEIGHTS:
        steps = np.diff(plot.level)
        path = np.cumsum([0, *(steps * _STEP_WEIGHTS[place])])
        if _largest_rise(path) >= max(plot.move, _DOMINANCE * _largest_rise(-path)):
            return True
        # The very first or last move is a rise there, whatever comes next to it.
        outer = {"beginning": steps[:2], "end": steps[:-3:-1]}.get(place)
        return outer is not None and outer[0] >= 0 and max(outer[0], outer.sum()) >= plot.move
    level = plot.level[_within(_GRID, place)]
    gain = level[-1] - level[0]
    if gain < plot.move or np.corrcoef(level, np.arange(len(level)))[0, 1] < _TREND:
        return False
    if place != "throughout":
        return True
    thirds = np.diff(level[[0, 4, 7, 11]])
    spread_out = thirds.max() <= 0.7 * thirds.clip(min=0).sum() and thirds.min() > -plot.move
    outer_gain = gain - (level[8] - level[3])  # A step in the middle leaves nothing for the sides.
    return spread_out and outer_gain >= 0.15 * gain and _largest_rise(-level) <= 0.6 * gain


def _is_highest(plot: Plot, place: str | None) -> bool:
    inside = _within(len(plot.raw), place)
    if np.ptp(plot.raw) < _VISIBLE:
        return False
    tie = min(_TIE, 0.1 * np.ptp(plot.raw))
    if plot.raw[inside].max() >= plot.raw.max() - tie:
        return True
    return np.ptp(plot.clean) >= plot.move and plot.clean[inside].max() == plot.clean.max()


def _stands_out(plot: Plot, place: str | None) -> bool:
    """Whether the place has a top from which the line falls far on both sides."""
    length = len(plot.clean)
    tops, found = signal.find_peaks(plot.clean, prominence=0, wlen=2 * round(_REACH * length) + 1)
    prominent = found["prominences"] >= max(plot.move, _PROMINENCE * np.ptp(plot.raw))
    return bool(np.any(_within(length, place)[tops] & prominent))


def _peaks(plot: Plot, place: str | None) -> bool:
    return _stands_out(plot, place) or (place is not None and _is_summit(plot, place))


def _bumps(plot: Plot, place: str | None) -> bool:
    """A dip, upside down. People use that word for a fall and for a trough."""
    return (place != "throughout" and _stands_out(plot, place)) or _rises(plot, place)


def _is_summit(plot: Plot, place: str) -> bool:
    """The highest point, if it is no plateau and the line falls on each side but the edge's."""
    values, length = plot.clean, len(plot.clean)
    inside, reach = _within(length, place), round(_REACH * length)
    tie = min(_TIE, 0.1 * np.ptp(values))
    for top in np.flatnonzero(inside & (values >= values.max() - tie)):
        nearby = values[max(0, top - reach) : top + reach + 1]
        if np.sum(nearby > values[top] - _VISIBLE) > 0.3 * length:
            continue
        before = values[top] - values[max(0, top - reach) : top + 1].min()
        after = values[top] - values[top : top + reach + 1].min()
        position = top / (length - 1)
        sides = [before] * int(position > 0.2) + [after] * int(position < 0.8)
        if max(sides) >= plot.move and min(sides) >= max(_VISIBLE, plot.move / 2):
            return True
    return False


def _is_flat(plot: Plot, place: str | None) -> bool:
    inside = _within(len(plot.raw), place, _THIRDS)
    limit = _FLAT_PART if place in _THIRDS else _FLAT_HALF if place in _SPANS else _FLAT_WHOLE
    stray = np.abs(plot.raw - plot.smooth)[inside].max()
    return np.ptp(plot.smooth[inside]) <= limit and stray <= _SPIKE


def _count_swings(values: np.ndarray, size: float) -> int:
    """The number of moves of at least `size` in alternating directions."""
    count, direction, low, high = 0, 0, values[0], values[0]
    for value in values:
        low, high = min(low, value), max(high, value)
        if direction <= 0 and value - low >= size:
            count, direction, high = count + 1, 1, value
        elif direction >= 0 and high - value >= size:
            count, direction, low = count + 1, -1, value
    return count


def _is_volatile(plot: Plot, place: str | None) -> bool:
    # Small swings add up by chance in a long series, so they must be larger there.
    share = np.interp(np.log(len(plot.raw)), np.log([_GRID, 200]), [0.15, 0.3])
    size = max(_SWING, share * np.ptp(plot.raw))
    span = {"middle": (0.25, 0.75)}
    swings = _count_swings(plot.raw[_within(len(plot.raw), place, span)], size)
    return swings >= (3 if place in _SPANS else 4) and not _is_flat(plot, place)


def _ends_higher(plot: Plot, place: str | None) -> bool:
    return plot.level[-1] - plot.level[0] >= _DIFFERENT and plot.raw[-1] > plot.raw[0]


def _ends_same(plot: Plot, place: str | None) -> bool:
    return min(abs(plot.level[-1] - plot.level[0]), abs(plot.raw[-1] - plot.raw[0])) <= _SAME


_CHECKS = {
    "rise": _rises,
    "bump": _bumps,
    "peak": _peaks,
    "highest": _is_highest,
    "flat": _is_flat,
    "volatile": _is_volatile,
    "ends_higher": _ends_higher,
    "ends_same": _ends_same,
}
