"""The moments and moves that a person's description of a series names, in English or French."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from narrative.claims.series import NEAR
from narrative.data.series import Series
from narrative.reading.values.time_shapes import plain_word
from truce_jax.claims.keywords import Labeller
from truce_jax.claims.patterns import PATTERNS
from truce_jax.data.moments import Span, marked

# The keywords of captions, which are English and mostly in the present tense, lack these.
_MORE_KEYWORDS = {
    "increase": "grew, went up, gone up, soar*, surg*, doubled, tripled, recover*, "
    "augment*, hausse, monte*, remont*, grimp*, bondi*, croissance, progresse*",
    "decrease": "went down, gone down, shr*, halved, plung*, "
    "baiss*, diminu*, chut*, recul*, decroi*",
    "flat": "constant, static, level* off, level* out, held near, stay* at, remain* at, constante",
    "volatile": "varie*",
}
_DIRECTIONS = {"increase": 1, "decrease": -1, "flat": 0}
_LABELLER = Labeller(
    patterns=tuple(_MORE_KEYWORDS),
    locates=(),
    keywords={name: f"{PATTERNS[name].keywords}, {more}" for name, more in _MORE_KEYWORDS.items()},
)

# In these, "@3" is the fourth moment of the text, and "@" alone is a time outside the series.
_CLAUSE_END = re.compile(
    r"[,;:.!?()](?!\d)|\b(?:then|but|before|whereas|while|with|which|when|where|however|followed"
    r"|except|apart|puis|mais|avant|avec|ensuite)\b|(?<!up )\b(?:and|et)\b(?! @\d*(?! ?\w))"
)
_UNSURE = re.compile(r"\b(?:not|no|never|\w+n't|than|compared|ne|pas|jamais|sans)\b|@(?!\d)")
_BETWEEN = re.compile(
    r"@(\d+) ?(?:&|-|(?:up |through )?(?:to|until|till?|through|a|au|jusqu'\w+)) ?@(\d+)"
    r"|\b(?:from|de) [^@]*@(\d+)[^@]* (?:to|until|a) [^@]*@(\d+)"
)
_UNTIL = re.compile(r"\b(?:until|till|up to|jusqu'\w+|(?:to|a) [^@]*\b(?:in|by|at|en)) [^@]*@(\d+)")
_SINCE = re.compile(r"\b(?:since|depuis) (?:\w+ ){0,2}@(\d+)|@(\d+) onwards?")


class Move(NamedTuple):
    first: int
    last: int
    direction: int  # 1, -1, or 0 for flat


class Facts(NamedTuple):
    moments: tuple[Span, ...]  # each a first and a last row, in time order
    moves: tuple[Move, ...]
    text: str = ""


def facts_in(text: str, series: Series) -> Facts:
    """A move is given only where its words leave no doubt, and the data bears it out.

    >>> series = Series(name="load", values=np.array([1.0, 2, 5, 4, 1, 1]))
    >>> facts_in("It rose from row 0 to row 2, then fell until row 4.", series).moves
    (Move(first=0, last=2, direction=1), Move(first=2, last=4, direction=-1))
    """
    words = " ".join(plain_word(text).translate(str.maketrans("’–—@", "'-- ")).split())
    words, moments = marked(words, series)
    moves = {move for move in _moves(words, moments, len(series)) if _holds(move, series.values)}
    return Facts(tuple(sorted(set(moments))), tuple(sorted(moves)), text)


def _moves(words: str, moments: list[Span], length: int) -> Iterator[Move]:
    words = re.sub(r"\b((?:between|entre) [^@.]*@\d*) (?:and|et) (?=(?:\w+ )?@)", r"\1 & ", words)
    for sentence in re.split(r"[.!?](?!\d)", words):
        reached, opening = None, ""
        for part in filter(str.strip, _CLAUSE_END.split(sentence)):
            clause = part if "@" in part else f"{opening} {part}"
            pattern, _ = _LABELLER.meaning(re.findall(r"\w+", clause))
            named = [moments[int(number)] for number in re.findall(r"@(\d+)", clause)]
            ends = None
            if len(named) == 2 and _BETWEEN.search(clause):
                ends = named[0][0], named[1][1]
            elif len(named) == 1 and _SINCE.search(clause):
                ends = named[0][0], length - 1
            elif len(named) == 1 and reached and _UNTIL.search(clause):
                ends = reached[0], named[0][1]
            if ends and pattern in _DIRECTIONS and not _UNSURE.search(clause):
                yield Move(*ends, _DIRECTIONS[pattern])
            # As in "Between 2008 and 2010, it rose", where the comma parts a span from its verb.
            opens = re.fullmatch(r" ?(?:between|from|since|entre|de|depuis) [^@]*@.*\d ?", part)
            opening = part if opens and not pattern else ""
            reached = named[-1] if named else None if pattern else reached


def _holds(move: Move, values: np.ndarray) -> bool:
    inside = values[move.first : move.last + 1]
    inside = inside[~np.isnan(inside)]
    if len(inside) < 2:
        return False
    if move.direction:
        return bool(move.direction * (inside[-1] - inside[0]) > 0)
    return bool(np.ptp(inside) <= 2 * NEAR * (np.nanmax(values) - np.nanmin(values)))
