"""The words for each thing that may be unusual in a metric."""

from collections.abc import Iterator

from narrative.claims import metrics
from narrative.claims.claim import Usual
from narrative.data.times import SECOND
from narrative.language import Clause, Phrase, Resolution
from narrative.writing.metrics.terms import STYLE, MetricTerms, MetricWriter


def _begin(claim: metrics.News, writer: MetricWriter, *values: float | Usual | None) -> MetricTerms:
    """Starts the claim's sentence, which will quote these values beside its points."""
    ranges = [(one.low, one.high) if isinstance(one, Usual) else (one,) for one in values]
    writer.terms.begin(
        [*(end for ends in ranges for end in ends), *(one.value for one in claim.quoted)],
        [claim.start, max(claim.end - 1, claim.start), *(one.time for one in claim.quoted)],
    )
    writer.state(claim, *claim.implied())
    return writer.terms


@STYLE.words
def _out_of_range(claim: metrics.OutOfRange, writer: MetricWriter) -> Iterator[Phrase]:
    terms, say = _begin(claim, writer, claim.value, claim.usual), writer.say
    when, angle = terms.span(claim.start, claim.end), claim.readings.measure == "angle"
    opening = [when, ",", clause := terms.clause("turned" if angle else claim.label)]
    if claim.instead:
        opening.append(_instead(writer, clause, claim.instead))
    mean = terms.per(terms.level(claim.value, claim.start, claim.end), summed=True)
    averaged = terms.clause("average", say("mean", value=mean))
    usual = _usual(terms, claim, claim.usual, claim.weekdays)
    told: list[Phrase] = [":", averaged, ",", usual]
    points = claim.readings.points(claim.start, claim.end)
    if points.stop - points.start == 1 and claim.quoted[0].value == claim.value:
        told = [",", say("only", value=mean), ",", usual]
    elif claim.quoted and claim.quoted[0].value != claim.value and not angle:
        (point,) = claim.quoted
        extreme = terms.point(point), terms.on(point.time)
        told += [",", say(f"fact.extreme_{claim.label}", value=extreme[0], when=extreme[1])]
    if claim.since is not None:
        told += [";", say("fact.began", when=terms.marked(claim.since))]
    yield [opening, told]


@STYLE.words
def _total(claim: metrics.OddTotal, writer: MetricWriter) -> Iterator[Phrase]:
    terms, say = _begin(claim, writer, claim.value, claim.usual), writer.say
    when = terms.span(claim.start, claim.end)
    low, high = terms.figure(claim.usual.low, "down"), terms.figure(claim.usual.high, "up")
    usual = say("against.usual", range=say("range", low=low, high=high), weekdays=None)
    yield [when, ",", terms.clause("total", terms.figure(claim.value)), ",", usual]


@STYLE.words
def _erratic(claim: metrics.Erratic, writer: MetricWriter) -> Iterator[Phrase]:
    terms, say = _begin(claim, writer, claim.value, claim.before), writer.say
    when, (low, high) = terms.span(claim.start, claim.end), map(terms.point, claim.quoted)
    told = [when, ",", terms.clause("erratic"), ",", say("between", low=low, high=high), ":"]
    terms.begin((claim.value, claim.before))
    own, usual = map(terms.figure, (claim.value, claim.before))
    yield [told, say("fact.erratic", value=own, usual=usual)]


@STYLE.words
def _outlier(claim: metrics.Outlier, writer: MetricWriter) -> Iterator[Phrase]:
    terms, say = _begin(claim, writer, claim.value, claim.before, claim.usual), writer.say
    verb = "turn" if claim.readings.measure == "angle" else claim.label
    when, to = terms.on(claim.start), say("to", value=terms.point(claim.quoted[0]))
    if claim.usual is None:
        assert claim.before is not None
        nearby = terms.level(claim.before, claim.start, claim.end, usual=True)
        against = say("against.nearby", value=nearby)
    else:
        several = terms.stretch.metric.grid.calendar.slot_length > 1.2 * claim.readings.step
        key = "usual" if not several else "high" if claim.sign > 0 else "low"
        against = _usual(terms, claim, claim.usual, claim.weekdays, key)
    yield [when, ",", terms.clause(verb, to), ",", against]


@STYLE.words
def _shift(claim: metrics.Shift, writer: MetricWriter) -> Iterator[Phrase]:
    terms, say = _begin(claim, writer, claim.value, claim.before, claim.usual), writer.say
    verb = "turn" if claim.readings.measure == "angle" else claim.label
    opening = [terms.marked(claim.start), ",", terms.clause(verb)]
    length = writer.language.duration((claim.end - claim.start) / SECOND)
    mean = terms.per(terms.level(claim.value, claim.start, claim.end), summed=True)
    after = terms.clause("average", [say("mean", value=mean), say("fact.next", length=length)])
    if claim.usual is None:
        assert claim.before is not None
        before = terms.level(claim.before, 2 * claim.start - claim.end, claim.start, usual=True)
        against = say("against.previous", value=before, length=length)
    else:
        against = _usual(terms, claim, claim.usual, key="expected")
    yield [opening, ":", after, ",", against]


