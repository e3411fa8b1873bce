"""All that is found in one period of a log, each thing once, weighed by how much it matters."""

import dataclasses
from collections.abc import Iterable, Iterator

import numpy as np

from narrative.claims.events.amounts import Amount, Count, Duration, Missing
from narrative.claims.events.base import LogClaim
from narrative.claims.events.occurrences import Event, Oddity, OddLabel, OddOrder, OddTime
from narrative.claims.events.pauses import Pause, Silence, Wait
from narrative.claims.findings import Finding, Severity
from narrative.history.record import HeldOut
from narrative.history.timeline import NONE
from narrative.noticing.events.absences import absences
from narrative.noticing.events.bedtime import odd_bedtimes
from narrative.noticing.events.comparison import Comparison
from narrative.noticing.events.oddities import unusual_events
from narrative.noticing.events.period import JudgedPeriod
from narrative.noticing.events.silence import ongoing_silence, silences_at_home

_LONG_HISTORY = 200  # periods, from which no one of them moves what is usual


def notice(comparison: Comparison, period: JudgedPeriod) -> list[Finding]:
    """Each finding is an alert or a note."""
    found = [
        *comparison.amounts.of_night(period),
        *(comparison.waits.of(period) if period.is_case else ongoing_silence(period)),
        *silences_at_home(period),
        *map(as_acts, unusual_events(period)),
        *odd_bedtimes(period),
        *comparison.amounts.of_day(period),
        *absences(period, comparison.essentials),
    ]
    kept: list[Finding] = []
    for one in weighed(period, found):
        if one.severity is Severity.ALERT or not any(
            _says(k.claim, one.claim, period) for k in kept
        ):
            kept.append(one)
    return kept


def coming_night(comparison: Comparison, period: JudgedPeriod) -> Iterator[Finding]:
    """The trips of the night that closes a period. The next period raises their alert."""
    if period.told.periods.closes[period.index] and period.index + 1 < len(period.told.periods):
        both = HeldOut(period.held.first, period.held.stop + 1)
        night = comparison.amounts.of_night(comparison.judged(period.index + 1, both))
        for one in weighed(period, night):
            if isinstance(one.claim, Count):
                yield dataclasses.replace(one, severity=Severity.NOTE)


def likeliest_cases(comparison: Comparison, most: int) -> np.ndarray:
    """The cases that look worst by a reckoning over whole arrays, which holds nothing out."""
    waits, lacked = comparison.waits, comparison.essentials.lacked(comparison.told)
    sizes = np.maximum(waits.sizes, waits.idle_sizes) * np.maximum(2 * _rough_sizes(comparison), 1)
    overall = np.log2(sizes) + lacked + waits.rare_pairs() / 10
    return np.sort(np.argsort(-overall, kind="stable")[:most])


def possible_alerts(comparison: Comparison) -> np.ndarray:
    """For each case, whether it is worth judging in full for an alert."""
    told, waits, watched = comparison.told, comparison.waits, comparison.setup.watchlist.watched
    # Holding a case out lowers what is usual a little.
    sizes = [_rough_sizes(comparison), waits.sizes / waits.alert_size, waits.idle_sizes / 2]
    feared = told.has_any([label for label, concern in watched.items() if concern.more])
    lacking, few = comparison.essentials.lacked(told) > 0, len(told.periods) < _LONG_HISTORY
    return (np.max(sizes, axis=0) > 0.7) | lacking | feared | few


def as_acts(finding: Finding) -> Finding:
    """Three rows of one lunch are not "had lunch 3 times". A quoted label still counts its rows."""
    claim = finding.claim
    known = claim.period.record.domain.event_type(claim.label)
    acts = claim.period.record.acts.count(claim.positions)
    if acts == claim.repeats or not (known and known.wording):
        return finding
    claim = dataclasses.replace(claim, repeats=acts, rows=claim.repeats)
    return dataclasses.replace(finding, claim=claim)


def _rough_sizes(comparison: Comparison) -> np.ndarray:
    """They err high. A trouble may widen a short history's range, but not move its median."""
    trimmed = 0.15 if len(comparison.known.periods) >= _LONG_HISTORY else 0.5
    return comparison.amounts.sizes(comparison.told, trimmed)


def _says(one: LogClaim, lesser: LogClaim, period: JudgedPeriod) -> bool:
    """Whether a claim leaves a note nothing to add."""
    match one, lesser:
        case Pause(), Missing():
            return isinstance(one, Silence) or one.not_yet
        case OddLabel(), Count():  # all its events are told as a group
            return one.code == lesser.code
        case Count(), Count() if one.night and lesser.code == period.setup.scheme.sleep:
            return lesser.amount <= one.amount + 2  # each trip ends with going back to bed
        case Count(), Count():
            return (one.code, one.amount) == (lesser.code, lesser.amount)
        case (Count(), Event()) | (Duration(), Duration()):
            return lesser.positions[0] in one.positions
    return False


def weighed(period: JudgedPeriod, found: Iterable[Finding]) -> Iterator[Finding]:
    """Leaves out what is ignored, and doubles what goes in a watched direction."""
    watchlist = period.setup.watchlist
    for one in found:
        claim, severity = one.claim, one.severity
        if watchlist.ignored.intersection(_subjects(claim)):
            continue
        concern = watchlist.watched.get(claim.code)
        if isinstance(claim, Missing) or (isinstance(claim, Amount) and claim.is_less):
            worrying = concern and concern.less
        elif isinstance(claim, Event):
            worrying = concern and concern.more and not concern.at_night
            if worrying and (claim.oddity in (Oddity.NEW, Oddity.RARE) or _by_night(period, claim)):
                severity = Severity.ALERT
        else:
            worrying = (
                concern
                and concern.more
                and (isinstance(claim, Wait) or (isinstance(claim, Amount) and claim.is_more))
            )
        if concern and worrying:
            claim = dataclasses.replace(claim, concern=claim.concern or concern.name)
        yield dataclasses.replace(
            one, claim=claim, severity=severity, weight=one.weight * (2 if worrying else 1)
        )


def _subjects(claim: LogClaim) -> list[int]:
    """The labels whose being ignored silences a claim."""
    if isinstance(claim, Silence) or (isinstance(claim, Missing) and claim.labels):
        return []
    if isinstance(claim, Wait | OddOrder) and claim.after:
        before = claim.positions[0] - isinstance(claim, OddOrder)
        return [claim.code, claim.period.record.timeline.label[before]]
    return [claim.code]


def _by_night(period: JudgedPeriod, event: Event) -> bool:
    """Whether its odd hour fell between bedtime and getting up."""
    told, index = period.told, period.index
    timeline, bed, rise = told.timeline, told.bed[index], told.rise[index]
    within = timeline.start[bed] < timeline.start[event.positions[0]] < timeline.end[rise]
    return type(event) is OddTime and bed != NONE and within
