"""A silence that still goes on, and has lasted far longer than those that start at its hour."""

from collections.abc import Iterator

import numpy as np

from narrative.claims.findings import Severity
from narrative.data.times import DAY, HOUR, SECOND, weekday_of
from narrative.noticing.events.amounts import duration_scale, spelled
from narrative.noticing.events.scene import FEWEST_PERIODS, UNLIKELY, Located, Scene
from narrative.noticing.events.tails import chance_of_at_least, usual_range
from narrative.plan import Fact, Kind

_JITTER = HOUR // 2  # another day's breakfast may come just after this one's
_LEAST_EXCESS, _MOST_EXCESS = 3600, 3 * 3600  # seconds


def ongoing_silence(scene: Scene) -> Iterator[Located]:
    """Told in each period that the silence reaches, as it stood at that period's end."""
    timeline, coverage = scene.record.timeline, scene.coverage
    last = int(scene.periods.stop[-1]) - 1
    if not coverage.outlasts_the_subject or scene.stop <= last:
        return
    since = int(timeline.end[scene.periods.first[0] : last + 1].max())
    until = min(coverage.ends, int(scene.periods.end[scene.index]))
    ongoing = until == coverage.ends
    if timeline.dates_only:  # Today's events may still come.
        until -= until % DAY
    seconds = (until - since) / SECOND
    waits, same_weekday = _waits_from_that_hour(scene, since)
    if len(waits) < FEWEST_PERIODS:
        return
    weekly = np.median(waits[same_weekday]) if same_weekday.sum() > 1 else 0.0
    longest = max(float(np.quantile(waits, 0.95, method="lower")), float(weekly))
    excess = max(np.clip(longest, _LEAST_EXCESS, _MOST_EXCESS), longest / 4)
    if seconds <= longest + excess:
        return
    waits = np.sort(waits)
    chance = chance_of_at_least(seconds, waits, least_scale=duration_scale(waits))
    record = scene.record
    fact = Fact(
        kind=Kind.SILENCE,
        label=record.label(last),
        start=record.moment(since),
        end=record.moment(until),
        amount=seconds,
        usual=usual_range(waits),
        not_yet=ongoing,
        unusual=True,
        probability=chance,
        reason=f"silent for {spelled(seconds)}; from that hour, the next event came within "
        f"{spelled(longest)} on {np.sum(waits <= longest)} of {scene.others(len(waits))}",
    )
    yield Located(
        fact=fact,
        label=int(timeline.label[last]),
        bar=max(UNLIKELY, chance),
        usual_start=since,
        severity=Severity.ALERT,
    )


def _waits_from_that_hour(scene: Scene, since: int) -> tuple[np.ndarray, np.ndarray]:
    """On each of the routine's days, the seconds from that time of day to the next event."""
    habits = scene.habits
    starts = np.maximum.accumulate(habits.timeline.start[habits.periods.owned])
    moments = np.arange(starts[0] // DAY, starts[-1] // DAY + 1) * DAY + since % DAY
    moments = moments[(moments >= starts[0]) & (moments + _JITTER < starts[-1])]
    owners = np.minimum(habits.periods.end.searchsorted(moments, "right"), len(habits.periods) - 1)
    kept = habits.whole[owners] & scene.held.spares(owners)
    moments = moments[kept & (moments != since)]
    waits = (starts[starts.searchsorted(moments + _JITTER, "right")] - moments) / SECOND
    return waits, weekday_of(moments // DAY) == weekday_of(since // DAY)
