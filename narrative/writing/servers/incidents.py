"""The words for an incident in a server's log. They say what came first, and never why."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from narrative.claims.findings import Finding
from narrative.claims.remarks import Untold
from narrative.claims.servers import signs
from narrative.claims.servers.figures import Toll
from narrative.claims.servers.lines import Lines
from narrative.claims.servers.rules import BrokenRule
from narrative.data.times import MINUTE, SECOND
from narrative.language import Phrase
from narrative.planning.planner import Message
from narrative.writing.sentences import Span
from narrative.writing.servers import signs as _words_of_signs  # noqa: F401
from narrative.writing.servers.terms import ServerWriter

TOGETHER = 10 * MINUTE  # Signs this close form one incident.


@dataclasses.dataclass(frozen=True, eq=False)
class Course(Message):
    """The signs of an incident that are told: its lead, and then the others in time order."""

    untold: Sequence[Finding]
    toll: Toll | None
    detailed: bool  # whether the lead has more than one sentence


class Brief(Message):
    """Signs, each in one sentence."""


@ServerWriter.words
def _course(course: Course, writer: ServerWriter) -> Iterator[Phrase]:
    claims = course.claims
    writer.after_incident = True
    writer.terse = not (course.detailed or claims[1:])
    for index, one in enumerate(course.findings):
        _cite(one, writer)
        if index and _echoes(one.claim, claims[index - 1]):
            writer.state(one.claim)
            yield writer.say("lines.echo", lines=writer.lines_like(one.claim))
            continue
        marker = _order(one.claim, claims[index - 1]) if index else None
        if (
            not index
            and claims[1:]
            and min(it.start for it in claims[1:]) - one.claim.start >= SECOND
        ):
            marker = "first"
        phrases = writer.phrases(one)
        yield [marker and [writer.say(f"order.{marker}"), ","], next(phrases)]
        yield from itertools.islice(phrases, None if course.detailed and not index else 0)
    writer.terse = False
    if course.untold:
        writer.state(Untold(count=len(course.untold), left_out=[[one] for one in course.untold]))
        yield writer.say("untold.incident", n=len(course.untold))
    if course.toll:
        yield from writer.phrases(course.toll)


def _order(claim: Lines, before: Lines) -> str:
    """How a sign stands to the one that was told just `before` it."""
    if abs(claim.start - before.start) < SECOND:
        return "same_time"
    if claim.start < before.start:
        return "earlier"
    return "meanwhile" if claim.start < before.end else "then"


def _echoes(claim: Lines, before: Lines) -> bool:
    """Whether a burst is what another file has of the failed requests that were just told."""
    feed, apart = claim.feed, max(abs(claim.start - before.start), abs(claim.end - before.end))
    if not isinstance(claim, signs.Burst) or apart >= MINUTE:
        return False
    return bool(feed.echoes[claim.positions].all() and feed.outcomes[before.positions].all())


@ServerWriter.words
def _toll(claim: Toll, writer: ServerWriter) -> Iterator[Phrase]:
    say = writer.say
    spans = {(one.start, one.end) for one in claim.signs}
    if len(claim.signs) > 1 and (claim.counts or len(spans) > 1):
        key = "toll.counted" if claim.counts else "toll.span"
        counts = writer.counts(claim.counts) if claim.counts else None
        yield say(key, when=writer.when(claim), counts=counts)
    if not claim.over and all(one.over or isinstance(one, BrokenRule) for one in claim.signs):
        yield say("toll.awaited")
    elif not claim.over:
        yield say("toll.going_on_now" if claim.end > claim.feed.times[-1] else "toll.going_on")
    elif claim.feed.end - claim.end >= TOGETHER:
        yield say("toll.over")
    else:
        yield say("toll.recent", duration=writer.language.duration(TOGETHER / SECOND))


@ServerWriter.words
def _brief(brief: Brief, writer: ServerWriter) -> Iterator[Phrase]:
    for one in brief.findings:
        _cite(one, writer)
        yield next(writer.phrases(one))


def _cite(found: Finding, writer: ServerWriter) -> None:
    claim = found.claim
    absent = isinstance(claim, signs.MissedRuns | signs.Silence | signs.ErrorShare)
    line = None if absent else claim.quote
    writer.mark(line)
    if claim.start != claim.end or not line:
        kind: Any = "gap" if isinstance(claim, signs.Silence) else str(found.severity or "told")
        writer.cite(Span(claim.feed.moment(claim.start), claim.feed.moment(claim.end), kind))
