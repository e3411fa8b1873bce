"""Where the labels of marks go, so that they hide neither each other nor much of the line.

A plot's width is the reader's to choose. Each label therefore gets two places: one in the narrowest
plot that shows times with values, and one in a phone's, which shows values alone. A label that has
no room near its mark is shy: it shows only while its sentence is lit, and the others then hide.
"""

import dataclasses
import itertools
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# In pixels, as the stylesheet has them.
_FIGURES = (1000, 540, 288)  # the widest figure, the narrowest that shows times, and a phone's
_MARGIN = 26
_MOST_FOR_NAMES = 0.38  # of a figure's width
_CHARACTER = 7.6  # of a name
_NARROW, _USUAL, _BROAD = 4.8, 8.4, 12.4  # bold characters of DejaVu Sans, a wide system font
_LINE = 14
_TIERS = range(7, 240, 16)  # from a mark to the near edge of its label
_NEAR = 55  # Only a shy label goes further.
_DOT = 5
_INK_STEP = 5
_MOST_INK = 1000  # points along one line
# Costs, set by eye on real series.
_PER_PIXEL_AWAY = 1.2
_PER_PIXEL_ASTRAY = 8  # by which a label is nearer to another mark than to its own
_OFF_CENTRE = 3
_PER_POINT_HIDDEN = 4
_PER_POINT_BEFORE = 15
_PER_PIXEL_ABOVE = 0.3  # The plot moves down to make room there.
_CLASH = 5  # for each square pixel of a label or a mark that a stem crosses
_BARRED = 1e6


@dataclasses.dataclass(frozen=True)
class Label:
    left: float  # the mark's place, from 0 to 1
    top: float
    classes: str
    citing: Sequence[int]  # the sentences that light it
    value: str
    detail: str = ""  # a second line, which narrow plots leave out


class Offset(NamedTuple):
    shift: float  # the share of the label's width that lies left of the mark
    away: int  # pixels below the mark, or above it if negative; 0 for a label beside it
    shy: bool


_SHIFTS, _AWAY = np.array(
    [
        *((s, side * away) for away, side, s in itertools.product(_TIERS, (-1, 1), (0.5, 0, 1))),
        *((shift, 0) for shift in (-0.15, 1.15)),
    ]
).T


def width(text: str) -> float:
    def of(letter: str) -> float:
        if letter in "mwMW%…" or unicodedata.east_asian_width(letter) in "WF":
            return _BROAD
        return _NARROW if letter.isspace() or letter in ".,:ijl" else _USUAL + letter.isupper()

    return sum(map(of, text)) + 4


def plot_widths(longest_name: int) -> list[float]:
    """What is left of each of the figures, beside names of this many characters."""
    return [
        figure - _MARGIN - min(_CHARACTER * longest_name, _MOST_FOR_NAMES * figure - 10)
        for figure in _FIGURES
    ]


def ink(left: np.ndarray, top: np.ndarray, height: float) -> np.ndarray:
    """[points, 2]: places at even distances along a line."""
    known = np.isfinite(top)
    left, top = left[known], top[known]
    steps = np.diff(left, prepend=left[0]) * _FIGURES[1], np.diff(top, prepend=top[0]) * height
    run = np.hypot(*steps).cumsum()
    along = np.linspace(0, run[-1], min(int(run[-1] / _INK_STEP) + 1, _MOST_INK))
    return np.stack([np.interp(along, run, left), np.interp(along, run, top)], axis=1)


