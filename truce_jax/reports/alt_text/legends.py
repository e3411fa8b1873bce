"""What a chart's legend calls each thing that is drawn."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D


class Names:
    """seaborn and `legend([...])` name things only in the legend, so they are found by style."""

    def __init__(self, axes: Axes) -> None:
        figure = axes.figure
        twins = {*axes.get_shared_x_axes().get_siblings(axes)}
        twins = {other for other in twins if other.bbox.bounds == axes.bbox.bounds}
        legends = [other.get_legend() for other in twins] + figure.legends
        # A legend names what a twin draws by its label, and in colours that this axes may share.
        taken = {artist.get_label() for other in twins for artist in other.get_children()}
        self._entries = [
            (_style(handle), text.get_text())
            for legend in filter(None, legends)
            for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False)
            if handle is not None
        ]
        self._taken = taken - {a.get_label() for a in axes.get_children() if _is_proxy(a)}

    def of(self, artist: Artist, label: Any = None) -> str | None:
        """`label` is the artist's container's, if it has one."""
        own = str(artist.get_label() if label is None else label)
        if own not in [text for _, text in self._entries]:
            style = _style(artist)
            for depth in (len(style), 2):
                found = {text for look, text in self._entries if look[:depth] == style[:depth]}
                if len(found := found - self._taken) == 1:
                    return found.pop()
        return _cleaned(own)


def own_name(artist: Artist) -> str | None:
    """Its label, for an artist that may share its colour with a series by chance."""
    return _cleaned(str(artist.get_label()))


def _cleaned(label: str) -> str | None:
    """pandas labels an unnamed series "None", and marks one that is on the second axis."""
    return (
        None if label.startswith("_") or label in ("", "None") else label.removesuffix(" (right)")
    )


def _is_proxy(artist: Any) -> bool:
    """Whether it draws nothing, and only gives the legend a style."""
    if isinstance(artist, Line2D):
        return not np.size(artist.get_xydata())
    return hasattr(artist, "get_xy") and getattr(artist, "get_width", lambda: 1)() == 0


def _style(artist: Any) -> tuple[Any, ...]:
    """The kind of mark and its colour, then finer points."""
    if isinstance(artist, Line2D):
        return "line", to_rgba(artist.get_color())[:3], artist.get_linestyle(), artist.get_marker()
    colours = np.reshape(getattr(artist, "get_facecolor", tuple)(), (-1, 4))
    return "fill", tuple(colours[:1, :3].ravel()), getattr(artist, "get_hatch", tuple)()
