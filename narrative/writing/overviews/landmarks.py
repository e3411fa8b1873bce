"""The words for an emergency, a habit that stopped, and the end of all activity."""

from collections.abc import Iterator

from narrative.claims.overviews.landmarks import ActivityEnds, Occurred, Stopped
from narrative.language import Phrase
from narrative.writing.overviews.changes import name_labels
from narrative.writing.overviews.person import PersonWriter

_MOST_LISTED = 4


@PersonWriter.words
def _occurred(claim: Occurred, writer: PersonWriter) -> Iterator[Phrase]:
    language, dates = writer.language, claim.dates
    name_labels(writer, claim)
    writer.lexicon.forget_label()
    when = language.listed([language.on(date) for date in dates])
    if len(dates) > _MOST_LISTED:
        when = writer.say("landmark.often", count=len(dates), last=language.date(dates[-1]))
    yield [writer.lexicon.clause(claim.labels[0]), when]


@PersonWriter.words
def _activity_ends(claim: ActivityEnds, writer: PersonWriter) -> Iterator[Phrase]:
    say, language = writer.say, writer.language
    clause = writer.lexicon.action(say.text("landmark.active"), negated=True, form="perfect")
    dates = {"last": language.date(claim.time), "until": language.date(claim.until)}
    yield [writer.source(), ",", clause, say("landmark.ends", **dates)]
    if claim.labels:
        name_labels(writer, claim)
        quoted = [language.quoted(label) for label in claim.labels[:_MOST_LISTED]]
        key = "landmark.such_as" if len(claim.labels) > _MOST_LISTED else "landmark.only"
        yield say(key, labels=language.listed(quoted))


@PersonWriter.words
def _stopped(claim: Stopped, writer: PersonWriter) -> Iterator[Phrase]:
    say, language, lexicon, label = writer.say, writer.language, writer.lexicon, claim.labels[0]
    name_labels(writer, claim)
    lexicon.forget_label()
    writer.last_step, source = None, None
    if noun := lexicon.concern_noun(claim.concern):
        clause = lexicon.recorded(language.no(noun), form="perfect")
    elif claim.concern:
        clause = lexicon.recorded(lexicon.concern(claim.concern), negated=True, form="perfect")
    elif lexicon.is_action(label):
        source, clause = writer.source(), lexicon.clause(label, negated=True, form="perfect")
    else:
        clause = lexicon.recorded(lexicon.name(label), negated=True, form="perfect")
    dates = {"first": language.date(claim.first), "last": language.date(claim.last)}
    share = writer.share_of_days(claim.share)
    yield [source, ",", clause, say("landmark.stopped", **dates, share=share)]
