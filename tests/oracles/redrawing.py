"""How well a reader could redraw a chart from a story's JSON claims. It uses none of the product.

A `rise` or `fall` is a straight line between the data's values at its ends, a `level` is a flat
line, and shorter claims are drawn over longer ones. A `value`, extreme, `spike` or `dip` is its
point. No other kind draws or counts. What is left is joined by straight lines.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

LINES = ("rise", "fall", "level")
POINTS = ("value", "highest", "lowest", "spike", "dip")


class Chart(NamedTuple):
    times: Sequence[Any]  # as claims write them
    places: np.ndarray  # along the horizontal axis, ascending
    values: np.ndarray  # with no gaps


class Redrawn(NamedTuple):
    error: float  # the mean gap to the data, as a share of its range
    moments: int  # that the claims name, with the two ends
    least: float  # the error of the best line through as many points


def redraw(chart: Chart, claims: Iterable[Mapping[str, Any]]) -> Redrawn:
    drawing, moments = draw(chart, claims)
    return Redrawn(error(chart, drawing), moments, least_error(chart, moments))


def draw(chart: Chart, claims: Iterable[Mapping[str, Any]]) -> tuple[np.ndarray, int]:
    """A value for each point, and the number of moments."""
    places, values = chart.places, chart.values
    row_of = {time: row for row, time in enumerate(chart.times)}
    strokes = []
    for claim in claims:
        if claim["kind"] in LINES:
            level = claim["value"] if claim["kind"] == "level" else None
            strokes.append((row_of[claim["start"]], row_of[claim["end"]], level))
        elif claim["kind"] in POINTS:
            strokes.append((row_of[claim["time"]], row_of[claim["time"]], None))
    drawing, moments = np.full(len(values), np.nan), {0, len(values) - 1}
    drawing[[0, -1]] = values[[0, -1]]
    for first, last, level in sorted(strokes, key=lambda one: places[one[0]] - places[one[1]]):
        line = np.interp(places[first : last + 1], places[[first, last]], values[[first, last]])
        drawing[first : last + 1] = line if level is None else level
        moments |= {first, last}
    drawn = ~np.isnan(drawing)
    return np.interp(places, places[drawn], drawing[drawn]), len(moments)


def error(chart: Chart, drawing: np.ndarray) -> float:
    return float(np.abs(drawing - chart.values).mean() / (np.ptp(chart.values) or 1))


def through(chart: Chart, rows: Sequence[int]) -> np.ndarray:
    return np.interp(chart.places, chart.places[list(rows)], chart.values[list(rows)])


def least_error(chart: Chart, moments: int) -> float:
    """Of all lines through so many of the points, of which two are the ends."""
    places, values, count = chart.places, chart.values, len(chart.values)
    gaps = np.full((count, count), np.inf)  # summed under the chord from one row to a later one
    for first in range(count - 1):
        across, up = places[first + 1 :] - places[first], values[first + 1 :] - values[first]
        gaps[first, first + 1 :] = np.tril(np.abs(np.outer(up / across, across) - up)).sum(axis=1)
    best = gaps[0]
    for _ in range(moments - 2):
        best = (best[:, None] + gaps).min(axis=0)
    return float(best[-1] / count / (np.ptp(values) or 1))


def simplified(chart: Chart, moments: int, least: float = 0.0) -> list[int]:
    """Line simplification: adds the furthest point, while that is beyond `least` of the range.

    >>> simplified(Chart(range(6), np.arange(6), np.array([0, 1, 2, 3, 1, -1.0])), 5, least=0.1)
    [0, 3, 5]
    """
    rows = [0, len(chart.values) - 1]
    while len(rows) < moments:
        distance = np.abs(chart.values - through(chart, rows))
        if distance.max() <= least * np.ptp(chart.values):
            break
        rows = sorted([*rows, int(distance.argmax())])
    return rows
