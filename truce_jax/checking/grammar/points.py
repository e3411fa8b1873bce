"""Reads values, means and totals, and the highest and the lowest."""

import itertools
from collections.abc import Iterator

from truce_jax.checking.grammar.clauses import COPULAS, EXTREMES, RANKS, WAYS, Clause, Spot
from truce_jax.checking.grammar.context import Context, Times, at_each, span
from truce_jax.checking.terms.figures import Figure
from truce_jax.checking.terms.statements import Statement
from truce_jax.checking.terms.times import When
from truce_jax.checking.words.tokens import Token

OF_TIMES = ("between", "and", "in", "since", "after")  # A figure in these roles is no value.


def values(clause: Clause, context: Context) -> Iterator[Statement]:
    """Any figure with a time is a value then, whatever else the clause says."""
    for spot in clause.take_spots(lambda one: one.figure and one.time):
        if spot.extreme:
            yield record(clause, context, spot, spot.when)
        else:
            yield Statement(kind="value", value=spot.figure, time=spot.when)


def record(clause: Clause, context: Context, spot: Spot, when: When | None) -> Statement:
    """An extreme that is mentioned in passing. "A peak" need not be the highest."""
    word = str(spot.extreme)
    clause.take(word)
    marks = {"aside", *{"a", "another"}.intersection(one.tag for one in clause.tokens)}
    if word in ("peak", "trough") and (context.latest or clause.says("a", "another", *WAYS)):
        marks.add("local")
    kind = "highest" if EXTREMES[word] > 0 else "lowest"
    return Statement(kind=kind, value=spot.figure, time=when, qualifiers=marks)


def extreme(clause: Clause, context: Context) -> Iterator[Statement]:
    rank = clause.take(*RANKS)
    spots = [one for one in clause.spots if one.extreme]
    if len({EXTREMES[str(one.extreme)] for one in spots}) > 1:  # "from a low of 2 to a high of 8"
        clause.take("range", "move", *COPULAS)
        for spot in clause.take_spots(lambda one: one.extreme):
            yield record(clause, context, spot, spot.when)
        return
    first = spots[0] if spots else Spot("", extreme="lowest" if rank == "trail" else "highest")
    statement, side = record(clause, context, first, None), str(first.extreme)
    statement.kind = "overtake" if rank == "overtake" else statement.kind
    marks = statement.qualifiers
    marks.remove("aside")
    marks |= {"only_among"} if rank else clause.take_each(frozenset(["definite"]))
    if first.extreme in ("peak", "trough"):
        marks |= {"local", "a"} if "anew" in clause.links and first.role == "" else {"peaked"}
    marks |= {"always"} if clause.take("every", "stay") else set()
    if rank and rank[-1].isdigit():
        statement.rank = Figure.exactly(int(rank[-1]))
    if rank or not (clause.has("its") or first.extreme in ("peak", "trough")):
        marks.add("among")
    others = _set_value(clause, statement, spots)
    statement.since = None if rank else next(iter(clause.take_times("since")), None)
    times = span(clause, statement, context.line)
    times = _without_its_scope(statement, times)
    _imply_time(statement, clause, context)
    if context.latest and context.latest.kind not in ("rise", "fall") and context.latest.start:
        statement.guessed.update(() if statement.start or clause.has("its") else ["place"])
    if clause.has("exceed", "previous", "earlier"):
        statement.guessed.add("kind")  # "It passed its earlier peak in 2022."
    if statement.value and clause.has("not") and not statement.time:
        clause.reason = "wording"  # "It has not reached its peak of 8 since."
    if times:  # "It was highest in 2012 and 2013."
        statement.count = Figure.exactly(len(times) + 1)
    if clause.take("start") or first.role in ("than", "past"):
        statement.guessed.add("kind")  # "It began to peak in 2008."
    same = (word for word, sign in EXTREMES.items() if sign == EXTREMES[side])
    clause.take(*COPULAS, *same, "much", "total", "mean", "move")
    # "Its 5 in 2016 was not the lowest."
    if statement.value and statement.time and clause.has("not"):
        others.append(Spot("", statement.value, Token("time", "", statement.time)))
        statement.value = None
    yield statement
    for other in times:  # Its figure may be of the first time alone.
        yield statement.having(
            **other, guessed=statement.guessed | ({"kind"} if statement.value else set())
        )
    for spot in others:
        guessed = set() if spot.when else {"kind"}
        yield Statement(kind="value", value=spot.figure, time=spot.when, guessed=guessed)


