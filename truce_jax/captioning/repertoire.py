"""What a trained model can say, and how likely each of its programs is to be true.

p(y|z) does not depend on the series, so each program is decoded once, before it gets here.
What is left for each series is the kernel and a look-up.
"""

import dataclasses
import functools
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from truce_jax.claims import Claim, redundancy
from truce_jax.model import kernel
from truce_jax.series import scaling
from truce_jax.series.chart import FEWEST_POINTS, Chart, apart
from truce_jax.series.scaling import Reduction

# A program is put forward when its calibrated truth reaches this.
BELIEF = 0.85
# For peaks and extremes it takes less. Their rivals are often close, and a missed one is costly.
BELIEF_IN_EXTREMES = 0.6
# Up to so many series are scored by numpy, which takes about as long as one block does in JAX.
_MOST_AS_FEW = 1024
_PIECE = 128  # series, whose hidden layers stay in a CPU's cache


class Program(NamedTuple):
    number: int  # z: its place among all the model's programs
    claim: Claim
    words: str  # the decoder's
    lang: str = "en"  # that of the captions that it learned from

    def text(self, lang: str) -> str:
        """In any other language, the words are those of the claim."""
        return self.words if lang == self.lang else self.claim.words(lang)

    @property
    def belief(self) -> float:
        extreme = self.claim.record.reduction in (Reduction.HIGH, Reduction.LOW)
        return BELIEF_IN_EXTREMES if extreme else BELIEF


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Repertoire:
    arrays: Mapping[str, np.ndarray]  # the kernel's parameters
    programs: tuple[Program, ...]  # those that may be spoken
    calibration: np.ndarray  # [features, programs]: a logistic regression for each program

    def assess_charts(self, charts: list[Chart]) -> Iterator[tuple[Chart, np.ndarray, np.ndarray]]:
        """Each chart that has enough points, with its truth and salience from `assess`."""
        charts = [chart for chart in charts if len(chart) >= FEWEST_POINTS]
        for chart in (chart for chart in charts if len(chart.values) > _MOST_AS_FEW):
            yield chart, *self.assess(reduced(chart.heights, chart.positions))
        if small := [chart for chart in charts if len(chart.values) <= _MOST_AS_FEW]:
            yield from apart(small, *self.assess(np.hstack(list(map(reductions_of, small)))))

    def assess(self, reductions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Judges a few `reduced` series in numpy, and many in JAX. Gives [series, programs]."""
        count = reductions.shape[1]
        if count > _MOST_AS_FEW:
            from truce_jax.captioning import devices  # JAX takes long to import.

            blocks = devices.in_blocks(self.judge, reductions)
        else:
            pieces = (reductions[:, i : i + _PIECE] for i in range(0, count, _PIECE))
            blocks = [(truth.T, salience.T) for truth, salience in map(self.judge, pieces)]
        truth, salience = (np.concatenate(part)[:count] for part in zip(*blocks, strict=True))
        return truth, salience

    def judge(self, reductions: Any) -> tuple[Any, Any]:
        """Truth and salience [programs, series], in the array library of the `reduced` series.

        Truth is the calibrated chance that the program's claim is true. Salience is the model's
        prior as a logit (§2.3), or -inf where the truth is below the program's `belief`.
        """
        xp, (own, shared) = reductions.__array_namespace__(), self.features(reductions)
        weights = self.calibration
        terms = (weights[r, :, None] * own[r] for r in Reduction)
        truth = kernel.sigmoid(sum(terms, weights[len(Reduction) :].T @ shared))
        believed = truth >= np.array([[program.belief] for program in self.programs], "f4")
        popularity = self.arrays["popularity"].reshape(-1, 1)[self._numbers]
        prior = self.arrays["sharpness"] * kernel.sigmoid(shared[: len(truth)]) + popularity
        salience = xp.where(believed, prior, -np.inf)
        # "Rises throughout" goes just before the first of the claims that it makes needless.
        inherited = xp.where(self._covered[:, :, None], salience[:, None], -np.inf).max(0) + 1e-3
        return truth, xp.where(believed, xp.maximum(salience, inherited), -np.inf)

    def features(self, reductions: Any) -> tuple[Any, Any]:
        """What the calibration of a program reads of `reduced` series.

        That is its own log-odds in each reduction [reductions, programs, series], and then every
        program's in its own reduction, with the `_texture` [programs + 7, series].
        """
        xp, (kinds, count, points) = reductions.__array_namespace__(), reductions.shape
        columns = reductions.reshape(-1, points).T
        log_odds = kernel.run(self.arrays, columns)[0].reshape(-1, kinds, count).swapaxes(0, 1)
        best = np.array([program.claim.record.reduction for program in self.programs])
        own = log_odds[best % kinds, self._numbers]  # One reduction may stand for all.
        by_reduction = xp.broadcast_to(log_odds[:, self._numbers], (len(Reduction), *own.shape))
        # This makes the texture wait for the scores. XLA would else hand each piece's many small
        # first steps to another thread, which costs a third more.
        texture = _texture(reductions.mT + 0 * own[None, :1])
        return by_reduction, xp.concat([own, texture])

    def activations(self, program: Program, points: np.ndarray) -> tuple[Any, Any]:
        """The outputs of a program's pattern and locate modules at each of the model's points."""
        scores = kernel.score(self.arrays, points)
        pattern, locate = divmod(program.number, len(scores.locate))
        return scores.pattern[pattern], scores.locate[locate]

    @functools.cached_property
    def overlapping(self) -> list[np.ndarray]:
        """For each program, those that it repeats or contradicts."""
        claims = [program.claim for program in self.programs]
        rivals = np.array([[redundancy.excludes(one, other) for other in claims] for one in claims])
        return list(map(np.flatnonzero, rivals | rivals.T))

    @functools.cached_property
    def _covered(self) -> np.ndarray:
        """[i, j]: whether claim j is a fuller way to say claim i."""
        claims = [program.claim for program in self.programs]
        return np.array([[redundancy.covers(other, one) for other in claims] for one in claims])

    @functools.cached_property
    def _numbers(self) -> np.ndarray:
        return np.array([program.number for program in self.programs])


def reduced(heights: np.ndarray, positions: np.ndarray | None = None) -> np.ndarray:
    """`scaling.reductions`, but a single reduction where reducing would change nothing."""
    if positions is None and heights.shape[-1] == scaling.POINTS:
        return heights[None]
    return scaling.reductions(heights, positions)


def reductions_of(chart: Chart) -> np.ndarray:
    """The model's input, [len(Reduction), series, POINTS]."""
    shape = len(Reduction), len(chart.values), scaling.POINTS
    return np.broadcast_to(reduced(chart.heights, chart.positions), shape)


def _texture(reductions: Any) -> Any:
    """What makes any score more or less sure, and a constant: [kinds, T, B] -> [7, B]."""
    xp, highs, lows = reductions.__array_namespace__(), reductions.max(0), reductions.min(0)
    span = highs.max(0) - lows.min(0) + 1
    band = (highs - lows).mean(0) / span
    steps = (xp.diff(reductions, axis=1) ** 2).sum(1)
    roughness = steps / (scaling.POINTS * reductions.var(1) + 1)
    leads = _lead(highs) / span, _lead(-lows) / span
    return xp.stack([band, roughness[0], roughness[-1], *leads, xp.log(span), xp.ones_like(span)])


def _lead(points: Any) -> Any:
    """How far the highest of each series' points is above the next. XLA would sort slowly."""
    xp = points.__array_namespace__()
    first = second = xp.full_like(points[0], -np.inf)
    for point in points:
        first, second = xp.maximum(first, point), xp.maximum(second, xp.minimum(first, point))
    return first - second
