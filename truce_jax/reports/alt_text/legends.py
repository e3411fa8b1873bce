"""What a chart's legend calls each thing that is drawn."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from truce_jax.reports.alt_text.shapes import is_drawn
from truce_jax.reports.alt_text.tex import as_drawn

_SEABORN_GREY = to_rgba(".2")[:3]


def twins_of(axes: Axes) -> list[Axes]:
    """The axes that lie on top of each other here. An inset is not among its figure's."""
    box = axes.get_position(original=True).bounds
    siblings = (other for other in axes.figure.axes if other.figure is axes.figure)
    return [a for a in siblings if np.allclose(a.get_position(original=True).bounds, box)] or [axes]


class Names:
    """seaborn and `legend([...])` name things only in the legend, so they are found by style."""

    def __init__(self, axes: Axes) -> None:
        twins = twins_of(axes)
        legends = [other.get_legend() for other in twins] + axes.figure.legends
        self._entries = [
            (_style(handle), text.get_text())
            for legend in filter(None, legends)
            for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False)
            if handle is not None
        ]
        self._boxes: dict[Any, str | None] = {}
        # An entry that is something's own label names nothing else, even in the same colour.
        self._taken = {
            a.get_label() for other in twins for a in other.get_children() if is_drawn(a)
        }
        # `legend([...])` names the lines in turn, even after their colours have come round again.
        looks, drawn = [look for look, _ in self._entries], list(map(_style, axes.lines))
        in_turn = len(twins) == 1 and looks == drawn and not any(map(own_name, axes.lines))
        texts = (as_drawn(text) for _, text in self._entries)
        self._in_turn: dict[Any, str] = dict(zip(axes.lines, texts, strict=True)) if in_turn else {}

    def of(self, artist: Artist, container: Any = None) -> str | None:
        owner = artist if container is None else container
        if owner.get_label() in [text for _, text in self._entries]:
            return own_name(owner)
        style = _style(artist)
        colour = self._named(style[:2])
        # seaborn explains a second variable by grey entries that differ in their dashes.
        dashes = self._named((style[0], _SEABORN_GREY, *style[2:]))
        if colour and dashes and colour != dashes:
            return f"{colour} ({dashes})"
        name = self._in_turn.get(artist) or self._named(style) or colour
        return name or own_name(owner) or self._at_its_end(artist)

    def of_box(self, artists: list[Artist]) -> str | None:
        """`boxplot` gives its label only to the first of its boxes."""
        name = self.of(artists[0]) or next(filter(None, map(own_name, artists)), None)
        look = _style(artists[0])
        self._boxes[look] = name or self._boxes.get(look)
        return self._boxes[look]

    def of_colours(self, artist: Any) -> list[str | None]:
        """The name of each colour that some points have, in the order of `get_facecolor`."""
        artist.update_scalarmappable()
        colours = [tuple(rgba[:3]) for rgba in artist.get_facecolor().tolist()]
        named = {c: self._named(("line", c)) or self._named(("fill", c)) for c in set(colours)}
        return [named[colour] for colour in colours]

    def lists(self, line: Line2D) -> bool:
        """Whether the legend shows a line that has no label, in exactly its style."""
        return not own_name(line) and bool(self._in_turn.get(line) or self._named(_style(line)))

    def _named(self, style: tuple[Any, ...]) -> str | None:
        found = {text for look, text in self._entries if look[: len(style)] == style} - self._taken
        return as_drawn(found.pop()) if len(found) == 1 else None

    def _at_its_end(self, artist: Any) -> str | None:
        """A name that is written level with a line's last point, in place of a legend."""
        if not isinstance(artist, Line2D) or artist.axes is None:
            return None
        x, y = np.asarray(artist.get_xydata(), float)[-1]
        found = []
        for text in filter(is_drawn, artist.axes.texts):
            across, up = getattr(text, "xy", None) or text.get_position()
            level = np.isclose(text.convert_yunits(up), y) and text.convert_xunits(across) >= x
            found += [text.get_text()] if level and any(map(str.isalpha, text.get_text())) else []
        return as_drawn(found[0]) if len(found) == 1 and len(artist.axes.lines) > 1 else None


def own_name(artist: Any) -> str | None:
    """pandas labels an unnamed series "None", and marks one that is on the second axis."""
    label = str(artist.get_label())
    unnamed = label[:1] in "_" or label == "None"
    return None if unnamed else as_drawn(label.removesuffix(" (right)"))


def _style(artist: Any) -> tuple[Any, ...]:
    """The kind of mark and its colour, then finer points."""
    if isinstance(artist, Line2D):
        # `get_linestyle` gives "--" for every pattern of dashes.
        dashes = artist.get_linestyle(), str(getattr(artist, "_unscaled_dash_pattern", ""))
        dots = artist.get_linestyle() == "None" and to_rgba(artist.get_markerfacecolor())[3]
        colour = artist.get_markerfacecolor() if dots else artist.get_color()
        return "line", to_rgba(colour)[:3], dashes, artist.get_marker()
    if isinstance(artist, Patch) and not to_rgba(artist.get_facecolor())[3]:
        return "line", to_rgba(artist.get_edgecolor())[:3]
    colours = np.reshape(getattr(artist, "get_facecolor", tuple)(), (-1, 4))
    return "fill", tuple(colours[:1, :3].ravel()), getattr(artist, "get_hatch", tuple)()