def _set_value(clause: Clause, statement: Statement, extremes: list[Spot]) -> list[Spot]:
    """Gives an extreme its figure and that figure's time. Returns the other figures."""
    valued = clause.take_spots(
        lambda one: one.figure and (one.extreme or one.time or one.role not in OF_TIMES)
    )
    valued.sort(key=lambda one: not one.extreme)
    if valued:
        statement.value, statement.time = valued[0].figure, valued[0].when
    for spot in extremes:
        clause.take(str(spot.extreme))
        spot.extreme, spot.role = None, "in"
    clause.take_spots(lambda one: not (one.figure or one.time))
    return valued[1:]


def _without_its_scope(statement: Statement, others: list[Times]) -> list[Times]:
    """In "the lowest in 2016-2021 was 2, in 2019", the longer time is where it was sought."""
    times = [statement.time, *(one.get("time") for one in others)]
    if len(times) == 2 and times[0] and times[1] and not statement.start:
        inner, outer = sorted((times[0], times[1]), key=lambda one: one.stop - one.start)
        if outer.start <= inner.start and inner.stop <= outer.stop:
            statement.start, statement.time, statement.end = outer, inner, outer
            return []
    return others


def _imply_time(statement: Statement, clause: Clause, context: Context) -> None:
    marks, line = statement.qualifiers, context.line
    marks |= {"is"} if clause.has("is") else set()
    if statement.time:
        return
    is_a_remark = "is" not in marks and (clause.has("its", "reach") or statement.since)
    if edge := clause.take("start", "end"):
        statement.time = line.when(0 if edge == "start" else line.last)
        marks.add(edge)
    elif context.latest and context.reached and is_a_remark and not statement.start:
        statement.time = context.reached.when  # "to 4.98 in October, its highest since 2007"
        marks.add("aside")


def plain(clause: Clause, context: Context) -> Iterator[Statement]:
    """A clause that has figures, and no verb but "was", "reached", "averaged" and the like."""
    kind, edge = clause.take("mean", "total"), clause.take("start", "end")
    is_said = bool(edge or clause.has(*COPULAS) or clause.says("past", "not"))
    marks = {"reach"} if clause.has("reach", "exceed") or clause.says("past") else set()
    marks |= clause.take_each(frozenset(["first"])) if marks else set()
    if clause.has("exceed"):
        for spot in clause.spots:
            if spot.figure and not spot.figure.bound and spot.behind != "is":
                spot.figure = spot.figure.having(hedge="over")
    clause.take(*COPULAS, "much", "slightly", "move", "every")
    is_a_size = ("by", "figure") in itertools.pairwise(one.tag for one in clause.tokens)
    if is_a_size or any(one.unit in ("fold", "points") for one in clause.figures()):
        clause.reason = "wording"
    if kind:
        first = next(one for one in clause.spots if one.figure)
        clause.spots.remove(first)
        statement = Statement(kind=kind, value=first.figure, time=first.when)
        context.spanned(clause, statement).after = None
        statement.guessed.update(["place"] if context.latest and not statement.whens() else ())
        yield statement
        yield from (one.having(kind=kind) for one in values(clause, context))
        return
    if edge == "end" and any(one.role == "at" and one.time for one in clause.spots):
        marks.add("is_last")  # "It ended at 5 in 2019."
    found, bare = list(values(clause, context)), clause.take_figures("", "at", "of", "to", "past")
    for place, one in enumerate(found):
        yield one.having(qualifiers=marks - {"is_last"} if place else marks)
    if not bare:
        times = clause.take_times("", "and") if found else []
        yield from (found[-1].having(time=when) for when in times if not when.vague)
        return
    statement = Statement(kind="value", value=bare[0], qualifiers=marks)
    others = span(clause, statement, context.line)
    if edge and not statement.whens():
        statement.time = context.line.when(0 if edge == "start" else context.line.last)
        marks.add(edge)
    elif not statement.whens() and (latest := context.latest) and "not" in latest.qualifiers:
        statement.time, is_said = latest.time, bool(latest.time)  # "not 5 in 2020, but 6"
    elif (
        not statement.whens() and "when" in clause.links and context.latest and context.latest.time
    ):
        statement.time = context.latest.time
    elif not statement.whens():
        statement.after = context.reached
        marks |= {"linked"} if context.latest else set()
    if found or "before" in statement.qualifiers or not (is_said or statement.whens()):
        statement.guessed.add("kind")
    clause.reason = clause.reason or ("wording" if len(bare) > 1 else None)
    yield from at_each(statement, others)
