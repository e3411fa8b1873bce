"""Where to cut a line so as to tell it: at its steps, and at the corners that stand out.

The candidates are the starts of the phases, the extremes, and the corners that line simplification
finds. The least of them are dropped one by one, until the story is short enough.
"""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from truce_jax.captioning.story.shape import Shape
from truce_jax.captioning.story.trace import FEW_POINTS, noise_of
from truce_jax.series.corners import simplify

# Sizes are shares of the chart's height. docs/captions.md says where each came from.
LEAST = 0.1  # how far off the line a corner lies
GREAT = 0.5
LEVEL = 0.07  # A smaller move has no direction.
PACE = 2.0  # A move goes on "faster" or "more slowly" if its pace changes by this factor.
# The highest and lowest turns, the last turn, and the start of a phase count so much more.
_EXTREME, _LATEST, _BOUNDARY = 2.0, 1.5, 1.25
_NOISE_WIDTHS = 3.0
_CANDIDATES = 12


class Room(NamedTuple):
    """How many corners a story may have."""

    usual: int
    most: int  # Those beyond the usual number must stand out by `GREAT`.
    every_phase: bool = False


def corners(shape: Shape, room: Room) -> list[int]:
    """Indices into `shape`, from its first to its last. A step has one on either side."""
    if len(shape.places) < 3:
        return list(range(len(shape.places)))
    return _Cutter(shape, room).cut()


def least_of(shape: Shape) -> float:
    """The smallest change that stands out. Within a thick band, it takes half as much again."""
    noise = noise_of(shape.judged) if shape.places[-1] >= FEW_POINTS else 0
    return max(LEAST, _NOISE_WIDTHS * noise) * (1.5 if shape.block > 1 else 1)


def pullback(heights: np.ndarray) -> float:
    """The furthest that a move goes back against its direction."""
    forward = heights * math.copysign(1, heights[-1] - heights[0])
    return float((np.maximum.accumulate(forward) - forward).max())


