"""Which series took a course unlike the crowd's, by more than chance would explain.

A series that wanders can stray far by chance, and one with independent noise cannot. So the kind of
noise is read from the crowd, and each series' course is measured in standard errors of that noise.
A series is odd if a simple course of its own is much likelier than the crowd's course.
"""

import numpy as np

from narrative.analysis.spikes import set_apart
from truce_jax.captioning.comparison.courses import Courses

_FEWEST_SERIES, _FEWEST_POINTS, _MOST_ODD = 4, 5, 0.1
_WAVES, _DEGREES = 96, 6  # the slowest cosines that are kept, and the polynomials of a course
_SAMPLE = 200  # series that are enough to tell the kind of noise
_SPIKY = 0.1  # of the squared moves, each way. A lesser spike adds about a tenth to the noise.
# The rest were chosen with `python -m launch.measure odd_series --seed=0`.
# What a course of its own must gain, in twice the log-likelihood, if its degree is 0, 1, 2 and on.
_PRICES = np.array([-2.5, 5.5, 9.5, 14, 17, 20, 23])
_BAR_WITHOUT_A_CROWD = 1.5  # what it must gain besides, where no course is shared
_LEAST_COURSE = 2.5  # standard errors, in a series and in the crowd
# A series follows the crowd if it has this share of the crowd's course, or so many standard errors.
_LEAST_SIZE, _AMPLE_COURSE = 0.6, 5
_MARGIN = 2.5  # times the differences among ordinary series, and times the doubt about those
_SCATTER_OF_NOISE = 0.6  # the mean square of normal errors, without the largest tenth
_SAME_SHAPE = 0.95  # the correlation with the crowd's profile at which a series is never odd


def odd_ones(courses: Courses) -> np.ndarray:
    """The numbers of the series that are odd, the oddest first."""
    count, points = courses.means.shape
    if count < _FEWEST_SERIES or points < _FEWEST_POINTS:
        return np.zeros(0, int)
    own, freedom = _in_standard_errors(courses.means, courses.width)
    most = max(int(_MOST_ODD * count), 1)

    def scatter(errors: np.ndarray) -> np.ndarray:
        """The mean square, without the series that may be odd."""
        return np.sort(errors**2, axis=0)[:-most].mean(0)

    def misfit(squares: np.ndarray) -> np.ndarray:
        """Minus twice the log-likelihood under Student's t."""
        return (freedom + own.shape[1]) * np.log1p(squares / freedom)

    common = _unit(np.median(own, axis=0))
    size = own @ common
    usual = np.median(size)
    shape = _unit(courses.profile) @ _unit(np.median(courses.profile, axis=0))
    may_be_odd = (shape < _SAME_SHAPE) | (np.minimum(size, usual) < _LEAST_COURSE)
    if usual > _LEAST_COURSE and np.sort(size)[most] > 0:
        variety = max(scatter(size - usual) - 1, 0) ** 0.5 / usual
        least = min(usual * min(_LEAST_SIZE, np.exp(-_MARGIN * variety)), _AMPLE_COURSE)
        errors = own - np.outer(np.maximum(size, least), common)
        may_be_odd &= ~courses.trendless | (courses.trendless.mean() < 0.5)
        bar = 0.0
    else:  # A crowd that goes nowhere together is left by going somewhere.
        errors, may_be_odd, bar = own, may_be_odd & ~courses.trendless, _BAR_WITHOUT_A_CROWD

    # Where ordinary series differ by more than their noise, an odd one must differ by more again.
    room = 1 + _MARGIN * np.maximum(scatter(errors) - _SCATTER_OF_NOISE - _MARGIN * count**-0.5, 0)
    beyond_degree = np.pad(own**2 / room, ((0, 0), (0, 1)))[:, ::-1].cumsum(1)[:, ::-1]
    apart = (misfit(beyond_degree) + _PRICES[None, : own.shape[1] + 1]).min(1)
    gain = misfit((errors**2 / room).sum(1)) - apart - 2 * np.log(count)
    odd = np.flatnonzero(may_be_odd & (gain > bar))
    return odd[np.argsort(-gain[odd], kind="stable")] if len(odd) <= most else odd[:0]


def _in_standard_errors(means: np.ndarray, width: int) -> tuple[np.ndarray, int]:
    """Each series' slope, bend and so on [series, degrees], and its noise's degrees of freedom."""
    points, in_ratios = means.shape[1], (means > 0).all() and _moves_in_ratios(means[:_SAMPLE])
    scaled = np.log(means) if in_ratios else means.copy()
    _remove_spikes(scaled)
    angles = np.outer(np.arange(points) + 0.5, np.arange(1, min(points, _WAVES + 1)))
    cosines = np.cos(np.pi / points * angles)
    waves = _unit((scaled - scaled[:, :1]) @ cosines)
    noise = _noise_of_waves(waves[:_SAMPLE], points, width)[None]
    degrees = min(_DEGREES, waves.shape[1] // 3)
    polynomials = np.polynomial.legendre.legvander(np.linspace(-1, 1, points), degrees).T[1:]
    basis = np.linalg.qr((polynomials @ cosines / noise).T)[0]
    courses = waves / noise @ basis
    rest = waves / noise - courses @ basis.T
    shared = _unit(rest.sum(0, keepdims=True) - rest)  # such as a season, which is no noise
    rest -= (rest * shared).sum(1, keepdims=True) * shared
    freedom = waves.shape[1] - degrees - 1
    error = np.linalg.norm(rest, axis=1, keepdims=True) / freedom**0.5
    return courses / np.maximum(error, 1e-9), freedom


def _remove_spikes(values: np.ndarray) -> None:
    """A spike would pass for noise so large that it hid the course. Few series have such a one."""
    moves = np.diff(values)
    both_ways = np.minimum(moves.max(1), -moves.min(1))
    spiky = both_ways**2 > _SPIKY * (moves**2).sum(1)
    if spiky.any():
        set_apart(some := values[spiky])
        values[spiky] = some


def _moves_in_ratios(values: np.ndarray) -> bool:
    """Whether most series' moves are more even in logarithms, by Box and Cox's likelihood."""
    logs = np.log(values)
    return bool(np.median(np.diff(values).std(1) - np.diff(logs).std(1) * np.exp(logs.mean(1))) > 0)


def _noise_of_waves(waves: np.ndarray, points: int, averaged: int) -> np.ndarray:
    """How large the crowd's noise is in each cosine, which makes its moves independent.

    It is a random walk, unless a walk plus independent noise, or a walk that is pulled back to
    the course, is clearly likelier.
    """
    count, width = waves.shape
    speed = (2 * np.sin(np.pi * np.arange(1, width + 1) / (2 * points)))[None] ** 2
    speed /= 1 - speed * (1 - averaged**-2) / 6  # A walk's means are smoother than the walk.
    amount = 4.0 ** np.arange(-6, 2)[:, None]
    weights = np.vstack([speed, 1 / (1 / speed + amount * points**2 / 9), speed + amount])
    common = np.median(waves, axis=0, keepdims=True)
    length = (common**2 @ weights.T) + 1e-30
    squares = waves**2 @ weights.T - ((waves * common) @ weights.T) ** 2 / length
    misfit = (width - 1) * np.log(np.maximum(squares, 1e-30)) + np.log(length)
    misfit -= np.log(weights).sum(1)[None]
    gain = np.median(misfit[:, :1] - misfit, axis=0)
    return weights[gain.argmax() if gain.max() > 1 + 8 / count else 0] ** -0.5


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
