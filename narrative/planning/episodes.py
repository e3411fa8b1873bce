"""Joining the findings of consecutive days into episodes of trouble, each with one plan."""

import collections
import dataclasses
import datetime
from collections.abc import Hashable, Iterator, Sequence

from narrative.analysis.spans import joined
from narrative.claims.claim import Usual
from narrative.claims.findings import Severity, gravest
from narrative.data.calendar import PeriodKind
from narrative.data.times import DAY, SECOND
from narrative.noticing.events.scene import UNLIKELY, Located
from narrative.plan import Fact, Kind, Oddity, Plan, Run
from narrative.planning.default import Planner
from narrative.planning.ranking import ranked

_FEWEST_DAYS = 3  # of notes alone, to make an incident; two, where they are about a concern


@dataclasses.dataclass(frozen=True)
class Sighting:
    planner: Planner  # of its day or case
    finding: Located

    @property
    def index(self) -> int:
        return self.planner.chapter.indices[0]


@dataclasses.dataclass(frozen=True)
class Episode:
    """Troubles that overlap in time. Each is a run of sightings on consecutive days."""

    troubles: list[list[Sighting]]

    @property
    def sightings(self) -> list[Sighting]:
        return sorted((one for run in self.troubles for one in run), key=lambda one: one.index)

    @property
    def severity(self) -> Severity | None:
        return gravest(one.finding.severity for one in self.sightings)

    def plan(self) -> Plan:
        last = self.sightings[-1].planner
        summed = ranked(_summed_up(run) for run in self.troubles)
        plan = last.plan_of(summed)
        if plan.period is PeriodKind.CASE:
            return dataclasses.replace(plan, over=not any(fact.not_yet for fact in plan.facts))
        bounds = [bound for one in self.sightings for bound in _bounds(one)]
        strand = last.chapter.strand
        return dataclasses.replace(
            plan,
            period=PeriodKind.WEEK,  # so that every time is told with its date
            start=min(bounds),
            end=max(bounds),
            over=last.chapter.indices.stop < len(strand.periods) - (not strand.coverage.whole[-1]),
        )


def episodes_of(planners: Sequence[Planner]) -> Iterator[Episode]:
    """Of one subject's days. For cases, each one that has an alert."""
    by_trouble: dict[Hashable, list[Sighting]] = collections.defaultdict(list)
    ongoing = [one.fact.start for one in planners[-1].findings if one.fact.kind is Kind.SILENCE]
    for planner in planners:
        if planner.chapter.strand.periods.are_cases:
            alerts = [one for one in planner.findings if one.severity is Severity.ALERT]
            yield from [Episode([[Sighting(planner, one)] for one in alerts])] * bool(alerts)
            continue
        seen = set()
        gaps = (gap for gap in _gaps(planner) if gap.fact.start not in ongoing)
        for finding in (*planner.own_findings, *gaps):
            key = _trouble(finding)
            if key is not None and (key not in seen or finding.fact.kind is Kind.SILENCE):
                seen.add(key)
                by_trouble[key].append(Sighting(planner, finding))
    runs = [
        run
        for sightings in by_trouble.values()
        for run in joined(sightings, lambda one: (one.index, one.index), gap=1)
        if _is_incident(run)
    ]
    yield from map(Episode, joined(runs, lambda run: (run[0].index, run[-1].index), gap=0))


def _trouble(finding: Located) -> Hashable:
    """What the findings of one trouble share. An odd order is too slight to be one."""
    fact = finding.fact
    if fact.kind is Kind.SILENCE:
        return fact.kind, finding.severity
    if fact.oddity is Oddity.ORDER:
        return None
    more = fact.usual and fact.amount is not None and fact.amount > fact.usual.high
    return fact.kind, fact.labels or finding.label, bool(more), fact.late and fact.late > 0


def _is_incident(run: list[Sighting]) -> bool:
    fact = run[0].finding.fact
    alerts = any(one.finding.severity is Severity.ALERT for one in run)
    return alerts or fact.kind is Kind.SILENCE or len(run) >= _FEWEST_DAYS - bool(fact.concern)


def _gaps(planner: Planner) -> Iterator[Located]:
    """The gaps in the recording, as silences."""
    strand = planner.chapter.strand
    timeline, record = strand.record.timeline, strand.record
    for start, end in strand.coverage.gaps_in(planner.chapter.indices[0]):
        before = max(planner.chapter.positions.start - 1, int(strand.periods.first[0]))
        own = slice(before, planner.chapter.positions.stop)
        before += max(int(timeline.start[own].searchsorted(start, "right")) - 1, 0)
        fact = Fact(
            kind=Kind.SILENCE,
            label=record.label(before),
            start=record.moment(start),
            end=record.moment(end),
            amount=(end - start) / SECOND,
            unusual=True,
            severity=Severity.NOTE,
            probability=UNLIKELY,
            reason="far longer than the log's ordinary silences",
        )
        label = int(timeline.label[before])
        yield Located(
            fact=fact, label=label, bar=UNLIKELY, usual_start=start, severity=Severity.NOTE
        )


def _bounds(sighting: Sighting) -> tuple[datetime.datetime, datetime.datetime]:
    """The times of a fact or, where it has none, of its date."""
    fact, chapter = sighting.finding.fact, sighting.planner.chapter
    if fact.start is not None:
        return fact.start, fact.end or fact.last_start or fact.start
    midnight = chapter.day * DAY + chapter.strand.comparison.scheme.day_start
    moment = chapter.strand.record.moment
    return fact.without or (moment(midnight), moment(midnight + DAY - SECOND))


def _summed_up(run: list[Sighting]) -> Located:
    """One finding that stands for a run: its worst, with the run's dates and range."""
    findings = [one.finding for one in run]
    worst = ranked(findings)[0]
    fact, chapter = worst.fact, run[0].planner.chapter
    if fact.kind is Kind.SILENCE:
        latest = {one.fact.start: one.fact for one in findings}  # each silence as it last stood
        fact = dataclasses.replace(
            findings[-1].fact,
            label=findings[0].fact.label,
            start=findings[0].fact.start,
            repeats=len(latest),
            amount=sum(one.amount or 0 for one in latest.values()),
        )
        return dataclasses.replace(findings[-1], fact=fact)
    if len(run) == 1:
        timeless = fact.kind in (Kind.MISSING, Kind.COUNT) or fact.total
        day = chapter.strand.record.moment(chapter.day * DAY)
        dated = timeless and not (fact.night or chapter.strand.periods.are_cases)
        fact = dataclasses.replace(fact, day=day if dated else None)
        return dataclasses.replace(worst, fact=fact)
    figures = [one.fact.late or one.fact.amount for one in findings]
    known = [figure for figure in figures if figure is not None]
    nightly = all(one.fact.night for one in findings)
    first, last = (
        run[i].finding.fact.night if nightly else run[i].planner.chapter.date for i in (0, -1)
    )
    assert first is not None
    assert last is not None
    amounts = Usual(low=min(known), high=max(known)) if known else None
    days, night = Run(first=first, last=last, amounts=amounts), fact.night if nightly else None
    fact = dataclasses.replace(fact, run=days, night=night, without=None, not_yet=False)
    return dataclasses.replace(worst, fact=fact)
