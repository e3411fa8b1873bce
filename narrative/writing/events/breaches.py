"""The sentence for a case that breaks a mined rule."""

from collections.abc import Iterator

from narrative.claims.events.breaches import Breach
from narrative.language import Phrase, Phrasebook
from narrative.writing.events.voice import Voice


@Voice.words
def _breach(claim: Breach, voice: Voice) -> Iterator[Phrase]:
    say, (both, cases) = Phrasebook(voice.language.code, "cases"), claim.seen
    given, step = map(voice.language.quoted, claim.names)
    voice.lexicon.forget_label()
    yield say("broken_rule", given=given, step=step, count=both, all=cases)
