"""Sentences about time in which nothing happened: a case's wait, and a log's silence."""

from collections.abc import Iterator

from narrative.claims.events.pauses import Pause, Silence, Silences, Wait
from narrative.language import Phrase
from narrative.writing.events.voice import Voice


@Voice.words
def _wait(wait: Wait, voice: Voice) -> Iterator[Phrase]:
    say, slots = voice.say, _slots(wait, voice)
    before, step = map(say.language.quoted, (wait.after, wait.label))
    key = "stuck" if wait.not_yet else "wait_again" if wait.after == wait.label else "wait"
    usual = say("pause.usual_step" if wait.any_step else "comment.usual", **slots)
    yield [say(f"pause.{key}", before=before, step=step, **slots), usual]


@Voice.words
def _silence(silence: Silence, voice: Voice) -> Iterator[Phrase]:
    say, slots = voice.say, _slots(silence, voice)
    key = "pause.usual_days" if voice.dates_only else "pause.usual_silence"
    usual = say(key, **slots) if silence.usual else None
    yield [say("pause.silent" if silence.not_yet else "pause.silence", **slots), usual]


@Voice.words
def _silences(silences: Silences, voice: Voice) -> Iterator[Phrase]:
    yield voice.say("pause.silences", count=silences.repeats, **_slots(silences, voice))


def _slots(pause: Pause, voice: Voice) -> dict[str, Phrase]:
    voice.lexicon.forget_label()
    slots = {"duration": voice.duration(pause.amount)}
    if pause.usual:
        slots["usual"] = voice.duration_range(pause.usual, pause.amount)
    if pause.not_yet:
        return slots | {"since": voice.clock.dated(pause.start)}
    return slots | {"span": voice.clock.between(pause.start, pause.end)}
