"""Finds the points that a clause quotes, though the rest of its wording is not understood.

A figure of many digits that stands with a date is meant as a value, whatever is argued from it.
"""

import contextlib
import itertools
from collections.abc import Iterator

from truce_jax.checking.grammar.clauses import WAYS, Clause, Spot
from truce_jax.checking.terms.figures import TRUE, Figure
from truce_jax.checking.terms.lines import Line, Unchecked
from truce_jax.checking.terms.statements import Statement
from truce_jax.checking.terms.times import When
from truce_jax.checking.words.lexicon import tag_set
from truce_jax.checking.words.tokens import NO_TOKEN, Token

_OF_A_SPAN = tag_set("from to since until between after before than")
_OF_A_SIZE = tag_set("move more less").union(WAYS)
_NOT_ASSERTED = tag_set("hearsay forecast rate")
_NO_POINT = _NOT_ASSERTED | tag_set("not never unsure mean share usually axis")
_DENIALS = frozenset([("is", "not"), ("is", "unsure")])  # "The 5.25 of 2010 is not right."
_NEAR = 3  # tokens after a figure that may still disown it, as in "5.25% in 2010, as claimed"


def quoted(
    clause: Clause, sentence: list[Token], line: Line, *, titled: bool
) -> Iterator[Statement]:
    """A figure with no date beside it has that of the sentence, if there is just one."""
    pairs = itertools.pairwise([NO_TOKEN, *sentence])
    times = [(one.value, link.tag) for link, one in pairs if one.tag in ("time", "relative")]
    only = times[0][0] if len(times) == 1 and times[0][1] not in _OF_A_SPAN else None
    for spot in clause.unread().spots:
        when = spot.when if spot.time or spot.extreme or spot.role in _OF_A_SPAN - {"to"} else only
        if spot.figure and isinstance(when, When) and _is_asserted(spot, clause.tokens, titled):
            others = [one for one, _ in times if isinstance(one, When) and one != when]
            if _may_be_a_value(spot.figure, others, line):
                yield Statement(kind="value", time=when, value=spot.figure)


def _is_asserted(spot: Spot, tokens: list[Token], titled: bool) -> bool:
    """As a level of the whole series. Beside a short name, an unknown word narrows it."""
    place = next(n for n, one in enumerate(tokens) if one.value is spot.figure)
    before = {one.tag for one in tokens[:place]}
    after = [one.tag for one in tokens[place + 1 :]]
    beside = before if spot.role == "of" else {spot.behind, *after[:1]}
    is_a_size = spot.role == "by" or (spot.role in ("", "of") and beside & _OF_A_SIZE)
    is_denied = _DENIALS.intersection(itertools.pairwise(after))
    is_disowned = before & _NO_POINT or _NOT_ASSERTED.intersection(after[:_NEAR])
    is_narrowed = not titled and "word" in before.union(itertools.takewhile("comma".__ne__, after))
    return not (is_a_size or is_denied or is_disowned or is_narrowed)


def _may_be_a_value(figure: Figure, others: list[When], line: Line) -> bool:
    """Not if it is the value at one of the sentence's other times, to which it may belong."""
    try:
        figure = line.own(figure)
    except Unchecked:
        return False
    for when in others:
        with contextlib.suppress(Unchecked):
            if figure.fit(line.at(line.closest(figure, line.rows(when))[0])) == TRUE:
                return False
    return figure.unit not in ("points", "fold") and line.may_have(figure)
