"""The course that each series of a table took, and which series took one unlike the others'."""

from typing import NamedTuple

import numpy as np

from truce_jax.captioning import phases
from truce_jax.captioning.comparison.table import Table
from truce_jax.series.spikes import block_medians

_RISE, _FALL = map(phases.PATTERNS.index, ("rise", "fall"))
_BLOCKS, _COARSE_BLOCKS = 32, 8
# How far the means of a profile's quarters may differ in a series without a trend, and in one
# whose phases have no direction either.
_NO_TREND, _NO_TREND_BY_PHASES = 0.4, 1.2
# These were chosen on seeded tables, with and without a planted series.
_FEWEST_FOR_A_CROWD, _MOST_ODD = 4, 0.1
_LEAST_DISTANCE = 0.45  # from the crowd's profile
_LEAD, _LEAD_BEYOND_WANDERING = 2.6, 1.35  # over the distance of the furthest ordinary series
# A crowd whose median profile varies less than the first has no common course. A series is then odd
# if it travels, in its own moves, so many times as far as the median series and as the next.
_LEAST_COMMON_COURSE, _TIMES_THE_CROWD, _LEAD_IN_TRAVEL = 0.25, 2.7, 1.8
_WANDERING = 2.2  # times the distance that the series' own moves would make by chance


class Courses(NamedTuple):
    """Arrays with a row for each series."""

    profile: np.ndarray  # [series, blocks]: medians over time, in standard deviations of the series
    move: np.ndarray  # from one point to the next, as a rule, in the same measure
    way: np.ndarray  # 1 if it ended higher than it began, -1 if lower, else 0
    trendless: np.ndarray
    rises: np.ndarray  # whether one of its phases rises or steps up
    falls: np.ndarray


def courses_of(table: Table, model: phases.Weights | None) -> Courses:
    found, (profile, move) = phases.table(table.held, model, table.times), _profiles(table.held)
    rises = ((found.pattern == _RISE) | (found.step > 0)).any(1)
    falls = ((found.pattern == _FALL) | (found.step < 0)).any(1)
    drift = np.ptp(_means(profile, 4), axis=1)
    start, end = table.held[:, 0], table.held[:, -1]
    return Courses(
        profile=profile,
        move=move,
        way=(end > start).astype(int) - (end < start),
        trendless=drift < np.where(rises | falls, _NO_TREND, _NO_TREND_BY_PHASES),
        rises=rises,
        falls=falls,
    )


def odd_ones(courses: Courses) -> np.ndarray:
    """The few series that lie far from the crowd, and well beyond the rest, the furthest first."""
    count, blocks = courses.profile.shape
    if count < _FEWEST_FOR_A_CROWD or blocks < 3:
        return np.zeros(0, int)
    coarse = _means(courses.profile, _COARSE_BLOCKS)
    usual = np.median(coarse, axis=0)
    if usual.std() < _LEAST_COMMON_COURSE + count**-0.5:
        # A crowd that goes nowhere together is left by going somewhere.
        travel = coarse.std(1) / np.maximum(courses.move, 1e-9)
        far = (travel > _TIMES_THE_CROWD * np.median(travel)) & ~courses.trendless
        if len(found := _set_apart(travel, np.where(far, _LEAD_IN_TRAVEL, np.inf))):
            return found
    distance = np.sqrt(((coarse - usual) ** 2).mean(1))
    # A random walk strays from its own mean by its step times the root of a sixth of its length.
    chance = np.diff(courses.profile, 2).std(1) * (blocks / 6) ** 0.5
    lead = np.where(distance > _WANDERING * chance, _LEAD_BEYOND_WANDERING, _LEAD)
    return _set_apart(distance, np.where(distance > _LEAST_DISTANCE, lead, np.inf))


def _set_apart(distance: np.ndarray, lead: np.ndarray) -> np.ndarray:
    """The furthest, down to the last that is `lead` times as far as the next."""
    order = np.argsort(-distance, kind="stable")[: max(int(_MOST_ODD * len(distance)), 1) + 1]
    apart = np.flatnonzero(distance[order[:-1]] / lead[order[:-1]] > distance[order[1:]])
    return order[: apart[-1] + 1 if len(apart) else 0]


def _means(profile: np.ndarray, blocks: int) -> np.ndarray:
    parts = np.array_split(profile, min(blocks, profile.shape[1]), axis=1)
    return np.column_stack([part.mean(1) for part in parts])


def _profiles(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each series' profile and its usual move. Medians keep a spike from changing either."""
    size = np.abs(values).max(1, keepdims=True)
    scaled = values / np.where(size > 0, size, 1)
    width = -(-values.shape[1] // _BLOCKS)
    width = max(width, 3) if values.shape[1] >= 3 * _COARSE_BLOCKS else width
    medians = block_medians(scaled, width)
    medians -= medians.mean(1, keepdims=True)
    moves = np.sort(np.abs(np.diff(scaled)), axis=1)
    noise = moves[:, moves.shape[1] // 2] * (1 - 1 / width) ** 0.5  # what the medians took out
    spread = np.maximum(np.hypot(medians.std(1), noise), 1e-12)
    move = moves[:, : moves.shape[1] - moves.shape[1] // 10].mean(1)
    return medians / spread[:, None], move / spread
