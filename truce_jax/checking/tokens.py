"""A sentence as tagged tokens: names, phrases of the lexicon, figures, dates and other words."""

import dataclasses
import re
from typing import Any

from truce_jax.checking.figures import HEDGES, Figure
from truce_jax.checking.lexicon import Lexicon, folded, longest
from truce_jax.checking.lines import Line
from truce_jax.checking.names import Names, stem
from truce_jax.checking.times import SECONDS, moment, parts_in

UNITS = frozenset([*SECONDS, "row"]) - {"half"}
_FIGURE_UNITS = {"percent": "%", "points": "points", "fold": "fold"}
_SHARES = {"half": 50, "third": 100 / 3, "quarter_share": 25}
_BEFORE_A_VALUE = frozenset(["from", "to", "by", "at", "is", "reach", "of"])
# A name's own word is no claim beside another of its words, as in "GDP growth".
_OF_NAMES = frozenset(
    ["rise", "fall", "gain", "peak", "trough", "highest", "lowest", "largest", "smallest", "level", "move", "mean", "total", "range", "unsure", "higher", "lower", "much", "slightly", "start", "end", "cycle", "wave", "all", "both", "first", "last", "next", "yearly", "monthly", "daily", "weekly", "hourly", "series", "cause", "forecast", "hearsay", "not", "others", "over", "under", "above", "below", "percent", "each", "overall", "lead", "same", "steady", "swings", "stay", "reach"]
)
_MEASURES = frozenset(["mean", "total", "move", "percent", "unsure", "yearly", "daily", "weekly", "hourly"])
_MAY_BE_A_YEAR = re.compile(r"[12]\d{3}")


@dataclasses.dataclass(slots=True)
class Token:
    """Beside the lexicon's tags there are `name`, `named` (a part of one), `figure`, `duration`,
    `date` (which `dating` makes a `time`), and `word` for any word that is not known."""

    tag: str
    text: str = ""  # as it was written
    value: Any = None


def tokens_of(sentence: str, lexicon: Lexicon, names: Names, line: Line) -> list[Token]:
    return _with_figures(_tagged(sentence, lexicon, names, line), line)


def _tagged(sentence: str, lexicon: Lexicon, names: Names, line: Line) -> list[Token]:
    atoms = list(lexicon.atoms.finditer(folded(sentence)))
    words, tokens, place = [atom[0] for atom in atoms], [], 0
    steps = folded(line.series.time_column or "") if not line.dated else ""
    while place < len(atoms):
        atom, word = atoms[place], words[place]
        stop, tag = longest(lexicon.phrases, words, place)
        name_stop, number = longest(names.trie, words, place)
        text = sentence[atom.start() : atoms[max(stop, name_stop, place + 1) - 1].end()]
        token = Token(tag or "word", text)
        in_name = word in names.words and not names.words.isdisjoint(
            set(words[max(place - 1, 0) : place + 2]) - {word} - lexicon.phrases.keys()
        )
        if name_stop > stop or (name_stop == stop > place and names.is_spelt(number, text)):
            token, stop = Token("name", text, number), name_stop
        elif stop > place + 1:
            pass
        elif atom.lastgroup == "time" and _is_a_date(word, text, tag, lexicon):
            token = Token("date", text, parts_in(atom, lexicon.ordinals))
        elif atom.lastgroup == "number":
            figure = Figure.read(word, lexicon.decimal_mark)
            is_named = (
                in_name
                and not _MAY_BE_A_YEAR.fullmatch(word)
                and tokens
                and tokens[-1].tag == "named"
            )
            token = Token("named" if is_named else "figure" if figure else "word", text, figure)
        elif word.removesuffix("s") in lexicon.weekdays:
            token = Token("day_name", text, lexicon.weekdays.index(word.removesuffix("s")))
        elif word == steps:
            token.tag = "row"
        elif tag is None and word in lexicon.counts:
            token = Token("figure", text, Figure(lexicon.counts[word], 1, 1))
        elif tag in _OF_NAMES and (in_name or (tag in _MEASURES and word in names.words)):
            token = Token("named", text, tag)
        elif tag is None and (stem(word) in names.stems or word in names.units):
            token.tag = "named"
        elif tag is None and (atom.lastgroup is None or len(word) == 1):
            token.tag = "forecast" if word == "?" else "filler"
        elif word in names.words and tag in ("it", "filler") and len(word) > 4:
            token.tag = "named"
        if token.tag != "filler":
            tokens.append(token)
        place = max(stop, place + 1)
    return tokens


def _is_a_date(word: str, text: str, tag: str | None, lexicon: Lexicon) -> bool:
    """A month that stands alone must be written in full, and "may" with a capital."""
    if not word.isalpha():
        return True
    return word in lexicon.months and (tag is None or text[0].isupper())


