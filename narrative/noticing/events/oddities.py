"""Unusual events: new or rare ones, and those at an odd hour, on an odd day or in an odd order."""

from collections.abc import Iterator

import numpy as np

from narrative.claims.claim import Usual
from narrative.claims.events.occurrences import Instead, Oddity, OddLabel, OddOrder, OddTime
from narrative.claims.findings import Finding, Severity
from narrative.data.times import DAY, HOUR, SECOND, SLOT, SLOTS
from narrative.history.record import HeldOut
from narrative.history.timeline import NONE, grouped
from narrative.noticing.events.habits import REACH, Habit, part_of_week
from narrative.noticing.events.period import BY_CHANCE, UNLIKELY, JudgedPeriod, finding

_UNSEEN = 0.1  # the periods credited to a label that none has
_FEWEST_FOR_A_TIME = 4
_FEWEST_FOR_A_TIME_BY_WEEKDAY = 15
_WIDEST_USUAL_TIME = 8 * HOUR // SLOT
_LONGEST_WAIT_IN_A_GROUP = 3 * HOUR
_LEAST_SHARE_FOR_INSTEAD = 0.5
_FIRM_HABIT = 0.8  # the share of times that one activity follows another
_WEIGHT = 0.5  # of an odd hour or order


def unusual_events(period: JudgedPeriod) -> list[Finding]:
    """Each event is found at most once, and repeats of one oddity are one finding."""
    findings = list(_odd_labels(period))
    odd = {one.claim.code for one in findings}
    for label, positions in period.by_label.items():
        if label == period.setup.scheme.sleep:  # A night is judged by its bedtime alone.
            positions = np.setdiff1d(positions, period.told.events(label, at_night=True)[0])
        if len(positions) and label not in odd:
            findings += _odd_times(period, label, positions)
    taken = np.zeros(len(period.positions), bool)
    for one in findings:
        taken[one.claim.positions - period.positions.start] = True
    return [*findings, *_odd_orders(period, taken)]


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
        yield finding(OddLabel(**about, oddity=oddity, seen=(seen, out_of)), chance, reason)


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
            everyday = period.habits.habit(label, ())
            elsewhere = everyday.nearness.without(held)[slots] / REACH - near[slots]
            odd &= elsewhere >= 0.25 * max(held.spared(everyday.periods) - present, 1)
        told |= odd
        for run in _runs(odd, period.told.timeline.instant[positions]):
            nearby = _periods_near(habit, held, slots[run])
            claim = OddTime(
                **period.about(positions[run]),
                repeats=len(run),
                usual=_usual_hours(starts, slots[run]),
                nearby=nearby,
                weekdays=weekdays,
            )
            reason = (
                f"started near then in {nearby} of the {period.others(present, weekdays)} with it"
            )
            yield finding(claim, chances[run].min(), reason, weight=_WEIGHT)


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


def _odd_orders(period: JudgedPeriod, taken: np.ndarray) -> Iterator[Finding]:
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
    for previous, places in grouped(timeline.label[later - 1]):
        counts = period.habits.habit(previous, ()).successors(period.held)
        own = later[places]
        seldom = own[counts[timeline.label[own]] + 0.5 <= limit * (counts.sum() + 1)]
        for position in {timeline.label[at]: at for at in seldom[::-1].tolist()}.values():
            yield from _odd_order(period, position, counts, limit)


def _odd_order(
    period: JudgedPeriod, position: int, counts: np.ndarray, limit: float
) -> Iterator[Finding]:
    """`counts` are the successors of the event before, of which the period's end is the last."""
    timeline, sleep = period.told.timeline, period.setup.scheme.sleep
    previous, label = timeline.label[position - 1 : position + 1].tolist()
    successors, ended, total = counts[:-1], int(counts[-1]), int(counts.sum())
    # The chance of any successor this rare, which keeps many rare labels from all being odd.
    chance = (successors[successors <= max(successors[label], 1)].sum() + 0.5) / (total + 1)
    best = int(successors.argmax())
    share = float(successors[best] / max(total, 1)) * (best != label)
    # People do things in any order, unless a firm habit is broken.
    free = share < _FIRM_HABIT or sleep in (previous, label)
    if chance > limit or (free and sleep != NONE and not period.is_case):
        return
    manual = period.record.manual_instances(period.positions.start, position + 1)
    if any(at == position and rule.likelihood > limit for _, at, rule in manual):
        return
    after, expected = period.record.label(position - 1), None
    out_of = f"of the {total} times after {after}"
    if share > _LEAST_SHARE_FOR_INSTEAD:
        other = Instead(period=period, positions=[position], code=best, label=timeline.labels[best])
        reason = f"came next {successors[best]} {out_of}"
        expected = Finding(other, severity=Severity.NOTE, probability=share, reason=reason)
    claim = OddOrder(
        **period.about([position]),
        after=after if period.is_case else None,
        endings=(ended, total) if period.is_case and 2 * ended > total else None,
        expected=expected,
    )
    yield finding(claim, chance, f"came next {successors[label]} {out_of}", weight=_WEIGHT)
