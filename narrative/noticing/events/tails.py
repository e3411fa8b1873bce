"""How extreme a value is among a few others.

A rank alone cannot tell the longest sleep in two weeks from one twice as long. So beyond the
sample's top tenth, probability falls off exponentially, at the rate seen from its median to there.
"""

import math

import numpy as np

from narrative.claims.claim import Usual

SMALLEST = 1e-12
_TAIL = 0.1
_FAR_OUT = 1e-3
_LEAST_RELATIVE_SCALE = 0.06


class Standing:
    """A count or some seconds, among the routine's `others`, which are sorted."""

    def __init__(self, value: float, others: np.ndarray, counted: bool = False) -> None:
        self.value, self.others, self.usual = value, others, usual_range(others)
        self.is_less, self._counted = value < self.usual.low, counted

    def chance(self, least_scale: float | None = None) -> float:
        """Of a value as far out on this one's side."""
        least_scale = least_scale or self._least_scale()
        if self.is_less:
            return chance_of_at_least(-self.value, -self.others[::-1], least_scale=least_scale)
        return chance_of_at_least(self.value, self.others, least_scale=least_scale)

    @property
    def as_far(self) -> int:
        """How many of the others lie as far out."""
        return int(np.sum(self.others <= self.value if self.is_less else self.others >= self.value))

    def reason(self, others: str) -> str:
        """`others` names them, as in "12 other days"."""
        shown = "{:.0f}".format if self._counted else spelled
        own, least, most = map(shown, (self.value, self.others[0], self.others[-1]))
        return f"{own}; {others} had from {least} to {most}, and {self.as_far} lay as far out"

    def _least_scale(self) -> float:
        if self._counted:
            count = max(self.usual.low if self.is_less else self.usual.high, 1)
            return max(0.4 * math.sqrt(count), _LEAST_RELATIVE_SCALE * count)
        # An hour more is much for a night's sleep, and a third more is little for a shower.
        # Where every duration was zero, the clock may only tick in minutes.
        high = self.usual.high
        return max(_LEAST_RELATIVE_SCALE * high, min(0.15 * high, 900.0)) or 60.0


def usual_range(ordered: np.ndarray) -> Usual:
    """The range of sorted values, less a tenth of them at each end."""
    trimmed = len(ordered) // 10
    return Usual(low=float(ordered[trimmed]), high=float(ordered[-1 - trimmed]))


def chance_of_at_least(value: float, ordered: np.ndarray, *, least_scale: float) -> float:
    """The estimated probability of `value` or more, given sorted values.

    `least_scale` keeps a sample that hardly varies from making every small excess a surprise.
    """
    size = len(ordered)
    as_high = size - int(ordered.searchsorted(value))
    edge = float(ordered[-1 - size // 10])
    if value <= edge:
        return (as_high + 1) / (size + 1)
    scale = max((edge - float(ordered[size // 2])) / math.log(0.5 / _TAIL), least_scale)
    chance = _TAIL * math.exp((edge - value) / scale)
    if not as_high:
        chance = min(chance, math.exp((float(ordered[-1]) - value) / scale) / (size + 1))
    # One other outlier does not make a wild value ordinary.
    precedents = as_high - (chance < _FAR_OUT)
    return max(chance, precedents / (size + 1), SMALLEST)


def spelled(seconds: float) -> str:
    """A duration as a fact's `reason` gives it."""
    if seconds < 120:
        return f"{seconds:.3g} s"
    if seconds >= 3 * 86400:
        return f"{seconds / 86400:.1f} days"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes:02d} min" if hours else f"{minutes} min"
