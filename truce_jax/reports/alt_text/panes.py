"""Sorts what one `Axes` draws into data, marks that are not data, and what cannot be described."""

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib import collections, container, patches
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D

from truce_jax.reports.alt_text import shapes
from truce_jax.reports.alt_text.boxes import boxes_among
from truce_jax.reports.alt_text.layers import MOST_SERIES, Layer, joined, stacks_of
from truce_jax.reports.alt_text.legends import Names, own_name
from truce_jax.reports.alt_text.rulers import Ruler
from truce_jax.reports.alt_text.tex import as_drawn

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
    titles: list[str]
    layers: list[Layer] = dataclasses.field(default_factory=list)
    stacks: list[list[Layer]] = dataclasses.field(default_factory=list)
    guides: list[Guide] = dataclasses.field(default_factory=list)
    error_bars: bool = False
    clipped: list[float] = dataclasses.field(default_factory=list)  # values beyond the edge
    untold: set[str] = dataclasses.field(default_factory=set)  # keys of [untold] in alt_text.toml
    along: Ruler = dataclasses.field(init=False)
    across: Ruler = dataclasses.field(init=False)  # the axis of the values

    def add(self, layer: Layer | None, otherwise: str) -> None:
        if layer is None:
            self.untold.add(otherwise)
        else:
            self.layers.append(layer)

    def positions(self) -> np.ndarray:
        """A bin's is that of its first edge."""
        starts = (layer.at - layer.is_binned * layer.widths / 2 for layer in self.layers)
        return np.concatenate([np.empty(0), *starts])


def read_pane(axes: Axes) -> Pane | None:
    """None if it draws nothing."""
    places: tuple[Any, ...] = ("left", "center", "right")
    pane = Pane(axes, [as_drawn(axes.get_title(place)) for place in places])
    drawn = [*axes.lines, *axes.collections, *axes.patches, *axes.images, *axes.tables]
    drawn = [artist for artist in drawn if axes.get_visible() and shapes.is_drawn(artist)]
    if not drawn:
        return None
    if axes.name != "rectilinear":
        pane.untold.add("projection")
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
    straight, outlines = [], []  # What these are depends on the data beside them.
    binned = axes.containers or any(shapes.steps(artist, None) for artist in drawn)
    boxed = _read_boxes(pane, names, owners)
    upright = not rows and not any(layer.sideways for layer in pane.layers)
    for artist in (artist for artist in drawn if artist not in boxed):
        # Of error bars and stems, only the first line is data.
        if (owner := owners.get(artist)) and not (
            isinstance(artist, Line2D) and artist is owner[0]
        ):
            continue
        name, transform = names.of(artist, owner), artist.get_transform()
        if transform is axes.transData and (steps := shapes.steps(artist, name)):
            pane.layers.append(steps)
            filled = isinstance(artist, collections.Collection) or getattr(artist, "fill", False)
            outlines += [steps] if steps.form == "histogram" and not filled else []
        elif isinstance(artist, Line2D) and [0, np.inf] in artist.sticky_edges and binned:
            pane.untold.add("smoothed")
        elif isinstance(artist, Line2D) and transform is axes.transData:
            if shapes.is_rule(artist, name) and not owner and not names.lists(artist):
                straight.append((artist, name))
            else:
                pane.add(shapes.line(artist, name, rows), "curve")
        elif isinstance(artist, Line2D | collections.LineCollection):
            _mark(pane, artist)
        elif (columns or rows or boxed) and not owners and shapes.is_violin(artist, upright):
            pane.untold.add("violins")
        elif isinstance(artist, collections.FillBetweenPolyCollection):
            pane.add(shapes.area(artist, name), "shading")
        elif isinstance(artist, collections.PathCollection):
            _read_points(pane, artist, names, rows)
        else:
            kinds = (key for kind, key in _UNTOLD.items() if isinstance(artist, kind))
            pane.untold.add(next(kinds, "shapes"))
    _stack_outlines(pane, outlines)
    if boxed:  # The rest are means, brackets, and strips or swarms of the values themselves.
        _keep(pane, lambda layer: layer.kind == "boxes", "shapes")
        pane.untold.update("shapes" for _ in straight)
    else:
        _sort_out(pane, straight)
    if "violins" in pane.untold:  # Their inner boxes are no data.
        pane.layers = pane.layers if boxed else []
        pane.guides, pane.error_bars, pane.untold = [], False, {"violins"}


def _stack_outlines(pane: Pane, outlines: list[Layer]) -> None:
    """Unfilled histograms have no base. At most, the ends of one stand on the one below."""
    pairs = list(itertools.pairwise(sorted(outlines, key=lambda layer: layer.top.sum())))
    if pairs and all(np.array_equal(a.at, b.at) and (a.top <= b.top).all() for a, b in pairs):
        if pairs[0][0].base.any() or not pairs[-1][1].base.any():
            pane.untold.add("nested")
        else:
            for below, above in pairs:
                above.base = below.top


