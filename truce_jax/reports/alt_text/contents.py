"""What the data on one pair of axes do: stories over time, extremes among categories."""

import re

import numpy as np

from narrative.data.series import Series
from narrative.data.units import show_different_units
from narrative.language import Figures, Phrase, Phrasebook
from truce_jax.captioning.captioner import Captioner
from truce_jax.captioning.comparison import compare
from truce_jax.reports.alt_text import shapes
from truce_jax.reports.alt_text.layers import Layer, tidied, total_of
from truce_jax.reports.alt_text.panes import Pane

# Limits on length, chosen by reading the texts. Past them, things are counted instead of told.
_MOST_SERIES, _MOST_STACKED, _MOST_VALUES, _MOST_TIES = 5, 12, 6, 3
# A series that looks flat beside a larger one is called flat only if it also moves by less than
# this share of its own size.
_SMALL_MOVE = 0.1
_FEWEST_FOR_A_TENDENCY = 10
_TEMPERATURE = re.compile(r"°|\btemp([eé]rature)?\b", re.IGNORECASE)


class Contents:
    def __init__(self, pane: Pane, say: Phrasebook, captioner: Captioner) -> None:
        self._pane, self._say, self._captioner = pane, say, captioner
        self._language, self._ruler = say.language, pane.along
        self._ordered = self._ruler.timed or not self._ruler.categories
        self._names, self._unit = _names(pane, say), pane.across.unit
        if not self._unit and _TEMPERATURE.search(pane.across.label):
            self._unit = "°"  # so that no change is told in percent

    def sentences(self) -> list[str]:
        pane, told = self._pane, []
        for stack in pane.stacks:
            told += self._stack(stack)
        free = [layer for layer in pane.layers if not layer.stacked]
        clouds = [layer for layer in free if self._is_cloud(layer)]
        for kinds in (("bars",), ("line", "area"), ("points",)):
            told += self._group([a for a in free if a.kind in kinds and a not in clouds])
        shown, rest = self._largest(clouds, _MOST_SERIES)
        return told + [sentence for layer in shown for sentence in self._cloud(layer)] + rest

    def _stack(self, stack: list[Layer]) -> list[str]:
        """The total, then each layer's own values."""
        shown, rest = self._largest(stack, _MOST_STACKED)
        names = self._language.listed([self._name(layer) for layer in shown])
        opening = self._sentence("stack.some" if rest else "stack.all", names=names)
        if self._share_a_unit(stack):
            shown = [total_of(stack, self._say.text("name.total")), *shown]
            self._names[shown[0]] = self._say.text("name.total")
        return [opening, *(s for layer in shown for s in self._one(layer, alone=False)), *rest]

    def _group(self, layers: list[Layer]) -> list[str]:
        if len(layers) < 2:
            alone = len(self._pane.layers) == 1
            return [sentence for layer in layers for sentence in self._one(layer, alone=alone)]
        shown, rest = self._largest(layers, _MOST_SERIES)
        binned = layers[0].kind == "bars" and not self._ruler.timed
        if not self._ordered or binned or shapes.is_histogram(layers[0], self._ruler):
            each = [sentence for layer in shown for sentence in self._one(layer, alone=False)]
            return [*self._leader(layers), *each, *rest]
        compared = self._compared(layers)
        if rest and compared:  # The comparison counts the crowd, and names those that stand out.
            return compared
        return [*(s for layer in shown for s in self._one(layer, alone=False)), *rest, *compared]

    def _one(self, layer: Layer, *, alone: bool) -> list[str]:
        told = []
        in_time = self._ruler.timed and not shapes.is_histogram(layer, self._ruler)
        # In a stack over time, the highest and lowest bars are those of the total.
        if not self._ordered or (layer.kind == "bars" and not (layer.stacked and in_time)):
            told += self._extremes(layer, alone=alone, complete=not in_time)
        if in_time or (layer.kind != "bars" and self._ordered):
            detail = "normal" if alone and layer.kind != "bars" else "brief"
            told.append(self._story(layer, detail))
        return told

    def _story(self, layer: Layer, detail: str) -> str:
        series, across = self._series(layer), self._pane.across
        low, high = np.sort(across.shown(across.axis.get_view_interval()))
        lowest, highest = np.nanmin(series.values), np.nanmax(series.values)
        small = highest - lowest < _SMALL_MOVE * max(abs(lowest), abs(highest))
        axis = (low, high) if small and across.axis.get_scale() == "linear" else None
        told = self._captioner.caption(series, axis=axis, lang=self._language.code, detail=detail)
        return told.summary

    def _compared(self, layers: list[Layer]) -> list[str]:
        """Nothing if they share no span, like data and a forecast that follows them."""
        comparison = compare(list(map(self._series, layers)), lang=self._language.code)
        return [] if comparison.facts[0].kind == "span" else [comparison.summary]

    def _extremes(self, layer: Layer, *, alone: bool, complete: bool) -> list[str]:
        """The highest and the lowest and, if they are few and should be `complete`, the others."""
        nameless = alone and layer.name in (None, self._pane.across.label)
        owner = None if nameless else self._say("extremes.of", name=self._name(layer))
        values, noun = self._values(layer), "bars" if layer.kind == "bars" else "points"
        rows = np.flatnonzero(np.isfinite(values))
        tops, bottoms = (rows[values[rows] == end(values[rows])] for end in (np.max, np.min))
        others = np.setdiff1d(rows, np.append(tops, bottoms))
        few = len(rows) <= _MOST_VALUES
        quoted = rows if few else [tops[0], bottoms[0], rows[0], rows[-1]]
        quote = Figures(values[quoted], self._language.code, self._pane.across.unit)

        def told(key: str, at: np.ndarray) -> Phrase:
            return self._say(key, place=self._places(layer, at), value=quote(values[at[0]]))

        if len(tops) == len(rows):
            key = "extremes.one" if len(rows) == 1 else "extremes.equal"
            return [self._language.sentence(owner, told(key, tops))]
        ends = [
            told(f"{noun}.{key}{'_tied' * (len(at) > 1)}", at)
            for key, at in (("highest", tops), ("lowest", bottoms))
        ]
        sentences = [self._language.sentence(owner, ends)]
        if complete and few and len(others):
            items = self._language.listed([told("extremes.item", row[None]) for row in others])
            key = "extremes.others" if len(others) > 1 else "extremes.other"
            sentences.append(self._sentence(key, items=items))
        elif noun == "points" and not few:
            first, last = (told("extremes.item", rows[[end]]) for end in (0, -1))
            sentences.append(self._sentence("points.ends", first=first, last=last))
        elif alone and not few:
            count = self._language.number(len(rows))
            sentences.insert(0, self._sentence("bars.count", count=count))
        return sentences

    def _leader(self, layers: list[Layer]) -> list[str]:
        """The series that is highest in most of the categories that all of them have."""
        known = [
            dict(zip(a.at[np.isfinite(a.top)], self._values(a)[np.isfinite(a.top)], strict=True))
            for a in layers
        ]
        shared = sorted(set.intersection(*map(set, known)))
        if len(shared) < 2 or self._ordered or not self._share_a_unit(layers):
            return []
        table = np.array([[values[at] for at in shared] for values in known])
        best = table == table.max(0)
        wins = (best & (best.sum(0) == 1)[None]).sum(1)
        if 2 * wins.max() <= len(shared):
            return [self._sentence("leader.none")]
        number, name = self._language.number, self._name(layers[wins.argmax()])
        key = "leader.all" if wins.max() == len(shared) else "leader.most"
        return [self._sentence(key, name=name, wins=number(wins.max()), count=number(len(shared)))]

    def _is_cloud(self, layer: Layer) -> bool:
        """Whether points are a scatter plot, and not one value for each time or category."""
        steps = np.diff(layer.at)
        if layer.kind != "points":
            return False
        if len(steps) < 2 or not steps.all():
            return True
        return self._ordered and not self._ruler.timed and not np.allclose(steps, steps[0])

    def _cloud(self, layer: Layer) -> list[str]:
        known = np.isfinite(layer.top)
        at, values = layer.at[known], self._values(layer)[known]
        quote = Figures((values.min(), values.max()), self._language.code, self._pane.across.unit)
        alone = len(self._pane.layers) == 1 or layer.name is None
        owner = None if alone else self._say("extremes.of", name=self._name(layer))
        first, last = (self._ruler.name(position, self._say) for position in (at[0], at[-1]))
        if len(at) == 1:
            return [self._sentence("cloud.one", owner, place=first, value=quote(values[0]))]
        bounds = {"low": quote(values.min()), "high": quote(values.max())}
        count = self._language.number(len(at))
        told = [self._sentence("cloud.many", owner, count=count, first=first, last=last, **bounds)]
        # Points in several colours may be groups that each go their own way.
        plain = self._ordered and "colours" not in self._pane.untold
        if plain and len(at) >= _FEWEST_FOR_A_TENDENCY and np.ptp(at) and np.ptp(values):
            from scipy.stats import spearmanr  # It takes half a second to import.

            rank = self._language.number(round(spearmanr(at, values).statistic, 2) + 0.0, 2)
            told.append(self._sentence("cloud.correlation", value=rank))
        return told

    def _largest(self, layers: list[Layer], most: int) -> tuple[list[Layer], list[str]]:
        """The largest layers in the order drawn, and a sentence that counts the others."""
        if len(layers) <= most:
            return layers, []
        kept = sorted(layers, key=lambda layer: -np.nanmean(np.abs(layer.values)))[: most - 1]
        count = self._language.number(len(layers) - len(kept))
        key = "besides.more" if self._share_a_unit(layers) else "besides.others"
        return [a for a in layers if a in kept], [self._sentence(key, count=count)]

    def _places(self, layer: Layer, rows: np.ndarray) -> Phrase:
        if len(rows) <= _MOST_TIES:
            return self._language.listed([self._place(layer, row) for row in rows])
        count = self._language.number(len(rows) - 1)
        return self._say("extremes.ties", place=self._place(layer, rows[0]), count=count)

    def _place(self, layer: Layer, row: int) -> Phrase:
        if layer.widths is not None and shapes.is_histogram(layer, self._ruler):
            edges = self._ruler.shown(layer.at[row] + np.array([-0.5, 0.5]) * layer.widths[row])
            unit = self._ruler.graduation.unit
            quote = Figures(edges := edges.round(12), self._language.code, unit)
            return self._say("place.bin", start=quote(edges[0]), end=quote(edges[1]))
        name = self._ruler.name(layer.at[row], self._say)
        return (
            name
            if self._ruler.timed or self._ruler.categories
            else self._say("place.number", number=name)
        )

    def _series(self, layer: Layer) -> Series:
        return self._ruler.series(self._names[layer], layer.at, self._values(layer), self._unit)

    def _share_a_unit(self, layers: list[Layer]) -> bool:
        """They share an axis, so they do unless their names say otherwise."""
        return not show_different_units([self._names[layer] for layer in layers], self._unit)

    def _values(self, layer: Layer) -> np.ndarray:
        """As the axis labels them."""
        across = self._pane.across
        values = layer.values * across.graduation.factor
        if not layer.stacked:  # A stacked layer is a height, which no offset changes.
            values = across.shown(layer.values)
        return tidied(values, values)

    def _name(self, layer: Layer) -> Phrase:
        return self._language.quoted(self._names[layer])

    def _sentence(self, key: str, opening: Phrase = None, **slots: Phrase) -> str:
        return self._language.sentence(opening, self._say(key, **slots))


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
