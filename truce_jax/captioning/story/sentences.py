"""How each group of a story's claims is joined into a sentence."""

import itertools
from collections.abc import Iterator

from narrative.claims.courses import Constant, Several, Step
from narrative.claims.series import Excursion, Extreme, Level, Movement, Stretch
from narrative.claims.standings import CycleEarlier, Unfinished
from narrative.claims.years import Growth
from narrative.language import Phrase
from truce_jax.captioning.story import outline
from truce_jax.captioning.story.clauses import StoryWriter as StoryWriter
from truce_jax.captioning.story.course import Leg
from truce_jax.captioning.story.stretches import is_flat, levels_of


@StoryWriter.words
def _one_sentence(message: outline.OneSentence, writer: StoryWriter) -> Iterator[Phrase]:
    yield [phrase for part in message.parts for phrase in writer.phrases(part)]


@StoryWriter.words
def _course(course: outline.Course, writer: StoryWriter) -> Iterator[Phrase]:
    say, clauses = writer.say, outline.clauses_of(course.claims)
    told, writer.averaged = [writer.opener(course.opener)], None
    for n, clause in enumerate(clauses):
        is_last = clause is clauses[-1]
        link = None if not n else say("link.then") if is_last else ","
        told += [link, _clause(clause, course.following if is_last else clauses[n + 1][0], writer)]
    if (standing := course.standing) is not None:
        key = "end.ending_at" if isinstance(standing, Extreme) else "end.ending"
        how = writer.clause(standing)
        told.append([",", how] if isinstance(standing, CycleEarlier) else say(key, standing=how))
    if (lead := course.claims[0]) is writer.noticed.lead:  # The story now goes back to the start.
        writer.reached = writer.level = lead.start if isinstance(lead, Movement) else None
    yield told


def _clause(legs: list[Leg], following: Leg | None, writer: StoryWriter) -> Phrase:
    """A leg, or a step with its level. A stretch needs no end before a step, nor at the end."""
    told, last = [writer.clause(legs[0])], legs[-1]
    if not isinstance(last, Growth):
        writer.averaged = None
    if len(legs) > 1:
        writer.state(last, *levels_of(last) if isinstance(last, Constant) else ())
    if not isinstance(last, Stretch):
        return told
    follows, writer.reached = writer.reached == last.start, last.end
    if len(legs) > 1:
        if last.start == last.end or (isinstance(following, Step) and writer.detail != "full"):
            return told  # It goes without saying that it stayed until then.
        told.append(writer.say("move.stayed" if is_flat(last) else "move.swung"))
    if not follows:
        return [told, writer.span(last.start, last.end)]
    to_the_end = last.end == writer.trace.final and not isinstance(
        writer.noticed.end[0], Unfinished
    )
    if to_the_end or isinstance(following, Step):
        return told
    return [told, writer.until(last.end)]


@StoryWriter.words
def _throughout(group: outline.Throughout, writer: StoryWriter) -> Iterator[Phrase]:
    extremes = [one for one in group.claims if isinstance(one, Extreme)]
    level, *rest = (one for one in group.claims if one not in extremes)
    opener = writer.opener(group.opener)
    if isinstance(level, Level) and level.near and rest:  # It is flat on the chart's axis.
        writer.state(level)
        flat = writer.say("level.flat"), ",", writer.clause(rest[0]), ","
        yield [opener, flat, writer.span(level.start, level.end)]
    else:
        told = [opener, writer.clause(level), writer.span(level.start, level.end)]
        yield [told, *([",", writer.clause(one)] for one in rest)]
    yield from writer.phrases(outline.Extremes.of(extremes))


@StoryWriter.words
def _seasonal(group: outline.Seasonal, writer: StoryWriter) -> Iterator[Phrase]:
    say, (cycle, *turns) = writer.say, group.claims
    if writer.brief and cycle.start is None:
        yield say("cycle.with", cycle=writer.clause(cycle))
        return
    told = [writer.opener(group.opener), say("cycle.followed", cycle=writer.clause(cycle))]
    if cycle.start is not None:
        told.append(writer.span(cycle.start, cycle.end))
        if turns and turns[0].part:
            yield told
            told = []
    yield [told, *map(writer.clause, turns)]


@StoryWriter.words
def _spikes(group: outline.Spikes, writer: StoryWriter) -> Iterator[Phrase]:
    say = writer.say
    told = [writer.opener(group.opener)]
    for n, (way, own) in enumerate(itertools.groupby(group.claims, _way)):
        spikes = list(own)
        writer.state(*spikes)
        told.append(say("link.and") if n else None)
        if isinstance(spikes[0], Several):
            point = writer.point(spikes[0].time, 0)
            told.append(say(f"spike.many_{way}", point=point))
        else:
            tos = [say("spike.to", point=_reached(one, writer)) for one in spikes]
            told += [say(f"spike.{way}", n=len(tos)), say.language.listed(tos)]
    yield told


def _reached(spike: Excursion, writer: StoryWriter) -> Phrase:
    if spike.start is None or spike.end is None:
        return writer.point(spike.time, 0)
    writer.dated.add(spike.time)
    return [writer.value(spike.time), writer.span(spike.start, spike.end, 0)]


def _way(spike: Excursion | Several) -> str:
    return "up" if (spike.of if isinstance(spike, Several) else spike.kind) == "spike" else "down"


@StoryWriter.words
def _waves(group: outline.Waves, writer: StoryWriter) -> Iterator[Phrase]:
    waves = enumerate(writer.stated(group))
    keys = "level.wave", "level.another_wave"
    yield [writer.say(keys[n > 0], point=writer.point(one.time)) for n, one in waves]


@StoryWriter.words
def _extremes(group: outline.Extremes, writer: StoryWriter) -> Iterator[Phrase]:
    untold = [one for one in group.claims if one.time not in writer.dated]
    links = ";" if writer.brief else None, writer.say("link.and")
    writer.state(*untold)
    told = [writer.say(f"level.{one.kind}", point=writer.point(one.time)) for one in untold]
    yield list(zip(links, told, strict=False)) or None


@StoryWriter.words
def _ending(group: outline.Ending, writer: StoryWriter) -> Iterator[Phrase]:
    last, standing = group.claims
    writer.state(last)
    ended = writer.opener(), writer.say("end.ended", point=writer.point(last.time))
    yield [ended, ",", writer.clause(standing)]


@StoryWriter.words
def _few(group: outline.Few, writer: StoryWriter) -> Iterator[Phrase]:
    say, (first, *values) = writer.say, writer.stated(group)
    if isinstance(first, Constant):
        slots = {"value": writer.value(first.start), "span": writer.span(first.start, first.end)}
        yield [writer.opener(), say("few.constant", **slots)]
    else:
        points = {f"point{n}": writer.point(one.time, 0) for n, one in enumerate(values, 1)}
        yield [writer.opener(), say(f"few.{('none', 'one', 'two')[first.count]}", **points)]
