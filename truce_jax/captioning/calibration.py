"""Turns each program's score into the chance that its claim is true.

Training only ranks programs against each other, so a raw score is no probability. One logistic
regression for each program is fitted on generated series, to what the series' own values say.
It also reads the other programs' scores: a peak is likelier where "highest" fires too.
"""

import dataclasses

import numpy as np

from truce_jax.captioning.repertoire import Repertoire
from truce_jax.claims.checks import MERELY_TRUE
from truce_jax.data import shapes_curves
from truce_jax.model.kernel import sigmoid
from truce_jax.series import scaling
from truce_jax.series.profile import Profile

SEED = 1_000_003  # Far from the seeds that people give to training data.
RIDGE = 0.3
_NEWTON_STEPS = 25


def calibrated(repertoire: Repertoire, count: int) -> Repertoire:
    """`repertoire`, calibrated on about `count` generated series."""
    batches, labels = [], []
    for heights in shapes_curves.batches(count, SEED):
        batches.append(repertoire.features(scaling.reductions(heights)))
        profile = Profile(heights)
        labels.append([p.claim.holds(profile, MERELY_TRUE) for p in repertoire.programs])
    by_reduction, shared = (np.concatenate(part, axis=-1) for part in zip(*batches, strict=True))
    by_program = zip(by_reduction.swapaxes(0, 1), np.concatenate(labels, axis=1), strict=True)
    weights = np.transpose(
        [logistic_regression(np.vstack([own, shared]).T, true) for own, true in by_program]
    )
    return dataclasses.replace(repertoire, calibration=weights.astype(np.float32))


def logistic_regression(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The weights [F] for `features` [N, F], by Newton's method with a slight ridge."""
    features = features.astype(np.float64)
    weights = np.zeros(features.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = sigmoid(features @ weights)
        gradient = features.T @ (chance - labels) + RIDGE * weights
        curvature = (features.T * (chance * (1 - chance))) @ features
        step = np.linalg.solve(curvature + RIDGE * np.eye(len(weights)), gradient)
        weights -= step
        if np.abs(step).max() < 1e-6:
            break
    return weights
