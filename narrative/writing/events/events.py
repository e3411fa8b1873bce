"""The clause of one event, with its time, its duration and what was unusual about it."""

import dataclasses

from narrative.language import Phrase
from narrative.plan import Fact, Kind, Mention, Oddity, Role
from narrative.writing.events import amounts, hours
from narrative.writing.events.clock import Clock, elapsed, minute_of, told_time
from narrative.writing.events.findings import Findings
from narrative.writing.events.lexicon import Lexicon
from narrative.writing.events.phrasebook import LogPhrases


@dataclasses.dataclass(frozen=True, kw_only=True)
class Setting:
    """What the words before a clause ask of it."""

    time_last: bool = False  # "...at 11:30 AM", where the clause allows it
    recalled: bool = False  # another event's time was just given, so this one's must come last
    timeless: bool = False  # "and then he ate his breakfast"
    elliptic: bool = False  # the subject may be left out
    also: bool = False
    again: bool = False


@dataclasses.dataclass
class Events:
    """Words the events of one text, in reading order."""

    say: LogPhrases
    clock: Clock
    lexicon: Lexicon
    findings: Findings
    paper: bool
    time_came_first: bool = False  # in the last clause, where it would reach over an ellipsis
    _said_usual: bool = False

    def has_comment(self, mention: Mention) -> bool:
        """Whether the clause trails a remark, after which a sentence had better end."""
        return mention.duration is not None or self.commented_oddity(mention) is not None

    def is_unexpected(self, mention: Mention) -> bool:
        fact = mention.fact
        return bool(fact.oddity) and not self.commented_oddity(mention) and not self._waking(fact)

    def is_bare(self, mention: Mention) -> bool:
        """Whether there is nothing to say but what happened and when."""
        fact = mention.fact
        return not (
            fact.oddity or self._is_usual(fact) or fact.repeats > 1 or len(mention.facts) > 1
        ) and not self._length(mention)

    def clause(self, mention: Mention, setting: Setting) -> Phrase:
        """The clause. It starts with a comma where an adverbial comes before its subject."""
        say, fact = self.say, mention.fact
        length = self._length(mention)
        since = setting.recalled and bool(length) and self._length_is_in_verb(fact)
        when = None if setting.timeless else self._when(fact, since)
        comment = self._comment(mention)
        odd_time = self.commented_oddity(mention) is Oddity.TIME
        if odd_time:  # The remark must stand right after the time.
            when, comment = [when, comment, ","], None
        simple = not (length or mention.instead)
        time_last = self._waking(fact) or setting.recalled
        time_last = time_last or (simple and (odd_time or setting.time_last))
        usual = None if setting.timeless or setting.recalled else self._as_usual(fact, length)
        opening: list[Phrase] = [] if time_last else [when]
        adverb = ""
        if self.is_unexpected(mention):
            adverb = say.text("adverb.unexpectedly")
            opening.append(None if adverb else say("event.unexpectedly"))
        # "Went out for 5 hours again" would claim that the first time was as long.
        again = setting.again and not length and fact.repeats == 1
        if again or setting.also:
            adverb = adverb or say.text("adverb.again" if again else "adverb.also")
        self.time_came_first = bool(when) and not time_last
        opening = [(",", part, ",") for part in [*opening, None if time_last else usual] if part]
        return [
            opening,
            self._core(mention, length, adverb, setting.elliptic and not opening),
            say("event.again") if again else None,
            say("event.for_good") if self._ends_a_broken_night(fact) else None,
            [when, (",", usual, ",") if usual else None] if time_last else None,
            "," if time_last and mention.instead else None,
            self._instead(mention),
            self._trailing_length(mention, length),
            self.findings.against_usual(mention.duration) if mention.duration else None,
            comment,
        ]

    def item(self, mention: Mention, *, verbless: bool, elliptic: bool) -> Phrase:
        """An event in a list, whose opening words say what is unusual."""
        fact, length = mention.fact, self._length(mention)
        self._said_usual = False
        if not verbless:
            core = self._core(mention, length, "", elliptic)
        else:
            # With no time between them, "A and B twice" would say that A happened twice.
            counted = fact.repeats > 1 or self.clock.dates_only
            times = self.say.language.times(fact.repeats) if counted else None
            core = [self.lexicon.name(fact.label), times]
        when = self._when(fact, bool(length) and self._length_is_in_verb(fact))
        return [core, when, self._detail(fact), self._trailing_length(mention, length)]

    def _core(self, mention: Mention, length: Phrase, adverb: str, elliptic: bool) -> Phrase:
        fact = mention.fact
        if fact.repeats > 1:
            return self.findings.repeated(
                fact.label, fact.repeats, adverb=adverb, elliptic=elliptic
            )
        if length and self._length_is_in_verb(fact):
            return self.lexicon.lasting(fact.label, length, adverb=adverb, elliptic=elliptic)
        ending = self._waking(fact)
        return self.lexicon.clause(fact.label, ending=ending, adverb=adverb, elliptic=elliptic)

    def _waking(self, fact: Fact) -> bool:
        return fact.role is Role.WAKING and fact.end is not None

    def _ends_a_broken_night(self, fact: Fact) -> bool:
        """Whether the text has just told of something done before this getting up."""
        if self.paper or not (self._waking(fact) and self.lexicon.ends_by_action(fact.label)):
            return False
        return any(
            told.start and fact.start and told.start < fact.start and told.label != fact.label
            for told in self.findings.told
            if told.kind in (Kind.EVENT, Kind.DURATION) and self.lexicon.is_action(told.label)
        )

    def _when(self, fact: Fact, since: bool) -> Phrase:
        moment = told_time(fact)
        if moment is None:
            return None
        if fact.repeats > 1 and fact.last_start:
            return self.clock.between(moment, fact.last_start)
        return self.clock.since(moment) if since else self.clock.at(moment)

    def _length(self, mention: Mention) -> Phrase:
        """The event's duration, where it is unusual or the domain always tells it."""
        fact, unusual = mention.fact, mention.duration
        if unusual:
            return self.findings.length(unusual)
        if not (self.lexicon.tells_duration(fact.label) and fact.start and fact.end):
            return None
        if fact.repeats > 1 or fact.late or fact.role in (Role.WAKING, Role.RETIRING):
            return None
        seconds = elapsed(fact.start, fact.end)
        if seconds < (1 if self.paper else 60):
            return None
        if self.paper and not self.clock.dates_only:
            return amounts.rough_duration(seconds, self.say)
        return amounts.duration_beside(seconds, None, self.say, in_days=self.clock.dates_only)

    def _length_is_in_verb(self, fact: Fact) -> bool:
        wording = self.lexicon.wording(fact.label)
        bounding = fact.role in (Role.WAKING, Role.RETIRING)
        return bool(wording and wording.lasting) and not bounding and fact.repeats == 1

    def _trailing_length(self, mention: Mention, length: Phrase) -> Phrase:
        fact = mention.fact
        if not length or self._length_is_in_verb(fact):
            return None
        wording = self.lexicon.wording(fact.label)
        if not (wording and wording.lasting) or (self._waking(fact) and not wording.ending):
            return self.say("event.lasting", duration=length)
        pause = "," if self.commented_oddity(mention) else None
        if self._waking(fact):
            doing = self.lexicon.lasting(fact.label, length, form="gerund")
            done = dataclasses.replace(doing, form="anterior")
            return [pause, self.say("event.after_lasting", doing=doing, done=done)]
        clause = self.lexicon.lasting(fact.label, length, elliptic=True)
        return [pause, self.say("event.and_lasting", clause=clause)]

    def _is_usual(self, fact: Fact) -> bool:
        """The rule behind "as usual" is about a starting hour. It suits a habit, not a message."""
        suits = self.paper or self.lexicon.is_action(fact.label)
        return (
            fact.as_usual and suits and not (fact.oddity or self._waking(fact) or fact.repeats > 1)
        )

    def _as_usual(self, fact: Fact, length: Phrase) -> Phrase:
        self._said_usual = self._is_usual(fact) and not length and not self._said_usual
        return self.say("event.as_usual") if self._said_usual else None

    def _instead(self, mention: Mention) -> Phrase:
        if mention.instead is None:
            return None
        label = mention.instead.label
        last = self.findings.told[-1] if self.findings.told else None
        again = last is not None and last.label == label and last.role is not Role.WAKING
        again = again and mention.link is not None and mention.link.parent is last
        words = self.lexicon.instead(label, mention.fact.label)
        return [words, self.say("joint.again") if again and self.lexicon.is_action(label) else None]

    def commented_oddity(self, mention: Mention) -> Oddity | None:
        """What is unusual about an event, where "unexpectedly" would not say enough."""
        explained = mention.instead is not None and mention.fact.oddity is Oddity.ORDER
        return None if self.paper or explained else mention.fact.oddity

    def _comment(self, mention: Mention) -> Phrase:
        say, fact, oddity = self.say, mention.fact, self.commented_oddity(mention)
        if oddity is None:
            return None
        if oddity is Oddity.NEW:
            said_new = any(told.oddity is Oddity.NEW for told in self.findings.told[-1:])
            return say("comment.new_too" if said_new else "comment.new")
        if fact.late:
            by = amounts.rough_duration(abs(fact.late), say)
            key = "comment.later" if fact.late > 0 else "comment.sooner"
            return [say(key, duration=by), self._detail(fact)]
        if fact.after is not None:
            step = say.language.quoted(fact.after)
            if fact.endings is None:
                return say("comment.after", step=step)
            share = amounts.share(*fact.endings, say)
            return say("comment.after_the_end", step=step, share=share)
        minutes = {minute_of(time) for time in (fact.start, fact.last_start) if time}
        several = oddity is Oddity.TIME and len(minutes) > 1
        return [say("comment.times" if several else f"comment.{oddity}"), self._detail(fact)]

    def _detail(self, fact: Fact) -> Phrase:
        """What is usual, in brackets."""
        moment = told_time(fact)
        if fact.oddity is Oddity.TIME and moment:
            moments = [minute_of(time) for time in (moment, fact.last_start) if time]
            usual = hours.usual_hours(fact, moments, self.say)
            return usual or hours.seen_nearby(fact, self.say, several=len(set(moments)) > 1)
        if fact.after is not None:
            return self.say("comment.step_before", step=self.say.language.quoted(fact.after))
        if fact.oddity is Oddity.RARE and fact.seen:
            return self.say("comment.seen", share=self.say.share(fact))
        return None
