"""Sentences from sentence plans: discourse markers and references back (§5.3)."""

import dataclasses

from narrative.microplanning.clock import Clock, elapsed, told_time
from narrative.microplanning.events import Events, Setting
from narrative.microplanning.findings import Findings
from narrative.microplanning.lexicon import Lexicon
from narrative.microplanning.phrasebook import Phrasebook
from narrative.plan import Fact, Kind, Link, Mention, Paragraph, Relation, Role, mentions_of
from narrative.realization import Phrase, Verbatim

_OVERLAP = 60  # seconds: logs kept to the minute let one event start in the last minute of another
_AT_ONCE = 15 * 60  # seconds: the paper's text gives no time to what follows so soon


def follows(fact: Fact, earlier: Fact) -> bool:
    """Whether "then" is true: `fact` starts after all of `earlier`, as the text tells it."""
    start, before = told_time(fact), earlier.last_start or told_time(earlier)
    if earlier.kind is not Kind.EVENT or start is None or before is None:
        return False
    over = earlier.end is None or elapsed(earlier.end, start) > -_OVERLAP
    return over and (
        elapsed(before, start) > 0 or (before == earlier.end == start != earlier.start)
    )


@dataclasses.dataclass
class Discourse:
    """Words the paragraphs of one text, in order."""

    say: Phrasebook
    clock: Clock
    lexicon: Lexicon
    findings: Findings
    events: Events
    paper: bool
    _previous: Mention | None = None

    def paragraph(self, paragraph: Paragraph) -> list[str]:
        self.clock.new_paragraph()
        sentences: list[list[Phrase]] = []
        for planned in paragraph:
            clauses = 0
            for mention in mentions_of(planned):
                if clauses and self._can_join(mention, clauses):
                    sentences[-1].append(self._joined(mention))
                    clauses += 1
                else:
                    sentences.append([self._opened(mention)])
                    clauses = 1
                self._previous = mention
        return [self.say.language.sentence(parts) for parts in sentences]

    def _can_join(self, mention: Mention, clauses: int) -> bool:
        previous = self._previous
        assert previous is not None
        events = mention.fact.kind is previous.fact.kind is Kind.EVENT
        return events and not self.events.has_comment(previous) and (self.paper or clauses < 3)

    def _relations(self, mention: Mention) -> set[Relation]:
        """The link's relations, less those that the words would make false."""
        link = mention.link
        if link is None or link.parent.kind is not Kind.EVENT:
            return set()
        relations = set(link.relations)
        if not follows(mention.fact, link.parent):
            relations -= {Relation.SEQUENCE, Relation.CONTRAST}
        if link.parent.role is Role.WAKING:  # One does not go to bed "again" after getting up.
            relations -= {Relation.REPETITION, Relation.CONJUNCTION}
        return relations

    def _joined(self, mention: Mention) -> Phrase:
        """A clause that carries on its sentence."""
        previous, fact = self._previous, mention.fact
        assert previous is not None
        relations = self._relations(mention)
        sequence = Relation.SEQUENCE in relations and follows(fact, previous.fact)
        key = "plain" if not sequence else "sequence"
        key = "contrast" if sequence and Relation.CONTRAST in relations else key
        joint = self.say(f"joint.{key}")
        labels = (fact.label, previous.fact.label)
        quoted = not any(map(self.lexicon.wording, labels))
        if quoted and fact.start and self.events.is_bare(mention) and self.events.is_bare(previous):
            # "A was recorded at 9:00 AM, then B at 9:05 AM."
            return [joint, self.lexicon.name(fact.label), self.clock.at(fact.start)]
        setting = Setting(
            time_last=True,
            timeless=self.paper and sequence and self._is_at_once(fact, previous.fact),
            elliptic=not self.paper and all(map(self.lexicon.is_action, labels)),
            also=Relation.CONJUNCTION in relations and not sequence,
            again=Relation.REPETITION in relations,
        )
        return [joint, self.events.clause(mention, setting), self._shared(mention)]

    def _is_at_once(self, fact: Fact, earlier: Fact) -> bool:
        before = earlier.end or earlier.start
        return bool(before and fact.start and elapsed(before, fact.start) <= _AT_ONCE)

    def _opened(self, mention: Mention) -> Phrase:
        """A clause that starts a sentence, after the marker of its link."""
        fact, link, previous = mention.fact, mention.link, self._previous
        if fact.kind is not Kind.EVENT:
            return self.findings.sentence(fact)
        if link is None or previous is None:
            return self.events.clause(mention, Setting(time_last=previous is None))
        relations = self._relations(mention)
        again = Relation.REPETITION in relations
        sequence = Relation.SEQUENCE in relations
        # A bare "then" is read against the last thing told, whatever the thread's parent is.
        bare = sequence and not link.refers_back and follows(fact, previous.fact)
        if bare:
            contrast = Relation.CONTRAST in relations
            marker = self.say("opening.contrast" if contrast else "opening.sequence")
            clause = self.events.clause(mention, Setting(again=again))
            return [marker, ",", clause, self._shared(mention)]
        if (link.refers_back or sequence) and self._can_recall(link, fact, relations):
            marker = self._recalled(link.parent, fact, relations)
            clause = self.events.clause(mention, Setting(recalled=True, again=again))
            return [marker, ",", clause, self._shared(mention, recalled=True)]
        also = Relation.CONJUNCTION in relations and not again and not link.refers_back
        also = also and previous.fact.kind is Kind.EVENT
        if also and (self.events.is_unexpected(mention) or self.paper or self.say.toss()):
            marker, also = self.say("opening.conjunction"), False
        else:
            marker = None
        clause = self.events.clause(mention, Setting(also=also, again=again))
        return [marker, ",", clause, self._shared(mention)]

    def _can_recall(self, link: Link, fact: Fact, relations: set[Relation]) -> bool:
        if not relations & {Relation.SEQUENCE, Relation.CONJUNCTION} or link.parent.repeats > 1:
            return False
        worded = self.lexicon.ends_by_action(link.parent.label) and self.lexicon.is_action(
            fact.label
        )
        if link.parent.role is Role.WAKING and not worded:
            return False
        # The paper writes "In addition to his snack, he had a snack". "Again" does better.
        return self.paper or (link.refers_back and link.parent.label != fact.label)

    def _recalled(self, parent: Fact, fact: Fact, relations: set[Relation]) -> Phrase:
        """As in "besides his 10:04 AM breakfast" or "after getting up at 10:02 AM"."""
        say, lexicon = self.say, self.lexicon
        key = "opening.besides"
        if Relation.SEQUENCE in relations:
            key = "opening.but_after" if Relation.CONTRAST in relations else "opening.after"
        moment = told_time(parent)
        assert moment is not None
        time, day = self.clock.recalled(moment)
        waking = parent.role is Role.WAKING and parent.end is not None
        noun = None if waking else lexicon.noun(parent.label)
        if not noun and lexicon.is_action(parent.label) and lexicon.is_action(fact.label):
            when = [say("time.at", time=time), day]
            doing = lexicon.clause(parent.label, ending=waking, form="gerund", complements=when)
            return say(
                f"{key}_clause", doing=doing, done=dataclasses.replace(doing, form="anterior")
            )
        if noun:
            return say(key, event=[lexicon.name(parent.label, time), day])
        quoted = say.language.quoted(parent.label)
        return say(key, event=[quoted, say("time.at", time=time), day])

    def _shared(self, mention: Mention, *, recalled: bool = False) -> Phrase:
        """The argument or circumstance that two events share, if the other is plain to see."""
        link = mention.link
        if link is None or link.shared is None or self._previous is None:
            return None
        if not recalled and link.parent is not self._previous.fact:
            return None
        column, value = link.shared
        quoted = self.say.language.quoted(column)
        return self.say("event.shared", column=quoted, value=Verbatim(value))
