"""Phases that a rule adds at either end of a series, where the model cannot see them."""

import numpy as np

from truce_jax.captioning.phases.cuts import FALL, FLAT, RISE, Cuts
from truce_jax.series.panel import Panel

_LEAST_TURN = 0.25  # of the range of the values


def with_ends(panel: Panel, cuts: Cuts) -> Cuts:
    """Odd first and last values were set apart like spikes, and come back as short phases.

    A series that is judged in ratios gets its last turn too, if that is large on a plain chart.
    """
    count, spikes = len(panel.places), panel.spikes
    opening = np.searchsorted(cuts.series, np.arange(len(panel.values) + 1))
    firsts, stops, added = cuts.first, cuts.stop(count), []
    odd = (spikes.first == 0) | (spikes.last == count - 1)
    turning = panel.in_ratios.copy()
    for series, first, last in zip(
        spikes.series[odd], spikes.first[odd], spikes.last[odd], strict=True
    ):
        values = panel.values[series] / 2
        if first == 0:
            at, step = opening[series], _step(values[: last + 1], values[last + 1])
            start = last + 1 if step else last + 2
            if start + 1 < stops[at]:
                added.append(
                    (series, 0, FLAT if step else _pattern(values[0], values[last + 1]), 0)
                )
                cuts.start[at], cuts.step[at] = start, -step
            else:  # The model's first phase is hardly longer, and takes its direction from them.
                cuts.pattern[at] = _pattern(values[0], values[stops[at] - 1])
                cuts.by_rule[at] = True
        elif first <= cuts.start[at := opening[series + 1] - 1] + 1:
            cuts.pattern[at], cuts.by_rule[at] = _pattern(values[firsts[at]], values[-1]), True
        else:
            step = _step(values[first:], values[first - 1])
            added.append(
                (series, first, FLAT if step else _pattern(values[first - 1], values[-1]), step)
            )
            turning[series] = False
    for series in np.flatnonzero(turning).tolist():
        at = opening[series + 1] - 1
        level = panel.to_values(series, panel.heights[series])
        peak = cuts.start[at] + level[cuts.start[at] :].argmax()
        fell = min(level[peak], panel.values[series, peak]) - max(
            level[-1], panel.values[series, -1]
        )
        if (
            cuts.pattern[at] == RISE
            and peak > cuts.start[at]
            and fell > _LEAST_TURN * np.ptp(level)
        ):
            added.append((series, peak + 1, FALL, 0))
    return cuts.including(added, by_rule=True)


def _step(run: np.ndarray, beside: float) -> int:
    """Which way a run of odd values lies from the value beside it, if it is a level of its own."""
    distance = run.mean() - beside
    return int(np.sign(distance)) if len(run) > 1 and np.ptp(run) < abs(distance) / 4 else 0


def _pattern(start: float, end: float) -> int:
    return RISE if end > start else FALL if end < start else FLAT
