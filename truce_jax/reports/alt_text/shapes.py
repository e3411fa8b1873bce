"""The numbers behind each kind of matplotlib artist."""

from collections.abc import Set
from typing import Any

import numpy as np
from matplotlib import collections, patches
from matplotlib.lines import Line2D

from truce_jax.reports.alt_text.layers import Kind, Layer
from truce_jax.reports.alt_text.rulers import Ruler

_NO_STYLE = ("None", "none", "", " ")


def is_drawn(artist: Any) -> bool:
    """Not hidden, and not one of the empty artists that only give a legend its styles."""
    if not artist.get_visible() or (
        artist.get_alpha() is not None and not np.any(artist.get_alpha())
    ):
        return False
    if isinstance(artist, Line2D):
        return bool(np.isfinite(np.asarray(artist.get_xydata(), float)).all(1).any())
    if isinstance(artist, patches.Rectangle):
        return bool(artist.get_width() or artist.get_height())
    if isinstance(artist, collections.PathCollection):
        return bool(np.size(artist.get_offsets()))
    return not isinstance(artist, collections.PolyCollection) or bool(artist.get_paths())


def line(artist: Line2D, name: str | None, rows: Set[float] = frozenset()) -> Layer | None:
    """None if it doubles back, so that it has no one value at each position."""
    x, y = np.asarray(artist.get_xydata(), float).T
    x, y = x[np.isfinite(x)], np.where(np.isfinite(y), y, np.nan)[np.isfinite(x)]
    kind: Kind = "points" if artist.get_linestyle() in _NO_STYLE or len(x) == 1 else "line"
    layer = _through(x, y, kind, name, rows)
    steps = np.diff(layer.at[np.isfinite(y)])
    if kind == "line" and len(steps) and (steps > 0).any() == (steps < 0).any():
        return None
    return layer


def points(artist: Any, name: str | None, rows: Set[float], chosen: Any = True) -> Layer:
    x, y = np.ma.filled(np.ma.asarray(artist.get_offsets(), float), np.nan).T
    known = np.isfinite(x + y) & chosen
    return _through(x[known], y[known], "points", name, rows)


def _through(x: np.ndarray, y: np.ndarray, kind: Kind, name: str | None, rows: Set[float]) -> Layer:
    """`rows` are categories down the side. A dot plot has one value beside each of them."""
    if rows and len(rows & set(y.round().tolist())) == len(y):
        return Layer(kind=kind, name=name, at=y, top=x, sideways=True)
    return Layer(kind=kind, name=name, at=x, top=y)


def bars(drawn: list[patches.Rectangle], name: str | None, sideways: bool) -> Layer:
    boxes = np.array([(b.get_x(), b.get_width(), b.get_y(), b.get_height()) for b in drawn], float)
    start, width, base, height = boxes.T[[2, 3, 0, 1]] if sideways else boxes.T
    top = np.where(np.isfinite(height), base + height, np.nan)
    at, width = start + width / 2, np.abs(width)
    return Layer(kind="bars", name=name, at=at, top=top, base=base, widths=width, sideways=sideways)


def area(artist: Any, name: str | None) -> Layer | None:
    if artist.t_direction != "x" or artist.get_transform() is not artist.axes.transData:
        return None
    at, first, second = _edges_of(artist)
    if not ((np.diff(at) > 0).all() or (np.diff(at) < 0).all()):
        return None
    return Layer(kind="area", name=name, at=at, top=second, base=first)


def _edges_of(artist: Any) -> np.ndarray:
    """A polygon of `fill_between` is a point, one edge, a point, and the other edge backwards."""
    pieces = []
    for path in artist.get_paths():
        vertices = path.vertices[:, :: 1 if artist.t_direction == "x" else -1]
        count = (len(vertices) - 3) // 2
        piece = np.column_stack([vertices[1 : count + 1], vertices[-2 : count + 1 : -1, 1]])
        if not np.diff(piece[:, 0]).all():  # Steps repeat each position, unless they are centred.
            piece = piece[::2] if count % 2 else piece
        pieces.append(piece)
    return np.concatenate(pieces).T


