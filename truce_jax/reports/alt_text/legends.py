"""What a chart's legend calls each thing that is drawn."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D

_SEABORN_GREY = to_rgba(".2")[:3]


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
        self._written = {text: text.get_text() for text in axes.texts if text.get_visible()}
        # `legend([...])` names the lines in turn, even after their colours have come round again.
        looks, drawn = [look for look, _ in self._entries], list(map(_style, axes.lines))
        in_turn = len(twins) == 1 and looks == drawn and not any(map(own_name, axes.lines))
        texts = (text for _, text in self._entries)
        self._in_turn: dict[Any, str] = dict(zip(axes.lines, texts, strict=True)) if in_turn else {}

    def of(self, artist: Artist, label: Any = None) -> str | None:
        """`label` is the artist's container's, if it has one."""
        own = str(artist.get_label() if label is None else label)
        if own in [text for _, text in self._entries]:
            return _cleaned(own)
        style = _style(artist)
        colour = self._named(style[:2])
        # seaborn explains a second variable by grey entries that differ in their dashes.
        dashes = self._named((style[0], _SEABORN_GREY, *style[2:]))
        if colour and dashes and colour != dashes:
            return f"{colour} ({dashes})"
        name = self._in_turn.get(artist) or self._named(style) or colour
        return name or _cleaned(own) or self._at_its_end(artist)

    def lists(self, line: Line2D) -> bool:
        """Whether the legend shows a line that has no label, in exactly its style."""
        return not own_name(line) and bool(self._in_turn.get(line) or self._named(_style(line)))

    def _named(self, style: tuple[Any, ...]) -> str | None:
        found = {text for look, text in self._entries if look[: len(style)] == style} - self._taken
        return found.pop() if len(found) == 1 else None

    def _at_its_end(self, artist: Any) -> str | None:
        """A name that is written level with a line's last point, in place of a legend."""
        if not isinstance(artist, Line2D) or artist.axes is None:
            return None
        x, y = np.asarray(artist.get_xydata(), float)[-1]
        found = []
        for text, words in self._written.items():
            across, up = getattr(text, "xy", None) or text.get_position()
            level = np.isclose(text.convert_yunits(up), y) and text.convert_xunits(across) >= x
            found += [words] if level and any(map(str.isalpha, words)) else []
        return found[0] if len(found) == 1 and len(artist.axes.lines) > 1 else None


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
        # `get_linestyle` gives "--" for every pattern of dashes.
        dashes = artist.get_linestyle(), str(getattr(artist, "_unscaled_dash_pattern", ""))
        return "line", to_rgba(artist.get_color())[:3], dashes, artist.get_marker()
    colours = np.reshape(getattr(artist, "get_facecolor", tuple)(), (-1, 4))
    return "fill", tuple(colours[:1, :3].ravel()), getattr(artist, "get_hatch", tuple)()
