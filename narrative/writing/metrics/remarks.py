"""The words for a metric's figures, and for what is said of a whole period or incident."""

from collections.abc import Iterator, Sequence

from narrative.claims import figures, metrics, remarks
from narrative.claims.years import YearOnYear
from narrative.data.readings import Reading
from narrative.data.times import DAY, SECOND
from narrative.language import Phrase
from narrative.planning.planner import Message
from narrative.writing.metrics.terms import STYLE, MetricWriter

MOST_NAMED = 5
_VERBS = {"sum": "total", "rate": "count_up"}


class Compared(Message):
    """A period's `Figure`, and then its changes."""


@STYLE.words
def _compared(message: Compared, writer: MetricWriter) -> Iterator[Phrase]:
    own, *changes = (one.claim for one in message.findings)
    terms, stretch, say = writer.terms, writer.terms.stretch, writer.say
    terms.begin([own.value, *(one.before for one in changes)])
    writer.state(own, *own.implied())
    verb = _VERBS.get(own.readings.measure, "average")
    if verb == "average":
        mean = say("mean", value=terms.level(own.value, own.start, own.end))
        amount: Phrase = [mean, None if own.readings.even else [",", say("figure.weighted")]]
    else:
        amount = [_counted(writer, own, any(own.is_unlike(one.earlier) for one in changes))]
        terms.draw(own.value, own.start, own.end, total=True)
    clause = terms.clause(verb, say("by", value=amount) if verb == "count_up" else amount)
    so_far = stretch.until < stretch.end and stretch.metric.now is not None
    against = writer.language.listed([_change(writer, own, one) for one in changes])
    yield [[say("figure.so_far"), ","] if so_far else None, clause, ",", against]


def _change(writer: MetricWriter, own: figures.Figure, claim: figures.Change) -> Phrase:
    terms, stretch, say, earlier = writer.terms, writer.terms.stretch, writer.say, claim.earlier
    assert stretch.calendar is not None
    writer.state(claim, *earlier.implied())
    period, total = stretch.calendar.period, claim.readings.measure in _VERBS
    if not isinstance(claim, YearOnYear):
        then = say(f"period.{period}.before")
        terms.draw(earlier.value, earlier.start, earlier.end, total)
    else:
        then = say("figure.same_weekday" if period == "day" else "figure.year")
        terms.draw(earlier.value, own.start, own.end, total, then)
    side = (
        "against"
        if abs(claim.percent or 0) <= 0.5
        else "above"
        if claim.value > claim.before
        else "below"
    )
    return say(
        f"figure.{side}",
        share=terms.share(claim.percent),
        period=say("figure.same_part", period=then) if stretch.until < stretch.end else then,
        value=_counted(writer, earlier, own.is_unlike(earlier)),
    )


def _counted(writer: MetricWriter, figure: figures.Figure, with_count: bool) -> Phrase:
    count = writer.counted(figure.count, "figure.count") if with_count else None
    return [writer.terms.figure(figure.value), count]


@STYLE.words
def _empty(claim: figures.Empty, writer: MetricWriter) -> Iterator[Phrase]:
    yield writer.say("note.empty")


@STYLE.words
def _short_history(claim: remarks.ShortHistory, writer: MetricWriter) -> Iterator[Phrase]:
    yield writer.say("note.short_history")


@STYLE.words
def _ordinary(claim: remarks.Ordinary, writer: MetricWriter) -> Iterator[Phrase]:
    stretch = writer.terms.stretch
    assert stretch.calendar is not None
    partial = stretch.starts_late or stretch.until < stretch.end
    yield writer.say(
        "note.ordinary_in_part" if partial else f"period.{stretch.calendar.period}.ordinary"
    )


@STYLE.words
def _bounds(claim: figures.Bounds, writer: MetricWriter) -> Iterator[Phrase]:
    terms = writer.terms
    terms.begin((claim.low, claim.high))
    yield terms.clause(
        "stay", terms.bounds(claim.low, claim.high, claim.start, terms.stretch.until)
    )


@STYLE.words
def _alongside(claim: figures.Alongside, writer: MetricWriter) -> Iterator[Phrase]:
    names = listed(writer, [writer.language.quoted(name) for name in claim.names])
    if isinstance(claim, figures.Together):
        yield writer.say("note.together", names=names)
    else:
        yield writer.counted(len(claim.names), "note.alongside", names=names)


@STYLE.words
def _untold(claim: remarks.Untold, writer: MetricWriter) -> Iterator[Phrase]:
    yield writer.counted(claim.count, "note.untold")


@STYLE.words
def _unjudged(claim: remarks.Unjudged, writer: MetricWriter) -> Iterator[Phrase]:
    terms = writer.terms
    terms.begin((), [now := terms.stretch.metric.now or terms.readings.last])
    yield writer.counted(claim.count, f"note.{claim.reason}", now=terms.noun(now))


@STYLE.words
def _record_starts(claim: remarks.RecordStarts, writer: MetricWriter) -> Iterator[Phrase]:
    yield _dated(writer, "note.recorded_from", int(writer.terms.readings.times[0]))


@STYLE.words
def _record_ends(claim: remarks.RecordEnds, writer: MetricWriter) -> Iterator[Phrase]:
    yield _dated(writer, "note.recorded_until", writer.terms.readings.last)


@STYLE.words
def _unfinished(claim: figures.Unfinished, writer: MetricWriter) -> Iterator[Phrase]:
    terms = writer.terms
    terms.begin([claim.value], [claim.start])
    value = terms.point(Reading(claim.start, claim.value))
    yield writer.say("note.unfinished", value=value, when=terms.on(claim.start))


@STYLE.words
def _ending(claim: figures.Ending, writer: MetricWriter) -> Iterator[Phrase]:
    duration, say = writer.language.duration, writer.say
    momentary = all(isinstance(f.claim, metrics.Outlier | metrics.Standing) for f in claim.found)
    if not claim.over:
        yield _dated(writer, "note.not_over", claim.readings.last)
    elif lasted := claim.lasted:
        yield say(
            "note.new_normal", length=duration((lasted // DAY * DAY or lasted) / SECOND, parts=1)
        )
    elif writer.terms.dated or momentary:
        yield say("note.over")
    else:
        yield say("note.lasted", length=duration((claim.end - claim.start) / SECOND))


def _dated(writer: MetricWriter, key: str, time: int) -> Phrase:
    writer.terms.begin((), [time])
    return writer.say(key, when=writer.terms.on(time))


def listed(writer: MetricWriter, names: Sequence[Phrase]) -> Phrase:
    if (more := len(names) - MOST_NAMED) > 1:
        names = [*names[:MOST_NAMED], writer.say("note.others", count=writer.language.number(more))]
    return writer.language.listed(names)
