"""Makes a sentence's dates and durations into times, filling in what earlier ones have said."""

import itertools
import re

from truce_jax.checking.terms.lines import Line
from truce_jax.checking.terms.times import PARTS, SECONDS, Parts, When, moment, moved
from truce_jax.checking.words.lexicon import tag_set
from truce_jax.checking.words.quantities import UNITS
from truce_jax.checking.words.tokens import NO_TOKEN, Token

_THIRDS = ("early", "mid", "late")
_RECENT = 0.25  # of the series: what "recently" and "at first" speak of
_SHIFTS = {"previous": -1, "last": -1, "earlier": -1, "before": -1, "next": 1, "then": 1}
_FOLDED = {*UNITS, *_SHIFTS, *tag_set("time duration opening now recently initially eve that_time")}
_GLOSSED = tag_set("now opening first last next previous")
_GLOSS = re.compile(r"(?:(?:it|named|word|year|is|of|figure) ){0,4}(?:comma |in )*time\b(?! to)")
_BEFORE_ONE_TIME = tag_set("in until by to since")


class Dating:
    """Reads the sentences of one text, in order.

    A `time` token's value is a `When`, or None if that cannot be told. A `relative` one's is a
    unit and a count, and a `part` has the parts of a date that recurs, such as a month.
    """

    def __init__(self, line: Line) -> None:
        self._line, self._known = line, dict[str, int]()
        self._whole = line.when(0, line.last) if line.last >= 0 else When.numbered(0)

    def __call__(self, tokens: list[Token]) -> list[Token]:
        tokens = self._joined(tokens)
        if {"usually", "cycle"} & {one.tag for one in tokens}:
            _mark_parts_of_cycles(tokens)
        for place, token in enumerate(tokens):
            if token.tag == "date":
                ahead = tokens[place + 1 : place + 3]
                token.tag, token.value = "time", token.value and self._when(token.value, ahead)
        done: list[Token] = []
        tags = [one.tag for one in tokens]
        for place, token in enumerate(tokens):
            if token.tag == "day_name" and tags[place + 1 : place + 2] == ["time"]:
                continue
            if token.tag in _GLOSSED and _GLOSS.match(" ".join(tags[place + 1 : place + 9])):
                continue  # The date says it again, as in "the latest figure (2019)".
            done.append(token)
            while done[-1].tag in _FOLDED and self._fold(done, tags[place + 1 : place + 3]):
                pass
        return done

    def _joined(self, tokens: list[Token]) -> list[Token]:
        """A day and its time of day become one date, and "2010-11" two years."""
        done: list[Token] = []
        for token in tokens:
            if token.tag not in ("date", "figure"):
                done.append(token)
                continue
            other, link = _last(done, 2)
            earlier = other.value if other.tag == "date" else None
            if earlier and token.tag == "date" and token.value:
                timed, dated = sorted((earlier, token.value), key=lambda one: "day" in one[0])
                is_its_hour = "hour" in timed[0] and "day" not in timed[0] and dated[1] == "day"
                joins = link.tag in ("at", "on", "comma") or (link.tag == "to" and dated is earlier)
                if is_its_hour and joins:
                    done[-2:] = [Token("date", token.text, (dated[0] | timed[0], timed[1]))]
                    continue
            if _is_a_bare_day(done, token):
                done[-2] = Token(
                    "date", other.text, (token.value[0] | {"day": int(other.text)}, "day")
                )
            is_short = token.tag == "figure" and len(token.text) <= 2 and token.text.isdigit()
            is_yearly = self._line.series.resolution == "year"
            if token.tag == "date" and is_yearly and token.text[4:-2] in ("-", "–"):
                done += _year(token.text[:4]), Token("dash")
                token = _year(token.text[:2] + token.text[5:])
            elif is_short and earlier and earlier[1] == "year" and link.tag in ("dash", "slash"):
                token = _year(str(earlier[0]["year"])[: -len(token.text)] + token.text)
            done.append(token)
        return done

    def _when(self, date: tuple[Parts, str], ahead: list[Token]) -> When | None:
        """What a date leaves out is what the data allows, or else what the text has said."""
        parts, unit = date
        if unit == "row" or (unit == "year" and not self._line.dated):
            return When.numbered(parts[unit])
        if not self._line.dated:
            return None
        if "year" in parts:
            self._known = parts
            return When.of(parts, unit)
        unsaid = PARTS[: next(n for n, name in enumerate(PARTS) if name in parts)]
        said = self._known
        if allowed := self._allowed(parts, unit, unsaid):
            said = allowed
        elif len(ahead) == 2 and ahead[0].tag in ("to", "dash", "and"):
            partner = ahead[1].value[0] if ahead[1].tag == "date" and ahead[1].value else {}
            said = said | partner
            if "year" in partner and parts.get("month", 0) > partner.get("month", 12):
                said["year"] -= 1  # "from November to February 2024"
        if not said.keys() >= set(unsaid):
            return None
        self._known = {name: said[name] for name in unsaid} | parts
        return When.of(self._known, unit)

    def _allowed(self, parts: Parts, unit: str, unsaid: tuple[str, ...]) -> Parts | None:
        """The missing parts of a date, if only one choice of them lies in the data."""
        whole = self._whole
        first, last = moment(whole.start), moment(whole.stop - 1e-3)
        if all(getattr(first, name) == getattr(last, name) for name in unsaid):
            return {name: getattr(first, name) for name in unsaid}
        years = range(first.year, last.year + 1)[:50] if unsaid == ("year",) else ()
        whens = {year: When.of(parts | {"year": year}, unit) for year in years}
        inside = [
            year
            for year, one in whens.items()
            if one and one.start < whole.stop > whole.start < one.stop
        ]
        return {"year": inside[0]} if len(inside) == 1 else None

    def _fold(self, done: list[Token], ahead: list[str]) -> bool:
        """Folds the last few tokens into one, if together they name a time."""
        last = done[-1]
        if last.tag == "time":
            count, when = self._widened(done, ahead) if last.value else (0, None)
        else:
            count, when = self._counted(done)
            if not when:
                _fold_lengths(done, ahead)
        if when:
            done[-count:] = [Token("time", last.text, when)]
        return bool(when)

    def _widened(self, done: list[Token], ahead: list[str]) -> tuple[int, When | None]:
        """A date with the words before it, and how many tokens that makes."""
        fourth, third, second, last = _last(done, 4)
        when, earlier = last.value, third.value if third.tag == "time" else None
        if second.tag in ("about", "nearly", "just_over"):
            return 2, when.around()
        if second.tag in _THIRDS:
            is_a_point = when.unit == self._line.series.resolution
            return 2, when if is_a_point else when.third(_THIRDS.index(second.tag))
        if second.tag in ("year", "month") or (second.tag, third.tag) == ("dash", "mid"):
            return 2, when
        if (third.tag, second.tag) == ("alike", "of"):
            return 3, _same_part(done, when)
        if earlier and earlier.start < when.start:
            is_one_time = second.tag == "dash" and fourth.tag in _BEFORE_ONE_TIME
            if second.tag in ("slash", "or") or is_one_time:
                return 3, earlier.through(when).having(vague=True)
            if _is_the_span_of_a_spike(done):
                if done[-5].tag == "time":  # The hours already have their day.
                    del done[-6:-4]
                done[-4] = Token("in")
                return 3, earlier.through(when).having(vague=True)
            if _is_the_span_of_a_mean(done):
                done[-4] = Token("in")
                return 3, earlier.through(when)
        if ahead in (["to", "time"], ["and", "time"], ["dash", "time"]):
            return 0, None
        return 3, _measured(fourth, third, second, when)

    def _counted(self, done: list[Token]) -> tuple[int, When | None]:
        """A time that is counted from an end of the data, as "the last five years" is."""
        third, second, last = _last(done, 3)
        line, whole = self._line, self._whole
        if line.last < 0:
            return 0, None
        if last.tag in ("opening", "now"):
            return 1, line.when(0 if last.tag == "opening" else line.last)
        if last.tag in ("recently", "initially"):
            part = max(round(_RECENT * line.last), 1) * (line.last > 0)
            ends = (0, part) if last.tag == "initially" else (line.last - part, line.last)
            return 1, line.when(*ends).having(vague=True)
        length = _length(last) if last.tag == "duration" or third.tag in ("in", "over") else None
        if length and second.tag == "first":
            return 2, whole.having(stop=moved(whole.start, length[1], length[0]))
        if length and second.tag == "last":
            return 2, whole.having(start=moved(whole.stop, length[1], -length[0]))
        return 0, None