@STYLE.words
def _still_shifted(claim: metrics.StillShifted, writer: MetricWriter) -> Iterator[Phrase]:
    terms, say = _begin(claim, writer, claim.before), writer.say
    told: list[Phrase] = [terms.clause("stay", say("fact.after_shift", when=terms.on(claim.since)))]
    if claim.before is not None:
        before = terms.level(claim.before, claim.start, claim.end, usual=True)
        told += [",", say("fact.before_shift", value=terms.per(before, summed=True))]
    yield told


@STYLE.words
def _trend(claim: metrics.Trend, writer: MetricWriter) -> Iterator[Phrase]:
    terms, say = _begin(claim, writer, claim.value, claim.before), writer.say
    calendar = terms.stretch.metric.grid.calendar
    change = terms.share(claim.readings.percent(claim.value, claim.before))
    ends = say(
        "fact.trend" + "_in_part" * bool(calendar.slot_of(claim.end) % calendar.slots),
        before=terms.per(terms.level(claim.before, claim.since, claim.until), summed=True),
        first=terms.period(calendar, claim.since, "within"),
        value=terms.level(claim.value, claim.start, claim.end),
        last=terms.period(calendar, claim.start, "within"),
    )
    yield [terms.clause(claim.label, change and say("by", value=change)), ",", ends]


@STYLE.words
def _record(claim: metrics.Record, writer: MetricWriter) -> Iterator[Phrase]:
    terms, say, language = _begin(claim, writer, claim.value), writer.say, writer.language
    stretch, calendar, moment = (
        terms.stretch,
        terms.stretch.metric.grid.calendar,
        claim.readings.moment,
    )
    if claim.quoted:
        key, value, when = claim.label, terms.point(claim.quoted[0]), terms.on(claim.quoted[0].time)
    else:
        key = f"{claim.label}_mean"
        value = terms.per(terms.level(claim.value, claim.start, claim.end), summed=True)
        own = stretch.calendar and (claim.start, claim.end) == (stretch.start, stretch.end)
        when = None if own else terms.period(calendar, claim.start, "within")
    resolution: Resolution = "month" if calendar.dated else "day"
    if claim.since is None:
        since = say("fact.ever", when=language.on(moment(claim.readings.times[0]), resolution))
    else:
        date = language.date(moment(claim.since), resolution)
        since = say("fact.since", time=date if calendar.dated else say("time.day", day=date))
    yield say(f"fact.{key}", value=value, when=when, since=since)


@STYLE.words
def _no_values(claim: metrics.NoValues, writer: MetricWriter) -> Iterator[Phrase]:
    terms = writer.terms
    terms.named = False
    terms.cite(claim.start, claim.end, "gap")
    terms.begin((), (claim.start, claim.end))
    key = "gap" if claim.over else "open_gap" if terms.stretch.metric.now is None else "stopped"
    yield writer.say(f"fact.{key}", start=terms.noun(claim.start), end=terms.noun(claim.end))


@STYLE.words
def _clock_change(claim: metrics.ClockChange, writer: MetricWriter) -> Iterator[Phrase]:
    terms = _begin(claim, writer)
    terms.named = False
    terms.cite(claim.start, claim.end, "told")
    yield writer.say("fact.clock", when=terms.on(claim.start))


@STYLE.words
def _stuck(claim: metrics.Stuck, writer: MetricWriter) -> Iterator[Phrase]:
    terms = _begin(claim, writer, claim.value)
    terms.cite(claim.start, claim.end)
    when = terms.dates.span(*map(claim.readings.moment, (claim.start, claim.end)))
    value = terms.per(terms.level(claim.value, claim.start, claim.end))
    yield [when, ",", terms.clause("stuck", writer.say("only", value=value))]


@STYLE.words
def _broken_link(claim: metrics.BrokenLink, writer: MetricWriter) -> Iterator[Phrase]:
    terms, say = _begin(claim, writer), writer.say
    when, (least, most) = terms.span(claim.start, claim.end), (one.value for one in claim.quoted)
    clause = terms.clause("stay", terms.bounds(least, most, claim.start, claim.end))
    other = Clause(terms.series(claim.other), say.text(f"verb.{claim.other_move}"))
    together, windows = map(writer.language.number, (claim.together, claim.windows))
    terms.named = False
    told = [when, ",", clause, _instead(writer, clause, claim.instead), ","]
    counts = say("fact.together", together=together, windows=windows)
    yield [told, say("fact.although", clause=other), ";", counts]


def _instead(writer: MetricWriter, clause: Clause, move: str) -> Phrase:
    missed = Clause(clause.subject, writer.say.text(f"verb.{move}"), form="gerund")
    return writer.say("fact.instead", clause=missed)


def _usual(
    terms: MetricTerms,
    claim: metrics.News,
    usual: Usual,
    weekdays: tuple[int, ...] = (),
    key: str = "usual",
) -> Phrase:
    """A level that moves has no usual range, only an expected one."""
    model, say = terms.stretch.metric.departures.expected.model, terms.say
    ends = dict.fromkeys((usual.low, usual.high))
    low, *high = (terms.level(one, claim.start, claim.end, usual=True) for one in ends)
    days: Phrase = None
    if len(weekdays) == 1:
        days = say("one_weekday", weekday=terms.language.weekday(weekdays[0]))
    elif weekdays:
        days = say("weekends" if 6 in weekdays else "weekdays")
    span = say("range", low=low, high=high) if high and high != [low] else low
    key = "expected" if model.sloped or model.memory == 1 else key
    return say(f"against.{key}", range=span, weekdays=days)
