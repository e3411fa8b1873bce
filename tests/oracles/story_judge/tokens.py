"""Finds the times and figures of a text, and leaves a mark in the place of each."""

import dataclasses
import re

import numpy as np

MONTHS = {
    "en": "January February March April May June July August September October November December",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
}
WEEKDAYS = {
    "en": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "fr": "lundi mardi mercredi jeudi vendredi samedi dimanche",
}
_SCALES = {
    "en": {"million": 1e6, "billion": 1e9, "trillion": 1e12},
    "fr": {"million": 1e6, "milliard": 1e9},
}
_COUNTS = {
    "en": "two three four five six seven eight nine",
    "fr": "deux trois quatre cinq six sept huit neuf",
}
_CLOCK = {
    "en": r"(?P<h>\d\d?)(?::(?P<m>\d\d))?(?::(?P<s>\d\d))? (?P<half>[AP]M)",
    "fr": r"(?P<h>\d\d?) h\b(?: (?P<m>\d\d))?(?: min (?P<s>\d\d) s)?",
}
_NUMBER = {
    "en": r"\d+(?:,\d{3})*(?:\.\d+)?(?:e[+-]\d+)?",
    "fr": r"\d+(?:\u202f\d{3})*(?:,\d+)?(?:e[+-]\d+)?",
}
_QUARTER = {"en": r"Q(?P<q>\d)", "fr": r"(?P<q>\d)(?:er|e) trimestre"}
_ROW = {"en": "row", "fr": "la ligne"}
_UNITS = {"year": "Y", "month": "M", "day": "D", "hour": "h", "minute": "m", "second": "s"}


@dataclasses.dataclass(frozen=True)
class Figure:
    text: str
    value: float
    slack: float  # half of its last digit


@dataclasses.dataclass(frozen=True)
class Time:
    """The parts of a date that the text gives, or a row or a step."""

    text: str
    parts: dict[str, int]
    quarter: bool = False
    place: float | None = None

    def holds(self, clock: np.ndarray) -> np.ndarray:
        """Which of the series' times it may mean."""
        if self.place is not None:
            return np.isclose(clock, self.place, rtol=1e-12, atol=0)
        found = np.ones(len(clock), bool)
        for part, wanted in self.parts.items():
            given = part_of(clock, part)
            found &= (
                (given - 1) // 3 + 1 == wanted
                if self.quarter and part == "month"
                else given == wanted
            )
        return found


def part_of(clock: np.ndarray, part: str) -> np.ndarray:
    """The year, month, day, hour, minute, second or weekday (0 for Monday) of each time."""
    if part == "weekday":
        return (clock.astype("datetime64[D]").astype(int) + 3) % 7
    own = clock.astype(f"datetime64[{_UNITS[part]}]")
    if part == "year":
        return own.astype(int) + 1970
    larger = list(_UNITS.values())[list(_UNITS).index(part) - 1]
    return (own - clock.astype(f"datetime64[{larger}]")).astype(int) + (part in ("month", "day"))


class Tokens:
    """`text` holds ‹T0› for `found[0]` if that is a time, and ‹N1› for a figure."""

    def __init__(self, text: str, lang: str, unit: str | None, step_name: str | None) -> None:
        self.found: list[Time | Figure] = []
        self._lang, self._months = lang, MONTHS[lang].split()
        number, month = _NUMBER[lang], "|".join(self._months)
        day = (
            rf"(?:(?P<d>\d\d?)(?:er)? )?(?P<month>{month})\b(?: (?P<y>\d{{1,4}})\b(?![,.]\d| h\b))?"
        )
        clock, lead = _CLOCK[lang], r"(?<![\d‹TN,.:])"
        counter = re.escape(step_name) if step_name else _ROW[lang]
        patterns = [
            rf"\b{counter} (?P<place>-?{number})",
            rf"{lead}{day} (?:at|à) {clock}",
            rf"{lead}{clock} on {day}",
            rf"{lead}{_QUARTER[lang]}(?: (?P<y>\d{{4}}))?",
            rf"{lead}\b{day}",
            rf"{lead}{clock}",
            # A figure has a separator in its thousands, and a year has none.
            rf"{lead}(?P<y>\d{{4}})(?![\d›]|[,.]\d)",
        ]
        text = text.replace("\u00a0", " ")
        for pattern in patterns:
            text = re.sub(pattern, self._time, text)
        for count, word in enumerate(_COUNTS[lang].split(), 2):
            text = re.sub(rf"(?i)\b{word}\b", str(count), text)
        scale = "|".join(_SCALES[lang])
        own = "" if unit in (None, "%") else rf"(?:(?: de)? {re.escape(unit or '')})?"
        sign = r"(?P<minus>-)?" + (re.escape(unit) + "?" if unit in ("$", "€", "£", "¥") else "")
        percent = r"(?:(?: de)? ?%)?" if unit == "%" else ""
        figure = rf"(?<![\d‹TN]){sign}(?P<digits>{number})(?: (?P<scale>{scale})s?)?{own}{percent}"
        self.text = re.sub(figure, self._figure, text)

    def _keep(self, kind: str, token: Time | Figure) -> str:
        self.found.append(token)
        return f"‹{kind}{len(self.found) - 1}›"

    def _plain(self, number: str) -> str:
        if self._lang == "fr":
            return number.replace("\u202f", "").replace(",", ".")
        return number.replace(",", "")

    def _time(self, match: re.Match[str]) -> str:
        got = {name: text for name, text in match.groupdict().items() if text}
        if "place" in got:
            return self._keep("T", Time(match[0], {}, place=float(self._plain(got["place"]))))
        names = {"y": "year", "q": "month", "d": "day", "h": "hour", "m": "minute", "s": "second"}
        parts = {part: int(got[name]) for name, part in names.items() if name in got}
        if "month" in got:
            parts["month"] = self._months.index(got["month"]) + 1
        if "hour" in parts:
            parts.setdefault("minute", 0)
        if "half" in got:
            parts["hour"] = parts["hour"] % 12 + 12 * (got["half"] == "PM")
        return self._keep("T", Time(match[0], parts, quarter="q" in got))

    def _figure(self, match: re.Match[str]) -> str:
        digits = self._plain(match["digits"])
        mantissa, _, exponent = digits.partition("e")
        scale = _SCALES[self._lang].get(match["scale"], 1)
        last = 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
        if scale > 1 and float(digits) >= 1000:  # "11 300 milliards" has three digits.
            last *= 10 ** (len(digits) - max(len(digits.rstrip("0")), 3))
        value = float(digits) * scale * (-1 if match["minus"] else 1)
        return self._keep("N", Figure(match[0], value, last * scale / 2))
