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
# A step, the highest and lowest turns, the last turn, and a phase's start count so much more.
_STEP, _EXTREME, _LATEST, _BOUNDARY = 2.0, 2.0, 1.5, 1.25
_NOISE_WIDTHS = 3.0
_CANDIDATES = 12


class Room(NamedTuple):
    """How many corners a story may have. A step may count as one and a half."""

    usual: float
    among_few: float  # the usual number among few points, where people name more of them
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
        self.shape, self.least, self.few = shape, least_of(shape), shape.places[-1] < FEW_POINTS
        self.room = room = room._replace(usual=room.among_few) if self.few else room
        self.boundaries = set(np.searchsorted(shape.places, shape.boundaries).tolist())
        self.steps = {
            int(np.searchsorted(shape.places, place)): size
            for place, size in shape.steps.items()
            if room.every_phase or size >= self.least
        }
        self.extremes = {int(shape.heights.argmin()), int(shape.heights.argmax())}
        self._weight, self._turn = functools.cache(self._weigh), functools.cache(self._extreme)
        self._scales = (
            [shape.heights] if shape.judged is shape.heights else [shape.judged, shape.heights]
        )
        sides = {*self.steps, *(knot - 1 for knot in self.steps)}
        self.kept = sides | self.boundaries if room.every_phase else set()
        found = {0, len(shape.places) - 1, *self.extremes, *self.kept}
        if self.few:  # Each point is seen, and the sharp corners catch the eye.
            found |= self._simplified(int(room.usual), self.least)
            found |= self._simplified(room.most, GREAT)
            self.steps = {k: size for k, size in self.steps.items() if {k - 1, k} <= found}
            self.least /= 2  # A corner that won by its sharpness may lie nearer the line.
        else:
            found |= sides | self.boundaries | self._simplified(_CANDIDATES, self.least)
        self.knots = sorted(found)

    def cut(self) -> list[int]:
        while True:
            for n, knot in enumerate(self.knots[1:-1], 1):
                if knot not in self.steps and knot + 1 not in self.steps:
                    self.knots[n] = self._turn(*self.knots[n - 1 : n + 2])
                    self.kept |= {self.knots[n]} if knot in self.kept else set()
            weights = self._weights()
            if not weights:
                return self.knots
            knot = min(weights, key=weights.__getitem__)
            count = len(weights) + sum(map(self._costs_more, self.steps.keys() - self.kept)) / 2
            needed = GREAT if count > self.room.usual else self.least
            if count <= self.room.most and weights[knot] >= needed:
                return self.knots
            if knot in self.steps:  # Its two sides stay for now, as corners.
                del self.steps[knot]
            else:
                self.knots.remove(knot)

    def _costs_more(self, step: int) -> bool:
        """A step takes one clause, and a second unless the level then holds."""
        after = self.knots[min(self.knots.index(step) + 1, len(self.knots) - 1)]
        return self.few or bool(self._direction(step, after))

    def _simplified(self, most: int, least: float) -> set[int]:
        return {
            corner
            for scale in self._scales
            if (height := np.ptp(scale))
            for corner in simplify(scale, self.shape.time, most, least / height, sharp=self.few)
        }

    def _off_line(self, heights: np.ndarray, before: int, knot: int, after: int) -> float:
        time = self.shape.time
        along = (time[knot] - time[before]) / (time[after] - time[before])
        return abs(heights[knot] - heights[before] - along * (heights[after] - heights[before]))

    def _direction(self, first: int, last: int) -> int:
        change = max((scale[last] - scale[first] for scale in self._scales), key=abs)
        return 0 if abs(change) < LEVEL else 1 if change > 0 else -1

    def _extreme(self, before: int, knot: int, after: int) -> int:
        """A rise that is followed by a fall ends at the highest point between them.

        So does one that is followed by a level stretch, if that point is clearly higher.
        """
        heights = self.shape.heights
        first, second = self._direction(before, knot), self._direction(knot, after)
        way = np.sign(first - second)
        extreme = before + 1 + int((way * heights[before + 1 : after]).argmax())
        gain = way * (heights[extreme] - heights[knot])
        old, new = (self._off_line(heights, before, own, after) for own in (knot, extreme))
        clearly = gain > LEAST and new > 0.75 * old
        return extreme if gain > 0 and (first * second or clearly) else knot

    def _weights(self) -> dict[int, float]:
        """How much each step and corner stands out, of those that may be dropped."""
        weights = {k: _STEP * size for k, size in self.steps.items() if k not in self.kept}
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
        off = [self._off_line(scale, before, knot, after) for scale in self._scales]
        if knot in self.boundaries:
            off = [_BOUNDARY * distance for distance in off]
        first, second = self._direction(before, knot), self._direction(knot, after)
        if first * second <= 0:
            latest = after == self.knots[-1] and max(off) >= self.least
            extreme = knot in self.extremes and first * second < 0
            return float(max(off)) * (_EXTREME if extreme else _LATEST if latest else 1)
        if off[0] < self.least or not self._changes_pace((before, knot, after), off[0]):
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
        bends = [along**2] if self.few else [along**2, along**3]
        kink, curve = (_misfit([along, *own], heights[part]) for own in ([abs(along)], bends))
        return kink <= curve + 1e-9


def _misfit(shapes: list[np.ndarray], heights: np.ndarray) -> float:
    terms = np.stack([np.ones_like(heights), *shapes], axis=1)
    return float(np.std(heights - terms @ np.linalg.lstsq(terms, heights)[0]))
