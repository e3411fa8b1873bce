"""The troubles of a log: one kind of finding about one label, on consecutive days."""

import collections
import dataclasses
from collections.abc import Hashable, Iterator, Sequence

from narrative.claims.events.amounts import Amount, Missing, Run, Tally, dates_between, range_of
from narrative.claims.events.occurrences import OddBedtime, OddOrder
from narrative.claims.events.pauses import Silence, Silences
from narrative.claims.findings import Finding, Severity
from narrative.data.times import DAY, date_of
from narrative.noticing.events.silence import gaps_as_silences
from narrative.planning.incidents import Episode, episodes
from narrative.planning.ranking import ranked
from narrative.planning.review import Review, restated

_FEWEST_DAYS = 3  # of notes alone, to make an incident; two, where they are about a concern


def episodes_of_days(reviews: Sequence[Review]) -> Iterator[tuple[Episode, list[Finding]]]:
    """One subject's troubles that overlap, and a finding that stands for each of them.

    An episode's ends are the indices of its first and last periods.
    """
    by_trouble: dict[Hashable, list[Finding]] = collections.defaultdict(list)
    claims = (one.claim for review in reviews for one in review.own_findings)
    alerted = {claim.start for claim in claims if isinstance(claim, Silence)}
    for review in reviews:
        seen = set()
        gaps = (gap for gap in gaps_as_silences(review.first) if gap.claim.start not in alerted)
        for finding in (*review.own_findings, *gaps):
            key = _trouble(finding)
            if key is not None and (key not in seen or isinstance(finding.claim, Silence)):
                seen.add(key)
                by_trouble[key].append(finding)
    runs = {
        run.findings[0]: run
        for findings in by_trouble.values()
        for run in episodes(findings, _day, gap=1)
        if _is_incident(run)
    }
    for episode in episodes(runs.values(), _periods, gap=0):
        own = (runs[one] for one in episode.findings if one in runs)
        yield episode, ranked(_summed_up(run.findings) for run in own)


def episodes_of_cases(reviews: Sequence[Review]) -> Iterator[tuple[Episode, list[Finding]]]:
    """Each case that has an alert."""
    for review in reviews:
        if alerts := [one for one in review.findings if one.severity is Severity.ALERT]:
            yield Episode(alerts, review.first.index, review.first.index), alerts


def _day(finding: Finding) -> tuple[int, int]:
    """Periods from sleep to sleep can share a date or skip one, and "in a row" is said of dates."""
    period = finding.claim.period
    day = period.index if isinstance(finding.claim, Silence) else period.day
    return day, day


def _periods(run: Episode) -> tuple[int, int]:
    indices = [one.claim.period.index for one in run.findings]
    return min(indices), max(indices)


def _trouble(finding: Finding) -> Hashable:
    """What the findings of one trouble share. An odd order is too slight to be one."""
    match claim := finding.claim:
        case Silence():
            # Gaps are summed up together, but each silence that is an alert stands alone.
            return claim.kind, finding.severity is Severity.ALERT and claim.start
        case OddOrder():
            return None
        case Missing():
            return claim.kind, claim.labels or claim.code
        case Amount():
            return (
                (claim.kind, claim.code, claim.is_more) if claim.is_more or claim.is_less else None
            )
    return claim.kind, claim.code, claim.late > 0 if isinstance(claim, OddBedtime) else None


def _is_incident(run: Episode) -> bool:
    claim = run.findings[0].claim
    lasting = run.end - run.start + 1 >= _FEWEST_DAYS - bool(claim.concern)
    return run.severity is Severity.ALERT or isinstance(claim, Silence) or lasting


def _summed_up(findings: Sequence[Finding]) -> Finding:
    """One finding that stands for a trouble: its worst, with the trouble's dates and range."""
    worst, days = ranked(findings)[0], [one.claim for one in findings]
    claim = worst.claim
    if isinstance(claim, Silence):
        return dataclasses.replace(findings[-1], claim=_one_silence(days))
    first, last = (date_of(days[i].period.day) for i in (0, -1))
    if first == last:
        day = claim.period.record.moment(claim.period.day * DAY)
        return restated(worst, day=day) if isinstance(claim, Tally) and claim.sums_up else worst
    nights = [one.night for one in days if isinstance(one, Amount) and one.night]
    if nightly := len(nights) == len(days) and nights == dates_between(nights[0], nights[-1]):
        first, last = nights[0], nights[-1]
    # What is true of the worst day alone is not said of them all.
    unsaid = {"without": None, "last": None, "not_yet": False} | (
        {} if nightly else {"night": None}
    )
    claim = dataclasses.replace(claim, **{k: v for k, v in unsaid.items() if hasattr(claim, k)})
    run = Run(worst=claim, first=first, last=last, amounts=range_of(days), days=days)
    return dataclasses.replace(worst, claim=run)


def _one_silence(days: list[Silence]) -> Silence:
    parts = list({one.start: one for one in days}.values())  # each as it last stood
    if len(parts) == 1:
        return parts[0]
    fields = vars(days[-1]).copy()
    fields.update(label=days[0].label, start=days[0].start, amount=sum(p.amount for p in parts))
    return Silences(**fields, repeats=len(parts), parts=parts)
