"""All that is found in one period of a log, each thing once, weighed by how much it matters."""

import dataclasses
import math
from collections.abc import Iterable, Iterator

import numpy as np

from narrative.claims.findings import Severity
from narrative.data.calendar import PeriodKind
from narrative.history.timeline import NONE
from narrative.noticing.events.amounts import missing_events, unusual_amounts
from narrative.noticing.events.bedtime import odd_bedtimes
from narrative.noticing.events.comparison import Strand
from narrative.noticing.events.habits import HeldOut
from narrative.noticing.events.oddities import unusual_events
from narrative.noticing.events.scene import Located, Scene
from narrative.noticing.events.silence import ongoing_silence
from narrative.noticing.events.troubles import LEAST_WATCHED_SIZE
from narrative.plan import Fact, Kind, Oddity

_ALERTS_START_AT = 100.0
_SURPRISE_OF_A_GAP = 3.0
_FIRM_HABIT = 0.8  # the share of times that one activity follows another
_WHOLE_LABEL = (Oddity.NEW, Oddity.RARE, Oddity.WEEKDAY)


def notice(strand: Strand, scene: Scene) -> list[Located]:
    """Each finding is an alert or a note."""
    watchlist = strand.comparison.watchlist
    grave = [*strand.troubles.of(scene), *strand.lapses.of(scene)]
    grave += strand.waits.of(scene) if scene.is_case else ongoing_silence(scene)
    found = _merged(grave, _oddities(strand, scene), strand.comparison.scheme.sleep)
    ignored = {scene.record.timeline.labels[label] for label in watchlist.ignored}
    return [
        _weighed(strand, scene, one)
        for one in found
        if one.fact.kind is Kind.SILENCE
        or one.fact.labels
        or not (one.label in watchlist.ignored or one.fact.after in ignored)
    ]


def coming_night(strand: Strand, scene: Scene) -> Iterator[Located]:
    """The trips of the night that closes a period. The next period raises their alert."""
    if scene.periods.closes[scene.index] and scene.index + 1 < len(scene.periods):
        both = HeldOut(scene.held.first, scene.held.stop + 1)
        following = strand.scene(scene.index + 1, both, scene.threshold)
        for one in strand.troubles.of(following, nights_only=True):
            if one.fact.kind is Kind.COUNT:
                yield _weighed(strand, following, dataclasses.replace(one, severity=Severity.NOTE))


def total_surprise(findings: Iterable[Located], gaps: int = 0) -> float:
    """Under 100 without an alert, and over it with one, so that it ranks as severity does."""
    alerts, notes = 0.0, _SURPRISE_OF_A_GAP * gaps
    for one in findings:
        alerts += one.surprise * (one.severity is Severity.ALERT)
        notes += one.surprise * (one.severity is not Severity.ALERT)
    if alerts:
        return _ALERTS_START_AT + alerts + notes / 10
    return _ALERTS_START_AT * notes / (_ALERTS_START_AT + notes)


def likeliest_cases(strand: Strand, most: int) -> np.ndarray:
    """The cases that look worst by a reckoning over whole arrays, which holds nothing out."""
    amounts = strand.troubles.rough_sizes.max(axis=0, initial=1)
    scores = np.log2(strand.waits.rough_sizes()), np.log2(amounts), strand.lapses.counts()
    overall = np.sum(scores, axis=0) + strand.waits.rare_pairs() / 10
    return np.sort(np.argsort(-overall, kind="stable")[:most])


def possible_alerts(strand: Strand) -> np.ndarray:
    """For each case, whether it is worth judging in full for an alert."""
    watched = [label for label, one in strand.comparison.watchlist.watched.items() if one.more]
    amounts = strand.troubles.rough_sizes.max(axis=0, initial=1) > LEAST_WATCHED_SIZE
    # Holding a case out lowers what is usual a little.
    waits = strand.waits.rough_sizes() > strand.waits.alert_size * 0.7
    idle = strand.waits.idle_sizes() > 1
    few = len(strand.periods) < 200
    return (
        amounts | waits | idle | (strand.lapses.counts() > 0) | strand.diary.has_any(watched) | few
    )


def _oddities(strand: Strand, scene: Scene) -> list[Located]:
    """What is merely rare, label by label."""
    diary, sleep = strand.diary, strand.comparison.scheme.sleep
    events = unusual_events(scene, strand.waits.endings if scene.is_case else None)
    if sleep != NONE and not scene.is_case:
        nights = [(diary.bed[i], diary.rise[i]) for i in range(len(diary.bed))[scene.index :][:2]]
        by_the_day = scene.periods.kind is PeriodKind.DAY

        def says_nothing(one: Located) -> bool:
            if one.fact.oddity is Oddity.ORDER:
                # People do things in any order, unless a firm habit is broken.
                previous = scene.record.timeline.label[(one.position or 0) - 1]
                firm = one.instead and one.instead.probability >= _FIRM_HABIT
                return not firm or sleep in (one.label, previous)
            in_bed = any(bed <= one.position <= rise for bed, rise in nights)
            return by_the_day and one.label == sleep and in_bed

        events = [one for one in events if not says_nothing(one)]
        events += odd_bedtimes(scene, diary, strand.known_diary)
    # Where a label's every event is told as a group, its count would say the same again.
    grouped = {one.label for one in events if one.fact.oddity in _WHOLE_LABEL}
    amounts = [one for one in unusual_amounts(scene, grouped) if _is_news(strand, one)]
    missing = sorted(missing_events(scene), key=lambda one: one.usual_start)
    if scene.is_case:  # Of the steps that an open case has still to take, the next says it all.
        to_come = [one for one in missing if one.fact.not_yet]
        missing = [one for one in missing if not one.fact.not_yet] + to_come[:1]
    return [*events, *amounts, *missing]


