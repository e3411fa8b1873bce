"""Unusual events: new or rare ones, and those at an odd hour, on an odd day or in an odd order."""

from collections.abc import Callable, Iterator

import numpy as np

from narrative.claims.claim import Usual
from narrative.claims.events.occurrences import (
    Instead,
    Oddity,
    OddLabel,
    OddOrder,
    OddTime,
)
from narrative.claims.findings import Finding, Severity
from narrative.data.times import DAY, HOUR, MINUTE, SECOND, SLOT, SLOTS, weekday_of
from narrative.history.record import HeldOut
from narrative.noticing.events.habits import REACH, WEEKEND, WORKDAYS, Habit
from narrative.noticing.events.scene import BY_CHANCE, UNLIKELY, Scene, within_budget

_UNSEEN = 0.1  # the periods credited to a label that none has
_FEWEST_FOR_A_TIME = 4
_FEWEST_FOR_A_TIME_BY_WEEKDAY = 15
_WIDEST_USUAL_TIME = 8 * HOUR // SLOT
_LONGEST_WAIT_IN_A_GROUP = 3 * HOUR
_LEAST_SHARE_FOR_INSTEAD = 0.5
Endings = Callable[[int, HeldOut], tuple[int, int]]


def unusual_events(scene: Scene, endings: Endings | None = None) -> list[Finding]:
    """Each event is found at most once, and repeats of one oddity are one finding.

    For cases, `endings` tells how often a step was the last, and how often it came at all.
    """
    findings = list(_odd_labels(scene))
    odd = {one.claim.code for one in findings}
    waking = scene.periods.waking[scene.index]
    for label, positions in scene.by_label.items():
        if waking in positions:  # the night is judged by the period that it closes
            positions = positions[positions > waking]
        if len(positions) and label not in odd:
            findings += _odd_times(scene, label, positions)
    taken = np.zeros(len(scene.positions), bool)
    for one in findings:
        taken[one.claim.positions - scene.first] = True
    return [*findings, *_odd_orders(scene, taken, endings)]


def _odd_labels(scene: Scene) -> Iterator[Finding]:
    presence = scene.presence
    chances = (presence.anywhere + _UNSEEN) / (presence.recorded + 2 * _UNSEEN)
    limit = scene.limit(within_budget(chances[presence.anywhere > 0], UNLIKELY, BY_CHANCE))
    for label, positions in scene.by_label.items():
        seen, out_of = int(presence.anywhere[label]), presence.recorded
        oddity, weekdays = Oddity.RARE if seen else Oddity.NEW, presence.weekdays_of(label)
        if chances[label] <= (limit if seen else scene.limit(UNLIKELY)):
            chance, weekdays = float(chances[label]), ()
        elif weekdays:
            seen, out_of = int(presence.seen[label]), int(presence.peers[label])
            oddity, chance = Oddity.WEEKDAY, (seen + _UNSEEN) / (out_of + 2 * _UNSEEN)
            if chance > scene.label_limit(UNLIKELY):
                continue
        else:
            continue
        claim = OddLabel(
            **scene.about(positions),
            repeats=len(positions),
            oddity=oddity,
            seen=(seen, out_of),
            weekdays=weekdays,
        )
        reason = f"recorded in {seen} of {scene.others(out_of, weekdays)}"
        yield Finding(claim, probability=chance, bar=UNLIKELY, reason=reason)


