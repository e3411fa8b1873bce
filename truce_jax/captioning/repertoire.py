"""What a trained model can say, and how likely each of its programs is to be true.

p(y|z) does not depend on the series, so each program is decoded once, before it gets here.
What is left for each series is the kernel and a look-up.
"""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from truce_jax.captioning import bulk_kernel
from truce_jax.claims import Claim, redundancy
from truce_jax.model import kernel
from truce_jax.model.compiling import COMPILER_OPTIONS, full_precision, single_precision
from truce_jax.series import scaling
from truce_jax.series.chart import FEWEST_POINTS, Chart, apart
from truce_jax.series.scaling import Reduction

# A program is put forward when its calibrated truth reaches this.
BELIEF = 0.85
# For peaks and extremes it takes less. Their rivals are often close, and a missed one is costly.
BELIEF_IN_EXTREMES = 0.6
# Series are scored in blocks of one of two sizes, so that no other size is ever compiled.
_FEW, _MANY_PER_CPU, _MANY_PER_ACCELERATOR = 32, 4096, 32_768
_MOST_AS_FEW = 8 * _FEW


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


class Features(NamedTuple):
    """What the calibration of a program reads."""

    by_reduction: jax.Array  # [reductions, programs, series]: its own log-odds in each
    shared: jax.Array  # [programs + 7, series]: every program's in its own, and `_texture`


