"""The words of each kind of claim in a story. They are clauses, which `sentences` joins."""

from collections.abc import Iterator

import numpy as np

from narrative.claims import standings
from narrative.claims.courses import Constant, Missing, Range, Step, Zeros
from narrative.claims.cycles import Cycle, Turns
from narrative.claims.series import Extreme, Level, Movement, Stretch
from narrative.claims.years import Growth, YearOnYear
from narrative.language import Figures, Phrase, Resolution
from narrative.writing import growth
from narrative.writing.cycles import part_of_cycle
from truce_jax.captioning.story.changes import FACTOR, Change, change, scale_of
from truce_jax.captioning.story.stretches import levels_of
from truce_jax.captioning.story.terms import StoryWriter

_SET_OFF = ("unevenly", "accelerating", "slowing", "compounding")  # between commas, after the size
_PACES = ("faster", "slower")  # against the move before
_MONTH = 30.44 * 86_400


@StoryWriter.words
def _trend(move: Movement, writer: StoryWriter) -> Iterator[Phrase]:
    """As in "fell sharply by 45% from 670 in November 2021 to 366 in June 2022"."""
    size, start = writer.size(move), None
    if writer.reached != move.start and (writer.level != move.start or not move.about):
        start = _corner(move, move.start, writer)
    elif writer.level != move.start and (size or _strayed(move, writer.level)):
        start = writer.about(move.start) if move.about else writer.value(move.start)
    end = _corner(move, move.end, writer)
    writer.reached = writer.level = move.end
    yield _moved(move, size, move.manner, start, end, writer)


@StoryWriter.words
def _growth(claim: Growth, writer: StoryWriter) -> Iterator[Phrase]:
    """As in "rose 54%, from an average of 87 in 2019 to 134 in 2022"."""
    scale = scale_of(claim.series, np.array([claim.from_, claim.to]))
    size = change(claim.from_, claim.to, scale, named=claim.to >= FACTOR * claim.from_)
    start, end = growth.sides(
        writer, claim, lambda mean: writer.mean(mean, (claim.from_, claim.to))
    )
    follows, writer.averaged = writer.averaged == claim.spans[0], claim.spans[1]
    writer.reached = writer.level = None
    yield _moved(claim, size, None, None if follows else start, end, writer)


def _strayed(move: Movement, level: int | None) -> bool:
    """Whether a move starts so far from the level last given that it would seem another."""
    start, end = move.at(move.start) / 2, move.at(move.end) / 2
    return level is not None and abs(start - move.at(level) / 2) > abs(end - start) / 2


def _moved(
    move: Movement | Growth,
    size: Change | None,
    manner: str | None,
    start: Phrase,
    end: Phrase,
    writer: StoryWriter,
) -> Phrase:
    """The verb with all that bears on it, in the order that the language gives, and the ends."""
    say, way = writer.say, "rise" if move.sign > 0 else "fall"
    overall = say("move.overall") if move is writer.noticed.lead else None
    if not (size or manner or overall):
        return [say(f"verb.plain_{way}"), _ends("plain_", start, end, writer)]
    how = say(f"manner.{manner}") if manner else None
    after = how if manner in _SET_OFF else None
    if size and size.form in ("factor", "doubled", "halved"):
        verb = say(f"verb.{size.form}", factor=size.number, overall=overall)
    else:
        adverb, pace = (None, how) if manner in _PACES else (None if after else how, None)
        key = "move.by" if pace or adverb else "move.amount"
        amount = pace, size and say(key, amount=size.words(say))
        verb = say(f"verb.{way}", adverb=adverb, amount=amount, overall=overall)
    return [verb, after, _ends("sized_" if size else "", start, end, writer)]


def _ends(style: str, start: Phrase, end: Phrase, writer: StoryWriter) -> Phrase:
    return writer.say(f"move.{style}{'from_to' if start else 'to'}", start=start, end=end)