def _is_news(strand: Strand, one: Located) -> bool:
    """A night in fewer parts is none, and nor is a short time at something that nobody watches."""
    watchlist = strand.comparison.watchlist
    if _is_more(one.fact):
        return True
    if one.fact.kind is Kind.COUNT:
        return one.label != strand.comparison.scheme.sleep
    concern = watchlist.watched.get(one.label)
    return not watchlist.has_concerns or bool(concern and concern.less)


def _is_more(fact: Fact) -> bool:
    return fact.usual is not None and fact.amount is not None and fact.amount > fact.usual.high


def _merged(grave: list[Located], odd: list[Located], sleep: int) -> list[Located]:
    """Where two findings tell of one thing, the graver stands for both."""
    kept = []
    for one in grave:
        grouped = (o for o in odd if o.label == one.label and o.fact.oddity in _WHOLE_LABEL)
        if one.fact.kind is Kind.COUNT and (group := next(grouped, None)):
            odd[odd.index(group)] = dataclasses.replace(group, severity=one.severity)
            continue
        twin = next((other for other in odd if _says_the_same(one.fact, other.fact)), None)
        if twin and not (one.fact.night and twin.fact.last_start):
            one = dataclasses.replace(twin, severity=one.severity)
        odd = [other for other in odd if other is not twin and not _covers(one, other, sleep)]
        kept.append(one)
    return kept + odd


def _says_the_same(one: Fact, other: Fact) -> bool:
    alike = (one.kind, one.label, one.amount) == (other.kind, other.label, other.amount)
    return alike and not (one.labels or one.without)


def _covers(one: Located, other: Located, sleep: int) -> bool:
    fact, lesser = one.fact, other.fact
    if lesser.kind is Kind.MISSING:
        stuck = fact.kind is Kind.SILENCE or (fact.kind is Kind.WAIT and fact.not_yet)
        return stuck or lesser.label in fact.labels
    if not (fact.night and fact.start and lesser.start):
        return False
    if fact.kind is Kind.COUNT and other.label == sleep:  # each trip ends with going back to bed
        return lesser.kind is Kind.COUNT and (lesser.amount or 0) <= (fact.amount or 0) + 2
    within = fact.start <= lesser.start <= (fact.last_start or fact.start)
    repeated = Kind.EVENT if fact.kind is Kind.COUNT else Kind.DURATION
    return within and other.label == one.label and lesser.kind is repeated


def _weighed(strand: Strand, scene: Scene, one: Located) -> Located:
    fact, concern = one.fact, strand.comparison.watchlist.watched.get(one.label)
    severity = one.severity or Severity.NOTE
    weight, worrying = 1.0, False
    if fact.kind is Kind.MISSING:
        worrying = bool(concern and concern.less)
        weight = 4.0 if fact.concern else 1.0
        if scene.is_case and not fact.not_yet and strand.lapses.is_lapse(one.label):
            severity = Severity.ALERT
    elif fact.kind is Kind.SILENCE:
        weight = 10.0
    elif fact.kind is Kind.EVENT:
        weight = 1.0 if fact.oddity in _WHOLE_LABEL or fact.late else 0.5
        worrying = bool(concern and concern.more and not concern.at_night)
        bed, rise = strand.diary.bed[scene.index], strand.diary.rise[scene.index]
        timeline = scene.record.timeline
        in_the_night = timeline.start[bed] < timeline.start[one.position] < timeline.end[rise]
        by_night = fact.oddity is Oddity.TIME and bed != NONE and in_the_night
        if worrying and not fact.late and (by_night or fact.oddity in (Oddity.NEW, Oddity.RARE)):
            severity = Severity.ALERT
    elif fact.usual and fact.amount is not None:
        if fact.kind is Kind.WAIT:
            size = strand.waits.size(fact.amount, fact.usual.high)
        else:
            size = strand.troubles.size(fact.amount, fact.usual, counted=fact.kind is Kind.COUNT)
        weight = max(math.log2(size), 0.01)
        worrying = bool(concern and (concern.more if _is_more(fact) else concern.less))
    name = fact.concern or (concern.name if concern and worrying else None)
    return dataclasses.replace(
        one,
        fact=dataclasses.replace(fact, severity=severity, concern=name),
        severity=severity,
        weight=weight * (1 + worrying),
    )
