"""A person's overview: the usual day in time order, weekends, and what has changed."""

import dataclasses
import datetime
import itertools
from collections.abc import Iterator
from typing import Any

from narrative.claims.overviews.changes import (
    Change,
    Contrast,
    GradualChange,
    Measured,
    Weekend,
    WeekendsAlike,
)
from narrative.claims.overviews.landmarks import ActivityEnds, Occurred
from narrative.claims.overviews.person import Extent, Habit, NoHabit, UsualCount, UsualHour
from narrative.claims.overviews.scopes import CLOCKS
from narrative.language import Clause, Phrase, Subject
from narrative.planning.planner import PARAGRAPH, Message, Section
from narrative.writing.events.lexicon import Lexicon
from narrative.writing.overviews.changes import CHANGES, OverviewWriter, changed, name_labels, rate
from narrative.writing.sentences import Span

_MOST_WEEKEND_FACTS = 3
_CLAUSES_A_SENTENCE = 3
_LONG = 45 * 60  # seconds, from which a habit is told with its length
_NEARLY_ALWAYS = 0.85
_FORTNIGHTLY = 1 / 14  # a day; what is rarer is told as "once in so many weeks"


class UsualDay(Message):
    """All the habits."""


class Weekends(Message):
    """The ways in which they differ, the largest first."""


class Losses(Message):
    """Lasting falls in what is needed, which come before the usual day."""


OUTLINE = (
    Section(Extent),
    Section((ActivityEnds, Occurred)),
    Section(Losses),
    PARAGRAPH,
    Section(NoHabit),
    Section(Habit, arrange=lambda habits: [UsualDay(habits)]),
    PARAGRAPH,
    Section(Weekend, arrange=lambda found: [Weekends(found[:_MOST_WEEKEND_FACTS])]),
    Section(WeekendsAlike),
    PARAGRAPH,
    *CHANGES,
)


class PersonWriter(OverviewWriter):
    lexicon: Lexicon
    _named_the_log = False

    def source(self) -> Phrase:
        """That the log is the only witness, which a text says once."""
        said, self._named_the_log = self._named_the_log, True
        return None if said else self.say("landmark.source")

    def share_of_days(self, share: float) -> Phrase:
        return self.say("day.every" if share == 1 else "day.share", share=self.percent(share))


@PersonWriter.words
def _losses(losses: Losses, writer: PersonWriter) -> Iterator[Phrase]:
    for one in losses.findings:
        # Fewer rows may only mean that less was recorded.
        claim = one.claim
        acted = isinstance(claim, Change) and not (claim.concern or claim.in_parts)
        hedged = acted and writer.lexicon.is_action(claim.labels[0])
        yield [writer.source() if hedged else None, ",", writer.clause(one)]
    writer.last_step = None  # "From the same date" cannot reach over the paragraphs between.


@PersonWriter.words
def _usual_day(day: UsualDay, writer: PersonWriter) -> Iterator[Phrase]:
    habits, lexicon = day.claims, writer.lexicon
    timed, rising, bedtime = ([one for one in habits if one.measure == own] for own in CLOCKS)
    dawn = rising[0].median - 3 * 3600 if rising else 3 * 3600 * bool(bedtime)
    timed.sort(key=lambda habit: (habit.median - dawn) % 86400)
    openings = itertools.chain(["first"], itertools.cycle(["then", "later"]))
    for run in _runs([*rising, *timed, *bedtime], lexicon, _CLAUSES_A_SENTENCE):
        yield [writer.say(f"day.{next(openings)}"), ",", _listed(run, writer)]
    for per in ("night", "day"):
        group = sorted((one for one in habits if one.per == per), key=lambda h: _voice(h, lexicon))
        for place, run in enumerate(_runs(group, lexicon, _CLAUSES_A_SENTENCE + 1)):
            yield [None if place else writer.say(f"day.each_{per}"), ",", _listed(run, writer)]