def steps(artist: Any, name: str | None) -> Layer | None:
    """The bars under an outline of `stairs`, or of `hist` or seaborn's `histplot` in steps."""
    # Histograms stick to 0 on the axis of their counts. seaborn's also stick to a top.
    sideways = 0 in artist.sticky_edges.x and artist.sticky_edges.y[:1] != [0]
    sticky = artist.sticky_edges.x if sideways else artist.sticky_edges.y
    order, form = slice(None, None, -1 if sideways else 1), "histogram"
    base: Any = 0
    if isinstance(artist, patches.StepPatch):
        (top, edges, base), form = artist.get_data(), "steps"
        sideways = artist.orientation == "horizontal"
        base = 0 if base is None else base
    elif isinstance(artist, patches.Polygon) and sticky == [0]:
        along, across = artist.get_xy().T[order]
        turn = along.argmax() + 1  # A filled outline comes back along its base.
        edges, top = along[:turn:2], across[1:turn:2]
        base = across[turn::2][::-1] if artist.get_closed() else across[[0, -1]].max()
    elif len(sticky) != 2 or sticky[0] != 0:
        return None
    elif isinstance(artist, Line2D) and artist.get_drawstyle() != "default":
        edges, top = np.asarray(artist.get_xydata(), float).T[order]
    elif isinstance(artist, collections.FillBetweenPolyCollection):
        edges, base, top = _edges_of(artist)
        if len(artist.get_paths()[0]) == 2 * len(edges) + 3:  # a smooth curve
            return None
    else:
        return None
    widths = np.diff(edges)
    if not (np.isfinite(widths) & (widths != 0)).all():  # a cumulative distribution
        return None
    top, base = (np.array(np.ravel(levels)[: len(widths)], float) for levels in (top, base))
    bins: Any = {"at": edges[:-1] + widths / 2, "widths": np.abs(widths), "top": top, "base": base}
    return Layer(kind="bars", form=form, name=name, sideways=sideways, **bins)


def is_violin(artist: Any, upright: bool) -> bool:
    """Beside categories: a smooth band across them, or the nested boxes of a letter-value plot."""
    band = getattr(artist, "t_direction", None) == "xy"[upright]
    smooth = band and len(artist.get_paths()[0]) > 100
    return smooth or isinstance(artist, collections.PatchCollection)


def is_rule(artist: Line2D, name: str | None) -> bool:
    """Whether it is so straight and plain that it may be something other than a series."""
    if artist.get_linestyle() in _NO_STYLE or artist.get_marker() not in _NO_STYLE:
        return False
    xy = np.asarray(artist.get_xydata(), float)
    steps = np.diff(xy, axis=0)
    steps = steps[np.isfinite(steps).all(1)]
    if len(xy) == 2 or (len(xy) == 8 and len(steps) == 3 and (steps == 0).any(1).all()):
        return True  # seaborn draws a capped error bar as three strokes of one line.
    return bool(rule(xy)) and (name is None or artist.is_dashed())


def rule(xy: np.ndarray) -> tuple[str, float] | None:
    """The axis and the position that a horizontal or vertical line marks."""
    xy = xy[np.isfinite(xy).all(1)]
    level = [axis for axis in (1, 0) if len(xy) > 1 and np.ptp(xy[:, axis]) == 0]
    return ("xy"[level[0]], float(xy[0, level[0]])) if level else None


def is_error_bar(xy: np.ndarray, layer: Layer) -> bool:
    """Whether a stroke is centred on one of a layer's points, and reaches its value."""
    along, across = xy[np.isfinite(xy).all(1)].T[:: -1 if layer.sideways else 1]
    if len(xy) == 2 and np.ptp(along):
        return False
    here = np.isclose(layer.at, (along.min() + along.max()) / 2, rtol=1e-12)
    # A line from the bottom of the data to its top marks a moment instead.
    spans = (
        layer.kind != "bars"
        and across.min() <= np.nanmin(layer.top) <= np.nanmax(layer.top) <= across.max()
    )
    reached = (across.min() <= layer.top) & (layer.top <= across.max())
    return bool((here & reached).any()) and not (spans and len(layer.at) > 12)


def align_bars(layers: list[Layer], ruler: Ruler) -> None:
    """Moves bars that stand side by side, or beside their tick, to the position that they share."""
    spacing = min((gap for layer in layers for gap in np.diff(np.unique(layer.at))), default=np.inf)
    if len({len(layer.at) for layer in layers}) == 1 and spacing < np.inf:
        centres = np.array([layer.at for layer in layers])
        if np.ptp(centres, axis=0).max() < spacing:
            for layer in layers:
                layer.at = centres.mean(0)
    for layer in layers:
        offsets = layer.at - np.round(layer.at)
        beside = len(layers) > 1 or np.allclose(2 * offsets, layer.widths)
        even = spacing > 1 - 1e-9 and np.ptp(offsets) < 1e-6 and abs(offsets[0]) < 0.49
        if beside and even and not is_histogram(layer, ruler):
            layer.at = np.round(layer.at)


def is_histogram(layer: Layer, ruler: Ruler) -> bool:
    """Whether its bars touch, and are not simply one for each whole number."""
    if layer.kind != "bars" or len(layer.at) < 2 or ruler.categories or ruler.dated:
        return False
    touch = np.allclose(np.diff(layer.at), (layer.widths[1:] + layer.widths[:-1]) / 2)
    return touch and not (
        np.allclose(layer.widths, 1) and np.allclose(layer.at, np.round(layer.at))
    )
