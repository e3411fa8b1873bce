"""What is missing from a period, and what happened unusually often or for unusually long."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.claims.events.amounts import Count, Duration, Missing
from narrative.claims.findings import Finding
from narrative.data.times import HOUR, SECOND
from narrative.noticing.events.habits import Habit
from narrative.noticing.events.period import (
    UNLIKELY,
    UNLIKELY_ABSENCE,
    UNLIKELY_AMOUNT,
    JudgedPeriod,
    rare,
)
from narrative.noticing.events.tails import (
    Standing,
    chance_of_at_least,
    count_scale,
    spelled,
    usual_range,
)

_FEWEST_VALUES = 4
_MISSING_BY_CHANCE = 1.0
_LOOK_BACK = 50  # events before a period that may reach into it


def missing_events(period: JudgedPeriod) -> Iterator[Finding]:
    """Labels that nearly every period has by the time that this one's record stops."""
    presence, coverage = period.presence, period.coverage
    chances = (presence.peers - presence.seen + 0.5) / (presence.peers + 1)
    # One absence in ten, with the slack that a short history needs to show as much.
    most = min(UNLIKELY_ABSENCE, 0.1 + 1.4 / presence.peers.min())
    limit = period.shared_limit(chances, most, _MISSING_BY_CHANCE)
    start = int(period.told.periods.start[period.index])
    covered = None if period.is_case else coverage.covered_slots(period.index)
    for label in np.flatnonzero((chances <= limit) & (presence.seen > 0)).tolist():
        if label in period.by_label or carried_over(period, label):
            continue
        weekdays = presence.weekdays_of(label)
        habit = period.habits.habit(label, weekdays)
        seen, peers = int(presence.seen[label]), int(presence.peers[label])
        due, waits = seen, habit.waits.without(period.held)
        if period.is_case:  # The others must have had it as soon after their start.
            due = int(np.sum(waits <= coverage.ends - start))
        elif covered is not None and not _would_fill_a_gap(period, habit):
            in_time = period.known.has_any([label], covered) & period.known.whole
            due = int(np.sum(in_time & period.peers(weekdays)))
        chance = (peers - due + 0.5) / (peers + 1)
        if chance > limit or not due:
            continue
        claim = Missing(
            period=period,
            code=label,
            near=start + int(waits[len(waits) // 2]),
            label=period.told.timeline.labels[label],
            seen=(seen, peers),
            weekdays=weekdays,
            not_yet=due < seen if period.is_case else period.stops_early,
        )
        reason = f"recorded in {seen} of {period.others(peers, weekdays)}"
        if due < seen:
            reason += f", and in {due} within the time that the log covers"
        yield rare(claim, chance, reason, UNLIKELY_ABSENCE)


def carried_over(period: JudgedPeriod, label: int) -> bool:
    """Whether an event of the day before lies mostly in this one, as a night's sleep may."""
    timeline, periods, first = period.told.timeline, period.told.periods, period.positions.start
    if period.is_case:
        return False
    before = slice(max(first - _LOOK_BACK, int(periods.first[0])), first)
    inside = timeline.end[before] - periods.start[period.index]
    mostly = (2 * inside > timeline.length[before]) | (inside > 2 * HOUR)
    return bool((mostly & (timeline.label[before] == label)).any())


def _would_fill_a_gap(period: JudgedPeriod, habit: Habit) -> bool:
    """Whether the label's absence would itself leave the gap, as a sleepless night does."""
    gaps = [end - start for start, end in period.coverage.brief_gaps_in(period.index)]
    totals = habit.totals.without(period.held)
    return bool(gaps and len(totals) and 1.6 * usual_range(totals).high * SECOND >= max(gaps))


def unusual_amounts(period: JudgedPeriod, apart_from: set[int]) -> Iterator[Finding]:
    """For each label, its count and then its longest event or else its total time."""
    for label, positions in period.by_label.items():
        if not period.presence.anywhere[label]:
            continue
        count = None if label in apart_from else _count(period, label, positions)
        if count:
            yield count
        seconds = period.told.timeline.seconds[positions]
        known = np.flatnonzero(~np.isnan(seconds))
        if len(known):
            duration = _longest(period, label, positions[known[[seconds[known].argmax()]]])
            if not duration and not count and len(known) == len(seconds):
                duration = _total(period, label, positions)
            if duration:
                yield duration


def _count(period: JudgedPeriod, label: int, positions: np.ndarray) -> Finding | None:
    weekdays, peers = period.presence.weekdays_of(label), int(period.presence.peers[label])
    present = period.habits.habit(label, weekdays).counts.without(period.held)
    if not len(present):
        return None
    counts = np.concatenate([np.zeros(peers - len(present)), present])
    count = Standing(len(positions), counts, counted=True)
    if count.is_more and (len(present) >= _FEWEST_VALUES or count.value >= 3 * present[-1]):
        # Against the periods that have it, since its mere presence is judged as an event.
        scale = count_scale(usual_range(present).high)
        chance, bar = chance_of_at_least(count.value, present, least_scale=scale), UNLIKELY_AMOUNT
    elif count.is_less and _is_full_day(period) and not carried_over(period, label):
        # One dose where there are always two is as low as a count can be, and has to pass.
        chance, bar = count.chance(count_scale(count.usual.low)), UNLIKELY
    else:
        return None
    if chance > period.label_limit(bar):
        return None
    reason = (
        f"counted {count.value}; {period.others(peers, weekdays)} had {count.extremes}, and "
        f"{count.as_far} had as {'many' if count.is_more else 'few'}"
    )
    fields = {"usual": count.usual, "weekdays": weekdays, "not_yet": period.stops_early}
    return rare(count_of(period, positions, **fields), chance, reason, bar)


def _longest(period: JudgedPeriod, label: int, position: np.ndarray) -> Finding | None:
    """The period's longest event, against each other period's longest."""
    habit, seconds = period.habits.habit(label), float(period.told.timeline.seconds[position[0]])
    longest = habit.longest.without(period.held)
    if len(longest) < _FEWEST_VALUES or seconds <= longest[len(longest) // 2]:
        return None
    chance = Standing(seconds, longest).chance()
    if chance > period.label_limit(UNLIKELY_AMOUNT):
        return None
    every = habit.durations.without(period.held)
    # For something that happens about once, such as the night's sleep, naps are not what is usual.
    usual = usual_range(longest if len(every) < 1.6 * len(longest) else every)
    if seconds <= usual.high:
        return None
    reason = (
        f"lasted {spelled(seconds)}; the longest of {len(every)} in {period.others(len(longest))} "
        f"lasted {spelled(every[-1])}, and {np.sum(every >= seconds)} lasted as long"
    )
    return rare(duration_of(period, position, usual=usual), chance, reason, UNLIKELY_AMOUNT)


def _total(period: JudgedPeriod, label: int, positions: np.ndarray) -> Finding | None:
    """The time that the label took in all. Only this can be too short: a night may be in parts."""
    timeline, weekdays = period.told.timeline, period.presence.weekdays_of(label)
    totals = period.habits.habit(label, weekdays).totals.without(period.held)
    if len(totals) < _FEWEST_VALUES:
        return None
    total, tellable = Standing(float(timeline.seconds[positions].sum()), totals), False
    if total.is_more and len(positions) > 1:
        # A day that starts one night at 0:20 and the next at 23:50 does not hold two nights' sleep.
        beyond = timeline.end[positions] - period.told.periods.end[period.index]
        tellable = not (2 * beyond > timeline.length[positions]).any()
    elif total.is_less:
        # A night is over once the subject is up and about, even if the log stops before the next.
        up = period.waking in positions and period.waking + 1 < period.positions.stop
        tellable = (up or _is_full_day(period)) and not carried_over(period, label)
    if not tellable or (chance := total.chance()) > period.label_limit(UNLIKELY_AMOUNT):
        return None
    reason = (
        f"took {spelled(total.value)} in all; {period.others(len(totals), weekdays)} with it had "
        f"{total.extremes}, and {total.as_far} had as {'much' if total.is_more else 'little'}"
    )
    claim = duration_of(period, positions, usual=total.usual, weekdays=weekdays)
    return rare(claim, chance, reason, UNLIKELY_AMOUNT)


def _is_full_day(period: JudgedPeriod) -> bool:
    """Only such a period can have too little, since a case may be unfinished."""
    return period.is_whole and not period.is_case


def count_of(period: JudgedPeriod, positions: np.ndarray, **fields: Any) -> Count:
    about = period.about(positions)
    about["last_start"] = period.record.start(positions[-1])
    return Count(**about, amount=len(positions), **fields)


def duration_of(period: JudgedPeriod, positions: np.ndarray, **fields: Any) -> Duration:
    seconds, repeats = period.told.timeline.seconds[positions].sum(), len(positions)
    about = period.about(positions)
    return Duration(**about, amount=float(seconds), repeats=repeats, total=repeats > 1, **fields)
