"""Sentences for what is no single event: an absence, a count, a duration or a drift."""

import dataclasses
from typing import Any

from narrative.claims.claim import Usual
from narrative.language import Clause, Phrase
from narrative.plan import Drift, Fact, Kind
from narrative.writing.events import amounts
from narrative.writing.events.clock import Clock
from narrative.writing.events.lexicon import Lexicon
from narrative.writing.events.phrasebook import LogPhrases

_MOST_LISTED = 4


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
        if fact.kind is Kind.EVENT:  # the same oddity, day after day
            way = fact.oddity if not fact.late else "late" if fact.late > 0 else "early"
            return [self.scope(fact), self.lexicon.clause(fact.label), self.say(f"daily.{way}")]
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
            # Only a day's total can be too short.
            if fact.amount < usual.low and not (fact.total or fact.night):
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
        if fact.run and fact.run.amounts and fact.usual:
            edge = fact.usual.high if fact.amount > fact.usual.high else fact.usual.low
            words = amounts.duration_range(fact.run.amounts, edge, self.say, in_days=in_days)
        return [self.only(fact), words]

    def scope(self, fact: Fact) -> Phrase:
        """What a fact without a time covers, where that is not the whole period."""
        say, clock = self.say, self.clock
        if fact.run:
            first, last = clock.name_day(fact.run.first), clock.name_day(fact.run.last)
            count = say.language.number(fact.run.days)
            key = "scope.nights" if fact.night else "scope.days"
            return [say(key, count=count, first=first, last=last), ","]
        if fact.night:
            return [say("scope.night", day=clock.name_day(fact.night)), ","]
        if fact.without:
            return [clock.between(*fact.without), ","]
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
        day = self.scope(dataclasses.replace(fact, not_yet=False))
        features: dict[str, Any] = (
            {"form": "perfect", "adverb": say.text("adverb.yet")} if fact.not_yet else {}
        )
        noun = lexicon.noun(fact.label)
        clause: Phrase
        source = None
        absent = fact.labels or [each.label for each in (fact, *others)]
        if fact.labels:
            noun = lexicon.concern_noun(fact.concern)
        # A group with no name of its own still takes the domain's words for its members.
        worded = not noun and len(absent) <= _MOST_LISTED and all(map(lexicon.is_action, absent))
        if fact.labels and not worded:
            if noun:
                clause, key = lexicon.recorded(say.language.no(noun), **features), "group"
            else:
                lexicon.forget_label()
                quoted = [say.language.quoted(label) for label in fact.labels[:_MOST_LISTED]]
                more = [say("missing.others")] * (len(fact.labels) > _MOST_LISTED)
                listed = say.language.listed([*quoted, *more], say.text("missing.or"))
                key = "family"
                clause = say("missing.none_yet" if fact.not_yet else "missing.none", labels=listed)
        elif fact.labels or lexicon.is_action(fact.label):
            # The log shows only that nothing was recorded, and the text must not claim more.
            source = None if self._source_named else say("missing.source")
            self._source_named = True
            clauses = [
                lexicon.clause(label, negated=True, elliptic=place > 0, **features)
                for place, label in enumerate(absent)
            ]
            clause, key = say.language.listed(clauses), "family" if fact.labels else "habit"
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
            appear=noun
            and Clause(
                say.language.subject(noun),
                say.text("verb.appear"),
                form="present",
                adverb=say.text("missing.normally") * always,
            ),
            normally=say("missing.normally") if always else None,
            share=say.every(fact) if always else say.share(fact),
        )
        return [source, ",", day, ",", clause, habit]

    def _count(self, fact: Fact) -> Phrase:
        assert fact.amount is not None
        scope = self.scope(fact)
        named = any(told.label == fact.label for told in self.told)
        in_all = self.say("comment.in_all") if named and not (fact.night or fact.run) else None
        spread = fact.run.amounts if fact.run else None
        count = amounts.count_range(spread or Usual(low=fact.amount, high=fact.amount), self.say)
        clause: Phrase
        if self.lexicon.is_sleep(fact.label) and fact.amount > 1:
            # Going back to bed is not going to bed.
            verb = self.say.text("verb.in_parts")
            clause = Clause(self.lexicon.name(fact.label), verb, filler=[self.only(fact), count])
        elif spread and spread.low < spread.high:
            times = self.say("scope.times", count=count)
            clause = [self.lexicon.clause(fact.label), self.only(fact), times]
        else:
            clause = self.repeated(fact.label, fact.amount, self.only(fact))
        return [scope, in_all, ",", clause, self.against_usual(fact)]

    def _duration(self, fact: Fact) -> Phrase:
        if fact.total or fact.night or fact.run or fact.start is None:
            in_all = fact.total and not (fact.night or fact.run)
            when = [self.scope(fact), self.say("comment.in_all") if in_all else None]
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
