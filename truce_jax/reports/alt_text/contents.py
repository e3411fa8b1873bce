"""What the data on one pair of axes do: stories over time, extremes among categories."""

import dataclasses
import functools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from narrative.claims.charts import Box, Cloud, Leader, Rank, Shows
from narrative.claims.claim import Claim
from narrative.claims.findings import Finding
from narrative.claims.series import Value
from narrative.data.alignment import align
from narrative.data.series import Series
from narrative.data.units import show_different_units
from narrative.language import Phrasebook
from narrative.planning.planner import Message
from narrative.showing.results import Result
from truce_jax.captioning.captioner import Captioner
from truce_jax.captioning.comparison import compare
from truce_jax.captioning.comparison.totals import total_in
from truce_jax.reports.alt_text.crowding import groups_of, humps_of
from truce_jax.reports.alt_text.layers import MOST_SERIES, Layer, joined, tidied, total_of
from truce_jax.reports.alt_text.panes import Pane

# Limits on length, chosen by reading the texts. Past them, things are counted instead of told.
_MOST_STACKED, MOST_VALUES, _MOST_TIES, _MOST_BOXES = 12, 6, 3, 8
# A series that looks flat beside a larger one is called flat only if it also moves by less than
# this share of its own size.
_SMALL_MOVE = 0.1
_FEWEST_FOR_A_TENDENCY = 10
_TEMPERATURE = re.compile(r"°|\btemp([eé]rature)?\b", re.IGNORECASE)


@dataclasses.dataclass(frozen=True, eq=False)
class Passage(Message):
    """A sentence of a story or a comparison, which has been written from its claims already."""

    text: str


@dataclasses.dataclass(frozen=True, eq=False)
class OfLayer(Message):
    """Claims about one layer, which the text may have to name."""

    pane: Pane
    layer: Layer
    named: bool


class Extremes(OfLayer):
    """Its highest and lowest values. Then the others if they are few, or else its ends."""


class Scatter(OfLayer):
    """A cloud of points. Then its groups if it has any, and each of them as a cloud."""


class Tops(OfLayer):
    """The humps of a histogram."""


@dataclasses.dataclass(frozen=True, eq=False)
class Spread(OfLayer):
    """One box of a box plot."""

    row: int


Found = Iterator[Claim | Message]


