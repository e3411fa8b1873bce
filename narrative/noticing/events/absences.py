"""What a period lacks: an alert for one of its essentials, and a note for any other usual label."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np

from narrative.claims.events.amounts import Missing
from narrative.claims.findings import Finding
from narrative.data.calendar import PeriodKind
from narrative.data.times import DAY, HOUR, SECOND, SLOT, weekday_of
from narrative.history.coverage import slots_between
from narrative.history.diary import Measure
from narrative.noticing.events.essentials import RELIED_ON, Essential, Essentials
from narrative.noticing.events.habits import WEEKEND, WORKDAYS
from narrative.noticing.events.period import JudgedPeriod, finding
from narrative.noticing.events.setup import FEWEST_PERIODS
from narrative.noticing.events.tails import usual_range

_UNLIKELY = 0.17  # Something that is absent from one day in ten is still worth a word.
_BY_CHANCE = 1.0  # the absences that chance alone may give a period
_LATELY = 28  # days
_STOPPED = 3  # days without it before this one, which is as many as make an incident
_WEIGHT_OF_A_CONCERN = 4.0
_NIGHT = DAY // 3  # from the usual bedtime
_AT_ITS_HOUR = 0.1  # the share of its days that start a label near then; usual ranges trim as much


def absences(period: JudgedPeriod, essentials: Essentials) -> list[Finding]:
    found: list[Finding] = []
    told: set[int] = set()
    if period.positions and not period.is_case:
        due = [*essentials.chosen, *essentials.failing_together(period)]
        for essential in sorted(due, key=lambda one: (not one.concern, -len(one.labels))):
            if not told.issuperset(essential.labels) and (one := _lapse(period, essential)):
                told.update(essential.labels)
                found.append(one)
    singles = sorted(_usual_labels(period, essentials, told), key=lambda one: one.claim.near)
    # Of the steps that an open case has still to take, the next says it all.
    later = [one for one in singles if period.is_case and one.claim.not_yet][1:]
    return found + [one for one in singles if one not in later]


def _usual_labels(
    period: JudgedPeriod, essentials: Essentials, told: set[int]
) -> Iterator[Finding]:
    """Labels that nearly every period has by the time that this one's record stops."""
    presence = period.presence
    chances = (presence.peers - presence.seen + 0.5) / (presence.peers + 1)
    # One absence in ten, with the slack that a short history needs to show as much.
    most = min(_UNLIKELY, 0.1 + 1.4 / presence.peers.min())
    limit = period.shared_limit(chances, most, _BY_CHANCE)
    for label in np.flatnonzero((chances <= limit) & (presence.seen > 0)).tolist():
        if label in period.by_label or label in told or period.carries_over(label):
            continue
        weekdays = presence.weekdays_of(label)
        seen = int(presence.seen[label]), int(presence.peers[label])
        if period.is_case:  # The others must have had it as soon after their start.
            delays = period.habits.habit(label, weekdays).delays.without(period.held)
            due = int(delays.searchsorted(period.coverage.ends - period.start, "right"))
        else:
            peers = period.known.whole & period.peers(weekdays)
            due = (
                seen[0] if _would_fill_a_gap(period, label) else _due(period, [label])[peers].sum()
            )
        chance = (seen[1] - due + 0.5) / (seen[1] + 1)
        if due and chance <= limit:
            not_yet = bool(due < seen[0]) if period.is_case else period.stops_early
            essential = any([label] == one.labels for one in essentials.chosen)
            alerts = period.is_case and essential and not not_yet
            yield _absence(period, [label], seen, chance, alerts, weekdays, not_yet=not_yet)


def _lapse(period: JudgedPeriod, essential: Essential) -> Finding | None:
    weekday, labels, known = int(weekday_of(period.day)), essential.labels, period.known
    fields: dict[str, Any] = {"concern": essential.concern, "not_yet": period.stops_early}
    if any(label in period.by_label for label in labels):
        if not (essential.concern and (around := _day_without(period, labels))):
            return None
        fields |= {"positions": around, "without": tuple(map(period.record.start, around))}
    # A treatment that began last month counts, however long the log ran before it.
    lately = np.flatnonzero(known.whole[: period.held.first])[-_LATELY:]
    usually = essential.weekdays[weekday]
    newly = bool(essential.concern) and not usually and essential.present[lately].sum() == _LATELY
    if not (usually or newly) or any(map(period.carries_over, labels)):
        return None
    slept = period.setup.scheme.sleep in labels and _slept_elsewhere(period)
    if slept or (len(labels) == 1 and _logged_loosely(period, labels[0])):
        return None
    days = tuple(np.flatnonzero(essential.weekdays | newly).tolist())
    weekdays = () if len(days) == 7 else days if days in (WORKDAYS, WEEKEND) else (weekday,)
    peers = known.whole & period.peers(weekdays)
    if newly:
        peers &= np.isin(np.arange(len(peers)), lately)
    # The days of one trouble must not vouch for each other.
    apart = peers & period.held.widened(~essential.present).spares(np.arange(len(peers)))
    due = _due(period, labels)[apart]
    chance = float(len(due) - due.sum() + 0.5) / (len(due) + 1)
    if len(due) < FEWEST_PERIODS or due.sum() < RELIED_ON * len(due) or chance > period.limit(1):
        return None
    labels = sorted(labels, key=lambda label: -known.has_any([label]).sum())
    seen = int(essential.present[peers].sum()), int(peers.sum())
    return _absence(period, labels, seen, chance, True, weekdays, **fields)


