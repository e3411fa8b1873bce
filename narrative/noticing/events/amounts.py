"""What is missing from a period, and what happened unusually often or for unusually long."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.claims.events.amounts import Count, Duration, Missing
from narrative.claims.findings import Finding
from narrative.data.times import HOUR, SECOND
from narrative.history.coverage import LONGEST_ACTIVITY
from narrative.history.record import Excerpt
from narrative.noticing.events.habits import Habit
from narrative.noticing.events.scene import (
    UNLIKELY,
    UNLIKELY_ABSENCE,
    UNLIKELY_AMOUNT,
    Scene,
    within_budget,
)
from narrative.noticing.events.tails import chance_of_at_least, chance_of_at_most, usual_range

_FEWEST_VALUES = 4
_LEAST_RELATIVE_SCALE = 0.06
_MISSING_BY_CHANCE = 1.0
_LOOK_BACK = 50  # events before a period that may reach into it


def missing_events(scene: Scene) -> Iterator[Finding]:
    """Labels that nearly every period has by the time that this one's record stops."""
    presence = scene.presence
    chances = (presence.peers - presence.seen + 0.5) / (presence.peers + 1)
    # One absence in ten, with the slack that a short history needs to show as much.
    most = min(UNLIKELY_ABSENCE, 0.1 + 1.4 / presence.peers.min())
    limit = scene.limit(within_budget(chances, most, _MISSING_BY_CHANCE))
    start = int(scene.periods.start[scene.index])
    for label in np.flatnonzero((chances <= limit) & (presence.seen > 0)).tolist():
        if label in scene.by_label or carried_over(scene, label):
            continue
        weekdays = presence.weekdays_of(label)
        habit = scene.habits.habit(label, weekdays)
        seen, peers = int(presence.seen[label]), int(presence.peers[label])
        reason = f"recorded in {seen} of {scene.others(peers, weekdays)}"
        due = seen
        covered = (
            scene.coverage.ends - start
            if scene.is_case
            else scene.coverage.covered_slots(scene.index)
        )
        if covered is not None and not _would_fill_a_gap(scene, habit):
            due = habit.due(scene.held, covered)
        if due < seen:
            reason += f", and in {due} within the time that the log covers"
        chance = (peers - due + 0.5) / (peers + 1)
        if chance > limit or not due:
            continue
        waits = habit.waits.without(scene.held)
        claim = Missing(
            period=scene,
            code=label,
            near=start + int(waits[len(waits) // 2]),
            label=scene.record.timeline.labels[label],
            seen=(seen, peers),
            weekdays=weekdays,
            not_yet=due < seen if scene.is_case else scene.coverage.stops_early(scene.index),
        )
        yield Finding(claim, probability=chance, bar=UNLIKELY_ABSENCE, reason=reason)


def carried_over(scene: Scene, label: int) -> bool:
    """Whether an event of the day before lies mostly in this one, as a night's sleep may."""
    timeline = scene.record.timeline
    if scene.is_case:
        return False
    before = slice(max(scene.first - _LOOK_BACK, int(scene.periods.first[0])), scene.first)
    inside = timeline.end[before] - scene.periods.start[scene.index]
    mostly = (2 * inside > timeline.length[before]) | (inside > 2 * HOUR)
    return bool((mostly & (timeline.label[before] == label)).any())


def _would_fill_a_gap(scene: Scene, habit: Habit) -> bool:
    """Whether the label's absence would itself leave the gap, as a sleepless night does."""
    totals = habit.totals.without(scene.held)
    gaps = [end - start for start, end in scene.coverage.gaps_in(scene.index)]
    if not len(totals) or not gaps or max(gaps) > LONGEST_ACTIVITY:
        return False
    if scene.coverage.starts_late(scene.index) or scene.coverage.stops_early(scene.index):
        return False
    return 1.6 * usual_range(totals).high * SECOND >= max(gaps)


def unusual_amounts(scene: Scene, apart_from: set[int]) -> Iterator[Finding]:
    """For each label, its count and then its longest event or else its total time."""
    whole = bool(scene.coverage.whole[scene.index]) and not scene.is_case
    for label, positions in scene.by_label.items():
        if not scene.presence.anywhere[label]:
            continue
        count = None if label in apart_from else _count(scene, label, positions, whole)
        if count:
            yield count
        seconds = scene.record.timeline.seconds[positions]
        known = np.flatnonzero(~np.isnan(seconds))
        if len(known):
            duration = _longest(scene, label, positions[known[[seconds[known].argmax()]]])
            if not duration and not count and len(known) == len(seconds):
                duration = _total(scene, label, positions, whole)
            if duration:
                yield duration


def _count(scene: Scene, label: int, positions: np.ndarray, whole: bool) -> Finding | None:
    weekdays = scene.presence.weekdays_of(label)
    present = scene.habits.habit(label, weekdays).counts.without(scene.held)
    if not len(present):
        return None
    count, peers = len(positions), int(scene.presence.peers[label])
    counts = np.concatenate([np.zeros(peers - len(present)), present])
    usual = usual_range(counts)
    if count > usual.high:
        if len(present) < _FEWEST_VALUES and count < 3 * present[-1]:
            return None
        # Against the periods that have it, since its mere presence is judged as an event.
        scale = count_scale(usual_range(present).high)
        chance = chance_of_at_least(count, present, least_scale=scale)
        bar, comparison = UNLIKELY_AMOUNT, f"{np.sum(counts >= count)} had as many"
    elif count < usual.low and whole and not carried_over(scene, label):
        chance = chance_of_at_most(count, counts, least_scale=count_scale(usual.low))
        # One dose where there are always two is as low as a count can be, and has to pass.
        bar, comparison = UNLIKELY, f"{np.sum(counts <= count)} had as few"
    else:
        return None
    if chance > scene.label_limit(bar):
        return None
    not_yet = scene.coverage.stops_early(scene.index)
    return Finding(
        count_of(scene, positions, usual=usual, weekdays=weekdays, not_yet=not_yet),
        probability=chance,
        bar=bar,
        reason=f"counted {count}; {scene.others(peers, weekdays)} had from {counts[0]:.0f} to "
        f"{counts[-1]:.0f}, and {comparison}",
    )


def count_of(period: Excerpt, positions: np.ndarray, **fields: Any) -> Count:
    about = period.about(positions)
    about["last_start"] = period.record.start(positions[-1])
    return Count(**about, amount=len(positions), **fields)


def duration_of(period: Excerpt, positions: np.ndarray, **fields: Any) -> Duration:
    seconds, repeats = period.record.timeline.seconds[positions].sum(), len(positions)
    about = period.about(positions)
    return Duration(**about, amount=float(seconds), repeats=repeats, total=repeats > 1, **fields)


def count_scale(count: float) -> float:
    return max(0.4 * math.sqrt(count), _LEAST_RELATIVE_SCALE * count)


def _longest(scene: Scene, label: int, position: np.ndarray) -> Finding | None:
    """The period's longest event, against each other period's longest."""
    habit = scene.habits.habit(label)
    longest = habit.longest.without(scene.held)
    seconds = float(scene.record.timeline.seconds[position[0]])
    if len(longest) < _FEWEST_VALUES or seconds <= longest[len(longest) // 2]:
        return None
    chance = chance_of_at_least(seconds, longest, least_scale=duration_scale(longest))
    if chance > scene.label_limit(UNLIKELY_AMOUNT):
        return None
    every = habit.durations.without(scene.held)
    # For something that happens about once, such as the night's sleep, naps are not what is usual.
    usual = usual_range(longest if len(every) < 1.6 * len(longest) else every)
    if seconds <= usual.high:
        return None
    return Finding(
        duration_of(scene, position, usual=usual),
        probability=chance,
        bar=UNLIKELY_AMOUNT,
        reason=f"lasted {spelled(seconds)}; the longest of {len(every)} in "
        f"{scene.others(len(longest))} lasted {spelled(every[-1])}, and "
        f"{np.sum(every >= seconds)} lasted as long",
    )


def _total(scene: Scene, label: int, positions: np.ndarray, whole: bool) -> Finding | None:
    """The time that the label took in all. Only this can be too short: a night may be in parts."""
    weekdays = scene.presence.weekdays_of(label)
    totals = scene.habits.habit(label, weekdays).totals.without(scene.held)
    if len(totals) < _FEWEST_VALUES:
        return None
    seconds = float(scene.record.timeline.seconds[positions].sum())
    usual, scale = usual_range(totals), duration_scale(totals)
    if usual.low <= seconds <= usual.high:
        return None
    # A night is over once the subject is up and about, even if the log stops before the next.
    waking = scene.periods.waking[scene.index]
    over = whole or (waking in positions and waking + 1 < scene.stop)
    # A day that starts one night at 0:20 and the next at 23:50 does not hold two nights' sleep.
    timeline = scene.record.timeline
    beyond = timeline.end[positions] - scene.periods.end[scene.index]
    spills = (2 * beyond > timeline.length[positions]).any()
    if seconds > usual.high and len(positions) > 1 and not spills:
        chance = chance_of_at_least(seconds, totals, least_scale=scale)
        comparison = f"{np.sum(totals >= seconds)} had as much"
    elif seconds < usual.low and over and not carried_over(scene, label):
        chance = chance_of_at_most(seconds, totals, least_scale=scale)
        comparison = f"{np.sum(totals <= seconds)} had as little"
    else:
        return None
    if chance > scene.label_limit(UNLIKELY_AMOUNT):
        return None
    return Finding(
        duration_of(scene, positions, usual=usual, weekdays=weekdays),
        probability=chance,
        bar=UNLIKELY_AMOUNT,
        reason=f"took {spelled(seconds)} in all; {scene.others(len(totals), weekdays)} with it "
        f"had from {spelled(totals[0])} to {spelled(totals[-1])}, and {comparison}",
    )


def duration_scale(ordered: np.ndarray) -> float:
    """An hour more is much for a night's sleep, and a third more is little for a shower."""
    high = usual_range(ordered).high
    # Where every duration was zero, the clock may only tick in minutes.
    return max(_LEAST_RELATIVE_SCALE * high, min(0.15 * high, 900.0)) or 60.0


def spelled(seconds: float) -> str:
    """A duration as a fact's `reason` gives it."""
    if seconds < 120:
        return f"{seconds:.3g} s"
    if seconds >= 3 * 86400:
        return f"{seconds / 86400:.1f} days"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes:02d} min" if hours else f"{minutes} min"
