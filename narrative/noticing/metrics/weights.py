"""How a metric's claims get their severity from their probability."""

from typing import TypeVar

from narrative.claims.findings import Finding, alert_if
from narrative.claims.metrics import News

NOTE, ALERT = 0.01, 0.004  # the highest probability of each severity
NewsT = TypeVar("NewsT", bound=News)


def weighed(claim: NewsT, probability: float, reason: str) -> Finding[NewsT]:
    """A claim of probability 1 explains its period, and is not unusual."""
    severity = alert_if(probability <= ALERT) if probability < 1 else None
    return Finding(claim, severity=severity, probability=probability, reason=reason, bar=NOTE)


def reweighed(finding: Finding[NewsT], probability: float) -> Finding[NewsT]:
    return weighed(finding.claim, probability, finding.reason)


def chance(finding: Finding) -> float:
    return finding.probability or 0.0


def as_note(weight: float) -> float:
    """The probability given to what is worth reading but no emergency, ordered by `weight`."""
    return NOTE * (1 - 0.1 * weight / (1 + weight))
