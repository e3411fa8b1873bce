"""Makes a sentence's dates and durations into times, filling in what earlier ones have said."""

from truce_jax.checking.lines import Line
from truce_jax.checking.times import PARTS, SECONDS, Parts, When, moment, moved
from truce_jax.checking.tokens import UNITS, Token

_THIRDS = ("early", "mid", "late")
_RECENT = 0.25  # of the series: what "recently" and "at first" speak of


class Dating:
    """Reads the sentences of one text, in order.

    A `time` token's value is a `When`, or None if that cannot be told. A `relative` one's is a
    unit and a count, and a `part` has the parts of a date that recurs, such as a month.
    """

    def __init__(self, line: Line) -> None:
        self._line, self._known = line, dict[str, int]()
        self._whole = line.when(0, line.last)

    def __call__(self, tokens: list[Token]) -> list[Token]:
        tokens = self._joined(tokens)
        recurs = any(one.tag in ("usually", "cycle") for one in tokens)
        for place, token in enumerate(tokens):
            if token.tag == "date" and token.value is None:
                token.tag = "time"
            elif (
                token.tag == "date"
                and recurs
                and not token.value[0].keys() & {"year", "day", "row"}
                and _follows_usually(tokens, place)
            ):
                token.tag, (parts, unit) = "part", token.value
                token.value = (
                    (unit, parts["month"] - 1) if "month" in parts else ("hour", parts["hour"])
                )
            elif token.tag == "date":
                token.tag, token.value = (
                    "time",
                    self._when(*token.value, tokens[place + 1 : place + 3]),
                )
            elif token.tag in ("weekend", "weekday", "day_name") and recurs:
                token.value = (
                    ("weekday", (token.value + 4) % 7)
                    if token.tag == "day_name"
                    else ("weekend", token.tag == "weekend")
                )
                token.tag = "part"
            elif token.tag == "past_the_hour" and place and tokens[place - 1].tag == "figure":
                token.tag, token.value = "part", ("minute", tokens[place - 1].value.value)
                tokens[place - 1].tag = "named"
        done: list[Token] = []
        for place, token in enumerate(tokens):
            if (
                token.tag == "day_name"
                and place + 1 < len(tokens)
                and tokens[place + 1].tag == "time"
            ):
                continue
            done.append(token)
            while self._folded(done, tokens[place + 1 : place + 4]):
                pass
        return done

    def _joined(self, tokens: list[Token]) -> list[Token]:
        """A day and its time of day become one date, and "2010-11" two years."""
        done: list[Token] = []
        for token in tokens:
            before = [one.tag for one in done[-2:]]
            earlier = done[-2].value if before[:1] == ["date"] and len(before) == 2 else None
            if (
                token.tag == "date"
                and token.value
                and earlier
                and before[1] in ("at", "to", "on", "comma")
            ):
                timed, dated = sorted((earlier, token.value), key=lambda one: "day" in one[0])
                is_span = before[1] == "to" and timed is earlier
                if (
                    "hour" in timed[0]
                    and "day" not in timed[0]
                    and dated[1] == "day"
                    and not is_span
                ):
                    done[-2:] = [Token("date", token.text, (dated[0] | timed[0], timed[1]))]
                    continue
            if (
                token.tag == "date"
                and self._line.series.resolution == "year"
                and len(token.text) == 7
                and token.text[4] in "-–"
            ):
                done += Token("date", "", ({"year": int(token.text[:4])}, "year")), Token("to")
                token = Token("date", "", ({"year": int(token.text[:2] + token.text[5:])}, "year"))
            elif (
                token.tag == "figure"
                and earlier
                and earlier[1] == "year"
                and done[-1].text in "-–"
                and len(token.text) == 2
                and token.text.isdigit()
            ):
                token = Token(
                    "date",
                    "",
                    ({"year": earlier[0]["year"] // 100 * 100 + int(token.text)}, "year"),
                )
            done.append(token)
        return done

    def _when(self, parts: Parts, unit: str, following: list[Token]) -> When | None:
        """What a date leaves out is what the data allows, or else what the text has said."""
        if unit == "row" or (unit == "year" and not self._line.dated):
            return When.numbered(parts[unit])
        if not self._line.dated:
            return None
        unsaid = PARTS[: next(n for n, name in enumerate(PARTS) if name in parts)]
        first, last = moment(self._whole.start), moment(self._whole.stop - 1e-3)
        options = [{name: getattr(first, name) for name in unsaid}]
        if unsaid == ("year",):
            options = [{"year": year} for year in range(first.year, last.year + 1)[:50]]
        elif unsaid and first.date() != last.date():
            options = []
        found = [(own, When.of(own | parts, unit)) for own in options]
        inside = [
            own
            for own, when in found
            if when and when.start < self._whole.stop and when.stop > self._whole.start
        ]
        partner = (
            following[1].value
            if [one.tag for one in following] in (["to", "date"], ["and", "date"])
            else None
        )
        said = self._known | (partner[0] if partner else {})
        if len(inside) == 1 or len(options) == 1:
            said = (inside or options)[0]
        elif (
            partner and "year" in partner[0] and parts.get("month", 0) > partner[0].get("month", 12)
        ):
            said["year"] -= 1  # "from November to February 2024"
        if not said.keys() >= set(unsaid):
            return None
        self._known = {name: said[name] for name in unsaid} | parts
        return When.of(self._known, unit)

    def _folded(self, done: list[Token], ahead: list[Token]) -> bool:
        """Folds the last few tokens into one, if together they name a time."""
        third, second, last = (*[Token("")] * 3, *done[-3:])[-3:]
        line, following = self._line, [one.tag for one in ahead]
        length = (
            (1, last.tag) if last.tag in UNITS else last.value if last.tag == "duration" else None
        )
        before = (
            (1, second.tag)
            if second.tag in UNITS
            else second.value
            if second.tag == "duration"
            else None
        )
        count, made = 2, None
        if last.tag == "time" and last.value:
            if second.tag in ("about", "nearly", "just_over"):
                made = last.value.around()
            elif second.tag in _THIRDS:
                made = (
                    last.value.third(_THIRDS.index(second.tag))
                    if last.value.unit != line.series.resolution
                    else last.value
                )
            elif second.tag in ("year", "month") or (second.tag == "to" and third.tag in _THIRDS):
                count, made = (2, last.value) if second.tag != "to" else (2, last.value)
            elif third.tag == "alike" and second.tag == "of":
                count, made = 3, _same_part(done, last.value)
            elif third.tag == "time" and third.value and _is_one_span(done):
                count, made = 4, third.value.through(last.value)
                done.insert(-3, done[-4])
                done[-5] = Token("in")
            elif following[:2] not in (["to", "time"], ["and", "time"]) and (
                span := _measured(done)
            ):
                count, made = 3, span
        elif (
            length
            and second.tag in ("last", "first")
            and (last.tag == "duration" or third.tag in ("in", "over"))
        ):
            edge = self._whole.stop if second.tag == "last" else self._whole.start
            ends = sorted(
                (edge, moved(edge, length[1], length[0] * (1 if second.tag == "first" else -1)))
            )
            made = When(ends[0], ends[1], self._whole.unit)
        elif length and second.tag in ("previous", "next", "last"):
            done[-2:] = [
                Token("relative", "", (length[1], length[0] * (1 if second.tag == "next" else -1)))
            ]
        elif (
            before
            and last.tag in ("earlier", "before", "previous", "last", "next", "then")
            and following[:1] != ["time"]
            and (second.tag == "duration" or last.tag != "then")
            and last.text.lower() not in ("then", "puis")
        ):
            done[-2:] = [
                Token(
                    "relative",
                    "",
                    (before[1], before[0] * (1 if last.tag in ("next", "then") else -1)),
                )
            ]
        elif last.tag in ("eve", "that_time"):
            done[-1] = Token("relative", "", ("day", -(last.tag == "eve")))
        elif length and second.tag == "each":
            done[-2:] = [Token("every", "", length[1])]
        elif last.tag in ("opening", "now"):
            count, made = 1, line.when(0 if last.tag == "opening" else line.last)
        elif last.tag in ("recently", "initially"):
            part = max(round(_RECENT * line.last), 1) * (line.last > 0)
            ends = (0, part) if last.tag == "initially" else (line.last - part, line.last)
            count, made = 1, line.when(*ends).having(vague=True)
        elif last.tag == "duration" and second.tag == "and" and third.tag == "duration":
            total = sum(one.value[0] * SECONDS.get(one.value[1], 1) for one in (third, last))
            done[-3:] = [
                Token("duration", "", (total / SECONDS.get(last.value[1], 1), last.value[1]))
            ]
        if made:
            done[-count:] = [Token("time", last.text, made)]
        return bool(made)


def _follows_usually(tokens: list[Token], place: int) -> bool:
    return any(one.tag == "usually" for one in tokens[max(place - 16, 0) : place])


def _is_one_span(done: list[Token]) -> bool:
    """As in "an average of 87 in January to September 2019"."""
    tags = [one.tag for one in done[-30:] if one.tag not in ("named", "of", "word")]
    linked = tags[-4:-1] in (["in", "time", "to"], ["between", "time", "and"])
    linked = linked or tags[-5:-1] == ["between", "time", "and", "on"]
    means = any(
        one.tag == "mean" or one.value == "mean"
        for one in done[-30:]
        if one.tag in ("mean", "named")
    )
    return linked and means and "figure" in tags[-6:-4] and done[-4].tag in ("in", "between")


def _same_part(done: list[Token], year: When) -> When | None:
    """As in "the same months of 2022"."""
    earlier = next((one.value for one in reversed(done[-30:-1]) if one.tag == "time"), None)
    return earlier and earlier.shifted("year", moment(year.start).year - moment(earlier.start).year)


def _measured(done: list[Token]) -> When | None:
    """As in "the 12 months from March 2019", or "the week to 9 November"."""
    if len(done) < 4:
        return None
    opening, length, link, time = done[-4:]
    if length.tag != "week" and (length.tag, opening.tag) != ("duration", "in"):
        return None
    count, unit = length.value or (1, "week")
    if link.tag in ("from", "of"):
        return time.value.having(stop=moved(time.value.start, unit, count))
    if link.tag in ("to", "until"):
        return time.value.having(start=moved(time.value.stop, unit, -count))
    return None
