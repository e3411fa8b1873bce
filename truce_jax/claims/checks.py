"""What each claim means in terms of a series' own values.

These rules stand between the model and the reader, and word the generated training series.
They are strict on purpose: a refused claim costs little. They share nothing with the judge in
`truce_jax.evaluation`, which could not otherwise measure them. Heights are on the chart's
0 to 100 axis. Each is a `Pattern.check`.
"""

import numpy as np

from truce_jax.claims.places import PLACES, THIRDS, WHOLE
from truce_jax.series.profile import Profile
from truce_jax.series.scaling import interpolation

VISIBLE = 10.0  # The least move on the axis that is not flat.
# With this slack the rules ask only whether a claim is true, not whether it is worth making.
MERELY_TRUE = 2.0


def oriented(profile: Profile, sign: int) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's level and top, upside down if `sign` is -1: one rule serves both directions."""
    return (profile.level, profile.high) if sign > 0 else (-profile.level, -profile.low)


def _move(profile: Profile, share: float, slack: float) -> np.ndarray:
    """The least move worth telling: `share` of the series' range, and visible on the axis."""
    return np.maximum(share * profile.span, VISIBLE) / slack


def _scored(true: np.ndarray, size: np.ndarray, profile: Profile) -> np.ndarray:
    return np.where(true, size / np.maximum(profile.span, VISIBLE), 0.0)


def _never(profile: Profile) -> np.ndarray:
    return np.zeros_like(profile.span)


def trend(profile: Profile, locate: str, slack: float, sign: int) -> np.ndarray:
    cells = profile.across(*PLACES[locate].stretch)
    if cells.stop - cells.start < 2:
        return _never(profile)
    level = sign * profile.level[cells]
    raw = profile.heights[profile.rows(cells)]
    net = level[-1] - level[0]
    top, setback = level[0], _never(profile)
    for height in level[1:]:
        top = np.maximum(top, height)
        setback = np.maximum(setback, top - height)
    true = profile.orderly & (setback <= 0.5 * slack * net)
    true &= slack * sign * (raw[-1] - raw[0]) > 0.25 * net
    if locate == WHOLE:
        true &= (net >= _move(profile, 0.45, slack)) & (setback <= 0.22 * slack * net)
        true &= profile.unseen(cells, 0.0, 1.0) <= 0.5
        # Every third must take part.
        at_thirds = interpolation(np.arange(4) / 3, profile.centres)
        true &= (np.diff(at_thirds).T @ level).min(0) >= 0.08 / slack * net
    else:
        true &= net >= _move(profile, 0.2, slack)
    if locate in ("end", WHOLE):  # A late reversal is what a reader sees first.
        true &= top - sign * raw[-1] <= 0.3 * slack * net + profile.thickness / 2
    return _scored(true, net, profile)


def extreme(profile: Profile, locate: str, slack: float, sign: int) -> np.ndarray:
    cells = profile.within(*PLACES[locate].stretch)
    _, tops = oriented(profile, sign)
    if not 0 < cells.stop - cells.start < len(tops):
        return _never(profile)
    top = tops[cells].max(0)
    rival = np.delete(tops, cells, axis=0).max(0)
    true = (top - rival >= 0.015 / slack * profile.span) & (profile.span >= VISIBLE / slack)
    return _scored(true & profile.stands_out(sign * top), (top - rival + profile.span) / 2, profile)


def peak_sides(profile: Profile, sign: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cell of each series' top [B], and the levels [cells, B] near it, before and after.

    Levels elsewhere are infinite.
    """
    level, tops = oriented(profile, sign)
    summit = tops.argmax(0)
    cell = np.arange(len(level))[:, None]
    near = np.abs(profile.centres[:, None] - profile.centres[summit]) <= 0.3
    near |= np.abs(cell - summit) == 1
    before = np.where(near & (cell < summit), level, np.inf)
    return summit, before, np.where(near & (cell > summit), level, np.inf)


def peak(profile: Profile, locate: str, slack: float, sign: int) -> np.ndarray:
    summit, before, after = peak_sides(profile, sign)
    _, tops = oriented(profile, sign)
    top = tops.max(0)
    prominence = top - np.maximum(before.min(0), after.min(0)) - profile.thickness / 2
    true = (extreme(profile, locate, slack, sign) > 0) & (prominence >= _move(profile, 0.25, slack))
    # One crest among equals, as in a cycle, is no peak.
    far = np.abs(profile.centres[:, None] - profile.centres[summit]) > 0.2
    true &= top - np.where(far, tops, -np.inf).max(0) >= 0.06 / slack * profile.span
    return _scored(true, prominence, profile)


def flat(profile: Profile, locate: str, slack: float) -> np.ndarray:
    start, end = PLACES[locate].stretch
    cells = profile.across(start, end)
    if cells.stop - cells.start < 2 or profile.unseen(cells, start, end) > 0.75 * (end - start):
        return _never(profile)
    width = profile.high[cells].max(0) - profile.low[cells].min(0)
    # Beside a small move, only a much smaller one looks flat.
    true = (profile.span < VISIBLE) | (width <= slack * np.minimum(8.0, 0.25 * profile.span))
    return np.where(true, 1 - width / (2 * slack * VISIBLE), 0.0)


def volatile(profile: Profile, locate: str, slack: float) -> np.ndarray:
    cells = profile.across(*PLACES[locate].stretch)
    if cells.stop - cells.start < 4:
        return _never(profile)
    size = _move(profile, 0.3, slack)
    swings = profile.swings(cells, size)
    true = swings >= (5 if locate == WHOLE else 3)
    for third in THIRDS if locate == WHOLE else (locate,):
        part = profile.across(*PLACES[third].stretch)
        if part.stop - part.start < 2 or not true.any():
            return _never(profile)
        # A few spikes on a quiet line make swings too, but leave most of its points in place.
        raw = profile.heights[profile.rows(part)]
        true &= np.abs(raw - raw.mean(0, dtype=np.float64)).mean(0) >= 0.05 / slack * profile.span
        if locate == WHOLE:
            true &= profile.swings(part, size) >= (1 if len(raw) < 8 else 2)
    return np.where(true, np.minimum(swings / 7, 1.0), 0.0)


def _net_changes(profile: Profile) -> tuple[np.ndarray, np.ndarray]:
    """From the first point to the last, and from the first cell's level to the last's."""
    return profile.heights[-1] - profile.heights[0], profile.level[-1] - profile.level[0]


def ends_apart(profile: Profile, locate: str, slack: float, sign: int) -> np.ndarray:
    raw, level = _net_changes(profile)
    net = np.minimum(sign * raw, sign * level)
    return _scored(profile.orderly & (net >= _move(profile, 0.2, slack)), net, profile)


def ends_the_same(profile: Profile, locate: str, slack: float) -> np.ndarray:
    raw, level = np.abs(_net_changes(profile))
    near = slack * np.maximum(0.05 * profile.span, 2.0)
    return np.where((raw <= near) & (level <= 2 * near) & profile.orderly, 1.0, 0.0)