def _last(done: list[Token], count: int) -> list[Token]:
    return [NO_TOKEN] * (count - len(done)) + done[-count:]


def _is_a_bare_day(done: list[Token], date: Token) -> bool:
    """As the 7 of "from 7 to 9 March"."""
    role, day, link = _last(done, 3)
    is_spanned = role.tag in ("from", "between", "of", "on") and link.tag in ("to", "and", "dash")
    if not (is_spanned and day.tag == "figure" and day.text.isdigit() and date.tag == "date"):
        return False
    return bool(
        date.value and date.value[1] == "day" and 0 < day.value.value < date.value[0]["day"]
    )


def _year(digits: str) -> Token:
    return Token("date", digits, ({"year": int(digits)}, "year"))


def _length(token: Token) -> tuple[float, str] | None:
    return (
        (1, token.tag) if token.tag in UNITS else token.value if token.tag == "duration" else None
    )


def _fold_lengths(done: list[Token], ahead: list[str]) -> None:
    """As in "the next year", "a year earlier", "every year" and "2 hours and 5 minutes"."""
    third, second, last = _last(done, 3)
    length, before = _length(last), _length(second)
    is_a_link = last.tag == "then" and (second.tag != "duration" or last.text in ("then", "puis"))
    if length and second.tag in ("previous", "next", "last"):
        done[-2:] = [Token("relative", "", (length[1], length[0] * _SHIFTS[second.tag]))]
    elif before and last.tag in _SHIFTS and ahead[:1] != ["time"] and not is_a_link:
        done[-2:] = [Token("relative", "", (before[1], before[0] * _SHIFTS[last.tag]))]
    elif last.tag in ("eve", "that_time"):
        done[-1] = Token("relative", "", ("day", -(last.tag == "eve")))
    elif length and second.tag == "each":
        done[-2:] = [Token("every" if length[0] == 1 else "unsure", "", length[1])]
    elif (third.tag, second.tag, last.tag) == ("duration", "and", "duration"):
        total = sum(one.value[0] * SECONDS.get(one.value[1], 1) for one in (third, last))
        done[-3:] = [Token("duration", "", (total / SECONDS.get(last.value[1], 1), last.value[1]))]


