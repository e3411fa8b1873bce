"""A day without one of its essentials: an alert."""

from collections.abc import Iterator

import numpy as np

from narrative.claims.events.amounts import Missing
from narrative.claims.findings import Finding
from narrative.data.calendar import PeriodKind
from narrative.data.times import DAY, HOUR, SLOT, weekday_of
from narrative.history.coverage import slots_between
from narrative.history.diary import Diary
from narrative.noticing.events.amounts import carried_over
from narrative.noticing.events.essentials import RELIED_ON, Essential, Essentials
from narrative.noticing.events.habits import WEEKEND, WORKDAYS
from narrative.noticing.events.period import FEWEST_PERIODS, UNLIKELY_ABSENCE, JudgedPeriod, grave

LONGEST_TROUBLE = 7  # days; what lasts longer becomes part of what is usual
_LATELY = 28  # days


def run_around(flags: np.ndarray, first: int, stop: int) -> slice:
    """Widens a stretch of periods over the flagged ones on both sides, if few are."""
    low, high = first, stop
    while low > 0 and flags[low - 1]:
        low -= 1
    while high < len(flags) and flags[high]:
        high += 1
    brief = high - low - (stop - first) < min(LONGEST_TROUBLE, len(flags) // 3)
    return slice(low, high) if brief else slice(first, stop)


def lapses(period: JudgedPeriod, essentials: Essentials) -> Iterator[Finding]:
    """A case may be unfinished, so its absences are left to `missing_events`."""
    if period.is_case or not period.positions:
        return
    told: set[int] = set()
    due = [*essentials.chosen, *essentials.failing_together(period)]
    for essential in sorted(due, key=lambda one: (not one.concern, -len(one.labels))):
        if not told.issuperset(essential.labels) and (found := _judge(period, essential)):
            told.update(essential.labels)
            yield found


def _judge(period: JudgedPeriod, essential: Essential) -> Finding | None:
    weekday = int(weekday_of(period.day))
    stretch = None
    if any(label in period.by_label for label in essential.labels):
        stretch = _day_without(period, essential) if essential.concern else None
        if not stretch:
            return None
    # A treatment that began last month counts, however long the log ran before it.
    earlier = np.flatnonzero(period.known.whole[: period.held.first])
    lately = essential.present[earlier[-_LATELY:]]
    newly = bool(essential.concern) and not essential.weekdays[weekday] and lately.sum() == _LATELY
    carried = (carried_over(period, label) for label in essential.labels)
    if not (essential.weekdays[weekday] or newly) or any(carried):
        return None
    due = tuple(np.flatnonzero(essential.weekdays | newly).tolist())
    weekdays = () if len(due) == 7 else due if due in (WORKDAYS, WEEKEND) else (weekday,)
    peers = period.known.whole & period.peers(weekdays)
    if newly:
        peers[period.held.first :] = False
        peers[np.flatnonzero(peers)[:-_LATELY]] = False
    # The days of one trouble must not vouch for each other.
    apart = peers.copy()
    apart[run_around(~essential.present, *period.held)] = False
    in_time = np.sum(_seen_in_time(period, essential) & apart)
    if apart.sum() < FEWEST_PERIODS or in_time < RELIED_ON * apart.sum():
        return None
    chance = float(apart.sum() - in_time + 0.5) / float(apart.sum() + 1)
    if chance > period.limit(1):
        return None
    labels = sorted(essential.labels, key=lambda label: -period.known.has_any([label]).sum())
    names = tuple(period.told.timeline.labels[label] for label in labels)
    seen = int(np.sum(essential.present & peers)), int(peers.sum())
    waits = period.habits.habit(labels[0]).waits.without(period.held)
    start = period.told.periods.start[period.index]
    claim = Missing(
        period=period,
        code=labels[0],
        positions=stretch or (),
        near=int(start + (np.median(waits) if len(waits) else 0)),
        label=names[0],
        labels=names if len(names) > 1 else (),
        concern=essential.concern,
        without=stretch and (period.record.start(stretch[0]), period.record.start(stretch[1])),
        seen=seen,
        weekdays=weekdays,
        not_yet=period.stops_early and not stretch,
    )
    reason = f"recorded in {seen[0]} of {period.others(seen[1], weekdays)}"
    return grave(claim, chance, reason, alerts=True, bar=UNLIKELY_ABSENCE)


def _day_without(period: JudgedPeriod, essential: Essential) -> tuple[int, int] | None:
    """The events on either side of a day that has them only at its very edges.

    One dose at 11 PM the night before does not make up for a whole day without.
    """
    timeline, periods, index = period.told.timeline, period.told.periods, period.index
    if not period.is_whole or periods.kind is not PeriodKind.SLEEP:
        return None
    near = np.arange(periods.first[max(index - 1, 0)], periods.stop[index : index + 2][-1])
    near = near[np.isin(timeline.label[near], essential.labels)]
    noon = periods.day[index] * DAY + DAY // 2
    after = int(timeline.start[near].searchsorted(noon))
    if not 0 < after < len(near):
        return None
    one, other = int(near[after - 1]), int(near[after])
    start, end = timeline.end[one], timeline.start[other]
    # It must span the day's date, but for the small hours, which may end the day before.
    if start > noon - 8 * HOUR or end < noon + 11 * HOUR:
        return None
    known = period.known
    own = np.concatenate([known.events(label)[0] for label in essential.labels])
    # Each day has one long interval, overnight.
    overnight = np.sort(np.diff(known.timeline.start[np.sort(own)]))[-len(known.periods) :]
    return (one, other) if len(overnight) and end - start > 1.3 * np.median(overnight) else None


def _seen_in_time(period: JudgedPeriod, essential: Essential) -> np.ndarray:
    """The routine's periods that have it at the times that this one's record covers."""
    covered = period.coverage.covered_slots(period.index)
    known, gaps = period.known, period.coverage.brief_gaps_in(period.index)
    if covered is None or (gaps and all(_would_fill(known, essential, *gap) for gap in gaps)):
        return essential.present
    return known.has_any(essential.labels, covered)


def _would_fill(known: Diary, essential: Essential, start: int, end: int) -> bool:
    """Whether the absence would itself leave the gap, as little else happens at those hours."""
    own = known.periods.owned
    others = known.timeline.start[own][~np.isin(known.timeline.label[own], essential.labels)]
    inside = slots_between(start + HOUR, end - HOUR)[others % DAY // SLOT].sum()
    return bool(inside < len(known.periods))
