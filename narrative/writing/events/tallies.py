"""Sentences for what is no single event: an absence, a count, a duration, a drift or a run."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from narrative.claims.claim import Usual
from narrative.claims.events.amounts import Amount, Count, Drift, Duration, Missing, Run, Tally
from narrative.claims.events.occurrences import Event, OddBedtime
from narrative.language import Clause, Phrase
from narrative.writing.events.voice import Voice

_MOST_LISTED = 4


@Voice.words
def _run(run: Run, voice: Voice) -> Iterator[Phrase]:
    worst = run.worst
    if not isinstance(worst, Event):
        yield from _OF_A_RUN[type(worst)](worst, voice, run)
        return
    way = str(worst.oddity)
    if isinstance(worst, OddBedtime):
        way = "late" if worst.late > 0 else "early"
    yield [_days(run, voice), voice.lexicon.clause(worst.label), voice.say(f"daily.{way}")]


@Voice.words
def _missing(claim: Missing, voice: Voice, run: Run | None = None) -> Iterator[Phrase]:
    yield absence([claim], voice, run)


@Voice.words
def _count(claim: Count, voice: Voice, run: Run | None = None) -> Iterator[Phrase]:
    say = voice.say
    when, few = scope(claim, voice, run), only(claim, voice)
    named = any(told.claim.label == claim.label for told in voice.told)
    in_all = say("comment.in_all") if named and not (claim.night or run) else None
    spread = (run and run.amounts) or Usual(low=claim.amount, high=claim.amount)
    count = voice.count_range(spread)
    clause: Phrase
    if voice.lexicon.is_sleep(claim.label) and claim.amount > 1:
        # Going back to bed is not going to bed.
        verb = say.text("verb.in_parts")
        clause = Clause(voice.lexicon.name(claim.label), verb, filler=[few, count])
    elif spread.low < spread.high:
        clause = [voice.lexicon.clause(claim.label), few, say("scope.times", count=count)]
    else:
        clause = repeated(claim.label, claim.amount, voice, few)
    yield [
        when,
        in_all,
        ",",
        clause,
        None if run else rows(claim, voice),
        against_usual(claim, voice),
    ]


@Voice.words
def _duration(claim: Duration, voice: Voice, run: Run | None = None) -> Iterator[Phrase]:
    say = voice.say
    if claim.total or claim.night or run:
        in_all = claim.sums_up and not run
        when = [scope(claim, voice, run), say("comment.in_all") if in_all else None]
    else:
        when = [voice.clock.since(claim.start)]
    clause = voice.lexicon.lasting(claim.label, length(claim, voice, run))
    wording, several = voice.lexicon.wording(claim.label), None
    # The number of events differs from one day of a run to the next.
    if claim.total and not run and not (wording and wording.lasting):
        several = say("comment.occurrences", count=claim.repeats)
    if claim.elsewhere and not run:
        several = say(
            "comment.elsewhere",
            duration=voice.duration(claim.elsewhere),
            place=voice.lexicon.elsewhere(),
        )
    compared = claim.is_more or claim.is_less
    yield [when, ",", clause, several, against_usual(claim, voice) if compared else None]


_OF_A_RUN: dict[type, Callable] = {Missing: _missing, Count: _count, Duration: _duration}


@Voice.words
def _drift(drift: Drift, voice: Voice) -> Iterator[Phrase]:
    language = voice.language
    voice.clock.whole_day(None)
    if drift.measure == "duration":
        clause: Phrase = voice.lexicon.lasting(drift.label, language.duration(drift.amount))
        before = language.duration(drift.before)
    else:
        clause = repeated(drift.label, round(drift.amount, 1), voice)
        before = language.number(round(drift.before, 1))
    key = "drift.rise" if drift.amount > drift.before else "drift.fall"
    change = voice.say(key, weeks=drift.weeks, before=before)
    yield [voice.say("drift.opening"), ",", clause, change]


def against_usual(claim: Amount, voice: Voice) -> Phrase:
    """As in ", against a usual 8 to 9 hours"."""
    usual, say = claim.usual, voice.say
    if isinstance(claim, Duration):
        words = voice.duration_range(usual, claim.amount)
        # Only a day's total can be too short.
        if not (claim.is_more or claim.total or claim.night):
            words = [words, say("comment.a_day")]
    elif usual.low == usual.high <= 1:  # "against a usual 1" reads badly
        return usual_count(claim, voice)
    else:
        words = voice.count_range(usual)
    return [say("comment.usual", usual=words), voice.weekdays(claim.weekdays)]


def usual_count(claim: Amount, voice: Voice) -> Phrase:
    """As in "(usually 3 to 5)"."""
    usual, say = claim.usual, voice.say
    words = voice.count_range(usual)
    if usual.low == usual.high:
        words = say.language.times(usual.high) if usual.high else say("comment.never")
    return say("comment.usually", usual=words, days=voice.weekdays(claim.weekdays))


def rows(claim: Count, voice: Voice) -> Phrase:
    """A quoted label is said to be "recorded" so many times, which would be taken for its rows."""
    quoted = claim.rows and not voice.lexicon.wording(claim.label)
    return voice.say("comment.rows", count=claim.rows) if quoted else None


def only(claim: Amount, voice: Voice) -> Phrase:
    return voice.say("adverb.only") if claim.is_less else None


def length(claim: Duration, voice: Voice, run: Run | None = None) -> Phrase:
    """An unusual duration."""
    if run and run.amounts:
        edge = claim.usual.high if claim.is_more else claim.usual.low
        words = voice.duration_range(run.amounts, edge)
    else:
        words = voice.duration(claim.amount, claim.usual)
    return [only(claim, voice), words]


def scope(claim: Tally, voice: Voice, run: Run | None = None) -> Phrase:
    """What a claim without a time covers, where that is not the whole period."""
    if run:
        return _days(run, voice)
    if isinstance(claim, Amount) and claim.night:
        return [voice.say("scope.night", day=voice.clock.name_day(claim.night)), ","]
    if isinstance(claim, Missing) and claim.without:
        return [voice.clock.between(*claim.without), ","]
    so_far = voice.say("comment.so_far") if isinstance(claim, Count) and claim.not_yet else None
    return [voice.clock.whole_day(claim.day), ",", so_far, ","]


def _days(run: Run, voice: Voice) -> Phrase:
    first, last = voice.clock.name_day(run.first), voice.clock.name_day(run.last)
    key = "scope.nights" if isinstance(run.worst, Amount) and run.worst.night else "scope.days"
    count = (run.last - run.first).days + 1
    return [voice.say(key, count=count, first=first, last=last), ","]


def repeated(label: str, count: float, voice: Voice, few: Phrase = None, **features: Any) -> Phrase:
    """That an event happened `count` times."""
    language, wording = voice.language, voice.lexicon.wording(label)
    clause = voice.lexicon.clause(label, **features)
    # "A ticket was opened 9 times" would speak of a single ticket.
    if wording and wording.subject and count >= 2 and language.is_indefinite(wording.subject):
        return [clause, voice.say("event.occasions", count=[few, language.number(count)])]
    return [clause, few, language.times(count)]


def absence(claims: Sequence[Missing], voice: Voice, run: Run | None = None) -> Phrase:
    """One absence, or those of several actions which are all just as usual."""
    say, lexicon, claim = voice.say, voice.lexicon, claims[0]
    day = scope(claim, voice, run)
    features: dict[str, Any] = (
        {"form": "perfect", "adverb": say.text("adverb.yet")} if claim.not_yet else {}
    )
    noun = lexicon.concern_noun(claim.concern) if claim.labels else lexicon.noun(claim.label)
    absent = claim.labels or [one.label for one in claims]
    # A group with no name of its own still takes the domain's words for its members.
    worded = not noun and len(absent) <= _MOST_LISTED and all(map(lexicon.is_action, absent))
    clause: Phrase
    source = None
    if worded if claim.labels else lexicon.is_action(claim.label):
        # The log shows only that nothing was recorded, and the text must not claim more.
        source = None if voice.named_the_log else say("missing.source")
        voice.named_the_log = True
        clauses = [
            lexicon.clause(label, negated=True, elliptic=place > 0, **features)
            for place, label in enumerate(absent)
        ]
        clause, key = say.language.listed(clauses), "family" if claim.labels else "habit"
    elif noun:
        clause = lexicon.recorded(say.language.no(noun), **features)
        key = "group" if claim.labels else "noun_presence"
    elif claim.labels:
        lexicon.forget_label()
        quoted = [say.language.quoted(label) for label in claim.labels[:_MOST_LISTED]]
        more = [say("missing.others")] * (len(claim.labels) > _MOST_LISTED)
        listed = say.language.listed([*quoted, *more], say.text("missing.or"))
        clause = say("missing.none_yet" if claim.not_yet else "missing.none", labels=listed)
        key = "family"
    else:
        clause = lexicon.recorded(lexicon.name(claim.label), negated=True, **features)
        key = "presence"
    return [source, ",", day, ",", clause, _although(claim, voice, key, noun)]


def _although(claim: Missing, voice: Voice, key: str, noun: str | None) -> Phrase:
    say, pronoun = voice.say, voice.lexicon.pronoun
    if claim.last:
        return say("missing.stopped", day=say.language.date(claim.last, weekday=True))
    # "Did not, although they do so on 27 days out of 27" would contradict itself.
    always = claim.seen[0] == claim.seen[1]
    normally = say.text("missing.normally") * always
    share = (voice.every if always else voice.share)(claim.seen, claim.weekdays)
    verb = Clause(pronoun, say.text("verb.do"), form="present", elliptic=True)
    subject = say.language.subject(noun) if noun else None
    appear = Clause(subject, say.text("verb.appear"), form="present", adverb=normally)
    return say(
        f"missing.{key}", pronoun=pronoun, verb=verb, appear=appear, normally=normally, share=share
    )
