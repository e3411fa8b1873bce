"""Plans made by hand, so that wording is tested apart from planning."""

import functools
from datetime import datetime, timedelta

from narrative.data.calendar import PeriodKind
from narrative.domains import load_domain
from narrative.domains.associations import Association
from narrative.plan import Fact, Kind, Link, Mention, Phrase, Plan
from narrative.writing.events import tell

MIDNIGHT = datetime(2012, 11, 24)
cached_domain = functools.cache(load_domain)


def at(clock):
    """ "10:02" on Saturday 24 November 2012, or "25:50" for the day after."""
    hours, minutes = map(int, clock.split(":"))
    return MIDNIGHT + timedelta(hours=hours, minutes=minutes)


def fact(label, start=None, end=None, kind=Kind.EVENT, **fields):
    times = {"start": start and at(start), "end": end and at(end)}
    return Fact(kind=kind, label=label, unusual=True, probability=0.1, reason="", **times, **fields)


def after(parent, child, *relations, back=False, shared=None, **satellites):
    link = Link(
        parent=parent,
        association=Association.PROXIMITY,
        relations=relations,
        refers_back=back,
        shared=shared,
    )
    return Mention(fact=child, link=link, **satellites)


def plan(*paragraphs, **fields):
    """Each paragraph is a list of sentences: a fact, a mention, or a tuple of them."""

    def sentence(part):
        if isinstance(part, tuple):
            return functools.reduce(Phrase, map(sentence, part))
        return Mention(fact=part) if isinstance(part, Fact) else part

    defaults = {"subject": None, "period": PeriodKind.DAY, "start": MIDNIGHT, "end": at("24:00")}
    told = tuple(tuple(map(sentence, paragraph)) for paragraph in paragraphs)
    return Plan(paragraphs=told, **{**defaults, "events": 30, **fields})


def text(story, lang="en", domain="adl", **options):
    """The paragraphs, a line each, with plain spaces."""
    told = tell(story, cached_domain(domain), lang=lang, **options)
    return "\n".join(told.paragraphs).replace("\u00a0", " ")
