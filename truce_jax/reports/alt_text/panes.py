"""Sorts what one `Axes` draws into data, marks that are not data, and what cannot be described."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib import collections, container, patches
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D

from truce_jax.reports.alt_text import shapes
from truce_jax.reports.alt_text.layers import ARRAYS, Layer, stacks_of
from truce_jax.reports.alt_text.legends import Names, own_name
from truce_jax.reports.alt_text.rulers import Ruler

_UNTOLD = {
    patches.Wedge: "pie",
    AxesImage: "image",
    collections.QuadMesh: "image",
    patches.Rectangle: "shading",
}


class Guide(NamedTuple):
    """A reference line."""

    axis: str  # "x" or "y": the axis on which it marks a position
    position: float
    name: str | None


@dataclasses.dataclass(eq=False)
class Pane:
    axes: Axes
    layers: list[Layer] = dataclasses.field(default_factory=list)
    stacks: list[list[Layer]] = dataclasses.field(default_factory=list)
    guides: list[Guide] = dataclasses.field(default_factory=list)
    error_bars: bool = False
    untold: set[str] = dataclasses.field(default_factory=set)  # keys of [untold] in alt_text.toml
    along: Ruler = dataclasses.field(init=False)
    across: Ruler = dataclasses.field(init=False)  # the axis of the values

    def add(self, layer: Layer | None, otherwise: str) -> None:
        if layer is None:
            self.untold.add(otherwise)
        else:
            self.layers.append(layer)

    def positions(self) -> np.ndarray:
        return np.concatenate([np.empty(0), *(layer.at for layer in self.layers)])


def read_pane(axes: Axes) -> Pane | None:
    """None if it draws nothing."""
    pane = Pane(axes)
    drawn = [*axes.lines, *axes.collections, *axes.patches, *axes.images, *axes.tables]
    drawn = [artist for artist in drawn if axes.get_visible() and shapes.is_drawn(artist)]
    if not drawn:
        return None
    if axes.name != "rectilinear":
        pane.untold.add("projection")
    elif shapes.has_boxes(drawn):
        pane.untold.add("boxes")
    else:
        _read_artists(pane, drawn)
        _stack(pane)
        _drop_outlines(pane)
        _place(pane)
    if any(inset.has_data() for inset in axes.child_axes):
        pane.untold.add("inset")
    return pane


def _read_artists(pane: Pane, drawn: list[Any]) -> None:
    axes, names = pane.axes, Names(pane.axes)
    owners = {part: group for group in axes.containers for part in group.get_children()}
    for group in axes.containers:
        pane.error_bars |= isinstance(group, container.ErrorbarContainer) and bool(group.lines[2])
        if bars := [bar for bar in getattr(group, "patches", ()) if bar.get_visible()]:
            name = names.of(bars[0], group) or own_name(bars[0])
            sideways = getattr(group, "orientation", None) == "horizontal"
            pane.layers.append(shapes.bars(bars, name, sideways))

    columns, rows = ({*Ruler(axis).categories} for axis in (axes.xaxis, axes.yaxis))
    rows = set() if columns else rows
    straight = []  # What these are depends on the data beside them.
    for artist in drawn:
        # Of error bars and stems, only the first line is data.
        if (owner := owners.get(artist)) and not (
            isinstance(artist, Line2D) and artist is owner[0]
        ):
            continue
        name, transform = names.of(artist, owner), artist.get_transform()
        if isinstance(artist, Line2D) and transform is axes.transData:
            if shapes.is_rule(artist, name) and not owner and not names.lists(artist):
                straight.append((artist, name))
            else:
                pane.add(shapes.line(artist, name, rows), "curve")
        elif isinstance(artist, Line2D | collections.LineCollection):
            _mark(pane, artist)
        elif isinstance(artist, collections.FillBetweenPolyCollection):
            violin = columns and getattr(artist, "t_direction", None) == "y"
            pane.add(shapes.area(artist, name), "violins" if violin else "shading")
        elif isinstance(artist, collections.PathCollection):
            on_data = artist.get_offset_transform() is axes.transData
            pane.add(shapes.points(artist, name, rows) if on_data else None, "shapes")
            pane.untold.update(("colours",) if shapes.varies(artist) else ())
        else:
            kinds = (key for kind, key in _UNTOLD.items() if isinstance(artist, kind))
            pane.untold.add(next(kinds, "shapes"))
    _sort_out(pane, straight)
    if "violins" in pane.untold:  # Their inner boxes are no data.
        pane.layers, pane.untold = [], {"violins"}


def _mark(pane: Pane, artist: Any) -> None:
    """Lines that are all level or upright are reference lines."""
    paths = [artist.get_xydata()] if isinstance(artist, Line2D) else artist.get_segments()
    axes, transform = pane.axes, artist.get_transform()
    marking = {"x": axes.get_xaxis_transform(), "y": axes.get_yaxis_transform()}
    rules = [shapes.rule(np.asarray(path, float)) for path in paths]
    if all(
        rule and (transform is axes.transData or transform is marking[rule[0]]) for rule in rules
    ):
        pane.guides += [Guide(*rule, own_name(artist)) for rule in rules if rule]
    else:
        pane.untold.add("lines")


def _sort_out(pane: Pane, straight: list[tuple[Line2D, str | None]]) -> None:
    """Straight lines beside other data are error bars or reference lines. Alone, they are data."""
    data = list(pane.layers)
    for line, name in straight:
        points = np.asarray(line.get_xydata(), float)
        if not own_name(line) and any(shapes.is_error_bar(points, layer) for layer in data):
            pane.error_bars = True
        elif not data or (name and not line.is_dashed() and not shapes.rule(points)):
            pane.add(shapes.line(line, name), "lines")
        else:
            _mark(pane, line)


def _stack(pane: Pane) -> None:
    # Only `stackplot` draws streams. Other areas that touch, as in a fan chart, are no stack.
    stream = any(0 in area.sticky_edges.y for area in pane.axes.collections)
    for kind in ("area", "bars"):
        alike = [layer for layer in pane.layers if layer.kind == kind]
        for number, layer in enumerate(alike if kind == "area" else ()):
            # `fill_between(x, y)` gives its level base last. The top of a stack may be level too.
            level = not np.ptp(layer.top) and (np.ptp(layer.base) or not layer.top.any())
            if level and not any(np.array_equal(a.top, layer.base) for a in alike[:number]):
                layer.base, layer.top = layer.top, layer.base
        pane.stacks += stacks_of(alike, floating=kind == "area" and stream)
        for layer in alike:
            if layer.floats and not layer.stacked:
                pane.layers.remove(layer)
                pane.untold.add("shading" if kind == "area" else "floating")


def _place(pane: Pane) -> None:
    """Reads the axes, and keeps what is in view."""
    sideways = any(layer.sideways for layer in pane.layers)
    along, across = (pane.axes.xaxis, pane.axes.yaxis)[:: -1 if sideways else 1]
    pane.across = Ruler(across, of_values=True)
    _keep(pane, lambda layer: layer.sideways == sideways, "shapes")
    quotable = pane.across.is_verbatim and not pane.stacks  # A layer's height has no label.
    _keep(pane, lambda _: quotable or not (pane.across.categories or pane.across.dated), "values")

    rough = Ruler(along, pane.positions())
    bars = [layer for layer in pane.layers if layer.kind == "bars"]
    # Bars side by side belong to one category, unless each has a label of its own.
    if not all(at in rough.categories for layer in bars for at in layer.at.tolist()):
        shapes.align_bars(bars, rough)
    for layer in pane.layers:
        if layer.kind != "points" or len(np.unique(layer.at.round())) == len(layer.at):
            layer.at = rough.snapped(layer.at)
    named_bars = _join_bars(pane)
    ruler = pane.along = Ruler(along, pane.positions())
    if not ruler.timed:
        ruler.categories = ruler.categories or named_bars

    middle = np.mean(along.get_view_interval())
    for layer in pane.layers:
        seen = np.flatnonzero(ruler.in_view(layer.at))
        if layer.kind == "line" and not len(seen) and layer.at.min() < middle < layer.at.max():
            pane.untold.add("lines")
        layer.keep(seen[np.argsort(layer.at[seen], kind="stable")])
    if ruler.categories:  # Points between them are jittered, as in a strip plot.
        _keep(pane, lambda layer: layer.kind != "points" or not np.any(layer.at % 1), "shapes")
    pane.layers = [layer for layer in pane.layers if np.isfinite(layer.top).any()]
    stacks = [[layer for layer in stack if layer in pane.layers] for stack in pane.stacks]
    pane.stacks = [stack for stack in stacks if stack]


def _keep(pane: Pane, can_be_told: Callable[[Layer], bool], otherwise: str) -> None:
    layers, pane.layers = pane.layers, []
    for layer in layers:
        pane.add(layer if can_be_told(layer) else None, otherwise)


def _drop_outlines(pane: Pane) -> None:
    """pandas draws a line along each area, and people shade and dot the lines that they draw."""
    traced = {"line": ["area"], "area": ["line", "points"], "points": ["line", "area"], "bars": []}
    for layer in [layer for layer in pane.layers if not layer.stacked]:
        kinds = traced[layer.kind]
        named = (a for a in pane.layers if a.kind in kinds and layer.name in (None, a.name))
        if any(map(layer.traces, named)):
            pane.layers.remove(layer)


def _join_bars(pane: Pane) -> dict[float, str]:
    """Joins bars that are drawn one by one, or in several colours, but never share a position.

    Returns the name at each position, if every bar has its own.
    """
    bars = [layer for layer in pane.layers if layer.kind == "bars" and not layer.stacked]
    if len(bars) < 2 or any(layer.name and len(layer.at) > 1 for layer in bars):
        return {}
    arrays: dict[str, Any] = {
        field: np.concatenate([getattr(layer, field) for layer in bars]) for field in ARRAYS
    }
    joined = dataclasses.replace(bars[0], name=None, **arrays)
    if len(np.unique(joined.at)) < len(joined.at):
        return {}
    pane.layers = [layer for layer in pane.layers if layer not in bars]
    pane.add(None if joined.floats else joined, "floating")
    names = {float(layer.at[0]): layer.name for layer in bars if layer.name}
    return dict(sorted(names.items())) if len(names) == len(bars) else {}
