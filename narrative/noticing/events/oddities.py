"""Unusual events: new or rare ones, and those at an odd hour, on an odd day or in an odd order."""

from collections.abc import Iterator

import numpy as np

from narrative.claims.claim import Usual
from narrative.claims.events.occurrences import Instead, Oddity, OddLabel, OddOrder, OddTime
from narrative.claims.findings import Finding, Severity
from narrative.data.times import DAY, HOUR, MINUTE, SECOND, SLOT, SLOTS
from narrative.history.record import HeldOut
from narrative.history.timeline import Span
from narrative.mining import Counts
from narrative.noticing.events.habits import REACH, Habit, part_of_week
from narrative.noticing.events.period import BY_CHANCE, UNLIKELY, JudgedPeriod, rare

_UNSEEN = 0.1  # the periods credited to a label that none has
_FEWEST_FOR_A_TIME = 4
_FEWEST_FOR_A_TIME_BY_WEEKDAY = 15
_WIDEST_USUAL_TIME = 8 * HOUR // SLOT
_LONGEST_WAIT_IN_A_GROUP = 3 * HOUR
_LEAST_SHARE_FOR_INSTEAD = 0.5


def unusual_events(period: JudgedPeriod, counts: Counts, span: Span) -> list[Finding]:
    """Each event is found at most once, and repeats of one oddity are one finding."""
    findings = list(_odd_labels(period))
    odd = {one.claim.code for one in findings}
    for label, positions in period.by_label.items():
        if period.waking in positions:  # the night is judged by the period that it closes
            positions = positions[positions > period.waking]
        if len(positions) and label not in odd:
            findings += _odd_times(period, label, positions)
    taken = np.zeros(len(period.positions), bool)
    for one in findings:
        taken[one.claim.positions - period.positions.start] = True
    return [*findings, *_odd_orders(period, taken, counts, span)]


def _odd_labels(period: JudgedPeriod) -> Iterator[Finding]:
    presence = period.presence
    chances = (presence.anywhere + _UNSEEN) / (presence.recorded + 2 * _UNSEEN)
    limit = period.shared_limit(chances[presence.anywhere > 0], UNLIKELY, BY_CHANCE)
    for label, positions in period.by_label.items():
        seen, out_of = int(presence.anywhere[label]), presence.recorded
        oddity, weekdays = Oddity.RARE if seen else Oddity.NEW, presence.weekdays_of(label)
        if chances[label] <= (limit if seen else period.limit(UNLIKELY)):
            chance, weekdays = float(chances[label]), ()
        elif weekdays:
            seen, out_of = int(presence.seen[label]), int(presence.peers[label])
            oddity, chance = Oddity.WEEKDAY, (seen + _UNSEEN) / (out_of + 2 * _UNSEEN)
            if chance > period.label_limit(UNLIKELY):
                continue
        else:
            continue
        about = period.about(positions)
        about.update(repeats=len(positions), weekdays=weekdays)
        reason = f"recorded in {seen} of {period.others(out_of, weekdays)}"
        yield rare(OddLabel(**about, oddity=oddity, seen=(seen, out_of)), chance, reason)


def _odd_times(period: JudgedPeriod, label: int, positions: np.ndarray) -> Iterator[Finding]:
    """Runs of events at times of day when the periods that have the label seldom start it."""
    if period.told.timeline.dates_only or period.known.timeline.dates_only:
        return
    held = period.held
    slots = period.told.timeline.start[positions] % DAY // SLOT
    group = part_of_week(period.day)
    references = [((), _FEWEST_FOR_A_TIME), (group, _FEWEST_FOR_A_TIME_BY_WEEKDAY)]
    told = np.zeros(len(positions), bool)
    for weekdays, fewest in references[: 1 if period.is_case else 2]:
        habit = period.habits.habit(label, weekdays)
        present = held.spared(habit.periods)
        if present < fewest:
            return
        if habit.at_least_near(held)[slots].min() > period.limit(UNLIKELY) * REACH * (present + 1):
            continue
        near = habit.nearness.without(held) / REACH
        # One more period is imagined, with a start at any time of day.
        chances = (near[slots] + REACH / SLOTS) / (present + 1)
        sporadic = not weekdays and 5 * present < period.presence.recorded
        crowding = max(len(period.by_label) * UNLIKELY / BY_CHANCE, 1.0) * (4 if sporadic else 1)
        if chances.min() > period.label_limit(UNLIKELY) or not _keeps_hours(near, crowding):
            continue
        starts = habit.starts.without(held)
        chances = np.maximum(chances, _share_as_quiet(starts, near)[slots])
        odd = (chances <= period.label_limit(UNLIKELY)) & ~told
        if weekdays:  # only where the other days of the week account for the difference
            everyday = period.habits.habit(label)
            elsewhere = everyday.nearness.without(held)[slots] / REACH - near[slots]
            odd &= elsewhere >= 0.25 * max(held.spared(everyday.periods) - present, 1)
        told |= odd
        for run in _runs(odd, period.told.timeline.instant[positions]):
            rarest = run[chances[run].argmin()]
            claim = OddTime(
                **period.about(positions[run]),
                repeats=len(run),
                usual=_usual_hours(starts, slots[run]),
                nearby=_periods_near(habit, held, slots[run]),
                weekdays=weekdays,
            )
            reason = _time_reason(habit, held, int(slots[rarest]), period.others(present, weekdays))
            yield rare(claim, float(chances[rarest]), reason)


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


