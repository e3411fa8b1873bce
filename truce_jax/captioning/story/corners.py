"""Where to cut a line so as to tell it: at its steps, and at the corners that stand out.

Corners are found from the top down, by line simplification (Douglas and Peucker, 1973), and the
least of them are then dropped until the story is short enough.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from truce_jax.captioning.story.shape import Shape
from truce_jax.captioning.story.trace import noise_of

LEAST = 0.1  # A corner lies this share of the chart's height off the line, as readers' corners do.
GREAT = 0.5
LATEST = 1.5  # The last turn counts this much more, since it leads to the present.
LEVEL = 0.07  # A move of less than this share has no direction.
PACE = 2.0  # A move goes on "faster" or "more slowly" if its pace changes by this factor.
_CANDIDATES = 12
_NOISE_WIDTHS = 3.0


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
    return max(LEAST * (1.5 if shape.block > 1 else 1), _NOISE_WIDTHS * noise_of(shape.judged))


def pullback(heights: np.ndarray) -> float:
    """The furthest that a move goes back against its direction."""
    forward = heights * math.copysign(1, heights[-1] - heights[0])
    return float((np.maximum.accumulate(forward) - forward).max())


class _Cutter:
    def __init__(self, shape: Shape, room: Room) -> None:
        self.shape, self.room = shape, room
        self.least = least_of(shape)
        self.boundaries = np.searchsorted(shape.places, shape.boundaries)
        self.steps = {
            int(np.searchsorted(shape.places, place)): size
            for place, size in shape.steps.items()
            if room.every_phase or size >= self.least
        }
        self.knots = sorted({0, len(shape.places) - 1, *self.steps, *(k - 1 for k in self.steps)})
        if room.every_phase:
            self.knots = sorted({*self.knots, *self.boundaries.tolist()})
        self.kept = set(self.knots) if room.every_phase else set()

    def cut(self) -> list[int]:
        for heights in {id(scale): scale for scale in self._scales}.values():
            self._simplify(heights)
        while True:
            self._move_turns_to_extremes()
            weights = self._weights()
            if not weights:
                return self.knots
            knot = min(weights, key=weights.__getitem__)
            needed = GREAT if len(weights) > self.room.usual else self.least
            if len(weights) <= self.room.most and weights[knot] >= needed:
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

    def _simplify(self, heights: np.ndarray) -> None:
        """Adds the point furthest from the line, or a phase's start that is nearly as far."""
        for _ in range(_CANDIDATES):
            knots = self.knots
            line = np.interp(self.shape.time, self.shape.time[knots], heights[knots])
            distance = np.abs(heights - line)
            distance[self.boundaries] *= 1.25
            if distance.max() < self.least:
                return
            self.knots = sorted([*knots, int(distance.argmax())])

    def _direction(self, first: int, last: int) -> int:
        change = max((scale[last] - scale[first] for scale in self._scales), key=abs)
        return 0 if abs(change) < LEVEL else int(np.sign(change))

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
            if way * (heights[extreme] - heights[knot]) > (0 if first * second else LEAST):
                self.knots[n] = extreme
                self.kept |= {extreme} if knot in self.kept else set()

    def _weights(self) -> dict[int, float]:
        """How much each step and corner stands out, of those that may be dropped."""
        weights = {knot: size for knot, size in self.steps.items() if knot not in self.kept}
        for before, knot, after in zip(self.knots, self.knots[1:], self.knots[2:], strict=False):
            if knot not in self.kept and knot not in self.steps and knot + 1 not in self.steps:
                weights[knot] = self._weight(before, knot, after)
        return weights

    def _weight(self, before: int, knot: int, after: int) -> float:
        off = [self._off_line(scale, before, after)[knot - before] for scale in self._scales]
        first, second = self._direction(before, knot), self._direction(knot, after)
        if first * second <= 0:
            latest = after == self.knots[-1] and max(off) >= self.least
            return float(max(off)) * (LATEST if latest else 1)
        return float(off[0]) if self._changes_pace(before, knot, after) else 0.0

    def _changes_pace(self, *knots: int) -> bool:
        """Whether two clean moves the same way meet in a kink, rather than on a smooth curve."""
        time, heights = self.shape.time, self.shape.judged
        paces = []
        for first, last in itertools.pairwise(knots):
            size = abs(heights[last] - heights[first])
            if pullback(heights[first : last + 1]) > size / 2:
                return False
            paces.append(size / (time[last] - time[first]))
        part = slice(knots[0], knots[-1] + 1)
        along = (time[part] - time[knots[1]]) / np.ptp(time[part])
        kink, curve = (_misfit(along, bend, heights[part]) for bend in (abs(along), along**2))
        return max(paces) >= PACE * min(paces) and kink <= curve + 1e-9


def _misfit(along: np.ndarray, bend: np.ndarray, heights: np.ndarray) -> float:
    terms = np.stack([np.ones_like(along), along, bend], axis=1)
    return float(np.std(heights - terms @ np.linalg.lstsq(terms, heights)[0]))
