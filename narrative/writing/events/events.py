"""The clause of one event, with its time, its duration and what was unusual about it."""

import dataclasses
import math
from datetime import datetime, time
from typing import Any

from narrative.claims.events.amounts import Duration
from narrative.claims.events.occurrences import (
    Event,
    OddBedtime,
    Oddity,
    OddLabel,
    OddOrder,
    OddTime,
    Role,
)
from narrative.data.times import elapsed
from narrative.language import Phrase
from narrative.planning.mentions import Mention
from narrative.writing.events import tallies
from narrative.writing.events.clock import minute_of
from narrative.writing.events.voice import Voice

_LONGEST_USUAL_HOURS = 12  # a wider range of start times tells nothing
BOUNDING = (Role.WAKING, Role.RETIRING)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Setting:
    """What the words before a clause ask of it."""

    time_last: bool = False  # "...at 11:30 AM", where the clause allows it
    recalled: bool = False  # another event's time was just given, so this one's must come last
    timeless: bool = False  # "and then he ate his breakfast"
    elliptic: bool = False  # the subject may be left out
    also: bool = False
    again: bool = False


def commented_oddity(mention: Mention, voice: Voice) -> Oddity | None:
    """What is unusual about an event, where "unexpectedly" would not say enough."""
    explained = mention.instead is not None and mention.oddity is Oddity.ORDER
    return None if voice.paper or explained else mention.oddity


def is_unexpected(mention: Mention, voice: Voice) -> bool:
    odd = mention.oddity and not commented_oddity(mention, voice)
    return bool(odd) and not mention.claim.is_waking


def is_bare(mention: Mention, voice: Voice) -> bool:
    """Whether there is nothing to say but what happened and when."""
    event = mention.claim
    more = event.oddity or _is_usual(event, voice) or event.repeats > 1 or mention.findings[1:]
    return not (more or _length(mention, voice))


def clause(mention: Mention, voice: Voice, setting: Setting) -> Phrase:
    """The clause. It starts with a comma where an adverbial comes before its subject."""
    say, event, length = voice.say, mention.claim, _length(mention, voice)
    since = setting.recalled and bool(length) and _length_is_in_verb(event, voice)
    when = None if setting.timeless else _when(event, voice, since)
    oddity = commented_oddity(mention, voice)
    comment = _comment(event, voice) if oddity else None
    if oddity is Oddity.TIME:  # The remark must stand right after the time.
        when, comment = [when, comment, ","], None
    simple = not (length or mention.instead)
    time_last = event.is_waking or setting.recalled
    time_last = time_last or (simple and (oddity is Oddity.TIME or setting.time_last))
    usual = None
    if not (setting.timeless or setting.recalled):
        voice.said_usual = _is_usual(event, voice) and not length and not voice.said_usual
        usual = say("event.as_usual") if voice.said_usual else None
    opening: list[Phrase] = [] if time_last else [when]
    adverb = ""
    if is_unexpected(mention, voice):
        adverb = say.text("adverb.unexpectedly")
        opening.append(None if adverb else say("event.unexpectedly"))
    # "Went out for 5 hours again" would claim that the first time was as long.
    again = setting.again and not length and event.repeats == 1
    if again or setting.also:
        adverb = adverb or say.text("adverb.again" if again else "adverb.also")
    voice.time_came_first = bool(when) and not time_last
    opening = [(",", part, ",") for part in [*opening, None if time_last else usual] if part]
    return [
        opening,
        _core(event, voice, length, adverb=adverb, elliptic=setting.elliptic and not opening),
        say("event.again") if again else None,
        say("event.for_good") if _ends_a_broken_night(event, voice) else None,
        [when, (",", usual, ",") if usual else None] if time_last else None,
        "," if time_last and mention.instead else None,
        _instead(mention, voice),
        _trailing_length(mention, voice, length),
        tallies.against_usual(mention.duration, voice) if mention.duration else None,
        comment,
    ]


def item(mention: Mention, voice: Voice, *, verbless: bool, elliptic: bool) -> Phrase:
    """An event in a list, whose opening words say what is unusual."""
    event, length = mention.claim, _length(mention, voice)
    voice.said_usual = False
    if verbless:
        # With no time between them, "A and B twice" would say that A happened twice.
        counted = event.repeats > 1 or voice.dates_only
        times = voice.language.times(event.repeats) if counted else None
        core: Phrase = [voice.lexicon.name(event.label), times]
    else:
        core = _core(event, voice, length, elliptic=elliptic)
    when = _when(event, voice, bool(length) and _length_is_in_verb(event, voice))
    return [core, when, _detail(event, voice), _trailing_length(mention, voice, length)]


def _core(event: Event, voice: Voice, length: Phrase, **features: Any) -> Phrase:
    if event.repeats > 1:
        return tallies.repeated(event.label, event.repeats, voice, **features)
    if length and _length_is_in_verb(event, voice):
        return voice.lexicon.lasting(event.label, length, **features)
    return voice.lexicon.clause(event.label, ending=event.is_waking, **features)


def _ends_a_broken_night(event: Event, voice: Voice) -> bool:
    """Whether the text has just told of something done before this getting up."""
    if voice.paper or not (event.is_waking and voice.lexicon.ends_by_action(event.label)):
        return False
    return any(
        told.start < event.start and told.label != event.label
        for told in (mention.claim for mention in voice.told)
        if isinstance(told, Event | Duration) and voice.lexicon.is_action(told.label)
    )


