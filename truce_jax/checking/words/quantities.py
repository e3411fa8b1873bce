"""Each number takes in its hedge, scale and unit, or else becomes a year, a row or a duration."""

from truce_jax.checking.terms.figures import HEDGES, Figure
from truce_jax.checking.terms.lines import Line
from truce_jax.checking.terms.times import SECONDS, moment
from truce_jax.checking.words.lexicon import tag_set
from truce_jax.checking.words.tokens import MAY_BE_A_YEAR, NO_TOKEN, Token

UNITS = frozenset([*SECONDS, "row"]) - {"half"}
_FIGURE_UNITS = {"percent": "%", "points": "points", "fold": "fold"}
_SHARES = {"half": 50, "third": 100 / 3, "quarter_share": 25}
_NUMBERS = tag_set("figure twice a").union(_SHARES)
_YEARS, _MARGIN = range(1800, 2101), 5  # A number is likely a year in these, or so near the data.
_BOUNDS = {"above": "over", "below": "under"}
_BEFORE_A_YEAR = tag_set("in since until after before year early mid late")
_COUNTED = tag_set("rise fall drop jump dip spike peak trough")
_ADJECTIVES = tag_set("word vague highest lowest")


def with_quantities(tokens: list[Token], line: Line) -> list[Token]:
    done: list[Token] = []
    place, padded = 0, tokens + [NO_TOKEN] * 5
    while place < len(tokens):
        token, place = tokens[place], place + 1
        if token.tag not in _NUMBERS:
            done.append(token)
            continue
        ahead = padded[place : place + 5]
        if token.tag in _SHARES and ahead[0].tag != "of":
            token = Token("figure", token.text, Figure(_SHARES[token.tag], 5, 5, unit="%"))
        elif token.tag == "twice":
            token = Token("figure", token.text, Figure(2, 0.2, 0.2, unit="fold"))
        elif token.tag == "a" and ahead[0].tag in UNITS:
            token = Token("figure", token.text, Figure(1, 1, 1))
        if token.tag == "figure":
            place += _add_number(done, token, ahead, line)
        else:
            done.append(token)
    return done


def _add_number(done: list[Token], token: Token, ahead: list[Token], line: Line) -> int:
    """Returns how many of the tokens ahead it took in."""
    figure, taken = _with_its_unit(token.value, ahead)
    before = done[-1].tag if done else ""
    hedged = before in HEDGES or before in _BOUNDS
    role = done[-2].tag if hedged and len(done) > 1 else before
    if not taken and not figure.unit:
        if before == "row":
            done[-1] = Token("date", token.text, ({"row": figure.value}, "row"))
            return 0
        if _is_a_year(token.text, role, done, ahead, line):
            done += [Token("dash", "-")] * (token.text[0] == "-")
            done.append(Token("date", token.text, ({"year": abs(int(figure.value))}, "year")))
            return 0
        # "les cinq dernières années"
        gap = int(ahead[0].tag in ("last", "first", "dash", "running"))
        may_be_a_value = not token.text.isalpha() and _is_a_value(role, done, ahead[gap + 1 :])
        may_be_a_value |= figure.digit < 1 and line.may_have(figure)  # a life of "73.55 years"
        if ahead[gap].tag in UNITS and not may_be_a_value:
            runs = "running" in (ahead[0].tag, ahead[gap + 1].tag)  # "three years in a row"
            done += [Token("every", "", ahead[gap].tag)] * runs
            done += [one for one in ahead[:gap] if one.tag in ("last", "first")]
            done.append(Token("duration", token.text, (figure.value, ahead[gap].tag)))
            return gap + 1 + (ahead[gap + 1].tag == "running")
        nouns = [one for one in ahead[:2] if one.tag in _COUNTED and one.text.endswith("s")]
        nouns += [one for one in ahead[1:2] if one.tag in UNITS and ahead[0].tag in _ADJECTIVES]
        if nouns and figure.digit == 1 and figure.value < 10 and before not in ("to", "by", "of"):
            done.append(Token("vague", token.text))  # "two dips"
            return 0
        taken = int(ahead[0].tag in UNITS and ahead[0].tag != "week")  # "rose by 5 years"
    if hedged:
        hedge = done.pop()
        figure = figure.having(hedge=_BOUNDS.get(hedge.tag, hedge.tag))
        done += [Token("past", hedge.text)] * (hedge.tag in _BOUNDS)
    if done and done[-1].tag == "factor":
        done.pop()
        figure = figure.having(unit="fold")
    is_signed = token.text[0] in ("+-−" if before == "by" else "+" if before == "comma" else "")
    if is_signed:  # "It changed by -5", and "It was 7 (+5%)"
        way = Token("higher" if token.text[0] == "+" else "lower")
        done.insert(len(done) - (before == "by"), way)
    _share_with_the_last(done, figure, line)
    done.append(Token("figure", token.text, figure))
    if figure.unit == "fold" and role == "is" and ahead[taken].tag not in ("higher", "lower"):
        done += Token("higher"), Token("than")  # "It was three times that of 2010."
    return taken