def _time_reason(habit: Habit, held: HeldOut, slot: int, others: str) -> str:
    near = _periods_near(habit, held, np.array([slot]))
    low, high = (
        "{:02d}:{:02d}".format(*divmod(edge % SLOTS * SLOT // MINUTE, 60))
        for edge in (slot - REACH + 1, slot + REACH)
    )
    return f"started between {low} and {high} in {near} of the {others} with it"


def _odd_orders(
    period: JudgedPeriod, taken: np.ndarray, counts: Counts, span: Span
) -> Iterator[Finding]:
    """Events that seldom come after the one before them. A repeated pair is told once."""
    timeline, first, stop = period.told.timeline, period.positions.start, period.positions.stop
    later = np.arange(first + 1, stop)
    # Simultaneous events have no order, and neither have those on either side of them or of a gap.
    apart = np.diff(timeline.instant[first:stop]) > 0
    ordered = apart & np.append(apart[1:], True) & np.append(True, apart[:-1])
    ordered &= ~taken[1:] & ~taken[:-1]
    for _, end in period.coverage.gaps_in(period.index):
        ordered &= timeline.start[later] != end
    later = later[ordered[: len(later)]]
    limit = period.limit(min(UNLIKELY, BY_CHANCE / 2 / max(len(later), 1)))

    def endings(label: int) -> int:
        """In a case, ending is a successor too."""
        return period.habits.habit(label).endings(period.held)[0] if period.is_case else 0

    joint, left = counts.pairs(timeline.label[later - 1], timeline.label[later], span)
    left += np.fromiter(map(endings, timeline.label[later - 1].tolist()), int)
    seldom = later[(joint + 0.5) / (left + 1) <= limit]
    if not len(seldom):
        return
    manual = period.record.manual_instances(first, stop)
    foreseen = {target for _, target, rule in manual if rule.likelihood > limit}
    pairs = timeline.label[seldom - 1] * len(timeline.labels) + timeline.label[seldom]
    for position in seldom[np.unique(pairs, return_index=True)[1]].tolist():
        previous, label = timeline.label[position - 1 : position + 1].tolist()
        successors, ended = counts.successors(previous, span), endings(previous)
        best, total = int(successors.argmax()), int(successors.sum()) + ended
        # The chance of any successor this rare, which keeps many rare labels from all being odd.
        as_rare = successors[successors <= max(successors[label], 1)].sum()
        chance = float(as_rare + 0.5) / (total + 1)
        if chance > limit or position in foreseen:
            continue
        after, expected = period.record.label(position - 1), None
        out_of = f"of the {total} times that "
        out_of += f"{after} came" if period.is_case else f"anything followed {after}"
        if successors[best] > _LEAST_SHARE_FOR_INSTEAD * total and best != label:
            expected = Finding(
                Instead(
                    period=period, positions=[position], code=best, label=timeline.labels[best]
                ),
                severity=Severity.NOTE,
                probability=float(successors[best] / total),
                reason=f"came next {successors[best]} {out_of}",
            )
        claim = OddOrder(
            **period.about([position]),
            after=after if period.is_case else None,
            endings=(ended, total) if ended > _LEAST_SHARE_FOR_INSTEAD * total else None,
            expected=expected,
        )
        yield rare(claim, chance, f"came next {successors[label]} {out_of}")