def _odd_times(scene: Scene, label: int, positions: np.ndarray) -> Iterator[Finding]:
    """Runs of events at times of day when the periods that have the label seldom start it."""
    if scene.record.timeline.dates_only or scene.habits.timeline.dates_only:
        return
    held = scene.held
    slots = scene.record.timeline.start[positions] % DAY // SLOT
    group = WEEKEND if weekday_of(scene.day) in WEEKEND else WORKDAYS
    references = [((), _FEWEST_FOR_A_TIME), (group, _FEWEST_FOR_A_TIME_BY_WEEKDAY)]
    told = np.zeros(len(positions), bool)
    for weekdays, fewest in references[: 1 if scene.is_case else 2]:
        habit = scene.habits.habit(label, weekdays)
        present = habit.present(held)
        if present < fewest:
            return
        if habit.at_least_near(held)[slots].min() > scene.limit(UNLIKELY) * REACH * (present + 1):
            continue
        near = habit.nearness.without(held) / REACH
        # One more period is imagined, with a start at any time of day.
        chances = (near[slots] + REACH / SLOTS) / (present + 1)
        sporadic = not weekdays and 5 * present < scene.presence.recorded
        crowding = scene.crowding * (4 if sporadic else 1)
        if chances.min() > scene.label_limit(UNLIKELY) or not _keeps_hours(near, crowding):
            continue
        starts = habit.starts.without(held)
        chances = np.maximum(chances, _share_as_quiet(starts, near)[slots])
        odd = (chances <= scene.label_limit(UNLIKELY)) & ~told
        if weekdays:  # only where the other days of the week account for the difference
            everyday = scene.habits.habit(label)
            elsewhere = everyday.nearness.without(held)[slots] / REACH - near[slots]
            odd &= elsewhere >= 0.25 * max(everyday.present(held) - present, 1)
        told |= odd
        for run in _runs(odd, scene.record.timeline.instant[positions]):
            rarest = run[chances[run].argmin()]
            claim = OddTime(
                **scene.about(positions[run]),
                repeats=len(run),
                usual=_usual_hours(starts, slots[run]),
                nearby=_periods_near(habit, held, slots[run]),
                weekdays=weekdays,
            )
            reason = _time_reason(scene, habit, int(slots[rarest]), weekdays)
            yield Finding(claim, probability=float(chances[rarest]), bar=UNLIKELY, reason=reason)


def _keeps_hours(near: np.ndarray, crowding: float) -> bool:
    """Whether starts leave more of the clock free than they would if scattered at random.

    More is asked where more labels seem to by chance: among many, and among sporadic ones.
    """
    free_by_chance = np.exp(-near.mean() * (2 * REACH - 1) / REACH)
    needed = 1.1 * free_by_chance + 0.12 * np.log2(crowding)
    return bool(free_by_chance < 0.1 / crowding**2 or np.mean(near == 0) > needed)


def _share_as_quiet(starts: np.ndarray, near: np.ndarray) -> np.ndarray:
    """For each slot, the share of starts at times no busier. A merely quiet night is not odd."""
    return (near[None, :] <= near[:, None]) @ starts / starts.sum()


def _runs(flags: np.ndarray, times: np.ndarray) -> list[np.ndarray]:
    """The flagged places, in groups that nothing unflagged and no long wait divides."""
    places = np.flatnonzero(flags)
    divided = (np.diff(places) > 1) | (np.diff(times[places]) > _LONGEST_WAIT_IN_A_GROUP)
    return np.split(places, np.flatnonzero(divided) + 1) if len(places) else []


def _usual_hours(starts: np.ndarray, apart_from: np.ndarray) -> Usual | None:
    """The shortest stretch of the clock with four fifths of the starts, if it is short."""
    running = np.concatenate([[0], np.tile(starts, 2).cumsum()])
    widths = running.searchsorted(running[:SLOTS] + 0.8 * starts.sum()) - np.arange(SLOTS)
    first = int(widths.argmin())
    width = int(widths[first])
    if width > _WIDEST_USUAL_TIME or ((apart_from - first) % SLOTS < width).any():
        return None
    return Usual(low=first * SLOT / SECOND, high=(first + width) % SLOTS * SLOT / SECOND)


def _periods_near(habit: Habit, held: HeldOut, slots: np.ndarray) -> int:
    """How many of the routine's periods start the label near any of these times."""
    near = habit.nearness.rows[:, np.unique(slots)].any(axis=1)
    return int(np.count_nonzero(near & held.spares(habit.periods)))


