"""A bedtime is a night's first sleep, and is judged against other nights' first sleeps alone."""

from collections.abc import Iterator

import numpy as np

from narrative.claims.claim import Usual
from narrative.claims.events.occurrences import OddBedtime
from narrative.claims.findings import Finding
from narrative.data.calendar import PeriodKind
from narrative.history.diary import Diary
from narrative.history.nights import hours_from
from narrative.noticing.events.scene import UNLIKELY, Scene
from narrative.noticing.events.tails import chance_of_at_least, chance_of_at_most, usual_range

_FEWEST_NIGHTS = 4
_LEAST_SCALE = 20 * 60
_SLACK = 15 * 60  # so far outside the usual range is still "as usual"
_DAY = 86400


def odd_bedtimes(scene: Scene, told: Diary) -> Iterator[Finding]:
    """The bedtime that closes a period, or those that fall within a calendar day."""
    shift = scene.periods.kind is PeriodKind.SLEEP
    near = told.bed[scene.index : scene.index + 2]
    for position in near[(near >= scene.first + shift) & (near < scene.stop + shift)].tolist():
        hour, others = _beside_the_others(scene, position)
        if len(others) < _FEWEST_NIGHTS:
            continue
        late = hour - float(np.median(others))
        tail = chance_of_at_least if late > 0 else chance_of_at_most
        chance = tail(hour, others, least_scale=_LEAST_SCALE)
        usual = usual_range(others)
        if chance > scene.limit(UNLIKELY) or usual.low - _SLACK <= hour <= usual.high + _SLACK:
            continue
        as_far = int(np.sum((others - hour) * late >= 0))
        way = "late" if late > 0 else "early"
        hours = Usual(low=usual.low % _DAY, high=usual.high % _DAY)
        yield Finding(
            OddBedtime(**scene.about([position]), late=late, usual=hours),
            probability=chance,
            bar=UNLIKELY,
            reason=f"{as_far} of {len(others)} other nights began as {way}",
        )


def is_usual_bedtime(scene: Scene, position: int) -> bool:
    hour, others = _beside_the_others(scene, position)
    if len(others) < _FEWEST_NIGHTS:
        return False
    usual = usual_range(others)
    # A wide range does not make every hour usual, and a median may lie between two habits.
    typical = max(abs(hour - np.median(others)), np.abs(others - hour).min()) <= 3600
    return bool(typical and usual.low - _SLACK <= hour <= usual.high + _SLACK)


def _beside_the_others(scene: Scene, position: int) -> tuple[float, np.ndarray]:
    """A bedtime, and the routine's in order. The night after those held out may be this one."""
    others = np.delete(scene.known.bedtimes, slice(scene.held.first, scene.held.stop + 1))
    hour = hours_from(scene.record.timeline.start[position], scene.known.usual_bedtime)
    return float(hour), np.sort(others[~np.isnan(others)])
