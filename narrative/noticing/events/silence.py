"""Silences: the gaps in a recording, and one that still goes on and is far longer than usual."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.claims.events.pauses import Silence
from narrative.claims.findings import Finding, Severity
from narrative.data.times import DAY, HOUR, SECOND, elapsed, weekday_of
from narrative.noticing.events.amounts import duration_scale, spelled
from narrative.noticing.events.scene import FEWEST_PERIODS, UNLIKELY, Scene
from narrative.noticing.events.tails import chance_of_at_least, usual_range

_JITTER = HOUR // 2  # another day's breakfast may come just after this one's
_LEAST_EXCESS, _MOST_EXCESS = 3600, 3 * 3600  # seconds


def ongoing_silence(scene: Scene) -> Iterator[Finding]:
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
    waits, same_weekday = _waits_from_that_hour(scene, since)
    if len(waits) < FEWEST_PERIODS:
        return
    weekly = np.median(waits[same_weekday]) if same_weekday.sum() > 1 else 0.0
    longest = max(float(np.quantile(waits, 0.95, method="lower")), float(weekly))
    excess = max(np.clip(longest, _LEAST_EXCESS, _MOST_EXCESS), longest / 4)
    if (until - since) / SECOND <= longest + excess:
        return
    waits = np.sort(waits)
    claim = _silence(scene, last, since, until, usual=usual_range(waits), not_yet=ongoing)
    chance = chance_of_at_least(claim.amount, waits, least_scale=duration_scale(waits))
    yield Finding(
        claim,
        severity=Severity.ALERT,
        probability=chance,
        bar=max(UNLIKELY, chance),
        reason=f"silent for {spelled(claim.amount)}; from that hour, the next event came within "
        f"{spelled(longest)} on {np.sum(waits <= longest)} of {scene.others(len(waits))}",
    )


def gaps_as_silences(scene: Scene) -> Iterator[Finding]:
    for start, end in scene.coverage.gaps_in(scene.index):
        first = max(scene.first - 1, int(scene.periods.first[0]))
        starts = scene.record.timeline.start[first : scene.stop + scene.periods.closes[scene.index]]
        before = first + max(int(starts.searchsorted(start, "right")) - 1, 0)
        yield Finding(
            _silence(scene, before, start, end, usual=None),
            severity=Severity.NOTE,
            probability=UNLIKELY,
            bar=UNLIKELY,
            reason="far longer than the log's ordinary silences",
        )


def _silence(scene: Scene, before: int, since: int, until: int, **fields: Any) -> Silence:
    record = scene.record
    start, end = record.moment(since), record.moment(until)
    return Silence(
        period=scene,
        positions=[before],
        code=int(record.timeline.label[before]),
        near=since,
        label=record.label(before),
        start=start,
        end=end,
        amount=elapsed(start, end),
        **fields,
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