def _corner(move: Movement, row: int, writer: StoryWriter) -> Phrase:
    """A value with its time. A record is named as such."""
    if move.about:
        within = move.about * writer.trace.spacing * writer.trace.duration
        return [writer.about(row), writer.on(row, within)]
    record = writer.noticed.records.get(row)
    if record is None or row != move.end or row in writer.dated:
        return writer.point(row)
    if record.since is not None:
        return [writer.point(row), ",", writer.clause(record), ","]
    writer.state(record)
    return writer.say(f"value.{record.kind}", value=writer.point(row))


@StoryWriter.words
def _step(step: Step, writer: StoryWriter) -> Iterator[Phrase]:
    """As in "jumped to about 99 on 15 April at 12:49 AM"."""
    say = writer.say

    def figure(row: int) -> Phrase:
        """The level on one side, which the chart shows over the stretch that it stands for."""
        if row not in step.rough:
            writer.dated |= {row} & {step.time}
            return writer.value(row)
        stretches = (leg for leg in writer.noticed.legs if isinstance(leg, Stretch))
        spans = ((leg.start, leg.end) for leg in stretches if row in leg.rough)
        return writer.about(row, *next(spans, ()))

    old, new = step.sides
    start = None if writer.level == old else figure(old)
    lost = step is writer.noticed.sized and step.sign < 0
    size = change(step.from_, step.to, writer.trace.scale, named=False) if lost else None
    amount = size and say("move.amount", amount=size.words(say))
    levels = amount, _ends("sized_" if size else "plain_", start, figure(new), writer)
    writer.reached, writer.level = step.time, new
    yield [say(f"verb.{step.kind}"), levels, writer.on(step.time, 0)]


@StoryWriter.words
def _level(level: Level, writer: StoryWriter) -> Iterator[Phrase]:
    (writer.level,) = level.rough
    value = writer.rough(level.rough[0], level.start, level.end)
    yield writer.say("level.near" if level.near else "level.around", value=value)


@StoryWriter.words
def _constant(constant: Constant, writer: StoryWriter) -> Iterator[Phrase]:
    low, high = map(constant.at, constant.quotes)
    (writer.level,) = constant.rough
    writer.state(*levels_of(constant))
    # After the spikes, "otherwise" has said that they are the exceptions.
    often = constant.mostly and not (low == high and writer.noticed.spike_leads)
    yield writer.say("level.often" if often else "level.at", value=writer.value(*constant.rough))


@StoryWriter.words
def _range(stretch: Range, writer: StoryWriter) -> Iterator[Phrase]:
    say = writer.say
    verb = {None: None, True: say("level.swings"), False: say("level.stays")}[stretch.swings]
    if stretch.swings is not None:
        writer.state(*levels_of(stretch))
    if stretch.waves:
        verb = say("level.waves", count=say.language.in_words(stretch.waves))
    writer.level, (low, high) = None, map(writer.value, stretch.quotes)
    yield [verb, say("level.mostly" if stretch.mostly else "level.between", low=low, high=high)]


@StoryWriter.words
def _cycle(cycle: Cycle, writer: StoryWriter) -> Iterator[Phrase]:
    """As in "a yearly cycle" or "a cycle of about 11 years"."""
    say, length = writer.say, cycle.length
    if cycle.period:
        yield say(f"cycle.{cycle.period}")
    elif cycle.series.times is not None and length < 3 * _MONTH:
        yield say("cycle.other", length=say.language.duration(length))
    else:
        if cycle.series.times is None:
            unit = "steps" if cycle.series.time_column else "rows"
        else:
            unit = "months" if length < 24 * _MONTH else "years"
            length /= _MONTH * (1 if unit == "months" else 12)
        number = float(f"{length:.{2 if length < 100 else 3}g}")
        yield say("cycle.other", length=say(f"cycle.{unit}", number=number))


