"""SYNTH (§4.2) made afresh from a seed: 14 classes, any length, with templated captions.

The shapes are fitted to the authors' files, whose slopes are far steeper than their appendix
says. A shape is drawn on their grid of 12 points, then stretched to the length asked for.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from narrative.errors import InputError
from truce_jax.data.corpus import Example
from truce_jax.data.templates import write_caption


class SynthClass(NamedTuple):
    pattern: str  # increase, decrease, peak or trough
    place: str  # throughout, beginning, middle or end


_PLACES = ("beginning", "middle", "end")
CLASSES: tuple[SynthClass, ...] = (  # indexed by the authors' class number
    *(SynthClass(p, place) for p in ("increase", "decrease") for place in ("throughout", *_PLACES)),
    *(SynthClass(p, place) for p in ("peak", "trough") for place in _PLACES),
)
PAPER_CLASSES = (1, 2, 3, 5, 6, 7)
MIN_LENGTH = 5  # With fewer points, a peak has no three places to be in.

_LAST = 11  # the last index of the authors' grid
_NOISE = 2
_CAPTIONS_A_SERIES = 3
# Every (first, last) index of a trend in the files: two to four steps.
_TRENDS = {
    "beginning": [(0, 2), (0, 3), (0, 4)],
    "middle": [(a, b) for a in range(3, 7) for b in range(a + 2, min(a + 4, 9) + 1)],
    "end": [(a, b) for a in range(7, 10) for b in range(a + 2, _LAST + 1)],
}
# The (first, turning, last) index of a peak or a trough. A repeat makes it likelier.
_TURNS = {
    "beginning": [(0, turn, last) for turn in (1, 2, 2, 3) for last in (4, 5)],
    "middle": [(3, turn, 8) for turn in (4, 5, 5, 5, 6, 6, 7)],
    "end": [(first, turn, _LAST) for first in (6, 7) for turn in (8, 8, 8, 9, 9, 10)],
}
# Where on the axis the files have the centre of a trend, or the turning point.
_CENTRES = {"beginning": (0.0, 0.3), "middle": (0.36, 0.69), "end": (0.72, 1.0)}


def generate(
    count: int, *, length: int = 12, classes: Iterable[int] = range(14), seed: int = 0
) -> tuple[Example, ...]:
    """`count` series that take the classes in turn. A larger count only adds to the end."""
    labels = checked_classes(classes)
    if not labels:
        raise InputError("There are no classes to generate. Give at least one, from 0 to 13.")
    if length < MIN_LENGTH:
        raise InputError(f"Generated series need at least {MIN_LENGTH} points, not {length}.")
    random = np.random.default_rng(seed)
    examples = []
    for index in range(count):
        label = labels[index % len(labels)]
        pattern, place = CLASSES[label]
        series = _draw_series(pattern, place, length, random)
        captions = tuple(write_caption(pattern, place, random) for _ in range(_CAPTIONS_A_SERIES))
        examples.append(
            Example(id=f"generated/{index:06}", series=series, captions=captions, label=label)
        )
    return tuple(examples)


def checked_classes(classes: Iterable[int]) -> tuple[int, ...]:
    labels = tuple(classes)
    for label in labels:
        if label not in range(len(CLASSES)):
            raise InputError(f"{label!r} is not a SYNTH class. They are numbered from 0 to 13.")
    return tuple(int(label) for label in labels)


def _draw_series(pattern: str, place: str, length: int, random: np.random.Generator) -> np.ndarray:
    if place == "throughout":  # These have no noise in the files.
        knots = np.array([0, length - 1])
        heights = np.array([0, _LAST * random.integers(3, 9)])
        floor = random.integers(1, 9)
    elif pattern in ("increase", "decrease"):
        steps, knots = _draw_knots(_TRENDS[place], place, length, random)
        heights = np.array([0, steps * random.integers(8, 17)])
        floor = random.integers(1, 21)
    else:
        _, knots = _draw_knots(_TURNS[place], place, length, random)
        top = random.integers(34, 79)
        before, after = random.permutation([0, top * random.uniform(0, 0.55)])
        heights = np.array([before, top, after])
        floor = random.integers(1, 21)
    if pattern in ("decrease", "trough"):
        heights = heights.max() - heights

    times = np.arange(length)
    series = floor + np.interp(times, knots, heights)
    flat = (times < knots[0]) | (times > knots[-1])
    series += flat * random.integers(-_NOISE, _NOISE + 1, length)
    if length <= _LAST + 1:  # On a long series, rounding would turn a slope into stairs.
        series = series.round()
    return series.clip(0, 100).astype(np.float32)


def _draw_knots(
    choices: Sequence[tuple[int, ...]], place: str, length: int, random: np.random.Generator
) -> tuple[int, np.ndarray]:
    """A shape's width on the authors' grid, and the indices at which it bends in the series."""
    low, high = _CENTRES[place]
    while True:  # On a short series, rounding can merge two bends or move them to another place.
        on_grid = np.array(choices[int(random.integers(len(choices)))])
        knots = (on_grid * (length - 1) / _LAST).round().astype(int)
        if (np.diff(knots) > 0).all() and low <= np.median(knots) / (length - 1) <= high:
            return int(on_grid[-1] - on_grid[0]), knots
