"""Sentences from sentence plans: discourse markers and references back (§5.3)."""

import dataclasses
from datetime import datetime, time
from typing import NamedTuple

from narrative.language import Phrase, Verbatim
from narrative.plan import Fact, Kind, Link, Mention, Paragraph, Plan, Relation, Role, mentions_of
from narrative.writing.events import pauses
from narrative.writing.events.aggregation import Aggregation
from narrative.writing.events.clock import Clock, elapsed, minute_of, told_time
from narrative.writing.events.events import Events, Setting
from narrative.writing.events.findings import Findings
from narrative.writing.events.lexicon import Lexicon
from narrative.writing.events.phrasebook import LogPhrases

_OVERLAP = 60  # seconds: logs kept to the minute let one event start in the last minute of another
_AT_ONCE = 15 * 60  # seconds: the paper's text gives no time to what follows so soon
_MOST_CLAUSES = 3


class Worded(NamedTuple):
    """A sentence, and the facts that it tells."""

    text: str
    facts: tuple[Fact, ...]


def follows(fact: Fact, earlier: Fact, *, dates_only: bool = False) -> bool:
    """Whether "then" is true: `fact` starts after all of `earlier`, as the text tells it."""
    start, before = told_time(fact), earlier.last_start or told_time(earlier)
    if earlier.kind is not Kind.EVENT or start is None or before is None:
        return False
    if dates_only:  # one date shows no order
        return start.date() > (earlier.end or before).date()
    if earlier.role is Role.WAKING and earlier.end:
        return elapsed(earlier.end, start) >= 0
    over = earlier.end is None or elapsed(earlier.end, start) > -_OVERLAP
    return over and elapsed(before, start) > 0


def precedes(fact: Fact, later: Fact) -> bool:
    """Whether "earlier" is true, and shows in the times as they are written."""
    last, start = fact.last_start or told_time(fact), told_time(later)
    if later.kind is not Kind.EVENT or last is None or start is None:
        return False
    return elapsed(minute_of(last), minute_of(start)) > 0


def _repeats(fact: Fact, last: Fact) -> bool:
    """Whether "again" is true of the event told just before, even within the same second."""
    bounding = {fact.role, last.role} & {Role.WAKING, Role.RETIRING}
    if bounding or last.kind is not Kind.EVENT or not (fact.start and last.start):
        return False
    return fact.label == last.label and elapsed(last.last_start or last.start, fact.start) >= 0


