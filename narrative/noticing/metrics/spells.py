"""Where a trouble's own spells begin and end, within the stretch in which it was noticed."""

import math
from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from narrative.analysis import robust, spans
from narrative.noticing.metrics.departures import Departures

# These are judgements.
LAPSE = 2  # slots; so short a return to normal ends no spell
_CALM = 0.2  # the share of a departure that may lie outside its spells
_FOOT = 0.125  # of a spell's height, below which a value is no part of it
T = TypeVar("T")


def within(
    slots: range, sign: int, departures: Departures, least: float, score: float
) -> list[range]:
    """The spells that score above `least` by themselves, the largest first.

    There are none where much of the departure lies outside them, as it does in a faint one.
    Where periods are hours, it is enough that the largest earns the whole `score`. With days,
    that cost a window of the Numenta benchmark.
    """
    size, left = departures.grid.size, sign * departures.left[slots]
    spike, brief, long = departures.typical[[0, 1, -3], slots.start // size]
    runs = [run for run in robust.runs(left > spike / 2) if left[run].max() > spike]
    if not runs:
        return []
    largest, *others = sorted(runs, key=lambda run: -left[run].sum())
    own = (departures.strongest(slots[run.start : run.stop], sign) for run in others)
    runs = [largest, *(run for run, it in zip(others, own, strict=True) if it.score > least)]
    calm = np.delete(left, np.concatenate(runs))
    alone = departures.strongest(slots[largest.start : largest.stop], sign).score >= score
    stark = alone and departures.grid.within_days
    raised = robust.mean(calm) > (brief if stark or len(calm) < size / 4 else long)
    if raised or (not stark and np.nansum(calm) > _CALM * np.nansum(left)):
        return []
    cores = (_core(left, run, spike) for run in runs)
    groups = unbroken(cores, lambda run: (run.start, run.stop), LAPSE)
    found = (slice(group[0].start, group[-1].stop) for group in groups)
    return [slots[one] for one in sorted(found, key=lambda one: -np.nansum(left[one]))]


def unbroken(
    items: Iterable[T], span: Callable[[T], tuple[int, int]], least: int, most: float = math.inf
) -> list[list[T]]:
    """Joins spells across a lull of `least`, or of half their mean length up to `most`.

    >>> unbroken([(0, 8), (10, 12), (15, 17)], lambda one: one, least=1)
    [[(0, 8), (10, 12)], [(15, 17)]]
    """

    def reach(one: T) -> tuple[float, float]:
        start, end = span(one)
        slack = max(min((end - start) / 2, most), least) / 2
        return start - slack, end + slack

    return [sorted(group, key=span) for group in spans.joined(items, reach, 0)]


def _core(left: np.ndarray, run: range, spike: float) -> range:
    """A run less the ends that are nothing beside its height."""
    own = left[run]
    high = np.flatnonzero(own >= _FOOT * np.median(own[own > spike]))
    return run[high[0] : high[-1] + 1]
