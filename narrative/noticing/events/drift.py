"""Slow drift: a daily count or total time that has kept rising or falling for weeks."""

import math
import statistics
from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.analysis import shifts
from narrative.claims.events.amounts import Drift, Figure
from narrative.claims.findings import Finding
from narrative.data.times import DAY
from narrative.history.diary import Diary, Measure
from narrative.noticing.events.period import JudgedPeriod, finding
from narrative.noticing.events.tails import SMALLEST

_WINDOWS = (3, 4, 6, 8, 12)  # weeks
_LEAST_Z = 3.5  # every label is tried twice in each window, every week
_LEAST_STEADINESS = 0.6  # Kendall's tau of the weekly medians
_LEAST_CHANGE = 0.08
_FEWEST_DAYS_A_WEEK = 3


def drifts(period: JudgedPeriod, monday: int) -> Iterator[Finding]:
    """At most one for a label, up to the week that starts on `monday`.

    They run over the whole days of the told log, and of the routine from before the log starts.
    """
    since, told, chosen = monday - 7 * (max(_WINDOWS) - 1), period.told, []
    for diary, stop in ((period.known, told.periods.day[0]), (told, monday + 7)):
        day = diary.periods.day
        chosen.append((diary, np.flatnonzero(diary.whole & (since <= day) & (day < stop))))
    ages = -((np.concatenate([diary.periods.day[days] for diary, days in chosen]) - monday) // 7)
    counts, seconds = np.concatenate([_daily(*one) for one in chosen], axis=1)
    tables: dict[Figure, np.ndarray] = {"duration": seconds, "count": counts}
    for code in np.flatnonzero(np.count_nonzero(counts, axis=0) >= 7).tolist():
        fields = {"period": period, "code": code, "label": told.timeline.labels[code]}
        found = [
            _trend(values[:, code], ages, window, measure, **fields, near=(monday + 7) * DAY)
            for measure, values in tables.items()
            for window in _WINDOWS
        ]
        yield from sorted(filter(None, found), key=lambda one: one.probability or 0)[:1]


def _daily(diary: Diary, days: np.ndarray) -> np.ndarray:
    """The count and the total seconds of every label on each of some days."""
    timeline, size = diary.timeline, len(diary.timeline.labels)
    table = np.zeros((2, len(days), size))
    for row, index in enumerate(days):
        own = slice(diary.periods.first[index], diary.periods.stop[index])
        table[0, row] = np.bincount(timeline.label[own], minlength=size)
        table[1, row] = np.bincount(timeline.label[own], timeline.seconds[own], size)
    for label in diary.parts.joined:
        table[0, :, label] = diary.values(Measure(label, "count"))[days]
    return table


def _trend(
    values: np.ndarray, ages: np.ndarray, window: int, measure: Figure, **fields: Any
) -> Finding | None:
    """The Mann-Kendall test on the days of the last `window` weeks. `ages` are in weeks."""
    kept = (ages < window) & ~np.isnan(values)
    values, ages = values[kept], ages[kept]
    first, last = (values[ages == age].tolist() for age in (window - 1, 0))
    if min(len(first), len(last)) < _FEWEST_DAYS_A_WEEK:
        return None
    before, now = statistics.median(first), statistics.median(last)
    if abs(now - before) < max(_LEAST_CHANGE * max(before, now), 1.0):
        return None
    if (z := shifts.drift_score(values) * np.sign(now - before)) < _LEAST_Z:
        return None
    medians = np.array([np.median(values[ages == age]) for age in np.unique(ages)[::-1]])
    if shifts.steadiness(medians) * np.sign(now - before) < _LEAST_STEADINESS:
        return None
    unit = "events" if measure == "count" else "minutes"
    shown = ", ".join(f"{m if measure == 'count' else round(m / 60, 1):g}" for m in medians)
    fields |= {"measure": measure, "weeks": window, "values": values, "ages": ages}
    chance = max(math.erfc(z / math.sqrt(2)), SMALLEST)
    reason = f"median {unit} a day, week by week over {len(values)} days: {shown}"
    return finding(Drift(**fields, amount=now, before=before), chance, reason)
