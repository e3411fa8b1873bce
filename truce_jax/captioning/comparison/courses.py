"""The course that each series of a table took."""

from typing import NamedTuple

import numpy as np

from narrative.analysis.spikes import block_medians
from narrative.claims.series import SeriesClaim, Value
from narrative.data.alignment import Table
from truce_jax.captioning import phases

MOST, MOST_NAMED = 0.6, 3  # the share of the series that is "most", and how many are named
_RISE, _FALL = map(phases.PATTERNS.index, ("rise", "fall"))
_BLOCKS, _FEWEST_BLOCKS = 32, 8
# How far the means of a profile's quarters may differ in a series without a trend, and in one
# whose phases have no direction either.
_NO_TREND, _NO_TREND_BY_PHASES = 0.4, 1.2


class Courses(NamedTuple):
    """Arrays with a row for each series."""

    profile: np.ndarray  # [series, blocks]: medians over time, in standard deviations of the series
    way: np.ndarray  # 1 if it ended higher than it began, -1 if lower, else 0
    trendless: np.ndarray
    rises: np.ndarray  # whether one of its phases rises or steps up
    falls: np.ndarray


def courses_of(table: Table, model: phases.Weights | None) -> Courses:
    found, profile = phases.table(table.held, model, table.times), _profiles(table.held)
    rises = ((found.pattern == _RISE) | (found.step > 0)).any(1)
    falls = ((found.pattern == _FALL) | (found.step < 0)).any(1)
    quarters = np.array_split(profile, min(4, profile.shape[1]), axis=1)
    drift = np.ptp([part.mean(1) for part in quarters], axis=0)
    start, end = table.held[:, 0], table.held[:, -1]
    return Courses(
        profile=profile,
        way=(end > start).astype(int) - (end < start),
        trendless=drift < np.where(rises | falls, _NO_TREND, _NO_TREND_BY_PHASES),
        rises=rises,
        falls=falls,
    )


def values_at(table: Table, number: int, *columns: int) -> list[SeriesClaim]:
    series, rows = table.series[number], (table.row(number, column) for column in columns)
    return [Value(series=series, time=row, value=float(series.values[row])) for row in rows]


def _profiles(values: np.ndarray) -> np.ndarray:
    """Medians keep a spike from changing a profile."""
    size = np.abs(values).max(1, keepdims=True)
    scaled = values / np.where(size > 0, size, 1)
    width = -(-values.shape[1] // _BLOCKS)
    width = max(width, 3) if values.shape[1] >= 3 * _FEWEST_BLOCKS else width
    medians = block_medians(scaled, width)
    medians -= medians.mean(1, keepdims=True)
    moves = np.sort(np.abs(np.diff(scaled)), axis=1)
    noise = moves[:, moves.shape[1] // 2] * (1 - 1 / width) ** 0.5  # what the medians took out
    spread = np.maximum(np.hypot(medians.std(1), noise), 1e-12)
    return medians / spread[:, None]