def _time_reason(scene: Scene, habit: Habit, slot: int, weekdays: tuple[int, ...]) -> str:
    near = _periods_near(habit, scene.held, np.array([slot]))
    low, high = (
        "{:02d}:{:02d}".format(*divmod(edge % SLOTS * SLOT // MINUTE, 60))
        for edge in (slot - REACH + 1, slot + REACH)
    )
    return (
        f"started between {low} and {high} in {near} of the "
        f"{scene.others(habit.present(scene.held), weekdays)} with it"
    )


def _odd_orders(scene: Scene, taken: np.ndarray, endings: Endings | None) -> Iterator[Finding]:
    """Events that seldom come after the one before them. A repeated pair is told once."""
    timeline, counts = scene.record.timeline, scene.counts
    later = np.arange(scene.first + 1, scene.stop)
    # Simultaneous events have no order, and neither have those on either side of them or of a gap.
    apart = np.diff(timeline.instant[scene.first : scene.stop]) > 0
    ordered = apart & np.append(apart[1:], True) & np.append(True, apart[:-1])
    ordered &= ~taken[1:] & ~taken[:-1]
    for _, end in scene.coverage.gaps_in(scene.index):
        ordered &= timeline.start[later] != end
    later = later[ordered[: len(later)]]
    limit = scene.limit(min(UNLIKELY, BY_CHANCE / 2 / max(len(later), 1)))
    joint, left = counts.pairs(timeline.label[later - 1], timeline.label[later], scene.span)
    if endings:  # Ending is a successor too.
        left += np.array(
            [endings(label, scene.held)[0] for label in timeline.label[later - 1]], int
        )
    rare = later[(joint + 0.5) / (left + 1) <= limit]
    if not len(rare):
        return
    manual = scene.record.knowledge.manual_instances(scene.first, scene.stop)
    foreseen = {target for _, target, rule in manual if rule.likelihood > limit}
    pairs = timeline.label[rare - 1] * len(timeline.labels) + timeline.label[rare]
    for position in rare[np.unique(pairs, return_index=True)[1]].tolist():
        successors = counts.successors(timeline.label[position - 1], scene.span)
        seen, total = int(successors[timeline.label[position]]), int(successors.sum())
        ended = endings(timeline.label[position - 1], scene.held)[0] if endings else 0
        total += ended
        # The chance of any successor this rare, which keeps many rare labels from all being odd.
        as_rare = successors[successors <= max(seen, 1)].sum()
        chance = float(as_rare + 0.5) / (total + 1)
        if chance > limit or position in foreseen:
            continue
        claim = OddOrder(
            **scene.about([position]),
            after=scene.record.label(position - 1) if endings else None,
            endings=(ended, total) if ended > _LEAST_SHARE_FOR_INSTEAD * total else None,
            expected=_instead(scene, position, successors, total),
        )
        reason = _order_reason(scene, position, seen, total)
        yield Finding(claim, probability=chance, bar=UNLIKELY, reason=reason)


def _instead(scene: Scene, position: int, successors: np.ndarray, total: int) -> Finding | None:
    best, timeline = int(successors.argmax()), scene.record.timeline
    if successors[best] <= _LEAST_SHARE_FOR_INSTEAD * total or best == timeline.label[position]:
        return None
    return Finding(
        Instead(period=scene, positions=[position], code=best, label=timeline.labels[best]),
        severity=Severity.NOTE,
        probability=float(successors[best] / total),
        reason=_order_reason(scene, position, int(successors[best]), total),
    )


def _order_reason(scene: Scene, position: int, seen: int, total: int) -> str:
    previous = scene.record.label(position - 1)
    before = f"{previous} came" if scene.is_case else f"anything followed {previous}"
    return f"came next {seen} of the {total} times that {before}"
