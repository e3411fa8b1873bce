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


OUTLINE = (
    Section((Extent, NoHabit)),
    Section(Habit, arrange=lambda habits: [UsualDay(habits)]),
    PARAGRAPH,
    Section(Weekend, arrange=lambda found: [Weekends(found[:_MOST_WEEKEND_FACTS])]),
    Section(WeekendsAlike),
    PARAGRAPH,
    *CHANGES,
)


class PersonWriter(OverviewWriter):
    lexicon: Lexicon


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
        return _share_of_days(habit.share, writer)
    return _amount(habit, habit.mean, writer)


def _asides(habit: Habit, writer: PersonWriter) -> Phrase:
    """How long something that has its hour lasts, and how often it comes if not nearly always."""
    asides: list[Phrase] = []
    if isinstance(habit, UsualHour) and habit.duration and habit.duration >= _LONG:
        asides.append(writer.say("day.lasting", duration=_length(habit.duration, writer)))
    if isinstance(habit, UsualHour) and habit.share < _NEARLY_ALWAYS:
        asides.append(["(", _share_of_days(habit.share, writer), ")"])
    return asides


def _share_of_days(share: float, writer: PersonWriter) -> Phrase:
    return writer.say("day.share", share=writer.percent(share))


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
    return _happened(claim, writer, **features), _once_in_weeks(value, writer) if rare else often


def _happened(claim: Measured, writer: PersonWriter, **features: Any) -> Clause:
    """Where rows are parts of one act, the text only says how often the label was recorded."""
    lexicon = writer.lexicon
    lexicon.forget_label()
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
