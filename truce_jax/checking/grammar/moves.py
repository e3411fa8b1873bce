"""Reads rises and falls: their ends, their sizes and their manner."""

import itertools
from collections.abc import Iterator

from truce_jax.checking.grammar.clauses import COPULAS, EXTREMES, WAYS, Clause, Spot
from truce_jax.checking.grammar.context import Context, at_each, span
from truce_jax.checking.grammar.points import OF_TIMES, record
from truce_jax.checking.terms.figures import HEDGES, Figure
from truce_jax.checking.terms.statements import Reached, Statement
from truce_jax.checking.words.lexicon import tag_set

_FACTORS = {"doubled": 2, "tripled": 3, "quadrupled": 4, "halved": 2}
_NAMED_FACTOR = 0.05  # "Doubled" is within this share of 2.
_KINDS = {1: "rise", -1: "fall", 0: "move"}
_MANNERS = tag_set(
    "sharply much slightly steadily steady slowly faster slower further unevenly accelerating "
    "slowing compounding"
)
_SHAPES = tag_set("jump drop spike dip")
_COMPARES = tag_set("higher lower")
_MARKS = tag_set(
    "overall trending several mostly mean like median a another fairly incomplete as_far_as start "
    "yearly_change last_step"
)
_PLACE = ("start", "time", "end", "from_", "to", "after")
_OF_THE_WHOLE = tag_set("overall trending")


def move(clause: Clause, context: Context) -> Iterator[Statement]:
    statement = _verb(clause)
    marks, records = statement.qualifiers, [one for one in clause.spots if one.extreme]
    further = set_ends(clause, statement)
    has_a_record = records and statement.end and not statement.start
    since = next(iter(clause.take_times("since")), None) if has_a_record else None
    if any(one.fronted and one.role in ("from", "between") for one in clause.spots):
        marks.add("framed")
    if clause.take("rate") and statement.is_sized():
        clause.reason = "wording"  # "by 5 a year"
    others = span(clause, statement, context.line)
    _imply(statement, clause, context)
    context.began = (
        Reached(statement.start, statement.from_) if statement.start else statement.after
    )
    context.moved = statement if statement.whens() else context.moved
    clause.take(*COPULAS, "total", "all")
    if others and statement.kind.startswith("largest"):
        statement.guessed.add("kind")  # It cannot be the largest at each of them.
    if not statement.time:  # "In 2012 and 2016 it rose to 10."
        others = [{"end": one["time"]} if "time" in one else one for one in others]
    yield from at_each(statement, others)
    for spot in records:
        is_the_start = spot.role in ("from", "than", "past")
        when = spot.when or (statement.start if is_the_start else statement.end or statement.time)
        if is_the_start and not when:
            marks.add("from_peak" if EXTREMES[str(spot.extreme)] > 0 else "from_low")
        found = record(clause, context, spot, when).having(since=since)
        found.guessed.update(() if spot.when or spot.figure else ["place"])
        if when or spot.figure:
            yield found
    for spot in further:
        after = Reached(statement.end or statement.time, statement.to)
        statement = Statement(kind=statement.kind, to=spot.figure, end=spot.when, after=after)
        statement.qualifiers = marks & _SHAPES
        statement.guessed.update(() if spot.role == "to" else ["kind"])
        yield statement


