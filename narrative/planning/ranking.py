"""The one ranking: of findings, of incidents, and of whole texts."""

import heapq
from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from narrative.claims.findings import Finding, Severity, gravity

ALERTS_START_AT = 100.0
_MOST_OF_THE_ORDINARY = 0.98


class Ranked(Protocol):
    @property
    def severity(self) -> Severity | None: ...

    @property
    def surprise(self) -> float: ...


RankedT = TypeVar("RankedT", bound=Ranked)


def ranked(items: Iterable[RankedT], most: int | None = None) -> list[RankedT]:
    """Alerts, then notes, then the rest, each with the most surprising first. Ties keep order."""
    # No more than the `most` are ever held, which matters where each is a whole period's findings.
    return sorted(items, key=_place) if most is None else heapq.nsmallest(most, items, key=_place)


def _place(one: Ranked) -> tuple[int, float]:
    return -gravity(one.severity), -one.surprise


def surprise_of(findings: Sequence[Finding], overlap: float = 0.0) -> float:
    """That of findings told together: under 1 if ordinary, and over 100 only with an alert.

    `overlap` is how far the lesser findings only repeat the gravest one. It is 0 for a person's
    separate troubles, which add up, and nearly 1 for the many signs of one outage.
    """

    def total(severity: Severity) -> float:
        own = [one.surprise for one in findings if one.severity is severity]
        return overlap * max(own, default=0.0) + (1 - overlap) * sum(own)

    alerts, notes = total(Severity.ALERT), total(Severity.NOTE)
    if any(one.severity is Severity.ALERT for one in findings):
        return ALERTS_START_AT + alerts + (1 - overlap) * notes / 10
    if notes:
        return ALERTS_START_AT * notes / (ALERTS_START_AT + notes)
    return min(max((one.surprise for one in findings), default=0.0), _MOST_OF_THE_ORDINARY)
