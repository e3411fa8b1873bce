"""Stretches of time: how far one reaches, and which belong together."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def joined(items: Iterable[T], span: Callable[[T], tuple[Any, Any]], gap: Any) -> list[list[T]]:
    """The items in time order, grouped where their spans overlap or lie at most `gap` apart.

    >>> joined([(7, 8), (0, 5), (1, 2), (5, 6)], lambda one: one, gap=0)
    [[(0, 5), (1, 2), (5, 6)], [(7, 8)]]
    """
    groups: list[list[T]] = []
    reach: Any = None
    for item in sorted(items, key=lambda one: span(one)[0]):
        start, end = span(item)
        if groups and start - reach <= gap:
            groups[-1].append(item)
            reach = max(reach, end)
        else:
            groups.append([item])
            reach = end
    return groups


def above(values: np.ndarray, window: slice, bar: float, patience: float) -> tuple[int, int]:
    """The start and stop of the run that stays above a bar, around the best of it in a `window`.

    It runs through lapses that cost up to `patience`, at 1 for each value of 0 or less.

    >>> above(np.array([0.0, 2, 0, 3, 0, 0, 0, 4, 4]), slice(2, 5), bar=1, patience=2)
    (3, 4)
    """
    # No value counts for much, and a missing one for almost nothing.
    gains = np.nan_to_num(np.clip(values, 0, 4 * bar) / bar - 1, nan=-0.05)
    totals = np.cumsum(gains[window])
    runs = totals - np.minimum(np.minimum.accumulate(totals), 0) + (gains[window] > 0)
    core = window.start + int(runs.argmax())
    return core - _reach(gains[:core][::-1], patience), core + 1 + _reach(
        gains[core + 1 :], patience
    )


def _reach(gains: np.ndarray, patience: float) -> int:
    totals = np.cumsum(np.append(0, gains))
    given_up = np.append(np.maximum.accumulate(totals) - totals > patience, True).argmax()
    return int(totals[:given_up].argmax())
