"""The words for an incident in a server's log, and for each of its signs."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from narrative.claims.findings import Finding, Severity, gravity
from narrative.claims.remarks import Untold
from narrative.claims.servers import signs
from narrative.claims.servers.lines import Lines
from narrative.data.log import Level
from narrative.data.times import SECOND
from narrative.history.feed import ENOUGH_HISTORY
from narrative.language import Phrase
from narrative.noticing.servers.weighing import HABIT
from narrative.planning.planner import Message
from narrative.writing.sentences import Span
from narrative.writing.servers.terms import ServerWriter


@dataclasses.dataclass(frozen=True, eq=False)
class Course(Message):
    """The signs of an incident that are told, in time order."""

    untold: Sequence[Finding]


class Brief(Message):
    """Signs, each in one sentence."""


@ServerWriter.words
def _course(course: Course, writer: ServerWriter) -> Iterator[Phrase]:
    """The words between the signs say what came first, and never why."""
    found, claims = course.findings, course.claims
    gravest = max(found, key=lambda one: (gravity(one.severity), one.claim.level))
    if gravest.severity is Severity.ALERT and found[0].severity is not Severity.ALERT:
        yield _headline(gravest, writer)
    writer.after_incident = True
    for index, claim in enumerate(claims):
        marker = "first" if len(claims) > 1 and claims[1].start - claim.start >= SECOND else None
        if index:
            tied = claim.start - claims[index - 1].start < SECOND
            during = claim.start < max(earlier.end for earlier in claims[:index])
            marker = "same_time" if tied else "meanwhile" if during else "then"
        _cite(found[index], writer)
        phrases = writer.phrases(found[index])
        yield [marker and [writer.say(f"order.{marker}"), ","], next(phrases)]
        yield from phrases
    if course.untold:
        writer.state(Untold(count=len(course.untold), left_out=[[one] for one in course.untold]))
        yield writer.say("untold.incident", n=len(course.untold))


@ServerWriter.words
def _brief(brief: Brief, writer: ServerWriter) -> Iterator[Phrase]:
    for one in brief.findings:
        _cite(one, writer)
        yield next(writer.phrases(one))


def _headline(alert: Finding, writer: ServerWriter) -> Phrase:
    """An alert in a few words, before the lesser things that came first."""
    claim = alert.claim
    writer.state(claim)
    _cite(alert, writer)
    key = {signs.MissedRuns: "missed", signs.Silence: "silence"}.get(type(claim), "lines")
    lines = writer.counted(claim.amount, "error" if claim.template is None else writer.noun(claim))
    return writer.say(f"headline.{key}", lines=lines, when=writer.when(claim))


def _cite(found: Finding, writer: ServerWriter) -> None:
    claim = found.claim
    line = claim.quote if isinstance(claim, signs.Burst | signs.RareLines) else None
    writer.mark(line)
    if claim.start != claim.end or not line:
        kind: Any = "gap" if isinstance(claim, signs.Silence) else str(found.severity or "told")
        writer.cite(Span(claim.feed.moment(claim.start), claim.feed.moment(claim.end), kind))


def _basis(claim: Lines) -> str:
    """What a sign is set against."""
    if claim.feed.history(claim.start) >= ENOUGH_HISTORY:
        return "usual"
    return "before" if claim.feed.earlier_only else "rest"


@ServerWriter.words
def _burst(claim: signs.Burst, writer: ServerWriter) -> Iterator[Phrase]:
    say = writer.say
    if claim.template is None:
        lines = writer.counted(claim.amount, "error" if claim.level >= Level.ERROR else "line")
        if claim.quote:
            lines = say("lines.mixed", lines=lines, quote=writer.quote(claim.quote))
    else:
        lines = writer.lines_like(claim)
    yield say("burst.came", when=writer.when(claim), lines=lines)
    pace = say("burst.rate", rate=writer.rate(claim.pace))
    if (seconds := (claim.end - claim.start) // SECOND) < 60:
        pace = say("burst.within", duration=writer.language.duration(seconds + 1))
    usual: Phrase = None
    if claim.new or claim.usual == 0:
        usual = say("burst.new" if claim.new else f"burst.none.{_basis(claim)}")
    elif claim.usual:
        usual = say(f"burst.against.{_basis(claim)}", rate=writer.rate(claim.usual, claim.pace))
    yield [pace, usual and [",", usual]]
    yield None if claim.over else say("burst.unfinished")
    yield _values(claim, writer)


def _values(claim: signs.Crowd, writer: ServerWriter) -> Phrase:
    language, parts = writer.language, []
    for count, values in itertools.groupby(claim.values, key=claim.values.__getitem__):
        listed = language.listed([language.quoted(value) for value in values])
        key = "values.all" if count == claim.amount else "values.some"
        parts.append(writer.say(key, n=count, value=listed))
    return language.listed(parts) if parts else None


@ServerWriter.words
def _rare_lines(claim: signs.RareLines, writer: ServerWriter) -> Iterator[Phrase]:
    lines = writer.lines_like(claim)
    if claim.new and claim.quote and claim.amount == 1 and writer.noun(claim) == "line":
        lines = writer.quote(claim.quote)
    key = "lines.new" if claim.new else "lines.came"
    yield writer.say(key, when=writer.when(claim), lines=lines)
    if claim.other_days >= HABIT:
        yield writer.say("lines.often", n=claim.other_days)


@ServerWriter.words
def _share(claim: signs.ErrorShare, writer: ServerWriter) -> Iterator[Phrase]:
    say, basis = writer.say, "most" if claim.at_most else _basis(claim)
    yield say(
        "share.rose",
        when=writer.when(claim),
        share=writer.percent(claim.share),
        errors=claim.amount,
        lines=claim.total,
        usual=say(f"share.against.{basis}", share=writer.percent(claim.usual_share)),
    )
    if claim.quote and not claim.repeats_others:
        yield say("share.commonest", quote=writer.quote(claim.quote))
    yield _values(claim, writer)


@ServerWriter.words
def _missed(claim: signs.MissedRuns, writer: ServerWriter) -> Iterator[Phrase]:
    yield writer.say(
        "missed.once" if claim.amount == 1 else "missed.several",
        when=writer.when(claim),
        every=writer.every(claim.every),
        times=writer.language.times(claim.amount),
        label=writer.language.quoted(claim.label),
    )
    if claim.quote:
        when = writer.dates.on(writer.time_of(claim.quote))
        yield writer.say("missed.last", when=when, place=writer.place(claim.quote))


@ServerWriter.words
def _silence(claim: signs.Silence, writer: ServerWriter) -> Iterator[Phrase]:
    say = writer.say
    key = "silence.whole" if claim.template is None else "silence.one"
    if claim.over:
        when = writer.when(claim)
    else:
        key, when = f"{key}_still", writer.dates.after_preposition(claim.feed.moment(claim.start))
    duration = writer.language.duration((claim.end - claim.start) / SECOND)
    silent = say(key, when=when, duration=duration, label=writer.language.quoted(claim.label))
    usual = say("silence.usual", lines=writer.counted(int(claim.usual_lines or 0), "line"))
    yield [silent, [",", usual] if claim.usual_lines else None]
    if claim.quote:
        yield say("silence.last", quote=writer.quote(claim.quote))
