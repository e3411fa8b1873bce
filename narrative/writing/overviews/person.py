"""A person's overview: the usual day in time order, weekends, and what has changed."""

import dataclasses
import datetime
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from narrative.language import Clause, Phrase, Subject
from narrative.noticing.events.scene import FEWEST_PERIODS
from narrative.noticing.overviews.observations import Observation
from narrative.writing.events import amounts
from narrative.writing.events.lexicon import Lexicon
from narrative.writing.overviews.changes import Said, Speaker, of_kind

CLOCKS = ("time", "rising", "bedtime")
_MOST_WEEKEND_FACTS = 3
_CLAUSES_A_SENTENCE = 3
_LONG = 45 * 60  # seconds, from which a habit is told with its length
_NEARLY_ALWAYS = 0.85


@dataclasses.dataclass(frozen=True)
class PersonWords:
    """Ask in reading order, since the lexicon remembers who was named."""

    say: Speaker
    lexicon: Lexicon

    def paragraphs(self, facts: Sequence[Observation]) -> list[list[Said]]:
        say, (extent,) = self.say, of_kind(facts, "extent")
        if extent["whole_days"] < FEWEST_PERIODS:
            return [[say.said(say("person.short"), extent)]]
        day = list(self._usual_day(of_kind(facts, "habit"))) or [say.said(say("person.no_habit"))]
        weekend = of_kind(facts, "weekend")[:_MOST_WEEKEND_FACTS]
        weekends = [self._weekend(fact, first=not i) for i, fact in enumerate(weekend)]
        if not weekends and extent["weekends_tested"]:
            weekends = [say.said(say("weekend.alike"))]
        return [day, weekends, say.changes(facts, self._change)]

    def _usual_day(self, habits: list[Observation]) -> Iterator[Said]:
        say = self.say
        rising, bedtime = of_kind(habits, "habit", "rising"), of_kind(habits, "habit", "bedtime")
        dawn = rising[0]["median"] - 3 * 3600 if rising else 3 * 3600 * bool(bedtime)
        timed = sorted(of_kind(habits, "habit", "time"), key=lambda h: (h["median"] - dawn) % 86400)
        openings = itertools.chain(["first"], itertools.cycle(["then", "later"]))
        for run in self._runs([*rising, *timed, *bedtime]):
            yield say.said([say(f"day.{next(openings)}"), ",", self._listed(run)], *run)
        for per in ("night", "day"):
            group = [habit for habit in habits if habit.figures.get("per") == per]
            for place, run in enumerate(self._runs(sorted(group, key=self._voice), most=4)):
                opening = None if place else say(f"day.each_{per}")
                yield say.said([opening, ",", self._listed(run)], *run)

    def _runs(
        self, habits: list[Observation], most: int = _CLAUSES_A_SENTENCE
    ) -> Iterator[list[Observation]]:
        """Habits that can share a sentence, in even runs."""
        for _, group in itertools.groupby(habits, self._voice):
            same = list(group)
            sentences = -(-len(same) // most)
            edges = [-(-i * len(same) // sentences) for i in range(sentences + 1)]
            yield from (same[a:b] for a, b in itertools.pairwise(edges))

    def _voice(self, fact: Observation) -> str:
        """Whether the person is the subject, or the label is quoted, or it has its own words."""
        label = fact.labels[0]
        wording = self.lexicon.wording(label)
        if fact["measure"] in ("rising", "duration"):
            own = wording and (wording.ending if fact["measure"] == "rising" else wording.lasting)
            return "action" if own and self.lexicon.is_action(label) else fact["measure"]
        return "action" if self.lexicon.is_action(label) else "own" if wording else "quoted"

    def _listed(self, run: list[Observation]) -> Phrase:
        items: list[Phrase] = []
        subject = previous = None
        for fact in run:
            value = fact["mean" if fact["measure"] == "count" else "median"]
            clause, rest = self._state(fact, value, form="present")
            head: Phrase = clause
            if fact["measure"] == "count":  # The opening has said "a day".
                rest = None if _now_and_then(fact) else self._amount(fact, value)
            if previous == (fact.labels, fact["measure"]):
                head = self.say("day.again")
            elif items and self._voice(fact) == "action":
                head = dataclasses.replace(clause, subject=subject, elliptic=True)
            elif items and self._voice(fact) == "quoted":
                head = self.lexicon.name(fact.labels[0])
            subject, previous = subject or clause.subject, (fact.labels, fact["measure"])
            items.append([head, rest, self._asides(fact)])
        self.lexicon.forget_label()
        return self.say.language.listed(items)

    def _asides(self, fact: Observation) -> Phrase:
        """How long a habit lasts, and how often it is kept if not nearly always."""
        if fact["measure"] != "time" and not _now_and_then(fact):
            return None
        say, seconds = self.say, fact.figures.get("duration", 0)
        length = say("day.lasting", duration=self._length(seconds)) if seconds >= _LONG else None
        share = say("day.share", share=amounts.share(fact["share"], 1, say))
        if _now_and_then(fact):
            return share
        return [length, ["(", share, ")"] if fact["share"] < _NEARLY_ALWAYS else None]

    def _state(
        self, fact: Observation, value: float, *, weekly: bool = False, **features: Any
    ) -> tuple[Clause, Phrase]:
        """That the fact's measure has a value: a clause, and the words that follow it."""
        say, label, measure = self.say, fact.labels[0], fact["measure"]
        self.lexicon.forget_label()
        if measure in CLOCKS:
            clause = self.lexicon.clause(label, ending=measure == "rising", **features)
            return clause, self._amount(fact, value)
        if measure == "duration":
            per = say(f"per.each_{fact['per']}") if features.get("form") != "present" else None
            return self.lexicon.lasting(label, self._length(value), **features), per
        if not value:
            return self._happened(fact, negated=True, **features), None
        if weekly and value < 1 / 14:
            weeks = say.language.number(round(1 / (7 * value)))
            return self._happened(fact, **features), say("per.weeks", count=weeks)
        times = say.language.times(say.rate(value * (7 if weekly else 1)))
        per = f"{fact['per']}_weekly" if weekly else fact["per"]
        return self._happened(fact, **features), [times, say(f"per.{per}")]

    def _happened(self, fact: Observation, **features: Any) -> Clause:
        """Where rows are parts of one act, a count of them is only true of the record."""
        if fact.figures.get("in_parts"):
            return self.lexicon.recorded(
                Subject(self.say.language.quoted(fact.labels[0])), **features
            )
        return self.lexicon.clause(fact.labels[0], **features)

    def _amount(self, fact: Observation, value: float, *, weekly: bool = False) -> Phrase:
        """A value alone, to set against another."""
        language = self.say.language
        if fact["measure"] in CLOCKS:
            minutes = usual_minute(value)
            return self.say(
                "day.around", time=language.time(datetime.time(*divmod(minutes, 60)), short=True)
            )
        if fact["measure"] == "duration":
            return self._length(value)
        return language.times(self.say.rate(value * (7 if weekly else 1)))

    def _length(self, seconds: float) -> Phrase:
        return self.say.language.duration(round(seconds / 300) * 300 if seconds > 3600 else seconds)

    def _weekend(self, fact: Observation, *, first: bool) -> Said:
        say = self.say
        state = self._state(fact, fact["weekend"], form="present")
        usual = self._amount(fact, fact["weekdays"])
        if fact["measure"] == "count" and not fact["weekend"]:
            usual = [usual, say(f"per.{fact['per']}")]
        key = "clock" if fact["measure"] in CLOCKS else "against" if fact["weekdays"] else "never"
        opening = say("weekend.first") if first else None
        return say.said([opening, ",", state, say(f"weekend.{key}", usual=usual)], fact)

    def _change(self, fact: Observation) -> Phrase:
        say, language, way = self.say, self.say.language, fact["direction"]
        before, after, counted = fact["before"], fact["after"], fact["measure"] == "count"
        monthly = "first_month" in fact.figures
        if monthly and fact["shape"] == "gradual" and fact["last_month_count"]:
            self.lexicon.forget_label()
            state: Phrase = [
                self._happened(fact),
                language.times(fact["last_month_count"]),
            ]
            return say.change(fact, state, language.number(fact["first_month_count"]), way)
        weekly = counted and max(before, after) < 1.1 and min(before, after) < 0.75
        earlier = self._amount(fact, before, weekly=weekly)
        if fact["measure"] in CLOCKS:
            way = "later" if way == "up" else "earlier"
        elif counted and not before and fact["shape"] == "step":
            way = "new"
        elif weekly and 0 < before < 1 / 14:
            earlier = say("per.weeks", count=language.number(round(1 / (7 * before))))
        elif counted and after < (1 / 14 if weekly else 1e-9):
            earlier = [earlier, say(f"per.{fact['per']}{'_weekly' * weekly}")]
        sentence = say.change(fact, self._state(fact, after, weekly=weekly), earlier, way)
        if not (monthly and before and after and fact["shape"] == "step"):
            return sentence
        months = {key: language.on(fact[f"{key}_month"], "month") for key in ("first", "last")}
        counts = {f"{key}_count": language.number(fact[f"{key}_month_count"]) for key in months}
        return [sentence, say("change.months", **months, **counts)]


def _now_and_then(habit: Observation) -> bool:
    """Whether the share of days that have it says more than a mean count under one."""
    return habit["measure"] == "count" and habit["per"] == "day" and habit["mean"] < 0.95


def usual_minute(seconds: float) -> int:
    """A usual time of day is told to the nearest five minutes."""
    return round(seconds / 300) * 5 % 1440
