"""Many evenly spaced series at once: arrays in, arrays out, and no object for each series."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from truce_jax.captioning import choosing, inputs
from truce_jax.captioning.chart import FEWEST_POINTS, Chart, assess_charts
from truce_jax.captioning.repertoire import Repertoire, reduced
from truce_jax.series import scaling

_SERIES_AT_ONCE, _VALUES_AT_ONCE = 65_536, 4_000_000
_MOST_THREADS = 4


def truths(repertoire: Repertoire, rows: np.ndarray, axis: scaling.Axis | None) -> np.ndarray:
    """Every program's calibrated truth: [series, programs]."""
    truth = np.zeros((len(rows), len(repertoire.programs)), np.float32)

    def whole(places: np.ndarray, heights: np.ndarray) -> None:
        truth[places] = repertoire.assess(reduced(heights)).truth

    def gapped(places: np.ndarray, charts: list[Chart]) -> None:
        truth[places] = assess_charts(repertoire, charts).truth

    _in_blocks(rows, axis, whole, gapped)
    return truth


def first_programs(
    repertoire: Repertoire, rows: np.ndarray, axis: scaling.Axis | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each series' first program that passes the check, or -1, and its truth, or 0."""
    programs = repertoire.programs
    chosen, truth = np.full(len(rows), -1), np.zeros(len(rows), np.float32)

    def keep(places: np.ndarray, first: np.ndarray, truths: np.ndarray) -> None:
        chosen[places] = first
        truth[places] = np.where(first < 0, 0, truths[np.arange(len(first)), first])

    def whole(places: np.ndarray, heights: np.ndarray) -> None:
        found = repertoire.assess(reduced(heights))
        keep(places, choosing.choose_first(programs, found.salience, heights), found.truth)

    def gapped(places: np.ndarray, charts: list[Chart]) -> None:
        found = assess_charts(repertoire, charts)
        firsts = [
            choosing.choose(programs, salience, 1, chart.shows) or [-1]
            for chart, salience in zip(charts, found.salience, strict=True)
        ]
        keep(places, np.ravel(firsts), found.truth)

    _in_blocks(rows, axis, whole, gapped)
    return chosen, truth


def _in_blocks(
    rows: np.ndarray,
    axis: scaling.Axis | None,
    whole: Callable[[np.ndarray, np.ndarray], None],
    gapped: Callable[[np.ndarray, list[Chart]], None],
) -> None:
    """Gives `whole` the heights of rows without gaps, and `gapped` the charts of the others.

    Blocks run in threads, so that one is checked while the next is scored.
    """
    if rows.shape[1] < FEWEST_POINTS:
        return
    size = min(_SERIES_AT_ONCE, _VALUES_AT_ONCE // rows.shape[1] + 1)

    def run(start: int) -> None:
        block = rows[start : start + size]
        places = np.arange(start, start + len(block))
        if not np.isfinite(block).all():
            inputs.refuse_infinities(block, first_row=start)
            full = np.isfinite(block).all(1)
            found, _ = inputs.as_series(block[~full], None, None)
            gapped(places[~full], [Chart(series, axis) for series in found])
            block, places = block[full], places[full]
        if len(block):
            # numpy reduces many short rows slowly, unless the series are contiguous in each column.
            short = block.shape[1] <= scaling.POINTS
            whole(places, scaling.to_axis(np.asfortranarray(block) if short else block, axis))

    with ThreadPoolExecutor(min((os.cpu_count() or 1) + 1, _MOST_THREADS)) as threads:
        list(threads.map(run, range(0, len(rows), size)))