class Assessment(NamedTuple):
    """Arrays [series, programs]."""

    truth: np.ndarray  # the calibrated chance that the program's claim is true
    salience: np.ndarray  # the model's prior, as a logit; -inf where the truth is below `belief`


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Repertoire:
    arrays: Mapping[str, np.ndarray]  # the kernel's parameters
    programs: tuple[Program, ...]  # those that may be spoken
    calibration: np.ndarray  # [features, programs]: a logistic regression for each program

    def assess_charts(self, charts: list[Chart]) -> Iterator[tuple[Chart, np.ndarray, np.ndarray]]:
        """Each chart that has enough points, with its `Assessment`. Small ones share a call."""
        charts = [chart for chart in charts if len(chart) >= FEWEST_POINTS]
        for chart in (chart for chart in charts if len(chart.values) > _MOST_AS_FEW):
            yield chart, *self.assess(reduced(chart.heights, chart.positions))
        if small := [chart for chart in charts if len(chart.values) <= _MOST_AS_FEW]:
            yield from apart(small, *self.assess(np.hstack(list(map(reductions_of, small)))))

    @functools.cached_property
    def overlapping(self) -> list[np.ndarray]:
        """For each program, those that tell of the same movement."""
        covers = np.isfinite(self._tables.covered)
        same = [[one.claim == other.claim for other in self.programs] for one in self.programs]
        return list(map(np.flatnonzero, covers | covers.T | same))

    @single_precision
    def assess(self, reductions: np.ndarray) -> Assessment:
        """Scores `reduced` series, over all local devices if there are many."""
        count = reductions.shape[1]
        many = count > _MOST_AS_FEW
        devices = jax.local_devices() if many else jax.local_devices()[:1]
        share = _MANY_PER_CPU if devices[0].platform == "cpu" else _MANY_PER_ACCELERATOR
        size = share * len(devices) if many else _FEW
        mesh = Mesh(np.array(devices), ("series",))
        assess = functools.partial(_assessor(mesh), _placed(self, mesh))
        padded = np.pad(reductions, ((0, 0), (0, -count % size), (0, 0)))
        # Every block is dispatched before the first is awaited.
        blocks = [assess(padded[:, i : i + size]) for i in range(0, count, size)]
        return Assessment(*(np.concatenate(part)[:count] for part in zip(*blocks, strict=True)))

    @single_precision
    def features(self, reductions: np.ndarray) -> Features:
        return jax.jit(_features)(self._tables, reductions.swapaxes(1, 2))

    @single_precision
    def activations(self, program: Program, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The outputs of a program's pattern and locate modules at each of the model's points."""
        scores = kernel.score(dict(self.arrays), points[None])
        pattern, locate = divmod(program.number, scores.locate.shape[1])
        return np.asarray(scores.pattern)[0, pattern], np.asarray(scores.locate)[0, locate]

    @functools.cached_property
    def _tables(self) -> "_Tables":
        claims = [program.claim for program in self.programs]
        return _Tables(
            arrays=dict(self.arrays),
            groups=bulk_kernel.groups_of(self.arrays),
            numbers=np.array([program.number for program in self.programs], np.int32),
            reductions=np.array([claim.record.reduction for claim in claims], np.int32),
            calibration=np.ascontiguousarray(self.calibration.T),
            beliefs=np.array([program.belief for program in self.programs], np.float32),
            covered=_covered(claims),
        )


def reduced(heights: np.ndarray, positions: np.ndarray | None = None) -> np.ndarray:
    """`scaling.reductions`, but a single reduction where reducing would change nothing."""
    if positions is None and heights.shape[-1] == scaling.POINTS:
        return heights[None]
    return scaling.reductions(heights, positions)


def reductions_of(chart: Chart) -> np.ndarray:
    """The model's input, [len(Reduction), series, POINTS]."""
    shape = len(Reduction), len(chart.values), scaling.POINTS
    return np.broadcast_to(reduced(chart.heights, chart.positions), shape)


class _Tables(NamedTuple):
    arrays: Mapping[str, Any]
    groups: list[bulk_kernel.Group]
    numbers: np.ndarray
    reductions: np.ndarray
    calibration: np.ndarray  # [programs, features]
    beliefs: np.ndarray
    covered: np.ndarray


@functools.lru_cache(maxsize=8)
def _placed(repertoire: Repertoire, mesh: Mesh) -> _Tables:
    """The tables' copies on devices. They are kept apart, so that a repertoire can be copied."""
    return jax.device_put(repertoire._tables, NamedSharding(mesh, PartitionSpec()))


def _covered(claims: list[Claim]) -> np.ndarray:
    """covered[i, j]: 0 if claim j is a fuller way to say claim i, else -inf."""
    fuller = [[redundancy.covers(second, first) for second in claims] for first in claims]
    return np.where(fuller, 0.0, -np.inf).astype(np.float32)


@full_precision
def _features(tables: _Tables, reductions: jax.Array) -> Features:
    """`reductions` is [reductions, points, series]: from here on, the series are the last axis."""
    score = functools.partial(bulk_kernel.log_odds, tables.arrays, tables.groups)
    log_odds = jnp.stack([score(points) for points in reductions])
    own = log_odds[tables.reductions % len(reductions), tables.numbers]  # One may stand for all.
    by_reduction = jnp.broadcast_to(log_odds[:, tables.numbers], (len(Reduction), *own.shape))
    return Features(by_reduction, jnp.concatenate([own, _texture(reductions)]))


def _texture(reductions: jax.Array) -> jax.Array:
    """What makes any score more or less sure, and a constant: [7, series]."""
    highs, lows = reductions.max(0), reductions.min(0)
    span = highs.max(0) - lows.min(0) + 1
    band = (highs - lows).mean(0) / span
    steps = (jnp.diff(reductions, axis=1) ** 2).sum(1)
    roughness = steps / (scaling.POINTS * reductions.var(1) + 1)
    leads = _lead(highs) / span, _lead(-lows) / span
    return jnp.stack(
        [band, roughness[0], roughness[-1], *leads, jnp.log(span), jnp.ones_like(span)]
    )


def _lead(points: jax.Array) -> jax.Array:
    """How far the highest of each series' points is above the next."""
    first = second = jnp.full_like(points[0], -jnp.inf)
    for point in points:
        first, second = jnp.maximum(first, point), jnp.maximum(second, jnp.minimum(first, point))
    return first - second


@full_precision
def _assess_few(tables: _Tables, reductions: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Truth and salience, [programs, series]."""
    features = _features(tables, reductions.swapaxes(1, 2))
    by_reduction, shared = jnp.split(tables.calibration, [len(Reduction)], axis=1)
    terms = (by_reduction[:, r, None] * features.by_reduction[r] for r in range(len(Reduction)))
    truth = jax.nn.sigmoid(sum(terms, shared @ features.shared))
    believed = truth >= tables.beliefs[:, None]
    # The prior's logit (§2.3), from each program's score in its own reduction.
    scores = jax.nn.sigmoid(features.shared[: len(tables.numbers)])
    popularity = tables.arrays["popularity"].reshape(-1)[tables.numbers]
    prior = tables.arrays["sharpness"] * scores + popularity[:, None]
    salience = jnp.where(believed, prior, -jnp.inf)
    # "Rises throughout" goes just before the first of the claims that it makes needless.
    rows = zip(salience, tables.covered, strict=True)
    inherited = functools.reduce(jnp.maximum, (own[None] + by[:, None] for own, by in rows)) + 1e-3
    return truth, jnp.where(believed, jnp.maximum(salience, inherited), -jnp.inf)


@functools.cache
def _assessor(mesh: Mesh) -> Callable[[_Tables, np.ndarray], tuple[jax.Array, jax.Array]]:
    """Splits [reductions, series, points] over `mesh`, whose devices each score their share."""
    # A CPU takes a few series at a time, which stay in its cache. An accelerator takes them all.
    platform = mesh.devices.flat[0].platform
    on_cpu = platform == "cpu"

    def assess_share(tables: _Tables, reductions: jax.Array) -> tuple[jax.Array, jax.Array]:
        kinds, count, points = reductions.shape
        pieces = reductions.reshape(kinds, -1, _FEW if on_cpu else count, points).swapaxes(0, 1)
        truth, salience = jax.lax.map(functools.partial(_assess_few, tables), pieces)
        return truth.mT.reshape(count, -1), salience.mT.reshape(count, -1)

    split = PartitionSpec(None, "series")
    return jax.jit(
        jax.shard_map(
            assess_share,
            mesh=mesh,
            in_specs=(PartitionSpec(), split),
            out_specs=PartitionSpec("series"),
        ),
        compiler_options=COMPILER_OPTIONS.get(platform),
    )