def _with_figures(tokens: list[Token], line: Line) -> list[Token]:
    """Each number takes in its hedge, scale and unit, or else becomes a year or a duration."""
    done: list[Token] = []
    tags, place = [token.tag for token in tokens] + [""] * 4, 0
    while place < len(tokens):
        token, place = tokens[place], place + 1
        before = done[-1].tag if done else ""
        if token.tag in _SHARES and tags[place] != "of":
            token = Token("figure", token.text, Figure(_SHARES[token.tag], 5, 5, unit="%"))
        elif token.tag == "twice":
            token = Token("figure", token.text, Figure(2, 0.2, 0.2, unit="fold"))
        elif token.tag == "a" and tags[place] in UNITS:
            token = Token("figure", token.text, Figure(1, 1, 1))
        if token.tag != "figure":
            done.append(token)
            continue
        figure, first = token.value, place
        if tags[place].startswith("scale_"):
            power = int(tags[place].removeprefix("scale_"))
            figure, place = figure.times(10.0**power, power=figure.power + power), place + 1
        ahead = place + (tags[place] == "to" and tokens[place].text == "-")
        if tags[ahead] in _FIGURE_UNITS or tokens[min(ahead, len(tokens) - 1)].value == "percent":
            figure, place = figure.having(unit=_FIGURE_UNITS.get(tags[ahead], "%")), ahead + 1
        hedged = before in HEDGES or before in ("above", "below")
        role = done[-2].tag if hedged and len(done) > 1 else before
        if before == "each":  # "per 1,000 people"
            done.pop()
            continue
        if place == first and before == "row":
            done[-1] = Token("date", token.text, ({"row": figure.value}, "row"))
            continue
        if place == first and _is_a_year(token.text, role, tokens[place : place + 2], line):
            if token.text[0] == "-":
                done.append(Token("to", "-"))
            done.append(Token("date", token.text, ({"year": abs(int(figure.value))}, "year")))
            continue
        ahead += tags[ahead] in ("last", "first")  # "les cinq dernières années"
        if (
            place == first
            and tags[ahead] in UNITS
            and not _is_a_value(role, done, tags[ahead + 1 :][:2])
        ):
            if ahead > place and tags[ahead - 1] != "to":
                done.append(tokens[ahead - 1])
            done.append(Token("duration", token.text, (figure.value, tags[ahead])))
            place = ahead + 1
            continue
        place += place == first and tags[place] in UNITS  # "rose by 5 years"
        if hedged:
            hedge = done.pop()
            figure = figure.having(
                hedge={"above": "over", "below": "under"}.get(hedge.tag, hedge.tag)
            )
            if hedge.tag in ("above", "below"):
                done.append(Token("past", hedge.text))
        if done and done[-1].tag == "factor":
            done.pop()
            figure = figure.having(unit="fold")
        _share_scale(done, figure)
        done.append(Token("figure", token.text, figure))
    return done


def _is_a_year(text: str, role: str, following: list[Token], line: Line) -> bool:
    """Tells "rose in 2000" from "reached 2000 in 2014"."""
    if not _MAY_BE_A_YEAR.fullmatch(text.removeprefix("-")):
        return False
    number = abs(int(text))
    if role in ("in", "since", "until", "after", "before", "year", "early", "mid", "late"):
        return True
    size = 10**line.power
    may_be_a_value = any(line.low / 2 <= one <= 2 * line.high for one in (number, number / size))
    if (
        len(following) == 2
        and following[0].tag in ("in", "on")
        and following[1].tag in ("figure", "date")
    ):
        return not (may_be_a_value or role in ("at", "is", "reach", "to", "from"))
    if not line.dated:
        return not may_be_a_value
    first, last = (moment(line.places[end]).year for end in (0, -1)) if line.last >= 0 else (0, 0)
    if first - 5 <= number <= last + 5:
        return not (may_be_a_value and role in ("at", "is", "reach"))
    return not may_be_a_value and 1800 <= number <= 2100 and role not in ("at", "is", "reach")


def _is_a_value(role: str, done: list[Token], following: list[str]) -> bool:
    """Tells "rose to 80 years" from "rose for 8 years"."""
    relative = following[0] in ("earlier", "then") or (
        following[0] == "before" and following[1] not in ("rise", "fall", "drop")
    )
    return role in _BEFORE_A_VALUE and not relative and all(one.tag != "cycle" for one in done[-3:])


def _share_scale(done: list[Token], figure: Figure) -> None:
    """In "between 2.5 and 3 million", both are millions."""
    if len(done) > 1 and done[-1].tag in ("and", "to") and done[-2].tag == "figure":
        earlier, size = done[-2].value, abs(figure.value) / 10.0**figure.power
        if figure.power and not earlier.power and size / 30 <= abs(earlier.value) <= 30 * size:
            earlier = earlier.times(10.0**figure.power, power=figure.power)
        done[-2].value = earlier.having(unit=earlier.unit or figure.unit)
