"""Sentences for what is no single event: an absence, a count, a duration or a drift."""

import dataclasses
from typing import Any

from narrative.microplanning.lexicon import Lexicon
from narrative.microplanning.phrasebook import LogPhrases
from narrative.plan import Drift, Fact, Kind
from narrative.realization import Clause, Phrase, amounts
from narrative.realization.clock import Clock


@dataclasses.dataclass
class Findings:
    """Words these facts for one text, each with what is usual."""

    say: LogPhrases
    clock: Clock
    lexicon: Lexicon
    told: list[Fact] = dataclasses.field(default_factory=list)  # by earlier clauses
    _source_named: bool = False

    def sentence(self, fact: Fact) -> Phrase:
        if fact.drift:
            return self._drift(fact, fact.drift)
        if fact.kind is Kind.MISSING:
            return self.missing(fact)
        return self._count(fact) if fact.kind is Kind.COUNT else self._duration(fact)

    def against_usual(self, fact: Fact) -> Phrase:
        """As in ", against a usual 8 to 9 hours"."""
        usual = fact.usual
        if usual is None or fact.amount is None:
            return None
        if fact.kind is Kind.DURATION:
            words = amounts.duration_range(
                usual, fact.amount, self.say, in_days=self.clock.dates_only
            )
            if fact.amount < usual.low and not fact.total:  # only a day's total can be too short
                words = [words, self.say("comment.a_day")]
        elif usual.low == usual.high <= 1:  # "against a usual 1" reads badly
            return self.usual_count(fact)
        else:
            words = amounts.count_range(usual, self.say)
        return [self.say("comment.usual", usual=words), self.say.weekdays(fact)]

    def usual_count(self, fact: Fact) -> Phrase:
        """As in "(usually 3 to 5)"."""
        usual = fact.usual
        assert usual is not None
        words = amounts.count_range(usual, self.say)
        if usual.low == usual.high:
            words = self.say.language.times(usual.high) if usual.high else self.say("comment.never")
        return self.say("comment.usually", usual=words, days=self.say.weekdays(fact))

    def only(self, fact: Fact) -> Phrase:
        """The word "only", for an amount below the usual."""
        few = fact.usual is not None and fact.amount is not None and fact.amount < fact.usual.low
        return self.say("adverb.only") if few else None

    def length(self, fact: Fact) -> Phrase:
        """An unusual duration."""
        assert fact.amount is not None
        in_days = self.clock.dates_only
        words = amounts.duration_beside(fact.amount, fact.usual, self.say, in_days=in_days)
        return [self.only(fact), words]

    def scope(self, fact: Fact) -> Phrase:
        """What a fact without a time covers, where that is not the whole period."""
        so_far = self.say("comment.so_far") if fact.not_yet else None
        return [self.clock.whole_day(fact.day), ",", so_far, ","]

    def repeated(self, label: str, count: float, only: Phrase = None, **features: Any) -> Phrase:
        """That an event happened `count` times."""
        language = self.say.language
        wording = self.lexicon.wording(label)
        clause = self.lexicon.clause(label, **features)
        # "A ticket was opened 9 times" would speak of a single ticket.
        if wording and wording.subject and count >= 2 and language.is_indefinite(wording.subject):
            return [clause, self.say("event.occasions", count=[only, language.number(count)])]
        return [clause, only, language.times(count)]

    def missing(self, fact: Fact, *others: Fact) -> Phrase:
        """An absence. `others` are more actions, which are just as usual as the first."""
        say, lexicon = self.say, self.lexicon
        day = self.clock.whole_day(fact.day)
        features: dict[str, Any] = (
            {"form": "perfect", "adverb": say.text("adverb.yet")} if fact.not_yet else {}
        )
        noun = lexicon.noun(fact.label)
        source = None
        if lexicon.is_action(fact.label):
            # The log shows only that nothing was recorded, and the text must not claim more.
            source = None if self._source_named else say("missing.source")
            self._source_named = True
            clauses = [
                lexicon.clause(each.label, negated=True, elliptic=each is not fact, **features)
                for each in (fact, *others)
            ]
            clause, key = say.language.listed(clauses), "habit"
        elif noun:
            clause, key = lexicon.recorded(say.language.no(noun), **features), "noun_presence"
        else:
            clause = lexicon.recorded(lexicon.name(fact.label), negated=True, **features)
            key = "presence"
        if fact.seen is None:
            return [source, ",", day, ",", clause]
        does = Clause(lexicon.pronoun, say.text("verb.do"), form="present", elliptic=True)
        # "Did not, although they do so on 27 days out of 27" would contradict itself.
        always = fact.seen[0] == fact.seen[1]
        habit = say(
            f"missing.{key}",
            pronoun=lexicon.pronoun,
            verb=does,
            normally=say("missing.normally") if always else None,
            share=say.every(fact) if always else say.share(fact),
        )
        return [source, ",", day, ",", clause, habit]

    def _count(self, fact: Fact) -> Phrase:
        assert fact.amount is not None
        scope = self.scope(fact)
        named = any(told.label == fact.label for told in self.told)
        in_all = self.say("comment.in_all") if named else None
        clause = self.repeated(fact.label, fact.amount, self.only(fact))
        return [scope, in_all, ",", clause, self.against_usual(fact)]

    def _duration(self, fact: Fact) -> Phrase:
        if fact.total or fact.start is None:
            when = [self.scope(fact), self.say("comment.in_all") if fact.total else None]
        else:
            when = [self.clock.since(fact.start)]
        clause = self.lexicon.lasting(fact.label, self.length(fact))
        wording, several = self.lexicon.wording(fact.label), None
        if fact.total and fact.repeats > 1 and not (wording and wording.lasting):
            several = self.say("comment.occurrences", count=self.say.language.number(fact.repeats))
        return [when, ",", clause, several, self.against_usual(fact)]

    def _drift(self, fact: Fact, drift: Drift) -> Phrase:
        assert fact.amount is not None
        language = self.say.language
        self.clock.whole_day(None)
        if fact.kind is Kind.DURATION:
            clause: Phrase = self.lexicon.lasting(fact.label, language.duration(fact.amount))
            before = language.duration(drift.before)
        else:
            clause = self.repeated(fact.label, round(fact.amount, 1))
            before = language.number(round(drift.before, 1))
        key = "drift.rise" if fact.amount > drift.before else "drift.fall"
        change = self.say(key, weeks=language.number(drift.weeks), before=before)
        return [self.say("drift.opening"), ",", clause, change]
