"""What a trained model can say, and how likely each of its programs is to be true.

p(y|z) does not depend on the series, so each program is decoded once, before it gets here.
What is left for each series is the kernel and a look-up.
"""

import dataclasses
import functools
from collections.abc import Mapping
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from truce_jax.captioning import redundancy
from truce_jax.data import scaling
from truce_jax.data.claims import Claim
from truce_jax.data.scaling import View
from truce_jax.model import kernel

# A program is put forward when its calibrated truth reaches this.
BELIEF = 0.85
# Series are scored in blocks of one of two sizes, so that no other size is ever compiled.
_FEW, _MANY_PER_DEVICE = 16, 1024
# The view in which a pattern shows best, where that is not the level.
_VIEWS = {
    "peak": View.HIGH,
    "highest": View.HIGH,
    "dip": View.LOW,
    "lowest": View.LOW,
    "flat": View.SWING,
    "volatile": View.SWING,
}


class Program(NamedTuple):
    number: int  # z: its place among all the model's programs
    claim: Claim
    words: str  # in English

    @property
    def view(self) -> View:
        return _VIEWS.get(self.claim.pattern, View.LEVEL)


class Features(NamedTuple):
    """What the calibration of a program reads."""

    by_view: jax.Array  # [views, series, programs]: its own log-odds in each view
    shared: jax.Array  # [series, programs + 5]: every program's in its own view, and `_texture`


class Assessment(NamedTuple):
    """Arrays [series, programs]."""

    truth: np.ndarray  # the calibrated chance that the program's claim is true
    salience: np.ndarray  # the model's prior, as a logit; -inf where the truth is below BELIEF


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Repertoire:
    arrays: Mapping[str, np.ndarray]  # the kernel's parameters
    programs: tuple[Program, ...]  # those that may be spoken
    calibration: np.ndarray  # [features, programs]: a logistic regression for each program

    def assess(self, views: np.ndarray) -> Assessment:
        """Scores `views_of` some series, over all local devices if there are many."""
        count = views.shape[1]
        devices = tuple(jax.local_devices() if count > 8 * _FEW else jax.local_devices()[:1])
        size = _MANY_PER_DEVICE * len(devices) if count > 8 * _FEW else _FEW
        whole, split = _shardings(devices)
        tables = self._placed.get(devices)
        if tables is None:
            tables = self._placed[devices] = jax.device_put(self._tables(), whole)
        padded = np.pad(views, ((0, 0), (0, max(-count % size, size - count)), (0, 0)))
        # Every block is dispatched before the first is awaited.
        blocks = [
            _assess(tables, jax.device_put(padded[:, start : start + size], split))
            for start in range(0, padded.shape[1], size)
        ]
        return Assessment(*(np.concatenate(part)[:count] for part in zip(*blocks, strict=True)))

    def features(self, views: np.ndarray) -> Features:
        return jax.jit(_run)(self._tables(), views)[0]

    def activations(self, program: Program, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The outputs of a program's pattern and locate modules at each of the model's points."""
        scores = kernel.score(dict(self.arrays), points[None])
        pattern, locate = divmod(program.number, scores.locate.shape[1])
        return np.asarray(scores.pattern)[0, pattern], np.asarray(scores.locate)[0, locate]

    @functools.cached_property
    def _placed(self) -> dict[tuple[object, ...], "_Tables"]:
        return {}

    def _tables(self) -> "_Tables":
        claims = [program.claim for program in self.programs]
        return _Tables(
            arrays=dict(self.arrays),
            numbers=np.array([program.number for program in self.programs], np.int32),
            views=np.array([program.view for program in self.programs], np.int32),
            calibration=self.calibration,
            covered=_covered(claims),
        )


def views_of(heights: np.ndarray, positions: np.ndarray | None = None) -> np.ndarray:
    """`scaling.to_views`, but a single view where reducing would change nothing."""
    if positions is None and heights.shape[-1] == scaling.POINTS:
        return heights[None]
    return scaling.to_views(heights, positions)


class _Tables(NamedTuple):
    arrays: Mapping[str, np.ndarray]
    numbers: np.ndarray
    views: np.ndarray
    calibration: np.ndarray
    covered: np.ndarray


def _covered(claims: list[Claim]) -> np.ndarray:
    """covered[i, j]: 0 if claim j is a fuller way to say claim i, else -inf."""
    fuller = [[redundancy.covers(second, first) for second in claims] for first in claims]
    return np.where(fuller, 0.0, -np.inf).astype(np.float32)


@functools.cache
def _shardings(devices: tuple[object, ...]) -> tuple[NamedSharding, NamedSharding]:
    mesh = Mesh(np.array(devices), ("series",))
    return NamedSharding(mesh, PartitionSpec()), NamedSharding(mesh, PartitionSpec(None, "series"))


def _run(tables: _Tables, views: jax.Array) -> tuple[Features, jax.Array]:
    """Calibration's features, and each program's prior logit in its own view."""
    scores = jax.vmap(kernel.score, (None, 0))(tables.arrays, views)
    shape = (len(View), views.shape[1], len(tables.numbers))
    log_odds, logits = (
        jnp.broadcast_to(grid.reshape(*views.shape[:2], -1)[..., tables.numbers], shape)
        for grid in (scores.log_odds, scores.logits)
    )
    own = jnp.arange(len(View))[:, None, None] == tables.views[None, None]
    shared = jnp.concatenate([jnp.where(own, log_odds, 0.0).sum(0), _texture(views)], axis=1)
    return Features(log_odds, shared), jnp.where(own, logits, 0.0).sum(0)


def _texture(views: jax.Array) -> jax.Array:
    """What makes any score less sure, and a constant: [series, 5]."""
    span = jnp.ptp(views, axis=(0, 2))
    band = (views.max(0) - views.min(0)).mean(-1) / (span + 1)
    roughness = (jnp.diff(views) ** 2).sum(-1) / (scaling.POINTS * views.var(-1) + 1)
    columns = [band, roughness[0], roughness[-1], jnp.log(span + 4), jnp.ones_like(span)]
    return jnp.stack(columns, axis=1)


@jax.jit
def _assess(tables: _Tables, views: jax.Array) -> tuple[jax.Array, jax.Array]:
    features, logits = _run(tables, views)
    by_view, shared = tables.calibration[: len(View)], tables.calibration[len(View) :]
    truth = jax.nn.sigmoid((features.by_view * by_view[:, None]).sum(0) + features.shared @ shared)
    believed = truth >= BELIEF
    salience = jnp.where(believed, logits, -jnp.inf)
    # "Rises throughout" goes just before the first of the claims that it makes needless.
    inherited = (salience[:, :, None] + tables.covered[None]).max(1) + 1e-3
    return truth, jnp.where(believed, jnp.maximum(salience, inherited), -jnp.inf)