@dataclasses.dataclass
class Discourse:
    """Words the paragraphs of one text, in order."""

    plan: Plan
    say: LogPhrases
    clock: Clock
    lexicon: Lexicon
    findings: Findings
    events: Events
    _previous: Mention | None = None
    _after_list: bool = False

    def paragraph(self, paragraph: Paragraph) -> list[Worded]:
        self.clock.new_paragraph()
        self.lexicon.forget_label()
        aggregation = Aggregation(self.say, self.lexicon, self.findings, self.events)
        mentions = [mention for sentence in paragraph for mention in mentions_of(sentence)]
        carries_on = [i > 0 for sentence in paragraph for i, _ in enumerate(mentions_of(sentence))]
        sentences: list[list[Phrase]] = []
        facts: list[list[Fact]] = []
        leads = self._previous is None and mentions[0].alerts
        flag = [self.say("note.alert"), self._own_day(mentions[0].fact), ","] if leads else None
        place = 0
        while place < len(mentions):
            mention = mentions[place]
            length = 1 if self.plan.paper else aggregation.run_length(mentions[place:])
            joins = place > 0 and (carries_on[place] or self._closes_a_plain_story(mention))
            if length > 1:
                sentences.append([aggregation.sentence(mentions[place : place + length])])
            elif joins and len(sentences[-1]) < _MOST_CLAUSES and self._can_join(mention):
                sentences[-1].append(self._joined(mention))
            else:
                sentences.append([self._opened(mention)])
            facts += [[] for _ in sentences[len(facts) :]]
            facts[-1] += [fact for m in mentions[place : place + length] for fact in m.facts]
            self.findings.told += [m.fact for m in mentions[place : place + length]]
            place += length
            self._previous, self._after_list = mentions[place - 1], length > 1
        sentences[0].insert(0, flag)
        return [
            Worded(self.say.language.sentence(parts), tuple(told))
            for parts, told in zip(sentences, facts, strict=True)
        ]

    def _own_day(self, fact: Fact) -> Phrase:
        """A title from sleep to sleep spans three dates, so an alert names its own."""
        timeless = fact.kind in (Kind.MISSING, Kind.COUNT) or fact.total
        if self.plan.day is None or not timeless or fact.night or fact.without:
            return None
        return self.clock.on(datetime.combine(self.plan.day, time()))

    def _follows(self, fact: Fact, earlier: Fact) -> bool:
        return follows(fact, earlier, dates_only=self.plan.dates_only)

    def _closes_a_plain_story(self, mention: Mention) -> bool:
        """As in "They got up at 9:46 AM and went to bed at 1:39 AM"."""
        return mention.fact.role is Role.RETIRING and len(self.plan.mentions) == 2

    def _can_join(self, mention: Mention) -> bool:
        previous, fact = self._previous, mention.fact
        assert previous is not None
        if self._after_list or not (fact.kind is previous.fact.kind is Kind.EVENT):
            return False
        if fact.run or previous.fact.run:
            return False
        if self._frame(mention) or self._frame(previous) or previous.instead:
            return False
        return not self.events.has_comment(previous) and not precedes(fact, previous.fact)

    def _relations(self, mention: Mention) -> set[Relation]:
        """The link's relations, less those that the words would make false."""
        link = mention.link
        if link is None or link.parent.kind is not Kind.EVENT:
            return set()
        relations = set(link.relations)
        if not self._follows(mention.fact, link.parent):
            relations -= {Relation.SEQUENCE, Relation.CONTRAST}
        elif link.parent.label == mention.fact.label and relations and not link.refers_back:
            # "They had a snack again", not "they also had a snack".
            relations = relations - {Relation.CONJUNCTION} | {Relation.REPETITION}
        if link.parent.role is Role.WAKING or mention.fact.role in (Role.WAKING, Role.RETIRING):
            # Getting up and going to bed have one label, but neither repeats the other.
            relations -= {Relation.REPETITION, Relation.CONJUNCTION}
        return relations

    def _joined(self, mention: Mention) -> Phrase:
        """A clause that carries on its sentence."""
        previous, fact, paper = self._previous, mention.fact, self.plan.paper
        assert previous is not None
        relations = self._relations(mention)
        sequence = Relation.SEQUENCE in relations and self._follows(fact, previous.fact)
        key = "plain" if not sequence else "sequence"
        key = "contrast" if sequence and Relation.CONTRAST in relations else key
        joint = self.say(f"joint.{key}")
        labels = (fact.label, previous.fact.label)
        quoted = not any(map(self.lexicon.wording, labels))
        bare = self.events.is_bare(mention) and self.events.is_bare(previous)
        timed = not (self.events.time_came_first or self.plan.dates_only)
        if quoted and bare and fact.start and timed:
            # "A was recorded at 9:00 AM, then B at 9:05 AM."
            same = fact.label == previous.fact.label
            what = self.say("joint.again") if same else self.lexicon.name(fact.label)
            self.lexicon.forget_label()
            return [joint, what, self.clock.at(fact.start)]
        setting = Setting(
            time_last=not self.events.time_came_first,
            timeless=paper and sequence and self._is_at_once(fact, previous.fact),
            elliptic=not (paper and sequence) and all(map(self.lexicon.is_action, labels)),
            also=Relation.CONJUNCTION in relations and not sequence,
            again=Relation.REPETITION in relations or _repeats(fact, previous.fact),
        )
        return [joint, self.events.clause(mention, setting), self._shared(mention)]

    def _is_at_once(self, fact: Fact, earlier: Fact) -> bool:
        before = earlier.end or earlier.start
        if self.plan.dates_only:
            return False
        return bool(before and fact.start and elapsed(before, fact.start) <= _AT_ONCE)

    def _opened(self, mention: Mention) -> Phrase:
        """A clause that starts a sentence, after the marker of its link."""
        fact, link = mention.fact, mention.link
        if fact.kind in (Kind.WAIT, Kind.SILENCE):
            return pauses.sentence(fact, self.findings)
        if fact.kind is not Kind.EVENT or fact.run:
            return self.findings.sentence(fact)
        frame = self._frame(mention)
        if frame and fact.start and not self.lexicon.wording(fact.label):
            self.lexicon.forget_label()
            label, when = self.lexicon.name(fact.label), self.clock.at(fact.start)
            return self.say(f"frame.{frame}_event", label=label, time=when)
        if frame in ("first", "last"):
            return [self.say(f"frame.{frame}"), ",", self.events.clause(mention, Setting())]
        # After the alerts, the story starts afresh.
        if self._previous is None or (self._previous.alerts and not mention.alerts):
            return self.events.clause(mention, Setting(time_last=True))
        relations = self._relations(mention)
        again = Relation.REPETITION in relations
        # A bare marker is read against the last thing told, whatever the thread's parent is.
        last = None if self._after_list else self._previous.fact
        again = again or (
            last is not None and _repeats(fact, last) and not (link and link.refers_back)
        )
        recalls = link is not None and link.refers_back
        marker, also = None, False
        if Relation.SEQUENCE in relations and not recalls and last and self._follows(fact, last):
            key = "contrast" if Relation.CONTRAST in relations else "sequence"
            marker = self.say(f"opening.{key}")
        elif link and self._can_recall(link, fact, relations):
            marker = self._recalled(link.parent, fact, relations)
            clause = self.events.clause(mention, Setting(recalled=True, again=again))
            return [marker, ",", clause, self._shared(mention, recalled=True)]
        elif last and precedes(fact, last):
            marker, again = self.say("opening.earlier"), False
        elif Relation.CONJUNCTION in relations and not again and not recalls:
            also = self._previous.fact.kind is Kind.EVENT
            if also and (self.events.is_unexpected(mention) or self.plan.paper or self.say.toss()):
                marker, also = self.say("opening.conjunction"), False
        clause = self.events.clause(mention, Setting(also=also, again=again))
        return [marker, ",", clause, self._shared(mention)]

    def _frame(self, mention: Mention) -> str | None:
        """Why an event is told though it is not unusual: as the first, the last or the only one."""
        fact = mention.fact
        plain = not (fact.unusual or fact.oddity or fact.repeats > 1 or len(mention.facts) > 1)
        if self.plan.paper or not plain or fact.role not in (Role.FIRST, Role.LAST):
            return None
        return "only" if self.plan.events == 1 else fact.role.value

    def _can_recall(self, link: Link, fact: Fact, relations: set[Relation]) -> bool:
        parent, lexicon = link.parent, self.lexicon
        if not relations & {Relation.SEQUENCE, Relation.CONJUNCTION} or parent.repeats > 1:
            return False
        worded = lexicon.ends_by_action(parent.label) and lexicon.is_action(fact.label)
        if parent.role is Role.WAKING and not worded:
            return False
        if self.plan.dates_only:  # with no time to tell them apart, events are not recalled
            return False
        if self.plan.paper:
            return link.refers_back or Relation.SEQUENCE in relations
        # The paper writes "In addition to his snack, he had a snack". "Again" does better.
        return link.refers_back and parent.label != fact.label

    def _recalled(self, parent: Fact, fact: Fact, relations: set[Relation]) -> Phrase:
        """As in "besides his 10:04 AM breakfast" or "after getting up at 10:02 AM"."""
        say, lexicon = self.say, self.lexicon
        key = "opening.besides"
        if Relation.SEQUENCE in relations:
            key = "opening.but_after" if Relation.CONTRAST in relations else "opening.after"
        moment = told_time(parent)
        assert moment is not None
        hour, day = self.clock.recalled(moment)
        when = [say("time.at", time=hour), day]
        waking = parent.role is Role.WAKING and parent.end is not None
        lexicon.forget_label()
        if lexicon.noun(parent.label) and not waking:
            return say(key, event=[lexicon.name(parent.label, hour), day])
        if lexicon.is_action(parent.label) and lexicon.is_action(fact.label):
            doing = lexicon.clause(parent.label, ending=waking, form="gerund", complements=when)
            done = dataclasses.replace(doing, form="anterior")
            return say(f"{key}_clause", doing=doing, done=done)
        return say(key, event=[say.language.quoted(parent.label), when])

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
