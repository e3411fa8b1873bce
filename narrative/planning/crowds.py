"""What a trouble counts for among many metrics, where one or another is always out by chance."""

import dataclasses
from collections.abc import Sequence

from narrative.claims.findings import Finding
from narrative.claims.metrics import News, NoValues, Stuck
from narrative.data.calendar import LENGTHS
from narrative.noticing.metrics.weights import ALERT, chance, reweighed
from narrative.planning.troubles import Trouble

_FEW = 12  # metrics, which are no crowd
# These were chosen on the shop of docs/metrics.md.
_BRIEF = 1 / 24  # of a period
_SLIGHT = 0.1  # of the usual level
_FLIMSY = 7  # times over, the correction is made for what is brief or slight


class Crowd:
    """It is false where the metrics are few. Every trouble is then firm, and stands alone."""

    def __init__(self, metrics: int) -> None:
        self._size = max(metrics / _FEW, 1)

    def __bool__(self) -> bool:
        return self._size > 1

    def is_firm(self, one: Trouble) -> bool:
        return not self or any(_is_firm(claim, one) for claim in one.claims)

    def is_faint(self, one: Trouble) -> bool:
        """Whether it may well be there by chance."""
        firm = any(chance(it) <= ALERT and _is_firm(it.claim, one) for it in one.findings)
        return not (firm or self.stands_alone(one))

    def stands_alone(self, one: Trouble) -> bool:
        """Whether it is an alert after a correction for the number of metrics, as Bonferroni's."""

        def tests(claim: News) -> float:
            if isinstance(claim, NoValues):  # A silence is no chance departure.
                return 1
            return self._size ** (1 if _is_firm(claim, one) else _FLIMSY)

        return not self or any(chance(it) * tests(it.claim) <= ALERT for it in one.findings)

    def judged(self, troubles: Sequence[Trouble], borne_out: bool) -> Sequence[Trouble]:
        """An incident is a note, unless it is borne out or one of its troubles stands alone."""
        if borne_out or any(map(self.stands_alone, troubles)):
            return troubles
        return [dataclasses.replace(one, findings=[*map(_eased, one.findings)]) for one in troubles]


def _eased(found: Finding[News]) -> Finding[News]:
    return reweighed(found, max(chance(found), ALERT * 1.01))


def _is_firm(claim: News, trouble: Trouble) -> bool:
    """Whether it is more than a moment, a slight move, or a value that stands still."""
    period = LENGTHS[trouble.metric.grid.calendar.period]
    if isinstance(claim, NoValues) and not claim.over:
        return True
    if isinstance(claim, Stuck) or claim.end - claim.start < _BRIEF * period:
        return False
    usual, value = getattr(claim, "usual", None), getattr(claim, "value", None)
    level = (usual.low + usual.high) / 2 if usual else getattr(claim, "before", None)
    return value is None or level is None or abs(value - level) > _SLIGHT * abs(level)
