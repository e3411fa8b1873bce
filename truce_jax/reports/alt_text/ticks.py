"""The numbers that an axis's tick labels show, as a straight-line function of position."""

import contextlib
import decimal
import itertools
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib import ticker

from narrative.data.units import CURRENCY_CODES
from truce_jax.reports.alt_text.tex import as_drawn

_CURRENCY = rf"[A-Z]{{0,2}}\$|[€£¥₹₩₽₺₪฿]|{CURRENCY_CODES.upper()}"
_LABEL = re.compile(rf"([-+]?)({_CURRENCY})? ?([-+]?\d[\d.,]*(?:e[-+]?\d+)?) ?(\D*)")
_PREFIXES = {"": 0, "n": -9, "µ": -6, "m": -3, "k": 3, "K": 3, "M": 6, "G": 9, "T": 12}
# Before no unit but a currency, as in "$5m", these count in thousands.
_MULTIPLES = (
    _PREFIXES
    | dict.fromkeys(("thousand", "mille"), 3)
    | dict.fromkeys(("m", "mn", "MM", "Mio", "million", "millions"), 6)
    | dict.fromkeys(("b", "B", "bn", "Bn", "Md", "Mrd", "billion", "milliard", "milliards"), 9)
    | dict.fromkeys(("tn", "trillion"), 12)
)
_FINEST = 1e-5  # of the range of the labels. No figure is quoted so finely.
_PROBES = 1000  # Labels between the ticks pin down a factor such as 1/1,609.


class Graduation(NamedTuple):
    """The axis shows `factor * position + offset`."""

    factor: float = 1.0
    offset: float = 0.0
    unit: str | None = None
    folded: bool = False  # whether it counts up from 0 both ways, as a pyramid's does

    @property
    def is_plain(self) -> bool:
        return (self.factor, self.offset, self.folded) == (1, 0, False)


def labels_of(axis: Any) -> dict[float, str]:
    """The ticks that have a label, in order."""
    ticks = np.asarray(axis.get_majorticklocs(), float).tolist()
    texts = (as_drawn(str(text)) for text in axis.get_major_formatter().format_ticks(ticks))
    return {tick: text for tick, text in sorted(zip(ticks, texts, strict=True)) if text.strip()}


def labels_at(axis: Any, positions: np.ndarray) -> dict[float, str]:
    """What the formatter would write there, if they were ticks."""
    write = axis.get_major_formatter()
    with contextlib.suppress(Exception):  # It is the user's code, and need only know its ticks.
        texts = {at: as_drawn(str(write(at, None))) for at in positions.ravel().tolist()}
        return {at: text for at, text in texts.items() if text.strip()}
    return {}


def shared_with(axis: Any) -> list[Any]:
    """The same axis in each subplot that shares it."""
    group = getattr(axis.axes, f"get_shared_{axis.axis_name}_axes")()
    return [getattr(axes, f"{axis.axis_name}axis") for axes in group.get_siblings(axis.axes)]


def evenly_spaced(axis: Any, first: float, last: float, count: int) -> np.ndarray:
    """Positions that look so on the axis' scale."""
    scale = axis.get_transform()
    ends = scale.transform(np.array([first, last])).ravel()
    return scale.inverted().transform(np.linspace(ends[0], ends[1], count)).ravel()


def graduation_of(axis: Any, labels: dict[float, str]) -> Graduation | None:
    """None if the labels are not numbers, or not in proportion to their positions."""
    formatter = axis.get_major_formatter()
    if isinstance(formatter, ticker.EngFormatter) or _shows_positions(axis):
        return Graduation(unit=getattr(formatter, "unit", None) or None)
    if type(formatter) is ticker.PercentFormatter:
        return Graduation(100 / formatter.xmax, unit=_plain(formatter.symbol) or None)
    probes = labels_at(axis, evenly_spaced(axis, min(labels), max(labels), _PROBES)[1:-1])
    for folded, texts in itertools.product((False, True), (probes | labels, labels)):
        at, exact = np.array(list(texts)), len(texts) == len(labels)
        at = np.abs(at) if folded else at
        lines = ((_line(at, numbers, exact), unit) for numbers, unit in _readings(texts))
        if found := [Graduation(*line, unit, folded) for line, unit in lines if line]:
            return max(found, key=lambda graduation: graduation.is_plain)
    return None


