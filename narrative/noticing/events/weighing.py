"""All that is found in one period of a log, each thing once, weighed by how much it matters."""

import dataclasses
import math
from collections.abc import Iterator

import numpy as np

from narrative.claims.events.amounts import Amount, Count, Duration, Missing
from narrative.claims.events.base import LogClaim, OfEvents
from narrative.claims.events.occurrences import (
    Event,
    OddBedtime,
    Oddity,
    OddLabel,
    OddOrder,
    OddTime,
)
from narrative.claims.events.pauses import Silence, Wait
from narrative.claims.findings import Finding, Severity
from narrative.data.calendar import PeriodKind
from narrative.history.record import HeldOut
from narrative.history.timeline import NONE
from narrative.noticing.events.amounts import missing_events, unusual_amounts
from narrative.noticing.events.bedtime import odd_bedtimes
from narrative.noticing.events.comparison import Comparison
from narrative.noticing.events.lapses import lapses
from narrative.noticing.events.oddities import unusual_events
from narrative.noticing.events.period import JudgedPeriod
from narrative.noticing.events.silence import ongoing_silence
from narrative.noticing.events.troubles import LEAST_WATCHED_SIZE

_RAREST = 512  # a history cannot vouch for probabilities more times than this under the bar
_FIRM_HABIT = 0.8  # the share of times that one activity follows another


def notice(comparison: Comparison, period: JudgedPeriod) -> list[Finding]:
    """Each finding is an alert or a note."""
    ignored = comparison.watchlist.ignored
    grave = [*comparison.troubles.of(period), *lapses(period, comparison.essentials)]
    grave += comparison.waits.of(period) if period.is_case else ongoing_silence(period)
    found = _merged(grave, _oddities(comparison, period), comparison.setup.scheme.sleep)
    return [weighed(comparison, one) for one in found if not _is_ignored(one.claim, ignored)]


def coming_night(comparison: Comparison, period: JudgedPeriod) -> Iterator[Finding]:
    """The trips of the night that closes a period. The next period raises their alert."""
    if period.told.periods.closes[period.index] and period.index + 1 < len(period.told.periods):
        both = HeldOut(period.held.first, period.held.stop + 1)
        following = comparison.judged(period.index + 1, both)
        for one in comparison.troubles.of(following, nights_only=True):
            if isinstance(one.claim, Count):
                yield weighed(comparison, dataclasses.replace(one, severity=Severity.NOTE))


def likeliest_cases(comparison: Comparison, most: int) -> np.ndarray:
    """The cases that look worst by a reckoning over whole arrays, which holds nothing out."""
    amounts = comparison.troubles.rough_sizes.max(axis=0, initial=1)
    waits, lacked = comparison.waits, comparison.essentials.lacked(comparison.told)
    overall = np.log2(waits.rough_sizes()) + np.log2(amounts) + lacked + waits.rare_pairs() / 10
    return np.sort(np.argsort(-overall, kind="stable")[:most])


def possible_alerts(comparison: Comparison) -> np.ndarray:
    """For each case, whether it is worth judging in full for an alert."""
    watched = [label for label, one in comparison.watchlist.watched.items() if one.more]
    amounts = comparison.troubles.rough_sizes.max(axis=0, initial=1) > LEAST_WATCHED_SIZE
    # Holding a case out lowers what is usual a little.
    waits = comparison.waits.rough_sizes() > comparison.waits.alert_size * 0.7
    idle = comparison.waits.idle_sizes() > 1
    lacking = comparison.essentials.lacked(comparison.told) > 0
    few = len(comparison.periods) < 200
    return amounts | waits | idle | lacking | comparison.told.has_any(watched) | few


def _oddities(comparison: Comparison, period: JudgedPeriod) -> list[Finding]:
    """What is merely rare, label by label."""
    diary, sleep = comparison.told, comparison.setup.scheme.sleep
    events = unusual_events(period, comparison.setup.counts, comparison.span(period.held))
    if sleep != NONE and not period.is_case:
        beds, rises = (one[period.index : period.index + 2] for one in (diary.bed, diary.rise))
        by_the_day = period.told.periods.kind is PeriodKind.DAY

        def says_nothing(event: Event) -> bool:
            position = event.positions[0]
            if isinstance(event, OddOrder):
                # People do things in any order, unless a firm habit is broken.
                firm = event.expected and (event.expected.probability or 0) >= _FIRM_HABIT
                return not firm or sleep in (event.code, period.record.timeline.label[position - 1])
            in_bed = any((beds <= position) & (position <= rises))
            return by_the_day and event.code == sleep and in_bed

        events = [one for one in events if not says_nothing(one.claim)]
        events += odd_bedtimes(period)
    # Where a label's every event is told as a group, its count would say the same again.
    grouped = {one.claim.code for one in events if isinstance(one.claim, OddLabel)}
    amounts = [one for one in unusual_amounts(period, grouped) if _is_news(comparison, one.claim)]
    missing = sorted(missing_events(period), key=lambda one: one.claim.near)
    if period.is_case:  # Of the steps that an open case has still to take, the next says it all.
        to_come = [one for one in missing if one.claim.not_yet]
        missing = [one for one in missing if not one.claim.not_yet] + to_come[:1]
    return [*events, *amounts, *missing]


