"""Which signs in a server's log are one incident, which of them leads, and which are told."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.analysis.spans import joined
from narrative.claims.findings import Finding, gravity
from narrative.claims.servers import signs
from narrative.claims.servers.figures import Toll
from narrative.claims.servers.lines import Lines
from narrative.claims.servers.requests import LateLogin, Unserved
from narrative.data.log import Level
from narrative.data.times import DAY, HOUR
from narrative.history.feed import UNRECORDED
from narrative.noticing.servers.weighing import harm_level
from narrative.planning.incidents import Episode, episodes
from narrative.planning.planner import in_time_order
from narrative.writing.servers.incidents import TOGETHER, Course
from narrative.writing.servers.terms import ServerWriter

OVERLAP = 0.9999  # The gravest sign ranks an incident, and the others only break ties.
MOST_WORDS = 110  # With its title, an incident then stays within 120.
_MOST_SIGNS = 4
# These two are judgements.
_REACH = 6 * HOUR  # A sign that drags on does not swallow all later ones.
_RELAPSE = HOUR  # the longest lull in one outage


def incidents_in(found: Sequence[Finding]) -> list[Episode]:
    """The connected parts of the signs, in time order."""
    daily = [one for one in found if isinstance(one.claim, signs.ErrorShare) and one.claim.daily]
    others = [one for one in found if one not in daily]
    parts = {one: [one] for one in others}
    for a, b in _links(others):
        if parts[a] is not parts[b]:
            small, large = sorted((parts[a], parts[b]), key=len)
            large += small
            parts.update(dict.fromkeys(small, large))
    groups = [in_time_order(own) for own in {id(own): own for own in parts.values()}.values()]
    told = [
        Episode(own, own[0].claim.start, max(one.claim.end for one in own), OVERLAP)
        for own in groups
    ]
    told += episodes(daily, lambda one: (one.claim.start, one.claim.end), DAY, OVERLAP)
    return sorted((one for one in told if one.severity), key=lambda one: one.start)


def _links(found: Sequence[Finding]) -> Iterator[tuple[Finding, Finding]]:
    """Signs that lie close, and errors that came back after less time than they had lasted."""
    spans = [(span, one) for one in found for span in _spans(one.claim)]
    for group in joined(spans, lambda pair: pair[0], TOGETHER):
        yield from itertools.pairwise(one for _, one in group)
    latest: dict[int | None, Finding] = {}
    for one in in_time_order(list(found)):
        sign = one.claim
        if isinstance(sign, signs.Burst) and sign.level >= Level.ERROR:
            if before := latest.get(sign.template):
                lasted = max(it.end - it.start for it in (sign, before.claim))
                if sign.start - before.claim.end <= min(lasted, _RELAPSE):
                    yield before, one
            latest[sign.template] = one


def _spans(sign: Lines) -> list[tuple[int, int]]:
    """When other signs are part of its incident. What comes at its end tells of the recovery."""
    if isinstance(sign, signs.Silence) and sign.end - sign.start > UNRECORDED:
        return [(sign.start, sign.start)]  # What lies weeks later is another matter.
    if isinstance(sign, Unserved) or (type(sign) is signs.Silence and sign.template is None):
        return [(sign.start, sign.end)]
    absent = isinstance(sign, signs.MissedRuns | signs.Silence)
    start = sign.since if isinstance(sign, LateLogin) else sign.start
    opening = start, start if absent else min(sign.end, sign.start + _REACH)
    return [opening, (sign.end, sign.end)] if sign.over else [opening]


def by_harm(found: Sequence[Finding]) -> list[Finding]:
    """The gravest first. Ten times as many errors count as one level more, up to a hundred."""

    def place(one: Finding) -> tuple[int, bool, bool, float, bool]:
        sign, feed = one.claim, one.claim.feed
        many = isinstance(sign, signs.Crowd | signs.RareLines) and sign.level >= Level.ERROR
        harm = harm_level(sign) + (min(math.log10(sign.amount), 2) if many else 0)
        repeats = getattr(sign, "repeats_others", False) or feed.echoes[sign.positions].all()
        is_request = bool(feed.outcomes[sign.positions[0]])
        return (
            -gravity(one.severity),
            not isinstance(sign, LateLogin),
            bool(repeats),
            -harm,
            not is_request,
        )

    return sorted(found, key=lambda one: (place(one), one.claim.start, one.claim.positions[0]))


def course_of(episode: Episode, lang: str, words: int = MOST_WORDS, closed: bool = True) -> Course:
    """As much as fits in so many words: the lead, what came first, fatal lines and then the rest.

    Unless it is to be `closed`, a lone sign that is over does not say so.
    """
    lead, *others = by_harm(episode.findings)
    first = min([lead, *others], key=lambda one: one.claim.start)
    vital = {first, *(one for one in others if one.claim.level is Level.FATAL), *others[:1]}
    others.sort(key=lambda one: (one is not first, one.claim.level is not Level.FATAL))
    toll = Toll.of(episode.claims)
    said = toll if closed or others or not toll.over else None
    counts = range(min(len(others), _MOST_SIGNS - 1), -1, -1)
    for count, detailed in itertools.product(counts, (True, False)):
        # The lead's details yield only to what matters more.
        if not (detailed or vital.issuperset(others[:count])):
            continue
        course = Course([lead, *in_time_order(others[:count])], others[count:], said, detailed)
        writer = ServerWriter(toll.feed, (toll.start, toll.end), None, lang)
        if (
            sum(len(writer.language.sentence(one).split()) for one in writer.phrases(course))
            <= words
        ):
            break
    return course


def subject_of(sign: Lines) -> str | None:
    """The host, source or file of most of a sign's lines. One that has others beside it is best."""
    if isinstance(sign, signs.SilentOrigin):
        return sign.name
    origins, named = sign.feed.origins, []
    for origin in (name for name in ("host", "source", "file") if name in origins):
        column = origins[origin]
        several, counts = len(set(column.names)) > 1, np.bincount(column.codes[sign.positions] + 1)
        code = int(counts.argmax())
        # The last line before a silence says nothing of who else fell silent.
        unknown = several and isinstance(sign, signs.Silence) and sign.template is None
        if (
            code
            and 2 * counts[code] > counts.sum()
            and (several or origin != "file")
            and not unknown
        ):
            named.append((not several, origin == "host" and not several, column.names[code - 1]))
    return min(named, key=lambda one: one[:2])[2] if named else None
