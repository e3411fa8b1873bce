"""The words for the figures of a period of a server's log, or of all of it."""

import dataclasses
import datetime
from collections.abc import Iterator

from narrative.claims import remarks
from narrative.claims.servers import figures
from narrative.history.feed import ENOUGH_HISTORY
from narrative.language import Phrase
from narrative.planning.planner import Message
from narrative.writing.sentences import Mark
from narrative.writing.servers.terms import STYLE, ServerWriter


@dataclasses.dataclass(frozen=True, eq=False)
class Keyed(Message):
    """Findings whose place in the text picks their words, which are under `key`."""

    key: str


class Calm(Keyed):
    """An `Ordinary`."""


class Extent(Keyed):
    """A `Volume`, and then the record's start and end if they lie within its period."""


class Commonest(Keyed):
    """`Errors`. After the first, `key` ends in "also"."""


class Novelty(Message):
    """The first new message, and then the `News` that counts them all."""


@STYLE.words
def _calm(message: Calm, writer: ServerWriter) -> Iterator[Phrase]:
    writer.state(message.findings[0].claim)
    yield writer.say(message.key)


@STYLE.words
def _extent(message: Extent, writer: ServerWriter) -> Iterator[Phrase]:
    terms, say = writer.terms, writer.say
    volume, *edges = (one.claim for one in message.findings)
    writer.state(volume, *edges)
    when = say(message.key)
    if len(edges) == 2:
        when = terms.when(volume)
    elif edges and isinstance(edges[0], remarks.RecordStarts):
        when = say("whole.from", time=terms.dates.on(edges[0].time))
    elif edges:
        when = say("whole.until", time=terms.dates.after_preposition(edges[0].time))
    if not volume.amount:
        yield say("volume.none", when=when)
        return
    usual = None
    if volume.usual_lines is not None and terms.feed.history(volume.start) >= ENOUGH_HISTORY:
        usual = ",", say("volume.usual", n=writer.language.number(round(volume.usual_lines)))
    yield [say("volume.has", when=when, lines=terms.counted(volume.amount, "line")), usual]


@STYLE.words
def _levels(claim: figures.Levels, writer: ServerWriter) -> Iterator[Phrase]:
    if claim.counts:
        yield writer.say("levels.some", levels=_counts(claim.counts, writer))
    elif claim.unnamed:
        yield writer.counted(claim.unnamed, "levels.unnamed")
    else:
        yield writer.say("levels.none")


def _counts(counts: dict[str, int], writer: ServerWriter) -> Phrase:
    return writer.language.listed([writer.terms.counted(n, noun) for noun, n in counts.items()])


@STYLE.words
def _errors(message: Commonest, writer: ServerWriter) -> Iterator[Phrase]:
    key, terms = message.key, writer.terms
    for one in message.findings:
        writer.state(one.claim)
        terms.mark(one.claim.quote)
        when = None if key.startswith("overview") else terms.when(one.claim)
        yield writer.say(key, lines=terms.lines_like(one.claim), when=when)
        key = key.replace("first", "also")


@STYLE.words
def _novelty(message: Novelty, writer: ServerWriter) -> Iterator[Phrase]:
    first, news = (one.claim for one in message.findings)
    writer.state(first, news)
    writer.terms.mark(first.quote)
    yield writer.counted(news.count, "news", quote=writer.terms.quote(first.quote))


@STYLE.words
def _unjudged(claim: figures.Unjudged, writer: ServerWriter) -> Iterator[Phrase]:
    """The reader's warning gives the line and the way out. This gives the time that is in doubt."""
    now = writer.language.time(claim.feed.moment(claim.end))
    cause = writer.counted(claim.count, f"doubt.{claim.reason}", now=now)
    if claim.reason == "later":
        yield cause
    else:
        yield writer.say("doubt.untold", when=writer.terms.when(claim), cause=cause)


@STYLE.words
def _short_history(claim: figures.ShortHistory, writer: ServerWriter) -> Iterator[Phrase]:
    key = "history.none" if claim.seconds < 1 else "history.short"
    yield writer.say(key, duration=writer.language.duration(claim.seconds))


@STYLE.words
def _untold(claim: remarks.Untold, writer: ServerWriter) -> Iterator[Phrase]:
    yield writer.counted(claim.count, "untold.period")


@STYLE.words
def _raised(claim: figures.Raised, writer: ServerWriter) -> Iterator[Phrase]:
    yield writer.say("overview.incidents", counts=_counts(claim.counts, writer))


@STYLE.words
def _size(claim: figures.Size, writer: ServerWriter) -> Iterator[Phrase]:
    terms = writer.terms
    lines, kinds = terms.counted(claim.lines, "line"), terms.counted(claim.templates, "kind")
    yield writer.say("overview.size", when=terms.when(claim), lines=lines, kinds=kinds)


@STYLE.words
def _busiest(claim: figures.BusiestHour, writer: ServerWriter) -> Iterator[Phrase]:
    hours = (datetime.datetime(1970, 1, 1, hour % 24) for hour in (claim.hour, claim.hour + 1))
    start, end = (writer.language.time(hour, short=True) for hour in hours)
    share = writer.terms.percent(claim.share)
    yield writer.say("overview.busiest", share=share, start=start, end=end)


@STYLE.words
def _common(claim: figures.Common, writer: ServerWriter) -> Iterator[Phrase]:
    key = f"overview.common.{('first', 'second', 'third')[claim.rank - 1]}"
    label, share = writer.language.quoted(claim.label), writer.terms.percent(claim.share)
    yield writer.say(key, label=label, share=share)


@STYLE.words
def _regular(claim: figures.Regular, writer: ServerWriter) -> Iterator[Phrase]:
    every, quote = writer.terms.every(claim.every), writer.terms.quote(claim.quote)
    yield writer.say("overview.job", every=every, quote=quote)


@STYLE.words
def _change(claim: figures.Change, writer: ServerWriter) -> Iterator[Phrase]:
    figure = writer.terms.percent if claim.template is None else writer.language.number
    since = claim.feed.moment(claim.since)
    writer.cite(Mark(since))
    yield writer.say(
        "overview.change.share" if claim.template is None else "overview.change.lines",
        label=writer.language.quoted(claim.label),
        before=figure(claim.before),
        after=figure(claim.after),
        days=writer.language.number(claim.days),
        date=writer.language.date(since),
    )
