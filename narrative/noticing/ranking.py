"""What comes first, among findings, periods or incidents, and which of them belong together."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypeVar

from narrative.errors import InputError
from narrative.plan import Severity

_GRAVITY = {None: 0, Severity.NOTE: 1, Severity.ALERT: 2}


class Ranked(Protocol):
    @property
    def severity(self) -> Severity | None: ...

    @property
    def surprise(self) -> float: ...


T = TypeVar("T")
RankedT = TypeVar("RankedT", bound=Ranked)


def gravity(severity: Severity | None) -> int:
    return _GRAVITY[severity]


def alert_if(condition: object) -> Severity:
    return Severity.ALERT if condition else Severity.NOTE


def gravest(severities: Iterable[Severity | None]) -> Severity | None:
    return max(severities, key=gravity, default=None)


def check_limits(most_unusual: int | None, threshold: float | None) -> None:
    if most_unusual is not None and most_unusual < 1:
        raise InputError(f"--most_unusual is {most_unusual}. Give 1 or more.")
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"The threshold {threshold} is not a probability. Give one from 0 to 1.")


def ranked(items: Iterable[RankedT], most: int | None = None) -> list[RankedT]:
    """Alerts, then notes, then the rest, each with the most surprising first. Ties keep order."""
    check_limits(most, None)
    return sorted(items, key=lambda one: (-gravity(one.severity), -one.surprise))[:most]


def episodes(items: Iterable[T], span: Callable[[T], tuple[Any, Any]], gap: Any) -> list[list[T]]:
    """The items in time order, joined where their spans overlap or lie at most `gap` apart.

    >>> episodes([(7, 8), (0, 5), (1, 2), (5, 6)], lambda one: one, gap=0)
    [[(0, 5), (1, 2), (5, 6)], [(7, 8)]]
    """
    joined: list[list[T]] = []
    reach: Any = None
    for item in sorted(items, key=lambda one: span(one)[0]):
        start, end = span(item)
        if joined and start - reach <= gap:
            joined[-1].append(item)
            reach = max(reach, end)
        else:
            joined.append([item])
            reach = end
    return joined
