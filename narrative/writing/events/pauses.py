"""Sentences about time in which nothing happened: a case's wait, and a log's silence."""

from collections.abc import Iterator

from narrative.claims.events.pauses import Pause, Silence, Silences, Wait
from narrative.language import Phrase
from narrative.writing.events import amounts
from narrative.writing.events.voice import STYLE, Voice
from narrative.writing.writer import Writer


@STYLE.words
def _wait(wait: Wait, writer: Writer[Voice]) -> Iterator[Phrase]:
    say, slots = writer.say, _slots(wait, writer.terms)
    before, step = map(say.language.quoted, (wait.after, wait.label))
    key = "stuck" if wait.not_yet else "wait_again" if wait.after == wait.label else "wait"
    usual = say("pause.usual_step" if wait.any_step else "comment.usual", **slots)
    yield [say(f"pause.{key}", before=before, step=step, **slots), usual]


@STYLE.words
def _silence(silence: Silence, writer: Writer[Voice]) -> Iterator[Phrase]:
    say, slots = writer.say, _slots(silence, writer.terms)
    key = "pause.usual_days" if writer.terms.clock.dates_only else "pause.usual_silence"
    usual = say(key, **slots) if silence.usual else None
    yield [say("pause.silent" if silence.not_yet else "pause.silence", **slots), usual]


@STYLE.words
def _silences(silences: Silences, writer: Writer[Voice]) -> Iterator[Phrase]:
    count = writer.language.number(silences.repeats)
    yield writer.say("pause.silences", count=count, **_slots(silences, writer.terms))


def _slots(pause: Pause, voice: Voice) -> dict[str, Phrase]:
    say, clock, in_days = voice.say, voice.clock, voice.clock.dates_only
    voice.lexicon.forget_label()
    slots = {"duration": amounts.duration_beside(pause.amount, None, say, in_days=in_days)}
    if pause.usual:
        slots["usual"] = amounts.duration_range(pause.usual, pause.amount, say, in_days=in_days)
    if pause.not_yet:
        return slots | {"since": clock.dated(pause.start)}
    return slots | {"span": clock.between(pause.start, pause.end)}