def _shows_positions(axis: Any) -> bool:
    """Whether the labels are powers, or go with a note such as "1e6" that the chart draws."""
    formatter = axis.get_major_formatter()
    if not isinstance(formatter, ticker.ScalarFormatter):
        in_powers = isinstance(formatter, ticker.LogFormatter | ticker.LogitFormatter)
        return in_powers and not isinstance(formatter, ticker.LogFormatterExponent)
    if not formatter.get_offset():
        return type(formatter) is ticker.ScalarFormatter
    return any(other.offsetText.get_visible() for other in shared_with(axis))


def _readings(labels: dict[float, str]) -> Iterator[tuple[list[decimal.Decimal], str | None]]:
    """The numbers and their unit, for each decimal mark and each meaning of their suffixes."""
    found = [match.groups("") for t in labels.values() if (match := _LABEL.fullmatch(_plain(t)))]
    if len(found) < len(labels):
        return
    currency = max(currency for _, currency, _, _ in found)
    suffixes = {suffix for *_, digits, suffix in found if re.search("[1-9]", digits)}
    ending = min(suffixes, key=len, default="")
    while not all(suffix.endswith(ending) for suffix in suffixes):
        ending = ending[1:]
    sign = money[0] if (money := re.search(rf"({_CURRENCY})$", ending)) else ""
    meanings = [
        (ending, _PREFIXES, currency + ending.strip()),
        (sign, _MULTIPLES, currency or sign),
    ]
    meanings = meanings[::-1] if currency or sign or not ending else meanings  # the likelier first
    for marks, (tail, powers, unit) in itertools.product((",.", ".,"), meanings):
        with contextlib.suppress(KeyError, ValueError):
            scales = [powers[suffix.removesuffix(tail).strip()] for *_, suffix in found]
            numbers = [_number(minus + digits, *marks) for minus, _, digits, _ in found]
            yield list(map(decimal.Decimal.scaleb, numbers, scales)), unit or None


def _line(
    at: np.ndarray, numbers: list[decimal.Decimal], exact: bool
) -> tuple[float, float] | None:
    """The simplest factor and offset that give every label, rounded or with its digits cut off.

    If there are only the ticks to go by, a factor that is no power of ten must be `exact`.
    """
    values = np.array(numbers, float)
    last_digits = 10.0 ** np.array([int(number.as_tuple().exponent) for number in numbers])
    last_digits = np.maximum(last_digits, _FINEST * np.ptp(values))
    slack = last_digits * (0 if exact else 0.5)
    slope = _slope(at, values, slack)
    powers = 1.0, math.copysign(10.0 ** round(math.log10(abs(slope))), slope)
    pairs = zip(_near(slope), _near(1 / slope), strict=True)
    factors = [factor for near, divisor in pairs for factor in (near, 1 / divisor) if len(at) > 1]
    lines = [(factor, 0.0) for factor in (*powers, *factors)]
    for factor in factors:
        rest = values - factor * at
        lines += [(factor, o) for o in _near(((rest - slack).max() + (rest + slack).min()) / 2)]
    for factor, offset in lines:
        errors = (factor * at + offset - values) / last_digits
        cut_off = (((e > -1e-6) & (e < 1 - 1e-6)).all() for e in (errors, errors * np.sign(at)))
        loose = not exact or (factor in powers and not offset)
        if np.abs(errors).max() < (0.502 if loose else 0.01) or (loose and any(cut_off)):
            return factor, offset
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


def _near(number: float) -> list[float]:
    """`number` with one significant digit, then two, and so on."""
    return [float(f"{number:.{digits}g}") for digits in range(1, 9)]


def _plain(text: str) -> str:
    """Without escapes, or spaces between digits."""
    text = text.replace("\\", "").replace("−", "-")
    return re.sub(r"(?<=\d)[ '’](?=\d)", "", " ".join(text.split()))


def _number(text: str, thousands: str, point: str) -> decimal.Decimal:
    whole = rf"[-+]?(\d+|[1-9]\d{{0,2}}([{thousands}]\d\d\d?)*[{thousands}]\d{{3}})"
    if not re.fullmatch(rf"{whole}([{point}]\d*)?(e[-+]?\d{{1,3}})?", text):
        raise ValueError(f"{thousands} cannot mark the thousands of {text}")
    return decimal.Decimal(text.replace(thousands, "").replace(point, "."))
