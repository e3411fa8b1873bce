"""The numbers that an axis's tick labels show, as a straight-line function of position."""

import contextlib
import decimal
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib import ticker

from narrative.data.units import CURRENCY_CODES

_CURRENCY = rf"[A-Z]{{0,2}}\$|[€£¥₹₩₽₺₪฿]|{CURRENCY_CODES.upper()}"
_LABEL = re.compile(
    rf"(?P<sign>[-+]?)(?P<currency>{_CURRENCY})? ?"
    r"(?P<number>[-+]?\d[\d.,]*(?:e[-+]?\d+)?) ?(?P<suffix>\D*)"
)
_POWERS = {"": 0, "n": -9, "µ": -6, "m": -3, "k": 3, "K": 3, "M": 6, "G": 9, "T": 12}
# Before no unit but a currency, as in "$5m", these count in thousands.
_COUNTING_POWERS = {
    word: power
    for power, words in {
        0: "",
        3: "k K thousand mille",
        6: "m M mn MM Mio million millions",
        9: "b B G bn Bn Md Mrd billion milliard milliards",
        12: "T tn trillion",
    }.items()
    for word in words.split(" ")
}
_FINEST = 1e-5  # of the range of the labels. No figure is quoted so finely.
_PROBES = 1000  # Labels between the ticks pin down a factor such as 1/1,609.


class Graduation(NamedTuple):
    """The axis shows `factor * position + offset`."""

    factor: float = 1.0
    offset: float = 0.0
    unit: str | None = None

    @property
    def is_plain(self) -> bool:
        return (self.factor, self.offset) == (1, 0)


class _Reading(NamedTuple):
    """One way to read some labels."""

    positions: np.ndarray
    values: np.ndarray
    last_digits: np.ndarray  # what a 1 in each label's last place is worth
    unit: str | None


def labels_of(axis: Any) -> dict[float, str]:
    """The ticks that have a label, in order."""
    ticks = sorted(np.asarray(axis.get_majorticklocs(), float).tolist())
    texts = map(str, axis.get_major_formatter().format_ticks(ticks))
    return {tick: text for tick, text in zip(ticks, texts, strict=True) if text.strip()}


def labels_at(axis: Any, positions: np.ndarray) -> dict[float, str]:
    """What the formatter would write there, if they were ticks."""
    write = axis.get_major_formatter()
    with contextlib.suppress(Exception):  # It is the user's code, and need only know its ticks.
        texts = {at: str(write(at, None)) for at in positions.ravel().tolist()}
        return {at: text for at, text in texts.items() if text.strip()}
    return {}


def shared_with(axis: Any) -> list[Any]:
    """The same axis in each subplot that shares it."""
    group = getattr(axis.axes, f"get_shared_{axis.axis_name}_axes")()
    return [getattr(axes, f"{axis.axis_name}axis") for axes in group.get_siblings(axis.axes)]


def graduation_of(axis: Any, labels: dict[float, str]) -> Graduation | None:
    """None if the labels are not numbers, or not in proportion to their positions."""
    formatter = axis.get_major_formatter()
    if isinstance(formatter, ticker.EngFormatter):
        return Graduation(unit=formatter.unit or None)
    if _shows_positions(axis):
        return Graduation()
    probed = _between(axis, labels) | labels
    for texts in (probed, labels):
        fits = (_fit(reading, exact=len(texts) == len(labels)) for reading in _readings(texts))
        if found := [fit for fit in fits if fit]:
            return next((fit for fit in found if fit.is_plain), found[0])
    return None


def _shows_positions(axis: Any) -> bool:
    """Whether the labels are powers, or go with a note such as "1e6" that the chart draws."""
    formatter = axis.get_major_formatter()
    if isinstance(formatter, ticker.LogFormatter | ticker.LogitFormatter):
        return not isinstance(formatter, ticker.LogFormatterExponent)
    if not isinstance(formatter, ticker.ScalarFormatter):
        return False
    if not formatter.get_offset():
        return type(formatter) is ticker.ScalarFormatter
    return any(other.offsetText.get_visible() for other in shared_with(axis))


def _between(axis: Any, labels: dict[float, str]) -> dict[float, str]:
    scale = axis.get_transform()
    low, high = scale.transform(np.array([min(labels), max(labels)])).ravel()
    return labels_at(axis, scale.inverted().transform(np.linspace(low, high, _PROBES)[1:-1]))


def _readings(labels: dict[float, str]) -> Iterator[_Reading]:
    """With either decimal mark, and with each meaning that the letters after the digits allow."""
    found = [match for text in labels.values() if (match := _LABEL.fullmatch(_plain(text)))]
    if len(found) < len(labels):
        return
    currency = max(match["currency"] or "" for match in found)
    for marks in (",.", ".,"):
        parsed = [_number(match["sign"] + match["number"], *marks) for match in found]
        numbers = [number for number in parsed if number is not None]
        if len(numbers) < len(parsed):
            continue
        suffixes = [match["suffix"] for match in found]
        beside_figures = {suffix for suffix, n in zip(suffixes, numbers, strict=True) if n}
        for powers, unit in _meanings(beside_figures, currency):
            scaled = [n.scaleb(powers.get(s, 0)) for s, n in zip(suffixes, numbers, strict=True)]
            last_digits = 10.0 ** np.array([int(n.as_tuple().exponent) for n in scaled])
            yield _Reading(np.array(list(labels)), np.array(scaled, float), last_digits, unit)


