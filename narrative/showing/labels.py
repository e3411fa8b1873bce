"""Where the labels of marks go, so that they hide neither each other nor much of the line.

A plot's width is the reader's to choose. Each label therefore gets two places: one in the narrowest
plot that shows times with values, and one in a phone's, which shows values alone.
"""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import NamedTuple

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
# Costs, set by eye on real series. A square pixel of a label outside the plot costs 1.
_PER_PIXEL_AWAY = 0.6
_OFF_CENTRE = 3
_PER_POINT_HIDDEN = 7
_PER_PIXEL_ABOVE = 0.3  # The plot moves down to make room there.
_CLASH = 5  # for each square pixel of another label or mark that a label or its stem covers


@dataclasses.dataclass(frozen=True)
class Label:
    left: float  # the mark's place, from 0 to 1
    top: float
    classes: str
    value: str
    detail: str = ""  # a second line, which narrow plots leave out


class Offset(NamedTuple):
    shift: float  # the share of the label's width that lies left of the mark
    away: int  # pixels below the mark, or above it if negative; 0 for a label beside it


_OFFSETS = [
    *(Offset(s, side * away) for away, side, s in itertools.product(_TIERS, (-1, 1), (0.5, 0, 1))),
    *(Offset(shift, 0) for shift in (-0.15, 1.15)),
]
_SHIFTS, _AWAY = np.array(_OFFSETS).T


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
    steps = np.diff(left, prepend=left[0]) * _FIGURES[0], np.diff(top, prepend=top[0]) * height
    run = np.hypot(*steps).cumsum()
    along = np.linspace(0, run[-1], min(int(run[-1] / _INK_STEP) + 1, _MOST_INK))
    return np.stack([np.interp(along, run, left), np.interp(along, run, top)], axis=1)


def place(
    labels: Sequence[Label], size: tuple[float, float], inked: np.ndarray
) -> tuple[list[Offset], int]:
    """Each label's offset, and the pixels that they need above the plot.

    `size` is the plot's, and `inked` is [points, 2]: places that a label had better not hide.
    """
    marks = np.array([(label.left, label.top) for label in labels]) * size
    boxes = np.array([_boxes(label, *mark) for label, mark in zip(labels, marks, strict=True)])
    stems = np.array([_stems(*mark) for mark in marks])  # like `boxes`, [label, offset, 4]
    dots, points = np.hstack([marks - _DOT, marks + _DOT]), np.hstack([inked * size] * 2)
    points[:, 2:] += 1
    inside = _shared(boxes, np.array([[-4, -2 * _LINE - 4, size[0] + 12, size[1] + 2]]))
    costs = (boxes[..., 2:] - boxes[..., :2]).prod(-1) - inside
    costs += _PER_PIXEL_AWAY * abs(_AWAY) + _OFF_CENTRE * (_SHIFTS != 0.5)
    costs += _PER_PIXEL_ABOVE * np.maximum(-boxes[..., 1], 0)
    for n, own in enumerate(boxes):
        costs[n] += _PER_POINT_HIDDEN * _shared(own, points)
        costs[n] += _CLASH * (_shared(own, dots) + _shared(stems[n], np.delete(dots, n, axis=0)))
    chosen: dict[int, int] = {}
    # In later rounds, early labels can make way for later ones.
    for n in min(len(labels), 3) * list(range(len(labels))):
        chosen.pop(n, None)
        others = (list(chosen), list(chosen.values()))
        clashes = _shared(boxes[n], np.concatenate([boxes[others], stems[others]]))
        chosen[n] = int(np.argmin(costs[n] + _CLASH * (clashes + _shared(stems[n], boxes[others]))))
    highest = min(boxes[n, offset, 1] for n, offset in chosen.items())
    return [_OFFSETS[chosen[n]] for n in range(len(labels))], max(round(-highest), 0)


def lanes(stretches: Sequence[tuple[float, float, str]], plot_width: float) -> list[int]:
    """For each stretch's left, right and label, the first lane above the plot that has room."""
    taken: list[tuple[int, float, float]] = []
    for left, right, label in stretches:
        # The label slides with the stretch's place, so that it never leaves the plot.
        room, middle = width(label) / plot_width, (left + right) / 2
        first, last = min(left, middle * (1 - room)), max(right, middle * (1 - room) + room)
        busy = {lane for lane, start, end in taken if start < last and first < end}
        taken.append((next(n for n in itertools.count() if n not in busy), first, last))
    return [lane for lane, _, _ in taken]


def _boxes(label: Label, x: float, y: float) -> np.ndarray:
    """[offset, 4]: the left, top, right and bottom of the label at each offset."""
    lines = [line for line in (label.value, label.detail) if line]
    across = max(width(label.value), 0.85 * width(label.detail))  # The detail's type is smaller.
    down = _LINE * len(lines)
    left, top = x - _SHIFTS * across, y + _AWAY - down * (1 - np.sign(_AWAY)) / 2
    return np.stack([left, top, left + across, top + down], axis=1)


def _stems(x: float, y: float) -> np.ndarray:
    ends = y + np.minimum(_AWAY, 0), y + np.maximum(_AWAY, 0)
    return np.stack([0 * _AWAY + x - 1, ends[0], 0 * _AWAY + x + 1, ends[1]], axis=1)


def _shared(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The area that each box shares with the others, added up."""
    near = np.maximum(boxes[..., None, :2], others[:, :2])
    sides = np.maximum(np.minimum(boxes[..., None, 2:], others[:, 2:]) - near, 0)
    return (sides[..., 0] * sides[..., 1]).sum(-1)
