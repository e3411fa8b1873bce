"""Sentences about time in which nothing happened: a case's wait, and a log's silence."""

from narrative.language import Phrase
from narrative.plan import Fact, Kind
from narrative.writing.events import amounts
from narrative.writing.events.findings import Findings


def sentence(fact: Fact, findings: Findings) -> Phrase:
    say, clock, lexicon = findings.say, findings.clock, findings.lexicon
    assert fact.start is not None
    assert fact.end is not None
    assert fact.amount is not None
    lexicon.forget_label()
    slots = {"duration": amounts.duration_beside(fact.amount, None, say, in_days=clock.dates_only)}
    if fact.usual:
        slots["usual"] = amounts.duration_range(
            fact.usual, fact.amount, say, in_days=clock.dates_only
        )
    if fact.not_yet:
        slots["since"] = clock.dated(fact.start)
    else:
        slots["span"] = clock.between(fact.start, fact.end)
    if fact.kind is Kind.WAIT:
        before, step = (say.language.quoted(label or "") for label in (fact.after, fact.label))
        key = "stuck" if fact.not_yet else "wait_again" if fact.after == fact.label else "wait"
        usual = say("pause.usual_step" if fact.any_step else "comment.usual", **slots)
        return [say(f"pause.{key}", before=before, step=step, **slots), usual]
    if fact.repeats > 1:
        return say("pause.silences", count=say.language.number(fact.repeats), **slots)
    silence = say("pause.silent" if fact.not_yet else "pause.silence", **slots)
    key = "pause.usual_days" if clock.dates_only else "pause.usual_silence"
    return [silence, say(key, **slots) if fact.usual else None]
