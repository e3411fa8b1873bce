"""The scores of the Turing Change Point Dataset, and the simple rules to score the model beside.

A list of change points holds the rows at which each phase after the first starts.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from tests.oracles import redrawing
from truce_jax.series.lines import Sums

Rows = Sequence[int]


def f1(found: Rows, marks: Sequence[Rows], margin: int = 5) -> float:
    """Precision against all the annotators together, and the mean of their recalls.

    >>> round(f1([10, 50], [[12], [12, 30]]), 3)
    0.741
    """
    ours, lists = {0, *found}, [{0, *rows} for rows in marks]
    precision = _matches(ours, set().union(*lists), margin) / len(ours)
    recall = float(np.mean([_matches(ours, rows, margin) / len(rows) for rows in lists]))
    return 2 * precision * recall / (precision + recall)


def cover(found: Rows, marks: Sequence[Rows], length: int) -> float:
    """Each marked segment's best Jaccard overlap with a found one, weighted by its length.

    >>> cover([], [[50]], 100)
    0.5
    """
    ours = _segments(found, length)
    total = sum(
        (stop - start)
        * max((min(stop, b) - max(start, a)) / (max(stop, b) - min(start, a)) for a, b in ours)
        for rows in marks
        for start, stop in _segments(rows, length)
    )
    return total / length / len(marks)


def least_squares(values: np.ndarray, places: np.ndarray) -> list[int]:
    """The optimal partition into level or sloping pieces of three or more points.

    With the series scaled to its range, a piece costs its squared error plus
    max(0.002 n, 4 σ² ln n), and half as much again if it slopes.
    """
    count = len(values)
    heights = (values - values.min()) / (np.ptp(values) or 1)
    sigma = 1.4826 * np.median(np.abs(np.diff(heights, 2))) / 6**0.5
    price = max(0.002 * count, 4 * sigma**2 * np.log(count))
    sums, best, start_of = Sums(heights[None], places), np.full(count + 1, np.inf), {}
    best[0] = 0
    for stop in range(3, count + 1):
        starts = np.arange(stop - 2)
        line = sums.lines(np.array(0), starts, np.array(stop))
        costs = (
            best[starts] + line.error + price + np.minimum(line.slope**2 * line.spread, price / 2)
        )
        best[stop], start_of[stop] = costs.min(), int(costs.argmin())
    rows = [count]
    while start_of[rows[0]]:
        rows.insert(0, start_of[rows[0]])
    return rows[:-1]


def line_simplification(values: np.ndarray, places: np.ndarray) -> list[int]:
    """Up to three corners, each a tenth of the range or more from the line so far."""
    return redrawing.simplified(redrawing.Chart(places, places, values), 5, least=0.1)[1:-1]


def _matches(found: set[int], marked: set[int], margin: int) -> int:
    free = set(found)
    for row in sorted(marked):
        if near := [(abs(row - other), other) for other in free if abs(row - other) <= margin]:
            free.remove(min(near)[1])
    return len(found) - len(free)


def _segments(rows: Rows, length: int) -> list[tuple[int, int]]:
    return list(itertools.pairwise(sorted({0, *rows, length})))