def _when(event: Event, voice: Voice, since: bool) -> Phrase:
    if event.last_start:
        return voice.clock.between(event.told_time, event.last_start)
    return voice.clock.since(event.told_time) if since else voice.clock.at(event.told_time)


def _length(mention: Mention, voice: Voice) -> Phrase:
    """The event's duration, where it is unusual or the domain always tells it."""
    event = mention.claim
    if mention.duration:
        return tallies.length(mention.duration, voice)
    if not (event.end and voice.lexicon.tells_duration(event.label)):
        return None
    if event.last_start or isinstance(event, OddBedtime) or event.role in BOUNDING:
        return None
    seconds = elapsed(event.start, event.end)
    if seconds < (1 if voice.paper else 60):
        return None
    if voice.paper and not voice.dates_only:
        return voice.rough_duration(seconds)
    return voice.duration(seconds)


def _length_is_in_verb(event: Event, voice: Voice) -> bool:
    wording = voice.lexicon.wording(event.label)
    return bool(wording and wording.lasting) and event.role not in BOUNDING and event.repeats == 1


def _trailing_length(mention: Mention, voice: Voice, length: Phrase) -> Phrase:
    event, say = mention.claim, voice.say
    if not length or _length_is_in_verb(event, voice):
        return None
    wording = voice.lexicon.wording(event.label)
    if not (wording and wording.lasting) or (event.is_waking and not wording.ending):
        return say("event.lasting", duration=length)
    pause = "," if commented_oddity(mention, voice) else None
    if event.is_waking:
        doing = voice.lexicon.lasting(event.label, length, form="gerund")
        done = dataclasses.replace(doing, form="anterior")
        return [pause, say("event.after_lasting", doing=doing, done=done)]
    lasting = voice.lexicon.lasting(event.label, length, elliptic=True)
    return [pause, say("event.and_lasting", clause=lasting)]


def _is_usual(event: Event, voice: Voice) -> bool:
    """The rule behind "as usual" is about a starting hour. It suits a habit, not a message."""
    suits = voice.paper or voice.lexicon.is_action(event.label)
    return event.as_usual and suits and not event.is_waking


def _instead(mention: Mention, voice: Voice) -> Phrase:
    if mention.instead is None:
        return None
    label, parent = mention.instead.label, mention.link and mention.link.parent
    again = parent and parent.claim is voice.told[-1].claim and parent.role is not Role.WAKING
    again = again and voice.told[-1].claim.label == label and voice.lexicon.is_action(label)
    words = voice.lexicon.instead(label, mention.claim.label)
    return [words, voice.say("joint.again") if again else None]


def _comment(event: Event, voice: Voice) -> Phrase:
    say = voice.say
    if event.oddity is Oddity.NEW:
        said_new = any(told.oddity is Oddity.NEW for told in voice.told[-1:])
        return say("comment.new_too" if said_new else "comment.new")
    if isinstance(event, OddBedtime):
        by = voice.rough_duration(abs(event.late))
        key = "comment.later" if event.late > 0 else "comment.sooner"
        return [say(key, duration=by), _detail(event, voice)]
    if isinstance(event, OddOrder) and event.after is not None:
        step = say.language.quoted(event.after)
        if event.endings is None:
            return say("comment.after", step=step)
        return say("comment.after_the_end", step=step, share=voice.percent(*event.endings))
    several = event.oddity is Oddity.TIME and len(_minutes(event)) > 1
    return [say("comment.times" if several else f"comment.{event.oddity}"), _detail(event, voice)]


def _detail(event: Event, voice: Voice) -> Phrase:
    """What is usual, in brackets."""
    if isinstance(event, OddTime):
        return _usual_hours(event, voice) or _seen_nearby(event, voice)
    if isinstance(event, OddOrder) and event.after is not None:
        return voice.say("comment.step_before", step=voice.language.quoted(event.after))
    if isinstance(event, OddLabel) and event.oddity is Oddity.RARE:
        return voice.say("comment.seen", share=voice.share(event.seen, event.weekdays))
    return None


def _minutes(event: Event) -> set[datetime]:
    return {minute_of(moment) for moment in (event.told_time, event.last_start) if moment}


def _usual_hours(event: OddTime, voice: Voice) -> Phrase:
    """The usual start times, widened to full hours, unless they then hold the event's own."""
    if (usual := event.usual) is None:
        return None
    first, last = math.floor(usual.low / 3600), math.floor(usual.high / 3600) + 1
    width = last - first + 24 * (usual.low > usual.high)
    if width > _LONGEST_USUAL_HOURS or any((m.hour - first) % 24 < width for m in _minutes(event)):
        return None
    start, end = (voice.language.time(time(hour % 24), short=True) for hour in (first, last))
    return voice.say(
        "comment.usual_time", start=start, end=end, days=voice.weekdays(event.weekdays)
    )


def _seen_nearby(event: OddTime, voice: Voice) -> Phrase:
    """What makes a time unusual where the usual ones are too scattered to give as one range."""
    if event.nearby is None:
        return None
    hour = voice.say("comment.those_hours" if len(_minutes(event)) > 1 else "comment.that_hour")
    key = "comment.seldom_near" if event.nearby else "comment.never_near"
    days, share = voice.weekdays(event.weekdays), voice.within(event.nearby)
    return voice.say(key, hour=hour, days=days, share=share)
