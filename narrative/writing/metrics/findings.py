"""The words for each thing that may be unusual in a metric."""

from collections.abc import Iterator
from typing import Any

from narrative.claims import metrics
from narrative.data.times import SECOND
from narrative.language import Clause, Phrase, Resolution
from narrative.writing.metrics.terms import MetricWriter


@MetricWriter.words
def _out_of_range(claim: metrics.OutOfRange, writer: MetricWriter) -> Iterator[Phrase]:
    say = writer.say
    when, angle = writer.span(claim), claim.readings.measure == "angle"
    opening = [when, ",", clause := writer.does("turned" if angle else claim.label)]
    if claim.instead:
        opening.append(_instead(writer, clause, claim.instead))
    mean = writer.mean(claim.value)
    averaged = writer.does("average", say("mean", value=mean))
    usual = _usual(writer, claim)
    told: list[Phrase] = [":", averaged, ",", usual]
    points = claim.readings.points(claim.start, claim.end)
    if points.stop - points.start == 1 and claim.quoted[0].value == claim.value:
        told = [",", say("only", value=mean), ",", usual]
    elif claim.quoted and claim.quoted[0].value != claim.value and not angle:
        (point,) = claim.quoted
        extreme = writer.point(point), writer.on(point.time)
        told += [",", say(f"fact.extreme_{claim.label}", value=extreme[0], when=extreme[1])]
    if claim.since is not None:
        told += [";", say("fact.began", when=writer.marked(claim.since))]
    yield [opening, told]


@MetricWriter.words
def _total(claim: metrics.OddTotal, writer: MetricWriter) -> Iterator[Phrase]:
    say, when = writer.say, writer.span(claim)
    low, high = writer.figure(claim.usual.low, "down"), writer.figure(claim.usual.high, "up")
    usual = say("against.usual", range=say("time.range", low=low, high=high), weekdays=None)
    yield [when, ",", writer.does("total", writer.figure(claim.value)), ",", usual]


@MetricWriter.words
def _erratic(claim: metrics.Erratic, writer: MetricWriter) -> Iterator[Phrase]:
    say = writer.say
    when, (low, high) = writer.span(claim), map(writer.point, claim.quoted)
    told = [when, ",", writer.does("erratic"), ",", say("between", low=low, high=high), ":"]
    writer.begin((claim.value, claim.before))
    own, usual = map(writer.figure, (claim.value, claim.before))
    yield [told, say("fact.erratic", value=own, usual=usual)]


@MetricWriter.words
def _outlier(claim: metrics.Outlier, writer: MetricWriter) -> Iterator[Phrase]:
    say = writer.say
    verb = "turn" if claim.readings.measure == "angle" else claim.label
    when, to = writer.on(claim.start), say("to", value=writer.point(claim.quoted[0]))
    if claim.usual is None:
        assert claim.before is not None
        against = say("against.nearby", value=writer.level(claim.before, usual=True))
    else:
        several = writer.stretch.metric.grid.calendar.slot_length > 1.2 * claim.readings.step
        key = "usual" if not several else "high" if claim.sign > 0 else "low"
        against = _usual(writer, claim, key)
    yield [when, ",", writer.does(verb, to), ",", against]


@MetricWriter.words
def _shift(claim: metrics.Shift, writer: MetricWriter) -> Iterator[Phrase]:
    say = writer.say
    verb = "turn" if claim.readings.measure == "angle" else claim.label
    opening = [writer.marked(claim.start), ",", writer.does(verb)]
    writer.shade()
    length = writer.language.duration((claim.end - claim.start) / SECOND)
    mean = say("mean", value=writer.mean(claim.value))
    after = writer.does("average", [mean, say("fact.next", length=length)])
    if claim.usual is None:
        assert claim.before is not None
        before = writer.level(claim.before, (2 * claim.start - claim.end, claim.start), usual=True)
        against = say("against.previous", value=before, length=length)
    else:
        against = _usual(writer, claim)
    yield [opening, ":", after, ",", against]


@MetricWriter.words
def _still_shifted(claim: metrics.StillShifted, writer: MetricWriter) -> Iterator[Phrase]:
    say = writer.say
    told: list[Phrase] = [writer.does("stay", say("fact.after_shift", when=writer.on(claim.since)))]
    if claim.before is not None:
        told += [",", say("fact.before_shift", value=writer.mean(claim.before, usual=True))]
    yield told