def _runs(habits: list[Habit], lexicon: Lexicon, most: int) -> Iterator[list[Habit]]:
    """Habits that can share a sentence, in even runs."""
    for _, group in itertools.groupby(habits, lambda habit: _voice(habit, lexicon)):
        same = list(group)
        sentences = -(-len(same) // most)
        edges = [-(-i * len(same) // sentences) for i in range(sentences + 1)]
        yield from (same[a:b] for a, b in itertools.pairwise(edges))


def _voice(habit: Habit, lexicon: Lexicon) -> str:
    """Whether the person is the subject, or the label is quoted, or it has its own words."""
    wording, is_action = lexicon.wording(habit.labels[0]), lexicon.is_action(habit.labels[0])
    if habit.measure in ("rising", "duration"):
        own = wording and (wording.ending if habit.measure == "rising" else wording.lasting)
        return "action" if own and is_action else habit.measure
    return "action" if is_action else "own" if wording else "quoted"


def _listed(run: list[Any], writer: PersonWriter) -> Phrase:
    """Habits in one sentence, which names its subject once."""
    say, lexicon = writer.say, writer.lexicon
    items: list[Phrase] = []
    subject = previous = None
    for habit in run:
        counted = isinstance(habit, UsualCount)
        value = habit.mean if counted else habit.median
        clause, rest = _state(habit, value, writer, form="present")
        head: Phrase = clause
        if previous == (habit.labels, habit.measure):
            head = say("day.again")
        elif items and _voice(habit, lexicon) == "action":
            head = dataclasses.replace(clause, subject=subject, elliptic=True)
        elif items and _voice(habit, lexicon) == "quoted":
            head = lexicon.name(habit.labels[0])
        subject, previous = subject or clause.subject, (habit.labels, habit.measure)
        items.append([head, _how_often(habit, writer) if counted else rest, _asides(habit, writer)])
        writer.state(habit)
        name_labels(writer, habit)
        if habit.measure in CLOCKS:
            writer.cite(Span(60 * _usual_minute(value), 60 * _usual_minute(value)))
    lexicon.forget_label()
    return writer.language.listed(items)


def _how_often(habit: UsualCount, writer: PersonWriter) -> Phrase:
    """The sentence has already said "a day". Under one a day, the share of days says more."""
    if habit.per == "day" and habit.mean < 0.95:
        return writer.share_of_days(habit.share)
    return [_amount(habit, habit.mean, writer), _joined(habit, writer)]


def _joined(claim: Measured, writer: PersonWriter) -> Phrase:
    """How often something is "recorded" would otherwise be taken for a number of rows."""
    recorded = claim.concern or claim.in_parts or not writer.lexicon.wording(claim.labels[0])
    return writer.say("per.joined") if recorded and claim.joins_rows else None


def _asides(habit: Habit, writer: PersonWriter) -> Phrase:
    """How long something that has its hour lasts, and how often it comes if not nearly always."""
    asides: list[Phrase] = []
    if isinstance(habit, UsualHour) and habit.duration and habit.duration >= _LONG:
        asides.append(writer.say("day.lasting", duration=_length(habit.duration, writer)))
    if isinstance(habit, UsualHour) and habit.near < _NEARLY_ALWAYS:
        days = writer.share_of_days(habit.share)
        if habit.near < _NEARLY_ALWAYS * habit.share:
            days = writer.say("day.near", days=days, share=writer.percent(habit.near, habit.share))
        asides.append(["(", days, ")"])
    return asides


@PersonWriter.words
def _weekends(weekends: Weekends, writer: PersonWriter) -> Iterator[Phrase]:
    for place, one in enumerate(weekends.findings):
        yield [None if place else writer.say("weekend.first"), ",", writer.clause(one)]


@PersonWriter.words
def _weekend(claim: Weekend, writer: PersonWriter) -> Iterator[Phrase]:
    name_labels(writer, claim)
    state = _state(claim, claim.weekend, writer, form="present")
    usual = _amount(claim, claim.weekdays, writer)
    if claim.measure == "count" and not claim.weekend:
        usual = [usual, writer.say(f"per.{claim.per}")]
    key = "clock" if claim.measure in CLOCKS else "against" if claim.weekdays else "never"
    yield [state, writer.say(f"weekend.{key}", usual=usual), _exceptions(claim, writer)]


@PersonWriter.words
def _change(claim: Change, writer: PersonWriter) -> Iterator[Phrase]:
    say, language, way = writer.say, writer.language, str(claim.direction)
    before, after, counted = claim.before, claim.after, claim.measure == "count"
    gradual, first_count = isinstance(claim, GradualChange), claim.first_month_count or 0
    name_labels(writer, claim)
    if gradual and claim.last_month_count:
        at_night = say("per.at_night") if claim.at_night else None
        state: Phrase = [_happened(claim, writer), language.times(claim.last_month_count), at_night]
        state = [state, _joined(claim, writer)]
        yield changed(claim, writer, state, language.number(first_count), way)
        return
    weekly = counted and max(before, after) < 1.1 and min(before, after) < 0.75
    earlier = _amount(claim, before, writer, weekly=weekly)
    if claim.measure in CLOCKS:
        way = "later" if way == "up" else "earlier"
    elif counted and not before and not gradual:
        way = "new"
    elif weekly and 0 < before < _FORTNIGHTLY:
        earlier = _once_in_weeks(before, writer)
    elif counted and (not after or (weekly and after < _FORTNIGHTLY)):
        earlier = [earlier, say(f"per.{claim.per}{'_weekly' * weekly}")]
    phrase = [changed(claim, writer, _state(claim, after, writer, weekly=weekly), earlier, way)]
    if claim.first_month and claim.last_month and before and after and not gradual:
        months = say(
            "change.months",
            first=language.on(claim.first_month, "month"),
            last=language.on(claim.last_month, "month"),
            first_count=first_count,
            last_count=claim.last_month_count or 0,
        )
        phrase.append(months)
    yield [phrase, _exceptions(claim, writer)]


def _exceptions(claim: Contrast, writer: PersonWriter) -> Phrase:
    return writer.say("person.exceptions") if claim.has_exceptions else None


def _state(
    claim: Measured, value: float, writer: PersonWriter, *, weekly: bool = False, **features: Any
) -> tuple[Clause, Phrase]:
    """That the claim's measure has a value: a clause, and the words that follow it."""
    say, lexicon, label = writer.say, writer.lexicon, claim.labels[0]
    amount = _amount(claim, value, writer, weekly=weekly)
    lexicon.forget_label()
    if claim.measure in CLOCKS:
        return lexicon.clause(label, ending=claim.measure == "rising", **features), amount
    if claim.measure == "duration":
        per = say(f"per.each_{claim.per}") if features.get("form") != "present" else None
        return lexicon.lasting(label, amount, **features), per
    if not value:
        return _happened(claim, writer, negated=True, **features), None
    often: Phrase = [amount, say(f"per.{claim.per}{'_weekly' * weekly}")]
    rare = weekly and value < _FORTNIGHTLY
    often = [_once_in_weeks(value, writer) if rare else often, _joined(claim, writer)]
    return _happened(claim, writer, **features), often


def _happened(claim: Measured, writer: PersonWriter, **features: Any) -> Clause:
    """Where rows are parts of one act, the text only says how often the label was recorded."""
    lexicon = writer.lexicon
    lexicon.forget_label()
    if claim.concern:
        return lexicon.recorded(lexicon.concern(claim.concern), **features)
    if claim.in_parts:
        return lexicon.recorded(Subject(writer.language.quoted(claim.labels[0])), **features)
    return lexicon.clause(claim.labels[0], **features)


def _amount(claim: Measured, value: float, writer: PersonWriter, *, weekly: bool = False) -> Phrase:
    """A value alone, to set against another."""
    if claim.measure in CLOCKS:
        time = datetime.time(*divmod(_usual_minute(value), 60))
        return writer.say("day.around", time=writer.language.time(time, short=True))
    if claim.measure == "duration":
        return _length(value, writer)
    return writer.language.times(rate(value * (7 if weekly else 1)))


def _once_in_weeks(daily: float, writer: PersonWriter) -> Phrase:
    return writer.say("per.weeks", count=round(1 / (7 * daily)))


def _length(seconds: float, writer: PersonWriter) -> Phrase:
    return writer.language.duration(round(seconds / 300) * 300 if seconds > 3600 else seconds)


def _usual_minute(seconds: float) -> int:
    """A usual time of day is told to the nearest five minutes."""
    return round(seconds / 300) * 5 % 1440
