"""The clauses of a story, without their subjects. Ask for them in the order of the text."""

from typing import cast

import numpy as np

from narrative.language import Phrase, Phrasebook, Resolution
from truce_jax.captioning.story import ending
from truce_jax.captioning.story.changes import Change, change
from truce_jax.captioning.story.cycle import Cycle
from truce_jax.captioning.story.moves import MOSTLY, Move
from truce_jax.captioning.story.plan import Plan
from truce_jax.captioning.story.quoting import Quoter
from truce_jax.captioning.story.trace import Trace

# These stand between commas, after the size.
_SET_OFF = ("unevenly", "accelerating", "slowing", "compounding")
_PACES = ("faster", "slower", "further")
_FEW = 5  # A level that so many points share exactly needs no "about".
_MONTH = 30.44 * 86_400


class Clauses:
    def __init__(self, trace: Trace, plan: Plan, say: Phrasebook) -> None:
        self.trace, self.plan, self.say = trace, plan, say
        self._final = len(trace.values) - 1
        exact = {0, self._final, self._final - bool(plan.unfinished)}
        exact |= {end for move in plan.moves if not move.about for end in (move.start, move.end)}
        exact |= {place for spikes in plan.spikes for place in spikes.places}
        exact |= set(plan.extremes)
        if plan.standing and plan.standing.against is not None:
            exact.add(plan.standing.against)
        within: dict[int, float] = {}  # The two ends of a short move must not get the same date.
        for move in plan.moves:
            for end in () if move.is_step else (move.first, move.last):
                length = trace.time[move.last] - trace.time[move.first]
                within[end] = min(within.get(end, 1), length)
        self.quote = Quoter(trace, say, exact, within)
        self._reached: int | None = None  # the index up to which the text has told the course
        self._level: int | None = None  # the point that gave the level there

    def restart(self) -> None:
        """The next move is the first, and follows on from nothing but the first value, if told."""
        self._reached = self._level = 0 if self.plan.lead == "overall" else None

    def trend(self, move: Move, *, sized: bool, overall: bool = False) -> Phrase:
        """As in "fell sharply by 45% from 670 in November 2021 to 366 in June 2022"."""
        say, quote, standing = self.say, self.quote, self.plan.standing
        size = self._change(move.start, move.end) if move.manner not in _PACES else None
        if size and not sized and size.form != "halved":
            size = None
        if move.end == self._final and standing and standing.against == move.start:
            size = None  # It is how far below its peak the series ends.
        start = None
        if self._reached != move.start:
            start = self._corner(move, move.start)
        elif self._level != move.start and (size or self._strayed(move)):
            start = quote.about(move.start) if move.about else quote.value(move.start)
        end = self._corner(move, move.end)
        if size:
            quote.cite(move.start)
        self._reached = self._level = move.end
        verb = self._verb(move, size), say("move.overall") if overall else None
        if start is None:
            return [verb, say("move.to", end=end)]
        return [verb, say("move.sized_from_to" if size else "move.from_to", start=start, end=end)]

    def step(self, move: Move, stayed: Move | None, following: Move | None) -> Phrase:
        """As in "jumped to about 99 on 15 April at 12:49 AM and stayed there"."""
        say, quote = self.say, self.quote

        def figure(index: int, first: int, last: int) -> Phrase:
            """The level on one side, which the plot shows over the stretch that it stands for."""
            beside = self.trace.values[max(first, 0) : last + 1]
            level = next((m for m in self.plan.moves if m.typical == index), None)
            alone = level is None and self.plan.block == 1 and index in (move.first, move.last)
            if alone or not move.about or (beside == self.trace.values[index]).all():
                quote.dated |= {index} & {move.last}
                return quote.value(index)
            return quote.about(index, (level.first, level.last) if level else None)

        start = None
        if self._level != move.start:
            start = figure(move.start, move.last - _FEW, move.first)
        end = figure(move.end, move.last, move.first + _FEW)
        levels = say("move.step_from_to" if start else "move.step_to", start=start, end=end)
        parts = [say(f"verb.{move.kind}"), levels, quote.on(move.last, 0)]
        self._reached, self._level = move.last, move.end
        if stayed and following and following.is_step and self.plan.detail != "full":
            self._reached = stayed.last  # It goes without saying that it stayed until then.
        elif stayed:
            kept = say("move.stayed" if stayed.kind == "flat" else "move.swung")
            parts += [kept, self._extent(stayed, following)]
        return parts

    def level(self, move: Move, following: Move | None) -> Phrase:
        """As in "held near 34 until 15 April" or "fluctuated between 3.63 and 4.98"."""
        say, values = self.say, self.trace.values
        by_step = any(m.is_step and move.typical in (m.start, m.end) for m in self.plan.moves)
        level: int | None = move.typical
        if values[move.start] == values[move.end]:
            aside = move.manner and self.plan.lead != "spike"
            told = say("level.often" if aside else "level.at", value=self.quote.value(move.typical))
        elif move.kind == "flat":
            told = say("level.near", value=self.quote.rough(move.typical, (move.first, move.last)))
        elif move.restless and by_step:
            told = self.around(move)
        else:
            told = [say("level.swings" if self.swings(move) else "level.stays"), self.bounds(move)]
            level = None
        self._level = level
        return [told, self._extent(move, following)]

    def around(self, move: Move) -> Phrase:
        """As in "fluctuated around 34" or, of a rare count, "stayed at 0 most of the time"."""
        if self.keeps_to_one_value(move):
            return self.say("level.often", value=self.quote.value(move.typical))
        if self.trace.values[move.typical] in self.trace.values[[move.start, move.end]]:
            return self.say("level.swings")  # Rainfall is often 0, but is not around it.
        middle = self.quote.rough(move.typical, (move.first, move.last))
        return self.say("level.around", value=middle)

    def keeps_to_one_value(self, move: Move) -> bool:
        values = self.trace.values[move.first : move.last + 1]
        return bool(np.mean(values == self.trace.values[move.typical]) >= MOSTLY)

    def swings(self, move: Move) -> bool:
        """Whether a level stretch turns at least twice."""
        ways = np.sign(np.diff(self.trace.values[move.first : move.last + 1]))
        return bool(np.count_nonzero(np.diff(ways[ways != 0])) >= 2)

    def bounds(self, move: Move) -> Phrase:
        low, high = self.quote.value(move.start), self.quote.value(move.end)
        return self.say("level.mostly" if move.manner else "level.between", low=low, high=high)

    def spikes(self) -> Phrase:
        say, told = self.say, list[Phrase]()
        for up, places, several in self.plan.spikes:
            way, points = "up" if up else "down", [self.quote.point(place, 0) for place in places]
            told.append(say("link.and") if told else None)
            if several:
                told.append(say(f"spike.many_{way}", point=points[0]))
            else:
                tos = [say("spike.to", point=point) for point in points]
                told += [say(f"spike.{way}"), say.language.listed(tos)]
        return told

    def cycle(self, cycle: Cycle) -> Phrase:
        """As in "a yearly cycle" or "a cycle of about 11 years"."""
        say, series, length = self.say, self.trace.chart.series, cycle.length
        if cycle.name:
            return say(f"cycle.{cycle.name}")
        if series.times is None:
            unit = "steps" if series.time_column else "rows"
        elif length < 3 * _MONTH:
            return say("cycle.other", length=say.language.duration(length))
        else:
            unit = "months" if length < 24 * _MONTH else "years"
            length /= _MONTH * (1 if unit == "months" else 12)
        number = say.language.number(float(f"{length:.{2 if length < 100 else 3}g}"))
        return say("cycle.other", length=say(f"cycle.{unit}", number=number))

    def turns(self, cycle: Cycle, *, valued: bool) -> Phrase:
        """When it usually peaks and bottoms out. With their values, they make a sentence."""
        peak = self._turn(cycle, cycle.peak, valued)
        told = self.say("cycle.was_usually" if valued else "cycle.usually", peak=peak)
        if cycle.low is None:
            return told
        low = self._turn(cycle, cycle.low, valued)
        return [told, "," if valued else None, self.say("cycle.lowest", low=low)]

    def _turn(self, cycle: Cycle, index: int, valued: bool) -> Phrase:
        """As in "in May" or "around 7 PM, at about 23,000"."""
        language, series = self.say.language, self.trace.chart.series
        assert series.times is not None
        self.quote.cite(index)
        moment = series.times[self.trace.chart.rows[index]].item()
        if cycle.part == "weekend":
            name = self.say.text("cycle.weekends" if moment.weekday() > 4 else "cycle.weekdays")
        elif cycle.part in ("month", "quarter"):
            name = language.date(moment, cast(Resolution, cycle.part), year=False)
        elif cycle.part == "hour":
            name = language.time(moment.replace(minute=0), short=True)
        else:
            name = language.weekday(moment) if cycle.part == "weekday" else str(moment.minute)
        value = self.say("cycle.at", value=self.usual(index)) if valued else None
        return [self.say(f"cycle.{cycle.part}", name=name), value]

    def usual(self, index: int) -> Phrase:
        return self.quote.about(index, (0, self.trace.last))

    def standing(self, standing: ending.Standing, place: int) -> Phrase:
        """How the value at `place` stands: "its highest since 2007", "45% below its peak"."""
        say, quote, (key, against) = self.say, self.quote, standing
        quote.cite(place)
        if against is None:
            return say(f"standing.{key}")
        quote.cite(against)
        if key.endswith("_since"):
            ago = self.trace.time[place] - self.trace.time[against]
            return say(f"standing.{key}", since=quote.time(against, ago / 3))
        if key == "below_peak":
            size = self._change(against, place, named=False)
            known = size and against in quote.dated
            peak = None if known else say("standing.peak", point=quote.point(against))
            return [say("standing.below_peak", amount=quote.amount(size) if size else None), peak]
        now, then = self.trace.values[[place, against]]
        if now == then:
            return say("standing.same", earlier=say(f"standing.{key}"))
        way = "standing.up" if now > then else "standing.down"
        return say(way, value=quote.value(against), earlier=say(f"standing.{key}"))

    def unfinished(self) -> Phrase:
        say, quote = self.say, self.quote
        size = self._change(self._final - 1, self._final, named=False)
        quote.cite(self._final - 1)
        return say(
            "end.unfinished",
            point=quote.point(self._final),
            amount=quote.amount(size) if size else say("end.far"),
            period=say(f"end.{self.plan.unfinished}"),
        )

    def _strayed(self, move: Move) -> bool:
        """Whether a move starts so far from the level last given that it would seem another."""
        if self._level is None:
            return False
        level, start, end = self.trace.values[[self._level, move.start, move.end]]
        return bool(abs(start - level) > abs(end - start) / 2)

    def _change(self, start: int, end: int, *, named: bool = True) -> Change | None:
        values = self.trace.chart.values
        return change(float(values[start]), float(values[end]), self.plan.scale, named=named)

    def _verb(self, move: Move, size: Change | None) -> Phrase:
        say = self.say
        manner = say(f"manner.{move.manner}") if move.manner else None
        before, after = (None, manner) if move.manner in _SET_OFF else (manner, None)
        if size and size.form in ("factor", "doubled", "halved"):
            self.quote.in_factors |= size.form == "factor" and self.trace.values.min() > 0
            return [say(f"verb.{size.form}", factor=say.language.number(size.number)), after]
        key = "move.by" if before else "move.amount"
        amount = say(key, amount=self.quote.amount(size)) if size else None
        return [say(f"verb.{move.kind}"), before, amount, after]

    def _corner(self, move: Move, index: int) -> Phrase:
        """A value with its time. The series' extremes are named as such."""
        trace, quote = self.trace, self.quote
        if move.about:
            return [quote.about(index), quote.on(index, self.plan.block * trace.spacing)]
        record = ending.record(trace, index, move.kind == "rise")
        if record is None or index != move.end or index == trace.last or index in quote.dated:
            return quote.point(index)
        if record.against is None:
            return self.say(f"value.{record.key}", value=quote.point(index))
        moves = self.plan.moves
        latest = len(moves) > 1 and move is moves[-2] and moves[-1].kind != move.kind
        if not latest or self.plan.detail == "brief":
            return quote.point(index)
        return [quote.point(index), ",", self.standing(record, index), ","]

    def _extent(self, move: Move, following: Move | None) -> Phrase:
        """A level stretch needs no end before a step, which has its own time, nor at the end."""
        follows, self._reached = self._reached == move.first, move.last
        if not follows:
            return self.quote.span(move.first, move.last)
        if move.last == self._final or (following and following.is_step):
            return None
        return self.say("until", end=self.quote.time(move.last))
