"""A trained model, read from its work directory."""

import dataclasses
import os
import sys
from typing import Literal

import jax
from flax import nnx
from ml_collections import ConfigDict

from narrative.errors import InputError
from truce_jax.data.vocabulary import Vocabulary
from truce_jax.model.build import Model, build_model
from truce_jax.model.spec import ModelSpec
from truce_jax.storage.arrays import Arrays, from_arrays, to_arrays
from truce_jax.storage.checkpoints import DamagedCheckpointError, Progress
from truce_jax.storage.workdir import WorkDirectory, split_step

# Baselines with nothing to train. Their work directories have no checkpoints.
UNTRAINED_KINDS = ("nearest", "constant", "rules", "highest")

Which = Literal["best", "latest"] | int  # of a run's checkpoints; a number is a step


@dataclasses.dataclass(frozen=True, kw_only=True)
class Run:
    config: ConfigDict
    vocabulary: Vocabulary
    model: Model
    step: int  # of the checkpoint that `model` is from


def load_run(workdir: str | os.PathLike[str], checkpoint: Which = "best") -> Run:
    """The best checkpoint by the validation metric, the latest or a step's, on the default device.

    A checkpoint's own folder may stand for the work directory and the step.
    """
    if checkpoint not in ("best", "latest") and not isinstance(checkpoint, int):
        raise InputError(f"The checkpoint {checkpoint!r} is not best, latest or a step's number.")
    workdir, step = split_step(workdir)
    directory = WorkDirectory(workdir)
    config = directory.config()
    vocabulary = directory.vocabulary()
    if config.model.kind in UNTRAINED_KINDS:
        raise InputError(
            f"{directory.path}: the {config.model.kind} baseline has no trained model. "
            "Only truce-eval can use this work directory."
        )
    step = _step(directory, checkpoint if step is None else step)
    arrays = directory.checkpoints.read(step).model
    model = restore_model(config, vocabulary, arrays, directory.path)
    return Run(config=config, vocabulary=vocabulary, model=model, step=step)


def _step(directory: WorkDirectory, checkpoint: Which) -> int:
    if isinstance(checkpoint, int) and (kept := directory.checkpoints.steps()):
        if checkpoint not in kept:
            raise InputError(
                f"{directory.path}: step {checkpoint} has no checkpoint. The steps kept are "
                f"{', '.join(map(str, reversed(kept)))}. train.kept_epochs sets how many are kept."
            )
        return checkpoint
    progress = latest_progress(directory)
    if progress is None:
        raise InputError(
            f"{directory.path}: there is no checkpoint. "
            f"Run truce-train --workdir={directory.path} to make one."
        )
    if not progress.finished:
        warn(f"{directory.path}: training has not finished; it has reached step {progress.step}.")
    step = (checkpoint == "best" and progress.best_step) or progress.step
    try:
        directory.checkpoints.progress(step)
    except DamagedCheckpointError as error:
        raise InputError(
            f"{error}. It was the best one. Restore it from a copy, or train again in a new work "
            "directory. The latest one is whole: truce-eval opens it with --checkpoint=latest."
        ) from error
    return step


def latest_progress(directory: WorkDirectory) -> Progress | None:
    """The newest whole checkpoint's progress, with a warning for each damaged one after it."""
    progress, damage = directory.checkpoints.newest_whole()
    if progress is None and damage:
        raise InputError(
            f"{damage[0]}, and no earlier one is whole. Restore it from a copy, or delete "
            f"{directory.checkpoints.folder} and train again."
        )
    for error in damage:
        assert progress is not None
        warn(f"{error}. Falling back to step {progress.step}.")
    return progress


def model_arrays(model: Model) -> Arrays:
    """Every variable of `model`, by name."""
    return to_arrays(nnx.state(model))


def restore_model(
    config: ConfigDict, vocabulary: Vocabulary, arrays: Arrays, source: object
) -> Model:
    """The inverse of `model_arrays`. It compiles nothing. `source` is named in errors."""
    spec = ModelSpec.from_config(config.model)
    graph, shapes = nnx.split(nnx.eval_shape(lambda: build_model(spec, len(vocabulary))))
    return nnx.merge(graph, jax.device_put(from_arrays(shapes, arrays, source)))


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)