@MetricWriter.words
def _trend(claim: metrics.Trend, writer: MetricWriter) -> Iterator[Phrase]:
    say, calendar = writer.say, writer.stretch.metric.grid.calendar
    change = writer.share(claim.readings.percent(claim.value, claim.before))
    ends = say(
        "fact.trend" + "_in_part" * bool(calendar.slot_of(claim.end) % calendar.slots),
        before=writer.mean(claim.before, (claim.since, claim.until)),
        first=writer.period_at(calendar, claim.since, "within"),
        value=writer.level(claim.value),
        last=writer.period_at(calendar, claim.start, "within"),
    )
    yield [writer.does(claim.label, change and say("by", value=change)), ",", ends]


@MetricWriter.words
def _record(claim: metrics.Record, writer: MetricWriter) -> Iterator[Phrase]:
    say, language = writer.say, writer.language
    stretch, moment = writer.stretch, claim.readings.moment
    calendar = stretch.metric.grid.calendar
    if claim.quoted:
        (point,) = claim.quoted
        key, value, when = claim.label, writer.point(point), writer.on(point.time)
    else:
        key, value = f"{claim.label}_mean", writer.mean(claim.value)
        own = stretch.calendar and (claim.start, claim.end) == (stretch.start, stretch.end)
        when = None if own else writer.period_at(calendar, claim.start, "within")
    resolution: Resolution = "month" if calendar.dated else "day"
    if claim.since is None:
        since = say("fact.ever", when=language.on(moment(claim.readings.times[0]), resolution))
    else:
        date = language.date(moment(claim.since), resolution)
        since = say("fact.since", time=date if calendar.dated else say("time.day", day=date))
    yield say(f"fact.{key}", value=value, when=when, since=since)


@MetricWriter.words
def _no_values(claim: metrics.NoValues, writer: MetricWriter) -> Iterator[Phrase]:
    writer.named = False
    writer.shade(kind="gap")
    writer.begin((), (claim.start, claim.end))
    key = "gap" if claim.over else "open_gap" if writer.stretch.metric.now is None else "stopped"
    start, end = writer.noun(claim.start), writer.noun(claim.end)
    yield writer.whose(writer.say(f"fact.{key}", start=start, end=end))


@MetricWriter.words
def _clock_change(claim: metrics.ClockChange, writer: MetricWriter) -> Iterator[Phrase]:
    writer.named = False
    writer.shade(kind="told")
    yield writer.say("fact.clock", when=writer.on(claim.start))


@MetricWriter.words
def _stuck(claim: metrics.Stuck, writer: MetricWriter) -> Iterator[Phrase]:
    writer.shade()
    when = writer.dates.span(*map(claim.readings.moment, (claim.start, claim.end)))
    value = writer.per(writer.level(claim.value))
    yield [when, ",", writer.does("stuck", writer.say("only", value=value))]


@MetricWriter.words
def _broken_link(claim: metrics.BrokenLink, writer: MetricWriter) -> Iterator[Phrase]:
    say = writer.say
    when, (least, most) = writer.span(claim), (one.value for one in claim.quoted)
    clause = writer.does("stay", writer.bounds(least, most))
    other = Clause(writer.series(claim.other), say.text(f"verb.{claim.other_move}"))
    writer.named = False
    told = [when, ",", clause, _instead(writer, clause, claim.instead), ","]
    counts = say("fact.together", together=claim.together, windows=claim.windows)
    yield [told, say("fact.although", clause=other), ";", counts]


def _instead(writer: MetricWriter, clause: Clause, move: str) -> Phrase:
    missed = Clause(clause.subject, writer.say.text(f"verb.{move}"), form="gerund")
    return writer.say("fact.instead", clause=missed)


def _usual(writer: MetricWriter, claim: Any, key: str = "usual") -> Phrase:
    """The claim's usual range. One that the file's own figures do not show is only expected."""
    usual = claim.usual
    low, *high = (writer.level(one, usual=True) for one in dict.fromkeys((usual.low, usual.high)))
    span = writer.say("time.range", low=low, high=high) if high and high != [low] else low
    key = key if claim.like else "expected"
    days = writer.weekdays(getattr(claim, "weekdays", ()))
    return writer.say(f"against.{key}", range=span, weekdays=days)
