"""The words for a metric's figures, and for what is said of a whole period or incident."""

from collections.abc import Iterator, Sequence

from narrative.claims import figures, metrics, outbreaks, remarks
from narrative.claims.years import YearOnYear
from narrative.data.readings import Reading
from narrative.data.times import DAY, SECOND
from narrative.language import Phrase
from narrative.planning.planner import Message
from narrative.writing.metrics.terms import MetricWriter

MOST_NAMED = 2  # metrics in a sentence, or one more in place of a count of one
_VERBS = {"sum": "total", "rate": "count_up"}


class Compared(Message):
    """A period's `Figure`, and then its changes."""


@MetricWriter.words
def _compared(message: Compared, writer: MetricWriter) -> Iterator[Phrase]:
    own, *changes = message.claims
    stretch, say = writer.stretch, writer.say
    writer.begin([own.value, *(one.before for one in changes)])
    writer.state(own)
    verb = _VERBS.get(own.readings.measure, "average")
    if verb == "average":
        mean = say("mean", value=writer.level(own.value, (own.start, own.end)))
        amount: Phrase = [mean, None if own.readings.even else [",", say("figure.weighted")]]
    else:
        amount = [_counted(writer, own, any(own.is_unlike(one.earlier) for one in changes))]
        writer.draw(own.value, (own.start, own.end), total=True)
    clause = writer.does(verb, say("by", value=amount) if verb == "count_up" else amount)
    so_far = stretch.until < stretch.end and stretch.metric.now is not None
    against = writer.language.listed([_change(writer, own, one) for one in changes])
    yield [[say("figure.so_far"), ","] if so_far else None, clause, ",", against]


def _change(writer: MetricWriter, own: figures.Figure, claim: figures.Change) -> Phrase:
    stretch, say, earlier = writer.stretch, writer.say, claim.earlier
    writer.state(claim)
    period, total = writer.period, claim.readings.measure in _VERBS
    if not isinstance(claim, YearOnYear):
        then = say(f"period.{period}.before")
        writer.draw(earlier.value, (earlier.start, earlier.end), total)
    else:
        then = say("figure.same_weekday" if period == "day" else "figure.year")
        writer.draw(earlier.value, (own.start, own.end), total, then)
    side = "above" if claim.value > claim.before else "below"
    side = side if abs(claim.percent or 0) > 0.5 else "against"
    return say(
        f"figure.{side}",
        share=writer.share(claim.percent),
        period=say("figure.same_part", period=then) if stretch.until < stretch.end else then,
        value=_counted(writer, earlier, own.is_unlike(earlier)),
    )


def _counted(writer: MetricWriter, figure: figures.Figure, with_count: bool) -> Phrase:
    count = writer.say("figure.count", n=figure.count) if with_count else None
    return [writer.figure(figure.value), count]


@MetricWriter.words
def _bounds(claim: figures.Bounds, writer: MetricWriter) -> Iterator[Phrase]:
    writer.begin((claim.low, claim.high))
    recorded = claim.start, writer.stretch.until
    yield writer.does("stay", writer.bounds(claim.low, claim.high, recorded))


@MetricWriter.words
def _alongside(claim: figures.Alongside, writer: MetricWriter) -> Iterator[Phrase]:
    names = listed(writer, [writer.language.quoted(name) for name in claim.names])
    yield writer.say(f"note.{claim.kind}", n=len(claim.names), names=names)


@MetricWriter.words
def _moved_first(claim: outbreaks.MovedFirst, writer: MetricWriter) -> Iterator[Phrase]:
    writer.begin((), [claim.start])
    name = writer.language.quoted(claim.readings.series.name)
    yield writer.say("note.moved_first", name=name, when=writer.on(claim.start))


@MetricWriter.words
def _goes_with(claim: outbreaks.GoesWith, writer: MetricWriter) -> Iterator[Phrase]:
    name, other = map(writer.language.quoted, (claim.readings.series.name, claim.other))
    counts = {"together": claim.together, "incidents": claim.incidents}
    yield writer.say("note.goes_with", name=name, other=other, **counts)


@MetricWriter.words
def _unjudged(claim: remarks.Unjudged, writer: MetricWriter) -> Iterator[Phrase]:
    writer.begin((), [now := writer.stretch.metric.now or writer.readings.last])
    yield writer.say(f"note.{claim.reason}", n=claim.count, now=writer.noun(now))


@MetricWriter.words
def _record_starts(claim: remarks.RecordStarts, writer: MetricWriter) -> Iterator[Phrase]:
    yield _dated(writer, "note.recorded_from", int(writer.readings.times[0]))


@MetricWriter.words
def _record_ends(claim: remarks.RecordEnds, writer: MetricWriter) -> Iterator[Phrase]:
    yield _dated(writer, "note.recorded_until", writer.readings.last)


@MetricWriter.words
def _unfinished(claim: figures.Unfinished, writer: MetricWriter) -> Iterator[Phrase]:
    writer.begin([claim.value], [claim.start])
    value = writer.point(Reading(claim.start, claim.value))
    yield writer.say("note.unfinished", value=value, when=writer.on(claim.start))


@MetricWriter.words
def _ending(claim: figures.Ending, writer: MetricWriter) -> Iterator[Phrase]:
    duration, say = writer.language.duration, writer.say
    momentary = all(isinstance(f.claim, metrics.Outlier | metrics.Standing) for f in claim.found)
    if not claim.over:
        yield writer.whose(_dated(writer, "note.not_over", claim.readings.last))
    elif lasted := claim.lasted:
        length = duration((lasted // DAY * DAY or lasted) / SECOND, parts=1)
        yield writer.whose(say("note.new_normal", length=length))
    elif writer.dated or momentary:
        yield say("note.over")
    elif len({one.claim.readings for one in claim.found}) > 1:
        writer.begin((), [claim.start, claim.end])
        span = writer.dates.span(*map(claim.readings.moment, (claim.start, claim.end)))
        yield say("note.ran", span=span)
    else:
        yield say("note.lasted", length=duration((claim.end - claim.start) / SECOND))


def _dated(writer: MetricWriter, key: str, time: int) -> Phrase:
    writer.begin((), [time])
    return writer.say(key, when=writer.on(time))


def listed(writer: MetricWriter, names: Sequence[Phrase], most: int = MOST_NAMED) -> Phrase:
    if (more := len(names) - most) > 1:
        names = [*names[:most], writer.say("note.others", count=more)]
    return writer.language.listed(names)
