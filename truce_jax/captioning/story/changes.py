"""How large a change is: in percent, as a factor, in points, or not at all."""

import math
import re
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from narrative.analysis.scalars import least
from narrative.claims.series import Movement
from narrative.data.series import Series
from narrative.language import Phrase, Phrasebook

MovementT = TypeVar("MovementT", bound=Movement)
Scale = Literal["ratio", "percentage_points", "points"]

_PERCENT = re.compile(r"%|\b(percent(age)?|per cent|pct|pour ?cent(age)?)\b")
_RATE = re.compile(
    r"\b(rates?|taux|(bond|treasury|gilt|dividend|year) yields?|inflation|unemployment|chômage)\b"
)
_NOT_A_SHARE = re.compile(r"\b(exchange|change|heart|pulse|flow|frame|bit|request|crop|per)\b")
# Their zero is a convention, so 20 °C is not twice 10 °C.
_NO_TRUE_ZERO = re.compile(
    r"[°℃℉]|\b(deg(ree|ré)?s?|deg[cf]|celsius|fahrenheit|temp|temp[eé]ratures?|tm(ax|in)|tavg"
    r"|db[am]?|ph)\b"
)
FACTOR = 3  # From here on, "3-fold" reads better than "200%".
_MOST_FOLD = 100  # A larger factor says only that the base was tiny.


class Change(NamedTuple):
    form: Literal["percent", "factor", "doubled", "halved", "percentage_points", "points"]
    number: float

    def words(self, say: Phrasebook) -> Phrase:
        """As in "12%" or "2 points", from the phrases under `amount`."""
        if self.form == "percent":
            return say("amount.percent", number=say.language.percent(self.number, None))
        key = self.form if say.language.is_plural(self.number) else self.form.removesuffix("s")
        return say(f"amount.{key}", number=say.language.number(self.number))


def scale_of(series: Series, values: np.ndarray) -> Scale | None:
    """What changes are measured in, by the series' unit, its name and its known values."""
    unit = (series.unit or "").lower()
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|[_.]", " ", series.name).lower()
    if _PERCENT.search(unit or name):
        return "percentage_points"
    if _NO_TRUE_ZERO.search(f"{unit} {name}") or unit in ("c", "f"):
        return None
    if not unit and _RATE.search(name) and not _NOT_A_SHARE.search(name):
        largest = np.abs(values).max()
        if largest <= 100:
            return "points" if largest > 1 else None  # A fraction's points would be hundredths.
    return "ratio" if least(values) >= 0 else None


def change(start: float, end: float, scale: Scale | None, *, named: bool = True) -> Change | None:
    """The size of a move. With `named`, it may be a factor, or "doubled" or "halved"."""
    if scale is None or start == end:
        return None
    if scale != "ratio":
        size = abs(end - start)
        return Change(scale, float(f"{size:.3g}")) if 1e-4 <= size < 1e6 else None
    ratio = end / start if start > 0 else math.inf
    percent = 100 * abs(ratio - 1)
    if not 0.005 < ratio <= _MOST_FOLD or percent < 0.1:  # Rounding would give 100% or 0%.
        return None
    if named and ratio >= FACTOR:
        return Change("factor", round(ratio, 1 if ratio < 10 else 0))
    if named and abs(ratio - 2) <= 0.05:
        return Change("doubled", 2)
    if named and abs(ratio - 0.5) <= 0.02:
        return Change("halved", 2)
    return Change("percent", round(percent, 1 if percent < 10 else 0))


def sized(
    move: MovementT, scale: Scale | None, *, named: bool = True, halving_only: bool = False
) -> MovementT:
    """The claim with its size too, in the one form that `change` would give it."""
    start, end = move.at(move.start), move.at(move.end)
    size = change(start, end, scale, named=named)
    if size is None or (halving_only and size.form != "halved"):
        return move
    if size.form == "percent":
        return move.having(percent=100 * abs(end / start - 1))
    if scale == "ratio":
        return move.having(factor=max(start, end) / min(start, end))
    return move.having(change=abs(end - start))
