"""One sentence for a run of mentions that would otherwise repeat each other's words.

Before: "A" was recorded 9 times, against a usual 3. "B" was recorded 8 times, against a usual 2.
After: "A" was recorded 9 times (usually 3) and "B" 8 times (usually 2).
"""

from collections.abc import Hashable, Sequence

from narrative.claims.events.amounts import Count, Missing
from narrative.claims.events.occurrences import Event, OddBedtime, OddOrder, Role
from narrative.language import Phrase
from narrative.planning.mentions import Mention
from narrative.writing.events import events, tallies
from narrative.writing.events.voice import Voice

_LONGEST_LIST = 5


def list_length(mentions: Sequence[Mention], voice: Voice) -> int:
    """How many of the first mentions make one list. One makes none."""
    key, length = None if voice.paper else _key(mentions[0], voice), 1
    while key is not None and length < len(mentions) and _key(mentions[length], voice) == key:
        length += 1
    # Two even lists read better than a full one and a straggler.
    return length if length <= _LONGEST_LIST else min(_LONGEST_LIST, (length + 1) // 2)


def listed(mentions: Sequence[Mention], voice: Voice) -> Phrase:
    say, lexicon, claims = voice.say, voice.lexicon, [one.claim for one in mentions]
    first = claims[0]
    if isinstance(first, Missing) and lexicon.is_action(first.label):
        return tallies.absence(claims, voice)
    alike = any((m.claim.kind, m.oddity) == (first.kind, mentions[0].oddity) for m in voice.told)
    some = say("list.other" if alike else "list.some")
    verbless = not any(lexicon.wording(claim.label) for claim in claims)
    one_subject = all(lexicon.is_action(claim.label) for claim in claims)
    if isinstance(first, Count):
        opening = tallies.scope(first, voice)
        items = [
            _count(claim, voice, i > 0 and verbless, i > 0 and one_subject)
            for i, claim in enumerate(claims)
        ]
    elif isinstance(first, Missing):
        opening = [tallies.scope(first, voice), say("list.missing", some=some)]
        items = [
            [lexicon.indefinite(c.label), say("list.share", share=voice.share(c.seen, c.weekdays))]
            for c in claims
        ]
    else:
        opening = say(f"list.{first.oddity or 'plain'}", some=some)
        items = [
            events.item(mention, voice, verbless=verbless, elliptic=i > 0 and one_subject)
            for i, mention in enumerate(mentions)
        ]
    lexicon.forget_label()
    return [opening, say.language.listed(items)]


def _key(mention: Mention, voice: Voice) -> Hashable:
    """Mentions with one key can share a sentence. `None` stands alone."""
    claim, lexicon = mention.claim, voice.lexicon
    if len(mention.findings) > 1 or mention.is_run or mention.role in (Role.WAKING, Role.RETIRING):
        return None
    match claim:
        case Count(night=None) if not lexicon.is_sleep(claim.label):
            return claim.kind, claim.day, claim.not_yet
        case Missing(labels=(), without=None) if lexicon.is_action(claim.label):
            return claim.kind, claim.day, claim.not_yet, claim.seen, claim.weekdays, claim.last
        case Missing(labels=(), without=None, not_yet=False, last=None):
            return claim.kind, claim.day
        case OddBedtime() | OddOrder(endings=tuple()):
            return None
        case Event(oddity=None, role=Role.MIDDLE) if voice.dates_only:
            return None if lexicon.wording(claim.label) else claim.kind
    return events.commented_oddity(mention, voice)


def _count(claim: Count, voice: Voice, verbless: bool, elliptic: bool) -> Phrase:
    few = tallies.only(claim, voice)
    if verbless:
        clause: Phrase = [voice.lexicon.name(claim.label), few, voice.language.times(claim.amount)]
    else:
        clause = tallies.repeated(claim.label, claim.amount, voice, few, elliptic=elliptic)
    return [clause, tallies.rows(claim, voice), tallies.usual_count(claim, voice)]