def _with_its_unit(figure: Figure, ahead: list[Token]) -> tuple[Figure, int]:
    taken = 0
    if ahead[0].tag.startswith("scale_"):
        power = int(ahead[0].tag.removeprefix("scale_"))
        figure, taken = figure.times(10.0**power, power=figure.power + power), 1
    place = taken + (ahead[taken].tag == "dash")
    if ahead[place].tag == "thirds":
        return Figure(figure.value * _SHARES["third"], 5, 5, unit="%"), place + 1
    if ahead[place].tag in _FIGURE_UNITS or ahead[place].value == "percent":
        return figure.having(unit=_FIGURE_UNITS.get(ahead[place].tag, "%")), place + 1
    return figure, taken


def _is_a_year(text: str, role: str, done: list[Token], ahead: list[Token], line: Line) -> bool:
    """Tells "rose in 2000" from "reached 2000 in 2014"."""
    if not MAY_BE_A_YEAR.fullmatch(text.removeprefix("-")):
        return False
    is_dated = ahead[0].tag in ("in", "on") and ahead[1].tag in ("figure", "date")
    if role in _BEFORE_A_YEAR and not (role == "until" and is_dated):  # "jusqu'à 2000 le 3 mai"
        return True
    number = abs(int(text))
    least, most = max(line.low / 2, line.high / 100), 2 * line.high
    may_be_a_value = least <= number <= most or least <= number / 10**line.power <= most
    if is_dated:
        return not (may_be_a_value or role in ("at", "is", "reach", "to", "from"))
    is_paired = ahead[0].tag in ("and", "to") and ahead[1].tag == "figure"
    if is_paired and may_be_a_value and ahead[1].value.value > _YEARS[-1]:
        return False  # "between 2000 and 6000"
    if not line.dated or line.last < 0:
        return not may_be_a_value
    is_said_to_be = role in ("at", "is", "reach") and all(one.tag != "year" for one in done[-8:])
    if moment(line.places[0]).year - _MARGIN <= number <= moment(line.places[-1]).year + _MARGIN:
        return not (may_be_a_value and is_said_to_be)
    return number in _YEARS and not (may_be_a_value or is_said_to_be or role in ("total", "mean"))


def _is_a_value(role: str, done: list[Token], ahead: list[Token]) -> bool:
    """Tells "rose to 80 years" from "rose for 8 years"."""
    relative = ahead[0].tag in ("earlier", "then") or (
        ahead[0].tag == "before" and ahead[1].tag not in ("rise", "fall", "drop")
    )
    is_after_a_role = role in ("from", "to", "by", "at", "is", "reach", "of")
    return is_after_a_role and not relative and all(one.tag != "cycle" for one in done[-3:])


def _share_with_the_last(done: list[Token], figure: Figure, line: Line) -> None:
    """In "between 2.5 and 3 million", both are millions. In "500 or 12%", the two are one size."""
    if len(done) < 2 or done[-2].tag not in ("figure", "named", "word", "comma"):
        return
    if done[-1].tag == "or" and figure.unit == "%":
        earlier = next((one.value for one in reversed(done[-4:]) if one.tag == "figure"), None)
        if earlier and earlier.unit != "%":
            done[-1] = Token("comma", done[-1].text)
    elif done[-1].tag in ("and", "to", "dash") and done[-2].tag == "figure":
        earlier, size = done[-2].value, abs(figure.value) / 10.0**figure.power
        is_alike = size / 30 <= abs(earlier.value) <= max(min(30 * size, 999), 2 * size)
        is_alike &= not (line.low <= earlier.value <= line.high and figure.value <= line.high)
        is_bare = not (earlier.power or earlier.unit in _FIGURE_UNITS.values())
        if figure.power and is_alike and is_bare:
            earlier = earlier.times(10.0**figure.power, power=figure.power)
        done[-2].value = earlier.having(unit=earlier.unit or figure.unit)
