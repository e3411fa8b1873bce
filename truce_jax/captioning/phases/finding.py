"""From series to their best stories: prepare them, run the model, and put its corners on points."""

import collections
from collections.abc import Iterator

import numpy as np

from truce_jax.captioning.phases import inference
from truce_jax.captioning.phases.placing import Tiles, place
from truce_jax.captioning.phases.results import Outline, PhaseTable, Season, Spike, Tile
from truce_jax.model.intervals import FLAT, STEP, Weights
from truce_jax.series.bins import Bins
from truce_jax.series.chart import Chart, apart, in_blocks
from truce_jax.series.panel import Panel

_AT_ONCE = 512, 640_000  # series and values. Larger blocks gain nothing, and cost memory.


def outlines(
    charts: list[Chart], model: Weights | None = None, detail: str = "normal", *, many: bool = False
) -> list[Outline]:
    """What is found in each series of some charts, in the order of their numbers.

    >>> values = np.repeat([[3.0, 9]], 10, axis=1)
    >>> (found,) = outlines([Chart(np.arange(1), values, None, None)])
    >>> [(tile.pattern, tile.first, tile.last) for tile in found.tiles]
    [(2, 0, 9), (4, 9, 10), (2, 10, 19)]
    """
    empty = (chart for chart in charts if not len(chart))
    found = {n: Outline(chart, chart.values[0]) for chart in empty for n in chart.numbers}
    for chart, panel, tiles, told in _search(charts, model, detail, many=many):
        every = np.arange(len(chart.values) + 1)
        own_tiles = list(map(Tile, *(c.tolist() for c in tiles[1:])))
        spikes = (*panel.spikes[1:], panel.spike_heights, told[panel.spike_bins])
        own_spikes = list(map(Spike, *(column.tolist() for column in spikes)))
        at, among = (one.series.searchsorted(every).tolist() for one in (tiles, panel.spikes))
        each = zip(
            *(one.tolist() for one in (*panel.seasons[:2], panel.rough, panel.in_ratios)),
            strict=True,
        )
        for n, (period, strength, rough, in_ratios) in enumerate(each):
            found[chart.numbers[n]] = Outline(
                chart,
                panel.values[n],
                own_tiles[at[n] : at[n + 1]],
                own_spikes[among[n] : among[n + 1]],
                Season(points=period, strength=strength) if period > 0 else None,
                rough,
                in_ratios,
            )
    return [found[number] for number in sorted(found)]


def table(
    values: np.ndarray, model: Weights | None = None, times: np.ndarray | None = None
) -> PhaseTable:
    """The phases of each row of `values` [series, points], with no object for any of them."""
    season, in_ratios = np.full(len(values), np.nan), np.zeros(len(values), bool)
    parts = []

    def search(charts: list[Chart]) -> None:
        for chart, panel, tiles, _ in _search(charts, model, many=len(values) >= inference.MANY):
            season[chart.numbers], in_ratios[chart.numbers] = panel.seasons.period, panel.in_ratios
            # A step is no phase of its own, but the way in which the next one starts.
            step = np.roll((tiles.pattern == STEP) * np.where(tiles.up, 1, -1), 1)
            kept = tiles.pattern != STEP
            rows = chart.rows[tiles.first], chart.rows[tiles.last]
            columns = [one[kept] for one in (tiles.pattern, *rows, step, tiles.probability)]
            series = tiles.series[kept]
            order = np.arange(len(series)) - np.searchsorted(series, series)
            parts.append((chart.numbers[series], order, columns))

    in_blocks(search, values, _AT_ONCE, times=times)
    shape = len(values), max((int(order.max()) + 1 for _, order, _ in parts), default=0)
    pads = np.int8(-1), np.intp(-1), np.intp(-1), np.int8(0), np.float32(0)
    pattern, first, last, step, probability = arrays = [np.full(shape, pad) for pad in pads]
    for series, order, columns in parts:
        for array, column in zip(arrays, columns, strict=True):
            array[series, order] = column
    return PhaseTable(pattern, first, last, step, probability, season, in_ratios)


def _search(
    charts: list[Chart], model: Weights | None, detail: str = "normal", *, many: bool
) -> Iterator[tuple[Chart, Panel, Tiles, np.ndarray]]:
    """Each chart that has a point, with its programs and the spikes that are told.

    The model scores the bins of all the charts of one width together.
    """
    by_width: dict[int, dict[Chart, Panel]] = collections.defaultdict(dict)
    for chart in filter(len, charts):
        panel = Panel(chart.values, chart.times, chart.axis)
        by_width[panel.bins.level.shape[1]][chart] = panel
    for panels in by_width.values():
        together = Bins(*np.concatenate([panel.bins for panel in panels.values()], axis=1))
        found = inference.infer(together, model, detail, many=many)
        for chart, *columns in apart(list(panels), *found):
            beliefs = inference.Beliefs(*columns)
            if len(chart) == 1:  # No program has a single node.
                beliefs.pattern[:, 0], beliefs.probability[:, 0] = FLAT, 1
            yield chart, panels[chart], place(panels[chart], beliefs), beliefs.spikes
