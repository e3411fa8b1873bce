"""A rule-based captioner: what one would write without learning. It shares no code with the judge.

It says the first of these that applies: flat, a trend throughout, a peak or a dip, and otherwise
the third of the series with the largest net change.
"""

import numpy as np

_PLACES = ("at the beginning", "in the middle", "at the end")
_POINTS = 13  # Three thirds of four steps each.
_FLAT_RANGE = 12.0  # on an axis from 0 to 100
_TREND_SHARE = 0.15  # of the whole change, that each third must make
_TURN_SHARE = 0.4  # of the range, that the line must give back on both sides


def describe(series: np.ndarray) -> str:
    values = np.asarray(series, dtype=float)
    if np.ptp(values) <= _FLAT_RANGE:
        return "stays flat throughout"
    even = np.interp(np.linspace(0, 1, _POINTS), np.linspace(0, 1, len(values)), values)
    thirds, change = np.diff(even[::4]), even[-1] - even[0]
    if change and np.all(thirds / change >= _TREND_SHARE):
        return f"{_direction(change)} steadily throughout"
    turns = [(*_turn(values), "peaks"), (*_turn(-values), "dips")]
    depth, third, verb = max(turns)
    if depth >= _TURN_SHARE * np.ptp(values):
        return f"{verb} {_PLACES[third]}"
    third = int(np.abs(thirds).argmax())
    return f"{_direction(thirds[third])} {_PLACES[third]}"


def highest(series: np.ndarray) -> str:
    """The third that holds the maximum. It shows how true a system can be by saying little."""
    return f"highest {_PLACES[3 * int(np.argmax(series)) // len(series)]}"


def _direction(change: float) -> str:
    return "increases" if change > 0 else "decreases"


def _turn(values: np.ndarray) -> tuple[float, int]:
    """How far the line falls on the shallower side of its highest point, and that point's third."""
    top = int(values.argmax())
    depth = values[top] - max(values[: top + 1].min(), values[top:].min())
    return float(depth), 3 * top // len(values)