def _meanings(suffixes: set[str], currency: str) -> Iterator[tuple[dict[str, int], str | None]]:
    """The power of ten that each suffix stands for, and the unit. The likelier comes first."""
    ending = min(suffixes, key=len, default="")
    while not all(suffix.endswith(ending) for suffix in suffixes):
        ending = ending[1:]
    money = re.search(rf"({_CURRENCY})$", ending)
    if not (currency or money) and ending:
        yield from _with_prefixes(suffixes, ending, _POWERS, ending.strip())
    sign = money[0] if money else ""
    yield from _with_prefixes(suffixes, sign, _COUNTING_POWERS, currency or sign or None)
    if currency or money:  # as in "$5/kg"
        yield from _with_prefixes(suffixes, ending, {"": 0}, currency + ending)


def _with_prefixes(
    suffixes: set[str], ending: str, powers: dict[str, int], unit: str | None
) -> Iterator[tuple[dict[str, int], str | None]]:
    prefixes = {suffix: suffix.removesuffix(ending).strip() for suffix in suffixes}
    if set(prefixes.values()) <= set(powers):
        yield {suffix: powers[prefix] for suffix, prefix in prefixes.items()}, unit


def _fit(reading: _Reading, *, exact: bool) -> Graduation | None:
    """The simplest line that gives every label.

    If there are only the ticks to go by, a factor that is no power of ten must be `exact`.
    """
    at, values, last_digits, unit = reading
    last_digits = np.maximum(last_digits, _FINEST * np.ptp(values))
    slack = last_digits * (0 if exact else 0.5)
    slope = _slope(at, values, slack)

    def errors(factor: float, offset: float) -> np.ndarray:
        return (factor * at + offset - values) / last_digits

    for factor in (1.0, math.copysign(10.0 ** round(math.log10(abs(slope))), slope)):
        if _is_rounding(errors(factor, 0), at):
            return Graduation(factor, 0.0, unit)
    pairs = zip(_near(slope), _near(1 / slope), strict=True)
    factors = [factor for near, divisor in pairs for factor in (near, 1 / divisor)]
    lines = [(factor, 0.0) for factor in factors]
    for factor in factors:
        rest = values - factor * at
        lines += [(factor, o) for o in _near(((rest - slack).max() + (rest + slack).min()) / 2)]
    for line in lines if len(at) > 1 else ():
        if np.abs(errors(*line)).max() < 0.01 or (not exact and _is_rounding(errors(*line), at)):
            return Graduation(*line, unit)
    return None


def _slope(at: np.ndarray, values: np.ndarray, slack: np.ndarray) -> float:
    """That of the line which best keeps within `slack` of every value, found by bisection."""
    first, last = at.argmin(), at.argmax()
    if values[first] == values[last]:
        return float(values[last] / at[last]) if values[last] and at[last] else 1.0
    low, high = sorted((0.0, 3 * (values[last] - values[first]) / (at[last] - at[first])))
    for _ in range(60):
        slope = (low + high) / 2
        above = slope * at - values
        too_steep = at[(above - slack).argmax()] > at[(above + slack).argmin()]
        low, high = (low, slope) if too_steep else (slope, high)
    return float(slope)


def _is_rounding(errors: np.ndarray, at: np.ndarray) -> bool:
    """Whether errors, in units of the last digit, come of rounding or of cutting digits off."""
    cut_off = (((e > -1e-6) & (e < 1 - 1e-6)).all() for e in (errors, errors * np.sign(at)))
    return bool(np.abs(errors).max() < 0.502) or any(cut_off)


def _near(number: float) -> list[float]:
    """`number` with one significant digit, then two, and so on."""
    return [float(f"{number:.{digits}g}") for digits in range(1, 9)]


def _plain(text: str) -> str:
    """Without TeX, escapes, or spaces between digits."""
    text = re.sub(r"\$\\mathdefault\{(.*?)\}\$", r"\1", text).replace("\\", "").replace("−", "-")
    return re.sub(r"(?<=\d)[ '’](?=\d)", "", " ".join(text.split()))


def _number(text: str, thousands: str, point: str) -> decimal.Decimal | None:
    """None if the marks cannot be those, as the comma in "1,5" cannot mark thousands."""
    whole = rf"[-+]?(\d+|[1-9]\d{{0,2}}([{thousands}]\d\d\d?)*[{thousands}]\d{{3}})"
    if not re.fullmatch(rf"{whole}([{point}]\d*)?(e[-+]?\d{{1,3}})?", text):
        return None
    return decimal.Decimal(text.replace(thousands, "").replace(point, "."))
