"""The words of each kind of claim in a story. They are clauses, which `sentences` joins."""

from collections.abc import Iterator
from typing import TypeAlias, cast

from narrative.claims import standings
from narrative.claims.courses import Constant, Missing, Range, Step, Trend, Trendless
from narrative.claims.cycles import Cycle, Turns
from narrative.claims.series import Extreme, Level, Stretch
from narrative.claims.years import YearOnYear
from narrative.language import Figures, Phrase, Resolution
from narrative.writing.writer import Style, Writer
from truce_jax.captioning.story.changes import Change, change
from truce_jax.captioning.story.terms import Terms

STORIES = Style("stories")
Teller: TypeAlias = Writer[Terms]

_SET_OFF = ("unevenly", "accelerating", "slowing", "compounding")  # between commas, after the size
_MONTH = 30.44 * 86_400


@STORIES.words
def _trend(move: Trend, writer: Teller) -> Iterator[Phrase]:
    """As in "fell sharply by 45% from 670 in November 2021 to 366 in June 2022"."""
    say, terms = writer.say, writer.terms
    size, start = terms.size(move), None
    if terms.reached != move.start:
        start = _corner(move, move.start, writer)
    elif terms.level != move.start and (size or _strayed(move, terms.level)):
        start = terms.about(move.start) if move.about else terms.value(move.start)
    end = _corner(move, move.end, writer)
    terms.reached = terms.level = move.end
    verb = _verb(move, size, writer), say("move.overall") if move is terms.noticed.lead else None
    key = "move.to" if start is None else "move.sized_from_to" if size else "move.from_to"
    yield [verb, say(key, start=start, end=end)]


def _strayed(move: Trend, level: int | None) -> bool:
    """Whether a move starts so far from the level last given that it would seem another."""
    start, end = move.at(move.start) / 2, move.at(move.end) / 2
    return level is not None and abs(start - move.at(level) / 2) > abs(end - start) / 2


def _verb(move: Trend, size: Change | None, writer: Teller) -> Phrase:
    say = writer.say
    manner = say(f"manner.{move.manner}") if move.manner else None
    before, after = (None, manner) if move.manner in _SET_OFF else (manner, None)
    if size and move.factor:
        return [say(f"verb.{size.form}", factor=say.language.number(size.number)), after]
    key = "move.by" if before else "move.amount"
    amount = say(key, amount=size.words(say)) if size else None
    return [say(f"verb.{move.kind}"), before, amount, after]


def _corner(move: Trend, row: int, writer: Teller) -> Phrase:
    """A value with its time. A record is named as such."""
    terms = writer.terms
    if move.about:
        return [terms.about(row), terms.on(row, move.about * terms.grain.spacing)]
    record = terms.noticed.records.get(row)
    if record is None or row != move.end or row in terms.dated:
        return terms.point(row)
    if record.since is not None:
        return [terms.point(row), ",", writer.clause(record), ","]
    writer.state(record)
    return writer.say(f"value.{record.kind}", value=terms.point(row))


@STORIES.words
def _step(step: Step, writer: Teller) -> Iterator[Phrase]:
    """As in "jumped to about 99 on 15 April at 12:49 AM"."""
    say, terms = writer.say, writer.terms

    def figure(row: int) -> Phrase:
        """The level on one side, which the chart shows over the stretch that it stands for."""
        if row not in step.rough:
            terms.dated |= {row} & {step.time}
            return terms.value(row)
        stretches = (leg for leg in terms.noticed.legs if isinstance(leg, Stretch))
        spans = ((leg.start, leg.end) for leg in stretches if row in leg.rough)
        return terms.about(row, *next(spans, ()))

    old, new = step.sides
    start = None if terms.level == old else figure(old)
    levels = say("move.step_from_to" if start else "move.step_to", start=start, end=figure(new))
    terms.reached, terms.level = step.time, new
    yield [say(f"verb.{step.kind}"), levels, terms.on(step.time, 0)]


@STORIES.words
def _level(level: Level, writer: Teller) -> Iterator[Phrase]:
    (writer.terms.level,) = level.rough
    value = writer.terms.rough(level.rough[0], level.start, level.end)
    yield writer.say("level.near" if level.near else "level.around", value=value)


@STORIES.words
def _constant(constant: Constant, writer: Teller) -> Iterator[Phrase]:
    terms, (low, high) = writer.terms, map(constant.at, constant.quotes)
    (terms.level,) = constant.rough
    # After the spikes, "otherwise" has said that they are the exceptions.
    often = constant.mostly and not (low == high and terms.noticed.spike_leads)
    yield writer.say("level.often" if often else "level.at", value=terms.value(*constant.rough))


@STORIES.words
def _range(stretch: Range, writer: Teller) -> Iterator[Phrase]:
    say, terms = writer.say, writer.terms
    verb = {None: None, True: say("level.swings"), False: say("level.stays")}[stretch.swings]
    if stretch.low is None:
        (terms.level,) = stretch.rough
        yield verb
        return
    terms.level, (low, high) = None, map(terms.value, stretch.quotes)
    yield [verb, say("level.mostly" if stretch.mostly else "level.between", low=low, high=high)]