def _mark_parts_of_cycles(tokens: list[Token]) -> None:
    """As in "usually highest in May", "on Mondays" and "20 minutes past the hour"."""
    usually = False
    for before, token in zip([NO_TOKEN, *tokens], tokens, strict=False):
        usually = usually or token.tag == "usually"
        parts, unit = token.value if token.tag == "date" and token.value else (Parts(), "")
        part = None
        if usually and parts and not parts.keys() & {"year", "day", "row"}:
            part = (unit, parts["month"] - 1) if "month" in parts else ("hour", parts["hour"])
        elif token.tag == "day_name":
            part = ("weekday", (token.value + 4) % 7)
        elif token.tag in ("weekend", "weekday"):
            part = ("weekend", token.tag == "weekend")
        elif token.tag == "past_the_hour" and before.tag == "figure":
            part, before.tag = ("minute", before.value.value), "named"
        if part:
            token.tag, token.value = "part", part


def _is_the_span_of_a_mean(done: list[Token]) -> bool:
    """As in "an average of 87 in January to September 2019"."""
    near = [one for one in done[-30:] if one.tag not in ("named", "of", "word") or one.value]
    tags = ["mean" if one.value == "mean" else one.tag for one in near]
    linked = tags[-4:-1] in (["in", "time", "to"], ["between", "time", "and"])
    is_a_mean = any({*pair} == {"mean", "figure"} for pair in itertools.pairwise(tags))
    return linked and is_a_mean and "figure" in tags[-7:-4]


def _is_the_span_of_a_spike(done: list[Token]) -> bool:
    """As in "it dipped to 5 from 1 AM to 3 AM"."""
    tags = [one.tag for one in done[-30:] if one.tag != "named"]
    is_spanned = re.search(r"to figure (on time )?(from|of) time to time$", " ".join(tags))
    return bool(is_spanned) and not {"spike", "dip"}.isdisjoint(tags)


def _same_part(done: list[Token], year: When) -> When | None:
    """As in "the same months of 2022"."""
    earlier = next((one.value for one in reversed(done[-30:-1]) if one.tag == "time"), None)
    return earlier and earlier.shifted("year", moment(year.start).year - moment(earlier.start).year)


def _measured(opening: Token, length: Token, link: Token, when: When) -> When | None:
    """As in "in the 12 months from March 2019", or "the week to 9 November"."""
    if length.tag != "week" and (length.tag, opening.tag) != ("duration", "in"):
        return None
    count, unit = length.value or (1, "week")
    if link.tag in ("from", "of"):
        return when.having(stop=moved(when.start, unit, count))
    if link.tag in ("to", "until"):
        return when.having(start=moved(when.stop, unit, -count))
    return None