@StoryWriter.words
def _turns(turns: Turns, writer: StoryWriter) -> Iterator[Phrase]:
    """When it usually peaks and bottoms out. With their values, they make a sentence."""
    say, valued = writer.say, turns.peak_value is not None

    def turn(row: int) -> Phrase:
        """As in "in May" or "around 7 PM, at about 23,000"."""
        value = writer.about(row, writer.trace.first, writer.trace.final) if valued else None
        if turns.part is None or turns.series.times is None:
            return value
        when = part_of_cycle(turns.series.times[row].item(), turns.part, say)
        return [when, value and say("cycle.at", value=value)]

    peak, low = turn(turns.peak), None if turns.low is None else turn(turns.low)
    if turns.part is None:
        yield say("cycle.bounds", peak=peak, low=low)
    else:
        highest = say("cycle.was_usually" if valued else "cycle.usually", peak=peak)
        yield [highest, low and ["," if valued else None, say("cycle.lowest", low=low)]]


@StoryWriter.words
def _zeros(zeros: Zeros, writer: StoryWriter) -> Iterator[Phrase]:
    count, of = map(writer.language.in_words, (zeros.count, zeros.of))
    yield writer.say("level.zeros", count=count, of=of)


@StoryWriter.words
def _missing(gap: Missing, writer: StoryWriter) -> Iterator[Phrase]:
    yield writer.say("end.gap", start=writer.time(gap.start), end=writer.time(gap.end))


@StoryWriter.words
def _record(record: Extreme, writer: StoryWriter) -> Iterator[Phrase]:
    if record.since is None:
        yield writer.say(f"standing.{record.kind}")
    else:
        since = writer.time(record.since, writer.seconds(record.since, record.time) / 3)
        yield writer.say(f"standing.{record.kind}_since", since=since)


@StoryWriter.words
def _standing(claim: standings.Standing, writer: StoryWriter) -> Iterator[Phrase]:
    yield writer.say(f"standing.{claim.standing}")


@StoryWriter.words
def _below_peak(fall: standings.BelowPeak, writer: StoryWriter) -> Iterator[Phrase]:
    say, size = writer.say, writer.size(fall)
    known = size and fall.start in writer.dated
    peak = None if known else say("standing.peak", point=writer.point(fall.start))
    yield [say("standing.below_peak", amount=size and size.words(say)), peak]


@StoryWriter.words
def _cycle_earlier(claim: standings.CycleEarlier, writer: StoryWriter) -> Iterator[Phrase]:
    earlier = writer.say(f"standing.{claim.period}")
    if claim.to == claim.from_:
        yield writer.say("standing.same", earlier=earlier)
    else:
        way = "standing.up" if claim.to > claim.from_ else "standing.down"
        yield writer.say(way, value=writer.value(claim.start), earlier=earlier)


@StoryWriter.words
def _unfinished(fall: standings.Unfinished, writer: StoryWriter) -> Iterator[Phrase]:
    say = writer.say
    amount = size.words(say) if (size := writer.size(fall)) else say("end.far")
    point, period = writer.point(fall.end), say(f"end.{fall.period}")
    told = say("end.unfinished", point=point, amount=amount, period=period)
    yield [";" if writer.brief else None, told]


@StoryWriter.words
def _year_on_year(claim: YearOnYear, writer: StoryWriter) -> Iterator[Phrase]:
    language, series = writer.language, claim.readings.series
    unit: Resolution = "month" if claim.end - claim.start < 2e6 * _MONTH else "quarter"
    figures = Figures((claim.value, claim.before), language.code, series.unit)
    size = change(claim.before, claim.value, writer.trace.scale, named=False)
    side = "against" if size is None else "above" if claim.value > claim.before else "below"
    yield writer.say(
        f"year_on_year.{side}",
        when=language.on(claim.readings.moment(claim.start), unit),
        value=figures(claim.value),
        amount=size and size.words(writer.say),
        before=figures(claim.before),
    )
