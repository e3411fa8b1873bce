"""What a detector gives, whether it reads a log or a metric."""

import dataclasses
import math
from typing import Generic, Protocol, TypeVar

from narrative.claims.findings import Severity


class Improbable(Protocol):
    @property
    def probability(self) -> float: ...


FactT = TypeVar("FactT", bound=Improbable, covariant=True)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Finding(Generic[FactT]):
    """An unusual fact, weighed, before it has a place in a text."""

    fact: FactT
    bar: float  # the default threshold for facts of its kind
    severity: Severity | None = None

    @property
    def surprise(self) -> float:
        """A log's scale: 1 at the bar, and 1 more each time that the probability halves."""
        return max(1 + math.log2(self.bar / self.fact.probability), 0.0)

    @property
    def decades(self) -> float:
        """A metric's scale: 1 more each time that the probability falls tenfold."""
        return -math.log10(self.fact.probability)
