"""A work directory as format 1 wrote it. Every later version must open it: never make it again."""

import shutil
from pathlib import Path

import pytest

from truce_jax.data.sources import load_corpus
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.storage.configs import load_config
from truce_jax.storage.runs import load_run
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training import warm_start
from truce_jax.training.loop import train

FIXTURE = Path(__file__).parent / "format_1"


def test_it_opens_and_its_model_means_what_it_did():
    run = load_run(FIXTURE)
    validation = load_corpus(run.config.data).validation
    system = TrainedSystem(run.model, run.vocabulary)
    recorded = WorkDirectory(FIXTURE).progress().best_value
    assert system.perplexity(validation) == pytest.approx(recorded, rel=1e-4)
    captions = system.captions([example.series for example in validation])
    assert captions == [example.captions[0] for example in validation]


def test_its_training_resumes(tmp_path):
    workdir = shutil.copytree(FIXTURE, tmp_path / "run")
    directory = WorkDirectory(workdir)
    recorded = directory.progress()
    directory.checkpoints.remove([recorded.step])
    data = {"data.path": directory.config().data.path}
    resumed = train(load_config(str(workdir / "config.json"), data), workdir)
    assert (resumed.step, resumed.finished) == (recorded.step, True)
    assert resumed.best_value == pytest.approx(recorded.best_value, rel=1e-2)


def test_a_warm_start_from_it_takes_defaults_for_the_model_settings_that_it_lacks():
    assert "consensus" not in (FIXTURE / "config.json").read_text()
    source = warm_start.load_source(str(FIXTURE))
    assert warm_start.inherit(load_config("stock"), source.config).model.consensus == 0
