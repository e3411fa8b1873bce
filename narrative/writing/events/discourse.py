"""Sentences from a passage's mentions: discourse markers and references back (§5.3)."""

import dataclasses
from collections.abc import Iterator, Sequence
from datetime import datetime, time

from narrative.claims.events.amounts import Missing, Tally
from narrative.claims.events.occurrences import Event, Role
from narrative.data.times import elapsed
from narrative.language import Phrase, Verbatim
from narrative.planning.mentions import Link, Mention, Passage, Relation
from narrative.writing.events import aggregation, events
from narrative.writing.events.clock import minute_of
from narrative.writing.events.events import BOUNDING, Setting
from narrative.writing.events.voice import Voice

_OVERLAP = 60  # seconds: logs kept to the minute let one event start in the last minute of another
_AT_ONCE = 15 * 60  # seconds: the paper's text gives no time to what follows so soon
_MOST_CLAUSES = 3


@Voice.words
def _passage(passage: Passage, voice: Voice) -> Iterator[Phrase]:
    mentions, place = passage.mentions, 0
    voice.clock.new_paragraph()
    voice.lexicon.forget_label()
    flag = None
    if mentions[0].alerts:
        flag = [voice.say("note.alert"), _own_day(mentions[0], voice), ","]
    while place < len(mentions):
        first, length = place, aggregation.list_length(mentions[place:], voice)
        if length > 1:
            clauses = [aggregation.listed(mentions[place : place + length], voice)]
        else:
            clauses = [_opened(mentions[place], voice)]
        voice.told += mentions[place : place + length]
        voice.after_list, place = length > 1, place + length
        while len(clauses) < _MOST_CLAUSES and _carries_on(mentions[place:], voice):
            clauses.append(_joined(mentions[place], voice))
            voice.told.append(mentions[place])
            place += 1
        findings = [one for mention in mentions[first:place] for one in mention.findings]
        voice.state(*(one.claim for one in findings))
        voice.show(findings)
        yield [None if first else flag, clauses]


def _own_day(mention: Mention, voice: Voice) -> Phrase:
    """A period from sleep to sleep spans three dates, so an alert names its own."""
    claim, day = mention.claim, voice.frame.day
    if day is None or not (isinstance(claim, Tally) and claim.sums_up):
        return None
    timed = isinstance(claim, Missing) and claim.without
    return None if timed else voice.clock.on(datetime.combine(day, time()))


def _follows(event: Event, earlier: Event, voice: Voice) -> bool:
    """Whether "then" is true: `event` starts after all of `earlier`, as the text tells it."""
    start, before = event.told_time, earlier.last_start or earlier.told_time
    if voice.dates_only:  # one date shows no order
        return start.date() > (earlier.end or before).date()
    if earlier.is_waking:
        return elapsed(earlier.told_time, start) >= 0
    over = earlier.end is None or elapsed(earlier.end, start) > -_OVERLAP
    return over and elapsed(before, start) > 0


def _precedes(event: Event, later: Event) -> bool:
    """Whether "earlier" is true, and shows in the times as they are written."""
    return elapsed(minute_of(event.last_start or event.told_time), minute_of(later.told_time)) > 0


def _repeats(event: Event, last: Event) -> bool:
    """Whether "again" is true of the event told just before, even within the same second."""
    if event.role in BOUNDING or last.role in BOUNDING:
        return False
    return event.label == last.label and elapsed(last.last_start or last.start, event.start) >= 0


def _carries_on(coming: Sequence[Mention], voice: Voice) -> bool:
    """Whether the next mention can be a further clause of the sentence under way."""
    if not coming or voice.after_list:
        return False
    previous, mention = pair = voice.told[-1], coming[0]
    # As in "They got up at 9:46 AM and went to bed at 1:39 AM".
    closes_a_plain_story = mention.role is Role.RETIRING and len(voice.mentions) == 2
    if (
        not (mention.carries_on or closes_a_plain_story)
        or aggregation.list_length(coming, voice) > 1
    ):
        return False
    if any(not one.is_event or one.is_run or _frame(one, voice) for one in pair):
        return False
    # After a trailing remark, a sentence had better end.
    trails = previous.findings[1:] or events.commented_oddity(previous, voice)
    return not trails and not _precedes(mention.claim, previous.claim)


def _relations(mention: Mention, voice: Voice) -> set[Relation]:
    """The link's relations, less those that the words would make false."""
    link = mention.link
    if link is None or not link.parent.is_event:
        return set()
    relations, parent = set(link.relations), link.parent.claim
    if not _follows(mention.claim, parent, voice):
        relations -= {Relation.SEQUENCE, Relation.CONTRAST}
    elif parent.label == mention.claim.label and relations and not link.refers_back:
        # "They had a snack again", not "they also had a snack".
        relations = relations - {Relation.CONJUNCTION} | {Relation.REPETITION}
    if parent.role is Role.WAKING or mention.role in BOUNDING:
        # Getting up and going to bed have one label, but neither repeats the other.
        relations -= {Relation.REPETITION, Relation.CONJUNCTION}
    return relations


