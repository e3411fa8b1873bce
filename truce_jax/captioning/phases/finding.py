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

_SERIES_AT_ONCE, _VALUES_AT_ONCE = 512, 320_000  # so that a batch stays in the processor's cache
_MOST_THREADS, _MOST_VALUES_IN_THREADS = 4, 8_000_000


class Found(NamedTuple):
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
    results: dict[int, Outline] = {}
    for batch in _batches([len(one) for one in series]):
        groups = defaultdict(list)
        for number in batch:
            one = series[number]
            times, known = one.steps if one.times is None else one.instants, np.isfinite(one.values)
            if known.any():
                when = None if times is None else (times.dtype, times.tobytes())
                groups[when, known.tobytes()].append(number)
            else:
                results[number] = Outline(phases=(), level=one.values, fitted=one.values)
        known_rows, panels = [], []
        for numbers in groups.values():
            one = series[numbers[0]]
            rows = np.flatnonzero(np.isfinite(one.values))
            times = one.steps if one.times is None else one.instants
            values = np.array([series[number].values[rows] for number in numbers])
            panels.append(prepare(values, clock.clock_of(rows if times is None else times[rows])))
            known_rows.append(rows)
        for numbers, rows, found in zip(
            groups.values(), known_rows, find(panels, model), strict=True
        ):
            results.update(
                zip(numbers, _outlines(found, rows, len(series[numbers[0]])), strict=True)
            )
    return [results[number] for number in range(len(series))]


def table(
    values: np.ndarray, model: Weights | None = None, times: np.ndarray | None = None
) -> PhaseTable:
    """The phases of each row of `values` [series, points], with no object for any of them."""
    total, count = values.shape
    season, in_ratios = np.full(total, np.nan), np.zeros(total, bool)

    def search(batch: range) -> list[tuple[np.ndarray, ...]]:
        block = values[batch.start : batch.stop]
        known = np.isfinite(block)
        groups = defaultdict(list)
        for number, mask in enumerate(np.packbits(known, axis=1)):
            if mask.any():
                groups[mask.tobytes()].append(number)
        known_rows, panels, parts = (
            [np.flatnonzero(known[own[0]]) for own in groups.values()],
            [],
            [],
        )
        for numbers, rows in zip(groups.values(), known_rows, strict=True):
            whole = len(numbers) == len(block) and len(rows) == count
            even = whole and times is None
            own = (
                clock.even_clock(count)
                if even
                else clock.clock_of(rows if times is None else times[rows])
            )
            panels.append(prepare(block if whole else block[np.ix_(np.array(numbers), rows)], own))
        for numbers, rows, found in zip(
            groups.values(), known_rows, find(panels, model), strict=True
        ):
            at, series = batch.start + np.array(numbers), found.cuts.series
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


def find(panels: list[Panel], model: Weights | None) -> Iterator[Found]:
    """The model scores the bins of all the panels together."""
    if not panels:
        return
    parts = [panel.to_bins() for panel in panels]
    beliefs, start = inference.infer(bins.stack(parts), model), 0
    for panel, part in zip(panels, parts, strict=True):
        own = slice(start, start := start + len(panel.values))
        yield on_rows(panel, part, inference.Beliefs(*(array[own] for array in beliefs)))


def on_rows(panel: Panel, binned: bins.Bins, beliefs: inference.Beliefs) -> Found:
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
    return Found(panel, cuts, stop - 1, probability, sums.lines(cuts.series, cuts.first, stop))


def _batches(lengths: list[int]) -> Iterator[range]:
    start = size = 0
    for number, length in enumerate(lengths, 1):
        size += length
        if size >= _VALUES_AT_ONCE or number - start == _SERIES_AT_ONCE or number == len(lengths):
            yield range(start, number)
            start, size = number, 0


def _outlines(found: Found, rows: np.ndarray, length: int) -> Iterator[Outline]:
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