def _verb(clause: Clause) -> Statement:
    """All that the clause says apart from its figures and times."""
    verbs = clause.verbs()
    ways = [verb for verb in verbs if verb in WAYS]
    if len({WAYS[one] for one in ways}) > 1 or clause.has("level", "swings", "range"):
        clause.reason = "wording"  # "The rate of decline has increased."
    verb = ways[0] if ways else "move"
    clause.take(*ways, "move")
    kind = "unchanged" if clause.take("same") else _KINDS[WAYS.get(verb, 0)]
    statement = Statement(kind=kind, manner=clause.take(*_MANNERS), period=clause.value("every"))
    marks = statement.qualifiers
    marks |= clause.take_each(_MARKS) | set(ways) & (_SHAPES | {"multiplied"}) | {verb} & _COMPARES
    marks |= {"fairly"} if kind == "unchanged" and clause.take("about", "nearly") else set()
    names = sum(one.tag == "name" for one in clause.tokens)
    more = clause.take("more", "less")
    if names > 1 and statement.manner in ("faster", "slower"):
        more, statement.manner = statement.manner, None
    if rank := _rank(clause, verbs[: verbs.index(verb)] if verb in verbs else []):
        statement.kind = f"{rank}_{kind}"
        marks |= {"among"} if names and not clause.has("its") else set()
    elif more and names:
        statement.kind = f"{'largest' if more in ('more', 'faster') else 'smallest'}_{kind}"
        marks.add("among")
    elif more:
        clause.reason = "wording"
    if named := next((one for one in ways if one in _FACTORS), None):
        factor = Figure.exactly(_FACTORS[named], _NAMED_FACTOR, unit="named")
        statement.factor = factor.having(hedge=clause.take(*HEDGES))
    return statement


def _rank(clause: Clause, earlier_verbs: list[str]) -> str | None:
    """As in "the largest rise" and "rose the most"."""
    words = {"largest", "smallest", *{"highest", "lowest"}.intersection(earlier_verbs)}
    spots = [one for one in clause.spots if one.extreme in words]
    if not (clause.take("steepest") or spots):
        return None
    least = any(EXTREMES[str(one.extreme)] < 0 for one in spots)
    for spot in spots:
        clause.take(str(spot.extreme))
        spot.extreme, spot.role = None, "by" if spot.figure else "in"
    clause.take_spots(lambda one: not (one.figure or one.time or one.extreme))
    return "smallest" if least else "largest"


def set_ends(clause: Clause, move: Statement) -> list[Spot]:
    """Sets a move's two ends and its sizes. Returns the further points that it went to."""
    further, compares = [], bool(move.qualifiers & _COMPARES)
    for spot in list(clause.spots):
        figure, role = spot.figure, spot.role
        is_its_base = compares and role in ("past", "on", "to", "of") and not spot.fronted
        if figure and _is_a_size(spot, figure, compares=compares):
            if not _set_size(move, spot, figure):
                continue
        elif role in ("from", "than") or (is_its_base and not move.start):
            is_just_a_time = role == "from" and not (figure or spot.extreme or compares)
            if is_just_a_time or move.from_ or (move.start and spot.when):
                continue
            move.from_, move.start = figure, spot.when or move.start
            move.qualifiers |= {"than"} if compares or role == "than" else set()
        elif not (figure or spot.extreme) or (
            role in OF_TIMES and not (role == "in" and spot.time)
        ):
            continue
        elif move.to or (spot.extreme and move.end and spot.when):
            further += [spot] if figure and not spot.extreme else []
        else:
            move.to, move.end = figure, spot.when or move.end
            move.guessed.update(["change"] if move.change and spot.behind == "figure" else ())
            move.guessed.update(() if role in ("to", "until", "past") else ["to"])
        clause.spots.remove(spot)
    return further


def _is_a_size(spot: Spot, figure: Figure, *, compares: bool) -> bool:
    is_a_share = figure.unit == "%" and spot.behind == "" and not spot.time  # "5% growth"
    is_placed = not spot.fronted or spot.behind == "a" or is_a_share or (compares and not spot.time)
    is_bare = spot.role in ("", "of") and not spot.extreme and is_placed
    return figure.unit in ("points", "fold") or spot.role == "by" or is_bare


def _set_size(move: Statement, spot: Spot, figure: Figure) -> bool:
    name = {"%": "percent", "fold": "factor"}.get(figure.unit or "", "change")
    name = "factor" if "multiplied" in move.qualifiers else name
    if getattr(move, name) and name != "factor":
        return False
    setattr(move, name, figure)
    follows_the_verb = spot.behind in ("a", *WAYS, *_MANNERS)
    follows_the_verb &= spot.role == "of" or figure.hedge not in ("nearly", "just_over")
    has_a_unit = figure.unit in ("%", "points", "fold")
    is_set_apart = spot.role == "of" or spot.behind == "comma" or move.qualifiers & _COMPARES
    if not (spot.role == "by" or follows_the_verb or (has_a_unit and is_set_apart)):
        move.guessed.add(name)  # It may be a level, or the 8 of "grade 8".
    move.time = spot.when or move.time
    return True


