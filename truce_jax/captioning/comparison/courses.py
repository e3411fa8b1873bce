"""The course that each series of a table took."""

from typing import NamedTuple

import numpy as np

from narrative.analysis.spikes import block_medians
from narrative.claims.series import SeriesClaim, Value
from narrative.data.alignment import Table
from truce_jax.captioning import phases

MOST, MOST_NAMED = 0.6, 3  # the share of the series that is "most", and how many are named
_RISE, _FALL = map(phases.PATTERNS.index, ("rise", "fall"))
_POINTS = 160  # A longer series is averaged down to at least so many, which show its course.
BLOCKS, _FEWEST_BLOCKS = 32, 8
# How far the means of a profile's quarters may differ in a series without a trend, and in one
# whose phases have no direction either.
_NO_TREND, _NO_TREND_BY_PHASES = 0.4, 1.2


class Courses(NamedTuple):
    """Arrays with a row for each series."""

    phases: phases.PhaseTable
    means: np.ndarray  # [series, points]: of each `width` columns, from -1 to 1
    width: int
    profile: np.ndarray  # [series, blocks]: medians over time, in standard deviations of the series
    trendless: np.ndarray
    rises: np.ndarray  # whether one of its phases rises or steps up
    falls: np.ndarray


def courses_of(table: Table, model: phases.Weights | None) -> Courses:
    found, held = phases.table(table.held, model, table.times), table.held
    rises = ((found.pattern == _RISE) | (found.step > 0)).any(1)
    falls = ((found.pattern == _FALL) | (found.step < 0)).any(1)
    size = np.maximum(np.maximum(held.max(1), -held.min(1)), np.finfo(float).tiny)[:, None]
    width = held.shape[1] // _POINTS or 1
    blocks = held[:, held.shape[1] % width :].reshape(len(held), -1, width)
    means = blocks @ np.full(width, 1 / width) / size
    profile = _profiles(means, np.abs(held[:, 1::width] / size - held[:, :-1:width] / size), width)
    quarters = np.array_split(profile, min(4, profile.shape[1]), axis=1)
    drift = np.ptp([part.mean(1) for part in quarters], axis=0)
    trendless = drift < np.where(rises | falls, _NO_TREND, _NO_TREND_BY_PHASES)
    return Courses(found, means, width, profile, trendless, rises, falls)


def values_at(table: Table, number: int, *columns: int) -> list[SeriesClaim]:
    series, rows = table.series[number], (table.row(number, column) for column in columns)
    return [Value(series=series, time=row, value=float(series.values[row])) for row in rows]


def _profiles(means: np.ndarray, moves: np.ndarray, width: int) -> np.ndarray:
    """Medians keep a spike from changing a profile. `moves` are from one column to the next."""
    block = max(-(-means.shape[1] // BLOCKS), 3 if means.shape[1] >= 3 * _FEWEST_BLOCKS else 1)
    medians = block_medians(means, block)
    medians -= medians.mean(1, keepdims=True)
    # What the medians took out.
    noise = np.sort(moves)[:, moves.shape[1] // 2] * (1 - 1 / (block * width)) ** 0.5
    return medians / np.maximum(np.hypot(medians.std(1), noise), 1e-12)[:, None]
