"""Plans made by hand, so that wording is tested apart from planning. They are about no log."""

import dataclasses
import functools
from datetime import datetime, timedelta

from narrative.claims.events.base import OfEvents, Untimed
from narrative.claims.events.occurrences import Event
from narrative.claims.findings import Finding, Severity
from narrative.data.calendar import PeriodKind
from narrative.domains import Domain, load_domain
from narrative.domains.associations import Association
from narrative.options import Options
from narrative.planning.chapters import Frame
from narrative.planning.mentions import Link, Mention, Passage
from narrative.writing.events import Voice

MIDNIGHT = datetime(2012, 11, 24)
cached_domain = functools.cache(load_domain)


def at(clock):
    """ "10:02" on Saturday 24 November 2012, or "25:50" for the day after."""
    hours, minutes = map(int, clock.split(":"))
    return MIDNIGHT + timedelta(hours=hours, minutes=minutes)


def fact(label, start="0:00", end=None, kind=Event, **fields):
    if issubclass(kind, OfEvents):
        fields |= {"start": at(start), "end": end and at(end)}
    if issubclass(kind, Untimed):
        fields["near"] = 0
    return kind(label=label, period=None, code=0, **fields)


def mention(*claims, link=None):
    return Mention([Finding(claim, severity=Severity.NOTE) for claim in claims], link)


def after(parent, child, *relations, back=False, shared=None, instead=None):
    link = Link(
        parent=mention(parent),
        association=Association.PROXIMITY,
        relations=relations,
        refers_back=back,
        shared=shared,
    )
    return mention(*filter(None, (child, instead)), link=link)


def frame(**fields):
    defaults = {"subject": None, "period": PeriodKind.DAY, "start": MIDNIGHT, "end": at("24:00")}
    return Frame(**{**defaults, "events": 30, **fields})


def plan(sentences=(), *, opening=(), closing=(), paper=False, **fields):
    """Each sentence is a claim, a mention, or a tuple of them."""
    mentions = [
        dataclasses.replace(one if isinstance(one, Mention) else mention(one), carries_on=place > 0)
        for sentence in sentences
        for place, one in enumerate(sentence if isinstance(sentence, tuple) else [sentence])
    ]
    passage = Passage.of(mentions)
    paragraphs = [[*map(Finding, opening), *[passage] * bool(mentions)], closing]
    return frame(**fields), [parts for parts in paragraphs if parts], "paper" if paper else None


def text(story, lang="en", domain="adl", **options):
    """The paragraphs, a line each, with plain spaces."""
    covered, planned, preset = story
    domain = domain if isinstance(domain, Domain) else cached_domain(domain)
    options = Options(lang=lang, preset=preset, **options)
    writer = Voice(covered, planned, domain, options, str)
    return "\n".join(
        " ".join(writer.language.sentence(one) for part in parts for one in writer.phrases(part))
        for parts in planned
    ).replace("\u00a0", " ")
