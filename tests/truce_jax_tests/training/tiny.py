"""A run that trains in moments, and ways to start it and to look at what it leaves."""

import json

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
