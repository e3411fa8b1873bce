"""What surrounds a story: its title, and remarks on the period as a whole."""

import re
from collections.abc import Iterator
from datetime import time

from narrative.claims.events.pauses import Empty, LogEnds, NotOver, SoFar
from narrative.claims.remarks import (
    Ordinary,
    RecordEnds,
    RecordStarts,
    ShortHistory,
    Unjudged,
    Untold,
)
from narrative.data.calendar import PeriodKind
from narrative.language import Phrase, Phrasebook, Verbatim
from narrative.language.quantities import Resolution
from narrative.planning.chapters import Frame
from narrative.planning.mentions import Gaps
from narrative.writing.events.clock import minute_of
from narrative.writing.events.voice import STYLE, Voice
from narrative.writing.writer import Writer


def title(frame: Frame, name: str | None, say: Phrasebook) -> str:
    """The subject, if it has a name, and the period."""
    language = say.language
    start, end = minute_of(frame.start), minute_of(frame.night_end or frame.end)
    day = language.date(start, weekday=True)
    resolution: Resolution = "day" if frame.dates_only else "minute"
    moments = [language.date(moment, resolution, weekday=True) for moment in (start, end)]
    period: Phrase
    if frame.period is None:
        last = language.date(end, weekday=True)
        period = day if day == last else say("title.span", start=day, end=last)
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


@STYLE.words
def _empty(_: Empty, writer: Writer[Voice]) -> Iterator[Phrase]:
    yield writer.say(f"{_period(writer.terms)}.empty")


@STYLE.words
def _ordinary(_: Ordinary, writer: Writer[Voice]) -> Iterator[Phrase]:
    partial = writer.terms.kinds & {"record_starts", "record_ends"}
    yield writer.say("note.ordinary_in_part" if partial else f"{_period(writer.terms)}.ordinary")


@STYLE.words
def _starts(claim: RecordStarts, writer: Writer[Voice]) -> Iterator[Phrase]:
    clock = writer.terms.clock
    when = clock.at(claim.time) or clock.on(claim.time)
    yield writer.say("note.starts", record=_record(writer.terms), time=when)


@STYLE.words
def _gaps(gaps: Gaps, writer: Writer[Voice]) -> Iterator[Phrase]:
    clock, claims = writer.terms.clock, [one.claim for one in gaps.findings]
    clock.new_paragraph()
    writer.state(*claims)
    spans = writer.language.listed([clock.between(gap.start, gap.end) for gap in claims])
    yield writer.say("note.gap" if len(claims) == 1 else "note.gaps", spans=spans)


@STYLE.words
def _ends(claim: RecordEnds, writer: Writer[Voice]) -> Iterator[Phrase]:
    voice = writer.terms
    if "gap" not in voice.kinds:
        voice.clock.new_paragraph()
    when = voice.clock.at(claim.time) or voice.clock.on(claim.time)
    record = writer.say("note.log") if isinstance(claim, LogEnds) else _record(voice)
    key = "note.so_far" if isinstance(claim, SoFar) else "note.ends"
    yield writer.say(key, record=record, time=when)


@STYLE.words
def _not_over(_: NotOver, writer: Writer[Voice]) -> Iterator[Phrase]:
    yield writer.say("note.not_over")


@STYLE.words
def _untold(claim: Untold, writer: Writer[Voice]) -> Iterator[Phrase]:
    yield writer.counted(claim.count, "note.untold")


@STYLE.words
def _short_history(claim: ShortHistory, writer: Writer[Voice]) -> Iterator[Phrase]:
    key = "note.short_history" if claim.periods else "note.no_history"
    yield writer.say(key, periods=writer.terms.periods(claim.periods))


@STYLE.words
def _unjudged(claim: Unjudged, writer: Writer[Voice]) -> Iterator[Phrase]:
    yield writer.counted(claim.count, f"doubt.{claim.reason}")


def _period(voice: Voice) -> str:
    return "day" if voice.frame.period is PeriodKind.SLEEP else str(voice.frame.period)


def _record(voice: Voice) -> Phrase:
    """One subject's events may stop while the log goes on."""
    return voice.say("note.log" if voice.frame.subject is None else "note.own_record")
