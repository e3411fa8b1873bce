"""A clause's verb chooses how the rest of it is read. Nothing here looks at the data's values."""

from collections.abc import Iterator

from truce_jax.checking.grammar import moves, points, stretches
from truce_jax.checking.grammar.clauses import COPULAS, EXTREMES, RANKS, WAYS, Clause
from truce_jax.checking.grammar.context import Context, span
from truce_jax.checking.terms.statements import OF_TABLES, STANDINGS, Statement

_STRICT = ("over", "under")


def statements_of(clause: Clause, context: Context) -> list[Statement]:
    """Whatever stays in the clause's `tags` and `spots` was not understood."""
    context.enter(clause)
    statements = list(_read(clause, context))
    for one in statements:
        one.reason = one.reason or clause.reason
    if statements and (denial := clause.take("not", "never")):
        for one in statements:
            if one.kind == statements[0].kind:
                _deny(one, denial)
    context.leave(statements)
    return statements


def _deny(statement: Statement, denial: str) -> None:
    figure = statement.value
    if "until" in statement.qualifiers:
        statement.reason = "wording"  # "It did not pass 5 until 2020" says that it then did.
    elif statement.kind == "value" and statement.time and figure and figure.hedge in _STRICT:
        statement.value = figure.not_passed(figure.bound)
        statement.qualifiers.discard("reach")
    else:
        statement.qualifiers |= {"not", denial}


def _read(clause: Clause, context: Context) -> Iterator[Statement]:
    verbs, latest = set(clause.verbs()), context.latest
    goes_on_a_cycle = latest and latest.kind == "cycle" and "with" in clause.links
    if "likewise" in clause.links and latest:
        yield _likewise(clause, context, latest)
    elif kind := clause.take(*OF_TABLES, "odd", "sum", "leaves_out", "empty", "single", "zeros"):
        clause.take("is", "its")
        count, of, *_ = *clause.take_figures(), None, None
        yield Statement(kind=kind, count=count if kind != "single" else None, of=of)
        yield from points.values(clause, context)
    elif standing := clause.take(*STANDINGS):
        clause.take(*COPULAS)
        yield from points.values(clause, context)
        now = context.now(clause).when
        yield Statement(kind="standing", manner=standing, time=now, qualifiers={"aside"})
    elif clause.take("gap"):
        yield context.spanned(clause, Statement(kind="gap", qualifiers={"aside"}))
    elif clause.has("cycle", "usually", "part") or goes_on_a_cycle or context.is_in_a_cycle(clause):
        yield from stretches.cycle(clause, context)
    elif clause.take("trendless") or (clause.has("not") and clause.has("trend")):
        clause.take("is", "not", "trend")
        yield context.spanned(clause, Statement(kind="trendless"), inherits=True)
    elif clause.take("wave") or (latest and "wave" in latest.qualifiers and clause.has("another")):
        yield from stretches.waves(clause, context)
    elif verbs & WAYS.keys() or ("move" in verbs and clause.figures()):
        yield from moves.move(clause, context)
    elif verbs & {*RANKS, *EXTREMES}:
        yield from points.extreme(clause, context)
    elif "same" in verbs and (
        clause.says("than") or not clause.has("stay", "fairly", "about", "nearly")
    ):
        yield from moves.move(clause, context)
    elif stretches.is_told(clause):
        yield from stretches.stretch(clause, context)
    elif clause.figures():
        yield from points.plain(clause, context)


def _likewise(clause: Clause, context: Context, latest: Statement) -> Statement:
    """Another series did as the last did, as in "Tea was 5 in 2019, and Coffee 7"."""
    marks = latest.qualifiers & {"among", "only_among", "aside"}
    statement = Statement(kind=latest.kind, qualifiers=marks)
    if latest.kind in ("rise", "fall") or len(clause.figures()) > 1:
        moves.set_ends(clause, statement)
    else:
        statement.value = next(iter(clause.figures()), None)
        for spot in clause.spots:
            spot.figure = None
        clause.take_spots(lambda one: not one.time)
    span(clause, statement, context.line)
    if not statement.whens():
        statement.start, statement.time, statement.end = latest.start, latest.time, latest.end
    if "counted" in latest.qualifiers or "example" in latest.qualifiers:
        statement.qualifiers.add("example")
        if statement.kind in ("highest", "lowest") and statement.time:  # of the shared span alone
            statement.start = statement.end = statement.time
        elif statement.kind in ("highest", "lowest") and statement.start and statement.end:
            statement.time = statement.start.through(statement.end)
    return statement
