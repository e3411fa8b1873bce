"""Sorts what one `Axes` draws into data, marks that are not data, and what cannot be described."""

import dataclasses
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
    collections.LineCollection: "lines",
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
    labels: dict[Any, Any] = {}
    spent: set[Any] = set()
    for group in axes.containers:
        if isinstance(group, container.BarContainer):
            spent.update(group.patches)
            if bars := [bar for bar in group.patches if bar.get_visible()]:
                name = names.of(bars[0], group.get_label()) or own_name(bars[0])
                pane.layers.append(shapes.bars(bars, name, group.orientation == "horizontal"))
        elif isinstance(group, container.ErrorbarContainer):
            line, caps, whiskers = group.lines
            labels[line] = group.get_label()
            spent.update(caps, whiskers)
            pane.error_bars |= bool(whiskers)
        elif isinstance(group, container.StemContainer):
            labels[group.markerline] = group.get_label()
            spent.update((group.stemlines, group.baseline))

    across, down = (Ruler(axis, np.empty(0)).categories for axis in (axes.xaxis, axes.yaxis))
    rows = set() if across else set(down)
    straight = []  # What these are depends on the data beside them.
    for artist in (artist for artist in drawn if artist not in spent):
        name = names.of(artist, labels.get(artist))
        on_data = artist.get_transform() is axes.transData
        if isinstance(artist, Line2D):
            x, y = np.asarray(artist.get_xydata(), float).T
            if artist.get_transform() is axes.get_yaxis_transform():
                pane.guides.append(Guide("y", y[0], own_name(artist)))
            elif artist.get_transform() is axes.get_xaxis_transform():
                pane.guides.append(Guide("x", x[0], own_name(artist)))
            elif not on_data:
                pane.untold.add("lines")
            elif shapes.is_rule(artist, name) and artist not in labels and not names.lists(artist):
                straight.append((artist, name))
            else:
                _add(pane, shapes.line(artist, name, rows), "curve")
        elif isinstance(artist, collections.FillBetweenPolyCollection):
            _add(pane, shapes.area(artist, name) if on_data else None, "shading")
        elif isinstance(artist, collections.LineCollection) and on_data:
            rules = [shapes.rule(segment) for segment in artist.get_segments()]
            pane.guides += [Guide(*rule, own_name(artist)) for rule in rules if rule and all(rules)]
            pane.untold.update(() if all(rules) else ("lines",))
        elif isinstance(artist, collections.PathCollection):
            _add(pane, shapes.points(artist, name, rows), "shapes")
            pane.untold.update(("colours",) if shapes.varies(artist) else ())
        else:
            kinds = (key for kind, key in _UNTOLD.items() if isinstance(artist, kind))
            pane.untold.add(next(kinds, "shapes"))
    _sort_out(pane, straight)


def _add(pane: Pane, layer: Layer | None, otherwise: str) -> None:
    if layer is None:
        pane.untold.add(otherwise)
    else:
        pane.layers.append(layer)


def _sort_out(pane: Pane, straight: list[tuple[Line2D, str | None]]) -> None:
    """Straight lines beside other data are error bars or reference lines. Alone, they are data."""
    data = list(pane.layers)
    for line, name in straight:
        points = np.asarray(line.get_xydata(), float)
        if not data:
            _add(pane, shapes.line(line, name), "lines")
        elif not own_name(line) and any(shapes.is_error_bar(points, layer) for layer in data):
            pane.error_bars = True
        elif rule := shapes.rule(points):
            pane.guides.append(Guide(*rule, own_name(line)))
        else:  # It may be a series of two points, or a diagonal to read the data against.
            _add(pane, shapes.line(line, name) if name and not line.is_dashed() else None, "lines")


def _stack(pane: Pane) -> None:
    for kind in ("area", "bars"):
        alike = [layer for layer in pane.layers if layer.kind == kind]
        pane.stacks += stacks_of(alike, floating=kind == "area" and shapes.is_stream(pane.axes))
        for layer in alike:
            if not layer.stacked and layer.floats:
                pane.layers.remove(layer)
                pane.untold.add("shading" if kind == "area" else "floating")


def _place(pane: Pane) -> None:
    """Reads the axes, and keeps what is in view."""
    axes = pane.axes
    sideways = any(layer.sideways for layer in pane.layers)
    if any(layer.sideways != sideways for layer in pane.layers):
        pane.layers = [layer for layer in pane.layers if layer.sideways == sideways]
        pane.untold.add("shapes")
    along, across = (axes.yaxis, axes.xaxis) if sideways else (axes.xaxis, axes.yaxis)
    pane.across = Ruler(across, np.empty(0), of_values=True)
    quotable = pane.across.is_verbatim and not pane.stacks  # A layer's height has no label.
    if pane.layers and (pane.across.categories or pane.across.dated) and not quotable:
        pane.layers.clear()
        pane.untold.add("values")

    def ruler() -> Ruler:
        return Ruler(along, np.concatenate([np.empty(0), *(layer.at for layer in pane.layers)]))

    rough = ruler()
    if rough.categories and any(getattr(a, "t_direction", "") == "y" for a in axes.collections):
        pane.layers.clear()
        pane.untold = {"violins"}
    bars = [layer for layer in pane.layers if layer.kind == "bars"]
    # Bars side by side belong to one category, unless each has a label of its own.
    if not all(at in rough.categories for layer in bars for at in layer.at.tolist()):
        shapes.align_bars(bars, rough)
    for layer in pane.layers:
        if layer.kind != "points" or len(np.unique(layer.at.round())) == len(layer.at):
            layer.at = rough.snapped(layer.at)
    named_bars = _join_bars(pane)
    pane.along = ruler()
    if not pane.along.timed:
        pane.along.categories = pane.along.categories or named_bars
    for layer in pane.layers:
        seen = np.flatnonzero(pane.along.in_view(layer.at))
        if layer.kind == "line" and not len(seen) and pane.along.is_spanned(layer.at):
            pane.untold.add("lines")
        layer.keep(seen[np.argsort(layer.at[seen], kind="stable")])
        if layer.kind == "points" and pane.along.categories and np.any(layer.at % 1):
            layer.top = np.full_like(layer.top, np.nan)  # jittered, as in a strip plot
            pane.untold.add("shapes")
    pane.layers = [layer for layer in pane.layers if np.isfinite(layer.top).any()]
    stacks = [[layer for layer in stack if layer in pane.layers] for stack in pane.stacks]
    pane.stacks = [stack for stack in stacks if stack]


def _drop_outlines(pane: Pane) -> None:
    """pandas draws a line along each area, and people shade and dot the lines that they draw."""
    if len({layer.kind for layer in pane.layers}) < 2:
        return
    for layer in list(pane.layers):
        for other in pane.layers:
            if other is layer or layer.stacked or "bars" in (layer.kind, other.kind):
                continue
            repeats = layer.kind != other.kind and layer.name in (None, other.name)
            if repeats and (layer.kind, other.kind) != ("line", "points") and layer.traces(other):
                pane.layers.remove(layer)
                break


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
    _add(pane, None if joined.floats else joined, "floating")
    names = {float(layer.at[0]): layer.name for layer in bars if layer.name}
    return dict(sorted(names.items())) if len(names) == len(bars) else {}
