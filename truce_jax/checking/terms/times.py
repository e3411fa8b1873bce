"""The stretches of time that words name, on a clock of seconds, or else of steps or rows."""

import dataclasses
import datetime
import functools
import math
import re
from typing import Self

from narrative.reading.values.time_shapes import MONTHS
from truce_jax.checking.terms.records import Record

PARTS = ("year", "month", "day", "hour", "minute", "second")
SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_MONTHS = {"month": 1, "quarter": 3, "half": 6, "year": 12, "decade": 120}
SECONDS |= {unit: 2_629_800 * months for unit, months in _MONTHS.items()}
_DATES = 4096  # that are remembered, since texts name the same few years
_EPOCH = datetime.datetime(1970, 1, 1)

Parts = dict[str, int]  # some of `PARTS`


@dataclasses.dataclass
class When(Record):
    start: float
    stop: float  # the first moment after it
    unit: str  # the finest that was written: a key of `SECONDS`, or "row"
    vague: bool = False  # Some moment of it is meant, as in "around 2010", and not all of it.
    slack: float = 0  # how far outside it a point may lie, if none lies inside

    @classmethod
    def of(cls, parts: Parts, unit: str) -> Self | None:
        """None if there is no such date."""
        try:
            start = datetime.datetime(**{"month": 1, "day": 1} | parts)  # type: ignore[arg-type]
        except (ValueError, OverflowError):
            return None
        first = (start - _EPOCH).total_seconds()
        return cls(first, moved(first, unit, 1), unit)

    @classmethod
    def numbered(cls, place: float) -> Self:
        return cls(place, math.nextafter(place, math.inf), "row")

    def shifted(self, unit: str, count: float) -> Self:
        """Weekly points never lie exactly a year apart, so it has a little slack."""
        start, stop = moved(self.start, unit, count), moved(self.stop, unit, count)
        return self.having(start=start, stop=stop, slack=abs(start - self.start) / 50)

    def through(self, other: "When") -> Self:
        return self.having(stop=other.stop)

    def around(self) -> Self:
        """With one more of its unit on each side."""
        start, stop = moved(self.start, self.unit, -1), moved(self.stop, self.unit, 1)
        return self.having(start=start, stop=stop, vague=True)

    def third(self, number: int) -> Self:
        """Its early, middle or late part, which overlap a little."""
        start, length = self.start + 0.3 * number * (self.stop - self.start), self.stop - self.start
        return self.having(start=start - 1, stop=min(start + 0.42 * length, self.stop), vague=True)


@functools.lru_cache(maxsize=_DATES)
def moment(seconds: float) -> datetime.datetime:
    return _EPOCH + datetime.timedelta(seconds=min(max(seconds, -6.2e10), 2.5e11))


@functools.lru_cache(maxsize=_DATES)
def moved(seconds: float, unit: str, count: float) -> float:
    if unit not in _MONTHS or count != int(count):
        return seconds + count * SECONDS.get(unit, 1)
    time = moment(seconds)
    year, month = divmod(12 * time.year + time.month - 1 + int(count) * _MONTHS[unit], 12)
    first = datetime.datetime(min(max(year, 1), 9999), month + 1, 1)
    into = time - datetime.datetime(time.year, time.month, 1)
    return (first - _EPOCH + into).total_seconds()


def parts_in(match: re.Match[str], ordinals: dict[str, int]) -> tuple[Parts, str] | None:
    """The parts of a time that `Lexicon.atoms` found, and its unit. None if it is ambiguous."""
    given = {name: text for name, text in match.groupdict().items() if text}
    if "iso" in given:
        return iso_parts(given["iso"])
    if "slashed" in given:
        one, other, year = map(int, given["slashed"].split("/"))
        month, day = sorted((one, other))
        is_plain = day > 12 or one == other
        return ({"year": year, "month": month, "day": day}, "day") if is_plain else None
    if "decade" in given:
        return {"year": int(given["decade"])}, "decade"
    given |= {name: given[key] for key, name in _SAME.items() if key in given}
    parts = {name: int(given[name]) for name in PARTS if given.get(name, "").isdigit()}
    if "month" in given:
        parts["month"] = MONTHS[given["month"]]
    elif "hour" not in given:
        unit = "half" if "half" in given else "quarter"
        number = int(given["quarter"]) - 1 if "quarter" in given else ordinals[given["nth"]]
        return parts | {"month": 1 + number * _MONTHS[unit]}, unit
    elif "half_day" in given:
        parts["hour"] = parts["hour"] % 12 + 12 * (given["half_day"] == "p")
    return parts, next(name for name in reversed(PARTS) if name in parts)


_SAME = {"late_day": "day", "its_year": "year"}


def iso_parts(text: str) -> tuple[Parts, str]:
    """
    >>> iso_parts("2024-03-05T14:30+01:00")
    ({'year': 2024, 'month': 3, 'day': 5, 'hour': 14, 'minute': 30}, 'minute')
    """
    local = re.sub(r"(?<=:\d\d)(\.\d+)?([-+Z].*)?$", "", text)
    parts = dict(zip(PARTS, map(int, re.findall(r"\d+", local)), strict=False))
    return parts, PARTS[len(parts) - 1]
