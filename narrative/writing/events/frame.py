"""What surrounds a story: its title, and remarks on the period as a whole."""

import re
from datetime import time

from narrative.data.calendar import PeriodKind
from narrative.language import Phrase, Verbatim
from narrative.language.quantities import Resolution
from narrative.plan import Kind, Plan
from narrative.writing.events.clock import Clock, minute_of
from narrative.writing.events.phrasebook import LogPhrases


def title(plan: Plan, name: str | None, say: LogPhrases) -> str:
    """The subject, if it has a name, and the period."""
    language = say.language
    start, end = minute_of(plan.start), minute_of(plan.night_end or plan.end)
    day = language.date(start, weekday=True)
    resolution: Resolution = "day" if plan.dates_only else "minute"
    moments = [language.date(moment, resolution, weekday=True) for moment in (start, end)]
    period: Phrase
    if plan.over is not None and plan.period is not PeriodKind.CASE:
        last = language.date(end, weekday=True)
        period = day if day == last else say("title.span", start=day, end=last)
    elif plan.period is PeriodKind.MONTH:
        period = language.date(start, "month")
    elif plan.period is PeriodKind.WEEK:
        period = say("title.week", start=day if start.time() == time() else moments[0])
    elif plan.period is PeriodKind.DAY and start.time() == time():
        period = day
    elif moments[0] == moments[1]:
        period = moments[0]
    elif start.date() == end.date():
        period = [day, ",", say("title.hours", start=language.time(start), end=language.time(end))]
    else:
        period = say("title.span", start=moments[0], end=moments[1])
    subject: Phrase = Verbatim(name) if name else None
    if name and plan.period is PeriodKind.CASE and not re.match(r"(?i)case?(?![a-z])", name):
        subject = say("title.case", name=subject)
    return language.sentence(subject, ",", period).removesuffix(".")


def _record(plan: Plan, say: LogPhrases) -> Phrase:
    """One subject's events may stop while the log goes on."""
    return say("note.log" if plan.subject is None else "note.own_record")


def opening_remarks(plan: Plan, say: LogPhrases, clock: Clock) -> list[Phrase]:
    remarks: list[Phrase] = []
    if plan.events == 0 and not plan.mentions:
        remarks.append(say(f"{say.period}.empty"))
    elif plan.ordinary:
        partial = plan.recorded_from or plan.recorded_until or plan.gaps
        remarks.append(say("note.ordinary_in_part" if partial else f"{say.period}.ordinary"))
    if plan.recorded_from:
        when = clock.at(plan.recorded_from) or clock.on(plan.recorded_from)
        remarks.append(say("note.starts", record=_record(plan, say), time=when))
    return remarks


def closing_remarks(plan: Plan, say: LogPhrases, clock: Clock) -> list[Phrase]:
    remarks: list[Phrase] = []
    clock.new_paragraph()
    if plan.gaps:
        spans = say.language.listed([clock.between(gap.start, gap.end) for gap in plan.gaps])
        remarks.append(say("note.gap" if len(plan.gaps) == 1 else "note.gaps", spans=spans))
    if plan.over is False and not any(fact.not_yet for fact in plan.facts):
        remarks.append(say("note.not_over"))
    # A silence that is told has said where the record stops.
    if plan.recorded_until and not any(fact.kind is Kind.SILENCE for fact in plan.facts):
        when = clock.at(plan.recorded_until) or clock.on(plan.recorded_until)
        record = say("note.log") if plan.log_ends else _record(plan, say)
        remarks.append(
            say("note.so_far" if plan.unfinished else "note.ends", record=record, time=when)
        )
    if plan.untold:
        key = "note.untold_one" if plan.untold == 1 else "note.untold"
        remarks.append(say(key, count=say.language.number(plan.untold)))
    if plan.short_history == 0:
        remarks.append(say("note.no_history"))
    elif plan.short_history is not None:
        remarks.append(say("note.short_history", periods=say.periods(plan.short_history)))
    return remarks
