"""What one text covers, with no word of any language: a period of a metric, or an incident."""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from narrative.analysis.spans import joined
from narrative.claims.findings import Severity, gravest
from narrative.data.calendar import LENGTHS, Calendar
from narrative.data.times import SECOND
from narrative.noticing.metrics import levels
from narrative.noticing.metrics.facts import ALERT, NOTE, MetricFact, MetricFinding, weighed
from narrative.noticing.metrics.metric import Metric
from narrative.planning.ranking import ranked

_MOST_TOLD = 3
_LONGEST_SILENCE = 7  # Further empty periods in a row get no text.
_A_YEAR = {"day": 364, "week": 52, "month": 12, "quarter": 4}  # Days keep their weekday.
_CONTINUED = 0.1  # An episode is news in one period, and keeps this share of it in the others.
_STILL_GRAVE = ALERT / 20  # Once an episode is over, only parts as rare as this are alerts too.


class Figure(NamedTuple):
    """A total or a mean, and how many values it comes from."""

    value: float
    values: int
    length: int  # of its stretch


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Account:
    metric: Metric
    start: int
    end: int
    found: Sequence[MetricFinding]
    surprise: float
    calendar: Calendar | None = None  # that of a period; None for an incident
    number: int = 0  # of the period on its calendar
    over: bool = True
    alongside: tuple[str, ...] = ()  # other metrics that were unusual at the same time

    @property
    def severity(self) -> Severity | None:
        return gravest(one.severity for one in self.found)

    @property
    def told(self) -> list[MetricFinding]:
        """The gravest of what happened, in time order, and then where the period stands."""
        happened = ranked((one for one in self.found if not one.fact.standing), _MOST_TOLD)
        standing = [one for one in self.found if one.fact.standing]
        return sorted(happened, key=lambda one: one.fact.start) + standing

    @property
    def periods(self) -> slice:
        """The metric's own periods that it touches."""
        grid = self.metric.grid
        first, last = (grid.slot_of(np.array([self.start, self.end - 1])) // grid.size).tolist()
        return slice(max(first, 0), last + 1)

    @property
    def short_history(self) -> int | None:
        """The number of other periods, where they are too few to judge by."""
        points = self.metric.readings.points(self.start, self.end)
        if points.start == points.stop or self.judged:
            return None
        return int(self.metric.departures.others[self.periods].max())

    @property
    def judged(self) -> bool:
        return bool(self.metric.departures.judged[self.periods].any())

    @property
    def unread(self) -> int:
        return self.metric.unread.within(self.start, self.end)

    @property
    def later(self) -> int:
        """The values after now, which the period that holds now reports."""
        now = self.metric.now
        return self.metric.later if now is not None and self.start <= now < self.end else 0

    @property
    def recorded_from(self) -> int | None:
        """Set where the series starts well inside the period."""
        first = int(self.metric.readings.times[0])
        late = first - self.start > max((self.end - self.start) / 12, self.metric.readings.step - 1)
        return first if late else None

    @property
    def until(self) -> int:
        """The end of the part that has been recorded so far."""
        readings = self.metric.readings
        last = int(readings.times[-1])
        reach = last + (readings.step if readings.holds is None else int(readings.holds[-1]))
        return self.end if last + 1.2 * readings.step > self.end else min(reach, self.end)

    @property
    def figures(self) -> dict[str, Figure]:
        """Its own figure, and those of the same part of the period and of the year before."""
        assert self.calendar is not None
        readings, found = self.metric.readings, {}
        earlier = {"own": 0, "previous": 1, "year": _A_YEAR.get(self.calendar.period)}
        for name, back in earlier.items():
            if back is None:
                continue
            start, end = self.calendar.start_of(self.number - back + np.arange(2)).tolist()
            end = end if self.until == self.end else min(start + self.until - self.start, end)
            whole = not back or readings.times[0] < start + readings.step
            if whole and start < end and (value := readings.figure(start, end)) is not None:
                points = readings.points(start, end)
                found[name] = Figure(value, points.stop - points.start, end - start)
        return found


def period_accounts(metric: Metric, calendar: Calendar, wanted: range | None) -> Iterator[Account]:
    """With nothing `wanted`, every period but the empty ones that have nothing to tell."""
    times, span = metric.readings.times, periods_of(metric, calendar)
    if wanted is None:
        recorded = np.unique(calendar.slot_of(times[times >= metric.start]))
        near = np.append(np.add.outer(recorded, np.arange(_LONGEST_SILENCE + 1)), span[-1])
        numbers = np.unique(near[near < span.stop]).tolist()
    else:
        numbers = range(max(span.start, wanted.start), min(span.stop, wanted.stop))
    starts, ends = (np.array([getattr(f, side) for f in metric.facts]) for side in ("start", "end"))
    for number in numbers:
        start, end = calendar.start_of(np.array([number, number + 1])).tolist()
        facts = [metric.facts[n] for n in np.flatnonzero((starts < end) & (ends > start)).tolist()]
        found, points = _within(metric, facts, start, end), metric.readings.points(start, end)
        asked = wanted is not None and not metric.readings.skipped(start, end)
        if found or points.start < points.stop or asked or number == span[-1]:
            yield Account(
                metric=metric,
                start=start,
                end=end,
                found=found,
                surprise=_surprise(found, _chance(metric, start, end), metric.threshold),
                calendar=calendar,
                number=number,
            )


def periods_of(metric: Metric, calendar: Calendar) -> range:
    first, last = calendar.slot_of(np.array([metric.start, metric.now or metric.last])).tolist()
    return range(first, last + 1)


def incident_accounts(metric: Metric, calendar: Calendar, wanted: range | None) -> list[Account]:
    """Facts that follow each other closely are one incident, and so is a whole slide."""
    ends = [-math.inf, math.inf]
    start, end = calendar.start_of(np.array([wanted.start, wanted.stop])) if wanted else ends
    length = LENGTHS[metric.grid.calendar.period]
    facts = [one for one in metric.facts if one.probability < 1 and one.label != "after shift"]
    happened = [one for one in facts if not one.standing]
    gaps = [one for one in happened if one.label == "gap"]
    groups = joined(set(happened) - set(gaps), lambda f: (f.start, f.end), length / 4)
    found = [_incident(metric, group, group) for group in (*groups, *([gap] for gap in gaps))]
    for label in ("trend up", "trend down"):
        slides = [one for one in metric.facts if one.label == label]
        for group in joined(slides, lambda f: (_opening(f), f.end), 3 * length):
            if news := [f.probability for f in group if f.probability < 1 and f.end > start]:
                furthest = max(group, key=lambda f: f.sign * (f.value or 0))
                told = dataclasses.replace(furthest, probability=min(news))
                found.append(_incident(metric, group, [told]))
    # A record is no episode, but one that has just been set belongs in any list of them.
    if all(one.over for one in found):
        last = metric.readings.times[-1]
        found += [_incident(metric, [f], [f]) for f in facts if f.standing and f.end > last][:1]
    return [one for one in found if one.start < end and one.end + (not one.over) > start]


def unjudged(metric: Metric, calendar: Calendar, wanted: range | None) -> list[Account]:
    """The whole stretch that was asked for, if finding no incident in it would be unearned calm."""
    span = wanted or periods_of(metric, calendar)
    start, end = calendar.start_of(np.array([span.start, span.stop])).tolist()
    start, end = max(start, metric.start), min(end, (metric.now or metric.last) + SECOND)
    whole = Account(metric=metric, start=start, end=end, found=(), surprise=0.0)
    doubted = start < end and (whole.unread or whole.later or whole.short_history is not None)
    return [whole] if doubted else []


def together(accounts: Sequence[Account]) -> list[list[Account]]:
    """Incidents of several metrics that began at about the same time, the gravest first."""

    def onset(one: Account) -> tuple[int, int]:
        calendar = one.metric.grid.calendar
        longest = max(LENGTHS[calendar.period] // 8, calendar.slot_length)
        return one.start, min(one.end, one.start + longest)

    sudden = [one for one in accounts if not one.found[0].fact.standing]
    groups = joined(sudden, onset, 0) + [[one] for one in accounts if one not in sudden]
    return sorted(map(ranked, groups), key=lambda group: min(one.start for one in group))


def alongside(account: Account, metrics: Sequence[Metric]) -> Account:
    own = [one.fact for one in account.found if one.severity and not one.fact.standing]
    names = (
        other.name
        for other in metrics
        if own and other is not account.metric
        if any(
            fact.probability < 1 and not fact.standing and fact.overlap(one.start, one.end)
            for fact in other.facts
            for one in own
        )
    )
    return dataclasses.replace(account, alongside=tuple(names))


def _within(metric: Metric, facts: list[MetricFact], start: int, end: int) -> list[MetricFinding]:
    """The facts as one period tells them. Of those that say where it stands, the last holds."""
    parts = (_part(metric, fact, start, end) for fact in facts)
    kept = {one.label if one.standing else one: one for one in parts if one is not None}
    if len(kept) > 1:
        kept.pop("after shift", None)
    fringe = None if kept else levels.fringe(metric.departures, start, end, metric.threshold)
    return [weighed(fact) for fact in (*kept.values(), fringe) if fact is not None]


def _part(metric: Metric, fact: MetricFact, start: int, end: int) -> MetricFact | None:
    if fact.label in ("highest", "lowest"):
        first, last = (fact.evidence[0].time,) * 2 if fact.evidence else (fact.start, fact.end - 1)
        return fact if start <= first and last < end else None
    if fact.label.startswith("total"):
        return fact if fact.end <= end else None
    if fact.label.startswith("shift"):
        return fact if fact.start >= start else None
    if fact.standing or fact.probability == 1 or (start <= fact.start and fact.end <= end):
        return fact
    part, own, heart = fact, fact.probability, fact.start if fact.over else fact.end - 1
    if fact.label in ("high", "low", "erratic"):
        if (stretch := levels.stretch_fact(fact, metric.departures, start, end)) is None:
            return None
        opens = fact.start >= start
        part = dataclasses.replace(
            stretch, instead=fact.instead if opens else None, since=None if opens else fact.start
        )
        own = max(_chance(metric, part.start, part.end), own)
        heart = fact.heart or heart
    if start <= heart < end:
        return part
    if own > metric.threshold and part.end - part.start < (end - start) / 8:
        return None
    grave = own <= _STILL_GRAVE or (fact.probability <= ALERT and not fact.over)
    bar = ALERT if grave else max(NOTE, fact.probability)
    chance = bar * min(own / bar, 1) ** _CONTINUED
    return dataclasses.replace(part, probability=max(chance, fact.probability))


def _chance(metric: Metric, start: int, end: int) -> float:
    """That of the largest departure within a stretch."""
    first, last = np.maximum(metric.grid.slot_of(np.array([start, end - 1])), 0).tolist()
    return 10 ** -metric.departures.largest(range(first, last + 1))


def _opening(fact: MetricFact) -> int:
    return fact.since if fact.label.startswith("trend") and fact.since is not None else fact.start


def _surprise(found: Sequence[MetricFinding], chance: float, threshold: float) -> float:
    """No ordinary period reaches the threshold's surprise, and no note that of an alert."""
    unusual = [one for one in found if one.severity]
    if not unusual:
        return min(abs(math.log10(chance)), -0.99 * math.log10(threshold or 1e-300))
    # Of periods that tell the same, the one that strayed further comes first.
    surprise = max(one.decades for one in unusual) + 0.02 * min(-math.log10(chance), 3)
    grave = any(one.severity is Severity.ALERT for one in unusual)
    return surprise if grave else min(surprise, -math.log10(ALERT) - 0.001)


def _incident(metric: Metric, facts: list[MetricFact], told: list[MetricFact]) -> Account:
    found, over = [weighed(fact) for fact in told], all(fact.over for fact in facts)
    end, last = max(fact.end for fact in facts), metric.readings.last
    if facts[0].standing:
        over = end <= last
    if not (over or facts[-1].label == "gap"):
        end = last
    return Account(
        metric=metric,
        start=min(map(_opening, told if facts[0].label.startswith("trend") else facts)),
        end=end,
        found=found,
        surprise=max(one.decades for one in found),
        over=over,
    )
