"""Where the labels of marks go, so that they hide neither each other nor much of the line.

A plot's width is the reader's to choose. Each label therefore takes a place that is free both in
the narrowest plot that shows times with values, and in a phone's, which shows values alone.
"""

import dataclasses
import itertools
from collections.abc import Sequence

import numpy as np

# In pixels, as the stylesheet has them.
WIDTHS = (460, 200)
_CHARACTER = 6.8
_LINE = 14
_TIERS = (7, 22, 38, 54, 70, 86, 102, 118)  # from a mark to the near edge of its label
_DOT = 5
# Costs, in the same unit as a square pixel of overlap between two labels.
_PER_PIXEL_AWAY = 0.5
_OFF_CENTRE = 4
_PER_POINT_HIDDEN = 1.5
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
    return _CHARACTER * len(text) + 6


def place(labels: Sequence[Label], height: float, ink: np.ndarray) -> list[Offset]:
    """`ink` is [points, 2]: the left and top of points along the lines."""
    costs = np.tile(_PER_PIXEL_AWAY * abs(_AWAY) + _OFF_CENTRE * (_SHIFTS != 0.5), (len(labels), 1))
    layouts = []
    for plot_width in WIDTHS:
        scale, wide = np.array([plot_width, height]), plot_width == WIDTHS[0]
        boxes = np.array([_boxes(label, scale, wide) for label in labels])  # [label, offset, 4]
        marks = np.array([(label.left, label.top) for label in labels]) * scale
        costs += _shared(boxes, np.hstack([marks - _DOT, marks + _DOT])).sum(-1)
        inside = _shared(boxes, np.array([[-6, -4, plot_width + 10, height]]))[..., 0]
        costs += _OUTSIDE * ((boxes[..., 2:] - boxes[..., :2]).prod(-1) - inside)
        if wide:
            points = np.hstack([ink * scale, ink * scale + 1])
            costs += _PER_POINT_HIDDEN * _shared(boxes, points).sum(-1)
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
