"""Box plots, which matplotlib leaves as loose lines, in a fixed order for each box."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch

from truce_jax.reports.alt_text.shapes import is_drawn

_OUTLINES = (5, 6, 11, 12)  # four corners, or ten with notches, and one or two closing points


class DrawnBox(NamedTuple):
    at: float
    levels: np.ndarray  # the lower whisker's end, the quartiles, and the upper whisker's end
    outliers: np.ndarray
    sideways: bool
    artists: list[Any]  # from the one that a legend would show
    name: str | None = None


def boxes_among(artists: list[Any]) -> list[DrawnBox]:
    """The order is an outline, two whiskers, two caps, the median, the mean and the outliers.
    All but the whiskers and the median may be left out."""
    found: list[DrawnBox] = []
    for row, first in enumerate(artists):
        whisker = isinstance(first, Line2D) and _role(first) == ("_nolegend_", "line")
        if whisker and not (found and first in found[-1].artists):
            lines = [one for one in artists[row : row + 7] if isinstance(one, Line2D)]
            if box := _box(lines, sideways=False) or _box(lines, sideways=True):
                outline: Any = artists[row - 1]
                if isinstance(outline, Line2D | PathPatch) and len(outline.get_path()) in _OUTLINES:
                    box.artists.insert(0, outline)
                found.append(box)
    return found


def _box(lines: list[Line2D], *, sideways: bool) -> DrawnBox | None:
    paths = [np.asarray(line.get_xydata(), float)[:, :: -1 if sideways else 1] for line in lines]
    strokes = [len(path) == 2 and path[0, 0] < path[1, 0] for path in paths]
    median = 4 if strokes[2:5] == [True] * 3 else 2
    if len(paths) < 3 or not strokes[median] or {len(paths[0]), len(paths[1])} != {2}:
        return None
    (at, first), (_, low), (_, third), (_, high) = whiskers = np.concatenate(paths[:2])
    levels = np.array([low, first, paths[median][0, 1], third, high])
    if np.ptp(whiskers[:, 0]) > 0 or np.ptp(paths[median][:, 1]) > 0 or first > third:
        return None
    own, outliers = lines[: median + 1], np.empty(0)
    for line, path in list(zip(lines, paths, strict=True))[median + 1 : median + 3]:
        if _role(line) == ("_nolegend_", "dots") and (path[:, 0] == at).all():
            own.append(line)
            outliers = path[:, 1] if is_drawn(line) and line.get_markersize() else outliers
    return DrawnBox(at, levels, outliers, sideways, own)


def _role(line: Line2D) -> tuple[object, str]:
    return line.get_label(), "dots" if line.get_linestyle() == "None" else "line"
