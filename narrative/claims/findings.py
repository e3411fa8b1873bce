"""A claim with how improbable and how grave it is, on the one scale of surprise."""

import dataclasses
import enum
import math
from collections.abc import Iterable
from typing import Any, Generic, TypeVar

from narrative.claims.claim import Claim

ClaimT = TypeVar("ClaimT", bound=Claim, covariant=True)
# Models of what is usual are poor in their far tails, so halvings beyond this many count less.
_TRUSTED_HALVINGS = 10


class Severity(enum.StrEnum):
    NOTE = "note"  # worth reading
    ALERT = "alert"  # worth acting on


def gravity(severity: str | None) -> int:
    return (None, Severity.NOTE, Severity.ALERT).index(severity)


def gravest(severities: Iterable[Severity | None]) -> Severity | None:
    return max(severities, key=gravity, default=None)


def alert_if(condition: object) -> Severity:
    return Severity.ALERT if condition else Severity.NOTE


@dataclasses.dataclass(eq=False)  # A frozen one is slow to make.
class Finding(Generic[ClaimT]):
    """What a detector gives. With the defaults, it is something ordinary that a text may state."""

    claim: ClaimT
    _: dataclasses.KW_ONLY
    severity: Severity | None = None
    probability: float | None = None  # None where nothing was tested
    reason: str = ""  # in English, with its counts; for JSON, not for the text
    bar: float = 0.01  # the probability at which a claim of its kind becomes news
    weight: float = 1.0  # how much its subject matters
    harm: float = 0.0  # what it counts for however often it happens, such as a fatal line

    @property
    def surprise(self) -> float:
        """Under 1 short of the bar, 1 at it, and 1 more each time that the probability halves.

        >>> [Finding(None, probability=p, bar=0.01).surprise for p in (0.04, 0.01, 0.0025)]
        [0.25, 1.0, 3.0]
        """
        if self.probability is None:
            return self.harm
        rarity = self.bar / max(self.probability, 1e-300)
        if rarity > 1:
            rarity = 1 + math.log2(rarity)
        if rarity > _TRUSTED_HALVINGS:
            rarity = _TRUSTED_HALVINGS + math.log2(rarity / _TRUSTED_HALVINGS)
        return self.harm + self.weight * rarity

    def as_fact(self) -> dict[str, Any] | None:
        """Its entry in a result's `facts`."""
        fact = self.claim.as_fact()
        if fact is None or self.probability is None:
            return fact
        return fact | {
            "unusual": self.severity is not None,
            "severity": self.severity,
            "probability": self.probability,
            "reason": self.reason,
        }
