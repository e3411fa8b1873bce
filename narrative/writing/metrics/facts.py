"""Each kind of a metric's facts as a sentence."""

from narrative.claims.findings import Severity
from narrative.data.times import SECOND
from narrative.language import Clause, Phrase
from narrative.noticing.metrics.facts import MetricFact, MetricFinding
from narrative.writing.metrics.voice import Voice
from narrative.writing.sentences import Sentence, SpanKind


def sentence(voice: Voice, finding: MetricFinding) -> Sentence:
    fact = finding.fact
    values = [fact.value, fact.before, *(point.value for point in fact.evidence)]
    values += [fact.usual.low, fact.usual.high] if fact.usual else []
    times = [fact.start, max(fact.end - 1, fact.start), *(point.time for point in fact.evidence)]
    voice.begin(values, times)
    kind: SpanKind = "alert" if finding.severity is Severity.ALERT else "note"
    word = _link if fact.link else _WORDS[fact.label.split()[0]]
    return voice.sentence(word(voice, fact, kind))


def share(voice: Voice, value: float, base: float) -> Phrase:
    """How far a value lies from another, in percent; None where a ratio would mean nothing."""
    unit, readings = voice.readings.series.unit or "", voice.readings
    ratios = readings.limits[0] >= 0 and readings.measure != "angle" and not set(unit) & {"%", "°"}
    if not (ratios and base > 0 and value < 10 * base):
        return None
    percent = abs(value / base - 1) * 100
    return voice.language.percent(percent if value == 0 or value > base else min(percent, 99))


def _stretch(voice: Voice, fact: MetricFact, kind: SpanKind) -> Phrase:
    assert fact.value is not None
    say, angle = voice.say, voice.readings.measure == "angle"
    when = voice.span(fact.start, fact.end, kind)
    opening = [when, ",", clause := voice.clause("turned" if angle else fact.label)]
    if fact.instead:
        missed = Clause(clause.subject, say.text(f"verb.{fact.instead}"), form="gerund")
        opening.append(say("fact.instead", clause=missed))
    mean = voice.per(voice.level(fact.value, fact.start, fact.end), summed=True)
    told: list[Phrase] = [
        ":",
        voice.clause("average", say("mean", value=mean)),
        ",",
        _usual(voice, fact),
    ]
    points = voice.readings.points(fact.start, fact.end)
    if points.stop - points.start == 1 and fact.evidence[0].value == fact.value:
        told = [",", say("only", value=mean), ",", told[-1]]
    elif fact.evidence and fact.evidence[0].value != fact.value and not angle:
        (point,) = fact.evidence
        extreme = say(
            f"fact.extreme_{fact.label}", value=voice.point(point), when=voice.on(point.time)
        )
        told += [",", extreme]
    if fact.since is not None:
        told += [";", say("fact.began", when=voice.marked(fact.since))]
    return [opening, told]


def _total(voice: Voice, fact: MetricFact, kind: SpanKind) -> Phrase:
    assert fact.value is not None and fact.usual is not None
    say, when = voice.say, voice.span(fact.start, fact.end, kind)
    low, high = voice.figure(fact.usual.low, "down"), voice.figure(fact.usual.high, "up")
    usual = say("against.usual", range=say("range", low=low, high=high), weekdays=None)
    return [when, ",", voice.clause("total", voice.figure(fact.value)), ",", usual]


def _erratic(voice: Voice, fact: MetricFact, kind: SpanKind) -> Phrase:
    assert fact.value is not None and fact.before is not None
    when, (low, high) = voice.span(fact.start, fact.end, kind), map(voice.point, fact.evidence)
    told = [when, ",", voice.clause("erratic"), ",", voice.say("between", low=low, high=high), ":"]
    voice.begin((fact.value, fact.before))
    own, usual = map(voice.figure, (fact.value, fact.before))
    return [told, voice.say("fact.erratic", value=own, usual=usual)]


def _spike(voice: Voice, fact: MetricFact, kind: SpanKind) -> Phrase:
    verb = "turn" if voice.readings.measure == "angle" else fact.label
    told = [
        voice.on(fact.start),
        ",",
        voice.clause(verb, voice.say("to", value=voice.point(fact.evidence[0]))),
    ]
    if fact.before is not None:
        nearby = voice.level(fact.before, fact.start, fact.end, usual=True)
        return [told, ",", voice.say("against.nearby", value=nearby)]
    several = voice.account.metric.grid.calendar.slot_length > 1.2 * voice.readings.step
    return [
        told,
        ",",
        _usual(voice, fact, ("high" if fact.sign > 0 else "low") if several else None),
    ]


def _shift(voice: Voice, fact: MetricFact, kind: SpanKind) -> Phrase:
    assert fact.value is not None
    say, verb = voice.say, "turn" if voice.readings.measure == "angle" else fact.label
    opening = [voice.marked(fact.start), ",", voice.clause(verb)]
    length = voice.language.duration((fact.end - fact.start) / SECOND)
    mean = voice.per(voice.level(fact.value, fact.start, fact.end), summed=True)
    after = voice.clause("average", [say("mean", value=mean), say("fact.next", length=length)])
    if fact.before is None:
        return [opening, ":", after, ",", _usual(voice, fact, "expected")]
    before = voice.level(fact.before, 2 * fact.start - fact.end, fact.start, usual=True)
    return [opening, ":", after, ",", say("against.previous", value=before, length=length)]


