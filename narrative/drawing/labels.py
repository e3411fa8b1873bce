"""Where the labels of marks go, so that they hide neither each other nor much of the line.

A plot's width is the reader's to choose. Each label therefore takes a place that is free both in
the narrowest plot that shows times with values, and in a phone's, which shows values alone.
"""

import dataclasses
import itertools
from collections.abc import Sequence

import numpy as np

# In pixels, as the stylesheet has them.
_FIGURES = (540, 288)  # the narrowest figure that shows times, and a phone's
_MARGIN = 26
_MOST_FOR_NAMES = 0.32  # of a figure's width
_CHARACTER = 7.6
_LINE = 14
_TIERS = (7, 22, 38, 54, 70, 86, 102, 118)  # from a mark to the near edge of its label
_DOT = 5
_INK_STEP = 5
_MOST_INK = 1000  # points along one line
# Costs, in the same unit as a square pixel of overlap between two labels.
_PER_PIXEL_AWAY = 0.5
_OFF_CENTRE = 4
_PER_POINT_HIDDEN = 4
_OUTSIDE = 2


@dataclasses.dataclass(frozen=True)
class Label:
    left: float  # the mark's place, from 0 to 1
    top: float
    value: str
    detail: str = ""  # a second line, which narrow plots leave out


@dataclasses.dataclass(frozen=True)
class Offset:
    shift: float  # the share of the label's width that lies left of the mark
    away: int  # pixels below the mark, or above it if negative


_OFFSETS = [
    Offset(shift, side * away)
    for away, side, shift in itertools.product(_TIERS, (-1, 1), (0.5, 0.0, 1.0))
]
_SHIFTS, _AWAY = np.array([(offset.shift, offset.away) for offset in _OFFSETS]).T


def width(text: str) -> float:
    return _CHARACTER * len(text) + 4


def plot_widths(longest_name: int) -> tuple[float, float]:
    """What is left of a wide and a narrow figure, beside names of this many characters."""
    wide, narrow = (
        figure - _MARGIN - min(_CHARACTER * longest_name, _MOST_FOR_NAMES * figure - 10)
        for figure in _FIGURES
    )
    return wide, narrow


def ink(left: np.ndarray, top: np.ndarray, height: float) -> np.ndarray:
    """[points, 2]: places at even distances along a line."""
    known = np.isfinite(top)
    left, top = left[known], top[known]
    run = np.hypot(
        np.diff(left, prepend=0) * _FIGURES[0], np.diff(top, prepend=0) * height
    ).cumsum()
    along = np.linspace(run[0], run[-1], min(int(run[-1] / _INK_STEP) + 1, _MOST_INK))
    return np.stack([np.interp(along, run, left), np.interp(along, run, top)], axis=1)


def place(
    labels: Sequence[Label], widths: tuple[float, float], height: float, inked: np.ndarray
) -> list[Offset]:
    """`inked` is [points, 2]: the places that a label had better not hide."""
    costs = np.tile(_PER_PIXEL_AWAY * abs(_AWAY) + _OFF_CENTRE * (_SHIFTS != 0.5), (len(labels), 1))
    layouts = []
    for plot_width, wide in zip(widths, (True, False), strict=True):
        scale = np.array([plot_width, height])
        boxes = np.array([_boxes(label, scale, wide) for label in labels])  # [label, offset, 4]
        marks = np.array([(label.left, label.top) for label in labels]) * scale
        dots = np.hstack([marks - _DOT, marks + _DOT])
        points = np.hstack([inked * scale, inked * scale + 1])
        inside = _shared(boxes, np.array([[-6, -6, plot_width + 12, height + 2]]))[..., 0]
        costs += _OUTSIDE * ((boxes[..., 2:] - boxes[..., :2]).prod(-1) - inside)
        for n, own in enumerate(boxes):
            costs[n] += _shared(own, dots).sum(-1)
            costs[n] += _PER_POINT_HIDDEN * _shared(own, points).sum(-1) if wide else 0
        layouts.append(boxes)
    chosen: dict[int, int] = {}
    # In the second round, early labels can make way for later ones.
    for n in 2 * list(range(len(labels))):
        chosen.pop(n, None)
        others = (list(chosen), list(chosen.values()))
        clashes = sum(_shared(boxes[n], boxes[others]).sum(-1) for boxes in layouts)
        chosen[n] = int(np.argmin(costs[n] + 3 * clashes))
    return [_OFFSETS[chosen[n]] for n in range(len(labels))]


def _boxes(label: Label, scale: np.ndarray, wide: bool) -> np.ndarray:
    """[offset, 4]: the left, top, right and bottom of the label at each offset."""
    lines = [line for line in (label.value, label.detail * wide) if line]
    across, down = max(map(width, lines), default=0), _LINE * len(lines)
    left = label.left * scale[0] - _SHIFTS * across
    top = label.top * scale[1] + _AWAY - down * (_AWAY < 0)
    return np.stack([left, top, left + across, top + down], axis=1)


def _shared(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """[..., other]: the area that each box shares with each of the others."""
    near = np.maximum(boxes[..., None, :2], others[:, :2])
    far = np.minimum(boxes[..., None, 2:], others[:, 2:])
    return np.maximum(far - near, 0).prod(-1)
