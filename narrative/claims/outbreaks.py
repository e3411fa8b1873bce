"""What is said of an incident of several metrics: their order, and what usually goes with what."""

from collections.abc import Sequence

from narrative.claims.claim import unstated
from narrative.claims.findings import Finding
from narrative.claims.metrics import News, OfMetric


class MovedFirst(OfMetric):
    """This metric became unusual at `start`, and every other one of the incident later."""

    kind = "moved_first"
    found: Sequence[Finding[News]] = unstated()

    def holds(self) -> bool:
        claims = [one.claim for one in self.found if one.severity]
        earliest = [one for one in claims if one.start <= self.start]
        own = (one.readings is self.readings and one.start == self.start for one in earliest)
        return 0 < len(earliest) < len(claims) and all(own) and earliest[0].holds()


class GoesWith(OfMetric):
    """Of this metric's other `incidents`, most had the `other` metric too. It names no cause."""

    kind = "goes_with"
    other: str
    together: int
    incidents: int
    record: Sequence[Sequence[Finding[News]]] = unstated()  # of each other incident

    def holds(self) -> bool:
        def has(found: Sequence[Finding[News]], name: str) -> bool:
            own = (one for one in found if one.claim.readings.series.name == name)
            return any(one.severity and one.claim.holds() for one in own)

        own = [found for found in self.record if has(found, self.readings.series.name)]
        both = sum(has(found, self.other) for found in own)
        return (both, len(own)) == (self.together, self.incidents) and 2 * both > len(own)
