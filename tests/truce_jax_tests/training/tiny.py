"""A run that trains in moments, and ways to start it and to look at what it leaves."""

import json
import os
import subprocess
import sys
import time

import numpy as np

from truce_jax.storage.configs import load_config
from truce_jax.storage.workdir import WorkDirectory

# 96 captions in 14 batches of 7, which no number of devices divides; the last ones are short.
SETTINGS = {
    "data.generated_count": "40",
    "model.patterns": "increase,decrease",
    "model.module_types": "slope,slope",
    "model.locates": "beginning,end",
    "model.spread_locates": "2",
    "model.word_embedding": "4",
    "model.hidden_size": "4",
    "model.module_embedding": "2",
    "train.batch_size": "7",
    "train.epochs": "6",
    "train.validate_every": "1",
    "train.best_by": "perplexity",
}
STEPS_AN_EPOCH = 14


def config(**changes):
    """Keys are written with `__` for the dot."""
    changes = {key.replace("__", "."): str(value) for key, value in changes.items()}
    return load_config("generated", SETTINGS | changes)


def flags(workdir):
    settings = [f"--config.{key}={value}" for key, value in SETTINGS.items()]
    return [*settings, "--config=generated", f"--workdir={workdir}"]


def start(workdir, *more, devices=2, **options):
    command = [sys.executable, "-m", "truce_jax.cli.train", *flags(workdir), *more]
    environment = os.environ | {"JAX_NUM_CPU_DEVICES": str(devices)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=environment, **pipes | options)


def finish(process, status=0):
    """Waits for a trainer, and returns its standard error."""
    _, errors = process.communicate(timeout=600)
    assert process.returncode == status, errors
    assert "Traceback" not in errors, errors
    return errors


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.001)


def log(workdir):
    lines = map(json.loads, (workdir / "metrics.jsonl").read_text().splitlines())
    return [{key: value for key, value in line.items() if key != "seconds"} for line in lines]


def latest(workdir):
    checkpoints = WorkDirectory(workdir).checkpoints
    return checkpoints.read(checkpoints.steps()[0])


def assert_same_result(workdir, expected_workdir):
    found, expected = latest(workdir), latest(expected_workdir)
    assert found.progress.finished
    assert found.progress.best_step == expected.progress.best_step
    np.testing.assert_equal(found.model, expected.model)
    np.testing.assert_equal(found.optimizer, expected.optimizer)
    assert log(workdir) == log(expected_workdir)
