"""How each group of a story's claims is joined into a sentence."""

import itertools
from collections.abc import Iterator

from narrative.claims.courses import Constant, Several, Step, Trend
from narrative.claims.series import Excursion, Extreme, Level, Stretch
from narrative.claims.standings import CycleEarlier, Record
from narrative.language import Phrase
from truce_jax.captioning.story import outline
from truce_jax.captioning.story.clauses import STORIES as STORIES
from truce_jax.captioning.story.clauses import Teller
from truce_jax.captioning.story.course import Leg


@STORIES.words
def _one_sentence(message: outline.OneSentence, writer: Teller) -> Iterator[Phrase]:
    yield [phrase for part in message.parts for phrase in writer.phrases(part)]


@STORIES.words
def _course(course: outline.Course, writer: Teller) -> Iterator[Phrase]:
    say, terms, clauses = writer.say, writer.terms, outline.clauses_of(course.claims)
    told = [terms.opener(course.opener)]
    for n, clause in enumerate(clauses):
        is_last = clause is clauses[-1]
        link = None if not n else say("link.then") if is_last else ","
        told += [link, _clause(clause, course.following if is_last else clauses[n + 1][0], writer)]
    if (standing := course.standing) is not None:
        key = "end.ending_at" if isinstance(standing, Record) else "end.ending"
        how = writer.clause(standing)
        told.append([",", how] if isinstance(standing, CycleEarlier) else say(key, standing=how))
    if (lead := course.claims[0]) is terms.noticed.lead:  # The story now goes back to the start.
        terms.reached = terms.level = lead.start if isinstance(lead, Trend) else None
    yield told


def _clause(legs: list[Leg], following: Leg | None, writer: Teller) -> Phrase:
    """A leg, or a step with its level. A stretch needs no end before a step, nor at the end."""
    terms, told, last = writer.terms, [writer.clause(legs[0])], legs[-1]
    if not isinstance(last, Stretch):
        return told
    follows, terms.reached = terms.reached == last.start, last.end
    if isinstance(last, Level) and len(legs) > 1:
        if isinstance(following, Step) and terms.detail != "full":
            return told  # It goes without saying that it stayed until then.
        writer.state(last)
        told.append(writer.say("move.stayed" if last.near else "move.swung"))
    if not follows:
        return [told, terms.span(last.start, last.end)]
    if last.end == terms.grain.final or isinstance(following, Step):
        return told
    return [told, writer.say("until", end=terms.time(last.end))]


@STORIES.words
def _throughout(group: outline.Throughout, writer: Teller) -> Iterator[Phrase]:
    terms, extremes = writer.terms, [one for one in group.claims if isinstance(one, Extreme)]
    level, *rest = (one for one in group.claims if one not in extremes)
    opener = terms.opener(group.opener)
    if isinstance(level, Level) and level.near and rest:  # It is flat on the chart's axis.
        writer.state(level)
        flat = writer.say("level.flat"), ",", writer.clause(rest[0]), ","
        yield [opener, flat, terms.span(level.start, level.end)]
    else:
        told = [opener, writer.clause(level), terms.span(level.start, level.end)]
        yield [told, *([",", writer.clause(one)] for one in rest)]
    yield from writer.phrases(outline.Extremes.of(extremes))


@STORIES.words
def _seasonal(group: outline.Seasonal, writer: Teller) -> Iterator[Phrase]:
    say, terms, (cycle, *turns) = writer.say, writer.terms, group.claims
    if terms.brief and cycle.start is None:
        yield say("cycle.with", cycle=writer.clause(cycle))
        return
    told = [terms.opener(group.opener), say("cycle.followed", cycle=writer.clause(cycle))]
    if cycle.start is not None:
        told.append(terms.span(cycle.start, cycle.end))
        if turns and turns[0].part:
            yield told
            told = []
    yield [told, *map(writer.clause, turns)]


@STORIES.words
def _spikes(group: outline.Spikes, writer: Teller) -> Iterator[Phrase]:
    say, terms = writer.say, writer.terms
    told = [terms.opener(group.opener)]
    for n, (way, own) in enumerate(itertools.groupby(group.claims, _way)):
        spikes = list(own)
        writer.state(*spikes)
        points = [terms.point(one.time, 0) for one in spikes]
        told.append(say("link.and") if n else None)
        if isinstance(spikes[0], Several):
            told.append(say(f"spike.many_{way}", point=points[0]))
        else:
            tos = [say("spike.to", point=point) for point in points]
            told += [say(f"spike.{way}"), say.language.listed(tos)]
    yield told


def _way(spike: Excursion | Several) -> str:
    return "up" if (spike.of if isinstance(spike, Several) else spike.kind) == "spike" else "down"


@STORIES.words
def _extremes(group: outline.Extremes, writer: Teller) -> Iterator[Phrase]:
    untold = [one for one in group.claims if one.time not in writer.terms.dated]
    links = ";" if writer.terms.brief else None, writer.say("link.and")
    if untold:
        yield [[link, writer.clause(one)] for link, one in zip(links, untold, strict=False)]


@STORIES.words
def _ending(group: outline.Ending, writer: Teller) -> Iterator[Phrase]:
    last, standing = group.claims
    writer.state(last)
    ended = writer.terms.opener(), writer.say("end.ended", point=writer.terms.point(last.time))
    yield [ended, ",", writer.clause(standing)]


@STORIES.words
def _few(group: outline.Few, writer: Teller) -> Iterator[Phrase]:
    say, terms, (first, *values) = writer.say, writer.terms, group.claims
    writer.state(*group.claims)
    if isinstance(first, Constant):
        slots = {"value": terms.value(first.start), "span": terms.span(first.start, first.end)}
        yield [terms.opener(), say("few.constant", **slots)]
    else:
        points = {f"point{n}": terms.point(one.time, 0) for n, one in enumerate(values, 1)}
        yield [terms.opener(), say(f"few.{('none', 'one', 'two')[first.count]}", **points)]
