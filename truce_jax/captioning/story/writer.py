"""From a plan to sentences: the main thing, the course, the season, and the last value."""

import math
import re

import numpy as np

from narrative.data.series import Series
from narrative.language import Phrase, Phrasebook, Verbatim
from truce_jax.captioning.phases import Outline
from truce_jax.captioning.story.clauses import Clauses
from truce_jax.captioning.story.cycle import Cycle
from truce_jax.captioning.story.moves import Move, is_trendless
from truce_jax.captioning.story.plan import Plan, plan
from truce_jax.captioning.story.quoting import Quoter
from truce_jax.captioning.story.sentences import Sentence
from truce_jax.captioning.story.trace import Trace
from truce_jax.series import scaling
from truce_jax.series.points import FEWEST_POINTS, KnownPoints

_NAMELESS = re.compile(r"((values?|series|column|data|y) ?\d*|0)?", re.IGNORECASE)
_CLEARLY = 1.1  # A move is marked as the main one if it is so much larger than any other.
_CLAUSES = 3  # the most in a sentence


def tell(
    chart: KnownPoints, outline: Outline, detail: str, lang: str, *, latest: bool = True
) -> tuple[Sentence, ...]:
    """The story of one series, or of one window of it."""
    say = Phrasebook(lang, "stories")
    subject = _subject(chart.series, say)
    if not len(chart):
        return (Sentence(say.language.sentence(subject, say("few.none")), ()),)
    trace = Trace(chart, outline)
    extremes = np.array([chart.values.min(), chart.values.max()])
    constant = not np.ptp(scaling.to_axis(extremes))
    if len(chart) >= FEWEST_POINTS and not constant:
        return _Writer(trace, plan(trace, detail, latest=latest), say, subject).story()
    quote = Quoter(trace, say, {0, trace.last}, {})
    if len(chart) == 1:
        told = say("few.one", point=quote.point(0, 0))
    elif constant:
        told = say("few.constant", value=quote.value(0), span=quote.span(0, trace.last))
    else:
        told = say("few.two", start=quote.point(0, 0), end=quote.point(1, 0))
    return (quote.sentence(subject, told),)


def _subject(series: Series, say: Phrasebook) -> Phrase:
    name = series.name.strip()
    if series.unit:  # The figures carry it.
        name = re.sub(rf"\s*[(\[]{re.escape(series.unit)}[)\]]$", "", name)
    if _NAMELESS.fullmatch(name):
        return say("series")
    # A name has no known gender in French, and none in lower case can open a sentence.
    if say.language.code == "en" and name[0].isupper():
        return Verbatim(name)
    return say("named", name=say.language.quoted(name))


