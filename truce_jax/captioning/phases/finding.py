"""From series to their phases: prepare, score, take the best story, place it on rows, check it."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from narrative.data.series import Series
from truce_jax.captioning.phases import checking, ends, inference, placing
from truce_jax.captioning.phases.cuts import FLAT, VOLATILE, Cuts
from truce_jax.captioning.phases.results import Outline, PhaseTable, Season, Spike, stretches
from truce_jax.model.intervals import Weights
from truce_jax.series import bins
from truce_jax.series.clock import clock_of, even_clock
from truce_jax.series.lines import Sums
from truce_jax.series.panel import Panel, prepare

_SERIES_AT_ONCE, _VALUES_AT_ONCE = 512, 640_000  # Larger batches gain nothing, and cost memory.
_MOST_THREADS, _MOST_VALUES_IN_THREADS = 4, 8_000_000


class _Group(NamedTuple):
    """Series with the same times and gaps."""

    numbers: np.ndarray  # their places among all the series
    rows: np.ndarray | None  # those that are known, unless all are
    values: np.ndarray  # [series, known rows]
    times: np.ndarray | None


class _Found(NamedTuple):
    """The phases of a panel. Rows count its known points only."""

    panel: Panel
    cuts: Cuts
    last: np.ndarray  # [phases]
    probability: np.ndarray

    def columns(self, rows: np.ndarray | None) -> tuple[np.ndarray, ...]:
        """In the order of `stretches`, given the row of each known point."""
        ends = [own if rows is None else rows[own] for own in (self.cuts.first, self.last)]
        return self.cuts.pattern, *ends, self.cuts.step, self.probability


def outlines(series: Sequence[Series], model: Weights | None = None) -> list[Outline]:
    """What is found in each series. Those with the same times and gaps are searched together.

    >>> values = np.array([3.0, 3, 3, 3, 3, 9, 9, 9, 9, 9])
    >>> (found,) = outlines([Series(name="load", values=values)])
    >>> [(phase.pattern, phase.first, phase.last, phase.step) for phase in found.phases]
    [('flat', 0, 4, None), ('flat', 5, 9, 'up')]
    """
    results = [Outline(phases=(), level=one.values) for one in series]
    for batch in _batches([len(one) for one in series]):
        alike, groups = defaultdict(list), list[_Group]()
        for n in batch:
            times = _times(series[n]) if len(batch) > 1 else None
            alike[len(series[n]) if times is None else (times.dtype, times.tobytes())].append(n)
        for numbers in alike.values():
            own = [series[n].values for n in numbers]
            values = np.asarray(own if len(own) > 1 else own[0][None], float)
            groups += _by_gaps(np.array(numbers), values, _times(series[numbers[0]]))
        for group, found in zip(groups, _search(groups, model), strict=True):
            told = _outlines(found, group.rows, len(series[group.numbers[0]]))
            for n, outline in zip(group.numbers, told, strict=True):
                results[n] = outline
    return results


def table(
    values: np.ndarray, model: Weights | None = None, times: np.ndarray | None = None
) -> PhaseTable:
    """The phases of each row of `values` [series, points], with no object for any of them."""
    total, count = values.shape
    season, in_ratios = np.full(total, np.nan), np.zeros(total, bool)

    def search(batch: range) -> list[tuple[np.ndarray, ...]]:
        block = np.asarray(values[batch.start : batch.stop], float)
        groups, parts = list(_by_gaps(np.array(batch), block, times)), []
        for (at, rows, *_), found in zip(groups, _search(groups, model), strict=True):
            series = found.cuts.series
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
    """Dates count from the first, so that windows of one shape are searched together."""
    if (instants := series.instants) is None:
        return series.steps
    return instants - instants[:1]


def _by_gaps(numbers: np.ndarray, values: np.ndarray, times: np.ndarray | None) -> Iterator[_Group]:
    """Parts series that share their times. One with no values is passed over."""
    known, alike = np.isfinite(values), defaultdict(list)
    if known.size and known.all():
        yield _Group(numbers, None, values, times)
        return
    for n in np.flatnonzero(known.any(1)):
        alike[known[n].tobytes()].append(n)
    for own in alike.values():
        rows = np.flatnonzero(known[own[0]])
        when = rows if times is None else times[rows]
        yield _Group(numbers[own], rows, values[np.ix_(own, rows)], when)


def _search(groups: list[_Group], model: Weights | None) -> Iterator[_Found]:
    """The phases of each group. The model scores the bins of all the groups together."""
    if not groups:
        return
    panels = [
        prepare(values, even_clock(values.shape[1]) if times is None else clock_of(times))
        for _, _, values, times in groups
    ]
    parts = [panel.to_bins() for panel in panels]
    beliefs, stop = inference.infer(bins.stack(parts), model), 0
    for panel, part in zip(panels, parts, strict=True):
        start, stop = stop, stop + len(panel.values)
        yield _on_rows(panel, part, inference.Beliefs(*(own[start:stop] for own in beliefs)))


def _on_rows(panel: Panel, binned: bins.Bins, beliefs: inference.Beliefs) -> _Found:
    series, edge = np.nonzero(beliefs.pattern >= 0)
    blank = np.zeros(len(series), int)
    cuts = Cuts(series, panel.edges[edge], beliefs.pattern[series, edge], blank, blank > 0)
    roughness = np.median(binned.roughness[:, : len(panel.edges) - 1], axis=1)
    sums = Sums(panel.heights, panel.places)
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
    return _Found(panel, cuts, stop - 1, probability)


def _batches(lengths: list[int]) -> Iterator[range]:
    start = size = 0
    for number, length in enumerate(lengths, 1):
        size += length
        if size >= _VALUES_AT_ONCE or number - start == _SERIES_AT_ONCE or number == len(lengths):
            yield range(start, number)
            start, size = number, 0


def _outlines(found: _Found, rows: np.ndarray | None, length: int) -> Iterator[Outline]:
    rows = np.arange(length) if rows is None else rows
    panel, cuts, columns = found.panel, found.cuts, found.columns(rows)
    numbers = np.arange(len(panel.values) + 1)
    phases_from, spikes_from = (
        cuts.series.searchsorted(numbers),
        panel.spikes.series.searchsorted(numbers),
    )
    for series, values in enumerate(panel.values):
        own = slice(phases_from[series], phases_from[series + 1])
        level = np.full(length, np.nan)
        level[rows] = values
        period, strength, _ = (float(column[series]) for column in panel.seasons)
        season = None if np.isnan(period) else Season(points=period, strength=strength)
        if season:
            level[rows] = panel.to_values(series, panel.heights[series])
        spikes = []
        for at in range(spikes_from[series], spikes_from[series + 1]):
            _, row, first, last = (int(column[at]) for column in panel.spikes)
            inside = slice(first, last + 1)
            if first == 0 or last == len(rows) - 1:  # It came back as a phase.
                level[rows[inside]] = values[inside]
                continue
            level[rows[inside]] = panel.to_values(series, panel.heights[series, inside])
            way = "up" if values[row] > level[rows[row]] else "down"
            where = {"row": int(rows[row]), "first": int(rows[first]), "last": int(rows[last])}
            spikes.append(Spike(**where, direction=way))
        yield Outline(
            phases=stretches(*(column[own] for column in columns)),
            spikes=tuple(spikes),
            season=season,
            in_ratios=bool(panel.in_ratios[series]),
            level=level,
        )
