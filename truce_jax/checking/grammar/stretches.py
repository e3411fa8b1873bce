"""Reads what a series kept to: a level, a range, waves or a cycle."""

from collections.abc import Iterator

from truce_jax.checking.grammar.clauses import COPULAS, EXTREMES, Clause, Spot
from truce_jax.checking.grammar.context import Context
from truce_jax.checking.grammar.points import values
from truce_jax.checking.terms.figures import Figure
from truce_jax.checking.terms.statements import Statement
from truce_jax.checking.terms.times import SECONDS
from truce_jax.checking.words.lexicon import tag_set

_PERIODS = ("hourly", "daily", "weekly", "yearly")
_MARKS = tag_set("mostly fairly overall start a excepted")


def is_told(clause: Clause) -> bool:
    bounded = any(one.role == "between" and one.figure for one in clause.spots)
    stays = clause.has("stay", "never", "steadily") and bool(clause.figures())
    stays &= not (clause.has("never") and clause.has("reach"))
    is_spanned = any(one.role in ("from", "between", "since", "until") for one in clause.spots)
    is_spanned |= clause.has("onwards")
    stays |= is_spanned and clause.has("is") and any(one.bound for one in clause.figures())
    stays |= clause.has("every") and any(one.figure and not one.time for one in clause.spots)
    return bool(
        bounded or stays or clause.has("level", "swings", "range", "there", "same", "steady")
    )


def stretch(clause: Clause, context: Context) -> Iterator[Statement]:
    dated = [one for one in clause.spots if one.figure and one.time]
    if clause.has("range") and len(dated) > 1:  # "It ranged from 2 in 2010 to 8 in 2015."
        clause.take("range", *COPULAS)
        yield from values(clause, context)
        return
    for spot in dated:
        clause.spots.append(Spot("in", None, spot.time))
        spot.time = None
    flat, swings = clause.take("level", "same", "steady"), clause.take("swings", "range")
    is_half_a_range = [one.role for one in clause.spots if one.figure] in (["from"], ["between"])
    bounds, levels = clause.take_figures("between", "and", "from", "to"), clause.take_figures()
    if len(bounds) == 1:
        levels, bounds = levels + bounds, []
    if clause.take("there") and context.reached and context.reached.value:
        levels = [context.reached.value.having(hedge="about")]
    if len(levels) > 1 or len(bounds) > 2 or is_half_a_range or (bounds and clause.has("mean")):
        clause.reason = "wording"
    marks = clause.take_each(_MARKS) | ({"tight"} if swings else set())
    marks |= {"then"} if "then" in clause.links or context.latest else set()
    manner = clause.take("slightly", "much", "sharply")
    base = Statement(kind="level", qualifiers=marks, manner=manner)
    context.spanned(clause, base, inherits="with" in clause.links)
    level = _bounded(clause, levels[0]) if levels else None
    clause.take(*COPULAS, "every", "steadily", "about", "nearly", "all", "move", "several")
    if level and level.bound:
        yield base.having(kind="range", **{"low" if level.bound > 0 else "high": level})
    elif level or (flat and not (bounds and swings)):
        exact = level and not (level.hedge or swings) and (flat != "level" or "mostly" in marks)
        own = marks | {"swings"} if swings else marks
        if level and base.time and not (base.start or base.after):
            base.guessed.add("place")  # Since when has it "remained at 5"?
        yield base.having(kind="constant" if exact else "level", value=level, qualifiers=own)
    if bounds:
        low, high = sorted(bounds[:2], key=lambda one: one.value)
        own = marks | {"aside"} if level else marks
        yield base.having(kind="range", low=low, high=high, qualifiers=own)
    elif swings and not level:
        yield base.having(kind="swings")


def _bounded(clause: Clause, figure: Figure) -> Figure:
    """As in "it never went above 5" and "it never exceeded 5"."""
    bound = 1 if clause.has("exceed") else figure.bound
    if bound and clause.take("never", "not"):
        return figure.not_passed(bound)
    return figure.having(hedge="over") if clause.has("exceed") else figure


def waves(clause: Clause, context: Context) -> Iterator[Statement]:
    clause.take("peak", "move", "a", "another")
    for spot in clause.take_spots(lambda one: one.figure and one.time):
        marks = {"local", "aside", "wave"}
        yield Statement(kind="highest", value=spot.figure, time=spot.when, qualifiers=marks)
    if counts := clause.take_figures("", "until"):
        low, high, *_ = *clause.take_figures(), None, None
        marks = {"tight", *clause.take_each(_MARKS)}
        statement = Statement(kind="range", count=counts[0], low=low, high=high, qualifiers=marks)
        yield context.spanned(clause, statement)


def cycle(clause: Clause, context: Context) -> Iterator[Statement]:
    if clause.take("cycle"):
        named = (one.value for one in clause.tokens if one.tag == "named" and one.value in _PERIODS)
        period, length = clause.take(*_PERIODS) or next(named, None), clause.value("duration")
        clause.take("about", "a", "is")
        value = length and Figure.exactly(length[0] * SECONDS.get(length[1], 1), 0.05)
        statement = Statement(kind="cycle", period=period, value=value, qualifiers={"aside"})
        yield context.spanned(clause, statement).having(after=None)
    turns: list[Statement] = []  # "usually highest in May, at about 5, and lowest on Mondays"
    for token in clause.tokens:
        if token.tag in EXTREMES:
            kind = "usually_highest" if EXTREMES[token.tag] > 0 else "usually_lowest"
            turns.append(Statement(kind=kind, qualifiers={"aside"}))
        elif turns and token.tag == "part":
            turns[-1].part = token.value
        elif turns and token.tag == "figure":
            turns[-1].value = token.value
    if turns:
        clause.take_spots(lambda one: not one.time)
        clause.take(*EXTREMES, "usually", "part", "is", "about")
    yield from turns
