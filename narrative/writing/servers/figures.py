"""The words for the figures of a period of a server's log, or of all of it."""

import datetime
from collections.abc import Iterator

from narrative.claims import remarks
from narrative.claims.servers import figures
from narrative.history.feed import ENOUGH_HISTORY
from narrative.language import Phrase
from narrative.planning.planner import Message
from narrative.writing.sentences import Mark
from narrative.writing.servers.terms import ServerWriter


class Extent(Message):
    """A `Volume`, and then the record's start and end if they lie within its period."""


class Novelty(Message):
    """The first new message, and then the `News` that counts them all."""


@ServerWriter.words
def _calm(claim: remarks.Ordinary, writer: ServerWriter) -> Iterator[Phrase]:
    """Where a saved routine shows what is usual, the words say what that may hide."""
    key = "calm" if writer.period else "overview.no_incident"
    yield writer.say("calm_by_routine" if claim.by_routine else key)


@ServerWriter.words
def _extent(message: Extent, writer: ServerWriter) -> Iterator[Phrase]:
    say, (volume, *edges) = writer.say, writer.stated(message)
    when = say(f"whole.{writer.period}")
    if len(edges) == 2:
        when = writer.when(volume)
    elif edges and isinstance(edges[0], remarks.RecordStarts):
        when = say("whole.from", time=writer.dates.on(edges[0].time))
    elif edges:
        when = say("whole.until", time=writer.dates.after_preposition(edges[0].time))
    if not volume.amount:
        yield say("volume.none", when=when)
        return
    usual = None
    if volume.usual_lines is not None and writer.feed.history(volume.start) >= ENOUGH_HISTORY:
        usual = ",", say("volume.usual", n=round(volume.usual_lines))
    yield [say("volume.has", when=when, lines=writer.counted(volume.amount, "line")), usual]


@ServerWriter.words
def _levels(claim: figures.Levels, writer: ServerWriter) -> Iterator[Phrase]:
    if claim.counts:
        yield writer.say("levels.some", levels=writer.counts(claim.counts))
    elif claim.unnamed:
        yield writer.say("levels.unnamed", n=claim.unnamed)
    else:
        yield writer.say("levels.none")


@ServerWriter.words
def _errors(claim: figures.Errors, writer: ServerWriter) -> Iterator[Phrase]:
    key = "errors.also" if claim.rank > 1 or writer.after_incident else "errors.first"
    writer.mark(claim.quote)
    if writer.period:
        yield writer.say(key, when=writer.when(claim), lines=writer.lines_like(claim))
    else:
        yield writer.say(f"overview.{key}", lines=writer.lines_like(claim))


@ServerWriter.words
def _novelty(message: Novelty, writer: ServerWriter) -> Iterator[Phrase]:
    first, news = writer.stated(message)
    writer.mark(first.quote)
    yield writer.say("news", n=news.count, quote=writer.quote(first.quote))


@ServerWriter.words
def _unjudged(claim: figures.Unjudged, writer: ServerWriter) -> Iterator[Phrase]:
    """The reader's warning gives the line and the way out. This gives the time that is in doubt."""
    now = writer.language.time(claim.feed.moment(claim.end))
    cause = writer.say(f"doubt.{claim.reason}", n=claim.count, now=now)
    if claim.reason == "later":
        yield cause
    else:
        yield writer.say("doubt.untold", when=writer.when(claim), cause=cause)


@ServerWriter.words
def _short_history(claim: figures.ShortHistory, writer: ServerWriter) -> Iterator[Phrase]:
    key = "history.none" if claim.seconds < 1 else "history.short"
    yield writer.say(key, duration=writer.language.duration(claim.seconds))


@ServerWriter.words
def _raised(claim: figures.Raised, writer: ServerWriter) -> Iterator[Phrase]:
    yield writer.say("overview.incidents", counts=writer.counts(claim.counts))


@ServerWriter.words
def _size(claim: figures.Size, writer: ServerWriter) -> Iterator[Phrase]:
    lines, kinds = writer.counted(claim.lines, "line"), writer.counted(claim.templates, "kind")
    yield writer.say("overview.size", when=writer.when(claim), lines=lines, kinds=kinds)


@ServerWriter.words
def _busiest(claim: figures.BusiestHour, writer: ServerWriter) -> Iterator[Phrase]:
    hours = (datetime.time(hour % 24) for hour in (claim.hour, claim.hour + 1))
    start, end = (writer.language.time(hour, short=True) for hour in hours)
    share = writer.percent(claim.share)
    yield writer.say("overview.busiest", share=share, start=start, end=end)


@ServerWriter.words
def _common(claim: figures.Common, writer: ServerWriter) -> Iterator[Phrase]:
    key = f"overview.common.{('first', 'second', 'third')[claim.rank - 1]}"
    label, share = writer.language.quoted(claim.label), writer.percent(claim.share)
    yield writer.say(key, label=label, share=share)


@ServerWriter.words
def _regular(claim: figures.Regular, writer: ServerWriter) -> Iterator[Phrase]:
    every, quote = writer.every(claim.every), writer.quote(claim.quote)
    yield writer.say("overview.job", every=every, quote=quote)


@ServerWriter.words
def _change(claim: figures.Change, writer: ServerWriter) -> Iterator[Phrase]:
    figure = writer.percent if claim.template is None else writer.language.number
    since = claim.feed.moment(claim.since)
    writer.cite(Mark(since))
    yield writer.say(
        "overview.change.share" if claim.template is None else "overview.change.lines",
        label=writer.language.quoted(claim.label),
        before=figure(claim.before),
        after=figure(claim.after),
        days=claim.days,
        date=writer.language.date(since),
    )