def _is_ignored(claim: LogClaim, ignored: set[int]) -> bool:
    if isinstance(claim, Silence) or (isinstance(claim, Missing) and claim.labels):
        return False
    if isinstance(claim, Wait | OddOrder) and claim.after:
        before = claim.positions[0] - isinstance(claim, OddOrder)
        if claim.period.record.timeline.label[before] in ignored:
            return True
    return claim.code in ignored


def _is_news(comparison: Comparison, claim: Amount) -> bool:
    """A night in fewer parts is no news, and nor is a short time at what nobody watches."""
    watchlist = comparison.watchlist
    if claim.is_more:
        return True
    if isinstance(claim, Count):
        return claim.code != comparison.setup.scheme.sleep
    concern = watchlist.watched.get(claim.code)
    return not watchlist.has_concerns or bool(concern and concern.less)


def _merged(grave: list[Finding], odd: list[Finding], sleep: int) -> list[Finding]:
    """Where two findings tell of one thing, the graver stands for both."""
    kept = []
    for one in grave:
        claim = one.claim
        grouped = (o for o in odd if o.claim.code == claim.code and isinstance(o.claim, OddLabel))
        if isinstance(claim, Count) and (group := next(grouped, None)):
            odd[odd.index(group)] = dataclasses.replace(group, severity=one.severity)
            continue
        twin = next((other for other in odd if _says_the_same(claim, other.claim)), None)
        if twin and not (isinstance(claim, Amount) and claim.night and twin.claim.last_start):
            one = dataclasses.replace(twin, severity=one.severity)
        odd = [o for o in odd if o is not twin and not _covers(one.claim, o.claim, sleep)]
        kept.append(one)
    return kept + odd


def _says_the_same(one: LogClaim, other: LogClaim) -> bool:
    if (one.kind, one.label) != (other.kind, other.label):
        return False
    if isinstance(one, Amount) and isinstance(other, Amount):
        return one.amount == other.amount
    return isinstance(one, Missing) and not (one.labels or one.without)


def _covers(one: LogClaim, lesser: LogClaim, sleep: int) -> bool:
    if isinstance(lesser, Missing):
        stuck = isinstance(one, Silence) or (isinstance(one, Wait) and one.not_yet)
        return stuck or (isinstance(one, Missing) and lesser.label in one.labels)
    if not (isinstance(one, Amount) and one.night and isinstance(lesser, OfEvents)):
        return False
    if isinstance(one, Count) and lesser.code == sleep:  # each trip ends with going back to bed
        return isinstance(lesser, Count) and lesser.amount <= one.amount + 2
    within = one.start <= lesser.start <= (one.last_start or one.start)
    repeated = Event if isinstance(one, Count) else Duration
    return within and lesser.code == one.code and isinstance(lesser, repeated)


def weighed(comparison: Comparison, one: Finding) -> Finding:
    """A finding with its severity, its weight and the concern that it falls under."""
    claim, severity = one.claim, one.severity
    concern = comparison.watchlist.watched.get(claim.code)
    more, less = (concern.more, concern.less) if concern else (False, False)
    if isinstance(claim, Missing):
        weight, worrying = 4.0 if claim.concern else 1.0, less
        essential = ([claim.code] == own.labels for own in comparison.essentials.chosen)
        if comparison.periods.are_cases and not claim.not_yet and any(essential):
            severity = Severity.ALERT
    elif isinstance(claim, Event):
        weight = 1.0 if isinstance(claim, OddLabel | OddBedtime) else 0.5
        worrying = bool(concern and more and not concern.at_night)
        if worrying and (claim.oddity in (Oddity.NEW, Oddity.RARE) or _by_night(comparison, claim)):
            severity = Severity.ALERT
    elif isinstance(claim, Amount):
        size = comparison.troubles.size(claim.amount, claim.usual, counted=isinstance(claim, Count))
        weight, worrying = max(math.log2(size), 0.01), more if claim.is_more else less
    elif isinstance(claim, Wait) and claim.usual:
        weight = max(math.log2(comparison.waits.size(claim.amount, claim.usual.high)), 0.01)
        worrying = more
    else:
        weight, worrying = 10.0 if isinstance(claim, Silence) else 1.0, False
    if concern and worrying and not claim.concern:
        claim = dataclasses.replace(claim, concern=concern.name)
    return dataclasses.replace(
        one,
        claim=claim,
        severity=severity,
        weight=weight * (1 + worrying),
        bar=min(one.bar, _RAREST * (one.probability or 1)),
    )


def _by_night(comparison: Comparison, event: Event) -> bool:
    """Whether its odd hour fell between bedtime and getting up."""
    timeline, index = comparison.record.timeline, event.period.index
    bed, rise = comparison.told.bed[index], comparison.told.rise[index]
    within = timeline.start[bed] < timeline.start[event.positions[0]] < timeline.end[rise]
    return type(event) is OddTime and bed != NONE and within
