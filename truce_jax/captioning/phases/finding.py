"""From series to their phases: prepare, score, take the best story, place it on rows, check it."""

from collections.abc import Iterator

import numpy as np

from truce_jax.captioning.phases import checking, ends, inference, placing
from truce_jax.captioning.phases.cuts import FLAT, VOLATILE, Cuts
from truce_jax.captioning.phases.results import Outline, PhaseTable, Season, Spike, stretches
from truce_jax.model.intervals import Weights
from truce_jax.series import bins
from truce_jax.series.chart import Chart, apart, in_blocks
from truce_jax.series.lines import Sums
from truce_jax.series.panel import Panel

_AT_ONCE = 512, 640_000  # series and values. Larger blocks gain nothing, and cost memory.


def outlines(charts: list[Chart], model: Weights | None = None) -> list[Outline]:
    """What is found in each series of some charts, in the order of their numbers.

    >>> values = np.array([[3.0, 3, 3, 3, 3, 9, 9, 9, 9, 9]])
    >>> (found,) = outlines([Chart(np.arange(1), values, None, None)])
    >>> [(phase.pattern, phase.first, phase.last, phase.step) for phase in found.phases]
    [('flat', 0, 4, None), ('flat', 5, 9, 'up')]
    """
    empty = (chart for chart in charts if not len(chart))
    found = {n: Outline(one, one.values[0], one.values[0]) for one in empty for n in one.numbers}
    for chart, panel, series, columns in _search(charts, model):
        for own, number in enumerate(chart.numbers):
            phases = slice(*series.searchsorted([own, own + 1]))
            found[number] = _outline(chart, panel, own, [column[phases] for column in columns])
    return [found[number] for number in sorted(found)]


def table(
    values: np.ndarray, model: Weights | None = None, times: np.ndarray | None = None
) -> PhaseTable:
    """The phases of each row of `values` [series, points], with no object for any of them."""
    season, in_ratios = np.full(len(values), np.nan), np.zeros(len(values), bool)
    parts = []

    def search(charts: list[Chart]) -> None:
        for chart, panel, series, columns in _search(charts, model):
            season[chart.numbers], in_ratios[chart.numbers] = panel.seasons.period, panel.in_ratios
            place = np.arange(len(series)) - np.searchsorted(series, series)
            parts.append((chart.numbers[series], place, columns))

    in_blocks(search, values, _AT_ONCE, times=times)
    shape = len(values), max((int(place.max()) + 1 for _, place, _ in parts), default=0)
    pads = np.int8(-1), np.intp(-1), np.intp(-1), np.int8(0), np.float32(0)
    pattern, first, last, step, probability = arrays = [np.full(shape, pad) for pad in pads]
    for series, place, columns in parts:
        for array, column in zip(arrays, columns, strict=True):
            array[series, place] = column
    return PhaseTable(pattern, first, last, step, probability, season, in_ratios)


def _search(
    charts: list[Chart], model: Weights | None
) -> Iterator[tuple[Chart, Panel, np.ndarray, tuple[np.ndarray, ...]]]:
    """Each chart that has a point, its panel, and its phases' series and columns for `stretches`.

    The model scores the bins of all the charts together.
    """
    panels = {chart: Panel(chart.values, chart.times) for chart in charts if len(chart)}
    if not panels:
        return
    beliefs = inference.infer(bins.stack([panel.bins for panel in panels.values()]), model)
    for chart, patterns, chances in apart(list(panels), *beliefs):
        panel = panels[chart]
        cuts = _on_rows(panel, patterns)
        first, last = chart.rows[cuts.first], chart.rows[cuts.stop(len(chart)) - 1]
        columns = cuts.pattern, first, last, cuts.step, _probability(panel, cuts, chances)
        yield chart, panel, cuts.series, columns


def _on_rows(panel: Panel, patterns: np.ndarray) -> Cuts:
    series, edge = np.nonzero(patterns >= 0)
    blank = np.zeros(len(series), int)
    cuts = Cuts(series, panel.edges[edge], patterns[series, edge], blank, blank > 0)
    sums = Sums(panel.heights, panel.places)
    return checking.checked(panel, sums, ends.with_ends(panel, placing.place(panel, sums, cuts)))


def _probability(panel: Panel, cuts: Cuts, chances: np.ndarray) -> np.ndarray:
    """The mean chance of each phase's pattern, over its bins."""
    chances = np.pad(chances.cumsum(2), ((0, 0), (0, 0), (1, 0)))
    # Whether a phase without a direction is flat or volatile is the check's to say.
    chances[:, [FLAT, VOLATILE]] = chances[:, [FLAT, VOLATILE]].sum(1, keepdims=True)
    low = panel.edges.searchsorted(cuts.start, "right") - 1
    high = panel.edges.searchsorted(cuts.stop(len(panel.places)))
    total = chances[cuts.series, cuts.pattern, high] - chances[cuts.series, cuts.pattern, low]
    return np.where(cuts.by_rule | (len(panel.places) < 2), 1, np.clip(total / (high - low), 0, 1))


def _outline(chart: Chart, panel: Panel, own: int, columns: list[np.ndarray]) -> Outline:
    period, strength, _ = (float(column[own]) for column in panel.seasons)
    season = None if np.isnan(period) else Season(points=period, strength=strength)
    values, heights, spikes = panel.values[own], panel.heights[own], []
    level = panel.to_values(own, heights) if season else values.copy()
    for at in range(*panel.spikes.series.searchsorted([own, own + 1])):
        _, place, first, last = (int(column[at]) for column in panel.spikes)
        inside = slice(first, last + 1)
        if first == 0 or last == len(values) - 1:  # It came back as a phase.
            level[inside] = values[inside]
        else:
            level[inside] = panel.to_values(own, heights[inside])
            spikes.append(Spike(place, first, last, bool(values[place] > level[place])))
    ratios = bool(panel.in_ratios[own])
    return Outline(chart, values, level, stretches(*columns), tuple(spikes), season, ratios)
