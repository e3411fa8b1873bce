"""The order of a story: the main thing, the course, the season, the spikes and the last value."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

from narrative.claims.claim import Claim
from narrative.claims.courses import Missing, Step, Wave, Zeros
from narrative.claims.cycles import Cycle, Cyclic
from narrative.claims.findings import Finding
from narrative.claims.series import Extreme, Movement, SeriesClaim
from narrative.claims.standings import BelowPeak, Standing, Unfinished
from narrative.claims.years import Growth
from narrative.planning.planner import Message, Outline, Part, Section, findings_of, plan
from truce_jax.captioning.story.course import Leg, ends_of, keeps
from truce_jax.captioning.story.noticing import SPIKES, Noticed

_CLAUSES = 4  # the most in a sentence


@dataclasses.dataclass(frozen=True, eq=False)
class Group(Message):
    opener: str = "it"  # the key of the phrase that it starts with

    @classmethod
    def of(cls, claims: Iterable[Claim], opener: str = "it", **fields: Any) -> Self:
        return cls([Finding(claim) for claim in claims], opener, **fields)


@dataclasses.dataclass(frozen=True, eq=False)
class Course(Group):
    """Legs in time order."""

    following: Leg | None = None  # the leg that is told next
    standing: SeriesClaim | None = None  # of the last value, if they give that


class Throughout(Group):
    """What a series with one level does, and then any bounds, lack of trend and extremes."""


class Seasonal(Group):
    """A cycle, and its turns if they are told."""


class Spikes(Group):
    """Those that go one way, and then any others."""


class Waves(Group):
    """Those that the course passed over."""


class Extremes(Group):
    """The lowest or the highest point, where all else passes it by."""


class Ending(Group):
    """The last value, and how it stands."""


class Few(Group):
    """All that there is to say of a constant series, or of one with under three values."""


@dataclasses.dataclass(frozen=True, eq=False)
class OneSentence(Message):
    parts: Sequence[Part]


@functools.cache
def outline_of(brief: bool, spike_leads: bool) -> Outline:
    opener = _opener(spike_leads)

    def seasons(found: list[Finding]) -> Iterator[Seasonal]:
        starts = [n for n, one in enumerate(found) if isinstance(one.claim, Cycle)]
        for start, stop in list(itertools.pairwise([*starts, len(found)]))[: 1 if brief else None]:
            first = "it" if found[0].claim.start is None else opener
            yield Seasonal(found[start:stop], "link.also" if start else first)

    def grouped(kinds: Any, group: Callable[[list[Finding]], Group], told: bool = True) -> Section:
        return Section(kinds, arrange=lambda found: [group(found)] if found and told else [])

    body = [Section((Course, Throughout, Few)), Section(Cyclic, arrange=seasons)]
    body.insert(1, grouped(Wave, Waves))
    if not spike_leads:
        body.append(grouped(SPIKES, lambda found: Spikes(found, "link.also"), told=not brief))
    else:
        body.insert(0, grouped(SPIKES, Spikes))
    extremes, ending = grouped(Extreme, Extremes), Section((Ending, Unfinished))
    others = Section(Claim)  # Each kind that is not named here gets a sentence at the end.
    if not brief:
        latest = grouped(Growth, lambda found: Course(found, "link.latest"))
        return [*body, latest, extremes, Section((Zeros, Missing)), ending, others]

    def as_one(found: list[Part]) -> list[Part]:
        (parts,) = plan(found, [*body, ending, extremes, others])
        return [OneSentence([one for part in parts for one in findings_of(part)], parts)]

    return [Section((Claim, Message), arrange=as_one)]


def parts_of(noticed: Noticed) -> Iterator[Part | Claim]:
    """The claims, with those of the course grouped into sentences."""
    if not noticed.end:
        yield Few.of(noticed.claims)
        return
    yield from noticed.claims
    courses = list(_courses(noticed)) if noticed.legs else []
    yield from courses
    if noticed.throughout:
        yield Throughout.of(noticed.throughout, _opener(noticed.spike_leads))
    if not any(course.standing for course in courses):
        yield Ending.of(noticed.end) if len(noticed.end) > 1 else noticed.end[0]


def _opener(spike_leads: bool) -> str:
    return "link.otherwise" if spike_leads else "it"


def _courses(noticed: Noticed) -> Iterator[Course]:
    """The legs, a few to a sentence. The main one opens a sentence, and is marked."""
    legs, lead, brief = noticed.legs, noticed.lead, noticed.brief
    opener, standing = _opener(noticed.spike_leads), _standing_after(legs[-1], noticed)
    if isinstance(lead, Step):
        yield Course.of(legs[legs.index(lead) :], standing=standing)
        legs, opener, standing = [] if brief else legs[: legs.index(lead)], "link.earlier", None
    elif isinstance(lead, Movement | Growth):
        own = _standing_after(lead, noticed)
        own = None if isinstance(own, BelowPeak) else own  # The peak has yet to be told.
        yield Course.of([lead], standing=own)
        opener, standing = "link.details", None if own else standing
    clauses = clauses_of(legs)
    main = next((n for n, clause in enumerate(clauses) if clause[0] is noticed.main), 0)
    main = main if len(clauses) > 2 and not brief else 0
    for start, stop in itertools.pairwise(sorted({0, main, len(clauses)})):
        count = 1 if brief else math.ceil((stop - start) / _CLAUSES)
        size, longer = divmod(stop - start, count)
        cuts = [start + n * size + min(n, longer) for n in range(count + 1)]
        for n, (first, after) in enumerate(itertools.pairwise(cuts)):
            again, rest = "link.next" if after == first + 1 else "link.later", clauses[after:]
            yield Course.of(
                [leg for clause in clauses[first:after] for leg in clause],
                again if n else "link.main" if start else opener,
                following=rest[0][0] if rest else None,
                standing=None if rest else standing,
            )


def clauses_of(legs: Sequence[Leg]) -> list[list[Leg]]:
    """A step and the level that it keeps make one clause."""
    clauses: list[list[Leg]] = []
    for before, leg in zip([None, *legs], legs, strict=False):
        if keeps(leg, before):
            clauses[-1].append(leg)
        else:
            clauses.append([leg])
    return clauses


def _standing_after(leg: Leg, noticed: Noticed) -> SeriesClaim | None:
    """A leg that gives the last value goes on to say how that stands, unless a spike or a stretch
    that this speaks of must be told first."""
    if len(noticed.end) < 2 or not isinstance(leg, Movement | Step):
        return None
    last, standing = noticed.end
    (final,), time = last.quotes, leg.time if isinstance(leg, Step) else leg.end
    spikes = {one.time for one in noticed.claims if isinstance(one, SPIKES)}
    recent = isinstance(standing, Standing) and standing.start is not None
    gives_it = ends_of(leg)[1] == time == final and final not in leg.rough
    return standing if gives_it and not recent and spikes.isdisjoint(standing.quotes) else None
