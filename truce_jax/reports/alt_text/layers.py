"""One series of a chart, and the stacks that series form."""

import dataclasses
from typing import Any, Literal

import numpy as np

Kind = Literal["line", "area", "bars", "points", "boxes"]
MOST_SERIES = 5  # that are each told, chosen by reading the texts
_ARRAYS = ("at", "top", "base", "widths", "boxes")
# A layer's values come from subtracting its base, which spoils the digits after these.
_DIGITS = 12


@dataclasses.dataclass(kw_only=True, eq=False)
class Layer:
    kind: Kind
    name: str | None
    at: np.ndarray  # positions along the chart, in the axis' own coordinates
    top: np.ndarray  # where it is drawn on the other axis; NaN in a gap
    base: Any = 0.0  # where an area or a bar starts, at each position
    widths: Any = 0.0  # of bars
    boxes: Any = None  # of a box plot, whose `top` is the medians
    form: str = ""  # of bars that are more than bars, as a key of [chart] in alt_text.toml
    sideways: bool = False  # whether its values are on the x axis
    stacked: bool = False

    def __post_init__(self) -> None:
        for field in _ARRAYS[2:]:
            setattr(self, field, np.broadcast_to(getattr(self, field), self.at.shape))

    @property
    def values(self) -> np.ndarray:
        return tidied(self.top - self.base if self.stacked else self.top, self.top)

    @property
    def floats(self) -> bool:
        """Whether it is a band or bars between two levels, whose top alone would mislead."""
        bases, tops = (len(np.unique(edge[np.isfinite(edge)])) for edge in (self.base, self.top))
        return bases > 1 or (self.kind == "area" and tops == 1)

    @property
    def is_binned(self) -> bool:
        """Whether each bar stands for all the positions that it covers."""
        return self.form in ("histogram", "steps")

    @property
    def is_mirrored(self) -> bool:
        """Whether it is one side of a pyramid, so that its bars are told by their lengths."""
        return self.form in ("pyramid", "back_to_back")

    def keep(self, rows: np.ndarray) -> None:
        for field in _ARRAYS:
            setattr(self, field, getattr(self, field)[rows])

    def traces(self, other: "Layer") -> bool:
        """Whether all its known points are also `other`'s."""
        own, theirs = ((each.at + 1j * each.top)[np.isfinite(each.top)] for each in (self, other))
        return bool(np.isin(own, theirs).all())


def tidied(values: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """`values` without the digits that arithmetic on numbers as large as `scale` made up."""
    size = np.fmax(np.abs(scale), np.abs(values))
    digits = _DIGITS - np.floor(np.log10(np.where(size > 0, size, 1.0))).clip(-280, 280)
    power = 10.0 ** np.abs(digits)
    with np.errstate(over="ignore"):
        return np.where(digits > 0, np.round(values * power) / power, values)


def stacks_of(layers: list[Layer], *, floating: bool) -> list[list[Layer]]:
    """Groups layers of one kind, each of which stands on the ones before it, and marks them.

    A layer stands on the sum of those before it or, as pandas draws them, on the sum of those
    with its own sign. Unless it may be `floating`, a stack starts at 0.
    """
    stacks: list[list[Layer]] = []
    # seaborn draws the top layer first.
    for layer in sorted(layers, key=_height) if layers and layers[0].kind == "bars" else layers:
        below = next((stack for stack in reversed(stacks) if _stands_on(layer, stack)), None)
        if below is None:
            stacks.append([layer])
        else:
            below.append(layer)
    stacks = [stack for stack in stacks if any(map(_height, stack[1:]))]
    stacks = [stack for stack in stacks if floating or not _height(stack[0])]
    for layer in (layer for stack in stacks for layer in stack):
        layer.stacked = True
    return stacks


def joined(layers: list[Layer]) -> Layer:
    """All their marks, in order."""
    arrays: Any = {f: np.concatenate([getattr(layer, f) for layer in layers]) for f in _ARRAYS}
    whole = dataclasses.replace(layers[0], name=None, **arrays)
    whole.keep(np.argsort(whole.at, kind="stable"))
    return whole


def total_of(stack: list[Layer]) -> Layer:
    values = np.array([layer.top - layer.base for layer in stack])
    total = np.where(np.isnan(values).all(0), np.nan, np.nansum(values, 0))
    total = tidied(total, np.nansum(np.abs(values), 0))
    return dataclasses.replace(stack[0], top=total, base=0.0, stacked=False)


def _height(layer: Layer) -> float:
    return float(np.nansum(np.abs(layer.base)))


def _stands_on(layer: Layer, stack: list[Layer]) -> bool:
    first = stack[0]
    if len(layer.at) != len(first.at) or not np.allclose(layer.at, first.at, rtol=1e-12):
        return False
    below = np.array([each.top - each.base for each in stack])
    own = layer.top - layer.base
    alike = np.nansum(np.where((below > 0) == (own > 0)[None], below, 0), 0)
    tolerance = 1e-9 * np.nansum(np.abs(below), 0)
    fits = np.isnan(own) | (own == 0)
    for height in (np.nansum(below, 0), alike):
        fits |= np.abs(np.nan_to_num(first.base) + height - layer.base) <= tolerance
    return bool(fits.all())