def place(
    labels: Sequence[Label],
    size: tuple[float, float],
    widest: float,
    inked: np.ndarray,
    signs: Sequence[float],
) -> tuple[list[Offset], int]:
    """Each label's offset, and the pixels that they need above the plot.

    `size` is the plot's, which may grow to `widest`. `inked` is [points, 2]: places that a label
    had better not hide. `signs` are the lefts of the arrows at the top of the plot.
    """
    marks = np.array([(label.left, label.top) for label in labels]) * size
    laid = [_boxes(label, x, y, size[0]) for label, (x, y) in zip(labels, marks, strict=True)]
    shifts, boxes = map(np.array, zip(*laid, strict=True))
    stems = np.array([_stems(*mark) for mark in marks])  # like `boxes`, [label, offset, 4]
    dots, points = np.hstack([marks - _DOT, marks + _DOT]), np.hstack([inked * size] * 2)
    points[:, 2:] += 1
    arrows = np.outer(signs, [size[0], 0, size[0], 0]) + np.array([[-8, 0, 8, _LINE + 2]])
    costs = _PER_PIXEL_ABOVE * np.maximum(-boxes[..., 1], 0)
    costs += _PER_PIXEL_AWAY * abs(_AWAY) + _OFF_CENTRE * (_SHIFTS != 0.5)
    costs += _BARRED**2 * (boxes[..., 3] > size[1] + 4)  # The ticks are there.
    for n, own in enumerate(boxes):
        middles = (own[:, None, :2] + own[:, None, 2:]) / 2
        distances = np.linalg.norm(middles - marks, axis=-1)
        costs[n] += _PER_PIXEL_ASTRAY * (distances[:, n] - distances.min(1))
        costs[n] += _PER_POINT_HIDDEN * _shared(own, points) + _CLASH * _shared(own, arrows)
        costs[n] += _CLASH * _shared(stems[n], np.delete(dots, n, axis=0))
        costs[n] += _BARRED * (_shared(own, dots) > 0)
        # A line that runs into a figure from the left would read as a minus sign.
        before = own[:, [0, 1, 0, 1]] + np.array([-8, 4, 2, _LINE - 4])
        costs[n] += _PER_POINT_BEFORE * _shared(before, points)
        costs[n] += _BARRED * (_AWAY == 0) * labels[n].classes.startswith("figure")
    chosen: dict[int, int] = {}

    def covers(n: int, others: list[int]) -> np.ndarray:
        """Whether each offset overlaps one of the others, at any width of the plot."""
        theirs = boxes[others, [chosen[other] for other in others]]
        drift = (marks[others, 0] - marks[n, 0]) * (widest / size[0] - 1)
        theirs[:, 0] += np.minimum(drift, 0)
        theirs[:, 2] += np.maximum(drift, 0)
        return _shared(boxes[n], theirs) > 0

    def choose(n: int, others: list[int], barred: np.ndarray | bool) -> None:
        theirs = others, [chosen[other] for other in others]
        crossed = _shared(boxes[n], stems[theirs]) + _shared(stems[n], boxes[theirs])
        barred = _BARRED * barred + _BARRED**2 * covers(n, others)
        chosen[n] = int(np.argmin(costs[n] + _CLASH * crossed + barred))

    # In later rounds, early labels can make way for later ones.
    for n in min(len(labels), 3) * list(range(len(labels))):
        choose(n, [other for other in chosen if other != n], abs(_AWAY) > _NEAR)
    shown: list[int] = []
    for n, own in chosen.items():
        if abs(_AWAY[own]) <= _NEAR and costs[n, own] < _BARRED and not covers(n, shown)[own]:
            shown.append(n)
    placed = list(shown)
    for n in sorted(chosen.keys() - shown):
        choose(n, [m for m in placed if {*labels[m].citing} & {*labels[n].citing}], False)
        placed.append(n)
    offsets = [Offset(shifts[n, own], int(_AWAY[own]), n not in shown) for n, own in chosen.items()]
    return offsets, max(round(-min(boxes[n, own, 1] for n, own in chosen.items())), 0)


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


def _boxes(label: Label, x: float, y: float, plot_width: float) -> tuple[np.ndarray, np.ndarray]:
    """The shifts that keep it in the plot, and [offset, 4]: its left, top, right and bottom."""
    across = max(width(label.value), 0.85 * width(label.detail))  # The detail's type is smaller.
    down = _LINE * (2 if label.detail else 1)
    shifts = np.clip(_SHIFTS, 1 - (plot_width + 12 - x) / across, (x + 4) / across).round(2)
    left, top = x - shifts * across, y + _AWAY - down * (1 - np.sign(_AWAY)) / 2
    return shifts, np.stack([left, top, left + across, top + down], axis=1)


def _stems(x: float, y: float) -> np.ndarray:
    ends = y + np.minimum(_AWAY, 0), y + np.maximum(_AWAY, 0)
    return np.stack([0 * _AWAY + x - 1, ends[0], 0 * _AWAY + x + 1, ends[1]], axis=1)


def _shared(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The area that each box shares with the others, added up."""
    near = np.maximum(boxes[..., None, :2], others[:, :2])
    sides = np.maximum(np.minimum(boxes[..., None, 2:], others[:, 2:]) - near, 0)
    return (sides[..., 0] * sides[..., 1]).sum(-1)
