"""Items gathered by a key."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
Key = TypeVar("Key")


def by_key(items: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    """Keys and items keep the order in which they came."""
    groups: dict[Key, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