class _Cutter:
    def __init__(self, shape: Shape, room: Room) -> None:
        self.shape, self.room = shape, room
        self.least = least_of(shape)
        self.boundaries = set(np.searchsorted(shape.places, shape.boundaries).tolist())
        self.steps = {
            int(np.searchsorted(shape.places, place)): size
            for place, size in shape.steps.items()
            if room.every_phase or size >= self.least
        }
        self.knots = sorted({0, len(shape.places) - 1, *self.steps, *(k - 1 for k in self.steps)})
        if room.every_phase:
            self.knots = sorted({*self.knots, *self.boundaries})
        self.extremes = {int(shape.heights.argmin()), int(shape.heights.argmax())}
        self._weight = functools.cache(self._weigh)
        self.kept = set(self.knots) if room.every_phase else set()

    def cut(self) -> list[int]:
        found = {*self.knots, *self.extremes, *self.boundaries}
        for heights in self._scales:
            if height := np.ptp(heights):
                found.update(simplify(heights, self.shape.time, _CANDIDATES, self.least / height))
        self.knots = sorted(found)
        while True:
            self._move_turns_to_extremes()
            weights = self._weights()
            if not weights:
                return self.knots
            knot = min(weights, key=weights.__getitem__)
            # A step costs one clause, and a second unless the level then holds.
            count = len(weights) + sum(
                first in weights and first in self.steps and bool(self._direction(first, last))
                for first, last in itertools.pairwise(self.knots)
            )
            needed = GREAT if count > self.room.usual else self.least
            if count <= self.room.most and weights[knot] >= needed:
                return self.knots
            if knot in self.steps:  # Its two sides stay for now, as corners.
                del self.steps[knot]
            else:
                self.knots.remove(knot)

    @property
    def _scales(self) -> tuple[np.ndarray, np.ndarray]:
        return self.shape.judged, self.shape.heights

    def _off_line(self, heights: np.ndarray, first: int, last: int) -> np.ndarray:
        time, part = self.shape.time, slice(first, last + 1)
        return np.abs(
            heights[part] - np.interp(time[part], time[[first, last]], heights[[first, last]])
        )

    def _direction(self, first: int, last: int) -> int:
        change = max((scale[last] - scale[first] for scale in self._scales), key=abs)
        return 0 if abs(change) < LEVEL else 1 if change > 0 else -1

    def _move_turns_to_extremes(self) -> None:
        """A rise that is followed by a fall ends at the highest point between them.

        So does one that is followed by a level stretch, if that point is clearly higher.
        """
        heights = self.shape.heights
        for n in range(1, len(self.knots) - 1):
            before, knot, after = self.knots[n - 1 : n + 2]
            first, second = self._direction(before, knot), self._direction(knot, after)
            if first == second or knot in self.steps or knot + 1 in self.steps:
                continue
            way = np.sign(first - second)
            extreme = before + 1 + int((way * heights[before + 1 : after]).argmax())
            gain = way * (heights[extreme] - heights[knot])
            off = self._off_line(heights, before, after)[[knot - before, extreme - before]]
            if gain > 0 and (first * second or (gain > LEAST and off[1] > 0.75 * off[0])):
                self.knots[n] = extreme
                self.kept |= {extreme} if knot in self.kept else set()

    def _weights(self) -> dict[int, float]:
        """How much each step and corner stands out, of those that may be dropped."""
        weights = {knot: size for knot, size in self.steps.items() if knot not in self.kept}
        for before, knot, after in zip(self.knots, self.knots[1:], self.knots[2:], strict=False):
            if knot not in self.kept and knot not in self.steps and knot + 1 not in self.steps:
                settles = self._settles(before, knot)
                weights[knot] = 0.0 if settles else self._weight(before, knot, after)
        return weights

    def _settles(self, first: int, last: int) -> bool:
        """Whether a short move is only the tail of the step before it."""
        heights, time = self.shape.heights, self.shape.time
        if first not in self.steps or time[last] - time[first] > 0.05:
            return False
        step, tail = heights[first] - heights[first - 1], heights[last] - heights[first]
        return bool(step * tail > 0 and abs(tail) < abs(step) / 2)

    def _weigh(self, before: int, knot: int, after: int) -> float:
        off = [self._off_line(scale, before, after)[knot - before] for scale in self._scales]
        if knot in self.boundaries:
            off = [_BOUNDARY * distance for distance in off]
        first, second = self._direction(before, knot), self._direction(knot, after)
        if first * second <= 0:
            latest = after == self.knots[-1] and max(off) >= self.least
            extreme = knot in self.extremes and first * second < 0
            return float(max(off)) * (_EXTREME if extreme else _LATEST if latest else 1)
        if not self._changes_pace((before, knot, after), off[0]):
            return 0.0
        return min(float(off[0]), math.nextafter(GREAT, 0))  # Only a turn earns extra room.

    def _changes_pace(self, knots: tuple[int, int, int], off: float) -> bool:
        """Whether two moves the same way meet in an elbow, or cleanly in a kink and not a curve."""
        time, heights = self.shape.time, self.shape.judged
        legs = [slice(first, last + 1) for first, last in itertools.pairwise(knots)]
        sizes = np.abs(np.diff(heights[list(knots)]))
        slow, fast = sorted(sizes / np.diff(time[list(knots)]))
        beyond = (heights - heights[knots[1]]) * np.sign(heights[knots[2]] - heights[knots[1]])
        if max(beyond[legs[0]].max(), -beyond[legs[1]].min()) > 1.5 * LEAST:
            return False  # The line turns back here, and "further" would hide that.
        if off >= GREAT / 2 and fast >= PACE**3 * slow:
            return True
        if fast < PACE * slow or ([pullback(heights[leg]) for leg in legs] > sizes / 2).any():
            return False
        part = slice(knots[0], knots[-1] + 1)
        along = (time[part] - time[knots[1]]) / np.ptp(time[part])
        bends = [along**2, along**3] if len(along) >= FEW_POINTS else [along**2]
        kink, curve = (_misfit([along, *own], heights[part]) for own in ([abs(along)], bends))
        return kink <= curve + 1e-9


def _misfit(shapes: list[np.ndarray], heights: np.ndarray) -> float:
    terms = np.stack([np.ones_like(heights), *shapes], axis=1)
    return float(np.std(heights - terms @ np.linalg.lstsq(terms, heights)[0]))
