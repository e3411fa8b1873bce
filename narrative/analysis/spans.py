"""Stretches of time that belong together."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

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