@STORIES.words
def _trendless(claim: Trendless, writer: Teller) -> Iterator[Phrase]:
    yield writer.say("level.trendless")


@STORIES.words
def _cycle(cycle: Cycle, writer: Teller) -> Iterator[Phrase]:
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
        number = say.language.number(float(f"{length:.{2 if length < 100 else 3}g}"))
        yield say("cycle.other", length=say(f"cycle.{unit}", number=number))


@STORIES.words
def _turns(turns: Turns, writer: Teller) -> Iterator[Phrase]:
    """When it usually peaks and bottoms out. With their values, they make a sentence."""
    say, terms, valued = writer.say, writer.terms, turns.peak_value is not None

    def turn(row: int) -> Phrase:
        """As in "in May" or "around 7 PM, at about 23,000"."""
        value = terms.about(row, terms.grain.first, terms.grain.final) if valued else None
        if turns.part is None or turns.series.times is None:
            return value
        moment = turns.series.times[row].item()
        if turns.part == "weekend":
            name = say.text("cycle.weekends" if moment.weekday() > 4 else "cycle.weekdays")
        elif turns.part in ("month", "quarter"):
            name = say.language.date(moment, cast(Resolution, turns.part), year=False)
        elif turns.part == "hour":
            name = say.language.time(moment.replace(minute=0), short=True)
        else:
            name = say.language.weekday(moment) if turns.part == "weekday" else str(moment.minute)
        when = say(f"cycle.{turns.part}", name=name, date=say.language.date(moment))
        return [when, value and say("cycle.at", value=value)]

    peak, low = turn(turns.peak), None if turns.low is None else turn(turns.low)
    if turns.part is None:
        yield say("cycle.bounds", peak=peak, low=low)
    else:
        highest = say("cycle.was_usually" if valued else "cycle.usually", peak=peak)
        yield [highest, low and ["," if valued else None, say("cycle.lowest", low=low)]]


@STORIES.words
def _extreme(extreme: Extreme, writer: Teller) -> Iterator[Phrase]:
    yield writer.say(f"level.{extreme.kind}", point=writer.terms.point(extreme.time))


@STORIES.words
def _missing(gap: Missing, writer: Teller) -> Iterator[Phrase]:
    yield writer.say("end.gap", start=writer.terms.time(gap.start), end=writer.terms.time(gap.end))


@STORIES.words
def _record(record: standings.Record, writer: Teller) -> Iterator[Phrase]:
    if record.since is None:
        yield writer.say(f"standing.{record.kind}")
    else:
        since = writer.terms.time(record.since, writer.terms.seconds(record.since, record.time) / 3)
        yield writer.say(f"standing.{record.kind}_since", since=since)


@STORIES.words
def _standing(claim: standings.Standing, writer: Teller) -> Iterator[Phrase]:
    yield writer.say(f"standing.{claim.standing}")


@STORIES.words
def _below_peak(fall: standings.BelowPeak, writer: Teller) -> Iterator[Phrase]:
    say, terms = writer.say, writer.terms
    size = terms.size(fall)
    known = size and fall.start in terms.dated
    peak = None if known else say("standing.peak", point=terms.point(fall.start))
    yield [say("standing.below_peak", amount=size and size.words(say)), peak]


@STORIES.words
def _cycle_earlier(claim: standings.CycleEarlier, writer: Teller) -> Iterator[Phrase]:
    earlier = writer.say(f"standing.{claim.period}")
    if claim.to == claim.from_:
        yield writer.say("standing.same", earlier=earlier)
    else:
        way = "standing.up" if claim.to > claim.from_ else "standing.down"
        yield writer.say(way, value=writer.terms.value(claim.start), earlier=earlier)


@STORIES.words
def _unfinished(fall: standings.Unfinished, writer: Teller) -> Iterator[Phrase]:
    say, terms = writer.say, writer.terms
    amount = size.words(say) if (size := terms.size(fall)) else say("end.far")
    point, period = terms.point(fall.end), say(f"end.{fall.period}")
    told = say("end.unfinished", point=point, amount=amount, period=period)
    yield [";" if terms.brief else None, told]


@STORIES.words
def _year_on_year(claim: YearOnYear, writer: Teller) -> Iterator[Phrase]:
    language, series = writer.language, claim.readings.series
    unit: Resolution = "month" if claim.end - claim.start < 2e6 * _MONTH else "quarter"
    figures = Figures((claim.value, claim.before), language.code, series.unit)
    size = change(claim.before, claim.value, writer.terms.grain.scale, named=False)
    side = "against" if size is None else "above" if claim.value > claim.before else "below"
    yield writer.say(
        f"year_on_year.{side}",
        when=language.on(claim.readings.moment(claim.start), unit),
        value=figures(claim.value),
        amount=size and size.words(writer.say),
        before=figures(claim.before),
    )