def _joined(mention: Mention, voice: Voice) -> Phrase:
    """A clause that carries on its sentence."""
    previous, lexicon, clock = voice.told[-1], voice.lexicon, voice.clock
    event, last, relations = mention.claim, previous.claim, _relations(mention, voice)
    sequence = Relation.SEQUENCE in relations and _follows(event, last, voice)
    key = "plain" if not sequence else "contrast" if Relation.CONTRAST in relations else "sequence"
    joint, labels = voice.say(f"joint.{key}"), (event.label, last.label)
    quoted = not any(map(lexicon.wording, labels))
    bare = events.is_bare(mention, voice) and events.is_bare(previous, voice)
    if quoted and bare and not (voice.time_came_first or clock.dates_only):
        # "A was recorded at 9:00 AM, then B at 9:05 AM."
        what = voice.say("joint.again") if event.label == last.label else lexicon.name(event.label)
        lexicon.forget_label()
        return [joint, what, clock.at(event.start)]
    at_once = not clock.dates_only and elapsed(last.end or last.start, event.start) <= _AT_ONCE
    setting = Setting(
        time_last=not voice.time_came_first,
        timeless=voice.paper and sequence and at_once,
        elliptic=not (voice.paper and sequence) and all(map(lexicon.is_action, labels)),
        also=Relation.CONJUNCTION in relations and not sequence,
        again=Relation.REPETITION in relations or _repeats(event, last),
    )
    return [joint, events.clause(mention, voice, setting), _shared(mention, voice)]


def _opened(mention: Mention, voice: Voice) -> Phrase:
    """A clause that starts a sentence, after the marker of its link."""
    say, event, link = voice.say, mention.claim, mention.link
    if not mention.is_event or mention.is_run:
        return voice.clause(mention.findings[0])
    frame = _frame(mention, voice)
    if frame and not voice.lexicon.wording(event.label):
        voice.lexicon.forget_label()
        label, when = voice.lexicon.name(event.label), voice.clock.at(event.start)
        return say(f"frame.{frame}_event", label=label, time=when)
    if frame in ("first", "last"):
        return [say(f"frame.{frame}"), ",", events.clause(mention, voice, Setting())]
    # After the alerts, the story starts afresh.
    if not voice.told or (voice.told[-1].alerts and not mention.alerts):
        return events.clause(mention, voice, Setting(time_last=True))
    previous, relations = voice.told[-1], _relations(mention, voice)
    # A bare marker is read against the last thing told, whatever the thread's parent is.
    last = previous.claim if previous.is_event and not voice.after_list else None
    recalls = link is not None and link.refers_back
    again = Relation.REPETITION in relations or bool(last and _repeats(event, last) and not recalls)
    marker, also = None, False
    if Relation.SEQUENCE in relations and not recalls and last and _follows(event, last, voice):
        marker = say("opening.contrast" if Relation.CONTRAST in relations else "opening.sequence")
    elif link and _can_recall(link, event, relations, voice):
        voice.state(link.parent.claim)
        marker = _recalled(link.parent.claim, event, relations, voice)
        clause = events.clause(mention, voice, Setting(recalled=True, again=again))
        return [marker, ",", clause, _shared(mention, voice, recalled=True)]
    elif last and _precedes(event, last):
        marker, again = say("opening.earlier"), False
    elif Relation.CONJUNCTION in relations and not again and not recalls:
        also = previous.is_event
        if also and (events.is_unexpected(mention, voice) or voice.paper or say.toss()):
            marker, also = say("opening.conjunction"), False
    clause = events.clause(mention, voice, Setting(also=also, again=again))
    return [marker, ",", clause, _shared(mention, voice)]


def _frame(mention: Mention, voice: Voice) -> str | None:
    """Why an event is told though it is not unusual: as the first, the last or the only one."""
    plain = not (mention.severity or mention.oddity or mention.claim.repeats > 1)
    if voice.paper or not plain or mention.role not in (Role.FIRST, Role.LAST):
        return None
    return "only" if voice.frame.events == 1 else mention.role.value


def _can_recall(link: Link, event: Event, relations: set[Relation], voice: Voice) -> bool:
    parent, lexicon = link.parent.claim, voice.lexicon
    if not relations & {Relation.SEQUENCE, Relation.CONJUNCTION} or parent.repeats > 1:
        return False
    worded = lexicon.ends_by_action(parent.label) and lexicon.is_action(event.label)
    if parent.role is Role.WAKING and not worded:
        return False
    if voice.dates_only:  # with no time to tell them apart, events are not recalled
        return False
    return link.refers_back or (voice.paper and Relation.SEQUENCE in relations)


def _recalled(parent: Event, event: Event, relations: set[Relation], voice: Voice) -> Phrase:
    """As in "besides his 10:04 AM breakfast" or "after getting up at 10:02 AM"."""
    say, lexicon = voice.say, voice.lexicon
    key = "opening.besides"
    if Relation.SEQUENCE in relations:
        key = "opening.but_after" if Relation.CONTRAST in relations else "opening.after"
    hour, day = voice.clock.recalled(parent.told_time)
    when = [say("time.at", time=hour), day]
    lexicon.forget_label()
    if lexicon.noun(parent.label) and not parent.is_waking:
        return say(key, event=[lexicon.name(parent.label, hour), day])
    if lexicon.is_action(parent.label) and lexicon.is_action(event.label):
        doing = lexicon.clause(
            parent.label, ending=parent.is_waking, form="gerund", complements=when
        )
        done = dataclasses.replace(doing, form="anterior")
        return say(f"{key}_clause", doing=doing, done=done)
    return say(key, event=[say.language.quoted(parent.label), when])


def _shared(mention: Mention, voice: Voice, *, recalled: bool = False) -> Phrase:
    """The argument or circumstance that two events share, if the other is plain to see."""
    link = mention.link
    if not (link and link.shared and (recalled or link.parent.claim is voice.told[-1].claim)):
        return None
    column, value = link.shared
    return voice.say("event.shared", column=voice.language.quoted(column), value=Verbatim(value))
