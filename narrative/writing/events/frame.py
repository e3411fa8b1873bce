"""What surrounds a story: its title, and remarks on the period as a whole."""

import re
from collections.abc import Iterator
from datetime import time

from narrative.claims import remarks
from narrative.claims.events.pauses import LogEnds, SoFar
from narrative.data.calendar import PeriodKind
from narrative.language import Phrase, Phrasebook, Verbatim
from narrative.language.quantities import Resolution
from narrative.planning.chapters import Frame
from narrative.planning.mentions import Gaps
from narrative.writing.events.clock import minute_of
from narrative.writing.events.voice import Voice


def title(frame: Frame, name: str | None, say: Phrasebook) -> str:
    """The subject, if it has a name, and the period."""
    language = say.language
    start, end = minute_of(frame.start), minute_of(frame.end)
    day = language.date(start, weekday=True)
    resolution: Resolution = "day" if frame.dates_only else "minute"
    moments = [language.date(moment, resolution, weekday=True) for moment in (start, end)]
    period: Phrase
    if frame.period is None:
        last = language.date(end, weekday=True)
        period = day if day == last else say("title.span", start=day, end=last)
    elif frame.day:
        period = language.date(frame.day, weekday=True)
    elif frame.period is PeriodKind.MONTH:
        period = language.date(start, "month")
    elif frame.period is PeriodKind.WEEK:
        period = say("title.week", start=day if start.time() == time() else moments[0])
    elif frame.period is PeriodKind.DAY and start.time() == time():
        period = day
    elif moments[0] == moments[1]:
        period = moments[0]
    elif start.date() == end.date():
        period = [day, ",", say("title.hours", start=language.time(start), end=language.time(end))]
    else:
        period = say("title.span", start=moments[0], end=moments[1])
    subject: Phrase = Verbatim(name) if name else None
    if name and frame.period is PeriodKind.CASE and not re.match(r"(?i)case?(?![a-z])", name):
        subject = say("title.case", name=subject)
    return language.sentence(subject, ",", period).removesuffix(".")


@Voice.words
def _empty(_: remarks.Empty, voice: Voice) -> Iterator[Phrase]:
    yield voice.say(f"empty.{voice.period}")


@Voice.words
def _starts(claim: remarks.RecordStarts, voice: Voice) -> Iterator[Phrase]:
    when = voice.clock.at(claim.time) or voice.clock.on(claim.time)
    yield voice.say("note.starts", record=_record(voice), time=when)


@Voice.words
def _gaps(gaps: Gaps, voice: Voice) -> Iterator[Phrase]:
    clock, claims = voice.clock, voice.stated(gaps)
    clock.new_paragraph()
    spans = voice.language.listed([clock.between(gap.start, gap.end) for gap in claims])
    yield voice.say("note.gap", n=len(claims), spans=spans)


@Voice.words
def _ends(claim: remarks.RecordEnds, voice: Voice) -> Iterator[Phrase]:
    if "gap" not in voice.kinds:
        voice.clock.new_paragraph()
    when = voice.clock.at(claim.time) or voice.clock.on(claim.time)
    record = voice.say("note.log") if isinstance(claim, LogEnds) else _record(voice)
    key = "note.so_far" if isinstance(claim, SoFar) else "note.ends"
    yield voice.say(key, record=record, time=when)


@Voice.words
def _short_history(claim: remarks.ShortHistory, voice: Voice) -> Iterator[Phrase]:
    key = "note.short_history" if claim.periods else "note.no_history"
    yield voice.say(key, periods=voice.periods(claim.periods))


@Voice.words
def _unjudged(claim: remarks.Unjudged, voice: Voice) -> Iterator[Phrase]:
    yield voice.say(f"doubt.{claim.reason}", n=claim.count)


def _record(voice: Voice) -> Phrase:
    """One subject's events may stop while the log goes on."""
    return voice.say("note.log" if voice.frame.subject is None else "note.own_record")
