"""The usual hours of an event that came at an odd one."""

import math
from datetime import datetime, time

from narrative.language import Phrase
from narrative.plan import Fact
from narrative.writing.events.phrasebook import LogPhrases

_LONGEST_USUAL_HOURS = 12  # a wider range of start times tells nothing


def usual_hours(fact: Fact, moments: list[datetime], say: LogPhrases) -> Phrase:
    """The usual start times, widened to full hours, unless they then hold one of `moments`."""
    usual = fact.usual
    if usual is None:
        return None
    first, last = math.floor(usual.low / 3600), math.floor(usual.high / 3600) + 1
    width = last - first + 24 * (usual.low > usual.high)
    if width > _LONGEST_USUAL_HOURS or any((m.hour - first) % 24 < width for m in moments):
        return None
    start, end = (say.language.time(time(hour % 24), short=True) for hour in (first, last))
    return say("comment.usual_time", start=start, end=end, days=say.weekdays(fact))


def seen_nearby(fact: Fact, say: LogPhrases, *, several: bool) -> Phrase:
    """What makes a time unusual where the usual ones are too scattered to give as one range."""
    if fact.nearby is None:
        return None
    hour = say("comment.those_hours" if several else "comment.that_hour")
    key = "comment.seldom_near" if fact.nearby else "comment.never_near"
    return say(key, hour=hour, days=say.weekdays(fact), share=say.within(fact.nearby))
