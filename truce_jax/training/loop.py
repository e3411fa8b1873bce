"""The training loop, for captioning models and for the interval model alike.

A step depends only on the state and the step's number. So a run that resumes from any
checkpoint ends with the same parameters as one that was never stopped.
"""

import contextlib
import dataclasses
import os
import time

import jax
from ml_collections import ConfigDict

from narrative.errors import InputError
from truce_jax.data.corpus import Corpus
from truce_jax.model.compiling import single_precision
from truce_jax.storage import configs
from truce_jax.storage.checkpoints import DamagedCheckpointError, Progress
from truce_jax.storage.runs import latest_progress, warn
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training import job as captions
from truce_jax.training import sharding, story, warm_start
from truce_jax.training.recorder import Job, Recorder, check_finite
from truce_jax.training.signals import Stopped, caught_signals

_POLL_HOSTS_EVERY_STEPS = 10


@single_precision
def train(
    config: ConfigDict, workdir: str | os.PathLike[str], corpus: Corpus | None = None
) -> Progress | None:
    """Trains `config` in `workdir`, or resumes there. None for a baseline with nothing to train.

    `corpus` replaces the one that the config names. On SIGTERM or SIGINT it saves, then raises
    `Stopped`.
    """
    started = time.monotonic()
    (story if configs.is_story(config) else captions).check_settings(config)
    directory = WorkDirectory(workdir)
    with contextlib.ExitStack() as stack:
        recorder = None
        with sharding.failing_together():  # The writer sets the directory up first.
            if sharding.is_writer():
                stack.enter_context(directory.lock())
                job, progress = _prepare(config, directory, corpus)
                if job:
                    recorder = Recorder(job, config, directory, progress, started)
                    stack.callback(recorder.close)
        with sharding.failing_together():
            if not sharding.is_writer():
                job, progress = _prepare(config, directory, corpus)
        if job:
            _run(job, progress.step, job.steps_per_epoch * config.train.epochs, directory, recorder)
        sharding.wait_for_all_hosts()
        return directory.progress()


def _run(
    job: Job, done: int, last: int, directory: WorkDirectory, recorder: Recorder | None
) -> None:
    poll_every = _POLL_HOSTS_EVERY_STEPS if jax.process_count() > 1 else 1
    batches = map(job.batch, range(done, last))
    batch = next(batches)
    with caught_signals() as caught:
        for step in range(done + 1, last + 1):
            on_device = job.step(batch)
            batch = next(batches, batch)  # It is built while the devices work.
            metrics = {name: float(value) for name, value in jax.device_get(on_device).items()}
            check_finite("the loss", metrics["loss"], directory, step)
            stopping = step < last and step % poll_every == 0 and sharding.on_any_host(any(caught))
            if recorder:
                recorder.after_step(metrics, must_save=stopping)
            if stopping:
                sharding.wait_for_all_hosts()
                raise Stopped(caught, step)


def _prepare(
    config: ConfigDict, directory: WorkDirectory, corpus: Corpus | None
) -> tuple[Job | None, Progress]:
    if directory.exists():
        _check_same_config(config, directory)
    elif not sharding.is_writer():
        raise InputError(f"{directory.path}: all hosts must see the same work directory.")
    progress = _recover(directory)
    if configs.is_story(config):
        return story.prepare(config, directory, progress)
    return captions.prepare(config, directory, progress, corpus), progress


def _check_same_config(config: ConfigDict, directory: WorkDirectory) -> None:
    stored = directory.any_config()
    if configs.is_story(stored) != configs.is_story(config):
        raise InputError(
            f"{directory.path}: this work directory holds a model of kind {stored.model.kind!r}. "
            "Choose another --workdir, or leave out --config to resume that run."
        )
    if not configs.is_story(config) and config.train.init_from and stored.train.init_from:
        config = warm_start.inherit(config, stored)
    found = configs.differences(stored, config)
    found.pop("data.path", None)  # A user's file may have moved: its contents are compared.
    if changes := list(found.values()):
        more = f"; and {len(changes) - 3} more" if len(changes) > 3 else ""
        raise InputError(
            f"{directory.path}: this work directory holds a run with another config "
            f"({'; '.join(changes[:3])}{more}). Choose another --workdir, or leave out --config "
            "to resume that run."
        )


def _recover(directory: WorkDirectory) -> Progress:
    """Where to resume. Later, damaged checkpoints are removed: training makes them again."""
    progress, checkpoints = latest_progress(directory) or Progress(), directory.checkpoints
    if progress.step and sharding.is_writer():
        checkpoints.remove(step for step in checkpoints.steps() if step > progress.step)
        try:
            checkpoints.progress(progress.best_step or progress.step)
        except DamagedCheckpointError as error:
            warn(f"{error}. It was the best so far; only later ones can take its place.")
            return dataclasses.replace(progress, best_step=None, best_value=None)
    return progress
