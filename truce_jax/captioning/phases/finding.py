"""From series to their phases: prepare, score, take the best story, place it on rows, check it."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from narrative.series import Series
from truce_jax.captioning.phases import checking, ends, inference, placing
from truce_jax.captioning.phases.cuts import FLAT, VOLATILE, Cuts
from truce_jax.captioning.phases.results import Cycle, Outline, PhaseTable, Spike, stretches
from truce_jax.model.intervals import Weights
from truce_jax.series import bins, clock
from truce_jax.series.lines import Lines, Sums
from truce_jax.series.panel import Panel, prepare

_SERIES_AT_ONCE, _VALUES_AT_ONCE = 256, 320_000  # so that a batch stays in the processor's cache
_MOST_THREADS, _MOST_VALUES_IN_THREADS = 4, 8_000_000


class _Found(NamedTuple):
    """The phases of a panel. Rows count its known points only."""

    panel: Panel
    cuts: Cuts
    last: np.ndarray  # [phases]
    probability: np.ndarray
    lines: Lines

    def columns(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        """In the order of `stretches`, given the row of each known point."""
        cuts = self.cuts
        return cuts.pattern, rows[cuts.first], rows[self.last], cuts.step, self.probability


def outlines(series: Sequence[Series], model: Weights | None = None) -> list[Outline]:
    """What is found in each series. Those with the same times and gaps are searched together.

    >>> values = np.array([3.0, 3, 3, 3, 3, 9, 9, 9, 9, 9])
    >>> (found,) = outlines([Series(name="load", values=values)])
    >>> [(phase.pattern, phase.first, phase.last, phase.step) for phase in found.phases]
    [('flat', 0, 4, None), ('flat', 5, 9, 'up')]
    """
    results = [Outline(phases=(), level=one.values, fitted=one.values) for one in series]
    for batch in _batches([len(one) for one in series]):
        timed = {n: (series[n].values, _times(series[n])) for n in batch}
        for numbers, rows, found in _search(timed, model):
            for n, outline in zip(
                numbers, _outlines(found, rows, len(series[numbers[0]])), strict=True
            ):
                results[n] = outline
    return results


def table(
    values: np.ndarray, model: Weights | None = None, times: np.ndarray | None = None
) -> PhaseTable:
    """The phases of each row of `values` [series, points], with no object for any of them."""
    total, count = values.shape
    season, in_ratios = np.full(total, np.nan), np.zeros(total, bool)

    def search(batch: range) -> list[tuple[np.ndarray, ...]]:
        parts = []
        for numbers, rows, found in _search({n: (values[n], times) for n in batch}, model):
            at, series = np.array(numbers), found.cuts.series
            season[at], in_ratios[at] = found.panel.seasons.period, found.panel.in_ratios
            place = np.arange(len(series)) - np.searchsorted(series, series)
            parts.append((at[series], place, *found.columns(rows)))
        return parts

    threads = min(os.cpu_count() or 1, _MOST_THREADS, _MOST_VALUES_IN_THREADS // (count + 1) + 1)
    with ThreadPoolExecutor(threads) as pool:
        parts = [part for some in pool.map(search, _batches([count] * total)) for part in some]
    shape = total, max((int(part[1].max()) + 1 for part in parts), default=0)
    pads = np.int8(-1), np.intp(-1), np.intp(-1), np.int8(0), np.float32(0)
    pattern, first, last, step, probability = arrays = [np.full(shape, pad) for pad in pads]
    for series, place, *columns in parts:
        for array, column in zip(arrays, columns, strict=True):
            array[series, place] = column
    return PhaseTable(
        pattern=pattern,
        first=first,
        last=last,
        step=step,
        probability=probability,
        season=season,
        in_ratios=in_ratios,
    )


def _times(series: Series) -> np.ndarray | None:
    return series.steps if series.times is None else series.instants


def _search(
    timed: dict[int, tuple[np.ndarray, np.ndarray | None]], model: Weights | None
) -> Iterator[tuple[list[int], np.ndarray, _Found]]:
    """For each group of numbered series with the same times and gaps: its known rows and phases.

    The model scores the bins of all the groups together. A series with no values is passed over.
    """
    groups, known_rows, panels = _grouped(timed), [], []
    for numbers in groups:
        values, times = timed[numbers[0]]
        rows = np.flatnonzero(np.isfinite(values))
        known = slice(None) if len(rows) == len(values) else rows
        own = clock.clock_of(rows if times is None else times[known])
        panels.append(prepare(np.array([timed[n][0][known] for n in numbers], float), own))
        known_rows.append(rows)
    if not panels:
        return
    parts = [panel.to_bins() for panel in panels]
    beliefs, stop = inference.infer(bins.stack(parts), model), 0
    for numbers, rows, panel, part in zip(groups, known_rows, panels, parts, strict=True):
        start, stop = stop, stop + len(numbers)
        yield (
            numbers,
            rows,
            _on_rows(panel, part, inference.Beliefs(*(a[start:stop] for a in beliefs))),
        )


def _grouped(timed: dict[int, tuple[np.ndarray, np.ndarray | None]]) -> list[list[int]]:
    groups = defaultdict(list)
    for number, (values, times) in timed.items():
        if (known := np.isfinite(values)).any():
            when = None if times is None else (times.dtype, times.tobytes())
            groups[when, known.tobytes()].append(number)
    return list(groups.values())


def _on_rows(panel: Panel, binned: bins.Bins, beliefs: inference.Beliefs) -> _Found:
    series, edge = np.nonzero(beliefs.pattern >= 0)
    blank = np.zeros(len(series), int)
    cuts = Cuts(series, panel.edges[edge], beliefs.pattern[series, edge], blank, blank > 0)
    sums = Sums(panel.heights, panel.places)
    roughness = np.median(binned.roughness[:, : len(panel.edges) - 1], axis=1)
    cuts = placing.place(panel, sums, cuts, roughness)
    cuts = checking.checked(panel, sums, ends.with_ends(panel, cuts))
    stop = cuts.stop(len(panel.places))

    # Whether a phase without a direction is flat or volatile is the check's to say.
    chances = np.pad(beliefs.chances.cumsum(2), ((0, 0), (0, 0), (1, 0)))
    chances[:, [FLAT, VOLATILE]] = chances[:, [FLAT, VOLATILE]].sum(1, keepdims=True)
    low, high = (
        np.searchsorted(panel.edges, cuts.start, "right") - 1,
        panel.edges.searchsorted(stop),
    )
    total = chances[cuts.series, cuts.pattern, high] - chances[cuts.series, cuts.pattern, low]
    certain = cuts.by_rule | (len(panel.places) < 2)
    probability = np.where(certain, 1, np.clip(total / (high - low), 0, 1))
    return _Found(panel, cuts, stop - 1, probability, sums.lines(cuts.series, cuts.first, stop))


def _batches(lengths: list[int]) -> Iterator[range]:
    start = size = 0
    for number, length in enumerate(lengths, 1):
        size += length
        if size >= _VALUES_AT_ONCE or number - start == _SERIES_AT_ONCE or number == len(lengths):
            yield range(start, number)
            start, size = number, 0


def _outlines(found: _Found, rows: np.ndarray, length: int) -> Iterator[Outline]:
    panel, cuts, columns = found.panel, found.cuts, found.columns(rows)
    numbers = np.arange(len(panel.values) + 1)
    phases_from, spikes_from = (
        cuts.series.searchsorted(numbers),
        panel.spikes.series.searchsorted(numbers),
    )
    for series, values in enumerate(panel.values):
        own = slice(phases_from[series], phases_from[series + 1])
        sizes = found.last[own] + 1 - cuts.start[own]
        line = np.repeat(found.lines.slope[own], sizes) * panel.places
        line += np.repeat(found.lines.at(np.zeros(1))[own], sizes)
        level, fitted = np.full((2, length), np.nan)
        level[rows], fitted[rows] = values, panel.to_values(series, line)
        season = _cycle(panel, series, rows)
        if season:
            level[rows] = panel.to_values(series, panel.heights[series])
        spikes = []
        for at in range(spikes_from[series], spikes_from[series + 1]):
            _, row, first, last = (int(column[at]) for column in panel.spikes)
            inside = slice(first, last + 1)
            if first == 0 or last == len(rows) - 1:  # It came back as a phase.
                level[rows[inside]] = fitted[rows[inside]] = values[inside]
                continue
            level[rows[inside]] = panel.to_values(series, panel.heights[series, inside])
            size = float(values[row]) - float(level[rows[row]])
            where = {"row": int(rows[row]), "first": int(rows[first]), "last": int(rows[last])}
            spikes.append(Spike(**where, direction="up" if size > 0 else "down", size=abs(size)))
        line -= panel.heights[series]
        # A normal distribution's standard deviation is 1.48 times its median absolute deviation.
        scatter = 1.48 * float(np.median(np.abs(line, out=line), overwrite_input=True))
        yield Outline(
            phases=stretches(*(column[own] for column in columns)),
            spikes=tuple(spikes),
            season=season,
            in_ratios=bool(panel.in_ratios[series]),
            noise=2 * scatter * float(panel.half_range[series]),
            level=level,
            fitted=fitted,
        )


def _cycle(panel: Panel, series: int, rows: np.ndarray) -> Cycle | None:
    period, strength, swing, peak, low = (column[series] for column in panel.seasons)
    if np.isnan(period):
        return None
    return Cycle(
        points=float(period),
        peak=int(rows[peak]),
        low=int(rows[low]),
        swing=2 * float(swing) * float(panel.half_range[series]),
        strength=float(strength),
    )