class Contents:
    """`say` names the layers that have no name, and gives the language of their stories."""

    def __init__(self, pane: Pane, say: Phrasebook, captioner: Captioner) -> None:
        self._pane, self._say, self._captioner, self._ruler = pane, say, captioner, pane.along
        self._ordered = self._ruler.timed or not self._ruler.categories
        # A story needs values in order, and changes that can be worked out from them.
        self._has_stories = self._ordered and not pane.across.is_verbatim
        self._data = {layer: self._shown(layer, name) for layer, name in _names(pane, say).items()}
        self._unit = pane.across.unit
        if not self._unit and _TEMPERATURE.search(pane.across.label):
            self._unit = "°"  # so that no change is told in percent

    def found(self) -> Found:
        for stack in self._pane.stacks:
            yield from self._stack(stack)
        free = [layer for layer in self._pane.layers if not layer.stacked]
        clouds = [layer for layer in free if self._is_cloud(layer)]
        if boxes := [layer for layer in free if layer.kind == "boxes"]:
            yield from self._boxes(joined(boxes))
        for kinds in (("bars",), ("line", "area"), ("points",)):
            yield from self._group([a for a in free if a.kind in kinds and a not in clouds])
        told, rest = self._largest(clouds, MOST_SERIES)
        yield from map(self._scatter, told)
        yield from rest
        if self._pane.clipped:
            yield Shows.of("clipped", self._pane.clipped, most=0)

    def _stack(self, stack: list[Layer]) -> Found:
        """The total, then each layer's own values."""
        told, rest = self._largest(stack, _MOST_STACKED)
        names, drawn = ([self._data[layer].name for layer in some] for some in (told, stack))
        yield Shows(part="layers", count=len(stack), items=names, drawn=drawn)
        # On an axis that counts up both ways, the two sides would cancel.
        if self._share_a_unit(stack) and not self._pane.across.graduation.folded:
            total = total_of(stack)
            self._data[total] = self._shown(total, self._say.text("name.total"))
            told = [total, *told]
        yield from (*self._each(told), *rest)

    def _group(self, layers: list[Layer]) -> Found:
        told, rest = self._largest(layers, MOST_SERIES)
        if len(layers) < 2:
            yield from self._each(layers, alone=len(self._pane.layers) == 1)
        elif layers[0].is_mirrored:
            yield Shows.of("sides", [self._data[layer].name for layer in layers])
            yield from (*self._leader(layers), *self._each(layers))
        elif not self._has_stories:
            yield from (*self._leader(layers), *self._each(told), *rest)
        elif layers[0].kind == "bars" and not self._is_in_time(layers[0]):
            yield from (*self._each(told), *rest)
        else:
            comparison = compare(list(map(self._series, layers)), lang=self._say.language.code)
            apart = comparison.facts[0].kind == "span"  # like data and the forecast that follows
            if apart or not rest:  # Else the comparison counts the crowd, and names the few.
                yield from (*self._each(told), *rest)
            yield from () if apart else _passages(comparison)

    def _each(self, layers: list[Layer], *, alone: bool = False) -> Found:
        for layer in layers:
            in_time, bars = self._is_in_time(layer), layer.kind == "bars"
            # In a stack over time, the highest and lowest bars are those of the total.
            if not self._has_stories or (bars and not (layer.stacked and in_time)):
                yield from self._extremes(layer, alone=alone)
            if self._has_stories and bars and not in_time and not layer.is_mirrored:
                yield from self._humps(layer)
            if in_time or (self._has_stories and not bars):
                yield from self._story(layer, "normal" if alone and not bars else "brief")

    def _story(self, layer: Layer, detail: str) -> Found:
        series, across, lang = self._series(layer), self._pane.across, self._say.language.code
        low, high = np.sort(across.shown(across.axis.get_view_interval()))
        lowest, highest = np.nanmin(series.values), np.nanmax(series.values)
        small = highest - lowest < _SMALL_MOVE * max(abs(lowest), abs(highest))
        linear = across.axis.get_scale() == "linear" and not across.graduation.folded
        axis = (low, high) if small and linear else None
        return _passages(self._captioner.caption(series, axis=axis, lang=lang, detail=detail))

    def _extremes(self, layer: Layer, *, alone: bool) -> Found:
        series, values = self._data[layer], self._data[layer].values
        rows = np.flatnonzero(np.isfinite(values))
        ends = {"highest": values[rows].max(), "lowest": values[rows].min()}
        ends = ends if np.ptp(values[rows]) else {"all": ends["highest"]}
        ranks = []
        for rank, value in ends.items():
            tied = np.flatnonzero(values == value).tolist()
            some = tuple(tied if len(tied) <= _MOST_TIES else tied[:1])
            ranks.append(Rank(series=series, rank=rank, value=value, count=len(tied), quotes=some))
        others = rows[~np.isin(values[rows], list(ends.values()))]
        if len(rows) > MOST_VALUES and len(ends) > 1:
            others = rows[:0] if layer.kind == "bars" and layer.form != "steps" else rows[[0, -1]]
            if alone and layer.kind == "bars":
                yield Shows.of(layer.form if layer.is_binned else "bars", rows.tolist(), most=0)
        named = not alone or layer.name not in (None, self._pane.across.label)
        others = others[:0] if self._is_in_time(layer) or layer.kind == "boxes" else others
        each = [Value(series=series, time=row, value=values[row]) for row in others]
        yield Extremes(findings([*ranks, *each]), self._pane, layer, named)

    def _humps(self, layer: Layer) -> Found:
        """Bins of different widths would make humps of their own."""
        steps = np.diff(self._ruler.scaled(layer.at))
        if np.allclose(steps, steps[:1], atol=0) and (humps := humps_of(self._data[layer])):
            yield Tops(findings([humps]), self._pane, layer, named=False)

    def _boxes(self, layer: Layer) -> Found:
        """The highest and lowest medians, then each box, or only those two if there are many."""
        self._data[layer], rows = self._shown(layer, ""), np.arange(len(layer.at))
        if len(rows) > 1:
            yield Shows.of("boxes", rows.tolist(), most=0)
            yield from self._extremes(layer, alone=True)
        if len(rows) > _MOST_BOXES:
            rows = np.unique([layer.top.argmax(), layer.top.argmin()])
        for row, box in zip(rows.tolist(), layer.boxes[rows], strict=True):
            levels, dots = map(self._pane.across.shown, (box.levels, box.outliers))
            farthest = [dots.min(), dots.max()] if len(dots) else []
            stated: Any = {"levels": np.sort(levels).tolist(), "farthest": farthest}
            claim = Box(outliers=len(dots), strokes=levels, dots=dots, **stated)
            yield Spread(findings([claim]), self._pane, layer, len(layer.at) > 1, row)
        if len(rows) < len(layer.at):
            yield Shows.of("other_boxes", np.delete(layer.at, rows).tolist(), most=0)

    def _leader(self, layers: list[Layer]) -> Found:
        """The series that is highest in most of the categories that all of them have."""
        if not self._share_a_unit(layers):
            return
        aligned = align([self._data[layer] for layer in layers])
        if total := total_in(aligned) if aligned else None:
            yield total
            layers = [layer for layer in layers if self._data[layer] is not total.series]
        data = [self._data[layer] for layer in layers]
        names = [one.name for one in data]
        shared = functools.reduce(np.intersect1d, (a.at[np.isfinite(a.top)] for a in layers))
        if len(shared) > 1:
            rows = (layer.at.searchsorted(shared, "right") - 1 for layer in layers)
            table = np.array([one.values[own] for one, own in zip(data, rows, strict=True)])
            best = table == table.max(0)
            wins = (best & (best.sum(0) == 1)[None]).sum(1)
            name = names[wins.argmax()] if 2 * wins.max() > len(shared) else None
            yield Leader(name=name, wins=wins.max(), of=len(shared), names=names, table=table)

    def _scatter(self, layer: Layer) -> Scatter:
        rows = np.flatnonzero(np.isfinite(layer.top))
        claims: list[Claim] = [self._cloud(layer, rows)]
        places = self._ruler.scaled(layer.at[rows]), self._pane.across.scaled(layer.top[rows])
        if self._has_stories and (groups := groups_of(np.column_stack(places))):
            claims += [groups, *(self._cloud(layer, rows[some]) for some in groups.rows)]
        named = len(self._pane.layers) > 1 and layer.name is not None
        return Scatter(findings(claims), self._pane, layer, named)

    def _cloud(self, layer: Layer, rows: np.ndarray) -> Cloud:
        at, values, correlation = layer.at[rows], self._data[layer].values[rows], None
        series = Series(name=self._data[layer].name, values=values, steps=at)
        # Points in several colours may be groups that each go their own way.
        plain = self._has_stories and "colours" not in self._pane.untold
        if plain and len(at) >= _FEWEST_FOR_A_TENDENCY and np.ptp(at) and np.ptp(values):
            from scipy.stats import spearmanr  # It takes half a second to import.

            correlation = spearmanr(at, values).statistic
        span = {"start": 0, "end": len(at) - 1, "low": values.min(), "high": values.max()}
        return Cloud(series=series, count=len(at), correlation=correlation, **span)

    def _largest(self, layers: list[Layer], most: int) -> tuple[list[Layer], list[Claim]]:
        """The largest layers in the order drawn, and a claim that counts the others."""
        if len(layers) <= most:
            return layers, []
        by_size = sorted(layers, key=lambda layer: -np.nanmean(np.abs(self._data[layer].values)))
        rest = by_size[most - 1 :]
        return [a for a in layers if a not in rest], [Shows.of("other_series", rest, most=0)]

    def _is_cloud(self, layer: Layer) -> bool:
        """Whether points are a scatter plot, and not one value for each time or category."""
        steps = np.diff(layer.at)
        if layer.kind != "points":
            return False
        if len(steps) < 2 or not steps.all():
            return True
        return self._ordered and not self._ruler.timed and not np.allclose(steps, steps[0])

    def _is_in_time(self, layer: Layer) -> bool:
        return self._has_stories and self._ruler.timed and layer.kind != "boxes" and not layer.form

    def _share_a_unit(self, layers: list[Layer]) -> bool:
        """Layers on one axis of numbers do, unless their names say otherwise."""
        names = [self._data[layer].name for layer in layers]
        return not self._pane.across.is_verbatim and not show_different_units(names, self._unit)

    def _shown(self, layer: Layer, name: str) -> Series:
        """Its values as the axis labels them. A stacked layer is a height, so it has no offset."""
        across = self._pane.across
        values = across.shown(layer.values) - across.graduation.offset * layer.stacked
        return Series(name=name, values=tidied(values, values), steps=layer.at)

    def _series(self, layer: Layer) -> Series:
        """With the times or numbers that its positions stand for."""
        shown = self._data[layer]
        return self._ruler.series(shown.name, layer.at, shown.values, self._unit)


def findings(claims: Sequence[Claim]) -> list[Finding]:
    return list(map(Finding, claims))


def _passages(told: Result) -> Found:
    return (Passage(findings(sentence.claims), sentence.text) for sentence in told.sentences)


def _names(pane: Pane, say: Phrasebook) -> dict[Layer, str]:
    """A name for each layer, no two alike."""
    if len(pane.layers) == 1:
        return {layer: layer.name or pane.across.label for layer in pane.layers}
    names: dict[Layer, str] = {}
    for layer in pane.layers:
        number = 1 + sum(other.kind == layer.kind for other in names)
        name = layer.name or say.language.phrase(say(f"name.{layer.kind}", number=str(number)))
        names[layer] = f"{name} ({number})" if name in names.values() else name
    return names
