"""The training loop.

A step depends only on the state and the step's number. So a run that resumes from any
checkpoint ends with the same parameters as one that was never stopped.
"""

import contextlib
import math
import os
import time

import jax
from ml_collections import ConfigDict

from truce_jax.data.corpus import Corpus
from truce_jax.model.compiling import single_precision
from truce_jax.storage.checkpoints import Progress
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training import sharding
from truce_jax.training.job import Job, check_settings, prepare
from truce_jax.training.recorder import Recorder, diverged
from truce_jax.training.signals import Stopped, StopRequest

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
    check_settings(config)
    directory = WorkDirectory(workdir)
    with contextlib.ExitStack() as stack:
        job = recorder = None
        with sharding.failing_together():  # The writer sets the directory up first.
            if sharding.is_writer():
                stack.enter_context(directory.lock())
                if job := prepare(config, directory, corpus):
                    recorder = stack.enter_context(contextlib.closing(Recorder(job, started)))
        with sharding.failing_together():
            if not sharding.is_writer():
                job = prepare(config, directory, corpus)
        if job:
            _run(job, recorder)
        sharding.wait_for_all_hosts()
        return directory.progress()


def _run(job: Job, recorder: Recorder | None) -> None:
    devices, state, last = job.devices, job.state, len(job.batches)
    batches = (
        devices.shard(job.batches.batch(index, devices.own_shards))
        for index in range(job.progress.step, last)
    )
    poll_every = _POLL_HOSTS_EVERY_STEPS if jax.process_count() > 1 else 1
    batch = next(batches)
    with StopRequest() as stop:
        for step in range(job.progress.step + 1, last + 1):
            state, on_device = job.trainer.step(state, batch)
            batch = next(batches, None)  # It is built while the devices work.
            metrics = {name: float(value) for name, value in jax.device_get(on_device).items()}
            if not math.isfinite(metrics["loss"]):
                raise diverged(job, step, f"the loss is {metrics['loss']}")
            stopping = step < last and step % poll_every == 0 and sharding.on_any_host(bool(stop))
            if recorder:
                recorder.after_step(state, metrics, must_save=stopping)
            if stopping:
                sharding.wait_for_all_hosts()
                raise Stopped(stop.signal_number, step)
