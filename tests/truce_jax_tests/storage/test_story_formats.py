"""Runs of --config=story as each version left them. Never make these files again.

Release 1fb1855 made those of version 1. Its two runs have one config, of 80 steps.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from narrative.errors import InputError
from truce_jax import Captioner
from truce_jax.captioning import phases
from truce_jax.storage import configs, story_weights
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training import loop, story

HERE = Path(__file__).parent
FINISHED, STOPPED = HERE / "story_format_1/finished", HERE / "story_format_1/stopped"
VERSION_2 = HERE / "story_format_2"
VALUES = np.concatenate([np.zeros(30), np.linspace(50, 90, 41), np.linspace(89, 20, 29)])
STORY = [("flat", 0), ("rise", 30), ("fall", 70)]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}


def told(captioner):
    return [(phase.pattern, phase.start.row) for phase in captioner.caption(VALUES).phases]


@pytest.mark.parametrize("fixture", [FINISHED, STOPPED, VERSION_2], ids=lambda path: path.name)
def test_it_tells_a_story_and_is_left_as_it_was(fixture, tmp_path):
    workdir = shutil.copytree(fixture, tmp_path / "run")
    captioner = Captioner.load(workdir)
    assert told(captioner) == STORY
    with np.load(fixture / story_weights.NAME) as stored:
        for name in set(stored) - {"format_version"}:
            rows, columns = stored[name].shape
            assert (captioner.story[name][:rows, :columns] == stored[name]).all()
            assert np.count_nonzero(captioner.story[name]) == np.count_nonzero(stored[name])
    assert contents(workdir) == contents(fixture)


def test_the_commands_open_a_finished_run_and_leave_it_as_it_was(tmp_path):
    workdir = shutil.copytree(FINISHED, tmp_path / "run")

    def run(command, *flags, **more):
        line = [sys.executable, "-m", f"truce_jax.cli.{command}", f"--workdir={workdir}", *flags]
        return subprocess.run(line, capture_output=True, text=True, check=True, **more)

    lines = "\n".join(["load", *map(str, VALUES)])
    found = json.loads(run("caption", "-", "--format=json", input=lines).stdout)
    assert [(one["pattern"], one["start"]["time"]) for one in found["phases"]] == STORY
    trained = run("train")
    assert "has already finished" in trained.stderr and "for 80 steps" in trained.stdout
    assert contents(workdir) == contents(FINISHED)


def test_a_stopped_run_keeps_its_weights_and_its_optimiser_s_moments():
    directory = WorkDirectory(STOPPED)
    job, progress = story.prepare(directory.any_config(), directory, directory.progress())
    assert (progress.step, progress.best_value) == (50, None)
    old, (model, optimizer) = directory.checkpoints.read(50), job.arrays()
    optimizer["1/1/count"] = optimizer["1/2/count"]
    for name, array in (old.model | old.optimizer).items():
        new = (model | optimizer)[name]
        assert (new[tuple(map(slice, array.shape))] == array).all()
        assert np.count_nonzero(new) == np.count_nonzero(array)


def test_a_stopped_run_resumes_and_its_old_loss_is_no_rival(tmp_path):
    workdir = shutil.copytree(STOPPED, tmp_path / "run")
    old = WorkDirectory(workdir).progress()
    new = loop.train(configs.load_config(str(workdir / "config.json")), workdir)
    assert (new.finished, new.step, new.best_step) == (True, 80, 80)
    assert new.best_value > old.best_value
    np.testing.assert_equal(phases.load(workdir), WorkDirectory(workdir).checkpoints.read(80).model)
    assert told(Captioner.load(workdir)) == STORY


def test_a_stopped_run_of_version_2_is_picked_up_as_it_was_saved():
    directory = WorkDirectory(VERSION_2)
    job, progress = story.prepare(directory.any_config(), directory, directory.progress())
    saved = directory.checkpoints.read(progress.step)
    assert progress == saved.progress and progress.best_value and not progress.finished
    np.testing.assert_equal(job.arrays(), (saved.model, saved.optimizer))


def test_the_weights_that_version_1_bundled_still_find_a_step_and_a_turn():
    weights = story_weights.read(HERE / "story_format_1.npz")
    assert told(Captioner(Captioner.load().repertoire, weights)) == STORY


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3}, "Upgrade truce-jax"),
        ({"edge": np.zeros(3)}, "cannot be read"),
        ({"edge": np.zeros((8, 2))}, "not those of the interval model"),
        ({"more": np.zeros((8, 2))}, "not those of the interval model"),
        ({"interval": np.array([object()])}, "cannot be read"),
        ({"series": np.nan}, "NaN"),
    ],
)
@pytest.mark.parametrize("fixture", [FINISHED, VERSION_2], ids=lambda path: path.name)
def test_newer_or_damaged_weights_are_refused(fixture, change, message, tmp_path):
    with np.load(fixture / story_weights.NAME) as stored:
        change = {"series": stored["series"] * np.nan} if message == "NaN" else change
        np.savez(tmp_path / story_weights.NAME, **(dict(stored) | change))
    with pytest.raises(InputError, match=message):
        phases.load(tmp_path)