def _read_boxes(pane: Pane, names: Names, owners: dict[Any, Any]) -> set[Any]:
    """Adds a layer for each hue, and returns the artists that it has read."""
    boxes, hues = boxes_among(pane.axes.get_children()), defaultdict(list)
    for box in (box for box in boxes if any(map(shapes.is_drawn, box.artists))):
        name = names.of_box(box.artists)
        hues[name, id(owners.get(box.artists[0])), box.sideways].append(box._replace(name=name))
    for (name, _, sideways), hue in hues.items():
        at, top = np.array([(box.at, box.levels[2]) for box in hue]).T
        layer = Layer(kind="boxes", name=name, at=at, top=top, sideways=sideways)
        layer.boxes = np.fromiter(hue, object)
        pane.layers.append(layer)
    return {artist for box in boxes for artist in box.artists}


def _read_points(pane: Pane, artist: Any, names: Names, rows: set[float]) -> None:
    """Points in several colours are several series, if they are few and a legend names each."""
    hues = names.of_colours(artist)
    named = (
        all(hues) and 1 < len(set(hues)) <= MOST_SERIES and len(hues) == len(artist.get_offsets())
    )
    looks = [artist.get_sizes()] if named else [artist.get_sizes(), artist.get_facecolor()]
    pane.untold.update("colours" for look in looks if len(np.unique(look, axis=0)) > 1)
    if artist.get_offset_transform() is not pane.axes.transData:
        pane.untold.add("shapes")
    elif named:
        for hue in dict.fromkeys(hues):
            pane.layers.append(shapes.points(artist, hue, rows, np.array(hues) == hue))
    else:
        pane.layers.append(shapes.points(artist, names.of(artist), rows))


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
        for number, layer in enumerate(alike):
            # `fill_between(x, y)` gives its level base last. The top of a stack may be level too.
            level = kind == "area" and not np.ptp(layer.top) and np.ptp(layer.base)
            level = level or not layer.top.any()  # So do bars that are drawn back to 0.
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

    if pane.across.graduation.folded:  # A line that crosses 0 would seem to turn there.
        _keep(pane, lambda a: a.kind == "bars" or (a.top < 0).any() != (a.top > 0).any(), "values")

    rough = Ruler(along, pane.positions())
    bars = [layer for layer in pane.layers if layer.kind == "bars" and not layer.form]
    # Bars side by side belong to one category, unless each has a label of its own.
    if not all(at in rough.categories for layer in bars for at in layer.at.tolist()):
        shapes.align_bars(bars, rough)
    for layer in pane.layers:
        crowded = layer.kind == "points" and len(np.unique(layer.at.round())) < len(layer.at)
        if not crowded and not layer.form:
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
        layer.form = layer.form or "histogram" * shapes.is_histogram(layer, ruler)
        if ruler.categories and set(layer.at) <= set(ruler.categories):
            layer.form = ""
    if ruler.categories:  # Points between them are jittered, as in a strip plot.
        _keep(pane, lambda layer: layer.kind != "points" or not np.any(layer.at % 1), "shapes")
    pane.layers = [layer for layer in pane.layers if np.isfinite(layer.top).any()]
    for layer in pane.layers:
        reach = [np.append(box.levels, box.outliers) for box in layer.boxes if box]
        tops = np.concatenate([layer.top[layer.top != 0], *reach])
        pane.clipped += tops[np.isfinite(tops) & ~pane.across.in_view(tops)].tolist()
    stacks = [[layer for layer in stack if layer in pane.layers] for stack in pane.stacks]
    pane.stacks = [stack for stack in stacks if stack]


def _keep(pane: Pane, can_be_told: Callable[[Layer], bool], otherwise: str) -> None:
    layers, pane.layers = pane.layers, []
    for layer in layers:
        pane.add(layer if can_be_told(layer) else None, otherwise)


def _drop_outlines(pane: Pane) -> None:
    """pandas draws a line along each area, and people shade and dot the lines that they draw."""
    traced = {"line": ["area"], "area": ["line", "points"], "points": ["line", "area"]}
    for layer in [layer for layer in pane.layers if not layer.stacked]:
        kinds = traced.get(layer.kind, [])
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
    whole = joined(bars)
    if len(np.unique(whole.at)) < len(whole.at) or whole.form:
        return {}
    pane.layers = [layer for layer in pane.layers if layer not in bars]
    pane.add(None if whole.floats else whole, "floating")
    names = {float(layer.at[0]): layer.name for layer in bars if layer.name}
    return dict(sorted(names.items())) if len(names) == len(bars) else {}