def _imply(move: Statement, clause: Clause, context: Context) -> None:
    """Fills in the ends of a move from the clauses before it."""
    latest, marks = context.latest, move.qualifiers
    _place_its_time(move)
    if latest and "peaked" in latest.qualifiers:  # "It peaked in 2019, then fell."
        latest.qualifiers.add("local")
    if "last_step" in marks and context.line.last > 0:
        move.start = context.line.when(context.line.last - 1)
    if "than" in marks or (marks & _COMPARES and (move.start or move.from_) and not move.end):
        if not (move.end or move.to):
            end = Reached(context.line.when(context.line.last))
            move.end, move.to = context.now(clause) if latest else end
            marks.add("aside")
        marks.add("than")
    elif latest and not (move.whens() or move.to or move.from_):
        _restate(move, clause, latest)
        is_placed = "then" in clause.links or marks & {"aside", "overall"}
        move.guessed.update(() if is_placed else ["place"])
        if {latest.kind, move.kind} == {"rise", "fall"} and "then" in clause.links:
            _turn(latest, move)
    elif not (move.whens() or move.to or move.from_ or marks & _OF_THE_WHOLE):
        _refer_back(move, clause, context)
    if not (move.start or move.after or "overall" in marks):
        move.after = context.reached
    move.previous = context.began
    marks |= clause.links & {"when"}
    marks |= {"linked"} if context.is_linked(clause) else set()
    if clause.links & {"then", "except"} or (latest and latest.kind != "value"):
        marks.add("then")


def _place_its_time(move: Statement) -> None:
    """The time in "in 2019 it rose to 5", or in "it had halved by 1980", is the move's end."""
    time, marks = move.time, move.qualifiers
    if not time or move.kind.startswith(("largest", "smallest")):
        return
    if move.end or (move.start and time.start < move.start.start and "than" not in marks):
        move.guessed.add("kind")
    elif move.to or move.start or move.from_ or "by" in marks:
        move.end, move.time = time, None


def _refer_back(move: Statement, clause: Clause, context: Context) -> None:
    """A bare move, as in "the fall was sharp", may be one that the text has told, or will."""
    tags, told = [one.tag for one in clause.tokens], context.moved
    is_the_subject = any(way in WAYS and verb == "is" for way, verb in itertools.pairwise(tags))
    if is_the_subject and told and told.kind == move.kind:
        for name in _PLACE:
            setattr(move, name, getattr(told, name))
        move.qualifiers.add("aside")
    if is_the_subject or told or not clause.says("it", "name", "named", "a"):
        move.guessed.add("place")


def _turn(first: Statement, second: Statement) -> None:
    """In "from 2010 to 2020 it rose and then fell", the rise is of an unknown part."""
    is_open = not (first.whens() or first.to or first.qualifiers & _OF_THE_WHOLE)
    if is_open or ("framed" in first.qualifiers and not first.to):
        first.guessed.add("place")
    if is_open and not first.after:
        first.qualifiers.add("to_turn")
        second.qualifiers.add("from_turn")


def _restate(move: Statement, clause: Clause, latest: Statement) -> None:
    """A move with no ends may only say more of the last statement."""
    marks, sized = move.qualifiers, move.is_sized()
    describes = "with" in clause.links and (marks & _OF_THE_WHOLE or move.manner)
    if not (clause.links <= {"comma", "with"} and (sized or describes or clause.has("not"))):
        return
    if latest.kind == "value" and sized:
        move.time = latest.time  # "It was 5 in 2019, up 3%."
        marks.add("aside")
    elif latest.kind in (move.kind, "move") or (
        latest.kind in ("rise", "fall") and (clause.has("not") or ("a" in marks) == sized)
    ):
        for name in _PLACE:
            setattr(move, name, getattr(latest, name))
        marks |= {"aside", *latest.qualifiers & {"than"}}
        move.guessed |= latest.guessed