class _Writer:
    """Keeps one sentence open, so that what follows can join it. A brief story never closes it."""

    def __init__(self, trace: Trace, plan: Plan, say: Phrasebook, subject: Phrase) -> None:
        self.trace, self.plan, self.say, self.subject = trace, plan, say, subject
        self.clauses = Clauses(trace, plan, say)
        self.quote = self.clauses.quote
        self.brief, self.final = plan.detail == "brief", len(trace.values) - 1
        self.done: list[Sentence] = []
        self.parts: list[Phrase] = []
        self.cycles = plan.cycles[: 1 if self.brief else None]
        self.ended = False

    def story(self) -> tuple[Sentence, ...]:
        plan, opener = self.plan, "it"
        moves = list(plan.moves)
        if plan.lead == "spike":
            self._spikes("it")
            opener = "link.otherwise"
        elif plan.lead == "step":
            self._open("it")
            self.parts += self._told(moves[plan.main :], [])
            self._end_with(moves[-1])
            moves, opener = moves[: plan.main], "link.earlier"
        elif plan.lead == "overall":
            self._overall()
            opener = "link.details"
        self.clauses.restart()
        if len(plan.moves) == 1 and moves[0].is_level:
            self._level_throughout(moves[0], opener)
        elif not (self.brief and plan.lead == "step"):
            self._course(moves, opener)
        self._cycles()
        if plan.spikes and plan.lead != "spike" and not self.brief:
            self._spikes("link.also")
        self._extremes([] if self.brief else plan.extremes)
        if plan.gap is not None and not self.brief:
            self._close()
            ends = self.quote.time(plan.gap), self.quote.time(plan.gap + 1)
            self.parts.append(self.say("end.gap", start=ends[0], end=ends[1]))
        self._ending()
        self._extremes(plan.extremes if self.brief else [])
        self._close()
        return tuple(self.done)

    def _close(self) -> None:
        if self.parts:
            self.done.append(self.quote.sentence(self.parts))
        self.parts = []

    def _open(self, opener: str) -> None:
        """Starts a clause with its subject, in a new sentence unless the story is brief."""
        if self.brief and self.parts:
            self.parts.append(self.say(f"brief.{opener.removeprefix('link.')}"))
        else:
            self._close()
            self.parts.append(self.say(opener) if self.done else self.subject)

    def _overall(self) -> None:
        last, values = self.trace.last, self.trace.values
        kind = "rise" if values[last] > values[0] else "fall"
        whole = Move(kind=kind, first=0, last=last, start=0, end=last)  # type: ignore[arg-type]
        self._open("it")
        self.parts.append(self.clauses.trend(whole, sized=True, overall=True))
        standing = self.plan.standing
        if standing and standing.key != "below_peak":  # The peak has yet to be told.
            self._end_with(whole)

    def _course(self, moves: list[Move], opener: str) -> None:
        """The moves in time order, a few to a sentence. The largest opens one, and is marked."""
        plan = self.plan
        units: list[list[Move]] = []  # A step and the level that it keeps make one clause.
        for move in moves:
            keeps = units and units[-1][-1].is_step and units[-1][-1].end == move.typical
            if keeps and move.holds:
                units[-1].append(move)
            else:
                units.append([move])
        main = None if plan.lead or plan.main is None else plan.moves[plan.main]
        marked = next((n for n, unit in enumerate(units) if unit[0] is main), 0)
        sizes = sorted(move.size(self.trace) for move in moves)
        marked *= len(units) > 2 and not self.brief and sizes[-1] >= _CLEARLY * sizes[-2]
        # Rough figures or shared times would leave a reader unable to rank the moves.
        rough = main is not None and main.about and not main.is_step
        marked *= not rough and not self.trace.shares_times(0, self.final)
        for part, first in ((units[:marked], opener), (units[marked:], "link.main")):
            groups = math.ceil(len(part) / _CLAUSES) if not self.brief else min(len(part), 1)
            for n, group in enumerate(np.array_split(range(len(part)), groups) if part else []):
                again = "link.next" if len(group) == 1 else "link.later"
                self._open(again if n else first if marked else opener)
                for k in group:
                    link = self.say("link.then") if k == group[-1] else ","
                    self.parts += [link if k > group[0] else None, self._told(part[k], moves)]
        self._end_with(moves[-1])

    def _end_with(self, move: Move) -> None:
        """A move that has just given the last value goes on to say how that stands."""
        standing = self.plan.standing
        if self.ended or move.is_level or move.end != self.final:
            return
        on_spike = standing and any(standing.against in own.places for own in self.plan.spikes)
        if on_spike or self.final not in self.quote.dated:  # A spike must be told first.
            return
        if standing and standing.key == "recent":  # So must the stretch that this speaks of.
            return
        self.ended = True
        if standing:
            record = standing.key.startswith(("highest", "lowest"))
            key = "end.ending_at" if record else "end.ending"
            told = self.clauses.standing(standing, self.final)
            cyclic = any(standing.key == cycle.name for cycle in self.plan.cycles)
            self.parts.append([",", told] if cyclic else self.say(key, standing=told))

    def _told(self, unit: list[Move], among: list[Move]) -> list[Phrase]:
        """One clause. What follows it `among` the moves being told may say when it ends."""
        move, plan = unit[0], self.plan
        later = among[among.index(unit[-1]) + 1 :] if among else []
        following = later[0] if later else None
        if move.is_step:
            return [self.clauses.step(move, unit[1] if len(unit) > 1 else None, following)]
        if move.is_level:
            return [self.clauses.level(move, following)]
        main = plan.moves.index(move) == plan.main and plan.lead != "overall"
        latest = move.end == self.final and plan.detail == "normal"
        return [self.clauses.trend(move, sized=main or latest or plan.detail == "full")]

    def _level_throughout(self, move: Move, opener: str) -> None:
        """Noise, a cycle with no trend, or a line that is flat on its axis."""
        say, clauses = self.say, self.clauses
        self._open(opener)
        if self.cycles and move.kind != "flat":
            cycle = self.cycles.pop(0)
            self.parts += [say("cycle.followed", cycle=clauses.cycle(cycle)), self._span(move)]
            if cycle.part and not self.brief:
                self._close()
                self.parts.append(clauses.turns(cycle, valued=True))
            elif not self.brief:
                self._turns(cycle, valued=not cycle.name)
        elif self.trace.values[move.start] == self.trace.values[move.end]:
            self.parts.append(clauses.level(move, None))
        elif move.kind == "flat" and self.trace.chart.axis is not None:
            self.parts += [say("level.flat"), ",", clauses.bounds(move), ",", self._span(move)]
        elif not clauses.swings(move):
            self.parts.append(clauses.level(move, None))
        else:
            self._noise(move)

    def _noise(self, move: Move) -> None:
        """Its extremes get a sentence and their dates, if they are the series' own."""
        say, values = self.say, self.trace.values
        self.parts += [self.clauses.around(move), self._span(move)]
        whole = np.ptp(values) == values[move.end] - values[move.start]
        dated = whole and not (self.brief or self.plan.unfinished)
        if not dated and not self.clauses.keeps_to_one_value(move):
            self.parts += [",", self.clauses.bounds(move)]
        if not self.plan.spikes and is_trendless(self.trace):
            self.parts.append(say("level.trendless"))
        if dated:
            self._extremes([n for n in (move.start, move.end) if values[n] != values[move.typical]])

    def _extremes(self, places: list[int]) -> None:
        for n, place in enumerate([place for place in places if place not in self.quote.dated]):
            if n or self.brief:
                self.parts.append(self.say("link.and") if n else ";")
            else:
                self._close()
            lowest = self.trace.values[place] == self.trace.values[: self.trace.last + 1].min()
            key = "level.lowest" if lowest else "level.highest"
            self.parts.append(self.say(key, point=self.quote.point(place)))

    def _span(self, move: Move) -> Phrase:
        return self.quote.span(move.first, move.last)

    def _cycles(self) -> None:
        for n, cycle in enumerate(self.cycles):
            named = self.clauses.cycle(cycle)
            if self.brief:
                self.parts.append(self.say("cycle.with", cycle=named))
                continue
            self._open("link.also" if n or len(self.cycles) < len(self.plan.cycles) else "it")
            self.parts.append(self.say("cycle.followed", cycle=named))
            self._turns(cycle, valued=False)

    def _turns(self, cycle: Cycle, *, valued: bool) -> None:
        if cycle.part:
            self.parts.append(self.clauses.turns(cycle, valued=False))
        elif valued and cycle.low is not None:
            peak, low = self.clauses.usual(cycle.peak), self.clauses.usual(cycle.low)
            self.parts.append(self.say("cycle.bounds", peak=peak, low=low))

    def _spikes(self, opener: str) -> None:
        self._open(opener)
        self.parts.append(self.clauses.spikes())

    def _ending(self) -> None:
        plan = self.plan
        if plan.unfinished:
            self.parts.append(";") if self.brief else self._close()
            self.parts.append(self.clauses.unfinished())
        elif not self.ended:
            self._open("it")
            point = self.quote.point(self.final)
            self.parts.append(self.say("end.ended", point=point))
            if plan.standing:
                self.parts += [",", self.clauses.standing(plan.standing, self.final)]