def _after(voice: Voice, fact: MetricFact, kind: SpanKind) -> Phrase:
    assert fact.since is not None
    told = voice.clause("stay", voice.say("fact.after_shift", when=voice.on(fact.since)))
    if fact.before is None:
        return told
    before = voice.per(voice.level(fact.before, fact.start, fact.end, usual=True), summed=True)
    return [told, ",", voice.say("fact.before_shift", value=before)]


def _trend(voice: Voice, fact: MetricFact, kind: SpanKind) -> Phrase:
    assert fact.value is not None and fact.before is not None and fact.since is not None
    calendar, change = voice.account.metric.grid.calendar, share(voice, fact.value, fact.before)
    ends = voice.say(
        "fact.trend" + "_in_part" * bool(calendar.slot_of(fact.end) % calendar.slots),
        before=voice.per(
            voice.level(fact.before, fact.since, fact.since + fact.end - fact.start), True
        ),
        first=voice.period(calendar, fact.since, "within"),
        value=voice.level(fact.value, fact.start, fact.end),
        last=voice.period(calendar, fact.start, "within"),
    )
    return [voice.clause(fact.label, change and voice.say("by", value=change)), ",", ends]


def _record(voice: Voice, fact: MetricFact, kind: SpanKind) -> Phrase:
    assert fact.value is not None
    calendar, say = voice.account.metric.grid.calendar, voice.say
    if fact.evidence:
        key, value, when = (
            fact.label,
            voice.point(fact.evidence[0]),
            voice.on(fact.evidence[0].time),
        )
    else:
        key, value = (
            f"{fact.label}_mean",
            voice.per(voice.level(fact.value, fact.start, fact.end), True),
        )
        own = (fact.start, fact.end) == (voice.account.start, voice.account.end)
        when = (
            None if own and voice.account.calendar else voice.period(calendar, fact.start, "within")
        )
    began = int(voice.readings.times[0])
    resolution = "month" if calendar.dated else "day"
    if fact.since is None:
        since = say("fact.ever", when=voice.language.on(voice.readings.moment(began), resolution))  # type: ignore[arg-type]
    else:
        date = voice.language.date(voice.readings.moment(fact.since), resolution)  # type: ignore[arg-type]
        since = say("fact.since", time=date if calendar.dated else say("time.day", day=date))
    return say(f"fact.{key}", value=value, when=when, since=since)


def _gap(voice: Voice, fact: MetricFact, kind: SpanKind) -> Phrase:
    voice.named = False
    voice.cite(fact.start, fact.end, "gap")
    voice.begin((), (fact.start, fact.end))
    start = voice.noun(fact.start)
    if not fact.over and voice.account.metric.now is None:
        return voice.say("fact.open_gap", start=start)
    return voice.say(
        "fact.gap" if fact.over else "fact.stopped", start=start, end=voice.noun(fact.end)
    )


def _clock(voice: Voice, fact: MetricFact, kind: SpanKind) -> Phrase:
    voice.named = False
    voice.cite(fact.start, fact.end, "told")
    return voice.say("fact.clock", when=voice.on(fact.start))


def _stuck(voice: Voice, fact: MetricFact, kind: SpanKind) -> Phrase:
    assert fact.value is not None
    voice.cite(fact.start, fact.end, kind)
    when = voice.dates.span(*map(voice.readings.moment, (fact.start, fact.end)))
    value = voice.per(voice.level(fact.value, fact.start, fact.end))
    return [when, ",", voice.clause("stuck", voice.say("only", value=value))]


def _link(voice: Voice, fact: MetricFact, kind: SpanKind) -> Phrase:
    assert fact.link is not None
    say, link, when = voice.say, fact.link, voice.span(fact.start, fact.end, kind)
    least, most = (point.value for point in fact.evidence)
    clause = voice.clause("stay", voice.bounds(least, most, fact.start, fact.end))
    missed = Clause(clause.subject, say.text(f"verb.{fact.instead}"), form="gerund")
    other = Clause(voice.series(link.name), say.text(f"verb.{link.label}"))
    together, windows = map(voice.language.number, (link.together, link.windows))
    voice.named = False
    told = [when, ",", clause, say("fact.instead", clause=missed), ","]
    counts = say("fact.together", together=together, windows=windows)
    return [told, say("fact.although", clause=other), ";", counts]


def _usual(voice: Voice, fact: MetricFact, key: str | None = None) -> Phrase:
    """A level that moves has no usual range, only an expected one."""
    assert fact.usual is not None
    model, say = voice.account.metric.departures.expected.model, voice.say
    ends = dict.fromkeys((fact.usual.low, fact.usual.high))
    low, *high = (voice.level(one, fact.start, fact.end, usual=True) for one in ends)
    days: Phrase = None
    if len(fact.weekdays) == 1:
        days = say("one_weekday", weekday=voice.language.weekday(fact.weekdays[0]))
    elif fact.weekdays:
        days = say("weekends" if 6 in fact.weekdays else "weekdays")
    span = say("range", low=low, high=high) if high and high != [low] else low
    key = "expected" if model.sloped or model.memory == 1 else key or "usual"
    return say(f"against.{key}", range=span, weekdays=days)


_WORDS = {
    **{"high": _stretch, "low": _stretch, "spike": _spike, "drop": _spike, "shift": _shift},
    **{"after": _after, "trend": _trend, "highest": _record, "lowest": _record, "gap": _gap},
    **{"clock": _clock, "stuck": _stuck, "erratic": _erratic, "total": _total},
}