def _logged_loosely(period: JudgedPeriod, label: int) -> bool:
    """Whether a label that includes this one came at its hour, as any dose for the morning's."""
    timeline, covers = period.told.timeline, period.record.domain.covers
    wider = [
        positions
        for code, positions in period.by_label.items()
        if covers(timeline.labels[code], [timeline.labels[label]])
    ]
    if not wider:
        return False
    habit = period.habits.habit(label, ())
    near = habit.nearness.rows[:, timeline.start[np.concatenate(wider)] % DAY // SLOT] > 0
    return bool(near.mean(axis=0).max() >= _AT_ITS_HOUR)


def _slept_elsewhere(period: JudgedPeriod) -> bool:
    """Whether sleep out of bed fills half a usual night, in the hours when the period begins."""
    timeline, naps = period.told.timeline, period.told.naps
    night = Measure(period.setup.scheme.sleep, "total", at_night=True)
    nights = period.habits.sample(night, ()).without(period.held)
    nightly = (timeline.end[naps] > period.start) & (timeline.start[naps] < period.start + _NIGHT)
    slept = timeline.length[naps[nightly]].sum() / SECOND
    return bool(len(nights) and 2 * slept >= np.median(nights))


def _absence(
    period: JudgedPeriod,
    labels: list[int],
    seen: tuple[int, int],
    chance: float,
    alerts: bool,
    weekdays: tuple[int, ...],
    **fields: Any,
) -> Finding:
    names = tuple(period.told.timeline.labels[label] for label in labels)
    delays = period.habits.habit(labels[0], weekdays).delays.without(period.held)
    claim = Missing(
        period=period,
        code=labels[0],
        near=period.start + int(delays[len(delays) // 2] if len(delays) else 0),
        label=names[0],
        labels=names if len(names) > 1 else (),
        seen=seen,
        weekdays=weekdays,
        last=None if fields.get("without") else _stopped_on(period, labels, weekdays),
        **fields,
    )
    reason = f"recorded in {seen[0]} of {period.others(seen[1], weekdays)}"
    weight = _WEIGHT_OF_A_CONCERN if claim.concern else 1.0
    return finding(claim, chance, reason, _UNLIKELY, weight, alerts=alerts)


def _stopped_on(period: JudgedPeriod, labels: list[int], weekdays: tuple[int, ...]) -> date | None:
    """When the labels last came, if that is so long ago that "they do so" is no longer true."""
    told = period.told
    earlier = np.flatnonzero(told.has_any(labels)[: period.index])
    if period.is_case or not period.positions or not len(earlier):
        return None
    since = slice(earlier[-1] + 1, period.index)
    if np.sum(told.whole[since] & np.isin(told.weekdays[since], weekdays or range(7))) < _STOPPED:
        return None
    own = np.concatenate([told.events(label)[0] for label in labels])
    return period.record.start(own[own < period.positions.start].max()).date()


def _due(period: JudgedPeriod, labels: list[int]) -> np.ndarray:
    """The routine's periods that have one of the labels within the time that this one covers."""
    known, covered = period.known, period.coverage.covered_slots(period.index)
    if gaps := period.coverage.brief_gaps_in(period.index):
        # Where little else happens at those hours, the absence itself leaves the gap.
        timeline, own = known.timeline, known.periods.owned
        others = timeline.start[own][~np.isin(timeline.label[own], labels)] % DAY // SLOT
        if all(
            slots_between(a + HOUR, b - HOUR)[others].sum() < len(known.periods) for a, b in gaps
        ):
            covered = None
    return known.has_any(labels, covered)


def _would_fill_a_gap(period: JudgedPeriod, label: int) -> bool:
    """Whether the label lasts about as long as the period's gaps, as a night's sleep may."""
    gaps = [end - start for start, end in period.coverage.brief_gaps_in(period.index)]
    totals = period.habits.sample(Measure(label, "total"), ()).without(period.held)
    return bool(gaps and len(totals) and 1.6 * usual_range(totals).high * SECOND >= max(gaps))


def _day_without(period: JudgedPeriod, labels: list[int]) -> tuple[int, int] | None:
    """The events on either side of a day that has them only at its very edges.

    One dose at 11 PM the night before does not make up for a whole day without.
    """
    timeline, periods, index = period.told.timeline, period.told.periods, period.index
    if not period.told.whole[index] or periods.kind is not PeriodKind.SLEEP:
        return None
    near = np.arange(periods.first[max(index - 1, 0)], periods.stop[index : index + 2][-1])
    near = near[np.isin(timeline.label[near], labels)]
    noon = period.day * DAY + DAY // 2
    after = int(timeline.start[near].searchsorted(noon))
    if not 0 < after < len(near):
        return None
    one, other = int(near[after - 1]), int(near[after])
    start, end = timeline.end[one], timeline.start[other]
    # It must span the day's date, but for the small hours, which may end the day before.
    if start > noon - 8 * HOUR or end < noon + 11 * HOUR:
        return None
    known = period.known
    own = np.concatenate([known.events(label)[0] for label in labels])
    # Each day has one long interval, overnight.
    overnight = np.sort(np.diff(known.timeline.start[np.sort(own)]))[-len(known.periods) :]
    return (one, other) if len(overnight) and end - start > 1.3 * np.median(overnight) else None
